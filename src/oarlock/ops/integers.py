"""Operators on integers and on the bits of any element."""

from __future__ import annotations

import numpy as np

from oarlock.core.dims import all_known
from oarlock.core.dtypes import DType
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require
from oarlock.ops.elementwise import binary


def _unsigned_shift(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    unsigned = f"u{x.itemsize}"
    return np.asarray(np.right_shift(x.view(unsigned), y.view(unsigned))).view(x.dtype)


# A negative count, or one beyond the width, shifts every bit out.
shift_left = binary("shift_left", np.left_shift, "iu")
shift_right = binary("shift_right", np.right_shift, "iu")
shift_right_logical = binary("shift_right_logical", _unsigned_shift, "iu")
gcd = binary("gcd", np.gcd, "iu")
lcm = binary("lcm", np.lcm, "iu")
nextafter = binary("nextafter", np.nextafter, "f", exact_types=True)


@primitive
class bitcast:
    """The same bytes as another type. The last axis grows or shrinks to hold them."""

    differentiable = False
    exact_types = True

    def infer(x: Spec, *, dtype: DType) -> Spec:
        if dtype.itemsize == x.dtype.itemsize:
            return Spec(x.dims, dtype)
        require(x.ndim > 0, "a 0-d tensor can only be read as a type of its own width")
        width = x.dims[-1] * x.dtype.itemsize
        require(not all_known(width) or width % dtype.itemsize == 0, "the last axis must hold whole elements")
        return Spec((*x.dims[:-1], width // dtype.itemsize), dtype)

    def reference(x: np.ndarray, *, dtype: DType) -> np.ndarray:
        return x.copy().view(dtype.numpy)
