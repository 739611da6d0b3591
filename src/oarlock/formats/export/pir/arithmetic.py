"""Entries for work on elements, reductions, scans and sorting."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.pir.syntax import f64, i64
from oarlock.formats.export.pir.writer import PirWriter, entry
from oarlock.formats.export.writer import Entry, fill_of


def on_wide_integers(write: Entry) -> Entry:
    """Many of Paddle's kernels take no booleans or short integers, so those are computed as int32."""

    def widened(spec: Spec) -> Spec:
        return Spec(spec.dims, dtypes.int32) if spec.dtype.itemsize < 4 and not spec.dtype.is_float else spec

    @functools.wraps(write)
    def wide(writer: PirWriter, out: Spec, *inputs: Tensor, **attrs: Any) -> Any:
        result = write(writer, widened(out), *[ops.cast(x, widened(x.spec).dtype) for x in inputs], **attrs)
        return None if result is None else ops.cast(result, out.dtype)

    return wide


def plain(kind: str, /, **fixed: Any) -> Entry:
    """The entry for an operator that takes the same operands and attributes, and the `fixed` ones."""
    return lambda writer, out, *inputs, **attrs: writer.operator(kind, inputs, out, **fixed, **attrs)


def register_plain(spellings: str, wrap: Callable[[Entry], Entry] = lambda write: write) -> None:
    """Each spelling is a name that both sides share, or `primitive=operator`."""
    for spelling in spellings.split():
        name, _, kind = spelling.partition("=")
        entry(name)(wrap(plain(kind or name)))


register_plain("exp expm1 log log1p log2 log10 sqrt rsqrt erf erfinv sigmoid floor ceil trunc conj")
register_plain("sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh divide")
register_plain("relu silu hardswish softsign gelu log_sigmoid=logsigmoid tanhshrink=tanh_shrink softmax log_softmax")
register_plain("equal not_equal less=less_than less_equal greater=greater_than greater_equal")
register_plain("bitwise_and bitwise_or bitwise_xor bitwise_not")
register_plain("add subtract multiply floor_divide remainder maximum minimum", on_wide_integers)
register_plain("sign absolute=abs", on_wide_integers)
entry("rint")(plain("round", decimals=0))
entry("mish")(plain("mish", **{"lambda": 20.0}))
entry("shift_left")(plain("bitwise_left_shift", is_arithmetic=True))
entry("shift_right")(plain("bitwise_right_shift", is_arithmetic=True))
entry("shift_right_logical")(plain("bitwise_right_shift", is_arithmetic=False))


def _test_of_floats(kind: str, otherwise: bool) -> None:
    @entry(kind)
    def test(writer: PirWriter, out: Spec, x: Tensor) -> Tensor:
        return writer.operator(kind, [x], out) if x.dtype.is_inexact else ops.filled(out.dims, otherwise, out.dtype)


_test_of_floats("isnan", False)
_test_of_floats("isinf", False)
_test_of_floats("isfinite", True)


def _activation(name: str, width: Callable[[Any], Any] = float, **renamed: str) -> None:
    @entry(name)
    def activation(writer: PirWriter, out: Spec, x: Tensor, **attrs: Any) -> Tensor | None:
        if x.dtype is dtypes.float64 and width is float:  # the operator would round its attributes
            return None
        return writer.operator(name, [x], out, **{renamed.get(key, key): width(value) for key, value in attrs.items()})


_activation("leaky_relu", f64, slope="negative_slope")
_activation("softplus", f64)
_activation("hardtanh", low="t_min", high="t_max")
for _name in ("hardsigmoid", "hardshrink", "softshrink", "thresholded_relu"):
    _activation(_name)


@entry("elu")
def elu(writer: PirWriter, out: Spec, x: Tensor, *, scale: float, alpha: float, rate: float) -> Tensor | None:
    if x.dtype is dtypes.float64 or rate != 1 or scale < 1:
        return None
    if scale == 1:
        return writer.operator("elu", [x], out, alpha=float(alpha))
    return writer.operator("selu", [x], out, scale=float(scale), alpha=alpha / scale)


@entry("clip")
@on_wide_integers
def clip(writer: PirWriter, out: Spec, x: Tensor, low: Tensor, high: Tensor) -> Tensor | None:
    least, most = fill_of(low), fill_of(high)
    if least is None or most is None or not least <= most or x.dims != out.dims:
        return None
    return writer.operator("clip", [x, writer.number(least, x.dtype), writer.number(most, x.dtype)], out)


@entry("detach")
def detach(writer: PirWriter, out: Spec, x: Tensor) -> Tensor:
    if x.ssa.result is None or not x.ssa.result.has_gradient:
        return x
    # Of a copy, since Paddle takes the result for memory of its own, and may overwrite it.
    shared = writer.operator("share_data", [writer.operator("assign", [x], out)], out)
    shared.ssa.result.has_gradient = False
    return shared


@entry("overwrite")
def overwrite(writer: PirWriter, out: Spec, old: Tensor, new: Tensor) -> Tensor:
    if old.ssa.result is None or not old.ssa.result.has_gradient:
        return ops.detach(new)
    return ops.detach(new) + ops.where(ops.isfinite(old), old - ops.detach(old), 0)


@entry("cast")
def cast(writer: PirWriter, out: Spec, x: Tensor, *, dtype: dtypes.DType) -> Tensor:
    if x.dtype.is_complex and dtype.kind not in "bc":
        return ops.cast(writer.operator("real", [x], Spec(x.dims, dtypes.real_part(x.dtype))), dtype)
    return writer.operator("cast", [x], out, dtype=dtype)


@entry("negative")
def negative(writer: PirWriter, out: Spec, x: Tensor) -> Tensor:
    return ops.multiply(x, -1)


def _broadcasting(name: str, kind: str) -> None:
    @entry(name)
    @on_wide_integers
    def write(writer: PirWriter, out: Spec, *inputs: Tensor) -> Tensor:
        return writer.operator(kind, [ops.broadcast_to(x, out.dims) for x in inputs], out)


_broadcasting("atan2", "atan2")
_broadcasting("gammaincc", "gammaincc")
_broadcasting("nextafter", "nextafter")
register_plain("power=elementwise_pow", on_wide_integers)


@entry("where")
def where(writer: PirWriter, out: Spec, condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    @on_wide_integers
    def choose(writer: PirWriter, out: Spec, *choices: Tensor) -> Tensor:
        return writer.operator("where", [ops.broadcast_to(part, out.dims) for part in (condition, *choices)], out)

    return choose(writer, out, x, y)


def _reduction(name: str, kind: str, more: Callable[[Spec], dict[str, Any]] = lambda out: {}) -> None:
    @entry(name)
    @on_wide_integers
    def reduce(writer: PirWriter, out: Spec, x: Tensor, *, axes: tuple[int, ...], keepdims: bool) -> Tensor:
        if not axes:
            return x
        if kind == "sum" and out.dtype is dtypes.int32:  # Paddle sums those as int64
            return ops.reduce_sum(ops.cast(x, dtypes.int64), axes, keepdims)
        return writer.operator(kind, [x, writer.integers(axes)], out, keepdim=keepdims, **more(out))


_reduction("reduce_sum", "sum", lambda out: {"dtype": out.dtype})
_reduction("reduce_mean", "mean")
_reduction("reduce_prod", "prod", lambda out: {"reduce_all": False})
_reduction("reduce_max", "max")
_reduction("reduce_min", "min")


def _logical_reduction(kind: str) -> None:
    @entry(f"reduce_{kind}")
    def reduce(writer: PirWriter, out: Spec, x: Tensor, *, axes: tuple[int, ...], keepdims: bool) -> Tensor:
        return writer.operator(kind, [x], out, axis=i64(axes), keepdim=keepdims) if axes else x


_logical_reduction("any")
_logical_reduction("all")


def _position(kind: str) -> None:
    @entry(kind)
    @on_wide_integers
    def position(writer: PirWriter, out: Spec, x: Tensor, *, axis: int) -> Tensor:
        operands = [x, writer.number(axis, dtypes.int64)]
        return writer.operator(kind, operands, out, keepdims=False, flatten=False, dtype=out.dtype)


_position("argmax")
_position("argmin")

_FORWARDS = {"exclusive": False, "reverse": False}
entry("logcumsumexp")(plain("logcumsumexp", flatten=False, **_FORWARDS))


@entry("cumsum")
@on_wide_integers
def cumsum(writer: PirWriter, out: Spec, x: Tensor, *, axis: int) -> Tensor:
    return writer.operator("cumsum", [x, writer.number(axis)], out, flatten=False, **_FORWARDS)


@entry("cumprod")
@on_wide_integers
def cumprod(writer: PirWriter, out: Spec, x: Tensor, *, axis: int) -> Tensor:
    return writer.operator("cumprod", [x], out, dim=axis, **_FORWARDS)


def _indices(writer: PirWriter, kind: str, operands: list[Tensor], out: Spec, **attrs: Any) -> Tensor:
    """The second result of an operator that gives elements and their places."""
    x, *others = operands
    return writer.operator(kind, [ops.detach(x), *others], (Spec(out.dims, x.dtype), out), **attrs)[1]


@entry("running_extreme")
@on_wide_integers
def running_extreme(writer: PirWriter, out: Spec, x: Tensor, *, axis: int, largest: bool) -> Tensor:
    return _indices(writer, "cummax" if largest else "cummin", [x], out, axis=axis, dtype=out.dtype)


@entry("top_indices")
@on_wide_integers
def top_indices(writer: PirWriter, out: Spec, x: Tensor, *, axis: int, count: Dim, descending: bool) -> Tensor:
    if count == x.dims[axis]:
        return _indices(writer, "argsort", [x], out, axis=axis, descending=descending, stable=True)
    return _indices(writer, "topk", [x, writer.number(count)], out, axis=axis, largest=descending, sorted=True)


@entry("most_common")
@on_wide_integers
def most_common(writer: PirWriter, out: Spec, x: Tensor, *, axis: int) -> Tensor:
    return _indices(writer, "mode", [x], out, axis=axis, keepdim=True)


entry("searchsorted")(on_wide_integers(plain("searchsorted", out_int32=False)))


@entry("unique")
def unique(writer: PirWriter, out: tuple[Spec, ...], x: Tensor, *, axis: int, consecutive: bool) -> tuple[Tensor, ...]:
    x = ops.detach(x) if x.dtype.is_float else ops.cast(x, dtypes.int64)
    distinct = Spec((*x.dims[:axis], out[0].dims[0], *x.dims[axis + 1 :]), x.dtype)
    attrs = {"return_inverse": True, "return_counts": True, "axis": [axis] * (x.ndim > 1), "dtype": dtypes.int64}
    if not consecutive:
        return writer.operator("unique", [x], (distinct, *out), return_index=True, is_sorted=True, **attrs)[1:]
    _, groups, counts = writer.operator("unique_consecutive", [x], (distinct, *out[1:]), **attrs)
    return (
        writer.operator("cumsum", [counts, writer.number(0)], out[0], flatten=False, **_FORWARDS) - counts,
        groups,
        counts,
    )


@entry("bincount")
def bincount(writer: PirWriter, out: Spec, x: Tensor, weights: Tensor | None = None, *, least: Dim) -> Tensor:
    weights = None if weights is None else ops.cast(ops.detach(weights), out.dtype)
    return writer.operator("bincount", [ops.cast(x, dtypes.int64), weights, writer.number(least)], out)


@entry("repeated_indices")
def repeated_indices(writer: PirWriter, out: Spec, counts: Tensor) -> Tensor:
    operands = [ops.iota(counts.dims[0], dtypes.int64), ops.cast(counts, dtypes.int64)]
    return writer.operator("repeat_interleave_with_tensor_index", operands, out, axis=0, output_size=i64(-1))
