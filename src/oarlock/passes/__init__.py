"""Rewrites from graph to graph that every backend gains from."""

from oarlock.ir.graph import Graph
from oarlock.passes.compose import compose_layers
from oarlock.passes.flush import flush_weights
from oarlock.passes.fold import fold
from oarlock.passes.integers import as_integers
from oarlock.passes.select import select
from oarlock.passes.simplify import simplify


def prepare(graph: Graph) -> Graph:
    """What is done once for a graph, whatever its sizes turn out to be. Gradients stay as they were."""
    return flush_weights(compose_layers(fold(as_integers(select(simplify(graph, dropped=()))))))
