"""Writes to tensors. In a recording, or on the tape, a write is a new value for the tensor and for its views."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

from oarlock import devices
from oarlock.eager import tape, views
from oarlock.eager.primitive import Primitive
from oarlock.eager.state import Attrs, grad_mode, outside_lazy_trace, routed, state
from oarlock.eager.tensor import Tensor, arrays_of, as_sequence
from oarlock.ops.elementwise import copy, overwrite
from oarlock.ops.shapes import detach
from oarlock.spec import same_dims


def _root(tensor: Tensor) -> Tensor:
    return tensor if tensor.origin is None else tensor.origin.root


def write(target: Tensor, value: Tensor) -> None:
    """Puts the elements of `value`, of the same shape and type, into `target`."""
    if value.dtype is not target.dtype or not same_dims(value.dims, target.dims):
        raise ValueError(f"a {value.spec} value cannot be written into a {target.spec} tensor")
    root, recorder = _root(target), state.recorder
    on_tape = state.grad_enabled and (value.tracked or target.tracked)
    if on_tape and root.tracked and tape.is_leaf(root) and (target.tracked or target is root):
        raise ValueError(
            "a leaf tensor that needs a gradient cannot be changed in place; do it under no_grad, or change a clone"
        )
    if state.conversion is not None:
        state.conversion.check_write(root)
    others = views.live_views(root) if root.views else ()
    if recorder is not None and any(view.buffer is not None and view.storage is not root.storage for view in others):
        with outside_lazy_trace("a tensor with a view in another layout was written"):
            if state.recorder is None:
                return write(target, value)
    with routed(recorder):
        if recorder is None and not on_tape and target.storage is root.storage:
            _copy_into(target, value)
        else:
            _replace_root(target, value if on_tape else detach(value), on_tape)
        for view in others:
            refresh_view(view, on_tape)


def record_write(target: Tensor, value: Tensor) -> None:
    """Repeats, in the current recording, a write that was checked when a graph or a region recorded it."""
    assert state.recorder is not None
    with routed(state.recorder):
        _replace_root(target, value, on_tape=True)
        for view in views.live_views(_root(target)):
            refresh_view(view, on_tape=True)


def _copy_into(target: Tensor, value: Tensor) -> None:
    if not target.resident().flags.writeable:
        raise ValueError("the tensor's memory is read-only")
    target.buffer[...] = value.resident()
    target.storage.version += 1


def _replace_root(target: Tensor, value: Tensor, on_tape: bool) -> None:
    while (origin := target.origin) is not None:
        if origin.primitive.write_back is None:
            raise NotImplementedError(
                f"a view made by {origin.primitive.name} can't be written here; write to its base"
            )
        target, value = origin.parent, origin.primitive.write_back(origin.parent, value, **origin.attrs)
    if state.recorder is None:
        _copy_into(target, value)
        if on_tape:
            _take_edge(target, value)
        return
    if target.tracked and not on_tape:
        with grad_mode(True):
            value = overwrite(target, value)
    state.recorder.write(target, value)


def _take_edge(target: Tensor, value: Tensor) -> None:
    target.tracked = value.tracked
    target.edge = tape.edge_of(value) if value.tracked else None


def refresh_view(view: Tensor, on_tape: bool) -> None:
    origin = view.origin
    assert origin is not None
    if view.buffer is None:
        if view.recorder is state.recorder:
            with grad_mode(origin.grad_enabled):
                fresh = origin.primitive(origin.parent, **origin.attrs)
            view.ssa, view.tracked, view.edge = fresh.ssa, fresh.tracked, fresh.edge
    elif state.recorder is None and (on_tape or view.storage is not origin.parent.storage):
        fresh = origin.primitive(origin.parent, **origin.attrs)
        if view.storage is not origin.parent.storage:
            _copy_into(view, fresh)
        if on_tape and origin.grad_enabled:
            _take_edge(view, fresh)


def update(target: Tensor, function: Callable[..., Tensor], *operands: Any) -> Tensor:
    """The in-place form of `function(target, *operands)`. A gradient may need the old elements, so it gets a copy."""
    on_tape = state.grad_enabled and any(isinstance(x, Tensor) and x.tracked for x in (target, *operands))
    old = copy(target) if on_tape else target
    write(target, function(old, *[old if operand is target else operand for operand in operands]))
    return target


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
    for view in views.live_views(tensor):
        view.origin = None
    tensor.buffer, tensor.spec, tensor.storage = source.buffer, source.spec, source.storage
    tensor.recorder, tensor.ssa, tensor.origin, tensor.views = source.recorder, source.ssa, None, None
    if source.tracked and state.grad_enabled and not tape.is_leaf(source):
        _take_edge(tensor, source)
    elif tensor.edge is not None and tape.is_leaf(tensor):
        tensor.edge[0].specs = (source.spec,)


_MAX_IN_PLACE_LAUNCHERS = 256
_in_place_launchers: dict[tuple[Any, ...], Callable[..., Any]] = {}
# An optimizer passes hundreds of tensors in each step, and `map` with these is much quicker than a Python loop.
_origin, _views, _spec, _strides, _is_writable = map(
    attrgetter, ("origin", "views", "spec", "strides", "buffer.flags.writeable")
)


def apply_in_place(primitive: Primitive, inputs: Sequence[Tensor], targets: Sequence[int], **attrs: Any) -> None:
    """Calls a primitive off the tape, and writes its outputs, in order, into the inputs numbered in `targets`.

    Eagerly that is one launch with no copies, which is how optimizers step.
    """
    written = [inputs[at] for at in targets]
    has_views = any(map(_origin, written)) or any(map(_views, written))
    if state.route is not None or has_views:
        recorder = None if has_views or state.conversion is not None else state.recorder
        with grad_mode(False):
            for target, value in zip(written, as_sequence(primitive(*inputs, **attrs)), strict=True):
                if recorder is not None and not target.tracked and value.spec == target.spec and value.buffer is None:
                    recorder.write(target, value)
                else:
                    write(target, value)
        return
    arrays = arrays_of(inputs)
    key = (primitive, *attrs.items(), *targets, *map(_spec, inputs), *map(_strides, arrays), *map(type, arrays))
    launch = _in_place_launchers.get(key)
    if launch is None:
        if len(_in_place_launchers) >= _MAX_IN_PLACE_LAUNCHERS:
            _in_place_launchers.clear()
        launch = _in_place_launchers[key] = _in_place_launcher(primitive, arrays, targets, attrs)
    if not all(map(_is_writable, written)):
        raise ValueError(f"{primitive.name}: a tensor's memory is read-only")
    launch(*arrays)
    for target in written:
        target.storage.version += 1


def _in_place_launcher(primitive: Primitive, arrays: list[Any], targets: Sequence[int], attrs: Attrs) -> Any:
    from oarlock.backends.interface import single_call

    backend = devices.backend_for(arrays)
    return backend.plan(backend.optimize(single_call(primitive, arrays, attrs, dict(enumerate(targets)))), arrays)
