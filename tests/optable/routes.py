"""The ways in which a row can be run. Each takes the case and gives its outcome."""

import contextlib
import functools

import pytest

import paddle
from oarlock.eager.state import filtered
from optable.reloading import call_reloaded
from paddle import static

ROUTES = {}


def route(function):
    ROUTES[function.__name__] = function
    return function


@route
def eager(case):
    return case.outcome()


@route
def decomposed(case):
    def expand(proceed, primitive, inputs, attrs):
        return primitive.decompose(*inputs, **attrs) if primitive.decompose else proceed(primitive, inputs, attrs)

    def call(*tensors):
        with filtered(expand):
            return case.call(*tensors)

    return case.outcome(call)


@route
def to_static(case):
    function = paddle.jit.to_static(case.call)
    case.outcome(function)  # a trace is compiled when it repeats
    return case.outcome(function)


@contextlib.contextmanager
def new_program():
    paddle.enable_static()
    try:
        with static.scope_guard(static.Scope()), static.program_guard(static.Program(), static.Program()):
            yield
    finally:
        paddle.disable_static()


class InProgram(paddle.autograd.PyLayer):
    """Gives the eager comparison the results, and then the gradients, of a Program that an Executor runs."""

    @staticmethod
    def forward(context, case, tensors, parameters):
        with paddle.enable_grad(), new_program():
            # An axis can't wait for a feed, so a lone integer is a constant.
            inputs = [
                paddle.to_tensor(x.numpy())
                if x.size == 1 and x.dtype.is_integer
                else static.data(f"x{at}", x.shape, x.dtype)
                for at, x in enumerate(tensors)
            ]
            for variable, tensor in zip(inputs, tensors):
                variable.stop_gradient = tensor.stop_gradient
            case.results = case.call(*inputs)
            outputs = [out for out in case.results if isinstance(out, paddle.Tensor)] or [paddle.zeros([])]
            live = [out for out in outputs if not out.stop_gradient]
            seeds = [static.data(f"seed{at}", out.shape, out.dtype) for at, out in enumerate(live)]
            grads = static.gradients(live, inputs + parameters, seeds) if case.gradients else []
            executor, main = static.Executor(), static.default_main_program()
            startup = static.default_startup_program()

        def run(fetches, given):
            scope, feed = static.Scope(), {f"x{at}": x for at, x in enumerate(tensors)}
            feed |= {f"seed{at}": seed for at, seed in enumerate(given)}
            executor.run(startup, scope=scope)
            found = iter(
                executor.run(main, feed, [x for x in fetches if x is not None], scope=scope, return_numpy=False)
            )
            return [None if x is None else next(found).tensor for x in fetches]

        values = run(outputs, ())
        context.mark_non_differentiable(*[value for value, out in zip(values, outputs) if out.stop_gradient])
        context.gradients = lambda given: run(
            grads, [grad for grad, out in zip(given, outputs) if not out.stop_gradient]
        )
        context.count = len(tensors)
        return tuple(values)

    @staticmethod
    def backward(context, *given):
        grads = context.gradients(given)
        return grads[: context.count], grads[context.count :]


@route
def static_program(case):
    def call(*tensors):
        layer = getattr(case, "layer", None)
        values = iter(InProgram.apply(case, list(tensors), layer.parameters() if layer else []))
        return [next(values) if isinstance(out, paddle.Tensor) else out for out in case.results]

    return case.outcome(call)


@route
def reloaded(case):
    if "error" in case.outcome():
        pytest.skip("a call that fails has no export")
    return case.outcome(functools.partial(call_reloaded, case))
