"""Runs the array references: the yardstick for kernels, and the path for tiny tensors and rare operators."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from types import CodeType
from typing import Any

import numpy as np

from oarlock.core import memory
from oarlock.core.backend import Launcher
from oarlock.core.dims import all_known
from oarlock.core.primitive import Primitive
from oarlock.core.quiet import quiet
from oarlock.core.state import Attrs
from oarlock.ir.builder import decomposition
from oarlock.ir.graph import Graph, Node, Value, aliases_input, memory_root
from oarlock.ir.planning import GraphBackend, single_call

_ROUNDED_ONCE = (np.add, np.subtract, np.multiply, np.divide, np.negative)  # on narrow floats too, by way of float32
_FLOAT32 = np.dtype(np.float32)


def _quietly(function: Callable[..., Any]) -> Launcher:
    def launch(*arrays: Any) -> Any:
        try:
            return quiet().run(function, *arrays)
        except MemoryError:
            memory.release_unused()
        return quiet().run(function, *arrays)

    launch.numpy_function = function  # type: ignore[attr-defined]
    return launch


def _bare_function(node: Node) -> Callable[..., Any] | None:
    """The reference itself, if it is sure to give one new array of the right type."""
    function, out = node.primitive.reference, node.outputs[0].spec if len(node.outputs) == 1 else None
    if not isinstance(function, np.ufunc) or out is None or not out.dims or node.attrs:
        return None
    types = [value.spec.dtype for value in node.inputs]
    is_narrow = any(dtype.is_narrow for dtype in types)
    if (is_narrow and function not in _ROUNDED_ONCE) or function.nin != len(types) or function.nout != 1:
        return None
    try:
        result = function.resolve_dtypes((*[dtype.numpy for dtype in types], None))[-1]
    except TypeError:
        return None
    return function if result == out.dtype.numpy else None


def _is_vacuous(node: Node) -> bool:
    """The results have no elements, and there are no indices to check."""
    results = [value.spec.dims for value in node.outputs]
    is_empty = bool(results) and all(all_known(*dims) and 0 in dims for dims in results)
    return is_empty and all(value.spec.dtype.is_float for value in node.inputs)


def _reference_step(node: Node) -> Launcher:
    primitive, attrs, reference = node.primitive, node.attrs, node.primitive.reference
    if reference is None:
        if _is_vacuous(node):  # a decomposition can grow with sizes that no memory bounds, as a window's does
            specs = [value.spec for value in node.outputs]
            return lambda *arrays: [np.empty(spec.dims, spec.dtype.numpy) for spec in specs]  # type: ignore[arg-type]
        return _interpreter(decomposition(node))
    types = [value.spec.dtype.numpy for value in node.outputs]
    aliasing = aliases_input(node)
    widen = [value.spec.dtype.is_narrow and not (primitive.exact_types or aliasing) for value in node.inputs]
    dtype, asarray = types[0] if types else None, np.asarray
    if primitive.bound is not None:
        view = primitive.bound(**attrs)
        return lambda x: (asarray(view(x)),)
    if aliasing and len(widen) == 1:
        return lambda x: (asarray(reference(x, **attrs), dtype),)
    if isinstance(reference, np.ufunc) and not any(widen):
        return lambda *arrays: (asarray(reference(*arrays, **attrs), dtype),)
    if len(types) == 1 and widen == [True] and primitive.elementwise:
        return lambda x: (asarray(reference(x.astype(_FLOAT32), **attrs), dtype),)

    if len(types) == 1 and not any(widen):

        def single(*arrays: Any) -> tuple[Any]:
            result = reference(*arrays, **attrs)
            out = asarray(result[0] if isinstance(result, (tuple, list)) else result, dtype)
            if out.base is None and id(out) not in map(id, arrays) and out.flags.writeable:
                return (out,)
            borrowed = not out.flags.writeable or any(np.may_share_memory(out, x) for x in arrays)
            return (out.copy(order="K") if borrowed else out,)

        return single

    def step(*arrays: Any) -> list[Any]:
        results = reference(*[x.astype(np.float32) if wide else x for x, wide in zip(arrays, widen)], **attrs)
        outputs: list[Any] = []
        for result, dtype in zip(results if isinstance(results, tuple | list) else (results,), types):
            out = np.asarray(result, dtype)
            borrowed = not out.flags.writeable or any(np.may_share_memory(out, x) for x in (*arrays, *outputs))
            outputs.append(out.copy(order="K") if borrowed else out)
        return outputs

    return step


@functools.lru_cache(maxsize=512)
def _compiled(source: str) -> CodeType:
    return compile(source, "<graph>", "exec")


def _straight_line(graph: Graph) -> Launcher:
    """A Python function with a line for each node. Its text holds only numbered names."""
    names: dict[Value, str] = {value: f"v{at}" for at, value in enumerate(graph.inputs)}
    scope: dict[str, Any] = {}

    def listed(values: Iterable[Value]) -> str:
        for value in values:
            if value not in names:
                names[value] = f"v{len(graph.inputs) + len(names)}"
                scope[names[value]] = value.constant
        return "".join([names[value] + ", " for value in values])

    last_use = {value: node for node in graph.nodes for value in node.inputs if value.constant is None}
    last_use.update(dict.fromkeys(graph.outputs))  # type: ignore[arg-type]
    lines = [f"def run({', '.join(f'v{at}' for at in range(len(graph.inputs)))}):"]
    for number, node in enumerate(graph.nodes):
        bare = _bare_function(node)
        scope[f"f{number}"] = bare or _reference_step(node)
        call, targets = f"f{number}({listed(node.inputs)})", listed(node.outputs)
        lines.append(f"{targets[:-2] if bare else targets} = {call}" if targets else call)
        dead = [value for value in dict.fromkeys(node.inputs) if last_use.get(value) is node]
        lines += [f"del {listed(dead)}"] if dead else []
    lines.append(f"return [{listed(graph.outputs)}]")
    exec(_compiled("\n    ".join(lines)), scope)
    return scope.pop("run")  # type: ignore[no-any-return]


def _interpreter(graph: Graph) -> Launcher:
    compute, writes = _straight_line(graph), list(graph.writes.items())
    if not writes:
        return compute
    borrowed = {at for at, value in enumerate(graph.outputs) if memory_root(value) in graph.inputs}

    def run(*arrays: Any) -> list[Any]:
        outputs = compute(*arrays)
        written = [arrays[target] for _, target in writes]
        outputs = [  # a result may still be a view of an input that is about to change
            x.copy() if at in borrowed and any(np.may_share_memory(x, y) for y in written) else x
            for at, x in enumerate(outputs)
        ]
        for output, target in writes:
            arrays[target][...] = outputs[output]
            outputs[output] = arrays[target]
        return outputs

    return run


def node_launcher(node: Node) -> Launcher:
    """Runs one node by its reference, or by those of its decomposition."""
    bare = _bare_function(node)
    if bare is not None:
        launch: Any = _quietly(lambda *arrays: (bare(*arrays),))
        launch.ufunc = bare
        return launch  # type: ignore[no-any-return]
    step = _reference_step(node)
    return step if aliases_input(node) else _quietly(step)


def evaluate(primitive: Primitive, arrays: Sequence[np.ndarray], attrs: Attrs) -> Sequence[np.ndarray]:
    """What a primitive gives for `arrays`, with no kernel involved."""
    return HostBackend().launcher(primitive, arrays, attrs)(*arrays)


class HostBackend(GraphBackend):
    def plan(self, graph: Graph, arrays: Sequence[Any]) -> Launcher:
        return _quietly(_interpreter(graph))

    def launcher(self, primitive: Primitive, arrays: Sequence[Any], attrs: Attrs) -> Launcher:
        return node_launcher(single_call(primitive, arrays, attrs).nodes[0])
