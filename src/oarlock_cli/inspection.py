"""`oarlock inspect`."""

from __future__ import annotations

import argparse
import math
import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from oarlock.capture import trees
from oarlock.formats.atomic import replacing
from oarlock.formats.interpreter import unsupported_operators
from oarlock.formats.model_files import ExportFiles, Source, read_program
from oarlock.formats.program import StoredProgram, Variable
from oarlock.profiling import printable
from oarlock_cli.report import Report, table

_MODEL_SUFFIXES = (".json", ".pdmodel", ".pdiparams")


def run(options: argparse.Namespace) -> Report:
    if not os.path.isfile(options.file) or options.file.endswith(_MODEL_SUFFIXES):
        return _model(ExportFiles.at(options.file), options.draw)
    if options.draw:
        raise ValueError(f"{options.file} is not an exported model, so it has no graph to draw")
    return _checkpoint(options.file)


def _described(name: str, tensor: Variable | np.ndarray) -> dict[str, Any]:
    return {"name": name, "dtype": tensor.dtype.name, "shape": list(tensor.shape)}


def _model(files: ExportFiles, drawing: str | None) -> Report:
    program = read_program(Source.read(files.program))
    weights = files.read_weights(program).values()
    outputs = [(name, program.variables.get(key)) for name, key in zip(program.output_names, program.body.results)]
    facts: dict[str, Any] = {
        "program": files.program,
        "inputs": [_described(variable.name, variable) for variable in program.inputs],
        "outputs": [_described(name, x) if x else {"name": name, "dtype": "?", "shape": "?"} for name, x in outputs],
        "operators": dict(Counter(operator.kind for operator in program.body.walk()).most_common()),
        "parameters": sum(math.prod(array.shape) for array in weights),
        "bytes": sum(array.nbytes for array in weights),
        "unsupported": unsupported_operators(program),
    }
    lines = [f"{printable(files.program)}: {facts['parameters']:,} parameters, {facts['bytes'] / 2**20:.1f} MB"]
    for heading in ("inputs", "outputs"):
        lines += [f"{heading}:", *table(list(each.values()) for each in facts[heading])]
    lines += ["operators:", *table(facts["operators"].items())]
    lines.append(f"unsupported: {printable(', '.join(facts['unsupported'])) or 'nothing'}")
    if drawing:
        with replacing(drawing) as file:
            file.write("\n".join(_drawing(program)).encode())
    return Report(facts, lines, not facts["unsupported"])


def _label(text: str) -> str:
    """A quoted Graphviz string that shows `text` as it is."""
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def _drawing(program: StoredProgram) -> Iterator[str]:
    """The outer block, without weights. Nodes have numbers for names."""
    yield "digraph model {\n  node [shape=box];"
    makers = {key: f"in{at}" for at, key in enumerate(program.body.arguments)}
    for key, node in makers.items():
        yield f"  {node} [shape=ellipse, label={_label(program.variables[key].name)}];"
    for at, operator in enumerate(program.body.operators):
        reads = {*operator.reads(), *(key for block in operator.blocks for key in block.reads())}
        yield f"  op{at} [label={_label(operator.kind)}];"
        yield from (f"  {makers[key]} -> op{at};" for key in sorted(reads & makers.keys()))
        makers |= dict.fromkeys(operator.writes(), f"op{at}")
    for at, (name, key) in enumerate(zip(program.output_names, program.body.results)):
        yield f"  out{at} [shape=ellipse, label={_label(name)}];" + f" {makers.get(key)} -> out{at};" * (key in makers)
    yield "}\n"


def _arrays(thing: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(thing, np.ndarray):
        yield path, thing
    for key, part in ((depth < trees.MAX_DEPTH and trees.children(thing)) or {}).items():
        yield from _arrays(part, f"{path}.{key}" if path else str(key), depth + 1)


def _checkpoint(path: str) -> Report:
    import paddle

    arrays = list(_arrays(paddle.load(path, return_numpy=True, safetensors=path.endswith(".safetensors"))))
    tensors, size = [_described(name, array) for name, array in arrays], sum(array.nbytes for _, array in arrays)
    lines = [f"{printable(path)}: {len(tensors)} tensors, {size / 2**20:.1f} MB"]
    return Report(
        {"checkpoint": path, "bytes": size, "tensors": tensors}, lines + table(list(x.values()) for x in tensors)
    )
