"""Truth, `and`, `or`, `not`, conditional expressions, comparisons and assertions."""

from __future__ import annotations

import copy
import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from oarlock import ops
from oarlock.capture.runtime import lists
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.capture.runtime.lists import is_symbolic
from oarlock.capture.runtime.merging import Unmerged, with_known_members
from oarlock.capture.runtime.regions import BranchRegion
from oarlock.capture.runtime.slots import Variable
from oarlock.capture.statistics import users_line
from oarlock.core import dims, dtypes
from oarlock.core.dims import Expr
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ops import numbers
from oarlock.ops.composite import arrays
from oarlock.runtime.callbacks import python_effect


def truth(thing: Any) -> bool | Tensor:
    """A bool, or a 0-d tensor of one where only the running graph can tell."""
    if arrays.has_rows(thing):
        thing = arrays.length(thing)
    if not is_symbolic(thing):
        return bool(with_known_members(thing))
    thing = numbers.exact(thing) if numbers.is_number(thing) else thing
    if dims.differ(thing.spec.size, 1):
        raise ValueError(f"{users_line()}: the truth of a {thing.spec} tensor is ambiguous; use any() or all()")
    return ops.copy(ops.reshape(ops.cast(thing, dtypes.bool_), ()))


def negation(test: bool | Tensor) -> bool | Tensor:
    return ops.bitwise_not(test) if isinstance(test, Tensor) else not test


def choose(test: bool | Tensor, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
    if not isinstance(test, Tensor):
        return then() if test else otherwise()
    result = Variable("the value of this expression")
    region = BranchRegion(test, [result], [result.name], {})
    try:
        result.set(then())
        region.end_path()
        region.enter()
        result.set(otherwise())
        region.end_path()
    except BaseException:
        abandon(region)
        raise
    region.close()
    if isinstance(value := result.get(), Unmerged):
        raise ConversionError(f"{result.name} {value.problem}")
    return value


def abandon(region: Any) -> None:
    """Leaves a region because of an exception, which must then end the whole trace."""
    region.abandon()
    region.journal.undo()
    if state.conversion is not None:
        state.conversion.escaped = region.line


def both(first: Any, second: Callable[[], Any]) -> Any:
    return choose(truth(first), second, lambda: first)


def either(first: Any, second: Callable[[], Any]) -> Any:
    return choose(truth(first), lambda: first, second)


class Choice:
    """Which branch of an `elif` chain is taken. Each test runs only if all those before it have failed."""

    def __init__(self, *tests: Callable[[], bool | Tensor]) -> None:
        self.otherwise = len(tests)  # the number of the `else`
        self.possible = {self.otherwise}
        self.taken: Any = self.otherwise
        for at, test in enumerate(tests):
            if self.otherwise in self.possible:
                self.taken = choose(
                    self.taken == self.otherwise, functools.partial(self._try, at, test), lambda: self.taken
                )

    def _try(self, at: int, test: Callable[[], bool | Tensor]) -> Any:
        holds = test()
        if holds is False:
            return self.otherwise
        self.possible.add(at)
        if holds is True:
            self.possible.remove(self.otherwise)
            return at
        return numbers.number(ops.where(holds, numbers.exact(at), self.otherwise))

    def is_below(self, start: int, middle: int, stop: int) -> bool | Tensor:
        """Whether the branch comes before `middle`, given that it is from `start` up to `stop`."""
        sides = {at < middle for at in self.possible if start <= at < stop}
        return sides.pop() if len(sides) == 1 else self.taken < middle


def _holds_sizes(thing: Any) -> bool:
    return isinstance(thing, list | tuple) and any(isinstance(part, Expr) for part in thing)


def _all(tests: Sequence[bool | Tensor]) -> bool | Tensor:
    open_tests = [test for test in tests if isinstance(test, Tensor)]
    if any(test is False for test in tests) or not open_tests:
        return not any(test is False for test in tests)
    return functools.reduce(ops.bitwise_and, open_tests)


def _compared(name: str, left: Any, right: Any) -> Any:
    for side in (left, right):
        if isinstance(side, Unmerged):
            side.refuse()
    if name in ("in", "not_in"):
        if arrays.has_rows(right):
            lists.refuse_use()
        with_known_members([dict.get(right, left)] if isinstance(right, dict) else right)
        if isinstance(right, list | tuple | set) and any(map(is_symbolic, (left, *right))):
            absent = _all([truth(_compared("ne", left, member)) for member in right])
            return negation(absent) if name == "in" else absent
        return (left in right) == (name == "in")
    if name in ("eq", "ne") and (_holds_sizes(left) or _holds_sizes(right)) and isinstance(right, list | tuple):
        same = len(left) == len(right) and _all([truth(_compared("eq", a, b)) for a, b in zip(left, right)])
        return same if name == "eq" else negation(same)
    if name not in ("is_", "is_not") and isinstance(left, Expr) + isinstance(right, Expr):
        if dims.is_dim(left) and dims.is_dim(right) and isinstance(gap := left - right, int):
            left, right = gap, 0
        elif isinstance(left, Expr | int | float) and isinstance(right, Expr | int | float):
            left, right = lists.as_tensor(left), lists.as_tensor(right)
    return getattr(operator, name)(left, right)


def compare(names: Sequence[str], left: Any, right: Any, *later: Callable[[], Any]) -> Any:
    result = _compared(names[0], left, right)
    return both(result, lambda: compare(names[1:], right, later[0](), *later[1:])) if later else result


def raise_when_run(error: Any, test: Tensor | None = None) -> None:
    """Makes the graph raise the user's exception when it gets here, if `test` holds then."""
    if state.conversion is not None and state.conversion.handlers:
        raise ConversionError("an exception that depends on a tensor cannot be raised inside a `try`; use an `if`")
    error, line = error() if isinstance(error, type) else error, users_line()

    def check(*tests: Tensor) -> None:
        if all(test.array() for test in tests):
            raised = copy.copy(error)
            raised.__notes__ = [f"raised at {line}, in a function that to_static has converted"]
            raise raised

    python_effect(*([] if test is None else [test]), function=check)


def fails(test: bool | Tensor, error: Callable[[], Any]) -> bool:
    """Whether to raise now. A test that depends on a tensor becomes a step of the graph."""
    if isinstance(test, Tensor):
        raise_when_run(error(), test)
        return False
    return test
