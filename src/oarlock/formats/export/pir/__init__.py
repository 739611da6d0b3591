"""Writes a graph as a `.json` program and its weights, which PaddlePaddle 3 opens too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.atomic import replacing_together
from oarlock.formats.export.blocks import Block, Lack, Operator
from oarlock.formats.export.pir import arithmetic, control, layers, movement, quantization, scientific, syntax, windows
from oarlock.formats.export.pir.writer import PirWriter
from oarlock.formats.export.ports import ExportError, Port, unused_name
from oarlock.formats.export.writer import require_shallow
from oarlock.formats.program import MAX_NESTING
from oarlock.formats.tensor_records import write_record
from oarlock.ir.graph import Graph
from oarlock.passes.simplify import simplify


@dataclass(frozen=True)
class Export:
    program: bytes
    weights: dict[str, np.ndarray]  # in the order of their file
    inputs: list[str]


def export(graph: Graph, ports: Sequence[Port], output_names: Sequence[str], constant_name: str = "constant") -> Export:
    """The files' contents for a graph. `ports` describes its inputs, which differ in name.

    The outputs after the named ones are the new values of the weights that the graph's `writes` name.
    """
    require_shallow(graph, MAX_NESTING)
    graph, writer = simplify(graph, dropped=(ops.copy,)), PirWriter()
    arrays = {port.name: port.array for port in ports if port.array is not None}
    with writer.active():
        inputs = [_declared(writer, port, value.spec) for port, value in zip(ports, graph.inputs, strict=True)]
        latest = dict(zip(graph.outputs, writer.play(graph, inputs)))
        for column, (name, value) in enumerate(zip(output_names, graph.outputs)):
            # Paddle's predictor merges equal operators and renames each output's value, so a repeat copies the copy.
            x = latest[value] = writer.operator("assign", [latest[value]], latest[value].spec)
            writer.append("1.fetch", [writer.operand(x)], [x.spec], {"name": name, "col": column}).is_kept = True
        # Every copy is made before the first write, since one weight's new value may be another's old one.
        updates = [(latest[graph.outputs[at]], inputs[target]) for at, target in graph.writes.items()]
        for x, weight in [(writer.operator("assign", [x], x.spec), weight) for x, weight in updates]:
            operands = [writer.operand(x), writer.operand(weight)]
            writer.append("1.assign_out_", operands, [weight.spec], {}).is_kept = True
    body, needed = writer.body, set[Any]()
    body.prune(needed)
    taken = {*(port.name for port in ports), *output_names}
    for number, (result, array) in enumerate(writer.stored.items()):
        if result in needed:
            name = unused_name(f"{constant_name}_{number}", taken)
            arrays[name] = array
            body.operators.insert(0, Operator("p", [], [result], {"name": name}))
    _require_writable(body)
    names = {kind: [each.attrs["name"] for each in body.operators if each.kind == kind] for kind in ("p", "1.data")}
    return Export(syntax.text(body), {name: arrays[name] for name in sorted(names["p"])}, names["1.data"])


def _declared(writer: PirWriter, port: Port, spec: Spec) -> Tensor:
    attrs: dict[str, object] = {"name": port.name}
    if port.array is None:
        attrs |= {"shape": syntax.int_array(syntax.declared_dims(spec)), "dtype": spec.dtype, "place": syntax.ANY_PLACE}
    operator = writer.append("1.data" if port.array is None else "p", [], [spec], attrs)
    operator.is_kept, operator.results[0].has_gradient = port.is_kept, port.has_gradient and spec.dtype.is_inexact
    return writer.tensor(operator.results[0])


def _require_writable(body: Block) -> None:
    used = {result.type.dtype for each in body.walk() for result in each.results if isinstance(result.type, Spec)}
    labels = [dtype.label for dtype in used if dtype.numpy not in syntax.ELEMENT_OF_DTYPE]
    if lacks := body.lacks() | {Lack(f"{label} elements", label) for label in labels}:
        listed, causes = ", ".join(sorted({lack.what for lack in lacks})), {lack.cause for lack in lacks}
        raise ExportError(f"The model can't be exported, since its files can't express: {listed}", causes)


def write_files(contents: Mapping[str, bytes | Sequence[np.ndarray]]) -> None:
    """Writes bytes or stored tensors to each path. All the files are replaced, or none.

    With no tensors there is no file, since Paddle refuses an empty one.
    """
    filled = {path: content for path, content in contents.items() if len(content)}
    with replacing_together(list(filled)) as files:
        for file, content in zip(files, filled.values()):
            if isinstance(content, bytes):
                file.write(content)
            else:
                for array in content:
                    write_record(file, array)
    for path in contents.keys() - filled.keys():
        Path(path).unlink(missing_ok=True)
