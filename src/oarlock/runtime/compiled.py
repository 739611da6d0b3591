"""Runs a graph as one native call, which the tape sees as one node."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from oarlock import ops
from oarlock.core import aliases, tape
from oarlock.core.caches import BoundedCache
from oarlock.core.spec import Spec
from oarlock.core.state import grad_mode, routed, state
from oarlock.core.symbolic.calls import resized_specs
from oarlock.core.symbolic.families import Family, Sizes
from oarlock.core.symbolic.integers import Integer
from oarlock.core.tape import Edge, Grads
from oarlock.core.tensor import Tensor, arrays_of
from oarlock.ir.builder import replay
from oarlock.ir.graph import Graph, needed_nodes
from oarlock.ir.sizing import with_sizes
from oarlock.ops.rows import RowGradient, Rows
from oarlock.passes.join import join
from oarlock.passes.simplify import INERT, simplify
from oarlock.runtime.autograd.leaves import takes_rows
from oarlock.runtime.executable import Executable, SizedExecutable
from oarlock.runtime.gradient import Backward, Differentiated
from oarlock.runtime.pausing import collector_paused

MAX_SHAPES = 64  # for which a graph keeps its plans; making one anew from its template is quick


class _Variant:
    """A graph made ready for one choice of the inputs that need gradients, and all the sizes that pass its guards."""

    def __init__(self, graph: Graph, needs: tuple[bool, ...], silent: tuple[int, ...]) -> None:
        self.graph, self.draws = _with_keys_as_inputs(graph)
        graph, needs = join(self.graph), (*needs, *[False] * self.draws)
        self.gradient = Differentiated(graph, needs, silent) if True in needs else None
        if self.gradient is not None and True not in self.gradient.carries:
            self.gradient = None
        if self.gradient is not None:
            graph = self.gradient.forward
        is_simple = graph is self.graph and INERT.isdisjoint([node.primitive for node in graph.nodes])
        self.forward = Executable(graph if is_simple else simplify(graph))
        self._backwards: dict[Any, tuple[Backward, Executable]] = {}

    def backward(self, present: tuple[bool, ...], tables: tuple[int, ...]) -> tuple[Backward, Executable]:
        """`tables` are the inputs whose gradients are to be given as rows."""
        assert self.gradient is not None
        with self.gradient.lock:
            if (present, tables) not in self._backwards:
                backward = self.gradient.backward(present).with_rows(tables)
                self._backwards[present, tables] = backward, Executable(simplify(backward.graph))
            return self._backwards[present, tables]

    @functools.cached_property
    def differentiable_part(self) -> tuple[Graph, list[int]]:
        """The graph of the outputs that carry gradients, and the numbers of the inputs that it takes."""
        assert self.gradient is not None
        graph = self.graph
        outputs = [value for value, carries in zip(graph.outputs, self.gradient.carries) if carries]
        nodes = needed_nodes(graph.nodes, outputs)
        read = {*outputs, *(value for node in nodes for value in node.inputs)}
        used = [at for at, value in enumerate(graph.inputs) if value in read]
        return Graph([graph.inputs[at] for at in used], nodes, outputs), used

    @functools.cached_property
    def sources(self) -> set[int]:
        """The inputs of that part. The tape saves no others, so a write to one of those copies nothing."""
        return set(self.differentiable_part[1])

    @functools.cached_property
    def inner_outputs(self) -> set[int]:
        """The outputs that others are computed from, so that a part of their gradient arises inside."""
        users = self.graph.users()
        return {at for at, value in enumerate(self.graph.outputs) if len(users[value]) > 1}


class _Sized:
    """A variant with values for its symbols."""

    def __init__(self, variant: _Variant, sizes: Sizes) -> None:
        self.variant, self.sizes = variant, sizes
        self.forward = SizedExecutable(variant.forward, sizes)
        self._backwards: dict[Any, tuple[Backward, SizedExecutable]] = {}

    def backward(self, present: tuple[bool, ...], tables: tuple[int, ...]) -> tuple[Backward, SizedExecutable]:
        if (present, tables) not in self._backwards:
            backward, executable = self.variant.backward(present, tables)
            self._backwards[present, tables] = backward, SizedExecutable(executable, self.sizes)
        return self._backwards[present, tables]


class _CompiledNode(tape.Node):
    name = "a compiled graph"
    opaque = True

    def __init__(self, sized: _Sized, edges: list[Edge | None], saved: list[tape.Saved]) -> None:
        self.sized, self.variant, self.edges = sized, sized.variant, edges
        self.saved: list[tape.Saved] | None = saved  # the inputs, the outputs and the residuals

    def release(self) -> None:
        self.saved = None

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        if not self.opaque:
            return grads
        if self.saved is None:
            raise tape.released_error(self.name)
        looked_up = () if state.recorder else self.variant.gradient.looked_up  # type: ignore[union-attr]
        tables = tuple([at for at in looked_up if takes_rows(self.edges[at])])
        backward, executable = self.sized.backward(tuple([grad is not None for grad in grads]), tables)
        given = [grad for grad in grads if grad is not None]
        if state.recorder:
            saved = [tape.restore(self.saved[at], None, self.name) for at in backward.saved]
            found = replay(with_sizes(backward.graph, self.sized.sizes), saved + given)
        else:
            arrays = [tape.saved_array(self.saved[at], self.name) for at in backward.saved]
            found = executable(arrays + [grad.resident() for grad in given])
        results: list[Tensor | None] = [None] * len(needs)
        for at, grad in zip(backward.reached, found):
            results[at] = grad
        for at, start, stop in backward.rows:
            parts = list(map(Rows, found[start:stop:2], found[start + 1 : stop : 2]))
            results[at] = RowGradient(self.edges[at][0].specs[0], parts)  # type: ignore[index]
        return results

    def expand(self, watched: set[int] | None) -> None:
        """Runs the graph again, step by step on the tape, and from then on only passes gradients on to those steps."""
        if self.saved is None or (watched is not None and self.variant.inner_outputs.isdisjoint(watched)):
            return
        (graph, used), gradient = self.variant.differentiable_part, self.variant.gradient
        assert gradient is not None
        inputs = [tape.restore(self.saved[at], self.edges[at], self.name) for at in used]
        with routed(None), grad_mode(True):
            edges = iter(tape.edges_of(replay(with_sizes(graph, self.sized.sizes), inputs)))
        self.edges = [next(edges) if carries else None for carries in gradient.carries]
        self.opaque, self.saved = False, None
        for observers in ("hooks", "keepers"):
            for output, observer in (getattr(self, observers) or {}).items():
                node, number = self.locate(output)
                setattr(node, observers, {**(getattr(node, observers) or {}), number: observer})
            setattr(self, observers, None)

    def locate(self, output: int) -> Edge:
        return (None if self.opaque else self.edges[output]) or (self, output)


def _with_keys_as_inputs(graph: Graph) -> tuple[Graph, int]:
    draws = [node for node in graph.nodes if node.primitive is ops.next_key]
    nodes = [node for node in graph.nodes if node.primitive is not ops.next_key]
    return Graph([*graph.inputs, *(node.outputs[0] for node in draws)], nodes, graph.outputs, graph.writes), len(draws)


class Compiled:
    """A graph with no regions, as a function of tensors that hold data and of further integers, for all their sizes.

    A subclass gives the graph. `names` tell which numbers will vary, as for a `Family`.
    """

    def __init__(self, writes: Mapping[int, int], names: Sequence[Hashable] | None = None) -> None:
        self.writes, self.names = writes, names
        self.families: dict[Any, Family[_Variant]] = {}
        self._sized: BoundedCache[Any, _Sized] = BoundedCache(MAX_SHAPES)

    def graph_for(self, specs: Sequence[Spec], numbers: Iterator[Integer]) -> Graph:
        """The graph for these inputs and integers, any of which may be symbolic."""
        raise NotImplementedError

    def _find(self, mode: tuple[Any, ...], specs: Sequence[Spec], numbers: Sizes) -> _Sized:
        needs, silent, in_place = mode

        def build(numbers: Iterator[Integer]) -> _Variant:
            with collector_paused():
                graph = self.graph_for(resized_specs(specs, numbers), numbers)
                return _Variant(graph if in_place else Graph(graph.inputs, graph.nodes, graph.outputs), needs, silent)

        family = self.families.get(mode) or self.families.setdefault(mode, Family(self.names))
        return _Sized(*family.find((*[size for dims, _ in specs for size in dims], *numbers), build))

    def forward_only(self, specs: tuple[Spec, ...], numbers: Sizes) -> SizedExecutable:
        """What computes the outputs of a graph with no writes and no draws, and leaves the tape alone."""
        key = ((), (), True), specs, numbers
        return (self._sized.get(key) or self._sized.put(key, self._find(*key))).forward

    def __call__(self, inputs: Sequence[Tensor], numbers: Sizes = ()) -> list[Tensor]:
        """The outputs. The graph's writes are made, and reach the tape as an eager write would."""
        writes = self.writes
        targets = [inputs[at] for at in writes.values()]
        for tensor in targets:
            if (tensor.placement or tensor.origin or tensor.storage.has_room) and aliases.has_copies(tensor):
                aliases.lay_out(tensor)
        arrays = arrays_of(inputs)
        needs = tuple([tensor.tracked for tensor in inputs]) if state.grad_enabled else ()
        silent = tuple([at for at, target in writes.items() if inputs[target].tracked and tape.is_leaf(inputs[target])])
        in_place = not writes or _are_writable_alone(inputs, targets)
        key = (needs, silent, in_place), tuple([tensor.spec for tensor in inputs]), numbers
        sized = self._sized.get(key) or self._sized.put(key, self._find(*key))
        variant = sized.variant
        if variant.draws:
            keys = [ops.next_key.run((), {}) for _ in range(variant.draws)]
            inputs, arrays = [*inputs, *keys], arrays + arrays_of(keys)
        if variant.gradient is not None:
            sources = variant.sources
            saved: list[Any] = [tape.save(tensor) if at in sources else None for at, tensor in enumerate(inputs)]
        for tensor in targets if in_place else ():
            if tensor.storage.saved:
                tape.keep_old_values(tensor.storage)
        results = sized.forward(arrays)
        outputs = results[: len(variant.graph.outputs)]
        if in_place:
            for at, target in writes.items():
                outputs[at].storage = inputs[target].storage
                outputs[at].storage.version += 1
        if variant.gradient is not None:
            node = _CompiledNode(sized, tape.edges_of(inputs), [*saved, *map(tape.save, results)])
            node.attach(outputs)
            for out, carries in zip(outputs, variant.gradient.carries):
                if not carries:
                    out.tracked, out.edge = False, None
        for at, target in writes.items():
            finish_write(inputs[target], outputs[at])
        return outputs


def is_tracked_leaf(tensor: Tensor) -> bool:
    return tensor.tracked and tape.is_leaf(tensor)


def _are_writable_alone(inputs: Sequence[Tensor], targets: Sequence[Tensor]) -> bool:
    is_each_once = len({target.storage for target in targets}) == len(targets)
    return is_each_once and not aliases.are_shared(targets, inputs) and all(x.buffer.flags.writeable for x in targets)


def finish_write(target: Tensor, value: Tensor) -> None:
    """Makes a write that a graph recorded. The checks were made then, and the data may be in place already."""
    if value.spec != target.spec:
        ops.rebind(target, value)
    elif value.storage is not target.storage:
        with routed(None), grad_mode(False):
            ops.write(target, value)
    if value.tracked and not is_tracked_leaf(target):
        target.tracked, target.edge = True, tape.edge_of(value)
