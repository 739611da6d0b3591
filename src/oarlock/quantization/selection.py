"""Which layers gain from integers, and which to give up when the error is too large."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from oarlock.quantization.layers import Layer, Source

_SHORTEST_SUM = 32  # below this, rounding and scaling cost what the products save
_FEWEST_OUTPUTS = 8  # fill a vector
_SMALLEST_SHARE = 1e-3  # of the model's products, and of its weights times ten


def work_of(layer: Layer, elements: int) -> float:
    """Its products, where each input channel has that many elements."""
    return float(elements * layer.weight.size / np.prod(layer.node.attrs.get("strides", 1)))


def gainful(layers: Sequence[Layer], elements: Mapping[Source, int]) -> list[Layer]:
    """Those that integers make faster, or the model smaller. Depthwise layers are bound by neither."""
    works = [work_of(layer, elements[layer.source]) for layer in layers]
    least_work, least_size = sum(works) * _SMALLEST_SHARE, sum(x.weight.size for x in layers) * _SMALLEST_SHARE * 10
    return [
        layer
        for layer, work in zip(layers, works)
        if (
            layer.depth >= _SHORTEST_SUM
            and layer.filters.shape[1] >= _FEWEST_OUTPUTS
            and (work >= least_work or layer.weight.size >= least_size)
        )
    ]


def relative_error(pairs: Iterable[tuple[Sequence[np.ndarray], Sequence[np.ndarray]]]) -> float:
    """The RMS error over the standard deviation, of the worst output.

    Each pair is the right and the actual outputs of a run. Right values that are not finite are left out.
    """
    sums = np.zeros(4)
    for right, actual in pairs:
        rows = []
        for x, y in zip(right, actual):
            if not (finite := np.isfinite(x)).all():
                x, y = x[finite], y[finite]
            x, lost = x.astype(np.float64).ravel(), (x - y).astype(np.float64).ravel()
            rows.append([x.size, x.sum(), x @ x, lost @ lost])
        sums = sums + np.reshape(rows, (-1, 4))
    count, total, squares, lost = sums.T
    spread = squares - total**2 / np.maximum(count, 1)
    with np.errstate(all="ignore"):
        errors = np.sqrt(lost / np.where(spread > 1e-12 * squares, spread, squares))
    return float(np.where(lost == 0, 0, np.where(np.isnan(errors), np.inf, errors)).max(initial=0))


def too_costly(errors: Mapping[Source, float], works: Mapping[Source, float], share: float) -> list[Source]:
    """The sources to leave in floats so that `share` of the error remains: those with most error for their work.

    `errors` are those of each alone, which add up as squares. At least one source is given.
    """
    squares = {source: min(error, 1e6) ** 2 for source, error in errors.items()}
    excess, dropped = sum(squares.values()) * (1 - share**2), []
    for source in sorted(squares, key=lambda source: -squares[source] / works[source]):
        dropped.append(source)
        if (excess := excess - squares[source]) <= 0:
            break
    return dropped
