"""The two primitives that belong to the IR itself: they turn symbolic sizes into data, and data into a size."""

from __future__ import annotations

import numpy as np

from oarlock.core import dtypes
from oarlock.core.dims import Dims, Expr, all_known
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_kind


@primitive
class sizes:
    """Symbolic sizes as int64 elements."""

    differentiable = False

    def infer(*, dims: Dims) -> Spec:
        return Spec((len(dims),), dtypes.int64)

    def reference(*, dims: Dims) -> np.ndarray:
        return np.array(dims, np.int64)


@primitive
class read_size:
    """Gives `symbol` the value of the one element of `x`. A graph's runner does this itself."""

    differentiable = False

    def infer(x: Spec, *, symbol: Expr) -> tuple[()]:
        require(not all_known(x.size) or x.size == 1, "a size must be one integer")
        require_kind(x, "iu")
        return ()
