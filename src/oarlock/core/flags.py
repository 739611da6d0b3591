"""The flags: one table of names, types and defaults. A variable `FLAGS_<name>` sets one when this module is loaded."""

from __future__ import annotations

import numbers
import os
import warnings
from typing import Any

import numpy as np

from oarlock.core.state import Attrs, Route, State, backward_filters, state
from oarlock.core.tensor import Tensor, as_sequence

# A flag's type is that of its default.
_EFFECTIVE: dict[str, Any] = {
    "check_nan_inf": False,  # look at the results of every operator
    "check_nan_inf_level": 0,  # 0 raises, and anything higher warns
    "amp_on_cpu": False,  # mixed precision works on the CPU too
    "emulate_bfloat16": False,  # and with bfloat16 even where it has no instructions, to try a recipe's numerics
    "prim_all": False,
    "prim_forward": False,
    "prim_backward": False,
    "prim_eager": False,
    "prim_forward_blacklist": "",
    "prim_backward_blacklist": "",
    "enable_auto_recompute": False,
}

# Paddle's tuning switches, by default value. They are kept and reported, and change nothing.
_INERT: list[tuple[Any, str]] = [
    (False, "benchmark cpu_deterministic cudnn_batchnorm_spatial_persistent cudnn_deterministic"),
    (False, "cudnn_exhaustive_search init_allocated_mem new_executor_sequential_run new_executor_serial_run"),
    (False, "prim_check_ops prim_enable_dynamic set_to_1d sort_sum_gradient use_autotune use_cinn use_mkldnn"),
    (False, "use_onednn use_system_allocator use_cuda_malloc_async_allocator enable_pir_in_executor_trace_run"),
    (True, "comp_skip_default_ops eager_delete_scope enable_pir_api enable_pir_in_executor fast_eager_deletion_mode"),
    (True, "enable_pir_with_pt_in_dy2st prim_skip_dynamic use_pinned_memory use_stream_safe_cuda_allocator"),
    (True, "use_stride_compute_kernel use_stride_kernel"),
    (0, "embedding_deterministic gpu_memory_limit_mb initial_gpu_memory_in_mb low_precision_op_list"),
    (0, "max_inplace_grad_add"),
    (1, "call_stack_level paddle_num_threads"),
    (500, "initial_cpu_memory_in_mb"),
    (512, "conv_workspace_size_limit"),
    (10000, "gpu_allocator_retry_time"),
    (0.0, "eager_delete_tensor_gb"),
    (0.5, "fraction_of_cuda_pinned_memory_to_use"),
    (0.92, "fraction_of_gpu_memory_to_use"),
    (1.0, "fraction_of_cpu_memory_to_use memory_fraction_of_eager_deletion"),
    ("auto_growth", "allocator_strategy"),
    ("", "selected_gpus tracer_onednn_ops_off tracer_onednn_ops_on"),
]

DEFAULTS = _EFFECTIVE | {name: default for default, names in _INERT for name in names.split()}
_WORDS = dict.fromkeys(("1", "t", "true", "y", "yes", "on"), True)
_WORDS |= dict.fromkeys(("", "0", "f", "false", "n", "no", "off"), False)
_values = dict(DEFAULTS)


class FlagTypeError(TypeError, RuntimeError):
    """A flag was given a value of another type."""


def get(name: str) -> Any:
    if name not in _values:
        raise ValueError(f"there is no flag FLAGS_{name}")
    return _values[name]


def update(settings: dict[str, Any]) -> None:
    """Sets all of the flags, or none of them if one is unknown or of the wrong type."""
    _values.update({name: _typed(name, value) for name, value in settings.items()})
    if "check_nan_inf" in settings:
        _install_check(_values["check_nan_inf"])


def _typed(name: str, value: Any) -> Any:
    kind = type(get(name))
    if not isinstance(value, {str: str, float: numbers.Real}.get(kind, numbers.Integral | np.bool_)):
        raise FlagTypeError(f"FLAGS_{name} takes a value of type {kind.__name__}, not {value!r}")
    return kind(value)


def from_environment(name: str) -> Any:
    """What the flag's variable says now. None if it is not set, or, with a warning, if it can't be understood."""
    text, kind = os.environ.get(f"FLAGS_{name}"), type(get(name))
    try:
        return None if text is None else _WORDS[text.strip().lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        warnings.warn(f"FLAGS_{name}={text} is ignored, since it is no {kind.__name__}", stacklevel=2)
        return None


def _backward_checks() -> tuple[Any, ...]:
    return (_check_results,) if get("check_nan_inf") else ()


def _check_results(proceed: Route, primitive: Any, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
    result = proceed(primitive, inputs, attrs)
    for out in as_sequence(result) if _values["check_nan_inf"] and primitive.restride is None else ():
        out.settle("FLAGS_check_nan_inf is set")
        if out.dtype.is_inexact and out.buffer is not None and not np.isfinite(out.array()).all():
            counts = f"{np.isnan(out.array()).sum()} NaN and {np.isinf(out.array()).sum()} infinite elements"
            message = f"FLAGS_check_nan_inf: the {out.spec} result of {primitive.name} has {counts}"
            if not _values["check_nan_inf_level"]:
                raise RuntimeError(message)
            warnings.warn(message, stacklevel=2)
    return result


def _install_check(enabled: bool) -> None:
    """Turns the NaN check on or off: in this thread, backward passes, and threads with no route of their own."""
    wanted = (_check_results,) if enabled else ()
    if _backward_checks not in backward_filters:
        backward_filters.append(_backward_checks)
    state.reroute(state.recorder, (*wanted, *[each for each in state.filters if each is not _check_results]))
    model = State()
    model.reroute(None, wanted)
    State.filters, State.route = wanted, model.route and staticmethod(model.route)


update({name: value for name in DEFAULTS if (value := from_environment(name)) is not None})
