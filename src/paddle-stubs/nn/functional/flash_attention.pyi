# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn.functional import flash_attention_v3_varlen as flash_attention_v3_varlen
from paddle.nn.functional import flash_attn_qkvpacked as flash_attn_qkvpacked
from paddle.nn.functional import flash_attn_varlen_qkvpacked as flash_attn_varlen_qkvpacked
from paddle.nn.functional import flashmask_attention as flashmask_attention
from paddle.nn.functional import sdp_kernel as sdp_kernel
from paddle.nn.functional import sparse_attention as sparse_attention
