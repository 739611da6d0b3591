"""Saving and loading checkpoint folders."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(__name__, {})
