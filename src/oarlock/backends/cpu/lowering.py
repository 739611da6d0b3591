"""How a primitive becomes steps: the registry of lowerings, and the context that they work in."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, MemoryBlock
from oarlock.backends.cpu.kernels.copy import copy
from oarlock.backends.cpu.schedule import Schedule
from oarlock.backends.cpu.template import Template
from oarlock.core import memory
from oarlock.core.symbolic.integers import SizeTrace, fixed, varies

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


class Recipe:
    """Makes constants from others, such as packed weights, when a plan first reads one. They are never stored."""

    def __init__(
        self, template: Template, blocks: Sequence[MemoryBlock], results: Any, sources: Sequence[Buffer]
    ) -> None:
        """The blocks are the template's inputs, which it fills."""
        self.template, self.blocks, self.results = template, blocks, results
        self.sources = sources  # kept, so that their ids stay theirs
        self._arrays: list[np.ndarray] = []

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_arrays": []}

    def content(self, block: MemoryBlock) -> np.ndarray:
        if not self._arrays:
            arrays = [memory.aligned_bytes(each.nbytes) for each in self.blocks]
            self.template.bind()(*arrays)  # type: ignore[misc]
            self._arrays += arrays  # if another thread has been quicker, its arrays stay the ones in use
        return self._arrays[self.blocks.index(block)]


# By what they are made from, for as long as some template uses them.
_recipes: weakref.WeakValueDictionary[Hashable, Recipe] = weakref.WeakValueDictionary()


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

    def derived(self, key: Hashable, sources: Sequence[Buffer], build: Callable[..., Derived]) -> Derived:
        """What `build(plan, *sources)` makes, in new memory. `key` must tell all else that matters.

        From constants of fixed sizes it is made once, for all plans. Otherwise its steps join this plan, once.
        """
        if not sources or not all(source.is_constant for source in sources) or varies((key, sources)):
            found = self._derived.get((1, key, *sources))
            if found is None and (found := self._derived.get(key := (self.condition, key, *sources))) is None:
                found = self._derived[key] = build(self, *sources)
            return found  # type: ignore[no-any-return]
        sources = fixed(sources)
        key = (fixed(key), self.isa.name, memory.guard_side, *map(_identity, sources))
        recipe = _recipes.get(key)
        if recipe is None:
            recipe = _recipes.setdefault(key, _recipe(type(self)(), build, sources))
        return recipe.results  # type: ignore[no-any-return]


def _identity(constant: Buffer) -> Hashable:
    block = constant.block
    return block if block.array is None else id(block.array), *constant[1:]


def _recipe(context: Context, build: Callable[..., Any], sources: Sequence[Buffer]) -> Recipe:
    results = build(context, *sources)
    blocks = list(dict.fromkeys([x.block for x in ([results] if isinstance(results, Buffer) else results)]))
    for block in blocks:
        context.as_input(block)
    recipe = Recipe(context.finish([]), blocks, results, sources)
    for block in blocks:
        block.recipe, block.slot, block.replaces = recipe, None, ()
    return recipe
