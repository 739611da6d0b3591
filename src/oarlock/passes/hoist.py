"""Loop-invariant code motion: splits a loop's body into the work that is the same in every round, and the rest."""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dims
from oarlock.ir.graph import Graph, Node, Value, aliases_input, needed_nodes
from oarlock.ir.intrinsics import read_size


def _invariant_nodes(body: Graph) -> list[Node]:
    count, found = len(body.outputs), []
    values = set(body.inputs[count:])
    sizes = [size for value in values for size in value.spec.dims]
    for given, result in zip(body.inputs, body.outputs):
        sizes += [size for size, later in zip(given.spec.dims, result.spec.dims) if size == later]
    symbols = set(map(dims.as_symbol, sizes))
    for node in body.nodes:
        if node.primitive.stateful or node.primitive.interpreted or (node.binds and node.primitive is not read_size):
            continue
        if all(x in values or x.constant is not None for x in node.inputs) and node.used_symbols() <= symbols:
            found.append(node)
            values.update(node.outputs)
            symbols.update(node.binds)
    return found


def _worth_keeping(nodes: list[Node]) -> list[Value]:
    """The results of real work on the inputs. Views, numbers and fills are cheaper where they are used."""
    from_constants: set[Value] = set()
    kept: list[Value] = []
    for node in nodes:
        if all(x.constant is not None or x in from_constants for x in node.inputs):
            from_constants.update(node.outputs)
        elif not aliases_input(node) and node.primitive not in (ops.copy, ops.detach):
            kept += node.outputs if any(x.spec.ndim and x.known is None for x in node.outputs) else ()
    return kept


def hoist(body: Graph) -> tuple[Graph | None, Graph]:
    """A graph to run once on the body's inputs, or None, and the body, which takes its outputs as further inputs."""
    kept = _worth_keeping(_invariant_nodes(body))
    nodes = needed_nodes(body.nodes, body.outputs, kept)
    read = {*body.outputs, *(value for node in nodes for value in node.inputs)}
    kept = [value for value in kept if value in read]
    if not kept:
        return None, body
    rest = Graph([*body.inputs, *kept], nodes, body.outputs)
    return Graph(body.inputs, needed_nodes(body.nodes, kept, effects=False), kept), rest
