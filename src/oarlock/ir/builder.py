"""Builds a graph from ordinary operator calls, and plays a graph back as such calls."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from oarlock.core import aliases, devices, dims, tape
from oarlock.core.dims import Dim, Symbol
from oarlock.core.primitive import PRIMITIVES, Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs, grad_mode, recording, routed, state
from oarlock.core.symbolic.integers import varies
from oarlock.core.tensor import Tensor, as_sequence, new_tensor, promise
from oarlock.ir.graph import Graph, Node, Value, aliases_input, memory_root, needed_nodes
from oarlock.ir.intrinsics import read_size, sizes
from oarlock.ir.verifier import graph_pass

_MAX_KNOWN = 64


class Builder:
    """A recorder whose tensors are symbolic. They go on the tape as others do, so gradients can be recorded too.

    A tensor from outside, such as a parameter or a value of an enclosing graph, is captured: it becomes an input after
    the declared ones. Writing to it leaves it as it is, and is noted in `written`.
    """

    def __init__(self) -> None:
        self.hides_sizes: bool = getattr(self, "hides_sizes", getattr(state.recorder, "hides_sizes", False))
        self.inputs: list[Value] = []
        self.nodes: list[Node] = []
        self.captures: dict[Any, tuple[Tensor, Value]] = {}
        self.written: dict[int, tuple[Tensor, Tensor]] = {}  # by id: a tensor from outside, and its latest value
        self.varying: Collection[int] = ()  # in a loop's body, the ids of the tensors that an earlier round writes
        self.enclosing = state.recorder if isinstance(state.recorder, Builder) else None
        self._constants: dict[int, Value] = {}
        self._exposed: dict[int, tuple[np.ndarray, bytes]] = {}  # by id: arrays that Python can change, as first read

    def active(self) -> Any:
        """A context in which operators are recorded here."""
        return recording(self)

    def input(self, spec: Spec, tracked: bool = False) -> Tensor:
        value = Value(spec, detached=not spec.dtype.is_inexact)
        self.inputs.append(value)
        tensor = promise(self, value, spec)
        tensor.tracked = tracked and spec.dtype.is_inexact
        return tensor

    def constant(self, tensor: Tensor) -> Tensor:
        array = tensor.buffer
        value = self._constants.get(id(array))
        if value is None:
            value = self._constants[id(array)] = Value(tensor.spec, constant=array, detached=True)
            if tensor.dtype.kind == "i" and array.size <= _MAX_KNOWN:
                value.known = array.astype(object)
        return promise(self, value, tensor.spec)

    def has_changed(self, tensor: Tensor) -> bool:
        """Whether this region or one around it writes a tensor from outside, so that what was known of it is void."""
        root = id(tensor if tensor.origin is None else tensor.origin.root)
        builder: Builder | None = self
        while builder is not None and builder is not tensor.recorder:
            if root in builder.written or root in builder.varying:
                return True
            builder = builder.enclosing
        return False

    def lift(self, tensor: Tensor) -> Tensor:
        """The tensor of this graph that stands for `tensor` now."""
        if tensor.recorder is self:
            return tensor
        if not isinstance(tensor.recorder, Builder):
            tensor.settle("a graph was built")
        if tensor.storage.exposed and state.conversion is not None:
            self._check_exposed()
            self._exposed.setdefault(id(tensor.buffer), (tensor.buffer, tensor.buffer.tobytes()))
        if id(tensor) in self.written:
            return self.written[id(tensor)][1]
        origin = tensor.origin
        if origin is not None and (id(origin.root) in self.written or id(origin.root) in self.varying):
            with routed(self):
                return origin.primitive(origin.parent, **origin.attrs)  # type: ignore[no-any-return]
        outer = tensor.ssa if isinstance(tensor.ssa, Value) else None
        is_fixed = not self.has_changed(tensor)
        if outer is not None and outer.constant is not None and not tensor.tracked and is_fixed:
            return self.constant(new_tensor(outer.constant, outer.spec))
        key = id(tensor)
        if key not in self.captures or (outer is not None and self.captures[key][0].ssa is not outer):
            known = outer.known if outer is not None and is_fixed else None
            self.captures[key] = tensor, Value(tensor.spec, known=known, detached=not tensor.dtype.is_inexact)
        lifted = promise(self, self.captures[key][1], tensor.spec)
        if tensor.tracked:
            lifted.tracked, lifted.edge = True, tape.edge_of(tensor)
        return lifted

    def _check_exposed(self) -> None:
        if any(array.tobytes() != first for array, first in self._exposed.values()):
            raise RuntimeError(
                "the function changes an array after reading it through a tensor that shares its memory, and a whole "
                "graph would read only the last values; copy it with to_tensor, or use full_graph=False"
            )

    def apply(self, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        lifted = [self.lift(tensor) for tensor in inputs]
        values = [tensor.ssa for tensor in lifted]
        specs = primitive.output_specs([value.spec for value in values], attrs)
        if primitive.differentiable and not state.grad_enabled:
            values = [self._detached(value) for value in values]
        single = isinstance(specs, Spec)
        results = self.emit(primitive, values, attrs, (specs,) if single else specs)
        outputs = tuple([promise(self, value, value.spec) for value in results])
        if primitive.restride is not None:
            aliases.link(outputs[0], inputs[0], primitive, attrs)
        if state.grad_enabled and any(tensor.tracked for tensor in lifted):
            tape.record(primitive, lifted, attrs, outputs)
        return outputs[0] if single else outputs

    def emit(self, primitive: Primitive, inputs: list[Value], attrs: Attrs, specs: Sequence[Spec]) -> Sequence[Value]:
        """Appends a node. A subclass may give values that it has already."""
        node = Node(primitive, inputs, attrs)
        detached = not primitive.differentiable or all(value.detached for value in inputs)
        node.outputs = [Value(spec, node, detached=detached or not spec.dtype.is_inexact) for spec in specs]
        node.binds = _new_symbols(node)
        if len(specs) == 1 and specs[0].dtype.kind == "i":
            node.outputs[0].known = _known_result(node)
        self.nodes.append(node)
        return node.outputs

    def _detached(self, value: Value) -> Value:
        return value if value.detached else self.emit(PRIMITIVES["detach"], [value], {}, [value.spec])[0]

    def write(self, target: Tensor, value: Tensor) -> None:
        value = self.lift(value)
        if target.recorder is not self:
            self.lift(target)  # so that it is among the inputs
            outside, target = target, value.alias()
            self.written[id(outside)] = outside, target
        target.ssa, target.spec, target.tracked = value.ssa, value.spec, value.tracked
        target.edge = tape.edge_of(value) if value.tracked else None

    def flush(self, reason: str) -> bool:
        return False

    @property
    def captured(self) -> list[Tensor]:
        """The tensors from outside, in the order of the inputs that `finish` adds for them."""
        return [tensor for tensor, _ in self.captures.values()]

    def finish(self, outputs: Sequence[Tensor]) -> Graph:
        """The graph of what `outputs` and the effects need. Recording may go on afterwards."""
        values = [self.lift(tensor).ssa for tensor in outputs]
        self._check_exposed()
        inputs = [*self.inputs, *(value for _, value in self.captures.values())]
        return Graph(inputs, needed_nodes(self.nodes, values), values)


def _new_symbols(node: Node) -> tuple[Symbol, ...]:
    if node.primitive is read_size:
        return tuple(dims.symbols_in(node.attrs["symbol"]))
    found = set(dims.symbols_in(tuple([value.spec.dims for value in node.outputs])))
    if found:
        found -= set(dims.symbols_in((*[value.spec.dims for value in node.inputs], *node.attrs.values())))
    return tuple(found)


def _known_result(node: Node) -> np.ndarray | None:
    primitive, spec = node.primitive, node.outputs[0].spec
    if primitive is sizes:
        return None if varies(node.attrs["dims"]) else np.array(node.attrs["dims"], dtype=object)
    operands = [value.known for value in node.inputs]
    if not operands or any(known is None for known in operands) or node.used_symbols():
        return None
    if primitive.keeps_values:
        return operands[0]
    if varies((spec.dims, *node.attrs.values())):
        return None
    if not primitive.on_sizes or not dims.all_known(*spec.dims) or spec.size > _MAX_KNOWN:
        return None
    try:
        if primitive.indexes:
            operands[-1] = operands[-1].astype(np.int64)  # type: ignore[union-attr]
        result = np.empty(spec.dims, dtype=object)
        result[...] = node.primitive.reference(*operands, **node.attrs)  # type: ignore[misc]
    except (ArithmeticError, IndexError, TypeError, ValueError):
        return None  # the graph raises it when it runs
    return result


@contextmanager
def building(builder: Builder) -> Iterator[Builder]:
    """Records for the engine's own purposes, whatever the user's modes are."""
    with routed(builder), grad_mode(True):
        yield builder


def trace(function: Callable[..., Any], specs: Sequence[Spec]) -> Graph:
    """The graph of an engine function that captures nothing."""
    with building(Builder()) as builder:
        return builder.finish(as_sequence(function(*[builder.input(spec) for spec in specs])))


def decomposition(node: Node) -> Graph:
    """One node in simpler primitives. As the node's outputs are new memory, so are the graph's."""
    decompose = node.primitive.decompose
    assert decompose is not None
    graph = trace(lambda *xs: decompose(*xs, **node.attrs), [value.spec for value in node.inputs])
    return with_fresh_outputs(graph)


@graph_pass
def with_fresh_outputs(graph: Graph) -> Graph:
    """Copies each output that might share memory with an input, a constant or another output, or repeat elements."""
    nodes, outputs, taken = list(graph.nodes), [], set(graph.inputs)
    for value in graph.outputs:
        root = memory_root(value)
        if root.producer is None or root in taken or _is_partial_view(value):
            nodes.append(Node.calling(PRIMITIVES["copy"], [value], {}))
            value = root = nodes[-1].outputs[0]
        taken.add(root)
        outputs.append(value)
    return Graph(graph.inputs, nodes, outputs, graph.writes)


def _is_partial_view(value: Value) -> bool:
    while (node := value.producer) is not None and aliases_input(node):
        if not node.primitive.whole_view:
            return True
        value = node.inputs[0]
    return False


def bind_symbols(values: Sequence[Value], shapes: Sequence[dims.Dims], bindings: dict[Symbol, Dim]) -> None:
    """Gives each symbol that is a whole size of one of `values` the size that it has in `shapes`."""
    for value, shape in zip(values, shapes):
        for declared, actual in zip(value.spec.dims, shape):
            if not isinstance(declared, int) and (symbol := dims.as_symbol(declared)) is not None:
                bindings.setdefault(symbol, actual)


class Replay:
    """Calls a graph's primitives again, in the current mode, on tensors whose sizes give its symbols their values."""

    def __init__(self, graph: Graph, inputs: Sequence[Tensor], bindings: dims.Bindings | None = None) -> None:
        self.graph = graph
        self.tensors = dict(zip(graph.inputs, inputs, strict=True))
        self.bindings = dict(bindings or {})
        bind_symbols(graph.inputs, [tensor.dims for tensor in inputs], self.bindings)

    def tensor(self, value: Value) -> Tensor:
        if value not in self.tensors:
            assert value.constant is not None, "a value was used before it was made"
            tensor = new_tensor(value.constant, value.spec)
            tensor = tensor if state.recorder is None else state.recorder.constant(tensor)
            return tensor if tensor.buffer is None else new_tensor(devices.loose(value.constant), value.spec)
        return self.tensors[value]

    def attrs(self, node: Node) -> Attrs:
        if not self.bindings:
            return node.attrs
        return {name: dims.substitute(value, self.bindings) for name, value in node.attrs.items()}

    def call(self, node: Node) -> Any:
        """The outputs of one node. A pass overrides this to give others."""
        inputs = [self.tensor(value) for value in node.inputs]
        if node.primitive is read_size:
            self.bindings[node.binds[0]] = size_in(inputs[0])
            return ()
        return node.primitive(*inputs, **self.attrs(node))

    def step(self, node: Node) -> None:
        outputs = as_sequence(self.call(node))
        self.tensors.update(zip(node.outputs, outputs))
        if node.binds:
            bind_symbols(node.outputs, [tensor.dims for tensor in outputs], self.bindings)

    def run(self) -> list[Tensor]:
        """The graph's outputs. Its `writes` are left to the caller."""
        last_use = {value: node for node in self.graph.nodes for value in node.inputs}
        outputs = set(self.graph.outputs)
        for node in self.graph.nodes:
            self.step(node)
            for value in node.inputs if state.recorder is None else ():
                if last_use[value] is node and value not in outputs:
                    self.tensors.pop(value, None)
        return [self.tensor(value) for value in self.graph.outputs]


def replay(graph: Graph, inputs: Sequence[Tensor], bindings: dims.Bindings | None = None) -> list[Tensor]:
    return Replay(graph, inputs, bindings).run()


def current(tensor: Tensor) -> Tensor:
    """The tensor to ask for a constant or known value: inside a region that writes it, the region's own."""
    builder = state.recorder
    return builder.lift(tensor) if isinstance(builder, Builder) and builder.has_changed(tensor) else tensor


def size_in(tensor: Tensor) -> Dim:
    """The one integer in a tensor. In a graph that is a symbolic size, exact if it came from shapes."""
    tensor = current(tensor)
    if isinstance(state.recorder, Builder) and state.conversion is not None and tensor.buffer is not None:
        tensor = state.recorder.lift(tensor)  # a buffer, say, which may hold another number in the next run
    if not isinstance(state.recorder, Builder) or not isinstance(tensor.ssa, Value):
        return int(tensor.array().item())
    if tensor.ssa.known is not None:
        size = tensor.ssa.known.item()
        return size if isinstance(size, dims.Expr) else int(size)
    if tensor.ssa.constant is not None:
        return int(tensor.ssa.constant.item())
    symbol = dims.unknown()
    read_size(tensor, symbol=symbol)
    return symbol
