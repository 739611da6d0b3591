"""The default mode of `to_static`. The function runs on every call, and its operators are put off in a trace.

A trace is a path in a trie of structures, so a call that repeats finds its compiled graph by lookups. Sizes are no part
of the path: those that have varied between calls become the graph's symbols.
Every tensor with data that it meets, numbers and random keys too, is an input: new values cost no compilation.
"""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

from oarlock import ops
from oarlock.capture.statistics import Statistics, users_line
from oarlock.core import aliases, dims, tape, views
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs, grad_mode, recording, routed, state
from oarlock.core.symbolic.calls import SIZE_ATTRS, resized_attrs, split_attrs
from oarlock.core.symbolic.families import Sizes
from oarlock.core.symbolic.integers import Integer
from oarlock.core.tensor import Tensor, as_sequence, copied_array, new_tensor, promise
from oarlock.ir.builder import Builder, building, replay, with_fresh_outputs
from oarlock.ir.graph import Graph
from oarlock.ops.writing import refresh_view
from oarlock.passes import prepare
from oarlock.runtime.compiled import Compiled, finish_write

MAX_TRACE_STEPS = 8192
MAX_KEPT_STEPS = 100_000  # in one function's trie, which starts afresh beyond that
MAX_KEPT_GRAPHS = 256

_PENDING_EDGE = (tape.Node(), 0)  # marks a tensor as no leaf until the write that makes it so has run


class _Step:
    """A node of the trie. Operands are numbers: results count up from 0, and inputs down from -1."""

    __slots__ = ("call", "children", "endings", "latest", "single", "tracked")

    def __init__(self, call: Any = None, tracked: Sequence[bool] = (), single: bool = True) -> None:
        self.call: tuple[Primitive, tuple[int, ...], Attrs, bool] = call  # the last is the grad mode
        self.tracked, self.single = tracked, single  # of its results
        self.latest: tuple[Any, Any, Sequence[Spec]] = None, None, ()  # the inputs' specs, attributes, results' specs
        self.children: dict[Any, _Step] = {}
        self.endings: dict[Any, _Ending | Sizes] = {}  # by what was wanted of the trace; its numbers if seen once


class _Ending(Compiled):
    """A path with its `wanted` results, of which the last are written into the inputs numbered in `targets`."""

    def __init__(
        self, path: list[_Step], wanted: Sequence[int], targets: Sequence[int], statistics: Statistics
    ) -> None:
        super().__init__(dict(enumerate(targets, len(wanted) - len(targets))))
        self.calls, self.wanted, self.statistics = [step.call for step in path[1:]], wanted, statistics

    def recorded(self, specs: Sequence[Spec], numbers: Iterator[Integer]) -> Graph:
        with building(Builder()) as builder:
            given = [builder.input(spec) for spec in specs]
            results: list[Tensor] = []
            for primitive, operands, attrs, state.grad_enabled in self.calls:
                inputs = [results[n] if n >= 0 else given[~n] for n in operands]
                results += as_sequence(primitive(*inputs, **resized_attrs(attrs, numbers)))
            graph = builder.finish([results[number] for number in self.wanted])
        return Graph(graph.inputs, graph.nodes, graph.outputs, self.writes)

    def graph_for(self, specs: Sequence[Spec], numbers: Iterator[Integer]) -> Graph:
        self.statistics.graphs_compiled += 1
        return prepare(self.recorded(specs, numbers))


@functools.lru_cache(maxsize=4096)
def _result_specs(primitive: Primitive, specs: tuple[Spec, ...], *attrs: tuple[str, Any]) -> Any:
    """None if the data decides a size. A network's layers repeat, so most calls with new sizes find theirs here."""
    results = primitive.output_specs(specs, dict(attrs))
    return results if all(dims.all_known(*spec.dims) for spec in _listed(results)) else None


def _listed(specs: Any) -> Sequence[Spec]:
    return (specs,) if isinstance(specs, Spec) else specs  # type: ignore[no-any-return]


class LazyFunction:
    """The traces of one function."""

    def __init__(self) -> None:
        self.statistics = Statistics()
        self.forget()

    def forget(self) -> None:
        self.root = _Step()
        self.kept_steps = self.kept_graphs = 0

    def call(self, function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        if state.recorder is not None:
            return function(*args, **kwargs)  # it becomes a part of the caller's recording
        self.statistics.calls += 1
        trace = Trace(self)
        try:
            with recording(trace):
                return function(*args, **kwargs)
        finally:
            trace.run()


class _Failed:
    """The recorder of promises whose trace raised."""

    def __init__(self, error: BaseException) -> None:
        self.cause = f"{type(error).__name__}: {error}"

    def flush(self, reason: str) -> NoReturn:
        raise RuntimeError(f"this tensor was never computed, since an operator before it raised {self.cause}")


class Trace:
    """The recorder of one call."""

    def __init__(self, function: LazyFunction) -> None:
        self.function = function
        self._start()

    def _start(self) -> None:
        function = self.function
        if function.kept_steps > MAX_KEPT_STEPS or function.kept_graphs > MAX_KEPT_GRAPHS:
            function.forget()
        self.path = [function.root]
        self.numbers: list[int] = []  # the sizes among the steps' attributes
        self.inputs: list[Tensor] = []  # as they were when first met
        self.input_numbers: dict[tuple[int, int], int] = {}
        self.promises: list[weakref.ref[Tensor]] = []
        self.writes: dict[Any, tuple[Tensor, int, int]] = {}  # by storage: the tensor, its input's and value's numbers
        self.readers: dict[Any, dict[int, Tensor]] = {}  # by storage and id: the tensors through which it was read

    def constant(self, tensor: Tensor) -> Tensor:
        return tensor

    def _settle_foreign(self, tensors: Sequence[Tensor]) -> None:
        """Gets data for the tensors that this trace has no number for, and can't take as they are."""
        for tensor in tensors:
            if tensor.buffer is None:
                if tensor.recorder is not self:
                    tensor.resident()
            elif tensor.storage.writer is not None and self.writes.get(tensor.storage, (None,))[0] is not tensor:
                tensor.settle("memory was used through another tensor than the one that had written it")

    def _input_number(self, tensor: Tensor) -> int:
        edge = (tensor.edge or tape.edge_of(tensor)) if tensor.tracked else None
        identity = (id(tensor.buffer), id(edge))
        number = self.input_numbers.get(identity)
        if number is None:
            number = self.input_numbers[identity] = ~len(self.inputs)
            self.inputs.append(_stand_in(tensor, tensor.buffer))
        return number

    def apply(self, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        if primitive.stateful or primitive.interpreted or primitive.checks_values:
            ready = all(tensor.buffer is not None and tensor.storage.writer is None for tensor in inputs)
            if primitive is ops.next_key or (primitive.checks_values and ready):
                return primitive.run(inputs, attrs)
            if primitive.stateful or primitive.interpreted:
                return self._run_now(primitive, inputs, attrs, f"{primitive.name} runs in Python")
        for tensor in inputs:
            if (tensor.recorder is not self) if tensor.buffer is None else (tensor.storage.writer is not None):
                self._settle_foreign(inputs)
                break
        if primitive.restride is not None and inputs[0].storage.exposed:
            return primitive.run(inputs, attrs)
        if len(self.path) > MAX_TRACE_STEPS:
            self.flush(f"the trace reached {MAX_TRACE_STEPS} steps")
        sizes: list[int] = []
        key = [
            primitive,
            state.grad_enabled,
            *(attrs.items() if SIZE_ATTRS.isdisjoint(attrs) else split_attrs(attrs, sizes)),
        ]
        numbers, specs = [], []
        for tensor in inputs:
            specs.append(spec := tensor.spec)
            if tensor.buffer is None:
                numbers.append(tensor.ssa)
            elif tensor.storage.writer is self:
                numbers.append(self.writes[tensor.storage][2])
            else:
                if tensor.storage.exposed:  # other code may change it before the trace runs
                    tensor = _stand_in(tensor, copied_array(tensor.buffer))
                numbers.append(self._input_number(tensor))
                key += (len(spec[0]), spec[1], tensor.tracked)
                self.readers.setdefault(tensor.storage, {})[id(tensor)] = tensor
        children = self.path[-1].children
        step = children.get(whole := (*key, *numbers))
        latest = (step or self.path[0]).latest
        if step is None or latest[0] != specs or latest[1] != attrs:
            results = _result_specs(primitive, tuple(specs), *attrs.items())
            if results is None:
                return self._run_now(primitive, inputs, attrs, f"the size of {primitive.name}'s result depends on data")
            if step is None:
                step = children[whole] = _new_step(primitive, inputs, tuple(numbers), attrs, results)
                self.function.kept_steps += 1
            latest = step.latest = specs, attrs, _listed(results)
        self.path.append(step)
        self.numbers += sizes
        outputs = []
        for spec, tracked in zip(latest[2], step.tracked):
            out = promise(self, len(self.promises), spec)
            out.tracked = tracked
            self.promises.append(weakref.ref(out))
            outputs.append(out)
        if primitive.restride is not None:
            aliases.link(outputs[0], inputs[0], primitive, attrs)
        return outputs[0] if step.single else tuple(outputs)

    def _run_now(self, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs, reason: str) -> Any:
        self.flush(reason)
        with routed(None):
            return primitive.run(inputs, attrs)

    def write(self, target: Tensor, value: Tensor) -> None:
        self._settle_foreign([target])
        if target.buffer is not None and (aliases.has_copies(target) or self._has_promised_alias(target)):
            self.flush("a tensor was written whose memory other tensors share")
            if aliases.has_copies(target):
                aliases.lay_out(target)
        if value.buffer is not None:
            with grad_mode(True):
                value = self.apply(ops.copy, (value,), {})
        if target.buffer is None:
            target.ssa = value.ssa
        else:
            earlier = self.writes.get(target.storage)
            self.writes[target.storage] = target, earlier[1] if earlier else self._input_number(target), value.ssa
            target.storage.writer = self
            if value.tracked and not target.tracked:
                target.edge = _PENDING_EDGE
        target.tracked = value.tracked
        if target.storage.exposed:
            self.flush("memory was written that other code shares")

    def _has_promised_alias(self, target: Tensor) -> bool:
        """Whether a promise is a view of the target's memory through another root, which a write would not refresh."""
        for reader in self.readers.get(target.storage, {}).values():
            if reader is not target and (root := views.root_of(reader)) is not target and _has_promised_views(root):
                return True
        return False

    def flush(self, reason: str) -> bool:
        if len(self.path) > 1:
            self.function.statistics.breaks[f"{reason} at {users_line()}"] += 1
        self.run()
        return True

    def run(self) -> None:
        """Computes each promise that is still held, makes the writes, and starts an empty trace."""
        path, inputs, numbers, writes = self.path, self.inputs, tuple(self.numbers), list(self.writes.values())
        live = [
            tensor for reference in self.promises if (tensor := reference()) is not None and tensor.recorder is self
        ]
        self._start()
        for target, _, _ in writes:
            target.storage.writer = None
        owners = [tensor for tensor in live if tensor.origin is None]
        try:
            with routed(None), grad_mode(True):
                if owners or writes:
                    wanted = (*[tensor.ssa for tensor in owners], *[value for _, _, value in writes])
                    targets = tuple([~number for _, number, _ in writes])
                    for tensor, result in zip(owners, self._compute(path, inputs, numbers, wanted, targets)):
                        _fulfil(tensor, result)
                for target, number, _ in writes:
                    _take_written(target, inputs[~number])
                for view in live:
                    if view.buffer is None:
                        _take_view_again(view)
        except BaseException as error:
            for tensor in live:
                if tensor.buffer is None:
                    tensor.recorder = _Failed(error)  # type: ignore[assignment]
            for target, number, _ in writes:
                _take_written(target, inputs[~number])
            raise

    def _compute(
        self, path: list[_Step], inputs: list[Tensor], numbers: Sizes, wanted: tuple[int, ...], targets: tuple[int, ...]
    ) -> Sequence[Tensor]:
        """The `wanted` results, of which the last are written into the inputs numbered in `targets`."""
        statistics, endings = self.function.statistics, path[-1].endings
        key = (wanted, targets, *[(len(tensor.spec[0]), tensor.spec[1], tensor.tracked) for tensor in inputs])
        ending = endings.get(key)
        if isinstance(ending, _Ending):
            compiled_before, outputs = statistics.graphs_compiled, ending(inputs, numbers)
            statistics.cache_hits += statistics.graphs_compiled == compiled_before
            return outputs
        seen, ending = ending, _Ending(path, wanted, targets, statistics)
        all_numbers = (*[size for tensor in inputs for size in tensor.dims], *numbers)
        if seen is not None:
            ending.names = [None if old == new else old for old, new in zip(seen, all_numbers)]
            endings[key] = ending
            self.function.kept_graphs += 1
            return ending(inputs, numbers)
        endings[key] = all_numbers
        graph = ending.recorded([tensor.spec for tensor in inputs], iter(numbers))
        statistics.stepwise_runs += 1
        # Views of the inputs themselves would count as their aliases, and a write would move them to other memory.
        outputs = replay(with_fresh_outputs(graph), [_stand_in(tensor, tensor.buffer) for tensor in inputs])
        for at, target in graph.writes.items():
            finish_write(inputs[target], outputs[at])
        return outputs


def _has_promised_views(root: Tensor) -> bool:
    return any(view.buffer is None for view in views.live_views(root))


def _stand_in(tensor: Tensor, buffer: Any) -> Tensor:
    """A tensor in the same place on the tape, over the same buffer or a copy."""
    other = tensor.alias() if buffer is tensor.buffer else new_tensor(buffer, tensor.spec)
    other.tracked, other.edge = tensor.tracked, tape.edge_of(tensor) if tensor.tracked else None
    return other


def _new_step(
    primitive: Primitive, inputs: Sequence[Tensor], operands: tuple[int, ...], attrs: Attrs, results: Any
) -> _Step:
    on_tape = state.grad_enabled and primitive.differentiable and any(tensor.tracked for tensor in inputs)
    tracked = [
        on_tape and spec.dtype.is_inexact and not (at and primitive.auxiliary)
        for at, spec in enumerate(_listed(results))
    ]
    return _Step((primitive, operands, attrs, state.grad_enabled), tracked, isinstance(results, Spec))


def _fulfil(tensor: Tensor, result: Tensor) -> None:
    tensor.buffer, tensor.storage = result.buffer, result.storage
    tensor.recorder = tensor.ssa = None
    tensor.tracked = tensor.tracked and result.tracked
    tensor.edge = result.edge if tensor.tracked else None


def _take_written(target: Tensor, stand_in: Tensor) -> None:
    """Passes what a write did to the tape from the trace's input on to the user's tensor and its views."""
    if target.edge is not stand_in.edge and stand_in.edge is not None:
        target.edge = stand_in.edge
        for view in views.live_views(target):
            if view.buffer is not None:
                refresh_view(view)
    elif target.edge is _PENDING_EDGE:
        target.tracked, target.edge = False, None


def _take_view_again(view: Tensor) -> None:
    """A view gets its memory from its parent, and not from the graph, so that the two still alias."""
    assert view.origin is not None
    parent, primitive, attrs, root, _, grad_enabled = view.origin
    with grad_mode(grad_enabled):
        result = primitive(parent, **attrs)
        _fulfil(view, result)
        view.origin = result.origin
        if result.origin is None:  # as after `detach`, so the views below this one get another root
            aliases.share(view, result)
        elif result.origin.root is not root:
            views.attach(view, parent, primitive, attrs, result.origin.strides)
