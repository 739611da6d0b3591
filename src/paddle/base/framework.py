"""Parameters, the mode queries and flags, under the names that libraries import."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from paddle._arguments import as_dtype
from paddle._lazy import lazy_names
from paddle.base.modes import in_dynamic_mode, mode
from paddle.base.parameters import EagerParamBase, Parameter

__all__ = ["EagerParamBase", "Parameter", "convert_np_dtype_to_dtype_", "dygraph_only", "in_dynamic_mode"]

__getattr__ = lazy_names(
    __name__,
    {
        "base": "core unique_name",
        "base.builds": "is_compiled_with_cinn is_compiled_with_cuda is_compiled_with_rocm is_compiled_with_xpu "
        "require_version",
        "static": "Program Variable default_main_program default_startup_program device_guard name_scope program_guard",
        "static.program": "Block Operator=Operation",
        "base.flags": "get_flags set_flags _global_flags=GlobalFlags",
        "base.modes": "in_dygraph_mode=in_dynamic_mode in_dynamic_or_pir_mode in_pir_mode "
        "use_pir_api=in_dynamic_or_pir_mode",
        "base.places": "cpu_places cuda_places _current_expected_place=CPUPlace _get_paddle_place=as_place",
    },
)


def convert_np_dtype_to_dtype_(np_dtype: Any) -> Any:
    """An element type from any of its spellings."""
    return as_dtype(np_dtype)


def dygraph_only(func: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a function refuse to run while a graph is being built."""

    @functools.wraps(func)
    def call(*args: Any, **kwargs: Any) -> Any:
        if not in_dynamic_mode():
            raise AssertionError(f"{func.__name__} works only in dynamic mode; call paddle.disable_static() first")
        return func(*args, **kwargs)

    return call


def non_static_only(func: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a function refuse to run after `enable_static`. It may run under `to_static`."""
    refusing = dygraph_only(func)

    @functools.wraps(func)
    def call(*args: Any, **kwargs: Any) -> Any:
        return (refusing if mode.static else func)(*args, **kwargs)

    return call
