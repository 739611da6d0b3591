"""New tensors: from data, filled with one number, or laid out in a pattern."""

from __future__ import annotations

import builtins
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import aliases, dtypes
from oarlock.core import dims as sym
from oarlock.core.dims import Dims, Expr
from oarlock.core.dtypes import DType
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import arranging, ranges
from oarlock.ops.operators import promoted
from paddle._arguments import ArgumentError, as_dtype, checked_choice, checked_tensor, deliver
from paddle.tensor._publish import api, method, named, publish, wrapped
from paddle.tensor.attribute import default_float, dtype_or
from paddle.tensor.placing import moved, placed


def as_shape(shape: Any) -> Dims:
    """The sizes of a shape, which may be one bare size."""
    return ops.as_dims([shape] if sym.is_dim(shape) else shape)


def from_array(array: np.ndarray) -> np.ndarray:
    """An array as tensors hold it. Paddle's arrays of uint16 are the bits of bfloat16."""
    if array.dtype.kind in "OSUMm":
        raise ArgumentError(f"a tensor holds numbers in rows of equal length, not elements of type {array.dtype}")
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    return array.view(dtypes.bfloat16.numpy) if array.dtype == np.uint16 else array


def _holds_tensors(data: Any) -> bool:
    if not isinstance(data, list | tuple):
        return isinstance(data, Tensor | Expr)
    kinds = set(map(type, data))
    return not kinds <= {int, float, bool} and any(map(_holds_tensors, data))


def _from_data(data: Any, dtype: DType | None) -> Tensor:
    if isinstance(data, Tensor):
        return ops.copy(data) if dtype is None or dtype is data.dtype else ops.cast(data, dtype)
    if isinstance(data, Expr):
        return ops.copy(ops.scalar(data, dtype or dtypes.int64))
    if _holds_tensors(data):
        parts = [_from_data(part, dtype) for part in data]
        common = functools.reduce(promoted, [part.dtype for part in parts])
        return ops.stack([ops.cast(part, common) for part in parts], 0)
    array = np.asarray(data)
    array = from_array(
        array if dtype in (None, dtypes.bfloat16) or array.dtype != np.uint16 else array.astype(np.int32)
    )
    if dtype is None and array.dtype.kind in "fc" and isinstance(data, (list, tuple, float, complex)):
        if not isinstance(data, np.generic):
            wide = dtypes.complex128 if default_float() is dtypes.float64 else dtypes.complex64
            dtype = default_float() if array.dtype.kind == "f" else wide
    elif dtype is None and isinstance(data, list | tuple | builtins.range | int) and array.dtype == np.int32:
        dtype = dtypes.int64
    if dtype is not None and array.dtype.kind == "c" and not dtype.is_complex:
        array = array.real
    with np.errstate(all="ignore"):
        return ops.constant(np.array(array, None if dtype is None else dtype.numpy, order="C"))


@api(method=False)
def to_tensor(data: Any, dtype: Any = None, place: Any = None, stop_gradient: bool = True) -> Tensor:
    """A new tensor with a copy of `data`: a number, nested lists, an array or a tensor.

    Args:
        data: Python floats become float32, and integers int64. An array keeps its type.
        dtype: The type to convert to.
        place: The device. By default, the current one.
        stop_gradient: If false, `backward` leaves a gradient in `grad`.

    >>> paddle.to_tensor([[1, 2], [3, 4]], "float32").tolist()
    [[1.0, 2.0], [3.0, 4.0]]
    """
    wanted = None if dtype is None else as_dtype(dtype)
    if data.__class__ is np.ndarray:
        return placed(_from_data(data, wanted), place, not stop_gradient)
    with grad_mode(False):
        x = _from_data(data, wanted)
    return placed(x, place, not stop_gradient, data if isinstance(data, Tensor) else None)


def as_operand(data: Any, dtype: DType | None = None) -> Tensor:
    """A tensor as it is, or other data as a tensor; in `dtype`, if one is given."""
    if isinstance(data, Tensor):
        return data if dtype is None else ops.cast(data, dtype)
    if dtype is not None and data.__class__ in (int, float, bool, Expr):
        return ops.scalar(data, dtype)
    return _from_data(data, dtype)


@api(method=False)
def as_tensor(
    data: Any, dtype: Any = None, device: Any = None, requires_grad: bool = False, pin_memory: bool = False
) -> Tensor:
    """A new tensor with a copy of `data`."""
    return to_tensor(data, dtype, device, not requires_grad)


@api(method=False)
def asarray(
    obj: Any, *, dtype: Any = None, device: Any = None, copy: bool | None = None, requires_grad: bool = False
) -> Tensor:
    """`obj` as a tensor, which shares the memory of a tensor of the right type unless `copy` is true."""
    if isinstance(obj, Tensor) and not copy and dtype_or(dtype, obj.dtype) is obj.dtype:
        obj = obj if device is None else moved(obj, device)
        return placed(obj if obj.tracked == requires_grad else ops.detach(obj), device, requires_grad, obj)
    if copy is False:
        raise ValueError("asarray: this conversion needs a copy")
    return to_tensor(obj, dtype, device, not requires_grad)


@api(method=False)
def from_numpy(ndarray: np.ndarray) -> Tensor:
    """A tensor over the memory of an array."""
    if not isinstance(ndarray, np.ndarray):
        raise TypeError(f"from_numpy takes an array, not a {type(ndarray).__name__}")
    return aliases.borrow(from_array(ndarray.view(np.ndarray)))


@api(method=False)
def assign(x: Any, output: Tensor | None = None) -> Tensor:
    """A copy of `x` that gradients flow through, left in `output` if that is given.

    Args:
        x: A tensor, an array, a list or a number.
        output: A tensor to overwrite.

    >>> target = paddle.zeros([2])
    >>> _ = paddle.assign(paddle.ones([2]), target)
    >>> target.tolist()
    [1.0, 1.0]
    """
    if not isinstance(x, Tensor) and not _holds_tensors(x):
        x = x if isinstance(x, np.ndarray) else np.atleast_1d(np.int64(x) if type(x) is int else x)
    return deliver(_from_data(x, None), output)


@api()
def clone(x: Tensor) -> Tensor:
    """A copy that gradients flow through."""
    return ops.copy(x)


def _filled(dims: Dims, value: Any, dtype: DType) -> Tensor:
    if isinstance(value, Tensor):
        return arranging.expand(ops.detach(ranges.as_scalar(value, dtype)), dims)
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    if not isinstance(value, (int, float, complex, str, Expr)):
        raise TypeError(f"a tensor cannot be filled with a {type(value).__name__}")
    return ops.full(dims, float(value) if isinstance(value, str) else value, dtype)


@api(method=False, out=True)
def full(
    shape: Any,
    fill_value: Any,
    dtype: Any = None,
    *,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A tensor with one number in every element.

    Args:
        shape: The size of each axis.
        fill_value: A number, or a tensor of one element.
        dtype: The type of the elements. By default, float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.full([2], 7, "int64").tolist()
    [7, 7]
    """
    natural = {bool: dtypes.bool_, complex: dtypes.complex128}.get(type(fill_value))
    return placed(_filled(as_shape(shape), fill_value, dtype_or(dtype, natural)), device, requires_grad)


@api(method=False)
def full_like(
    x: Tensor,
    fill_value: Any,
    dtype: Any = None,
    *,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A tensor of the shape and type of `x`, with one number in every element.

    Args:
        x: Only its shape and type matter.
        fill_value: The number.
        dtype: By default, that of `x`.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.full_like(paddle.arange(2), 5).tolist()
    [5, 5]
    """
    return placed(_filled(x.dims, fill_value, dtype_or(dtype, x.dtype)), device, requires_grad, x)


@method
@wrapped
def new_full(
    x: Tensor,
    size: Any,
    fill_value: Any,
    *,
    dtype: Any = None,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """`full`, in this tensor's type."""
    return placed(full(size, fill_value, dtype_or(dtype, x.dtype)), device, requires_grad, x)


def _filling(name: str, value: int) -> tuple[Callable[..., Tensor], Callable[..., Tensor]]:
    def shaped(
        shape: Any, dtype: Any = None, *, device: Any = None, requires_grad: bool = False, pin_memory: bool = False
    ) -> Tensor:
        return placed(ops.full(as_shape(shape), value, dtype_or(dtype)), device, requires_grad)

    def like(
        x: Tensor, dtype: Any = None, *, device: Any = None, requires_grad: bool = False, pin_memory: bool = False
    ) -> Tensor:
        return placed(ops.full(x.dims, value, dtype_or(dtype, x.dtype)), device, requires_grad, x)

    def new(
        x: Tensor,
        size: Any,
        *,
        dtype: Any = None,
        device: Any = None,
        requires_grad: bool = False,
        pin_memory: bool = False,
    ) -> Tensor:
        return placed(shaped(size, dtype_or(dtype, x.dtype)), device, requires_grad, x)

    doc = f"A tensor with {value} in every element"
    method(wrapped(named(f"new_{name}", f"{doc}, in this tensor's type.", new), spread="size"))
    return (
        api(method=False, out=True, spread="shape")(named(name, f"{doc}.", shaped)),
        api(method=False)(named(f"{name}_like", f"{doc}, of the shape and type of `x`.", like)),
    )


zeros, zeros_like = _filling("zeros", 0)
ones, ones_like = _filling("ones", 1)
empty, empty_like = _filling("empty", 0)


def _typed_constructor(name: str, dtype: DType) -> None:
    def construct(*args: Any, **kwargs: Any) -> Tensor:
        if all(isinstance(size, int) for size in args):
            return zeros(args or (0,), dtype, **kwargs)
        (data,) = args
        return as_tensor(data, dtype, **kwargs)

    publish(
        named(name, f"A {dtype.label} tensor of the given data, or of the given sizes.", construct), name, method=False
    )


_TYPED = {"Bool": "bool", "Byte": "uint8", "Char": "int8", "Short": "int16", "Int": "int32", "Long": "int64"}
_TYPED |= {"Half": "float16", "BFloat16": "bfloat16", "Float": "float32", "Double": "float64"}
for _prefix, _label in _TYPED.items():
    _typed_constructor(f"{_prefix}Tensor", dtypes.named(_label))


def _is_fractional(bound: Any) -> bool:
    return bound.dtype.is_float if isinstance(bound, Tensor) else isinstance(bound, float | np.floating)


@api(method=False, out=True)
def arange(
    start: Any = 0,
    end: Any = None,
    step: Any = 1,
    dtype: Any = None,
    *,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """Numbers `step` apart, from `start` up to but without `end`.

    Args:
        start: The first number. Given alone, it is the end, and the first is 0.
        end: The bound, which is left out.
        step: It may be negative.
        dtype: By default int64 for integers, and otherwise float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    Returns:
        A vector.

    >>> paddle.arange(1, 8, 3).tolist()
    [1, 4, 7]
    """
    bounds: tuple[Any, ...] = (0, start, step) if end is None else (start, end, step)
    natural = None if any(map(_is_fractional, bounds)) else dtypes.int64
    dtype = dtype_or(dtype, natural)
    if dtype.is_integer and isinstance(step, int):  # Paddle takes the bounds in the result's type
        bounds = tuple([int(bound) if isinstance(bound, float) else bound for bound in bounds])
    with grad_mode(False):
        return placed(ranges.arange(bounds[0], bounds[1], step, dtype), device, requires_grad)


@api(method=False, out=True)
def range(
    start: Any = 0,
    end: Any = None,
    step: Any = 1,
    dtype: Any = None,
    *,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    """Numbers `step` apart, from `start` up to and with `end`."""
    start, end = (0, start) if end is None else (start, end)
    return placed(ranges.closed_range(start, end, step, dtype_or(dtype)), device, requires_grad)


@api(method=False, out=True)
def linspace(
    start: Any, stop: Any, num: Any, dtype: Any = None, *, device: Any = None, requires_grad: bool = False
) -> Tensor:
    """`num` evenly spaced numbers from `start` to `stop`.

    Args:
        start, stop: The first and the last number.
        num: How many there are.
        dtype: The type of the elements. By default, float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    Returns:
        A vector.

    >>> paddle.linspace(0, 1, 3).tolist()
    [0.0, 0.5, 1.0]
    """
    with grad_mode(False):
        return placed(
            ranges.linspace(start, stop, ops.as_dim(int(num) if isinstance(num, float) else num), dtype_or(dtype)),
            device,
            requires_grad,
        )


@api(method=False)
def logspace(start: Any, stop: Any, num: Any, base: Any = 10.0, dtype: Any = None) -> Tensor:
    """`base` to each power of `linspace(start, stop, num)`."""
    exponents = linspace(start, stop, num, dtypes.float64)
    return ops.cast(ops.power(ranges.as_scalar(base, dtypes.float64), exponents), dtype_or(dtype))


@api(method=False, out=True)
def eye(
    num_rows: Any,
    num_columns: Any = None,
    dtype: Any = None,
    *,
    device: Any = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A matrix with ones on its diagonal.

    Args:
        num_rows, num_columns: The shape. By default it is square.
        dtype: The type of the elements. By default, float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.eye(2, 3).tolist()
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]
    """
    rows, columns = ops.as_dims([num_rows, num_rows if num_columns is None else num_columns])
    if sym.less(rows, 0) or sym.less(columns, 0):
        raise ArgumentError(f"eye: a matrix cannot have {rows} rows and {columns} columns")
    return placed(ranges.eye(rows, columns, dtype_or(dtype)), device, requires_grad)


@api(out=True)
def tril(x: Tensor, diagonal: int = 0) -> Tensor:
    """Zeroes what is above a diagonal of the last two axes.

    Args:
        x: At least two axes.
        diagonal: 0 is the main one, and larger numbers lie above it.

    >>> paddle.tril(paddle.ones([2, 2], "int64")).tolist()
    [[1, 0], [1, 1]]
    """
    return ranges.tril(x, ops.as_dim(diagonal))


@api(out=True)
def triu(x: Tensor, diagonal: int = 0) -> Tensor:
    """Zeroes what is below a diagonal of the last two axes.

    Args:
        x: At least two axes.
        diagonal: 0 is the main one, and larger numbers lie above it.

    >>> paddle.triu(paddle.ones([2, 2], "int64"), 1).tolist()
    [[0, 1], [0, 0]]
    """
    return ranges.triu(x, ops.as_dim(diagonal))


def _triangle_indices(row: int, col: int | None, offset: int, upper: bool, dtype: Any) -> Tensor:
    col = row if col is None else col
    if min(row, col) < 0:
        raise ArgumentError(f"a matrix cannot have {row} rows and {col} columns")
    return ranges.triangle_indices(row, col, offset, upper, as_dtype(dtype))


@api(method=False)
def tril_indices(row: int, col: int | None, offset: int = 0, dtype: Any = "int64") -> Tensor:
    """The rows and the columns of the elements that `tril` keeps."""
    return _triangle_indices(row, col, offset, False, dtype)


@api(method=False)
def triu_indices(row: int, col: int | None = None, offset: int = 0, dtype: Any = "int64") -> Tensor:
    """The rows and the columns of the elements that `triu` keeps."""
    return _triangle_indices(row, col, offset, True, dtype)


@api(method=False)
def meshgrid(*args: Any, indexing: str | None = None, **kwargs: Any) -> list[Tensor]:
    """For each vector, a grid over all the vectors that holds its coordinate.

    Args:
        args: Vectors, or one list of them.
        indexing: "ij", the default, keeps their order, and "xy" swaps the first two axes.

    Returns:
        A list of tensors of one shape.

    >>> rows, columns = paddle.meshgrid(paddle.arange(2), paddle.arange(3))
    >>> columns.tolist()
    [[0, 1, 2], [0, 1, 2]]
    """
    if kwargs:
        raise TypeError(f"meshgrid takes no argument {next(iter(kwargs))}")
    vectors = args[0] if len(args) == 1 and isinstance(args[0], list | tuple) else args
    if not vectors or any(checked_tensor("meshgrid", x).ndim > 1 for x in vectors):
        raise ValueError("meshgrid takes one or more vectors")
    axes = list(builtins.range(len(vectors)))
    if checked_choice("meshgrid", "indexing", indexing, (None, "ij", "xy")) == "xy":
        axes[:2] = axes[1::-1]
    dims = [vectors[axis].spec.size for axis in axes]
    return [
        arranging.expand(ops.reshape(x, [size if at == axis else 1 for at, size in enumerate(dims)]), dims)
        for x, axis in zip(vectors, axes)
    ]


@api()
def vander(x: Tensor, n: int | None = None, increasing: bool = False) -> Tensor:
    """A matrix whose columns are the powers of a vector."""
    if x.ndim != 1:
        raise ValueError(f"vander takes a vector, not {x.spec}")
    count = x.dims[0] if n is None else n
    exponents = ops.iota(count, dtypes.int64)
    return ops.power(ops.unsqueeze(x, 1), ops.cast(exponents if increasing else count - 1 - exponents, x.dtype))


@api()
def create_tensor(dtype: Any, name: str | None = None, persistable: bool = False) -> Tensor:
    """An empty tensor, to be assigned to later."""
    x = zeros([0], dtype.dtype if isinstance(dtype, Tensor) else dtype)
    x.persistable = persistable
    if name is not None:
        x.name = name
    return x
