"""A file's branches and loops as regions of a graph, which take and give tensors alone.

A tensor array crosses a region's edge as the stack of its elements, beside that of their shapes where those may differ.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from oarlock import ops
from oarlock.core import dims, dtypes
from oarlock.core.dims import Dims
from oarlock.core.tensor import NoDataError, Tensor
from oarlock.ir.builder import Builder
from oarlock.ops.composite import arrays
from oarlock.runtime import control


class TensorArray(list):
    """Never changed in place. It holds tensors, None for one that was skipped, and `Rows` for any number of them."""

    def rows(self) -> arrays.Rows:
        """All the elements as one stack."""
        if len({(len(each.dims), each.dtype) for each in _forms_of_parts(self)}) != 1:
            raise NoDataError("the tensors of an array do not form a stack")
        return arrays.gathered(self)


class _Form(NamedTuple):
    """What an array's elements have in common. A size that differs is None; an array that is empty has no dtype."""

    dims: Dims = ()
    dtype: dtypes.DType | None = None

    @property
    def ragged(self) -> list[int]:
        return [axis for axis, size in enumerate(self.dims) if size is None]


def _forms_of_parts(array: TensorArray) -> list[_Form]:
    if any(part is None for part in array):
        raise NoDataError("an array has gaps")
    return [_Form(*x.spec) if isinstance(x, Tensor) else _Form(x.element_dims, x.element_type) for x in array]


def _form(values: Sequence[Any], start: dims.Symbol, earlier: _Form | None = None) -> _Form | None:
    """The form that covers the arrays in `values`, or None for tensors. Symbols after `start` are the region's own."""
    if earlier is None and all(isinstance(value, Tensor) for value in values):
        return None
    if not all(isinstance(value, TensorArray) for value in values):
        raise NoDataError("a value is neither a tensor nor a tensor array on all paths")
    forms = [form for value in values for form in _forms_of_parts(value)]
    forms += [earlier] if earlier is not None and earlier.dtype is not None else []
    if len({(len(form.dims), form.dtype) for form in forms}) > 1:
        raise NoDataError("the tensors of an array do not form a stack")

    def shared(sizes: Dims) -> Any:
        is_outer = all(symbol.serial < start.serial for symbol in dims.symbols_in(sizes[0]))
        return sizes[0] if is_outer and len(set(sizes)) == 1 else None

    return _Form(tuple(map(shared, zip(*[form.dims for form in forms]))), forms[0].dtype) if forms else _Form()


def _mark() -> dims.Symbol:
    return dims.unknown().symbols[0]


def _tensors_of(value: Any, form: _Form | None) -> list[Tensor]:
    if form is None or form.dtype is None:
        return [value] if form is None else []
    if value:
        rows = value.rows()
    else:
        rows = arrays.Rows(ops.full((0, *[0 if size is None else size for size in form.dims]), 0, form.dtype))
    return [rows.stacked, rows.all_shapes()] if form.ragged else [rows.stacked]


def _flattened(values: Sequence[Any], forms: Sequence[_Form | None]) -> list[Tensor]:
    return [x for value, form in zip(values, forms, strict=True) for x in _tensors_of(value, form)]


def _rebuilt(tensors: Iterable[Tensor], forms: Sequence[_Form | None]) -> list[Any]:
    supply = iter(tensors)

    def array(form: _Form) -> TensorArray:
        if form.dtype is None:
            return TensorArray()
        return TensorArray([arrays.Rows(next(supply), next(supply) if form.ragged else None, form.ragged)])

    return [next(supply) if form is None else array(form) for form in forms]


def branch(test: Tensor, *paths: Callable[[], Sequence[Any]]) -> list[Any]:
    """What the first of two functions gives if `test` holds when the graph runs, and else what the second gives."""
    start, builders, results, tensors = _mark(), (Builder(), Builder()), [], []
    for builder, path in zip(builders, paths):
        with builder.active():
            results.append(path())
    forms = [_form(pair, start) for pair in zip(*results, strict=True)]
    for builder, result in zip(builders, results):
        with builder.active():
            tensors.append(_flattened(result, forms))
    return _rebuilt(control.merge_branches(test, builders, tensors), forms)


class _Changed(Exception):
    """A loop's body has shown that it must be recorded from another start."""


def loop(turn: Callable[..., Sequence[Any]], initial: Sequence[Any], placeholders: Collection[int]) -> list[Any]:
    """Replaces the values by what `turn` makes of them for as long as the first is true.

    The `placeholders` are the positions that the body sets before it reads them. It may correct their rank and dtype.
    """
    values = [initial[0] if x is None and at in placeholders else x for at, x in enumerate(initial)]
    start, placeholders = _mark(), set(placeholders)
    forms = [_form([value], start) for value in values]

    def body(*tensors: Tensor) -> list[Tensor]:
        results, before = turn(*_rebuilt(tensors, forms)), list(forms)
        corrected = [at for at in placeholders if not _are_alike(values[at], results[at])]
        for at in corrected:
            placeholders.remove(at)
            values[at], forms[at] = results[at], None
        forms[:] = [_form([result], start, form) for result, form in zip(results, forms, strict=True)]
        if corrected or forms != before:
            raise _Changed(corrected)
        return _flattened(results, forms)

    while True:
        try:
            return _rebuilt(control.while_loop(lambda again, *_: again, body, _flattened(values, forms)), forms)
        except _Changed as change:
            for at in change.args[0]:
                values[at] = _stand_in(values[at])


def _are_alike(first: Any, second: Any) -> bool:
    if isinstance(first, Tensor) and isinstance(second, Tensor):
        return first.dtype is second.dtype and first.ndim == second.ndim
    return type(first) is type(second)


def _stand_in(value: Any) -> Any:
    if not isinstance(value, Tensor):
        return TensorArray()
    return ops.filled([size if isinstance(size, int) else 0 for size in value.dims], 0, value.dtype)
