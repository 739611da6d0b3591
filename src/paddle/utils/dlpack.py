"""Sharing tensors with other libraries."""

from paddle import from_dlpack, to_dlpack

__all__ = ["from_dlpack", "to_dlpack"]
