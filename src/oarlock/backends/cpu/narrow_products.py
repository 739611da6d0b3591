"""Rewrites products of narrow numbers into ones with float32 results, whose right operand stays narrow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.backends.cpu import isa
from oarlock.compiler import inlining
from oarlock.compiler.programs import HALVES
from oarlock.core import dtypes
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node, Value
from oarlock.ops.group_norms import widen
from oarlock.ops.quantized import quantized_linear
from oarlock.passes import prepare
from oarlock.passes.simplify import Rewrite


@primitive
class narrow_product:
    """`x @ y + bias` in float32. `x` is float32, or of the type of `y` if the processor multiplies that."""

    def infer(x: Spec, y: Spec, bias: Spec | None = None) -> Spec:
        return ops.matmul.infer(Spec(x.dims, dtypes.float32), Spec(y.dims, dtypes.float32))  # type: ignore[no-any-return]

    def decompose(x: Tensor, y: Tensor, bias: Tensor | None = None) -> Tensor:
        out: Tensor = ops.matmul(widen(x), widen(y))
        return out if bias is None else out + bias


@primitive
class narrow_conv:
    """`conv` of bfloat16, with a float32 bias and result."""

    def infer(x: Spec, weight: Spec, bias: Spec | None = None, **geometry: Any) -> Spec:
        return ops.conv.infer(Spec(x.dims, dtypes.float32), Spec(weight.dims, dtypes.float32), bias, **geometry)  # type: ignore[no-any-return]

    def decompose(x: Tensor, weight: Tensor, *bias: Tensor, **geometry: Any) -> Tensor:
        return ops.conv(widen(x), widen(weight), *bias, **geometry)  # type: ignore[no-any-return]


def _has_pairs(weight: Spec) -> bool:
    """Whether a convolution's input channels fill words, which a depthwise one's never do."""
    return bool(weight.dims[1] % 2 == 0)


class _Narrowing(Rewrite):
    def replacement(self, node: Node) -> Sequence[Value] | None:
        if node.primitive not in (ops.conv, ops.linear, ops.matmul) or node.inputs[0].spec.dtype is not dtypes.float32:
            return None
        weight, is_conv = node.inputs[1], node.primitive is ops.conv
        if weight.constant is None or not (_has_pairs(weight.spec) if is_conv else weight.spec.ndim == 2):
            return None

        def layer(x: Tensor, weight: Tensor, *bias: Tensor) -> Tensor:
            operands = [ops.cast(each, dtypes.bfloat16) for each in (x, weight)]
            return (narrow_conv if is_conv else narrow_product)(*operands, *bias, **self.attrs(node))  # type: ignore[no-any-return]

        return self.builder.compose(layer, *map(self.new, node.inputs))


def in_bfloat16(graph: Graph) -> Graph:
    """Rounds the inputs and the constant weights of products and convolutions to bfloat16. All else stays float32."""
    return _Narrowing(prepare(graph), dropped=()).run()


def with_float32_sums(node: Node) -> Graph | None:
    """The casts around the product then fuse with their neighbours."""

    def of_halves(x: Tensor, y: Tensor, *bias: Tensor) -> Tensor:
        left = x if x.dtype.label in isa.current().dots else widen(x)
        return ops.cast(narrow_product(left, y, *map(widen, bias)), x.dtype)

    def of_images(x: Tensor, weight: Tensor, *bias: Tensor) -> Tensor:
        return ops.cast(narrow_conv(x, weight, *map(widen, bias), **node.attrs), x.dtype)

    def of_integers(x: Tensor, weight: Tensor, scale: Tensor, *bias: Tensor) -> Tensor:
        left, *shift = [ops.cast(each, dtypes.float32) for each in (x, *bias)]
        return ops.cast(quantized_linear(left, weight, scale, *shift, **node.attrs), x.dtype)

    if node.primitive in (ops.matmul, ops.linear) and inlining.reads_halves(node):
        return inlining.traced(node, of_halves)
    is_bfloat16_conv = node.primitive is ops.conv and node.inputs[0].spec.dtype is dtypes.bfloat16
    if is_bfloat16_conv and "bfloat16" in isa.current().dots and _has_pairs(node.inputs[1].spec):
        return inlining.traced(node, of_images)
    if node.primitive is quantized_linear:
        x, _, _, *bias = [value.spec.dtype for value in node.inputs]
        if x in HALVES or (x is dtypes.float32 and bias not in ([], [x])):
            return inlining.traced(node, of_integers)
    return None
