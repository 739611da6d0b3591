"""The order in which a product meets int8 weights, and how many of their products fit in 16 bits.

x86 without VNNI multiplies bytes into 16-bit lanes, two products in each, and has to widen those with a second
multiplication. A *burst* is the words of the depth whose lanes are added before that. It is exact for any activations
if in each lane the positive weights add up to at most `HEADROOM`, and so do the negative ones. Weights of 7 bits allow
a burst of one; the quantiser chooses weights that allow the longest.
"""

from __future__ import annotations

from math import prod
from typing import NamedTuple

import numpy as np

HEADROOM = 128  # times 255, it stays below 2**15
WORD = 4  # bytes
_LONGEST_BURST = 4
_FEW_CHANNELS = 12


def bursts(words: int) -> list[int]:
    """Those that divide a run of words, longest first."""
    return [burst for burst in range(_LONGEST_BURST, 0, -1) if words % burst == 0]


class Runs(NamedTuple):
    """A sum's terms as `taps` runs of `words`. A run holds the channels of `pixels` neighbours, and then zeros."""

    taps: int
    pixels: int
    channels: int
    words: int

    @classmethod
    def of(cls, weight: tuple[int, ...], groups: int = 1, dilations: tuple[int, ...] = (1,)) -> Runs:
        """For a weight of (outputs, inputs, *window). With few channels, a row of the window is one run."""
        _, channels, *window = weight
        pixels = window[-1] if window and channels < _FEW_CHANNELS and groups == dilations[-1] == 1 else 1
        words, rest = divmod(pixels * channels, WORD)
        if rest:  # it is padded anyway
            words = min(
                range(words + 1, words + 1 + _LONGEST_BURST), key=lambda words: words + words / bursts(words)[0]
            )
        return cls(prod(window) // pixels, pixels, channels, words)

    @property
    def spare(self) -> int:
        """The zeros at the end of a run."""
        return self.words * WORD - self.pixels * self.channels

    def laid_out(self, weight: np.ndarray) -> np.ndarray:
        """A weight of (outputs, inputs, *window) as (outputs, terms)."""
        runs = np.moveaxis(weight, 1, -1).reshape(len(weight), self.taps, -1)
        return (np.pad(runs, ((0, 0), (0, 0), (0, self.spare))) if self.spare else runs).reshape(len(weight), -1)


def lane_peaks(terms: np.ndarray, burst: int) -> np.ndarray:
    """For each row of laid-out weights, the most that those of one sign add up to in a 16-bit lane."""
    lanes = terms.reshape(len(terms), -1, burst, 2, 2)
    parts = np.ascontiguousarray(lanes.transpose(2, 4, 0, 1, 3), np.result_type(terms, np.int16))
    parts = parts.reshape(2 * burst, len(terms), -1)
    return (np.abs(parts).sum(0, parts.dtype) + np.abs(parts.sum(0, parts.dtype))).max(1) / 2  # type: ignore[no-any-return]


def longest_burst(weight: np.ndarray, runs: Runs) -> int:
    """0 if even one word could saturate."""
    terms = runs.laid_out(weight)
    return next((burst for burst in bursts(runs.words) if lane_peaks(terms, burst).max() <= HEADROOM), 0)
