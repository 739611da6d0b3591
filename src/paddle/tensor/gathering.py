"""Reading and writing by index or by mask."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import broadcast_dims, replaced, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import arranging, indexing
from paddle._arguments import ArgumentError, checked_axis, checked_choice, checked_tensor, deliver
from paddle.tensor._publish import api, publish, wrapped
from paddle.tensor.creation import as_operand, as_shape
from paddle.tensor.logic import truth
from paddle.tensor.manipulation import region, tensors_in


def _index_vector(function: str, index: Tensor) -> Tensor:
    if index.ndim == 2 and not sym.differ(index.dims[1], 1):
        index = ops.squeeze(index, 1)
    if index.ndim > 1 or not index.dtype.is_integer:
        raise ArgumentError(f"{function}: the index must be a vector of integers, not {index.spec}")
    return index


def _or_by_axis(by_rows: Any, by_axis: Any) -> None:
    """Publishes a function that also has PyTorch's form, in which an axis comes before the index."""

    def call(*args: Any, **kwargs: Any) -> Tensor:
        torch_form = isinstance(args[1], int) if len(args) > 1 else "dim" in kwargs
        return (by_axis if torch_form else by_rows)(*args, **kwargs)

    call.__name__, call.__doc__, call.__wrapped__ = by_rows.__name__, by_rows.__doc__, by_rows  # type: ignore[attr-defined]
    publish(call, by_rows.__name__)


@wrapped
def gather(x: Tensor, index: Tensor, axis: Any = None, name: str | None = None, out: Tensor | None = None) -> Tensor:
    """The slices along `axis` that a vector of indices names.

    Args:
        x: Any tensor.
        index: Integers. They may repeat.
        axis: By default, the first.

    Returns:
        The shape of `x`, with as many slices as there are indices.

    >>> paddle.gather(paddle.to_tensor([10, 20, 30]), paddle.to_tensor([2, 0])).tolist()
    [30, 10]
    """
    axis = checked_axis("gather", 0 if axis is None else axis, x.ndim)
    return deliver(indexing.index_select(x, _index_vector("gather", index), axis, "gather"), out)


@wrapped
def _gather_along(input: Tensor, dim: int, index: Tensor, out: Tensor | None = None) -> Tensor:
    return deliver(take_along_axis(input, index, dim, False), out)


@wrapped
def scatter(
    x: Tensor,
    index: Tensor,
    updates: Tensor,
    overwrite: bool = True,
    name: str | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """`x` with the rows at `index` replaced by `updates`. Without `overwrite`, the updates to one row add up.

    Args:
        x: It is not changed.
        index: A vector of row numbers.
        updates: A row for each index.
        overwrite: If false, a named row becomes the sum of its updates.

    >>> paddle.scatter(paddle.zeros([3]), paddle.to_tensor([2]), paddle.to_tensor([5.0])).tolist()
    [0.0, 0.0, 5.0]
    """
    rows = indexing.checked(_index_vector("scatter", index), x.dims[0], "scatter")
    if rows.ndim and updates.ndim and sym.less(rows.dims[0], updates.dims[0]):
        updates = ops.narrow(updates, 0, 0, rows.dims[0])
    if not overwrite:
        x = indexing.scatter(x, rows, ops.filled(updates.dims, 0, updates.dtype), 0, add=False)
    return deliver(indexing.scatter(x, rows, updates, 0, add=not overwrite), out)


@wrapped
def _scatter_along(
    input: Tensor, dim: int, index: Tensor, src: Any = None, reduce: Any = None, out: Any = None, *, value: Any = None
) -> Tensor:
    return deliver(
        put_along_axis(input, index, value if src is None else src, dim, reduce or "assign", True, False), out
    )


_or_by_axis(gather, _gather_along)
_or_by_axis(scatter, _scatter_along)


@api(out=True)
def index_select(x: Tensor, index: Any, axis: Any = 0) -> Tensor:
    """The slices along `axis` that a vector of indices names.

    Args:
        x: Any tensor.
        index: Integers. They may repeat.
        axis: The axis that they count along.

    >>> paddle.index_select(paddle.to_tensor([[1, 2, 3]]), paddle.to_tensor([2, 0]), axis=1).tolist()
    [[3, 1]]
    """
    if isinstance(axis, Tensor) and isinstance(index, int):  # PyTorch's order
        index, axis = axis, index
    index = arranging.flat(_index_vector("index_select", checked_tensor("index_select", index, "index")))
    return indexing.index_select(x, index, checked_axis("index_select", axis, x.ndim))


@api()
def index_sample(x: Tensor, index: Tensor) -> Tensor:
    """From each row of a matrix, the elements that the same row of `index` names."""
    if x.ndim != 2 or index.ndim != 2 or sym.differ(x.dims[0], index.dims[0]):
        raise ValueError(f"index_sample takes two matrices with as many rows, not {x.spec} and {index.spec}")
    return indexing.elements_at(x, indexing.checked(index, x.dims[1], "index_sample", negative=False), 1)


@api()
def take(x: Tensor, index: Tensor, mode: str = "raise") -> Tensor:
    """Elements by flat index. One out of range raises, wraps around or is clipped, as `mode` says."""
    size = x.spec.size
    if checked_choice("take", "mode", mode, ("raise", "wrap", "clip")) != "raise":
        index = index % size if mode == "wrap" else ops.minimum(ops.maximum(index, 0), size - 1)
    return indexing.index_select(arranging.flat(x), index, 0, "take")


@api()
def gather_nd(x: Tensor, index: Tensor) -> Tensor:
    """The slices whose leading coordinates are in the last axis of `index`.

    Args:
        x: Any tensor.
        index: Integers of shape (..., k), for the first k axes of `x`.

    Returns:
        A tensor of shape `index.shape[:-1] + x.shape[k:]`.

    >>> paddle.gather_nd(paddle.to_tensor([[1, 2], [3, 4]]), paddle.to_tensor([[1, 0]])).tolist()
    [3]
    """
    return indexing.gather_nd(x, index)


@api()
def scatter_nd_add(x: Tensor, index: Tensor, updates: Tensor) -> Tensor:
    """`x` with `updates` added to what `gather_nd` would read."""
    return indexing.scatter_nd(x, index, updates)


@api()
def scatter_nd(index: Tensor, updates: Tensor, shape: Any) -> Tensor:
    """Zeros of `shape`, with `updates` added to what `gather_nd` would read."""
    return indexing.scatter_nd(ops.filled(as_shape(shape), 0, updates.dtype), index, updates)


def _spread_index(function: str, x: Tensor, index: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """The tensor and its index, broadcast against each other along the other axes."""
    if x.ndim != index.ndim:
        raise ValueError(f"{function}: a {index.spec} index needs as many axes as the {x.spec} tensor")
    try:
        dims = broadcast_dims(replaced(x.dims, axis, 1), index.dims)
    except ValueError:  # a shorter index addresses the leading part
        return x, index
    return ops.broadcast_to(x, replaced(dims, axis, x.dims[axis])), ops.broadcast_to(index, dims)


@api("take_along_dim", out=True)
def take_along_axis(arr: Tensor, indices: Tensor, axis: int, broadcast: bool = True) -> Tensor:
    """For each index, the element that it names along `axis`, at its own place along the other axes.

    Args:
        arr: Any tensor.
        indices: Integers with as many axes.
        axis: The axis that they count along.
        broadcast: Whether the other axes of `indices` are broadcast to those of `arr`.

    >>> paddle.take_along_axis(paddle.to_tensor([[1, 2], [3, 4]]), paddle.to_tensor([[1], [0]]), 1).tolist()
    [[2], [3]]
    """
    axis = checked_axis("take_along_axis", axis, arr.ndim)
    if broadcast:
        arr, indices = _spread_index("take_along_axis", arr, indices, axis)
    return indexing.take_along_axis(arr, indices, axis)


_REDUCTIONS = {"assign": "assign", "add": "add", "sum": "add", "mean": "mean", "amax": "amax", "amin": "amin"}
_REDUCTIONS |= {"mul": "mul", "multiply": "mul", "prod": "mul"}


@api()
def put_along_axis(
    arr: Tensor,
    indices: Tensor,
    values: Any,
    axis: int,
    reduce: str = "assign",
    include_self: bool = True,
    broadcast: bool = True,
) -> Tensor:
    """`arr` with `values` where `take_along_axis` would read: assigned, or combined by add, mul, mean, amax or amin."""
    axis, values = checked_axis("put_along_axis", axis, arr.ndim), as_operand(values, arr.dtype)
    how = _REDUCTIONS[checked_choice("put_along_axis", "reduce", reduce, _REDUCTIONS)]
    if broadcast:
        indices = _spread_index("put_along_axis", arr, indices, axis)[1]
    elif values.ndim == indices.ndim and values.spec.size != 1:
        values = ops.slice(values, starts=(0,) * values.ndim, sizes=indices.dims, steps=(1,) * values.ndim)
    return indexing.put_along_axis(arr, indices, values, axis, how, include_self)


@api()
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """`input` with each element of `src` added where its index points along `dim`."""
    return put_along_axis(input, index, src, dim, "add", True, False)


@api()
def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    """`input` with the elements of `src` combined, by sum, prod, mean, amax or amin, where their indices point."""
    return put_along_axis(input, index, src, dim, reduce, include_self, False)


@api(out=True)
def index_add(x: Tensor, index: Any, axis: Any, value: Tensor, alpha: Any = 1) -> Tensor:
    """`x` with the slices of `alpha * value` added at `index` along `axis`."""
    if isinstance(index, int):  # PyTorch's order
        index, axis = axis, index
    axis = checked_axis("index_add", axis, x.ndim)
    places = indexing.checked(arranging.flat(_index_vector("index_add", index)), x.dims[axis], "index_add")
    return indexing.scatter(x, places, value if alpha == 1 else ops.cast(value * alpha, value.dtype), axis, add=True)


@api()
def index_fill(x: Tensor, index: Tensor, axis: int, value: Any) -> Tensor:
    """`x` with one number in the slices at `index` along `axis`."""
    axis = checked_axis("index_fill", axis, x.ndim)
    places = indexing.checked(_index_vector("index_fill", index), x.dims[axis], "index_fill")
    return indexing.place(x, {axis: places}, ops.reshape(as_operand(value, x.dtype), ()))


@api()
def index_put(x: Tensor, indices: Any, value: Any, accumulate: bool = False) -> Tensor:
    """A copy of `x` after `x[indices] = value`, or with `value` added there."""
    return indexing.index_put(x, tensors_in("index_put", indices), as_operand(value, x.dtype), accumulate)


def _with_assigned(x: Tensor, subscript: Any, value: Any) -> Tensor:
    out = ops.copy(x)
    out[subscript] = value
    return out


@api()
def select_scatter(x: Tensor, values: Tensor, axis: int, index: int) -> Tensor:
    """`x` with `values` as its slice at `index` along `axis`."""
    axis = checked_axis("select_scatter", axis, x.ndim)
    if not same_dims(values.dims, replaced(x.dims, axis)):
        raise ArgumentError(f"select_scatter: {values.spec} is no slice of {x.spec} along axis {axis}")
    return _with_assigned(x, (*[slice(None)] * axis, index), values)


@api()
def slice_scatter(x: Tensor, value: Tensor, axes: Any, starts: Any, ends: Any, strides: Any) -> Tensor:
    """`x` with `value` in the place of what `strided_slice` would read."""
    return _with_assigned(x, region("slice_scatter", x, axes, starts, ends, strides), value)


def _mask(function: str, mask: Tensor) -> Tensor:
    if mask.dtype is not dtypes.bool_:
        raise ArgumentError(f"{function}: the mask must hold booleans, not {mask.dtype.label}")
    return mask


@api(out=True)
def masked_select(x: Tensor, mask: Tensor) -> Tensor:
    """A vector of the elements where the mask is true.

    Args:
        x: Any tensor.
        mask: Booleans that broadcast with `x`.

    Returns:
        A vector in row-major order, whose length depends on the data.

    >>> x = paddle.to_tensor([3, -1, 4])
    >>> x.masked_select(x > 0).tolist()
    [3, 4]
    """
    return indexing.masked_select(x, _mask("masked_select", mask))


@api()
def masked_fill(x: Tensor, mask: Tensor, value: Any) -> Tensor:
    """`x` with `value` where the mask is true."""
    return ops.where(truth(mask), as_operand(value, x.dtype), x)


@api()
def masked_scatter(x: Tensor, mask: Tensor, value: Tensor) -> Tensor:
    """`x` with the elements of `value`, in order, where the mask is true."""
    places = indexing.select(ops.nonzero(arranging.flat(ops.broadcast_to(_mask("masked_scatter", mask), x.dims))), 1, 0)
    if sym.less(value.spec.size, places.dims[0]) or value.dtype is not x.dtype:
        raise ArgumentError(f"masked_scatter: {value.spec} cannot fill {places.dims[0]} elements of {x.spec}")
    leading = ops.narrow(arranging.flat(value), 0, 0, places.dims[0])
    return indexing.place_flat(x, places, leading)


@api(out=True)
def nonzero(x: Tensor, as_tuple: bool = False) -> Any:
    """A row of coordinates for each element that is not zero; or a vector of them for each axis.

    Args:
        x: Any tensor.
        as_tuple: Whether to give a tensor for each axis.

    Returns:
        int64 of shape (count, x.ndim), or the tuple.

    >>> paddle.nonzero(paddle.to_tensor([[0, 5], [7, 0]])).tolist()
    [[0, 1], [1, 0]]
    """
    found = ops.nonzero(x)
    return tuple([indexing.select(found, 1, axis) for axis in range(x.ndim)]) if as_tuple else found


@api()
def argwhere(input: Tensor) -> Tensor:
    """A row of coordinates for each element that is not zero."""
    return ops.nonzero(input)


@api(out=True)
def where(condition: Tensor, x: Any = None, y: Any = None) -> Any:
    """`x` where the condition holds and `y` elsewhere. Without them, the coordinates at which it holds.

    Args:
        condition: Booleans.
        x, y: Tensors or numbers. All three broadcast together.

    >>> x = paddle.to_tensor([-1.0, 2.0])
    >>> paddle.where(x > 0, x, 0.0).tolist()
    [0.0, 2.0]
    """
    if x is None and y is None:
        return nonzero(condition, True)
    if x is None or y is None:
        raise ValueError("where takes both x and y, or neither")
    if not isinstance(x, Tensor) and not isinstance(y, Tensor):
        x = as_operand(x)
    return ops.where(_mask("where", condition), *ops.promote(x, y, True))


@api()
def multiplex(inputs: Any, index: Tensor) -> Tensor:
    """Takes each row from the input that `index` names for it."""
    stacked, choice = ops.stack(tensors_in("multiplex", inputs), 0), _index_vector("multiplex", index)
    rows = indexing.checked(ops.iota(choice.dims[0], dtypes.int64), stacked.dims[1], "multiplex")
    return indexing.pick(stacked, {0: indexing.checked(choice, len(inputs), "multiplex", negative=False), 1: rows})


@api()
def shard_index(input: Tensor, index_num: int, nshards: int, shard_id: int, ignore_value: int = -1) -> Tensor:
    """Each index counted from the start of shard `shard_id`, or `ignore_value` if it belongs to another."""
    return indexing.shard_index(input, index_num, nshards, shard_id, ignore_value)
