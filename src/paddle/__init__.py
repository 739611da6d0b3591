"""PaddlePaddle's API on the Oarlock engine."""

import importlib as _importlib
import importlib.util as _importlib_util
import os as _os
import sys as _sys
import types as _types
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

import oarlock.core.flags as _flags  # reads the FLAGS_* variables
import oarlock.installation as _installation
from paddle import _paths

if _TYPE_CHECKING:
    from paddle.tensor import *

_paths.install()

__version__ = "3.3.1"

_installation.refuse_mixture(__file__)

# Names that live in a sub-package, which is loaded when one of them is first used.
_HOMES = {
    "amp": "autocast get_autocast_cpu_dtype get_autocast_dtype get_autocast_gpu_dtype is_autocast_enabled",
    "base": "core",
    "base.builds": "is_compiled_with_cinn is_compiled_with_cuda is_compiled_with_ipu is_compiled_with_rocm "
    "is_compiled_with_xpu",
    "base.flags": "get_flags set_flags",
    "device": "Event Stream device_guard get_cudnn_version get_default_device get_device get_device_module "
    "is_compiled_with_custom_device is_compiled_with_distribute set_default_device set_device",
    "compat.proxy": "disable_compat enable_compat use_compat_guard",
    "tensor.windows": "bartlett_window blackman_window hamming_window hann_window kaiser_window",
    "distributed": "DataParallel",
    "hapi": "Model flops summary",
    "utils.helpers": "batch disable_signal_handler",
    "autograd": "enable_grad grad is_grad_enabled no_grad set_grad_enabled",
    "static.mode": "disable_static enable_static",
    "base.modes": "in_dynamic_mode",
    "base.param_attr": "ParamAttr",
    "base.parameters": "LazyGuard create_parameter",
    "base.places": "CPUPlace CUDAPinnedPlace CUDAPlace CustomPlace IPUPlace XPUPinnedPlace XPUPlace",
    "framework.storage": "MmapStorage",
    "framework.io": "save load async_save clear_async_save_task_queue",
    "nn.functional": "adaptive_avg_pool1d conv1d conv2d conv3d group_norm layer_norm",
    "tensor.linalg": "cholesky eigvalsh inverse",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}


def _needs_tensors(name: str) -> bool:
    """A program that only runs a predictor starts sooner without the tensor functions. Any other use loads them."""
    return name.endswith("C_ops") or not (name in ("inference", "base") or name.startswith("_"))


class _BeforeTensors(_types.ModuleType):
    """This package until `paddle.tensor` is loaded. Python sets an attribute for each module that it has imported."""

    def __setattr__(self, name: str, value: _Any) -> None:
        if name == "tensor":
            vars(self).update({each: getattr(value, each) for each in value.__all__})
            super().__setattr__("__class__", _types.ModuleType)
        elif _needs_tensors(name):
            _importlib.import_module("paddle.tensor")
        vars(self)[name] = value


_sys.modules[__name__].__class__ = _BeforeTensors


def __dir__() -> list[str]:
    modules = _importlib.import_module("paddle._lazy").modules_in(__name__)
    return sorted({*_importlib.import_module("paddle.tensor").__all__, *globals(), *_HOME_OF, *modules})


def __getattr__(name: str) -> _Any:
    if name == "__all__":
        return [*_importlib.import_module("paddle.tensor").__all__, "tensor"]
    if _needs_tensors(name):
        tensor = vars(_importlib.import_module("paddle.tensor"))
        if name in tensor.get("__all__", ()):
            return tensor[name]
    if name in _HOME_OF:
        globals()[name] = getattr(_importlib.import_module(f"paddle.{_HOME_OF[name]}"), name)
        return globals()[name]
    if name == "__git_commit__":
        return _importlib.import_module("paddle.version").commit
    if name == "paddle":  # libraries do write `paddle.paddle.zeros`
        return _importlib.import_module(name)
    if name.isidentifier() and not name.startswith("__") and _importlib_util.find_spec(f"paddle.{name}") is not None:
        return _importlib.import_module(f"paddle.{name}")
    raise AttributeError(f"Oarlock does not provide paddle.{name}")


if "PMI_RANK" in _os.environ:  # under mpiexec, so that a rank that raises early ends the others too
    _importlib.import_module("paddle.distributed")
