"""Mixed precision, by the older of PyTorch's names."""

from typing import Any

import paddle


def autocast(enabled: bool = True, dtype: Any = "float16", cache_enabled: bool = True) -> Any:
    """`paddle.autocast` for the GPU."""
    return paddle.autocast("cuda", enabled=enabled, dtype=dtype, cache_enabled=cache_enabled)
