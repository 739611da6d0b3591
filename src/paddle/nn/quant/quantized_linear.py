"""Quantises a linear layer's weight, and multiplies by it. `oarlock.ops.quantized` describes the stored form."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.state import KeptAttrs
from oarlock.core.tensor import Tensor
from oarlock.ops import quantized
from oarlock.ops.group_norms import widen
from paddle._arguments import as_dtype, checked_choice, checked_tensor

BITS = {"weight_only_int8": 8, "weight_only_int4": 4, "llm.int8": 8}
# By the weight_dtype and group_size: a decoder makes hundreds of such products for each token.
_FORMATS = {
    (f"int{bits}", group or -1): KeptAttrs(bits=bits, group=group) for bits in (8, 4) for group in (None, 64, 128)
}
_is_tensor = Tensor.__instancecheck__


def checked_format(function: str, algo: str, group_size: int) -> tuple[int, int | None]:
    """The bits of a weight, and the size of a group or None."""
    checked_choice(function, "algo", algo, tuple(BITS))
    checked_choice(function, "group_size", group_size, (-1,) if algo == "llm.int8" else (-1, 64, 128))
    return BITS[algo], None if group_size == -1 else int(group_size)


def _refuse_arch(function: str, arch: int | None) -> None:
    if arch is not None:
        raise NotImplementedError(
            f"{function}: arch={arch!r} asks for the byte order of one kind of GPU, which Oarlock neither writes nor "
            "reads. Leave arch at None, and quantise the float weights with weight_quantize"
        )


def _checked_floats(function: str, x: Any) -> Tensor:
    if not checked_tensor(function, x).dtype.is_float:
        raise TypeError(f"{function}: x must hold floats, not {x.dtype.label}")
    return x  # type: ignore[no-any-return]


def weight_quantize(
    x: Tensor, algo: str = "weight_only_int8", arch: int | None = None, group_size: int = -1
) -> tuple[Tensor, Tensor]:
    """Rounds a linear layer's weight to integers, with a scale for each output.

    Args:
        x: Finite floats of shape (inputs, outputs).
        algo: "weight_only_int8", "weight_only_int4" or "llm.int8".
        arch: Must be None.
        group_size: 64 or 128 gives each run of so many inputs its own scale, and -1 gives all of them one.

    Returns:
        The int8 weight, of shape (outputs, inputs), or with half as many rows for int4; and the scales, in the type of
        `x`, of shape (outputs,) or (groups, outputs).

    >>> weight, scale = paddle.nn.quant.weight_quantize(paddle.to_tensor([[127.0], [-50.2]]))
    >>> weight.tolist(), scale.tolist()
    ([[127, -50]], [1.0])
    """
    bits, group = checked_format("weight_quantize", algo, group_size)
    _refuse_arch("weight_quantize", arch)
    return quantized.quantize(_checked_floats("weight_quantize", x), bits=bits, group=group)  # type: ignore[no-any-return]


def weight_dequantize(
    x: Tensor, scale: Tensor, algo: str = "weight_only_int8", out_dtype: Any = "float16", group_size: int = -1
) -> Tensor:
    """The floats of shape (inputs, outputs) that the results of `weight_quantize` stand for."""
    bits, group = checked_format("weight_dequantize", algo, group_size)
    specs = checked_tensor("weight_dequantize", x).spec, checked_tensor("weight_dequantize", scale, "scale").spec
    quantized.matrix_dims(*specs, bits, group, ("weight_dequantize: x", "weight_dequantize: scale"))
    try:
        dtype = as_dtype(out_dtype)
    except (TypeError, ValueError):
        dtype = None
    if dtype is None or not dtype.is_float:
        raise TypeError(f"weight_dequantize: out_dtype must be a float type, not {out_dtype!r}")
    return ops.cast(quantized.dequantize(x, widen(scale), bits, group), dtype)


def _product(
    function: str, x: Tensor, weight: Tensor, bias: Tensor | None, scale: Any, bits: int, group: int | None
) -> Tensor:
    if x.ndim == 1:
        return ops.squeeze(_product(function, ops.unsqueeze(x, 0), weight, bias, scale, bits, group), 0)
    inputs = [x, checked_tensor(function, weight, "weight"), checked_tensor(function, scale, "weight_scale")]
    if bias is not None:
        inputs.append(checked_tensor(function, bias, "bias"))
    return quantized.quantized_linear(*inputs, bits=bits, group=group)  # type: ignore[no-any-return]


def weight_only_linear(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    weight_scale: Tensor | None = None,
    weight_dtype: Any = "int8",
    arch: int | None = None,
    group_size: int = -1,
) -> Tensor:
    """`x` times a quantised weight, plus `bias`. `x` is not rounded, and the weight is never expanded in memory.

    Args:
        x: Floats of any type, of shape (..., inputs).
        weight: The first result of `weight_quantize`.
        bias: Floats of shape (outputs,).
        weight_scale: The second result of `weight_quantize`. It is required.
        weight_dtype: "int8" or "int4", as the weight was quantised.
        arch: Must be None.
        group_size: As the weight was quantised.

    Returns:
        A tensor of shape (..., outputs), in the type of `x`.
    """
    attrs = _FORMATS.get((weight_dtype, group_size)) if type(weight_dtype) is str and type(group_size) is int else None
    inputs: Any = (x, weight, weight_scale) if bias is None else (x, weight, weight_scale, bias)
    if attrs and arch is None and all(map(_is_tensor, inputs)) and len(x.spec[0]) > 1 and x.spec[1].is_float:
        return quantized.quantized_linear.apply(inputs, attrs)  # type: ignore[no-any-return]
    name = "int8" if weight_dtype is dtypes.int8 else weight_dtype
    checked_choice("weight_only_linear", "weight_dtype", name, ("int8", "int4"))
    bits, group = checked_format("weight_only_linear", f"weight_only_{name}", group_size)
    _refuse_arch("weight_only_linear", arch)
    x = _checked_floats("weight_only_linear", x)
    return _product("weight_only_linear", x, weight, bias, weight_scale, bits, group)


def llm_int8_linear(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, weight_scale: Tensor | None = None, threshold: float = 6.0
) -> Tensor:
    """The LLM.int8() product: as `weight_only_linear` with int8 weights, but each row of `x` is rounded to 8 bits too.

    An input feature whose magnitude exceeds `threshold` in any row is an outlier, and is not rounded.
    """
    if not threshold >= 0:
        raise ValueError(f"llm_int8_linear: threshold must not be negative, not {threshold!r}")
    wide = widen(_checked_floats("llm_int8_linear", x))
    if x.ndim and 0 not in x.dims:
        sizes = ops.absolute(ops.detach(wide))
        is_outlier = ~ops.reduce_all(sizes <= threshold, range(x.ndim - 1), True)
        step = ops.reduce_max(ops.where(is_outlier, 0, sizes), x.ndim - 1, True) / 127
        rounding = ops.rint(wide / step) * step - wide
        wide = wide + ops.detach(ops.where(is_outlier | (step == 0), 0, rounding))
    return ops.cast(_product("llm_int8_linear", wide, weight, bias, weight_scale, 8, None), x.dtype)
