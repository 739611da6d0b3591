"""What Paddle keeps in its compiled module."""

from __future__ import annotations

import types
from typing import Any

import numpy as np

import paddle
from oarlock.core import dtypes
from oarlock.core.aliases import borrow as _borrow
from oarlock.core.tape import packing as _packing
from oarlock.core.tensor import Tensor as _Tensor
from paddle._arguments import as_dtype, checked_choice
from paddle._lazy import lazy_names
from paddle.base import builds
from paddle.base.flags import GlobalFlags
from paddle.base.var_types import VarDesc as VarDesc

__getattr__ = lazy_names(
    __name__,
    {
        "base.builds": " ".join(name for name in vars(builds) if name.startswith("is_compiled_with_"))
        + " avx_supported less_than_ver is_compiled_with_avx=avx_supported",
        "base.prim": "prim_config set_prim_eager_enabled _enable_auto_recompute _is_all_prim_enabled "
        "_is_bwd_prim_enabled _is_eager_prim_enabled _is_fwd_prim_enabled _set_prim_all_enabled "
        "_set_prim_backward_blacklist _set_prim_backward_enabled _set_prim_forward_blacklist _set_prim_forward_enabled",
        "base": "DenseTensor DenseTensorArray LoDTensor LoDTensorArray Scope Tensor _Scope=Scope",
        "base.places": "CPUPlace CUDAPinnedPlace CUDAPlace CustomPlace IPUPlace Place XPUPinnedPlace XPUPlace",
        "device": "get_all_custom_device_type get_all_device_type get_available_custom_device get_available_device",
        "device.queries": "get_custom_device_count",
        "device.cuda": "get_cuda_device_count=device_count",
    },
)


def _register_saved_tensors_hooks(pack_hook: Any, unpack_hook: Any) -> None:
    _packing.pack = paddle.autograd.saved_tensors_hooks(pack_hook, unpack_hook)._pack


def _reset_saved_tensors_hooks() -> None:
    _packing.pack = None


eager = types.SimpleNamespace(
    Tensor=_Tensor,
    register_saved_tensors_hooks=_register_saved_tensors_hooks,
    reset_saved_tensors_hooks=_reset_saved_tensors_hooks,
)

DataType = dtypes.DType
for _dtype in dtypes.BY_LABEL.values():
    setattr(DataType, _dtype.name, _dtype)


class EOFException(Exception):
    """A run needs a batch, and its loader has no more."""


def globals() -> GlobalFlags:
    """All the flags, by their FLAGS_ names."""
    return GlobalFlags()


def set_num_threads(count: int) -> None:
    """Run kernels on `count` threads."""
    from oarlock.backends.cpu import threads

    threads.set_num_threads(count)


def get_num_threads() -> int:
    """The number of threads that kernels use."""
    from oarlock.backends.cpu import threads

    return threads.get_num_threads()


def default_cpu_generator() -> Any:
    """The generator that `paddle.seed` sets."""
    from paddle.tensor.random import default_generator

    return default_generator


def default_cuda_generator(device: Any, /) -> Any:
    """The same one: all devices draw from one stream."""
    return default_cpu_generator()


default_custom_device_generator = default_cuda_generator


def _memory_stat(prefix: str, kind: str, number: int) -> int:
    checked_choice("device_memory_stat", "the kind", kind, ("Allocated", "Reserved"))
    device = paddle.device.get_default_device().type.replace("cpu", "gpu")
    return int(getattr(paddle.device, f"{prefix}memory_{kind.lower()}")(f"{device}:{number}"))


def device_memory_stat_current_value(kind: str, number: int, /) -> int:
    """The bytes that are "Allocated" or "Reserved" on the accelerator of that number."""
    return _memory_stat("", kind, number)


def device_memory_stat_peak_value(kind: str, number: int, /) -> int:
    """The peak of `device_memory_stat_current_value`."""
    return _memory_stat("max_", kind, number)


def frombuffer(buffer: Any, dtype: Any, count: int = -1, offset: int = 0) -> _Tensor:
    """A 1-D tensor over the memory of `buffer`."""
    return _borrow(np.frombuffer(buffer, as_dtype(dtype).numpy, count, offset))
