"""Random tensors, and the state of their generator."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import devices, dtypes, rng
from oarlock.core import dims as sym
from oarlock.core.dims import Dims
from oarlock.core.dtypes import DType
from oarlock.core.spec import UnsupportedTypeError, broadcast_dims
from oarlock.core.state import grad_mode, state
from oarlock.core.tensor import Tensor
from oarlock.ops.sampling import seeded_key
from paddle._arguments import ArgumentError
from paddle.base.places import as_place
from paddle.tensor._publish import api, method, wrapped
from paddle.tensor.attribute import dtype_or
from paddle.tensor.creation import as_shape
from paddle.tensor.placing import placed


class Generator:
    """A source of random numbers with a seed of its own."""

    def __init__(self, device: Any = None) -> None:
        if device is not None:
            as_place(device)
        self.stream = rng.Generator()

    def manual_seed(self, seed: int) -> Generator:
        """Starts the stream again from `seed`."""
        self.stream.seed(seed)
        return self

    def initial_seed(self) -> int:
        """The seed that the stream started from."""
        return self.stream.snapshot()[0]

    def get_state(self) -> tuple[int, int]:
        """What `set_state` needs to continue from here."""
        return self.stream.snapshot()

    def set_state(self, state: Any) -> None:
        """Continues from where `get_state` was called."""
        seed, drawn = map(int, state)
        self.stream.restore((seed, drawn))

    def random(self) -> int:
        """A random integer."""
        return self.stream.next_seed()


default_generator = Generator()
default_generator.stream = rng.default_generator


@api("manual_seed", method=False)
def seed(seed: int) -> Generator:
    """Seeds the default generator, and returns it.

    Args:
        seed: An integer. The same one gives the same draws, which are not PaddlePaddle's.

    >>> _ = paddle.seed(1)
    >>> first = paddle.rand([2]).tolist()
    >>> _ = paddle.seed(1)
    >>> paddle.rand([2]).tolist() == first
    True
    """
    if state.conversion is not None and state.conversion.reads is not None:
        state.conversion.reads.give_up("it sets the seed")
    return default_generator.manual_seed(seed)


@api(method=False)
def get_rng_state(device: Any = None) -> list[Any]:
    """The state of the default generator, in a list."""
    as_place(device)
    return [default_generator.get_state()]


@api(method=False)
def set_rng_state(state_list: Any, device: Any = None) -> None:
    """Returns the default generator to a state from `get_rng_state`."""
    as_place(device)
    if len(state_list) != 1:
        raise ValueError(f"set_rng_state takes a list of one state, not of {len(state_list)}")
    default_generator.set_state(state_list[0])


@api(method=False)
def get_cuda_rng_state() -> list[Any]:
    """The state of the generator, which all devices share, once for each GPU that is in use."""
    return [default_generator.get_state() for kind, _ in devices.opened if kind == "gpu"]


@api(method=False)
def set_cuda_rng_state(state_list: Any) -> None:
    """Takes the list that `get_cuda_rng_state` gave."""
    if len(state_list):
        set_rng_state(state_list[:1], "gpu")


def _float_type(dtype: DType) -> DType:
    if not dtype.is_inexact:
        raise UnsupportedTypeError(f"these random numbers are floats, not {dtype.label}")
    return dtype


def _uniform(dims: Dims, dtype: DType, low: Any = 0, high: Any = 1, seed: int = 0) -> Tensor:
    if _float_type(dtype).is_complex:
        real, imaginary = (_uniform(dims, dtypes.real_part(dtype), low, high, seed * part) for part in (1, -1))
        return real + imaginary * 1j
    draws = ops.uniform(dims, dtype, seeded_key(seed))
    if dtype.is_narrow:  # rounding must not reach the upper bound
        steps = 2.0 ** (11 if dtype is dtypes.float16 else 8)
        draws = ops.floor(draws * steps) / steps
    plain = isinstance(low, int | float) and isinstance(high, int | float) and (low, high) == (0, 1)
    return ops.cast(draws if plain else draws * (high - low) + low, dtype)


def _normal(dims: Dims, dtype: DType, mean: Any = 0, std: Any = 1, seed: int = 0) -> Tensor:
    if _float_type(dtype).is_complex:
        real, imaginary = (_normal(dims, dtypes.real_part(dtype), 0, 0.5**0.5, seed * part) for part in (1, -1))
        draws = real + imaginary * 1j
    else:
        draws = ops.normal(dims, dtype, seeded_key(seed))
    plain = isinstance(mean, int | float) and isinstance(std, int | float) and (mean, std) == (0, 1)
    return ops.cast(draws if plain else draws * std + mean, dtype)


@api(method=False, out=True, spread="shape")
def rand(
    shape: Any, dtype: Any = None, *, device: Any = None, requires_grad: bool = False, pin_memory: bool = False
) -> Tensor:
    """Uniform draws from [0, 1).

    Args:
        shape: The size of each axis.
        dtype: The type of the elements. By default, float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.rand([2, 3]).shape
    paddle.Size([2, 3])
    """
    return placed(_uniform(as_shape(shape), dtype_or(dtype)), device, requires_grad)


@api("standard_normal", method=False, out=True, spread="shape")
def randn(
    shape: Any, dtype: Any = None, *, device: Any = None, requires_grad: bool = False, pin_memory: bool = False
) -> Tensor:
    """Draws from the standard normal distribution.

    Args:
        shape: The size of each axis.
        dtype: The type of the elements. By default, float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.randn([2, 3]).shape
    paddle.Size([2, 3])
    """
    return placed(_normal(as_shape(shape), dtype_or(dtype)), device, requires_grad)


@api(method=False)
def rand_like(input: Tensor, *, dtype: Any = None, device: Any = None, requires_grad: bool = False) -> Tensor:
    """`rand` in the shape and type of a tensor."""
    return placed(_uniform(input.dims, dtype_or(dtype, input.dtype)), device, requires_grad, input)


@api(method=False)
def randn_like(x: Tensor, dtype: Any = None, *, device: Any = None, requires_grad: bool = False) -> Tensor:
    """`randn` in the shape and type of a tensor."""
    return placed(_normal(x.dims, dtype_or(dtype, x.dtype)), device, requires_grad, x)


@api(method=False, out=True)
def uniform(
    shape: Any,
    dtype: Any = None,
    min: Any = 0,
    max: Any = 1.0,
    seed: int = 0,
    *,
    device: Any = None,
    requires_grad: bool = False,
) -> Tensor:
    """Uniform draws from [min, max).

    Args:
        shape: The size of each axis.
        dtype: The type of the elements. By default, float32.
        min, max: The bounds.
        seed: Unless it is 0, each call draws the same numbers.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.uniform([2, 3], min=-1, max=1).shape
    paddle.Size([2, 3])
    """
    return placed(_uniform(as_shape(shape), dtype_or(dtype), min, max, seed), device, requires_grad)


@api(method=False)
def gaussian(shape: Any, mean: Any = 0.0, std: Any = 1.0, seed: int = 0, dtype: Any = None) -> Tensor:
    """Draws from a normal distribution."""
    return _normal(as_shape(shape), dtype_or(dtype), mean, std, seed)


@api(method=False, out=True)
def normal(mean: Any = 0.0, std: Any = 1.0, shape: Any = None) -> Tensor:
    """Draws from normal distributions. A tensor for `mean` or `std` gives the shape.

    Args:
        mean, std: Numbers, or tensors with one for each draw.
        shape: The result's, if both of those are numbers.

    >>> paddle.normal(1.0, 0.1, [4]).shape
    paddle.Size([4])
    """
    tensors = [each for each in (mean, std) if isinstance(each, Tensor)]
    if not tensors:
        if shape is None:
            raise ArgumentError("normal needs a shape when mean and std are numbers")
        return _normal(as_shape(shape), dtypes.complex64 if isinstance(mean, complex) else dtype_or(None), mean, std)
    if len(tensors) == 2 and mean.spec.size == std.spec.size:
        tensors[1] = std = ops.reshape(std, mean.dims)
    return _normal(broadcast_dims(*[each.dims for each in tensors]), tensors[0].dtype, mean, std)


@api(method=False)
def log_normal(mean: Any = 1.0, std: Any = 2.0, shape: Any = None) -> Tensor:
    """Draws whose logarithms are normal."""
    return ops.exp(normal(mean, std, shape))


def _integers(low: Any, high: Any, dims: Dims, dtype: DType, key: Tensor | None = None) -> Tensor:
    low, high = ops.as_dims((0, low) if high is None else (low, high))
    if sym.less(high - 1, low):
        raise ValueError(f"there are no integers in [{low}, {high}) to draw")
    draws = ops.cast(ops.uniform(dims, dtypes.float64, key) * (high - low), dtypes.int64)
    return ops.cast(draws + low, dtype)


@api(method=False)
def randint(low: Any = 0, high: Any = None, shape: Any = [1], dtype: Any = None) -> Tensor:
    """Uniform integers from [low, high), or from [0, low).

    Args:
        low, high: The bounds. `high` itself is never drawn.
        shape: The size of each axis.
        dtype: int64, the default, or int32.

    >>> paddle.randint(4, 5, [3]).tolist()
    [4, 4, 4]
    """
    if isinstance(high, list | tuple):  # the order (high, shape) is taken too
        high, shape = None, high
    return _integers(low, high, as_shape(shape), dtype_or(dtype, dtypes.int64))


@api(method=False)
def randint_like(x: Tensor, low: int = 0, high: int | None = None, dtype: Any = None) -> Tensor:
    """`randint` in the shape and type of a tensor."""
    return _integers(low, high, x.dims, dtype_or(dtype, x.dtype))


@api()
def bernoulli(x: Tensor, p: Any = None) -> Tensor:
    """Ones with the probabilities in `x`, or with `p`, and zeros otherwise."""
    if isinstance(p, int | float) and not 0 <= p <= 1:
        raise ValueError(f"bernoulli: {p} is no probability")
    return ops.cast(
        ops.uniform(x.dims, x.dtype if x.dtype.is_float else dtypes.float32) < (x if p is None else p), x.dtype
    )


def refill(x: Tensor, values: Tensor) -> Tensor:
    """Overwrites `x`. Gradients keep flowing to a leaf, as initialisers expect."""
    with grad_mode(state.grad_enabled and not x.is_leaf):
        ops.write(x, ops.broadcast_to(ops.cast(values, x.dtype), x.dims))
    return x


@api()
def uniform_(x: Tensor, min: Any = 0, max: Any = 1.0, seed: int = 0) -> Tensor:
    """Fills `x` with uniform draws from [min, max)."""
    return refill(x, _uniform(x.dims, x.dtype, min, max, seed))


@api()
def normal_(x: Tensor, mean: Any = 0.0, std: Any = 1.0) -> Tensor:
    """Fills `x` with normal draws."""
    return refill(x, _normal(x.dims, x.dtype, mean, std))


@api()
def log_normal_(x: Tensor, mean: float = 1.0, std: float = 2.0) -> Tensor:
    """Fills `x` with draws whose logarithms are normal."""
    return refill(x, ops.exp(_normal(x.dims, x.dtype, mean, std)))


@api()
def bernoulli_(x: Tensor, p: Any = 0.5) -> Tensor:
    """Fills `x` with ones, with probability `p`, and zeros."""
    return refill(x, bernoulli(x, p))


def _exponential(x: Tensor) -> Tensor:
    return -ops.log1p(-ops.uniform(x.dims, _float_type(x.dtype)))


@api()
def exponential_(x: Tensor, lam: float = 1.0, *, lambd: float | None = None) -> Tensor:
    """Fills `x` with exponential draws of rate `lam`."""
    return refill(x, _exponential(x) / (lam if lambd is None else lambd))


@api()
def cauchy_(x: Tensor, loc: Any = 0, scale: Any = 1) -> Tensor:
    """Fills `x` with draws from a Cauchy distribution."""
    return refill(x, ops.tan((ops.uniform(x.dims, _float_type(x.dtype)) - 0.5) * np.pi) * scale + loc)


@api()
def geometric_(x: Tensor, probs: Any) -> Tensor:
    """Fills `x` with the number of trials up to a first success, as a real number."""
    chance = probs if isinstance(probs, Tensor) else ops.scalar(probs, dtypes.float32)
    return refill(x, _exponential(x) / -ops.log1p(-chance))


@method
@wrapped
def random_(x: Tensor, from_: int = 0, to: int | None = None, *, generator: Generator | None = None) -> Tensor:
    """Fills this tensor with uniform integers from [from_, to); by default, up to the largest that its type holds."""
    exact = {"bool": 1, "bfloat16": 8, "float16": 11, "float32": 24, "float64": 53}
    if to is None and from_ == 0:
        to = 2 ** min(53, exact.get(x.dtype.label, 8 * x.dtype.itemsize - (x.dtype.kind == "i")))
    return refill(x, _integers(from_, to, x.dims, x.dtype, seeded_key(generator.random() if generator else 0)))
