"""Decoding of conditional random fields, and a dataset."""

from __future__ import annotations

from oarlock.core.tensor import Tensor
from oarlock.ops.tagging import best_tags
from paddle.nn import Layer
from paddle.text.datasets import UCIHousing

__all__ = ["UCIHousing", "ViterbiDecoder", "viterbi_decode"]


def viterbi_decode(
    potentials: Tensor,
    transition_params: Tensor,
    lengths: Tensor,
    include_bos_eos_tag: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Each sequence's best score and its tags. With `include_bos_eos_tag`, the last two tags are stop and start."""
    scores, tags = best_tags(potentials, transition_params, lengths, with_ends=include_bos_eos_tag)
    return scores, tags


class ViterbiDecoder(Layer):
    """`viterbi_decode` with fixed transitions."""

    def __init__(self, transitions: Tensor, include_bos_eos_tag: bool = True, name: str | None = None) -> None:
        super().__init__()
        self.transitions, self.include_bos_eos_tag, self.name = transitions, include_bos_eos_tag, name

    def forward(self, potentials: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        return viterbi_decode(potentials, self.transitions, lengths, self.include_bos_eos_tag)
