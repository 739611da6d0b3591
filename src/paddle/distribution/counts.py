"""Distributions of choices and counts. Formulas that subtract large terms work in float64."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops import draws
from oarlock.ops.special import lgamma
from paddle.distribution._formulas import (
    as_tensor,
    clipped_probs,
    log_choose,
    logit,
    open_uniform,
    parameters,
    relative_entropy,
    supported,
    wide,
    xlog1py,
    xlogy,
)
from paddle.distribution.distribution import Distribution, ExponentialFamily
from paddle.nn.functional import log_sigmoid, log_softmax, softmax


def _likely_counts(mean: Tensor, variance: Tensor) -> Tensor:
    """Along a new first axis, the counts that hold all the probability that float64 can tell."""
    reach = 9 * variance.detach().sqrt() + 30
    steps = ops.iota(ops.as_dim(ops.cast(2 * reach.max() + 2, dtypes.int64)), dtypes.float64)
    return ops.relu(ops.floor(mean.detach() - reach)) + ops.reshape(steps, (-1, *[1] * mean.ndim))


def _expected(log_probs: Tensor, values: Tensor) -> Tensor:
    """The mean over the first axis, to which impossible counts add nothing."""
    return (log_probs.exp() * ops.where(log_probs == -math.inf, 0, values)).sum(0)


def _log_binomial(trials: Tensor, probs: Tensor, count: Tensor) -> Tensor:
    outside = (count < 0) | (count > trials) | ((probs == 0) & (count > 0)) | ((probs == 1) & (count < trials))
    count, probs = ops.where(outside, 0, count), ops.where(outside, 0.5, probs)
    return supported(outside, log_choose(trials, count) + xlogy(count, probs) + xlog1py(trials - count, -probs))


def _choices(weights: Tensor, count: Any) -> Tensor:
    """For each row of weights, that many indices."""
    return draws.multinomial(ops.reshape(weights.detach(), (-1, weights.dims[-1])), count, True)


class Bernoulli(ExponentialFamily):
    """1 with probability `probs`, and otherwise 0. Logarithms are taken a rounding error away from 0 and 1."""

    def __init__(self, probs: Any, name: str | None = None) -> None:
        (self.probs,) = parameters(probs)
        self.name, self.dtype = name or "Bernoulli", self.probs.dtype
        self._require_probability(self.probs)
        super().__init__(self.probs.dims)

    @property
    def logits(self) -> Tensor:
        """The logarithm of the odds."""
        return logit(clipped_probs(self.probs))

    @property
    def mean(self) -> Tensor:
        return self.probs

    @property
    def variance(self) -> Tensor:
        return self.probs * (1 - self.probs)

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        drawn = ops.uniform(self._extend_shape(shape), self.dtype)
        return ops.cast(drawn < ops.cast(self.probs, drawn.dtype), self.dtype)

    def rsample(self, shape: Sequence[int] = (), temperature: float = 1.0) -> Tensor:
        """Logits of relaxed draws: their sigmoid nears 0 or 1 as `temperature` falls."""
        if not temperature > 0:
            raise ValueError(f"Bernoulli: temperature must be positive, not {temperature}")
        noise = logit(open_uniform(self._extend_shape(shape), self.dtype))
        return (self.logits + ops.cast(noise, self.dtype)) / temperature

    def log_prob(self, value: Tensor) -> Tensor:
        value, logits = as_tensor(value, self.dtype), self.logits
        return supported((value < 0) | (value > 1), value * log_sigmoid(logits) + (1 - value) * log_sigmoid(-logits))

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of a value up to this one."""
        value = as_tensor(value, self.dtype)
        return ops.where(value < 0, 0, ops.where(value < 1, 1 - self.probs, 1))

    def entropy(self) -> Tensor:
        return -self.log_prob(self.probs)

    def kl_divergence(self, other: Bernoulli) -> Tensor:
        self._require_family(other, Bernoulli)
        return self.log_prob(self.probs) - other.log_prob(self.probs)


class Categorical(Distribution):
    """A choice along the last axis.

    As in Paddle, `probs` and `log_prob` take `logits` as weights, while the other methods take their softmax.
    """

    def __init__(self, logits: Any, name: str | None = None) -> None:
        (self.logits,) = parameters(logits)
        self.name, self.dtype = name or "Categorical", self.logits.dtype
        super().__init__(self.logits.dims[:-1])

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        count = math.prod(ops.as_dims(shape))
        return ops.reshape(_choices(softmax(self.logits.detach()), count).T, self._extend_shape(shape))

    def prob(self, value: Tensor) -> Tensor:
        shares = self.logits / self.logits.sum(-1, keepdim=True)
        if shares.ndim == 1 or value.ndim == 1:
            return shares[..., value]
        return paddle.take_along_axis(shares, value, -1)

    probs = prob

    def log_prob(self, value: Tensor) -> Tensor:
        return self.prob(value).log()

    def entropy(self) -> Tensor:
        return -self._expected(log_softmax(self.logits))

    def kl_divergence(self, other: Categorical) -> Tensor:
        self._require_family(other, Categorical)
        return self._expected(log_softmax(self.logits) - log_softmax(other.logits)).unsqueeze(-1)

    def _expected(self, values: Tensor) -> Tensor:
        shares = softmax(self.logits)
        return (shares * paddle.where(shares == 0, 0.0, values)).sum(-1)


class Geometric(Distribution):
    """The number of failures before a success, which has probability `probs` in each trial."""

    def __init__(self, probs: Any) -> None:
        (self.probs,) = parameters(probs)
        self.dtype = self.probs.dtype
        self._require(self.probs, "probs", "be above 0 and at most 1", "(]", high=1)
        super().__init__(self.probs.dims)

    @property
    def mean(self) -> Tensor:
        return (1 - self.probs) / self.probs

    @property
    def variance(self) -> Tensor:
        return (1 - self.probs) / self.probs.square()

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        """Whole numbers, so their gradient is zero."""
        drawn = ops.log(open_uniform(self._extend_shape(shape), self.dtype))
        return ops.floor(ops.cast(drawn, self.dtype) / ops.log1p(-self.probs))

    def log_prob(self, value: Tensor) -> Tensor:
        value = as_tensor(value, self.dtype)
        return supported(value < 0, xlog1py(value, -self.probs) + self.probs.log())

    def log_pmf(self, k: Any) -> Tensor:
        """The logarithm of the probability of `k` failures."""
        return self.log_prob(k)

    def pmf(self, k: Any) -> Tensor:
        """The probability of `k` failures."""
        return self.prob(k)

    def cdf(self, k: Any) -> Tensor:
        """The probability of at most `k` failures."""
        return -ops.expm1(xlog1py(ops.relu(ops.floor(as_tensor(k, self.dtype)) + 1), -self.probs))

    def entropy(self) -> Tensor:
        return -self.log_prob(self.mean)

    def kl_divergence(self, other: Geometric) -> Tensor:
        self._require_family(other, Geometric)
        return self.log_prob(self.mean) - other.log_prob(self.mean)


class Binomial(Distribution):
    """The number of successes in `total_count` trials of probability `probs`."""

    def __init__(self, total_count: Any, probs: Any) -> None:
        self.total_count, self.probs = parameters(total_count, probs)
        self.dtype = self.probs.dtype
        self._require(self.total_count, "total_count", "be zero or more", "[)")
        self._require(self.total_count % 1, "the fraction of total_count", "be 0", "[]", high=0)
        self._require_probability(self.probs)
        super().__init__(self.probs.dims)

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        trials, probs = (ops.broadcast_to(each, self._extend_shape(shape)) for each in (self.total_count, self.probs))
        return ops.cast(paddle.binomial(trials, probs), self.dtype)

    def _log_pmf(self, count: Tensor) -> Tensor:
        return _log_binomial(wide(self.total_count), wide(self.probs), count)

    def log_prob(self, value: Tensor) -> Tensor:
        return ops.cast(self._log_pmf(wide(value)), self.dtype)

    def entropy(self) -> Tensor:
        log_probs = self._log_pmf(_likely_counts(wide(self.mean), wide(self.variance)))
        return ops.cast(-_expected(log_probs, log_probs), self.dtype)

    def kl_divergence(self, other: Binomial) -> Tensor:
        self._require_family(other, Binomial)
        counts = _likely_counts(paddle.broadcast_tensors([wide(self.mean), wide(other.probs)])[0], wide(self.variance))
        log_probs = self._log_pmf(counts)
        gaps = log_probs - other._log_pmf(counts)
        is_infinite = (gaps == math.inf).any(0) | ((self.total_count > other.total_count) & (self.probs > 0))
        return ops.cast(ops.where(is_infinite, math.inf, _expected(log_probs, gaps)), self.dtype)


class Multinomial(Distribution):
    """How often each class comes up in `total_count` choices. `probs` holds weights along its last axis."""

    def __init__(self, total_count: int, probs: Any) -> None:
        (weights,) = parameters(probs)
        if not isinstance(total_count, int) or total_count < 1 or not weights.ndim:
            raise ValueError("Multinomial: total_count must be a positive integer, and probs needs at least one axis")
        self._require(weights, "probs", "be finite, and zero or more", "[)")
        self._require(total := weights.sum(-1, keepdim=True), "the sum of probs", "be positive", "(]")
        self.total_count, self.probs, self.dtype = total_count, weights / total, weights.dtype
        super().__init__(weights.dims[:-1], weights.dims[-1:])

    @property
    def mean(self) -> Tensor:
        return self.total_count * self.probs

    @property
    def variance(self) -> Tensor:
        return self.mean * (1 - self.probs)

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        dims = self._extend_shape(shape)
        chosen = _choices(ops.broadcast_to(self.probs, dims), self.total_count)
        counts = paddle.zeros([chosen.dims[0], dims[-1]], "int64")
        counts = paddle.put_along_axis(counts, chosen, paddle.ones_like(chosen), 1, "add", broadcast=False)
        return ops.cast(ops.reshape(counts, dims), self.dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        counts = wide(value)
        terms = xlogy(ops.relu(counts), wide(self.probs)) - lgamma(ops.relu(counts) + 1)
        return ops.cast(supported((counts < 0).any(-1), lgamma(counts.sum(-1) + 1) + terms.sum(-1)), self.dtype)

    def entropy(self) -> Tensor:
        probs = wide(self.probs)
        mean = self.total_count * probs
        counts = _likely_counts(mean, mean * (1 - probs))
        orders = _expected(_log_binomial(wide(self.total_count), probs, counts), lgamma(counts + 1))
        return ops.cast((orders - xlogy(mean, probs)).sum(-1) - math.lgamma(self.total_count + 1), self.dtype)


class Poisson(Distribution):
    """The number of independent events in a time that holds `rate` of them on average."""

    def __init__(self, rate: Any) -> None:
        (self.rate,) = parameters([rate] if isinstance(rate, int | float) else rate)
        self.dtype = self.rate.dtype
        self._require(self.rate, "rate", "be finite, and zero or more", "[)")
        super().__init__(self.rate.dims)

    @property
    def mean(self) -> Tensor:
        return self.rate

    @property
    def variance(self) -> Tensor:
        return self.rate

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        return draws.poisson(ops.broadcast_to(self.rate, self._extend_shape(shape)))

    def _log_pmf(self, count: Tensor) -> Tensor:
        outside = (count < 0) | ((self.rate == 0) & (count > 0))
        count, rate = ops.where(outside, 0, count), wide(self.rate)
        return supported(outside, xlogy(count, rate) - rate - lgamma(count + 1))

    def log_prob(self, value: Tensor) -> Tensor:
        return ops.cast(self._log_pmf(wide(value)), self.dtype)

    def entropy(self) -> Tensor:
        log_probs = self._log_pmf(_likely_counts(wide(self.rate), wide(self.rate)))
        return ops.cast(-_expected(log_probs, log_probs), self.dtype)

    def kl_divergence(self, other: Poisson) -> Tensor:
        self._require_family(other, Poisson)
        p, q = wide(self.rate), wide(other.rate)
        return ops.cast(relative_entropy(p, q) - p + q, self.dtype)
