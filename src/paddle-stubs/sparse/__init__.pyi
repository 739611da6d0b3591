# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.sparse import binary as binary
from paddle.sparse import creation as creation
from paddle.sparse import manipulation as manipulation
from paddle.sparse import nn as nn
from paddle.sparse import products as products
from paddle.sparse import tensor as tensor
from paddle.sparse import unary as unary
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.sparse as _paddle_sparse
import paddle.tensor.attribute as _paddle_tensor_attribute
import typing as _t

class SparseTensor(_paddle_tensor_attribute.Sparse):
    """A COO or CSR tensor. Make one with `sparse_coo_tensor`, `sparse_csr_tensor` or a dense tensor's `to_sparse_*`.

    Both forms keep a column of coordinates and a value for each entry. A COO tensor's entries may come in any order,
    and repeated ones add up. A CSR tensor's are sorted, and it also keeps where each row starts."""
    @_b.property
    def shape(self) -> _paddle.Size:
        """The sizes of the axes."""
    @_b.property
    def ndim(self) -> _b.int:
        """The number of axes."""
    @_b.property
    def size(self) -> _b.int:
        """The number of elements, stored or not."""
    @_b.property
    def dtype(self) -> _paddle.dtype:
        """The type of the values."""
    @_b.property
    def place(self) -> _t.Any:
        """Where the values are."""
    @_b.property
    def stop_gradient(self) -> _b.bool:
        """Whether gradients stop here."""
    @stop_gradient.setter
    def stop_gradient(self, value: _t.Any) -> None: ...
    @_b.property
    def grad(self) -> _paddle_sparse.SparseTensor | None:
        """The accumulated gradient at the stored entries, or None."""
    def values(self) -> _paddle.Tensor:
        """The stored values, one row for each entry. This is no copy."""
    def indices(self) -> _paddle.Tensor:
        """A COO tensor's coordinates: a row for each sparse axis, and a column for each entry."""
    def crows(self) -> _paddle.Tensor:
        """Where each row of a CSR tensor starts and the last one ends, counted from zero for each matrix in turn."""
    def cols(self) -> _paddle.Tensor:
        """The column of each entry of a CSR tensor."""
    def nnz(self) -> _t.Any:
        """The number of stored entries."""
    def dim(self) -> _b.int:
        """The number of axes."""
    def sparse_dim(self) -> _b.int:
        """The number of leading axes that coordinates index."""
    def dense_dim(self) -> _b.int:
        """The number of axes that each value has."""
    def is_sparse(self) -> _b.bool:
        """True."""
    def is_dense(self) -> _b.bool:
        """False."""
    def is_sparse_coo(self) -> _b.bool:
        """Whether this is a COO tensor."""
    def is_sparse_csr(self) -> _b.bool:
        """Whether this is a CSR tensor."""
    def is_coalesced(self) -> _b.bool:
        """Whether the entries are known to be sorted, without repeats."""
    def is_same_shape(self, y: _paddle.Tensor | _paddle_sparse.SparseTensor, /) -> _b.bool:
        """Whether two tensors, dense or sparse, have one shape."""
    def coalesce(self, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
        """The tensor with its entries sorted, and repeated ones summed."""
    def to_dense(self) -> _paddle.Tensor:
        """The dense tensor, with zeros where nothing is stored."""
    def to_sparse_coo(self, sparse_dim: _b.int) -> _paddle_sparse.SparseTensor:
        """The COO form, with that many sparse axes."""
    def to_sparse_csr(self) -> _paddle_sparse.SparseTensor:
        """The CSR form of a matrix, or of a batch of them."""
    def astype(self, dtype: _t.Any) -> _paddle_sparse.SparseTensor:
        """The tensor with values of another type."""
    def to(self, *args: _t.Any, **kwargs: _t.Any) -> _paddle_sparse.SparseTensor:
        """The tensor on a device or in a type, named as for a dense tensor."""
    def cpu(self) -> _paddle_sparse.SparseTensor:
        """The tensor on the CPU."""
    def detach(self) -> _paddle_sparse.SparseTensor:
        """The same memory, out of the gradient's reach."""
    def clone(self) -> _paddle_sparse.SparseTensor:
        """A copy, through which gradients flow."""
    def backward(self, grad_tensor: _paddle.Tensor | _paddle_sparse.SparseTensor | None = None, retain_graph: _b.bool = False) -> None:
        """Sends the gradient of the stored values, weighted by `grad_tensor` or by ones, to the leaves."""
    def retain_grads(self) -> None:
        """Makes a tensor that is no leaf keep its gradient."""
    def clear_gradient(self, set_to_zero: _b.bool = True) -> None:
        """Makes the accumulated gradient zero, or lets go of it."""
    def clear_grad(self, set_to_zero: _b.bool = True) -> None:
        """Makes the accumulated gradient zero, or lets go of it."""
    def numpy(self, *args: _t.Any, **kwargs: _t.Any) -> _t.Any:
        """Refuses, since the dense array may be far too large."""
    def __array__(self, *args: _t.Any, **kwargs: _t.Any) -> _t.Any:
        """Refuses, since the dense array may be far too large."""
    def __add__(self, other: _t.Any) -> _t.Any: ...
    def __sub__(self, other: _t.Any) -> _t.Any: ...
    def __mul__(self, other: _t.Any) -> _paddle_sparse.SparseTensor: ...
    def __rmul__(self, other: _t.Any) -> _paddle_sparse.SparseTensor: ...
    def __truediv__(self, other: _t.Any) -> _paddle_sparse.SparseTensor: ...
    def __matmul__(self, other: _t.Any) -> _t.Any: ...
    def __neg__(self) -> _paddle_sparse.SparseTensor: ...
    def __init__(self, _indices: _paddle.Tensor, _values: _paddle.Tensor, _sparse_dims: _t.Any, _index_dtype: _b.str, _is_sorted: _b.bool, _offsets: _paddle.Tensor | None = None) -> None: ...
def abs(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The absolute values."""
def add(x: _paddle_sparse.SparseTensor, y: _paddle_sparse.SparseTensor | _paddle.Tensor, name: _b.str | None = None) -> _t.Any:
    """`x + y`, stored wherever either is.

    A dense `y` with the shape of one value is added to each entry, as a bias. One of x's shape gives a dense result."""
def addmm(input: _paddle_sparse.SparseTensor | _paddle.Tensor, x: _paddle_sparse.SparseTensor, y: _paddle_sparse.SparseTensor | _paddle.Tensor, beta: _b.float = ..., alpha: _b.float = ..., name: _b.str | None = None) -> _t.Any:
    """`beta * input + alpha * (x @ y)`, which is sparse if all three are."""
def asin(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The arcsines."""
def asinh(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The inverse hyperbolic sines."""
def atan(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The arctangents."""
def atanh(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The inverse hyperbolic tangents."""
def cast(x: _paddle_sparse.SparseTensor, index_dtype: _t.Any = None, value_dtype: _t.Any = None, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The tensor with indices of int32 or int64, or with values of another type."""
def coalesce(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The tensor with its entries sorted, and repeated ones summed."""
def deg2rad(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """Degrees as radians."""
def divide(x: _paddle_sparse.SparseTensor, y: _paddle_sparse.SparseTensor | _paddle.Tensor | _b.float, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """`x / y`, for the operands that `multiply` takes. Where neither stores anything the result is zero, not NaN."""
def expm1(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """`exp(x) - 1`."""
def is_same_shape(x: _paddle_sparse.SparseTensor | _paddle.Tensor, y: _paddle_sparse.SparseTensor | _paddle.Tensor) -> _b.bool:
    """Whether two tensors, dense or sparse, have one shape."""
def isnan(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """Which values are NaN."""
def log1p(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """`log(1 + x)`."""
def mask_as(x: _paddle.Tensor, mask: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The elements of the dense `x` at the entries of `mask`, in its form."""
def masked_matmul(x: _paddle.Tensor, y: _paddle.Tensor, mask: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The product of two dense matrices or batches, computed only at the entries of `mask`."""
def matmul(x: _paddle_sparse.SparseTensor | _paddle.Tensor, y: _paddle_sparse.SparseTensor | _paddle.Tensor, name: _b.str | None = None) -> _t.Any:
    """`x @ y` for matrices or batches of them. The result is sparse, in the form of `x`, if both are, and else dense.

    A CSR `x` with a dense `y` is the quickest. Gradients reach the stored values and the dense operand."""
def multiply(x: _paddle_sparse.SparseTensor, y: _paddle_sparse.SparseTensor | _paddle.Tensor | _b.float, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """`x * y`, stored where both are. `y` may also be a number, or a dense tensor of x's shape."""
def mv(x: _paddle_sparse.SparseTensor, vec: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """The product of a sparse matrix with a dense vector."""
def neg(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The negatives."""
def pca_lowrank(x: _paddle_sparse.SparseTensor, q: _b.int | None = None, center: _b.bool = True, niter: _b.int = 2, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _paddle.Tensor]:
    """Dense `u`, `s` and `v` of rank `q` that approximate a sparse matrix, less its mean row with `center`.

    They are found from a random projection, refined in `niter` rounds. The centred matrix is never made."""
def pow(x: _paddle_sparse.SparseTensor, factor: _b.float, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The stored values to the power of `factor`. The other elements stay zero."""
def rad2deg(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """Radians as degrees."""
def reshape(x: _paddle_sparse.SparseTensor, shape: _abc.Sequence[_b.int], name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The same elements in another shape. One size may be -1, and 0 copies the size of that axis."""
def sin(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The sines."""
def sinh(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The hyperbolic sines."""
def slice(x: _paddle_sparse.SparseTensor, axes: _t.Any, starts: _t.Any, ends: _t.Any, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """`start:end` along each of `axes`, with Python's rules for the bounds."""
def sparse_coo_tensor(indices: _t.Any, values: _t.Any, shape: _abc.Sequence[_b.int] | None = None, dtype: _t.Any = None, place: _t.Any = None, stop_gradient: _b.bool = True) -> _paddle_sparse.SparseTensor:
    """A tensor that holds `values[i]` at the coordinates `indices[:, i]`, and zeros elsewhere.

    Args:
        indices: Integers, with a row for each sparse axis. They may be in any order, and repeated entries add up.
        values: A number for each entry, or a slice of the dense axes that follow the sparse ones.
        shape: By default, the smallest that holds the entries.
        stop_gradient: If False, gradients reach `values`."""
def sparse_csr_tensor(crows: _t.Any, cols: _t.Any, values: _t.Any, shape: _abc.Sequence[_b.int] | None = None, dtype: _t.Any = None, place: _t.Any = None, stop_gradient: _b.bool = True) -> _paddle_sparse.SparseTensor:
    """A matrix, or a batch of them, whose row `i` holds the entries from `crows[i]` up to `crows[i + 1]`.

    Args:
        crows: One more offset than there are rows. For a batch, each matrix's follow the last one's, and start from 0.
        cols: The column of each entry. They must rise within each row.
        values: A number for each entry.
        shape: By default, the smallest single matrix that holds the entries.
        stop_gradient: If False, gradients reach `values`."""
def sqrt(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The square roots."""
def square(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The squares."""
def subtract(x: _paddle_sparse.SparseTensor, y: _paddle_sparse.SparseTensor | _paddle.Tensor, name: _b.str | None = None) -> _t.Any:
    """`x - y`, for the operands that `add` takes."""
def sum(x: _paddle_sparse.SparseTensor, axis: _t.Any = None, dtype: _t.Any = None, keepdim: _b.bool = False, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The sum along some axes, or all. Integers are summed as int64.

    The result is sparse, so it keeps one sparse axis at least. A CSR tensor keeps two: a vector becomes a column."""
def tan(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The tangents."""
def tanh(x: _paddle_sparse.SparseTensor, name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The hyperbolic tangents."""
def transpose(x: _paddle_sparse.SparseTensor, perm: _abc.Sequence[_b.int], name: _b.str | None = None) -> _paddle_sparse.SparseTensor:
    """The tensor whose axis i is axis `perm[i]` of `x`. A COO tensor's entries keep their order."""
