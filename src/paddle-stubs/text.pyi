# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import paddle.nn as _paddle_nn
import typing as _t

class ViterbiDecoder(_paddle_nn.Layer):
    """`viterbi_decode` with fixed transitions."""
    def __init__(self, transitions: _paddle.Tensor, include_bos_eos_tag: _b.bool = True, name: _b.str | None = None) -> None: ...
    def forward(self, potentials: _paddle.Tensor, lengths: _paddle.Tensor) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]: ...
    include_bos_eos_tag: _t.Any
    name: _t.Any
    transitions: _t.Any
def viterbi_decode(potentials: _paddle.Tensor, transition_params: _paddle.Tensor, lengths: _paddle.Tensor, include_bos_eos_tag: _b.bool = True, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """Each sequence's best score and its tags. With `include_bos_eos_tag`, the last two tags are stop and start."""
