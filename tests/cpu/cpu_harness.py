"""Runs kernels under guard pages and compares them with the primitives' references."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from oarlock import ops  # noqa: F401
from oarlock.backends.cpu import plan
from oarlock.backends.cpu.backend import CpuBackend, always_compiling
from oarlock.core import (
    dtypes,
    memory,
)
from oarlock.core.primitive import PRIMITIVES
from oarlock.core.spec import Spec
from oarlock.ir.builder import trace
from oarlock.ops.evaluator import HostBackend


def floats(rng, *dims, dtype=np.float32):
    return np.asarray(rng.standard_normal(dims), dtype)


def channels_last(array):
    return np.moveaxis(np.ascontiguousarray(np.moveaxis(array, 1, -1)), -1, 1)


def scrambled(rng, array):
    """The same elements with the axes in a random order in memory, some with gaps and some reversed."""
    order = rng.permutation(array.ndim)
    steps = rng.choice([1, 1, 1, 2, -1], array.ndim)
    room = np.zeros([array.shape[axis] * abs(steps[axis]) for axis in order], array.dtype)
    view = room.transpose(np.argsort(order))[(*(slice(None, None, step) for step in steps), ...)]
    view[...] = array
    return view


def guarded(array):
    """A copy with the same strides, whose memory is as tight as can be against the current guard page."""
    if not array.size:
        return array
    reaches = [(dim - 1) * stride for dim, stride in zip(array.shape, array.strides)]
    low, high = sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)
    room = memory.aligned_bytes(high - low + array.itemsize).view(array.dtype)
    copy = as_strided(room[-low // array.itemsize :], array.shape, array.strides)
    copy[...] = array
    return copy


def graph_of(subject, *arrays, **attrs):
    """`subject` is a primitive's name or a function of tensors."""
    function = PRIMITIVES[subject] if isinstance(subject, str) else subject
    specs = [Spec(array.shape, dtypes.from_numpy(array.dtype)) for array in arrays]
    return trace(lambda *tensors: function(*tensors, **attrs), specs)


def plan_of(graph, arrays):
    with always_compiling():
        backend = CpuBackend()
        return backend.plan(backend.optimize(graph), arrays)


def compiled(subject, *arrays, **attrs):
    return plan_of(graph_of(subject, *arrays, **attrs), arrays)


def assert_close(actual, expected, tolerance=1e-5):
    """Floats may differ by `tolerance` times the largest finite element, or times their own size."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind != "f" or not tolerance:
        np.testing.assert_array_equal(actual, expected)
    else:
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance * float(scale))


def check(subject, *arrays, tolerance=1e-5, host_steps=False, sides=("start", "end", None), **attrs):
    """Asserts that kernels alone give the reference's results and keep within their buffers. Returns the plan."""
    graph = graph_of(subject, *arrays, **attrs)
    expected = HostBackend().plan(graph, arrays)(*arrays)
    for side in sides:  # None has the temporaries share an arena
        with memory.guard_pages(side):
            inputs = [guarded(array) for array in arrays]
            launch = plan_of(graph, inputs)
            assert host_steps or not [step.label for step in launch.steps if step.host]
            for actual, wanted in zip(launch(*inputs), expected, strict=True):
                assert_close(actual, wanted, tolerance)
            for after, before in zip(inputs, arrays):
                np.testing.assert_array_equal(after, before)
    return launch


def print_profile(launch, arrays, repeats=20):
    """Each step's best time."""
    times = []
    with plan.observed(lambda step, start, end: times.append(end - start)):
        for _ in range(repeats):
            launch(*arrays)
    best = np.reshape(times, (repeats, -1)).min(axis=0)
    for step, seconds in zip(launch.steps, best):
        rates = f"{step.flops / seconds / 1e9:7.1f} GFLOP/s {step.traffic / seconds / 1e9:6.1f} GB/s"
        print(f"{seconds * 1e6:9.1f} us {rates} {step.tasks:3} tasks  {step.label}")
    print(f"{best.sum() * 1e6:9.1f} us in all")
