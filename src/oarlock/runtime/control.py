"""Branches and loops. On data they are plain Python; in a graph builder they become nodes that hold regions.

Such a node runs its regions on the ordinary tape. Where its gradient must be a graph, that runs them again.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dims, rng
from oarlock.core.dims import Dim, Symbol
from oarlock.core.primitive import PRIMITIVES, primitive
from oarlock.core.spec import Spec, require
from oarlock.core.state import grad_mode, state
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Builder, bind_symbols, current, trace
from oarlock.ir.graph import Graph, Node, Value, needed_nodes
from oarlock.ir.intrinsics import read_size
from oarlock.ops import prims
from oarlock.ops.sampling import generator_state
from oarlock.ops.stacks import LazyStack, append_rows, realised
from oarlock.ops.writing import record_write
from oarlock.passes.hoist import hoist
from oarlock.runtime import autograd
from oarlock.runtime.runner import Runner, runner_of

Tensors = Sequence[Tensor]
_MAX_RETRACES = 16


class RegionMismatchError(TypeError, ValueError):
    """Two branches, or a loop's start and end, disagree on the value at `position`."""

    def __init__(self, position: int, first: Spec, second: Spec) -> None:
        super().__init__(f"value {position} is {first} on one path and {second} on the other")
        self.position, self.first, self.second = position, first, second


def _result_specs(region: Graph, operands: Sequence[Spec]) -> list[Spec]:
    """The outputs of a region in terms of its operands' sizes, with new symbols for the sizes that it decides."""
    bindings: dict[Symbol, Dim] = {}
    bind_symbols(region.inputs, [spec.dims for spec in operands], bindings)
    given = {old: new for value, spec in zip(region.inputs, operands) for old, new in zip(value.spec.dims, spec.dims)}

    def outside(size: Dim) -> Dim:
        if all(symbol in bindings for symbol in dims.symbols_in(size)):
            return dims.substitute(size, bindings)
        return given[size] if size in given else dims.unknown()

    return [Spec(tuple(map(outside, value.spec.dims)), value.spec.dtype) for value in region.outputs]


def _either(position: int, first: Spec, second: Spec) -> Spec:
    if first.dtype is not second.dtype or first.ndim != second.ndim:
        raise RegionMismatchError(position, first, second)
    return Spec(tuple([a if a == b else dims.unknown() for a, b in zip(first.dims, second.dims)]), first.dtype)


def _truth(test: Tensor) -> bool:
    constant = test.ssa.constant if isinstance(test.ssa, Value) else None
    return bool((test.array() if constant is None else constant).item())


def _require_one(test: Spec) -> None:
    require(not dims.differ(test.size, 1), f"a condition must have one element, and this is {test}")


def rule_by_rerunning(name: str) -> Callable[..., Any]:
    def rule(grads: Sequence[Tensor | None], operands: Tensors, needs: tuple[bool, ...], **attrs: Any) -> Any:
        # New symbols, since the traced call may be run with other sizes than the ones that they stand for now.
        specs = [Spec(tuple([n if isinstance(n, int) else dims.unknown() for n in x.dims]), x.dtype) for x in operands]
        call = trace(lambda *xs: PRIMITIVES[name](*xs, **attrs), specs)
        given = [grad for grad in grads if grad is not None]
        present = tuple([grad is not None for grad in grads])
        found = iter(rerun_gradient(*operands, *given, call=call, needs_gradient=needs, present=present))
        return [next(found) if needed else None for needed in needs]

    return rule


@primitive
class rerun_gradient:
    """The gradients of the operands of `call`, a graph; after the operands come those of its `present` outputs."""

    interpreted = True
    vjp = rule_by_rerunning("rerun_gradient")

    def infer(*operands: Spec, call: Graph, needs_gradient: tuple[bool, ...], present: tuple[bool, ...]) -> Any:
        return tuple([spec for spec, needed in zip(operands, needs_gradient) if needed])

    def decompose(*operands: Tensor, call: Graph, needs_gradient: tuple[bool, ...], present: tuple[bool, ...]) -> Any:
        inputs, given = operands[: len(needs_gradient)], iter(operands[len(needs_gradient) :])
        marks = [x for x in inputs if x.spec == generator_state.infer()] if _draws(call) else []
        with rng.default_generator.rewound(marks[-1].array().tolist()) if marks else contextlib.nullcontext():
            grads = [next(given) if has_gradient else None for has_gradient in present]
            with grad_mode(state.grad_enabled and any(x.tracked for x in operands)):
                found = autograd.pull_back(lambda *xs: runner_of(call)(xs), inputs, grads, needs_gradient)
        wanted = [(x, grad) for x, grad, needed in zip(inputs, found, needs_gradient) if needed]
        return tuple([ops.full(x.dims, 0, x.dtype) if grad is None else grad for x, grad in wanted])


@primitive
class _cond:
    """A branch. The first operand chooses the region that runs on the others."""

    interpreted = True
    vjp = rule_by_rerunning("cond")

    def infer(*operands: Spec, then: Graph, otherwise: Graph) -> tuple[Spec, ...]:
        _require_one(operands[0])
        pairs = zip(_result_specs(then, operands[1:]), _result_specs(otherwise, operands[1:]), strict=True)
        return tuple([_either(position, *pair) for position, pair in enumerate(pairs)])

    def on_stacks(*operands: Any, then: Graph, otherwise: Graph) -> list[Any]:
        return runner_of(then if _truth(operands[0]) else otherwise).on_stacks(operands[1:])

    def decompose(*operands: Tensor, **regions: Graph) -> tuple[Tensor, ...]:
        return tuple(map(realised, _cond.on_stacks(*operands, **regions)))  # type: ignore[misc]


@primitive
class _while_loop:
    """A loop. Both regions take all the operands. The body's outputs replace the first ones, until the test fails."""

    interpreted = True
    vjp = rule_by_rerunning("while_loop")

    def infer(*operands: Spec, test: Graph, body: Graph) -> tuple[Spec, ...]:
        _require_one(test.outputs[0].spec)
        pairs = zip(operands, _result_specs(body, operands))
        return tuple([_either(position, *pair) for position, pair in enumerate(pairs)])

    def on_stacks(*operands: Any, test: Graph, body: Graph) -> list[Any]:
        count = len(body.outputs)
        carried: list[Any] = [x if isinstance(x, LazyStack) else ops.copy(x) for x in operands[:count]]
        fixed, step = operands[count:], None
        is_carried = count > 0 and _is_first_input(test)
        while _truth(carried[0] if is_carried else runner_of(test).on_stacks([*carried, *fixed])[0]):
            if step is None:  # no sooner, since what is hoisted may fail on the data of a loop that never starts
                once, step = _hoisted(body)
                given = fixed if once is None else (*fixed, *once.on_stacks([*carried, *fixed]))
            carried = step.on_stacks([*carried, *given])
        return carried

    def decompose(*operands: Tensor, **regions: Graph) -> tuple[Tensor, ...]:
        return tuple(map(realised, _while_loop.on_stacks(*operands, **regions)))  # type: ignore[misc]


def _is_first_input(test: Graph) -> bool:
    """Whether a loop's test is no more than the first value that it carries."""
    value = test.outputs[0]
    for node in reversed(test.nodes):
        if node.primitive is not ops.copy or node.outputs[0] is not value:
            return False
        value = node.inputs[0]
    return value is test.inputs[0]


def _hoisted(body: Graph) -> tuple[Runner | None, Runner]:
    """The runners of a loop's body: for what is the same in each round, if anything is, and for the rest."""
    if body.runner is None:
        body.runner = tuple([None if part is None else Runner(part, is_region=True) for part in hoist(body)])
    return body.runner


def _draws(graph: Graph) -> bool:
    return any(node.primitive is ops.next_key or any(map(_draws, node.regions.values())) for node in graph.nodes)


def _distinct(*groups: Sequence[Tensor]) -> list[Tensor]:
    return list({id(tensor): tensor for group in groups for tensor in group}.values())


def _written(builder: Builder) -> list[Tensor]:
    return [tensor for tensor, _ in builder.written.values()]


def _open_region(builder: Builder, outputs: Sequence[Value], outer: Tensors) -> Graph:
    """A builder's graph, with an input for each of the `outer` tensors, whether it has captured them or not."""
    captured = [builder.captures[id(x)][1] if id(x) in builder.captures else Value(x.spec) for x in outer]
    return Graph([*builder.inputs, *captured], needed_nodes(builder.nodes, outputs), outputs)


def _closed(regions: Sequence[Graph]) -> tuple[list[Graph], list[Tensor]]:
    """Gives regions an input for each outer symbol that they use. Also returns the operands for those inputs."""
    free: dict[Symbol, None] = {}
    for region in regions:
        bound = {dims.as_symbol(size) for value in region.inputs for size in value.spec.dims}
        for node in region.nodes:
            free.update(dict.fromkeys(node.used_symbols() - bound))
            bound.update(node.binds)
    operands = [ops.sizes([dims.of_symbol(symbol)]) for symbol in free]
    if any(map(_draws, regions)):
        operands.append(generator_state())
    closed = []
    for region in regions:
        inputs = [Value(operand.spec, detached=True) for operand in operands]
        reads = [
            Node(read_size, [value], {"symbol": dims.of_symbol(symbol)}, (), (symbol,))
            for value, symbol in zip(inputs, free)
        ]
        nodes = needed_nodes([*reads, *region.nodes], region.outputs)
        closed.append(Graph([*region.inputs, *inputs], nodes, region.outputs))
    return closed, operands


def _call(node: Any, operands: Tensors, written: Tensors, **regions: Graph) -> list[Tensor]:
    """Records the node, whose last outputs are the new values of the `written` tensors."""
    closed, extra = _closed(list(regions.values()))
    # A write under no_grad must not cut the written tensor from the tape, and the regions have their own detaches.
    with grad_mode(state.grad_enabled or any(tensor.tracked for tensor in written)):
        results = node(*operands, *extra, **dict(zip(regions, closed)))
    count = len(results) - len(written)
    for target, value in zip(written, results[count:]):
        record_write(target, value)
    return list(results[:count])


def _is_symbolic(test: Tensor) -> bool:
    return isinstance(state.recorder, Builder) and not (isinstance(test.ssa, Value) and test.ssa.constant is not None)


def cond(test: Tensor, then: Callable[[], Tensors], otherwise: Callable[[], Tensors]) -> list[Tensor]:
    """The results of one function or the other, which give equally many tensors, and may use and write outer ones."""
    test = current(test)
    if not _is_symbolic(test):
        _require_one(test.spec)
        return list(then() if _truth(test) else otherwise())
    builders, results = (Builder(), Builder()), []
    for builder, branch in zip(builders, (then, otherwise)):
        with builder.active():
            results.append(list(branch()))
    return merge_branches(test, builders, results)


def merge_branches(test: Tensor, builders: Sequence[Builder], results: Sequence[Tensors]) -> list[Tensor]:
    """The second half of `cond`, for a caller that has recorded the two branches itself."""
    if len(results[0]) != len(results[1]):
        raise ValueError(f"one branch gives {len(results[0])} tensors, and the other {len(results[1])}")
    written = _distinct(*map(_written, builders))
    outputs = [[builder.lift(x).ssa for x in (*result, *written)] for builder, result in zip(builders, results)]
    outer = _distinct(*[builder.captured for builder in builders])
    then, otherwise = (_open_region(builder, values, outer) for builder, values in zip(builders, outputs))
    return _call(_cond, [test, *outer], written, then=then, otherwise=otherwise)


def while_loop(test: Callable[..., Tensor], body: Callable[..., Tensors], initial: Tensors) -> list[Tensor]:
    """Replaces the tensors by what `body` makes of them while `test` holds. Their sizes may change, but not their
    types or numbers of axes. In a builder `body` is called again each time that it shows a size to change."""
    if not isinstance(state.recorder, Builder):
        while _truth(test(*initial)):
            initial = body(*initial)
        return list(initial)
    specs = [x.spec for x in initial]
    loose: set[tuple[int, int]] = set()  # the positions and axes whose sizes change
    varying: set[int] = set()
    for _ in range(_MAX_RETRACES):
        stepping, results = _record(body, specs, initial, varying)
        if len(results) != len(specs):
            raise ValueError(f"a loop's body takes {len(specs)} tensors, and gives {len(results)}")
        merged = [_either(position, spec, result.spec) for position, (spec, result) in enumerate(zip(specs, results))]
        changed = {
            (at, axis)
            for at, spec in enumerate(specs)
            for axis, n in enumerate(spec.dims)
            if n != merged[at].dims[axis]
        }
        if changed <= loose and stepping.written.keys() <= varying:
            break
        varying = varying | stepping.written.keys()
        loose |= changed
        specs = merged
    else:
        raise ValueError("the sizes of a loop's tensors do not settle")
    testing, verdict = _record(lambda *xs: [test(*xs)], specs, initial, varying)
    return close_loop(testing, verdict[0], stepping, results, initial)


def close_loop(
    testing: Builder, verdict: Tensor, stepping: Builder, results: Tensors, initial: Tensors
) -> list[Tensor]:
    """The second half of `while_loop`, for a caller that has recorded the test and the body itself."""
    if testing.written:
        raise ValueError("a loop's condition cannot change a tensor in place")
    written = _written(stepping)
    outputs, decision = [stepping.lift(x).ssa for x in (*results, *written)], [testing.lift(verdict).ssa]
    outer = _distinct(written, stepping.captured, testing.captured)
    regions = {"test": _open_region(testing, decision, outer), "body": _open_region(stepping, outputs, outer)}
    _append_lazily(regions["body"])
    return _call(_while_loop, [*initial, *outer], written, **regions)


def _append_lazily(body: Graph) -> None:
    """Makes a tensor array of each value that a loop only lengthens, as the loops of an export do."""
    users = body.users()
    for value, result in zip(body.inputs, body.outputs):
        joins = []
        while value is not result and len(users[value]) == 1 and (node := users[value][0]) is not None:
            if node.primitive is prims.concat and node.attrs["axis"] == 0 and node.inputs[0] is value:
                joins.append(node)
            elif node.primitive not in (ops.copy, ops.detach):
                break
            value = node.outputs[0]
        for node in joins if value is result else ():
            if len({each.spec.dims[1:] for each in node.inputs}) == 1:
                node.primitive, node.attrs = append_rows, {}


def _record(
    function: Callable[..., Tensors], specs: Sequence[Spec], initial: Tensors, varying: Collection[int]
) -> tuple[Builder, Tensors]:
    builder = Builder()
    builder.varying = varying
    with builder.active():
        # Copies, since the body may change its arguments in place, which a tracked leaf would refuse.
        return builder, list(function(*[ops.copy(builder.input(spec, x.tracked)) for spec, x in zip(specs, initial)]))
