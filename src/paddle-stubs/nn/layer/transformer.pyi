# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import typing as _t

from paddle.nn import Dropout as Dropout
from paddle.nn import Layer as Layer
from paddle.nn import LayerList as LayerList
from paddle.nn import LayerNorm as LayerNorm
from paddle.nn import Linear as Linear
from paddle.nn import MultiHeadAttention as MultiHeadAttention
from paddle import ParamAttr as ParamAttr
from paddle.nn import Transformer as Transformer
from paddle.nn import TransformerDecoder as TransformerDecoder
from paddle.nn import TransformerDecoderLayer as TransformerDecoderLayer
from paddle.nn import TransformerEncoder as TransformerEncoder
from paddle.nn import TransformerEncoderLayer as TransformerEncoderLayer
def attend(query: _paddle.Tensor, key: _paddle.Tensor, value: _paddle.Tensor, mask: _paddle.Tensor | None, scale: _b.float, rate: _b.float, with_weights: _b.bool) -> _b.tuple[_paddle.Tensor, _t.Any]:
    """Attention over (batch, heads, length, width) with an additive mask, and its weights if they are asked for."""
def swap_heads(x: _paddle.Tensor) -> _paddle.Tensor:
    """A view with the axes of heads and of length exchanged."""
