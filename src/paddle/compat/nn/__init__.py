"""PyTorch's forms of the layers whose names mean something else in Paddle."""

from paddle.compat.nn import functional
from paddle.compat.nn.layers import AvgPool1D, AvgPool2D, AvgPool3D, Linear, Softmax, Unfold
from paddle.compat.nn.transformer import MultiheadAttention

AvgPool1d, AvgPool2d, AvgPool3d = AvgPool1D, AvgPool2D, AvgPool3D

__all__ = [
    "AvgPool1D",
    "AvgPool1d",
    "AvgPool2D",
    "AvgPool2d",
    "AvgPool3D",
    "AvgPool3d",
    "Linear",
    "MultiheadAttention",
    "Softmax",
    "Unfold",
]
