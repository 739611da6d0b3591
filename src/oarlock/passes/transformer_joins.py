"""Recognises attention, RMS norm and rotary embedding as models spell them out."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.primitive import Primitive
from oarlock.core.spec import replaced
from oarlock.core.symbolic.integers import same, varies
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Node, Value
from oarlock.ops import prims
from oarlock.ops.group_norms import rms_norm
from oarlock.passes.chains import Chains, Joined, either_way, factors, number_in, replaced_by

_View = tuple[Value, Callable[[Tensor], Tensor]]  # a value, and the view of it that is wanted


class _Scores(NamedTuple):
    product: Node
    scale: float
    scaling: Primitive | None  # multiplies or divides by a number that is no constant, as none is in a lazy trace
    operands: list[Value]  # that number, if there is one, and then the mask, if there is one


def _unscaled(chains: Chains, value: Value) -> tuple[Value, float]:
    """A value and a constant factor whose product is `value`."""
    node = chains.maker(value, ops.multiply, ops.divide)
    if node is not None:
        is_product = node.primitive is ops.multiply
        for x, other in factors(node):
            number = number_in(other) or 0
            if same(x.spec, value.spec) and 1e-9 < abs(number) < 1e9:
                return x, number if is_product else 1 / number
    return value, 1.0


def _uncast(chains: Chains, value: Value) -> Value:
    """`value` before a cast from float32 or a narrower float."""
    node = chains.maker(value, prims.cast)
    return node.inputs[0] if node and dtypes.widened(node.inputs[0].spec.dtype) is dtypes.float32 else value


def _product_and_masks(chains: Chains, scores: Value) -> _Scores | None:
    for unmasked, *masks in either_way(chains.maker(scores, ops.add)) or [[scores]]:
        unscaled, scale = _unscaled(chains, unmasked)
        scaling = chains.maker(unscaled, ops.multiply, ops.divide)
        for plain, *numbers in factors(scaling) or [[unscaled]]:
            product = chains.maker(plain, ops.matmul)
            if product and plain.spec == scores.spec and all(same(x.spec.size, 1) for x in numbers):
                return _Scores(product, scale, scaling.primitive if scaling else None, [*numbers, *masks])
    return None


def _distinct_heads(chains: Chains, value: Value) -> tuple[_View, int] | None:
    """If `value` has four axes and repeats each head along the second: the heads without repeats, and their count."""
    value, order = chains.origin(value), tuple(range(value.spec.ndim))
    while (node := chains.makers.get(value)) and node.primitive is prims.transpose:
        value, order = chains.origin(node.inputs[0]), tuple([node.attrs["order"][axis] for axis in order])
    node = chains.makers.get(chains.origin(value, prims.reshape))
    if len(order) != 4 or node is None or node.primitive is not prims.broadcast_to:
        return None
    source, spread, dims, axis = node.inputs[0], node.outputs[0].spec.dims, value.spec.dims, order[1]
    given = (1,) * (len(spread) - source.spec.ndim) + source.spec.dims
    grown = [at for at, sizes in enumerate(zip(given, spread)) if not same(*sizes)]
    if len(grown) != 1 or not same(prod(spread[grown[0] + 1 :]), prod(dims[axis + 1 :])):
        return None
    repeats = spread[grown[0]]
    if varies((repeats, dims[axis])) or not repeats or dims[axis] % repeats:
        return None
    heads = dims[axis] // repeats
    return (source, lambda x: ops.transpose(ops.reshape(x, replaced(dims, axis, heads)), order)), heads


def _keys_and_values(chains: Chains, key: Value, value: Value) -> tuple[_View, _View] | None:
    """Both without repeated heads, if they repeat them alike."""
    keys, values = _distinct_heads(chains, key), _distinct_heads(chains, value)
    return (keys[0], values[0]) if keys and values and keys[1] == values[1] else None


def attention(chains: Chains, node: Node) -> Joined | None:
    """A product, which may be scaled and masked, its softmax, and a second product."""
    softmax = chains.maker(_uncast(chains, node.inputs[0]), ops.softmax)
    if softmax is None or softmax.attrs["axis"] != node.inputs[0].spec.ndim - 1:
        return None
    scores = _uncast(chains, softmax.inputs[0])
    found = _product_and_masks(chains, scores)
    if found is None or scores.spec.dtype is not node.inputs[0].spec.dtype:
        return None
    product, scale, scaling, operands = found
    query, factor = _unscaled(chains, product.inputs[0])
    key, value, lead = product.inputs[1], node.inputs[1], scores.spec.dims[:-2]
    if len(lead) > 2 or any(x.spec.dims[:-2] != lead for x in (query, key, value)):
        return None
    if grouped := _keys_and_values(chains, key, value):
        (key, of_key), (value, of_value) = grouped

    def attend(query: Tensor, key: Tensor, value: Tensor, *masks: Tensor) -> Tensor:
        if scaling:
            query, masks = scaling(query, masks[0]), masks[1:]
        if grouped:
            inputs = query, ops.swap_last(of_key(key)), of_value(value), *masks
            return ops.grouped_attention(*inputs, scale=scale * factor, causal=False)[0]  # type: ignore[no-any-return]
        query, key, value, *rest = [ops.reshape(x, (1,) * (4 - x.ndim) + x.dims) for x in (query, key, value, *masks)]
        out = ops.attention(query, ops.swap_last(key), value, *rest, scale=scale * factor)[0]
        return ops.reshape(out, node.outputs[0].spec.dims)

    return replaced_by(node, attend, [query, key, value, *operands])


def repeated_heads(chains: Chains, node: Node) -> Joined | None:
    """Attention whose caller has repeated the heads of its keys and values."""
    grouped = _keys_and_values(chains, *node.inputs[1:3])
    if grouped is None:
        return None
    (key, of_key), (value, of_value) = grouped

    def attend(query: Tensor, key: Tensor, value: Tensor, *masks: Tensor) -> tuple[Tensor, ...]:
        attrs = {"causal": False, **node.attrs}
        return ops.grouped_attention(query, of_key(key), of_value(value), *masks, **attrs)  # type: ignore[no-any-return]

    return replaced_by(node, attend, [node.inputs[0], key, value, *node.inputs[3:]])


def _is_square(chains: Chains, value: Value, x: Value) -> bool:
    node = chains.maker(value, ops.power, ops.multiply)
    if node is None:
        return False
    is_power = node.primitive is ops.power
    is_of_x = all(chains.origin(factor) is chains.origin(x) for factor in node.inputs[: 2 - is_power])
    return is_of_x and (not is_power or number_in(node.inputs[1]) == 2)


def _epsilon(chains: Chains, root: Node | None, x: Value) -> float | None:
    """What `root` adds to the mean square along the last axis of `x`, if that is what it takes."""
    for mean_square, other in either_way(root and chains.maker(root.inputs[0], ops.add)):
        mean = chains.maker(mean_square, prims.reduce_mean)
        is_along_last = mean is not None and mean.attrs["keepdims"] and mean.attrs["axes"] == (x.spec.ndim - 1,)
        if mean and is_along_last and _is_square(chains, mean.inputs[0], x):
            return number_in(other)
    return None


def _normed(x: Tensor, epsilon: float) -> Tensor:
    return rms_norm(x, ops.constant(np.ones(int(x.dims[-1]), np.float32)), epsilon=epsilon)  # type: ignore[no-any-return]


def root_mean_square(chains: Chains, node: Node) -> Joined | None:
    """`x * rsqrt(mean(x ** 2) + epsilon)`, or a division by the root. The gain that follows becomes an epilogue."""
    is_product, spec = node.primitive is ops.multiply, node.outputs[0].spec
    for x, spread in factors(node) if spec.dtype is dtypes.float32 else ():
        epsilon = _epsilon(chains, chains.maker(spread, ops.rsqrt if is_product else ops.sqrt), x)
        if epsilon is not None and same(x.spec, spec) and not varies(spec.dims[-1]):
            return replaced_by(node, partial(_normed, epsilon=epsilon), [x])
    return None


def _half_of(chains: Chains, value: Value, number: int) -> Value | None:
    """The tensor of whose last axis `value` is that half."""
    node = chains.maker(value, ops.slice)
    if node is None or set(node.attrs["steps"]) != {1}:
        return None
    (*lead, half), x = value.spec.dims, node.inputs[0]
    fits = same(x.spec.dims, (*lead, 2 * half)) and same(node.attrs["starts"][-1], number * half)
    return chains.origin(x) if fits else None


def _rotated(chains: Chains, value: Value) -> Value | None:
    """The `x` of `concat([-x[..., half:], x[..., :half]], -1)`."""
    node = chains.maker(_uncast(chains, value), prims.concat)
    if node is None or len(node.inputs) != 2 or node.attrs["axis"] != node.inputs[0].spec.ndim - 1:
        return None
    negation, x = chains.maker(node.inputs[0], ops.negative), _half_of(chains, node.inputs[1], 0)
    return x if negation and _half_of(chains, negation.inputs[0], 1) is x else None


def rotary(chains: Chains, node: Node) -> Joined | None:
    """`x * cos + rotated(x) * sin`. With the last axis split in two, the rotation is a view and all is elementwise."""
    dims, dtype = node.outputs[0].spec

    def turn(*inputs: Tensor) -> Tensor:
        x, sin, same_x, cos = [ops.reshape(x, (*x.dims[:-1], 2, dims[-1] // 2)) for x in inputs]
        lead = x.ndim - 2
        swapped = ops.slice(x, starts=(0,) * lead + (1, 0), sizes=x.dims, steps=(1,) * lead + (-1, 1))
        signs = ops.constant(np.array([[-1], [1]], dtype.numpy))
        return ops.reshape(same_x * cos + ops.cast(swapped, dtype) * signs * sin, dims)

    for first, second in either_way(node):
        plain = chains.maker(first, ops.multiply)
        for rotated, sin in either_way(plain and chains.maker(second, ops.multiply)):
            if plain and (x := _rotated(chains, rotated)):
                inputs = [x, sin, *plain.inputs]
                if all(same(each.spec.dims[-1:], dims[-1:]) for each in inputs):
                    return replaced_by(node, turn, inputs)
    return None
