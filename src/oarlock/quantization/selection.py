"""Which layers gain from integers, and which to give up when the error is too large."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from oarlock.quantization.layers import Layer, Source

_SHORTEST_SUM = 32  # below this, rounding and scaling cost what the products save
_FEWEST_OUTPUTS = 8  # fill a vector
_SMALLEST_SHARE = 1e-3  # of the model's products
_LARGE = 1 << 18  # weights, which are worth storing as bytes however seldom they are used
_MARGIN = 0.95  # aims below the tolerance, to spare another round

# The grades of a layer, with the variance that each adds and its time on AVX2.
FAST, FINE, FLOAT = range(3)
_NOISES, _TIMES = (1.0, 0.4, 0.0), (0.4, 0.55, 1.0)


def work_of(layer: Layer, elements: int) -> float:
    """Its products, where each input channel has that many elements."""
    return float(elements * layer.weight.size / np.prod(layer.node.attrs.get("strides", 1)))


def gainful(layers: Sequence[Layer], elements: Mapping[Source, int]) -> list[Layer]:
    """Those that integers make faster, or the model smaller. Depthwise layers are quicker in floats."""
    works = [work_of(layer, elements[layer.source]) for layer in layers]
    least_work = sum(works) * _SMALLEST_SHARE
    return [
        layer
        for layer, work in zip(layers, works)
        if (
            layer.depth >= _SHORTEST_SUM
            and layer.filters.shape[1] >= _FEWEST_OUTPUTS
            and (work >= least_work or layer.weight.size >= _LARGE)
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
        sums = sums + np.array(rows).reshape(-1, 4)
    count, total, squares, lost = sums.T
    spread = squares - total**2 / np.maximum(count, 1)
    with np.errstate(all="ignore"):
        errors = np.sqrt(lost / np.where(spread > 1e-12 * squares, spread, squares))
    return float(np.where(lost == 0, 0, np.where(np.isnan(errors), np.inf, errors)).max(initial=0))


def refined(
    grades: Mapping[Source, int], errors: Mapping[Source, float], works: Mapping[Source, float], share: float
) -> dict[Source, int]:
    """The new grades that leave `share` of the error for the least time. At least one source is raised.

    `errors` are those of each source alone at the grade `FAST`. They add up as squares.
    """
    squares = {source: min(error, 1e6) ** 2 for source, error in errors.items()}
    moves = [
        (squares[source] * (_NOISES[grade] - _NOISES[grade + 1]), _TIMES[grade + 1] - _TIMES[grade], source, grade + 1)
        for source in grades
        for grade in range(grades[source], FLOAT)
    ]
    excess, raised = sum(move[0] for move in moves) * (1 - (_MARGIN * share) ** 2), {}
    for gain, _, source, grade in sorted(moves, key=lambda move: -move[0] / (move[1] * works[move[2]])):
        raised[source] = grade
        if (excess := excess - gain) <= 0:
            break
    return raised
