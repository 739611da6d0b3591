# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import typing as _t

from paddle import Generator as Generator
from paddle.device import as_place as as_place
from paddle.tensor.creation import as_shape as as_shape
from paddle import bernoulli as bernoulli
from paddle import bernoulli_ as bernoulli_
from paddle import cauchy_ as cauchy_
default_generator: _paddle.Generator
from paddle.fft import dtype_or as dtype_or
from paddle import exponential_ as exponential_
from paddle import gaussian as gaussian
from paddle import geometric_ as geometric_
from paddle import get_cuda_rng_state as get_cuda_rng_state
from paddle import get_rng_state as get_rng_state
from paddle import log_normal as log_normal
from paddle import log_normal_ as log_normal_
from paddle import normal as normal
from paddle import normal_ as normal_
from paddle.fft import placed as placed
from paddle import rand as rand
from paddle import rand_like as rand_like
from paddle import randint as randint
from paddle import randint_like as randint_like
from paddle import randn as randn
from paddle import randn_like as randn_like
def random_(x: _paddle.Tensor, from_: _b.int = 0, to: _b.int | None = None, name: _t.Any = None, *, generator: _paddle.Generator | None = None) -> _paddle.Tensor:
    """Fills this tensor with uniform integers from [from_, to); by default, up to the largest that its type holds."""
def refill(x: _paddle.Tensor, values: _paddle.Tensor) -> _paddle.Tensor:
    """Overwrites `x`. Gradients keep flowing to a leaf, as initialisers expect."""
from paddle import seed as seed
from paddle import set_cuda_rng_state as set_cuda_rng_state
from paddle import set_rng_state as set_rng_state
from paddle import uniform as uniform
from paddle import uniform_ as uniform_
