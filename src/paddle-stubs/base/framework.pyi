# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.framework as _paddle_framework
import paddle.pir as _paddle_pir
import typing as _t

from paddle.framework import Block as Block
from paddle.framework import EagerParamBase as EagerParamBase
Operator = _paddle_pir.Operation
Parameter = _paddle_framework.EagerParamBase
from paddle.decomposition import Program as Program
from paddle.framework import Variable as Variable
from paddle.framework import convert_np_dtype_to_dtype_ as convert_np_dtype_to_dtype_
from paddle.static import cpu_places as cpu_places
from paddle.static import cuda_places as cuda_places
from paddle.static import default_main_program as default_main_program
from paddle.static import default_startup_program as default_startup_program
from paddle.static import device_guard as device_guard
from paddle.framework import dygraph_only as dygraph_only
from paddle import get_flags as get_flags
in_dygraph_mode = _paddle.in_dynamic_mode
from paddle import in_dynamic_mode as in_dynamic_mode
from paddle.framework import in_dynamic_or_pir_mode as in_dynamic_or_pir_mode
from paddle.framework import in_pir_mode as in_pir_mode
from paddle import is_compiled_with_cinn as is_compiled_with_cinn
from paddle import is_compiled_with_cuda as is_compiled_with_cuda
from paddle import is_compiled_with_rocm as is_compiled_with_rocm
from paddle import is_compiled_with_xpu as is_compiled_with_xpu
from paddle.static import name_scope as name_scope
def non_static_only(func: _abc.Callable[..., _t.Any]) -> _abc.Callable[..., _t.Any]:
    """Makes a function refuse to run after `enable_static`. It may run under `to_static`."""
from paddle.static import program_guard as program_guard
from paddle.utils import require_version as require_version
from paddle import set_flags as set_flags
use_pir_api = _paddle_framework.in_dynamic_or_pir_mode
