"""Entries for convolution, pooling, resizing and sampling."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.onnx.writer import OnnxWriter, entry, on_common_types, unless_float64
from oarlock.formats.export.shared import are_known, cut_from_largest, no_pads, output_padding, with_bias
from oarlock.ops import windows
from oarlock.ops.composite import pooling
from oarlock.ops.composite.images import scaled_size
from oarlock.ops.shapes import Pads

_COORDINATES = {"corners": "align_corners", "centres": "half_pixel", "origin": "asymmetric"}


def _listed(pads: Pads) -> list[int]:
    return [pair[side] for side in (0, 1) for pair in pads]


def _window(weight: Tensor, groups: int, strides: Dims, dilations: Dims) -> dict[str, Any]:
    shape = {"kernel_shape": weight.dims[2:]} if sym.all_known(*weight.dims[2:]) else {}
    return {"group": groups, "strides": strides, "dilations": dilations, **shape}


@entry("conv")
@unless_float64
def conv(writer: OnnxWriter, out: Spec, x: Tensor, weight: Tensor, *bias: Tensor, pads: Pads, **attrs: Any) -> Tensor:
    if are_known(pads):
        padding: dict[str, Any] = {"pads": _listed(pads)}
    elif set(attrs["dilations"]) == {1} and pads == pooling.same_pads(x.dims[2:], weight.dims[2:], attrs["strides"]):
        padding = {"auto_pad": "SAME_UPPER"}
    else:
        x, padding = windows.padded(x, pads), {}
    return writer.operator("Conv", [x, weight, *bias], out, **padding, **_window(weight, **attrs))


@entry("conv_transpose")
@unless_float64
def conv_transpose(
    writer: OnnxWriter, out: Spec, x: Tensor, weight: Tensor, *bias: Tensor, size: Dims, pads: Pads, **attrs: Any
) -> Tensor:
    extra = output_padding(x, weight, size, pads, attrs)
    if not are_known(pads) or not sym.all_known(*extra):
        return with_bias(cut_from_largest(out, x, weight, pads, attrs), bias[0] if bias else None)
    padding: dict[str, Any] = {"pads": _listed(pads), "output_padding": extra}
    return writer.operator("ConvTranspose", [x, weight, *bias], out, **padding, **_window(weight, **attrs))


def _pool(
    writer: OnnxWriter, kind: str, out: Spec, x: Tensor, window: Dims, strides: Dims, pads: Pads, **attrs: Any
) -> Tensor | None:
    """Padding is added first where it is not fixed, or could fill a window, which runtimes refuse."""
    if window == x.dims[2:] and pads == no_pads(pads):
        return writer.operator(f"Global{kind}", [x], out)
    if x.ndim > 5 or not sym.all_known(*window, *strides):
        return None
    if not are_known(pads) or any(max(pair) >= taps for pair, taps in zip(pads, window)):
        x, pads = windows.padded(x, pads, -math.inf if kind == "MaxPool" else 0), no_pads(pads)
    return writer.operator(kind, [x], out, kernel_shape=window, strides=strides, pads=_listed(pads), **attrs)


@entry("max_pool")
@unless_float64
def max_pool(writer: OnnxWriter, out: Spec, x: Tensor, *, dilations: Dims, **geometry: Any) -> Tensor | None:
    return _pool(writer, "MaxPool", out, x, **geometry) if set(dilations) == {1} else None


@entry("sum_pool")
@unless_float64
def sum_pool(writer: OnnxWriter, out: Spec, x: Tensor, *, scale: float, dilations: Dims, **geometry: Any) -> Any:
    mean = _pool(writer, "AveragePool", out, x, count_include_pad=1, **geometry) if set(dilations) == {1} else None
    if mean is None:
        return None
    factor = math.prod(geometry["window"]) * scale
    return mean if isinstance(factor, float) and math.isclose(factor, 1, rel_tol=1e-15) else mean * factor


@entry("pool")
@unless_float64
def pool(
    writer: OnnxWriter, out: Spec, x: Tensor, *, kind: str, window: Dims, strides: Dims, pads: Pads, ceil_mode: bool
) -> Tensor | None:
    """One operator, if ONNX places and counts the windows as Paddle does for every size that holds a window."""
    if kind == "sum" or sym.all_known(*x.dims[2:]) or not are_known(pads) or not sym.all_known(*window, *strides):
        return None
    for length, taps, stride, (before, after) in zip(x.dims[2:], window, strides, pads):
        may_miss_input = max(before, after + (stride - 1) * ceil_mode) >= taps
        counts_otherwise = kind == "inclusive" and (before != after or (ceil_mode and pads != no_pads(pads)))
        if may_miss_input or counts_otherwise or sym.less(length + before + after, taps):
            return None
    attrs = {"ceil_mode": 1} if ceil_mode else {}
    if kind == "inclusive" and pads != no_pads(pads):
        attrs["count_include_pad"] = 1
    return _pool(writer, "MaxPool" if kind == "max" else "AveragePool", out, x, window, strides, pads, **attrs)


@entry("adaptive_mean")
def adaptive_mean(writer: OnnxWriter, out: Spec, x: Tensor, *, size: Dims) -> Tensor | None:
    return None if sym.all_known(*x.dims[2:], *size) else _area_means(writer, x, size)


def _area_means(writer: OnnxWriter, x: Tensor, size: Dims) -> Tensor:
    """Along each axis, a product with the matrix that holds each element's share in each window."""
    last, out = x.ndim - 1, ops.cast(x, dtypes.widened(x.dtype))
    for axis, count in reversed(list(enumerate(size, 2))):
        if count == 1:
            out = ops.reduce_mean(out, axis, True)
        elif count != x.dims[axis]:
            length, parts = writer.size(x.dims[axis]), writer.size(count)
            steps, places = ops.iota(count, dtypes.int64) * length, ops.iota(x.dims[axis], dtypes.int64)
            starts, ends, places = steps // parts, (steps + length + parts - 1) // parts, ops.unsqueeze(places, 1)
            shares = ops.cast((places >= starts) & (places < ends), out.dtype) / ops.cast(ends - starts, out.dtype)
            out = ops.move_axis(ops.matmul(ops.move_axis(out, axis, last), shares), last, axis)
    return ops.cast(out, x.dtype)


def _scales(source: Dims, size: Dims, factors: tuple[float | None, ...], align: str) -> list[Any] | None:
    """Constant factors that give these sizes and place the samples rightly, if there are such."""
    if any(factors) and align != "corners":
        fit = all(factor and scaled_size(old, factor) == new for old, new, factor in zip(source, size, factors))
        return list(factors) if fit else None
    ratios = [new // old for old, new in zip(source, size)]
    is_whole = sym.all_known(*ratios) and all(old * ratio == new for old, new, ratio in zip(source, size, ratios))
    return ratios if is_whole else None


def _rounds_alike(scale: float) -> bool:
    """Whether dividing by the scale, as ONNX does, finds the same pixels as multiplying by its inverse."""
    places = np.arange(1 << 14, dtype=np.float32)
    return np.array_equal(np.floor(places / np.float32(scale)), np.floor(places * np.float32(1 / scale)))


def _nearest(writer: OnnxWriter, x: Tensor, size: Dims, factors: Any, align: str) -> Tensor:
    """Gathers the pixels, whose places are rounded as in `ops.resize.axis_taps`."""
    for axis, count, factor in reversed(list(zip(range(2, x.ndim), size, factors))):
        old, new = ops.scalar(x.dims[axis], dtypes.float64), ops.scalar(count, dtypes.float64)
        if align == "corners":
            step = (old - 1) / ops.maximum(new - 1, 1)
        else:
            step = ops.scalar(1 / factor, dtypes.float64) if factor else old / new
        places = ops.iota(count, dtypes.float32) * ops.cast(step, dtypes.float32) + 0.5 * (align == "corners")
        index = ops.minimum(ops.cast(ops.floor(places), dtypes.int64), writer.size(x.dims[axis] - 1))
        x = ops.gather(x, index, axis=axis)
    return x


@entry("resize")
@on_common_types
def resize(
    writer: OnnxWriter, out: Spec, x: Tensor, *, size: Dims, factors: Any, mode: str, align: str, antialias: bool
) -> Tensor | None:
    source = x.dims[2:]
    if size == source:
        return x
    if mode == "area":
        return _area_means(writer, x, size)
    scales, is_fixed = _scales(source, size, factors, align), sym.all_known(*source, *size)
    is_rare = x.dtype.itemsize == 8 or x.ndim > 5
    if mode == "nearest" and (scales is None or align == "corners" or is_rare or not all(map(_rounds_alike, scales))):
        return _nearest(writer, x, size, factors, align)
    is_misplaced = scales is None and any(factors) and align != "corners"
    is_lacking = is_rare or is_misplaced or (mode == "cubic" and (x.ndim != 4 or 1 in size))
    if is_fixed and (is_lacking or antialias):
        return None
    if is_lacking:
        return writer.lacking("resize (of this kind, with sizes that are not fixed)", [x], out)
    attrs: dict[str, Any] = {"mode": mode, "coordinate_transformation_mode": _COORDINATES[align]}
    if mode == "nearest":
        attrs["nearest_mode"] = "floor"
    elif antialias:
        attrs |= {"antialias": 1, "exclude_outside": 1, "cubic_coeff_a": -0.5, "since": 18}
    elif align == "centres" and len(size) == 2 and not all(sym.less(1, count) for count in size):
        attrs["coordinate_transformation_mode"] = "pytorch_half_pixel"  # a lone sample is the first pixel
    if scales is None:
        return writer.operator("Resize", [x, None, None, writer.integers(out.dims)], out, **attrs)
    return writer.operator("Resize", [x, None, ops.constant(np.array([1, 1, *scales], np.float32))], out, **attrs)


@entry("grid_sample")
@unless_float64
def grid_sample(
    writer: OnnxWriter, out: Spec, x: Tensor, grid: Tensor, *, mode: str, padding: str, align_corners: bool
) -> Tensor | None:
    if writer.opset < {4: 16, 5: 20}.get(x.ndim, math.inf):
        return None
    mode = "linear" if mode == "bilinear" and writer.opset >= 20 else mode
    operands = [x, ops.cast(grid, x.dtype)]
    return writer.operator(
        "GridSample", operands, out, mode=mode, padding_mode=padding, align_corners=int(align_corners)
    )
