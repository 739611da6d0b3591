"""The default mode of `to_static`. The function runs on every call, and its operators are put off in a trace.

A trace is a path in a trie, so a call that repeats finds its shapes, and in the end its compiled graph, by lookups.
Every tensor with data that it meets, numbers and random keys too, is an input: new values cost no compilation.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from oarlock import dims, ops
from oarlock.capture.statistics import Statistics, users_line
from oarlock.eager import aliases, tape, views
from oarlock.eager.primitive import Primitive
from oarlock.eager.state import Attrs, grad_mode, recording, routed, state
from oarlock.eager.tensor import Tensor, as_sequence, copied_array, new_tensor, promise
from oarlock.graph.builder import Builder, building, replay, with_fresh_outputs
from oarlock.graph.compiled import Compiled, finish_write
from oarlock.graph.ir import Graph
from oarlock.graph.passes import prepare
from oarlock.ops.writing import refresh_view
from oarlock.spec import Spec

MAX_TRACE_STEPS = 8192
MAX_KEPT_STEPS = 100_000  # in one function's trie, which starts afresh beyond that
MAX_KEPT_GRAPHS = 256

_PENDING_EDGE = (tape.Node(), 0)  # marks a tensor as no leaf until the write that makes it so has run


class _Step:
    """A node of the trie. Operands are numbers: results count up from 0, and inputs down from -1."""

    __slots__ = ("call", "children", "endings", "results", "single")

    def __init__(self, call: Any = None, results: Sequence[tuple[Spec, bool]] = (), single: bool = True) -> None:
        self.call: tuple[Primitive, tuple[int, ...], Attrs, bool] = call  # the last is the grad mode
        self.results, self.single = results, single  # each one's spec, and whether it is tracked
        self.children: dict[Any, _Step] = {}
        self.endings: dict[Any, Compiled | None] = {}  # by what was wanted of the trace; None if seen once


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
        key: list[Any] = [primitive, state.grad_enabled, *attrs.items()]
        numbers = []
        for tensor in inputs:
            if tensor.buffer is None:
                numbers.append(tensor.ssa)
            elif tensor.storage.writer is self:
                numbers.append(self.writes[tensor.storage][2])
            else:
                if tensor.storage.exposed:  # other code may change it before the trace runs
                    tensor = _stand_in(tensor, copied_array(tensor.buffer))
                numbers.append(self._input_number(tensor))
                key += (tensor.spec, tensor.tracked)
                self.readers.setdefault(tensor.storage, {})[id(tensor)] = tensor
        children = self.path[-1].children
        step = children.get(whole := (*key, *numbers))
        if step is None:
            specs = primitive.output_specs([tensor.spec for tensor in inputs], attrs)
            listed = (specs,) if isinstance(specs, Spec) else specs
            if not all(dims.all_known(*spec.dims) for spec in listed):
                return self._run_now(primitive, inputs, attrs, f"the size of {primitive.name}'s result depends on data")
            tracked = state.grad_enabled and primitive.differentiable and any(tensor.tracked for tensor in inputs)
            results = [
                (spec, tracked and spec.dtype.is_inexact and not (at and primitive.auxiliary))
                for at, spec in enumerate(listed)
            ]
            call = (primitive, tuple(numbers), attrs, state.grad_enabled)
            step = children[whole] = _Step(call, results, isinstance(specs, Spec))
            self.function.kept_steps += 1
        self.path.append(step)
        outputs = []
        for spec, tracked in step.results:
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
        path, inputs, writes = self.path, self.inputs, list(self.writes.values())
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
                    for tensor, result in zip(owners, self._compute(path, inputs, wanted, targets)):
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
        self, path: list[_Step], inputs: list[Tensor], wanted: tuple[int, ...], targets: tuple[int, ...]
    ) -> Sequence[Tensor]:
        """The `wanted` results, of which the last are written into the inputs numbered in `targets`."""
        statistics, endings = self.function.statistics, path[-1].endings
        key = (wanted, targets, *[(tensor.spec, tensor.tracked) for tensor in inputs])
        compiled = endings.get(key)
        if compiled is not None:
            statistics.cache_hits += 1
            return compiled(inputs)
        graph = _graph(path, inputs, wanted, targets)
        if key in endings:
            compiled = endings[key] = Compiled(prepare(graph))
            statistics.graphs_compiled += 1
            self.function.kept_graphs += 1
            return compiled(inputs)
        endings[key] = None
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
    other = tensor.twin() if buffer is tensor.buffer else new_tensor(buffer, tensor.spec)
    other.tracked, other.edge = tensor.tracked, tape.edge_of(tensor) if tensor.tracked else None
    return other


def _graph(path: list[_Step], inputs: list[Tensor], wanted: Sequence[int], targets: Sequence[int]) -> Graph:
    with building(Builder()) as builder:
        given = [builder.input(tensor.spec) for tensor in inputs]
        results: list[Tensor] = []
        for step in path[1:]:
            primitive, numbers, attrs, state.grad_enabled = step.call
            results += as_sequence(primitive(*[results[n] if n >= 0 else given[~n] for n in numbers], **attrs))
        graph = builder.finish([results[number] for number in wanted])
    return Graph(graph.inputs, graph.nodes, graph.outputs, dict(enumerate(targets, len(wanted) - len(targets))))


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
