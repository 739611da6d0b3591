"""Runs a random network by every route, and compares values, gradients and running statistics with float64.

The reference runs on NumPy, so it shares no kernel with the routes, and its gradient is checked by finite differences.
"""

import contextlib
import dataclasses
import functools
import math
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

import paddle
from networks.generate import Network, generate
from oarlock.backends.cpu import backend, threads
from oarlock.core.primitive import forget_launchers
from paddle import inference
from paddle.static import InputSpec

THREADS = (1, 2, 7)
ROUTES = ("eager", "to_static", "full_graph", "predictor")
TOLERANCE = 1e-4  # as a share of a tensor's largest element
JITTER, JITTERED_PAIRS, SPREADS = 1e-5, 4, 4


class Difference(AssertionError):
    pass


@contextlib.contextmanager
def numpy_only():
    with backend.always_compiling(), mock.patch.object(backend, "_smallest_compiled", math.inf):
        forget_launchers()
        yield


@contextlib.contextmanager
def thread_count(count):
    before = threads.get_num_threads()
    threads.set_num_threads(count)
    try:
        yield
    finally:
        threads.set_num_threads(before)


@functools.lru_cache(16)
def _noise(shape, stream):
    return np.random.default_rng([stream, *shape]).standard_normal(shape).astype("float32")


class Sample:
    """One input of a network, with the right results for it."""

    def __init__(self, recipe, shape, training, gradients):
        self.recipe, self.training, self.gradients = recipe, training, gradients
        self.arrays = {"x": _noise(tuple(shape), recipe.seed), **recipe.weights}

    def run(self, net, arrays=None, dtype="float32", gradients=True):
        """Results by name. Without `arrays`, the weights are left alone but for the running statistics."""
        recipe, weights = self.recipe, dict(zip(net.names, net.weights))
        net.train() if self.training else net.eval()
        for name in weights if arrays else recipe.statistics:
            weights[name].set_value((arrays or self.arrays)[name].astype(dtype))
        given = (arrays or self.arrays)["x"].astype(dtype)
        leaf = x = paddle.to_tensor(given.T.copy() if recipe.strided_input else given)
        leaf.stop_gradient = not recipe.input_gradient
        if recipe.strided_input:
            x = leaf.transpose(list(range(leaf.ndim))[::-1])
        outputs = net(x)
        found = {f"output {at}": out.numpy() for at, out in enumerate(outputs)}
        if self.gradients and gradients:
            found |= {f"statistic {name}": weights[name].numpy() for name in sorted(recipe.statistics)}
            live = {at: out for at, out in enumerate(outputs) if not out.stop_gradient}
            seeds = [paddle.to_tensor(_noise(tuple(out.shape), at).astype(dtype)) for at, out in live.items()]
            if live:
                paddle.autograd.backward(list(live.values()), seeds)
            for name, tensor in {"x": leaf, **weights}.items():
                grad = np.zeros(tensor.shape, dtype) if tensor.grad is None else tensor.grad.numpy()
                found[f"gradient {name}"] = grad.T if name == "x" and recipe.strided_input else grad
                tensor.clear_gradient(False)
        return found

    def settle(self, exact_net):
        self.expected = self.run(exact_net, self.arrays, "float64")
        largest = {name: np.abs(array).max() for name, array in self.expected.items()}
        if not np.isfinite(list(largest.values())).all():
            raise Difference(f"float64: a result is not finite: {largest}")
        # A gradient that is zero in theory, such as a bias's before a norm, has the noise of the other gradients.
        floor = 0.01 * max([1, *(size for name, size in largest.items() if name.startswith("gradient"))])
        self.allowed = {
            name: TOLERANCE * max(size, floor if name.startswith("gradient") else 0.01)
            for name, size in largest.items()
        }

    def check_gradient(self, exact_net):
        """Along a random direction. A kink may lie within a step, so one of three steps must agree."""
        recipe, rng = self.recipe, np.random.default_rng(self.recipe.seed)
        moving = [name for name in recipe.weights if name not in recipe.frozen] + ["x"] * recipe.input_gradient
        direction = {name: rng.standard_normal(self.arrays[name].shape) for name in moving}
        terms = [self.expected[f"gradient {name}"] * direction[name] for name in moving]
        slope, size = sum(term.sum() for term in terms), math.sqrt(sum((term**2).sum() for term in terms))

        def loss(step):
            arrays = self.arrays | {name: self.arrays[name] + step * direction[name] for name in moving}
            outputs = self.run(exact_net, arrays, "float64", gradients=False).values()
            return np.concatenate([(out * _noise(out.shape, at)).ravel() for at, out in enumerate(outputs)])

        for step in (1e-7, 1e-9, 1e-5):
            above, below = loss(step), loss(-step)
            estimate = (above - below).sum() / (2 * step)
            if abs(estimate - slope) <= 1e-4 * size + 1e-14 / step * (1 + np.linalg.norm(above)):
                return
        raise Difference(f"float64: the slope along a random direction is {slope}; finite differences give {estimate}")

    @functools.cached_property
    def spreads(self):
        """How far each element of each result moves when float32 NumPy runs on slightly different numbers.

        That is large only where no float32 result can be trusted: behind a kink that rounding may cross, such as
        relu's, and where terms cancel. Each shift is tried with both signs, so one of the two crosses the kink.
        """
        rng, runs = np.random.default_rng(0), []
        with numpy_only():
            net = Network(self.recipe)
            for _ in range(JITTERED_PAIRS):
                shifts = {name: JITTER * x * rng.standard_normal(x.shape) for name, x in self.arrays.items()}
                for sign in (1, -1):
                    runs.append(self.run(net, {name: x + sign * shifts[name] for name, x in self.arrays.items()}))
        return {name: np.ptp([run[name] for run in runs], axis=0) for name in self.expected}

    @functools.cached_property
    def rounding(self):
        """The last digit of the largest gradient inside the network, whose terms NumPy may cancel exactly."""
        sizes = [0.0]

        def watched(function):
            def call(*inputs, **options):
                out = function(*inputs, **options)
                if isinstance(out, paddle.Tensor) and not out.stop_gradient:
                    out.register_hook(lambda grad: sizes.append(np.abs(grad.numpy()).max()))
                return out

            return call

        steps = [dataclasses.replace(step, function=watched(step.function)) for step in self.recipe.steps]
        with numpy_only():
            self.run(Network(dataclasses.replace(self.recipe, steps=steps), "float64"), self.arrays, "float64")
        return max(sizes) * 2.0**-23

    def compare(self, found, where):
        for name, wanted in self.expected.items():
            actual, place = found[name], f"{where}, input {list(self.arrays['x'].shape)}: {name}"
            if (actual.shape, actual.dtype) != (wanted.shape, np.float32):
                raise Difference(f"{place} is {actual.dtype}{list(actual.shape)}, not float32{list(wanted.shape)}")
            error, allowed = np.abs(actual - wanted), self.allowed[name]
            if not (error <= allowed).all():
                spread = self.spreads[name]
                allowed += self.rounding if name.startswith("gradient") else 0
                wrong = ~(error <= allowed + SPREADS * (spread + np.median(spread)))
                if wrong.any():
                    examples = f"{actual[wrong][:3]} for {wanted[wrong][:3]}"
                    raise Difference(f"{place} is wrong in {wrong.sum()} of {wrong.size} elements: {examples}")


def _predictor(net, spec):
    with tempfile.TemporaryDirectory() as folder:
        paddle.jit.save(net, str(Path(folder, "net")), input_spec=spec)
        predictor = inference.create_predictor(inference.Config(folder, "net"))

    def run(sample):
        outputs = predictor.run([paddle.to_tensor(sample.arrays["x"])])
        return {f"output {at}": out.numpy() for at, out in enumerate(outputs)}

    return run


def _runner(recipe, route):
    """A function from a sample to its results. One static function or one export serves every shape."""
    net, spec = Network(recipe), [InputSpec(recipe.spec, "float32", stop_gradient=not recipe.input_gradient)]
    if route == "predictor":
        return _predictor(net, spec)
    if route != "eager":
        net = paddle.jit.to_static(net, spec, full_graph=True) if route == "full_graph" else paddle.jit.to_static(net)
    return lambda sample: sample.run(net)


def check_recipe(recipe, routes=ROUTES):
    """Raises `Difference` at the first wrong result, and returns how many runs were compared."""
    routes = [route for route in routes if recipe.whole_graph or route in ("eager", "to_static")]
    trained = [Sample(recipe, shape, recipe.training, True) for shape in recipe.shapes]
    served = [Sample(recipe, shape, False, False) for shape in recipe.shapes] if "predictor" in routes else []
    with numpy_only():
        exact_net = Network(recipe, "float64")
        for sample in trained + served:
            sample.settle(exact_net)
        trained[0].check_gradient(exact_net)
    # One shape runs on each count of threads. Several take the counts in turn, and the first comes again at the end.
    order = [0, 0, 0] if len(trained) == 1 else [*range(len(trained)), 0]
    for route in routes:
        run, samples = _runner(recipe, route), served if route == "predictor" else trained
        for turn, at in enumerate(order):
            count = THREADS[(recipe.seed // 4 + turn) % len(THREADS)]
            with thread_count(count):
                if route == "to_static" and at not in order[:turn]:  # a trace is compiled when it repeats
                    samples[at].compare(run(samples[at]), f"to_static's first call on {count} threads")
                samples[at].compare(run(samples[at]), f"{route} on {count} threads")
    return len(routes) * len(order)


def recipe_of(seed, varying=None):
    """By default the sizes vary for two seeds in each four."""
    with numpy_only():
        return generate(seed, seed % 4 >= 2 if varying is None else varying)


def check(recipe, routes=ROUTES):
    """Odd seeds compile kernels for even the smallest tensors."""
    with backend.always_compiling() if recipe.seed % 2 else contextlib.nullcontext():
        return check_recipe(recipe, routes)
