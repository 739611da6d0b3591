"""Entries for complex numbers, which are written as two real tensors, and for Fourier transforms."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.primitive import PRIMITIVES
from oarlock.core.spec import Spec, replaced
from oarlock.core.tensor import Tensor
from oarlock.formats.export.onnx.writer import COMPLEX_TABLE, OnnxWriter, Parts
from oarlock.ops import fourier
from oarlock.ops.composite.indexing import select

entry = COMPLEX_TABLE.entry


def _parts(writer: OnnxWriter, x: Tensor) -> Parts:
    if not x.dtype.is_complex:
        return Parts(x, ops.filled(x.dims, 0, x.dtype))
    if isinstance(x.ssa.result, Parts):
        return x.ssa.result
    if (array := x.ssa.constant) is not None:
        return Parts(ops.constant(np.array(array.real)), ops.constant(np.array(array.imag)))
    part = Spec(x.dims, dtypes.real_part(x.dtype))  # of an input or a stand-in, for which the export will fail
    return Parts(*writer.operator("missing", [x], (part, part)))


def _by_parts(name: str) -> None:
    """For a primitive that treats both parts alike."""

    @entry(name)
    def write(writer: OnnxWriter, out: Spec, *inputs: Tensor, **attrs: Any) -> Tensor:
        pairs = [_parts(writer, x) if x.dtype.is_complex else (x, x) for x in inputs]
        return writer.paired(*[PRIMITIVES[name](*operands, **attrs) for operands in zip(*pairs)])


for _name in ("add", "subtract", "negative", "where", "reduce_sum", "cumsum", "detach", "reshape", "transpose"):
    _by_parts(_name)
for _name in ("slice", "update_slice", "broadcast_to", "concat", "gather", "scatter"):
    _by_parts(_name)


def _formula(name: str, function: Any) -> None:
    """Registers a function of the operands' parts. It gives a real tensor, or the parts of the result."""

    @entry(name)
    def write(writer: OnnxWriter, out: Spec, *inputs: Tensor) -> Tensor:
        result = function(*[part for x in inputs for part in _parts(writer, x)])
        return result if isinstance(result, Tensor) else writer.paired(*result)


def _modulus(a: Tensor, b: Tensor) -> Tensor:
    """Scaled by the larger part, so that no square overflows."""
    large, small = (pick(ops.absolute(a), ops.absolute(b)) for pick in (ops.maximum, ops.minimum))
    ratio = ops.where(large == small, 1, small / large)
    return large * ops.sqrt(1 + ratio * ratio)


def _quotient(a: Tensor, b: Tensor, c: Tensor, d: Tensor) -> tuple[Tensor, Tensor]:
    size = _modulus(c, d)
    c, d = c / size, d / size
    return (a * c + b * d) / size, (b * c - a * d) / size


def _polar(size: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    return size * ops.cos(angle), size * ops.sin(angle)


_formula("imag", lambda a, b: b)
_formula("conj", lambda a, b: (a, -b))
_formula("absolute", _modulus)
_formula("multiply", lambda a, b, c, d: (a * c - b * d, a * d + b * c))
_formula("matmul", lambda a, b, c, d: (ops.matmul(a, c) - ops.matmul(b, d), ops.matmul(a, d) + ops.matmul(b, c)))
_formula("divide", _quotient)
_formula("exp", lambda a, b: _polar(ops.exp(a), b))
_formula("log", lambda a, b: (ops.log(_modulus(a, b)), ops.atan2(b, a)))
_formula("sqrt", lambda a, b: _polar(ops.sqrt(_modulus(a, b)), ops.atan2(b, a) * 0.5))
_formula("sin", lambda a, b: (ops.sin(a) * ops.cosh(b), ops.cos(a) * ops.sinh(b)))
_formula("cos", lambda a, b: (ops.cos(a) * ops.cosh(b), -ops.sin(a) * ops.sinh(b)))
_formula("equal", lambda a, b, c, d: (a == c) & (b == d))
_formula("not_equal", lambda a, b, c, d: (a != c) | (b != d))
_formula("isnan", lambda a, b: ops.isnan(a) | ops.isnan(b))
_formula("isinf", lambda a, b: ops.isinf(a) | ops.isinf(b))
_formula("isfinite", lambda a, b: ops.isfinite(a) & ops.isfinite(b))
entry("complex")(lambda writer, out, *parts: writer.paired(*[ops.broadcast_to(x, out.dims) for x in parts]))


@entry("cast")
def cast(writer: OnnxWriter, out: Spec, x: Tensor, *, dtype: dtypes.DType) -> Tensor:
    real, imag = _parts(writer, x)
    if dtype.is_complex:
        return writer.paired(*[ops.cast(part, dtypes.real_part(dtype)) for part in (real, imag)])
    return (real != 0) | (imag != 0) if dtype is dtypes.bool_ else ops.cast(real, dtype)


def _from_pairs(writer: OnnxWriter, pairs: Tensor) -> Tensor:
    return writer.paired(select(pairs, pairs.ndim - 1, 0), select(pairs, pairs.ndim - 1, 1))


@entry("bitcast")
def bitcast(writer: OnnxWriter, out: Spec, x: Tensor, *, dtype: dtypes.DType) -> Tensor | None:
    if dtype is dtypes.real_part(x.dtype):
        return ops.reshape(ops.stack(_parts(writer, x), x.ndim), out.dims)
    return _from_pairs(writer, ops.reshape(x, (*out.dims, 2))) if x.dtype is dtypes.real_part(dtype) else None


def _spectrum(writer: OnnxWriter, x: Tensor, axis: int) -> Tensor:
    """ONNX's transform takes a batch, and has the parts in a last axis."""
    pairs = ops.stack(_parts(writer, x) if x.dtype.is_complex else [x], x.ndim)
    sizes = (math.prod(x.dims[:axis]), *x.dims[axis:])
    batch, out = ops.reshape(pairs, (*sizes, pairs.dims[-1])), Spec((*sizes, 2), pairs.dtype)
    if writer.opset >= 20:
        result = writer.operator("DFT", [batch, None, writer.size(1)], out)
    else:
        result = writer.operator("DFT", [batch], out, since=17, axis=1)
    return _from_pairs(writer, ops.reshape(result, (*x.dims, 2)))


@entry("fft")
def fft(writer: OnnxWriter, out: Spec, x: Tensor, *, axis: int, inverse: bool) -> Tensor:
    return ops.conj(_spectrum(writer, ops.conj(x), axis)) if inverse else _spectrum(writer, x, axis)


@entry("rfft")
def rfft(writer: OnnxWriter, out: Spec, x: Tensor, *, axis: int) -> Tensor:
    return ops.narrow(_spectrum(writer, x, axis), axis, 0, out.dims[axis])


@entry("irfft")
def irfft(writer: OnnxWriter, out: Spec, x: Tensor, *, axis: int, length: Dim) -> Tensor:
    """The frequencies that have a mirror image count twice."""
    doubled = ops.iota(x.dims[axis], dtypes.int64) * 2
    counts = ops.cast((doubled > 0) & (doubled < writer.size(length)), x.dtype) + 1
    weighted = x * ops.reshape(counts, replaced((1,) * x.ndim, axis, x.dims[axis]))
    whole = ops.pad(weighted, replaced(((0, 0),) * x.ndim, axis, (0, length - x.dims[axis])))
    return ops.cast(fourier.fft(whole, axis=axis, inverse=True), out.dtype)
