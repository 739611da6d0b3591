"""Turns a model's linear layers into ones with quantised weights."""

from __future__ import annotations

from collections.abc import Iterable

from oarlock.core.tensor import Tensor
from paddle._arguments import checked_choice
from paddle.nn import Layer, Linear
from paddle.nn.quant.quantized_linear import checked_format, weight_only_linear, weight_quantize


class WeightOnlyLinear(Layer):
    """What `quantize_linear_layers` makes of a `Linear`. It has the buffers `quant_weight` and `quant_scale`."""

    weight_dtype: str
    group_size: int

    def __init__(self) -> None:
        raise TypeError("a WeightOnlyLinear is made from a Linear, by paddle.nn.quant.quantize_linear_layers")

    def forward(self, input: Tensor) -> Tensor:
        return weight_only_linear(
            input, self.quant_weight, self.bias, self.quant_scale, self.weight_dtype, None, self.group_size
        )

    def extra_repr(self) -> str:
        sizes = f"in_features={self.quant_weight.dims[1]}, out_features={self.quant_scale.dims[-1]}"
        return f"{sizes}, weight_dtype={self.weight_dtype}, group_size={self.group_size}"


def _is_plain_linear(layer: Layer) -> bool:
    """A layer with a `forward` of its own, or whose weight a hook computes, needs its float weight."""
    has_own_forward = type(layer).forward is not Linear.forward or "forward" in vars(layer)
    return not has_own_forward and "weight" in layer._parameters


def _is_within(name: str, part: str) -> bool:
    return f".{part}." in f".{name}."


def quantize_linear_layers(
    model: Layer, algo: str = "weight_only_int8", group_size: int = -1, skip: Iterable[str] = ()
) -> Layer:
    """Makes each `Linear` in `model` a `WeightOnlyLinear`, in place. After an error the model is as it was.

    Args:
        model: A layer whose weights have been loaded.
        algo: "weight_only_int8" or "weight_only_int4".
        group_size: As for `weight_quantize`. int4 loses much less with 64.
        skip: Names of sublayers to leave as they are, with all inside them: "lm_head", or "layers.0.mlp".

    Returns:
        `model`.
    """
    function = "quantize_linear_layers"
    if not isinstance(model, Layer):
        raise TypeError(f"{function}: model must be a Layer, not a {type(model).__name__}")
    checked_choice(function, "algo", algo, ("weight_only_int8", "weight_only_int4"))
    bits, _ = checked_format(function, algo, group_size)
    layers, skip = dict(model.named_sublayers(include_self=True)), [skip] if isinstance(skip, str) else list(skip)
    for part in skip:
        if not any(_is_within(name, part) for name in layers):
            raise ValueError(f"{function}: skip names {part!r}, but the model has no such sublayer")
    results = []
    for name, layer in layers.items():
        if _is_plain_linear(layer) and not any(_is_within(name, part) for part in skip):
            try:
                results.append((layer, *weight_quantize(layer.weight, algo, None, group_size)))
            except ValueError as error:
                raise ValueError(f"{function}: cannot quantise {f'{name}.weight'.lstrip('.')}: {error}") from None
    for layer, weight, scale in results:
        del layer.weight
        layer.__class__ = WeightOnlyLinear  # so that its hooks, and all that refers to it, stay
        layer.weight_dtype, layer.group_size = f"int{bits}", group_size
        layer.register_buffer("quant_weight", weight)
        layer.register_buffer("quant_scale", scale)
    return model
