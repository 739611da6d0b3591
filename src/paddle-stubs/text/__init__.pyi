# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.text import datasets as datasets
import builtins as _b
import numpy as _np
import paddle as _paddle
import paddle.io as _paddle_io
import paddle.nn as _paddle_nn
import typing as _t

class UCIHousing(_paddle_io.Dataset):
    """13 features, centred and divided by their range, and a price. The first 80% of the rows are for training."""
    def __init__(self, data_file: _t.Any = None, mode: _b.str = 'train', download: _b.bool = True) -> None: ...
    def __getitem__(self, idx: _b.int) -> _b.tuple[_np.ndarray, _np.ndarray]: ...
    def __len__(self) -> _b.int: ...
    data: _t.Any
    data_file: _t.Any
    dtype: _t.Any
    mode: _t.Any
class ViterbiDecoder(_paddle_nn.Layer):
    """`viterbi_decode` with fixed transitions."""
    def __init__(self, transitions: _paddle.Tensor, include_bos_eos_tag: _b.bool = True, name: _b.str | None = None) -> None: ...
    def forward(self, potentials: _paddle.Tensor, lengths: _paddle.Tensor) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]: ...
    include_bos_eos_tag: _t.Any
    name: _t.Any
    transitions: _t.Any
def viterbi_decode(potentials: _paddle.Tensor, transition_params: _paddle.Tensor, lengths: _paddle.Tensor, include_bos_eos_tag: _b.bool = True, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """Each sequence's best score and its tags. With `include_bos_eos_tag`, the last two tags are stop and start."""
