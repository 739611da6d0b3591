"""Probability distributions, their divergences, and transforms of them."""

from paddle._lazy import lazy_names
from paddle.distribution import constraint, transform, variable
from paddle.distribution.counts import Bernoulli, Binomial, Categorical, Geometric, Multinomial, Poisson
from paddle.distribution.derived import Independent, LogNormal, TransformedDistribution
from paddle.distribution.distribution import Distribution, ExponentialFamily, kl_divergence, register_kl
from paddle.distribution.location_scale import Cauchy, Gumbel, Laplace, Normal, StudentT, Uniform
from paddle.distribution.matrices import LKJCholesky, MultivariateNormal
from paddle.distribution.positive import Beta, Chi2, ContinuousBernoulli, Dirichlet, Exponential, Gamma
from paddle.distribution.transform import (
    AbsTransform,
    AffineTransform,
    ChainTransform,
    ExpTransform,
    IndependentTransform,
    PowerTransform,
    ReshapeTransform,
    SigmoidTransform,
    SoftmaxTransform,
    StackTransform,
    StickBreakingTransform,
    TanhTransform,
    Transform,
)

__all__ = [
    "AbsTransform",
    "AffineTransform",
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Cauchy",
    "ChainTransform",
    "Chi2",
    "ContinuousBernoulli",
    "Dirichlet",
    "Distribution",
    "ExpTransform",
    "Exponential",
    "ExponentialFamily",
    "Gamma",
    "Geometric",
    "Gumbel",
    "Independent",
    "IndependentTransform",
    "LKJCholesky",
    "Laplace",
    "LogNormal",
    "Multinomial",
    "MultivariateNormal",
    "Normal",
    "Poisson",
    "PowerTransform",
    "ReshapeTransform",
    "SigmoidTransform",
    "SoftmaxTransform",
    "StackTransform",
    "StickBreakingTransform",
    "StudentT",
    "TanhTransform",
    "Transform",
    "TransformedDistribution",
    "Uniform",
    "kl_divergence",
    "register_kl",
]
__getattr__ = lazy_names(__name__, {})
