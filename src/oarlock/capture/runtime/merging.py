"""Makes one value of those that a slot has on different paths.

`join` gives a pattern: the part that the paths share, with a `Hole` for each tensor that a region has to choose.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np

from oarlock import ops
from oarlock.capture import trees
from oarlock.capture.runtime import lists
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.capture.runtime.slots import MISSING
from oarlock.core import dtypes
from oarlock.core.dims import Dims, Expr, unknown
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.ops import numbers
from oarlock.ops.composite import arrays
from oarlock.ops.operators import promoted

_NUMBERS = (bool, int, float, Expr, np.number, np.bool_)
_PLAIN = (bool, int, float, complex, str, bytes, range, slice, set, frozenset, Expr, np.generic)


@dataclasses.dataclass(frozen=True, slots=True)
class Hole:
    dims: Dims  # None for a size that differs between the paths
    dtype: dtypes.DType
    is_number: bool = False  # on every path, so that it may still take another type
    is_list: bool = False  # a stack of a list's elements

    @property
    def carried_type(self) -> dtypes.DType:
        return numbers.exact_type(self.dtype) if self.is_number else self.dtype

    @property
    def ragged(self) -> list[int]:
        """The axes on which a list's elements may differ."""
        return [axis for axis, size in enumerate(self.dims[1:]) if size is None and self.is_list]

    def inputs(self) -> list[Spec]:
        """What a loop's body takes for this hole."""
        spec = Spec(tuple([unknown() if size is None else size for size in self.dims]), self.carried_type)
        return [spec, Spec((spec.dims[0], spec.ndim - 1), dtypes.int64)] if self.ragged else [spec]


class Unmerged:
    """What a slot holds after paths that disagree. Any use of it is an error."""

    def __init__(self, problem: str, may_be_absent: bool = False) -> None:
        self.problem, self.may_be_absent = problem, may_be_absent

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


def with_known_members(thing: Any) -> Any:
    """Refuses a list or a dict that has other members on each path, for a use that counts or tests them."""
    for part in thing.values() if isinstance(thing, dict) else thing if isinstance(thing, list) else ():
        if isinstance(part, Unmerged) and part.may_be_absent:
            part.refuse()
    return thing


def are_same(first: Any, second: Any) -> bool:
    """Whether two leaves are sure to mean the same."""
    return first is second or (type(first) is type(second) and isinstance(first, (*_PLAIN, Hole)) and first == second)


def _as_hole(thing: Any) -> Hole | None:
    if isinstance(thing, Tensor):
        return Hole(*thing.spec, is_number=isinstance(thing, numbers.Number))
    if isinstance(thing, _NUMBERS):
        return Hole((), lists.number_type(thing.item() if isinstance(thing, np.generic) else thing), is_number=True)
    return thing if isinstance(thing, Hole) else None


def _describe(thing: Any) -> str:
    if isinstance(thing, Tensor | Hole):
        return f"a {thing.dtype.label} tensor of {len(thing.dims)} axes"
    return repr(thing) if thing is None or isinstance(thing, _PLAIN) else f"a {type(thing).__name__}"


def _join_holes(first: Hole, second: Hole) -> Hole | None:
    if first.is_list != second.is_list:
        return None
    if first.is_number and second.is_number:
        return dataclasses.replace(first, dtype=promoted(first.dtype, second.dtype))
    if first.is_number or second.is_number:
        number, tensor = (first, second) if first.is_number else (second, first)
        fits = tensor.dtype.is_inexact or not number.dtype.is_inexact
        fits &= not tensor.is_list or len(tensor.dims) == 1
        return tensor if fits else None
    if first.dtype is not second.dtype or len(first.dims) != len(second.dims):
        return None
    return dataclasses.replace(first, dims=tuple([a if a == b else None for a, b in zip(first.dims, second.dims)]))


def _as_list_hole(thing: Any) -> Hole | None:
    if not isinstance(thing, list):
        return thing if isinstance(thing, Hole) and thing.is_list else None
    found = None
    for part in thing:
        hole = (
            Hole(part.element_dims, part.element_type, part.of_numbers)
            if isinstance(part, arrays.Rows)
            else _as_hole(part)
        )
        if hole is None or hole.is_list or (found is not None and _join_holes(found, hole) is None):
            return None
        found = hole if found is None else _join_holes(found, hole)
    return found and Hole((None, *found.dims), found.dtype, found.is_number, is_list=True)


def _join_lists(first: Any, second: Any) -> Hole | None:
    holes = [_as_list_hole(side) for side in (first, second) if not (isinstance(side, list) and not side)]
    return None if None in holes else _join_holes(holes[0], holes[-1])  # type: ignore[arg-type]


def _one_sided(thing: Any) -> Any:
    """The pattern of a value whose other path does not matter. Only the tensors have to leave the region."""
    if arrays.has_rows(thing):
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
        return Unmerged(
            "is set on only some paths through code that depends on a tensor; set it before that code", True
        )
    parts, others = trees.children(first), trees.children(second)
    result = None
    if (
        {type(first), type(second)} == {list, tuple}
        and len(first) == len(second)
        and not arrays.has_rows([*first, *second])
    ):
        first, second = tuple(first), tuple(second)  # as with a cache that starts as a list, and comes back as a tuple
    if type(first) is type(second) and parts is not None and others is not None:
        if isinstance(first, dict) or (
            parts.keys() == others.keys() and not arrays.has_rows([*parts.values(), *others.values()])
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
        "make the two alike",
        may_be_absent=isinstance(second, list),  # it then stands for all of the list's members
    )


def holes(pattern: Any) -> list[Hole]:
    return [leaf for leaf in trees.leaves(pattern) if isinstance(leaf, Hole)]


def fillings(pattern: Any, value: Any, is_usable: Callable[[Any], bool]) -> Iterator[Tensor]:
    """The tensors for the holes on one path. `is_usable` tells the sizes that are known on it."""
    if isinstance(pattern, Hole):
        shape = tuple([size if size is not None and is_usable(size) else 0 for size in pattern.dims])
        dtype = pattern.carried_type
        if isinstance(value, Tensor):
            value = numbers.exact(value) if isinstance(value, numbers.Number) else value
            yield ops.broadcast_to(ops.cast(value, dtype), value.dims or shape)
        elif isinstance(value, list) and value:
            rows = arrays.gathered(value)
            yield ops.cast(rows.stacked, dtype)
            if pattern.ragged:
                yield rows.all_shapes()
        elif isinstance(value, _NUMBERS):
            yield ops.full([1 if size == 0 else size for size in shape], value, dtype)
        else:
            yield ops.full(shape, 0, dtype)
            if pattern.ragged:
                yield ops.full((0, len(shape) - 1), 0, dtypes.int64)
    elif pattern is not value:
        parts = trees.children(value) or {}
        for key, part in (trees.children(pattern) or {}).items():
            yield from fillings(part, parts.get(key, MISSING), is_usable)


def build(pattern: Any, tensors: Iterator[Tensor]) -> Any:
    """The value for a pattern. Containers without a hole stay the objects that they are."""
    if isinstance(pattern, Hole):
        if pattern.is_number and not pattern.is_list:
            return numbers.number(next(tensors), is_wide=pattern.dtype is dtypes.float64)
        if pattern.is_list:
            return [
                arrays.Rows(
                    next(tensors),
                    next(tensors) if pattern.ragged else None,
                    pattern.ragged,
                    pattern.is_number and pattern.dtype is not dtypes.float64,
                )
            ]
        return next(tensors)
    if not holes(pattern):
        return pattern
    return trees.rebuilt(pattern, {key: build(part, tensors) for key, part in (trees.children(pattern) or {}).items()})
