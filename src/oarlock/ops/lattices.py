"""Losses that sum over all alignments of a label sequence with its frames: CTC and the transducer's."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float, require_kind, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.functions import exp
from oarlock.ops.gathering import gather_along, spread_along
from oarlock.ops.reductions import reduce_sum
from oarlock.ops.shapes import broadcast_to, move_axis, reshape
from oarlock.ops.softmaxes import log_softmax


def _losses_and_slopes(scores: Spec, *lengths: Spec) -> tuple[Spec, Spec]:
    fits = all(same_dims(require_kind(part, "iu").dims, scores.dims[:1]) for part in lengths)
    require(fits, "each sequence needs one length")
    return Spec(require_float(scores).dims[:1], scores.dtype), scores


def _scaled_slopes(grad: Tensor, slopes: Tensor) -> Tensor:
    return slopes * reshape(grad, (*grad.dims, *[1] * (slopes.ndim - 1)))


def _require_within(function: str, what: str, lengths: np.ndarray, low: int, high: int) -> None:
    if ((lengths < low) | (lengths > high)).any():
        raise ValueError(f"{function}: the {what} lengths {lengths.tolist()} must lie in [{low}, {high}]")


@primitive
class checked_lengths:
    """The lengths as int64, once they are known to lie from `low` to `high`. Kernels read them."""

    differentiable = False
    checks_values = True

    def infer(lengths: Spec, **attrs: Any) -> Spec:
        return Spec(lengths.dims, dtypes.int64)

    def reference(lengths: np.ndarray, *, function: str, what: str, low: int, high: int) -> np.ndarray:
        _require_within(function, what, lengths, low, high)
        return lengths


def _ctc_prefixes(scores: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The log-probability of reaching each state at each frame, that frame's score included."""
    skip_cost = np.full(states.shape, -np.inf)
    skip_cost[:, 2:][states[:, 2:] != states[:, :-2]] = 0  # a blank may be left out between unequal labels
    reached = np.full((len(scores), scores.shape[2] + 2), -np.inf)
    reached[:, 2] = 0
    prefixes = np.empty(scores.shape)
    for frame in range(scores.shape[1]):
        arrivals = np.logaddexp(np.logaddexp(reached[:, 2:], reached[:, 1:-1]), reached[:, :-2] + skip_cost)
        reached[:, 2:] = prefixes[:, frame] = arrivals + scores[:, frame]
    return prefixes


@primitive
class ctc:
    """Each sequence's loss, and its slopes. A sequence that is too short for its labels gives zero.

    `states` are the labels with blanks around each, and `scores` their log-probabilities as (batch, frames, states).
    """

    outputs = ("out", "slopes")
    auxiliary = checks_values = True
    vjp = (_scaled_slopes, None, None, None)

    def infer(scores: Spec, states: Spec, frames: Spec, labels: Spec, *, per_frame: bool) -> tuple[Spec, Spec]:
        return _losses_and_slopes(scores, frames, labels)

    def reference(
        scores: np.ndarray, states: np.ndarray, frames: np.ndarray, labels: np.ndarray, *, per_frame: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        batch, length, width = scores.shape
        _require_within("ctc_loss", "input", frames, 0, length)
        _require_within("ctc_loss", "label", labels, 0, width // 2)
        if length == 0:
            return np.zeros(batch, scores.dtype), scores.copy()
        # Each lattice read from its own end, so that the suffixes are prefixes too.
        rows = np.arange(batch)[:, None, None]
        times, places = (
            frames[:, None, None] - 1 - np.arange(length)[:, None],
            2 * labels[:, None, None] - np.arange(width),
        )
        inside, mirror = (times >= 0) & (places >= 0), (rows, times.clip(0), places.clip(0))
        prefixes = _ctc_prefixes(scores, states)
        mirrored = _ctc_prefixes(scores[mirror], states[rows[:, 0], places[:, 0].clip(0)])
        suffixes = np.where(inside, mirrored[mirror], -np.inf)
        totals = np.logaddexp.reduce(suffixes[:, 0, :2], axis=1)
        possible = totals != -np.inf
        shares = np.exp(prefixes + suffixes - scores - totals[:, None, None])
        slopes = np.where(inside & possible[:, None, None] & (scores != -np.inf), -shares, 0)
        slopes = slopes / frames.clip(1)[:, None, None] if per_frame else slopes
        return np.where(possible, -totals, 0).astype(scores.dtype), slopes.astype(scores.dtype)


@primitive
class ctc_of_logits:
    """`ctc` with the softmax before it: the logits and their slopes are (frames, batch, classes)."""

    outputs = ("out", "slopes")
    auxiliary = checks_values = True
    vjp = (lambda grad, slopes: slopes * reshape(grad, (1, *grad.dims, 1)), None, None, None)

    def infer(logits: Spec, states: Spec, frames: Spec, labels: Spec, *, per_frame: bool) -> tuple[Spec, Spec]:
        return _losses_and_slopes(Spec(logits.dims[1:], logits.dtype), frames, labels)[0], logits

    def decompose(logits: Tensor, states: Tensor, *lengths: Tensor, per_frame: bool) -> tuple[Tensor, Tensor]:
        scores, index = log_softmax(logits, axis=2), broadcast_to(states, (logits.dims[0], *states.dims))
        out, slopes = ctc(move_axis(gather_along(scores, index, axis=2), 0, 1), states, *lengths, per_frame=per_frame)
        slopes = move_axis(slopes, 0, 1)
        return out, spread_along(slopes, index, axis=2, dims=logits.dims) - exp(scores) * reduce_sum(slopes, 2, True)


def _transducer_prefixes(blanks: np.ndarray, emissions: np.ndarray) -> np.ndarray:
    """The log-probability of reaching each node of one lattice, a diagonal at a time."""
    length, width = len(emissions), blanks.shape[1]
    prefixes = np.full((length + 1, width + 1), -np.inf)
    prefixes[1, 1] = 0
    blanks, emissions = np.pad(blanks, ((1, 0), (0, 0))), np.pad(emissions, ((0, 0), (1, 0)))
    for diagonal in range(1, length + width - 1):
        t = np.arange(max(0, diagonal - width + 1), min(length, diagonal + 1))
        u = diagonal - t
        prefixes[t + 1, u + 1] = np.logaddexp(prefixes[t, u + 1] + blanks[t, u], prefixes[t + 1, u] + emissions[t, u])
    return prefixes[1:, 1:]


@primitive
class transducer:
    """Each sequence's loss, and its slopes, of which those of labels are raised by a share `fast_emit`.

    `scores` is (batch, frames, labels + 1, 2): the log-probabilities of the blank and of the next label.
    """

    outputs = ("out", "slopes")
    auxiliary = checks_values = True
    vjp = (_scaled_slopes, None, None)

    def infer(scores: Spec, frames: Spec, labels: Spec, *, fast_emit: float) -> tuple[Spec, Spec]:
        return _losses_and_slopes(scores, frames, labels)

    def reference(
        scores: np.ndarray, frames: np.ndarray, labels: np.ndarray, *, fast_emit: float
    ) -> tuple[np.ndarray, np.ndarray]:
        _require_within("rnnt_loss", "input", frames, 1, scores.shape[1])
        _require_within("rnnt_loss", "label", labels, 0, scores.shape[2] - 1)
        losses, slopes = np.zeros(len(scores), scores.dtype), np.zeros_like(scores)
        for row, (length, count) in enumerate(zip(frames, labels)):
            blanks, emissions = scores[row, :length, : count + 1, 0], scores[row, :length, :count, 1]
            prefixes = _transducer_prefixes(blanks[:-1], emissions)
            suffixes = _transducer_prefixes(blanks[:-1][::-1, ::-1], emissions[::-1, ::-1])[::-1, ::-1] + blanks[-1, -1]
            losses[row] = loss = -suffixes[0, 0]
            slopes[row, : length - 1, : count + 1, 0] = -np.exp(prefixes[:-1] + blanks[:-1] + suffixes[1:] + loss)
            slopes[row, length - 1, count, 0] = -1
            emitted = np.exp(prefixes[:, :-1] + emissions + suffixes[:, 1:] + loss)
            slopes[row, :length, :count, 1] = -emitted * (1 + fast_emit)
        return losses, slopes


@primitive
class trace_beams:
    """Follows each last beam back through its parents, and gives the tokens on the way: (time, batch, beams)."""

    differentiable = False

    def infer(ids: Spec, parents: Spec) -> Spec:
        return ids

    def reference(ids: np.ndarray, parents: np.ndarray) -> np.ndarray:
        steps, batch, width = ids.shape
        firsts, places = np.repeat(np.arange(batch) * width, width), np.arange(batch * width)
        out, tokens, earlier = (
            each.reshape(steps, batch * width) for each in (np.empty(ids.shape, ids.dtype), ids, parents)
        )
        for time in reversed(range(steps)):
            out[time], places = tokens[time][places], earlier[time][places] + firsts
        return out.reshape(ids.shape)
