"""Sorting, searching, and finding the distinct elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dtypes import DType
from oarlock.core.spec import replaced
from oarlock.core.tensor import Tensor
from oarlock.ops import counting, sorting
from oarlock.ops.composite import arranging, ordering
from paddle._arguments import ArgumentError, as_dtype, checked_axis, checked_choice
from paddle.tensor._publish import api, named


def index_type(function: str, dtype: Any) -> DType:
    return checked_choice(function, "dtype", as_dtype(dtype), (dtypes.int32, dtypes.int64))


def along_axis(function: str, x: Tensor, axis: Any, compute: Callable[[Tensor, int], Any], drop: bool = False) -> Any:
    """Calls `compute` with a checked axis, which it keeps. A 0-d tensor is a vector of one for the while."""
    axis = checked_axis(function, axis, x.ndim)
    found = compute(x if x.ndim else arranging.flat(x), axis)
    if x.ndim and not drop:
        return found
    return ops.squeeze(found, axis) if isinstance(found, Tensor) else tuple([ops.squeeze(each, axis) for each in found])


def _position(name: str, word: str, primitive: Any) -> None:
    def call(x: Tensor, axis: Any = None, keepdim: bool = False, dtype: Any = "int64") -> Tensor:
        at = 0 if axis is None else checked_axis(name, axis, x.ndim)
        whole = axis is None or x.ndim == 0
        out = ops.cast(primitive(arranging.flat(x) if whole else x, axis=at), index_type(name, dtype))
        return ops.reshape(out, (1,) * x.ndim if whole else replaced(x.dims, at, 1)) if keepdim else out

    api()(named(name, f"The index of the first {word} element along an axis, or among all.", call))


_position("argmax", "largest", ops.argmax)
_position("argmin", "smallest", ops.argmin)


@api()
def argsort(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    """The indices that sort an axis. Equal elements always keep their order.

    Args:
        x: Real numbers.
        axis: The axis to sort.
        descending: Whether the largest come first.
        stable: It has no effect.

    Returns:
        int64, with the shape of `x`.

    >>> paddle.to_tensor([30, 10, 20]).argsort().tolist()
    [1, 2, 0]
    """
    return along_axis("argsort", x, axis, lambda x, axis: sorting.argsort(x, axis, descending))


@api(torch_keywords=False)  # PyTorch's sort gives indices too
def sort(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    """The elements in order along an axis. NaN counts as the largest.

    Args:
        x: Real numbers.
        axis: The axis to sort.
        descending: Whether the largest come first.
        stable: It has no effect.

    >>> paddle.sort(paddle.to_tensor([3, 1, 2]), descending=True).tolist()
    [3, 2, 1]
    """
    return along_axis("sort", x, axis, lambda x, axis: ordering.sort(x, axis, descending)[0])


@api(out=True)
def msort(input: Tensor) -> Tensor:
    """Sorts along the first axis."""
    return sort(input, 0)


class TopKRetType(NamedTuple):
    values: Tensor
    indices: Tensor


@api(out=True)
def topk(x: Tensor, k: Any, axis: int | None = None, largest: bool = True, sorted: bool = True) -> TopKRetType:
    """The `k` largest or smallest elements along an axis, always in order, and their indices.

    Args:
        x: Real numbers.
        k: At most the size of the axis.
        axis: By default, the last.
        largest: If false, the smallest.
        sorted: It has no effect.

    Returns:
        The values and their int64 indices, each with `k` along that axis.

    >>> [each.tolist() for each in paddle.topk(paddle.to_tensor([1, 9, 5]), 2)]
    [[9, 5], [1, 2]]
    """
    count = ops.as_dim(k)
    if sym.less(count, 1) and 0 not in x.dims:
        raise ValueError(f"topk: k must be at least 1, not {count}")
    return TopKRetType(
        *along_axis("topk", x, -1 if axis is None else axis, lambda x, at: ordering.top_k(x, count, at, largest))
    )


@api()
def kthvalue(x: Tensor, k: int, axis: int | None = None, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    """The `k`-th smallest element along an axis, counted from one, and its index."""
    if k < 1:
        raise ValueError(f"kthvalue: k must be at least 1, not {k}")

    def compute(x: Tensor, axis: int) -> tuple[Tensor, ...]:
        return tuple([ops.narrow(each, axis, k - 1, 1) for each in ordering.top_k(x, k, axis, False)])

    return along_axis("kthvalue", x, -1 if axis is None else axis, compute, not keepdim)


@api()
def mode(x: Tensor, axis: int = -1, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    """The commonest element along an axis, and its last index."""

    def compute(x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
        index = sorting.most_common(x, axis=axis)
        return ordering.elements_at(x, index, axis), index

    return along_axis("mode", x, axis, compute, not keepdim)


@api(out=True, method=False)
def searchsorted(
    sorted_sequence: Tensor,
    values: Tensor,
    out_int32: bool = False,
    right: bool = False,
    *,
    side: str | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    """Where each value would go in a sorted last axis: before its equals, or with `right` after them."""
    right = bool(right) or checked_choice("searchsorted", "side", side, (None, "left", "right")) == "right"
    rows = sorted_sequence if sorter is None else sorted_sequence.take_along_axis(sorter, -1)
    dtype = ops.operators.promoted(rows.dtype, values.dtype)
    out = sorting.searchsorted(ops.cast(rows, dtype), ops.cast(values, dtype), right=right)
    return ops.cast(out, dtypes.int32) if out_int32 else out


@api(out=True)
def bucketize(x: Tensor, sorted_sequence: Tensor, out_int32: bool = False, right: bool = False) -> Tensor:
    """The bucket of each element, between the bounds in a sorted vector."""
    if sorted_sequence.ndim != 1:
        raise ArgumentError(f"bucketize: the bounds must be a vector, not {sorted_sequence.spec}")
    return searchsorted(sorted_sequence, x, out_int32, right)


def _distinct(function: str, x: Tensor, axis: Any, dtype: Any, wanted: tuple[bool, ...], consecutive: bool) -> Any:
    x = arranging.flat(x) if axis is None or x.ndim == 0 else x
    axis = checked_axis(function, axis or 0, x.ndim)
    found = counting.unique(x, axis=axis, consecutive=consecutive)
    out = ops.gather(ops.detach(x), found[0], axis=axis)
    extras = [ops.cast(each, index_type(function, dtype)) for each, chosen in zip(found, wanted) if chosen]
    return (out, *extras) if extras else out


@api()
def unique(
    x: Tensor,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    dtype: Any = "int64",
    sorted: bool = True,
) -> Any:
    """The distinct elements, or slices, in order; and if asked their first indices, each one's place, and counts.

    Args:
        x: Any tensor.
        return_index, return_inverse, return_counts: Each adds a result, in this order.
        axis: If given, whole slices along it are compared.
        dtype: That of the added results.
        sorted: It has no effect.

    Returns:
        A tensor, or a tuple that starts with it.

    >>> [each.tolist() for each in paddle.unique(paddle.to_tensor([3, 1, 3]), return_counts=True)]
    [[1, 3], [1, 2]]
    """
    return _distinct("unique", x, axis, dtype, (return_index, return_inverse, return_counts), False)


@api()
def unique_consecutive(
    x: Tensor, return_inverse: bool = False, return_counts: bool = False, axis: int | None = None, dtype: Any = "int64"
) -> Any:
    """One element, or slice, of each run of equal ones; and if asked each one's run, and the runs' lengths."""
    return _distinct("unique_consecutive", x, axis, dtype, (False, return_inverse, return_counts), True)


@api()
def isin(x: Tensor, test_x: Tensor, assume_unique: bool = False, invert: bool = False) -> Tensor:
    """Which elements of `x` are in `test_x`, or with `invert` are not."""
    found = counting.isin(x, test_x)
    return ~found if invert else found
