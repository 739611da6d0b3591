# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.compat import nn as nn
from paddle.compat import proxy as proxy
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import typing as _t

class SlogdetResult(_b.tuple):
    """SlogdetResult(sign, logabsdet)"""
    def __getnewargs__(self) -> _t.Any:
        """Return self as a plain tuple.  Used by copy and pickle."""
    sign: _t.Any
    logabsdet: _t.Any
    def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None: ...
class ValuesAndIndices(_b.tuple):
    """ValuesAndIndices(values, indices)"""
    def __getnewargs__(self) -> _t.Any:
        """Return self as a plain tuple.  Used by copy and pickle."""
    values: _t.Any
    indices: _t.Any
    def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None: ...
disable_torch_proxy = _paddle.disable_compat
enable_torch_proxy = _paddle.enable_compat
def equal(input: _paddle.Tensor, other: _paddle.Tensor) -> _b.bool:
    """Whether two tensors have the same shape and the same values."""
def extend_torch_proxy_blocked_modules(modules: _abc.Iterable[_b.str]) -> None:
    """Names packages that always get the real PyTorch."""
def max(input: _paddle.Tensor, *args: _t.Any, out: _t.Any = None, **kwargs: _t.Any) -> _t.Any:
    """The largest element; with `other`, the larger of each pair; with `dim` and `keepdim`, values and indices."""
def median(input: _paddle.Tensor, dim: _b.int | None = None, keepdim: _b.bool = False, *, out: _t.Any = None) -> _t.Any:
    """The lower median; along `dim`, values and indices."""
def min(input: _paddle.Tensor, *args: _t.Any, out: _t.Any = None, **kwargs: _t.Any) -> _t.Any:
    """The smallest element; with `other`, the smaller of each pair; with `dim` and `keepdim`, values and indices."""
def nanmedian(input: _paddle.Tensor, dim: _b.int | None = None, keepdim: _b.bool = False, *, out: _t.Any = None) -> _t.Any:
    """`median` of the elements that are not NaN."""
def seed() -> _b.int:
    """Seeds the default generator at random, and returns that seed."""
def slogdet(x: _paddle.Tensor, out: _t.Any = None) -> _t.Any:
    """The sign of each matrix's determinant, and the logarithm of its magnitude."""
def sort(input: _paddle.Tensor, dim: _b.int = -1, descending: _b.bool = False, stable: _b.bool = False, out: _t.Any = None) -> _t.Any:
    """The sorted values along `dim`, and where they came from."""
def split(tensor: _paddle.Tensor, split_size_or_sections: _b.int | _abc.Sequence[_b.int], dim: _b.int = 0) -> _b.tuple[_paddle.Tensor, ...]:
    """Pieces of the listed sizes; or of one size, of which the last may be shorter."""
def unique(input: _paddle.Tensor, sorted: _b.bool = True, return_inverse: _b.bool = False, return_counts: _b.bool = False, dim: _b.int | None = None) -> _t.Any:
    """`paddle.unique`, with PyTorch's arguments."""
use_torch_proxy_guard = _paddle.use_compat_guard
