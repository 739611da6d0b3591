"""Checks that a graph is well formed. With `OARLOCK_VERIFY_IR=1`, as in the tests, each pass's result is checked."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any, ParamSpec

from oarlock.core.spec import Spec
from oarlock.core.symbolic.integers import hint, mapped
from oarlock.ir.graph import Graph, Node, Value

Arguments = ParamSpec("Arguments")

ENABLED = os.environ.get("OARLOCK_VERIFY_IR") == "1"


class InvalidGraphError(AssertionError):
    """A graph breaks a rule of the IR, which is a fault of the engine."""


def graph_pass(function: Callable[Arguments, Graph]) -> Callable[Arguments, Graph]:
    """Marks a function that rewrites a graph, so that its result is verified when `ENABLED`."""
    if not ENABLED:
        return function

    @functools.wraps(function)
    def verified(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Graph:
        graph = function(*args, **kwargs)
        verify(graph, f"after {function.__qualname__}")
        return graph

    return verified


def verify(graph: Graph, where: str = "in the graph") -> None:
    """Raises `InvalidGraphError` unless all of these hold, in the graph and in its regions.

    - Each value is a constant, or is defined once, before its uses.
    - A constant's array has the shape and type of its spec.
    - A node's outputs have the specs that its shape rule gives.
    - Each write names an output and an input that exist.
    """
    defined: set[Value] = set()

    def require(holds: bool, fault: str, place: object) -> None:
        if not holds:
            raise InvalidGraphError(f"{where}: {fault}, at {place}")

    def define(value: Value, place: object) -> None:
        require(value not in defined and value.constant is None, "a value is defined twice", place)
        defined.add(value)

    def use(value: Value, place: object) -> None:
        if (array := value.constant) is None:
            require(value in defined, "a value is used before it is defined", place)
        else:
            dims, dtype = _now(value.spec)
            require((array.shape, array.dtype) == (dims, dtype.numpy), "a constant does not fit its spec", place)

    for value in graph.inputs:
        define(value, "the inputs")
    for node in graph.nodes:
        for value in node.inputs:
            use(value, node)
        fault = _spec_fault(node)
        require(not fault, fault, node)
        for name, region in node.regions.items():
            verify(region, f"{where}, in the {name} of {node}")
        for value in node.outputs:
            define(value, node)
    for value in graph.outputs:
        use(value, "the outputs")
    for output, target in graph.writes.items():
        exists = output in range(len(graph.outputs)) and target in range(len(graph.inputs))
        require(exists, "a write names a missing output or input", {output: target})


def _now(thing: Any) -> Any:
    """`thing` with this call's values for its symbolic integers. It adds no guard, so checking changes no plan."""
    return mapped(thing, hint)


def _spec_fault(node: Node) -> str:
    """How a node's outputs differ from its shape rule, or an empty string."""
    if not hasattr(node.primitive, "infer"):  # a fused node
        return ""
    try:
        inferred = node.primitive.output_specs([_now(value.spec) for value in node.inputs], _now(node.attrs))
    except (ValueError, TypeError, IndexError) as error:
        return f"the shape rule refuses a node ({error})"
    expected = [inferred] if isinstance(inferred, Spec) else list(inferred)
    declared = [_now(value.spec) for value in node.outputs]
    if len(declared) == len(expected) and all(map(_may_be_equal, declared, expected)):
        return ""
    return f"the outputs are {declared}, and the shape rule gives {expected}"


def _may_be_equal(a: Spec, b: Spec) -> bool:
    """Unknown sizes are not compared, since a shape rule gives new symbols each time it runs."""
    known = [(m, n) for m, n in zip(a.dims, b.dims) if isinstance(m, int) and isinstance(n, int)]
    return a.dtype is b.dtype and a.ndim == b.ndim and all(m == n for m, n in known)
