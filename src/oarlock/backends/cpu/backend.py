"""Chooses between generated kernels and NumPy, for a graph or an eager call."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import prod
from typing import Any

from oarlock import dtypes
from oarlock.backends.host import HostBackend
from oarlock.backends.interface import Launcher, single_call
from oarlock.dims import all_known
from oarlock.eager.primitive import Primitive, forget_launchers
from oarlock.eager.state import Attrs
from oarlock.graph.ir import Graph, Node

# Work whose tensors all have fewer elements is left to NumPy: a kernel could never repay its compilation.
_DEFAULT_THRESHOLD = 4096
_smallest_compiled = int(os.environ.get("OARLOCK_KERNEL_THRESHOLD") or _DEFAULT_THRESHOLD)
_IN_EVERY_STEP = ("cross_entropy", "cross_entropy_grad", "running_statistics")


@contextmanager
def always_compiling() -> Iterator[None]:
    """For tests: use kernels even for tiny tensors."""
    global _smallest_compiled
    previous, _smallest_compiled = _smallest_compiled, 0
    forget_launchers()
    try:
        yield
    finally:
        _smallest_compiled = previous
        forget_launchers()


def _always_repays(node: Node) -> bool:
    """Each training step runs these; they take NumPy dozens of calls, and one kernel serves every shape."""
    primitive = node.primitive
    is_routine = primitive.group_size > 0 or primitive.name in _IN_EVERY_STEP
    return is_routine and _smallest_compiled <= _DEFAULT_THRESHOLD and node.inputs[0].spec.dtype is dtypes.float32


def _is_tiny(graph: Graph) -> bool:
    if len(graph.nodes) == 1 and _always_repays(graph.nodes[0]):
        return False
    values = (value for node in graph.nodes for value in (*node.inputs, *node.outputs))
    return _smallest_compiled > 0 and all(prod(value.spec.dims) < _smallest_compiled for value in values)


class _Optimized(Graph):
    """A graph that only the planner can run, with the one that it came from."""

    source: Graph


class CpuBackend(HostBackend):
    """The planner and LLVM are loaded only when something is large enough to need them."""

    def optimize(self, graph: Graph) -> Graph:
        if _is_tiny(graph):
            return graph
        from oarlock.backends.cpu.planner import optimize

        fused = optimize(graph)
        result = _Optimized(fused.inputs, fused.nodes, fused.outputs, fused.writes)
        result.source = graph
        return result

    def plan(self, graph: Graph, arrays: Sequence[Any]) -> Launcher:
        if not isinstance(graph, _Optimized):
            return super().plan(graph, arrays)
        if any(stride % array.itemsize for array in arrays for stride in array.strides):
            return super().plan(graph.source, arrays)
        from oarlock.backends.cpu.planner import make_plan

        plan = make_plan(graph, arrays)
        plan.renew = partial(make_plan, graph)
        return plan

    def launcher(self, primitive: Primitive, arrays: Sequence[Any], attrs: Attrs) -> Launcher:
        graph = single_call(primitive, arrays, attrs)
        if all(all_known(*value.spec.dims) for value in graph.outputs) and not primitive.stateful:
            graph = self.optimize(graph) if not _is_free_view(primitive, arrays, attrs) else graph
        if isinstance(graph, _Optimized) and not _numpy_is_as_good(primitive, graph):
            plan = self.plan(graph, arrays)
            if any(step.host is None for step in getattr(plan, "steps", ())):
                return plan
        return super().launcher(primitive, arrays, attrs)


def _is_free_view(primitive: Primitive, arrays: Sequence[Any], attrs: Attrs) -> bool:
    if primitive.restride is None or primitive.name != "reshape":
        return primitive.restride is not None or primitive.name == "broadcast_to"
    strides = tuple([stride // arrays[0].itemsize for stride in arrays[0].strides])
    return primitive.restride(arrays[0].shape, strides, **attrs) is not None


def _numpy_is_as_good(primitive: Primitive, graph: Graph) -> bool:
    """Whether this is one function that NumPy has, and that a kernel would only fetch from the C library."""
    program = graph.nodes[0].attrs.get("program") if len(graph.nodes) == 1 else None
    from oarlock.backends.cpu.codegen.operations import calls_library

    return (
        program is not None and calls_library(program) and primitive.reference is not None and primitive.name != "erf"
    )
