"""How a primitive becomes steps: the registry of lowerings, and the context that they work in."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from oarlock.backends.cpu import recipes
from oarlock.backends.cpu.buffers import Buffer, pixel_pitch
from oarlock.backends.cpu.kernels.copy import copy
from oarlock.backends.cpu.schedule import Schedule
from oarlock.core import memory
from oarlock.core.strides import channels_last
from oarlock.core.symbolic.integers import Integer, SizeTrace, fixed, varies

Lowering = TypeVar("Lowering", bound=Callable[..., Any])
Derived = TypeVar("Derived", Buffer, tuple[Buffer, ...])

LOWERINGS: dict[str, list[Callable[..., Any]]] = {}
TAKES_EPILOGUE: set[str] = set()


def lowering(*names: str, epilogue: bool = False, first: bool = False) -> Callable[[Lowering], Lowering]:
    """Registers `lower(plan, *inputs, **attrs)` for the named primitives.

    It returns the output buffer or a tuple of them, in new memory. To decline it returns None before adding any step;
    the next lowering is then tried (special cases ask to be `first`), then the decomposition, then NumPy.
    With `epilogue`, it gets the elementwise work on its first output as an `Epilogue`, in the keyword of that name.
    """

    def register(lower: Lowering) -> Lowering:
        for name in names:
            others = LOWERINGS.setdefault(name, [])
            others.insert(0 if first else len(others), lower)
        TAKES_EPILOGUE.update(names if epilogue else ())
        return lower

    return register


class Context(Schedule):
    """A schedule, with the steps that most lowerings need."""

    def __init__(self, trace: SizeTrace | None = None) -> None:
        super().__init__(trace)
        self._derived: dict[Hashable, Any] = {}

    def lower(self, name: str, /, *inputs: Buffer, **attrs: Any) -> Any:
        """Add the steps of another primitive, and return its output or a tuple of them."""
        raise NotImplementedError

    def copy(self, source: Buffer, target: Buffer, label: str = "copy") -> Buffer:
        """Fill `target`, which may be a view, from `source`, which broadcasts to it."""
        copy(self, source, target, label)
        return target

    def fill(self, target: Buffer, number: Any = 0) -> Buffer:
        return self.copy(self.constant(np.array(number, target.dtype)), target, "fill")

    def arrange(self, buffer: Buffer, order: Sequence[int] | None = None) -> Buffer:
        """`buffer` dense with its axes in `order` (by default C's): itself if it is, else a copy made once."""
        if buffer.is_dense(order):
            return buffer
        order = tuple(range(buffer.ndim) if order is None else order)
        return self.derived(order, [buffer], lambda plan, x: plan.copy(x, plan.empty(x.dims, x.dtype, order)))

    def by_pixel(self, image: Buffer) -> tuple[Buffer, Integer]:
        """The image with consecutive channels and evenly spaced pixels, and the elements from one to the next."""
        pitch = pixel_pitch(image)
        return (image, pitch) if pitch else (self.arrange(image, channels_last(image.ndim)), image.dims[1])

    def derived(self, key: Hashable, sources: Sequence[Buffer], build: Callable[..., Derived]) -> Derived:
        """What `build(plan, *sources)` makes, in new memory. The `repr` of `key` must tell all else that matters.

        From constants of fixed sizes it is made once, for all plans. Otherwise its steps join this plan, once.
        """
        if not sources or not all(source.is_constant for source in sources) or varies((key, sources)):
            found = self._derived.get((1, key, *sources))
            if found is None and (found := self._derived.get(key := (self.condition, key, *sources))) is None:
                found = self._derived[key] = build(self, *sources)
            return found  # type: ignore[no-any-return]
        sources = fixed(sources)
        name = repr((fixed(key), self.isa.name, memory.guard_side))
        recipe = recipes.find(name, sources) or _recipe(type(self)(), name, build, sources)
        return recipe.results  # type: ignore[no-any-return]


def _recipe(context: Context, name: str, build: Callable[..., Any], sources: Sequence[Buffer]) -> recipes.Recipe:
    results = build(context, *sources)
    blocks = list(dict.fromkeys([x.block for x in ([results] if isinstance(results, Buffer) else results)]))
    for block in blocks:
        context.as_input(block)
    recipe = recipes.Recipe(name, sources, context.finish([]), blocks, results)
    for block in blocks:
        block.recipe, block.slot, block.replaces = recipe, None, ()
    return recipe.registered()
