"""The in-place forms of functions. A last elementwise step stores its result straight into the target."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock.core import aliases, devices, settings, tape
from oarlock.core.caches import BoundedCache
from oarlock.core.primitive import Primitive
from oarlock.core.state import Attrs, Route, grad_mode, routed, state
from oarlock.core.tensor import Storage, Tensor, arrays_of, promise
from oarlock.ops import writing
from oarlock.ops.elementwise import copy

_SHORTEST = 1 << 16  # elements; fewer are sooner computed and then copied
_plans: BoundedCache[Any, Any] = BoundedCache(256)
devices.on_change.append(_plans.clear)


def before_update(target: Tensor) -> Tensor:
    """What an in-place operator reads for its target: a copy if a hook, which no write can find, may pack it."""
    return target if tape.packing.pack is None else copy(target)


class _LastCall:
    """A filter that holds an elementwise call back until something needs its result, since it may be the last."""

    def __init__(self, target: Tensor) -> None:
        self.target = target
        self.result: Tensor | None = None  # the promise of the call that is held

    def __call__(self, proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        self.flush()
        spec, call = writing.prepared_call(primitive, inputs, attrs) if primitive.elementwise else (None, None)
        if spec != self.target.spec:
            return proceed(primitive, inputs, attrs)
        self.primitive, self.inputs, self.attrs = primitive, inputs, attrs
        self.call = call if state.grad_enabled and spec.dtype.is_inexact else None
        self.result = promise(self, None, spec)  # type: ignore[arg-type]
        self.result.tracked = self.call is not None
        return self.result

    def flush(self, reason: str = "") -> bool:
        result, self.result = self.result, None
        if result is not None:
            with grad_mode(self.call is not None):
                real = self.primitive.run(self.inputs, self.attrs)
            result.buffer, result.storage, result.edge, result.recorder = real.buffer, real.storage, real.edge, None
            self.inputs = ()
        return True

    def run_in_place(self) -> bool:
        """Runs the held call into the target, if its kernel can. Says whether it did."""
        target, inputs, call = self.target, self.inputs, self.call
        assert self.result is not None
        on_tape = writing.goes_on_tape(target, self.result)
        memory, arrays = aliases.begin_write(target), arrays_of(inputs)
        if any(x is not target and np.may_share_memory(array, memory) for x, array in zip(inputs, arrays)):
            return False
        layouts = [(x.spec, array.strides) for x, array in zip((target, *inputs), (memory, *arrays))]
        key = self.primitive, settings.generation, *self.attrs.items(), *layouts
        if (plan := _plans.get(key, False)) is False:
            launch: Any = devices.cpu_backend().launcher(self.primitive, arrays, self.attrs)
            plan = _plans.put(key, launch if hasattr(launch, "fills") and launch.fills(memory) else None)
        if plan is None:
            return False
        old = target.alias()
        if call is not None and any(x is target and at in call.recipe.kept for at, x in enumerate(inputs)):
            old.buffer, old.storage = copy.run((old,), {}).resident(), Storage()
        plan.into(memory)(*arrays)
        if on_tape:
            new = target.alias()
            if call is not None:
                writing.take_edge(old, target)
                call.record(tuple([old if x is target else x for x in inputs]), new)
            writing.take_history(target, writing.root_history(target, lambda: writing.hollow(new)))
        return True


def computed_into(target: Tensor, compute: Callable[[], Tensor]) -> Tensor:
    """`target` itself if what `compute` gives could be made in its memory. Otherwise that result, in its own.

    `compute` must write to no tensor.
    """
    buffer = target.buffer
    is_plain = state.route is None and not devices.opened and tape.packing.pack is None
    if not is_plain or buffer is None or buffer.size < _SHORTEST:
        return compute()
    last = _LastCall(target)
    try:
        with routed(None, (last,)):
            result = compute()
        if result is last.result and last.run_in_place():
            return target
        last.flush()
        return result
    finally:
        last.result = None  # it refers to `last`, and that cycle would hold the target's memory


def update(target: Tensor, function: Callable[..., Tensor], *operands: Any) -> Tensor:
    """The in-place form of `function(target, *operands)`."""
    old = before_update(target)
    result = computed_into(target, lambda: function(old, *[old if each is target else each for each in operands]))
    if result is not target:
        writing.write(target, result)
    return target
