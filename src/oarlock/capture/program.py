"""A function traced whole into one graph, with all that it takes to call the graph in the function's place."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any

from oarlock import ops
from oarlock.capture import trees
from oarlock.capture.guards.reads import Reads
from oarlock.capture.runtime import lists, merging, slots
from oarlock.capture.runtime.conversion import Conversion, ConversionError
from oarlock.capture.runtime.slots import Journal, Slot
from oarlock.capture.trees import Place
from oarlock.core import aliases, dims, tape
from oarlock.core.spec import Spec
from oarlock.core.state import filtered, state
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Builder
from oarlock.ir.graph import Graph, Value
from oarlock.ops.composite import arrays
from oarlock.runtime import autograd
from oarlock.runtime.runner import Runner


@dataclasses.dataclass(frozen=True, slots=True)
class Input:
    """Stands among the arguments for a tensor. Equal numbers are one tensor."""

    number: int
    spec: Spec
    tracked: bool
    is_leaf: bool = False


@dataclasses.dataclass(frozen=True, slots=True)
class _Computed:
    """Stands among the results for what `convert` makes of one of the graph's outputs."""

    number: int
    convert: Callable[[Tensor], Any]


class ByIdentity:
    """A key for an object that can't be compared by value. It keeps the object alive, so no other gets its id."""

    def __init__(self, thing: Any) -> None:
        self.thing = thing

    def __hash__(self) -> int:
        return id(self.thing)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and other.thing is self.thing


def key_of_leaf(leaf: Any) -> Any:
    """Whole values with their types, since 1, 1.0 and True are equal, and so are the two zeros."""
    if isinstance(leaf, Input):
        return leaf
    if isinstance(leaf, Tensor):
        return leaf.spec, leaf.tracked
    if isinstance(leaf, float | complex | slice):
        return type(leaf), repr(leaf)
    if isinstance(leaf, set | frozenset):
        return type(leaf), frozenset(map(key_of_leaf, leaf))
    return (type(leaf), leaf) if type(leaf).__hash__ is not None else ByIdentity(leaf)


def _has_symbols(thing: Any) -> bool:
    return any(_is_computed(leaf) for leaf in trees.leaves(thing))


def _is_computed(leaf: Any) -> bool:
    return isinstance(leaf, arrays.Rows | dims.Expr) or (isinstance(leaf, Tensor) and leaf.buffer is None)


def _tensors_in(thing: Any) -> list[Tensor]:
    return [leaf for leaf in trees.leaves(thing) if isinstance(leaf, Tensor)]


@dataclasses.dataclass
class _State:
    """An attribute or a container in which the function leaves tensors, and whose old tensors it may read."""

    slot: Slot
    key: Any
    tensors: list[Tensor]
    result: Any


class TracedFunction:
    """Traces `function(*args, **kwargs)`, in which an `Input` stands for each tensor.

    The graph's inputs are the arguments' tensors and then `captured`. Its first outputs are the tensors of the
    function's result, which `result` describes; the rest are what it leaves in objects, and its writes.
    """

    def __init__(
        self, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], conversion: Conversion
    ) -> None:
        builder, reads = Builder(), conversion.reads
        journal = Journal() if reads is None else reads.journal
        conversion.journals.append(journal)
        described = {leaf.number: leaf for leaf in trees.leaves((args, kwargs)) if isinstance(leaf, Input)}
        self.inputs = [_stand_in(builder, described[number]) for number in range(len(described))]
        conversion.aliases.arguments.update(map(id, self.inputs))
        self._outputs: dict[int, tuple[int, Tensor]] = {}
        arguments = trees.mapped(
            lambda leaf: self.inputs[leaf.number] if isinstance(leaf, Input) else leaf, (args, kwargs)
        )
        given = list(trees.containers(arguments))
        outer, state.conversion = state.conversion, conversion
        try:
            with builder.active(), contextlib.nullcontext() if reads is None else filtered(reads.using):
                result = function(*arguments[0], **arguments[1])
                if conversion.escaped is not None:
                    problem = "an exception from code that depends on a tensor cannot be caught"
                    raise ConversionError(problem, conversion.escaped)
                self.result = self._placed(result)
                self.result_count = len(self._outputs)
                self._note_effects(journal, given)
                self.graph = self._finish(builder)
        except BaseException:
            journal.undo()
            raise
        finally:
            state.conversion = outer
        self.captured = builder.captured
        self.runner = Runner(self.graph)
        self.unrepeatable: str | None = "it was traced without guards"  # why it is good for one call alone
        self._assignments: list[tuple[Slot, Any]] = []
        if reads is not None:
            self.guards = reads.guards(self.captured, {each.slot.key: each.tensors for each in self._states})
            self.unrepeatable = reads.unrepeatable
            self._note_assignments(journal, reads, conversion.new_objects)

    @property
    def outputs(self) -> list[Tensor]:
        """The symbolic tensors of the function's result."""
        return [tensor for _, tensor in self._outputs.values()][: self.result_count]

    @property
    def result_numbers(self) -> list[int]:
        """For each tensor in the function's result, in a file's order and with repeats, which of `outputs` it is."""
        return [leaf.number for leaf in trees.leaves_by_key(self.result) if isinstance(leaf, Place | _Computed)]

    def updates(self) -> dict[int, int]:
        """For each captured tensor that a call changes or replaces: its place in the graph's inputs, and the output."""
        places = {id(x): at for at, x in enumerate(self.captured, len(self.inputs))}
        found = {target: output for output, target in self.graph.writes.items() if target >= len(self.inputs)}
        for each in self._states:
            for old, number in _successors(each.slot.get(), each.result):
                if id(old) in places and self._passed_through.get(number) != places[id(old)]:
                    found[places[id(old)]] = number
        return found

    def _number(self, tensor: Tensor) -> int:
        return self._outputs.setdefault(id(tensor), (len(self._outputs), tensor))[0]

    def _placed(self, thing: Any) -> Any:
        if arrays.has_rows(thing):
            return _Computed(self._number(arrays.stacked(thing)), lambda rows: [ops.copy(row) for row in rows])
        if (parts := trees.children(thing)) is not None:
            return trees.rebuilt(thing, {key: self._placed(part) for key, part in parts.items()})
        if isinstance(thing, merging.Unmerged):
            raise ConversionError(f"a value that the function gives {thing.problem}")
        if isinstance(thing, dims.Expr):
            return _Computed(
                self._number(lists.as_tensor(thing)),
                lambda size: size.array().item() if size.buffer is not None else ops.as_dim(size),
            )
        if isinstance(thing, Tensor):
            return Place(self._number(thing))
        if not callable(thing) and _has_symbols(list(getattr(thing, "__dict__", {}).values())):
            raise ConversionError(
                f"a {type(thing).__name__} cannot carry tensors out of a graph; use a dataclass or a dict"
            )
        return thing

    def _note_effects(self, journal: Journal, given: list[Any]) -> None:
        positions = {id(container): at for at, container in enumerate(given)}
        self._changed_arguments, self._states = [], []
        for key, (slot, before) in journal.entries.items():
            if key in positions:
                self._changed_arguments.append((positions[key], self._placed(slot.get())))
            elif _has_symbols(after := slot.get()) and not _has_symbols(before):
                self._states.append(
                    _State(slot, trees.describe(before, key_of_leaf), _tensors_in(before), self._placed(after))
                )
                slot.set(before)

    def _finish(self, builder: Builder) -> Graph:
        changed = [x for x, value in zip(self.inputs, builder.inputs) if _was_written(x.ssa, value)]
        outputs = [tensor for _, tensor in self._outputs.values()]
        written = [*changed, *(tensor for tensor, _ in builder.written.values())]
        graph = builder.finish([*outputs, *written])
        positions = {id(tensor): at for at, tensor in enumerate([*self.inputs, *builder.captured])}
        self._passed_through = {at: positions[id(x)] for at, x in enumerate(outputs) if id(x) in positions}
        writes = {len(outputs) + at: positions[id(tensor)] for at, tensor in enumerate(written)}
        self._retained = [at for at, x in enumerate([*outputs, *self.inputs]) if _keeps_gradient(x)]
        return Graph(graph.inputs, graph.nodes, graph.outputs, writes)

    def _note_assignments(self, journal: Journal, reads: Reads, new_objects: Collection[int]) -> None:
        """Finds the Python values that the function leaves in attributes and outer variables."""
        states = {each.slot.key for each in self._states}
        for key, (slot, _) in journal.entries.items():
            if isinstance(slot, slots.Contents) or key in states or slot.name in reads.counters:
                continue
            if reads.is_outer(slot.cell if isinstance(slot, slots.Variable) else slot.owner):  # type: ignore[attr-defined]
                value = slot.get()
                if id(value) in new_objects and isinstance(value, list | dict | set):
                    self._assignments.append((slot, functools.partial(copy.copy, copy.copy(value))))
                elif not _has_symbols(value):
                    self._assignments.append((slot, lambda value=value: value))

    def still_holds(self) -> bool:
        """Whether all that the trace read is as it was."""
        if self.unrepeatable is not None or not self.guards.hold():
            return False
        return all(trees.describe(each.slot.get(), key_of_leaf) == each.key for each in self._states)

    def repeat_assignments(self) -> None:
        """For a call that follows no trace."""
        for slot, make in self._assignments:
            if slot.get() is not (value := make()):
                slot.set(value)

    def __call__(self, tensors: Sequence[Tensor], arguments: Any = None) -> Any:
        """Runs on the tensors of `arguments`, the pair of positional and keyword ones."""
        inputs = [*tensors, *self.captured]
        if self._states:
            now = {
                id(old): new for each in self._states for old, new in zip(each.tensors, _tensors_in(each.slot.get()))
            }
            inputs[len(tensors) :] = [now.get(id(tensor), tensor) for tensor in self.captured]
        if self.graph.writes and state.recorder is None:
            _check_unshared(inputs, self.graph)
        outputs = self.runner(inputs)
        for output, position in self._passed_through.items():
            outputs[output] = inputs[position]
        for at in self._retained:
            tensor = [*outputs[: len(self._outputs)], *tensors][at]
            if tensor.tracked and not tape.is_leaf(tensor):
                autograd.keep_gradient(tensor)
        given = list(trees.containers(arguments)) if self._changed_arguments else []
        for position, contents in self._changed_arguments:
            slots.fill(given[position], _realised(contents, outputs))
        for each in self._states:
            each.slot.set(_realised(each.result, outputs))
        return _realised(self.result, outputs)


def _realised(structure: Any, outputs: Sequence[Tensor]) -> Any:
    def real(leaf: Any) -> Any:
        if isinstance(leaf, _Computed):
            return leaf.convert(outputs[leaf.number])
        return outputs[leaf.number] if isinstance(leaf, Place) else leaf

    return trees.mapped(real, structure)


def _successors(before: Any, after: Any) -> list[tuple[Tensor, int]]:
    """Each tensor in `before`, with the number of the output that has its place in `after`."""
    if isinstance(before, Tensor):
        return [(before, after.number)] if isinstance(after, Place) else []
    old, new = trees.children(before) or {}, trees.children(after) or {}
    return [pair for key in old if key in new for pair in _successors(old[key], new[key])]


def _stand_in(builder: Builder, described: Input) -> Tensor:
    tensor = builder.input(described.spec, described.tracked)
    if tensor.tracked and not described.is_leaf:
        tape.Node().attach([tensor])  # so that it may be changed in place
    return tensor


def _was_written(now: Value, original: Value) -> bool:
    while now.producer is not None and now.producer.primitive is ops.detach:
        now = now.producer.inputs[0]
    return now is not original


def _keeps_gradient(tensor: Tensor) -> bool:
    """Whether `retain_grads` was called on it."""
    if tensor.edge is None or tape.is_leaf(tensor):
        return False
    node, output = tensor.edge
    return output in (node.keepers or ())


def _check_unshared(inputs: Sequence[Tensor], graph: Graph) -> None:
    if aliases.are_shared([inputs[at] for at in graph.writes.values()], inputs):
        raise ConversionError(
            "the function changes a tensor in place that it also gets as another input; pass a clone()"
        )
