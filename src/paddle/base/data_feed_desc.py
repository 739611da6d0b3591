"""Descriptions of slots, under the module name that libraries import."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(__name__, {"static.datasets": "DataFeedDesc"})
