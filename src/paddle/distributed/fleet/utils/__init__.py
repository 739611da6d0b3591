"""Recomputing a part of the forward pass during the backward pass, in the place of keeping its values."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable
from typing import Any

from oarlock.capture import trees
from oarlock.core.state import outside_lazy_trace, state
from oarlock.core.tensor import Tensor
from oarlock.runtime.autograd.rerun import without_saving
from paddle.base.random_states import get_rng_state_tracker


def recompute(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Calls `function`, and calls it again for the backward pass, with the same random draws.

    `preserve_rng_state=False` lets it draw anew. `use_reentrant` and `offload_indices` have no effect. In a whole
    graph it is called once, and `FLAGS_enable_auto_recompute` decides what is computed again.
    """
    keep_draws = kwargs.pop("preserve_rng_state", True)
    kwargs = {name: value for name, value in kwargs.items() if name not in ("use_reentrant", "offload_indices")}
    structure: list[Any] = []
    tracker = get_rng_state_tracker()
    streams = tracker.get_states_tracker()

    def tensors() -> list[Tensor]:
        with tracker.rewound(streams) if structure and keep_draws else contextlib.nullcontext():
            result = function(*args, **kwargs)
        structure[:] = [trees.mapped(lambda leaf: Tensor if isinstance(leaf, Tensor) else leaf, result)]
        return [leaf for leaf in trees.leaves(result) if isinstance(leaf, Tensor)]

    with outside_lazy_trace("recompute was called"):
        if state.recorder is not None or not state.grad_enabled:
            return (function if state.conversion is None else state.conversion.callee(function))(*args, **kwargs)
        given = [leaf for leaf in trees.leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        outputs = iter(without_saving(tensors, given, keep_draws))
    return trees.mapped(lambda leaf: next(outputs) if leaf is Tensor else leaf, structure[0])


def _in_turn(functions: Iterable[Callable[..., Any]], *args: Any, **kwargs: Any) -> Any:
    for function in functions:
        result = function(*args, **kwargs)
        args, kwargs = result if isinstance(result, tuple) else (result,), {}
    return result


def recompute_sequential(ctx: dict[str, Any], functions: Iterable[Any], *args: Any, **kwargs: Any) -> Any:
    """Runs layers in turn as `ctx["segments"]` parts, of which all but the last are recomputed."""
    layers, segments = list(functions), ctx.get("segments", 1)
    if not 0 < segments <= len(layers):
        raise ValueError(f"recompute_sequential cannot cut {len(layers)} layers into {segments} segments")
    size = len(layers) // segments
    parts = [functools.partial(_in_turn, layers[at * size : (at + 1) * size]) for at in range(segments - 1)]
    keep = {"preserve_rng_state": ctx.get("preserve_rng_state", True)}
    steps = [*(functools.partial(recompute, part, **keep) for part in parts), *layers[(segments - 1) * size :]]
    return _in_turn(steps, *args, **kwargs)
