"""Checks a device's backend against the NumPy references: `python -m oarlock.backends.conformance NAME[:NUMBER]`."""

from __future__ import annotations

import argparse
import functools
import gc
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.backends.device import DeviceBackend
from oarlock.core import devices, dtypes
from oarlock.core.primitive import PRIMITIVES
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import trace, with_fresh_outputs
from oarlock.ir.graph import Graph
from oarlock.ops.evaluator import HostBackend

CHECKS: dict[str, Callable[[DeviceBackend], None]] = {}
_TOLERANCES = {"float16": 1e-2, "bfloat16": 6e-2, "float32": 2e-4, "float64": 1e-9}


def _check(function: Callable[[DeviceBackend], None]) -> Callable[[DeviceBackend], None]:
    CHECKS[function.__name__.strip("_")] = function
    return function


def _require(condition: Any, fault: str) -> None:
    if not condition:
        raise AssertionError(fault)


def _sample(shape: tuple[int, ...], dtype: str = "float32", seed: int = 0) -> np.ndarray:
    numbers = np.random.default_rng([seed, *shape]).uniform(-2, 2, shape)
    wanted = dtypes.named(dtype)
    return np.asarray(numbers if wanted.is_inexact else np.floor(numbers * 4) % 7).astype(wanted.numpy)


def _same(found: Any, expected: Any, exact: bool = True) -> None:
    found, expected = np.asarray(found), np.asarray(expected)
    _require((found.shape, found.dtype) == (expected.shape, expected.dtype), "a result has another shape or type")
    tolerance = 0 if exact else _TOLERANCES.get(expected.dtype.name, 0)
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    np.testing.assert_allclose(found.astype(wide), expected.astype(wide), rtol=tolerance, atol=tolerance)


@_check
def _copies_keep_every_type_and_shape(backend: DeviceBackend) -> None:
    for dtype in dtypes.BY_LABEL:
        for shape in ((), (0, 3), (5,), (3, 4, 5)):
            host = _sample(shape, dtype)
            _same(backend.copy(backend.upload(host)), host)


@_check
def _copies_share_no_memory(backend: DeviceBackend) -> None:
    host = _sample((64,))
    array = backend.upload(host)
    host[:] = 0
    backend.download(array)[:] = 0
    _same(array, _sample((64,)))


@_check
def _strided_copies_touch_only_their_elements(backend: DeviceBackend) -> None:
    host, patch = _sample((6, 7, 8)), _sample((3, 1, 4))
    array = backend.upload(host)
    array.region((5, 1, 0), (3, 2, 4), (-2, 3, 2))[...] = backend.upload(patch).broadcast((3, 2, 4))
    host[5::-2, 1:5:3, ::2] = patch
    _same(array, host)
    _same(array.region((0, 6, 3), (6, 7, 1), (1, -1, 1)), host[:, ::-1, 3:4])


@_check
def _memory_is_counted_and_freed(backend: DeviceBackend) -> None:
    gc.collect()
    before = backend.memory_use().allocated
    array = backend.empty((1 << 20,), np.dtype(np.uint8))
    use = backend.memory_use()
    _require(use.reserved >= use.allocated >= before + array.nbytes, "new memory is not counted")
    del array
    _require(backend.memory_use().allocated <= before, "dropped memory is still counted")


@_check
def _exhausted_memory_is_an_error_that_passes(backend: DeviceBackend) -> None:
    try:
        backend.empty((2 * backend.properties().total_memory,), np.dtype(np.uint8))
    except devices.OutOfDeviceMemoryError:
        return _same(backend.upload(_sample((3,))), _sample((3,)))
    raise AssertionError("twice the device's memory was given out")


@_check
def _events_order_streams(backend: DeviceBackend) -> None:
    first, second, host = backend.new_stream(False), backend.new_stream(True), _sample((256, 256))
    start, end = backend.new_event(True, False), backend.new_event(True, False)
    try:
        first.activate()
        start.record(first)
        array = backend.upload(host)
        end.record(first)
        second.wait(end)
        second.activate()
        _same(backend.copy(array), host)
        second.synchronize()
    finally:
        backend.default_stream().activate()
    end.synchronize()
    _require(end.query() and second.query() and start.seconds_until(end) >= 0, "work that was waited for is not done")


def _launcher(backend: DeviceBackend, graph: Graph, arrays: list[Any]) -> Any:
    return backend.plan(backend.optimize(graph), arrays)


def _step(weight: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    return weight - ops.transpose(weight, (1, 0)) * grad, grad * 0.5


@_check
def _a_plan_repeats_and_writes_in_place(backend: DeviceBackend) -> None:
    hosts = [_sample((40, 40), seed=seed) / 4 for seed in (1, 2)]
    graph = trace(_step, [Tensor.wrap(host).spec for host in hosts])
    graph.writes = {0: 0, 1: 1}
    arrays = [backend.upload(host) for host in hosts]
    launch = _launcher(backend, graph, arrays)
    for _ in range(6):
        _require(launch(*arrays)[0] is arrays[0], "a written output must be the input itself")
        hosts = [hosts[0] - hosts[0].T * hosts[1], hosts[1] * 0.5]
    _same(arrays[0], hosts[0], exact=False)


@_check
def _threads_share_a_plan(backend: DeviceBackend) -> None:
    graph = trace(lambda x: ops.exp(ops.matmul(x, x) * 0.1), [Spec((8, 8), dtypes.float32)])
    hosts = [_sample((8, 8), seed=seed) for seed in range(16)]
    launch = _launcher(backend, graph, [backend.upload(hosts[0])])
    with ThreadPoolExecutor(4) as pool:
        for host, found in zip(hosts, pool.map(lambda host: launch(backend.upload(host))[0], hosts)):
            _same(found, np.exp(host @ host * np.float32(0.1)), exact=False)


def _matches(function: Callable[..., Any], shapes: Any, dtype: str, backend: DeviceBackend) -> None:
    """On row-major inputs, and on ones whose axes lie the other way round."""
    hosts = [_sample(shape, dtype, seed) for seed, shape in enumerate(shapes)]
    graph = with_fresh_outputs(trace(function, [Tensor.wrap(host).spec for host in hosts]))
    expected = HostBackend().plan(graph, hosts)(*hosts)
    for order in "CF":
        arrays = [backend.upload(np.array(host, order=order)) for host in hosts]  # type: ignore[call-overload]
        for found, wanted in zip(_launcher(backend, graph, arrays)(*arrays), expected, strict=True):
            _same(found, wanted, exact=False)
        for array, host in zip(arrays, hosts):
            _same(array, host)


def _convolution(x: Tensor, weight: Tensor) -> Any:
    geometry = {"strides": (2, 1), "pads": ((1, 1), (1, 1)), "dilations": (1, 1), "groups": 2}
    y = PRIMITIVES["conv"](x * 0.25, weight * 0.25, **geometry)
    weight_grad = PRIMITIVES["conv_weight_grad"](x * 0.25, y, window=(3, 3), **geometry)
    return y, PRIMITIVES["conv_transpose"](y, weight * 0.25, size=x.dims[2:], **geometry), weight_grad


def _normalised(name: str, x: Tensor, y: Tensor, scale: Tensor) -> Any:
    scale = ops.cast(scale, dtypes.widened(scale.dtype))
    out, *statistics = PRIMITIVES[name](x, scale, scale, epsilon=1e-5)
    return out, *statistics, *PRIMITIVES[f"{name}_grad"](y, x, scale, *statistics, epsilon=1e-5)


def _attention(y: Tensor, *inputs: Tensor) -> Any:
    out, log_total = ops.attention(*inputs, scale=0.125)
    return out, *PRIMITIVES["attention_grad"](y, out, log_total, *inputs, scale=0.125)


def _indexing(x: Tensor) -> Any:
    index = ops.constant(np.array([[3, 0], [3, 1]], np.int64))
    taken = ops.gather(x, index, axis=1)
    return taken, ops.scatter(x, index, taken, axis=1, add=True), ops.scatter(x, index, taken + 1, axis=1, add=False)


def _reductions(x: Tensor) -> Any:
    return ops.reduce_sum(x, 0), ops.reduce_sum(x), ops.reduce_max(x, (0, 2), True), ops.reduce_min(x, 2)


_FLOATS, _NUMBERS = ("float32", "float16", "bfloat16"), ("float32", "float64", "int64", "uint8")
_WINDOW = {"window": (3, 3), "strides": (2, 2), "pads": ((1, 1), (1, 1)), "dilations": (1, 1)}
_KEY = 0x123456789ABCDEF
_PROGRAMS: dict[str, tuple[Callable[..., Any], Any, tuple[str, ...]]] = {
    "arithmetic": (lambda x, y: (x * y + x, ops.where(x < y, x, y), x // (y + 3)), [(3, 1, 37), (5, 37)], _NUMBERS),
    "functions": (lambda x: (ops.exp(x), ops.tanh(x), ops.log(x), ops.sigmoid(x), ops.erf(x)), [(300,)], _FLOATS),
    "reductions": (_reductions, [(5, 3, 70)], _NUMBERS),
    "long_sums": (lambda x: (ops.reduce_mean(x, 0), ops.reduce_mean(x)), [(20001, 3)], ("float32",)),
    "no_elements": (lambda x, y: (x + 1, ops.reduce_sum(x, 1), ops.matmul(x, y)), [(3, 0), (0, 2)], ("float32",)),
    "movement": (lambda x, y: ops.pad(ops.concat([x, y], 1), ((1, 0), (2, 1)), 1), [(3, 4), (3, 2)], _NUMBERS),
    "indexing": (_indexing, [(3, 5, 2)], _NUMBERS),
    "products": (
        lambda x, y, z: (ops.matmul(x, y), ops.matmul(x, z)),
        [(2, 3, 5, 7), (3, 7, 4), (7, 1)],
        (*_FLOATS, "float64"),
    ),
    "softmax": (lambda x: (ops.softmax(x, axis=1), ops.log_softmax(x, axis=0)), [(9, 130)], _FLOATS),
    "convolution": (_convolution, [(2, 16, 7, 6), (16, 8, 3, 3)], _FLOATS),
    "pooling": (lambda x: ops.max_pool(x, **_WINDOW), [(2, 3, 7, 8)], _FLOATS),
    "batch_norm": (functools.partial(_normalised, "batch_norm"), [(3, 8, 4, 5), (3, 8, 4, 5), (8,)], _FLOATS),
    "layer_norm": (functools.partial(_normalised, "layer_norm"), [(3, 5, 32), (3, 5, 32), (32,)], _FLOATS),
    "attention": (_attention, [(2, 2, 16, 32)] * 4, _FLOATS),
    "draws": (lambda x: x + ops.uniform(x.dims, x.dtype, ops.scalar(_KEY, dtypes.int64)), [(7, 9)], ("float32",)),
}
for _name, (_function, _shapes, _dtypes) in _PROGRAMS.items():
    CHECKS.update({f"{_name}-{dtype}": functools.partial(_matches, _function, _shapes, dtype) for dtype in _dtypes})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", help="such as abacus or gpu:1")
    kind, _, number = parser.parse_args().device.partition(":")
    try:
        backend = devices.open_device(kind, int(number or 0))
    except ValueError as error:
        parser.error(str(error))
    if not isinstance(backend, DeviceBackend):
        parser.error("the CPU is what the others are compared with")
    failures = 0
    for name, check in CHECKS.items():
        try:
            check(backend)
        except Exception:
            failures += 1
            print(f"FAILED {name}\n{traceback.format_exc()}")
    print(f"{backend.name}: {len(CHECKS) - failures} of {len(CHECKS)} checks passed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
