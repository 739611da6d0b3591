"""The members of `Tensor` that are no functions of `paddle`: its constructor, properties and conversions."""

from __future__ import annotations

import copy
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import aliases, dtypes, tape, views
from oarlock.core import dims as sym
from oarlock.core.dtypes import DType
from oarlock.core.spec import same_dims
from oarlock.core.state import grad_mode
from oarlock.core.strides import dense_strides
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import indexing
from oarlock.ops.transfer import row_major_copy
from oarlock.runtime.autograd import leaves
from paddle._arguments import ArgumentError, as_dtype, checked_axis, checked_tensor
from paddle.base.places import as_place
from paddle.base.var_types import VarDesc
from paddle.tensor._publish import api, method, named, wrapped
from paddle.tensor.attribute import Size, default_float
from paddle.tensor.creation import as_operand, as_shape, from_array, to_tensor, zeros
from paddle.tensor.placing import device_name, device_number, moved, placed, where_is
from paddle.tensor.to_string import describe

_ENGINE_FIELDS = {"buffer", "spec", "storage", "tracked", "cleared", *Tensor.__annotations__}
_serials = itertools.count()

for _name, _value in {"persistable": False, "layout": "NCHW", "__array_priority__": 100}.items():
    setattr(Tensor, _name, _value)

for _name in ("placements", "process_mesh", "num_shard"):  # only a tensor spread over processes has these
    setattr(Tensor, _name, None)


def _field(name: str, doc: str, get: Callable[[Tensor], Any], set: Callable[[Tensor, Any], None] | None = None) -> None:
    setattr(Tensor, name, property(get, set, doc=doc))


def _adopt(self: Tensor, source: Tensor) -> None:
    self.buffer, self.spec, self.storage = source.buffer, source.spec, source.storage
    if source.buffer is None:
        self.recorder, self.ssa = source.recorder, source.ssa


@method
def __init__(self: Tensor, *args: Any, **kwargs: Any) -> None:
    """A tensor of the given data, or of zeros of the given sizes. Lists become floats; arrays keep their type."""
    if len(args) == 5 and isinstance(args[2], str):  # Paddle's inner form: type, sizes, name, kind, persistable
        kind, dims, name, _, persistable = args
        given = {"dtype": kind if isinstance(kind, DType) else None, "dims": dims, "name": name}
        args, kwargs = (), {**given, "persistable": persistable, **kwargs}
    place, dtype = kwargs.pop("place", kwargs.pop("device", None)), kwargs.pop("dtype", None)
    data = kwargs.pop("value", kwargs.pop("data", args[0] if args else None))
    kwargs.pop("zero_copy", None)
    if data is None or sym.is_dim(data):
        source = zeros(kwargs.pop("dims", args or (0,)), dtype)
    else:
        place = args[1] if len(args) > 1 else place
        source = to_tensor(data, dtype or (default_float() if isinstance(data, list | tuple) else None))
    source = source if place is None else moved(source, place)
    if source.recorder is not None:
        source.recorder.flush("a tensor was constructed")
    _adopt(self, source)
    for key, value in kwargs.items():
        if key not in ("name", "persistable", "stop_gradient"):
            raise TypeError(f"Tensor takes no argument {key}")
        setattr(self, key, value)


def _shape(self: Tensor) -> Size:
    if self.buffer is None and getattr(self.recorder, "hides_sizes", False):
        return Size([size if isinstance(size, int) else -1 for size in self.spec[0]])
    return Size(self.spec[0])


class TensorSize(int):
    """The number of elements. Called, it gives the shape or one size of it."""

    shape: Size

    def __call__(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.shape[dim]

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)


class _SymbolicSize(sym.Expr):
    shape: Size
    __call__ = TensorSize.__call__


def _size(self: Tensor) -> Any:
    shape, count = _shape(self), self.spec.size
    size: Any = (
        TensorSize(-1 if -1 in shape else count) if -1 in shape or sym.all_known(count) else _SymbolicSize(count.terms)
    )
    size.shape = shape
    return size


def _get_name(self: Tensor) -> str:
    if "_name" not in vars(self):
        self._name = f"generated_tensor_{next(_serials)}"
    return self._name


def _var_type(self: Tensor) -> Any:
    return VarDesc.VarType.DENSE_TENSOR


def _set_grad(self: Tensor, grad: Tensor | None) -> None:
    if grad is not None and not same_dims(checked_tensor("grad", grad, "a gradient").dims, self.dims):
        raise ValueError(f"a {grad.spec} gradient does not fit a {self.spec} tensor")
    leaves.clear_gradient(self, to_zero=False)
    self.accumulated = None if grad is None else ops.detach(grad)


def _set_data(self: Tensor, value: Tensor) -> None:
    with grad_mode(False):
        ops.rebind(self, checked_tensor("data", value, "the new data"))


def _set_stop_gradient(self: Tensor, stop: bool) -> None:
    ops.set_tracked(self, not stop)


_field("shape", "The sizes of the axes.", _shape)
_field("size", "The number of elements; or, called, the shape.", _size)
_field("name", "A name, made up on first use.", _get_name, lambda self, name: setattr(self, "_name", name))
_field("place", "Where the elements are.", where_is)
_field("is_cuda", "Whether the elements are on a GPU.", lambda self: where_is(self).is_gpu_place())
_field("device", "The name of the device that holds the elements.", device_name)
_field("type", "The kind of variable.", _var_type)
_field("stop_gradient", "Whether gradients stop here.", lambda self: not self.tracked, _set_stop_gradient)
_field(
    "requires_grad",
    "Whether gradients flow here.",
    lambda self: self.tracked,
    lambda x, on: ops.set_tracked(x, bool(on)),
)
_field("grad", "The accumulated gradient, or None.", leaves.gradient_of, _set_grad)
_field("grad_", "The accumulated gradient, or None.", leaves.gradient_of, _set_grad)
_field("data", "The same memory, out of the gradient's reach.", lambda self: ops.detach(self), _set_data)
_field("is_leaf", "Whether no recorded operator made this tensor.", tape.is_leaf)
_field(
    "grad_fn",
    "The step that made this tensor, or None.",
    lambda x: None if tape.is_leaf(x) or not x.edge else x.edge[0],
)
_field("strides", "The distance in elements between neighbours on each axis.", lambda x: list(views.logical_strides(x)))
_field("offset", "Where the first element is in the memory, in bytes.", views.logical_offset)
_field("itemsize", "The bytes in one element.", lambda self: self.dtype.itemsize)
_field("inplace_version", "The number of writes so far.", lambda self: self.storage.version)
_field("T", "A view with the axes in reverse order.", lambda self: ops.transpose(self, range(self.ndim)[::-1]))
_field("mT", "A view with the last two axes swapped.", lambda self: self.matrix_transpose())

_QUERIES: dict[str, tuple[str, Callable[[Tensor], Any]]] = {
    "dim ndimension dense_dim": ("The number of axes.", lambda self: self.ndim),
    "sparse_dim": ("The number of sparse axes.", lambda self: 0),
    "element_size": ("The bytes in one element.", lambda self: self.dtype.itemsize),
    "get_strides": ("The strides, in elements.", lambda self: self.strides),
    "get_device": ("The number of the device, or -1 on the CPU.", device_number),
    "is_dense _is_initialized _is_dense_tensor_hold_allocation": ("True of every tensor.", lambda self: True),
    "is_sparse is_sparse_coo is_sparse_csr is_selected_rows is_dist": ("False of a dense tensor.", lambda self: False),
    "cpu": ("The tensor on the CPU.", lambda self: moved(self, "cpu")),
    "value to_dense": ("This tensor itself.", lambda self: self),
    "_numel": ("The number of elements.", lambda self: self.spec.size),
    "_grad_ivar": ("The accumulated gradient, or None.", lambda self: leaves.gradient_of(self)),
    "detach": ("The same memory, out of the gradient's reach.", lambda self: ops.detach(self)),
    "__pos__": ("This tensor itself.", lambda self: self),
}
for _names, (_doc, _query) in _QUERIES.items():
    for _name in _names.split():
        setattr(Tensor, _name, named(_names.split()[0], _doc, _query))


@method
def stride(self: Tensor, dim: int | None = None, /) -> Any:
    """The strides in elements, or that of one axis."""
    return self.strides if dim is None else self.strides[checked_axis("stride", dim, self.ndim)]


@method
def data_ptr(self: Tensor) -> int:
    """The address of the first element. The others lie where `strides` says."""
    array = aliases.lend(self, for_good=False)
    return array.ctypes.data if isinstance(array, np.ndarray) else array.backend.address(array)


@method
def _copy_to(self: Tensor, place: Any, blocking: bool, /) -> Tensor:
    """A copy on a device, outside the tape."""
    source = ops.detach(self)
    there = moved(source, place)
    return ops.copy(source) if there is source else there


@method
def _clear(self: Tensor) -> None:
    """Lets go of the memory, and leaves the tensor empty."""
    self.get_tensor()._clear()


@method
def _md5sum(self: Tensor) -> str:
    """The MD5 digest of the elements' bytes, in row-major order."""
    import hashlib

    return hashlib.md5(self.array().tobytes(), usedforsecurity=False).hexdigest()


@method
def is_same_shape(self: Tensor, y: Tensor, /) -> bool:
    """Whether two tensors have one shape."""
    return self.dims == y.dims


@method
def is_contiguous(self: Tensor) -> bool:
    """Whether the elements are in row-major order with no gaps."""
    triples = zip(self.dims, views.logical_strides(self), dense_strides(self.dims))
    return 0 in self.dims or all(size == 1 or actual == dense for size, actual, dense in triples)


@method
def contiguous(self: Tensor) -> Tensor:
    """This tensor if it is contiguous, and otherwise a copy that is."""
    return self if is_contiguous(self) else ops.copy(self)


@method
def numpy(self: Tensor, process_int: bool = True, *, force: bool = False) -> np.ndarray:
    """A copy of the elements as an array. bfloat16 comes as its bits, in uint16. The flags have no effect.

    Returns:
        A row-major array that shares no memory with the tensor.

    >>> paddle.ones([2], "int32").numpy()
    array([1, 1], dtype=int32)
    """
    array = row_major_copy(self)
    return array.view(np.uint16) if self.spec[1] is dtypes.bfloat16 else array


@method
def __array__(self: Tensor, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
    return numpy(self) if dtype is None else np.array(self.array(), dtype, order="C")


@api()
def tolist(x: Tensor) -> Any:
    """The elements as nested lists of Python numbers."""
    return x.array().tolist()


@method
def item(self: Tensor, *args: int) -> Any:
    """The only element, or the one at a flat index or at coordinates, as a Python number.

    Args:
        args: Nothing, a flat index, or an index for each axis.

    >>> paddle.to_tensor([[1, 2], [3, 4]]).item(1, 0)
    3
    """
    array = self.array()
    if not args and array.size != 1:
        raise ArgumentError(f"only a tensor of one element is a Python number, and this one is {self.spec}")
    try:
        return array.item(*args)
    except IndexError as error:
        raise indexing.BadIndexError(f"item: {error}") from None


for _kind in (bool, int, float, complex):
    setattr(Tensor, f"__{_kind.__name__}__", lambda self, kind=_kind: kind(item(self)))


@method
def __index__(self: Tensor) -> int:
    return int(item(self))


@method
def __len__(self: Tensor) -> int:
    if not self.spec[0]:
        raise ArgumentError("a 0-d tensor has no length")
    return operator.index(self.spec[0][0])


@method
def __iter__(self: Tensor) -> Iterator[Tensor]:
    return (indexing.select(self, 0, at) for at in range(__len__(self)))


@method
def __contains__(self: Tensor, value: Any) -> bool:
    return bool(ops.reduce_any(self == value))


Tensor.__getitem__ = indexing.get_item  # type: ignore[assignment,method-assign]


@method
def __setitem__(self: Tensor, index: Any, value: Any) -> None:
    indexing.set_item(self, index, as_operand(value, self.dtype))


@method
def __repr__(self: Tensor) -> str:
    return describe(self)


@method
def __format__(self: Tensor, spec: str) -> str:
    if self.ndim == 0 or (spec and self.spec.size == 1):
        return format(item(self), spec)
    return format(str(self), spec)


@method
def astype(self: Tensor, dtype: Any) -> Tensor:
    """The elements in another type; this tensor itself if it has that type already.

    Args:
        dtype: A type or its name.

    >>> paddle.arange(2).astype("float32").tolist()
    [0.0, 1.0]
    """
    return ops.cast(self, as_dtype(dtype))


def _conversion(name: str, dtype: DType) -> None:
    method(named(name, f"The elements as {dtype.label}.", lambda self: ops.cast(self, dtype)))


SHORT_NAMES = {"half": "float16", "float": "float32", "double": "float64", "short": "int16", "int": "int32"}
SHORT_NAMES |= {"long": "int64", "cfloat": "complex64", "cdouble": "complex128"}
for _name in (*SHORT_NAMES, *SHORT_NAMES.values(), "bool", "bfloat16", "int8", "uint8"):
    _conversion(_name, dtypes.named(SHORT_NAMES.get(_name, _name)))
_conversion("byte", dtypes.uint8)
_conversion("char", dtypes.int8)


@method
def type_as(self: Tensor, other: Tensor) -> Tensor:
    """The elements in the type of `other`."""
    return ops.cast(self, other.dtype)


@method
def to(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """The tensor on a device, in a type, or like another tensor; these may come in any order."""
    copied = kwargs.pop("copy", False)
    if unknown := kwargs.keys() - {"device", "dtype", "other", "blocking", "non_blocking"}:
        raise TypeError(f"to takes no argument {min(unknown)}")
    dtype, device = self.dtype, None
    for target in (*args, *kwargs.values()):
        if isinstance(target, Tensor):
            dtype, device = target.dtype, None if target.buffer is None else where_is(target)
        elif isinstance(target, DType | np.dtype | type) or (isinstance(target, str) and target in dtypes.BY_LABEL):
            dtype = as_dtype(target)
        elif not isinstance(target, bool | None):
            device = target
    result = ops.cast(self if device is None else moved(self, device), dtype)
    return ops.copy(self) if copied and result is self else result


@method
def cuda(self: Tensor, device_id: Any = None, blocking: bool = True) -> Tensor:
    """The tensor on a GPU."""
    return moved(self, f"gpu:{device_id}" if isinstance(device_id, int) else device_id or "gpu")


@method
def pin_memory(self: Tensor, blocking: bool = True) -> Tensor:
    """The tensor in host memory that a GPU reads fastest; or itself, if there is no GPU to pin memory for."""
    from oarlock.backends import plugins  # slow to import

    return moved(self, "gpu_pinned") if plugins.device_count("gpu") else self


@method
def set_tensor(self: Tensor, value: Tensor) -> None:
    """`set_value`, for a tensor."""
    set_value(self, value)


@method
def set_value(self: Tensor, value: Any, place: Any = None) -> None:
    """Overwrites the elements with those of a tensor or an array of the same shape and type, unseen by gradients.

    If this tensor needs no gradient, a pending backward pass takes its new value: loss balancing relies on that.
    """
    as_place(place)
    if not isinstance(value, Tensor | np.ndarray | np.generic):
        raise ArgumentError(f"set_value takes a tensor or an array, not a {type(value).__name__}")
    value = as_operand(value)
    if value.dtype is not self.dtype or not same_dims(value.dims, self.dims):
        raise ArgumentError(f"set_value: a {value.spec} value does not fit the {self.spec} tensor {self.name}")
    with grad_mode(False):
        ops.write(self, value, changes_saved=not self.tracked)


@method
def copy_(self: Tensor, other: Tensor, blocking: bool = True, *, non_blocking: bool = False) -> Tensor:
    """Overwrites the elements with those of `other`, unseen by gradients."""
    if self.dims == (0,):
        _set_data(self, to_tensor(other))
        return self
    with grad_mode(False):
        ops.write(self, ops.broadcast_to(ops.cast(checked_tensor("copy_", other, "other"), self.dtype), self.dims))
    return self


@method
def reconstruct_from_(self: Tensor, other: Tensor) -> None:
    """Makes this tensor stand for the data of `other`."""
    _set_data(self, other)


@method
def _share_buffer_to(self: Tensor, other: Tensor) -> None:
    _set_data(other, self)


@method
def _is_shared_buffer_with(self: Tensor, other: Tensor) -> bool:
    for tensor in (self, other):
        tensor.settle("its memory was asked about")
    return aliases.are_shared([self], [self, other])


@method
@wrapped
def resize_(self: Tensor, shape: Any, fill_zero: bool = False) -> Tensor:
    """Gives the tensor any shape, keeping its leading elements. New ones are zero."""
    if self.tracked and not self.is_leaf:
        raise ValueError("resize_ can't change a tensor that gradients must pass through; detach it first")
    resized = zeros(as_shape(shape), self.dtype)
    count = sym.minimum(self.spec.size, resized.spec.size)
    with grad_mode(False):
        resized.flatten()[:count] = self.flatten()[:count]
    _set_data(self, resized)
    return self


@method
def set_(
    self: Tensor, source: Tensor | None = None, shape: Any = None, stride: Any = None, offset: int = 0, name: Any = None
) -> Tensor:
    """Makes this tensor a view of `source`, or empty. `offset` is in bytes."""
    if source is not None and shape is not None:
        source = source.as_strided(shape, dense_strides(tuple(shape)) if stride is None else stride, offset)
    _set_data(self, zeros([0], self.dtype) if source is None else source)
    return self


@method
def apply(self: Tensor, func: Callable[[Tensor], Tensor]) -> Tensor:
    """`func` of this tensor, which must need no gradient."""
    if self.tracked:
        raise RuntimeError("apply takes a tensor that needs no gradient; detach it first")
    return func(self)


@method
def apply_(self: Tensor, func: Callable[[Tensor], Tensor]) -> Tensor:
    """The in-place form of `apply`."""
    return copy_(self, apply(self, func))


def _own_fields(self: Tensor) -> dict[str, Any]:
    return {key: value for key, value in vars(self).items() if key not in _ENGINE_FIELDS}


def _rebuilt(kind: type[Tensor], array: np.ndarray, tracked: bool) -> Tensor:
    x = object.__new__(kind)
    _adopt(x, Tensor.wrap(from_array(array if array.flags.writeable else array.copy())))
    x.tracked = tracked
    return x


@method
def __reduce_ex__(self: Tensor, protocol: Any) -> tuple[Any, ...]:
    return _rebuilt, (type(self), numpy(self), self.tracked), _own_fields(self)


@method
def __deepcopy__(self: Tensor, memo: dict[int, Any]) -> Tensor:
    if self.buffer is None and not self.recorder.flush("a tensor was copied"):  # type: ignore[union-attr]
        return ops.copy(self)
    copied = memo[id(self)] = _rebuilt(type(self), numpy(self), False)
    _adopt(copied, placed(copied.alias(), None, False, self))
    copied.tracked = self.tracked
    vars(copied).update(copy.deepcopy(_own_fields(self), memo))
    copied.name = f"{self.name}_deepcopy_{next(_serials)}"
    return copied
