# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import typing as _t

from paddle.nn.functional import cosine_similarity as cosine_similarity
from paddle.nn.functional import pairwise_distance as pairwise_distance
def vector_norm(x: _paddle.Tensor, p: _b.float, axis: _b.int, keepdims: _b.bool = False) -> _paddle.Tensor:
    """The `p`-norm along an axis. It overflows only if the result does, and its gradient is zero at zero."""
