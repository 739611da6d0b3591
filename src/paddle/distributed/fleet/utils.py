"""Trading computation for memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock import autograd, rng
from oarlock.autograd.custom import CustomNode
from oarlock.eager import tape
from oarlock.eager.state import grad_mode, routed, state
from oarlock.eager.tape import Grads
from oarlock.eager.tensor import Tensor
from paddle.utils.layers_utils import flatten, pack_sequence_as


def recompute(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """`function(*args, **kwargs)`, which keeps only its inputs and runs again in the backward pass.

    It draws the same random numbers the second time, unless `preserve_rng_state=False`.
    While a function is being recorded this is a plain call.
    """
    same_draws = kwargs.pop("preserve_rng_state", True)
    kwargs.pop("use_reentrant", None)
    if not state.grad_enabled or state.recorder is not None:
        return function(*args, **kwargs)
    draws, filters, given = rng.default_generator.snapshot(), state.filters, (args, kwargs)
    leaves = flatten(given)
    inputs = [leaf for leaf in leaves if isinstance(leaf, Tensor)]
    saved = [(tape.save(x), x.tracked) for x in inputs]
    with grad_mode(False):
        result = function(*args, **kwargs)

    def rule(node: CustomNode, grads: Grads) -> Grads:
        if state.grad_enabled:
            raise NotImplementedError("recompute has no gradients of a higher order")
        stand_ins = [tape.restore(each, None, "recompute") for each, _ in saved]
        for stand_in, (_, tracked) in zip(stand_ins, saved):
            stand_in.tracked = tracked
        again_args, again_kwargs = _replaced(given, stand_ins)
        later_draws = rng.default_generator.snapshot()
        if same_draws:
            rng.default_generator.restore(draws)
        try:
            with grad_mode(True), routed(None, filters):
                again = [leaf for leaf in flatten(function(*again_args, **again_kwargs)) if isinstance(leaf, Tensor)]
        finally:
            if same_draws:
                rng.default_generator.restore(later_draws)
        pairs = [(out, grad) for out, grad in zip(again, grads) if grad is not None]
        autograd.backward([out for out, _ in pairs], [grad for _, grad in pairs])
        return [*[stand_in.accumulated for stand_in in stand_ins], None]

    # The function's own parameters need gradients even if no input does, so the node gets an input that always does.
    anchor = Tensor.wrap(np.zeros((), np.float32))
    anchor.tracked = True
    outputs = [leaf.twin() for leaf in flatten(result) if isinstance(leaf, Tensor)]
    CustomNode("recompute", [*inputs, anchor], rule, materialize=False).attach(outputs)
    return _replaced(result, outputs)


def _replaced(nest: Any, tensors: list[Tensor]) -> Any:
    supply = iter(tensors)
    return pack_sequence_as(nest, [next(supply) if isinstance(leaf, Tensor) else leaf for leaf in flatten(nest)])
