"""Writes a graph as a `.json` program and its weights, which PaddlePaddle 3 opens too."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oarlock import ops
from oarlock.core.dims import UnknownSizeError
from oarlock.core.spec import Spec
from oarlock.core.state import grad_mode, routed
from oarlock.core.tensor import NoDataError, Tensor
from oarlock.formats.atomic import replacing_together
from oarlock.formats.export import arithmetic, control, layers, movement, pir, quantization, scientific, windows
from oarlock.formats.export.writer import Writer
from oarlock.formats.program import MAX_NESTING
from oarlock.formats.tensor_records import write_record
from oarlock.ir.graph import Graph
from oarlock.passes.simplify import simplify


class ExportError(NotImplementedError, ValueError):
    """A graph does something that the file format has no operator for.

    `causes` names the graph's primitives, and the element types, that are to blame.
    """

    def __init__(self, message: str, causes: Collection[str] = ()) -> None:
        super().__init__(message)
        self.causes = causes


@dataclass(frozen=True)
class Port:
    """One of a graph's inputs: a weight if it has an `array`, and else what the caller of the model gives."""

    name: str
    has_gradient: bool = False
    array: np.ndarray | None = None
    is_kept: bool = True  # even if nothing reads it


@dataclass(frozen=True)
class Export:
    program: bytes
    weights: dict[str, np.ndarray]  # in the order of their file
    inputs: list[str]


def unused_name(name: str, taken: Collection[str]) -> str:
    """`name`, with a number after it if it is taken."""
    candidates = (f"{name}_{number}" if number else name for number in range(len(taken) + 1))
    return next(candidate for candidate in candidates if candidate not in taken)


def export(graph: Graph, ports: Sequence[Port], output_names: Sequence[str], constant_name: str = "constant") -> Export:
    """The files' contents for a graph. `ports` describes its inputs, which differ in name.

    The outputs after the named ones are the new values of the weights that the graph's `writes` name.
    """
    if _nesting(graph) > MAX_NESTING:
        raise ExportError(
            f"The model can't be exported: its branches and loops are nested more than {MAX_NESTING} deep"
        )
    graph, writer = simplify(graph, dropped=(ops.copy,)), Writer()
    arrays = {port.name: port.array for port in ports if port.array is not None}
    with routed(writer), grad_mode(False), np.errstate(all="ignore"):
        inputs = [_declared(writer, port, value.spec) for port, value in zip(ports, graph.inputs, strict=True)]
        try:
            latest = dict(zip(graph.outputs, writer.play(graph, inputs)))
        except (UnknownSizeError, NoDataError) as error:
            raise ExportError(f"The model can't be exported: {error}", [writer.playing]) from error
        for column, (name, value) in enumerate(zip(output_names, graph.outputs)):
            # Paddle's predictor merges equal operators and renames each output's value, so a repeat copies the copy.
            x = latest[value] = writer.operator("assign", [latest[value]], latest[value].spec)
            writer.append("1.fetch", [writer.operand(x)], [x.spec], {"name": name, "col": column}).is_kept = True
        # Every copy is made before the first write, since one weight's new value may be another's old one.
        updates = [(latest[graph.outputs[at]], inputs[target]) for at, target in graph.writes.items()]
        for x, weight in [(writer.operator("assign", [x], x.spec), weight) for x, weight in updates]:
            operands = [writer.operand(x), writer.operand(weight)]
            writer.append("1.assign_out_", operands, [weight.spec], {}).is_kept = True
    body, needed = writer.body, set[pir.Result | None]()
    body.prune(needed)
    taken = {*(port.name for port in ports), *output_names}
    for number, (result, array) in enumerate(writer.stored.items()):
        if result in needed:
            name = unused_name(f"{constant_name}_{number}", taken)
            arrays[name] = array
            body.operators.insert(0, pir.Operator("p", [], [result], {"name": name}))
    _require_writable(body, writer.missing)
    names = {kind: [each.attrs["name"] for each in body.operators if each.kind == kind] for kind in ("p", "1.data")}
    return Export(pir.text(body), {name: arrays[name] for name in sorted(names["p"])}, names["1.data"])


def _nesting(graph: Graph) -> int:
    return max([1 + _nesting(region) for node in graph.nodes for region in node.regions.values()], default=0)


def _declared(writer: Writer, port: Port, spec: Spec) -> Tensor:
    attrs: dict[str, object] = {"name": port.name}
    if port.array is None:
        attrs |= {"shape": pir.int_array(pir.declared_dims(spec)), "dtype": spec.dtype, "place": pir.ANY_PLACE}
    operator = writer.append("1.data" if port.array is None else "p", [], [spec], attrs)
    operator.is_kept, operator.results[0].has_gradient = port.is_kept, port.has_gradient and spec.dtype.is_inexact
    return writer.tensor(operator.results[0])


def _require_writable(body: pir.PirBlock, missing: dict[str, str]) -> None:
    operators = list(body.walk())
    missing = missing if any(operator.kind == "1.missing" for operator in operators) else {}
    used = {result.type.dtype for each in operators for result in each.results if isinstance(result.type, Spec)}
    missing |= {f"{dtype.label} elements": dtype.label for dtype in used if dtype.numpy not in pir.ELEMENT_OF_DTYPE}
    if missing:
        listed = ", ".join(sorted(missing))
        raise ExportError(f"The model can't be exported, since its files can't express: {listed}", {*missing.values()})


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
