"""Entries for convolution, pooling and resizing. Paddle has them for two and three axes, so one axis gets a second."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.primitive import PRIMITIVES
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.pir.syntax import f64, i64
from oarlock.formats.export.pir.writer import PirWriter, entry
from oarlock.formats.export.shared import are_known, cut_from_largest, no_pads, output_padding, with_bias
from oarlock.ops import windows
from oarlock.ops.composite import pooling
from oarlock.ops.shapes import Pads
from oarlock.runtime.resizing import ResizeStep

_OF_A_UNIT_AXIS = {"window": 1, "strides": 1, "dilations": 1, "size": 1, "pads": (0, 0), "factors": 1.0}
_LAYOUTS = {3: "NCHW", 4: "NCHW", 5: "NCDHW"}


def _with_unit_axis(name: str, *inputs: Tensor, **attrs: Any) -> Tensor:
    attrs |= {key: (unit, *attrs[key]) for key, unit in _OF_A_UNIT_AXIS.items() if key in attrs}
    return ops.squeeze(PRIMITIVES[name](*[ops.unsqueeze(x, 2) if x.ndim == 3 else x for x in inputs], **attrs), 2)


def spatial(name: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Registers an entry for two and three axes of space."""

    def register(write: Callable[..., Any]) -> Callable[..., Any]:
        @entry(name)
        @functools.wraps(write)
        def any_rank(writer: PirWriter, out: Spec, x: Tensor, *others: Tensor, **attrs: Any) -> Any:
            if x.ndim == 3:
                return _with_unit_axis(name, x, *others, **attrs)
            return write(writer, out, x, *others, **attrs) if x.ndim in _LAYOUTS else None

        return any_rank

    return register


def _are_even(pads: Pads) -> bool:
    return all(before == after for before, after in pads)


def _listed(pads: Pads) -> list[int]:
    return [before for before, _ in pads] if _are_even(pads) else [pad for pair in pads for pad in pair]


@spatial("conv")
def conv(
    writer: PirWriter, out: Spec, x: Tensor, weight: Tensor, bias: Tensor | None = None, *, pads: Pads, **attrs: Any
) -> Tensor:
    algorithm = "EXPLICIT"
    if not are_known(pads):
        if set(attrs["dilations"]) == {1} and pads == pooling.same_pads(x.dims[2:], weight.dims[2:], attrs["strides"]):
            algorithm = "SAME"
        else:
            x = windows.padded(x, pads)
        pads = no_pads(pads)
    is_depthwise = x.ndim == 4 and attrs["groups"] > 1 and weight.dims[1] == 1
    kind = "depthwise_conv2d" if is_depthwise else f"conv{x.ndim - 2}d"
    attrs |= {"paddings": _listed(pads), "padding_algorithm": algorithm, "data_format": _LAYOUTS[x.ndim]}
    return with_bias(writer.operator(kind, [x, weight], out, **attrs), bias)


@spatial("conv_transpose")
def conv_transpose(
    writer: PirWriter,
    out: Spec,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    size: Dims,
    pads: Pads,
    **attrs: Any,
) -> Tensor:
    extra = output_padding(x, weight, size, pads, attrs)
    if not are_known(pads) or not sym.all_known(*extra):
        return with_bias(cut_from_largest(out, x, weight, pads, attrs), bias)
    attrs |= {"paddings": _listed(pads), "padding_algorithm": "EXPLICIT", "data_format": _LAYOUTS[x.ndim]}
    attrs["output_padding"] = extra if any(extra) else []
    if x.ndim == 4:
        return with_bias(writer.operator("conv2d_transpose", [x, weight, writer.integers(())], out, **attrs), bias)
    return with_bias(writer.operator("conv3d_transpose", [x, weight], out, output_size=[], **attrs), bias)


def _pool(
    writer: PirWriter, out: Spec, x: Tensor, window: Dims, strides: Dims, pads: Pads, **given: Any
) -> Tensor | None:
    if not sym.all_known(*strides) or (x.ndim == 5 and not sym.all_known(*window)):
        return None
    attrs = {"strides": i64(strides), "paddings": i64(_listed(pads)), "data_format": _LAYOUTS[x.ndim]}
    attrs |= {"ceil_mode": False, "exclusive": True, "global_pooling": False, "adaptive": False}  # type: ignore[dict-item]
    attrs |= {"padding_algorithm": "EXPLICIT", **given}
    if x.ndim == 4:
        return writer.operator("pool2d", [x, writer.integers(window)], out, **attrs)
    return writer.operator("pool3d", [x], out, kernel_size=i64(window), **attrs)


@spatial("max_pool")
def max_pool(
    writer: PirWriter, out: Spec, x: Tensor, *, window: Dims, strides: Dims, pads: Pads, dilations: Dims
) -> Any:
    if set(dilations) != {1}:
        return None
    if not are_known(pads):
        x, pads = windows.padded(x, pads, -math.inf), no_pads(pads)
    return _pool(writer, out, x, window, strides, pads, pooling_type="max")


@spatial("sum_pool")
def sum_pool(
    writer: PirWriter, out: Spec, x: Tensor, *, scale: float, window: Dims, strides: Dims, pads: Pads, dilations: Dims
) -> Tensor | None:
    if set(dilations) != {1}:
        return None
    if not are_known(pads) or not _are_even(pads):  # Paddle counts the padding at the end as if it were even
        x, pads = windows.padded(x, pads), no_pads(pads)
    mean = _pool(writer, out, x, window, strides, pads, pooling_type="avg", exclusive=False)
    factor = scale * math.prod(window)
    return mean if mean is None or math.isclose(factor, 1, rel_tol=1e-15) else mean * factor


@spatial("pool")
def pool(
    writer: PirWriter, out: Spec, x: Tensor, *, kind: str, window: Dims, strides: Dims, pads: Pads, **rest: Any
) -> Tensor | None:
    if kind == "sum" or (kind == "inclusive" and not (are_known(pads) and _are_even(pads))):
        return None
    rest |= {"pooling_type": "max" if kind == "max" else "avg", "exclusive": kind != "inclusive"}
    rest["ceil_mode"] = bool(rest["ceil_mode"])
    if are_known(pads):
        return _pool(writer, out, x, window, strides, pads, **rest)
    if pads != pooling.same_pads(x.dims[2:], window, strides):
        return None
    return _pool(writer, out, x, window, strides, no_pads(pads), padding_algorithm="SAME", **rest)


@spatial("adaptive_mean")
def adaptive_mean(writer: PirWriter, out: Spec, x: Tensor, *, size: Dims) -> Tensor | None:
    rank = len(size)
    return _pool(writer, out, x, size, (1,) * rank, ((0, 0),) * rank, pooling_type="avg", adaptive=True)


_METHODS = {
    "nearest": {4: "nearest", 5: "nearest"},
    "linear": {3: "linear", 4: "bilinear", 5: "trilinear"},
    "cubic": {4: "bicubic"},
}


@entry("resize")
def resize(writer: PirWriter, out: Spec, x: Tensor, **attrs: Any) -> Tensor | None:
    size, factors, mode = attrs["size"], attrs["factors"], attrs["mode"]
    if mode == "area":
        return pooling.adaptive_mean(x, size=size) if x.ndim in _LAYOUTS else None
    if mode == "nearest" and x.ndim == 3:
        return _with_unit_axis("resize", x, **attrs)
    method = _METHODS[mode].get(x.ndim)
    if method is None or attrs["antialias"]:
        return None
    by_factors = None not in factors
    is_fixed = not by_factors and sym.all_known(*size)
    fixed = dict(zip(("out_d", "out_h", "out_w"), (-1, -1, -1, *(size if is_fixed else ()))[-3:]))
    computed = None if by_factors or is_fixed else ops.cast(writer.integers(size), dtypes.int32)
    return writer.operator(
        f"{method}_interp",
        [x, computed, None, None],
        out,
        data_format="NCHW",  # for any rank
        scale=f64(factors if by_factors else []),
        interp_method=method,
        align_corners=attrs["align"] == "corners",
        align_mode=int(attrs["align"] == "origin"),
        **fixed,
    )


def resize_by_tensor(writer: PirWriter, out: Spec, x: Tensor, factors: Tensor, step: ResizeStep) -> Any:
    method = _METHODS[step.mode].get(x.ndim)
    if method is None or step.antialias:
        return writer.lacking("this kind of interpolate, with a tensor as scale_factor", [x, factors], (out,))
    sizes = dict.fromkeys(("out_d", "out_h", "out_w"), -1)
    options = {"interp_method": method, "align_corners": bool(step.align_corners), "align_mode": step.align_mode}
    operands = [x, None, None, factors]
    return writer.operator(f"{method}_interp", operands, (out,), data_format="NCHW", scale=[], **options, **sizes)


@entry("grid_sample")
def grid_sample(writer: PirWriter, out: Spec, x: Tensor, grid: Tensor, *, padding: str, **attrs: Any) -> Tensor | None:
    if x.ndim not in (4, 5):
        return None
    return writer.operator("grid_sample", [x, ops.cast(grid, x.dtype)], out, padding_mode=padding, **attrs)
