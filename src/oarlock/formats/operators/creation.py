"""Operators that make tensors from numbers and shapes."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import replaced
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import (
    checked_axis,
    dtype_of,
    known_array,
    number,
    operand,
    single,
    size,
    sizes,
)
from oarlock.formats.operators.table import operator
from oarlock.ops.composite import ranges
from oarlock.ops.sampling import seeded_key

_FLOAT32, _INT64 = 5, 3
SHAPE = "ShapeTensor|ShapeTensorList*|shape"
TYPED_VALUES = "fp32_values fp64_values int32_values int64_values bool_values"  # only a `.pdmodel` has them
_MAX_LITERAL = 64  # elements of a filled tensor that are written out at once


@operator("full", f"fill_constant({SHAPE}, ValueTensor|value)", optional="str_value")
def full(shape: Any = (), value: Any = 0.0, *, dtype: Any = _FLOAT32, str_value: str = "") -> Tensor:
    dims = sizes(shape)
    fill = operand(number(str_value) if str_value and not isinstance(value, Tensor) else value, dtype_of(dtype))
    known = None if fill.tracked else known_array(fill)
    small = sym.all_known(*dims) and all(
        0 <= size <= _MAX_LITERAL for size in (*dims, int(np.prod(dims, dtype=object)))
    )
    if small and known is not None and known.dtype != object:
        return ops.constant(np.full(dims, known))  # most of these are other operators' arguments
    return ops.broadcast_to(fill, dims)


@operator("full_with_tensor")
def full_with_tensor(value: Tensor, shape: Any, *, dtype: Any) -> Tensor:
    return full(shape, value, dtype=dtype)


@operator("full_like", "fill_any_like fill_zeros_like(X, value)")
def full_like(x: Tensor, value: Any = 0.0, *, dtype: Any = -1) -> Tensor:
    return full(x.dims, value, dtype=dtype_of(dtype, x.dtype).label)


@operator("fill", "fill_any(X, value|value_float)", optional="value_int")
def fill(x: Tensor, value: Any, *, value_int: int | None = None) -> Tensor:
    return full_like(x, value_int if value_int is not None and x.dtype.is_integer else value)


@operator("empty", f"empty({SHAPE})")
def empty(shape: Any, *, dtype: Any = _FLOAT32) -> Tensor:
    return full(shape, dtype=dtype)


@operator("empty_like")
def empty_like(x: Tensor, *, dtype: Any) -> Tensor:
    return full_like(x, dtype=dtype)


@operator("full_batch_size_like", "fill_constant_batch_size_like(Input)", optional="str_value")
def full_batch_size_like(
    x: Tensor,
    *,
    shape: list[int],
    value: float = 0.0,
    dtype: Any = _FLOAT32,
    str_value: str = "",
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
) -> Tensor:
    batch = x.dims[checked_axis(input_dim_idx, x.ndim)]
    dims = replaced(tuple(shape), checked_axis(output_dim_idx, len(shape)), batch)
    return full(dims, value, dtype=dtype, str_value=str_value)


@operator("full_int_array")
def full_int_array(*, value: list[int], dtype: Any) -> Tensor:
    return ops.constant(np.array(value, dtype_of(dtype).numpy).reshape(len(value)))


def literal(dtype: dtypes.DType, shape: Any, *spellings: Any) -> Tensor:
    """Old files have a list of values for each dtype, of which one is filled."""
    values: Any = next((values for values in spellings if values), [])
    return ops.constant(np.array(values).astype(dtype.numpy).reshape(shape))


@operator("assign_value", "assign_value()", optional=f"overwritten {TYPED_VALUES}")
def assign_value(
    overwritten: Tensor | None = None,
    *,
    shape: list[int],
    dtype: Any,
    values: Any = (),
    fp32_values: Any = (),
    fp64_values: Any = (),
    int32_values: Any = (),
    int64_values: Any = (),
    bool_values: Any = (),
) -> Tensor:
    return literal(dtype_of(dtype), shape, values, fp32_values, fp64_values, int32_values, int64_values, bool_values)


@operator("shape64")
def shape64(x: Tensor) -> Tensor:
    return ops.sizes(x.dims)


@operator("shape", "shape(Input)")
def shape(x: Tensor) -> Tensor:
    return ops.cast(ops.sizes(x.dims), dtypes.int32)


@operator("numel", "size(Input)")
def numel(x: Tensor) -> Tensor:
    return ops.scalar(x.spec.size, dtypes.int64)


@operator("is_empty", "is_empty")
def is_empty(x: Tensor) -> Tensor:
    return numel(x) == 0


@operator("uniform", f"uniform_random({SHAPE}, min, max)", harmless="diag_step diag_val", only={"diag_num": 0})
def uniform(shape: Any, min: Any = -1.0, max: Any = 1.0, *, dtype: Any = _FLOAT32, seed: int = 0) -> Tensor:
    draws = ops.uniform(sizes(shape), dtype_of(dtype), seeded_key(seed))
    low, high = operand(min, draws.dtype), operand(max, draws.dtype)
    return ops.cast(low + draws * (high - low), dtype_of(dtype))


@operator("gaussian", f"gaussian_random({SHAPE})")
def gaussian(shape: Any, *, mean: float = 0.0, std: float = 1.0, dtype: Any = _FLOAT32, seed: int = 0) -> Tensor:
    return ops.cast(ops.normal(sizes(shape), dtype_of(dtype), seeded_key(seed)) * std + mean, dtype_of(dtype))


@operator("randint", f"randint({SHAPE})", optional="seed")
def randint(shape: Any, *, low: int, high: int, dtype: Any = _INT64, seed: int = 0) -> Tensor:
    draws = ops.uniform(sizes(shape), dtypes.float64, seeded_key(seed))
    return ops.cast(ops.floor(draws * (high - low)), dtype_of(dtype)) + low


@operator("bernoulli", "bernoulli")
def bernoulli(x: Tensor) -> Tensor:
    return ops.cast(ops.uniform(x.dims, x.dtype) < x, x.dtype)


@operator("arange", "range(Start, End, Step)", optional="dtype")
def arange(start: Tensor, end: Tensor, step: Tensor, *, dtype: Any = -1) -> Tensor:
    return ranges.arange(single(start), single(end), single(step), dtype_of(dtype, start.dtype))


@operator("linspace", "linspace(Start, Stop, Num)", required="dtype")
def linspace(start: Tensor, stop: Tensor, count: Tensor, *, dtype: Any = _FLOAT32) -> Tensor:
    return ranges.linspace(single(start), single(stop), size(count), dtype_of(dtype))


@operator("eye", "eye(num_rows, num_columns)")
def eye(num_rows: Any, num_columns: Any = -1, *, dtype: Any = _FLOAT32) -> Tensor:
    rows, columns = size(num_rows), size(num_columns)
    return ranges.eye(rows, rows if columns == -1 else columns, dtype_of(dtype))


@operator("range_v2")
def closed_range(start: Tensor, end: Tensor, step: Tensor, *, dtype: Any) -> Tensor:
    return ranges.closed_range(single(start), single(end), single(step), dtype_of(dtype))


@operator("logspace", "logspace(Start, Stop, Num, Base)", required="dtype")
def logspace(start: Tensor, stop: Tensor, count: Tensor, base: Tensor, *, dtype: Any = _FLOAT32) -> Tensor:
    return ranges.logspace(single(start), single(stop), size(count), single(base), dtype_of(dtype))


@operator("tril_indices", "tril_indices() out")
def tril_indices(*, rows: int, cols: int, offset: int = 0, dtype: Any = _INT64) -> Tensor:
    return ranges.triangle_indices(rows, cols, offset, False, dtype_of(dtype))


@operator("triu_indices", "triu_indices() out")
def triu_indices(*, row: int, col: int, offset: int = 0, dtype: Any = _INT64) -> Tensor:
    return ranges.triangle_indices(row, col, offset, True, dtype_of(dtype))


@operator("exponential", "exponential(X, lam=lambda)")
def exponential(x: Tensor, *, lam: float = 1.0) -> Tensor:
    return ops.cast(-ops.log1p(-ops.uniform(x.dims, x.dtype)) / lam, x.dtype)


@operator("uniform_inplace", "uniform_random_inplace", harmless="diag_step diag_val", only={"diag_num": 0})
def uniform_like(x: Tensor, *, min: float = -1.0, max: float = 1.0, seed: int = 0) -> Tensor:
    return uniform(x.dims, min, max, dtype=x.dtype.label, seed=seed)


@operator("gaussian_inplace", "gaussian_inplace(x) out")
def gaussian_like(x: Tensor, *, mean: float = 0.0, std: float = 1.0, seed: int = 0) -> Tensor:
    return gaussian(x.dims, mean=mean, std=std, dtype=x.dtype.label, seed=seed)
