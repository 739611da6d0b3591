"""The gradient of one eager call as one launch.

The first time that the backward pass meets a kind of call, it records the primitive's rules as a graph, which then
serves calls of other sizes too. Its plan runs on the saved arrays, and no operator is dispatched.
"""

from __future__ import annotations

import copy
import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from oarlock import ops
from oarlock.core import devices, tape
from oarlock.core.backend import Launcher
from oarlock.core.caches import BoundedCache
from oarlock.core.primitive import Primitive
from oarlock.core.quiet import quiet
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs, grad_mode
from oarlock.core.symbolic.calls import resized_attrs, resized_specs, split_call
from oarlock.core.symbolic.families import Family, Sizes
from oarlock.core.symbolic.integers import Integer
from oarlock.core.tape import Grads, PrimitiveNode
from oarlock.core.tensor import Tensor, new_tensor
from oarlock.ir.builder import Builder, building
from oarlock.ir.graph import Graph, Value, memory_root, needed_nodes
from oarlock.ir.sizing import sizer
from oarlock.ops import prims
from oarlock.passes.simplify import simplify
from oarlock.runtime.executable import Executable, SizedExecutable

_WHOLE_VIEWS = (prims.reshape, prims.transpose, prims.broadcast_to)

_TINY = 4096  # elements


def fitted(grad: Tensor, spec: Spec) -> Tensor:
    """What a rule returned, in the shape and type of the input that it is for."""
    if grad.dtype.is_complex and not spec.dtype.is_complex:
        grad = ops.cast(grad, spec.dtype)
    return ops.cast(ops.sum_to(grad, spec.dims), spec.dtype)


class _Views:
    """Takes a gradient through views, so that passing one on, or repeating it, copies nothing."""

    def __init__(self, steps: Sequence[tuple[Primitive, Attrs]], spec: Spec) -> None:
        self.steps, self.spec = steps, spec
        self.launchers: dict[Any, Launcher] = {}

    def __call__(self, grad: Tensor) -> Tensor:
        array = grad.buffer
        for at, (primitive, attrs) in enumerate(self.steps):
            launch = self.launchers.get(key := (at, array.strides, array.__class__))
            if launch is None:
                launch = self.launchers[key] = devices.backend_for([array]).launcher(primitive, [array], attrs)
            array = launch(array)[0]
        view = new_tensor(array, self.spec)
        view.storage = grad.storage
        return view


def _peeled(value: Value, grads: Sequence[Value]) -> tuple[Value, _Views | None]:
    """A result as the value to compute and the views to take of it afterwards."""
    root, nodes = value, []
    while root.producer is not None and root.producer.primitive in _WHOLE_VIEWS:
        nodes.append(root.producer)
        root = root.producer.inputs[0]
    if nodes and (root in grads or any(node.primitive.repeats for node in nodes)):
        return root, _Views([(node.primitive, node.attrs) for node in nodes[::-1]], value.spec)
    return value, None


class _Rules:
    """A primitive's gradient rules, recorded as one graph.

    `graph` takes the saved values and then the gradients that are present, and serves the `reached` inputs.
    """

    def __init__(self, graph: Graph, saved_count: int, reached: Sequence[bool]) -> None:
        grads = list(graph.inputs[saved_count:])
        peeled = [_peeled(value, grads) for value in graph.outputs]
        computed = [value for value in dict.fromkeys(root for root, _ in peeled) if value not in grads]
        picks = iter([([*grads, *computed].index(root), views) for root, views in peeled])
        self.picks = [next(picks) if has_gradient else (-1, None) for has_gradient in reached]
        self.views_a_gradient = any(root in grads and views for root, views in peeled)
        self.core = Executable(Graph(graph.inputs, needed_nodes(graph.nodes, computed), computed)) if computed else None
        self.is_direct = self.picks == [(len(grads) + at, None) for at in range(len(computed))]


class _Shortcut:
    """Recorded rules, with values for their symbols."""

    def __init__(self, rules: _Rules, sizes: Sizes) -> None:
        sized = sizer(sizes)
        self.picks = [(at, views and _Views(sized(views.steps), sized(views.spec))) for at, views in rules.picks]
        self.core = None if rules.core is None else SizedExecutable(rules.core, sizes)
        self.views_a_gradient, self.is_direct = rules.views_a_gradient, rules.is_direct
        self.numpy_function: Launcher | None = None

    def run(self, saved: Sequence[tape.Saved], grads: Sequence[Any]) -> Grads | None:
        """Runs the recorded rules. None leaves the step to the rules themselves, which deal with what is unusual."""
        arrays = []
        for each in saved:
            if each.buffer is None:
                return None
            arrays.append(each.buffer)
        for grad in grads:
            if grad.buffer is None or (self.views_a_gradient and grad.origin is not None):
                return None
            arrays.append(grad.buffer)
        core = self.core
        if core is None:
            sources: list[Any] = [*grads, None]
        else:
            if self.numpy_function is not None:
                outputs = quiet().run(self.numpy_function, *arrays)
            else:
                launch = core.plan_for(arrays)
                outputs, self.numpy_function = launch(*arrays), getattr(launch, "numpy_function", None)
            if self.is_direct:
                return core.tensors(outputs)
            sources = [*grads, *core.tensors(outputs), None]
        results = []
        for at, views in self.picks:
            results.append(sources[at] if views is None else views(sources[at]))
        return results

    def on_arrays(self) -> Callable[..., Sequence[Any]] | None:
        """From the saved arrays and the one gradient to an array or None for each input, if NumPy does all of it.

        Run it in `quiet`. Its results may share memory with the gradient and with each other.
        """
        function = self.numpy_function
        if self.core is not None and function is None:
            return None
        if any(views for _, views in self.picks):
            return functools.partial(_through_views, function, self.picks)
        if self.is_direct:
            return function
        pick = operator.itemgetter(*[at for at, _ in self.picks], -1)
        if function is None:
            return lambda *arrays: pick((arrays[-1], None))
        return lambda *arrays: pick((arrays[-1], *function(*arrays), None))


def _through_views(function: Launcher | None, picks: Sequence[tuple[int, _Views | None]], *arrays: Any) -> list[Any]:
    sources, results = (arrays[-1], *(function(*arrays) if function else ()), None), []
    for at, views in picks:
        array = sources[at]
        for primitive, attrs in views.steps if views else ():
            array = primitive.reference(array, **attrs)  # type: ignore[misc]
        results.append(array)
    return results


def _record(
    node: PrimitiveNode, present: Sequence[bool], needs: tuple[bool, ...], numbers: Iterator[Integer]
) -> _Rules | None:
    """The rules for a call like the node's with other numbers, or None if they must run by themselves."""
    call = copy.copy(node.call)
    call.input_specs, call.attrs = resized_specs(call.input_specs, numbers), resized_attrs(call.attrs, numbers)
    outputs = call.primitive.output_specs(call.input_specs, call.attrs)
    stand_in = PrimitiveNode()
    stand_in.call, stand_in.edges, stand_in.specs = (
        call,
        node.edges,
        [outputs] if isinstance(outputs, Spec) else outputs,
    )
    specs = (*call.input_specs, *stand_in.specs)
    try:
        with building(Builder()) as builder, grad_mode(False):
            stand_in.saved = [tape.save(builder.input(specs[slot])) for slot in call.recipe.kept]
            grads = [builder.input(spec) if is_present else None for spec, is_present in zip(stand_in.specs, present)]
            results = [grad if needed else None for grad, needed in zip(stand_in.backward(grads, needs), needs)]
            graph = builder.finish([fitted(grad, spec) for grad, spec in zip(results, specs) if grad is not None])
    except Exception:  # a rule that reads data; if it is at fault, it will say so when it runs by itself
        return None
    if builder.captures or builder.written:
        return None
    if any(each.binds or each.primitive.stateful or each.primitive.interpreted for each in graph.nodes):
        return None
    graph = simplify(graph)
    slices = [each.outputs[0] for each in graph.nodes if each.primitive is ops.slice]
    if any(memory_root(value) in graph.inputs for value in graph.outputs if value in slices):
        return None  # the rules give parts of a gradient as views
    reached = [grad is not None for grad in results]
    return _Rules(graph, len(call.recipe.kept), reached + [False] * (len(needs) - len(reached)))


_families: BoundedCache[Any, Family[_Rules | None]] = BoundedCache(2048)


def _shortcut(node: PrimitiveNode, present: Sequence[bool], needs: tuple[bool, ...]) -> _Shortcut | None:
    call = node.call
    structure, numbers = split_call(call.input_specs, call.attrs)
    key = call.primitive, structure, call.needs, needs, *present
    family = _families.get(key) or _families.put(key, Family())
    rules, sizes = family.find(numbers, functools.partial(_record, node, present, needs))
    return None if rules is None else _Shortcut(rules, sizes)


def _is_tiny(node: PrimitiveNode) -> bool:
    """Whether the step suits the walk's path for bare arrays. The gradient of a gather may have to be rows."""
    is_simple = node.call.primitive is not ops.gather and len(node.call.kept) <= 2
    return is_simple and all(spec.size < _TINY for spec in (*node.specs, *node.call.input_specs))


def backward_at_once(node: PrimitiveNode, grads: Grads, needs: tuple[bool, ...]) -> Grads:
    """`node.backward`, for a pass that is neither recorded nor filtered."""
    call, saved = node.call, node.saved
    if saved is not None and call.is_repeatable:
        present = [grad is not None for grad in grads]
        key = needs, *present
        if key not in call.shortcuts:
            call.shortcuts[key] = _shortcut(node, present, needs)
            if key == (call.needs, True):
                call.usual_shortcut = call.shortcuts[key]
        shortcut = call.shortcuts[key]
        results = shortcut and shortcut.run(saved, [grad for grad in grads if grad is not None])
        if results is not None:
            if shortcut is call.usual_shortcut and not devices.opened and _is_tiny(node):
                call.on_arrays = shortcut.on_arrays()
            return results  # type: ignore[no-any-return]
    return node.backward(grads, needs)
