"""Distributions of positive numbers, and of shares of one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import paddle
from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.ops import draws
from oarlock.ops.special import digamma, lgamma
from paddle.distribution._formulas import (
    as_tensor,
    clipped_probs,
    log_beta,
    log_gamma_draws,
    logit,
    open_uniform,
    parameters,
    supported,
    wide,
    xlog1py,
    xlogy,
)
from paddle.distribution.distribution import Distribution, ExponentialFamily


def _inside_unit(shares: Tensor) -> Tensor:
    """Draws that have rounded to 0 or 1 are moved off it, since the density there may be infinite."""
    limits = paddle.finfo(shares.dtype)
    return shares.clip(limits.tiny, 1 - limits.eps / 2)


class Exponential(ExponentialFamily):
    """The time until an event that happens at `rate`."""

    def __init__(self, rate: Any) -> None:
        (self.rate,) = parameters(rate)
        self.dtype = self.rate.dtype
        self._require_positive(rate=self.rate)
        super().__init__(self.rate.dims)

    @property
    def mean(self) -> Tensor:
        return 1 / self.rate

    @property
    def variance(self) -> Tensor:
        return 1 / self.rate.square()

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return ops.cast(-ops.log(open_uniform(self._extend_shape(shape), self.dtype)), self.dtype) / self.rate

    def log_prob(self, value: Tensor) -> Tensor:
        value = as_tensor(value, self.dtype)
        return supported(value < 0, self.rate.log() - self.rate * value)

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of a value up to this one."""
        return -ops.expm1(-self.rate * ops.relu(as_tensor(value, self.dtype)))

    def icdf(self, value: Tensor) -> Tensor:
        """The inverse of `cdf`."""
        return -ops.log1p(-as_tensor(value, self.dtype)) / self.rate

    def entropy(self) -> Tensor:
        return 1 - self.rate.log()

    def kl_divergence(self, other: Exponential) -> Tensor:
        self._require_family(other, Exponential)
        ratio = other.rate / self.rate
        return ratio - ratio.log() - 1


class Gamma(ExponentialFamily):
    """The gamma distribution of shape `concentration`, with a scale of `1 / rate`."""

    def __init__(self, concentration: Any, rate: Any) -> None:
        self.concentration, self.rate = parameters(concentration, rate)
        self.dtype = self.rate.dtype
        self._require_positive(concentration=self.concentration, rate=self.rate)
        super().__init__(self.rate.dims)

    @property
    def mean(self) -> Tensor:
        return self.concentration / self.rate

    @property
    def variance(self) -> Tensor:
        return self.concentration / self.rate.square()

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        standard = draws.standard_gamma(ops.broadcast_to(self.concentration, self._extend_shape(shape)))
        return (standard / self.rate).clip(min=paddle.finfo(self.dtype).tiny)

    def log_prob(self, value: Tensor) -> Tensor:
        shape, rate, value = wide(self.concentration), wide(self.rate), wide(value)
        x = ops.where(value < 0, 1, value)
        density = shape * rate.log() + xlogy(shape - 1, x) - rate * x - lgamma(shape)
        return ops.cast(supported(value < 0, density), self.dtype)

    def entropy(self) -> Tensor:
        shape = wide(self.concentration)
        return ops.cast(shape + lgamma(shape) + (1 - shape) * digamma(shape), self.dtype) - self.rate.log()

    def kl_divergence(self, other: Gamma) -> Tensor:
        self._require_family(other, Gamma)
        p, q, ratio = wide(self.concentration), wide(other.concentration), wide(other.rate) / wide(self.rate)
        return ops.cast((p - q) * digamma(p) - lgamma(p) + lgamma(q) - q * ratio.log() + p * (ratio - 1), self.dtype)


class Chi2(Gamma):
    """The sum of the squares of `df` standard normal draws."""

    def __init__(self, df: Any) -> None:
        (self.df,) = parameters(df)
        self._require_positive(df=self.df)
        super().__init__(self.df / 2, 0.5)


class Dirichlet(ExponentialFamily):
    """Shares that sum to one along the last axis, with means in proportion to `concentration`."""

    def __init__(self, concentration: Any) -> None:
        (self.concentration,) = parameters(concentration)
        if not self.concentration.ndim:
            raise ValueError("Dirichlet: concentration needs at least one axis")
        self.dtype = self.concentration.dtype
        self._require_positive(concentration=self.concentration)
        super().__init__(self.concentration.dims[:-1], self.concentration.dims[-1:])

    @property
    def mean(self) -> Tensor:
        return self.concentration / self.concentration.sum(-1, keepdim=True)

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.mean) / (self.concentration.sum(-1, keepdim=True) + 1)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        logarithms = log_gamma_draws(self.concentration, self._extend_shape(shape))
        return _inside_unit(ops.cast(paddle.nn.functional.softmax(logarithms), self.dtype))

    def _log_beta(self) -> Tensor:
        weights = wide(self.concentration)
        return lgamma(weights).sum(-1) - lgamma(weights.sum(-1))

    def _expected_log(self, powers: Tensor) -> Tensor:
        """The mean of `sum(powers * log(value))`."""
        weights = wide(self.concentration)
        return (powers * (digamma(weights) - digamma(weights.sum(-1, keepdim=True)))).sum(-1)

    def log_prob(self, value: Tensor) -> Tensor:
        value = wide(value)
        density = xlogy(wide(self.concentration) - 1, ops.where(value < 0, 1, value)).sum(-1) - self._log_beta()
        return ops.cast(supported((value < 0).any(-1), density), self.dtype)

    def entropy(self) -> Tensor:
        return ops.cast(self._log_beta() - self._expected_log(wide(self.concentration) - 1), self.dtype)

    def kl_divergence(self, other: Dirichlet) -> Tensor:
        self._require_family(other, Dirichlet)
        expected = self._expected_log(wide(self.concentration) - wide(other.concentration))
        return ops.cast(other._log_beta() - self._log_beta() + expected, self.dtype)


class Beta(ExponentialFamily):
    """A share between 0 and 1, with mean `alpha / (alpha + beta)`."""

    def __init__(self, alpha: Any, beta: Any) -> None:
        self.alpha, self.beta = parameters(alpha, beta)
        self.dtype = self.alpha.dtype
        self._require_positive(alpha=self.alpha, beta=self.beta)
        super().__init__(self.alpha.dims)

    @property
    def _pair(self) -> Dirichlet:
        return Dirichlet(paddle.stack([self.alpha, self.beta], -1))

    @property
    def mean(self) -> Tensor:
        return self.alpha / (self.alpha + self.beta)

    @property
    def variance(self) -> Tensor:
        total = self.alpha + self.beta
        return self.alpha * self.beta / (total.square() * (total + 1))

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        first, second = (log_gamma_draws(each, self._extend_shape(shape)) for each in (self.alpha, self.beta))
        return _inside_unit(ops.cast(ops.sigmoid(first - second), self.dtype))

    def log_prob(self, value: Tensor) -> Tensor:
        alpha, beta, value = wide(self.alpha), wide(self.beta), wide(value)
        x = ops.where(outside := (value < 0) | (value > 1), 0.5, value)
        density = xlogy(alpha - 1, x) + xlog1py(beta - 1, -x) - log_beta(alpha, beta)
        return ops.cast(supported(outside, density), self.dtype)

    def entropy(self) -> Tensor:
        return self._pair.entropy()

    def kl_divergence(self, other: Beta) -> Tensor:
        self._require_family(other, Beta)
        return self._pair.kl_divergence(other._pair)


class ContinuousBernoulli(Distribution):
    """A share `x` between 0 and 1, with a density in proportion to `probs ** x * (1 - probs) ** (1 - x)`.

    The formulas divide zero by zero at one half, so their series serve for `probs` between `lims`.
    """

    def __init__(self, probs: Any, lims: tuple[float, float] = (0.499, 0.501)) -> None:
        (given,) = parameters([probs] if isinstance(probs, int | float) else probs)
        self._require_probability(given)
        self.probs, self.lims, self.dtype = clipped_probs(given), lims, given.dtype
        super().__init__(given.dims)

    def _formula(self, exact: Callable[[Tensor], Tensor], series: Callable[[Tensor], Tensor]) -> Tensor:
        """A function of the logit, in float64."""
        near, t = (self.probs >= self.lims[0]) & (self.probs <= self.lims[1]), logit(wide(self.probs))
        return ops.where(near, series(t), exact(ops.where(near, 1, t)))

    def _log_normalizer(self) -> Tensor:
        return self._formula(lambda t: ops.log(ops.expm1(t) / t), lambda t: t / 2 + t**2 / 24 - t**4 / 2880)

    def _mean(self) -> Tensor:
        return self._formula(lambda t: -1 / ops.expm1(-t) - 1 / t, lambda t: 0.5 + t / 12 - t**3 / 720)

    def _log_density(self, x: Tensor) -> Tensor:
        return logit(wide(self.probs)) * x - self._log_normalizer()

    @property
    def mean(self) -> Tensor:
        return ops.cast(self._mean(), self.dtype)

    @property
    def variance(self) -> Tensor:
        variance = self._formula(lambda t: 1 / t**2 - 0.25 / ops.sinh(t / 2) ** 2, lambda t: 1 / 12 - t**2 / 240)
        return ops.cast(variance, self.dtype)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.icdf(ops.uniform(self._extend_shape(shape), self.dtype))

    def log_prob(self, value: Tensor) -> Tensor:
        value = wide(value)
        return ops.cast(supported((value < 0) | (value > 1), self._log_density(value)), self.dtype)

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of a value up to this one."""
        x = wide(value).clip(0, 1)
        share = self._formula(
            lambda t: ops.expm1(t * x) / ops.expm1(t), lambda t: x + t * x * (x - 1) * (0.5 + t * (2 * x - 1) / 12)
        )
        return ops.cast(share, self.dtype)

    def icdf(self, value: Tensor) -> Tensor:
        """The inverse of `cdf`."""
        u = wide(value)
        x = self._formula(
            lambda t: ops.log1p(u * ops.expm1(t)) / t, lambda t: u + t * u * (1 - u) * (0.5 + t * (1 - 2 * u) / 6)
        )
        return ops.cast(x, self.dtype)

    def entropy(self) -> Tensor:
        return ops.cast(-self._log_density(self._mean()), self.dtype)

    def kl_divergence(self, other: ContinuousBernoulli) -> Tensor:
        self._require_family(other, ContinuousBernoulli)
        mean = self._mean()
        return ops.cast(self._log_density(mean) - other._log_density(mean), self.dtype)
