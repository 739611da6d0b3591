"""Initializers as functions that fill a tensor in place and return it."""

from __future__ import annotations

import numpy as np

from oarlock.core.tensor import Tensor
from paddle.nn import initializer as by
from paddle.nn.initializer import calculate_gain as calculate_gain


def _filled(tensor: Tensor, initializer: by.Initializer) -> Tensor:
    initializer(tensor)
    return tensor


def constant_(tensor: Tensor, val: float) -> Tensor:
    """Fill with `val`."""
    return _filled(tensor, by.Constant(val))


def ones_(tensor: Tensor) -> Tensor:
    """Fill with ones."""
    return constant_(tensor, 1)


def zeros_(tensor: Tensor) -> Tensor:
    """Fill with zeros."""
    return constant_(tensor, 0)


def eye_(tensor: Tensor) -> Tensor:
    """Make a matrix the identity."""
    if tensor.ndim != 2:
        raise AssertionError(f"eye_ needs a matrix, not a {tensor.spec} tensor")
    return _filled(tensor, by.Assign(np.eye(*tensor.dims)))


def dirac_(tensor: Tensor, groups: int = 1) -> Tensor:
    """Fill as `Dirac` does."""
    return _filled(tensor, by.Dirac(groups))


def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0) -> Tensor:
    """Fill as `Uniform` does."""
    return _filled(tensor, by.Uniform(a, b))


def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0) -> Tensor:
    """Fill as `Normal` does."""
    return _filled(tensor, by.Normal(mean, std))


def trunc_normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0, a: float = -2.0, b: float = 2.0) -> Tensor:
    """Fill as `TruncatedNormal` does."""
    return _filled(tensor, by.TruncatedNormal(mean, std, a, b))


def orthogonal_(tensor: Tensor, gain: float = 1) -> Tensor:
    """Fill as `Orthogonal` does."""
    return _filled(tensor, by.Orthogonal(gain))


def kaiming_normal_(tensor: Tensor, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> Tensor:
    """Fill as `KaimingNormal` does."""
    return _filled(tensor, by.KaimingNormal(None, a, nonlinearity, mode))


def kaiming_uniform_(tensor: Tensor, a: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> Tensor:
    """Fill as `KaimingUniform` does."""
    return _filled(tensor, by.KaimingUniform(None, a, nonlinearity, mode))


def xavier_normal_(
    tensor: Tensor, gain: float = 1.0, fan_in: float | None = None, fan_out: float | None = None
) -> Tensor:
    """Fill as `XavierNormal` does."""
    return _filled(tensor, by.XavierNormal(fan_in, fan_out, gain))


def xavier_uniform_(
    tensor: Tensor, gain: float = 1.0, fan_in: float | None = None, fan_out: float | None = None
) -> Tensor:
    """Fill as `XavierUniform` does."""
    return _filled(tensor, by.XavierUniform(fan_in, fan_out, gain))
