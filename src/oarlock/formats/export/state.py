"""Cuts a graph down to its outputs and the writes to weights that a later run would see in them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from oarlock import ops
from oarlock.core.spec import same_dims
from oarlock.formats.export.ports import ExportError
from oarlock.ir.graph import Graph, Value, needed_nodes
from oarlock.ir.verifier import graph_pass


@graph_pass
def with_state(graph: Graph, outputs: Sequence[Value], updates: Mapping[int, Value], names: Mapping[int, str]) -> Graph:
    """`updates` has the new value of each input that changes, and `names` its name, by the input's position."""
    changed = {at: value for at, value in updates.items() if original(value) is not graph.inputs[at]}
    kept: dict[int, Value] = {}
    while True:
        results = [*outputs, *kept.values()]
        nodes = needed_nodes(graph.nodes, results, effects=False)
        read = {*results, *(value for node in nodes for value in node.inputs)}
        more = {at: value for at, value in changed.items() if at not in kept and graph.inputs[at] in read}
        if not more:
            break
        kept |= more
    for at, value in kept.items():
        old, new = graph.inputs[at].spec, value.spec
        if old.dtype is not new.dtype or not same_dims(old.dims, new.dims):
            raise ExportError(
                f"The model can't be exported, since it replaces {names[at]}, which is {old}, with {new} for its next "
                "call. Keep the shape and the dtype, or make that tensor an input and an output"
            )
    return Graph(graph.inputs, nodes, results, dict(enumerate(kept, len(outputs))))


def original(value: Value) -> Value:
    """What `value` is a copy of."""
    while value.producer is not None and value.producer.primitive in (ops.detach, ops.copy):
        value = value.producer.inputs[0]
    return value
