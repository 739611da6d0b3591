"""The launchers of generated kernels: fusion groups, and the primitives that move elements."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from oarlock.backends.cuda import geometry, source
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core import dtypes
from oarlock.core.arrays import READ_ONLY, DeviceArray, Ints, memory_order
from oarlock.core.backend import Launcher
from oarlock.core.spec import replaced
from oarlock.core.strides import dense_strides
from oarlock.ir.graph import Node

if TYPE_CHECKING:
    from oarlock.backends.cuda.backend import CudaBackend


def _layout(arrays: Sequence[DeviceArray]) -> tuple[Any, ...]:
    return tuple([(array.strides, array.memory is None) for array in arrays])


def run_body(gpu: CudaBackend, body: source.Body, operands: Sequence[DeviceArray], *extra: int) -> None:
    """Runs `body` for each element of operands that have one shape. `extra` are its words."""
    if operands[-1].size:
        key = body, operands[-1].shape, extra, _layout(operands)
        if (launch := gpu.launches.get(key)) is None:
            order = geometry.visiting_order(operands[-1].shape, operands[::-1])
            launch = gpu.launches.put(key, geometry.map_launch(body, operands, order, extra))
        gpu.launch(launch, operands)


def _map(gpu: CudaBackend, node: Node) -> Launcher:
    program, dims = node.attrs["program"], node.attrs["dims"]
    body, types, orders = source.map_body(program), program.output_dtypes, {}

    def launch(*inputs: DeviceArray, into: dict[int, DeviceArray] = {}) -> list[DeviceArray]:
        spread = [x if x.shape == dims else x.broadcast(dims) for x in inputs]
        if (layout := _layout(spread)) not in orders:
            orders[layout] = geometry.visiting_order(dims, spread)
        outputs = [
            into[at] if at in into else gpu.empty(dims, dtype.numpy, orders[layout]) for at, dtype in enumerate(types)
        ]
        run_body(gpu, body, [*spread, *outputs])
        return outputs

    return launch


class _Fold:
    """Reduces a program's result over `axes`, which stay with size one. A long reduction takes two launches."""

    def __init__(
        self, gpu: CudaBackend, name: str, program: ElementwiseProgram, dims: Ints, axes: Ints, may_cut: bool
    ) -> None:
        self.gpu, self.name, self.program, self.dims, self.axes, self.may_cut = gpu, name, program, dims, axes, may_cut
        self.kept = tuple([1 if axis in axes else size for axis, size in enumerate(dims)])
        self.dtype = program.output_dtypes[0].numpy
        self.launches: dict[Any, tuple[geometry.Launch, Ints, _Fold | None]] = {}

    def _prepare(self, operands: list[DeviceArray]) -> tuple[geometry.Launch, Ints, _Fold | None]:
        launch, order, parts = geometry.reduce_launch(
            self.name, self.program, self.dims, self.axes, operands, self.may_cut
        )
        if parts == 1:
            return launch, (*self.axes, *order), None
        identity = ElementwiseProgram.identity(self.program.output_dtypes[0])
        second = _Fold(self.gpu, self.name, identity, (parts, *self.kept), (0,), False)
        return launch, (0, *[1 + axis for axis in (*self.axes, *order)]), second

    def __call__(self, *inputs: DeviceArray) -> DeviceArray:
        operands = [x.broadcast(self.dims) for x in inputs]
        if (layout := _layout(operands)) not in self.launches:
            self.launches[layout] = self._prepare(operands)
        launch, order, second = self.launches[layout]
        out = self.gpu.empty(self.kept if second is None else second.dims, self.dtype, order)
        self.gpu.launch(launch, [*operands, out])
        return out if second is None else (total := second(out)).view(self.kept, total.strides[1:])


def _reduce(gpu: CudaBackend, node: Node) -> Launcher:
    attrs, dims = node.attrs, node.outputs[0].spec.dims
    fold = _Fold(gpu, attrs["name"], attrs["program"], attrs["dims"], attrs["axes"], True)
    shown = [axis for axis in range(len(fold.dims)) if attrs["keepdims"] or axis not in fold.axes]

    def launch(*inputs: DeviceArray) -> tuple[DeviceArray]:
        out = fold(*inputs)
        return (out.view(dims, tuple([out.strides[axis] for axis in shown])),)

    return launch


def _positions(gpu: CudaBackend, node: Node) -> Launcher:
    dims = node.attrs["dims"]
    virtual = gpu.array(None, 0, dims, dense_strides(dims, None, 4), dtypes.uint32.numpy, READ_ONLY)
    return lambda: (virtual,)


def _sizes(gpu: CudaBackend, node: Node) -> Launcher:
    held = gpu.upload(np.array(node.attrs["dims"], np.int64))
    return lambda: (gpu.copy(held),)


def _concat(gpu: CudaBackend, node: Node) -> Launcher:
    axis, dims = node.attrs["axis"], node.outputs[0].spec.dims

    def launch(*parts: DeviceArray) -> tuple[DeviceArray]:
        out, start = gpu.empty(dims, parts[0].dtype, memory_order(parts[0])), 0
        for part in parts:
            gpu.copy_into(out.region(replaced((0,) * len(dims), axis, start), part.shape, (1,) * len(dims)), part)
            start += part.shape[axis]
        return (out,)

    return launch


def _update_slice(gpu: CudaBackend, node: Node) -> Launcher:
    def launch(x: DeviceArray, update: DeviceArray) -> tuple[DeviceArray]:
        out = gpu.copy(x, geometry.visiting_order(x.shape, [x, update]))
        gpu.copy_into(out.region(node.attrs["starts"], update.shape, node.attrs["steps"]), update)
        return (out,)

    return launch


def _indexed(table: DeviceArray, index: DeviceArray, axis: int) -> tuple[DeviceArray, DeviceArray]:
    """The first slice of `table` along `axis`, and `index`, both spread over the shape that gathering gives."""
    dims = replaced(table.shape, axis, *index.shape)
    first = table.view(dims, replaced(table.strides, axis, *[0] * index.ndim))
    return first, index.view(dims, replaced((0,) * table.ndim, axis, *index.strides))


def _gather(gpu: CudaBackend, node: Node) -> Launcher:
    axis, spec = node.attrs["axis"], node.outputs[0].spec
    body = source.gather_body(spec.dtype.itemsize)

    def launch(x: DeviceArray, index: DeviceArray) -> tuple[DeviceArray]:
        out = gpu.empty(spec.dims, x.dtype)
        run_body(gpu, body, [*_indexed(x, index, axis), out], x.steps[axis])
        return (out,)

    return launch


def _scatter(gpu: CudaBackend, node: Node) -> Launcher | None:
    axis, dtype = node.attrs["axis"], node.outputs[0].spec.dtype
    if not node.attrs["add"] or dtype not in (dtypes.float32, dtypes.float64, dtypes.int32):
        return None

    def launch(x: DeviceArray, index: DeviceArray, updates: DeviceArray) -> tuple[DeviceArray]:
        out = gpu.copy(x)
        first, spread = _indexed(out, index, axis)
        run_body(gpu, source.scatter_body(dtype), [updates, spread, first], out.steps[axis])
        return (out,)

    return launch


GENERATED: dict[str, Callable[[CudaBackend, Node], Launcher | None]] = {
    "fused_map": _map,
    "fused_reduce": _reduce,
    "positions": _positions,
    "sizes": _sizes,
    "concat": _concat,
    "update_slice": _update_slice,
    "gather": _gather,
    "scatter": _scatter,
}
copy_body = functools.cache(source.copy_body)
