"""Checkpoint folders, as PaddlePaddle's parallel jobs write them."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(__name__, {})
