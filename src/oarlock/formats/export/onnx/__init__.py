"""Writes a graph as an ONNX model."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence

from oarlock.core import dims as sym
from oarlock.core.dims import Dim, Expr
from oarlock.core.spec import Spec
from oarlock.formats.export.blocks import Block, Lack, Result
from oarlock.formats.export.onnx import (
    arithmetic,
    complexes,
    control,
    detection,
    layers,
    matrices,
    movement,
    ordering,
    quantization,
    windows,
)
from oarlock.formats.export.onnx.files import NEWEST_OPSET, OnnxModel
from oarlock.formats.export.onnx.writer import OnnxWriter
from oarlock.formats.export.ports import ExportError, Port, unused_name
from oarlock.formats.export.writer import require_shallow
from oarlock.ir.graph import Graph
from oarlock.passes.flush import flush_weights
from oarlock.passes.fold import fold
from oarlock.passes.select import select
from oarlock.passes.simplify import Rewrite

OLDEST_OPSET, DEFAULT_OPSET = 13, 17
_MAX_NESTING = 30  # protobuf reads 100 nested messages, and a branch takes three

Shape = Sequence[int | str | None]  # for each axis a size, a name, or None to leave it as it is


class OpsetError(ExportError):
    """The opset can't express a model. `opset` is the first that can, if any does."""

    def __init__(self, message: str, causes: Collection[str], opset: int | None) -> None:
        super().__init__(message, causes)
        self.opset = opset


def require_opset(opset: int) -> None:
    if not isinstance(opset, int) or not OLDEST_OPSET <= opset <= NEWEST_OPSET:
        raise ValueError(f"The ONNX opset must be from {OLDEST_OPSET} to {NEWEST_OPSET}, not {opset!r}")


def export(
    graph: Graph,
    ports: Sequence[Port],
    output_names: Sequence[str],
    opset: int = DEFAULT_OPSET,
    shapes: Mapping[str, Shape] | None = None,
    signed_bytes: bool = False,
) -> OnnxModel:
    """`ports` describes the graph's inputs. `shapes` fixes or names the unknown sizes of some, by their names.

    Axes that get the same name must have the same size when the model runs. `signed_bytes` is for a quantised
    model whose runtime takes no others.
    """
    require_opset(opset)
    require_shallow(graph, _MAX_NESTING)
    specs, axis_names = _declared(graph, ports, shapes or {})
    graph, writer = _for_inference(graph, ports, specs), OnnxWriter(opset, signed_bytes)
    given = [port for port in ports if port.array is None]
    with writer.active():
        inputs = [writer.input(value.spec) for value in graph.inputs]
        outputs = [writer.output(x) for x in writer.play(graph, inputs)]
    needed: set[Result | None] = {*outputs}
    writer.body.prune(needed)
    names = {x.ssa.result: port.name for port, x in zip(given, inputs) if port.is_kept or x.ssa.result in needed}
    writer.body.arguments = list(names)
    _require_writable(writer.body, opset)
    for result, name in zip(outputs, output_names, strict=True):
        names[result] = unused_name(name or "output", names.values())
    for result, name in names.items():
        for axis, size in enumerate(result.type.dims):
            if isinstance(size, Expr) and size not in axis_names:
                axis_names[size] = unused_name(f"{name}_{axis}", axis_names.values())
    weights = {result: array for result, array in writer.stored.items() if result in needed}
    return OnnxModel(writer.body, outputs, weights, names, axis_names, opset)


def _declared(graph: Graph, ports: Sequence[Port], shapes: Mapping[str, Shape]) -> tuple[list[Spec], dict[Dim, str]]:
    """The inputs' specs with `shapes` applied, and the names of their sizes."""
    names = [port.name for port in ports if port.array is None]
    if unknown := [name for name in shapes if name not in names]:
        raise ValueError(f"The model has no input {unknown[0]!r}; its inputs are {names}")
    symbols: dict[str, Dim] = {}
    specs = []
    for port, value in zip(ports, graph.inputs, strict=True):
        dims = list(value.spec.dims)
        shape = shapes.get(port.name, [None] * len(dims))
        if len(shape) != len(dims):
            raise ValueError(f"The input {port.name!r} has {len(dims)} axes, so {list(shape)} can't be its shape")
        for axis, size in enumerate(shape):
            if size is not None and sym.all_known(dims[axis]) and size != dims[axis]:
                raise ValueError(f"Axis {axis} of the input {port.name!r} is fixed at {dims[axis]}, and can't vary")
            if size is not None:
                dims[axis] = symbols.setdefault(size, dims[axis]) if isinstance(size, str) else size
        specs.append(Spec(tuple(dims), value.spec.dtype))
    return specs, {size: name for name, size in symbols.items()}


def _for_inference(graph: Graph, ports: Sequence[Port], specs: Sequence[Spec]) -> Graph:
    """The graph of the inputs that a caller gives, with its weights as constants and scales folded into them."""
    state = [ports[target].name for target in graph.writes.values()]
    if state:
        raise ExportError(
            f"The model can't be exported to ONNX, which keeps nothing from run to run: it changes {', '.join(state)}. "
            "Make each an input and an output"
        )
    rewrite = Rewrite(graph, specs=specs)
    for port, value in zip(ports, graph.inputs):
        if port.array is not None:
            rewrite.values[value] = rewrite.builder.array(port.array)
    frozen = rewrite.run()
    inputs = [value for port, value in zip(ports, frozen.inputs) if port.array is None]
    return flush_weights(fold(select(Graph(inputs, frozen.nodes, frozen.outputs)), max_weights=math.inf))


def _require_writable(body: Block, opset: int) -> None:
    results = [*body.arguments, *(result for operator in body.walk() for result in operator.results)]
    labels = {x.type.dtype.label for x in results if x.type.dtype.is_float and x.type.dtype.itemsize == 1}
    lacks = body.lacks() | {Lack(f"{label} elements", label) for label in labels}
    lacks |= {Lack("complex inputs", x.type.dtype.label) for x in body.arguments if x.type.dtype.is_complex}
    if not lacks:
        return
    firsts: dict[str, float] = {}
    for lack in lacks:
        version = lack.version if lack.version and lack.version <= NEWEST_OPSET else math.inf
        firsts[lack.what] = max(firsts.get(lack.what, 0), version)
    enough = None if math.inf in firsts.values() else int(max(firsts.values()))
    listed = [
        f"{what} ({'in no opset' if first == math.inf else f'needs opset {first}'})"
        for what, first in sorted(firsts.items())
    ]
    message = f"The model can't be exported to ONNX, since opset {opset} can't express: {', '.join(listed)}"
    raise OpsetError(message + f". Use opset {enough}" * bool(enough), {lack.cause for lack in lacks}, enough)
