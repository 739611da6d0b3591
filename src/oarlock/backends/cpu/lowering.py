"""How a primitive becomes steps: the registry of lowerings, and the context that they work in."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np

from oarlock.backends import memory
from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.kernels.copy import copy
from oarlock.backends.cpu.schedule import Schedule

Lowering = TypeVar("Lowering", bound=Callable[..., Any])
Derived = TypeVar("Derived", Buffer, tuple[Buffer, ...])

LOWERINGS: dict[str, list[Callable[..., Any]]] = {}
TAKES_EPILOGUE: set[str] = set()

# What has been derived from each constant array, by its id, for as long as the array lives.
_derived_constants: dict[int, dict[Hashable, Any]] = {}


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

    def __init__(self) -> None:
        super().__init__()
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
        return self.derived(
            order, [buffer], lambda plan: plan.copy(buffer, plan.empty(buffer.dims, buffer.dtype, order))
        )

    def derived(self, key: Hashable, sources: Sequence[Buffer], build: Callable[[Context], Derived]) -> Derived:
        """What `build` makes from `sources` alone, such as packed weights. `key` must tell all else that matters.

        From constants it is computed now, and kept for all plans. Otherwise its steps join this plan, once.
        """
        if not sources or not all(source.is_constant for source in sources):
            key = (key, *sources)
            if key not in self._derived:
                self._derived[key] = build(self)
            return self._derived[key]  # type: ignore[no-any-return]
        owner, *others = [source.block.array for source in sources]
        if id(owner) not in _derived_constants:
            _derived_constants[id(owner)] = {}
            weakref.finalize(owner, _derived_constants.pop, id(owner), None)
        known = _derived_constants[id(owner)]
        key = (key, self.isa.name, memory.guard_side, *[(id(s.block.array), *s[1:]) for s in sources])
        if key not in known or any(reference() is None for reference in known[key][1]):
            result = _compute_now(type(self)(), build)
            parts = [result] if isinstance(result, Buffer) else result
            if any(part.block.array is owner for part in parts):
                return result  # type: ignore[no-any-return]  # keeping it would keep the owner for ever
            known[key] = result, [weakref.ref(other) for other in others]
        return known[key][0]  # type: ignore[no-any-return]


def _compute_now(context: Context, build: Callable[[Context], Any]) -> Any:
    result = build(context)
    for buffer in [result] if isinstance(result, Buffer) else result:
        if not buffer.is_constant:
            context.make_constant(buffer.block, memory.aligned_bytes(buffer.block.nbytes))
    context.finish([])()
    return result
