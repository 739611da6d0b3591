"""Random numbers whose distribution takes more than a formula of uniform draws."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.primitive import Primitive, primitive
from oarlock.core.spec import Spec, broadcast_dims, require, require_float
from oarlock.core.tensor import Tensor
from oarlock.ops.sampling import next_key, uniform
from oarlock.ops.sorting import argsort


def permutation(size: Dim) -> Tensor:
    """The integers below `size` in random order."""
    return argsort(uniform((size,), dtypes.float64), 0)


def _distribution(name: str) -> Callable[..., Tensor]:
    """One draw for each element of the parameters, in the type of the first, from NumPy's generator of that name."""

    def infer(key: Spec, *parameters: Spec) -> Spec:
        return Spec(broadcast_dims(*[each.dims for each in parameters]), parameters[0].dtype)

    def reference(key: np.ndarray, *parameters: np.ndarray) -> np.ndarray:
        try:
            return getattr(np.random.default_rng(int(key)), name)(*parameters)
        except ValueError as error:
            raise ValueError(f"{name}: a parameter is out of range ({error})") from None

    defined = Primitive(f"random_{name}", infer=infer, reference=reference, differentiable=False, checks_values=True)
    return lambda *parameters: defined(next_key(), *parameters)


poisson = _distribution("poisson")
binomial = _distribution("binomial")
standard_gamma = _distribution("standard_gamma")


@primitive
class _multinomial:
    differentiable = False
    checks_values = True

    def infer(key: Spec, weights: Spec, *, count: Dim, replacement: bool) -> Spec:
        require(require_float(weights).ndim in (1, 2), "the weights must be a vector or a matrix")
        require(not sym.less(count, 1), "there must be at least one draw")
        return Spec((*weights.dims[:-1], count), dtypes.int64)

    def reference(key: np.ndarray, weights: np.ndarray, *, count: int, replacement: bool) -> np.ndarray:
        if not np.all((weights >= 0) & np.isfinite(weights)):
            raise ValueError("multinomial: each weight must be finite and not negative")
        if np.any(np.count_nonzero(weights, -1) < (needed := 1 if replacement else count)):
            raise ValueError(f"multinomial: each row needs {needed} weights above zero")
        generator = np.random.default_rng(int(key))
        if not replacement and count > 1:  # a race of exponential clocks
            return np.argsort(generator.standard_exponential(weights.shape) / weights)[..., :count]
        bounds = np.cumsum(weights, -1, np.float64)
        points = generator.random((*weights.shape[:-1], count)) * bounds[..., -1:]
        out = np.empty(points.shape, np.int64)
        for row in np.ndindex(weights.shape[:-1]):
            out[row] = np.searchsorted(bounds[row], points[row], "right")
        return out


def multinomial(weights: Tensor, count: Dim, replacement: bool) -> Tensor:
    """Indices drawn in proportion to each row of weights."""
    return _multinomial(next_key(), weights, count=count, replacement=bool(replacement))
