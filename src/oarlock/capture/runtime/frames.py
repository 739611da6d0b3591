"""The control flow of one call of a converted function.

Outside regions a jump is Python's own. Inside one it sets `jump`, which merges as any variable does, and the
statements that it should skip run under a test of it.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Iterator
from typing import Any

from oarlock import ops
from oarlock.capture import trees
from oarlock.capture.runtime import logic, mutables, sequences
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.capture.runtime.merging import Unmerged
from oarlock.capture.runtime.regions import BranchRegion, LoopRegion, Region
from oarlock.capture.runtime.slots import MISSING, Variable, variables_of
from oarlock.core.tensor import Tensor
from oarlock.ops import numbers

RUNNING, CONTINUED, BROKEN, RETURNED, RAISED = range(5)
MAX_UNROLLED = 64  # a longer `range` that a tensor may end becomes a loop in the graph
MAX_GUARDED_ROUNDS = 2048  # of any other iterable that a tensor may end
Cells = Callable[[], Any]


class Frame:
    def __init__(self) -> None:
        self.jump, self.returned = Variable("the way out"), Variable("the returned value")
        self.jump.set(RUNNING)
        self.regions: list[Region] = []
        self.unmerged: dict[str, str] = {}

    def __enter__(self) -> Frame:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        left_open = self.regions[-1].line if self.regions else None
        while self.regions:
            logic.abandon(self.regions.pop())
        if left_open and error is None:
            raise ConversionError("an exception from code that depends on a tensor cannot be caught", left_open)
        if isinstance(error, NameError):
            for name, problem in self.unmerged.items():
                if repr(name) in str(error):
                    error.args = (f"the variable {name} {problem}",)
        self.returned.set(MISSING)

    @property
    def is_plain(self) -> bool:
        return not self.regions

    def scope(self, cells: Cells, live: Collection[str], *extra: Variable) -> tuple[Any, ...]:
        """What a region needs to know of the variables."""
        own = [self.jump, self.returned, *extra]
        return [*own, *variables_of(cells)], {*live, *(variable.name for variable in own)}, self.unmerged

    def branch(
        self, test: bool | Tensor, cells: Cells, live: Collection[str], skips: bool = False, leaves: bool = False
    ) -> Any:
        if isinstance(test, Tensor):
            return _TensorBranch(self, BranchRegion(test, *self.scope(cells, live)), skips, leaves)
        return _THEN if test else _OTHERWISE

    def is_running(self) -> bool | Tensor:
        return self.jump.get() == RUNNING

    def unless_jumped(self, cells: Cells, live: Collection[str], leaves: bool = False) -> Any:
        return self.branch(self.is_running(), cells, live, skips=True, leaves=leaves)

    @contextlib.contextmanager
    def regardless_of_jumps(self) -> Iterator[None]:
        """A `finally` block, which runs while a jump is under way."""
        pending = self.jump.get()
        self.jump.set(RUNNING)
        yield
        self.jump.set(logic.choose(self.is_running(), lambda: pending, self.jump.get))

    def loop(self, cells: Cells, live: Collection[str], after: Collection[str]) -> Loop:
        return Loop(self, cells, live, after)

    def loop_over(self, items: Any, cells: Cells, live: Collection[str], after: Collection[str]) -> ForLoop:
        return ForLoop(self, items, cells, live, after)

    def returns(self, value: Any) -> bool:
        self.returned.set(value)
        if self.regions:
            self.jump.set(RETURNED)
        return not self.regions

    def result(self) -> Any:
        value = self.returned.get()
        for leaf in trees.leaves(value) if self.jump.get() is not RUNNING else ():
            if isinstance(leaf, Unmerged):
                raise ConversionError(f"the returned value {leaf.problem}")
        return None if value is MISSING else value

    def raise_later(self, error: Any) -> None:
        logic.raise_when_run(error)
        self.jump.set(RAISED)

    def yielding(self, value: Any) -> Any:
        if self.regions:
            raise ConversionError("a generator cannot yield in code that depends on a tensor; append to a list")
        return value


class _PlainBranch:
    def __init__(self, taken: bool) -> None:
        self.then, self.otherwise, self.end = lambda: taken, lambda: not taken, lambda: None


_THEN, _OTHERWISE = _PlainBranch(True), _PlainBranch(False)


class _TensorBranch:
    """With `skips`, the second path is the one on which a jump is under way. With `leaves`, out of the function."""

    def __init__(self, frame: Frame, region: BranchRegion, skips: bool, leaves: bool) -> None:
        self.frame, self.region, self.skips, self.leaves = frame, region, skips, leaves
        frame.regions.append(region)

    def then(self) -> bool:
        if self.skips:
            self.frame.jump.set(RUNNING)
        return True

    def _end_path(self, jumped: bool) -> None:
        frame, jump = self.frame, self.frame.jump.get()
        keep: Any = (frame.jump.key, frame.returned.key) if jumped and self.leaves else None
        if not isinstance(jump, Tensor):
            jumped |= jump != RUNNING
            keep = {RETURNED: (frame.jump.key, frame.returned.key), RAISED: ()}.get(jump)
        self.region.end_path(jumped=jumped, keep=keep)

    def otherwise(self) -> bool:
        self._end_path(False)
        self.region.enter()
        return True

    def end(self) -> None:
        frame = self.frame
        self._end_path(self.skips)
        frame.regions.pop()
        self.region.close(optional=(frame.returned.key,))
        if frame.jump.get() is MISSING:
            frame.jump.set(RAISED)


class Loop:
    def __init__(self, frame: Frame, cells: Cells, live: Collection[str], after: Collection[str]) -> None:
        self.frame, self.after = frame, after
        self.test, self.index = Variable("the loop's test"), Variable("the loop's count")
        self.index.set(0)
        self.scope = lambda: frame.scope(cells, live, self.test, self.index)
        self.depth = len(frame.regions)
        self.region: LoopRegion | None = None
        self.ways_out: set[int] = set()

    def _jumps(self, way: int) -> bool:
        plain = len(self.frame.regions) == self.depth
        self.ways_out.add(way)
        self.frame.jump.set(way)
        return plain

    def breaks(self) -> bool:
        return self._jumps(BROKEN)

    def continues(self) -> bool:
        return self._jumps(CONTINUED)

    def _land(self, way: int) -> None:
        """Ends the jumps that lead here."""
        jump = self.frame.jump.get()
        if way in self.ways_out and isinstance(jump, Tensor):
            alone = self.frame.returned.get() is MISSING and (way == BROKEN or BROKEN not in self.ways_out)
            self.frame.jump.set(RUNNING if alone else ops.where(jump == way, RUNNING, jump))
        elif way in self.ways_out and jump == way:
            self.frame.jump.set(RUNNING)

    def proceeds(self, test: Callable[[], bool | Tensor]) -> bool:
        """Whether the body is to run: as a round of a Python loop, or to be recorded."""
        self._land(CONTINUED)
        going = logic.both(self.frame.is_running(), test)
        if self.region is None and not isinstance(going, Tensor):
            return going
        self.test.set(going)
        if self.region is None:
            self.first_test = going
            self.region = LoopRegion(self.test, *self.scope())
            self.frame.regions.append(self.region)
        elif self.region.starts_from_none():
            self._take_one_round_outside(self.frame.regions.pop())
        elif not self.region.end_pass():
            self._closed(self.frame.regions.pop())
            return False
        self.frame.jump.set(RUNNING)
        return True

    def _take_one_round_outside(self, region: Region) -> None:
        """A graph can't carry None, so the loop begins with its second round, and the first one has to happen."""
        region.leave()
        self.region = None
        problem = f"the loop at {region.line} did not run, so a variable would stay None; start it as a tensor"
        logic.raise_when_run(ValueError(problem), ops.bitwise_not(self.first_test))

    def _closed(self, region: Any) -> None:
        for name in sorted(region.was_unset.intersection(self.after))[:1]:
            problem = f"the variable {name} is set only in the loop at {region.line}, which did not run"
            logic.raise_when_run(UnboundLocalError(problem), ops.bitwise_not(self.first_test))

    def finish(self) -> bool | Tensor:
        """Whether the loop ran out, as its `else` asks."""
        self._land(CONTINUED)
        ran_out = self.frame.is_running()
        self._land(BROKEN)
        self.__dict__.clear()  # which closes a generator that was left early
        return ran_out


class ForLoop(Loop):
    def __init__(self, frame: Frame, items: Any, *scope: Any) -> None:
        super().__init__(frame, *scope)
        self.items, self.taken, self.guarded_rounds = items, 0, 0
        self.counted = sequences.counted(items)
        mutables.advancing(items)
        self.iterator = iter(items) if self.counted is None else None

    def advances(self) -> bool:
        self._land(CONTINUED)
        running = self.frame.is_running()
        if isinstance(running, Tensor) and self.counted is None:
            self._limit_unrolling()
        if (counted := self.counted) is not None:
            return self.proceeds(lambda: logic.truth(logic.compare(("lt",), self.index.get(), counted.length)))
        if running is False:
            return False
        self.current = next(self.iterator, MISSING)  # type: ignore[arg-type]
        self.taken += 1
        return self.current is not MISSING

    def _limit_unrolling(self) -> None:
        if isinstance(self.items, range) and len(rest := self.items[self.taken :]) > MAX_UNROLLED:
            self.counted = sequences.counting(rest.start, rest.stop, rest.step)
        self.guarded_rounds += 1
        if self.guarded_rounds > MAX_GUARDED_ROUNDS:
            raise ConversionError(f"a tensor may end this loop, which has over {MAX_GUARDED_ROUNDS} items; use `while`")

    def item(self) -> Any:
        if self.counted is None:
            return self.current
        index = self.index.get()
        if self.region is not None and not isinstance(index, Tensor):
            index = numbers.number(index)  # in the first pass too, so that no path goes unseen
        self.index.set(index + 1)
        return self.counted.item(index)
