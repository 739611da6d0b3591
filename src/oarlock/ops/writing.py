"""Writes to tensors. In a recording, or on the tape, a write is a new value for the tensor and for its views."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from oarlock.core import aliases, devices, tape, views
from oarlock.core.caches import BoundedCache
from oarlock.core.primitive import Primitive
from oarlock.core.quiet import quiet
from oarlock.core.spec import Spec, same_dims
from oarlock.core.state import Attrs, Route, grad_mode, outside_lazy_trace, routed, state
from oarlock.core.tensor import Tensor, arrays_of, as_sequence, new_tensor
from oarlock.ir.planning import single_call
from oarlock.ops.elementwise import overwrite
from oarlock.ops.shapes import detach

_SPARSE_WRITE = 8  # a write by index skips the kernels if the tensor has this many times as many elements
_hollow_calls: BoundedCache[Any, tuple[Spec, tape.Call | None]] = BoundedCache(1024)
devices.on_change.append(_hollow_calls.clear)


def goes_on_tape(target: Tensor, value: Tensor) -> bool:
    """Whether a write does. Refuses one that can't be made."""
    for tensor in (target, value):
        if tensor.storage.writer is not None and tensor.origin is not None:  # the write may put it on the tape
            tensor.settle("a view was used after a write to its base")
    root = views.root_of(target)
    on_tape = state.grad_enabled and (value.tracked or target.tracked)
    if on_tape and root.tracked and tape.is_leaf(root) and (target.tracked or target is root):
        raise ValueError(
            "a leaf tensor that needs a gradient cannot be changed in place; do it under no_grad, or change a clone"
        )
    if state.conversion is not None:
        state.conversion.check_write(root)
    return on_tape


def write(target: Tensor, value: Tensor, changes_saved: bool = False, is_temporary: bool = False) -> None:
    """Puts the elements of `value`, of the same shape and type, into `target`.

    With `changes_saved`, an eager write also changes what the tape has saved of this memory. A target that
    `is_temporary` is a view that nothing will use again.
    """
    if value.dtype is not target.dtype or not same_dims(value.dims, target.dims):
        raise ValueError(f"a {value.spec} value cannot be written into a {target.spec} tensor")
    on_tape, recorder = goes_on_tape(target, value), state.recorder
    if recorder is None:
        array = value.resident()
        history = root_history(target, lambda: hollow(value)) if on_tape else None
        aliases.begin_write(target, changes_saved)[...] = array
        if is_temporary:
            views.forget(target)
        if history is not None:
            take_history(target, history)
        return
    if target.origin is not None and any(origin.primitive.write_back is None for origin in views.lineage(target)):
        with outside_lazy_trace("a view that repeats elements was written"):
            if state.recorder is None:
                return write(target, value)
    with routed(recorder):
        _record(target, value if on_tape else detach(value), on_tape)


def can_write_at(target: Tensor, count: Any) -> bool:
    """Whether `write_at` serves for `count` elements of this tensor."""
    is_eager = state.recorder is None and not (state.filters and state.grad_enabled)
    return is_eager and isinstance(target.buffer, np.ndarray) and count * _SPARSE_WRITE <= target.buffer.size


def write_at(
    target: Tensor, picks: dict[int, Tensor], value: Tensor, add: bool, pure: Callable[[Tensor], Tensor] | None = None
) -> None:
    """`target[picks] = value`, or `+=`, touching no other element. `picks` has indices that are in range, by axis.

    `pure(target)` gives the result as a new tensor. It computes nothing here, and only tells the tape what happened.
    """
    history = None
    if goes_on_tape(target, value):
        assert pure is not None
        history = root_history(target, lambda: pure(hollow(target)))
    places: Any = tuple([picks[axis].array() if axis in picks else slice(None) for axis in range(target.ndim)])
    values, array = value.array(), aliases.begin_write(target)
    if np.may_share_memory(values, array):
        values = values.copy()
    if add:
        quiet().run(np.add.at, array, places, values)
    else:
        array[places] = values
    if history is not None:
        take_history(target, history)


def record_write(target: Tensor, value: Tensor) -> None:
    """Repeats, in the current recording, a write that was checked when a graph or a region recorded it."""
    assert state.recorder is not None
    with routed(state.recorder):
        _record(target, value, on_tape=True)


def _written_back(target: Tensor, value: Tensor, stand_in: Callable[[Tensor], Tensor]) -> Tensor:
    """The root of `target` as it is once `target` holds `value`."""
    for origin in views.lineage(target):
        if origin.primitive.write_back is None:
            raise NotImplementedError(
                f"a view made by {origin.primitive.name} that may repeat elements can't be written on the tape or in a "
                "graph; write to its base"
            )
        value = origin.primitive.write_back(stand_in(origin.parent), value, **origin.attrs)
    return value


def _record(target: Tensor, value: Tensor, on_tape: bool) -> None:
    root, value = views.root_of(target), _written_back(target, value, lambda parent: parent)
    if root.tracked and not on_tape:
        with grad_mode(True):
            value = overwrite(root, value)
    state.recorder.write(root, value)  # type: ignore[union-attr]
    for view in views.live_views(root, target):
        refresh_view(view)


def hollow(tensor: Tensor) -> Tensor:
    """A tensor without data, in the place of `tensor` on the tape."""
    stand_in = new_tensor(None, tensor.spec)
    take_edge(stand_in, tensor)
    return stand_in


def prepared_call(primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> tuple[Spec, tape.Call | None]:
    """The spec of a call's one output, and what puts the call on the tape if an input is tracked."""
    key = primitive, *attrs.items(), *[(tensor.spec, tensor.tracked) for tensor in inputs]
    found = _hollow_calls.get(key)
    if found is None:
        on_tape = primitive.differentiable and any(tensor.tracked for tensor in inputs)
        call = tape.Call(primitive, inputs, attrs, is_repeatable=True) if on_tape else None
        found = _hollow_calls.put(key, (primitive.output_specs([tensor.spec for tensor in inputs], attrs), call))
    return found


def _only_on_tape(proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
    """A filter that computes nothing from hollow tensors. That suits linear operators, whose gradients need no data."""
    if all(tensor.buffer is not None for tensor in inputs):
        return proceed(primitive, inputs, attrs)
    spec, call = prepared_call(primitive, inputs, attrs)
    out = new_tensor(None, spec)
    if call is not None and state.grad_enabled:
        call.record(inputs, out)
    return out


def history_of(linear: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """Puts a linear function of `x` on the tape without computing it, and gives a hollow tensor for its result."""
    with routed(None, (_only_on_tape,)):
        return linear(hollow(x))


def root_history(target: Tensor, new_value: Callable[[], Tensor]) -> Tensor:
    """Puts a write on the tape, and gives a hollow tensor for the root after it."""
    with routed(None, (_only_on_tape,)):
        return _written_back(target, new_value(), hollow)


def take_history(target: Tensor, history: Tensor) -> None:
    root = views.root_of(target)
    take_edge(root, history)
    with routed(None):
        for view in views.live_views(root, target):
            refresh_view(view)


def take_edge(target: Tensor, value: Tensor) -> None:
    target.tracked = value.tracked
    target.edge = tape.edge_of(value) if value.tracked else None


def refresh_view(view: Tensor) -> None:
    """Derives a view from its parent again, in the recording or on the tape, after a write."""
    origin = view.origin
    if origin is None:  # a lazy trace has run since, and `detach` gave a root
        return
    if view.buffer is None:
        if view.recorder is state.recorder:
            with grad_mode(origin.grad_enabled):
                fresh = origin.primitive(origin.parent, **origin.attrs)
            if view.buffer is None:  # or else a lazy trace has had to run, and has taken the view itself
                view.ssa, view.tracked, view.edge = fresh.ssa, fresh.tracked, fresh.edge
    elif state.recorder is None and origin.grad_enabled:
        take_edge(view, origin.primitive(origin.parent, **origin.attrs))


def set_tracked(tensor: Tensor, tracked: bool) -> None:
    """Lets gradients flow to a tensor, or stops them from here on."""
    if tracked == tensor.tracked:
        return
    if tracked or tensor.views or tensor.buffer is not None:
        tensor.settle("stop_gradient was changed")
    if tensor.recorder is not None and not tracked:
        with routed(tensor.recorder):
            tensor.ssa = detach(tensor).ssa
    tensor.tracked = tracked


def rebind(tensor: Tensor, source: Tensor) -> None:
    """Makes `tensor` stand for the data of `source`, of any shape and type. Its old memory and views are let go."""
    for each in (tensor, source):
        each.settle("a tensor was given other memory")
    if tensor.buffer is not None and source.buffer is None and source.recorder is not None:
        source.recorder.write(tensor, source)  # a tensor from outside a graph keeps its data until the graph runs
        return
    aliases.share(tensor, source)
    if source.tracked and state.grad_enabled and not tape.is_leaf(source):
        take_edge(tensor, source)
    elif tensor.edge is not None and tape.is_leaf(tensor):
        tensor.edge[0].specs = (source.spec,)


_in_place_launchers: BoundedCache[tuple[Any, ...], Callable[..., Any]] = BoundedCache(256)
# An optimizer passes hundreds of tensors in each step, and `map` with these is much quicker than a Python loop.
_origin, _views, _placement, _saved, _spec, _strides, _is_writable = map(
    attrgetter, ("origin", "views", "placement", "storage.saved", "spec", "strides", "buffer.flags.writeable")
)
_has_room = attrgetter("storage.has_room")


def apply_in_place(primitive: Primitive, inputs: Sequence[Tensor], targets: Sequence[int], **attrs: Any) -> None:
    """Calls a primitive off the tape, and writes its outputs, in order, into the inputs numbered in `targets`.

    Eagerly that is one launch with no copies, which is how optimizers step.
    """
    written = [inputs[at] for at in targets]
    has_views = any(map(_origin, written)) or any(map(views.has_live_views, filter(_views, written)))
    if state.route is not None or has_views:
        recorder = None if has_views or state.conversion is not None else state.recorder
        with grad_mode(False):
            for target, value in zip(written, as_sequence(primitive(*inputs, **attrs)), strict=True):
                if recorder is not None and not target.tracked and value.spec == target.spec and value.buffer is None:
                    recorder.write(target, value)
                else:
                    write(target, value)
        return
    if any(map(_placement, written)) or any(map(_has_room, written)):
        for target in filter(aliases.has_copies, written):
            aliases.lay_out(target)
    arrays = arrays_of(inputs)
    key = (primitive, *attrs.items(), *targets, *map(_spec, inputs), *map(_strides, arrays), *map(type, arrays))
    launch = _in_place_launchers.get(key)
    if launch is None:
        launch = _in_place_launchers.put(key, _in_place_launcher(primitive, arrays, targets, attrs))
    if not all(map(_is_writable, written)):
        raise ValueError(f"{primitive.name}: a tensor's memory is read-only")
    for target in filter(_saved, written):
        tape.keep_old_values(target.storage)
    launch(*arrays)
    for target in written:
        target.storage.version += 1


def _in_place_launcher(primitive: Primitive, arrays: list[Any], targets: Sequence[int], attrs: Attrs) -> Any:
    backend = devices.backend_for(arrays)
    return backend.plan(backend.optimize(single_call(primitive, arrays, attrs, dict(enumerate(targets)))), arrays)
