"""Distributions that are made from others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core.tensor import Tensor
from paddle.distribution._formulas import as_tensor, sum_last, supported
from paddle.distribution.distribution import Distribution, kl_divergence
from paddle.distribution.location_scale import Normal
from paddle.distribution.transform import ChainTransform, ExpTransform, Transform


def _checked_base(user: str, base: Any) -> Distribution:
    if not isinstance(base, Distribution):
        raise TypeError(f"{user}: base must be a Distribution, not a {type(base).__name__}")
    return base


class Independent(Distribution):
    """`base`, with the last `reinterpreted_batch_rank` axes of its batch counted as one value."""

    def __init__(self, base: Distribution, reinterpreted_batch_rank: int) -> None:
        self._base, self._rank = _checked_base("Independent", base), reinterpreted_batch_rank
        batch = base.batch_shape
        if not 0 < self._rank <= len(batch):
            raise ValueError(f"Independent: reinterpreted_batch_rank must be from 1 to {len(batch)}, not {self._rank}")
        super().__init__(batch[: -self._rank], batch[-self._rank :] + base.event_shape)

    @property
    def mean(self) -> Tensor:
        return self._base.mean

    @property
    def variance(self) -> Tensor:
        return self._base.variance

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        return self._base.sample(shape)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self._base.rsample(shape)

    def log_prob(self, value: Tensor) -> Tensor:
        return sum_last(self._base.log_prob(value), self._rank)

    def entropy(self) -> Tensor:
        return sum_last(self._base.entropy(), self._rank)

    def kl_divergence(self, other: Independent) -> Tensor:
        self._require_family(other, Independent)
        if self._rank != other._rank:
            raise ValueError(f"kl_divergence: one distribution joins {self._rank} axes, and the other {other._rank}")
        divergence = kl_divergence(self._base, other._base)
        kept = max(len(self.batch_shape), len(other.batch_shape))
        return sum_last(divergence, divergence.ndim - kept)


class TransformedDistribution(Distribution):
    """The distribution of `base`'s values after `transforms`, in their order."""

    def __init__(self, base: Distribution, transforms: Sequence[Transform]) -> None:
        self._base, self._chain = _checked_base("TransformedDistribution", base), ChainTransform(transforms)
        self._transforms, given = transforms, base.batch_shape + base.event_shape
        taken, made = self._chain._domain.event_rank, self._chain._codomain.event_rank
        if len(given) < taken:
            raise ValueError(f"TransformedDistribution: the transforms need {taken} axes, but base has {len(given)}")
        shape = self._chain.forward_shape(given)
        count = len(shape) - made - max(len(base.event_shape) - taken, 0)
        # Where a transform broadcasts to a larger batch, each member of it needs draws of its own.
        self._drawn = self._chain.inverse_shape(shape)
        super().__init__(shape[:count], shape[count:])

    def _draws(self, draw: Any, shape: Sequence[int]) -> Tensor:
        given = self._base.batch_shape + self._base.event_shape
        return self._chain.forward(draw([*ops.as_dims(shape), *self._drawn[: len(self._drawn) - len(given)]]))

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        return self._draws(self._base.sample, shape).detach()

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self._draws(self._base.rsample, shape)

    def log_prob(self, value: Tensor) -> Tensor:
        rank = len(self.event_shape)
        stretch: Any = 0
        for each in reversed(self._transforms):
            value = each.inverse(value)
            rank += each._domain.event_rank - each._codomain.event_rank
            stretch = stretch + each._log_det_of_events(value, rank)
        return sum_last(self._base.log_prob(value), rank - len(self._base.event_shape)) - stretch


class LogNormal(TransformedDistribution):
    """Numbers whose logarithm is normal, with mean `loc` and standard deviation `scale`."""

    def __init__(self, loc: Any, scale: Any) -> None:
        normal = Normal(loc, scale)
        self.loc, self.scale = normal.loc, normal.scale
        self._require_positive(scale=self.scale)
        super().__init__(normal, [ExpTransform()])

    @property
    def mean(self) -> Tensor:
        return ops.exp(self.loc + self.scale.square() / 2)

    @property
    def variance(self) -> Tensor:
        return ops.expm1(self.scale.square()) * self.mean.square()

    def log_prob(self, value: Tensor) -> Tensor:
        value = as_tensor(value, self.loc.dtype)
        return supported(value <= 0, super().log_prob(ops.where(value <= 0, 1, value)))

    def entropy(self) -> Tensor:
        return self._base.entropy() + self.loc

    def kl_divergence(self, other: LogNormal) -> Tensor:
        self._require_family(other, LogNormal)
        return self._base.kl_divergence(other._base)
