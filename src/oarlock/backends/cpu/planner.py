"""Lowers an optimized graph, node by node, to a template."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from oarlock import ops
from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.operations import calls_library
from oarlock.backends.cpu.concats import Concats
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels import registry  # noqa: F401
from oarlock.backends.cpu.lowering import LOWERINGS, TAKES_EPILOGUE, Context
from oarlock.backends.cpu.passes import optimize, prefers_decomposition
from oarlock.backends.cpu.template import Template
from oarlock.compiler.fusion import fused_map
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.primitive import PRIMITIVES
from oarlock.core.spec import Spec
from oarlock.core.symbolic.integers import Integer, SizeTrace, SymInt, hint, maximum
from oarlock.ir.builder import decomposition
from oarlock.ir.graph import Graph, Node, Value


def make_template(graph: Graph, trace: SizeTrace, first_stride: int, gaps_vary: bool) -> Template:
    """The trace's inputs from `first_stride` on are the strides of the graph's inputs, in bytes."""
    context, strides, inputs = GraphContext(trace), iter(trace.inputs[first_stride:]), []
    for value in graph.inputs:
        dims, dtype = value.spec
        own = _input_strides(dims, [next(strides) for _ in dims], dtype.itemsize, gaps_vary)
        inputs.append(context.input(dims, own, dtype.numpy))
    outputs = context.lower_graph(optimize(graph), inputs)
    return context.finish(context.deliver(outputs, {number: inputs[at] for number, at in graph.writes.items()}))


def _input_strides(dims: Dims, given: Sequence[SymInt], itemsize: int, gaps_vary: bool) -> list[Integer]:
    """Strides in elements, as products of sizes where they follow from those. The others may be symbols."""
    strides: list[Integer] = [0] * len(dims)
    dense: Integer = 1
    for axis in sorted(range(len(dims)), key=lambda axis: (abs(given[axis].value), hint(dims[axis]) != 1)):
        stride = given[axis]
        is_dense = stride.value == hint(dense) * itemsize
        if dims[axis] == 1:  # its stride is never used, and needs no guard
            strides[axis] = dense if is_dense else stride.value // itemsize
            continue
        if is_dense and stride == dense * itemsize:
            strides[axis] = dense
        elif gaps_vary and stride.value > itemsize and stride % itemsize == 0 and stride > itemsize:
            strides[axis] = maximum(stride // itemsize, 2)
        else:
            strides[axis] = int(stride) // itemsize
        dense = strides[axis] * dims[axis] if hint(strides[axis]) > 0 else dense
    return strides


def numpy_is_as_good(graph: Graph) -> bool:
    """Whether one call is a function that NumPy has, and that a kernel would only fetch from the C library."""
    primitive = graph.nodes[0].primitive
    if not primitive.elementwise or primitive.reference is None or primitive is ops.erf:
        return False
    nodes = optimize(graph).nodes
    return len(nodes) == 1 and nodes[0].primitive is fused_map and calls_library(nodes[0].attrs["program"])


def _home(concats: Concats, values: Sequence[Value], number: int, dense: Buffer, order: Sequence[int]) -> Buffer | None:
    return concats.home(values[number], dense, order)


class GraphContext(Context):
    def lower(self, name: str, /, *inputs: Buffer, **attrs: Any) -> Any:
        values = [Value(Spec(buffer.dims, dtypes.from_numpy(buffer.dtype))) for buffer in inputs]
        node = Node.calling(PRIMITIVES[name], values, attrs)
        outputs = self.lower_graph(optimize(Graph(values, [node], node.outputs)), inputs)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def lower_graph(self, graph: Graph, inputs: Sequence[Buffer]) -> list[Buffer]:
        buffers = dict(zip(graph.inputs, inputs, strict=True))

        def look_up(values: Sequence[Value]) -> list[Buffer]:
            return [buffers.get(value) or self.constant(value.constant) for value in values]  # type: ignore[arg-type]

        absorbed, concats = None, Concats(self, graph)
        for node, following in zip(graph.nodes, [*graph.nodes[1:], None]):
            if node is absorbed:
                continue
            if (joined := concats.finish(node, look_up(node.inputs))) is not None:
                buffers[node.outputs[0]] = joined
                continue
            epilogue, stored = Epilogue(), node.outputs if node.primitive is fused_map else node.outputs[:1]
            if following is not None and following.primitive is fused_map and following.attrs["is_epilogue"]:
                attrs = following.attrs
                epilogue = Epilogue(attrs["program"], look_up(following.inputs[1:]), attrs["shares"], attrs["label"])
                stored = [*following.outputs, node.outputs[0]]
            epilogue = epilogue._replace(home=functools.partial(_home, concats, stored))
            outputs = list(self._lower_node(node, look_up(node.inputs), epilogue))
            if outputs and isinstance(fused := outputs[0], FusedOutput):
                outputs[0] = fused.stored
                if following is not None and fused.results is not None:
                    absorbed = following
                    buffers.update(zip(following.outputs, fused.results))
            buffers.update(zip(node.outputs, outputs, strict=True))
        return list(map(concats.apart, look_up(graph.outputs)))

    def _lower_node(self, node: Node, inputs: list[Buffer], epilogue: Epilogue) -> Sequence[Any]:
        offer: dict[str, Any] = {"epilogue": epilogue} if node.primitive.name in TAKES_EPILOGUE else {}
        offer |= {"home": epilogue.home} if node.primitive is fused_map else {}
        for lower in LOWERINGS.get(node.primitive.name, ()):
            result = lower(self, *inputs, **node.attrs, **offer)
            if result is not None:
                return (result,) if isinstance(result, Buffer | FusedOutput) else result  # type: ignore[no-any-return]
        if prefers_decomposition(node):
            return self.lower_graph(optimize(decomposition(node)), inputs)
        outputs = []
        for value in node.outputs:
            dims = value.spec.dims
            model = next((buffer for buffer in inputs if buffer.ndim == len(dims)), None)
            outputs.append(self.empty(dims, value.spec.dtype.numpy, model.order if model else None))
        self.host(node, inputs, outputs)
        return outputs

    def deliver(self, outputs: list[Buffer], writes: Mapping[int, Buffer]) -> list[Buffer]:
        """The outputs in memory that their receiver may keep, with those in `writes` moved into their inputs."""
        written = {target.block for target in writes.values()}
        outputs = [
            self.copy(buffer, self.empty_like(buffer))
            if buffer != writes.get(number) and (buffer.is_constant or buffer.block in written)
            else buffer
            for number, buffer in enumerate(outputs)
        ]
        holders = Counter([buffer.block for buffer in outputs])
        left = [
            (outputs[number], target)
            for number, target in writes.items()
            if outputs[number] != target
            and not (holders[outputs[number].block] == 1 and self.try_in_place(outputs[number], target))
        ]
        for result, target in left:
            self.copy(result, target, "write")
        return [writes.get(number, buffer) for number, buffer in enumerate(outputs)]
