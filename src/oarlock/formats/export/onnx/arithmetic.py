"""Entries for work on elements, and for reductions."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.onnx.writer import RARE, OnnxWriter, entry, on_common_types, unless_float64, without_halves
from oarlock.formats.export.writer import Entry, fill_of
from oarlock.ops.integers import gcd

_UNSIGNED = {1: dtypes.uint8, 2: dtypes.uint16, 4: dtypes.uint32, 8: dtypes.uint64}


def plain(kind: str, /, **fixed: Any) -> Entry:
    """The entry for an operator that takes the same operands and attributes, and the `fixed` ones."""
    return lambda writer, out, *inputs, **attrs: writer.operator(kind, inputs, out, **fixed, **attrs)


def register_plain(spellings: str, wrap: Callable[[Entry], Entry] = on_common_types) -> None:
    """Each spelling is `primitive=Operator`, or an operator whose name in lower case is the primitive's."""
    for spelling in spellings.split():
        name, _, kind = spelling.rpartition("=")
        entry(name or kind.lower())(wrap(plain(kind)))


def formula(name: str, function: Callable[..., Tensor]) -> None:
    """Registers a function of tensors, which gets narrow floats as float32."""
    entry(name)(without_halves(lambda writer, out, *inputs, **attrs: function(*inputs, **attrs)))


register_plain("Exp Log Sqrt Sin Cos Tanh Sigmoid Floor Ceil Sign Relu rint=Round absolute=Abs negative=Neg")
register_plain("power=Pow maximum=Max minimum=Min")
register_plain("Softmax log_softmax=LogSoftmax")
register_plain("Softsign", unless_float64)


def _arithmetic(name: str, kind: str, neutral: int, respelled: Callable[..., Tensor]) -> None:
    """ONNX Runtime drops a step whose constant is neutral as a float32, so in float64 that is `respelled`."""

    @entry(name)
    @on_common_types
    def write(writer: OnnxWriter, out: Spec, x: Tensor, y: Tensor) -> Tensor:
        if out.dtype is dtypes.float64:
            for other, constant in [(x, y), (y, x)] if kind in ("Add", "Mul") else [(x, y)]:
                number = fill_of(constant) if constant.spec.size == 1 and other.dims == out.dims else None
                if number is not None and number != neutral and np.float32(number) == neutral:
                    return writer.operator("Sum", [other, respelled(other, number)], out)
        return writer.operator(kind, [x, y], out)


_arithmetic("add", "Add", 0, lambda x, number: ops.scalar(number, x.dtype))
_arithmetic("subtract", "Sub", 0, lambda x, number: ops.scalar(-number, x.dtype))
_arithmetic("multiply", "Mul", 1, lambda x, number: ops.where(ops.isinf(x), 0, x * (number - 1)))
_arithmetic("divide", "Div", 1, lambda x, number: ops.where(ops.isinf(x), 0, x * (1 / number - 1)))


def _log1p(x: Tensor) -> Tensor:
    """The logarithm of the rounded sum, corrected by what the rounding lost."""
    total = 1 + x
    return ops.where((total == 1) | (total == math.inf), x, ops.log(total) * (x / (total - 1)))


def _atan2(y: Tensor, x: Tensor) -> Tensor:
    def is_negative(part: Tensor) -> Tensor:  # -0 too
        return (part < 0) | (1 / part < 0)

    rise, run = ops.absolute(y), ops.absolute(x)
    angle = ops.atan(ops.where(rise == run, ops.sign(rise), rise / run))
    angle = ops.where(is_negative(x), math.pi - angle, angle)
    return ops.where(is_negative(y), -angle, angle)


formula("rsqrt", lambda x: 1 / ops.sqrt(x))
formula("log2", lambda x: ops.log(x) / math.log(2))
formula("log10", lambda x: ops.log(x) / math.log(10))
formula("log1p", _log1p)
formula("expm1", lambda x: ops.where(ops.absolute(x) < 1, ops.tanh(x * 0.5) * (ops.exp(x) + 1), ops.exp(x) - 1))
formula("trunc", lambda x: ops.sign(x) * ops.floor(ops.absolute(x)))
formula("atan2", _atan2)


def _atan(x: Tensor) -> Tensor:
    """The float32 result, and a step that triples its digits."""
    x = ops.hardtanh(x, low=-1e30, high=1e30)
    guess = ops.cast(ops.atan(ops.cast(x, dtypes.float32)), x.dtype)
    return guess + (x * ops.cos(guess) - ops.sin(guess)) / (ops.cos(guess) + x * ops.sin(guess))


def _erf(x: Tensor) -> Tensor:
    """Gauss's quadrature of the defining integral. Beyond 6 the result rounds to one."""
    x = ops.hardtanh(x, low=-6.0, high=6.0)
    points, weights = (part[24:].copy() for part in np.polynomial.legendre.leggauss(48))
    heights = ops.exp(ops.unsqueeze(x * x, x.ndim) * ops.constant(-points * points))
    return x * ops.reduce_sum(heights * ops.constant(weights * 2 / math.sqrt(math.pi)), x.ndim)


def _asinh(x: Tensor) -> Tensor:
    size = ops.absolute(x)
    near = ops.log1p(size + size * size / (1 + ops.sqrt(1 + size * size)))
    return ops.sign(x) * ops.where(size > 1e8, ops.log(size) + math.log(2), near)


def _with_float64(kind: str, in_float64: Callable[[Tensor], Tensor]) -> None:
    """For a function that runtimes have in float32 alone."""

    @entry(kind.lower())
    @on_common_types
    def write(writer: OnnxWriter, out: Spec, x: Tensor) -> Tensor:
        return in_float64(x) if x.dtype is dtypes.float64 else writer.operator(kind, [x], out)


_with_float64("Tan", lambda x: ops.sin(x) / ops.cos(x))
_with_float64("Atan", _atan)
_with_float64("Asin", lambda x: ops.atan(x / ops.sqrt((1 - x) * (1 + x))))
_with_float64("Acos", lambda x: 2 * ops.atan(ops.sqrt((1 - x) / (1 + x))))
_with_float64("Sinh", lambda x: (ops.expm1(x) - ops.expm1(-x)) * 0.5)
_with_float64("Cosh", lambda x: (ops.exp(x) + ops.exp(-x)) * 0.5)
_with_float64("Asinh", _asinh)
_with_float64("Acosh", lambda x: _asinh(ops.sqrt(x - 1) * ops.sqrt(x + 1)))
_with_float64("Atanh", lambda x: (ops.log1p(x) - ops.log1p(-x)) * 0.5)
_with_float64("Erf", _erf)


def _clipped(writer: OnnxWriter, out: Spec, x: Tensor, low: float, high: float) -> Tensor:
    return writer.operator("Clip", [x, ops.scalar(low, x.dtype), ops.scalar(high, x.dtype)], out)


@entry("hardtanh")
@on_common_types
def hardtanh(writer: OnnxWriter, out: Spec, x: Tensor, *, low: float, high: float) -> Tensor | None:
    return _clipped(writer, out, x, low, high) if low <= high else None


@entry("clip")
@on_common_types
def clip(writer: OnnxWriter, out: Spec, x: Tensor, low: Tensor, high: Tensor) -> Tensor | None:
    least, most = fill_of(low), fill_of(high)
    if least is None or most is None or not least <= most or x.dims != out.dims:
        return None
    return _clipped(writer, out, x, least, most)


@entry("leaky_relu")
@unless_float64
def leaky_relu(writer: OnnxWriter, out: Spec, x: Tensor, *, slope: float) -> Tensor:
    return writer.operator("LeakyRelu", [x], out, alpha=float(slope))


@entry("prelu")
@unless_float64
def prelu(writer: OnnxWriter, out: Spec, x: Tensor, slope: Tensor) -> Tensor | None:
    return writer.operator("PRelu", [x, slope], out) if x.spec == out and slope.dtype is x.dtype else None


@entry("hardsigmoid")
@unless_float64
def hardsigmoid(writer: OnnxWriter, out: Spec, x: Tensor, *, slope: float, offset: float) -> Tensor:
    return writer.operator("HardSigmoid", [x], out, alpha=float(slope), beta=float(offset))


@entry("hardswish")
@unless_float64
def hardswish(writer: OnnxWriter, out: Spec, x: Tensor) -> Tensor:
    if writer.opset < 14:
        return x * ops.hardsigmoid(x, slope=1 / 6, offset=0.5)
    return writer.operator("HardSwish", [x], out)


@entry("gelu")
@unless_float64
def gelu(writer: OnnxWriter, out: Spec, x: Tensor, *, approximate: bool) -> Tensor:
    """Before it has an operator, it is spelled as runtimes' fusions expect."""
    if writer.opset >= 20:
        return writer.operator("Gelu", [x], out, approximate="tanh" if approximate else "none")
    if approximate:
        return x * 0.5 * (ops.tanh((x + ops.power(x, 3.0) * 0.044715) * math.sqrt(2 / math.pi)) + 1)
    return x * (ops.erf(x / math.sqrt(2)) + 1) * 0.5


@entry("elu")
@unless_float64
def elu(writer: OnnxWriter, out: Spec, x: Tensor, *, scale: float, alpha: float, rate: float) -> Tensor | None:
    if rate != 1 or scale < 1:
        return None
    if scale == 1:
        return writer.operator("Elu", [x], out, alpha=float(alpha))
    return writer.operator("Selu", [x], out, gamma=float(scale), alpha=alpha / scale)


@entry("softplus")
@unless_float64
def softplus(writer: OnnxWriter, out: Spec, x: Tensor, *, beta: float, threshold: float) -> Tensor | None:
    return writer.operator("Softplus", [x], out) if beta == 1 and threshold >= 15 else None  # there it rounds to x


@entry("mish")
@unless_float64
def mish(writer: OnnxWriter, out: Spec, x: Tensor) -> Tensor:
    return x * ops.tanh(writer.operator("Softplus", [x], out))


def _comparison(name: str, kind: str) -> None:
    @entry(name)
    def compare(writer: OnnxWriter, out: Spec, *inputs: Tensor) -> Tensor:
        return writer.operator(kind, [ops.cast(x, RARE.get(x.dtype, x.dtype)) for x in inputs], out)


_comparison("equal", "Equal")
_comparison("less", "Less")
_comparison("less_equal", "LessOrEqual")
_comparison("greater", "Greater")
_comparison("greater_equal", "GreaterOrEqual")
entry("not_equal")(lambda writer, out, x, y: ~ops.equal(x, y))


@entry("isnan")
def isnan(writer: OnnxWriter, out: Spec, x: Tensor) -> Tensor:
    if not x.dtype.is_float:
        return ops.filled(out.dims, False, out.dtype)
    return writer.operator("IsNaN", [ops.cast(x, dtypes.widened(x.dtype))], out)


@entry("isinf")
def isinf(writer: OnnxWriter, out: Spec, x: Tensor) -> Tensor:
    if not x.dtype.is_float:
        return ops.filled(out.dims, False, out.dtype)
    return writer.operator("IsInf", [ops.cast(x, dtypes.widened(x.dtype))], out)


entry("isfinite")(lambda writer, out, x: ~(ops.isnan(x) | ops.isinf(x)))


def _bitwise(kind: str) -> None:
    @entry(f"bitwise_{kind.lower()}")
    def write(writer: OnnxWriter, out: Spec, *inputs: Tensor) -> Tensor:
        if out.dtype is dtypes.bool_:
            return writer.operator(kind, inputs, out)
        if kind == "Not" and out.dtype.kind == "i":
            return ops.subtract(-1, *inputs)
        return writer.operator(f"Bitwise{kind}", inputs, out, since=18)


for _kind in ("And", "Or", "Xor", "Not"):
    _bitwise(_kind)


def _shifted(writer: OnnxWriter, out: Spec, x: Tensor, count: Tensor, *, direction: str) -> Tensor:
    """Zeros come in. ONNX shifts unsigned integers, by less than their width."""
    fits = (count >= 0) & (count < 8 * x.dtype.itemsize)
    bits = ops.cast(ops.cast(x, _UNSIGNED[x.dtype.itemsize]), dtypes.uint64)
    operands = [bits, ops.cast(ops.where(fits, count, 0), dtypes.uint64)]
    moved = writer.operator("BitShift", operands, Spec(out.dims, dtypes.uint64), direction=direction)
    return ops.cast(moved * ops.cast(fits, dtypes.uint64), out.dtype)


entry("shift_left")(lambda *given: _shifted(*given, direction="LEFT"))
entry("shift_right_logical")(lambda *given: _shifted(*given, direction="RIGHT"))


@entry("shift_right")
def shift_right(writer: OnnxWriter, out: Spec, x: Tensor, count: Tensor) -> Tensor:
    if x.dtype.kind == "u":
        return _shifted(writer, out, x, count, direction="RIGHT")
    moved = _shifted(writer, out, ops.where(x < 0, ~x, x), count, direction="RIGHT")
    return ops.where(x < 0, ~moved, moved)


def _truncated_rest(writer: OnnxWriter, out: Spec, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """The remainder of floats with the sign of `x`, and where that is not the sign of `y`."""
    rest = writer.operator("Mod", [x, y], out, fmod=1)
    return rest, (rest != 0) & ((rest < 0) ^ (y < 0))


@entry("remainder")
@without_halves
def remainder(writer: OnnxWriter, out: Spec, x: Tensor, y: Tensor) -> Tensor:
    if not x.dtype.is_float:
        return writer.operator("Mod", [x, y], out)
    rest, is_opposed = _truncated_rest(writer, out, x, y)
    return ops.where(is_opposed, rest + y, rest)


@entry("floor_divide")
@without_halves
def floor_divide(writer: OnnxWriter, out: Spec, x: Tensor, y: Tensor) -> Tensor:
    if not x.dtype.is_float:
        return writer.operator("Div", [x - ops.remainder(x, y), y], out)
    rest, is_opposed = _truncated_rest(writer, out, x, y)
    return ops.where(y == 0, x / y, ops.rint((x - rest) / y) - ops.cast(is_opposed, x.dtype))


@entry("gcd")
@on_common_types
def greatest_divisor(writer: OnnxWriter, out: Spec, *inputs: Tensor) -> Tensor:
    def step(_: Tensor, x: Tensor, y: Tensor) -> list[Tensor]:
        rest = ops.remainder(x, ops.maximum(y, 1))
        return [ops.reduce_any(y != 0), ops.where(y == 0, x, y), rest]

    initial = [ops.broadcast_to(ops.absolute(x), out.dims) for x in inputs]
    return writer.loop(None, ops.scalar(True, dtypes.bool_), initial, [out, out], step)[0]


formula("lcm", lambda x, y: ops.absolute(x // ops.maximum(gcd(x, y), 1) * y))


@entry("cast")
def cast(writer: OnnxWriter, out: Spec, x: Tensor, *, dtype: dtypes.DType) -> Tensor:
    return x if x.dtype is dtype else writer.operator("Cast", [x], out, to=dtype)


@entry("bitcast")
def bitcast(writer: OnnxWriter, out: Spec, x: Tensor, *, dtype: dtypes.DType) -> Tensor | None:
    if dtype.itemsize != x.dtype.itemsize:
        return None
    if dtype.is_integer and x.dtype.is_integer:
        return ops.cast(x, dtype)
    return writer.operator("BitCast", [x], out, since=26, to=dtype)


@entry("where")
def where(writer: OnnxWriter, out: Spec, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    @on_common_types
    def choose(writer: OnnxWriter, out: Spec, *choices: Tensor) -> Tensor:
        return writer.operator("Where", [condition, *choices], out)

    return (condition & x) | (~condition & y) if out.dtype is dtypes.bool_ else choose(writer, out, x, y)


def _reduction(name: str, kind: str) -> None:
    @entry(name)
    @on_common_types
    def reduce(writer: OnnxWriter, out: Spec, x: Tensor, *, axes: tuple[int, ...], keepdims: bool) -> Tensor | None:
        if not axes:
            return x
        if name == "reduce_mean" and any(x.dims[axis] == 0 for axis in axes):
            return None
        is_pool = name == "reduce_mean" and keepdims and x.ndim in (4, 5) and axes == tuple(range(2, x.ndim))
        if is_pool and x.dtype is not dtypes.float64:
            return writer.operator("GlobalAveragePool", [x], out)
        if kind == "ReduceSum" or writer.opset >= 18:
            return writer.operator(kind, [x, writer.integers(axes)], out, keepdims=int(keepdims))
        return writer.operator(kind, [x], out, axes=axes, keepdims=int(keepdims))


for _kind in ("Sum", "Mean", "Prod", "Max", "Min"):
    _reduction(f"reduce_{_kind.lower()}", f"Reduce{_kind}")
entry("reduce_any")(lambda writer, out, x, **attrs: ops.reduce_sum(ops.cast(x, dtypes.int64), **attrs) > 0)
entry("reduce_all")(lambda writer, out, x, **attrs: ~ops.reduce_any(~x, **attrs))
entry("argmax")(on_common_types(plain("ArgMax", keepdims=0)))
entry("argmin")(on_common_types(plain("ArgMin", keepdims=0)))
