"""Weights stored as 8-bit or 4-bit integers with float scales, and products with them.

A matrix of (depth, columns) is stored as int8 with a row for each column. With 4 bits, a row holds two columns: the
even one in the low half of each byte and the odd one in the high half, both signed. The scales are (columns,), or
(groups, columns) where each `group` consecutive steps of the depth have their own. The last group may be short.
"""

from __future__ import annotations

import numpy as np

from oarlock.core import dtypes, memory
from oarlock.core.dims import Dim, Dims, differ
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import cast
from oarlock.ops.group_norms import widen
from oarlock.ops.products import matmul
from oarlock.ops.shapes import broadcast_to, narrow, reshape, stack, swap_last, unsqueeze

_BAND = 1 << 18  # elements that are quantised at a time, so that a large matrix needs no large temporaries


def _stored_rows(columns: Dim, bits: int) -> Dim:
    return columns if bits == 8 else (columns + 1) // 2


def _scale_dims(depth: Dim, columns: Dim, group: int | None) -> Dims:
    return (columns,) if group is None else ((depth + group - 1) // group, columns)


def matrix_dims(weight: Spec, scale: Spec, bits: int, group: int | None, names: tuple[str, str]) -> Dims:
    """The depth and the columns of a quantised matrix. Errors call its two parts by `names`."""
    if weight.dtype is not dtypes.int8:
        raise TypeError(f"{names[0]} must be int8, not {weight.dtype.label}")
    if not scale.dtype.is_float:
        raise TypeError(f"{names[1]} must hold floats, not {scale.dtype.label}")
    require(weight.ndim == 2, f"{names[0]} must be a matrix, not {weight}")
    rows, depth = weight.dims
    fits = scale.ndim > 0 and not differ(_stored_rows(scale.dims[-1], bits), rows)
    wanted = _scale_dims(depth, scale.dims[-1] if fits else rows * (8 // bits), group)
    if not (fits and same_dims(scale.dims, wanted)):
        raise ValueError(
            f"{names[1]} must have the shape {list(wanted)} for int{bits} weights stored as {list(weight.dims)} "
            f"with group_size {group or -1}, not {list(scale.dims)}"
        )
    return depth, scale.dims[-1]


@primitive
class quantize:
    """The stored integers and the scales. Each scale maps its largest magnitude to 127, or to 7."""

    outputs = ("weight", "scale")
    differentiable = False
    checks_values = exact_types = True

    def infer(x: Spec, *, bits: int, group: int | None) -> tuple[Spec, Spec]:
        require(require_float(x).ndim == 2, "x must be a matrix")
        depth, columns = x.dims
        scales = _scale_dims(depth, columns, group)
        return Spec((_stored_rows(columns, bits), depth), dtypes.int8), Spec(scales, x.dtype)

    def reference(x: np.ndarray, *, bits: int, group: int | None) -> tuple[np.ndarray, np.ndarray]:
        (depth, columns), largest = x.shape, 2 ** (bits - 1) - 1
        rows = _stored_rows(columns, bits)
        weight = memory.aligned_bytes(rows * depth).view(np.int8).reshape(rows, depth)  # in huge pages, to stream
        scale = np.zeros(_scale_dims(depth, columns, group), x.dtype)
        group, band = group or depth, 2 * max(_BAND // max(2 * depth, 1), 1)
        for first in range(0, columns if depth else 0, band):
            part: np.ndarray = x[:, first : first + band].T.astype(np.promote_types(x.dtype, np.float32), order="C")
            peaks = np.maximum.reduceat(np.abs(part), np.arange(0, depth, group), axis=1)
            if not np.isfinite(peaks).all():
                raise ValueError("weight_quantize: x holds NaN or infinity")
            steps = (peaks / largest).astype(x.dtype)  # the levels are chosen for the scales as they are stored
            np.atleast_2d(scale)[:, first : first + band] = steps.T
            part /= np.repeat(np.where(steps == 0, 1, steps.astype(part.dtype)), group, axis=1)[:, :depth]
            levels = np.rint(part).clip(-largest, largest).astype(np.int8)
            if bits == 8:
                weight[first : first + band] = levels
            else:
                pairs = weight[first // 2 : (first + band) // 2]
                pairs[:] = levels[::2] & 15
                pairs[: len(levels) // 2] |= levels[1::2] << 4
        return weight, scale


def dequantize(weight: Tensor, scale: Tensor, bits: int, group: int | None) -> Tensor:
    """The matrix of (depth, columns), in the type of `scale`."""
    (rows, depth), columns = weight.dims, scale.dims[-1]
    if bits == 4:
        both = cast(weight, dtypes.int32)
        weight = narrow(reshape(stack([(both + 8) % 16 - 8, both // 16], 1), (2 * rows, depth)), 0, 0, columns)
    if group is not None:
        groups = scale.dims[0]
        repeated = broadcast_to(unsqueeze(scale, 1), (groups, group, columns))
        scale = narrow(reshape(repeated, (groups * group, columns)), 0, 0, depth)
    return cast(swap_last(weight), scale.dtype) * scale


@primitive
class quantized_linear:
    """`x @ dequantize(weight, scale) + bias`, with float32 sums for a narrow `x`."""

    def infer(x: Spec, weight: Spec, scale: Spec, bias: Spec | None = None, *, bits: int, group: int | None) -> Spec:
        depth, columns = matrix_dims(weight, scale, bits, group, ("weight", "weight_scale"))
        require(require_float(x).ndim >= 2 and not differ(x.dims[-1], depth), f"x must have rows of {depth}")
        require(bias is None or same_dims(bias.dims, (columns,)), f"bias must have the shape [{columns}]")
        if bias is not None and not bias.dtype.is_float:
            raise TypeError(f"bias must hold floats, not {bias.dtype.label}")
        return Spec((*x.dims[:-1], columns), x.dtype)

    def decompose(
        x: Tensor, weight: Tensor, scale: Tensor, bias: Tensor | None = None, *, bits: int, group: int | None
    ) -> Tensor:
        wide = dtypes.widened(x.dtype)
        out = matmul(widen(x), dequantize(weight, cast(scale, wide), bits, group))
        return cast(out if bias is None else out + cast(bias, wide), x.dtype)
