"""The commonest probability distributions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import paddle
from oarlock.core.tensor import Tensor
from paddle._lazy import lazy_names
from paddle.nn.functional import log_softmax, softmax

__all__ = ["Categorical", "Distribution", "Normal", "Uniform", "kl_divergence"]
__getattr__ = lazy_names(__name__, {})

_LOG_ROOT_TAU = math.log(math.tau) / 2


def _parameters(*given: Any) -> list[Tensor]:
    """Real tensors of one shape."""
    tensors = [each if isinstance(each, Tensor) else paddle.to_tensor(each) for each in given]
    if any(each.dtype.is_complex for each in tensors):
        raise NotImplementedError("a distribution's parameters must be real")
    dtype = next((each.dtype for each in tensors if each.dtype.is_float), paddle.float32)
    return paddle.broadcast_tensors([each.astype(dtype) for each in tensors])


class Distribution:
    """A batch of distributions, each over values of `event_shape`. A subclass gives `rsample` and `log_prob`."""

    def __init__(self, batch_shape: Sequence[int] = (), event_shape: Sequence[int] = ()) -> None:
        self._batch_shape, self._event_shape = tuple(batch_shape), tuple(event_shape)

    @property
    def batch_shape(self) -> tuple[int, ...]:
        return self._batch_shape

    @property
    def event_shape(self) -> tuple[int, ...]:
        return self._event_shape

    def _extend_shape(self, sample_shape: Sequence[int]) -> list[int]:
        return [*sample_shape, *self._batch_shape, *self._event_shape]

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        """Draws through which gradients reach the parameters."""
        raise NotImplementedError(f"{type(self).__name__} has no rsample")

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        """Draws without gradients: `shape` of them from each distribution."""
        return self.rsample(shape).detach()

    def log_prob(self, value: Tensor) -> Tensor:
        """The logarithm of the density at `value`."""
        raise NotImplementedError(f"{type(self).__name__} has no log_prob")

    def prob(self, value: Tensor) -> Tensor:
        """The density at `value`."""
        return self.log_prob(value).exp()

    probs = prob

    def kl_divergence(self, other: Any) -> Tensor:
        """The Kullback-Leibler divergence from `other`, which is of the same class."""
        raise NotImplementedError(f"{type(self).__name__} has no kl_divergence")


class Normal(Distribution):
    """The normal distribution with mean `loc` and standard deviation `scale`."""

    def __init__(self, loc: Any, scale: Any, name: str | None = None) -> None:
        self.loc, self.scale = _parameters(loc, scale)
        self.name, self.dtype = name or "Normal", self.loc.dtype
        super().__init__(self.loc.shape)

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        return self.scale.square()

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.loc + self.scale * paddle.randn(self._extend_shape(shape), self.dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        return ((value.astype(self.dtype) - self.loc) / self.scale).square() / -2 - self.scale.log() - _LOG_ROOT_TAU

    def entropy(self) -> Tensor:
        return self.scale.log() + (0.5 + _LOG_ROOT_TAU)

    def kl_divergence(self, other: Normal) -> Tensor:
        ratio, gap = (self.scale / other.scale).square(), (self.loc - other.loc) / other.scale
        return (ratio + gap.square() - 1 - ratio.log()) / 2


class Uniform(Distribution):
    """The uniform distribution between `low` and `high`."""

    def __init__(self, low: Any, high: Any, name: str | None = None) -> None:
        self.low, self.high = _parameters(low, high)
        self.name, self.dtype = name or "Uniform", self.low.dtype
        super().__init__(self.low.shape)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.low + (self.high - self.low) * paddle.rand(self._extend_shape(shape), self.dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        value = value.astype(self.dtype)
        return ((self.low < value) & (value < self.high)).astype(self.dtype).log() - self.entropy()

    def entropy(self) -> Tensor:
        return (self.high - self.low).log()


class Categorical(Distribution):
    """A choice along the last axis.

    As in Paddle, `probs` and `log_prob` take `logits` as weights, while the other methods take their softmax.
    """

    def __init__(self, logits: Any, name: str | None = None) -> None:
        (self.logits,) = _parameters(logits)
        self.name, self.dtype = name or "Categorical", self.logits.dtype
        super().__init__(self.logits.shape[:-1])

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        rows = softmax(self.logits.detach()).reshape([-1, self.logits.shape[-1]])
        return paddle.multinomial(rows, math.prod(shape), True).T.reshape(self._extend_shape(shape))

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
        return self._expected(log_softmax(self.logits) - log_softmax(other.logits)).unsqueeze(-1)

    def _expected(self, values: Tensor) -> Tensor:
        shares = softmax(self.logits)
        return (shares * paddle.where(shares == 0, 0.0, values)).sum(-1)


def kl_divergence(p: Distribution, q: Distribution) -> Tensor:
    """The Kullback-Leibler divergence of `p` from `q`, which are of one class."""
    if not isinstance(q, type(p)) and not isinstance(p, type(q)):
        raise NotImplementedError(f"no divergence of a {type(p).__name__} from a {type(q).__name__} is known")
    return p.kl_divergence(q)
