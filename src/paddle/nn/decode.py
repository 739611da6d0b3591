"""Decoding with a recurrent cell, one token at a time."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from paddle.nn import functional as F
from paddle.nn.layer.rnn import keep_where
from paddle.utils import flatten, map_structure

_NEVER = -1e9  # a log-probability that loses, and still adds up without NaN


class Decoder:
    """What `dynamic_decode` drives."""

    def initialize(self, inits: Any) -> Any:
        """The first inputs and states, and which sequences have finished."""
        raise NotImplementedError(f"{type(self).__name__} does not define initialize")

    def step(self, time: Tensor, inputs: Any, states: Any, **kwargs: Any) -> Any:
        """The outputs, the next states and inputs, and which sequences have finished."""
        raise NotImplementedError(f"{type(self).__name__} does not define step")

    def finalize(self, outputs: Any, final_states: Any, sequence_lengths: Tensor) -> Any:
        """The final outputs and states, from the outputs of all steps."""
        return outputs, final_states

    @property
    def tracks_own_finished(self) -> bool:
        """Whether `step` may reorder the sequences, and so must itself remember which have finished."""
        return False


class BeamSearchDecoder(Decoder):
    """Keeps the `beam_size` likeliest sequences for each member of the batch."""

    class OutputWrapper(NamedTuple):
        scores: Any
        predicted_ids: Any
        parent_ids: Any

    class StateWrapper(NamedTuple):
        cell_states: Any
        log_probs: Any
        finished: Any
        lengths: Any

    def __init__(
        self,
        cell: Any,
        start_token: int,
        end_token: int,
        beam_size: int,
        embedding_fn: Callable[..., Any] | None = None,
        output_fn: Callable[..., Any] | None = None,
    ) -> None:
        self.cell, self.embedding_fn, self.output_fn = cell, embedding_fn, output_fn
        self.start_token, self.end_token, self.beam_size = start_token, end_token, beam_size

    @staticmethod
    def tile_beam_merge_with_batch(x: Tensor, beam_size: int) -> Tensor:
        """Repeats each member of the batch once for each beam."""
        return ops.gather(x, ops.iota(x.dims[0] * beam_size, dtypes.int64) // beam_size, axis=0)

    def _split_batch_beams(self, x: Tensor) -> Tensor:
        return ops.reshape(x, (x.dims[0] // self.beam_size, self.beam_size, *x.dims[1:]))

    def _merge_batch_beams(self, x: Tensor) -> Tensor:
        return ops.reshape(x, (x.dims[0] * x.dims[1], *x.dims[2:]))

    def _expand_to_beam_size(self, x: Tensor) -> Tensor:
        return self._split_batch_beams(self.tile_beam_merge_with_batch(x, self.beam_size))

    def _gather(self, x: Tensor, indices: Tensor, batch_size: Any = None) -> Tensor:
        rows = ops.unsqueeze(ops.iota(x.dims[0], dtypes.int64) * x.dims[1], 1)
        indices = ops.wrap_index(indices, size=x.dims[1], user="BeamSearchDecoder", negative=False)
        return ops.gather(self._merge_batch_beams(x), indices + rows, axis=0)

    def _embedded(self, ids: Tensor) -> Any:
        return self.embedding_fn(ids) if self.embedding_fn else ids

    def initialize(self, initial_cell_states: Any) -> Any:
        self.batch_size = flatten(initial_cell_states)[0].dims[0]
        dims = (self.batch_size, self.beam_size)
        # All beams start alike, so only the first counts.
        log_probs = ops.copy(ops.broadcast_to(ops.minimum(ops.iota(self.beam_size, dtypes.float32), 1) * _NEVER, dims))
        finished, lengths = ops.full(dims, False, dtypes.bool_), ops.full(dims, 0, dtypes.int64)
        state = self.StateWrapper(
            map_structure(self._expand_to_beam_size, initial_cell_states), log_probs, finished, lengths
        )
        return self._embedded(ops.full(dims, self.start_token, dtypes.int64)), state, finished

    def _mask_probs(self, probs: Tensor, finished: Tensor) -> Tensor:
        """A finished beam goes on with the end token, at no cost."""
        ending = ops.cast(ops.iota(probs.dims[-1], dtypes.int64) != self.end_token, probs.dtype) * _NEVER
        return ops.where(ops.unsqueeze(finished, 2), ending, probs)

    def _beam_search_step(self, time: Tensor, logits: Tensor, next_cell_states: Any, beam_state: Any) -> Any:
        batch, beams, tokens = logits.dims
        totals = self._mask_probs(F.log_softmax(logits), beam_state.finished) + ops.unsqueeze(beam_state.log_probs, 2)
        scores, places = paddle.topk(ops.reshape(totals, (batch, beams * tokens)), beams)
        parents, ids = places // tokens, places % tokens
        kept = next_cell_states, beam_state.finished, beam_state.lengths
        cell_states, finished, lengths = map_structure(lambda x: self._gather(x, parents), kept)
        lengths = lengths + ops.cast(~finished, lengths.dtype)
        state = self.StateWrapper(cell_states, scores, finished | (ids == self.end_token), lengths)
        return self.OutputWrapper(scores, ids, parents), state

    def step(self, time: Tensor, inputs: Any, states: Any, **kwargs: Any) -> Any:
        merged = map_structure(self._merge_batch_beams, (inputs, states.cell_states))
        logits, cell_states = map_structure(self._split_batch_beams, tuple(self.cell(*merged, **kwargs)))
        output, state = self._beam_search_step(
            time, self.output_fn(logits) if self.output_fn else logits, cell_states, states
        )
        return output, state, self._embedded(output.predicted_ids), state.finished

    def finalize(self, outputs: Any, final_states: Any, sequence_lengths: Tensor) -> Any:
        return F.gather_tree(outputs.predicted_ids, outputs.parent_ids), final_states

    @property
    def tracks_own_finished(self) -> bool:
        return True


def dynamic_decode(
    decoder: Decoder,
    inits: Any = None,
    max_step_num: Any = None,
    output_time_major: bool = False,
    impute_finished: bool = False,
    is_test: bool = False,
    return_length: bool = False,
    **kwargs: Any,
) -> tuple[Any, ...]:
    """Steps until every sequence has finished, or step `max_step_num`, counted from 0, is done.

    Gives the outputs and the last states, and with `return_length` the sequences' lengths.
    """
    inputs, states, finished = decoder.initialize(inits)
    lengths, steps = ops.full(finished.dims, 0, dtypes.int64), []
    for count in itertools.count():
        output, new_states, inputs, ended = decoder.step(ops.full((1,), count, dtypes.int64), inputs, states, **kwargs)
        steps.append(output)
        if decoder.tracks_own_finished:
            lengths, finished = getattr(new_states, "lengths", lengths), ended
        else:
            new_states = keep_where(~finished, new_states, states) if impute_finished else new_states
            lengths, finished = lengths + ops.cast(~finished, dtypes.int64), finished | ended
        states = new_states
        if (max_step_num is not None and count >= max_step_num) or ops.reduce_all(finished):
            break
    outputs, states = decoder.finalize(map_structure(lambda *xs: ops.stack(xs, 0), *steps), states, lengths)
    outputs = outputs if output_time_major else map_structure(lambda x: ops.move_axis(x, 0, 1), outputs)
    return (outputs, states, lengths) if return_length else (outputs, states)
