"""The tape: what each differentiable call leaves behind for the backward pass."""

from __future__ import annotations

import inspect
import itertools
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from oarlock.core.spec import Spec
from oarlock.core.state import Attrs, Recorder, state
from oarlock.core.tensor import Storage, Tensor, copied_array, new_tensor, promise

if TYPE_CHECKING:
    from oarlock.core.primitive import Primitive

Edge = tuple["Node", int]  # a node and the number of one of its outputs
Hook = Callable[[Tensor], Tensor | None]
Grads = Sequence[Tensor | None]

next_sequence = itertools.count().__next__


class Node:
    """One step of the forward pass. `edges` lead to its inputs, and `specs` describe its outputs."""

    name = "node"
    edges: Sequence[Edge | None] = ()
    specs: Sequence[Spec]
    sequence: float  # of the nodes that are ready, the backward pass takes the latest
    hooks: dict[int, list[Hook]] | None = None  # by output; they may replace its gradient
    keepers: dict[int, weakref.ref[Tensor]] | None = None  # by output; the tensors that keep their gradient
    opaque = False  # stands for several steps, which `expand` can reveal

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        raise NotImplementedError

    def release(self) -> None:
        """Lets go of what was saved."""

    def expand(self, watched: set[int] | None) -> None:
        """Reveals the steps, if gradients of the `watched` outputs, or of a higher order for None, need them."""

    def locate(self, output: int) -> Edge:
        """Where the gradient of an output is complete."""
        return self, output

    def attach(self, outputs: Sequence[Tensor]) -> None:
        """Becomes the maker of `outputs`."""
        self.sequence = next_sequence()
        self.specs = tuple([out.spec for out in outputs])
        for number, out in enumerate(outputs):
            if out.dtype.is_inexact:
                out.tracked, out.edge = True, (self, number)


class Leaf(Node):
    """Where the gradient of a tensor that the user made arrives."""

    name = "leaf"
    sequence = float("inf")  # as early as possible, so that work on a gradient overlaps the rest of the pass
    listeners: Sequence[Callable[[], None]] = ()  # told each time that a gradient has been added

    def __init__(self, tensor: Tensor) -> None:
        self.specs = (tensor.spec,)
        self.keepers = {0: weakref.ref(tensor)}


def edge_of(tensor: Tensor) -> Edge:
    """The edge of a tracked tensor."""
    edge = tensor.edge
    if edge is None:
        edge = tensor.edge = (Leaf(tensor), 0)
    return edge


def edges_of(tensors: Sequence[Tensor]) -> list[Edge | None]:
    return [(tensor.edge or edge_of(tensor)) if tensor.tracked else None for tensor in tensors]


def is_leaf(tensor: Tensor) -> bool:
    if tensor.buffer is None and tensor.edge is None and tensor.tracked and tensor.recorder is not None:
        return not isinstance(tensor.ssa, int)  # a lazy trace makes its node when it runs
    return tensor.edge is None or isinstance(tensor.edge[0], Leaf)


class _Packing(threading.local):
    """Turns each tensor that this thread saves into a function that gives it back."""

    pack: Callable[[Tensor], Callable[[], Tensor]] | None = None


packing = _Packing()


class Saved:
    """A value as it was when the tape saved it. It shares the tensor's memory until a write would change that."""

    __slots__ = ("__weakref__", "buffer", "recorder", "spec", "ssa", "storage", "unpack", "version")
    buffer: Any  # None for a promise, and for what a hook has packed
    spec: Spec
    storage: Storage
    recorder: Recorder | None
    ssa: Any
    unpack: Callable[[], Tensor] | None
    version: int  # of the storage, when a hook packed the tensor


_reference = weakref.ref


def save(tensor: Tensor) -> Saved:
    buffer, storage, pack = tensor.buffer, tensor.storage, packing.pack
    newest = storage.saved
    last = None if newest is None else newest()
    if last is not None and last.buffer is buffer and pack is None:
        return last  # a weight, or a result that its own step has saved
    saved = Saved()
    saved.spec = tensor.spec
    saved.buffer = buffer
    saved.storage = storage
    if buffer is None:
        saved.recorder, saved.ssa, saved.unpack = tensor.recorder, tensor.ssa, None
    elif pack is not None:
        saved.buffer, saved.version, saved.unpack = None, storage.version, pack(tensor)
    elif storage.exposed:
        saved.buffer, saved.storage = copied_array(buffer), Storage()
    else:
        if newest is None:
            storage.saved_before = None
        elif last is not None:
            before = storage.saved_before = storage.saved_before or set()
            before.add(_reference(last, before.discard))
        storage.saved = _reference(saved)
    return saved


def take_saved(storage: Storage) -> list[Saved]:
    """What live tapes have saved of this memory, which then forgets them."""
    last, storage.saved = storage.saved, None
    references = () if last is None else (*(storage.saved_before or ()), last)
    return [saved for reference in references if (saved := reference()) is not None]


def keep_old_values(storage: Storage) -> None:
    """Gives live tapes copies of what they saved of this memory, which is about to change."""
    last = storage.saved
    if last is None or (last() is None and not storage.saved_before):  # as for each weight after a backward pass
        storage.saved = None
        return
    copies: dict[Any, tuple[Any, Storage]] = {}
    for saved in take_saved(storage):
        array = saved.buffer
        start = array.ctypes.data if isinstance(array, np.ndarray) else array.offset
        if (key := (start, array.strides, saved.spec)) not in copies:
            copies[key] = copied_array(array), Storage()
        saved.buffer, saved.storage = copies[key]


def saved_array(saved: Saved, user: str) -> Any:
    return restore(saved, None, user).resident() if saved.buffer is None else saved.buffer


def restore(saved: Saved, edge: Edge | None, user: str) -> Tensor:
    """A saved tensor. With its `edge`, the backward pass can itself be differentiated."""
    if saved.buffer is not None:
        tensor = new_tensor(saved.buffer, saved.spec)
        tensor.storage = saved.storage
    elif saved.unpack is None:
        tensor = promise(saved.recorder, saved.ssa, saved.spec)  # type: ignore[arg-type]
    else:
        tensor = saved.unpack()
        if tensor.storage is saved.storage and tensor.storage.version != saved.version:
            raise RuntimeError(
                f"the gradient of {user} needs a {saved.spec} tensor that was changed in place after a hook packed it; "
                "have the hook keep a clone"
            )
    if edge is not None:
        tensor.tracked, tensor.edge = True, edge
    return tensor


def released_error(user: str) -> RuntimeError:
    return RuntimeError(
        f"the backward pass has already been through {user} and freed its saved values; "
        "pass retain_graph=True the first time to go through it again"
    )


class Recipe:
    """What one primitive saves, and how its rules are called, for one set of inputs that need gradients."""

    def __init__(self, primitive: Primitive, needs: tuple[bool, ...]) -> None:
        self.count = len(needs)
        self.inputs = primitive.input_slots
        self.slots = {**self.inputs, **{name: self.count + at for at, name in enumerate(primitive.outputs)}}
        self._kept: set[int] = set()
        vjp = primitive.vjp
        if vjp is None or primitive.first_order:
            self._kept.update(range(self.count))
        rules: list[tuple[int | None, Any]]
        if isinstance(vjp, tuple):
            rules = [(at, rule) for at, (rule, needed) in enumerate(zip(vjp, needs)) if needed and rule is not None]
        else:
            rules = [] if vjp is None else [(None, vjp)]
        self.calls = [(at, rule, self._sources(rule)) for at, rule in rules]
        self.kept = sorted(self._kept)  # the slots to save, counting the inputs and then the outputs

    def _sources(self, rule: Callable[..., Any]) -> list[tuple[str, str, Any]]:
        """For each parameter: its name, the kind of thing that it gets, and where that is."""
        sources = []
        for name, parameter in inspect.signature(rule).parameters.items():
            slot: Any = self.slots.get(stem := name.removesuffix("_spec"))
            if parameter.kind is parameter.VAR_KEYWORD:
                kind = "attrs"
            elif slot is None:
                kind = name if name in ("grad", "grads", "needs") else "attr"
            elif stem in self.inputs and isinstance(slot, int) and slot >= self.count:
                kind = "absent"
            elif name in self.slots:
                slot = range(self.count)[slot] if isinstance(slot, slice) else slot
                kind = "value" if isinstance(slot, int) else "values"
                self._kept.update((slot,) if isinstance(slot, int) else slot)
            else:
                kind = "spec"
            sources.append((name, kind, slot))
        return sources


class Call:
    """What all calls of a primitive have in common when its attributes, its inputs' specs and their needs agree."""

    __slots__ = (
        *("attrs", "input_specs", "is_repeatable", "kept", "needs", "on_arrays", "outlets", "primitive", "recipe"),
        *("shortcuts", "specs", "usual_shortcut"),
    )

    def __init__(self, primitive: Primitive, inputs: Sequence[Tensor], attrs: Attrs, is_repeatable: bool) -> None:
        self.primitive, self.attrs = primitive, attrs
        self.input_specs = [tensor.spec for tensor in inputs]
        self.needs = needs = tuple([tensor.tracked for tensor in inputs])
        self.recipe = primitive.recipes.get(needs) or primitive.recipes.setdefault(needs, Recipe(primitive, needs))
        self.is_repeatable = is_repeatable  # it is eager and cached, and the outputs' specs are always the same
        self.shortcuts: dict[Any, Any] = {}  # see oarlock.runtime.autograd.shortcuts
        self.usual_shortcut: Any = None  # the one for a single output and all of `needs`
        self.on_arrays: Callable[..., Sequence[Any]] | None = None  # the same for bare arrays, if they are tiny
        # The place of each input that needs a gradient, with its spec as a node with one output has it.
        self.outlets = [(at, (spec,)) for at, spec in enumerate(self.input_specs) if needs[at]]
        self.kept = self.recipe.kept
        self.specs: tuple[Spec, ...] | None = None  # of its only output, once known, if that carries a gradient

    def record(self, inputs: tuple[Tensor, ...], out: Tensor, others: tuple[Tensor, ...] = ()) -> None:
        """Puts one such call on the tape, given its first output and any others."""
        node = PrimitiveNode()
        node.call = self
        node.hooks = node.keepers = None
        node.opaque = False
        if len(inputs) == 1:  # the usual counts are written out, which saves a tenth of a tiny call
            (x,) = inputs
            node.edges = ((x.edge or edge_of(x)) if x.tracked else None,)
        elif len(inputs) == 2:
            x, y = inputs
            node.edges = (x.edge or edge_of(x)) if x.tracked else None, (y.edge or edge_of(y)) if y.tracked else None
        else:
            node.edges = edges_of(inputs)
        if self.specs is not None:
            node.sequence = next_sequence()
            node.specs = self.specs
            out.tracked = True
            out.edge = (node, 0)
        else:
            node.attach((out, *others))
            for other in others if self.primitive.auxiliary else ():
                other.tracked, other.edge = False, None
            if self.is_repeatable and out.tracked and not others:
                self.specs = tuple(node.specs)
        kept = self.kept
        if not kept:
            node.saved = ()
            return
        values = inputs if kept[-1] < len(inputs) else inputs + (out,) + others
        if len(kept) == 1:
            node.saved = (save(values[kept[0]]),)
        elif len(kept) == 2:
            node.saved = save(values[kept[0]]), save(values[kept[1]])
        else:
            node.saved = [save(values[slot]) for slot in kept]


# Gives the gradients of a function's inputs from those of its outputs, for the inputs that need one.
PullBack = Callable[[Callable[..., Any], Sequence[Tensor], Grads, tuple[bool, ...]], Grads]
_pull_back: PullBack


def register_pull_back(pull_back: PullBack) -> None:
    """The backward pass registers here, so that a node can differentiate its primitive's decomposition."""
    global _pull_back
    _pull_back = pull_back


class PrimitiveNode(Node):
    """The call of one primitive."""

    call: Call
    saved: Sequence[Saved] | None  # for the recipe's `kept` slots

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.call.primitive.name

    def release(self) -> None:
        if self.saved:
            self.saved = None

    def saved_value(self, slot: int) -> Tensor:
        if self.saved is None:
            raise released_error(self.name)
        edge = None
        if state.grad_enabled:
            output = slot - len(self.edges)
            edge = self.edges[slot] if output < 0 else (self, output) if self._carries(output) else None
        return restore(self.saved[self.call.kept.index(slot)], edge, self.call.primitive.name)

    def _carries(self, output: int) -> bool:
        return self.specs[output].dtype.is_inexact and not (output and self.call.primitive.auxiliary)

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        primitive = self.call.primitive
        if primitive.vjp is None or (primitive.first_order and state.grad_enabled):
            decompose, attrs = primitive.decompose, self.call.attrs
            if decompose is None:
                raise NotImplementedError(f"{self.name} has no gradient")
            inputs = [self.saved_value(slot) for slot in range(len(self.edges))]
            return _pull_back(lambda *xs: decompose(*xs, **attrs), inputs, grads, needs)
        results: list[Tensor | None] = [None] * len(needs)
        for at, rule, sources in self.call.recipe.calls:
            if at is not None and not needs[at]:
                continue
            arguments: dict[str, Any] = {}
            for name, kind, slot in sources:
                if kind == "grad":
                    arguments[name] = grads[0]
                elif kind == "value":
                    arguments[name] = self.saved_value(slot)
                elif kind == "attr":
                    if name in self.call.attrs:
                        arguments[name] = self.call.attrs[name]
                elif kind == "spec":
                    arguments[name] = self.call.input_specs[slot]
                elif kind == "attrs":
                    arguments.update(self.call.attrs)
                elif kind == "values":
                    arguments[name] = [self.saved_value(each) for each in slot]
                else:
                    arguments[name] = grads if kind == "grads" else needs if kind == "needs" else None
            if at is None:
                return rule(**arguments)
            results[at] = rule(**arguments)
        return results


def record(primitive: Primitive, inputs: Sequence[Tensor], attrs: Attrs, outputs: Sequence[Tensor]) -> None:
    """Puts a call on the tape. The caller has seen that an input is tracked."""
    if primitive.differentiable and outputs:
        Call(primitive, inputs, attrs, is_repeatable=False).record(tuple(inputs), outputs[0], tuple(outputs[1:]))
