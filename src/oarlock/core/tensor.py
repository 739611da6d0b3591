"""The tensor. `paddle` adds its own methods to this class, so the engine's fields avoid Paddle's names."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from oarlock.core import devices, dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.dtypes import DType
from oarlock.core.spec import Spec
from oarlock.core.state import state

if TYPE_CHECKING:
    import weakref

    from oarlock.core.aliases import Group
    from oarlock.core.state import Attrs, Recorder
    from oarlock.core.tape import Edge, Saved


class NoDataError(RuntimeError):
    """Python needed the data of a tensor that only stands for a value in a graph."""


class Storage:
    """What the tensors over one piece of memory share."""

    __slots__ = ("__weakref__", "exposed", "saved", "saved_before", "version", "writer")
    version: int  # counts the writes
    writer: Recorder | None  # a lazy trace that holds a write that it has not made yet
    saved: weakref.ref[Saved] | None  # the last thing that a tape kept of this memory
    saved_before: set[weakref.ref[Saved]] | None  # the others that live; it counts only while `saved` is set
    exposed: bool  # other code can change the memory unseen, so whatever reads it later must take a copy now
    has_room = False  # tensors that are no aliases share the memory: see `oarlock.ops.growing`

    def __init__(self) -> None:
        self.version, self.writer, self.saved, self.exposed = 0, None, None, False


class Origin:
    """How a view was made. A write to the view, or to its root, shows in the other."""

    __slots__ = ("attrs", "grad_enabled", "parent", "primitive", "root", "strides")
    parent: Tensor
    primitive: Any  # a `Primitive`, or one of the views of `oarlock.ops.composite.strided`
    attrs: Attrs
    root: Tensor
    strides: Dims  # as if the root were row-major, which is what Paddle's users see, whatever the real layout
    grad_enabled: bool


class Placement(NamedTuple):
    """Where a tensor that is no view lies in memory that it shares, as if that were row-major."""

    group: Group
    offset: Dim  # in bytes
    strides: Dims


class Tensor:
    """A strided array, or the promise of one in a recording."""

    # A promise has no buffer, but a recorder and that recorder's name for the value.
    recorder: Recorder | None = None
    ssa: Any = None

    tracked = False  # whether gradients flow to this tensor
    edge: Edge | None = None  # where they go; a leaf gets one on first use
    accumulated: Tensor | None = None  # the gradient
    cleared = False  # a gradient of None reads as zeros
    has_sparse_gradient = False  # a table that asks for its gradient as rows: see `oarlock.ops.rows`

    origin: Origin | None = None
    views: list[weakref.ref[Tensor]] | None = None
    placement: Placement | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """Left for `paddle` to define. The engine makes tensors with `wrap` and `new_tensor`."""
        self.buffer: Any
        self.spec: Spec
        self.storage: Storage
        raise TypeError("use Tensor.wrap to make a tensor from an array")

    @staticmethod
    def wrap(array: np.ndarray) -> Tensor:
        """A tensor over the memory of `array`, or over a copy if kernels could not address its elements."""
        size = array.itemsize
        if not array.flags.aligned or any(stride % size for stride in array.strides):
            array = array.copy()
        return new_tensor(array, Spec(array.shape, dtypes.from_numpy(array.dtype)))

    @property
    def dims(self) -> Dims:
        return self.spec[0]

    @property
    def dtype(self) -> DType:
        return self.spec[1]

    @property
    def ndim(self) -> int:
        return len(self.spec[0])

    def array(self) -> np.ndarray:
        """The data on the host: the tensor's own memory, or a read-only copy of a device's."""
        buffer = self.buffer
        if state.conversion is not None and buffer is not None and state.conversion.reads is not None:
            state.conversion.reads.data(self)
        if buffer.__class__ is np.ndarray and self.storage.writer is None:
            return buffer
        return devices.readable(self.resident())

    def resident(self) -> Any:
        """The data, wherever it is. Runs a lazy trace that still owes it."""
        if self.buffer is None or self.storage.writer is not None:
            self.settle("a value was read")
            if self.buffer is None:
                raise NoDataError(f"this {self.spec} tensor stands for a value in a graph, and has no data to read")
        return self.buffer

    def settle(self, reason: str) -> None:
        """Runs a lazy trace that owes this tensor its data, or a write."""
        owing = self.recorder or self.storage.writer
        if owing is not None:
            owing.flush(reason)

    def alias(self) -> Tensor:
        """Another tensor for the same data or promise, which no gradient reaches."""
        other = _allocate(Tensor)
        other.buffer = self.buffer
        other.spec = self.spec
        other.storage = self.storage
        if self.buffer is None:
            other.recorder, other.ssa = self.recorder, self.ssa
        return other

    def __repr__(self) -> str:
        return f"Tensor({self.spec})"

    __hash__ = object.__hash__

    if TYPE_CHECKING:  # from `define_operators`, and from paddle

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...
        def _operator(self, other: Any) -> Tensor: ...

        __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _operator
        __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __pow__ = __rpow__ = __matmul__ = _operator
        __lt__ = __le__ = __gt__ = __ge__ = __and__ = __or__ = __xor__ = __getitem__ = _operator

        def __eq__(self, other: Any) -> Any: ...
        def __ne__(self, other: Any) -> Any: ...
        def __neg__(self) -> Tensor: ...
        def __invert__(self) -> Tensor: ...
        def __setitem__(self, index: Any, value: Any) -> None: ...
        def __len__(self) -> int: ...
        def __iter__(self) -> Any: ...
        def __int__(self) -> int: ...
        def __float__(self) -> float: ...


def define_operators(methods: Mapping[str, Callable[..., Any]]) -> None:
    """Gives `Tensor` Python's operators, by names such as "add" and "radd". `ops.operators` registers them.

    They become the class's own methods, since a method that looked them up would slow every small call.
    """
    for name, method in methods.items():
        setattr(Tensor, f"__{name}__", method)


_allocate = object.__new__


def _reserve_fields() -> None:
    """CPython keeps places in a class's objects only for the attributes that its first objects have.

    An object with any other attribute gets a dict, which would double the cost of making a tensor.
    """
    first = _allocate(Tensor)
    for name in ("buffer", "spec", "storage", "tracked", "cleared", *Tensor.__annotations__):
        setattr(first, name, None)


_reserve_fields()


def new_tensor(buffer: Any, spec: Spec) -> Tensor:
    tensor = _allocate(Tensor)
    tensor.buffer = buffer
    tensor.spec = spec
    tensor.storage = storage = _allocate(Storage)  # quicker than the call of `__init__`
    storage.version = 0
    storage.writer = storage.saved = None
    storage.exposed = False
    tensor.tracked = False  # Python reads an attribute of the object far sooner than one of the class
    tensor.origin = None
    return tensor


def promise(recorder: Recorder, ssa: Any, spec: Spec) -> Tensor:
    tensor = new_tensor(None, spec)
    tensor.recorder = recorder
    tensor.ssa = ssa
    return tensor


def copied_array(array: Any) -> Any:
    """A copy of a buffer on its device, in the same layout."""
    return array.copy(order="K") if isinstance(array, np.ndarray) else array.backend.copy(array)


def arrays_of(tensors: Sequence[Tensor]) -> list[Any]:
    return [x.buffer if x.buffer is not None and x.storage.writer is None else x.resident() for x in tensors]


def as_sequence(result: Tensor | Sequence[Tensor]) -> Sequence[Tensor]:
    """The outputs of a primitive, whether it has one or several."""
    return (result,) if isinstance(result, Tensor) else result
