"""The blocks of a transformer, as fused layers. Their parameters have the names that Paddle's checkpoints hold."""

from __future__ import annotations

from typing import Any

from oarlock.core.tensor import Tensor
from paddle._arguments import ArgumentError, refuse_given
from paddle.incubate.nn import blocks
from paddle.nn import Layer
from paddle.nn.initializer import Constant


def _norm(layer: Layer, width: int, scale_attr: Any, bias_attr: Any, exists: bool = True) -> tuple[Any, Any]:
    if not exists:
        return None, None
    scale = layer.create_parameter([width], scale_attr, default_initializer=Constant(1.0))
    return scale, layer.create_parameter([width], bias_attr, is_bias=True)


class FusedBiasDropoutResidualLayerNorm(Layer):
    """`layer_norm(residual + dropout(x + bias))`."""

    def __init__(
        self,
        embed_dim: int,
        dropout_rate: float = 0.5,
        weight_attr: Any = None,
        bias_attr: Any = None,
        epsilon: float = 1e-05,
        name: str | None = None,
    ) -> None:
        super().__init__()
        self.dropout_rate, self._epsilon, self.name = dropout_rate, epsilon, name
        self.linear_bias = self.create_parameter([embed_dim], bias_attr, is_bias=True)
        self.ln_scale, self.ln_bias = _norm(self, embed_dim, weight_attr, bias_attr)

    def forward(self, x: Tensor, residual: Tensor) -> Tensor:
        weights = self.linear_bias, self.ln_scale, self.ln_bias
        return blocks.fused_bias_dropout_residual_layer_norm(
            x, residual, *weights, self.dropout_rate, self._epsilon, self.training
        )


class FusedMultiHeadAttention(Layer):
    """Applies `functional.fused_multi_head_attention`."""

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout_rate: float = 0.5,
        attn_dropout_rate: float = 0.5,
        kdim: int | None = None,
        vdim: int | None = None,
        normalize_before: bool = False,
        need_weights: bool = False,
        qkv_weight_attr: Any = None,
        qkv_bias_attr: Any = None,
        linear_weight_attr: Any = None,
        linear_bias_attr: Any = None,
        pre_ln_scale_attr: Any = None,
        pre_ln_bias_attr: Any = None,
        ln_scale_attr: Any = None,
        ln_bias_attr: Any = None,
        epsilon: float = 1e-05,
        nranks: int = 1,
        ring_id: int = -1,
        transpose_qkv_wb: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__()
        refuse_given(
            "FusedMultiHeadAttention",
            kdim=kdim not in (None, embed_dim),
            vdim=vdim not in (None, embed_dim),
            need_weights=need_weights,
            nranks=nranks != 1,
            ring_id=ring_id != -1,
        )
        if num_heads <= 0 or embed_dim <= 0 or embed_dim % num_heads:
            raise ArgumentError(f"FusedMultiHeadAttention: {num_heads} heads do not divide a width of {embed_dim}")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.dropout_rate, self.attn_dropout_rate, self._epsilon = dropout_rate, attn_dropout_rate, epsilon
        self.normalize_before, self.transpose_qkv_wb, self.name = normalize_before, transpose_qkv_wb, name
        outputs = [3 * embed_dim] if transpose_qkv_wb else [3, num_heads, self.head_dim]
        self.qkv_weight = self.create_parameter(
            [embed_dim, *outputs] if transpose_qkv_wb else [*outputs, embed_dim], qkv_weight_attr
        )
        self.qkv_bias = self.create_parameter(outputs, qkv_bias_attr, is_bias=True)
        self.linear_weight = self.create_parameter([embed_dim, embed_dim], linear_weight_attr)
        self.linear_bias = self.create_parameter([embed_dim], linear_bias_attr, is_bias=True)
        self.pre_ln_scale, self.pre_ln_bias = _norm(
            self, embed_dim, pre_ln_scale_attr, pre_ln_bias_attr, normalize_before
        )
        self.ln_scale, self.ln_bias = _norm(self, embed_dim, ln_scale_attr, ln_bias_attr, not normalize_before)

    def forward(
        self, query: Tensor, key: Any = None, value: Any = None, attn_mask: Any = None, cache: Any = None
    ) -> Any:
        """Attends from `query` to itself. An integer mask, like a boolean one, says what is seen."""
        refuse_given(
            "FusedMultiHeadAttention",
            key=key is not None and key is not query,
            value=value is not None and value is not query,
        )
        if attn_mask is not None and attn_mask.dtype.is_integer:
            attn_mask = attn_mask != 0
        return blocks.fused_multi_head_attention(
            query,
            self.qkv_weight,
            self.linear_weight,
            self.normalize_before,
            self.pre_ln_scale,
            self.pre_ln_bias,
            self.ln_scale,
            self.ln_bias,
            self._epsilon,
            self.qkv_bias,
            self.linear_bias,
            cache,
            attn_mask,
            self.dropout_rate,
            self.attn_dropout_rate,
            self._epsilon,
            self.training,
            num_heads=self.num_heads,
            transpose_qkv_wb=self.transpose_qkv_wb,
        )


class FusedFeedForward(Layer):
    """Applies `functional.fused_feedforward`."""

    def __init__(
        self,
        d_model: int,
        dim_feedforward: int,
        dropout_rate: float = 0.1,
        epsilon: float = 1e-05,
        activation: str = "relu",
        act_dropout_rate: float | None = None,
        normalize_before: bool = False,
        linear1_weight_attr: Any = None,
        linear1_bias_attr: Any = None,
        linear2_weight_attr: Any = None,
        linear2_bias_attr: Any = None,
        ln1_scale_attr: Any = None,
        ln1_bias_attr: Any = None,
        ln2_scale_attr: Any = None,
        ln2_bias_attr: Any = None,
        nranks: int = 1,
        ring_id: int = -1,
        name: str | None = None,
    ) -> None:
        super().__init__()
        refuse_given("FusedFeedForward", nranks=nranks != 1, ring_id=ring_id != -1)
        self._dropout_rates = (dropout_rate if act_dropout_rate is None else act_dropout_rate, dropout_rate)
        self._act_method, self._epsilon, self._normalize_before, self.name = activation, epsilon, normalize_before, name
        self._linear1_weight = self.create_parameter([d_model, dim_feedforward], linear1_weight_attr)
        self._linear1_bias = self.create_parameter([dim_feedforward], linear1_bias_attr, is_bias=True)
        self._linear2_weight = self.create_parameter([dim_feedforward, d_model], linear2_weight_attr)
        self._linear2_bias = self.create_parameter([d_model], linear2_bias_attr, is_bias=True)
        self._ln1_scale, self._ln1_bias = _norm(self, d_model, ln1_scale_attr, ln1_bias_attr, normalize_before)
        self._ln2_scale, self._ln2_bias = _norm(self, d_model, ln2_scale_attr, ln2_bias_attr, not normalize_before)

    def forward(self, src: Tensor, cache: Any = None) -> Tensor:
        refuse_given("FusedFeedForward", cache=cache is not None)
        linears = self._linear1_weight, self._linear2_weight, self._linear1_bias, self._linear2_bias
        norms = self._ln1_scale, self._ln1_bias, self._ln2_scale, self._ln2_bias
        options: Any = self._act_method, self._epsilon, self._epsilon, self._normalize_before, self.training
        return blocks.fused_feedforward(src, *linears, *norms, *self._dropout_rates, *options)


class FusedTransformerEncoderLayer(Layer):
    """Self-attention, and then a feed-forward block. Each `_attr` is one for both, or a pair."""

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int,
        dropout_rate: float = 0.1,
        activation: str = "relu",
        attn_dropout_rate: float | None = None,
        act_dropout_rate: float | None = None,
        normalize_before: bool = False,
        weight_attr: Any = None,
        bias_attr: Any = None,
    ) -> None:
        super().__init__()
        weights, biases = (x if isinstance(x, list | tuple) else (x, x) for x in (weight_attr, bias_attr))
        self.normalize_before = normalize_before
        attrs: dict[str, Any] = {f"{part}_bias_attr": biases[0] for part in ("qkv", "linear", "pre_ln", "ln")}
        attrs |= {f"{part}_attr": weights[0] for part in ("qkv_weight", "linear_weight", "pre_ln_scale", "ln_scale")}
        self.fused_attn = FusedMultiHeadAttention(
            d_model,
            nhead,
            dropout_rate,
            dropout_rate if attn_dropout_rate is None else attn_dropout_rate,
            normalize_before=normalize_before,
            **attrs,
        )
        self.ffn = FusedFeedForward(
            d_model,
            dim_feedforward,
            dropout_rate,
            1e-5,
            activation,
            act_dropout_rate,
            normalize_before,
            *(weights[1], biases[1]) * 2,
        )

    def forward(self, src: Tensor, src_mask: Tensor | None = None, cache: Tensor | None = None) -> Any:
        """The output, and with a `cache` the longer cache too."""
        attended = self.fused_attn(src, attn_mask=src_mask, cache=cache)
        return self.ffn(attended) if cache is None else (self.ffn(attended[0]), attended[1])
