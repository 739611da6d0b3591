"""Distributions on the real line that are shifted and stretched forms of a standard one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops.sampling import seeded_key
from oarlock.ops.special import digamma, lgamma
from paddle.distribution._formulas import as_tensor, log_gamma_draws, open_uniform, parameters, wide
from paddle.distribution.distribution import Distribution


class _LocationScale(Distribution):
    def __init__(self, loc: Any, scale: Any, name: str | None = None) -> None:
        self.loc, self.scale = parameters(loc, scale)
        self.name, self.dtype = name or type(self).__name__, self.loc.dtype
        self._require_positive(scale=self.scale)
        super().__init__(self.loc.dims)

    def _standardized(self, value: Any) -> Tensor:
        return (as_tensor(value, self.dtype) - self.loc) / self.scale

    def _placed(self, standard: Tensor) -> Tensor:
        return self.loc + self.scale * ops.cast(standard, self.dtype)

    def _uniform(self, shape: Sequence[int]) -> Tensor:
        return open_uniform(self._extend_shape(shape), self.dtype)


class Normal(Distribution):
    """The normal distribution with mean `loc` and standard deviation `scale`. A complex `loc` makes it circular.

    With a scale of zero it can be sampled, but has no density.
    """

    def __init__(self, loc: Any, scale: Any, name: str | None = None) -> None:
        if loc.dtype.is_complex if isinstance(loc, Tensor) else np.iscomplexobj(loc):
            loc = loc if isinstance(loc, Tensor) else paddle.to_tensor(loc)
            real, imaginary, self.scale = parameters(loc.real(), loc.imag(), scale)
            self.loc = paddle.complex(real, imaginary)
        else:
            self.loc, self.scale = parameters(loc, scale)
        self.name, self.dtype = name or "Normal", self.loc.dtype
        self._parts = 2 if self.dtype.is_complex else 1
        self._require(self.scale, "scale", "be zero or more", "[]")
        super().__init__(self.loc.dims)

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        return self.scale.square()

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.loc + self.scale * paddle.randn(self._extend_shape(shape), self.dtype)

    def sample(self, shape: Sequence[int] = (), seed: int = 0) -> Tensor:
        """Draws without gradients. A `seed` other than zero gives the same ones on each call."""
        if not seed:
            return super().sample(shape)
        parts = ops.normal([self._parts, *self._extend_shape(shape)], self.scale.dtype, seeded_key(seed))
        standard = paddle.complex(parts[0], parts[1]) / math.sqrt(2) if self.dtype.is_complex else parts[0]
        return (self.loc + self.scale * ops.cast(standard, self.dtype)).detach()

    def _squared_gap(self, value: Any) -> Tensor:
        gap = (as_tensor(value, self.dtype) - self.loc) / self.scale
        return gap.real().square() + gap.imag().square() if self.dtype.is_complex else gap.square()

    def _log_normalizer(self) -> Tensor:
        """That of each real part."""
        self._require_positive(scale=self.scale)
        return self.scale.log() + math.log(math.tau / self._parts) / 2

    def log_prob(self, value: Tensor) -> Tensor:
        return (self._squared_gap(value) / 2 + self._log_normalizer()) * -self._parts

    def entropy(self) -> Tensor:
        return (self._log_normalizer() + 0.5) * self._parts

    def kl_divergence(self, other: Normal) -> Tensor:
        self._require_family(other, Normal)
        if self._parts != other._parts:
            raise ValueError("kl_divergence: one normal distribution is complex, and the other is real")
        other._require_positive(scale=other.scale)
        ratio = (self.scale / other.scale).square()
        return (ratio + other._squared_gap(self.loc) - 1 - ratio.log()) * (self._parts / 2)


class Uniform(Distribution):
    """The uniform distribution between `low` and `high`. If they are equal it can be sampled, but has no density."""

    def __init__(self, low: Any, high: Any, name: str | None = None) -> None:
        self.low, self.high = parameters(low, high)
        self.name, self.dtype = name or "Uniform", self.low.dtype
        self._require(self.high - self.low, "high - low", "be zero or more", "[]")
        super().__init__(self.low.dims)

    @property
    def mean(self) -> Tensor:
        return (self.low + self.high) / 2

    @property
    def variance(self) -> Tensor:
        return (self.high - self.low).square() / 12

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.low + (self.high - self.low) * paddle.rand(self._extend_shape(shape), self.dtype)

    def sample(self, shape: Sequence[int] = (), seed: int = 0) -> Tensor:
        """Draws without gradients. A `seed` other than zero gives the same ones on each call."""
        if not seed:
            return super().sample(shape)
        shares = paddle.uniform(self._extend_shape(shape), self.dtype, 0.0, 1.0, seed)
        return (self.low + (self.high - self.low) * shares).detach()

    def log_prob(self, value: Tensor) -> Tensor:
        value = as_tensor(value, self.dtype)
        return ((self.low < value) & (value < self.high)).astype(self.dtype).log() - self.entropy()

    def entropy(self) -> Tensor:
        self._require(width := self.high - self.low, "high - low", "be positive", "(]")
        return width.log()

    def kl_divergence(self, other: Uniform) -> Tensor:
        self._require_family(other, Uniform)
        sticks_out = (self.low < other.low) | (self.high > other.high)
        return ops.where(sticks_out, math.inf, other.entropy() - self.entropy())


class Laplace(_LocationScale):
    """The double exponential distribution about `loc`, whose mean distance from there is `scale`."""

    def __init__(self, loc: Any, scale: Any) -> None:
        super().__init__(loc, scale)

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        return 2 * self.scale.square()

    def _quantile(self, share: Tensor) -> Tensor:
        lower = share < 0.5
        tail = ops.log(2 * ops.where(lower, share, 1 - share))
        return self._placed(ops.where(lower, tail, -tail))

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self._quantile(self._uniform(shape))

    def log_prob(self, value: Tensor) -> Tensor:
        return -self._standardized(value).abs() - (2 * self.scale).log()

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of a value up to this one."""
        z = self._standardized(value)
        tail = ops.exp(ops.where(z < 0, z, -z)) / 2
        return ops.where(z < 0, tail, 1 - tail)

    def icdf(self, value: Tensor) -> Tensor:
        """The inverse of `cdf`."""
        return self._quantile(as_tensor(value, self.dtype))

    def entropy(self) -> Tensor:
        return 1 + (2 * self.scale).log()

    def kl_divergence(self, other: Laplace) -> Tensor:
        self._require_family(other, Laplace)
        gap, ratio = (self.loc - other.loc).abs(), self.scale / other.scale
        return ratio * ops.exp(-gap / self.scale) + gap / other.scale - ratio.log() - 1


class Cauchy(_LocationScale):
    """The Cauchy distribution with median `loc` and half-width `scale`. It has no moments."""

    @property
    def mean(self) -> Tensor:
        raise ValueError("a Cauchy distribution has no mean")

    @property
    def variance(self) -> Tensor:
        raise ValueError("a Cauchy distribution has no variance")

    def rsample(self, shape: Sequence[int] = (), name: str | None = None) -> Tensor:
        return self._placed(ops.tan(math.pi * (self._uniform(shape) - 0.5)))

    def sample(self, shape: Sequence[int] = (), name: str | None = None) -> Tensor:
        return super().sample(shape)

    def log_prob(self, value: Tensor) -> Tensor:
        return -self._standardized(value).square().log1p() - (math.pi * self.scale).log()

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of a value up to this one."""
        return ops.atan(self._standardized(value)) / math.pi + 0.5

    def entropy(self) -> Tensor:
        return (4 * math.pi * self.scale).log()

    def kl_divergence(self, other: Cauchy) -> Tensor:
        self._require_family(other, Cauchy)
        gap = (self.scale - other.scale).square() + (self.loc - other.loc).square()
        return ops.log1p(gap / (4 * self.scale * other.scale))


class Gumbel(_LocationScale):
    """The distribution of the largest of many draws, with mode `loc`."""

    def __init__(self, loc: Any, scale: Any) -> None:
        super().__init__(loc, scale)

    @property
    def mean(self) -> Tensor:
        return self.loc + self.scale * np.euler_gamma

    @property
    def variance(self) -> Tensor:
        return (math.pi * self.scale).square() / 6

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self._placed(-ops.log(-ops.log(self._uniform(shape))))

    def log_prob(self, value: Tensor) -> Tensor:
        z = self._standardized(value)
        return -z - ops.exp(-z) - self.scale.log()

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of a value up to this one."""
        return ops.exp(-ops.exp(-self._standardized(value)))

    def entropy(self) -> Tensor:
        return self.scale.log() + (1 + np.euler_gamma)


class StudentT(_LocationScale):
    """Student's t distribution with `df` degrees of freedom."""

    def __init__(self, df: Any, loc: Any, scale: Any, name: str | None = None) -> None:
        self.df, loc, scale = parameters(df, loc, scale)
        self._require_positive(df=self.df)
        super().__init__(loc, scale, name)

    @property
    def mean(self) -> Tensor:
        return ops.where(self.df > 1, self.loc, math.nan)

    @property
    def variance(self) -> Tensor:
        finite = self.scale.square() * self.df / ops.where(self.df > 2, self.df - 2, 1)
        return ops.where(self.df > 1, ops.where(self.df > 2, finite, math.inf), math.nan)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        dims, half = self._extend_shape(shape), ops.cast(self.df, dtypes.widened(self.dtype)) / 2
        return self._placed(ops.normal(dims, self.dtype) * ops.exp((half.log() - log_gamma_draws(half, dims)) / 2))

    def _log_normalizer(self) -> Tensor:
        df = wide(self.df)
        standard = lgamma(df / 2) - lgamma((df + 1) / 2) + (math.pi * df).log() / 2
        return ops.cast(standard, self.dtype) + self.scale.log()

    def log_prob(self, value: Tensor) -> Tensor:
        return (self.df + 1) / -2 * ops.log1p(self._standardized(value).square() / self.df) - self._log_normalizer()

    def entropy(self) -> Tensor:
        half = wide(self.df) / 2
        return ops.cast((half + 0.5) * (digamma(half + 0.5) - digamma(half)), self.dtype) + self._log_normalizer()
