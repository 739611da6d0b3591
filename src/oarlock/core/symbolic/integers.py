"""Symbolic integers: each has this call's value, and an expression in the sizes that a trace began with.

Code that was written for `int` works on them unchanged. Arithmetic builds expressions. Whatever needs an answer in
Python (`if`, `range`, an index) gets this call's, and leaves a *guard*: what was built holds for all sizes that pass
the guards. `minimum`, `maximum`, `select` and `&` decide without a guard.

They hash by identity, so a dict finds an equal expression but never a mere equal value.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

INPUT, ADD, MULTIPLY, DIVIDE, REMAINDER, MINIMUM, MAXIMUM, LESS, EQUAL, GCD, CHECK = range(11)
LARGEST = 2**63

Integer: TypeAlias = Any  # an int or a SymInt; most code sees only ints, and would drown in casts


def _operator(symbolic: Callable[[Any, Any], Any], plain: Callable[[Any, Any], Any], swap: bool = False) -> Any:
    """A method for integers. With any other number the size is fixed first."""

    def method(self: SymInt, other: Any) -> Any:
        if other.__class__ is not int:
            if isinstance(other, SymInt):
                other = other.value if other.low == other.high else other
            elif hasattr(other, "__index__") and not getattr(other, "ndim", 0) and not hasattr(other, "spec"):
                other = operator.index(other)
            elif isinstance(other, float) or hasattr(other, "__array_interface__"):
                return plain(other, int(self)) if swap else plain(int(self), other)
            else:
                return NotImplemented
        own = self.value if self.low == self.high else self
        function = plain if own.__class__ is other.__class__ is int else symbolic
        return function(other, own) if swap else function(own, other)

    return method


def _both_ways(symbolic: Callable[[Any, Any], Any], plain: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return _operator(symbolic, plain), _operator(symbolic, plain, swap=True)


def _fixing(plain: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return _both_ways(lambda a, b: plain(int(a), int(b)), plain)


def hint(x: Integer) -> int:
    """This call's value, with no guard: for choices that are right for every size, such as where a buffer lies."""
    return x.value if isinstance(x, SymInt) else x  # type: ignore[no-any-return]


def _bounds(x: Integer) -> tuple[int, int]:
    return (x, x) if x.__class__ is int else (x.low, x.high)


def _node(operation: int, a: Integer, b: Integer, low: int, high: int) -> Integer:
    """The one object for an expression, which lies in [low, high] whatever the sizes are."""
    if low == high:
        return bool(low) if operation in (LESS, EQUAL) else low
    trace = b.trace if a.__class__ is int else a.trace
    found = trace.known.get(key := (operation, a, b))
    if found is None:
        kind = SymBool if operation in (LESS, EQUAL) else SymInt
        found = trace.known[key] = kind(trace, operation, a, b, FUNCTIONS[operation](hint(a), hint(b)), low, high)
    return found.value if found.low == found.high else found


def _term(x: Integer) -> tuple[int, tuple[SymInt, ...]]:
    """`x` as a number times a product."""
    return (x, ()) if x.__class__ is int else x.term


def _product(scale: int, factors: Sequence[SymInt]) -> Integer:
    if not factors or not scale:
        return scale
    if scale == 1 and len(factors) == 1:
        return factors[0]
    a, b = (_product(1, factors), scale) if scale != 1 else (_product(1, factors[:-1]), factors[-1])
    if a.__class__ is int:
        return a * b
    corners = [p * q for p in _bounds(a) for q in _bounds(b)]
    result = _node(MULTIPLY, a, b, min(corners), max(corners))
    if result.__class__ is not int:
        result.term = scale, tuple(factors)
    return result


def _multiply(a: Integer, b: Integer) -> Integer:
    trace = b.trace if a.__class__ is int else a.trace
    found = trace.products.get((a, b))
    if found is None:
        (p, first), (q, second) = _term(a), _term(b)
        found = trace.products[a, b] = _product(p * q, sorted(first + second, key=_number))
    return found


_number = operator.attrgetter("number")


def _split(x: Integer) -> tuple[Integer, int]:
    """`x` as an expression plus a number."""
    if x.__class__ is int:
        return 0, x
    return (x.a, x.b) if x.operation == ADD and x.b.__class__ is int else (x, 0)


def _sum(a: Integer, b: Integer) -> Integer:
    if a.__class__ is int:
        a, b = b, a
    if b.__class__ is int:
        return a + b if a.__class__ is int else _node(ADD, a, b, a.low + b, a.high + b) if b else a
    (p, first), (q, second) = a.term, b.term
    if len(first) == len(second) and all(map(operator.is_, first, second)):
        return _product(p + q, first)
    return _node(ADD, *sorted((a, b), key=_number), a.low + b.low, a.high + b.high)  # type: ignore[call-arg]


def _add(a: Integer, b: Integer) -> Integer:
    (a, p), (b, q) = _split(a), _split(b)
    return _sum(_sum(a, b), p + q)


def _subtract(a: Integer, b: Integer) -> Integer:
    (a, p), (b, q) = _split(a), _split(b)
    return _sum(_sum(a, -b), p - q)


def _quotient(a: Integer, b: Integer) -> Integer | None:
    """`a / b`, if the factors of `b` are among those of `a`."""
    (p, rest), (q, factors) = _term(a), _term(b)
    if p % q:
        return None
    for factor in factors:
        at = next((at for at, other in enumerate(rest) if other is factor), None)
        if at is None:
            return None
        rest = rest[:at] + rest[at + 1 :]
    return _product(p // q, rest)


def _divide(a: Integer, b: Integer) -> Integer:
    if not b:
        raise ZeroDivisionError("a size cannot be divided by zero")
    if (exact := _quotient(a, b)) is not None:
        return exact
    (low, high), (least, most) = _bounds(a), _bounds(b)
    if least < 0:
        return _node(DIVIDE, a, b, -max(-low, high), max(-low, high))
    corners = [p // q for p in (low, high) for q in (least or 1, most)]
    return _node(DIVIDE, a, b, min(corners), max(corners))


def _remainder(a: Integer, b: Integer) -> Integer:
    if not b:
        raise ZeroDivisionError("a size cannot be divided by zero")
    least, most = _bounds(b)
    return 0 if _quotient(a, b) is not None else _node(REMAINDER, a, b, min(least + 1, 0), max(most - 1, 0))


def _gap(a: Integer, b: Integer) -> tuple[int, int]:
    """The bounds of `a - b`."""
    (first, p), (second, q) = _split(a), _split(b)
    if first is second:
        return p - q, p - q
    (low, high), (least, most) = _bounds(a), _bounds(b)
    return low - most, high - least


def _less(a: Integer, b: Integer) -> Integer:
    low, high = _gap(a, b)
    return _node(LESS, a, b, int(high < 0), int(low < 0))


def _equal(a: Integer, b: Integer) -> Integer:
    low, high = _gap(a, b)
    if a.__class__ is int or (b.__class__ is not int and b.number < a.number):
        a, b = b, a
    return _node(EQUAL, a, b, int(low == high == 0), int(low <= 0 <= high))


def negated(condition: Integer) -> Integer:
    """`not`, with no guard."""
    return condition == 0 if isinstance(condition, SymInt) else not condition


def _extreme(operation: int, a: Integer, b: Integer) -> Integer:
    a, b = plain_if_fixed(a), plain_if_fixed(b)
    function = min if operation == MINIMUM else max
    if a.__class__ is b.__class__ is int:
        return function(a, b)
    low, high = _gap(a, b)
    if high <= 0 or low >= 0:
        return a if (high <= 0) == (operation == MINIMUM) else b
    return _node(operation, a, b, *map(function, _bounds(a), _bounds(b)))  # type: ignore[call-arg]


def minimum(first: Integer, *others: Integer) -> Integer:
    for other in others:
        first = _extreme(MINIMUM, first, other)
    return first


def maximum(first: Integer, *others: Integer) -> Integer:
    for other in others:
        first = _extreme(MAXIMUM, first, other)
    return first


def gcd(a: Integer, b: Integer) -> Integer:
    """The greatest common divisor of two positive integers."""
    a, b = plain_if_fixed(a), plain_if_fixed(b)
    if a.__class__ is b.__class__ is int:
        return math.gcd(a, b)
    return _node(GCD, a, b, 1, min(_bounds(a)[1], _bounds(b)[1]))


def ceil_div(a: Integer, b: Integer) -> Integer:
    """`a / b` rounded up, for a positive `b`."""
    return a // b if isinstance(a, SymInt) and _quotient(a, plain_if_fixed(b)) is not None else (a + b - 1) // b


def round_up(a: Integer, multiple: Integer) -> Integer:
    return ceil_div(a, multiple) * multiple


def select(condition: Integer, if_true: Integer, if_false: Integer) -> Integer:
    """A conditional expression, whose condition is a comparison."""
    condition, if_true, if_false = map(plain_if_fixed, (condition, if_true, if_false))
    if condition.__class__ is int:
        return if_true if condition else if_false
    result = if_false + condition * (if_true - if_false)
    if isinstance(result, SymInt):
        (low, high), (least, most) = _bounds(if_true), _bounds(if_false)
        result.low, result.high = max(result.low, min(low, least)), min(result.high, max(high, most))
    return result


def _logical(extreme: Callable[..., Integer]) -> Callable[[Any, Any], Any]:
    """`&` or `|` of comparisons. Other integers have their bits fixed."""

    def function(a: Integer, b: Integer) -> Integer:
        if all(0 <= low <= high <= 1 for low, high in map(_bounds, (a, b))):
            return extreme(a, b)
        return int(a) & int(b) if extreme is minimum else int(a) | int(b)

    return function


class SymInt:
    """A symbolic integer: an expression in the sizes, with its value in this call.

    It is no subclass of `int`, or NumPy and `range` would take its value and leave no guard.
    """

    __slots__ = ("trace", "number", "operation", "a", "b", "value", "low", "high", "term")  # noqa: RUF023
    __array_ufunc__ = None  # so that a NumPy number on the left defers to us
    __hash__ = object.__hash__

    def __init__(self, trace: SizeTrace, operation: int, a: Any, b: Any, value: int, low: int, high: int) -> None:
        self.trace, self.number, self.operation, self.a, self.b = trace, len(trace.nodes), operation, a, b
        self.value, self.low, self.high = int(value), low, high
        self.term: tuple[int, tuple[SymInt, ...]] = 1, (self,)
        trace.nodes.append(self)

    __add__, __radd__ = _both_ways(_add, operator.add)
    __sub__, __rsub__ = _both_ways(_subtract, operator.sub)
    __mul__, __rmul__ = _both_ways(_multiply, operator.mul)
    __floordiv__, __rfloordiv__ = _both_ways(_divide, operator.floordiv)
    __mod__, __rmod__ = _both_ways(_remainder, operator.mod)
    __and__, __rand__ = _both_ways(_logical(minimum), operator.and_)
    __or__, __ror__ = _both_ways(_logical(maximum), operator.or_)
    __truediv__, __rtruediv__ = _fixing(operator.truediv)
    __pow__, __rpow__ = _fixing(operator.pow)
    __divmod__, __rdivmod__ = _both_ways(lambda a, b: (a // b, a % b), divmod)
    __lt__ = _operator(_less, operator.lt)
    __gt__ = _operator(lambda a, b: _less(b, a), operator.gt)
    __le__ = _operator(lambda a, b: negated(_less(b, a)), operator.le)
    __ge__ = _operator(lambda a, b: negated(_less(a, b)), operator.ge)
    __eq__ = _operator(_equal, operator.eq)
    __ne__ = _operator(lambda a, b: negated(_equal(a, b)), operator.ne)

    def __neg__(self) -> Integer:
        return self * -1

    def __abs__(self) -> Integer:
        return self if self.low >= 0 else maximum(self, -self)

    def __index__(self) -> int:
        """Fixes the value, by a guard."""
        if self.low != self.high:
            self.low = self.high = self.value
            self.trace.guards.append(self)
            if self.operation == EQUAL and self.value and self.b.__class__ is int:
                self.a.__index__()
        return self.value

    __int__ = __index__

    def __float__(self) -> float:
        return float(int(self))

    def __bool__(self) -> bool:
        return self.low > 0 or bool(int(self) if self.low == 0 and self.high == 1 else self != 0)

    def __repr__(self) -> str:
        """A field that `Tape.text` can fill in, so that a label follows the sizes."""
        return str(self.value) if self.low == self.high else f"{{{self.number}}}"


class SymBool(SymInt):
    """The outcome of a comparison."""

    __slots__ = ()


def _check(value: int, wanted: int) -> int:
    if value != wanted:
        raise ArithmeticError("the sizes fail a guard")
    return value


FUNCTIONS: dict[int, Callable[[Any, Any], Any]] = {
    ADD: operator.add,
    MULTIPLY: operator.mul,
    DIVIDE: operator.floordiv,
    REMAINDER: operator.mod,
    MINIMUM: min,
    MAXIMUM: max,
    LESS: operator.lt,
    EQUAL: operator.eq,
    GCD: math.gcd,
    CHECK: _check,
}
_UNGUARDED: dict[int, Callable[..., Any]] = FUNCTIONS | {MINIMUM: minimum, MAXIMUM: maximum, GCD: gcd}


class SizeTrace:
    """The expressions and guards of one piece of work. One thread at a time may use it."""

    def __init__(self, values: Sequence[int]) -> None:
        self.nodes: list[SymInt] = []
        self.known: dict[Any, SymInt] = {}
        self.products: dict[Any, Integer] = {}
        self.guards: list[SymInt] = []  # each must have the value that it has now
        self.inputs = [SymInt(self, INPUT, None, None, value, -LARGEST, LARGEST) for value in values]
        self.is_closed = False  # its guards have been taken, so `same` must add none

    def symbol(self, number: int) -> Integer:
        """An input. Sizes of 0 and 1 mean too much to be anything else, so a symbol is at least 2."""
        x = self.inputs[number]
        if x.value < 2:
            return int(x)
        if x.low < 2:
            int(x < 2)
            x.low = 2
        return plain_if_fixed(x)

    def replay(self, values: Sequence[Integer]) -> list[Integer]:
        """What each expression, by its number, comes to for other inputs, which may be another trace's."""
        results: list[Integer] = []
        for x in self.nodes:
            if x.operation == INPUT:
                result = values[x.number]
            else:
                a, b = (y if y.__class__ is int else results[y.number] for y in (x.a, x.b))
                result = _UNGUARDED[x.operation](a, b)
            if x.low == x.high and result != x.value:
                raise RuntimeError("a graph was given sizes that it was not made for")
            results.append(plain_if_fixed(result))
        return results


def plain_if_fixed(x: Integer) -> Integer:
    """An `int`, unless `x` can vary."""
    if isinstance(x, SymInt):
        return x.value if x.low == x.high else x
    return x if x.__class__ is int else int(x)


def mapped(thing: Any, function: Callable[[Any], Any], kind: type = SymInt) -> Any:
    """`thing` with `function` of each symbolic integer in it, through tuples, lists and the values of dicts."""
    if isinstance(thing, tuple | list):
        parts = [x if x.__class__ is int else mapped(x, function, kind) for x in thing]
        if all(map(operator.is_, parts, thing)) and isinstance(thing, tuple):
            return thing
        return thing._make(parts) if hasattr(thing, "_make") else type(thing)(parts)
    if isinstance(thing, kind):
        return function(thing)
    if thing.__class__ is dict:
        return {name: mapped(x, function, kind) for name, x in thing.items()}
    return thing


def fixed(thing: Any) -> Any:
    """`thing` with this call's values, and a guard for each."""
    return mapped(thing, lambda x: bool(x) if x.__class__ is SymBool else int(x))


def varies(thing: Any) -> bool:
    """Whether an integer, or nested tuples of them, can be otherwise for other sizes."""
    if isinstance(thing, tuple | list):
        return any(x.__class__ is not int and varies(x) for x in thing)
    return isinstance(thing, SymInt) and thing.low != thing.high


def same(a: Any, b: Any) -> bool:
    """`a == b`, for integers or nested tuples, where False is always safe. Then it leaves no guard.

    So sizes that happen to meet in some later call need no new plan.
    """
    if a is b or a.__class__ is b.__class__ is int:
        return a is b or a == b
    pairs: list[tuple[Any, Any]] = []

    def look(a: Any, b: Any) -> bool:
        if a is b:
            return True
        if isinstance(a, SymInt) or isinstance(b, SymInt):
            pairs.append((a, b))
            return hint(a) == hint(b)
        if isinstance(a, tuple | list) and isinstance(b, tuple | list):
            return len(a) == len(b) and all(map(look, a, b))
        return bool(a == b)

    if not look(a, b):
        return False
    tests = [p == q for p, q in pairs]
    return not any(isinstance(test, SymInt) and test.trace.is_closed for test in tests) and all(tests)
