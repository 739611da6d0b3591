"""What follows from constants alone is worked out once, unless it would grow."""

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.ir.builder import trace
from oarlock.ops.evaluator import HostBackend
from oarlock.passes.simplify import simplify


def test_a_repeated_operand_is_folded_with_the_others():
    table, x = np.arange(-2000, 2000, dtype=np.float32), np.ones(4000, np.float32)

    def function(x):
        floor = ops.broadcast_to(ops.constant(np.array(7, np.float32)), x.dims)
        return x * ops.where(ops.constant(table) < 0, floor, ops.constant(table)), x + floor * floor

    graph = simplify(trace(function, [Spec(x.shape, dtypes.float32)]))
    assert sorted(node.primitive.name for node in graph.nodes) == ["add", "broadcast_to", "multiply", "multiply"]
    np.testing.assert_array_equal(HostBackend().plan(graph, [x])(x), [np.where(table < 0, 7, table), x + 49])
