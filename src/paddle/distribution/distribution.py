"""The base classes, and the choice of a formula for a divergence."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import paddle
from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.ops.checks import require_within
from paddle.distribution._formulas import sum_last

Divergence = Callable[[Any, Any], Tensor]
Function = TypeVar("Function", bound=Divergence)

_DIVERGENCES: dict[tuple[type, type], Divergence] = {}


class Distribution:
    """A batch of distributions, each over values of `event_shape`. A subclass gives `rsample` and `log_prob`."""

    def __init__(self, batch_shape: Sequence[Any] = (), event_shape: Sequence[Any] = ()) -> None:
        self._batch_shape, self._event_shape = tuple(batch_shape), tuple(event_shape)

    @property
    def batch_shape(self) -> tuple[int, ...]:
        """The shape of the batch of distributions."""
        return self._batch_shape

    @property
    def event_shape(self) -> tuple[int, ...]:
        """The shape of one value."""
        return self._event_shape

    @property
    def mean(self) -> Tensor:
        """The expected value."""
        raise NotImplementedError(f"{type(self).__name__} has no mean")

    @property
    def variance(self) -> Tensor:
        """The variance of each element."""
        raise NotImplementedError(f"{type(self).__name__} has no variance")

    @property
    def stddev(self) -> Tensor:
        """The standard deviation of each element."""
        return self.variance.sqrt()

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        """Draws through which gradients reach the parameters."""
        raise NotImplementedError(f"{type(self).__name__} has no rsample")

    def sample(self, shape: Sequence[int] = ()) -> Tensor:
        """Draws without gradients: `shape` of them from each distribution."""
        return self.rsample(shape).detach()

    def log_prob(self, value: Tensor) -> Tensor:
        """The logarithm of the density at `value`, or -inf outside the support."""
        raise NotImplementedError(f"{type(self).__name__} has no log_prob")

    def prob(self, value: Tensor) -> Tensor:
        """The density at `value`."""
        return self.log_prob(value).exp()

    probs: Any = prob  # some families keep a parameter under this name

    def entropy(self) -> Tensor:
        """The entropy, in nats."""
        raise NotImplementedError(f"{type(self).__name__} has no entropy")

    def kl_divergence(self, other: Any) -> Tensor:
        """The Kullback-Leibler divergence of this distribution from `other`."""
        return kl_divergence(self, other)

    def _extend_shape(self, sample_shape: Sequence[int]) -> list[Any]:
        return [*ops.as_dims(sample_shape), *self._batch_shape, *self._event_shape]

    def _require_positive(self, **named: Tensor) -> None:
        for name, x in named.items():
            self._require(x, name, "be positive", "(]")

    def _require_probability(self, probs: Tensor) -> None:
        self._require(probs, "probs", "lie between 0 and 1", "[]", high=1)

    def _require(self, x: Tensor, name: str, rule: str, ends: str, high: float = math.inf) -> None:
        require_within(x, low=0, high=high, ends=ends, message=f"{type(self).__name__}: {name} must {rule}")

    def _require_family(self, other: Any, family: type) -> None:
        if not isinstance(other, family):
            raise TypeError(f"{family.__name__}.kl_divergence needs a {family.__name__}, not a {type(other).__name__}")


class ExponentialFamily(Distribution):
    """A subclass that gives its natural parameters and its log normaliser gets an entropy and a divergence."""

    @property
    def _natural_parameters(self) -> tuple[Tensor, ...]:
        raise NotImplementedError(f"{type(self).__name__} has no natural parameters")

    def _log_normalizer(self, *natural: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} has no log normaliser")

    @property
    def _mean_carrier_measure(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no mean carrier measure")

    def _tangent(self, at: Sequence[Any]) -> Tensor:
        """The log normaliser's tangent plane at this distribution, evaluated at other natural parameters."""
        natural = [each.clone() for each in self._natural_parameters]
        keeps_graph = any(each.tracked for each in natural)
        with paddle.enable_grad():
            for each in natural:
                each.stop_gradient = False
            normalizer = self._log_normalizer(*natural)
            slopes = paddle.grad(normalizer.sum(), natural, create_graph=keeps_graph)
        if not keeps_graph:
            normalizer, natural = normalizer.detach(), [each.detach() for each in natural]
        for there, here, slope in zip(at, natural, slopes):
            normalizer = normalizer + sum_last((there - here) * slope, here.ndim - len(self.batch_shape))
        return normalizer

    def entropy(self) -> Tensor:
        return self._tangent([0] * len(self._natural_parameters)) - self._mean_carrier_measure

    def kl_divergence(self, other: Any) -> Tensor:
        if type(other) is not type(self):
            raise _unknown_divergence(self, other)
        natural = other._natural_parameters
        return other._log_normalizer(*natural) - self._tangent(natural)


def _unknown_divergence(p: Any, q: Any) -> NotImplementedError:
    return NotImplementedError(
        f"no divergence of a {type(p).__name__} from a {type(q).__name__} is known; add one with register_kl"
    )


def register_kl(cls_p: type[Distribution], cls_q: type[Distribution]) -> Callable[[Function], Function]:
    """A decorator that makes a function of `p` and `q` the divergence for these classes and their subclasses."""
    if not (issubclass(cls_p, Distribution) and issubclass(cls_q, Distribution)):
        raise TypeError("register_kl takes two subclasses of Distribution")

    def register(function: Function) -> Function:
        _DIVERGENCES[cls_p, cls_q] = function
        return function

    return register


def kl_divergence(p: Distribution, q: Distribution) -> Tensor:
    """The Kullback-Leibler divergence of `p` from `q`, by the formula for their nearest classes.

    A class's own `kl_divergence` method is the formula for two of its kind.
    """
    for first in type(p).__mro__:
        for second in type(q).__mro__:
            if (first, second) in _DIVERGENCES:
                return _DIVERGENCES[first, second](p, q)
            has_formula = first is second and first is not Distribution and "kl_divergence" in vars(first)
            if has_formula and (first is not ExponentialFamily or type(p) is type(q)):
                return p.kl_divergence(q)
    raise _unknown_divergence(p, q)
