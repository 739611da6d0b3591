# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import typing as _t

from paddle import add as add
from paddle import add_n as add_n
from paddle.tensor.logic import binary as binary
from paddle import clip as clip
from paddle import divide as divide
from paddle.fft import floated as floated
from paddle import iinfo as iinfo
from paddle import increment as increment
def is_negative(x: _paddle.Tensor) -> _paddle.Tensor:
    """Minus zero counts too."""
from paddle import ldexp as ldexp
from paddle import lerp as lerp
from paddle import multiply as multiply
from paddle import pow as pow
from paddle import scale as scale
from paddle import subtract as subtract
from paddle import true_divide as true_divide
