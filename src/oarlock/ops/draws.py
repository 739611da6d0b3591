"""Random numbers whose distribution takes more than a formula of uniform draws."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.primitive import Primitive, primitive
from oarlock.core.spec import Spec, broadcast_dims, require, require_float, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import cast
from oarlock.ops.sampling import next_key, uniform
from oarlock.ops.sorting import argsort, first_indices
from oarlock.ops.special import digamma

_BLOCK = 1024


def permutation(size: Dim) -> Tensor:
    """The integers below `size` in random order."""
    return argsort(uniform((size,), dtypes.float64), 0)


def _distribution(name: str, vjp: Any = None) -> Callable[..., Tensor]:
    """One draw for each element of the parameters, in the type of the first, from NumPy's generator of that name."""

    def infer(key: Spec, *parameters: Spec) -> Spec:
        return Spec(broadcast_dims(*[each.dims for each in parameters]), parameters[0].dtype)

    def reference(key: np.ndarray, *parameters: np.ndarray) -> np.ndarray:
        try:
            return getattr(np.random.default_rng(int(key)), name)(*parameters)
        except ValueError as error:
            raise ValueError(f"{name}: a parameter is out of range ({error})") from None

    rules = {"vjp": vjp, "differentiable": vjp is not None, "checks_values": True}
    defined = Primitive(f"random_{name}", infer=infer, reference=reference, **rules)
    return lambda *parameters: defined(next_key(), *parameters)


@primitive
class gamma_quantile_slope:
    """How fast a quantile `x` of the standard gamma distribution moves with its shape `a`. `psi` is `digamma(a + 1)`.

    It differentiates the series of the incomplete gamma function, or for large shapes Cornish and Fisher's expansion.
    """

    def infer(a: Spec, x: Spec, psi: Spec) -> Spec:
        return x

    def reference(a: np.ndarray, x: np.ndarray, psi: np.ndarray) -> np.ndarray:
        by_series = (a < 1e4) & (x > 0) & np.isfinite(x)
        shape, point = np.where(by_series, a, 1), np.where(by_series, x, 1)
        term, factor = point / shape, psi - np.log(point)
        total = term * factor
        for k in range(1, 100_000):
            term, factor = term * point / (shape + k), factor + 1 / (shape + k)
            total = total + term * factor
            if not np.any(term > 1e-17 * np.abs(total)):
                break
        gap = x / a - 1
        return np.where(by_series, total, np.where(x == 0, 0, 1 + gap / 2 - (gap * gap - 1 / a) / 6))

    def vjp(grad: Tensor) -> Any:
        raise NotImplementedError("gamma draws have no second derivative with respect to their concentration")


def _gamma_rule(grad: Tensor, parameters: tuple[Tensor], out: Tensor) -> tuple[None, Tensor]:
    """A draw keeps its quantile as the shape changes."""
    a, x = cast(parameters[0], dtypes.float64), cast(out, dtypes.float64)
    return None, grad * cast(gamma_quantile_slope(a, x, digamma(a + 1)), grad.dtype)


poisson = _distribution("poisson")
binomial = _distribution("binomial")
standard_gamma = _distribution("standard_gamma", _gamma_rule)


def _places(bounds: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """For rows of running sums, the elements in which these shares of the total fall."""
    points, out = shares * bounds[..., -1:], np.empty(shares.shape, np.int64)
    for row in np.ndindex(bounds.shape[:-1]):
        out[row] = np.searchsorted(bounds[row], points[row], "right")
    return out


def _places_by_blocks(weights: np.ndarray, shares: np.ndarray) -> list[int]:
    """Finds the block first and then the element, since sums of blocks are much quicker than running sums."""
    sums = np.add.reduceat(weights, np.arange(0, weights.size, _BLOCK), dtype=np.float64)
    bounds, places = np.cumsum(sums), []
    for share, block in zip(shares, _places(bounds, shares)):
        inner = np.cumsum(weights[block * _BLOCK : (block + 1) * _BLOCK], dtype=np.float64)
        point = min(share * bounds[-1] - (bounds[block - 1] if block else 0), np.nextafter(inner[-1], 0))
        places.append(block * _BLOCK + int(np.searchsorted(inner, point, "right")))
    return places


@primitive
class _multinomial:
    differentiable = False
    checks_values = True

    def infer(key: Spec, weights: Spec, *, count: Dim, replacement: bool) -> Spec:
        require(require_float(weights).ndim in (1, 2), "the weights must be a vector or a matrix")
        require(not sym.less(count, 1), "there must be at least one draw")
        return Spec((*weights.dims[:-1], count), dtypes.int64)

    def reference(key: np.ndarray, weights: np.ndarray, *, count: int, replacement: bool) -> np.ndarray:
        if weights.size and not 0 <= weights.min() <= weights.max() < np.inf:
            raise ValueError("multinomial: each weight must be finite and not negative")
        if np.any(np.sum(weights > 0, -1, np.uint32) < (needed := 1 if replacement else count)):
            raise ValueError(f"multinomial: each row needs {needed} weights above zero")
        generator = np.random.default_rng(int(key))
        if not replacement and count > 1:  # a race of exponential clocks
            times = generator.standard_exponential(weights.shape) / weights
            return first_indices(times, count, descending=False)
        shares = generator.random((*weights.shape[:-1], count))
        if weights.shape[-1] < 8 * _BLOCK * count:
            return _places(np.cumsum(weights, -1, np.float64), shares)
        out = np.empty(shares.shape, np.int64)
        for row in np.ndindex(weights.shape[:-1]):
            out[row] = _places_by_blocks(weights[row], shares[row])
        return out


@primitive
class nucleus_choice:
    """The index of one of each row's likeliest elements, which together reach `mass` and are each at least `floor`.

    `share`, in [0, 1), says which: it is a share of their sum, taken from the likeliest down. If none is left, it is
    the likeliest. The last three inputs are columns, with one number for each row or one for all.
    """

    differentiable = False

    def infer(x: Spec, mass: Spec, floor: Spec, share: Spec) -> Spec:
        require(
            require_float(x).ndim == 2 and not sym.less(x.dims[1], 1), "the probabilities must be a matrix with columns"
        )
        column = (x.dims[0], 1)
        fits = same_dims(broadcast_dims(column, mass.dims, floor.dims, share.dims), column)
        require(fits, "ps and threshold need one number for each row")
        return Spec(column, dtypes.int64)

    def reference(x: np.ndarray, mass: np.ndarray, floor: np.ndarray, share: np.ndarray) -> np.ndarray:
        columns = [np.broadcast_to(each, (len(x), 1))[:, 0] for each in (mass, floor, share)]
        return np.array([_from_nucleus(*row) for row in zip(x, *columns)], np.int64).reshape(-1, 1)


def _from_nucleus(row: np.ndarray, mass: float, floor: float, share: float) -> int:
    # The elements below this bound sum to half of what lies outside the nucleus at most, so they need no sorting.
    bound = max((row.sum() - mass) / (2 * row.size), floor)
    chances = np.sort(row[row >= bound])[::-1]
    if not chances.size or not chances[0] > 0:
        return int(row.argmax())
    totals = np.cumsum(chances, dtype=np.float64)
    last = min(int(np.searchsorted(totals, mass)), totals.size - 1)
    at = int(np.searchsorted(totals, share * totals[last], "right"))
    return int(np.flatnonzero(row == chances[at])[np.count_nonzero(chances[:at] == chances[at])])


def multinomial(weights: Tensor, count: Dim, replacement: bool) -> Tensor:
    """Indices drawn in proportion to each row of weights."""
    return _multinomial(next_key(), weights, count=count, replacement=bool(replacement))
