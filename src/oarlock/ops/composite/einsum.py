"""Einstein's notation, as transposes and matrix products."""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.dims import Dim
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import arranging, indexing

_TERM = re.compile(r"([a-zA-Z]*)(\.\.\.)?([a-zA-Z]*)")


class EquationError(ValueError, AssertionError):
    """Paddle raises one base or the other."""


class _Term(NamedTuple):
    tensor: Tensor
    labels: list[str]  # a letter for each axis, or a number for one under the ellipsis, counted from the end

    def arranged(self, *groups: Sequence[str]) -> Tensor:
        """One axis for each group of labels."""
        order = [self.labels.index(label) for group in groups for label in group]
        x = self.tensor if order == sorted(order) else ops.transpose(self.tensor, order)
        dims = tuple([math.prod(map(self.size, group)) for group in groups])
        return x if dims == x.dims else ops.reshape(x, dims)

    def size(self, label: str) -> Dim:
        return self.tensor.dims[self.labels.index(label)]


def _labels(text: str, ndim: int | None, spare: int = 0) -> list[str]:
    found = _TERM.fullmatch(text)
    if found is None:
        raise EquationError(f"einsum: {text!r} is not letters with at most one ellipsis")
    before, ellipsis, after = found.groups()
    spare = spare if ndim is None else ndim - len(before) - len(after)
    if ndim is not None and (spare < 0 or (spare and not ellipsis)):
        raise EquationError(f"einsum: {text!r} does not fit an operand with {ndim} axes")
    return [*before, *(map(str, range(spare, 0, -1)) if ellipsis else ()), *after]


def _parsed(equation: str, operands: Sequence[Tensor]) -> tuple[list[_Term], list[str]]:
    left, arrow, right = equation.replace(" ", "").partition("->")
    if len(texts := left.split(",")) != len(operands):
        raise EquationError(f"einsum: {equation!r} names {len(texts)} operands, and there are {len(operands)}")
    terms = [_Term(x, _labels(text, x.ndim)) for text, x in zip(texts, operands)]
    uses = Counter(label for term in terms for label in term.labels)
    if not arrow:
        right = "..." + "".join(sorted(label for label, count in uses.items() if count == 1 and label.isalpha()))
    output = _labels(right, None, sum(map(str.isdigit, uses)))
    if not set(output) <= set(uses):
        raise EquationError(f"einsum: the result of {equation!r} has a letter that no operand has")
    return terms, output


def _without_repeats(term: _Term) -> _Term:
    x, labels = term
    for label in [label for label, count in Counter(labels).items() for _ in range(count - 1)]:
        first, second, *_ = (at for at, each in enumerate(labels) if each == label)
        if sym.differ(x.dims[first], x.dims[second]):
            raise EquationError(f"einsum: the axes called {label} in {term.tensor.spec} differ in size")
        x = arranging.diagonal(x, 0, first, second)
        labels = [*(each for at, each in enumerate(labels) if at not in (first, second)), label]
    return _Term(x, labels)


def _summed(term: _Term, kept: Collection[str]) -> _Term:
    axes = [at for at, label in enumerate(term.labels) if label not in kept]
    return _Term(ops.reduce_sum(term.tensor, axes), [label for label in term.labels if label in kept]) if axes else term


def _contracted(x: _Term, y: _Term, kept: set[str]) -> _Term:
    """The product of two terms, summed over the labels that are not kept."""
    shared = [label for label in x.labels if label in y.labels]
    for label in shared:
        if 1 not in (x.size(label), y.size(label)) and sym.differ(x.size(label), y.size(label)):
            raise EquationError(f"einsum: the size of {label} is both {x.size(label)} and {y.size(label)}")
    # An axis of size one broadcasts, which is as if the term did not have it.
    x_has = {label for label in shared if x.size(label) != 1 or y.size(label) == 1}
    y_has = {label for label in shared if y.size(label) != 1 or x.size(label) == 1}
    both = x_has & y_has
    x, y = _summed(x, both | kept - (set(shared) - x_has)), _summed(y, both | kept - (set(shared) - y_has))
    batch = [[label] for label in shared if label in both and label in kept]
    inner = [label for label in shared if label in both and label not in kept]
    rows, columns = ([label for label in term.labels if label not in both] for term in (x, y))
    left, right = x.arranged(*batch, rows, inner), y.arranged(*batch, inner, columns)
    out = ops.matmul(left, right) if inner else left * right
    dims = (*out.dims[:-2], *map(x.size, rows), *map(y.size, columns))
    return _Term(ops.reshape(out, dims), [*(label for (label,) in batch), *rows, *columns])


def _needed(terms: Sequence[_Term], pair: Collection[int], output: Sequence[str]) -> set[str]:
    return {*output, *(label for at, term in enumerate(terms) if at not in pair for label in term.labels)}


def _cheapest_pair(terms: Sequence[_Term], output: Sequence[str]) -> tuple[int, int]:
    """The two terms with the smallest product. An unknown size counts as a middling one."""

    def result_size(pair: tuple[int, int]) -> int:
        needed = _needed(terms, pair, output)
        sizes = {label: terms[at].size(label) for at in pair for label in terms[at].labels if label in needed}
        return math.prod(size if isinstance(size, int) else 64 for size in sizes.values())

    return min(itertools.combinations(range(len(terms)), 2), key=result_size) if len(terms) > 2 else (0, 1)


def einsum(equation: str, operands: Sequence[Tensor]) -> Tensor:
    """The operands multiplied together, and summed over the letters that the result does not have."""
    terms, output = _parsed(equation, operands)
    terms = [_without_repeats(term) for term in terms]
    while len(terms) > 1:
        first, second = pair = _cheapest_pair(terms, output)
        needed = _needed(terms, pair, output)
        terms[first] = _contracted(terms[first], terms.pop(second), needed)
    term = _summed(terms[0], output)
    out = term.arranged(*[[label] if label not in output[:at] else [] for at, label in enumerate(output)])
    dims = tuple(map(term.size, output))
    for at, label in enumerate(output):
        if (first := output.index(label)) != at:  # a repeated letter spreads the result along a diagonal
            out = ops.where(indexing.positions(dims, first) == indexing.positions(dims, at), out, 0)
    is_transposed = output != term.labels
    return ops.copy(out) if is_transposed or len(operands) == 1 else out
