"""Python code as a step of a graph. It runs between compiled segments, on real tensors and on the ordinary tape."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dims
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, same_dims
from oarlock.core.state import state
from oarlock.core.tape import Hook
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Builder
from oarlock.runtime import autograd
from oarlock.runtime.control import rule_by_rerunning


@primitive
class python_effect:
    """Calls `function` for what it does, such as printing or raising. An export leaves it out."""

    interpreted = stateful = True
    differentiable = False

    def infer(*operands: Spec, function: Callable[..., Any]) -> tuple[()]:
        return ()

    def decompose(*operands: Tensor, function: Callable[..., Any]) -> tuple[()]:
        function(*operands)
        return ()


@primitive
class python_call:
    """The tensors that `function` returns, which must be like `results`."""

    interpreted = True
    vjp = rule_by_rerunning("python_call")

    def infer(*operands: Spec, function: Callable[..., Any], results: Sequence[Any]) -> tuple[Spec, ...]:
        """A size in `results` is a number, None for any, or the position of an operand and one of its axes."""

        def size(given: Any) -> Any:
            return operands[given[0]].dims[given[1]] if isinstance(given, tuple) else given

        shapes = [[dims.unknown() if given is None else size(given) for given in shape] for shape, _ in results]
        return tuple([Spec(tuple(shape), dtype) for shape, (_, dtype) in zip(shapes, results)])

    def decompose(*operands: Tensor, function: Callable[..., Any], results: Sequence[Any]) -> tuple[Tensor, ...]:
        outputs = tuple(function(*operands))
        expected = python_call.infer(*[x.spec for x in operands], function=function, results=results)
        if len(outputs) != len(expected) or not all(
            out.dtype is spec.dtype and same_dims(out.dims, spec.dims) for out, spec in zip(outputs, expected)
        ):
            culprit = getattr(function, "title", "a Python step of a graph")
            raise ValueError(f"{culprit} gave {[out.spec for out in outputs]}, not {list(expected)}")
        return outputs


def call_python(
    function: Callable[..., Sequence[Tensor]], operands: Sequence[Tensor], results: Sequence[Spec]
) -> tuple[Tensor, ...]:
    """Calls `function(*operands)` when the graph runs. It gives tensors like `results`."""
    sources = {size: (at, axis) for at, x in enumerate(operands) for axis, size in enumerate(x.dims)}
    described = [
        (tuple([n if isinstance(n, int) else sources.get(n) for n in dims_]), dtype) for dims_, dtype in results
    ]
    return python_call(*operands, function=function, results=tuple(described))


class HookStep:
    """Passes a tensor on, and hooks its gradient. An export leaves it out."""

    def __init__(self, hook: Hook) -> None:
        self.hooks = [hook]

    def __call__(self, x: Tensor) -> tuple[Tensor]:
        out = ops.copy(x)
        if out.tracked and self.hooks:
            add_hook(out, self.hooks[0])
        return (out,)


def add_hook(tensor: Tensor, hook: Hook) -> Callable[[], bool]:
    """`autograd.add_hook` for any tracked tensor, one of a function that is being traced whole included."""
    is_traced = isinstance(tensor.recorder, Builder) and state.conversion is not None
    return _hook_in_graph(tensor, hook) if is_traced else autograd.add_hook(tensor, hook)


def _hook_in_graph(tensor: Tensor, hook: Hook) -> Callable[[], bool]:
    """Makes each run of the graph call `hook` with the gradient of a symbolic tensor.

    Gives a function that removes it again.
    """
    builder = tensor.recorder
    if not isinstance(builder, Builder) or builder is not state.recorder:
        raise ValueError("a hook cannot be registered in a branch or a loop that depends on a tensor; do it outside")
    step, value, count = HookStep(hook), tensor.ssa, len(builder.nodes)
    (out,) = call_python(step, [tensor], [tensor.spec])
    # The uses so far count too, so the step moves ahead of them.
    users = [at for at, node in enumerate(builder.nodes[:count]) if value in node.inputs]
    for at in users:
        builder.nodes[at].inputs = [out.ssa if each is value else each for each in builder.nodes[at].inputs]
    if users:
        builder.nodes[users[0] :] = [*builder.nodes[count:], *builder.nodes[users[0] : count]]
    tensor.ssa, tensor.edge = out.ssa, out.edge
    return lambda: bool(step.hooks and step.hooks.pop())
