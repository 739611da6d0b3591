"""The types that a plug-in uses beside `oarlock.backends.device.DeviceBackend`."""

from oarlock.core.backend import Event, MemoryUse, Properties, Stream

__all__ = ["Event", "MemoryUse", "Properties", "Stream"]
