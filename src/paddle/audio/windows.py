"""Symmetric windows of two points or more, in float64. Each takes its length, and then its own parameters."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np


def _centred(length: int) -> np.ndarray:
    return np.arange(length) - (length - 1) / 2


def _distance(length: int) -> np.ndarray:
    """From the middle, where it is 0, to the ends, where it is 1."""
    return np.abs(np.linspace(-1, 1, length))


def general_cosine(length: int, a: Sequence[float]) -> np.ndarray:
    return np.cos(np.outer(np.linspace(-np.pi, np.pi, length), np.arange(len(a)))) @ np.asarray(a, np.float64)


def general_gaussian(length: int, p: float, sig: float) -> np.ndarray:
    return np.exp(-0.5 * np.abs(_centred(length) / sig) ** (2 * p))


def exponential(length: int, center: float | None = None, tau: float = 1.0) -> np.ndarray:
    return np.exp(-np.abs(_centred(length) if center is None else np.arange(length) - center) / tau)


def bohman(length: int) -> np.ndarray:
    angle = np.pi * (1 - _distance(length))
    return (np.sin(angle) - angle * np.cos(angle)) / np.pi


def tukey(length: int, alpha: float = 0.5) -> np.ndarray:
    if alpha <= 0:
        return np.ones(length)
    return np.sin(np.pi / 2 * np.minimum((1 - _distance(length)) / min(alpha, 1), 1)) ** 2


def taylor(length: int, nbar: int = 4, sll: float = 30, norm: bool = True) -> np.ndarray:
    """`nbar` nearly equal side lobes, `sll` decibels below the main one."""
    spread, orders = np.arccosh(10 ** (sll / 20)) / np.pi, np.arange(1.0, nbar)
    zeros = nbar**2 * (spread**2 + (orders - 0.5) ** 2) / (spread**2 + (nbar - 0.5) ** 2)
    squares = orders[:, None] ** 2
    others = 1 - squares / orders**2 + np.eye(len(orders))
    weights = (-1) ** (orders + 1) * np.prod((1 - squares / zeros) / others, axis=1)
    window = 1 + np.cos(2 * np.pi / length * np.outer(_centred(length), orders)) @ weights
    return window / (1 + weights.sum()) if norm else window


WINDOWS: dict[str, Callable[..., np.ndarray]] = {
    "bartlett": np.bartlett,
    "blackman": lambda length: general_cosine(length, (0.42, 0.5, 0.08)),
    "bohman": bohman,
    "cosine": lambda length: np.cos(np.pi * _centred(length) / length),
    "exponential": exponential,
    "gaussian": lambda length, std: general_gaussian(length, 1, std),
    "general_cosine": general_cosine,
    "general_gaussian": general_gaussian,
    "general_hamming": lambda length, alpha: general_cosine(length, (alpha, 1 - alpha)),
    "hamming": np.hamming,
    "hann": np.hanning,
    "kaiser": lambda length, beta: np.kaiser(length, beta),
    "nuttall": lambda length: general_cosine(length, (0.3635819, 0.4891775, 0.1365995, 0.0106411)),
    "taylor": taylor,
    "triang": lambda length: 1 - 2 * np.abs(_centred(length)) / (length + length % 2),
    "tukey": tukey,
}
