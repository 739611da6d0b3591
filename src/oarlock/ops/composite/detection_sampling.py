"""Reading features at places that the data chooses: pooling inside boxes, and deformable convolution."""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dims, differ
from oarlock.core.spec import require, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops import windows
from oarlock.ops.detection_regions import roi_argmax, roi_mean
from oarlock.ops.grids import sample_points


def roi_align(
    x: Tensor, boxes: Tensor, counts: Tensor, bins: Dims, scale: float, samples: int, aligned: bool
) -> Tensor:
    return roi_mean(x, boxes, counts, bins=tuple(bins), scale=scale, samples=max(samples, 0), aligned=bool(aligned))


def roi_pool(x: Tensor, boxes: Tensor, counts: Tensor, bins: Dims, scale: float) -> Tensor:
    places = roi_argmax(x, boxes, counts, bins=tuple(bins), scale=scale)
    largest = ops.gather(ops.reshape(x, (x.spec.size,)), ops.maximum(places, 0), axis=0)
    return ops.where(places < 0, 0, largest)


def position_sensitive_pool(x: Tensor, boxes: Tensor, counts: Tensor, bins: Dims, scale: float) -> Tensor:
    """Each bin is a mean over a channel of its own."""
    area = bins[0] * bins[1]
    means = roi_mean(x, boxes, counts, bins=tuple(bins), scale=scale)
    require(not differ(x.dims[1] % area, 0), f"the channels must be a multiple of the {area} bins (given {x.spec})")
    lead = (boxes.dims[0], x.dims[1] // area)
    diagonal = ops.narrow(ops.reshape(means, (*lead, area * area)), 2, 0, area, step=area + 1)
    return ops.reshape(ops.copy(diagonal), (*lead, *bins))


def _interpolated(planes: Tensor, y: Tensor, x: Tensor) -> Tensor:
    """Reads `planes` (images, groups, height, width, channels) at (images, groups, taps, *places); outside is 0."""
    images, *places = [ops.reshape(each, (y.dims[0] * y.dims[1], *each.dims[2:])) for each in (planes, y, x)]
    seen = sample_points(ops.move_axis(images, 3, 1), *[ops.cast(each, planes.dtype) for each in places], nearest=False)
    return ops.reshape(ops.move_axis(seen, 1, 4), (*y.dims, planes.dims[-1]))


def deformable_conv(
    x: Tensor,
    offset: Tensor,
    weight: Tensor,
    mask: Tensor | None,
    *,
    strides: Dims,
    pads: Dims,
    dilations: Dims,
    groups: int,
    offset_groups: int,
) -> Tensor:
    """A convolution whose taps are moved by `offset` (row, then column, for each tap) and weighted by `mask`."""
    require(x.ndim == weight.ndim == 4, "the input and the weight need four axes")
    (images, channels, height, width), (outputs, per_group, *window) = x.dims, weight.dims
    fits = min(groups, offset_groups) > 0 and not differ(channels, per_group * groups) and outputs % groups == 0
    require(fits and per_group * groups % offset_groups == 0, f"the groups do not fit {x.spec} and {weight.spec}")
    size = windows.output_size(x.dims[2:], tuple(window), strides, tuple((pad, pad) for pad in pads), dilations)
    channels, taps = per_group * groups, window[0] * window[1]
    for name, given, count in (("offset", offset, 2), ("mask", mask, 1)):
        wanted = (images, offset_groups * taps * count, *size)
        require(given is None or same_dims(given.dims, wanted), f"the {name} must have the shape {list(wanted)}")

    moves, tap = ops.reshape(offset, (images, offset_groups, taps, 2, *size)), ops.iota(taps, dtypes.int64)
    places = []
    for axis, in_window in enumerate((tap // window[1], tap % window[1])):
        origin = ops.reshape(
            ops.iota(size[axis], dtypes.int64) * strides[axis] - pads[axis], (size[0], 1) if axis == 0 else size[1:]
        )
        regular = ops.reshape(in_window * dilations[axis], (taps, 1, 1)) + origin
        places.append(ops.cast(regular, x.dtype) + ops.squeeze(ops.narrow(moves, 3, axis, 1), 3))
    planes = ops.move_axis(ops.reshape(x, (images, offset_groups, channels // offset_groups, height, width)), 2, 4)
    seen = _interpolated(planes, *places)
    if mask is not None:
        seen = seen * ops.reshape(mask, (images, offset_groups, taps, *size, 1))
    # What the taps saw is the channels of an ordinary 1x1 convolution, tap by tap within each group.
    seen = ops.reshape(ops.transpose(seen, (0, 3, 4, 2, 1, 5)), (images, *size, taps, groups, per_group))
    seen = ops.move_axis(ops.reshape(ops.move_axis(seen, 4, 3), (images, *size, channels * taps)), 3, 1)
    filters = ops.reshape(ops.move_axis(weight, 1, 3), (outputs, taps * per_group, 1, 1))
    return ops.conv(seen, filters, strides=(1, 1), pads=((0, 0), (0, 0)), dilations=(1, 1), groups=groups)
