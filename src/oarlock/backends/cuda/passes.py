"""Rewrites a graph into what the CUDA kernels take, and then fuses it as the CPU backend does."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from oarlock import dtypes, ops
from oarlock.backends.cpu.formulas import is_expressible
from oarlock.backends.cpu.kernels.reduce import REDUCTIONS
from oarlock.backends.cpu.passes.expand import positions, uniform_at
from oarlock.eager.tensor import Tensor, as_sequence
from oarlock.graph.builder import trace
from oarlock.graph.ir import Graph, Node
from oarlock.ops.windows import per_channel
from oarlock.spec import replaced

HALVES = (dtypes.float16, dtypes.bfloat16)


def _widened(node: Node, *inputs: Tensor) -> list[Tensor]:
    wide = [ops.cast(x, dtypes.float32) if x.dtype in HALVES else x for x in inputs]
    results = as_sequence(node.primitive(*wide, **node.attrs))
    return [ops.cast(result, value.spec.dtype) for result, value in zip(results, node.outputs)]


def _bias_apart(node: Node, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return node.primitive(x, weight, **node.attrs) + per_channel(bias, x.ndim)  # type: ignore[no-any-return]


def _counted(node: Node) -> Tensor:
    return ops.copy(ops.cast(positions(dims=node.outputs[0].spec.dims), node.attrs["dtype"]))  # type: ignore[no-any-return]


def _drawn(node: Node, key: Tensor) -> Tensor:
    return uniform_at(key, positions(dims=node.attrs["dims"]))  # type: ignore[no-any-return]


def _first_extreme(node: Node, x: Tensor) -> Tensor:
    axis, size = node.attrs["axis"], x.dims[node.attrs["axis"]]
    extreme = (ops.reduce_max if node.primitive.name == "argmax" else ops.reduce_min)(x, axis, True)
    places = ops.reshape(ops.iota(size, dtypes.int64), replaced((1,) * x.ndim, axis, size))
    return ops.reduce_min(ops.where(ops.equal(x, extreme) | ops.isnan(x), places, size), axis)  # type: ignore[no-any-return]


def _rewrite(node: Node) -> Callable[..., Any] | None:
    primitive, name = node.primitive, node.primitive.name
    if not node.outputs or not isinstance(size := node.outputs[0].spec.size, int):
        return None
    dtype = node.outputs[0].spec.dtype
    if any(value.spec.dtype in HALVES for value in node.inputs):
        is_arithmetic = primitive.elementwise and primitive.reference is not None and not is_expressible(node)
        if (is_arithmetic and name != "cast") or name in REDUCTIONS or (name == "scatter" and node.attrs["add"]):
            return _widened
    if name in ("conv", "conv_transpose") and len(node.inputs) == 3:
        return _bias_apart
    if name == "iota" and size < 2**31 and not (dtype.is_narrow or dtype.is_complex):
        return _counted
    if name == "random_uniform" and size < 2**31 and dtype is dtypes.float32:
        return _drawn
    return _first_extreme if name in ("argmax", "argmin") else None


def rewritten(node: Node) -> Graph | None:
    rewrite = _rewrite(node)
    return None if rewrite is None else trace(lambda *xs: rewrite(node, *xs), [value.spec for value in node.inputs])
