"""Sound: files, windows, and features such as mel spectrograms."""

from paddle._lazy import lazy_names
from paddle.audio.backends import info, load, save

__all__ = ["backends", "datasets", "features", "functional", "info", "load", "save"]
__getattr__ = lazy_names(__name__, {})
