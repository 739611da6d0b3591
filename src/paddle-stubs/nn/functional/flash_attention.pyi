# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import typing as _t

def flash_attention(query: _paddle.Tensor, key: _paddle.Tensor, value: _paddle.Tensor, dropout: _b.float = ..., causal: _b.bool = False, return_softmax: _b.bool = False, *, fixed_seed_offset: _t.Any = None, rng_name: _b.str = '', training: _b.bool = True, name: _b.str | None = None, softmax_scale: _b.float | None = None) -> _b.tuple[_paddle.Tensor, _t.Any]:
    """The output of attention, and its weights or None."""
from paddle.nn.functional import flash_attention_v3_varlen as flash_attention_v3_varlen
from paddle.nn.functional import flash_attn_qkvpacked as flash_attn_qkvpacked
def flash_attn_unpadded(query: _paddle.Tensor, key: _paddle.Tensor, value: _paddle.Tensor, cu_seqlens_q: _paddle.Tensor, cu_seqlens_k: _paddle.Tensor, max_seqlen_q: _b.int, max_seqlen_k: _b.int, scale: _b.float, dropout: _b.float = ..., causal: _b.bool = False, return_softmax: _b.bool = False, fixed_seed_offset: _t.Any = None, rng_name: _b.str = '', training: _b.bool = True, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, None]:
    """Attention within each of the sequences that the cumulative lengths mark off."""
from paddle.nn.functional import flash_attn_varlen_qkvpacked as flash_attn_varlen_qkvpacked
from paddle.nn.functional import flashmask_attention as flashmask_attention
from paddle.nn.functional import sdp_kernel as sdp_kernel
from paddle.nn.functional import sparse_attention as sparse_attention
