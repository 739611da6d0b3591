"""Batches of sequences, under the module name that libraries import."""

from paddle._lazy import lazy_names

__getattr__ = lazy_names(__name__, {"static.feeding": "create_lod_tensor create_random_int_lodtensor"})
