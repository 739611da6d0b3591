# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import typing as _t

class TopKRetType(_b.tuple):
    """TopKRetType(values, indices)"""
    def __getnewargs__(self) -> _t.Any:
        """Return self as a plain tuple.  Used by copy and pickle."""
    values: _t.Any
    indices: _t.Any
    def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None: ...
def along_axis(function: _b.str, x: _paddle.Tensor, axis: _t.Any, compute: _abc.Callable[[_paddle.Tensor, _b.int], _t.Any], drop: _b.bool = False) -> _t.Any:
    """Calls `compute` with a checked axis, which it keeps. A 0-d tensor is a vector of one for the while."""
from paddle import argsort as argsort
from paddle import bucketize as bucketize
def index_type(function: _b.str, dtype: _t.Any) -> _paddle.dtype: ...
from paddle import isin as isin
from paddle import kthvalue as kthvalue
from paddle import mode as mode
from paddle import msort as msort
from paddle import searchsorted as searchsorted
from paddle import sort as sort
from paddle import topk as topk
from paddle import unique as unique
from paddle import unique_consecutive as unique_consecutive
