"""The attributes that exporters write on operators of any kind, and the comparison with a default."""

from __future__ import annotations

import math
import re
from typing import Any

_ORIGIN = r"op_\w+|struct_name|name|origin_id|chunk_id|sym_shape_str|stop_gradient|persistable|trainable|@\w+@"
_PLACEMENT = r"place|place_type|dst_place_type|force_cpu|ipu_index|ipu_stage"
_KERNEL_CHOICE = (
    r"use_(mkldnn|onednn|cudnn|gpudnn|quantizer|addto)|(mkldnn|onednn)_data_type|force_fp32_output|exhaustive_search"
    r"|workspace_size_MB|in_?place|is_test"  # the operators that `is_test` changes all name it
)
# Quantization tools note ranges for other engines on operators that still compute in floats.
_CALIBRATION = r"\w+_threshold|with_quant_attr|skip_quant|quantization_type|bit_length|(activation|weight)_bits"
_OF_A_FUSED_ACTIVATION = r"fuse_(activation_)?(alpha|beta|scale)"  # which is itself refused

_BOOKKEEPING = re.compile("|".join([_ORIGIN, _PLACEMENT, _KERNEL_CHOICE, _CALIBRATION, _OF_A_FUSED_ACTIVATION]))
_INT8_SCALE = re.compile(r"[sS]cale_(x|y|in|out|in_eltwise|weights)|fused_output_scale")


def is_bookkeeping(name: str) -> bool:
    """Whether an attribute changes no result, whatever its value."""
    return _BOOKKEEPING.fullmatch(name) is not None


def is_switched_off(name: str, value: Any) -> bool:
    """Up to PaddlePaddle 2.3 an operator lists every fusion that an optimizer might give it, switched off."""
    if _INT8_SCALE.fullmatch(name):
        return value in (1, [1])
    return value is False or value in ("", [])


def is_default(value: Any, default: Any) -> bool:
    if isinstance(value, float) and isinstance(default, float):
        return math.isclose(value, default, rel_tol=1e-6)  # files hold float32
    return bool(value == default)
