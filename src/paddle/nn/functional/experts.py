"""Sorting tokens by expert and back, for mixtures of experts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.checks import require_within
from paddle._arguments import refuse_given

__all__ = ["moe_permute", "moe_unpermute"]


def _rows_at(x: Tensor, index: Tensor) -> Tensor:
    """The rows of `x` at `index`, and zeros where that is negative."""
    padded = paddle.concat([paddle.zeros([1, *x.dims[1:]], x.dtype), x])
    rows = paddle.index_select(padded, paddle.clip(index, min=-1).flatten() + 1)
    return ops.reshape(rows, (*index.dims, *x.dims[1:]))


def _check_routes(function: str, routes: Tensor, num_experts: int) -> None:
    if routes.ndim != 2 or not routes.dtype.is_integer:
        raise ValueError(f"{function}: expert_routemap_topk must be a matrix of integers, not {routes.spec}")
    message = f"{function}: an expert's number must be below {num_experts}, or -1 for none"
    require_within(routes, low=-1, high=num_experts, ends="[)", message=message)


def moe_permute(
    hidden_states: Tensor,
    scale: Tensor | None,
    expert_routemap_topk: Tensor,
    expert_prob_topk: Tensor,
    num_experts: int,
    tokens_per_expert: Sequence[int],
    padding_alignment: int,
    do_gather: bool = True,
    using_ue8m0_scale: bool = False,
    return_expert_indices: bool = False,
    override_buffer_size: int = -1,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Copies each token to a row of each of its experts. An expert's rows are in the tokens' order.

    Args:
        hidden_states: [tokens, width].
        scale: A row for each token that moves with it, such as the scales of float8; or None.
        expert_routemap_topk: [tokens, k] distinct experts of each token, with -1 for none.
        expert_prob_topk: Their weights.
        tokens_per_expert: How many tokens each expert has. Zeros fill its rows to a multiple of `padding_alignment`.

    Returns:
        The rows; [tokens, num_experts] with the row of each pair, or -1; the rows' weights; and their scales, if any.
    """
    refuse_given(
        "moe_permute",
        do_gather=not do_gather,
        using_ue8m0_scale=using_ue8m0_scale,
        return_expert_indices=return_expert_indices,
        override_buffer_size=override_buffer_size != -1,
    )
    routes, counts = expert_routemap_topk, np.array([int(count) for count in tokens_per_expert], np.int64)
    _check_routes("moe_permute", routes, num_experts)
    if len(counts) != num_experts or (counts < 0).any() or padding_alignment < 1:
        raise ValueError(f"moe_permute needs a count for each of {num_experts} experts, and a positive alignment")
    lengths = [x.dims[:1] for x in (hidden_states, scale) if x is not None]
    if not same_dims(expert_prob_topk.dims, routes.dims) or not all(same_dims(n, routes.dims[:1]) for n in lengths):
        raise ValueError(f"moe_permute: the tokens, their scales and their weights must fit the {routes.spec} routes")
    sizes = -(-counts // padding_alignment) * padding_alignment
    total, starts = int(sizes.sum()), paddle.to_tensor(sizes.cumsum() - sizes)

    hits = routes.unsqueeze(-1) == paddle.arange(num_experts, dtype=routes.dtype)
    is_chosen = hits.any(1)
    places = is_chosen.astype("int64").cumsum(0) - 1
    room = paddle.to_tensor(counts) - places
    message = "moe_permute: tokens_per_expert is too small. The room that an expert has left must be positive"
    require_within(room, low=0, high=np.inf, ends="()", message=message)
    # A graph drops that check, so there an excess token gets a row that is out of range.
    rows = paddle.where(is_chosen, paddle.where(room > 0, starts + places, total + 1), -1)
    targets = paddle.where(is_chosen, rows, total).flatten()
    pairs = paddle.scatter(paddle.full([total + 1], -1, "int64"), targets, ops.iota(rows.spec.size, dtypes.int64))
    tokens = pairs[:total] // num_experts
    weights = paddle.where(hits, expert_prob_topk.unsqueeze(-1), 0.0).sum(1)
    scales = paddle.zeros([0], "float32") if scale is None else _rows_at(scale, tokens)
    return _rows_at(hidden_states, tokens), rows.astype("int32"), _rows_at(weights.flatten(), pairs[:total]), scales


def moe_unpermute(
    hidden_states_unzipped: Tensor,
    zipped_expertwise_rowmap: Tensor,
    expert_routemap_topk: Tensor,
    token_prob_unzipped: Tensor,
    total_zipped_tokens: int,
    num_experts: int,
    using_mix_precision: bool = True,
    using_weighted_combine: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """The sum of each token's rows, and their [tokens, k] weights. The first four arguments are as in `moe_permute`.

    With `using_weighted_combine` each row is multiplied by its weight. Narrow floats are always summed in float32.
    """
    routes, rowmap = expert_routemap_topk, zipped_expertwise_rowmap
    _check_routes("moe_unpermute", routes, num_experts)
    if not (same_dims(rowmap.dims, (total_zipped_tokens, num_experts)) and same_dims(routes.dims[:1], rowmap.dims[:1])):
        raise ValueError(f"moe_unpermute: the maps must have {total_zipped_tokens} tokens and {num_experts} experts")
    rows = paddle.where(routes >= 0, paddle.take_along_axis(rowmap, paddle.clip(routes, min=0), 1), -1)
    weights = _rows_at(token_prob_unzipped.flatten(), rows)
    dtype = hidden_states_unzipped.dtype
    parts = ops.cast(_rows_at(hidden_states_unzipped, rows), dtypes.widened(dtype))
    if using_weighted_combine:
        parts = parts * ops.cast(weights, parts.dtype).unsqueeze(-1)
    return ops.cast(parts.sum(1), dtype), weights
