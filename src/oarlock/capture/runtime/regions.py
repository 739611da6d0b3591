"""Records the paths of a branch or a loop that depends on a tensor, and what they leave in variables and objects."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any

from oarlock import ops
from oarlock.capture import trees
from oarlock.capture.runtime import merging
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.capture.runtime.merging import Hole, Unmerged
from oarlock.capture.runtime.slots import MISSING, Journal, Slot, Variable
from oarlock.capture.statistics import users_line
from oarlock.core import dims
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Builder
from oarlock.runtime import control

_MAX_PASSES = 12
Values = dict[Any, Any]  # by a slot's key


class Region:
    """`variables` are restored between paths, and those of them that are `live` are merged. So is every other slot
    that the code touches. `unmerged` receives the problem of each variable that is left unset."""

    def __init__(self, variables: Sequence[Variable], live: Collection[str], unmerged: dict[str, str]) -> None:
        self.line = users_line()
        self.outer = state.recorder
        self.builder = Builder()
        self.journal = Journal()
        for variable in variables:
            self.journal.note(variable)
        self.dead = {variable.key for variable in variables if variable.name not in live}
        self.own = {variable.key for variable in variables}
        self.unmerged = unmerged
        self._journals: list[Journal] = state.conversion.journals if state.conversion else []

    def enter(self) -> None:
        self.builder = Builder()
        self._journals.append(self.journal)
        state.reroute(self.builder, state.filters)

    def leave(self) -> Values:
        """Ends one path, undoes it, and gives what it had left in the slots."""
        if state.recorder is not self.builder:
            raise ConversionError("an exception from code that depends on a tensor cannot be caught", self.line)
        self.abandon()
        values = {key: slot.get() for key, (slot, _) in self.journal.entries.items() if key not in self.dead}
        self.journal.undo()
        return values

    def abandon(self) -> None:
        if self.journal in self._journals:
            del self._journals[self._journals.index(self.journal) :]
        state.reroute(self.outer, state.filters)

    def slots(self) -> list[tuple[Any, Slot, Any]]:
        return [(key, slot, before) for key, (slot, before) in self.journal.entries.items() if key not in self.dead]

    def forget_dead(self) -> None:
        """Unsets the variables that nothing reads any more, so that their old values don't count as aliases."""
        for key in self.dead:
            self.journal.entries[key][0].set(MISSING)

    def assign(self, slot: Slot, value: Any) -> None:
        if isinstance(slot, Variable) and isinstance(value, Unmerged) and slot.name.isidentifier():
            self.unmerged[slot.name], value = f"{value.problem} (the code at {self.line})", MISSING
        if value is not slot.get():
            slot.set(value)


def _known_outside(*builders: Builder, changing: Collection[dims.Symbol] = ()) -> Callable[[Any], bool]:
    """Tells the sizes that have a meaning outside a region. `changing` are those that a loop's rounds change."""
    inner = {symbol for builder in builders for node in builder.nodes for symbol in node.binds}
    inner.update(changing)
    return lambda size: inner.isdisjoint(dims.symbols_in(size))


def _note_aliases(sources: Sequence[Tensor], results: Sequence[Tensor]) -> None:
    for source, result in zip(sources, results) if state.conversion is not None else ():
        state.conversion.aliases.note(result, source)


class BranchRegion(Region):
    def __init__(self, test: Tensor, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.test = test
        self.paths: list[tuple[Builder, Values]] = []
        self.lenient = False
        self.enter()

    def end_path(self, *, jumped: bool = False, keep: Collection[Any] | None = None) -> None:
        """After a jump, a path need not set every variable. With `keep`, no other variable matters on it."""
        values = self.leave()
        if keep is not None:
            values |= {key: MISSING for key in self.own if key not in keep}
        self.lenient |= jumped
        self.paths.append((self.builder, values))

    def close(self, optional: Collection[Any] = ()) -> None:
        """A path may always leave the `optional` variables unset."""
        builders = [builder for builder, _ in self.paths]
        patterns, tensors = [], ([], [])  # type: ignore[var-annotated]
        is_usable = _known_outside(*builders)
        for key, slot, before in self.slots():
            sides = [values.get(key, before) for _, values in self.paths]
            pattern = merging.join(*sides, lenient=(self.lenient and key in self.own) or key in optional)  # type: ignore[misc]
            patterns.append((slot, pattern))
            for builder, side, found in zip(builders, sides, tensors):
                with builder.active():
                    found += merging.fillings(pattern, side, is_usable)
        results = control.merge_branches(self.test, builders, tensors)
        for found in tensors:
            _note_aliases(found, results)
        supply = iter(results)
        for slot, pattern in patterns:
            self.assign(slot, merging.build(pattern, supply))
        self.forget_dead()


class LoopRegion(Region):
    """Records the body again until it knows which slots change, and how. `test` holds whether to go on."""

    def __init__(self, test: Variable, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.test = test
        self.patterns: Values = {test.key: Hole((), test.get().dtype)}
        self.passes = 0
        self.written: dict[int, Any] = {}  # the tensors from outside that the body changes in place, by id
        self.left: Values = {}  # by the last pass
        self._begin()

    def _carried(self) -> list[tuple[Any, Slot, Any]]:
        """The test comes first."""
        return sorted(
            [entry for entry in self.slots() if entry[0] in self.patterns], key=lambda e: e[0] != self.test.key
        )

    def _begin(self) -> None:
        self.enter()
        self.builder.varying = set(self.written)
        self.changing: set[dims.Symbol] = set()
        for key, slot, before in self._carried():
            holes = merging.holes(self.patterns[key])
            specs = [spec for hole in holes for spec in hole.inputs()]
            fixed = set(dims.symbols_in(tuple([hole.dims for hole in holes])))
            self.changing |= set(dims.symbols_in(tuple([spec.dims for spec in specs]))) - fixed
            # Copies, since the body may change them in place, which a tracked leaf would refuse.
            tensors = [ops.copy(self.builder.input(spec, tracked=True)) for spec in specs]
            for earlier in (before, self.left.get(key)):
                _note_aliases([leaf for leaf in trees.leaves(earlier) if isinstance(leaf, Tensor)], tensors)
            self.assign(slot, merging.build(self.patterns[key], iter(tensors)))

    def _joined(self, key: Any, before: Any, after: Any) -> Any:
        """The pattern that also covers what this pass left."""
        known = _known_outside(self.builder, changing=self.changing)
        pattern = merging.join(self.patterns.get(key, before), after, lenient=True)
        if not merging.holes(pattern):
            return pattern

        def outside(leaf: Any) -> Any:
            if not isinstance(leaf, Hole):
                return leaf
            sizes = tuple([size if size is not None and known(size) else None for size in leaf.dims])
            return Hole(sizes, leaf.dtype, leaf.is_number, leaf.is_list)

        return trees.mapped(outside, pattern)

    def starts_from_none(self) -> bool:
        """Whether the first pass has put a tensor where None was, as in `state = x if state is None else ...`."""
        return not self.passes and any(
            before is None and any(isinstance(leaf, Tensor) for leaf in trees.leaves(slot.get()))
            for _, slot, before in self.slots()
        )

    def end_pass(self) -> bool:
        """Closes the loop, or begins another pass and says so."""
        values, settled = self.leave(), self.builder.written.keys() <= self.written.keys()
        self.written |= self.builder.written
        for key, _, before in self.slots():
            old, new = self.patterns.get(key, before), self._joined(key, before, values[key])
            if not _are_alike(old, new):
                self.patterns[key], settled = new, False
        self.passes, self.left = self.passes + 1, values
        if settled:
            self._close(values)
        elif self.passes < _MAX_PASSES:
            self._begin()
        else:
            raise ConversionError("the variables of this loop take another form in each round", self.line)
        return not settled

    def _close(self, values: Values) -> None:
        carried, known = self._carried(), _known_outside(self.builder, changing=self.changing)
        for _, slot, _ in carried:
            problems = [leaf for leaf in trees.leaves(self.patterns[slot.key]) if isinstance(leaf, Unmerged)]
            if problems and isinstance(slot, Variable):
                raise ConversionError(f"{slot.name} {problems[0].problem}", self.line)
        initial = [x for key, _, before in carried for x in merging.fillings(self.patterns[key], before, known)]
        with self.builder.active():
            finals = [x for key, _, _ in carried for x in merging.fillings(self.patterns[key], values[key], known)]
        testing = Builder()
        verdict, *_ = [testing.input(value.spec) for value in self.builder.inputs]
        results = control.close_loop(testing, verdict, self.builder, finals, initial)
        _note_aliases(initial, results)
        _note_aliases(finals, results)
        supply = iter(results)
        for key, slot, _ in carried:
            self.assign(slot, merging.build(self.patterns[key], supply))
        self.was_unset = {slot.name for _, slot, before in carried if before is MISSING}
        self.forget_dead()


def _are_alike(old: Any, new: Any) -> bool:
    parts, others = trees.children(old), trees.children(new)
    if parts is None or others is None:
        return merging.are_same(old, new)
    return parts.keys() == others.keys() and all(map(_are_alike, parts.values(), others.values()))
