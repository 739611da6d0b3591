"""Which devices there are, what they are, and how much of their memory is in use."""

from __future__ import annotations

from typing import Any

from oarlock.backends import plugins
from oarlock.backends.device import DeviceBackend
from oarlock.core import devices
from oarlock.core.backend import Properties
from oarlock.core.devices import DeviceError
from paddle.base.places import backend_at


def get_all_custom_device_type() -> list[str]:
    """The names of the plug-ins. None is loaded for this."""
    return list(plugins.discover())


def get_all_device_type() -> list[str]:
    """The kinds of device there are besides the CPU."""
    return ["gpu"] * bool(plugins.device_count("gpu")) + get_all_custom_device_type()


def _named(kinds: list[str]) -> list[str]:
    return [f"{kind}:{index}" for kind in kinds for index in range(plugins.device_count(kind))]


def get_available_custom_device() -> list[str]:
    """The names of the plug-ins' devices. A broken plug-in is named in a warning."""
    return _named(get_all_custom_device_type())


def get_available_device() -> list[str]:
    """The names of all devices but the CPU."""
    return _named(get_all_device_type())


def get_custom_device_count(device_type: str, /) -> int:
    """How many devices a plug-in has."""
    return plugins.device_count(device_type)


def device_count() -> int:
    """How many devices there are of the current kind; or, while that is the CPU, how many GPUs."""
    kind = devices.current().kind
    return plugins.device_count("gpu" if kind == "cpu" else kind)


def is_available() -> bool:
    """Whether there is an accelerator."""
    return bool(get_available_device())


def _accelerator(device: Any) -> DeviceBackend:
    backend = backend_at("gpu" if device is None and devices.current().kind == "cpu" else device)
    if not isinstance(backend, DeviceBackend):
        raise DeviceError("this is known only of an accelerator, and not available for the CPU")
    return backend


def get_device_properties(device: Any = None) -> Properties:
    """A device's `name`, `total_memory`, `major` and `minor` version and `multi_processor_count`."""
    return _accelerator(device).properties()


def get_device_name(device: Any = None) -> str:
    """What its maker calls a device."""
    return get_device_properties(device).name


def get_device_capability(device: Any = None) -> tuple[int, int]:
    """A device's major and minor version."""
    properties = get_device_properties(device)
    return properties.major, properties.minor


def memory_allocated(device: Any = None) -> int:
    """The bytes that tensors hold."""
    return _accelerator(device).memory_use().allocated


def memory_reserved(device: Any = None) -> int:
    """The bytes that have been taken from the device, including those kept for reuse."""
    return _accelerator(device).memory_use().reserved


def max_memory_allocated(device: Any = None) -> int:
    """The peak of `memory_allocated`."""
    return _accelerator(device).peak.allocated


def max_memory_reserved(device: Any = None) -> int:
    """The peak of `memory_reserved`."""
    return _accelerator(device).peak.reserved


def reset_max_memory_allocated(device: Any = None) -> None:
    """Start the peak of `memory_allocated` again from its present value."""
    backend = _accelerator(device)
    backend.peak = backend.peak._replace(allocated=backend.memory_use().allocated)


def reset_max_memory_reserved(device: Any = None) -> None:
    """Start the peak of `memory_reserved` again from its present value."""
    backend = _accelerator(device)
    backend.peak = backend.peak._replace(reserved=backend.memory_use().reserved)


def reset_peak_memory_stats(device: Any = None) -> None:
    """Start both peaks again."""
    reset_max_memory_allocated(device)
    reset_max_memory_reserved(device)


def empty_cache() -> None:
    """Give memory that is kept for reuse back to the system."""
    for backend in (devices.cpu_backend(), *devices.opened.values()):
        backend.release_memory()


def get_cudnn_version() -> int | None:
    """cuDNN's version as one number, or None without a GPU."""
    if not plugins.device_count("gpu"):
        return None
    import cudnn

    return int(cudnn.backend_version())
