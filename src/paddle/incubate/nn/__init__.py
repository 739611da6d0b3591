"""Fused layers and their functions."""

from paddle.incubate.nn import functional
from paddle.incubate.nn.layer import FusedDropoutAdd, FusedLinear
from paddle.incubate.nn.transformer import (
    FusedBiasDropoutResidualLayerNorm,
    FusedFeedForward,
    FusedMultiHeadAttention,
    FusedTransformerEncoderLayer,
)
