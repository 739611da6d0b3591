"""Folds constants, merges repeated work and drops steps that do nothing. The other passes build on this one."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims
from oarlock.core.dims import Dim, Symbol
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs
from oarlock.core.symbolic.integers import fixed, same, varies
from oarlock.core.tensor import Tensor, as_sequence, new_tensor, promise
from oarlock.ir.builder import Builder, bind_symbols, building
from oarlock.ir.graph import Graph, Node, Value, needed_nodes
from oarlock.ir.intrinsics import read_size
from oarlock.ir.verifier import graph_pass
from oarlock.ops import evaluator, prims
from oarlock.ops.rows import adds_rows, is_zeros

# What matters only to the tape or to a later write, and may go once the gradient has been taken.
INERT: frozenset[Any] = frozenset({ops.copy, ops.detach, prims.overwrite})
_MAX_FOLDED_GROWTH = 1024  # elements that a folded constant may have beyond those of its operands


def _unrepeated(value: Value) -> Value:
    """What a broadcast repeats, if the value is one. A repeated constant is never stored."""
    node = value.producer
    return node.inputs[0] if node is not None and node.primitive.repeats else value


class Simplifier(Builder):
    """A builder that simplifies each node as it comes. Of the `INERT` primitives it drops those in `dropped`."""

    def __init__(self, dropped: Collection[Primitive] = INERT) -> None:
        super().__init__()
        self.dropped = dropped
        self._seen: dict[Any, Sequence[Value]] = {}

    def add(self, primitive: Primitive, inputs: list[Value], attrs: Attrs) -> Sequence[Value]:
        specs = primitive.output_specs([value.spec for value in inputs], attrs)
        return self.emit(primitive, inputs, attrs, (specs,) if isinstance(specs, Spec) else specs)

    def array(self, array: np.ndarray, spec: Spec | None = None) -> Value:
        """A constant. Equal scalars are one value, so that the work on them merges too."""
        key = (array.dtype, array.shape, array.tobytes()) if array.size <= 1 else id(array)
        if key not in self._seen:
            self._seen[key] = [self.constant(Tensor.wrap(array) if spec is None else new_tensor(array, spec)).ssa]
        return self._seen[key][0]

    def compose(self, function: Callable[..., Any], *inputs: Value) -> list[Value]:
        """Records a function of tensors."""
        with building(self):
            results = function(*[promise(self, value, value.spec) for value in inputs])
            return [self.lift(tensor).ssa for tensor in as_sequence(results)]

    def emit(self, primitive: Primitive, inputs: list[Value], attrs: Attrs, specs: Sequence[Spec]) -> Sequence[Value]:
        if primitive.stateful or primitive.interpreted:
            return super().emit(primitive, inputs, attrs, specs)
        key = (primitive, *inputs, *attrs.items())
        outputs = self._seen.get(key)
        if outputs is None:
            outputs = (
                self._shortened(primitive, inputs, attrs, specs)
                or self._folded(primitive, inputs, attrs, specs)
                or super().emit(primitive, inputs, attrs, specs)
            )
            self._seen[key] = outputs
        return outputs

    def _shortened(self, primitive: Primitive, inputs: list[Value], attrs: Attrs, specs: Sequence[Spec]) -> Any:
        if primitive in INERT:
            return (
                [inputs[-1]] if primitive in self.dropped or (primitive is ops.detach and inputs[0].detached) else None
            )
        if primitive is prims.in_training:
            return self.emit(ops.copy, inputs[:1], {}, specs)
        if not inputs or not specs:
            return None
        x, spec = inputs[0], specs[0]
        inner = x.producer if x.producer is not None and x.producer.primitive is primitive else None
        if primitive is prims.transpose:
            order = attrs["order"]
            if inner is not None:
                order = tuple([inner.attrs["order"][axis] for axis in order])
                return self.emit(primitive, [inner.inputs[0]], {"order": order}, specs)
            return [x] if order == tuple(range(len(order))) else None
        if primitive in (prims.reshape, prims.broadcast_to) and inner is not None:
            return self.emit(primitive, [inner.inputs[0]], attrs, specs)
        is_run = primitive is ops.slice and set(attrs["steps"]) <= {1}
        if is_run or primitive in (prims.reshape, prims.broadcast_to, prims.sum_to):
            return [x] if same(x.spec, spec) else None
        if primitive is ops.add:  # the gradients of lookups in one table go into one dense tensor
            for total, part in (inputs, inputs[::-1]):
                node: Any = part.producer
                if adds_rows(node) and is_zeros(node.inputs[0]) and same(total.spec, part.spec):
                    return self.emit(ops.scatter, [total, *node.inputs[1:]], node.attrs, specs)
        if ops.copy not in self.dropped:
            return None
        if primitive is prims.concat and len(inputs) == 1:
            return [x]
        if primitive in (ops.multiply, ops.divide) and same(x.spec, spec) and _is_constant(inputs[1], 1):
            return [x]
        if primitive is ops.power and same(x.spec, spec) and _is_constant(inputs[1], 2):
            return self.emit(ops.multiply, [x, x], {}, specs)
        return None

    def _folded(self, primitive: Primitive, inputs: list[Value], attrs: Attrs, specs: Sequence[Spec]) -> Any:
        sources = [_unrepeated(value) for value in inputs] if primitive.elementwise else inputs
        if not specs or any(value.constant is None for value in sources) or primitive.repeats or not primitive.foldable:
            return None
        sizes = (*attrs.values(), *[spec.dims for spec in specs])
        if next(dims.symbols_in(sizes), None) is not None or varies(sizes):
            return None
        if sum(spec.size for spec in specs) > sum(value.spec.size for value in sources) + _MAX_FOLDED_GROWTH:
            return None
        given: list[Any] = [
            x.constant if x is own else np.broadcast_to(x.constant, fixed(own.spec.dims))  # type: ignore[arg-type]
            for x, own in zip(sources, inputs)
        ]
        try:
            arrays = evaluator.evaluate(primitive, given, fixed(attrs))
        except (IndexError, ValueError):
            return None  # bad data is an error only if the node ever runs
        return [self.array(array) for array in arrays]

    def size_in(self, value: Value) -> Dim:
        """The integer in `value`: a number if it follows from constants, or else a symbol."""
        if value.known is not None:
            size = value.known.item()
            return size if isinstance(size, dims.Expr) else int(size)
        nodes = needed_nodes(self.nodes, [value], effects=False)
        if value not in self.inputs and all(_is_closed(node) for node in nodes):
            return int(evaluator.HostBackend().plan(Graph([], nodes, [value]), [])()[0].item())
        symbol = dims.unknown()
        super().emit(read_size, [value], {"symbol": symbol}, ())
        return symbol


def _is_closed(node: Node) -> bool:
    given = any(value.producer is None and value.constant is None for value in node.inputs)
    return not (given or node.used_symbols() or node.binds or node.primitive.stateful or node.primitive.interpreted)


def _is_constant(value: Value, number: float) -> bool:
    return value.constant is not None and value.constant.size == 1 and value.constant.item() == number


class Rewrite:
    """Copies a graph into a `Simplifier`, node by node. A pass overrides `replacement`."""

    def __init__(
        self,
        graph: Graph,
        dropped: Collection[Primitive] = INERT,
        specs: Sequence[Spec] | None = None,
        bindings: dims.Bindings | None = None,
    ) -> None:
        self.graph = graph
        self.builder = Simplifier(dropped)
        self.bindings: dict[Symbol, Dim] = dict(bindings or {})
        tensors = [self.builder.input(spec) for spec in specs or [value.spec for value in graph.inputs]]
        if specs is not None:
            bind_symbols(graph.inputs, [tensor.dims for tensor in tensors], self.bindings)
        self.values = {value: tensor.ssa for value, tensor in zip(graph.inputs, tensors, strict=True)}

    def new(self, value: Value) -> Value:
        """What a value of the old graph has become."""
        if value not in self.values:
            assert value.constant is not None, "a value was used before it was made"
            self.values[value] = self.builder.array(value.constant, value.spec)
        return self.values[value]

    def attrs(self, node: Node) -> Attrs:
        if not self.bindings:
            return node.attrs
        return {name: dims.substitute(value, self.bindings) for name, value in node.attrs.items()}

    def replacement(self, node: Node) -> Sequence[Value] | None:
        """New values for the outputs of an old node, or None to copy it."""
        return None

    def _copy(self, node: Node) -> Sequence[Value]:
        inputs = [self.new(value) for value in node.inputs]
        if self.bindings or node.binds or not same([x.spec for x in inputs], [x.spec for x in node.inputs]):
            return self.builder.add(node.primitive, inputs, self.attrs(node))
        return self.builder.emit(node.primitive, inputs, node.attrs, [value.spec for value in node.outputs])

    @graph_pass
    def run(self) -> Graph:
        builder = self.builder
        for node in self.graph.nodes:
            outputs = self.replacement(node)
            if outputs is None and node.primitive is read_size:
                self.bindings[node.binds[0]] = builder.size_in(self.new(node.inputs[0]))
                continue
            if outputs is None:
                outputs = self._copy(node)
            self.values.update(zip(node.outputs, outputs))
            if node.binds:
                bind_symbols(node.outputs, [value.spec.dims for value in outputs], self.bindings)
        results = [self.new(value) for value in self.graph.outputs]
        return Graph(builder.inputs, needed_nodes(builder.nodes, results), results, self.graph.writes)


def simplify(graph: Graph, dropped: Collection[Primitive] = INERT) -> Graph:
    return Rewrite(graph, dropped).run()
