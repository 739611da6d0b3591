"""Optimizer steps: one pass over all parameters, with the primitive's own formula as the program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.operations import elements, lanes_of, perform
from oarlock.backends.cpu.codegen.values import Value
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.compiler.formulas import is_expressible, program_of
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.core.symbolic.integers import round_up
from oarlock.ir.builder import trace
from oarlock.ir.graph import Graph, aliases_input, needed_nodes

_GRAIN = 64  # tasks begin at multiples of this many elements of a tensor


@kernel
def update_many(k: Builder, program: ElementwiseProgram, varying: tuple[bool, ...]) -> None:
    """Runs a program over many flat tensors, as if they lay end to end.

    The table has for each its start in that line, its size, and the buffers of the inputs and outputs. Inputs that are
    not `varying` hold one element, and what comes from those alone is computed once for each tensor.
    """
    lanes, types = lanes_of(program, k.isa), elements(program.inputs + program.output_dtypes)
    first, last = k.share(k.integer("length"), _GRAIN)
    with k.loop(k.integer("tensors")) as tensor:
        entry = k.table("entries") + tensor * (2 + 2 * len(types))
        start, stop = k.max(first - entry[0], 0), k.min(last - entry[0], entry[1])
        with k.when(start < stop):
            pointers = [k.buffer_at(entry + (2 + 2 * n), element) for n, element in enumerate(types)]
            steady = {n: pointers[n].broadcast(0, lanes) for n, varies in enumerate(varying) if not varies}
            extend(k, program, steady, lanes)
            for index, mask in k.vectors(start, stop, lanes=lanes):
                values = {n: pointers[n].load(index, mask, lanes=lanes) for n, varies in enumerate(varying) if varies}
                values.update(steady)
                extend(k, program, values, lanes)
                for out, number in zip(pointers[len(varying) :], program.outputs):
                    out.store(index, values[number], mask)


def extend(k: Builder, program: ElementwiseProgram, values: dict[int, Value], lanes: int) -> None:
    """Generate the operations whose operands are known."""
    for number, operation in enumerate(program.operations, len(program.inputs)):
        if number not in values and all(operand in values for operand in operation.operands):
            values[number] = perform(k, operation, [values[operand] for operand in operation.operands], lanes)


def formula(step: Any, rate: Buffer, group: Sequence[Buffer], attrs: dict[str, Any]) -> Graph | None:
    """One group's update, if it is elementwise."""
    specs = [Spec(buffer.dims, dtypes.from_numpy(buffer.dtype)) for buffer in (rate, *group)]
    graph = trace(lambda *xs: step.decompose(*xs, **attrs), specs)
    fits = all(is_expressible(node) or (aliases_input(node) and node.inputs[0].spec.size == 1) for node in graph.nodes)
    return graph if fits else None


def launch_updates(
    plan: Context, name: str, graph: Graph, wanted: list[int], calls: list[list[Buffer]]
) -> list[list[Buffer]]:
    """Compute the outputs numbered in `wanted`, which have one size, for each call's inputs."""
    outputs = [graph.outputs[number] for number in wanted]
    program, values = program_of(needed_nodes(graph.nodes, outputs), outputs)
    places = {value: number for number, value in enumerate(graph.inputs)}
    varying = tuple([bool(value.spec.size != 1) for value in values])
    entries: list[Any] = []
    results, length = [], 0
    for call in calls:
        model = call[1 + wanted[0]]
        inputs = [call[places[value]] if value in places else plan.constant(value.constant) for value in values]  # type: ignore[arg-type]
        inputs = [plan.arrange(buffer, model.order) if buffer.size != 1 else buffer for buffer in inputs]
        results.append(
            [plan.empty(call[1 + n].dims, call[1 + n].dtype, model.order if any(varying) else None) for n in wanted]
        )
        for out in results[-1]:
            plan.may_overwrite(out, *inputs)
        entries += (length, model.size, *inputs, *results[-1])
        length += round_up(model.size, _GRAIN)
    tasks = plan.tasks(length * len(values) // 8) if any(varying) else 1
    plan.launch(update_many(program, varying), tasks, label=name, length=length, tensors=len(calls), entries=entries)
    return results


@lowering("cpu_update")
def lower_update(plan: Context, rate: Buffer, *members: Buffer, step: Any, **attrs: Any) -> tuple[Buffer, ...] | None:
    width = step.group_size
    kinds: dict[Any, list[int]] = {}  # groups whose members agree in type, and in which hold one element
    for start in range(0, len(members), width):
        group = members[start : start + width]
        if any(member.size != 1 and member.dims != group[0].dims for member in group):
            return None
        kinds.setdefault(tuple([(member.dtype, bool(member.size == 1)) for member in group]), []).append(start)
    formulas = [formula(step, rate, members[starts[0] : starts[0] + width], attrs) for starts in kinds.values()]
    if None in formulas:
        return None
    outputs = {}
    for (kind, starts), graph in zip(kinds.items(), formulas):
        assert graph is not None
        calls = [[rate, *members[start : start + width]] for start in starts]
        # Counters change in a second step, once every task has read them.
        for single in (False, True):
            wanted = [number for number in range(width - 1) if kind[number][1] == single]
            for start, results in zip(starts, launch_updates(plan, step.name, graph, wanted, calls) if wanted else ()):
                outputs.update({start + number: result for number, result in zip(wanted, results)})
    return tuple([outputs[place] for place in sorted(outputs)])
