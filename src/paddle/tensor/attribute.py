"""Element types, the default among them, and questions about a tensor that need none of its data."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dtypes import DType
from oarlock.core.spec import broadcast_dims
from oarlock.core.tensor import Tensor
from paddle._arguments import as_dtype
from paddle.tensor._publish import api
from paddle.tensor.sparsity import Sparse

_default = [dtypes.float32]


def default_float() -> DType:
    return _default[0]


def dtype_or(dtype: Any, otherwise: DType | None = None) -> DType:
    """The type that a user named, or else `otherwise`, or else the default float type."""
    return otherwise or _default[0] if dtype is None else as_dtype(dtype)


@api(method=False)
def get_default_dtype() -> str:
    """The name of the float type that new tensors get."""
    return _default[0].label


@api(method=False)
def set_default_dtype(d: Any) -> None:
    """Chooses the float type that new tensors get."""
    dtype = as_dtype(d)
    if not dtype.is_float or dtype.itemsize == 1:
        raise TypeError(f"the default type must be float16, bfloat16, float32 or float64, not {dtype.label}")
    _default[0] = dtype


class Size(list[Any]):
    """A shape: a list that also equals, and joins with, a tuple."""

    def __eq__(self, other: object) -> bool:
        return list.__eq__(self, list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal

    def __getitem__(self, at: Any) -> Any:
        found = list.__getitem__(self, at)
        return Size(found) if at.__class__ is slice else found

    def __add__(self, other: Any) -> Size:
        return Size([*self, *other]) if isinstance(other, list | tuple) else NotImplemented

    def __radd__(self, other: Any) -> Size:
        return Size([*other, *self]) if isinstance(other, list | tuple) else NotImplemented

    def __mul__(self, count: Any) -> Size:
        return Size(list(self) * count)

    def __repr__(self) -> str:
        return f"paddle.Size({list(self)})"

    def numel(self) -> int:
        """The number of elements."""
        return math.prod(self)


class _Limits:
    def __repr__(self) -> str:
        return f"paddle.{type(self).__name__}({', '.join(f'{key}={value}' for key, value in vars(self).items())})"


class finfo(_Limits):
    """The limits of a float type, or of a complex type's parts."""

    def __init__(self, dtype: Any = None, *, type: Any = None) -> None:
        import ml_dtypes  # slow to load

        real = dtypes.real_part(as_dtype(dtype or type))
        limits = ml_dtypes.finfo(real.numpy)
        self.min, self.max, self.eps = float(limits.min), float(limits.max), float(limits.eps)
        self.resolution = 10.0 ** -int(limits.precision)
        self.smallest_normal = self.tiny = float(limits.tiny)
        self.bits, self.dtype = 8 * real.itemsize, real.label


class iinfo(_Limits):
    """The limits of an integer type."""

    def __init__(self, dtype: Any) -> None:
        limits = np.iinfo(as_dtype(dtype).numpy)
        self.min, self.max, self.bits, self.dtype = int(limits.min), int(limits.max), limits.bits, limits.dtype.name


@api()
def is_tensor(x: Any) -> bool:
    """Whether `x` is a tensor, dense or sparse."""
    return isinstance(x, Tensor | Sparse)


@api()
def is_floating_point(x: Tensor) -> bool:
    """Whether the elements are real floats."""
    return x.dtype.is_float


@api()
def is_integer(x: Tensor) -> bool:
    """Whether the elements are integers."""
    return x.dtype.is_integer


@api()
def is_complex(x: Tensor) -> bool:
    """Whether the elements are complex."""
    return x.dtype.is_complex


@api(method=False)
def shape(input: Tensor) -> Tensor:
    """The sizes of the axes, as an int64 tensor."""
    return ops.sizes(input.dims)


@api()
def numel(x: Tensor) -> Tensor:
    """The number of elements, as a 0-d tensor.

    Args:
        x: Any tensor.

    >>> paddle.numel(paddle.ones([2, 3])).item()
    6
    """
    return ops.reshape(ops.sizes((x.spec.size,)), ())


@api()
def rank(input: Tensor) -> Tensor:
    """The number of axes, as a 0-d tensor."""
    return ops.constant(np.array(input.ndim, np.int32))


@api()
def is_empty(x: Tensor) -> Tensor:
    """Whether there are no elements, as a 0-d tensor."""
    return numel(x) == 0


@api()
def broadcast_shapes(*shapes: Any) -> list[int]:
    """The shape that all the shapes broadcast to. A size of -1 is unknown."""
    marked = [tuple([sym.unknown() if size == -1 else size for size in ops.as_dims(each)]) for each in shapes]
    given = {size for each in shapes for size in each if isinstance(size, sym.Expr)}
    return [size if given or sym.all_known(size) else -1 for size in broadcast_dims((), *marked)]


@api()
def broadcast_shape(x_shape: Any, y_shape: Any) -> list[int]:
    """The shape that two shapes broadcast to."""
    return broadcast_shapes(x_shape, y_shape)


@api(method=False)
def check_shape(
    shape: Any,
    op_name: str,
    expected_shape_type: Any = (list, tuple, Tensor),
    expected_element_type: Any = (int, Tensor),
    expected_tensor_dtype: Any = ("int32", "int64"),
) -> None:
    """Raises TypeError unless `shape` is a shape of the expected kinds."""
    if not isinstance(shape, expected_shape_type):
        raise TypeError(f"{op_name}: a {type(shape).__name__} is not a shape")
    for size in [shape] if isinstance(shape, Tensor) else shape:
        known = size is shape or isinstance(size, (expected_element_type, sym.Expr))
        if not known or (isinstance(size, Tensor) and size.dtype.label not in expected_tensor_dtype):
            raise TypeError(f"{op_name}: {size!r} is not a size")
