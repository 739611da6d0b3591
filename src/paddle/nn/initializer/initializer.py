"""What all initializers share."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dtypes, rng
from oarlock.core.dims import Dims
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor


class Initializer:
    """Called with a tensor, overwrites its elements. A subclass defines `forward`, or `_values`."""

    _seed = 0

    def __call__(self, param: Tensor, block: Any = None) -> Any:
        return self.forward(param, block)

    def forward(self, param: Tensor, block: Any = None) -> Any:
        if not isinstance(param, Tensor):
            raise TypeError(f"{type(self).__name__} initializes a Tensor, not a {type(param).__name__}")
        values = self._values(param.dims, dtypes.widened(param.dtype).numpy)
        fresh = ops.constant(np.asarray(values).astype(param.dtype.numpy, order="C", copy=False))
        with grad_mode(False):
            (ops.write if fresh.dims == param.dims else ops.rebind)(param, fresh)

    def _values(self, dims: Dims, dtype: np.dtype) -> np.ndarray:
        """A new array. NumPy makes it, so that building a model compiles nothing."""
        raise NotImplementedError(f"{type(self).__name__} must define forward")

    def _uniform(self, dims: Dims, dtype: np.dtype, low: float, high: float) -> np.ndarray:
        return self._draw("random", dims, dtype, high - low, low)

    def _normal(self, dims: Dims, dtype: np.dtype, mean: float, std: float) -> np.ndarray:
        return self._draw("standard_normal", dims, dtype, std, mean)

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(self._seed or rng.default_generator.next_seed())

    def _draw(self, distribution: str, dims: Dims, dtype: np.dtype, scale: float, shift: float) -> np.ndarray:
        if dtype.kind not in "fc":
            raise TypeError(f"{type(self).__name__} draws floating-point numbers, not {dtype}")
        values = np.empty(dims, dtype)
        parts = values.reshape(-1).view(np.finfo(dtype).dtype)
        getattr(self._generator(), distribution)(dtype=parts.dtype, out=parts)
        parts *= float(scale)
        parts += float(shift)
        return values


def fans(dims: Dims) -> tuple[int, int]:
    """The inputs to one output and the outputs of one input: a matrix is [in, out], a filter [out, in, *window]."""
    if len(dims) < 3:
        return (dims[0], dims[-1]) if dims else (1, 1)
    window = math.prod(dims[2:])
    return dims[1] * window, dims[0] * window


_GAINS = {"tanh": 5 / 3, "relu": math.sqrt(2), "selu": 0.75, "sigmoid": 1, "linear": 1}
_GAINS |= {f"conv{rank}d{suffix}": 1 for rank in (1, 2, 3) for suffix in ("", "_transpose")}
_GAINS |= {f"conv_transpose{rank}d": 1 for rank in (1, 2, 3)}


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """The factor on the weights' spread that suits an activation. `param` is leaky_relu's slope."""
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if param is None else float(param)) ** 2))
    if nonlinearity not in _GAINS:
        raise ValueError(f"there is no gain for {nonlinearity!r}; choose from leaky_relu, {', '.join(_GAINS)}")
    return _GAINS[nonlinearity]
