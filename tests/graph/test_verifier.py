"""The IR verifier accepts what builders make, and names each kind of fault."""

import numpy as np
import pytest

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.ir.builder import trace
from oarlock.ir.graph import Graph, Node
from oarlock.ir.verifier import InvalidGraphError, verify
from oarlock.passes.simplify import Rewrite

FLOATS = Spec((2, 3), dtypes.float32)


def example():
    return trace(lambda x: ops.exp(x * 2.0), [FLOATS])


FAULTS = {
    "used before it is defined, at Node.exp": lambda graph: graph.nodes.reverse(),
    "used before it is defined, at the outputs": lambda graph: graph.nodes.pop(),
    "defined twice, at Node.exp": lambda graph: graph.nodes.append(graph.nodes[1]),
    "defined twice, at the inputs": lambda graph: graph.inputs.append(graph.inputs[0]),
    "constant does not fit": lambda graph: setattr(graph.nodes[0].inputs[1], "constant", np.zeros(2, "float32")),
    "gives .float32.2, 3": lambda graph: setattr(graph.outputs[0], "spec", Spec((2, 4), dtypes.float32)),
    "outputs are .float64": lambda graph: setattr(graph.outputs[0], "spec", Spec((2, 3), dtypes.float64)),
    "shape rule refuses": lambda graph: setattr(graph.nodes[1], "attrs", {"axis": 0}),
    "a write names a missing": lambda graph: setattr(graph, "writes", {0: 1}),
}


@pytest.mark.parametrize("message", FAULTS)
def test_each_fault_is_named(message):
    graph = example()
    verify(graph)
    FAULTS[message](graph)
    with pytest.raises(InvalidGraphError, match=message):
        verify(graph)


def test_regions_are_verified(monkeypatch):
    monkeypatch.setattr("oarlock.core.primitive.PRIMITIVES", {})
    body = example()
    body.nodes.reverse()
    holder = Primitive("holder", infer=lambda *, body: ())
    with pytest.raises(InvalidGraphError, match=r"in the body of Node.holder"):
        verify(Graph([], [Node(holder, [], {"body": body})], []))


def test_the_suite_verifies_the_result_of_a_pass():
    class Careless(Rewrite):
        def replacement(self, node):
            return node.outputs  # of the old graph

    with pytest.raises(InvalidGraphError, match=r"after Rewrite\.run"):
        Careless(example()).run()
