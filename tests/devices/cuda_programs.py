"""What the CUDA backend has beyond any device. `make test-cuda` runs it, on a GPU or on the stand-in."""

import contextlib
import gc
import weakref

import numpy as np
import pytest

import paddle
from oarlock import ops, profiling
from oarlock.core import devices, dlpack, dtypes
from oarlock.core.primitive import PRIMITIVES

RNG = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def gpu():
    paddle.set_device("gpu")
    yield devices.open_device("gpu")
    paddle.set_device("cpu")


@contextlib.contextmanager
def without_the_host():
    with profiling.Recording().active() as recording:
        yield
    assert {row.kind for row in recording.rows()} <= {"kernel"}, recording.rows()


def check(name, *arrays, tolerance=0, **attrs):
    primitive, gpu = PRIMITIVES[name], devices.open_device("gpu")
    inputs = [gpu.upload(x) for x in arrays]
    launch = gpu.launcher(primitive, inputs, attrs)
    assert [step.kind for step in launch.steps] == ["kernel"]
    with np.errstate(all="ignore"):
        expected = primitive.reference(*arrays, **attrs)
    np.testing.assert_allclose(np.asarray(launch(*inputs)[0]), expected, rtol=tolerance, atol=tolerance)


def with_ties(dtype, *dims):
    x = RNG.integers(-20, 20, dims[::-1]).astype(dtype).T
    if x.dtype.kind == "f":
        x[RNG.random(dims) < 0.1] = -0.0
        x.flat[::97], x.flat[5::89] = np.nan, -np.inf
    return x


@pytest.mark.parametrize(("dtype", "descending"), [("float32", True), ("float16", False), ("int64", False)])
def test_sorting_and_selection_are_stable(dtype, descending):
    for length in (0, 1, 31, 32, 33, 64, 100, 1025):
        for count in {0, min(5, length), min(40, length), length}:
            check("top_indices", with_ties(dtype, length, 3), axis=0, count=count, descending=descending)


def test_searches():
    rows = np.sort(with_ties("float32", 3, 50))
    check("searchsorted", rows, with_ties("float32", 3, 7), right=True)
    check("searchsorted", rows[0], with_ties("float32", 3, 7), right=False)
    for dims in [(3, 5, 41), (4, 0, 2), (1, 1, 1)]:
        check("nonzero", with_ties("float32", *dims))


@pytest.mark.parametrize("length", [0, 1, 16, 17, 300, 4100])
def test_scans(length):
    x = RNG.standard_normal((2, length, 3), "float32")
    for name, data in (("cumsum", x), ("cumprod", 1 + x / 50), ("logcumsumexp", 9 * x)):
        check(name, data, axis=1, tolerance=1e-4)
    check("cumsum", (x * 1e8).astype("int32"), axis=1)
    check("recurrence", x / 2, x, axis=1, tolerance=1e-5)
    for largest in (True, False):
        check("running_extreme", with_ties("float32", 2, length, 3)[::-1], axis=1, largest=largest)


@pytest.mark.parametrize(("dtype", "queries", "tolerance"), [(dtypes.float32, 3, 1e-5), (dtypes.bfloat16, 1, 2e-2)])
def test_decoding_attention_copies_no_cache(gpu, dtype, queries, tolerance):
    shapes = [(1, 6, queries, 32), (1, 2, 700, 32), (1, 2, 700, 32), (1, 1, 1, 700)]
    arrays = [RNG.standard_normal(shape).astype(dtype.numpy) for shape in shapes]
    with devices.chosen(devices.cpu_backend()):
        expected = ops.grouped_attention(*map(paddle.Tensor.wrap, arrays), scale=0.2, causal=True)
    inputs = [paddle.Tensor.wrap(x).cuda() for x in arrays]
    paddle.device.reset_peak_memory_stats()
    before = paddle.device.memory_allocated()
    with without_the_host():
        found = ops.grouped_attention(*inputs, scale=0.2, causal=True)
    assert paddle.device.max_memory_allocated() - before < 2 * arrays[1].nbytes
    for a, b in zip(found, expected):
        np.testing.assert_allclose(a.array().astype(float), b.array().astype(float), atol=tolerance)


def test_changing_shapes_are_optimized_once(gpu, monkeypatch):
    linear, norm = paddle.nn.Linear(8, 8), paddle.nn.LayerNorm(8)

    def program(x):
        return paddle.nn.functional.softmax(norm(linear(x)), 0).square().mean(0)

    compiled, calls = paddle.jit.to_static(program, [paddle.static.InputSpec([None, 8])], full_graph=True), []
    optimize = gpu.optimize
    with paddle.no_grad():
        inputs = [paddle.randn([length, 8]) for length in (5, 6, 7, 9, 12, 40, 1)]
        expected = [program(x).numpy() for x in inputs]
        monkeypatch.setattr(gpu, "optimize", lambda graph: calls.append(len(graph.nodes)) or optimize(graph))
        for x, wanted in zip(inputs, expected):
            with without_the_host():
                found = compiled(x)
            np.testing.assert_allclose(found.numpy(), wanted, atol=1e-5)
    assert calls.count(max(calls)) <= 3  # for the first size, for all from two, and for one


def test_dlpack_shares_the_gpus_memory():
    x = paddle.to_tensor([[1.0, 2], [3, 4]]).astype("bfloat16")
    head = dlpack._head(capsule := x.__dlpack__(stream=1))
    assert x.__dlpack_device__() == (head.kind, head.index) == (2, 0) and (head.code, head.data) == (4, x.data_ptr())
    shared, row, turned = paddle.from_dlpack(capsule), paddle.from_dlpack(x[1]), paddle.from_dlpack(x.T)
    assert shared.place == x.place and shared.dtype == paddle.bfloat16
    weight = paddle.ones([2], "bfloat16")
    weight.stop_gradient = False
    total = (row * weight).sum()
    shared[1] = 9
    total.backward()
    assert x.tolist() == [[1, 2], [9, 9]] and row.tolist() == [9, 9] and weight.grad.tolist() == [3, 4]
    assert turned.tolist() == [[1, 3], [2, 4]]
    assert paddle.from_dlpack(x.__dlpack__(dl_device=(1, 0))).place.is_cpu_place()
    lent = paddle.from_dlpack(y := paddle.ones([3]))
    array = weakref.ref(y.buffer)
    del y
    assert array() is not None and lent.tolist() == [1, 1, 1]
    del lent
    gc.collect()
    assert array() is None


def test_work_goes_to_a_stream_of_another_library(gpu):
    theirs = gpu.new_stream(False).stream
    with paddle.device.stream_guard(paddle.device.get_stream_from_external(theirs.ptr, 0)):
        assert gpu.stream().ptr == theirs.ptr
        assert float(paddle.ones([8]).sum()) == 8
    with pytest.raises(ValueError, match="cpu has no CUDA streams"):
        paddle.cuda.get_stream_from_external(theirs.ptr, "cpu")
