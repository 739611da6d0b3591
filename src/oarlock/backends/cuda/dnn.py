"""Convolutions, norms and attention by cuDNN's graph API. What cuDNN declines runs as its decomposition."""

from __future__ import annotations

import functools
import math
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from oarlock import ops
from oarlock.backends.cuda import libraries
from oarlock.core import dtypes
from oarlock.core.arrays import DeviceArray, Ints
from oarlock.core.backend import Launcher
from oarlock.core.caches import BoundedCache
from oarlock.core.spec import Spec
from oarlock.core.strides import channels_last, dense_strides
from oarlock.core.symbolic.integers import varies
from oarlock.ir.builder import decomposition, trace
from oarlock.ir.graph import Node
from oarlock.ops import prims
from oarlock.ops.functions import rsqrt

if TYPE_CHECKING:
    from oarlock.backends.cuda.backend import CudaBackend

_TYPES = {"float32": "FLOAT", "float16": "HALF", "bfloat16": "BFLOAT16"}
_MAX_GRAPHS = 2048
_NORMS, _NORM_GRADS = (ops.batch_norm, ops.layer_norm), (prims.batch_norm_grad, prims.layer_norm_grad)


class Port(NamedTuple):
    """A dense tensor: its axes' `order` in memory, and the `shape` and `steps` by which cuDNN knows it."""

    spec: Spec
    order: Ints
    shape: Ints
    steps: Ints


class Call(NamedTuple):
    """A node as a cuDNN operation.

    `build(graph, *inputs, *numbers)` adds the operation to a cuDNN graph.

    Ports beyond the node's own inputs and outputs are ones that cuDNN insists on, and get scratch memory.
    """

    inputs: Sequence[Port]
    outputs: Sequence[Port]
    build: Callable[..., Any]
    numbers: tuple[float, ...] = ()


def _channels_last(spec: Spec, shape: Ints | None = None) -> Port:
    """The port of a channels-last tensor. `shape` is another shape for the same memory."""
    shape = shape or spec.dims
    own, seen = (channels_last(len(dims)) for dims in (spec.dims, shape))
    return Port(spec, own, shape, dense_strides(shape, seen))


def _row_major(spec: Spec, shape: Ints) -> Port:
    return Port(spec, tuple(range(spec.ndim)), shape, dense_strides(shape))


def _convolution(method: str, names: tuple[str, str], inputs: list[Spec], outputs: list[Spec], **attrs: Any) -> Any:
    if len(inputs) != 2 or inputs[0].ndim not in (4, 5):
        return None
    before, after = map(list, zip(*attrs["pads"]))
    geometry = {"pre_padding": before, "post_padding": after}
    geometry |= {"stride": list(attrs["strides"]), "dilation": list(attrs["dilations"])}

    def build(graph: Any, *tensors: Any) -> Any:
        return [getattr(graph, method)(**dict(zip(names, tensors)), **geometry)]

    return Call([*map(_channels_last, inputs)], [*map(_channels_last, outputs)], build)


def _norm_ports(name: str, x: Spec) -> tuple[Callable[[Spec], Port], ...]:
    """What makes the ports of the data, of the scale and the bias, and of the statistics."""
    if name == "batch_norm":
        shape = (x.dims[0], x.dims[1], *(x.dims[2:] if x.ndim == 4 else (math.prod(x.dims[2:]), 1)))
        per_channel = functools.partial(_channels_last, shape=(1, x.dims[1], 1, 1))
        return functools.partial(_channels_last, shape=shape), per_channel, per_channel
    rows, width = math.prod(x.dims[:-1]), x.dims[-1]
    return tuple(functools.partial(_row_major, shape=(*dims, 1, 1)) for dims in ((rows, width), (1, width), (rows, 1)))


def _norm(name: str, inputs: list[Spec], outputs: list[Spec], epsilon: float) -> Call:
    data, vector, statistic = _norm_ports(name, inputs[0])

    given, wanted = [data(inputs[0]), *map(vector, inputs[1:])], [data(outputs[0]), *map(statistic, outputs[1:])]
    if name == "batch_norm":  # the frontend's Python face can't leave out the running statistics and their momentum
        running = wanted[1:]
        return Call(given + running, wanted + running, lambda graph, *tensors: graph.batchnorm(*tensors), (epsilon, 1))

    def build(graph: Any, x: Any, scale: Any, bias: Any, epsilon: Any) -> Any:
        cudnn = libraries.cudnn()
        phase = cudnn.norm_forward_phase.TRAINING
        return graph.layernorm(norm_forward_phase=phase, input=x, scale=scale, bias=bias, epsilon=epsilon)

    return Call(given, wanted, build, (epsilon,))


def _norm_grad(name: str, inputs: list[Spec], outputs: list[Spec], epsilon: float) -> Call:
    data, vector, statistic = _norm_ports(name, inputs[0])

    def build(graph: Any, *tensors: Any) -> Any:
        method = graph.layernorm_backward if name == "layer_norm" else graph.batchnorm_backward
        return method(**dict(zip(("grad", "input", "scale", "mean", "inv_variance"), tensors)))

    given = [*map(data, inputs[:2]), vector(inputs[2]), *map(statistic, inputs[3:])]
    return Call(given, [data(outputs[0]), *map(vector, outputs[1:])], build)


def _attention(names: Sequence[str], inputs: list[Spec], outputs: list[Spec], scale: float) -> Call | None:
    widths = [spec.dims[3] for spec in inputs if spec.ndim == 4]
    if len(inputs) != len(names) or not inputs[0].dtype.is_narrow or any(width % 8 for width in widths):
        return None  # cuDNN takes only halves, and a mask is left to the decomposition

    def port(spec: Spec) -> Port:  # heads inside the length, as projections give them and want them back
        order = (0, 2, 1, 3)
        is_heads = spec.ndim == 4
        return (
            Port(spec, order, spec.dims, dense_strides(spec.dims, order))
            if is_heads
            else _row_major(spec, (*spec.dims, 1))
        )

    def build(graph: Any, *tensors: Any) -> Any:
        given = dict(zip(names, tensors), attn_scale=scale)
        return graph.sdpa_backward(**given) if "dO" in given else graph.sdpa(**given, generate_stats=True)

    return Call([*map(port, inputs)], [*map(port, outputs)], build)


CALLS: dict[str, Callable[..., Call | None]] = {
    "conv": functools.partial(_convolution, "conv_fprop", ("image", "weight")),
    "conv_transpose": functools.partial(_convolution, "conv_dgrad", ("loss", "filter")),
    "conv_weight_grad": functools.partial(_convolution, "conv_wgrad", ("image", "loss")),
    **{name: functools.partial(_norm, name) for name in ("batch_norm", "layer_norm")},
    **{f"{name}_grad": functools.partial(_norm_grad, name) for name in ("batch_norm", "layer_norm")},
    "attention": functools.partial(_attention, ("q", "k", "v")),
    "attention_grad": functools.partial(_attention, ("dO", "o", "stats", "q", "k", "v")),
}


def call_of(node: Node) -> Call | None:
    inputs, outputs = [value.spec for value in node.inputs], [value.spec for value in node.outputs]
    if any(spec.dtype.label not in _TYPES or not 0 < spec.size < 2**31 for spec in (*inputs, *outputs)):
        return None
    return CALLS[node.primitive.name](inputs, outputs, **node.attrs)


def describe(call: Call, **options: Any) -> tuple[Any, list[Any]]:
    """A cuDNN graph that has yet to be built, and its tensors: the inputs, the numbers and the outputs."""
    cudnn = libraries.cudnn()

    def type_of(port: Port) -> Any:
        return getattr(cudnn.data_type, _TYPES[port.spec.dtype.label])

    wide = cudnn.data_type.FLOAT
    graph = cudnn.pygraph(
        io_data_type=type_of(call.inputs[0]), intermediate_data_type=wide, compute_data_type=wide, **options
    )
    tensors = [graph.tensor(dim=list(x.shape), stride=list(x.steps), data_type=type_of(x)) for x in call.inputs]
    tensors += [graph.tensor(dim=[1] * 4, stride=[1] * 4, data_type=wide, is_pass_by_value=True) for _ in call.numbers]
    outputs = list(call.build(graph, *tensors))
    for tensor, port in zip(outputs, call.outputs, strict=True):
        tensor.set_output(True).set_dim(list(port.shape)).set_stride(list(port.steps)).set_data_type(type_of(port))
    return graph, tensors + outputs


class _Built(NamedTuple):
    graph: Any
    tensors: list[Any]
    workspace: int


class Dnn:
    def __init__(self, gpu: CudaBackend) -> None:
        self.gpu, self.lock = gpu, threading.Lock()
        self.built: BoundedCache[Any, _Built | None] = BoundedCache(_MAX_GRAPHS)

    @functools.cached_property
    def handle(self) -> Any:
        cudnn = libraries.cudnn()
        self.gpu.stream()
        return cudnn.create_handle()

    def build(self, node: Node, call: Call) -> _Built | None:
        cudnn = libraries.cudnn()
        try:
            graph, tensors = describe(call, handle=self.handle)
            graph.validate()
            graph.build_operation_graph()
            graph.create_execution_plans([cudnn.heur_mode.A, cudnn.heur_mode.FALLBACK])
            if node.inputs[0].spec.dtype is dtypes.float32:  # tensor cores would round it to TF32
                graph.deselect_numeric_notes([cudnn.numerical_note.TENSOR_CORE])
            graph.check_support()
            graph.build_plans()
        except cudnn.cudnnGraphNotSupportedError:
            return None
        return _Built(graph, tensors, graph.get_workspace_size())

    def supported(self, node: Node) -> _Built | None:
        """The graph that runs a node. All nodes that are alike share it."""
        key = node.primitive, *[value.spec for value in node.inputs], *node.attrs.items()
        with self.lock:
            if key not in self.built:
                self.gpu.stream()
                self.built.put(key, None if (call := call_of(node)) is None else self.build(node, call))
            return self.built[key]

    def takes(self, node: Node) -> bool:
        """For sizes that vary, whether it may. cuDNN is then asked for each of them, by `kernel`."""
        if varies([value.spec.dims for value in node.inputs]):
            return call_of(node) is not None
        return self.supported(node) is not None

    def _empty(self, port: Port) -> DeviceArray:
        return self.gpu.empty(port.spec.dims, port.spec.dtype.numpy, port.order)

    def _laid_out(self, x: DeviceArray, port: Port) -> DeviceArray:
        wanted = dense_strides(x.shape, port.order, x.itemsize)
        fits = x.offset % 16 == 0 and all(size == 1 or a == b for size, a, b in zip(x.shape, x.strides, wanted))
        return x if fits else self.gpu.copy(x, port.order)

    def kernel(self, node: Node) -> Launcher | None:
        gpu, built, call = self.gpu, self.supported(node), call_of(node)
        if built is None or call is None:
            return None if node.primitive.decompose is None else gpu.plain(decomposition(node))
        numbers = [np.array([number], np.float32) for number in call.numbers]

        def launch(*arrays: DeviceArray) -> list[DeviceArray]:
            cudnn = libraries.cudnn()
            inputs = [self._laid_out(x, port) for x, port in zip(arrays, call.inputs)]
            inputs += map(self._empty, call.inputs[len(arrays) :])
            outputs = list(map(self._empty, call.outputs))
            addresses = [*map(gpu.address, inputs), *[x.ctypes.data for x in numbers], *map(gpu.address, outputs)]
            workspace = gpu.new_memory(max(built.workspace, 1))
            with self.lock:
                cudnn.set_stream(self.handle, gpu.stream().ptr)
                built.graph.execute(dict(zip(built.tensors, addresses)), workspace.ptr, handle=self.handle)
            return outputs[: len(node.outputs)]

        return self._with_variances(node, launch) if node.primitive in _NORMS + _NORM_GRADS else launch

    def _with_variances(self, node: Node, launch: Launcher) -> Launcher:
        """Our norms keep the variance, where cuDNN keeps the inverse of the standard deviation."""
        epsilon = node.attrs["epsilon"]
        if node.primitive in _NORM_GRADS:
            invert = self.gpu.plain(trace(lambda variance: rsqrt(variance + epsilon), [node.inputs[-1].spec]))
            return lambda *arrays: launch(*arrays[:-1], *invert(arrays[-1]))
        restore = self.gpu.plain(trace(lambda x: ops.maximum(1 / (x * x) - epsilon, 0), [node.outputs[-1].spec]))

        def forward(*arrays: DeviceArray) -> list[DeviceArray]:
            out, mean, inverse = launch(*arrays)
            return [out, mean, *restore(inverse)]

        return forward
