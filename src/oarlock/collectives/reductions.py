"""The ways to combine the ranks' arrays, for every element type."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oarlock.collectives.messages import pieces
from oarlock.core import dtypes

UFUNCS = {"sum": np.add, "max": np.maximum, "min": np.minimum, "prod": np.multiply, "avg": np.add}


def check(how: str, dtype: dtypes.DType) -> None:
    if (dtype.is_complex and how in ("max", "min")) or (dtype is dtypes.bool_ and how == "avg"):
        raise TypeError(f"{dtype.label} tensors have no {how}")


def _widened(array: np.ndarray, how: str) -> np.ndarray:
    """Narrow floats are rounded once, and the sum behind an average of integers must not overflow."""
    dtype = dtypes.from_numpy(array.dtype)
    if how == "avg" and dtype.is_integer and dtype.itemsize < 8:
        return array.astype(np.int64)
    return array.astype(dtypes.widened(dtype).numpy, copy=False)


def _finish(out: np.ndarray, total: np.ndarray, how: str, count: int) -> None:
    with np.errstate(all="ignore"):
        if how == "avg" and total.dtype.kind in "iu":
            total = (total - np.fmod(total, count)) // count  # towards zero
        elif how == "avg":
            total /= count
        if total is not out:
            np.copyto(out, total, casting="unsafe")


def combine(out: np.ndarray, parts: Sequence[np.ndarray], how: str) -> None:
    """Combines arrays that are all here."""
    with np.errstate(all="ignore"):
        total = np.array(functools.reduce(UFUNCS[how], [_widened(part, how) for part in parts]))
    _finish(out, total, how, len(parts))


def combine_over(comm: Any, array: np.ndarray, how: str, root: int | None) -> None:
    """Combines the ranks' arrays in place: on `root`, or on all of them for None."""
    from mpi4py import MPI

    total = _widened(array, how)
    operation, is_kept = _operation(how, total.dtype), root in (None, comm.rank)
    for piece in pieces(total):
        if root is None:
            comm.Allreduce(MPI.IN_PLACE, piece, operation)
        else:
            comm.Reduce(*((MPI.IN_PLACE, piece) if is_kept else (piece, None)), operation, root)
    if is_kept:
        _finish(array, total, how, comm.size)


@functools.cache
def _operation(how: str, dtype: np.dtype) -> Any:
    from mpi4py import MPI

    if dtype.kind == "b":
        return MPI.LOR if how in ("sum", "max") else MPI.LAND
    if dtype.kind == "f" and how in ("max", "min"):  # MPI's own keep or drop a NaN, depending on whose it is
        return MPI.Op.Create(_in_numpy(UFUNCS[how], dtype), commute=True)
    return {"max": MPI.MAX, "min": MPI.MIN, "prod": MPI.PROD}.get(how, MPI.SUM)


def _in_numpy(ufunc: np.ufunc, dtype: np.dtype) -> Callable[..., None]:
    def apply(given: Any, kept: Any, datatype: Any) -> None:
        out = np.frombuffer(kept, dtype)
        ufunc(np.frombuffer(given, dtype), out, out=out)

    return apply
