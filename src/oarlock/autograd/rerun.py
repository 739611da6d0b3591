"""Trades time for memory: a function runs off the tape, and runs again when its gradient is needed."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from oarlock import ops, rng
from oarlock.autograd.walk import pull_back
from oarlock.eager import tape
from oarlock.eager.primitive import Primitive
from oarlock.eager.state import Attrs, Route, filtered, grad_mode, routed, state
from oarlock.eager.tape import Grads
from oarlock.eager.tensor import Tensor


class _RerunNode(tape.Node):
    name = "recompute"

    def __init__(self, rerun: Callable[..., Sequence[Tensor]], sources: Sequence[Tensor]) -> None:
        self.rerun: Callable[..., Sequence[Tensor]] | None = rerun
        self.edges = tape.edges_of(sources)
        self.saved = [tape.save(source) for source in sources]

    def release(self) -> None:
        self.rerun, self.saved = None, []

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        if self.rerun is None:
            raise tape.released_error(self.name)
        edges = self.edges if state.grad_enabled else [None] * len(self.edges)
        sources = [tape.restore(saved, edge, self.name) for saved, edge in zip(self.saved, edges)]
        return pull_back(self.rerun, sources, grads, needs)


def without_saving(function: Callable[[], Sequence[Tensor]], keep_draws: bool = True) -> list[Tensor]:
    """The tensors that `function` gives. The tape keeps only the tracked tensors that it reads from outside."""
    sources: dict[int, Tensor] = {}
    filters, draws = state.filters, rng.default_generator.snapshot()

    def notice(proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        sources.update((id(tensor), tensor) for tensor in inputs if tensor.tracked)
        return proceed(primitive, inputs, attrs)

    def rerun(*stand_ins: Tensor) -> Sequence[Tensor]:
        swapped = dict(zip(sources, stand_ins))

        def swap(proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
            return proceed(primitive, tuple([swapped.get(id(tensor), tensor) for tensor in inputs]), attrs)

        repeating = rng.default_generator.rewound(draws) if keep_draws else contextlib.nullcontext()
        with repeating, routed(state.recorder, (*filters, swap)):
            return [ops.copy(out) if id(out) in swapped else out for out in function()]

    with grad_mode(False), filtered(notice):
        outputs = [ops.copy(out) if out.tracked else out.twin() for out in function()]
    if sources:
        _RerunNode(rerun, list(sources.values())).attach(outputs)
    return outputs
