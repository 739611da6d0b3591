"""PyTorch's forms of the functions whose names mean something else in Paddle."""

from __future__ import annotations

import builtins
import secrets
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import paddle
from oarlock import ops
from oarlock.core.tensor import Tensor
from paddle._arguments import checked_axis, checked_tensor, deliver_all
from paddle._lazy import lazy_names

__all__ = ["equal", "max", "median", "min", "nanmedian", "seed", "slogdet", "sort", "split", "unique"]
__getattr__ = lazy_names(
    __name__,
    {
        "compat.proxy": "enable_torch_proxy=enable_compat disable_torch_proxy=disable_compat "
        "use_torch_proxy_guard=use_compat_guard extend_torch_proxy_blocked_modules"
    },
)


class ValuesAndIndices(NamedTuple):
    values: Tensor
    indices: Tensor


class SlogdetResult(NamedTuple):
    sign: Tensor
    logabsdet: Tensor


def _extreme(which: str, x: Tensor, dim: Any = None, keepdim: bool | None = None, *, other: Any = None) -> Any:
    checked_tensor(f"compat.{which}", x, "input")
    if isinstance(dim, Tensor) and other is None:
        dim, other = None, dim
    if (dim is None and keepdim is not None) or (dim is not None and other is not None):
        raise TypeError(f"compat.{which} takes a tensor alone, with another, or with dim and keepdim")
    if other is not None:
        return getattr(paddle, f"{which}imum")(x, other)
    if dim is None:
        return getattr(paddle, f"a{which}")(x)
    if not x.ndim:
        checked_axis(f"compat.{which}", dim, 0)
        return ValuesAndIndices(x.clone(), paddle.zeros([], "int64"))
    indices = getattr(paddle, f"arg{which}")(x, dim, keepdim=True)
    found = paddle.take_along_axis(x, indices, dim), indices
    return ValuesAndIndices(*[each if keepdim else each.squeeze(dim) for each in found])


def max(input: Tensor, *args: Any, out: Any = None, **kwargs: Any) -> Any:
    """The largest element; with `other`, the larger of each pair; with `dim` and `keepdim`, values and indices."""
    return deliver_all(_extreme("max", input, *args, **kwargs), out)


def min(input: Tensor, *args: Any, out: Any = None, **kwargs: Any) -> Any:
    """The smallest element; with `other`, the smaller of each pair; with `dim` and `keepdim`, values and indices."""
    return deliver_all(_extreme("min", input, *args, **kwargs), out)


def _middle(function: Callable[..., Any], x: Tensor, dim: int | None, keepdim: bool) -> Any:
    found = function(x, dim, keepdim, "min")
    return found if dim is None else ValuesAndIndices(*found)


def median(input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Any = None) -> Any:
    """The lower median; along `dim`, values and indices."""
    return deliver_all(_middle(paddle.median, input, dim, keepdim), out)


def nanmedian(input: Tensor, dim: int | None = None, keepdim: bool = False, *, out: Any = None) -> Any:
    """`median` of the elements that are not NaN."""
    return deliver_all(_middle(paddle.nanmedian, input, dim, keepdim), out)


def sort(input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False, out: Any = None) -> Any:
    """The sorted values along `dim`, and where they came from."""
    indices = paddle.argsort(input, dim, descending, stable)
    values = paddle.take_along_axis(input, indices, dim) if input.ndim else input.clone()
    return deliver_all(ValuesAndIndices(values, indices), out)


def split(tensor: Tensor, split_size_or_sections: int | Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
    """Pieces of the listed sizes; or of one size, of which the last may be shorter."""
    sizes: Any = split_size_or_sections
    axis = checked_axis("compat.split", dim, checked_tensor("compat.split", tensor).ndim)
    if not tensor.ndim:
        raise ValueError("compat.split needs a tensor with an axis")
    if not isinstance(sizes, Sequence):
        size, length = ops.as_dim(sizes), tensor.dims[axis]
        if size <= 0:
            raise ValueError(f"compat.split: the size of a piece must be positive, not {size}")
        sizes = [builtins.min(size, length - start) for start in range(0, length, size)] or [0]
    if any(isinstance(size, int) and size < 0 for size in sizes):
        raise ValueError(f"compat.split: the sizes {list(sizes)} can't be negative")
    return tuple(paddle.split(tensor, list(sizes), axis))


def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """`paddle.unique`, with PyTorch's arguments."""
    return paddle.unique(input, False, return_inverse, return_counts, dim, sorted=sorted)


def equal(input: Tensor, other: Tensor) -> bool:
    """Whether two tensors have the same shape and the same values."""
    if input.dtype is not other.dtype:
        common = "complex128" if input.dtype.is_complex or other.dtype.is_complex else "float64"
        input, other = input.astype(common), other.astype(common)
    return input.shape == other.shape and bool((input == other).all())


def slogdet(x: Tensor, out: Any = None) -> Any:
    """The sign of each matrix's determinant, and the logarithm of its magnitude."""
    both = paddle.linalg.slogdet(x)
    return deliver_all(SlogdetResult(both[0], both[1].real() if x.dtype.is_complex else both[1]), out)


def seed() -> int:
    """Seeds the default generator at random, and returns that seed."""
    paddle.seed(chosen := secrets.randbits(53))
    return chosen
