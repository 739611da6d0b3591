"""Recurrent layers over time-major sequences. `mode` is "LSTM", "GRU", "RNN_TANH" or "RNN_RELU".

Weights are (gates * hidden, inputs). A state is stacked as (parts, batch, hidden): h, and for an LSTM also c.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float, require_kind, same_dims, same_dtype
from oarlock.core.state import state as modes
from oarlock.core.tensor import Tensor
from oarlock.runtime import autograd
from oarlock.runtime.control import rule_by_rerunning

GATES = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}

# Steps are compiled in runs of a power of two up to this, so that a new length needs no new plan.
_LONGEST_RUN = 32


def cell(mode: str, fed: Tensor, recurrent: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
    """The next state, from the gates that the input and the last h contribute."""
    axis, width = fed.ndim - 1, fed.dims[-1] // GATES[mode]
    given, carried = [[ops.narrow(x, axis, at * width, width) for at in range(GATES[mode])] for x in (fed, recurrent)]
    if mode == "GRU":
        reset, update = ops.sigmoid(given[0] + carried[0]), ops.sigmoid(given[1] + carried[1])
        candidate = ops.tanh(given[2] + reset * carried[2])
        return ((state[0] - candidate) * update + candidate,)
    if mode != "LSTM":
        return ((ops.tanh if mode == "RNN_TANH" else ops.relu)(fed + recurrent),)
    admit, keep, candidate, emit = map(ops.add, given, carried)
    memory = ops.sigmoid(keep) * state[1] + ops.sigmoid(admit) * ops.tanh(candidate)
    return ops.sigmoid(emit) * ops.tanh(memory), memory


def _rows(x: Tensor) -> list[Tensor]:
    return [ops.squeeze(ops.narrow(x, 0, at, 1), 0) for at in range(x.dims[0])]


def _stepper(mode: str, live: Tensor | None) -> Callable[..., Sequence[Tensor]]:
    """A cell that leaves the state of finished sequences as it is."""
    if live is None:
        return functools.partial(cell, mode)
    return lambda fed, recurrent, *state: [
        ops.where(live, new, old) for new, old in zip(cell(mode, fed, recurrent, *state), state)
    ]


def _schedule(fed: Tensor, live: Tensor | None, mode: str, reverse: bool) -> list[tuple[int, Tensor, Any]]:
    """The time, the input's gates and the cell of each step, in the order in which they run."""
    masks: Any = [None] * fed.dims[0] if live is None else _rows(live)
    steps = [(time, gates, _stepper(mode, masks[time])) for time, gates in enumerate(_rows(fed))]
    return steps[::-1] if reverse else steps


def _in_time_order(parts: dict[int, Tensor]) -> Tensor:
    return ops.stack([parts[time] for time in sorted(parts)], 0)


def _unrolled(
    fed: Tensor, state: Tensor, weight: Tensor, bias: Tensor, live: Tensor | None = None, **attrs: Any
) -> tuple[dict[int, Sequence[Tensor]], dict[int, Tensor]]:
    """By time, in the order of running: the state after each step, and the gates that h contributed to it."""
    parts: Sequence[Tensor] = _rows(state)
    history, recurrent = {}, {}
    for time, gates, step in _schedule(fed, live, **attrs):
        recurrent[time] = ops.linear(parts[0], ops.swap_last(weight), bias)
        history[time] = parts = step(gates, recurrent[time], *parts)
    return history, recurrent


@primitive
class recurrent_outputs:
    """h after each step, as (time, batch, hidden), and the last state. It keeps nothing for a backward pass."""

    differentiable = False

    def infer(fed: Spec, state: Spec, weight: Spec, bias: Spec, live: Spec | None = None, **attrs: Any) -> Any:
        return Spec((fed.dims[0], *state.dims[1:]), same_dtype(fed, state, weight, bias)), state

    def decompose(*operands: Tensor, **attrs: Any) -> tuple[Tensor, Tensor]:
        (fed, state, *_), (history, _) = operands, _unrolled(*operands, **attrs)
        if not history:
            return ops.full((0, *state.dims[1:]), 0, fed.dtype), ops.copy(state)
        last = list(history.values())[-1]
        return _in_time_order({time: parts[0] for time, parts in history.items()}), ops.stack(last, 0)


@primitive
class recurrent_steps:
    """The state after each step, as (parts, time, batch, hidden), and the gates that h contributed to each."""

    outputs = ("history", "recurrent")
    auxiliary = first_order = True

    def infer(fed: Spec, state: Spec, weight: Spec, bias: Spec, live: Spec | None = None, **attrs: Any) -> Any:
        return Spec((state.dims[0], fed.dims[0], *state.dims[1:]), same_dtype(fed, state, weight, bias)), fed

    def decompose(fed: Tensor, state: Tensor, *others: Tensor, **attrs: Any) -> tuple[Tensor, Tensor]:
        (history, recurrent), parts = _unrolled(fed, state, *others, **attrs), state.dims[0]
        states = ops.concat([history[time][at] for at in range(parts) for time in sorted(history)], 0)
        return ops.reshape(states, (parts, fed.dims[0], *state.dims[1:])), _in_time_order(recurrent)

    def vjp(
        grad: Tensor,
        fed: Tensor,
        state: Tensor,
        weight: Tensor,
        live: Any,
        history: Tensor,
        recurrent: Tensor,
        **attrs: Any,
    ) -> tuple[Tensor | None, ...]:
        masks = () if live is None else (live,)
        grads = recurrent_steps_grad(grad, fed, state, weight, history, recurrent, *masks, **attrs)
        return (*grads, *[None for _ in masks])


@primitive
class recurrent_steps_grad:
    """The gradients of the input's gates, the first state, the weight and the bias."""

    def infer(y: Spec, fed: Spec, state: Spec, weight: Spec, *saved: Spec, **attrs: Any) -> tuple[Spec, ...]:
        return fed, state, weight, Spec(weight.dims[:1], weight.dtype)

    def decompose(y: Tensor, fed: Tensor, state: Tensor, weight: Tensor, *saved: Tensor, **attrs: Any) -> Any:
        history, recurrent, *masks = saved
        steps, carried = _schedule(fed, masks[0] if masks else None, **attrs), _rows(recurrent)
        after, given = [list(zip(*map(_rows, _rows(x)))) for x in (history, y)]
        before = [_rows(state), *[after[time] for time, _, _ in steps[:-1]]]
        fed_grads: dict[int, Any] = {}
        recurrent_grads: dict[int, Any] = {}
        hidden: dict[int, Tensor] = {}
        owed: Any = None
        for (time, gates, step), parts in reversed(list(zip(steps, before))):
            owed = (
                given[time]
                if owed is None
                else [x if x_owed is None else x + x_owed for x, x_owed in zip(given[time], owed)]
            )
            inputs, hidden[time] = (gates, carried[time], *parts), parts[0]
            fed_grads[time], recurrent_grads[time], *owed = autograd.pull_back(
                step, inputs, owed, (True,) * len(inputs)
            )
            through_gates = ops.matmul(recurrent_grads[time], weight)
            owed[0] = through_gates if owed[0] is None else owed[0] + through_gates
        gate_rows, hidden_rows = [ops.concat(list(parts.values()), 0) for parts in (recurrent_grads, hidden)]
        weight_grad = ops.matmul(ops.swap_last(gate_rows), hidden_rows)
        return _in_time_order(fed_grads), ops.stack(owed, 0), weight_grad, ops.reduce_sum(gate_rows, 0)


def _run(*operands: Tensor, mode: str, reverse: bool) -> tuple[Tensor, Tensor]:
    """Some steps: their outputs, and the state after them."""
    if not (modes.grad_enabled and any(operand.tracked for operand in operands)):
        return recurrent_outputs(*operands, mode=mode, reverse=reverse)  # type: ignore[no-any-return]
    history, _ = recurrent_steps(*operands, mode=mode, reverse=reverse)
    last = 0 if reverse else history.dims[1] - 1
    return ops.squeeze(ops.narrow(history, 0, 0, 1), 0), ops.squeeze(ops.narrow(history, 1, last, 1), 1)


def _run_lengths(length: int) -> list[int]:
    rest = [1 << bit for bit in range(_LONGEST_RUN.bit_length()) if length % _LONGEST_RUN >> bit & 1]
    return [_LONGEST_RUN] * (length // _LONGEST_RUN) + rest


@primitive
class rnn:
    """One layer in one direction: the outputs, which are zero past a sequence's end, and the last state.

    The operands are x, the first state, weight_ih, weight_hh, bias_ih, bias_hh and perhaps the sequences' lengths.
    """

    interpreted = True
    vjp = rule_by_rerunning("rnn")

    def infer(*operands: Spec, mode: str, reverse: bool) -> tuple[Spec, Spec]:
        x, state, *weights = operands[:6]
        require(require_float(x).ndim == state.ndim == 3, "the input and the state need three axes")
        (length, batch, width), hidden = x.dims, state.dims[2]
        gates = GATES[mode] * hidden
        wanted: list[Dims] = [(gates, width), (gates, hidden), (gates,), (gates,)]
        require(same_dims(state.dims[:2], (1 + (mode == "LSTM"), batch)), "the state does not fit the batch")
        require(all(same_dims(w.dims, dims) for w, dims in zip(weights, wanted)), "the weights do not fit")
        require(
            all(same_dims(require_kind(n, "iu").dims, (batch,)) for n in operands[6:]), "each sequence needs a length"
        )
        return Spec((length, batch, hidden), same_dtype(*operands[:6])), state

    def decompose(*operands: Tensor, mode: str, reverse: bool) -> tuple[Tensor, Tensor]:
        out_spec, _ = rnn.output_specs([x.spec for x in operands], {"mode": mode, "reverse": reverse})
        x, state, weight_ih, weight_hh, bias_ih, bias_hh = operands[:6]
        length = x.dims[0]
        if length == 0:
            return ops.full(out_spec.dims, 0, x.dtype), ops.copy(state)
        fed = ops.linear(x, ops.swap_last(weight_ih), bias_ih)
        state, weight_hh, bias_hh = [ops.cast(part, fed.dtype) for part in (state, weight_hh, bias_hh)]
        masks = [ops.unsqueeze(live_steps(lengths, length), 2) for lengths in operands[6:]]
        outputs, done = [], 0
        for count in _run_lengths(length):
            start, done = length - done - count if reverse else done, done + count
            gates, *live = [ops.narrow(part, 0, start, count) for part in (fed, *masks)]
            output, state = _run(gates, state, weight_hh, bias_hh, *live, mode=mode, reverse=reverse)
            outputs.append(output)
        out = ops.cast(ops.concat(outputs[::-1] if reverse else outputs, 0), x.dtype)
        return ops.where(masks[0], out, 0) if masks else out, ops.cast(state, x.dtype)


def in_one_run(*operands: Tensor, mode: str, reverse: bool) -> tuple[Tensor, Tensor]:
    """What `rnn` gives, with no gradient, for a backend that has the loop over time in a kernel."""
    x, state, weight_ih, weight_hh, bias_ih, bias_hh = operands[:6]
    masks = [ops.unsqueeze(live_steps(lengths, x.dims[0]), 2) for lengths in operands[6:]]
    fed = ops.linear(x, ops.swap_last(weight_ih), bias_ih)
    out, state = recurrent_outputs(fed, state, weight_hh, bias_hh, *masks, mode=mode, reverse=reverse)
    return ops.where(masks[0], out, 0) if masks else out, state


def live_steps(lengths: Tensor, length: Any) -> Tensor:
    """Whether each sequence still runs at each time, as (time, batch)."""
    lengths = ops.wrap_index(lengths, size=length + 1, user="sequence_length", negative=False)
    return ops.unsqueeze(ops.iota(length, dtypes.int64), 1) < lengths


def run_layers(
    mode: str,
    x: Tensor,
    states: Sequence[Tensor],
    weights: Sequence[Sequence[Tensor]],
    directions: int,
    lengths: Tensor | None = None,
    between: Callable[[Tensor], Tensor] = lambda x: x,
) -> tuple[Tensor, list[Tensor]]:
    """A stack of layers, with `between` applied between them. Gives the outputs and the last states.

    `weights` has (weight_ih, weight_hh, bias_ih, bias_hh) for each direction of each layer, and `states` has h, and for
    an LSTM c, each (layers * directions, batch, hidden).
    """
    fits = all(state.ndim == 3 and same_dims(state.dims[:1], (len(weights),)) for state in states)
    require(fits, f"each state must be ({len(weights)}, batch, hidden), not {[state.spec for state in states]}")
    first, last = _rows(ops.stack(states, 1)), []
    for layer in range(0, len(weights), directions):
        x, outputs = between(x) if layer else x, []
        for at in range(layer, layer + directions):
            out, state = rnn(
                x, first[at], *weights[at], *([] if lengths is None else [lengths]), mode=mode, reverse=at > layer
            )
            outputs.append(out)
            last.append(state)
        x = outputs[0] if directions == 1 else ops.concat(outputs, 2)
    return x, _rows(ops.stack(last, 1))
