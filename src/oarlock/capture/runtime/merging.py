"""Makes one value of those that a slot has on different paths.

`join` gives a pattern: the part that the paths share, with a `Hole` for each tensor that a region has to choose.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np

from oarlock import dtypes, ops
from oarlock.capture import trees
from oarlock.capture.runtime import lists
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.capture.runtime.slots import MISSING
from oarlock.dims import Dims, Expr
from oarlock.eager.tensor import Tensor
from oarlock.ops.operators import promoted

_NUMBERS = (bool, int, float, Expr, np.number, np.bool_)
_PLAIN = (bool, int, float, complex, str, bytes, range, slice, set, frozenset, Expr, np.generic)


@dataclasses.dataclass(frozen=True, slots=True)
class Hole:
    dims: Dims  # None for a size that differs between the paths
    dtype: dtypes.DType
    is_number: bool = False  # on every path, so that it may still take another type
    is_list: bool = False  # a stack of a list's elements


class Unmerged:
    """What a slot holds after paths that disagree. Any use of it is an error."""

    def __init__(self, problem: str) -> None:
        self.problem = problem

    def refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise ConversionError(f"this uses a value that {self.problem}")

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        self.refuse()

    __bool__ = __len__ = __iter__ = __call__ = __getitem__ = __index__ = __float__ = __neg__ = __format__ = refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = refuse
    __hash__ = object.__hash__


def are_same(first: Any, second: Any) -> bool:
    """Whether two leaves are sure to mean the same."""
    return first is second or (type(first) is type(second) and isinstance(first, (*_PLAIN, Hole)) and first == second)


def _as_hole(thing: Any) -> Hole | None:
    if isinstance(thing, Tensor):
        return Hole(*thing.spec)
    if isinstance(thing, _NUMBERS):
        return Hole((), lists.number_type(thing.item() if isinstance(thing, np.generic) else thing), is_number=True)
    return thing if isinstance(thing, Hole) else None


def _describe(thing: Any) -> str:
    if isinstance(thing, Tensor | Hole):
        return f"a {thing.dtype.label} tensor of {len(thing.dims)} axes"
    return repr(thing) if thing is None or isinstance(thing, _PLAIN) else f"a {type(thing).__name__}"


def _join_holes(first: Hole, second: Hole) -> Hole | None:
    if first.is_number and second.is_number:
        return Hole((), promoted(first.dtype, second.dtype), is_number=True)
    if first.is_number or second.is_number:
        number, tensor = (first, second) if first.is_number else (second, first)
        fits = not tensor.is_list and (tensor.dtype.is_inexact or not number.dtype.is_inexact)
        return tensor if fits else None
    if first.dtype is not second.dtype or len(first.dims) != len(second.dims) or first.is_list != second.is_list:
        return None
    return dataclasses.replace(first, dims=tuple([a if a == b else None for a, b in zip(first.dims, second.dims)]))


def _as_list_hole(thing: Any) -> Hole | None:
    if not isinstance(thing, list):
        return thing if isinstance(thing, Hole) and thing.is_list else None
    found = None
    for part in thing:
        hole = Hole(part.stacked.dims[1:], part.stacked.dtype) if isinstance(part, lists.Rows) else _as_hole(part)
        if hole is None or hole.is_list or (found is not None and _join_holes(found, hole) is None):
            return None
        found = hole if found is None else _join_holes(found, hole)
    return found and Hole((None, *found.dims), found.dtype, is_list=True)


def _join_lists(first: Any, second: Any) -> Hole | None:
    holes = [_as_list_hole(side) for side in (first, second) if not (isinstance(side, list) and not side)]
    return None if None in holes else _join_holes(holes[0], holes[-1])  # type: ignore[arg-type]


def _one_sided(thing: Any) -> Any:
    """The pattern of a value whose other path does not matter. Only the tensors have to leave the region."""
    if lists.has_rows(thing):
        return _as_list_hole(list(thing))
    parts = trees.children(thing)
    if parts is None:
        return _as_hole(thing) if isinstance(thing, Tensor | Expr) else thing
    return trees.rebuilt(thing, {key: _one_sided(part) for key, part in parts.items()})


def join(first: Any, second: Any, lenient: bool = False) -> Any:
    """`first` may be a pattern. If `lenient`, a value that is missing on one path is not needed there."""
    if are_same(first, second) or isinstance(first, Unmerged):
        return first
    if isinstance(second, Unmerged):
        return second
    if first is MISSING or second is MISSING:
        if lenient:
            return _one_sided(second if first is MISSING else first)
        return Unmerged("is set on only some paths through code that depends on a tensor; set it before that code")
    parts, others = trees.children(first), trees.children(second)
    result = None
    if type(first) is type(second) and parts is not None and others is not None:
        if isinstance(first, dict) or (
            parts.keys() == others.keys() and not lists.has_rows([*parts.values(), *others.values()])
        ):
            keys = {**parts, **others}
            return trees.rebuilt(first, {k: join(parts.get(k, MISSING), others.get(k, MISSING), lenient) for k in keys})
        if len(parts) == len(others) and all(map(are_same, parts.values(), others.values())):
            return first
    if isinstance(second, list):
        result = _join_lists(first, second)
    elif (one := _as_hole(first)) and (other := _as_hole(second)):
        result = _join_holes(one, other)
    return result or Unmerged(
        f"is {_describe(first)} on one path and {_describe(second)} on another, in code that depends on a tensor; "
        "make the two alike"
    )


def holes(pattern: Any) -> list[Hole]:
    return [leaf for leaf in trees.leaves(pattern) if isinstance(leaf, Hole)]


def fillings(pattern: Any, value: Any, is_usable: Callable[[Any], bool]) -> Iterator[Tensor]:
    """The tensors for the holes on one path. `is_usable` tells the sizes that are known on it."""
    if isinstance(pattern, Hole):
        shape = tuple([size if size is not None and is_usable(size) else 0 for size in pattern.dims])
        if isinstance(value, Tensor):
            yield ops.broadcast_to(ops.cast(value, pattern.dtype), value.dims or shape)
        elif isinstance(value, list) and value:
            yield ops.cast(lists.stacked(value), pattern.dtype)
        elif isinstance(value, _NUMBERS):
            yield ops.full([1 if size == 0 else size for size in shape], value, pattern.dtype)
        else:
            yield ops.full(shape, 0, pattern.dtype)
    elif pattern is not value:
        parts = trees.children(value) or {}
        for key, part in (trees.children(pattern) or {}).items():
            yield from fillings(part, parts.get(key, MISSING), is_usable)


def build(pattern: Any, tensors: Iterator[Tensor]) -> Any:
    """The value for a pattern. Containers without a hole stay the objects that they are."""
    if isinstance(pattern, Hole):
        return [lists.Rows(next(tensors))] if pattern.is_list else next(tensors)
    if not holes(pattern):
        return pattern
    return trees.rebuilt(pattern, {key: build(part, tensors) for key, part in (trees.children(pattern) or {}).items()})
