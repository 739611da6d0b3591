"""The windows that have PyTorch's names. A periodic one is the symmetric window of one more point, less its last."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import paddle
from oarlock.core.tensor import Tensor
from paddle._arguments import ArgumentError, checked_choice
from paddle.tensor.attribute import dtype_or


def _window(
    formula: Callable[[int], np.ndarray], length: int, periodic: bool, dtype: Any, layout: Any, device: Any, grad: bool
) -> Tensor:
    checked_choice("window", "layout", layout, (None, "strided"))
    if length < 0 or not dtype_or(dtype).is_float:
        raise ArgumentError(f"a window needs a length from 0 up and a float type, not {length} and {dtype}")
    values = formula(length + bool(periodic))[:length] if length > 1 else np.ones(length)
    return paddle.to_tensor(values, dtype_or(dtype), device, stop_gradient=not grad)


def bartlett_window(
    window_length: int,
    periodic: bool = True,
    *,
    dtype: Any = "float32",
    layout: Any = None,
    device: Any = None,
    pin_memory: bool = False,
    requires_grad: bool = False,
) -> Tensor:
    """A triangle."""
    return _window(np.bartlett, window_length, periodic, dtype, layout, device, requires_grad)


def blackman_window(
    window_length: int,
    periodic: bool = True,
    *,
    dtype: Any = "float32",
    layout: Any = None,
    device: Any = None,
    pin_memory: bool = False,
    requires_grad: bool = False,
) -> Tensor:
    """Blackman's sum of three cosines."""
    return _window(np.blackman, window_length, periodic, dtype, layout, device, requires_grad)


def hamming_window(
    window_length: int,
    periodic: bool = True,
    alpha: float = 0.54,
    beta: float = 0.46,
    *,
    dtype: Any = "float32",
    layout: Any = None,
    device: Any = None,
    pin_memory: bool = False,
    requires_grad: bool = False,
) -> Tensor:
    """`alpha - beta * cos(angle)`, over one turn."""
    return _window(
        lambda n: alpha - beta * np.cos(np.linspace(0, 2 * np.pi, n)),
        window_length,
        periodic,
        dtype,
        layout,
        device,
        requires_grad,
    )


def hann_window(
    window_length: int,
    periodic: bool = True,
    *,
    dtype: Any = "float32",
    layout: Any = None,
    device: Any = None,
    pin_memory: bool = False,
    requires_grad: bool = False,
) -> Tensor:
    """A raised cosine."""
    return _window(np.hanning, window_length, periodic, dtype, layout, device, requires_grad)


def kaiser_window(
    window_length: int,
    periodic: bool = True,
    beta: float = 12.0,
    *,
    dtype: Any = "float32",
    layout: Any = None,
    device: Any = None,
    pin_memory: bool = False,
    requires_grad: bool = False,
) -> Tensor:
    """Kaiser's window, which is narrower for a larger `beta`."""
    return _window(lambda n: np.kaiser(n, beta), window_length, periodic, dtype, layout, device, requires_grad)
