"""PyTorch's attention layer."""

from __future__ import annotations

import math
from typing import Any

import paddle
from oarlock.core.tensor import Tensor
from paddle.compat.nn.functional import linear
from paddle.compat.nn.layers import Linear
from paddle.nn import Layer, initializer
from paddle.nn import functional as F
from paddle.nn.functional.sdpa import attend_by_length


def _additive(mask: Tensor, like: Tensor) -> Tensor:
    if mask.dtype is paddle.bool:
        return paddle.zeros_like(mask, like.dtype).masked_fill(mask, -math.inf)
    return mask.astype(like.dtype)


class MultiheadAttention(Layer):
    """Attention over (length, batch, width), or (batch, length, width) if `batch_first`, or (length, width)."""

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(dtype=dtype or paddle.get_default_dtype())
        if num_heads <= 0 or embed_dim <= 0 or embed_dim % num_heads:
            raise ValueError(f"MultiheadAttention: {num_heads} heads do not divide a width of {embed_dim}")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.dropout, self.add_zero_attn, self.batch_first = dropout, add_zero_attn, batch_first
        self.kdim, self.vdim = kdim or embed_dim, vdim or embed_dim
        self._is_packed = self.kdim == self.vdim == embed_dim
        if self._is_packed:
            shapes = {"in": (3 * embed_dim, embed_dim)}
        else:
            shapes = {"q": (embed_dim, embed_dim), "k": (embed_dim, self.kdim), "v": (embed_dim, self.vdim)}
        uniform, normal = initializer.XavierUniform(), initializer.XavierNormal()
        with paddle.device_guard(device):
            for part, shape in shapes.items():
                setattr(self, f"{part}_proj_weight", self.create_parameter(shape, default_initializer=uniform))
            for part, shape in shapes.items():
                setattr(self, f"{part}_proj_bias", self.create_parameter(shape[:1], is_bias=True) if bias else None)
            self.bias_k, self.bias_v = (
                self.create_parameter([1, 1, embed_dim], default_initializer=normal) if add_bias_kv else None
                for _ in "kv"
            )
            self.out_proj = Linear(embed_dim, embed_dim, bias, dtype=dtype)
        if bias:
            initializer.Constant(0.0)(self.out_proj.bias)

    def _projections(self) -> list[tuple[Tensor, Tensor | None]]:
        if not self._is_packed:
            return [(getattr(self, f"{part}_proj_weight"), getattr(self, f"{part}_proj_bias")) for part in "qkv"]
        biases = [None] * 3 if self.in_proj_bias is None else self.in_proj_bias.chunk(3)
        return list(zip(self.in_proj_weight.chunk(3), biases))

    def _bias(self, query: Tensor, key: Tensor, padding: Tensor | None, mask: Tensor | None, causal: bool) -> Any:
        """What is added to the scores, in a shape that broadcasts to (batch, heads, queries, keys), or None."""
        (batch, queries, _), keys, parts = query.dims, key.dims[1], []
        if mask is None and causal:
            mask = paddle.ones([queries, keys], "bool").triu(1)
        if mask is not None:
            shape = [1, 1, queries, keys] if mask.ndim == 2 else [batch, self.num_heads, queries, keys]
            parts.append(_additive(mask, query).reshape(shape))
        if padding is not None:
            parts.append(_additive(padding, query).reshape([batch, 1, 1, keys]))
        return sum(parts[1:], parts[0]) if parts else None

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        """The output, and the weights if they are needed. A boolean mask says what is hidden; another is added."""
        is_batched, given = query.ndim == 3, [query, key, value]
        if not (is_batched and self.batch_first):
            given = [x.transpose([1, 0, 2]) if is_batched else x.unsqueeze(0) for x in given]
        query, key, value = (linear(x, *projection) for x, projection in zip(given, self._projections()))
        bias = self._bias(query, key, key_padding_mask, attn_mask, is_causal)
        added: list[Any] = [] if self.bias_k is None else [(self.bias_k, self.bias_v)]
        added += [(paddle.zeros([1, 1, self.embed_dim], key.dtype),) * 2] if self.add_zero_attn else []
        for rows in added:
            key, value = (paddle.concat([x, row.expand([x.dims[0], 1, -1])], 1) for x, row in zip((key, value), rows))
        if added and bias is not None:
            bias = F.pad(bias, [0, len(added)])
        heads = [x.unflatten(2, [self.num_heads, self.head_dim]) for x in (query, key, value)]
        rate = self.dropout if self.training else 0.0
        out, weights = attend_by_length(heads[0], heads[1], heads[2], None, bias, None, rate, need_weights)
        out = self.out_proj(out.flatten(2))
        if need_weights:
            weights = weights.mean(1) if average_attn_weights else weights
            weights = weights if is_batched else weights.squeeze(0)
        if not (is_batched and self.batch_first):
            out = out.transpose([1, 0, 2]) if is_batched else out.squeeze(0)
        return out, weights if need_weights else None
