"""The recorder that turns calls of primitives into a file's operators. Each format has a subclass and a table.

An entry is called as `entry(writer, out, *inputs, **attrs)`, where `out` is what the shape rule gives. It may call
`writer.operator` and any other primitives. One that returns None leaves the call to the primitive's decomposition.
"""

from __future__ import annotations

import abc
import contextlib
import math
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Expr, UnknownSizeError
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs, grad_mode, routed
from oarlock.core.tensor import NoDataError, Tensor, promise
from oarlock.formats.export.blocks import Block, Lack, Result
from oarlock.formats.export.ports import ExportError
from oarlock.ir import intrinsics
from oarlock.ir.builder import Replay
from oarlock.ir.graph import Graph, Node
from oarlock.ops import prims

F = TypeVar("F", bound=Callable[..., Any])
Entry = Callable[..., Any]

SIZE = Spec((), dtypes.int64)


class Table(dict[str, Entry]):
    """Entries, by the names of their primitives."""

    def entry(self, names: str) -> Callable[[F], F]:
        """Registers a function for the primitives in `names`."""

        def register(function: F) -> F:
            for name in names.split():
                assert name not in self, name
                self[name] = function
            return function

        return register


@dataclass(eq=False, slots=True)
class Origin:
    """What a tensor of the writer stands for. A constant has no result until an operator reads it."""

    result: Any = None
    constant: np.ndarray | None = None
    primitive: Primitive | None = None  # the call that gave it, so that an entry can take two steps as one
    inputs: Sequence[Tensor] = ()
    attrs: Attrs = field(default_factory=dict)


def fill_of(x: Tensor) -> Any:
    """The number in each element of `x`, if that is known, and a float64 can hold it."""
    origin = x.ssa
    if origin.primitive is prims.broadcast_to:
        return fill_of(origin.inputs[0])
    array = origin.constant
    if array is None or not array.size or not fits_float64(array):
        return None
    bits = np.ascontiguousarray(array).reshape(array.size, 1).view(np.uint8)
    return float(array.flat[0]) if (bits == bits[0]).all() else None


def fits_float64(array: np.ndarray) -> bool:
    if array.dtype.kind == "i":
        return bool((np.abs(array.astype(np.float64)) < 2**53).all())
    return array.dtype.kind != "c"


def require_shallow(graph: Graph, limit: int) -> None:
    if _nesting(graph) > limit:
        raise ExportError(f"The model can't be exported: its branches and loops are nested more than {limit} deep")


def _nesting(graph: Graph) -> int:
    return max([1 + _nesting(region) for node in graph.nodes for region in node.regions.values()], default=0)


class Writer(abc.ABC):
    table: Table

    def __init__(self) -> None:
        self.body = self.block = Block()
        self.stored: dict[Result, np.ndarray] = {}  # the constants that go with the weights
        self.playing = ""  # the primitive of the graph's node that is being written
        self._made: ChainMap[Any, Any] = ChainMap()  # the constants and sizes that this block can see
        self._holders: ChainMap[Expr, tuple[Tensor, int]] = ChainMap()  # for a size, a tensor's axis that has it

    @abc.abstractmethod
    def operator(self, kind: str, operands: Sequence[Any], out: Any, /, **attrs: Any) -> Any:
        """Appends one of the format's operators. `out` is a spec or a tuple of them, and tensors come back likewise."""

    @abc.abstractmethod
    def filled(self, spec: Spec, value: float) -> Tensor:
        """One number in each element."""

    @abc.abstractmethod
    def integers(self, values: Sequence[Dim]) -> Tensor:
        """An int64 vector, as operators take shapes, bounds and axes."""

    @abc.abstractmethod
    def measured(self, x: Tensor, axis: int) -> Tensor:
        """The size of one axis, read from the tensor when the model runs."""

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        """A context in which calls of primitives are written here."""
        try:
            with routed(self), grad_mode(False), np.errstate(all="ignore"):
                yield
        except (UnknownSizeError, NoDataError) as error:
            raise ExportError(f"The model can't be exported: {error}", [self.playing]) from error

    def apply(self, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        out = primitive.output_specs([x.spec for x in inputs], attrs)
        if isinstance(out, Spec) and 0 in out.dims:
            return self.filled(out, 0)
        results = self.written(primitive, out, inputs, attrs)
        if results is None:
            results = self.decomposed(primitive, inputs, attrs)
        if isinstance(results, Tensor) and all(results.ssa is not x.ssa for x in inputs):
            origin = Origin(results.ssa.result, results.ssa.constant, primitive, inputs, attrs)
            return promise(self, origin, results.spec)
        return results

    def written(self, primitive: Primitive, out: Any, inputs: Sequence[Tensor], attrs: Attrs) -> Any:
        """What the primitive's entry gives, or None."""
        return self.table[primitive.name](self, out, *inputs, **attrs) if primitive.name in self.table else None

    def decomposed(self, primitive: Primitive, inputs: Sequence[Tensor], attrs: Attrs) -> Any:
        name = primitive.name
        if primitive.decompose is not None and not primitive.interpreted:
            try:
                return primitive.decompose(*(inputs if primitive.differentiable else map(ops.detach, inputs)), **attrs)
            except (UnknownSizeError, NoDataError):
                name += " (with sizes that are not fixed)"
        return self.lacking(name, inputs, primitive.output_specs([x.spec for x in inputs], attrs))

    def lacking(self, what: str, inputs: Sequence[Tensor], out: Any) -> Any:
        """Stand-ins for what the format can't express. The work goes on, so that one error can name all such things."""
        results = self.operator("missing", inputs, out)
        self.block.operators[-1].lack = Lack(what, self.playing)
        return results

    def constant(self, tensor: Tensor) -> Tensor:
        return promise(self, Origin(constant=tensor.buffer), tensor.spec)

    def write(self, target: Tensor, value: Tensor) -> None:
        raise AssertionError("the values of a graph never change")

    def flush(self, reason: str) -> bool:
        return False

    def play(self, graph: Graph, inputs: Sequence[Tensor]) -> list[Tensor]:
        """Writes a graph's nodes into the current block."""
        return _Playing(self, graph, inputs).run()

    def tensor(self, result: Result) -> Any:
        """The tensor that stands for a result."""
        tensor = promise(self, Origin(result), result.type)
        for axis, size in enumerate(tensor.dims):
            if isinstance(size, Expr):
                self.hold(size, tensor, axis)
        return tensor

    def hold(self, size: Expr, x: Tensor, axis: int) -> None:
        """Notes that an axis has this size. It is read from the first such tensor."""
        self._holders.setdefault(size, (x, axis))

    def once(self, key: Any, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def size(self, size: Dim) -> Tensor:
        """A size as a 0-d tensor: from the shape of a tensor that has it, or else by arithmetic."""
        if not isinstance(size, Expr):
            return ops.scalar(size, dtypes.int64)
        return self.once(
            size, lambda: self.measured(*self._holders[size]) if size in self._holders else self._sum(size)
        )

    def name_size(self, x: Tensor) -> Dim:
        """The one integer in `x`, as a size."""
        if x.ssa.primitive is intrinsics.sizes:
            return x.ssa.attrs["dims"][0]
        if x.ssa.constant is not None:
            return int(x.ssa.constant.item())
        symbol = sym.unknown()
        self._made[symbol] = ops.cast(ops.reshape(x, ()), dtypes.int64)
        return symbol

    def _sum(self, size: Expr) -> Tensor:
        terms = []
        for monomial, factor in size.terms.items():
            parts = [self._atom(atom, size) for atom, power in sorted(monomial, key=repr) for _ in range(power)]
            parts += [self.size(factor)] * (factor != 1 or not parts)
            terms.append(math.prod(parts[1:], start=parts[0]))
        return sum(terms[1:], terms[0])

    def _atom(self, atom: sym.Symbol | sym.Call, within: Expr) -> Tensor:
        alone = Expr({frozenset({(atom, 1)}): 1})
        if alone != within:
            return self.size(alone)
        if isinstance(atom, sym.Symbol):
            raise UnknownSizeError("a size depends on a tensor that is not among the inputs")
        first, *others = map(self.size, atom.arguments)
        if atom.function == "floordiv":
            return ops.floor_divide(first, *others)
        return (
            ops.where(first < 0, *others) if atom.function == "if_negative" else ops.where(first == 1, *others, first)
        )

    @contextlib.contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        """Writes into a branch or a loop's body. What is made there is not seen outside."""
        outer = self.block, self._made, self._holders
        self.block, self._made, self._holders = block, self._made.new_child(), self._holders.new_child()
        try:
            yield
        finally:
            self.block, self._made, self._holders = outer


class _Playing(Replay):
    def __init__(self, writer: Writer, graph: Graph, inputs: Sequence[Tensor]) -> None:
        super().__init__(graph, inputs)
        self.writer, self.users = writer, graph.users()

    def call(self, node: Node) -> Any:
        primitive, inputs = node.primitive, [self.tensor(value) for value in node.inputs]
        self.writer.playing = primitive.name
        if primitive is intrinsics.read_size:
            self.bindings[node.binds[0]] = self.writer.name_size(inputs[0])
            return ()
        if primitive.auxiliary and primitive.decompose and any(self.users[value] for value in node.outputs[1:]):
            return self.writer.decomposed(primitive, inputs, self.attrs(node))  # entries give the first output alone
        return primitive(*inputs, **self.attrs(node))
