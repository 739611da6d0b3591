"""Layers for slots of any length. A batch holds all its sequences' rows end to end.

A variable belongs to the sequences of the input whose first size it has. That input gets a companion, NAME.lengths.
"""

from __future__ import annotations

import math
from typing import Any

import paddle
from oarlock import ops
from oarlock.core import dims, dtypes
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.signature import LENGTHS
from oarlock.ops.gathering import scatter_combine
from oarlock.ops.sorting import searchsorted
from paddle._arguments import checked_choice, refuse_given
from paddle.base.parameters import make_parameter
from paddle.static.mode import require_static
from paddle.static.nn.layers import _activated
from paddle.utils import unique_name


def _source(user: str, x: Tensor) -> Tensor | None:
    """The input with a `lod_level` that has a row for each of x's."""
    feeds = require_static(user).feeds.values()
    return next((each for each in feeds if getattr(each, "lod_level", 0) and each.dims[:1] == x.dims[:1]), None)


class _Sequences:
    """The `lengths` and `ends` of a variable's sequences, and the `owners`: the sequence that each row is in."""

    def __init__(self, user: str, x: Tensor) -> None:
        if (source := _source(user, x)) is None:
            raise ValueError(f"{user} needs a variable with a row for each of an input that has a lod_level")
        self.lengths = require_static(user).add_feed(source.name + LENGTHS, Spec((dims.unknown(),), dtypes.int64))
        self.lengths.lengths_of = source.name
        self.count, self.ends = self.lengths.dims[0], paddle.cumsum(self.lengths, 0)
        self.places = ops.iota(x.dims[0], dtypes.int64)
        owners = searchsorted(self.ends, self.places, right=True)
        self.owners = ops.wrap_index(owners, size=self.count, user=f"the lengths of {source.name!r}", negative=False)

    def sums(self, x: Tensor) -> Tensor:
        return ops.scatter(ops.filled((self.count, *x.dims[1:]), 0, x.dtype), self.owners, x, axis=0, add=True)

    def maxima(self, x: Tensor) -> Tensor:
        width = math.prod(x.dims[1:])
        places = ops.reshape(ops.unsqueeze(self.owners, 1) * width + ops.iota(width, dtypes.int64), (x.spec.size,))
        zeros = ops.filled((self.count * width,), 0, x.dtype)
        found = scatter_combine(zeros, places, ops.reshape(x, places.dims), how="amax", include_self=False)
        return ops.reshape(found, (self.count, *x.dims[1:]))

    def spread(self, each: Tensor) -> Tensor:
        """For each row, its sequence's row of `each`."""
        return ops.gather(each, self.owners, axis=0)


def _column(vector: Tensor, like: Tensor) -> Tensor:
    return ops.reshape(vector, (*vector.dims, *[1] * (like.ndim - 1)))


def sequence_pool(input: Tensor, pool_type: str, is_test: bool = False, pad_value: float = 0.0) -> Tensor:
    """A row for each sequence: its "sum", "average", "max", "first" or "last", or for "sqrt" its sum over the root of
    its length. An empty sequence gives `pad_value`."""
    kind = pool_type.lower()
    checked_choice("sequence_pool", "pool_type", kind, ("sum", "average", "sqrt", "max", "first", "last"))
    sequences = _Sequences("sequence_pool", input)
    lengths = _column(sequences.lengths, input)
    if kind == "max":
        pooled = sequences.maxima(input)
    elif kind in ("first", "last"):
        chosen = sequences.spread(sequences.ends - (sequences.lengths if kind == "first" else 1))
        pooled = sequences.sums(ops.where(_column(chosen == sequences.places, input), input, 0))
    elif kind == "sum":
        pooled = sequences.sums(input)
    else:
        divisor = ops.cast(ops.where(lengths > 0, lengths, 1), input.dtype)
        pooled = sequences.sums(input) / (ops.sqrt(divisor) if kind == "sqrt" else divisor)
    return ops.where(lengths > 0, pooled, pad_value) if pad_value else pooled


def sequence_first_step(input: Tensor) -> Tensor:
    """The first row of each sequence."""
    return sequence_pool(input, "first")


def sequence_last_step(input: Tensor) -> Tensor:
    """The last row of each sequence."""
    return sequence_pool(input, "last")


def sequence_softmax(input: Tensor, use_cudnn: bool = False, name: str | None = None) -> Tensor:
    """The softmax over each sequence of a vector or a column."""
    if input.dims[1:] not in ((), (1,)):
        raise ValueError(f"sequence_softmax takes a vector or a column, not {input.spec}")
    sequences = _Sequences("sequence_softmax", input)
    powers = ops.exp(input - sequences.spread(sequences.maxima(ops.detach(input))))
    return powers / sequences.spread(sequences.sums(powers))


def sequence_expand(x: Tensor, y: Tensor, ref_level: int = -1, name: str | None = None) -> Tensor:
    """Repeats row n of `x` for each row in sequence n of `y`."""
    source = _source("sequence_expand", y)
    refuse_given("sequence_expand", ref_level=source is not None and ref_level not in (-1, source.lod_level - 1))
    if _source("sequence_expand", x) is not None:
        raise NotImplementedError("sequence_expand repeats single rows, so x can't be a batch of sequences")
    sequences = _Sequences("sequence_expand", y)
    return sequences.spread(ops.reshape(x, (sequences.count, *x.dims[1:])))


def sequence_conv(
    input: Tensor,
    num_filters: int,
    filter_size: int = 3,
    filter_stride: int = 1,
    padding: bool = True,
    padding_start: int | None = None,
    bias_attr: Any = None,
    param_attr: Any = None,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """A linear layer over the `filter_size` rows from `padding_start` on, with zeros beyond each sequence's ends."""
    refuse_given("sequence_conv", filter_stride=filter_stride != 1, padding=not padding)
    if input.ndim != 2:
        raise ValueError(f"sequence_conv takes a matrix, not {input.spec}")
    sequences, owner = _Sequences("sequence_conv", input), name or unique_name.generate("sequence_conv")
    start, width = -(filter_size // 2) if padding_start is None else padding_start, filter_size * input.shape[1]
    own = ops.unsqueeze(sequences.places, 1)
    places = own + ops.iota(filter_size, dtypes.int64) + start
    low, high = (ops.unsqueeze(sequences.spread(x), 1) for x in (sequences.ends - sequences.lengths, sequences.ends))
    is_inside = (low <= places) & (places < high)
    rows = ops.where(ops.unsqueeze(is_inside, 2), ops.gather(input, ops.where(is_inside, places, own), axis=0), 0)
    weight = make_parameter(owner, [width, num_filters], param_attr, input.dtype, False, None)
    bias = make_parameter(owner, [num_filters], bias_attr, input.dtype, True, None)
    return _activated(paddle.nn.functional.linear(ops.reshape(rows, (input.dims[0], width)), weight, bias), act)
