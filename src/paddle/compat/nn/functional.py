"""PyTorch's forms of the functions of `nn.functional` whose names mean something else in Paddle."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core.tensor import Tensor
from paddle._arguments import checked_tensor
from paddle.nn import functional as F
from paddle.tensor import softmax

__all__ = ["linear", "pad", "scaled_dot_product_attention", "softmax", "unfold"]


def pad(input: Tensor, pad: Any, mode: str = "constant", value: float | None = 0.0) -> Tensor:
    """Pads by pairs of amounts, which start at the last axis and go left."""
    return F.pad(input, pad, mode, value, pad_from_left_axis=False)


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.T + bias`: the weight has the shape (outputs, inputs)."""
    return F.linear(input, checked_tensor("compat.linear", weight, "weight").t(), bias)


def unfold(input: Tensor, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1) -> Tensor:
    """The patches of images, or of one image, as columns."""
    if checked_tensor("compat.unfold", input, "input").ndim == 3:
        return ops.squeeze(unfold(ops.unsqueeze(input, 0), kernel_size, dilation, padding, stride), 0)
    return F.unfold(input, kernel_size, stride, padding, dilation)


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """Attention over ([batch,] heads, length, width). A boolean mask says what is seen, and another is added."""
    query, key, value = (x.swapaxes(-2, -3) for x in (query, key, value))
    options: dict[str, Any] = {"scale": scale, "enable_gqa": enable_gqa}
    return F.scaled_dot_product_attention(query, key, value, attn_mask, dropout_p, is_causal, **options).swapaxes(
        -2, -3
    )
