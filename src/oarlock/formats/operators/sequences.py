"""Recurrent layers, decoders and spectra."""

from __future__ import annotations

import functools
import math
from typing import Any

from oarlock import ops
from oarlock.core.dims import Dims
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axes
from oarlock.formats.operators.layers import dropout
from oarlock.formats.operators.table import operator
from oarlock.ops import complexes, fourier, lattices, tagging
from oarlock.ops.composite import arranging
from oarlock.runtime import recurrent


@operator(
    "rnn",
    "rnn(Input, PreState*, WeightList*, SequenceLength) Out _ State*",
    harmless="4 input_size hidden_size num_layers",
    only={"seed": 0},
)
def rnn(
    x: Tensor,
    states: list[Tensor],
    weights: list[Tensor],
    lengths: Tensor | None = None,
    *,
    mode: str = "RNN_TANH",
    is_bidirec: bool = False,
    dropout_prob: float = 0.0,
    is_test: bool = False,
) -> tuple[Tensor, None, list[Tensor]]:
    """The file lists all the matrices first, and then all the biases."""
    half = len(weights) // 2
    layers = [(*weights[at : at + 2], *weights[half + at : half + at + 2]) for at in range(0, half, 2)]
    between = functools.partial(dropout, p=dropout_prob, is_test=is_test, mode="upscale_in_train")
    out, last = recurrent.run_layers(mode, x, states, layers, 2 if is_bidirec else 1, lengths, between)
    return out, None, list(last)


@operator("gather_tree", "gather_tree(Ids, Parents)")
def gather_tree(ids: Tensor, parents: Tensor) -> Tensor:
    return lattices.trace_beams(ids, parents)


@operator("viterbi_decode", "viterbi_decode(Input, Transition, Length) Scores Path")
def viterbi_decode(scores: Tensor, transitions: Tensor, lengths: Tensor, *, include_bos_eos_tag: bool = True) -> Any:
    return tagging.best_tags(scores, transitions, lengths, with_ends=bool(include_bos_eos_tag))


def _normalized(x: Tensor, points: Any, normalization: str, forward: bool) -> Tensor:
    if normalization == ("backward" if forward else "forward"):
        return x
    count = ops.scalar(points, complexes.real(x).dtype)
    return x / (ops.sqrt(count) if normalization == "ortho" else count)


def _transformed(x: Tensor, axes: Dims, forward: bool) -> Tensor:
    for axis in axes:
        x = fourier.fft(x, axis=axis, inverse=not forward)
    return x


@operator("fft_c2c", "fft_c2c")
def fft(x: Tensor, *, axes: Dims, normalization: str, forward: bool) -> Tensor:
    axes = checked_axes(axes, x.ndim)
    return _normalized(_transformed(x, axes, forward), math.prod(x.dims[at] for at in axes), normalization, forward)


@operator("fft_r2c", "fft_r2c")
def rfft(x: Tensor, *, axes: Dims, normalization: str, forward: bool, onesided: bool) -> Tensor:
    if not onesided:
        return fft(complexes.make_complex(x, 0), axes=axes, normalization=normalization, forward=forward)
    *others, last = axes = checked_axes(axes, x.ndim)
    out = _transformed(fourier.rfft(x, axis=last), tuple(others), forward=True)
    return _normalized(out if forward else ops.conj(out), math.prod(x.dims[at] for at in axes), normalization, forward)


@operator("fft_c2r", "fft_c2r")
def irfft(x: Tensor, *, axes: Dims, normalization: str, forward: bool, last_dim_size: int = 0) -> Tensor:
    *others, last = axes = checked_axes(axes, x.ndim)
    length = last_dim_size or 2 * (x.dims[last] - 1)
    x = _transformed(ops.conj(x) if forward else x, tuple(others), forward=False)
    out = fourier.irfft(fourier.resized(x, last, length // 2 + 1), axis=last, length=length)
    return _normalized(out, math.prod(out.dims[at] for at in axes), normalization, forward)


@operator("stft", "stft(X, Window)")
def stft(x: Tensor, window: Tensor, *, n_fft: int, hop_length: int, normalized: bool, onesided: bool) -> Tensor:
    frames = arranging.frames(x, x.ndim - 1, n_fft, hop_length) * window
    normalization = "ortho" if normalized else "backward"
    return ops.swap_last(rfft(frames, axes=(-1,), normalization=normalization, forward=True, onesided=onesided))
