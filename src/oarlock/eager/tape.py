"""The tape: what each differentiable call leaves behind for the backward pass."""

from __future__ import annotations

import inspect
import itertools
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from oarlock.eager.state import Attrs, state
from oarlock.eager.tensor import Tensor, new_tensor, promise
from oarlock.spec import Spec

if TYPE_CHECKING:
    from oarlock.eager.primitive import Primitive

Edge = tuple["Node", int]  # a node and the number of one of its outputs
Hook = Callable[[Tensor], Tensor | None]
Grads = Sequence[Tensor | None]
Saved = tuple[Any, ...]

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
        self.specs = [out.spec for out in outputs]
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


def save(tensor: Tensor) -> Saved:
    if packing.pack is not None and tensor.buffer is not None:
        return None, tensor.spec, None, 0, None, packing.pack(tensor)
    return tensor.buffer, tensor.spec, tensor.storage, tensor.storage.version, tensor.recorder, tensor.ssa


def restore(saved: Saved, edge: Edge | None, user: str) -> Tensor:
    """A saved tensor. With its `edge`, the backward pass can itself be differentiated."""
    buffer, spec, storage, version, recorder, ssa = saved
    if buffer is None:
        tensor = ssa() if storage is None else promise(recorder, ssa, spec)
    elif storage.version == version:
        tensor = new_tensor(buffer, spec)
        tensor.storage = storage
    else:
        raise RuntimeError(
            f"the gradient of {user} needs a {spec} tensor that was changed in place after it was used "
            f"(saved at version {version}, now at {storage.version}); change a clone of it instead"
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
        self.kept: set[int] = set()
        self.wants_specs = False
        vjp = primitive.vjp
        if vjp is None or primitive.first_order:
            self.kept.update(range(self.count))
        if isinstance(vjp, tuple):
            rules = [(at, rule) for at, (rule, needed) in enumerate(zip(vjp, needs)) if needed and rule is not None]
        else:
            rules = [] if vjp is None else [(None, vjp)]
        self.calls = [(at, rule, self._sources(rule)) for at, rule in rules]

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
                self.kept.update((slot,) if isinstance(slot, int) else slot)
            else:
                kind = "spec"
                self.wants_specs = True
            sources.append((name, kind, slot))
        return sources


class PrimitiveNode(Node):
    """The call of one primitive."""

    primitive: Primitive
    attrs: Attrs
    recipe: Recipe
    saved: dict[int, Saved] | None
    input_specs: Sequence[Spec]
    # Set by oarlock.autograd, which has the backward pass that this takes.
    pull_back: Callable[[Callable[..., Any], Sequence[Tensor], Grads, tuple[bool, ...]], Grads]

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.primitive.name

    def release(self) -> None:
        if self.saved:
            self.saved = None

    def _value(self, slot: int) -> Tensor:
        if self.saved is None:
            raise released_error(self.name)
        edge = None
        if state.grad_enabled:
            output = slot - len(self.edges)
            edge = self.edges[slot] if output < 0 else (self, output) if self._carries(output) else None
        return restore(self.saved[slot], edge, self.primitive.name)

    def _carries(self, output: int) -> bool:
        return self.specs[output].dtype.is_inexact and not (output and self.primitive.auxiliary)

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        primitive = self.primitive
        if primitive.vjp is None or (primitive.first_order and state.grad_enabled):
            decompose, attrs = primitive.decompose, self.attrs
            if decompose is None:
                raise NotImplementedError(f"{self.name} has no gradient")
            inputs = [self._value(slot) for slot in range(len(self.edges))]
            return PrimitiveNode.pull_back(lambda *xs: decompose(*xs, **attrs), inputs, grads, needs)
        results: list[Tensor | None] = [None] * len(needs)
        for at, rule, sources in self.recipe.calls:
            if at is not None and not needs[at]:
                continue
            arguments: dict[str, Any] = {}
            for name, kind, slot in sources:
                if kind == "grad":
                    arguments[name] = grads[0]
                elif kind == "value":
                    arguments[name] = self._value(slot)
                elif kind == "attr":
                    if name in self.attrs:
                        arguments[name] = self.attrs[name]
                elif kind == "spec":
                    arguments[name] = self.input_specs[slot]
                elif kind == "attrs":
                    arguments.update(self.attrs)
                elif kind == "values":
                    arguments[name] = [self._value(each) for each in slot]
                else:
                    arguments[name] = grads if kind == "grads" else needs if kind == "needs" else None
            if at is None:
                return rule(**arguments)
            results[at] = rule(**arguments)
        return results


def record(primitive: Primitive, inputs: Sequence[Tensor], attrs: Attrs, outputs: Sequence[Tensor]) -> None:
    """Puts a call on the tape. The caller has seen that an input is tracked."""
    if not primitive.differentiable:
        return
    node = PrimitiveNode()
    node.edges = edges = edges_of(inputs)
    needs = tuple([edge is not None for edge in edges])
    recipe = primitive.recipes.get(needs)
    if recipe is None:
        recipe = primitive.recipes[needs] = Recipe(primitive, needs)
    node.primitive, node.attrs, node.recipe = primitive, attrs, recipe
    node.attach(outputs)
    if primitive.auxiliary:
        for out in outputs[1:]:
            out.tracked, out.edge = False, None
    values = (*inputs, *outputs)
    node.saved = {slot: save(values[slot]) for slot in recipe.kept}
    if recipe.wants_specs:
        node.input_specs = [tensor.spec for tensor in inputs]
