"""Lowers an optimized graph, node by node, to a plan."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from oarlock import dtypes
from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels import registry  # noqa: F401
from oarlock.backends.cpu.lowering import LOWERINGS, TAKES_EPILOGUE, Context
from oarlock.backends.cpu.passes import optimize, prefers_decomposition
from oarlock.backends.cpu.plan import Plan
from oarlock.backends.host import node_launcher
from oarlock.compiler.fusion import fused_map
from oarlock.eager.primitive import PRIMITIVES
from oarlock.graph.builder import decomposition
from oarlock.graph.ir import Graph, Node, Value
from oarlock.spec import Spec


def make_plan(graph: Graph, arrays: Sequence[np.ndarray]) -> Plan:
    planner = Planner()
    inputs = [planner.input(array) for array in arrays]
    outputs = planner.lower_graph(graph, inputs)
    return planner.finish(planner.deliver(outputs, {number: inputs[at] for number, at in graph.writes.items()}))


class Planner(Context):
    def lower(self, name: str, /, *inputs: Buffer, **attrs: Any) -> Any:
        values = [Value(Spec(buffer.dims, dtypes.from_numpy(buffer.dtype))) for buffer in inputs]
        node = Node.calling(PRIMITIVES[name], values, attrs)
        outputs = self.lower_graph(optimize(Graph(values, [node], node.outputs)), inputs)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def lower_graph(self, graph: Graph, inputs: Sequence[Buffer]) -> list[Buffer]:
        buffers = dict(zip(graph.inputs, inputs, strict=True))

        def look_up(values: Sequence[Value]) -> list[Buffer]:
            return [buffers.get(value) or self.constant(value.constant) for value in values]  # type: ignore[arg-type]

        absorbed = None
        for node, following in zip(graph.nodes, [*graph.nodes[1:], None]):
            if node is absorbed:
                continue
            epilogue = Epilogue()
            if following is not None and following.primitive is fused_map and following.attrs["is_epilogue"]:
                attrs = following.attrs
                epilogue = Epilogue(attrs["program"], look_up(following.inputs[1:]), attrs["shares"], attrs["label"])
            outputs = list(self._lower_node(node, look_up(node.inputs), epilogue))
            if outputs and isinstance(fused := outputs[0], FusedOutput):
                outputs[0] = fused.buffer
                if following is not None and fused.results is not None:
                    absorbed = following
                    buffers.update(zip(following.outputs, fused.results))
            buffers.update(zip(node.outputs, outputs, strict=True))
        return look_up(graph.outputs)

    def _lower_node(self, node: Node, inputs: list[Buffer], epilogue: Epilogue) -> Sequence[Any]:
        offer = {"epilogue": epilogue} if node.primitive.name in TAKES_EPILOGUE else {}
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
        self.host(node.primitive.name, node_launcher(node), inputs, outputs)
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
