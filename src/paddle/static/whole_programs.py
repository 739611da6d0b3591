"""A Program by itself in a file, as `paddle.save` and `paddle.load` keep it. Its weights stay in the scope."""

from __future__ import annotations

import numpy as np

from oarlock.core.state import routed
from oarlock.formats.export import Port, export, unused_name
from oarlock.formats.export.state import with_state
from oarlock.formats.model_files import Source
from oarlock.ir.graph import Graph
from paddle.static.inference_models import LoadedProgram
from paddle.static.program import Program


def program_bytes(program: Program) -> bytes:
    """The outputs are the variables that have a name by now, and those that no step reads."""
    builder = program.builder
    if any(builder.contexts[node].role == "optimize" for node in builder.nodes):
        raise NotImplementedError(
            "paddle.save can't keep a Program's optimizer: save it before minimize, or a clone for test"
        )
    weights = [x for x, _ in builder.captures.values()]
    inputs = [*(x.fed_as for x in program.feeds.values()), *(value for _, value in builder.captures.values())]
    updates = {
        at: builder.written[id(x)][1].ssa
        for at, x in enumerate(weights, len(program.feeds))
        if id(x) in builder.written
    }
    used = {*updates.values(), *(value for node in builder.nodes for value in node.inputs)}
    kept = [x for x in builder.variables if x.ssa not in inputs and (x.ssa not in used or "_name" in vars(x))]
    outputs = {x.name: x.ssa for x in kept}
    if not outputs:
        raise ValueError("the Program computes nothing. A startup program's values are saved by static.save")
    ports = [Port(name, x.tracked) for name, x in program.feeds.items()]
    taken = {*program.feeds, *outputs}
    for x in weights:
        if not x.persistable:
            raise NotImplementedError(f"paddle.save can't keep a Program that reads the eager tensor {x.name}")
        taken.add(name := unused_name(x.name, taken))
        ports.append(Port(name, x.tracked, x.array()))
    with routed(None):
        names = {at: port.name for at, port in enumerate(ports)}
        graph = with_state(Graph(inputs, builder.nodes, []), list(outputs.values()), updates, names)
        exported = export(graph, ports, list(outputs))
    if exported.weights.keys() - taken:
        raise NotImplementedError("paddle.save can't keep a Program's large constants: use save_inference_model")
    return exported.program


def program_from(source: Source) -> Program:
    """Paddle's file names no outputs, so those are the values that no operator reads."""
    program = LoadedProgram(source, is_export=False)
    stored = program.stored
    if not stored.output_names:
        read, made = stored.body.reads(), [each.writes()[0] for each in stored.body.operators if each.writes()]
        stored.body.results = [key for key in made if key in stored.variables and key not in (*read, *stored.weights)]
        stored.output_names = [f"output_{number}" for number in range(len(stored.body.results))]
    program.build({key: np.zeros(stored.variables[key].shape, stored.variables[key].dtype) for key in stored.weights})
    return program
