"""Products of vectors and matrices."""

from __future__ import annotations

import math
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import arranging, products
from paddle._arguments import checked_axis
from paddle.tensor._publish import api, method
from paddle.tensor.manipulation import listed_axes, tensors_in


def _require(holds: bool, function: str, wanted: str, *xs: Tensor) -> None:
    if not holds:
        raise ValueError(f"{function} takes {wanted} (given {', '.join(str(x.spec) for x in xs)})")


@api(out=True)
def matmul(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """The product of vectors, matrices, or batches of matrices that broadcast.

    Args:
        x: Of shape (..., m, k), or a vector.
        y: Of shape (..., k, n), or a vector.
        transpose_x, transpose_y: Whether to swap that operand's last two axes first.

    Returns:
        A tensor of shape (..., m, n), without the axis that a vector lacks.

    >>> paddle.matmul(paddle.ones([5, 2, 3]), paddle.ones([4, 3]), transpose_y=True).shape
    paddle.Size([5, 2, 4])
    """
    if x.spec[1] is not y.spec[1]:
        if x.dtype.is_complex or y.dtype.is_complex:
            x, y = ops.promote(x, y)
        elif x.dtype.is_inexact and y.dtype.is_integer:
            y = ops.cast(y, x.dtype)
    return products.matmul(x, y, transpose_x, transpose_y)


@method
def __matmul__(self: Tensor, other: Any) -> Tensor:
    return matmul(self, other) if isinstance(other, Tensor) else products.matmul(*ops.promote(self, other))


@method
def __rmatmul__(self: Tensor, other: Any) -> Tensor:
    return products.matmul(*ops.promote(other, self))


@api(out=True)
def mm(input: Tensor, mat2: Tensor) -> Tensor:
    """The matrix product."""
    return matmul(input, mat2)


@api(out=True)
def bmm(x: Tensor, y: Tensor) -> Tensor:
    """The products of two batches of as many matrices.

    Args:
        x: Of shape (batch, m, k).
        y: Of shape (batch, k, n).

    Returns:
        A tensor of shape (batch, m, n).

    >>> paddle.bmm(paddle.ones([5, 2, 3]), paddle.ones([5, 3, 4])).shape
    paddle.Size([5, 2, 4])
    """
    _require(x.ndim == y.ndim == 3 and same_dims(x.dims[:1], y.dims[:1]), "bmm", "two equal batches of matrices", x, y)
    return ops.matmul(x, y)


@api()
def mv(x: Tensor, vec: Tensor) -> Tensor:
    """The product of a matrix and a vector."""
    _require((x.ndim, vec.ndim) == (2, 1), "mv", "a matrix and a vector", x, vec)
    return products.matmul(x, vec)


def _scaled_sum(input: Tensor, product: Tensor, beta: float, alpha: float) -> Tensor:
    product = product if alpha == 1 else product * alpha
    input = ops.broadcast_to(input, product.dims)
    return product if beta == 0 else product + (input if beta == 1 else input * beta)


@api(out=True)
def addmm(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    """`beta * input + alpha * x @ y`, for two matrices."""
    _require(x.ndim == y.ndim == 2, "addmm", "two matrices", x, y)
    return _scaled_sum(input, ops.matmul(x, y), beta, alpha)


@api(out=True)
def baddbmm(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    """`beta * input + alpha * bmm(x, y)`."""
    return _scaled_sum(input, bmm(x, y), beta, alpha)


@api(out=True)
def dot(x: Tensor, y: Tensor) -> Tensor:
    """The dot product of two vectors, or of each pair of rows.

    Args:
        x, y: Vectors, or matrices, of one shape.

    >>> paddle.dot(paddle.to_tensor([1, 2]), paddle.to_tensor([3, 4])).item()
    11
    """
    _require(x.ndim <= 2 and same_dims(x.dims, y.dims), "dot", "vectors or matrices of one shape", x, y)
    return ops.reduce_sum(ops.multiply(x, y), range(x.ndim)[-1:])


@api(method=False)
def vecdot(x: Tensor, y: Tensor, axis: int = -1) -> Tensor:
    """The dot products along `axis`, with `x` conjugated."""
    return (ops.conj(x) * y).sum(axis)


@api()
def inner(x: Tensor, y: Tensor) -> Tensor:
    """The dot product of each last-axis vector of `x` with each of `y`."""
    return x * y if x.ndim == 0 or y.ndim == 0 else tensordot(x, y, [[-1], [-1]])


@api("ger", out=True)
def outer(x: Tensor, y: Tensor) -> Tensor:
    """The product of each element of `x` with each of `y`, as a matrix."""
    return ops.unsqueeze(arranging.flat(x), 1) * arranging.flat(y)


@api()
def kron(x: Tensor, y: Tensor) -> Tensor:
    """The Kronecker product."""
    return products.kron(x, y)


@api()
def cross(x: Tensor, y: Tensor, axis: int | None = 9) -> Tensor:
    """The cross product along `axis`; by default along the first axis of size three."""
    if axis is None or axis == 9:
        _require(3 in x.dims, "cross", "an axis, unless one is known to have three elements", x, y)
        axis = x.dims.index(3)
    return products.cross(x, y, checked_axis("cross", axis, x.ndim))


def _paired_axes(axes: Any, x: Tensor, y: Tensor) -> tuple[list[int], list[int]]:
    axes = axes.tolist() if isinstance(axes, Tensor) else axes
    if isinstance(axes, int):
        _require(0 <= axes <= min(x.ndim, y.ndim), "tensordot", f"tensors with {axes} axes to sum over", x, y)
        return list(range(x.ndim - axes, x.ndim)), list(range(axes))
    left, right = (axes, axes) if not axes or isinstance(axes[0], int) else (axes[0], axes[len(axes) > 1])
    left, right = [*left, *right[len(left) :]], [*right, *left[len(right) :]]
    return listed_axes("tensordot", left, x.ndim), listed_axes("tensordot", right, y.ndim)


@api(out=True)
def tensordot(x: Tensor, y: Tensor, axes: Any = 2) -> Tensor:
    """Sums products over paired axes: the last `axes` of `x` with the first of `y`, or those listed for each."""
    left, right = _paired_axes(axes, x, y)
    for a, b in zip(left, right):
        if x.dims[a] == 1 or y.dims[b] == 1:
            x, y = ops.reduce_sum(x, a, True), ops.reduce_sum(y, b, True)
        _require(not sym.differ(x.dims[a], y.dims[b]), "tensordot", f"equal sizes on axes {a} and {b}", x, y)
    x, y = arranging.merge_last(x, left), arranging.merge_last(y, right)
    rows, columns = (ops.reshape(each, (math.prod(each.dims[:-1]), each.dims[-1])) for each in (x, y))
    return ops.reshape(ops.matmul(rows, ops.swap_last(columns)), x.dims[:-1] + y.dims[:-1])


@api()
def multi_dot(x: Any) -> Tensor:
    """The product of a chain of matrices, of which the ends may be vectors, taken in a cheap order."""
    chain = list(tensors_in("multi_dot", x))
    shapes_fit = all(each.ndim == 2 for each in chain[1:-1]) and all(each.ndim in (1, 2) for each in chain)
    _require(len(chain) > 1 and shapes_fit, "multi_dot", "two or more matrices", *chain)
    return products.chain_product(chain)


@api(method=False)
def einsum(equation: str, *operands: Any) -> Tensor:
    """Sums products as Einstein's notation says, as in "ij,jk->ik".

    Args:
        equation: A letter for each axis. Those missing after the arrow are summed, and "..." stands for any others.
        operands: A tensor for each term.

    >>> paddle.einsum("bij,bj->bi", paddle.ones([5, 2, 3]), paddle.ones([5, 3])).shape
    paddle.Size([5, 2])
    """
    from oarlock.ops.composite.einsum import einsum as contract

    listed = operands[0] if len(operands) == 1 and isinstance(operands[0], list | tuple) else operands
    return contract(equation, tensors_in("einsum", listed))
