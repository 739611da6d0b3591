"""Operators whose gradient the user writes."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Any

from oarlock.core import tape
from oarlock.core.state import grad_mode, outside_lazy_trace, state
from oarlock.core.tape import Grads
from oarlock.core.tensor import Tensor
from oarlock.runtime.autograd.custom import CustomNode


def _tensors_in(values: Iterable[Any]) -> list[Tensor]:
    """The tensors among `values`, and in the lists and tuples among them."""
    groups = (value if isinstance(value, list | tuple) else (value,) for value in values)
    return [member for group in groups for member in group if isinstance(member, Tensor)]


class PyLayerContext:
    """Carries values from a PyLayer's `forward` to its `backward`. Any attribute can be set on it."""

    container: tuple[Any, ...] = ()
    materialize_grads = True
    non_differentiable: tuple[Tensor, ...] = ()

    def save_for_backward(self, *tensors: Any) -> None:
        """Keep tensors for `saved_tensor`."""
        self.container = tensors

    def saved_tensor(self) -> tuple[Any, ...]:
        """What `save_for_backward` kept."""
        return self.container

    def mark_non_differentiable(self, *args: Tensor) -> None:
        """Name outputs that carry no gradient."""
        self.non_differentiable = args

    def set_materialize_grads(self, value: bool) -> None:
        """Choose whether `backward` gets zeros or None for an output that no gradient has reached."""
        self.materialize_grads = value

    def mark_not_inplace(self, *args: Tensor) -> None:
        """Has no effect: an input that `forward` returns always comes out as another tensor."""

    def set_grad_in_dtype_consistent(self, flag: bool) -> None:
        """Has no effect: a gradient always has the type of its output."""


class PyLayer:
    """Subclass it with static `forward(ctx, ...)` and `backward(ctx, *grads)`, and call `apply(...)`.

    `backward` gets a gradient for each tensor that `forward` returned, and gives one for each tensor that it took.

    >>> class RoundThrough(paddle.autograd.PyLayer):
    ...     forward = staticmethod(lambda ctx, x: x.round())
    ...     backward = staticmethod(lambda ctx, grad: grad)
    >>> x = paddle.to_tensor([0.3], stop_gradient=False)
    >>> RoundThrough.apply(x).backward()
    >>> x.grad.tolist()
    [1.0]
    """

    @staticmethod
    def forward(ctx: Any, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("a PyLayer must define forward")

    @staticmethod
    def backward(ctx: Any, *args: Any) -> Any:
        raise NotImplementedError("a PyLayer must define backward")

    @classmethod
    def apply(cls, *args: Any, **kwargs: Any) -> Any:
        """Run `forward` off the tape, and put this operator on it."""
        if state.conversion is not None:
            return state.conversion.adapt(applied)(cls, *args, **kwargs)
        return applied(cls, *args, **kwargs)


def applied(layer: type[PyLayer], /, *args: Any, **kwargs: Any) -> Any:
    """The work of `PyLayer.apply`, which a whole graph or an export wraps."""
    with outside_lazy_trace("a PyLayer was applied"):
        context = PyLayerContext()
        inputs = _tensors_in((*args, *kwargs.values()))
        with grad_mode(False):
            result = layer.forward(context, *args, **kwargs)
        if not state.grad_enabled or not any(x.tracked for x in inputs):
            return result
        returned = result if isinstance(result, list | tuple) else (result,)
        originals = _tensors_in(returned)
        if not originals:
            raise ValueError(f"{layer.__name__}.forward must return at least one Tensor")
        # Aliases go on the tape, so that a saved output does not keep its own node alive.
        outputs = [original.alias() for original in originals]
        CustomNode(layer.__name__, inputs, _rule(layer, context, returned, inputs), context.materialize_grads).attach(
            outputs
        )
        for original, output in zip(originals, outputs):
            if any(original is marked for marked in context.non_differentiable):
                output.tracked, output.edge = False, None
        replaced = _with_tensors(returned, iter(outputs))
        return replaced if returned is result else replaced[0]


def _with_tensors(values: Any, tensors: Any, depth: int = 2) -> Any:
    """`values` with those that `_tensors_in` finds replaced by the next ones of `tensors`."""
    if isinstance(values, Tensor):
        return next(tensors)
    if not depth or not isinstance(values, list | tuple):
        return values
    members = [_with_tensors(value, tensors, depth - 1) for value in values]
    return getattr(type(values), "_make", type(values))(members)


def _rule(layer: type[PyLayer], context: PyLayerContext, returned: Any, inputs: list[Tensor]) -> Any:
    numbers = {id(output): number for number, output in enumerate(_tensors_in(returned))}
    for x in inputs:
        numbers.pop(id(x), None)
    groups = [(isinstance(value, Tensor), len(_tensors_in([value]))) for value in returned]
    kept = [
        (tape.save(x), tape.edge_of(x) if x.tracked else None, numbers.get(id(x))) if isinstance(x, Tensor) else x
        for x in context.container
    ]
    are_tensors = [isinstance(x, Tensor) for x in context.container]
    context.container = ()

    def restored(node: CustomNode, saved: tape.Saved, edge: tape.Edge | None, output: int | None) -> Tensor:
        return tape.restore(saved, (node, output) if output is not None and state.grad_enabled else edge, node.name)

    def rule(node: CustomNode, grads: Grads) -> Grads:
        remaining = iter(grads)
        take = functools.partial(next, remaining)
        arguments = [take() if single else tuple(take() for _ in range(count)) for single, count in groups if count]
        context.container = tuple(restored(node, *x) if is_tensor else x for x, is_tensor in zip(kept, are_tensors))
        try:
            results = layer.backward(context, *arguments)
        finally:
            context.container = ()
        listed = results if isinstance(results, list | tuple) else (results,)
        return [grad for each in listed for grad in (each if isinstance(each, list | tuple) else (each,))]

    return rule
