"""Random choices, and draws from distributions with a tensor of parameters."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops import draws
from oarlock.ops.composite import ordering
from paddle._arguments import as_dtype, checked_choice
from paddle.tensor._publish import api
from paddle.tensor.creation import placed
from paddle.tensor.random import uniform


@api(method=False, out=True)
def randperm(
    n: Any, dtype: Any = "int64", *, device: Any = None, requires_grad: bool = False, pin_memory: bool = False
) -> Tensor:
    """The integers below `n` in random order.

    Args:
        n: How many there are.
        dtype: An integer or float type.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    Returns:
        A vector.

    >>> sorted(paddle.randperm(4).tolist())
    [0, 1, 2, 3]
    """
    return placed(ops.cast(draws.permutation(ops.as_dim(n)), as_dtype(dtype or "int64")), device, requires_grad)


@api(out=True)
def multinomial(x: Tensor, num_samples: Any = 1, replacement: bool = False) -> Tensor:
    """Indices drawn in proportion to a vector of weights, or to each row of them."""
    return draws.multinomial(x, ops.as_dim(num_samples), replacement)


@api(method=False)
def poisson(x: Tensor) -> Tensor:
    """Poisson draws with the means in `x`."""
    return draws.poisson(x)


@api(method=False)
def binomial(count: Tensor, prob: Tensor) -> Tensor:
    """The number of successes in `count` trials of probability `prob`."""
    return draws.binomial(ops.cast(count, dtypes.int64), prob)


@api(method=False)
def standard_gamma(x: Tensor) -> Tensor:
    """Gamma draws with the shapes in `x` and a scale of one."""
    return draws.standard_gamma(ops.detach(x))


@api()
def top_p_sampling(
    x: Tensor,
    ps: Tensor,
    threshold: Tensor | None = None,
    topp_seed: Tensor | None = None,
    seed: int = -1,
    k: int = 0,
    mode: str = "truncated",
    return_top: bool = False,
) -> tuple[Tensor, ...]:
    """From each row of probabilities, one of the likeliest that together reach `ps`: its probability and its index."""
    checked_choice("top_p_sampling", "mode", mode, ("truncated",))
    if topp_seed is not None:
        raise NotImplementedError("top_p_sampling: topp_seed is not supported; use seed")
    x = ops.detach(x)
    floor = ops.filled((1, 1), 0, x.dtype) if threshold is None else ops.reshape(threshold, (-1, 1))
    share = uniform((*x.dims[:1], 1), dtypes.widened(x.dtype), seed=max(seed + 1, 0))
    index = draws.nucleus_choice(x, ops.reshape(ps, (-1, 1)), floor, share)
    drawn = ordering.elements_at(x, index, 1), index
    return (*drawn, *ordering.top_k(x, k, 1)) if return_top else drawn
