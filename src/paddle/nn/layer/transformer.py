"""Multi-head attention and the Transformer."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops.decoding import causal_mask
from paddle._arguments import as_dtype
from paddle.base.param_attr import ParamAttr
from paddle.nn import functional as F
from paddle.nn.functional.sdpa import attend, swap_heads
from paddle.nn.layer.common import Dropout, Linear
from paddle.nn.layer.container import LayerList
from paddle.nn.layer.layers import Layer
from paddle.nn.layer.norm import LayerNorm


def _convert_param_attr_to_list(param_attr: Any, n: int) -> list[Any]:
    """An attribute for each of `n` parts, from a list of them or from one, whose name then gets a number."""

    def converted(attr: Any) -> Any:
        return attr if attr is False else ParamAttr._to_attr(None if attr is True else attr)

    if isinstance(param_attr, list | tuple):
        if len(param_attr) != n:
            raise AssertionError(f"{n} parameter attributes are needed, not {len(param_attr)}")
        return [converted(attr) for attr in param_attr]
    attrs = [copy.deepcopy(converted(param_attr)) for _ in range(n)]
    for number, attr in enumerate(attrs):
        if attr and attr.name:
            attr.name = f"{attr.name}_{number}"
    return attrs


def _convert_attention_mask(attn_mask: Tensor | None, dtype: Any) -> Any:
    """A mask to add to scores. Booleans and integers say with 1 what is seen."""
    if attn_mask is None:
        return None
    if attn_mask.dtype.is_complex:
        raise TypeError(f"an attention mask must be real, not {attn_mask.spec}")
    converted = ops.cast(attn_mask, as_dtype(dtype))
    if attn_mask.dtype.is_float:
        return converted
    return (converted - 1) * (6e4 if converted.dtype is dtypes.float16 else 1e9)


def _require_positive(**sizes: int) -> None:
    for name, size in sizes.items():
        if size <= 0:
            raise AssertionError(f"{name} must be positive, not {size}")


class MultiHeadAttention(Layer):
    """Attention of queries to keys and values, each (batch, length, features), in several heads.

    Args:
        embed_dim: The features of the queries and of the result.
        num_heads: It divides `embed_dim`.
        dropout: The share of attention weights that training drops.
        kdim, vdim: The features of keys and values, if they differ.
        need_weights: Whether a call returns the attention weights too.
        weight_attr: A `ParamAttr` or an initializer for the weight.
        bias_attr: The same for the bias, or False for none.

    >>> paddle.nn.MultiHeadAttention(8, 2)(paddle.ones([2, 5, 8])).shape
    paddle.Size([2, 5, 8])
    """

    class Cache(NamedTuple):
        """The projected keys and values so far, to which each call appends."""

        k: Any
        v: Any

    class StaticCache(NamedTuple):
        """Projected keys and values that stay as they are."""

        k: Any
        v: Any

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        kdim: int | None = None,
        vdim: int | None = None,
        need_weights: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
    ) -> None:
        super().__init__()
        _require_positive(embed_dim=embed_dim, num_heads=num_heads)
        if embed_dim % num_heads:
            raise AssertionError(f"{num_heads} heads do not divide {embed_dim} features")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = kdim or embed_dim, vdim or embed_dim
        self.dropout, self.need_weights = dropout, need_weights
        self.q_proj = Linear(embed_dim, embed_dim, weight_attr, bias_attr)
        self.k_proj = Linear(self.kdim, embed_dim, weight_attr, bias_attr)
        self.v_proj = Linear(self.vdim, embed_dim, weight_attr, bias_attr)
        self.out_proj = Linear(embed_dim, embed_dim, weight_attr, bias_attr)

    def _in_heads(self, x: Tensor) -> Tensor:
        if x.ndim != 3:
            raise ValueError(f"MultiHeadAttention needs inputs of (batch, length, features), not {x.spec}")
        return swap_heads(ops.reshape(x, (*x.dims[:2], self.num_heads, self.head_dim)))

    def compute_kv(self, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        """The projected keys and values, as (batch, heads, length, width)."""
        return self._in_heads(self.k_proj(key)), self._in_heads(self.v_proj(value))

    def _prepare_qkv(self, query: Tensor, key: Tensor, value: Tensor, cache: Any = None) -> tuple[Any, ...]:
        q = self._in_heads(self.q_proj(query))
        k, v = cache if isinstance(cache, self.StaticCache) else self.compute_kv(key, value)
        if isinstance(cache, self.Cache):
            cache = k, v = self.Cache(ops.concat([cache.k, k], 2), ops.concat([cache.v, v], 2))
        return (q, k, v) if cache is None else (q, k, v, cache)

    def gen_cache(self, key: Tensor, value: Tensor | None = None, type: Any = Cache) -> Any:
        """A `StaticCache` of the projections, or a `Cache`: an empty one, or one that holds `key` and `value`."""
        if type is self.StaticCache:
            return self.StaticCache(*self.compute_kv(key, key if value is None else value))
        if value is not None:
            return self.Cache(key, value)
        return self.Cache(*[ops.full((key.dims[0], self.num_heads, 0, self.head_dim), 0, key.dtype) for _ in "kv"])

    def forward(
        self,
        query: Tensor,
        key: Tensor | None = None,
        value: Tensor | None = None,
        attn_mask: Tensor | None = None,
        cache: Any = None,
    ) -> Any:
        """The output; then the weights if `need_weights`, and the new cache if one was given."""
        key, value = query if key is None else key, query if value is None else value
        q, k, v, *caches = self._prepare_qkv(query, key, value, cache)
        mask, rate = _convert_attention_mask(attn_mask, q.dtype), self.dropout if self.training else 0.0
        out, weights = attend(q, k, v, mask, self.head_dim**-0.5, rate, self.need_weights)
        out = swap_heads(out)
        out = self.out_proj(ops.reshape(out, (*out.dims[:2], out.dims[2] * out.dims[3])))
        extras = [weights, *caches] if self.need_weights else caches
        return (out, *extras) if extras else out


class _Block(Layer):
    """What the layers of encoder and decoder share."""

    def _build(self, attentions: tuple[str, ...], arguments: dict[str, Any]) -> None:
        self._config = config = {key: value for key, value in arguments.items() if key not in ("self", "__class__")}
        width, hidden, rate = config["d_model"], config["dim_feedforward"], config["dropout"]
        _require_positive(d_model=width, nhead=config["nhead"], dim_feedforward=hidden)
        attn_rate, act_rate = [rate if config[key] is None else config[key] for key in ("attn_dropout", "act_dropout")]
        count = len(attentions) + 1
        attrs = list(zip(*[_convert_param_attr_to_list(config[key], count) for key in ("weight_attr", "bias_attr")]))
        self.normalize_before, self.activation = config["normalize_before"], getattr(F, config["activation"])
        for name, (weight, bias) in zip(attentions, attrs):
            setattr(
                self, name, MultiHeadAttention(width, config["nhead"], attn_rate, weight_attr=weight, bias_attr=bias)
            )
        self.linear1 = Linear(width, hidden, *attrs[-1])
        self.dropout = Dropout(act_rate)
        self.linear2 = Linear(hidden, width, *attrs[-1])
        for number in range(1, count + 1):
            setattr(self, f"norm{number}", LayerNorm(width, config["layer_norm_eps"]))
        for number in range(1, count + 1):
            setattr(self, f"dropout{number}", Dropout(rate))

    def _residual(self, x: Tensor, branch: Callable[[Tensor], Any], norm: Layer, dropout: Layer) -> tuple[Tensor, Any]:
        """`x` plus a branch, normalised before or after, and the cache if the branch gives one too."""
        result = branch(norm(x) if self.normalize_before else x)
        out, cache = (result[0], result[-1]) if isinstance(result, tuple) else (result, None)
        out = x + dropout(out)
        return out if self.normalize_before else norm(out), cache

    def _feed_forward(self, x: Tensor) -> Tensor:
        return self.linear2(self.dropout(self.activation(self.linear1(x))))


class TransformerEncoderLayer(_Block):
    """Self-attention and a feed-forward network, each with a residual connection and layer norm.

    Args:
        d_model: The features of its input and output, (batch, length, d_model).
        nhead: The heads, which divide `d_model`.
        dim_feedforward: The hidden features.
        dropout: The rate after each of the two parts.
        activation: The name of a function in `functional`.
        attn_dropout, act_dropout: The rates inside them. By default, `dropout`.
        normalize_before: Whether each norm comes before its part, and not after the sum.
        weight_attr: A `ParamAttr` or an initializer for the weight.
        bias_attr: The same for the bias, or False for none.
        layer_norm_eps: The norms' epsilon.

    >>> paddle.nn.TransformerEncoderLayer(8, 2, 32)(paddle.ones([2, 5, 8])).shape
    paddle.Size([2, 5, 8])
    """

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int,
        dropout: float = 0.1,
        activation: str = "relu",
        attn_dropout: float | None = None,
        act_dropout: float | None = None,
        normalize_before: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
        layer_norm_eps: float = 1e-05,
    ) -> None:
        super().__init__()
        self._build(("self_attn",), locals())

    def forward(self, src: Tensor, src_mask: Tensor | None = None, cache: Any = None) -> Any:
        out, new = self._residual(src, lambda x: self.self_attn(x, x, x, src_mask, cache), self.norm1, self.dropout1)
        out, _ = self._residual(out, self._feed_forward, self.norm2, self.dropout2)
        return out if cache is None else (out, new)

    def gen_cache(self, src: Tensor) -> Any:
        """An empty cache for a batch of the size of `src`."""
        return self.self_attn.gen_cache(src)


class TransformerDecoderLayer(_Block):
    """Self-attention, attention to the encoder's output, and a feed-forward network."""

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int,
        dropout: float = 0.1,
        activation: str = "relu",
        attn_dropout: float | None = None,
        act_dropout: float | None = None,
        normalize_before: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
        layer_norm_eps: float = 1e-05,
    ) -> None:
        super().__init__()
        self._build(("self_attn", "cross_attn"), locals())

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        cache: Any = None,
    ) -> Any:
        own, static = (None, None) if cache is None else cache
        out, own = self._residual(tgt, lambda x: self.self_attn(x, x, x, tgt_mask, own), self.norm1, self.dropout1)
        out, static = self._residual(
            out, lambda x: self.cross_attn(x, memory, memory, memory_mask, static), self.norm2, self.dropout2
        )
        out, _ = self._residual(out, self._feed_forward, self.norm3, self.dropout3)
        return out if cache is None else (out, (own, static))

    def gen_cache(self, memory: Tensor) -> tuple[Any, Any]:
        """An empty cache for self-attention, and the projections of `memory`."""
        return self.self_attn.gen_cache(memory), self.cross_attn.gen_cache(
            memory, memory, MultiHeadAttention.StaticCache
        )


class _Stack(Layer):
    def __init__(self, first: Layer, num_layers: int, norm: Layer | None) -> None:
        super().__init__()
        self.layers = LayerList([type(first)(**first._config) if at else first for at in range(num_layers)])
        self.num_layers, self.norm = num_layers, norm

    def _through_layers(self, x: Tensor, inputs: tuple[Tensor, ...], masks: dict[str, Any], cache: Any) -> Any:
        masks = {name: _convert_attention_mask(mask, x.dtype) for name, mask in masks.items()}
        caches = []
        for at, layer in enumerate(self.layers):
            if cache is None:
                x = layer(x, *inputs, **masks)
            else:
                x, new = layer(x, *inputs, **masks, cache=cache[at])
                caches.append(new)
        x = x if self.norm is None else self.norm(x)
        return x if cache is None else (x, caches)


class TransformerEncoder(_Stack):
    """`encoder_layer`, then newly initialised layers like it, and `norm` if given.

    Args:
        encoder_layer: A `TransformerEncoderLayer`.
        num_layers: How many there are in all.
        norm: A layer for the final result.

    >>> len(paddle.nn.TransformerEncoder(paddle.nn.TransformerEncoderLayer(8, 2, 32), 3).layers)
    3
    """

    def __init__(self, encoder_layer: Layer, num_layers: int, norm: Layer | None = None) -> None:
        super().__init__(encoder_layer, num_layers, norm)

    def forward(self, src: Tensor, src_mask: Tensor | None = None, cache: Any = None) -> Any:
        return self._through_layers(src, (), {"src_mask": src_mask}, cache)

    def gen_cache(self, src: Tensor) -> list[Any]:
        """Each layer's cache."""
        return [layer.gen_cache(src) for layer in self.layers]


class TransformerDecoder(_Stack):
    """`decoder_layer`, then newly initialised layers like it, and `norm` if given."""

    def __init__(self, decoder_layer: Layer, num_layers: int, norm: Layer | None = None) -> None:
        super().__init__(decoder_layer, num_layers, norm)

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        cache: Any = None,
    ) -> Any:
        return self._through_layers(tgt, (memory,), {"tgt_mask": tgt_mask, "memory_mask": memory_mask}, cache)

    def gen_cache(self, memory: Tensor, do_zip: bool = False) -> list[Any]:
        """Each layer's pair of caches, or with `do_zip` the two kinds apart."""
        caches = [layer.gen_cache(memory) for layer in self.layers]
        return list(zip(*caches)) if do_zip else caches


def _split_attrs(attr: Any) -> tuple[Any, Any]:
    """The encoder's and the decoder's attributes, from those of self-attention, cross-attention and feed-forward."""
    if not isinstance(attr, list | tuple):
        return attr, attr
    if not 1 <= len(attr) <= 3:
        raise AssertionError(f"a Transformer takes one to three parameter attributes, not {len(attr)}")
    return [attr[0], attr[-1]], [attr[0], attr[(len(attr) - 1) // 2], attr[-1]]


class Transformer(Layer):
    """An encoder and a decoder."""

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str = "relu",
        attn_dropout: float | None = None,
        act_dropout: float | None = None,
        normalize_before: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
        custom_encoder: Layer | None = None,
        custom_decoder: Layer | None = None,
    ) -> None:
        super().__init__()
        self.d_model, self.nhead = d_model, nhead
        options = (d_model, nhead, dim_feedforward, dropout, activation, attn_dropout, act_dropout, normalize_before)
        encoder_attrs, decoder_attrs = zip(_split_attrs(weight_attr), _split_attrs(bias_attr))

        def stack(kind: Any, block: Any, count: int, attrs: Any) -> Layer:
            return kind(block(*options, *attrs), count, LayerNorm(d_model))

        if custom_encoder is None:
            custom_encoder = stack(TransformerEncoder, TransformerEncoderLayer, num_encoder_layers, encoder_attrs)
        if custom_decoder is None:
            custom_decoder = stack(TransformerDecoder, TransformerDecoderLayer, num_decoder_layers, decoder_attrs)
        self.encoder, self.decoder = custom_encoder, custom_decoder

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Tensor | None = None,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
    ) -> Tensor:
        memory = self.encoder(src, src_mask=_convert_attention_mask(src_mask, src.dtype))
        tgt_mask, memory_mask = [_convert_attention_mask(mask, tgt.dtype) for mask in (tgt_mask, memory_mask)]
        return self.decoder(tgt, memory, tgt_mask=tgt_mask, memory_mask=memory_mask)

    def generate_square_subsequent_mask(self, length: Any) -> Tensor:
        """A mask to add to scores, which hides later places."""
        size = ops.as_dim(length)
        return ops.where(causal_mask(size, size), ops.scalar(0, as_dtype(paddle.get_default_dtype())), -math.inf)
