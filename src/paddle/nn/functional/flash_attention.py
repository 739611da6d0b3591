"""Paddle's entry points to fused attention. All are the one `attention` primitive under a mask.

Inputs are (batch, length, heads, width), or (tokens, heads, width) for packed sequences. A causal mask is aligned
with the last key.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.spec import require
from oarlock.core.tensor import Tensor
from oarlock.ops.decoding import causal_mask, repeated_heads
from paddle.nn.functional.classification import checked_labels
from paddle.nn.functional.sdpa import (
    attend_by_length,
    swap_heads,
)

__all__ = [
    "flash_attention_v3_varlen",
    "flash_attn_qkvpacked",
    "flash_attn_varlen_qkvpacked",
    "flashmask_attention",
    "sdp_kernel",
    "sparse_attention",
]


def _refuse(function: str, **options: Any) -> None:
    if given := [name for name, value in options.items() if value is not None and value is not False]:
        raise NotImplementedError(f"{function} does not support {', '.join(given)}")


@contextlib.contextmanager
def sdp_kernel(
    enable_math: bool = False, enable_flash: bool = True, enable_mem_efficient: bool = True
) -> Iterator[None]:
    """Chooses among Paddle's attention kernels, which agree in their results. Oarlock has one."""
    yield


def flash_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    *,
    fixed_seed_offset: Any = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
    softmax_scale: float | None = None,
) -> tuple[Tensor, Any]:
    """The output of attention, and its weights or None."""
    _refuse("flash_attention", fixed_seed_offset=fixed_seed_offset)
    reach = key.dims[1] - query.dims[1] if causal else None
    return attend_by_length(query, key, value, None, None, softmax_scale, dropout * training, return_softmax, reach)


def _unpacked(qkv: Tensor) -> list[Tensor]:
    """The axis before the heads holds groups of queries, then the keys, then the values."""
    *lead, parts, heads, width = qkv.dims
    axis = len(lead)
    queries = ops.reshape(ops.narrow(qkv, axis, 0, parts - 2), (*lead, (parts - 2) * heads, width))
    others = [
        ops.broadcast_to(ops.narrow(qkv, axis, at, 1), (*lead, parts - 2, heads, width))
        for at in (parts - 2, parts - 1)
    ]
    return [queries, *[ops.reshape(x, queries.dims) for x in others]]


def flash_attn_qkvpacked(
    qkv: Tensor,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    *,
    fixed_seed_offset: Any = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Any]:
    """`flash_attention` of (batch, length, groups + 2, heads, width)."""
    query, key, value = _unpacked(qkv)
    return flash_attention(
        query, key, value, dropout, causal, return_softmax, fixed_seed_offset=fixed_seed_offset, training=training
    )


def _packed_places(bounds: Tensor, tokens: Dim, slot: Any) -> tuple[Tensor, Tensor]:
    """Each token's sequence, and its place counted from that sequence's end, which is negative unless it is padding."""
    bounds, places = ops.cast(bounds, dtypes.int64), ops.iota(tokens, dtypes.int64)
    count = bounds.dims[0] - 1
    starts, ends = ops.narrow(bounds, 0, 0, count), ops.narrow(bounds, 0, 1, count)
    if slot is not None:
        slots = ops.iota(count, dtypes.int64) * slot
        starts, ends = slots, slots + ends - starts
    sequence = ops.maximum(ops.reduce_sum(ops.cast(ops.unsqueeze(places, 1) >= starts, dtypes.int64), 1) - 1, 0)
    return sequence, places - ops.gather(ends, sequence, axis=0)


def _attend_packed(inputs: Any, bounds: Any, slots: Any, reach: tuple[int, int], *options: Any) -> tuple[Tensor, Any]:
    """`reach` is how far a query sees back and ahead, or -1 for no limit."""
    queries, keys = [_packed_places(edges, x.dims[0], slot) for edges, x, slot in zip(bounds, inputs, slots)]
    sequence, place = [ops.unsqueeze(part, 1) for part in queries]
    visible = (sequence == keys[0]) & (place < 0) & (keys[1] < 0)
    for limit, distance in zip(reach, (place - keys[1], keys[1] - place)):
        visible = visible & (distance <= limit) if limit >= 0 else visible
    query, key, value = [ops.unsqueeze(x, 0) for x in inputs]
    out, weights = attend_by_length(query, key, value, visible, None, *options)
    return ops.squeeze(out, 0), weights


def flash_attn_unpadded(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    max_seqlen_q: int,
    max_seqlen_k: int,
    scale: float,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    fixed_seed_offset: Any = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, None]:
    """Attention within each of the sequences that the cumulative lengths mark off."""
    _refuse("flash_attn_unpadded", fixed_seed_offset=fixed_seed_offset, return_softmax=return_softmax)
    bounds, reach = (cu_seqlens_q, cu_seqlens_k), (-1, 0 if causal else -1)
    return _attend_packed((query, key, value), bounds, (None, None), reach, scale, dropout * training)[0], None


def flash_attn_varlen_qkvpacked(
    qkv: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    max_seqlen_q: int,
    max_seqlen_k: int,
    scale: float,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    fixed_seed_offset: Any = None,
    rng_name: str = "",
    varlen_padded: bool = True,
    training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, None]:
    """`flash_attn_unpadded` of (tokens, groups + 2, heads, width). If `varlen_padded`, sequences fill equal slots."""
    _refuse("flash_attn_varlen_qkvpacked", fixed_seed_offset=fixed_seed_offset, return_softmax=return_softmax)
    bounds, slots = (cu_seqlens_q, cu_seqlens_k), (max_seqlen_q, max_seqlen_k) if varlen_padded else (None, None)
    return _attend_packed(_unpacked(qkv), bounds, slots, (-1, 0 if causal else -1), scale, dropout * training)[0], None


def flash_attention_v3_varlen(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    max_seqlen_q: int,
    max_seqlen_k: int,
    seqused_q: Any = None,
    seqused_k: Any = None,
    softmax_scale: float | None = None,
    causal: bool = False,
    qv: Any = None,
    q_descale: Any = None,
    k_descale: Any = None,
    v_descale: Any = None,
    window_size: tuple[int, int] = (-1, -1),
    softcap: float = 0.0,
    num_splits: int = 1,
    pack_gqa: Any = None,
    sm_margin: int = 0,
) -> tuple[Tensor, None]:
    """`flash_attn_unpadded` with a window of keys around each query. The softmax's statistics are not given."""
    scales = {"q_descale": q_descale, "k_descale": k_descale, "v_descale": v_descale, "softcap": softcap or None}
    _refuse("flash_attention_v3_varlen", seqused_q=seqused_q, seqused_k=seqused_k, qv=qv, **scales)
    bounds, reach = (cu_seqlens_q, cu_seqlens_k), (window_size[0], 0 if causal else window_size[1])
    return _attend_packed((query, key, value), bounds, (None, None), reach, softmax_scale, 0.0)[0], None


def _hidden_rows(indices: Tensor, rows: Tensor, causal: bool) -> Tensor:
    """Which queries each key is hidden from, by bands below and above the diagonal."""
    count = indices.dims[-1]
    require(
        indices.ndim == 4 and count in ((1, 2) if causal else (2, 4)),
        f"flashmask_attention: the row indices {indices.spec} do not fit causal={causal}",
    )
    first, *others = [ops.swap_last(ops.narrow(indices, 3, at, 1)) for at in range(count)]
    if count == 4:
        return (rows >= first) & (rows < others[0]) | (rows >= others[1]) & (rows < others[2])
    if count == 1:
        return rows >= first
    return (rows >= first) & (rows < others[0]) if causal else (rows >= first) | (rows < others[0])


def flashmask_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    startend_row_indices: Tensor | None = None,
    *,
    dropout: float = 0.0,
    causal: bool = False,
    window_size: Any = None,
    return_softmax_lse: bool = False,
    return_seed_offset: bool = False,
    fixed_seed_offset: Any = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
    softmax_scale: float | None = None,
    block_mask: Any = None,
) -> Tensor:
    """Attention in which each key is hidden from bands of queries, or is seen within a window."""
    extras = {"return_softmax_lse": return_softmax_lse, "return_seed_offset": return_seed_offset}
    _refuse("flashmask_attention", fixed_seed_offset=fixed_seed_offset, block_mask=block_mask, **extras)
    require(
        window_size is None or startend_row_indices is None,
        "flashmask_attention takes row indices or a window, not both",
    )
    queries, keys, heads = query.dims[1], key.dims[1], query.dims[2]
    visible = causal_mask(queries, keys, keys - queries if causal else keys)
    if window_size is not None:
        back, ahead = (window_size, window_size) if isinstance(window_size, int) else window_size
        visible = visible & causal_mask(queries, keys, ahead) & ~causal_mask(queries, keys, -back - 1)
    if startend_row_indices is not None:
        hidden = _hidden_rows(
            ops.cast(startend_row_indices, dtypes.int64), ops.unsqueeze(ops.iota(queries, dtypes.int64), 1), causal
        )
        visible = visible & ~(hidden if hidden.dims[1] == 1 else repeated_heads(hidden, heads))
    return attend_by_length(query, key, value, visible, None, softmax_scale, dropout * training)[0]


def sparse_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    sparse_csr_offset: Tensor,
    sparse_csr_columns: Tensor,
    key_padding_mask: Tensor | None = None,
    attn_mask: Tensor | None = None,
    name: str | None = None,
) -> Tensor:
    """Attention over (batch, heads, length, width), between the pairs in a CSR pattern that no mask has a zero for."""
    batch, heads, length, _ = query.dims
    entries = ops.iota(sparse_csr_columns.dims[-1], dtypes.int64)
    rows = ops.reduce_sum(
        ops.cast(
            ops.unsqueeze(ops.narrow(ops.cast(sparse_csr_offset, dtypes.int64), 2, 1, length), 3) <= entries,
            dtypes.int64,
        ),
        2,
    )
    # Entries past the last row's end land in one more row, which is dropped.
    rows = rows + ops.reshape(ops.iota(batch * heads, dtypes.int64) * (length + 1), (batch, heads, 1))
    places = rows * length + checked_labels("sparse_attention", sparse_csr_columns, length)
    pattern = ops.filled((batch * heads * (length + 1) * length,), False, dtypes.bool_)
    pattern = ops.scatter(pattern, places, ops.filled(places.dims, True, dtypes.bool_), axis=0, add=False)
    visible = ops.narrow(ops.reshape(pattern, (batch, heads, length + 1, length)), 2, 0, length)
    if key_padding_mask is not None:
        visible = visible & ops.reshape(key_padding_mask != 0, (batch, 1, 1, length))
    visible = visible if attn_mask is None else visible & (attn_mask != 0)
    return swap_heads(
        attend_by_length(swap_heads(query), swap_heads(key), swap_heads(value), visible, None, None, 0.0)[0]
    )
