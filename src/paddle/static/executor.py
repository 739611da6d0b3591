"""Runs programs. Each choice of fetches is one graph, compiled as `to_static` compiles its own."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

import paddle
from oarlock import ops
from oarlock.capture import trees
from oarlock.core import devices
from oarlock.core.dims import symbols_in
from oarlock.core.memory import aligned_zeros
from oarlock.core.state import grad_mode, routed
from oarlock.core.tensor import Tensor, new_tensor
from oarlock.ir.graph import Graph, Node, Value, needed_nodes
from oarlock.ops.gathering import IndexOutOfRangeError
from oarlock.passes.lookups import join_lookups
from oarlock.passes.simplify import simplify
from oarlock.runtime.pausing import collector_paused
from oarlock.runtime.runner import Runner
from paddle.base.places import as_place
from paddle.static.mode import default_main_program
from paddle.static.program import Operation, Program, as_variable, first_value
from paddle.static.scope import DenseTensor, Scope, global_scope
from paddle.static.testing_form import for_testing
from paddle.tensor import exchange
from paddle.tensor.placing import move_in_place


@collector_paused()
def graph_of(program: Program, fetches: Sequence[Tensor], *, trains: bool = True) -> tuple[Graph, list[Tensor]]:
    """What it takes to compute `fetches` and to make the program's writes, and the variable behind each input."""
    builder = program.builder
    written = builder.written if trains or builder.before_optimizer is None else builder.before_optimizer
    state = [(target, value.ssa) for target, value in written.values() if target.buffer is not None]
    outputs = [written[id(x)][1].ssa if id(x) in written else first_value(program, x) for x in fetches]
    outputs += [value for _, value in state]
    sources = {x.fed_as: x for x in program.feeds.values()} | {v: x for x, v in builder.captures.values()}
    graph = Graph(list(sources), needed_nodes(builder.nodes, outputs), outputs)
    graph = for_testing(graph) if program.is_test else graph
    positions = {id(variable): at for at, variable in enumerate(sources.values())}
    graph = join_lookups(simplify(graph))
    changed = [
        (positions[id(target)], value)
        for (target, _), value in zip(state, graph.outputs[len(fetches) :])
        if value is not graph.inputs[positions[id(target)]]
    ]
    outputs = [*graph.outputs[: len(fetches)], *(value for _, value in changed)]
    feeds = [value for value, variable in zip(graph.inputs, sources.values()) if variable.buffer is None]
    nodes = _with_checks_first(needed_nodes(graph.nodes, outputs), feeds)
    used = {*outputs, *(value for node in nodes for value in node.inputs), *(graph.inputs[at] for at, _ in changed)}
    used.update(_size_sources(graph.inputs, nodes))
    kept = {at: new for new, at in enumerate(at for at, value in enumerate(graph.inputs) if value in used)}
    writes = {len(fetches) + number: kept[at] for number, (at, _) in enumerate(changed)}
    variables = list(sources.values())
    return Graph([graph.inputs[at] for at in kept], nodes, outputs, writes), [variables[at] for at in kept]


def _size_sources(inputs: Sequence[Value], nodes: Sequence[Any]) -> list[Value]:
    """The inputs of which the nodes may need nothing but a size."""
    symbols = {symbol for node in nodes for symbol in node.used_symbols()}
    return [value for value in inputs if not symbols.isdisjoint(symbols_in(value.spec.dims))]


def _with_checks_first(nodes: Sequence[Node], feeds: Collection[Value]) -> list[Node]:
    """Moves the checks of fed ids to the front, so that a bad one raises before anything has been written."""
    if any(node.binds for node in nodes):  # such a node must stay before those that use its size
        return list(nodes)
    fed, early = set(feeds), []
    for node in nodes:
        if not node.has_effect and all(value in fed or value.constant is not None for value in node.inputs):
            fed.update(node.outputs)
            early.append(node)
    checked = [node.outputs[0] for node in early if node.primitive is ops.wrap_index]
    return list(dict.fromkeys([*needed_nodes(early, checked), *nodes]))


def _slots_at_fault(graph: Graph, variables: Sequence[Tensor], inputs: Sequence[Tensor]) -> list[str]:
    """The fed integers that lead to a lookup, and lie outside its table."""
    names = []
    for node in graph.nodes:
        if node.primitive is ops.wrap_index and isinstance(size := node.attrs["size"], int):
            read = {value for each in needed_nodes(graph.nodes, node.outputs, effects=False) for value in each.inputs}
            for value, variable, tensor in zip(graph.inputs, variables, inputs):
                if value in read and variable.buffer is None and variable.dtype.is_integer:
                    low, ids = -size * node.attrs["negative"], tensor.array()
                    names += [variable.name] * bool(((ids < low) | (ids >= size)).any())
    return list(dict.fromkeys(names))


def _lengths(name: str, given: Any) -> Tensor:
    if not (isinstance(given, DenseTensor) and given.lod() and given.has_valid_recursive_sequence_lengths()):
        raise ValueError(f"the input {name!r} must be fed sequences with their lengths, as create_lod_tensor gives")
    return Tensor.wrap(np.diff(np.array(given.lod()[-1], np.int64)))


def _with_loaded(program: Program, feed: Mapping[str, Any]) -> Mapping[str, Any]:
    """The feed, and the next batch of each loader that has an input which the feed lacks."""
    for name, variable in () if feed.keys() >= program.feeds.keys() else program.feeds.items():
        if name not in feed and (loader := vars(variable).get("loader")) is not None:
            feed = {**loader.next_feed(), **feed}
    return feed


def _fed(variable: Tensor, feed: Mapping[str, Any]) -> Tensor:
    name, last = variable.name, vars(variable).get("last_fed")  # the spec that has passed the checks below
    given: Any = feed.get(name)
    if given.__class__ is np.ndarray and last and given.shape == last[0] and given.dtype == last[1].numpy:
        return new_tensor(given, last) if given.flags.carray else Tensor.wrap(given)
    if name not in feed and (source := vars(variable).get("lengths_of", "")) in feed:
        return _lengths(source, feed[source])
    if name not in feed:
        raise ValueError(f"the program needs the input {name!r}, and the feed has {sorted(feed) or 'nothing'}")
    given = feed[name].tensor if isinstance(feed[name], exchange.DenseTensor) else feed[name]
    if not isinstance(given, Tensor | np.ndarray):
        given = np.array(given, variable.dtype.numpy)
        given = given.reshape(1) if given.ndim == 0 and variable.ndim == 1 else given
    if isinstance(given, np.ndarray) and given.dtype == np.uint16 and variable.dtype.label == "bfloat16":
        given = given.view(variable.dtype.numpy)
    tensor = given.alias() if isinstance(given, Tensor) else Tensor.wrap(given)
    declared = variable.fed_as.spec
    if tensor.dtype is not declared.dtype:
        raise ValueError(f"the input {name!r} must hold {declared.dtype.label}, and was fed {tensor.dtype.label}")
    if tensor.ndim == 1 and declared.dims[1:] == (1,):  # a vector for a column
        tensor = ops.unsqueeze(tensor, 1)
    if tensor.ndim != declared.ndim or any(isinstance(a, int) and a != b for a, b in zip(declared.dims, tensor.dims)):
        shape = [size if isinstance(size, int) else -1 for size in declared.dims]
        raise ValueError(f"the input {name!r} must have the shape {shape}, and was fed {list(tensor.dims)}")
    variable.last_fed = tensor.spec
    return tensor


def current_value(variable: Tensor, feed: Mapping[str, Any], scope: Scope) -> Tensor:
    """What a run gives to one of the graph's inputs."""
    if variable.buffer is None:
        return _fed(variable, feed)
    if variable.persistable:
        held = scope.initialised(variable.name).tensor
        if held.spec != variable.spec:
            raise ValueError(
                f"the scope holds {held.spec} for {variable.name!r}, and the program needs {variable.spec}"
            )
        return held
    provider = vars(variable).get("provider")  # of a number that changes between runs, such as a learning rate
    return variable if provider is None else Tensor.wrap(np.array(provider(), variable.dtype.numpy))


def _aligned_copy(array: np.ndarray) -> np.ndarray:
    if not array.flags.c_contiguous:
        return array.copy("K")
    copy = aligned_zeros(array.shape, array.dtype)
    copy[...] = array
    return copy


def _start(program: Program, scope: Scope) -> None:
    if program.random_seed:
        paddle.seed(program.random_seed)
    for name, variable in program.initial.items():
        first = Tensor.wrap(_aligned_copy(variable.array()))
        if program.random_seed and vars(variable).get("_initializer") is not None:
            variable._initializer(first, None)
        scope.store(name, first.array())
    if (after_start := vars(program.builder).get("after_start")) is not None:  # set by fleet's optimizer
        after_start(program, scope)


class BuildStrategy:
    """Paddle's switches for its passes. They are kept and have no effect: the compiler decides."""

    class ReduceStrategy:
        AllReduce, Reduce = 0, 1

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("fuse", "enable_", "use_", "memory_", "sync_", "build_", "allow_", "sequential_")):
            return False
        raise AttributeError(f"a {type(self).__name__} has no setting {name!r}")


class ExecutionStrategy:
    """Paddle's switches for its executor. They are kept and have no effect."""

    num_threads, num_iteration_per_drop_scope, num_iteration_per_run, use_thread_barrier = 0, 100, 1, False


class CompiledProgram:
    """A program with a `BuildStrategy`. Every program is compiled, so it runs as the plain one does."""

    def __init__(self, program_or_graph: Program, build_strategy: BuildStrategy | None = None) -> None:
        if not isinstance(program_or_graph, Program):
            raise TypeError(f"CompiledProgram takes a Program, not a {type(program_or_graph).__name__}")
        self._program, self._build_strategy = program_or_graph, build_strategy


def as_program(program: Any) -> Program:
    program = default_main_program() if program is None else getattr(program, "_program", program)
    if not isinstance(program, Program):
        raise TypeError(f"a Program is needed here, not a {type(program).__name__}")
    return program


class Executor:
    """Runs programs on the variables of a scope."""

    def __init__(self, place: Any = None) -> None:
        self.place = as_place(place)
        self._closed = False

    def close(self) -> None:
        """Makes later runs an error."""
        self._closed = True

    def flush(self) -> None:
        """Each run has finished when it returns, so there is nothing to wait for."""

    def run(
        self,
        program: Any = None,
        feed: Any = None,
        fetch_list: Any = None,
        feed_var_name: str = "feed",
        fetch_var_name: str = "fetch",
        scope: Scope | None = None,
        return_numpy: bool = True,
        use_program_cache: bool = False,
        use_prune: bool = False,
    ) -> list[Any]:
        """Computes `fetch_list` and updates the program's state. Only the inputs that this takes have to be fed.

        With `use_prune`, the optimizer steps only if what its `minimize` returned is among the fetches.
        """
        if self._closed:
            raise RuntimeError("this Executor has been closed")
        program, scope = as_program(program), scope or global_scope()
        feed = feed[0] if isinstance(feed, list | tuple) and len(feed) == 1 else feed or {}
        if not isinstance(feed, (dict, Mapping)):
            raise TypeError(f"the feed must be a dict from names to data, not a {type(feed).__name__}")
        wanted = fetch_list if isinstance(fetch_list, list | tuple) else [] if fetch_list is None else [fetch_list]
        parts = [[each] if isinstance(each, Tensor | str) else trees.leaves(each) for each in wanted]
        fetched = [leaves for leaves in parts if not any(isinstance(leaf, Operation) for leaf in leaves)]
        fetches = [as_variable(program, leaf) for leaves in fetched for leaf in leaves]
        with routed(None), grad_mode(False):
            runner, variables = self._plan(program, fetches, trains=len(fetched) < len(parts) or not use_prune)
            if program.initial:
                _start(program, scope)
            feed = _with_loaded(program, feed)
            inputs = [current_value(variable, feed, scope) for variable in variables]
            for tensor in inputs if devices.opened else ():  # the state stays on the device from run to run
                move_in_place(tensor, self.place)
            try:
                results = runner(inputs)[: len(fetches)]
            except IndexOutOfRangeError as error:
                if slots := _slots_at_fault(runner.graph, variables, inputs):
                    error.args = (f"{error}; see the input {', '.join(map(repr, slots))}",)
                raise
            return [result.numpy() if return_numpy else DenseTensor().hold(result) for result in results]

    def _plan(self, program: Program, fetches: Sequence[Tensor], trains: bool) -> tuple[Runner, list[Tensor]]:
        key = (program.builder.changes, trains, *[x.ssa or x.name for x in fetches])
        plan = program.plans.get(key)
        if plan is None:
            graph, variables = graph_of(program, fetches, trains=trains)
            plan = program.plans.put(key, (Runner(graph), variables))
        return plan

    def train_from_dataset(
        self,
        program: Any = None,
        dataset: Any = None,
        scope: Scope | None = None,
        thread: int = 0,
        debug: bool = False,
        fetch_list: Any = None,
        fetch_info: Any = None,
        print_period: int = 100,
        fetch_handler: Any = None,
    ) -> None:
        """Runs the program on each batch of a dataset. Several threads update the same weights without locks."""
        from paddle.static.trainers import run_from_dataset  # loads `paddle.distributed`, which is slow

        watching = (fetch_list, fetch_info, print_period, fetch_handler)
        run_from_dataset(self, as_program(program), dataset, scope or global_scope(), thread, *watching)

    def infer_from_dataset(
        self,
        program: Any = None,
        dataset: Any = None,
        scope: Scope | None = None,
        thread: int = 0,
        debug: bool = False,
        fetch_list: Any = None,
        fetch_info: Any = None,
        print_period: int = 100,
        fetch_handler: Any = None,
    ) -> None:
        """The same with the program's clone for testing, so no weight changes."""
        watching = (fetch_list, fetch_info, print_period, fetch_handler)
        self.train_from_dataset(as_program(program).clone(for_test=True), dataset, scope, thread, debug, *watching)
