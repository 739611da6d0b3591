"""Chooses the bytes of a layer's input and the levels of its weights.

Each input channel has its own step and zero. The terms of an integer sum must share their scale, so the steps are moved
into the weights before those are rounded. A coarser step for a channel therefore buys finer weights, and the steps are
chosen for the least error from both.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oarlock.backends.cpu.kernels.products.byte_layout import HEADROOM, bursts, lane_peaks
from oarlock.quantization.layers import Layer
from oarlock.quantization.ranges import Statistics

_TINY = 1e-20
_SAMPLED_OUTPUTS = 48  # on which steps are tried
_FEW_ELEMENTS = 64  # of a channel, which say nothing of its range; it is trusted in proportion to more
_NEGLIGIBLE = 0.25  # a channel's rounding noise beside the typical one's; spare range is free up to that


class Encoding(NamedTuple):
    """`x` is about `(byte - zero) * step`, with one of each for each channel."""

    step: np.ndarray
    zero: np.ndarray


class Weights(NamedTuple):
    """A layer on `byte - zero`, whose weight is `levels * step` for each output."""

    levels: np.ndarray
    step: np.ndarray
    bias: np.ndarray


def _by_input(numbers: np.ndarray, layer: Layer) -> np.ndarray:
    """Numbers for each input channel, shaped to meet `Layer.filters`."""
    return numbers.astype(np.float32).reshape(layer.groups, 1, -1, 1)


def _peaks(weight: np.ndarray, layer: Layer, is_fine: bool) -> np.ndarray:
    """How full each output's weights are, of the range of int8 and of the lanes of a burst.

    Fine weights allow only the shortest burst. They have about twice the levels, and are slower without VNNI.
    """
    largest = np.abs(weight).reshape(len(weight), -1).max(1) / 127
    burst = 1 if is_fine else bursts(layer.runs.words)[0]
    return np.maximum(largest, lane_peaks(layer.runs.laid_out(weight), burst) / HEADROOM)  # type: ignore[no-any-return]


def _weight_noise(layer: Layer, step: np.ndarray, variance: np.ndarray, is_fine: bool) -> float:
    """What rounding the weights adds to the variances of all outputs, times 12."""
    filters = layer.filters[:, :: -(-layer.filters.shape[1] // _SAMPLED_OUTPUTS)] * _by_input(step, layer)
    steps = (
        _peaks(filters.reshape(-1, *layer.weight.shape[1:]), layer, is_fine)
        .reshape(layer.groups, -1)
        .astype(np.float64)
    )
    spreads = (variance / step**2).reshape(layer.groups, -1).sum(1) * filters.shape[3]
    return float((steps**2).mean(1) @ spreads * layer.filters.shape[1])


def choose_encoding(seen: Statistics, layers: Sequence[Layer], is_fine: bool) -> Encoding:
    """For the input that `layers` share. No channel clips what was seen, or is coarser than one step for all."""
    low, high = np.minimum(seen.low, 0), np.maximum(seen.high, 0)
    coarsest = (high.max() - low.min()) / 255 or 1.0
    gains = np.sqrt(sum(np.einsum("goit,goit->gi", x.filters, x.filters).ravel().astype(np.float64) for x in layers))
    gains, finest = np.maximum(gains, _TINY), (high - low) / 255
    finest = np.maximum(finest, _NEGLIGIBLE * np.median(finest * gains) / gains)
    finest = finest.clip(coarsest * min(_FEW_ELEMENTS / seen.elements, 1), coarsest)
    ideal = np.sqrt(np.maximum(np.sqrt(seen.variance), _TINY) / gains)  # but for a factor

    def noise(step: np.ndarray) -> float:
        return float(
            ((step * gains) ** 2).sum() + sum(_weight_noise(layer, step, seen.variance, is_fine) for layer in layers)
        )

    factors = np.quantile(finest / ideal, [0, 0.15, 0.3, 0.5, 0.7, 0.85])
    step = min([(factor * ideal).clip(finest, coarsest) for factor in factors], key=noise).astype(np.float32)
    # The spare range goes to the sides on which other channels reach further.
    below, above = low - low.min(), high.max() - high
    low = low - (255 * step - (high - low)) * below / np.maximum(below + above, _TINY)
    return Encoding(step, np.rint(-low / step).clip(0, 255).astype(np.float32))


def choose_weights(layer: Layer, encoding: Encoding, seen: Statistics, is_fine: bool) -> Weights:
    """The bias makes up for what rounding adds to the mean of each output."""
    exact = (layer.filters * _by_input(encoding.step, layer)).reshape(layer.weight.shape)
    step = np.maximum(_peaks(exact, layer, is_fine), _TINY).astype(np.float32)
    column = step.reshape(-1, *[1] * (exact.ndim - 1))
    levels, over = np.empty(exact.shape, np.float32), np.arange(len(step))
    while len(over):  # rounding may overfill a lane
        levels[over] = np.rint(exact[over] / column[over])
        over = over[_peaks(levels[over], layer, is_fine) > 1]
        step[over] *= 1.01
    lost = (exact - levels * column).reshape(layer.filters.shape)
    bias = np.einsum("goit,gi->go", lost, (seen.mean / encoding.step).reshape(layer.groups, -1)).ravel()
    for given in layer.node.inputs[2:]:
        bias += given.constant
    return Weights(levels.astype(np.int8), step, bias.astype(np.float32))
