"""Walks the tape from outputs to inputs. Rules are ordinary calls, so the walk can be recorded or differentiated."""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Iterable, Sequence
from heapq import heapify, heappop, heappush
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import devices, tape
from oarlock.core.quiet import quiet
from oarlock.core.spec import Spec, same_dims
from oarlock.core.state import backward_filters, grad_mode, outside_lazy_trace, routed, state
from oarlock.core.tape import Edge, Grads, Hook, Leaf, Node, PrimitiveNode
from oarlock.core.tensor import Tensor, as_sequence, new_tensor
from oarlock.ir.builder import Builder
from oarlock.ops import prims
from oarlock.ops.rows import RowGradient, Rows
from oarlock.ops.shapes import inverse_order
from oarlock.ops.transfer import device_of, transfer
from oarlock.ops.writing import apply_in_place
from oarlock.runtime.autograd import places
from oarlock.runtime.autograd.leaves import takes_rows
from oarlock.runtime.autograd.shortcuts import backward_at_once, fitted
from oarlock.runtime.autograd.tiny import tiny_steps

_LONG = 1 << 15  # elements; a pass over fewer costs less than the calls that would avoid it
_MANY = 4  # uses of a tensor that are still to come
_READS, _WRITES = {ops.slice, ops.gather}, {ops.update_slice, ops.scatter}  # of a part of their first input
_ARRAY, _GATHER = np.ndarray, ops.gather
_WHOLE_VIEWS = {prims.reshape, prims.transpose}
_VIEWS = {"slice", "transpose", "reshape"}


class _Walk:
    """One backward pass. It visits only what leads to `targets`, or without them adds to the leaves' gradients."""

    def __init__(self, targets: Sequence[Edge] | None, blocked: Sequence[Edge], retain: bool, create: bool) -> None:
        self.targets, self.blocked = targets, blocked
        self.retain, self.create = retain, create
        # A list with a tensor or None for each output. Between tiny steps, the bare array of a node's only output.
        self.grads: dict[Node, Any] = {}
        self.waiting: dict[Node, int] = {}  # the number of edges into each node that have yet to be followed
        self.ready: list[tuple[float, int, Node]] = []  # a heap, with the latest node on top
        self.arrival = itertools.count().__next__  # decides between equals
        self.found: dict[Edge, Tensor] = {}
        self.claimed: set[Any] = set()  # memory that a user can reach, which a leaf's gradient must not share
        self.unshared: set[Edge] = set()  # where the sum so far is in memory that nothing else has seen
        self.observed: set[Node] = set()  # the nodes of the targets and of the blocked tensors

    def _discover(self, roots: Sequence[Node]) -> list[Node]:
        """The nodes below `roots`, each after all those that it leads to."""
        watched: dict[Node, set[int]] = {}
        for node, output in (*(self.targets or ()), *self.blocked):
            watched.setdefault(node, set()).add(output)
        order: list[Node] = []
        seen: set[Node] = set()
        stack: list[tuple[Node, bool]] = [(root, False) for root in roots]
        while stack:
            node, finished = stack.pop()
            if finished:
                order.append(node)
            elif node not in seen:
                seen.add(node)
                if node.opaque:
                    self._expand(node, watched.get(node, ()))
                stack.append((node, True))
                stack += [(edge[0], False) for edge in node.edges if edge is not None]
        return order

    def _expand(self, node: Node, watched: Iterable[int]) -> None:
        node.expand(None if self.create else {*watched, *(node.hooks or ()), *(node.keepers or ())})

    def _count_all_edges(self, roots: Sequence[Node]) -> None:
        waiting = self.waiting = dict.fromkeys(roots, 0)
        stack = list(waiting)
        while stack:
            node = stack.pop()
            if node.opaque:
                self._expand(node, ())
            for edge in node.edges:
                if edge is not None:
                    below = edge[0]
                    if below in waiting:
                        waiting[below] += 1
                    else:
                        waiting[below] = 1
                        stack.append(below)

    def _count_edges_to(self, targets: Sequence[Edge], roots: Sequence[Node]) -> set[Edge]:
        """Returns where the targets' gradients are complete."""
        order, waiting = self._discover(roots), self.waiting
        wanted = {node.locate(output) for node, output in targets}
        ends = {node for node, _ in wanted}
        for node in order:
            below = [edge[0] for edge in node.edges if edge is not None and edge[0] in waiting]
            if below or node in ends:
                waiting[node] = 0
                for each in below:
                    waiting[each] += 1
        return wanted

    def run(self, starts: Sequence[tuple[Edge, Tensor]]) -> None:
        roots, wanted = [edge[0] for edge, _ in starts], None
        if self.targets is None:
            self._count_all_edges(roots)
        else:
            wanted = self._count_edges_to(self.targets, roots)
        blocked = {node.locate(output) for node, output in self.blocked}
        self.observed = {node for node, _ in (*(wanted or ()), *blocked)}
        for start, seed in starts:
            self.claimed.add(seed.storage)
            self.add(start, seed)
        waiting, pending, unshared = self.waiting, self.grads, self.unshared
        is_plain = not self.create and state.route is None
        is_usual = is_plain and wanted is None
        ready, arrival = self.ready, self.arrival
        ready += [(-node.sequence, arrival(), node) for node in waiting if not waiting[node]]
        heapify(ready)
        node: Any
        next_node: Any = None  # along a chain only one node is ever ready, and it need not pass through the heap
        while next_node is not None or ready:
            node, next_node = next_node or heappop(ready)[2], None
            is_step = is_usual and node.__class__ is PrimitiveNode
            if is_step and node.call.on_arrays is not None:
                if (node := quiet().run(tiny_steps, self, node)) is None:
                    return
                is_step = node.__class__ is PrimitiveNode
            grads, results = pending.pop(node, None), None
            if grads is not None:
                # Most steps are a primitive's that nobody watches, and need nothing but its shortcut.
                if is_step and not (node.hooks or node.keepers):
                    call, saved = node.call, node.saved
                    is_lookup = call.primitive is _GATHER and _is_lookup(node)
                    is_special = is_lookup or (unshared and (node, 0) in unshared)
                    if saved is not None and call.usual_shortcut is not None and not is_special:
                        results = call.usual_shortcut.run(saved, _listed(grads, node))
                        if saved and results is not None and not self.retain:
                            node.saved = None
                if results is None:
                    results = self._visit(node, _listed(grads, node), wanted, blocked, is_plain)
            at = 0
            for edge in node.edges:
                if edge is not None and (count := waiting.get(below := edge[0])) is not None:
                    if results and (grad := results[at]) is not None:
                        if below not in pending and below.specs == (grad.spec,):
                            pending[below] = [grad]
                        else:
                            self.add(edge, grad)
                    waiting[below] = count - 1
                    if count == 1 and next_node is None and not ready:
                        next_node = below
                    elif count == 1:
                        for each in (below,) if next_node is None else (next_node, below):
                            heappush(ready, (-each.sequence, arrival(), each))
                        next_node = None
                at += 1  # noqa: SIM113
            grad = saved = None  # memory goes as soon as it has been used

    def add(self, edge: Edge, grad: Tensor) -> None:
        node, output = edge
        specs = node.specs
        if grad.spec != specs[output]:
            grad = fitted(grad, specs[output])
        grads = self.grads.get(node)
        if grads.__class__ is not list:
            grads = self.grads[node] = [None] * len(specs) if grads is None else _listed(grads, node)
        earlier = grads[output]
        if earlier.__class__ is RowGradient and grad.__class__ is RowGradient:
            grad = RowGradient(grad.spec, earlier.parts + grad.parts)
        elif earlier is not None:
            grad = ops.add.run((earlier, grad), {}) if state.route is None else ops.add(earlier, grad)
        grads[output] = grad

    def _visit(
        self, node: Node, grads: list[Tensor | None], wanted: set[Edge] | None, blocked: set[Edge], is_plain: bool
    ) -> Grads:
        if node.hooks or node.keepers or node in self.observed:
            for output, grad in enumerate(grads):
                if grad is not None:
                    is_blocked = blocked and (node, output) in blocked
                    grads[output] = None if is_blocked else self._observe(node, output, grad, wanted)
        if not node.edges:
            return ()
        waiting = self.waiting
        needs = tuple([edge is not None and edge[0] in waiting for edge in node.edges])
        if True not in needs or (blocked and all(grad is None for grad in grads)):
            return ()
        if state.recorder is None and not self.create and isinstance(node, PrimitiveNode) and _is_lookup(node):
            results: Grads = (RowGradient(node.call.input_specs[0], [Rows(node.saved_value(1), grads[0])]),)  # type: ignore[arg-type]
        elif not (is_plain and isinstance(node, PrimitiveNode)):
            results = node.backward(grads, needs)
        elif node.call.primitive in _READS and needs[0] and _is_small_part(node, node.specs[0]):
            results = self._add_part(node, grads, needs)
        elif node.call.primitive in _WRITES and needs[0] and _is_small_part(node, node.call.input_specs[-1]):
            results = self._take_part(node, grads, needs)
        elif node.call.primitive in _WHOLE_VIEWS and self._is_own(node, grads[0]):
            results = self._pass_on(node, grads[0])  # type: ignore[arg-type]
        else:
            results = backward_at_once(node, grads, needs)
        if not self.retain:
            node.release()
        return [*results, *[None] * (len(needs) - len(results))]

    def _add_part(self, node: PrimitiveNode, grads: Any, needs: tuple[bool, ...]) -> Grads:
        """Adds the gradient of a slice or a gather where it belongs. Padding each with zeros would cost the whole."""
        edge: Any = node.edges[0]
        whole, calls = self._total_behind_views(edge, grads[0])
        if whole is None:
            if edge not in self.unshared:
                self.unshared.add(edge)  # the padded part is new memory, and so is every sum that `add` makes of it
                return node.backward(grads, needs)
            total: Any = self.grads[edge[0]][edge[1]]
        elif (array := places.viewed(whole, calls)) is None:
            _add_by_coordinates(whole, calls, node, grads[0].array())
            return ()
        else:
            total = Tensor.wrap(array)
        if node.call.primitive is ops.slice and total.buffer.__class__ is grads[0].buffer.__class__ is _ARRAY:
            part = ops.slice.reference(total.buffer, **node.call.attrs)  # type: ignore[misc]
            quiet().run(np.add, part, grads[0].array(), part)
        elif node.call.primitive is ops.slice:
            region = ops.slice(total.alias(), **node.call.attrs)
            ops.write(region, ops.add(region, grads[0]))
        elif ops.can_write_at(total, node.specs[0].size):
            ops.write_at(total, {node.call.attrs["axis"]: node.saved_value(1)}, grads[0], add=True)
        else:
            return node.backward(grads, needs)
        return ()

    def _is_private_view(self, node: Any) -> bool:
        """Whether a node makes a view that has one use, and whose own gradient nobody asks for."""
        is_view = node.__class__ is PrimitiveNode and node.name in _VIEWS
        is_seen = node.hooks or node.keepers or node in self.observed
        return is_view and not is_seen and self.waiting[node] == 1 and node not in self.grads

    def _total_behind_views(self, edge: Any, part: Tensor) -> tuple[np.ndarray | None, list[tape.Call]]:
        """For `x.T[i]` in a loop, where each turn makes views of its own: the sum so far for `x`, and those views."""
        calls = []
        while self._is_private_view(edge[0]):
            calls.append(edge[0].call)
            edge = edge[0].edges[0]
        node, output = edge
        if not calls or devices.opened or self.waiting[node] < _MANY or node.specs[output] != calls[-1].input_specs[0]:
            return None, calls
        if edge not in self.unshared:
            self.unshared.add(edge)
            self.add(edge, Tensor.wrap(np.zeros(node.specs[output].dims, part.dtype.numpy)))
        return self.grads[node][output].resident(), calls

    def _is_own(self, node: Node, grad: Any) -> bool:
        is_unshared = (node, 0) in self.unshared and grad.__class__ is Tensor and grad.storage not in self.claimed
        return is_unshared and not devices.opened

    def _pass_on(self, node: PrimitiveNode, whole: Tensor) -> Grads:
        """Takes a gradient that nothing else has seen through a reshape or a transposition. It stays so."""
        array, call = whole.resident(), node.call
        self.unshared.add(node.edges[0])  # type: ignore[arg-type]
        if call.primitive is prims.reshape:
            return (Tensor.wrap(array.reshape(call.input_specs[0].dims)),)
        return (Tensor.wrap(array.transpose(inverse_order(call.attrs["order"]))),)

    def _take_part(self, node: PrimitiveNode, grads: Any, needs: tuple[bool, ...]) -> Grads:
        """Takes the gradient of a written part out of the whole, which goes on in the same memory."""
        whole, part, attrs = grads[0], node.call.input_specs[-1], node.call.attrs
        if node.call.primitive is ops.scatter and not ops.can_write_at(whole, part.size):
            return node.backward(grads, needs)
        taken = node.backward(grads, (False, *needs[1:]))[-1]
        taken = None if taken is None else ops.copy(taken)
        if (node, 0) not in self.unshared or whole.storage in self.claimed:
            whole = ops.copy(whole)
        zeros = ops.filled(part.dims, 0, whole.dtype)
        if node.call.primitive is ops.update_slice:
            ops.write(ops.slice(whole.alias(), sizes=part.dims, **attrs), zeros)
        elif not attrs["add"]:
            ops.write_at(whole, {attrs["axis"]: node.saved_value(1)}, zeros, add=False)
        self.unshared.add(node.edges[0])  # type: ignore[arg-type]
        return (whole, *[None] * (len(needs) - 2), taken)

    def _observe(self, node: Node, output: int, grad: Tensor, wanted: set[Edge] | None) -> Tensor:
        for hook in list(node.hooks.get(output, ())) if node.hooks else ():
            grad = self._owned(grad)
            replacement = hook(grad)
            if replacement is not None:
                if not isinstance(replacement, Tensor) or not same_dims(replacement.dims, grad.dims):
                    raise ValueError(f"a hook must return None or a tensor like the {grad.spec} gradient that it gets")
                grad = ops.cast(replacement, grad.dtype)
                self.claimed.add(grad.storage)
        if wanted is not None:
            if (node, output) in wanted:
                self.found[node, output] = self._owned(grad)
        elif node.keepers and output in node.keepers and (keeper := node.keepers[output]()) is not None:
            if keeper.tracked:
                self._accumulate(keeper, grad)
            for listener in node.listeners if isinstance(node, Leaf) else ():
                listener()
        return grad

    def _accumulate(self, tensor: Tensor, grad: Tensor) -> None:
        earlier = tensor.accumulated
        if isinstance(grad, RowGradient) and (earlier is None or isinstance(earlier, RowGradient)):
            tensor.accumulated = earlier = RowGradient(grad.spec) if earlier is None else earlier
            earlier.include(grad)
            return
        if devices.opened and grad.buffer is not None:
            grad = transfer(grad, device_of(tensor))
        if earlier is None:
            tensor.accumulated = self._owned(grad)
        elif self.create or earlier.tracked or grad.buffer is None:
            tensor.accumulated = ops.add(earlier, grad)
        elif state.route is None and _can_add_in_place(earlier, grad):
            apply_in_place(ops.add, (earlier, grad), (0,))
        else:
            ops.write(earlier, ops.add(earlier, grad))

    def _owned(self, grad: Tensor) -> Tensor:
        """The gradient in memory that a user may keep and change."""
        buffer = grad.buffer
        if buffer is None or grad.storage in self.claimed or not _fills_its_memory(grad):
            grad = ops.copy(grad)
        elif grad.origin is not None:
            edge, grad = grad.edge, grad.alias()
            grad.tracked, grad.edge = edge is not None, edge
        self.claimed.add(grad.storage)
        return grad


def _add_by_coordinates(whole: np.ndarray, calls: Sequence[tape.Call], node: PrimitiveNode, grad: np.ndarray) -> None:
    """Adds the gradient of a slice or a gather of what `calls` make of `whole`."""
    if node.call.primitive is ops.slice:
        axes, calls = [np.arange(size) for size in grad.shape], [node.call, *calls]
    else:
        index, axis = node.saved_value(1).array().ravel(), node.call.attrs["axis"]
        axes = [index if at == axis else np.arange(size) for at, size in enumerate(node.call.input_specs[0].dims)]
    quiet().run(np.add.at, whole, places.coordinates(axes, calls), grad.reshape(list(map(len, axes))))


def _listed(grads: Any, node: Node) -> list[Any]:
    """A node's gradients as tensors. A bare array may be on its way to other nodes too, so it is copied."""
    return grads if grads.__class__ is list else [new_tensor(grads.copy(), node.specs[0])]


def _can_add_in_place(total: Tensor, grad: Tensor) -> bool:
    return grad.spec == total.spec and grad.spec.size >= _LONG and grad.storage is not total.storage


def _is_lookup(node: PrimitiveNode) -> bool:
    """Whether a node has read rows of a table that keeps its gradient as rows."""
    return node.call.primitive is _GATHER and node.call.attrs["axis"] == 0 and takes_rows(node.edges[0])


def _is_small_part(node: PrimitiveNode, part: Spec) -> bool:
    times = 2 if node.call.primitive is ops.slice else 8  # the others have fast kernels for large parts
    return bool(node.call.input_specs[0].size >= max(_LONG, times * part.size))


def _fills_its_memory(grad: Tensor) -> bool:
    """Whether a gradient is neither broadcast nor a part of something larger."""
    whole = grad if grad.origin is None else grad.origin.root
    return grad.buffer.flags.writeable and whole.buffer is not None and whole.buffer.size == grad.buffer.size


def _with_backward_filters() -> Any:
    return routed(state.recorder, tuple([each for source in backward_filters for each in source()]))


def _ones_for(output: Tensor) -> Tensor:
    one = ops.scalar(1, output.dtype)
    if devices.opened and output.buffer is not None:
        one = transfer(one, device_of(output))
    return ops.broadcast_to(one, output.dims)


def _walk(
    outputs: Sequence[Tensor],
    seeds: Grads,
    targets: Sequence[Tensor] | None,
    blocked: Sequence[Tensor],
    retain: bool,
    create: bool,
) -> list[Tensor | None]:
    with outside_lazy_trace("gradients were asked for"), _with_backward_filters():
        starts = []
        for output, seed in zip(outputs, seeds, strict=True):
            if seed is not None and not same_dims(seed.dims, output.dims):
                raise ValueError(f"a {seed.spec} gradient does not fit a {output.spec} output")
            if output.tracked:
                starts.append((tape.edge_of(output), _ones_for(output) if seed is None else seed))
        edges = tape.edges_of(targets or ())
        wanted = None if targets is None else [edge for edge in edges if edge is not None]
        walk = _Walk(wanted, [edge for edge in tape.edges_of(blocked) if edge is not None], retain, create)
        with grad_mode(create):
            walk.run(starts)
        return [None if edge is None else walk.found.get(edge[0].locate(edge[1])) for edge in edges]


def backward(outputs: Sequence[Tensor], seeds: Grads, *, retain: bool = False, create: bool = False) -> None:
    """Adds to the gradient of every leaf that `outputs` depend on. A seed of None is all ones."""
    if isinstance(state.recorder, Builder):
        raise RuntimeError("backward() cannot be a part of a graph; use paddle.grad, or to_static's default mode")
    _walk(outputs, seeds, None, (), retain, create)


def gradients(
    outputs: Sequence[Tensor],
    seeds: Grads,
    targets: Sequence[Tensor],
    *,
    retain: bool = False,
    create: bool = False,
    blocked: Sequence[Tensor] = (),
) -> list[Tensor | None]:
    """The gradient of each target, or None if none reaches it. Nothing flows through the `blocked` tensors.

    With `create` the results are on the tape themselves.
    """
    return _walk(outputs, seeds, targets, blocked, retain, create)


class _Through(Node):
    """Sets an input apart from what made it, so that its gradient is only that of the uses that follow."""

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        return grads


def pull_back(function: Callable[..., Any], inputs: Sequence[Tensor], grads: Grads, needs: Sequence[bool]) -> Grads:
    """Runs `function` again, and turns the gradients of its outputs into those of the inputs that need one."""
    create = state.grad_enabled
    stand_ins = []
    for tensor, needed in zip(inputs, needs):
        if needed:
            stand_in, node = tensor.alias(), _Through()
            node.edges = tape.edges_of([tensor]) if create else ()
            node.attach([stand_in])
        stand_ins.append(stand_in if needed else tensor)
    with grad_mode(True):
        outputs = as_sequence(function(*stand_ins))
    pairs = [(out, grad) for out, grad in zip(outputs, grads) if grad is not None]
    targets = [tensor for tensor, needed in zip(stand_ins, needs) if needed]
    found = iter(
        gradients([out for out, _ in pairs], [grad for _, grad in pairs], targets, retain=create, create=create)
    )
    return [next(found) if needed else None for needed in needs]


tape.register_pull_back(pull_back)


def _observed_edge(tensor: Tensor, reason: str) -> Edge:
    tensor.settle(reason)
    node, output = tape.edge_of(tensor)
    return node.locate(output)


def add_hook(tensor: Tensor, hook: Hook) -> Callable[[], bool]:
    """Calls `hook` with a tracked tensor's gradient, which it may replace. Gives a function that removes it again."""
    node, output = _observed_edge(tensor, "a gradient hook was registered")
    node.hooks = node.hooks or {}
    hooks = node.hooks.setdefault(output, [])

    def entry(grad: Tensor) -> Tensor | None:  # its own object, since one hook may be added twice
        return hook(grad)

    def remove() -> bool:
        present = entry in hooks
        if present:
            hooks.remove(entry)
        return present

    hooks.append(entry)
    return remove


def keep_gradient(tensor: Tensor) -> None:
    """Makes a tracked tensor that is no leaf accumulate its gradient as leaves do."""
    node, output = _observed_edge(tensor, "a gradient was retained")
    node.keepers = {**(node.keepers or {}), output: weakref.ref(tensor)}
