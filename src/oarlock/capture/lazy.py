"""The default mode of `to_static`. The function runs on every call, and its operators are put off in a trace.

A trace is a flat list of the forms of its calls and of their operands' numbers, so a call that repeats finds its
compiled graph by one lookup. Sizes are no part of that: those that vary between calls become the graph's symbols.
Every tensor with data that it meets, numbers and random keys too, is an input: new values cost no compilation.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from oarlock import ops
from oarlock.capture.calls import Call, Form, call_for, known_call
from oarlock.capture.endings import Ending, Steps, varying
from oarlock.capture.parts import Divided, Progress, divided
from oarlock.capture.statistics import Statistics, users_line
from oarlock.core import aliases, tape, views
from oarlock.core.primitive import Primitive
from oarlock.core.state import Attrs, KeptAttrs, grad_mode, recording, routed, state
from oarlock.core.symbolic.families import Sizes
from oarlock.core.tensor import Storage, Tensor, copied_array, new_tensor, promise
from oarlock.ir.builder import replay, with_fresh_outputs
from oarlock.ops.growing import fill_end
from oarlock.ops.writing import refresh_view
from oarlock.runtime.compiled import finish_write

MAX_TRACE_STEPS = 8192
MAX_KEPT_STEPS = 100_000  # in all the traces of one function, which starts afresh beyond that
MAX_KEPT_GRAPHS = 256
_SWEEP_STEPS = 128  # references to dead promises must not pile up, or they set off the cycle collector

_PENDING_EDGE = (tape.Node(), 0)  # marks a tensor as no leaf until the write that makes it so has run
_NO_MEMORY = Storage()  # of every promise
_allocate, _reference = object.__new__, weakref.ref


class LazyFunction:
    """The traces of one function."""

    def __init__(self) -> None:
        self.statistics = Statistics()
        self.forget()

    def forget(self) -> None:
        # By a trace and what was wanted of it. One that has been seen once has only its numbers.
        self.endings: dict[Any, Ending | Divided | Sizes] = {}
        self.latest: Divided | None = None  # its successor is the trace to expect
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


class _NotReadyError(Exception):
    """A tensor can't be an operand as it is."""


class Trace:
    """The recorder of one call."""

    def __init__(self, function: LazyFunction) -> None:
        self.function = function
        self._start()

    def _start(self) -> None:
        function = self.function
        if function.kept_steps > MAX_KEPT_STEPS or function.kept_graphs > MAX_KEPT_GRAPHS:
            function.forget()
        self.steps: list[Form | int] = []
        self.numbers: list[int] = []  # the sizes among the steps' attributes
        self.inputs: list[Tensor] = []  # as they were when first met
        self.input_numbers: dict[Any, int] = {}  # by the id of the buffer, with that of the edge for a second one
        self.count = 0  # of the results so far
        self.communicates = False  # other ranks wait for it, so it must run even if no result is held
        self.promises: list[weakref.ref[Tensor]] = []
        self.next_pause: float = min(_SWEEP_STEPS, MAX_TRACE_STEPS)
        self.progress: Progress | None = None  # with the trace that this one is expected to be
        self.writes: dict[Any, tuple[Tensor, int, int]] = {}  # by storage: the tensor, its input's and value's numbers
        self.read: list[Tensor] = []  # the tensors with data that have been operands, and are not yet in `readers`
        self.readers: dict[Any, dict[int, Tensor]] = {}  # by storage and id: the tensors through which it was read
        self.filled: dict[int, Tensor] = {}  # by the number of a result: the input in whose memory it may be made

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
        inputs, buffer = self.inputs, tensor.buffer
        number = self.input_numbers.setdefault(id(buffer), new := ~len(inputs))
        if number != new and inputs[~number].edge is not edge:
            number = self.input_numbers.setdefault((id(buffer), id(edge)), new)
        if number == new:
            inputs.append(_stand_in(tensor, edge))
        return number

    def _operand(self, tensor: Tensor) -> int:
        """The number of a tensor that is none of this trace's promises."""
        storage = tensor.storage
        if tensor.buffer is None or storage.exposed:
            raise _NotReadyError
        if storage.writer is None:
            self.read.append(tensor)
            return self._input_number(tensor)
        target, _, value = self.writes.get(storage, (None, 0, 0))
        if target is not tensor:
            raise _NotReadyError
        return value

    def apply(self, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        """Runs thousands of times for one token of a language model, so the usual cases are written out."""
        if not primitive.is_pure:
            ready = all(tensor.buffer is not None and tensor.storage.writer is None for tensor in inputs)
            if primitive is ops.next_key or (primitive.checks_values and ready):
                return primitive.run(inputs, attrs)
            if primitive.communicates:
                self.communicates = True
            elif primitive.stateful or primitive.interpreted:
                return self._run_now(primitive, inputs, attrs, f"{primitive.name} runs in Python")
        if self.count >= self.next_pause:
            self._pause()
        tag = attrs if type(attrs) is KeptAttrs else tuple(attrs.items()) if attrs else None
        grad_enabled, arity = state.grad_enabled, len(inputs)
        key: tuple[Any, ...]
        try:
            if arity == 1:
                (x,) = inputs
                key = primitive, tag, grad_enabled, x.spec, x.tracked
                call = known_call(key) or call_for(key, inputs, attrs)
                step: Any = call.form, x.ssa if x.recorder is self else self._operand(x)
            elif arity == 2:
                x, y = inputs
                key = primitive, tag, grad_enabled, x.spec, x.tracked, y.spec, y.tracked
                call = known_call(key) or call_for(key, inputs, attrs)
                first = x.ssa if x.recorder is self else self._operand(x)
                step = call.form, first, y.ssa if y.recorder is self else self._operand(y)
            else:
                key = primitive, tag, grad_enabled
                for x in inputs:
                    key += x.spec, x.tracked
                call = known_call(key) or call_for(key, inputs, attrs)
                step = [call.form]
                for x in inputs:
                    step.append(x.ssa if x.recorder is self else self._operand(x))
        except _NotReadyError:
            step = None
        if step is None:
            return self._apply_when_ready(primitive, inputs, attrs)
        if call.spec is None:
            return self._apply_unusual(call, step, inputs, attrs)
        self.steps += step
        if call.sizes:
            self.numbers += call.sizes
        out = _allocate(Tensor)
        out.buffer = out.origin = None
        out.spec = call.spec
        out.storage = _NO_MEMORY
        out.tracked = call.tracked[0]
        out.recorder = self
        out.ssa = self.count
        self.count += 1
        self.promises.append(_reference(out))
        if call.view_strides is not None:
            known = x.origin or x.placement
            strides = call.view_strides.get(known and known.strides)
            if strides is not None:
                views.attach(out, x, primitive, attrs, strides, grad_enabled)
            else:
                aliases.link(out, x, primitive, attrs)
                call.view_strides[known and known.strides] = out.origin and out.origin.strides
        return out

    def _pause(self) -> None:
        """The work that is due only now and then."""
        if self.count >= MAX_TRACE_STEPS:
            self.flush(f"the trace reached {MAX_TRACE_STEPS} steps")
            return
        self.promises = [reference for reference in self.promises if reference() is not None]
        self.next_pause = min(self.count + _SWEEP_STEPS + len(self.promises), MAX_TRACE_STEPS)
        if self.progress is None and self.function.latest is not None:
            self.progress = Progress(self.function.latest.successor)
        if (progress := self.progress) is not None:
            if self.count >= progress.next_cut:
                progress.run_ahead(self.steps, self.inputs, self.numbers)
            self.next_pause = min(self.next_pause, progress.next_cut)

    def _apply_when_ready(self, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        self._settle_foreign(inputs)
        if primitive.restride is not None and inputs[0].storage.exposed:
            return primitive.run(inputs, attrs)
        # Other code may change exposed memory before the trace runs.
        return self.apply(primitive, tuple([_snapshot(x) if x.storage.exposed else x for x in inputs]), attrs)

    def _apply_unusual(self, call: Call, step: Steps, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        """A call with several results, or with one whose size depends on data."""
        primitive = call.form.primitive
        if call.specs is None:
            return self._run_now(primitive, inputs, attrs, f"the size of {primitive.name}'s result depends on data")
        self.steps += step
        self.numbers += call.sizes
        outputs = []
        for spec, tracked in zip(call.specs, call.tracked):
            out = promise(self, self.count, spec)
            out.tracked = tracked
            self.count += 1
            self.promises.append(_reference(out))
            outputs.append(out)
        return tuple(outputs)

    def fill_end(self, longer: Tensor, part: Tensor, attrs: Attrs) -> Tensor:
        """Records the primitive of that name, for `oarlock.ops.growing`."""
        out: Tensor = self.apply(fill_end, (longer, part), attrs)
        self.filled[out.ssa] = longer
        return out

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
        for reader in self.read:
            self.readers.setdefault(reader.storage, {})[id(reader)] = reader
        self.read.clear()
        for reader in self.readers.get(target.storage, {}).values():
            if reader is not target and (root := views.root_of(reader)) is not target and _has_promised_views(root):
                return True
        return False

    def flush(self, reason: str) -> bool:
        if self.steps:
            self.function.statistics.breaks[f"{reason} at {users_line()}"] += 1
        self.run()
        return True

    def run(self) -> None:
        """Computes each promise that is still held, makes the writes, and starts an empty trace."""
        steps, inputs, numbers, writes = tuple(self.steps), self.inputs, tuple(self.numbers), list(self.writes.values())
        filled, communicates, progress = self.filled, self.communicates, self.progress
        held = [reference() for reference in self.promises]
        live = [tensor for tensor in held if tensor is not None and tensor.recorder is self]
        self._start()
        for target, _, _ in writes:
            target.storage.writer = None
        owners = [tensor for tensor in live if tensor.origin is None]
        try:
            with routed(None), grad_mode(True):
                if owners or writes or communicates:
                    # Of the outputs over one piece of memory a graph copies all but the first. So the growing tensors
                    # come first, even those that have been let go.
                    owners.sort(key=lambda tensor: tensor.ssa not in filled)
                    owned = [tensor.ssa for tensor in owners]
                    let_go = sorted(filled.keys() - owned)
                    wanted = (*let_go, *owned, *[value for _, _, value in writes])
                    targets = tuple([~number for _, number, _ in writes])
                    results = self._compute(steps, inputs, numbers, wanted, targets, progress)
                    for tensor, result in zip(owners, results[len(let_go) :]):
                        if (longer := filled.get(tensor.ssa)) is not None:
                            _take_room(result, longer)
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
        finally:
            if progress is not None:
                progress.close()

    def _compute(
        self,
        steps: Steps,
        inputs: list[Tensor],
        numbers: Sizes,
        wanted: tuple[int, ...],
        targets: tuple[int, ...],
        progress: Progress | None,
    ) -> Sequence[Tensor]:
        """The `wanted` results, of which the last are written into the inputs numbered in `targets`."""
        function = self.function
        statistics, endings = function.statistics, function.endings
        key = (steps, wanted, targets, *[(len(tensor.spec[0]), tensor.spec[1], tensor.tracked) for tensor in inputs])
        ending, compiled_before = endings.get(key), statistics.graphs_compiled
        if progress is not None and progress.trace is not ending:
            progress.close()
            if progress.started and not isinstance(ending, Divided):
                function.latest = None
        if ending is None:
            endings[key] = _all_numbers(inputs, numbers)
            return self._compute_stepwise(Ending(steps, wanted, targets, statistics), inputs, numbers)
        if isinstance(ending, tuple):
            whole = Ending(steps, wanted, targets, statistics)
            whole.names = varying(ending, _all_numbers(inputs, numbers))
            ending = endings[key] = divided(whole, inputs, numbers, ending) or whole
            function.kept_graphs += 1
        if isinstance(ending, Divided):
            (function.latest or ending).successor = function.latest = ending
            outputs = ending(inputs, numbers, progress)
        else:
            outputs = ending(inputs, numbers)
        statistics.cache_hits += statistics.graphs_compiled == compiled_before
        return outputs

    def _compute_stepwise(self, ending: Ending, inputs: list[Tensor], numbers: Sizes) -> Sequence[Tensor]:
        self.function.kept_steps += sum(step.__class__ is Form for step in ending.steps) + 1
        graph = ending.recorded([tensor.spec for tensor in inputs], iter(numbers))
        self.function.statistics.stepwise_runs += 1
        # Views of the inputs themselves would count as their aliases, and a write would move them to other memory.
        outputs = replay(with_fresh_outputs(graph), [_stand_in(tensor, tensor.edge) for tensor in inputs])
        for at, target in graph.writes.items():
            finish_write(inputs[target], outputs[at])
        return outputs


def _all_numbers(inputs: Sequence[Tensor], numbers: Sizes) -> Sizes:
    return (*[size for tensor in inputs for size in tensor.dims], *numbers)


def _has_promised_views(root: Tensor) -> bool:
    return any(view.buffer is None for view in views.live_views(root))


def _stand_in(tensor: Tensor, edge: tape.Edge | None) -> Tensor:
    """A tensor over the same data, at the place on the tape that it has now."""
    other = _allocate(Tensor)
    other.buffer = tensor.buffer
    other.spec = tensor.spec
    other.storage = tensor.storage
    other.tracked = edge is not None
    other.edge = edge
    return other


def _snapshot(tensor: Tensor) -> Tensor:
    """A copy of the data, in the same place on the tape."""
    other = new_tensor(copied_array(tensor.buffer), tensor.spec)
    other.tracked, other.edge = tensor.tracked, tape.edge_of(tensor) if tensor.tracked else None
    return other


def _take_room(result: Tensor, longer: Tensor) -> None:
    if result.buffer is longer.buffer:
        result.storage = longer.storage
    elif np.may_share_memory(result.buffer, longer.buffer):
        result.buffer = copied_array(result.buffer)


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
    origin = view.origin
    assert origin is not None
    parent, primitive, attrs, root = origin.parent, origin.primitive, origin.attrs, origin.root
    with grad_mode(origin.grad_enabled):
        result = primitive(parent, **attrs)
        _fulfil(view, result)
        view.origin = result.origin
        if result.origin is None:  # as after `detach`, so the views below this one get another root
            aliases.share(view, result)
        elif result.origin.root is not root:
            views.attach(view, parent, primitive, attrs, result.origin.strides, origin.grad_enabled)
