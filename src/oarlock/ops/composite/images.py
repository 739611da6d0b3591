"""Resizing and rearranging images, which are (batch, channels, *space), and looking up embeddings."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require
from oarlock.core.tensor import Tensor
from oarlock.ops import patches
from oarlock.ops.elementwise import overwrite
from oarlock.ops.resize import resize
from oarlock.ops.shapes import Pads, inverse_order


def scaled_size(length: Dim, factor: float) -> Dim:
    """`length * factor`, rounded down."""
    require(0 < factor < math.inf, f"a scale factor must be positive, not {factor}")
    if isinstance(length, int):
        return int(np.float32(length) * np.float32(factor))
    ratio = Fraction(factor).limit_denominator(1 << 14)
    return length * ratio.numerator // ratio.denominator


def interpolate(
    x: Tensor,
    mode: str,
    size: Dims | None = None,
    factors: Sequence[float] | None = None,
    align_corners: bool = False,
    align_mode: int = 0,
    antialias: bool = False,
) -> Tensor:
    """Resizes to `size`, or else by `factors`. `mode` is "nearest", "linear" or "cubic"."""
    if size is None:
        assert factors is not None
        size = tuple([scaled_size(length, factor) for length, factor in zip(x.dims[2:], factors, strict=True)])
    from_origin = mode == "nearest" or (mode == "linear" and align_mode == 1)
    keeps_type = x.dtype.is_float or mode == "nearest"
    require(keeps_type or not x.dtype.is_complex, f"interpolate: only the nearest mode takes {x.spec}")
    out = resize(
        x if keeps_type else ops.cast(x, dtypes.float32 if x.dtype.numpy.itemsize == 1 else dtypes.float64),
        size=tuple(size),
        factors=(None,) * len(size) if factors is None else tuple(map(float, factors)),
        mode=mode,
        align="corners" if align_corners else "origin" if from_origin else "centres",
        antialias=bool(antialias),
    )
    if keeps_type:
        return out
    return _truncated(ops.rint(out) if antialias else out, x.dtype)  # Paddle rounds only when it antialiases


def _truncated(x: Tensor, dtype: dtypes.DType) -> Tensor:
    """Resized integers in their own type. Rounding errors don't make them one lower, nor overshoots wrap around."""
    if dtype.is_integer:
        limits = np.iinfo(dtype.numpy)
        x = x * (1 + 8 * float(np.finfo(x.dtype.numpy).eps))
        highest = np.nextafter(limits.max + 1.0, 0, dtype=x.dtype.numpy)
        x = ops.minimum(ops.maximum(x, ops.scalar(limits.min, x.dtype)), ops.scalar(float(highest), x.dtype))
    return ops.cast(x, dtype)


def _quotient(function: str, x: Tensor, axis: int, divisor: int) -> Dim:
    fits = divisor > 0 and not sym.differ(x.dims[axis] % divisor, 0)
    require(fits, f"{function}: {divisor} does not divide axis {axis} of {x.spec}")
    return x.dims[axis] // divisor


def unlinked(view: Tensor) -> Tensor:
    """A view of a new tensor that nobody else holds, made to count as a row-major result of its own."""
    view.origin = None
    return view


@primitive
class shuffle:
    """An image split into axes of `sizes`, which are put in `order` and merged into `dims`.

    `channels` says how many of those axes make up the input's channels, and how many the output's.
    """

    cheap = exact_types = True

    def infer(x: Spec, *, sizes: Dims, order: Dims, dims: Dims, channels: tuple[int, int]) -> Spec:
        return Spec(dims, x.dtype)

    def decompose(x: Tensor, *, sizes: Dims, order: Dims, dims: Dims, channels: tuple[int, int]) -> Tensor:
        """With the channels last, which is how convolutions want them."""
        order = (0, *order[1 + channels[1] :], *order[1 : 1 + channels[1]])
        moved = ops.reshape(ops.transpose(ops.reshape(x, sizes), order), (dims[0], *dims[2:], dims[1]))
        return unlinked(ops.move_axis(ops.copy(moved), len(dims) - 1, 1))

    def vjp(grad: Tensor, x_spec: Spec, sizes: Dims, order: Dims, channels: tuple[int, int]) -> tuple[Tensor]:
        sizes = tuple([sizes[axis] for axis in order])
        return (shuffle(grad, sizes=sizes, order=inverse_order(order), dims=x_spec.dims, channels=channels[::-1]),)


def pixel_shuffle(x: Tensor, factor: int) -> Tensor:
    """Turns each run of `factor ** 2` channels into a square of pixels."""
    batch, _, height, width = x.dims
    channels = _quotient("pixel_shuffle", x, 1, factor * abs(factor))
    sizes, dims = (batch, channels, factor, factor, height, width), (batch, channels, height * factor, width * factor)
    return shuffle(x, sizes=sizes, order=(0, 1, 4, 2, 5, 3), dims=dims, channels=(3, 1))


def pixel_unshuffle(x: Tensor, factor: int) -> Tensor:
    batch, channels = x.dims[:2]
    height, width = [_quotient("pixel_unshuffle", x, axis, factor) for axis in (2, 3)]
    sizes, dims = (batch, channels, height, factor, width, factor), (batch, channels * factor * factor, height, width)
    return shuffle(x, sizes=sizes, order=(0, 1, 3, 5, 2, 4), dims=dims, channels=(1, 3))


def channel_shuffle(x: Tensor, groups: int) -> Tensor:
    sizes = (x.dims[0], groups, _quotient("channel_shuffle", x, 1, groups), *x.dims[2:])
    return shuffle(x, sizes=sizes, order=(0, 2, 1, *range(3, len(sizes))), dims=x.dims, channels=(2, 2))


def temporal_shift(x: Tensor, frames: int, ratio: float) -> Tensor:
    """In clips of `frames` images, takes one share of the channels from the frame before and one from the next."""
    require(0 < ratio <= 0.5, f"temporal_shift: the ratio must lie in (0, 0.5], not {ratio}")
    clips = ops.reshape(x, (_quotient("temporal_shift", x, 0, frames), frames, *x.dims[1:]))
    clips = ops.pad(clips, ((0, 0), (1, 1), *[(0, 0)] * (x.ndim - 1)))
    edges = (0, scaled_size(x.dims[1], ratio), scaled_size(x.dims[1], 2 * ratio), x.dims[1])
    shares = zip((0, 2, 1), edges, edges[1:])
    parts = [ops.narrow(ops.narrow(clips, 1, frame, frames), 2, low, high - low) for frame, low, high in shares]
    return ops.reshape(ops.concat(parts, 2), x.dims)


def unfold(x: Tensor, window: Dims, strides: Dims, pads: Pads, dilations: Dims) -> Tensor:
    """What the window sees, as (batch, channels * taps, places)."""
    return patches.unfold(x, **_geometry(window, strides, pads, dilations))


def fold(x: Tensor, size: Dims, window: Dims, strides: Dims, pads: Pads, dilations: Dims) -> Tensor:
    """The transpose of `unfold`, for an image whose space is `size`."""
    return patches.fold(x, size=tuple(size), **_geometry(window, strides, pads, dilations))


def _geometry(window: Dims, strides: Dims, pads: Pads, dilations: Dims) -> dict[str, Dims]:
    parts = window, strides, map(tuple, pads), dilations
    return dict(zip(("window", "strides", "pads", "dilations"), map(tuple, parts)))


def embedding(ids: Tensor, weight: Tensor, padding_idx: Dim | None = None) -> Tensor:
    """The rows of `weight` that `ids` name, and zeros for `padding_idx`."""
    rows = ops.gather(weight, ops.wrap_index(ids, size=weight.dims[0], user="embedding", negative=False), axis=0)
    return rows if padding_idx is None else ops.where(ops.unsqueeze(ids == padding_idx, ids.ndim), 0, rows)


def with_mean_gradient(rows: Tensor, ids: Tensor, count: Dim) -> Tensor:
    """An embedding's `rows`, with each one's gradient divided by how often its id occurs among `ids`."""
    ids, ones = ops.cast(ids, dtypes.int64), ops.filled((*ids.dims, 1), 1, rows.dtype)
    uses = ops.scatter(ops.filled((count, 1), 0, rows.dtype), ids, ones, axis=0, add=True)
    return overwrite(rows / ops.gather(uses, ids, axis=0), rows)
