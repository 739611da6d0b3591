"""Rewrites products of narrow numbers into ones with float32 results, whose right operand stays narrow."""

from __future__ import annotations

from oarlock import ops
from oarlock.backends.cpu import isa
from oarlock.compiler import inlining
from oarlock.compiler.programs import HALVES
from oarlock.core import dtypes
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node
from oarlock.ops.group_norms import widen
from oarlock.ops.quantized import quantized_linear


@primitive
class narrow_product:
    """`x @ y + bias` in float32. `x` is float32, or of the type of `y` if the processor multiplies that."""

    def infer(x: Spec, y: Spec, bias: Spec | None = None) -> Spec:
        return ops.matmul.infer(Spec(x.dims, dtypes.float32), Spec(y.dims, dtypes.float32))  # type: ignore[no-any-return]

    def decompose(x: Tensor, y: Tensor, bias: Tensor | None = None) -> Tensor:
        out: Tensor = ops.matmul(widen(x), widen(y))
        return out if bias is None else out + bias


def with_float32_sums(node: Node) -> Graph | None:
    """The casts around the product then fuse with their neighbours."""

    def of_halves(x: Tensor, y: Tensor, *bias: Tensor) -> Tensor:
        left = x if x.dtype.label in isa.current().dots else widen(x)
        return ops.cast(narrow_product(left, y, *map(widen, bias)), x.dtype)

    def of_integers(x: Tensor, weight: Tensor, scale: Tensor, *bias: Tensor) -> Tensor:
        left, *shift = [ops.cast(each, dtypes.float32) for each in (x, *bias)]
        return ops.cast(quantized_linear(left, weight, scale, *shift, **node.attrs), x.dtype)

    if node.primitive in (ops.matmul, ops.linear) and inlining.reads_halves(node):
        return inlining.traced(node, of_halves)
    if node.primitive is quantized_linear:
        x, _, _, *bias = [value.spec.dtype for value in node.inputs]
        if x in HALVES or (x is dtypes.float32 and bias not in ([], [x])):
            return inlining.traced(node, of_integers)
    return None
