"""Recurrent cells, the loops that run them, and the stacked networks."""

from __future__ import annotations

import math
from typing import Any

import paddle
from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import replaced
from oarlock.core.tensor import Tensor
from oarlock.runtime import control, recurrent
from paddle._arguments import as_dtype, checked_choice
from paddle.base.param_attr import ParamAttr
from paddle.base.variable_names import skip_variable_names
from paddle.nn import functional as F
from paddle.nn.initializer import Constant, Uniform
from paddle.nn.layer._function_layer import settings
from paddle.nn.layer.container import LayerList
from paddle.nn.layer.layers import Layer
from paddle.utils import flatten, map_structure, pack_sequence_as

_WEIGHTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


class RNNCellBase(Layer):
    """One step of a recurrent network: `forward(inputs, states)` gives the outputs and the new states."""

    def get_initial_states(
        self, batch_ref: Any, shape: Any = None, dtype: Any = None, init_value: float = 0.0, batch_dim_idx: int = 0
    ) -> Any:
        """States full of `init_value` for the batch of `batch_ref`, nested as `shape` or `state_shape` is."""
        reference = flatten(batch_ref)[0]
        if dtype is None:
            own = type(self).state_dtype is not RNNCellBase.state_dtype
            dtype = (
                self.state_dtype if own else reference.dtype if reference.dtype.is_float else paddle.get_default_dtype()
            )
        types = flatten(dtype)

        def build(shapes: Any) -> Any:
            if isinstance(shapes, dict):
                return {key: build(part) for key, part in shapes.items()}
            if not all(map(sym.is_dim, shapes)):
                parts = [build(part) for part in shapes]
                return type(shapes)(*parts) if hasattr(shapes, "_fields") else type(shapes)(parts)
            dims = list(shapes[1:] if shapes and shapes[0] == -1 else shapes)
            chosen = types.pop(0) if len(types) > 1 else types[0]
            return ops.full([reference.dims[batch_dim_idx], *dims], init_value, as_dtype(chosen))

        return build(self.state_shape if shape is None else shape)

    @property
    def state_shape(self) -> Any:
        """The shapes of the states, without the batch."""
        raise NotImplementedError(f"{type(self).__name__} does not define state_shape")

    @property
    def state_dtype(self) -> Any:
        """The types of the states."""
        raise NotImplementedError(f"{type(self).__name__} does not define state_dtype")


class _Cell(RNNCellBase):
    def __init__(
        self, mode: str, input_size: int, hidden_size: int, attrs: tuple[Any, ...], proj_size: int = 0
    ) -> None:
        super().__init__()
        if hidden_size <= 0 or not 0 <= proj_size < hidden_size:
            raise ValueError(
                f"{type(self).__name__}: the hidden size {hidden_size} must be positive, and above any projection's"
            )
        self._mode, self.input_size, self.hidden_size = mode, input_size, hidden_size
        gates, bound = recurrent.GATES[mode] * hidden_size, 1 / math.sqrt(hidden_size)
        shapes = [gates, input_size], [gates, proj_size or hidden_size], [gates], [gates]
        for name, shape, attr in zip(_WEIGHTS, shapes, attrs):
            is_bias = len(shape) == 1
            if attr is False:  # it stays in the state dict, frozen
                attr = ParamAttr(initializer=Constant(0.0 if is_bias else 1.0), trainable=False)
            setattr(self, name, self.create_parameter(shape, attr, None, is_bias, Uniform(-bound, bound)))

    def _step(self, inputs: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        fed = F.linear(inputs, ops.swap_last(self.weight_ih), self.bias_ih)
        return recurrent.cell(self._mode, fed, F.linear(state[0], ops.swap_last(self.weight_hh), self.bias_hh), *state)

    def forward(self, inputs: Tensor, states: Any = None) -> Any:
        (hidden,) = self._step(inputs, self.get_initial_states(inputs) if states is None else states)
        return hidden, hidden

    @property
    def state_shape(self) -> Any:
        return (self.hidden_size,)

    def extra_repr(self) -> str:
        return settings(self.input_size, self.hidden_size)


class SimpleRNNCell(_Cell):
    """Elman's cell: the tanh or ReLU of a linear map of the input and the state."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        activation: str = "tanh",
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        name: str | None = None,
    ) -> None:
        mode = f"RNN_{checked_choice('SimpleRNNCell', 'activation', activation, ('tanh', 'relu')).upper()}"
        super().__init__(mode, input_size, hidden_size, (weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr))
        self.activation = activation

    def extra_repr(self) -> str:
        return super().extra_repr() + ("" if self.activation == "tanh" else f", activation={self.activation}")


class GRUCell(_Cell):
    """A gated recurrent unit. Its weights hold the reset gate, the update gate and the candidate, in that order."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__("GRU", input_size, hidden_size, (weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr))


class LSTMCell(_Cell):
    """A long short-term memory. Its weights hold the input gate, forget gate, candidate and output gate."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        proj_size: int = 0,
        name: str | None = None,
    ) -> None:
        attrs = (weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr)
        super().__init__("LSTM", input_size, hidden_size, attrs, proj_size)
        self.proj_size = proj_size
        if proj_size:
            default = Uniform(-(hidden_size**-0.5), hidden_size**-0.5)
            self.weight_ho = self.create_parameter(
                [hidden_size, proj_size], weight_hh_attr or None, None, False, default
            )

    def forward(self, inputs: Tensor, states: Any = None) -> Any:
        hidden, memory = self._step(inputs, *(self.get_initial_states(inputs) if states is None else states))
        hidden = F.linear(hidden, self.weight_ho) if self.proj_size else hidden
        return hidden, (hidden, memory)

    @property
    def state_shape(self) -> Any:
        return (self.proj_size or self.hidden_size,), (self.hidden_size,)


def _swap_time(x: Tensor) -> Tensor:
    return ops.move_axis(x, 0, 1)


def keep_where(condition: Tensor, chosen: Any, others: Any) -> Any:
    """Chooses, for each member of the batch, between two structures of states."""

    def choose(new: Tensor, old: Tensor) -> Tensor:
        return ops.where(
            ops.reshape(condition, condition.dims + (1,) * (new.ndim - condition.ndim)), new, ops.cast(old, new.dtype)
        )

    return pack_sequence_as(chosen, list(map(choose, flatten(chosen), flatten(others))))


def rnn(
    cell: RNNCellBase,
    inputs: Any,
    initial_states: Any = None,
    sequence_length: Tensor | None = None,
    time_major: bool = False,
    is_reverse: bool = False,
    **kwargs: Any,
) -> tuple[Any, Any]:
    """Runs a cell over sequences, and gives its outputs and last states. States stop changing at a sequence's end."""
    axis = 0 if time_major else 1
    length = flatten(inputs)[0].dims[axis]
    states = cell.get_initial_states(inputs, batch_dim_idx=1 - axis) if initial_states is None else initial_states
    live = None if sequence_length is None else recurrent.live_steps(sequence_length, length)

    def step(count: Any, states: Any) -> tuple[Any, Any]:
        time = length - 1 - count if is_reverse else count
        out, new = cell(map_structure(lambda x: _at(x, axis, time), inputs), states, **kwargs)
        return out, new if live is None else keep_where(_at(live, 0, time), new, states)

    if length == 0:
        raise ValueError("a recurrent cell needs at least one step")
    skip_variable_names(1)
    out, states = step(0, states)
    if not sym.all_known(length):
        return _loop(step, length, out, states, axis, is_reverse)
    outputs = [out]
    for count in range(1, length):
        out, states = step(count, states)
        outputs.append(out)
    return map_structure(lambda *xs: ops.stack(xs[::-1] if is_reverse else xs, axis), *outputs), states


def _at(x: Tensor, axis: int, time: Any) -> Tensor:
    return (
        ops.gather(x, time, axis=axis) if isinstance(time, Tensor) else ops.squeeze(ops.narrow(x, axis, time, 1), axis)
    )


def _loop(step: Any, length: sym.Dim, out: Any, states: Any, axis: int, is_reverse: bool) -> tuple[Any, Any]:
    """The steps after the first, as a loop in a graph."""
    split = len(flatten(states))

    def body(count: Tensor, *carried: Tensor) -> list[Tensor]:
        out, new = step(count, pack_sequence_as(states, list(carried[:split])))
        pairs = [(old, ops.unsqueeze(x, axis)) for old, x in zip(carried[split:], flatten(out))]
        return [count + 1, *flatten(new), *[ops.concat(pair[::-1] if is_reverse else pair, axis) for pair in pairs]]

    start = [ops.full((), 1, dtypes.int64), *flatten(states), *[ops.unsqueeze(x, axis) for x in flatten(out)]]
    _, *last = control.while_loop(lambda count, *_: count < length, body, start)
    outputs = [ops.reshape(x, replaced(first.dims, axis, length)) for x, first in zip(last[split:], start[1 + split :])]
    return pack_sequence_as(out, outputs), pack_sequence_as(states, last[:split])


def birnn(
    cell_fw: RNNCellBase,
    cell_bw: RNNCellBase,
    inputs: Any,
    initial_states: Any = None,
    sequence_length: Tensor | None = None,
    time_major: bool = False,
    **kwargs: Any,
) -> tuple[Any, Any]:
    """`rnn` in both directions, with the outputs joined along their last axis."""
    forward, backward = (None, None) if initial_states is None else initial_states
    ahead, forward = rnn(cell_fw, inputs, forward, sequence_length, time_major, False, **kwargs)
    back, backward = rnn(cell_bw, inputs, backward, sequence_length, time_major, True, **kwargs)
    return map_structure(lambda x, y: ops.concat([x, y], x.ndim - 1), ahead, back), (forward, backward)


class RNN(Layer):
    """Runs a cell over sequences."""

    def __init__(self, cell: RNNCellBase, is_reverse: bool = False, time_major: bool = False) -> None:
        super().__init__()
        self.cell, self.is_reverse, self.time_major = cell, is_reverse, time_major

    def forward(self, inputs: Any, initial_states: Any = None, sequence_length: Any = None, **kwargs: Any) -> Any:
        return rnn(self.cell, inputs, initial_states, sequence_length, self.time_major, self.is_reverse, **kwargs)


class BiRNN(Layer):
    """Runs one cell forwards over sequences, and another backwards."""

    def __init__(self, cell_fw: RNNCellBase, cell_bw: RNNCellBase, time_major: bool = False) -> None:
        super().__init__()
        if cell_fw.input_size != cell_bw.input_size:
            raise ValueError(f"BiRNN: the cells take inputs of {cell_fw.input_size} and of {cell_bw.input_size}")
        self.cell_fw, self.cell_bw, self.time_major = cell_fw, cell_bw, time_major

    def forward(self, inputs: Any, initial_states: Any = None, sequence_length: Any = None, **kwargs: Any) -> Any:
        return birnn(self.cell_fw, self.cell_bw, inputs, initial_states, sequence_length, self.time_major, **kwargs)


class RNNBase(LayerList):
    """A stack of recurrent layers. Each weight is in the state dict twice: under its cell, and under a flat name."""

    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        proj_size: int = 0,
    ) -> None:
        super().__init__()
        checked_choice(type(self).__name__, "direction", direction, ("forward", "bidirect", "bidirectional"))
        self.mode, self.input_size, self.hidden_size, self.proj_size = mode, input_size, hidden_size, proj_size
        self.num_layers, self.time_major, self.dropout = num_layers, time_major, dropout
        self.num_directions, self.state_components = 1 if direction == "forward" else 2, 1 + (mode == "LSTM")
        self.could_use_cudnn = not proj_size
        attrs = (weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr)
        for layer in range(num_layers):
            width = self.num_directions * (proj_size or hidden_size) if layer else input_size
            cells = [self._new_cell(width, attrs) for _ in range(self.num_directions)]
            self.append(RNN(cells[0], False, time_major) if len(cells) == 1 else BiRNN(cells[0], cells[1], time_major))
            for cell, suffix in zip(cells, ("", "_reverse")):
                for name, attr in zip(_WEIGHTS, attrs):
                    if attr is not False:
                        setattr(self, f"{name}_l{layer}{suffix}", getattr(cell, name))
        if self.could_use_cudnn and (weights := self.parameters(include_sublayers=False)):
            weights.sort(key=lambda x: -x.ndim)
            weights[0].packed_as = f"{self.full_name()}.w_0", [x.name for x in weights]  # which `static.save` writes

    def _new_cell(self, width: int, attrs: tuple[Any, Any, Any, Any]) -> RNNCellBase:
        if checked_choice(type(self).__name__, "mode", self.mode, recurrent.GATES) == "LSTM":
            return LSTMCell(width, self.hidden_size, *attrs, self.proj_size)
        if self.mode == "GRU":
            return GRUCell(width, self.hidden_size, *attrs)
        return SimpleRNNCell(width, self.hidden_size, self.mode.removeprefix("RNN_").lower(), *attrs)

    def flatten_parameters(self) -> None:
        """Packs the weights for cuDNN in Paddle. Here they are used where they are."""

    def _between(self, x: Tensor) -> Tensor:
        return F.dropout(x, self.dropout, training=self.training)

    def forward(self, inputs: Tensor, initial_states: Any = None, sequence_length: Tensor | None = None) -> Any:
        if inputs.ndim != 3:
            raise ValueError(f"{type(self).__name__} needs axes for batch, time and features, not {inputs.spec}")
        x = inputs if self.time_major else _swap_time(inputs)
        cells = [cell for layer in self for cell in layer.children()]
        if initial_states is None:
            widths = (self.proj_size or self.hidden_size, self.hidden_size)[: self.state_components]
            initial_states = [ops.filled((len(cells), x.dims[1], width), 0, x.dtype) for width in widths]
        if self.proj_size:
            x, states = self._run_cells(cells, x, flatten(initial_states), sequence_length)
        else:
            weights = [[getattr(cell, name) for name in _WEIGHTS] for cell in cells]
            x, states = recurrent.run_layers(
                self.mode, x, flatten(initial_states), weights, self.num_directions, sequence_length, self._between
            )
        return x if self.time_major else _swap_time(x), tuple(states) if self.state_components > 1 else states[0]

    def _run_cells(self, cells: list[Any], x: Tensor, states: list[Tensor], lengths: Tensor | None) -> Any:
        last = []
        for layer in range(0, len(cells), self.num_directions):
            x, outputs = self._between(x) if layer else x, []
            for at in range(layer, layer + self.num_directions):
                out, state = rnn(cells[at], x, [_at(part, 0, at) for part in states], lengths, True, at > layer)
                outputs.append(out)
                last.append(state)
            x = ops.concat(outputs, 2)
        return x, [ops.stack(parts, 0) for parts in zip(*last)]

    def extra_repr(self) -> str:
        defaults = {"num_layers": 1, "time_major": False, "dropout": 0}
        shown = {key: getattr(self, key) for key, value in defaults.items() if getattr(self, key) != value}
        return settings(self.input_size, self.hidden_size, **shown)


class SimpleRNN(RNNBase):
    """Layers of `SimpleRNNCell`. Gives the outputs, and the last state as (layers * directions, batch, hidden)."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        activation: str = "tanh",
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        name: str | None = None,
    ) -> None:
        attrs = (weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr)
        super().__init__(
            f"RNN_{activation.upper()}", input_size, hidden_size, num_layers, direction, time_major, dropout, *attrs
        )
        self.activation = activation


class GRU(RNNBase):
    """Layers of `GRUCell`. Gives the outputs, and the last state as (layers * directions, batch, hidden).

    Args:
        input_size: The features of each step. The input is (batch, steps, input_size).
        hidden_size: Those of the state.
        num_layers: How many are stacked.
        direction: "forward", or "bidirect" for both ways, which doubles the output's features.
        time_major: Whether the steps come before the batch.
        dropout: The rate between layers.

    >>> outputs, state = paddle.nn.GRU(3, 8)(paddle.ones([2, 5, 3]))
    >>> outputs.shape, state.shape
    (paddle.Size([2, 5, 8]), paddle.Size([1, 2, 8]))
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        name: str | None = None,
    ) -> None:
        attrs = (weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr)
        super().__init__("GRU", input_size, hidden_size, num_layers, direction, time_major, dropout, *attrs)


class LSTM(RNNBase):
    """Layers of `LSTMCell`. Gives the outputs, and the last h and c, each (layers * directions, batch, hidden).

    Args:
        input_size: The features of each step. The input is (batch, steps, input_size).
        hidden_size: Those of the state.
        num_layers: How many are stacked.
        direction: "forward", or "bidirect" for both ways, which doubles the output's features.
        time_major: Whether the steps come before the batch.
        dropout: The rate between layers.
        proj_size: If above 0, h is projected to this size.

    >>> outputs, (h, c) = paddle.nn.LSTM(3, 8, direction="bidirect")(paddle.ones([2, 5, 3]))
    >>> outputs.shape, h.shape
    (paddle.Size([2, 5, 16]), paddle.Size([2, 2, 8]))
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: Any = None,
        weight_hh_attr: Any = None,
        bias_ih_attr: Any = None,
        bias_hh_attr: Any = None,
        proj_size: int = 0,
        name: str | None = None,
    ) -> None:
        attrs = (weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr)
        super().__init__("LSTM", input_size, hidden_size, num_layers, direction, time_major, dropout, *attrs, proj_size)
