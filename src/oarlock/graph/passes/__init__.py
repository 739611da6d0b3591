"""Rewrites from graph to graph that every backend gains from."""

from oarlock.graph.ir import Graph
from oarlock.graph.passes.fold import fold
from oarlock.graph.passes.simplify import simplify


def prepare(graph: Graph) -> Graph:
    """What is done once for a graph, whatever its sizes turn out to be. Gradients stay as they were."""
    return fold(simplify(graph, dropped=()))
