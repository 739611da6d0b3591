# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle.sparse as _paddle_sparse
import typing as _t

from paddle.sparse import SparseTensor as SparseTensor
from paddle.sparse import add as add
def checked_sparse(function: _b.str, x: _t.Any, argument: _b.str = 'x') -> _paddle_sparse.SparseTensor: ...
from paddle.sparse import divide as divide
from paddle.sparse import is_same_shape as is_same_shape
from paddle.sparse import multiply as multiply
from paddle.sparse import subtract as subtract
