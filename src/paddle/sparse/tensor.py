"""The sparse tensor: a record of dense tensors, so that gradients, devices and `to_static` need nothing new."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NoReturn

import paddle
from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.dtypes import DType
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.sparse import coordinates_of, grouped, keys_of, matches, offsets_of, summed, take
from paddle._arguments import ArgumentError
from paddle.tensor.attribute import Size
from paddle.tensor.sparsity import Sparse


def _narrowest_index(*sizes: sym.Dim) -> DType:
    return dtypes.int32 if all(isinstance(size, int) and size < 2**31 for size in sizes) else dtypes.int64


@dataclasses.dataclass(eq=False, repr=False)
class SparseTensor(Sparse):
    """A COO or CSR tensor. Make one with `sparse_coo_tensor`, `sparse_csr_tensor` or a dense tensor's `to_sparse_*`.

    Both forms keep a column of coordinates and a value for each entry. A COO tensor's entries may come in any order,
    and repeated ones add up. A CSR tensor's are sorted, and it also keeps where each row starts.
    """

    _indices: Tensor  # checked, never handed out, and as narrow as the sizes allow
    _values: Tensor
    _sparse_dims: Dims
    _index_dtype: str  # that in which the user sees indices
    _is_sorted: bool  # by key, without repeats
    _offsets: Tensor | None = None  # of a CSR tensor's rows, counted through all its matrices

    __array_ufunc__ = None  # so that NumPy's scalars leave their products to this class

    @classmethod
    def _of(
        cls, coordinates: Sequence[Tensor], values: Tensor, dims: Dims, index_dtype: str, is_sorted: bool
    ) -> SparseTensor:
        """A COO tensor of coordinates that are in range."""
        if sym.all_known(*dims) and math.prod(dims) >= 2**63:
            raise ValueError(f"the sparse axes {list(dims)} have 2**63 places or more")
        indices = ops.stack([ops.cast(each, _narrowest_index(*dims)) for each in coordinates], 0)
        return cls(indices, values, tuple(dims), index_dtype, is_sorted)

    @property
    def shape(self) -> Size:
        """The sizes of the axes."""
        return Size(self._dims)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._dims)

    @property
    def size(self) -> int:
        """The number of elements, stored or not."""
        return math.prod(self.shape)

    @property
    def dtype(self) -> DType:
        """The type of the values."""
        return self._values.dtype

    @property
    def place(self) -> Any:
        """Where the values are."""
        return self._values.place

    @property
    def stop_gradient(self) -> bool:
        """Whether gradients stop here."""
        return self._values.stop_gradient

    @stop_gradient.setter
    def stop_gradient(self, stop: bool) -> None:
        self._values.stop_gradient = stop

    @property
    def grad(self) -> SparseTensor | None:
        """The accumulated gradient at the stored entries, or None."""
        grad = self._values.grad
        return None if grad is None else self._with_values(grad)

    def values(self) -> Tensor:
        """The stored values, one row for each entry. This is no copy."""
        return self._values

    def indices(self) -> Tensor:
        """A COO tensor's coordinates: a row for each sparse axis, and a column for each entry."""
        self._require_form("indices", csr=False)
        return self._shown(self._indices)

    def crows(self) -> Tensor:
        """Where each row of a CSR tensor starts and the last one ends, counted from zero for each matrix in turn."""
        self._require_form("crows", csr=True)
        batch, rows = math.prod(self._sparse_dims[:-2]), self._sparse_dims[-2]
        at = ops.unsqueeze(ops.iota(batch, dtypes.int64), 1) * rows + ops.iota(rows + 1, dtypes.int64)
        offsets = take(self._offsets, at)  # type: ignore[arg-type]
        return self._shown((offsets - offsets[:, :1]).flatten())

    def cols(self) -> Tensor:
        """The column of each entry of a CSR tensor."""
        self._require_form("cols", csr=True)
        return self._shown(self._indices[-1])

    def nnz(self) -> Any:
        """The number of stored entries."""
        return self._values.dims[0]

    def dim(self) -> int:
        """The number of axes."""
        return self.ndim

    def sparse_dim(self) -> int:
        """The number of leading axes that coordinates index."""
        return len(self._sparse_dims)

    def dense_dim(self) -> int:
        """The number of axes that each value has."""
        return self._values.ndim - 1

    def is_sparse(self) -> bool:
        """True."""
        return True

    def is_dense(self) -> bool:
        """False."""
        return False

    def is_sparse_coo(self) -> bool:
        """Whether this is a COO tensor."""
        return self._offsets is None

    def is_sparse_csr(self) -> bool:
        """Whether this is a CSR tensor."""
        return self._offsets is not None

    def is_coalesced(self) -> bool:
        """Whether the entries are known to be sorted, without repeats."""
        return self._is_sorted

    def is_same_shape(self, y: Tensor | SparseTensor, /) -> bool:
        """Whether two tensors, dense or sparse, have one shape."""
        return list(self.shape) == list(y.shape)

    def coalesce(self, name: str | None = None) -> SparseTensor:
        """The tensor with its entries sorted, and repeated ones summed."""
        if self._is_sorted:
            return self
        keys, groups = grouped(self._keys())
        return self._at_keys(keys, summed(self._values, groups, keys.dims[0]), self._sparse_dims, True)

    def to_dense(self) -> Tensor:
        """The dense tensor, with zeros where nothing is stored."""
        return ops.reshape(summed(self._values, self._keys(), math.prod(self._sparse_dims)), self._dims)

    def to_sparse_coo(self, sparse_dim: int) -> SparseTensor:
        """The COO form, with that many sparse axes."""
        if not 1 <= sparse_dim <= self.ndim:
            raise ValueError(f"to_sparse_coo: sparse_dim must be from 1 to {self.ndim}, not {sparse_dim}")
        x = dataclasses.replace(self, _offsets=None)
        if sparse_dim >= x.sparse_dim():
            return x._spread(sparse_dim)
        coordinates, outer, inner = x._coordinates(), x._dims[:sparse_dim], x._sparse_dims[sparse_dim:]
        keys, groups = grouped(keys_of(coordinates[:sparse_dim], outer))
        dims = (keys.dims[0], *inner)
        slices = summed(x._values, keys_of([groups, *coordinates[sparse_dim:]], dims), math.prod(dims))
        return x._at_keys(keys, ops.reshape(slices, (keys.dims[0], *x._dims[sparse_dim:])), outer, True)

    def to_sparse_csr(self) -> SparseTensor:
        """The CSR form of a matrix, or of a batch of them."""
        if self.is_sparse_csr():
            return self
        if self.ndim not in (2, 3):
            raise ValueError(f"a CSR tensor has 2 or 3 axes, but the shape is {list(self._dims)}")
        x = self._spread(self.ndim).coalesce()
        offsets = offsets_of(keys_of(x._coordinates()[:-1], x._dims[:-1]), math.prod(x._dims[:-1]))
        return dataclasses.replace(x, _offsets=ops.cast(offsets, _narrowest_index(x.nnz())))

    def astype(self, dtype: Any) -> SparseTensor:
        """The tensor with values of another type."""
        return self._with_values(self._values.astype(dtype))

    def to(self, *args: Any, **kwargs: Any) -> SparseTensor:
        """The tensor on a device or in a type, named as for a dense tensor."""
        return self._with_values(self._values.to(*args, **kwargs))._beside_values()

    def cpu(self) -> SparseTensor:
        """The tensor on the CPU."""
        return self.to("cpu")

    def detach(self) -> SparseTensor:
        """The same memory, out of the gradient's reach."""
        return self._with_values(self._values.detach())

    def clone(self) -> SparseTensor:
        """A copy, through which gradients flow."""
        return self._with_values(self._values.clone())

    def backward(self, grad_tensor: Tensor | SparseTensor | None = None, retain_graph: bool = False) -> None:
        """Sends the gradient of the stored values, weighted by `grad_tensor` or by ones, to the leaves."""
        self._values.backward(None if grad_tensor is None else self._read("backward", grad_tensor), retain_graph)

    def retain_grads(self) -> None:
        """Makes a tensor that is no leaf keep its gradient."""
        self._values.retain_grads()

    def clear_gradient(self, set_to_zero: bool = True) -> None:
        """Makes the accumulated gradient zero, or lets go of it."""
        self._values.clear_gradient(set_to_zero)

    clear_grad = clear_gradient

    def numpy(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Refuses, since the dense array may be far too large."""
        raise TypeError("a sparse tensor is no array: use to_dense() or values()")

    __array__ = numpy

    def __add__(self, other: Any) -> Any:
        return paddle.sparse.add(self, other)

    def __sub__(self, other: Any) -> Any:
        return paddle.sparse.subtract(self, other)

    def __mul__(self, other: Any) -> SparseTensor:
        return paddle.sparse.multiply(self, other)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> SparseTensor:
        return paddle.sparse.divide(self, other)

    def __matmul__(self, other: Any) -> Any:
        return paddle.sparse.matmul(self, other)

    def __neg__(self) -> SparseTensor:
        return self._with_values(-self._values)

    def __repr__(self) -> str:
        head = f"shape={list(self._dims)}, dtype={self.dtype}, stop_gradient={self.stop_gradient}"
        if self._values.buffer is None:
            return f"SparseTensor({head})"
        parts = [self.crows, self.cols] if self.is_sparse_csr() else [self.indices]
        lines = [f"{part.__name__}={part().array()}" for part in (*parts, self.values)]
        return ",\n".join([f"SparseTensor({head}", *lines]).replace("\n", "\n" + " " * 13) + ")"

    @property
    def _dims(self) -> Dims:
        return (*self._sparse_dims, *self._values.dims[1:])

    def _require_form(self, member: str, csr: bool) -> None:
        if self.is_sparse_csr() != csr:
            form = "csr" if csr else "coo"
            raise ArgumentError(f"{member} belongs to {form.upper()} tensors; see to_sparse_{form}")

    def _shown(self, indices: Tensor) -> Tensor:
        return indices.to(self._index_dtype, copy=True)

    def _coordinates(self) -> list[Tensor]:
        return [ops.cast(self._indices[axis], dtypes.int64) for axis in range(self.sparse_dim())]

    def _keys(self) -> Tensor:
        return keys_of(self._coordinates(), self._sparse_dims)

    def _with_values(self, values: Tensor) -> SparseTensor:
        return dataclasses.replace(self, _values=values)

    def _at_keys(self, keys: Tensor, values: Tensor, dims: Dims, is_sorted: bool) -> SparseTensor:
        return self._of(coordinates_of(keys, dims), values, dims, self._index_dtype, is_sorted)

    def _in_form_of(self, other: SparseTensor) -> SparseTensor:
        return self.to_sparse_csr() if other.is_sparse_csr() else self

    def _beside_values(self) -> SparseTensor:
        """With the indices on the device of the values."""
        if self._values.buffer is None:
            return self
        offsets = None if self._offsets is None else self._offsets.to(self.place)
        return dataclasses.replace(self, _indices=self._indices.to(self.place), _offsets=offsets)

    def _distinct(self) -> SparseTensor:
        """Without repeated entries, and in its own order if it has none."""
        merged = self.coalesce()
        return self if _are_equal(merged.nnz(), self.nnz()) else merged

    def _spread(self, count: int) -> SparseTensor:
        """With at least `count` sparse axes: the elements of those that were dense become entries."""
        if count <= self.sparse_dim():
            return self
        inner = math.prod(self._dims[self.sparse_dim() : count])
        keys = ops.unsqueeze(self._keys(), 1) * inner + ops.iota(inner, dtypes.int64)
        values = ops.reshape(self._values, (self.nnz() * inner, *self._dims[count:]))
        return self._at_keys(keys.flatten(), values, self._dims[:count], self._is_sorted)

    def _read(self, function: str, source: Tensor | SparseTensor) -> Tensor:
        """What a tensor of this shape holds at the entries."""
        dims = source._dims if isinstance(source, SparseTensor) else source.dims
        if not same_dims(dims, self._dims):
            raise ValueError(f"{function}: the shapes {list(self._dims)} and {list(dims)} differ")
        if isinstance(source, Tensor):
            return take(ops.reshape(source, (math.prod(self._sparse_dims), *self._values.dims[1:])), self._keys())
        source = source.to_sparse_coo(self.sparse_dim()).coalesce()
        present, found = matches(source._keys(), self._keys())
        return summed(take(source._values, found), present, self.nnz())


def _are_equal(left: sym.Dim, right: sym.Dim) -> bool:
    return sym.all_known(left, right) and left == right


def checked_sparse(function: str, x: Any, argument: str = "x") -> SparseTensor:
    if not isinstance(x, SparseTensor):
        raise ArgumentError(f"sparse.{function}: {argument} must be a sparse tensor, not a {type(x).__name__}")
    return x
