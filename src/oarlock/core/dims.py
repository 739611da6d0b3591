"""Sizes that are unknown until a graph runs.

A `Dim` is an int or an `Expr`: a polynomial over symbols and a few opaque functions, kept in a normal form so
that `==` proves two sizes equal. Unequal expressions may still have equal values; `differ` proves the opposite.

While a graph is compiled, its sizes are ints or `SymInt`s, which have values. Those count as known.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

import numpy as np

from oarlock.core.symbolic.integers import SymInt

_serials = itertools.count()
_MAX_SHOWN_DEPTH = 3


class UnknownSizeError(TypeError):
    """Python needed the value of a size that is known only when the graph runs."""


@dataclass(frozen=True)
class Symbol:
    serial: int

    def __repr__(self) -> str:
        return f"s{self.serial}"


@dataclass(frozen=True)
class Call:
    """A function of sizes that is no polynomial; `function` is a key of `FUNCTIONS`."""

    function: str
    arguments: tuple[Dim, ...]

    def __repr__(self) -> str:
        nested = any(isinstance(size, Expr) and size.depth > _MAX_SHOWN_DEPTH for size in self.arguments)
        return f"{self.function}(...)" if nested else f"{self.function}{self.arguments}"


Monomial: TypeAlias = frozenset[tuple[Symbol | Call, int]]  # factors with their powers
Bindings: TypeAlias = Mapping[Symbol, "Dim"]
_ONE: Monomial = frozenset()


# Takes an operator's name and two operands whose result is no size, as in `n / 2`. `ops.numbers` registers it.
_other_arithmetic: Callable[[str, Any, Any], Any] = lambda name, left, right: NotImplemented  # noqa: E731


def register_other_arithmetic(function: Callable[[str, Any, Any], Any]) -> None:
    global _other_arithmetic
    _other_arithmetic = function


def _arithmetic(
    name: str, function: Callable[[Dim, Dim], Dim] | None = None
) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """An operator's method and its reflected method. `function` is its rule for two sizes, if that gives a size."""

    def method(left: Any, right: Any) -> Any:
        if function is None or not (is_dim(left) and is_dim(right)):
            return _other_arithmetic(name, left, right)
        return function(*(side if isinstance(side, Expr) else int(side) for side in (left, right)))

    return method, lambda right, left: method(left, right)


def _terms(dim: Dim) -> dict[Monomial, int]:
    return dim.terms if isinstance(dim, Expr) else {_ONE: dim} if dim else {}


def _polynomial(terms: Mapping[Monomial, int]) -> Dim:
    kept = {monomial: factor for monomial, factor in terms.items() if factor}
    return Expr(kept) if kept.keys() - {_ONE} else kept.get(_ONE, 0)


def _atom(atom: Symbol | Call) -> Expr:
    return Expr({frozenset({(atom, 1)}): 1})


@functools.lru_cache(4096)
def call(function: str, *arguments: Dim) -> Expr:
    """Equal calls are one object, so that comparing two sizes need not descend into them."""
    return _atom(Call(function, arguments))


def _add(left: Dim, right: Dim) -> Dim:
    terms = Counter(_terms(left))
    terms.update(_terms(right))
    return _polynomial(terms)


def _multiply(left: Dim, right: Dim) -> Dim:
    terms: Counter[Monomial] = Counter()
    for (first, a), (second, b) in itertools.product(_terms(left).items(), _terms(right).items()):
        terms[frozenset((Counter(dict(first)) + Counter(dict(second))).items())] += a * b
    return _polynomial(terms)


def _floor_divide(left: Dim, right: Dim) -> Dim:
    """Divides out the terms that `right` goes into, and leaves the rest as a call."""
    if isinstance(right, int) and (isinstance(left, int) or right == 0):
        return (left if isinstance(left, int) else 1) // right
    (lead, factor), *others = _terms(right).items()
    quotient: Dim = 0
    for monomial, coefficient in _terms(left).items():
        powers, needed = Counter(dict(monomial)), Counter(dict(lead))
        if coefficient % factor == 0 and powers >= needed:
            term = _polynomial({frozenset((powers - needed).items()): coefficient // factor})
            if not others or _terms(term * right).items() <= _terms(left - quotient * right).items():
                quotient += term
    rest = left - quotient * right
    if isinstance(rest, int) and (rest == 0 or isinstance(right, int)):
        return quotient + (rest and rest // right)
    return quotient + call("floordiv", rest, right)


class Expr:
    """A size that depends on at least one symbol.

    A deep network's sizes use their parts many times over, so nothing may walk one as if it were a tree.
    """

    __array_ufunc__ = None  # so that a NumPy integer on the left defers to us

    def __init__(self, terms: dict[Monomial, int]) -> None:
        self.terms = terms
        self._hash = hash(frozenset(terms.items()))
        atoms = [atom for monomial in terms for atom, _ in monomial]
        parts = [size for atom in atoms if isinstance(atom, Call) for size in atom.arguments if isinstance(size, Expr)]
        own = [atom for atom in atoms if isinstance(atom, Symbol)]
        self.symbols: tuple[Symbol, ...] = tuple(dict.fromkeys(itertools.chain(own, *[x.symbols for x in parts])))
        self.depth: int = max([part.depth + 1 for part in parts], default=0)
        self.latest: tuple[Any, Dim] = None, 0  # what its symbols were last replaced by, and the result

    __add__, __radd__ = _arithmetic("add", _add)
    __sub__, __rsub__ = _arithmetic("sub", lambda left, right: _add(left, _multiply(right, -1)))
    __mul__, __rmul__ = _arithmetic("mul", _multiply)
    __floordiv__, __rfloordiv__ = _arithmetic("floordiv", _floor_divide)
    __mod__, __rmod__ = _arithmetic("mod", lambda left, right: left - left // right * right)
    __truediv__, __rtruediv__ = _arithmetic("truediv")
    __pow__, __rpow__ = _arithmetic("pow")

    def __neg__(self) -> Dim:
        return _multiply(self, -1)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self.terms == other.terms if isinstance(other, Expr) else NotImplemented

    def _unknown(self, *_: Any) -> NoReturn:
        raise UnknownSizeError(f"the size {self} is known only when the graph runs, and Python needs its value now")

    __index__ = __float__ = __bool__ = __lt__ = __le__ = __gt__ = __ge__ = _unknown

    def __repr__(self) -> str:
        parts = []
        for monomial, factor in self.terms.items():
            factors = sorted(repr(atom) for atom, power in monomial for _ in range(power))
            parts.append("*".join([str(factor)] * (factor != 1 or not factors) + factors))
        return " + ".join(parts)


Dim: TypeAlias = int | Expr
Dims: TypeAlias = tuple[Any, ...]  # of Dim; most code sees only ints, and would drown in casts


def is_dim(thing: object) -> bool:
    return isinstance(thing, int | Expr | np.integer)


def unknown() -> Expr:
    """A new symbol."""
    return _atom(Symbol(next(_serials)))


def as_symbol(dim: Dim) -> Symbol | None:
    """The symbol that `dim` is, if it is nothing more."""
    if not isinstance(dim, Expr) or dim.depth or len(dim.symbols) != 1:
        return None
    return dim.symbols[0] if dim.terms == {frozenset({(dim.symbols[0], 1)}): 1} else None


def of_symbol(symbol: Symbol) -> Expr:
    return _atom(symbol)


def all_known(*dims: Dim) -> bool:
    return Expr not in map(type, dims)


def differ(left: Dim, right: Dim) -> bool:
    """Whether two sizes are unequal for every value of their symbols."""
    if all_known(left, right):
        return bool(left != right)
    gap = left - right
    return isinstance(gap, int) and gap != 0


def less(left: Dim, right: Dim) -> bool:
    """Whether `left` is below `right` for every value of their symbols."""
    if all_known(left, right):
        return bool(left < right)
    gap = right - left
    return isinstance(gap, int) and gap > 0


def if_negative(test: Dim, negative: Dim, otherwise: Dim) -> Dim:
    if all_known(test) or negative == otherwise:
        return negative if less(test, 0) else otherwise
    return call("if_negative", test, negative, otherwise)


def maximum(left: Dim, right: Dim) -> Dim:
    return if_negative(left - right, right, left)


def minimum(left: Dim, right: Dim) -> Dim:
    return if_negative(left - right, left, right)


def broadcast(left: Dim, right: Dim) -> Dim:
    """The size that two sizes broadcast to, given that they do."""
    if left == right or right == 1:
        return left
    if left == 1 or all_known(right):
        return right
    return left if all_known(left) else call("broadcast", left, right)


FUNCTIONS: dict[str, Callable[..., Dim]] = {
    "floordiv": operator.floordiv,
    "if_negative": if_negative,
    "broadcast": broadcast,
}


def symbols_in(thing: Any) -> Iterator[Symbol]:
    """The symbols in a size, or in nested tuples that hold sizes."""
    if isinstance(thing, Expr):
        yield from thing.symbols
    elif type(thing) is tuple:
        for part in thing:
            if part.__class__ is not int:
                yield from symbols_in(part)


def _is_same_binding(a: Any, b: Any) -> bool:
    return a is b or (a.__class__ is b.__class__ and not isinstance(a, SymInt) and a == b)


def substitute(thing: Any, bindings: Bindings) -> Any:
    """A size, or nested tuples that hold sizes, with the bound symbols replaced."""
    if type(thing) is tuple:
        return tuple([part if part.__class__ is int else substitute(part, bindings) for part in thing])
    if not isinstance(thing, Expr):
        return thing
    given = [bindings.get(symbol) for symbol in thing.symbols]
    before, total = thing.latest
    if before is not None and all(map(_is_same_binding, given, before)):
        return total
    total = 0
    for monomial, factor in thing.terms.items():
        term: Dim = factor
        for atom, power in monomial:
            if isinstance(atom, Call):
                value = FUNCTIONS[atom.function](*substitute(atom.arguments, bindings))
            else:
                value = bindings[atom] if atom in bindings else _atom(atom)
            for _ in range(power):
                term *= value
        total += term
    thing.latest = given, total
    return total
