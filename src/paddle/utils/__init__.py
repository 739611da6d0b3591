"""Helpers for libraries: names, downloads, versions and nests."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(__name__, {})
