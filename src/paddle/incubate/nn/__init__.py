"""Fused layers and their functions."""

from paddle.incubate.nn import functional
from paddle.incubate.nn.layer import FusedDropoutAdd, FusedLinear
