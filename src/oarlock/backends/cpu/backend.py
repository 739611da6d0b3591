"""Chooses between generated kernels and NumPy, for a graph or an eager call, and keeps a graph's templates."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod
from types import ModuleType
from typing import Any

from oarlock.backends.cpu import threads
from oarlock.backends.cpu.procedures import with_procedure
from oarlock.core import devices, dtypes
from oarlock.core.backend import Launcher
from oarlock.core.caches import BoundedCache
from oarlock.core.dims import all_known
from oarlock.core.primitive import Primitive, forget_launchers
from oarlock.core.state import Attrs
from oarlock.core.symbolic.calls import resized_attrs, resized_specs, split_call
from oarlock.core.symbolic.families import MAX_MEMBERS, Family, Sizes, traced
from oarlock.core.symbolic.integers import Integer, SizeTrace, maximum
from oarlock.ir.graph import Graph, Node, Value, aliases_input
from oarlock.ir.planning import Planner, single_call
from oarlock.ir.sizing import with_sizes
from oarlock.ops import prims
from oarlock.ops.activations import gelu, silu
from oarlock.ops.evaluator import HostBackend, node_launcher
from oarlock.ops.group_norms import rms_norm, running_statistics
from oarlock.ops.softmaxes import cross_entropy, cross_entropy_grad, softmax

# Work whose tensors all have fewer elements is left to NumPy: a kernel could never repay its compilation.
_DEFAULT_THRESHOLD = 4096
_smallest_compiled = int(os.environ.get("OARLOCK_KERNEL_THRESHOLD") or _DEFAULT_THRESHOLD)
_IN_EVERY_STEP = (cross_entropy, cross_entropy_grad, running_statistics)
# These take NumPy several calls, and a decoder has dozens for each token, so a share of that threshold is enough.
_IN_EVERY_LAYER, _LAYER_SHARE = (prims.reduce_mean, softmax, rms_norm, silu, gelu), 16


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


@functools.cache
def _lowering() -> ModuleType:
    """The planner and its kernels take long to import, so they wait until something is large enough to need them."""
    from oarlock.backends.cpu import planner

    return planner


def _always_repays(node: Node) -> bool:
    """Each training step runs these; they take NumPy dozens of calls, and one kernel serves every shape."""
    primitive = node.primitive
    is_routine = primitive.group_size > 0 or primitive in _IN_EVERY_STEP
    return is_routine and _smallest_compiled <= _DEFAULT_THRESHOLD and node.inputs[0].spec.dtype is dtypes.float32


def _is_tiny(graph: Graph) -> bool:
    if not _smallest_compiled or (len(graph.nodes) == 1 and _always_repays(graph.nodes[0])):
        return False
    shapes = dict.fromkeys([value.spec.dims for node in graph.nodes for value in (*node.inputs, *node.outputs)])
    is_layer = len(graph.nodes) == 1 and graph.nodes[0].primitive in _IN_EVERY_LAYER
    return bool(maximum(0, *map(prod, shapes)) * (_LAYER_SHARE if is_layer else 1) < _smallest_compiled)


class CpuPlanner(Planner):
    """Lowers a graph once for all the sizes and layouts that pass a template's guards."""

    graph_templates = 0  # how many this process has made, but for those of eager calls

    def __init__(self, backend: CpuBackend, graph: Graph) -> None:
        super().__init__(backend, graph)
        self.templates: list[tuple[int, Any]] = []  # each with the threshold that it was made for

    def plan(self, sizes: Sizes, arrays: Sequence[Any], is_renewal: bool = False) -> Launcher:
        numbers = [*sizes, *[stride for array in arrays for stride in array.strides]]
        for threshold, template in self.templates:
            if threshold == _smallest_compiled and template.is_current and (plan := template.bind(numbers)):
                break
        else:
            exact = with_sizes(self.graph, sizes)
            is_odd = any(stride % array.itemsize for array in arrays for stride in array.strides)
            if is_odd or (_is_tiny(exact) and not is_renewal):
                return HostBackend().plan(exact, arrays)
            template, _ = traced(numbers, functools.partial(self._lowered, len(sizes)))
            plan = template.bind(numbers)
            if plan is None:
                raise MemoryError("the sizes of a graph's tensors do not fit in 64 bits")
            self.templates = [(_smallest_compiled, template), *self.templates[: MAX_MEMBERS - 1]]
            CpuPlanner.graph_templates += type(self) is CpuPlanner
        plan.renew = functools.partial(self.plan, sizes, is_renewal=True)
        return plan  # type: ignore[no-any-return]

    def _lowered(self, count: int, trace: SizeTrace) -> Any:
        """The trace's inputs are `count` sizes, and then the strides of the graph's inputs."""
        graph = with_sizes(self.graph, [trace.symbol(number) for number in range(count)])
        _is_tiny(graph)  # for its guard
        return _lowering().make_template(graph, trace, count, gaps_vary=bool(count or self.templates))


class _EagerPlanner(CpuPlanner):
    """All threads share the plans of eager calls, so one thread's limit applies only when it runs them."""

    def plan(self, sizes: Sizes, arrays: Sequence[Any], is_renewal: bool = False) -> Launcher:
        with threads.limited(None):
            return super().plan(sizes, arrays, is_renewal)


class CpuBackend(HostBackend):
    def __init__(self) -> None:
        self._eager_families: BoundedCache[Any, Family[Planner] | None] = BoundedCache(2048)

    def __reduce__(self) -> tuple[Any, ...]:
        return devices.cpu_backend, ()

    def planner(self, graph: Graph) -> Planner:
        return CpuPlanner(self, graph)

    def plan(self, graph: Graph, arrays: Sequence[Any]) -> Launcher:
        return self.planner(graph).plan((), arrays)

    def launcher(self, primitive: Primitive, arrays: Sequence[Any], attrs: Attrs) -> Launcher:
        graph = single_call(primitive, arrays, attrs)
        (node,) = graph.nodes
        is_sized = all(all_known(*value.spec.dims) for value in graph.outputs)
        if is_sized and not (primitive.stateful or _is_free_view(node, arrays) or _is_tiny(graph)):
            plan = self._eager_plan(graph, arrays)
            if getattr(plan, "has_kernels", False):
                return plan  # type: ignore[return-value]
        return with_procedure(node, arrays, _smallest_compiled, node_launcher(node))

    def _eager_plan(self, graph: Graph, arrays: Sequence[Any]) -> Launcher | None:
        primitive, attrs, specs = graph.nodes[0].primitive, graph.nodes[0].attrs, [x.spec for x in graph.inputs]
        structure, numbers = split_call(specs, attrs)
        family = self._eager_families.get(key := (primitive, structure), False)
        if family is False:
            family = self._eager_families.put(key, None if _lowering().numpy_is_as_good(graph) else Family())
        if not isinstance(family, Family):
            return None

        def build(numbers: Iterator[Integer]) -> Planner:
            inputs = [Value(spec) for spec in resized_specs(specs, numbers)]
            node = Node.calling(primitive, inputs, resized_attrs(attrs, numbers))
            return _EagerPlanner(self, Graph(inputs, [node], node.outputs))

        planner, sizes = family.find(numbers, build)
        return planner.plan(sizes, arrays)


def _is_free_view(node: Node, arrays: Sequence[Any]) -> bool:
    if not aliases_input(node) or node.primitive is not prims.reshape:
        return aliases_input(node)
    strides = tuple([stride // arrays[0].itemsize for stride in arrays[0].strides])
    return node.primitive.restride(arrays[0].shape, strides, **node.attrs) is not None  # type: ignore[misc]
