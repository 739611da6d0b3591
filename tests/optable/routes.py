"""The ways in which a row can be run. Each takes the case and gives its outcome."""

import contextlib
import functools

import paddle
from oarlock.backends.cpu import plan
from oarlock.backends.cpu.backend import always_compiling
from oarlock.core.state import filtered
from oarlock.core.tensor import as_sequence
from optable.reloading import call_reloaded
from paddle import static

ROUTES = {}
# The routes that repeat another with the kernel threshold at zero, and so apply wherever that one does.
COMPILING = {"kernels": "eager", "fused_kernels": "to_static"}
# Primitives that may run no generated code, by their reason. So may any work on complex or empty tensors.
WITHOUT_KERNEL = {
    "views": "bitcast broadcast_to detach reshape slice transpose",
    "searches": "argmax argmin bincount isin iota nonzero top_indices wrap_index",
    "loops over data": "best_tags matrix_nms multiclass_nms trace_beams",
    "LAPACK": "eig eigh matrix_exp qr svd",
    "one NumPy function": "acos atan gcd lcm nextafter power shift_left shift_right shift_right_logical",
}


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


def _calls_with_kernels(case):
    """The primitives that a row calls, and that the CPU backend should compile."""
    excused, names = " ".join(WITHOUT_KERNEL.values()).split(), []

    def note(proceed, primitive, inputs, attrs):
        results = proceed(primitive, inputs, attrs)
        is_plain = all(x.size and not x.dtype.is_complex for x in (*inputs, *as_sequence(results)))
        is_integer_product = primitive.name == "matmul" and inputs[0].dtype.is_integer
        if is_plain and primitive.name not in excused and not is_integer_product:
            names.append(primitive.name)
        return results

    tensors = case.inputs()
    with filtered(note):
        case.call(*tensors)
    return names


def _compiling(plain_route, case):
    steps = []
    with always_compiling(), plan.observed(lambda step, start, end: steps.append(step)):
        found = plain_route(case)
    if "error" not in found and all(step.host for step in steps):
        assert not _calls_with_kernels(case), "no generated code ran"
    return found


@route
def kernels(case):
    return _compiling(eager, case)


@route
def fused_kernels(case):
    return _compiling(to_static, case)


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
    return case.outcome(functools.partial(call_reloaded, case))
