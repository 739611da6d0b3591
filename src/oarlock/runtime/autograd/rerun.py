"""Trades time for memory: the tape of a function is dropped, and made again when its gradient is needed.

Both runs are ordinary ones, on the tape. The edges that lead out of that part of the tape are the function's sources,
so every kind of step counts, whoever recorded it.
"""

from __future__ import annotations

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from oarlock import ops
from oarlock.core import rng, tape
from oarlock.core.primitive import Primitive
from oarlock.core.state import Attrs, Route, grad_mode, routed, state
from oarlock.core.tape import Edge, Grads
from oarlock.core.tensor import Tensor, new_tensor
from oarlock.runtime.autograd.walk import gradients

_FIELDS = ("buffer", "spec", "storage", "tracked", "edge", "origin", "views", "placement")


class _Operand:
    """A tensor as it was when the function first used it."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor, self.storage, self.version = weakref.ref(tensor), tensor.storage, tensor.storage.version
        self.edge = tape.edges_of([tensor])[0]
        pack, tape.packing.pack = tape.packing.pack, None  # most are the function's own, and are dropped again
        self.saved = tape.save(tensor)
        tape.packing.pack = pack

    def was_written(self, tensor: Tensor) -> bool:
        return tensor.storage is not self.storage or tensor.storage.version != self.version


class _Watching(threading.local):
    operands: tuple[dict[int, _Operand], ...] = ()  # by the tensor's id, for each function that is in its first run


_watching = _Watching()


def note_operands(tensors: Sequence[Tensor]) -> None:
    """Tells the functions that will run again of tensors that they use. For steps that pass no filter."""
    for operands in _watching.operands:
        for tensor in tensors:
            known = operands.get(id(tensor))
            if tensor.buffer is not None and (known is None or known.tensor() is not tensor):
                operands[id(tensor)] = _Operand(tensor)


_pending: weakref.WeakValueDictionary[int, _RerunNode] = weakref.WeakValueDictionary()


def note_setting(settings: dict[str, Any], name: str) -> None:
    """Call this before a layer's attribute changes. Functions that have yet to run again will see the old value."""
    if name in settings and isinstance(settings[name], int | float | str | None):
        for reference in _pending.valuerefs():
            if (node := reference()) is not None:
                node.settings.setdefault((id(settings), name), (settings, settings[name]))


def _notice(proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
    """One filter for all functions, since filters are a part of a whole graph's key."""
    note_operands(inputs)
    return proceed(primitive, inputs, attrs)


def _steps_since(start: int, outputs: Sequence[Tensor]) -> tuple[list[tape.Node], list[Edge]]:
    """The nodes after `start` that the outputs lead to, and the edges by which gradients leave those."""
    steps: dict[tape.Node, None] = {}
    exits: dict[Edge, None] = {}
    pending = tape.edges_of(outputs)
    while pending:
        if (edge := pending.pop()) is None or (node := edge[0]) in steps:
            continue
        if isinstance(node, tape.Leaf) or node.sequence < start:
            exits[edge] = None
        else:
            steps[node] = None
            pending += node.edges
    return list(steps), list(exits)


class _Exit(tape.Node):
    """Ends the second run's tape at a source, so that the walk through it goes no further."""

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        return grads


class _RerunNode(tape.Node):
    name = "recompute"

    def __init__(
        self, rerun: Callable[[], Sequence[Tensor]], sources: list[Edge], operands: Sequence[tuple[Tensor, _Operand]]
    ) -> None:
        self.rerun: Callable[[], Sequence[Tensor]] | None = rerun
        self.edges, self.sources = list(sources), sources  # an enclosing second run redirects the edges
        self.operands = [(x, was, was.was_written(x)) for x, was in operands]
        self.settings: dict[tuple[int, str], tuple[dict[str, Any], Any]] = {}  # those that have changed since
        _pending[id(self)] = self

    def release(self) -> None:
        self.rerun, self.operands, self.settings = None, [], {}
        _pending.pop(id(self), None)

    @contextlib.contextmanager
    def _settings_as_they_were(self) -> Iterator[None]:
        changed = [(held, name, old, held[name]) for (_, name), (held, old) in self.settings.items() if name in held]
        try:
            for held, name, old, _ in changed:
                held[name] = old
            yield
        finally:
            for held, name, _, current in changed:
                held[name] = current

    @contextlib.contextmanager
    def _operands_as_they_were(self) -> Iterator[None]:
        """Restores the operands for a second run. Written ones get scratch copies, so that each write counts once."""
        old = []
        for x, was, is_written in self.operands:
            before = tape.restore(was.saved, was.edge, self.name)
            if is_written or before.buffer is not x.buffer or tape.edges_of([x])[0] != was.edge:
                old.append((x, ops.copy.run((before,), {}) if is_written else before))
        current = [(x, [getattr(x, field) for field in _FIELDS]) for x, _ in old]
        try:
            for x, before in old:
                for field in _FIELDS:
                    setattr(x, field, getattr(before, field))
            yield
        finally:
            for x, values in current:
                for field, value in zip(_FIELDS, values):
                    setattr(x, field, value)

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        if self.rerun is None:
            raise tape.released_error(self.name)
        create, start = state.grad_enabled, tape.next_sequence()
        with self._operands_as_they_were(), self._settings_as_they_were(), grad_mode(True):
            outputs = self.rerun()
        steps, exits = _steps_since(start, outputs)
        ends = {edge: new_tensor(None, edge[0].specs[edge[1]]) for edge in self.sources}
        is_alike = tuple([out.spec for out in outputs]) == tuple(self.specs)
        if not is_alike or any(edge not in ends and not isinstance(edge[0], tape.Leaf) for edge in exits):
            raise RuntimeError(
                "recompute: the function used or gave other tensors when it ran again for the backward pass; "
                "pass the tensors that change between calls as arguments"
            )
        for end in ends.values():
            _Exit().attach([end])
        for step in steps:
            step.edges = [ends[edge].edge if edge in ends else edge for edge in step.edges]
        pairs = [(out, grad) for out, grad in zip(outputs, grads) if grad is not None]
        wanted = [end for end, needed in zip(ends.values(), needs) if needed]
        found = iter(gradients([x for x, _ in pairs], [x for _, x in pairs], wanted, retain=create, create=create))
        for end, edge in zip(ends.values(), self.edges):
            end.edge[0].edges = [edge]  # type: ignore[index]  # for gradients of a higher order
        return [next(found) if needed else None for needed in needs]


def _alias_on_tape(tensor: Tensor) -> Tensor:
    alias = tensor.alias()
    alias.tracked, alias.edge = tensor.tracked, tape.edges_of([tensor])[0]
    return alias


def without_saving(
    function: Callable[[], Sequence[Tensor]], arguments: Sequence[Tensor], keep_draws: bool = True
) -> list[Tensor]:
    """The tensors that `function` gives. The tape keeps only the tensors that it reads from outside.

    Its tape is kept where a second run could not stand for the first: if it writes to a tensor from outside that
    has a gradient, or retains a gradient.
    """
    filters = state.filters if _notice in state.filters else (*state.filters, _notice)
    draws, start = rng.default_generator.snapshot(), tape.next_sequence()
    noted: dict[int, _Operand] = {}
    enclosing, _watching.operands = _watching.operands, (*_watching.operands, noted)
    try:
        note_operands(arguments)
        with routed(state.recorder, filters):
            results = list(function())
    finally:
        _watching.operands = enclosing
    steps, sources = _steps_since(start, results)
    if not steps or any(step.keepers for step in steps):
        return results
    # A result that outlives this list is one that other code holds. It stays as it is, on its own tape.
    originals, outputs = [weakref.ref(x) for x in results], [_alias_on_tape(x) for x in results]
    del results
    outputs = [alias if (original := alive()) is None else original for alias, alive in zip(outputs, originals)]
    positions = [at for at, alive in enumerate(originals) if alive() is None and outputs[at].tracked]
    operands = [(x, was) for was in noted.values() if (x := was.tensor()) is not None]
    if any(was.was_written(x) and x.tracked for x, was in operands):
        return outputs

    def rerun() -> Sequence[Tensor]:
        repeating = rng.default_generator.rewound(draws) if keep_draws else contextlib.nullcontext()
        with repeating, routed(state.recorder, filters):
            again = function()
        return [again[at] for at in positions if at < len(again)]

    _RerunNode(rerun, sources, operands).attach([outputs[at] for at in positions])
    return outputs
