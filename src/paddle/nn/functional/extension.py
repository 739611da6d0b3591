"""Paddle's module for these names."""

from paddle.nn.functional.input import gather_tree, sequence_mask
from paddle.nn.functional.vision import temporal_shift

__all__ = ["gather_tree", "sequence_mask", "temporal_shift"]
