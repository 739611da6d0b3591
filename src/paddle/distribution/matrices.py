"""Distributions whose parameters or values are matrices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import paddle
from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.spec import broadcast_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.special import lgamma
from paddle._arguments import checked_choice
from paddle.distribution._formulas import as_tensor, parameters, wide
from paddle.distribution.distribution import Distribution
from paddle.distribution.positive import Beta


def _diagonal(matrices: Tensor) -> Tensor:
    return matrices.diagonal(0, -2, -1)


def _inverse_of_lower(factor: Tensor) -> Tensor:
    identity = ops.broadcast_to(paddle.eye(factor.dims[-1], dtype=factor.dtype), factor.dims)
    return paddle.linalg.triangular_solve(factor, identity, upper=False)


def _applied(matrices: Tensor, vectors: Tensor) -> Tensor:
    return (vectors.unsqueeze(-2) @ matrices.mT).squeeze(-2)


class MultivariateNormal(Distribution):
    """Normal vectors with mean `loc`. Give their covariance, or its inverse, or its lower Cholesky factor."""

    def __init__(
        self, loc: Any, covariance_matrix: Any = None, precision_matrix: Any = None, scale_tril: Any = None
    ) -> None:
        forms = {"covariance_matrix": covariance_matrix, "precision_matrix": precision_matrix, "scale_tril": scale_tril}
        given = [name for name, form in forms.items() if form is not None]
        if len(given) != 1:
            raise ValueError(f"MultivariateNormal needs exactly one of {', '.join(forms)}")
        (name,), (loc,) = given, parameters(loc)
        loc, matrix = loc if loc.ndim else loc.unsqueeze(0), as_tensor(forms[name], loc.dtype)
        size = loc.dims[-1]
        if matrix.ndim < 2 or any(sym.differ(each, size) for each in matrix.dims[-2:]):
            raise ValueError(f"MultivariateNormal: {name} must hold {size} by {size} matrices, not {matrix.spec}")
        batch = broadcast_dims(loc.dims[:-1], matrix.dims[:-2])
        self.loc, self.dtype = ops.broadcast_to(loc, (*batch, size)), loc.dtype
        self._factor = self._lower_factor(name, matrix)
        self.covariance_matrix, self.precision_matrix, self.scale_tril = (
            ops.broadcast_to(matrix, (*batch, size, size)) if each == name else None for each in forms
        )
        super().__init__(batch, (size,))

    def _lower_factor(self, name: str, matrix: Tensor) -> Tensor:
        diagonal = _diagonal(matrix.detach())
        self._require(diagonal, f"the diagonal of {name}", "be positive", "(]")
        if name == "scale_tril":
            self._require(matrix.triu(1), "scale_tril above its diagonal", "be 0", "[]", high=0)
            return matrix.tril()
        skew = (matrix - matrix.mT).abs() / (diagonal.unsqueeze(-1) * diagonal.unsqueeze(-2)).sqrt()
        self._require(skew, f"{name} must be symmetric: its relative asymmetry", "be below 0.001", "[]", high=1e-3)
        if name == "covariance_matrix":
            return paddle.linalg.cholesky(matrix)
        return _inverse_of_lower(paddle.linalg.cholesky(matrix.flip([-2, -1])).flip([-2, -1]).mT)

    @property
    def mean(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Tensor:
        return ops.broadcast_to(self._factor.square().sum(-1), self.loc.dims)

    def _half_log_det(self) -> Tensor:
        return _diagonal(self._factor).log().sum(-1)

    def _log_normalizer(self) -> Tensor:
        return self._half_log_det() + ops.scalar(self.loc.dims[-1], self.dtype) * (math.log(math.tau) / 2)

    def rsample(self, shape: Sequence[int] = ()) -> Tensor:
        return self.loc + _applied(self._factor, paddle.randn(self._extend_shape(shape), self.dtype))

    def log_prob(self, value: Tensor) -> Tensor:
        whitened = _applied(_inverse_of_lower(self._factor), as_tensor(value, self.dtype) - self.loc)
        return whitened.square().sum(-1) / -2 - self._log_normalizer()

    def entropy(self) -> Tensor:
        entropy = self._log_normalizer() + ops.scalar(self.loc.dims[-1], self.dtype) / 2
        return ops.broadcast_to(entropy, self.batch_shape).clone()

    def kl_divergence(self, other: MultivariateNormal) -> Tensor:
        self._require_family(other, MultivariateNormal)
        inverse = _inverse_of_lower(other._factor)
        terms = (inverse @ self._factor).square().sum(-1) + _applied(inverse, self.loc - other.loc).square() - 1
        return terms.sum(-1) / 2 + other._half_log_det() - self._half_log_det()


class LKJCholesky(Distribution):
    """Lower Cholesky factors of correlation matrices, whose density follows `det ** (concentration - 1)`.

    `sample_method` is "onion" or "cvine". Both draw from the same distribution.
    """

    def __init__(self, dim: int = 2, concentration: Any = 1.0, sample_method: str = "onion") -> None:
        if not isinstance(dim, int):
            raise TypeError(f"LKJCholesky: dim must be an integer, not a {type(dim).__name__}")
        if dim < 2:
            raise ValueError(f"LKJCholesky: dim must be at least 2, not {dim}")
        (self.concentration,) = parameters(concentration)
        self.dim, self.dtype = dim, self.concentration.dtype
        self.sample_method = checked_choice("LKJCholesky", "sample_method", sample_method, ("onion", "cvine"))
        self._require_positive(concentration=self.concentration)
        super().__init__(self.concentration.dims, (dim, dim))

    def _levels(self) -> tuple[Tensor, Tensor]:
        """For each row but the first, half its number, and the concentration that remains there."""
        halves = paddle.arange(1, self.dim, dtype=self.dtype) / 2
        return halves, self.concentration.unsqueeze(-1) + (self.dim - 1) / 2 - halves

    def _onion(self, shape: Sequence[int]) -> Tensor:
        """Each row left of the diagonal is a random direction, with a beta draw as its squared length."""
        squares = Beta(*self._levels()).sample(shape)
        rows = paddle.randn([*squares.dims, self.dim], self.dtype).tril()
        rows = rows * (squares / rows.square().sum(-1)).sqrt().unsqueeze(-1)
        batch = ((0, 0),) * (squares.ndim - 1)
        diagonal = ops.pad((1 - squares).sqrt(), (*batch, (1, 0)), 1)
        return ops.pad(rows, (*batch, (1, 0), (0, 0))) + paddle.diag_embed(diagonal)

    def _cvine(self, shape: Sequence[int]) -> Tensor:
        """Each element is a partial correlation, scaled by the length that its row has left."""
        levels = self._levels()[1]
        levels = ops.broadcast_to(levels.unsqueeze(-2), (*self.batch_shape, self.dim, self.dim - 1))
        shares = Beta(levels, levels).sample(shape)
        batch = ((0, 0),) * (shares.ndim - 1)
        below = paddle.ones([self.dim, self.dim - 1], "bool").tril(-1)
        left = ops.pad(ops.where(below, 2 * (shares * (1 - shares)).sqrt(), 1).cumprod(-1), (*batch, (1, 0)), 1)
        partial = ops.pad(ops.where(below, 2 * shares - 1, 0), (*batch, (0, 1)))
        return (partial + paddle.eye(self.dim, dtype=self.dtype)) * left

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self._onion(sample_shape) if self.sample_method == "onion" else self._cvine(sample_shape)

    def log_prob(self, value: Tensor) -> Tensor:
        halves, levels = map(wide, self._levels())
        rows = 2 * (levels - 1) * _diagonal(wide(value))[..., 1:].log()
        normalizers = halves * math.log(math.pi) + lgamma(levels) - lgamma(levels + halves)
        return ops.cast((rows - normalizers).sum(-1), self.dtype)
