# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import paddle.nn as _paddle_nn
import typing as _t

from paddle.nn import BiRNN as BiRNN
from paddle.nn.initializer import Constant as Constant
from paddle.nn import GRU as GRU
from paddle.nn import GRUCell as GRUCell
from paddle.nn import LSTM as LSTM
from paddle.nn import LSTMCell as LSTMCell
from paddle.nn import Layer as Layer
from paddle.nn import LayerList as LayerList
from paddle import ParamAttr as ParamAttr
from paddle.nn import RNN as RNN
class RNNBase(_paddle_nn.LayerList):
    """A stack of recurrent layers. Each weight is in the state dict twice: under its cell, and under a flat name."""
    def __init__(self, mode: _b.str, input_size: _b.int, hidden_size: _b.int, num_layers: _b.int = 1, direction: _b.str = 'forward', time_major: _b.bool = False, dropout: _b.float = ..., weight_ih_attr: _t.Any = None, weight_hh_attr: _t.Any = None, bias_ih_attr: _t.Any = None, bias_hh_attr: _t.Any = None, proj_size: _b.int = 0) -> None: ...
    def flatten_parameters(self) -> None:
        """Packs the weights for cuDNN in Paddle. Here they are used where they are."""
    def forward(self, inputs: _paddle.Tensor, initial_states: _t.Any = None, sequence_length: _paddle.Tensor | None = None) -> _t.Any: ...
    def extra_repr(self) -> _b.str: ...
    could_use_cudnn: _t.Any
    dropout: _t.Any
    hidden_size: _t.Any
    input_size: _t.Any
    mode: _t.Any
    num_directions: _t.Any
    num_layers: _t.Any
    packed_as: _t.Any
    proj_size: _t.Any
    state_components: _t.Any
    time_major: _t.Any
from paddle.nn import RNNCellBase as RNNCellBase
from paddle.nn import SimpleRNN as SimpleRNN
from paddle.nn import SimpleRNNCell as SimpleRNNCell
from paddle.nn.initializer import Uniform as Uniform
def birnn(cell_fw: _paddle_nn.RNNCellBase, cell_bw: _paddle_nn.RNNCellBase, inputs: _t.Any, initial_states: _t.Any = None, sequence_length: _paddle.Tensor | None = None, time_major: _b.bool = False, **kwargs: _t.Any) -> _b.tuple[_t.Any, _t.Any]:
    """`rnn` in both directions, with the outputs joined along their last axis."""
from paddle.utils import flatten as flatten
def keep_where(condition: _paddle.Tensor, chosen: _t.Any, others: _t.Any) -> _t.Any:
    """Chooses, for each member of the batch, between two structures of states."""
from paddle.utils import map_structure as map_structure
from paddle.utils import pack_sequence_as as pack_sequence_as
def rnn(cell: _paddle_nn.RNNCellBase, inputs: _t.Any, initial_states: _t.Any = None, sequence_length: _paddle.Tensor | None = None, time_major: _b.bool = False, is_reverse: _b.bool = False, **kwargs: _t.Any) -> _b.tuple[_t.Any, _t.Any]:
    """Runs a cell over sequences, and gives its outputs and last states. States stop changing at a sequence's end."""
def skip_variable_names(count: _t.Any) -> _t.Any:
    """Passes over the names that Paddle gives to variables of its own, as for a loop or a branch in a Program."""
