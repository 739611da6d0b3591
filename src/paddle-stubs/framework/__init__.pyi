# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.framework import io as io
from paddle.framework import io_exports as io_exports
from paddle.framework import recall_error as recall_error
from paddle.framework import storage as storage
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.decomposition as _paddle_decomposition
import paddle.framework as _paddle_framework
import paddle.pir as _paddle_pir
import typing as _t

class Block:
    """A program's steps and variables. Branches and loops keep theirs inside their own step."""
    idx: _t.Any
    parent_idx: _t.Any
    def __init__(self, program: _paddle_decomposition.Program) -> None: ...
    @_b.property
    def ops(self) -> _b.list[_paddle_pir.Operation]: ...
    @_b.property
    def vars(self) -> _b.dict[_b.str, _paddle.Tensor]: ...
    def has_var(self, name: _b.str) -> _b.bool: ...
    def var(self, name: _b.str) -> _paddle.Tensor: ...
    def create_var(self, *args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
        """`static.Variable` in this block."""
    def all_parameters(self) -> _b.list[_paddle.Tensor]: ...
    def __len__(self) -> _b.int: ...
    program: _t.Any
from paddle import CPUPlace as CPUPlace
from paddle import CUDAPinnedPlace as CUDAPinnedPlace
from paddle import CUDAPlace as CUDAPlace
from paddle import CustomPlace as CustomPlace
class EagerParamBase(_paddle.Tensor):
    """A tensor that a Layer registers and an optimizer trains.

    Made from `(data, requires_grad=True)`, whose memory it shares, or from `(shape, dtype, **settings)`."""
    regularizer: _t.Any
    do_model_average: _t.Any
    need_clip: _t.Any
    is_distributed: _t.Any
    def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None: ...
    @_b.classmethod
    def from_tensor(cls, tensor: _paddle.Tensor, **kwargs: _t.Any) -> _paddle_framework.EagerParamBase:
        """A parameter over the memory of `tensor`."""
    @_b.property
    def trainable(self) -> _b.bool: ...
    @trainable.setter
    def trainable(self, value: _t.Any) -> None: ...
    def initialize(self) -> None:
        """Run the initializer, which `LazyGuard` put off."""
    def __deepcopy__(self, memo: _b.dict[_b.int, _t.Any]) -> _paddle_framework.EagerParamBase: ...
    buffer: _t.Any
    name: _t.Any
    optimize_attr: _t.Any
    persistable: _t.Any
    tracked: _t.Any
from paddle import IPUPlace as IPUPlace
class LayerHelper:
    """Holds a function's arguments and creates its parameters. Operators can't be appended by name."""
    def __init__(self, layer_type: _b.str, **kwargs: _t.Any) -> None: ...
    def create_parameter(self, attr: _t.Any, shape: _t.Any, dtype: _t.Any = None, is_bias: _b.bool = False, default_initializer: _t.Any = None) -> _t.Any: ...
    def input(self, input_param_name: _b.str = 'input') -> _t.Any: ...
    def input_dtype(self, input_param_name: _b.str = 'input') -> _t.Any: ...
    def append_op(self, *args: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
    def create_variable_for_type_inference(self, *args: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
    kwargs: _t.Any
from paddle import ParamAttr as ParamAttr
Parameter = _paddle_framework.EagerParamBase
from paddle.decomposition import Program as Program
class Variable:
    """A tensor of a program. Calling this declares one that is fed or written, or if `persistable`, lives in the scope.

    What is fed is always checked, whatever `need_check_feed` says."""
from paddle import XPUPinnedPlace as XPUPinnedPlace
from paddle import XPUPlace as XPUPlace
from paddle import async_save as async_save
from paddle import clear_async_save_task_queue as clear_async_save_task_queue
def convert_np_dtype_to_dtype_(np_dtype: _t.Any) -> _t.Any:
    """An element type from any of its spellings."""
from paddle import disable_static as disable_static
def dygraph_only(func: _abc.Callable[..., _t.Any]) -> _abc.Callable[..., _t.Any]:
    """Makes a function refuse to run while a graph is being built."""
from paddle import enable_static as enable_static
from paddle import get_default_dtype as get_default_dtype
from paddle import get_flags as get_flags
from paddle import grad as grad
from paddle import in_dynamic_mode as in_dynamic_mode
def in_dynamic_or_pir_mode() -> _b.bool:
    """Always True: there is one kind of graph."""
def in_pir_mode() -> _b.bool:
    """Whether a graph is being built."""
from paddle import load as load
from paddle import no_grad as no_grad
from paddle import save as save
from paddle import seed as seed
from paddle import set_default_dtype as set_default_dtype
from paddle import set_flags as set_flags
use_pir_api = _paddle_framework.in_dynamic_or_pir_mode
