"""The table that the Fourier kernel reads. A stored template imports this module, so it imports no kernel."""

from __future__ import annotations

import numpy as np

LONGEST = 1 << 15
UNROLLED_RADICES = (4, 2, 3, 5)
_LARGEST_RADIX = 61
HEADER = 16  # the number of passes and the radix of each, before the cosine and sine of each angle


def fourier_table(length: int, dtype: str) -> tuple[np.ndarray, bool]:
    """The form says whether the length has only small factors, as the kernel needs."""
    radices, rest = [], length
    for radix in (*UNROLLED_RADICES, *range(7, _LARGEST_RADIX + 1, 2)):
        while rest % radix == 0:
            radices.append(radix)
            rest //= radix
    header = np.zeros(HEADER, dtype)
    if rest > 1 or length > LONGEST:
        return header, False
    header[: len(radices) + 1] = len(radices), *radices
    angles = np.arange(length) * (2 * np.pi / length)
    roots = np.stack([np.cos(angles), np.sin(angles)], 1).ravel()
    return np.concatenate([header, np.where(np.abs(roots) < 1e-12, 0, roots).astype(dtype)]), True
