"""The recorder that turns calls of primitives into a file's operators, and the table that says how.

An entry is called as `entry(writer, out, *inputs, **attrs)`, where `out` is what the shape rule gives. It may call
`writer.operator` and any other primitives. One that returns None leaves the call to the primitive's decomposition.
"""

from __future__ import annotations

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
from oarlock.core.state import Attrs
from oarlock.core.tensor import NoDataError, Tensor, as_sequence, promise
from oarlock.formats.export import pir
from oarlock.formats.export.pir import ANY_PLACE, f64, i64, int_array
from oarlock.ir import intrinsics
from oarlock.ir.builder import Replay
from oarlock.ir.graph import Graph, Node
from oarlock.ops import prims

F = TypeVar("F", bound=Callable[..., Any])

TABLE: dict[str, Callable[..., Any]] = {}
SIZE = Spec((), dtypes.int64)
_MAX_LITERAL = 64  # elements; a larger constant is stored with the weights


def entry(names: str) -> Callable[[F], F]:
    """Registers a function for the primitives in `names`."""

    def register(function: F) -> F:
        for name in names.split():
            assert name not in TABLE, name
            TABLE[name] = function
        return function

    return register


@dataclass(eq=False, slots=True)
class Origin:
    """What a tensor of the writer stands for. A constant has no result until an operator reads it."""

    result: pir.Result | None = None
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
    if array is None or not array.size or not _fits_float64(array):
        return None
    bits = np.ascontiguousarray(array).reshape(array.size, 1).view(np.uint8)
    return float(array.flat[0]) if (bits == bits[0]).all() else None


def _fits_float64(array: np.ndarray) -> bool:
    if array.dtype.kind == "i":
        return bool((np.abs(array.astype(np.float64)) < 2**53).all())
    return array.dtype.kind != "c"


class Writer:
    def __init__(self) -> None:
        self.body = self.block = pir.PirBlock()
        self.stored: dict[pir.Result, np.ndarray] = {}  # the constants that go with the weights
        self.playing = ""  # the primitive of the graph's node that is being written
        self.missing: dict[str, str] = {}  # what no operator can express, and the primitive that needed it
        self._made: ChainMap[Any, Any] = ChainMap()  # the constants and sizes that this block can see
        self._holders: ChainMap[Expr, tuple[Tensor, int]] = ChainMap()  # for a size, a tensor's axis that has it

    def apply(self, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        out = primitive.output_specs([x.spec for x in inputs], attrs)
        if isinstance(out, Spec) and 0 in out.dims:
            return self.filled(out, 0)
        results = TABLE[primitive.name](self, out, *inputs, **attrs) if primitive.name in TABLE else None
        if results is None:
            results = self.decomposed(primitive, inputs, attrs)
        elif not primitive.differentiable:
            for result in filter(None, [x.ssa.result for x in as_sequence(results)]):
                result.has_gradient = False
        if isinstance(results, Tensor) and all(results.ssa is not x.ssa for x in inputs):
            origin = Origin(results.ssa.result, results.ssa.constant, primitive, inputs, attrs)
            return promise(self, origin, results.spec)
        return results

    def decomposed(self, primitive: Primitive, inputs: Sequence[Tensor], attrs: Attrs) -> Any:
        """Goes on with stand-ins if there is no decomposition, so that one error can name all that is missing."""
        name = primitive.name
        if primitive.decompose is not None and not primitive.interpreted:
            try:
                return primitive.decompose(*(inputs if primitive.differentiable else map(ops.detach, inputs)), **attrs)
            except (UnknownSizeError, NoDataError):
                name += " (with sizes that are not fixed)"
        self.missing[name] = self.playing
        return self.operator("missing", [], primitive.output_specs([x.spec for x in inputs], attrs))

    def constant(self, tensor: Tensor) -> Tensor:
        return promise(self, Origin(constant=tensor.buffer), tensor.spec)

    def write(self, target: Tensor, value: Tensor) -> None:
        raise AssertionError("the values of a graph never change")

    def flush(self, reason: str) -> bool:
        return False

    def play(self, graph: Graph, inputs: Sequence[Tensor]) -> list[Tensor]:
        """Writes a graph's nodes into the current block."""
        return _Playing(self, graph, inputs).run()

    def operator(self, kind: str, operands: Sequence[Any], out: Any, /, **attrs: Any) -> Any:
        """Appends one of Paddle's operators. A list, among the operands or in a tuple of results, is one value."""
        types = (out,) if isinstance(out, Spec) else out
        results = self.append(f"1.{kind}", [self.operand(each) for each in operands], types, attrs).results
        tensors = tuple(map(self.tensor, results))
        return tensors[0] if isinstance(out, Spec) else tensors

    def append(self, kind: str, operands: Sequence[Any], types: Sequence[Any], attrs: Attrs) -> pir.Operator:
        flows = any(operand is not None and operand.has_gradient for operand in operands)
        results = [pir.Result(each, flows and (isinstance(each, list) or each.dtype.is_inexact)) for each in types]
        self.block.operators.append(pir.Operator(kind, operands, results, attrs))
        return self.block.operators[-1]

    def tensor(self, result: pir.Result) -> Any:
        """The tensor, or the list of them, that stands for a result."""
        if isinstance(result.type, list):
            return list(map(self.tensor, self.append("0.split", [result], result.type, {}).results))
        tensor = promise(self, Origin(result), result.type)
        for axis, size in enumerate(tensor.dims):
            if isinstance(size, Expr):
                self._holders.setdefault(size, (tensor, axis))
        return tensor

    def operand(self, x: Tensor | list[Tensor] | None) -> pir.Result | None:
        if x is None:
            return None
        if isinstance(x, list):
            return self.append("0.combine", [*map(self.operand, x)], [[part.spec for part in x]], {}).results[0]
        if x.ssa.result is not None:
            return x.ssa.result
        array = x.ssa.constant
        key = (x.spec, array.tobytes()) if array.size <= _MAX_LITERAL else x.ssa
        return self.once(key, lambda: self._literal(x))

    def once(self, key: Any, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def _literal(self, x: Tensor) -> pir.Result | None:
        array = x.ssa.constant
        if not array.size or fill_of(x) is not None:
            return self.operand(self.filled(x.spec, fill_of(x) if array.size else 0))
        if x.ndim == 1 and x.dtype is dtypes.int64 and array.size <= _MAX_LITERAL:
            return self.operand(self.integers(array.tolist()))
        if array.size <= _MAX_LITERAL and _fits_float64(array) and x.dtype.itemsize >= 4:
            attrs: Attrs = {"shape": x.dims, "dtype": x.dtype, "values": f64(array.ravel().tolist())}
            return self.operand(
                self.operator("assign_value_", [self.filled(x.spec, 0)], x.spec, place=ANY_PLACE, **attrs)
            )
        result = pir.Result(x.spec)
        self.stored[result] = array
        return result

    def filled(self, spec: Spec, value: float) -> Tensor:
        if sym.all_known(*spec.dims):
            shape = int_array(spec.dims)
            return self.operator("full", [], spec, shape=shape, value=f64(value), dtype=spec.dtype, place=ANY_PLACE)
        fill = self.filled(Spec((1,), spec.dtype), value)
        return self.operator("full_with_tensor", [fill, self.integers(spec.dims)], spec, dtype=spec.dtype)

    def integers(self, values: Sequence[Dim]) -> Tensor:
        """An int64 vector, as operators take shapes, bounds and axes."""
        spec = Spec((len(values),), dtypes.int64)
        if sym.all_known(*values):
            return self.operator("full_int_array", [], spec, value=i64(values), dtype=spec.dtype, place=ANY_PLACE)
        return self.once(tuple(values), lambda: self.operator("stack", [[*map(self.size, values)]], spec, axis=0))

    def number(self, value: Any, dtype: dtypes.DType = dtypes.int32) -> Tensor:
        """One number, as operators take an axis or a count."""
        if isinstance(value, Expr):
            return ops.cast(self.integers([value]), dtype)
        return self.filled(Spec((1,), dtype), value)

    def size(self, size: Dim) -> Tensor:
        """A size as a 0-d tensor: from the shape of a tensor that has it, or else by arithmetic."""
        if not isinstance(size, Expr):
            return ops.scalar(size, dtypes.int64)
        return self.once(
            size, lambda: self._measured(*self._holders[size]) if size in self._holders else self._sum(size)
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

    def _measured(self, x: Tensor, axis: int) -> Tensor:
        shape = self.once(("shape", x.ssa), lambda: self.operator("shape64", [x], Spec((x.ndim,), dtypes.int64)))
        operands = [shape, self.integers([axis]), self.integers([axis + 1])]
        return self.operator("slice", operands, SIZE, axes=i64([0]), infer_flags=i64([1]), decrease_axis=i64([0]))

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
    def inside(self, block: pir.PirBlock) -> Iterator[None]:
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
