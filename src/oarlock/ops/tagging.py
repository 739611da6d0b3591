"""Decoding a linear-chain conditional random field."""

from __future__ import annotations

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float, require_kind, same_dims, same_dtype


@primitive
class best_tags:
    """Each sequence's best total score, and its tags, padded with zeros to the longest length.

    `transitions[i, j]` scores tag j after tag i. `with_ends` makes its last row the scores for starting with each tag,
    and the row before it those for ending with each.
    """

    differentiable = False
    outputs = ("totals", "tags")

    def infer(scores: Spec, transitions: Spec, lengths: Spec, *, with_ends: bool) -> tuple[Spec, Spec]:
        require(require_float(scores).ndim == 3, "the scores must be (batch, time, tags)")
        batch, _, tags = scores.dims
        require(same_dims(transitions.dims, (tags, tags)), "each pair of tags needs a transition")
        require(same_dims(require_kind(lengths, "i").dims, (batch,)), "each sequence needs a length")
        return Spec((batch,), same_dtype(scores, transitions)), Spec((batch, sym.unknown()), dtypes.int64)

    def reference(
        scores: np.ndarray, transitions: np.ndarray, lengths: np.ndarray, *, with_ends: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        if not ((lengths >= 0) & (lengths <= scores.shape[1])).all():
            raise ValueError(f"the lengths {lengths.tolist()} must be from 0 to {scores.shape[1]}")
        totals, tags = np.zeros(len(scores), scores.dtype), np.zeros((len(scores), lengths.max(initial=0)), np.int64)
        for row in np.flatnonzero(lengths):
            best, origins = scores[row, 0] + (transitions[-1] if with_ends else 0), []
            for step in scores[row, 1 : lengths[row]]:
                ways = best[:, None] + transitions
                origins.append(ways.argmax(0))
                best = ways.max(0) + step
            best = best + (transitions[-2] if with_ends else 0)
            path = [best.argmax()]
            for origin in reversed(origins):
                path.append(origin[path[-1]])
            totals[row], tags[row, : len(path)] = best.max(), path[::-1]
        return totals, tags
