"""Moving elements across the ends of axes: rolling, and padding with a tensor's own elements."""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

from oarlock.core import dims as sym
from oarlock.core.dims import Dim, Dims
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, replaced, require
from oarlock.core.tensor import Tensor
from oarlock.ops import shapes
from oarlock.ops.elementwise import copy
from oarlock.ops.reductions import reduce_sum
from oarlock.ops.shapes import broadcast_to, concat, narrow, update_slice


@primitive
class roll:
    """Along each axis, the elements from `start` on, and then those before it."""

    cheap = exact_types = True

    def infer(x: Spec, *, starts: Dims) -> Spec:
        fits = not any(sym.less(start, 0) or sym.less(size, start) for start, size in zip(starts, x.dims))
        require(len(starts) == x.ndim and fits, "each axis needs a start that lies in it")
        return x

    def decompose(x: Tensor, *, starts: Dims) -> Tensor:
        out = x
        for axis, (start, size) in enumerate(zip(starts, x.dims)):
            if start != 0:
                out = concat([narrow(out, axis, start, size - start), narrow(out, axis, 0, start)], axis)
        return copy(x) if out is x else out

    def vjp(grad: Tensor, starts: Dims) -> tuple[Tensor]:
        return (
            roll(grad, starts=tuple([0 if start == 0 else size - start for start, size in zip(starts, grad.dims)])),
        )


class _Border(NamedTuple):
    """`size` elements from `place` in the result, which are the input's from `source`, `step` apart."""

    place: Any
    size: Any
    source: Any
    step: int


def borders(before: Dim, length: Dim, total: Dim, mode: str) -> list[_Border]:
    """What lies before and after the input along one axis. Either may be empty."""
    head, tail, step = {
        "reflect": (before, length - 2, -1),
        "replicate": (0, length - 1, 0),
        "circular": (length - before, 0, 1),
    }[mode]
    return [_Border(0, before, head, step), _Border(before + length, total - before - length, tail, step)]


@primitive
class extend_edges:
    """`x` at `starts` in a tensor of `dims`. The `mode` "reflect", "replicate" or "circular" fills the rest."""

    cheap = exact_types = True

    def infer(x: Spec, *, starts: Dims, dims: Dims, mode: str) -> Spec:
        require(len(starts) == len(dims) == x.ndim, "each axis needs a start and a size")
        for axis, sizes in enumerate(zip(starts, x.dims, dims)):
            for border in [each for each in borders(*sizes, mode) if each.size != 0]:
                require(sizes[1] != 0, f"the empty axis {axis} has nothing to pad with")
                is_long = border.step and sym.less(sizes[1] - (mode == "reflect"), border.size)
                require(not (is_long or sym.less(border.size, 0)), f"axis {axis} is too short for the padding")
        return Spec(dims, x.dtype)

    def decompose(x: Tensor, *, starts: Dims, dims: Dims, mode: str) -> Tensor:
        def part(axis: int, border: _Border) -> list[Tensor]:
            if border.size == 0:
                return []
            if border.step:
                return [narrow(out, axis, border.source, border.size, border.step)]
            return [broadcast_to(narrow(out, axis, border.source, 1), replaced(out.dims, axis, border.size))]

        out = x
        for axis, sizes in enumerate(zip(starts, x.dims, dims)):
            head, tail = [part(axis, border) for border in borders(*sizes, mode)]
            out = concat([*head, out, *tail], axis) if head or tail else out
        return copy(x) if out is x else out

    def vjp(grad: Tensor, x_spec: Spec, starts: Dims, mode: str) -> tuple[Tensor]:
        return (extend_edges_grad(grad, starts=starts, dims=x_spec.dims, mode=mode),)


@primitive
class extend_edges_grad:
    """The middle, of `dims`, with each side and corner added to the elements that it repeats."""

    vjp = (lambda grad, y_spec, starts, mode: extend_edges(grad, starts=starts, dims=y_spec.dims, mode=mode),)

    def infer(y: Spec, *, starts: Dims, dims: Dims, mode: str) -> Spec:
        extend_edges.infer(x := Spec(dims, y.dtype), starts=starts, dims=y.dims, mode=mode)
        return x

    def decompose(y: Tensor, *, starts: Dims, dims: Dims, mode: str) -> Tensor:
        ones = (1,) * y.ndim
        choices = [
            [_Border(before, length, 0, 1), *[each for each in borders(before, length, total, mode) if each.size != 0]]
            for before, length, total in zip(starts, dims, y.dims)
        ]
        out: Any = None
        for region in itertools.product(*choices):
            places, counts, sources, steps = zip(*region)
            part = shapes.slice(y, starts=places, sizes=counts, steps=ones)
            if 0 in steps:
                part = reduce_sum(part, [axis for axis, step in enumerate(steps) if not step], True)
            target: Any = {"starts": sources, "steps": tuple([step or 1 for step in steps])}
            out = (
                part
                if out is None
                else update_slice(out, shapes.slice(out, sizes=part.dims, **target) + part, **target)
            )
        return copy(out) if dims == y.dims else out  # type: ignore[no-any-return]
