"""Initializers that draw random numbers, from the generator that `paddle.seed` sets."""

from __future__ import annotations

import math

import numpy as np

from oarlock.core.dims import Dims
from paddle.nn.initializer.initializer import Initializer, calculate_gain, fans


class UniformInitializer(Initializer):
    def __init__(self, low: float = -1.0, high: float = 1.0, seed: int = 0) -> None:
        if high < low:
            raise AssertionError(f"Uniform: high ({high}) is below low ({low})")
        self._low, self._high, self._seed = low, high, seed

    def _values(self, dims: Dims, dtype: np.dtype) -> np.ndarray:
        return self._uniform(dims, dtype, self._low, self._high)


class Uniform(UniformInitializer):
    """Uniform between `low` and `high`.

    Args:
        low, high: The bounds.

    >>> layer = paddle.nn.Linear(4, 2, weight_attr=paddle.nn.initializer.Uniform(-0.1, 0.1))
    """

    def __init__(self, low: float = -1.0, high: float = 1.0, name: str | None = None) -> None:
        super().__init__(low, high)


class NormalInitializer(Initializer):
    def __init__(self, loc: float = 0.0, scale: float = 1.0, seed: int = 0) -> None:
        self._mean, self._std_dev, self._seed = loc, scale, seed

    def _values(self, dims: Dims, dtype: np.dtype) -> np.ndarray:
        scale = self._std_dev / math.sqrt(2) if dtype.kind == "c" else self._std_dev
        return self._normal(dims, dtype, self._mean.real, scale)


class Normal(NormalInitializer):
    """Normal with this mean and standard deviation.

    Args:
        mean, std: Those of each element.

    >>> layer = paddle.nn.Linear(4, 2, weight_attr=paddle.nn.initializer.Normal(std=0.02))
    """

    def __init__(self, mean: float = 0.0, std: float = 1.0, name: str | None = None) -> None:
        super().__init__(mean, std)


class TruncatedNormalInitializer(Initializer):
    def __init__(self, loc: float = 0.0, scale: float = 1.0, seed: int = 0, a: float = -2.0, b: float = 2.0) -> None:
        if not a < b or not scale > 0:
            raise ValueError(f"TruncatedNormal needs a < b and std > 0, not a={a}, b={b} and std={scale}")
        self._mean, self._std_dev, self._seed, self._a, self._b = loc, scale, seed, a, b

    def _values(self, dims: Dims, dtype: np.dtype) -> np.ndarray:
        low, high = ((bound - self._mean) / self._std_dev for bound in (self._a, self._b))
        sign = -1 if high < 0 else 1  # mirrored, so that a tail is on the right
        low, high = sorted((sign * low, sign * high))
        generator, count = self._generator(), math.prod(dims)
        found = [np.zeros(0)]
        while count:
            found.append(_accepted_draws(generator, count, low, high))
            count -= found[-1].size
        return (np.concatenate(found) * (sign * self._std_dev) + self._mean).reshape(dims).astype(dtype)


def _accepted_draws(generator: np.random.Generator, count: int, low: float, high: float) -> np.ndarray:
    """One round of rejection sampling (Robert, 1995), from a proposal that fits the interval."""
    peak = max(low, 0)
    if (high - low) * max(peak, 1) < 2:
        draws = generator.uniform(low, high, count)
        return draws[generator.random(count) <= np.exp((peak**2 - draws**2) / 2)]
    if low <= 0:
        draws = generator.standard_normal(count)
        return draws[(low <= draws) & (draws <= high)]
    rate = (low + math.hypot(low, 2)) / 2
    draws = low + generator.exponential(1 / rate, count)
    return draws[(draws <= high) & (generator.random(count) <= np.exp(-((draws - rate) ** 2) / 2))]


class TruncatedNormal(TruncatedNormalInitializer):
    """Normal, but only values between `a` and `b`."""

    def __init__(
        self, mean: float = 0.0, std: float = 1.0, a: float = -2.0, b: float = 2.0, name: str | None = None
    ) -> None:
        super().__init__(mean, std, 0, a, b)


class _FanScaled(Initializer):
    _is_uniform: bool

    def _with_variance(self, dims: Dims, dtype: np.dtype, gain: float, fan: float) -> np.ndarray:
        std = gain / math.sqrt(fan) if fan else 0.0
        if self._is_uniform:
            return self._uniform(dims, dtype, -std * math.sqrt(3), std * math.sqrt(3))
        return self._normal(dims, dtype, 0, std)


class XavierInitializer(_FanScaled):
    def __init__(
        self,
        uniform: bool = True,
        fan_in: float | None = None,
        fan_out: float | None = None,
        seed: int = 0,
        gain: float = 1.0,
    ) -> None:
        self._is_uniform, self._fan_in, self._fan_out, self._seed, self._gain = uniform, fan_in, fan_out, seed, gain

    def _values(self, dims: Dims, dtype: np.dtype) -> np.ndarray:
        both = [own if given is None else given for given, own in zip((self._fan_in, self._fan_out), fans(dims))]
        return self._with_variance(dims, dtype, self._gain, sum(both) / 2)


class _Xavier(XavierInitializer):
    def __init__(
        self, fan_in: float | None = None, fan_out: float | None = None, gain: float = 1.0, name: str | None = None
    ) -> None:
        super().__init__(self._is_uniform, fan_in, fan_out, 0, gain)


class XavierNormal(_Xavier):
    """Normal with variance `gain**2 * 2 / (fan_in + fan_out)` (Glorot and Bengio, 2010)."""

    _is_uniform = False


class XavierUniform(_Xavier):
    """Uniform with variance `gain**2 * 2 / (fan_in + fan_out)` (Glorot and Bengio, 2010).

    Args:
        fan_in, fan_out: By default they follow from the parameter's shape.
        gain: A factor on the spread.

    >>> layer = paddle.nn.Linear(4, 2, weight_attr=paddle.nn.initializer.XavierUniform())
    """

    _is_uniform = True


class MSRAInitializer(_FanScaled):
    def __init__(
        self,
        uniform: bool = True,
        fan_in: float | None = None,
        seed: int = 0,
        negative_slope: float = 0,
        nonlinearity: str = "relu",
        mode: str = "fan_in",
    ) -> None:
        if mode not in ("fan_in", "fan_out"):
            raise ValueError(f"mode must be 'fan_in' or 'fan_out', not {mode!r}")
        if mode == "fan_out" and fan_in is not None:
            raise ValueError("fan_in can't be given with mode='fan_out'")
        self._is_uniform, self._fan_in, self._seed, self._mode = uniform, fan_in, seed, mode
        self._negative_slope, self._nonlinearity = negative_slope, nonlinearity

    def _values(self, dims: Dims, dtype: np.dtype) -> np.ndarray:
        fan = fans(dims)[self._mode == "fan_out"] if self._fan_in is None else self._fan_in
        return self._with_variance(dims, dtype, calculate_gain(self._nonlinearity, self._negative_slope), fan)


class _Kaiming(MSRAInitializer):
    def __init__(
        self, fan_in: float | None = None, negative_slope: float = 0.0, nonlinearity: str = "relu", mode: str = "fan_in"
    ) -> None:
        super().__init__(self._is_uniform, fan_in, 0, negative_slope, nonlinearity, mode)


class KaimingNormal(_Kaiming):
    """Normal with variance `gain**2 / fan`, for the gain of `nonlinearity` (He et al., 2015).

    Args:
        fan_in: The fan. By default it follows from the parameter's shape.
        negative_slope: That of a leaky ReLU.
        nonlinearity: The name of the activation that follows.
        mode: "fan_in" or "fan_out".

    >>> layer = paddle.nn.Conv2D(3, 8, 3, weight_attr=paddle.nn.initializer.KaimingNormal())
    """

    _is_uniform = False


class KaimingUniform(_Kaiming):
    """Uniform with variance `gain**2 / fan`, for the gain of `nonlinearity` (He et al., 2015)."""

    _is_uniform = True


class Orthogonal(Initializer):
    """`gain` times a matrix with orthonormal rows or columns; all axes but the first count as one."""

    def __init__(self, gain: float = 1.0, name: str | None = None) -> None:
        self._gain = gain

    def _values(self, dims: Dims, dtype: np.dtype) -> np.ndarray:
        if len(dims) < 2:
            raise AssertionError(f"Orthogonal needs at least two axes, not {list(dims)}")
        rows, columns = dims[0], math.prod(dims[1:])
        q, r = np.linalg.qr(self._normal((max(rows, columns), min(rows, columns)), dtype, 0, 1))
        q *= np.sign(np.diagonal(r)) * self._gain
        return (q.T if rows < columns else q).reshape(dims)
