# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.device import cuda as cuda
from paddle.device import ipu as ipu
from paddle.device import queries as queries
from paddle.device import streams as streams
import builtins as _b
import paddle as _paddle
import paddle.cuda as _paddle_cuda
import paddle.device as _paddle_device
import typing as _t

from paddle import BFloat16Tensor as BFloat16Tensor
from paddle import BoolTensor as BoolTensor
from paddle import ByteTensor as ByteTensor
from paddle import CharTensor as CharTensor
class Device(_b.str):
    """A device's name, with its `type` and `index` apart."""
    index: _t.Any
    type: _t.Any
from paddle import DoubleTensor as DoubleTensor
from paddle import Event as Event
from paddle import FloatTensor as FloatTensor
from paddle import HalfTensor as HalfTensor
from paddle import IPUPlace as IPUPlace
from paddle import IntTensor as IntTensor
from paddle import LongTensor as LongTensor
class Place:
    """A kind of device and its number."""
    def __eq__(self, other: _b.object) -> _b.bool: ...
    def set_place(self, place: _paddle_device.Place) -> None: ...
    def is_cpu_place(self) -> _b.bool: ...
    def is_gpu_place(self) -> _b.bool: ...
    def is_cuda_pinned_place(self) -> _b.bool: ...
    def is_xpu_place(self) -> _b.bool: ...
    def is_xpu_pinned_place(self) -> _b.bool: ...
    def is_ipu_place(self) -> _b.bool: ...
    def is_custom_place(self) -> _b.bool: ...
    def get_device_id(self) -> _b.int: ...
    def gpu_device_id(self) -> _b.int: ...
    def custom_device_id(self) -> _b.int: ...
    def ipu_device_id(self) -> _b.int: ...
    def xpu_device_id(self) -> _b.int: ...
    def get_device_type(self) -> _b.str: ...
    def custom_device_type(self) -> _b.str: ...
from paddle import ShortTensor as ShortTensor
from paddle import Stream as Stream
from paddle.cuda import StreamContext as StreamContext
from paddle import XPUPlace as XPUPlace
def as_place(place: _t.Any) -> _paddle_device.Place:
    """A place from a place, a device's name, a GPU's number, or None for the current one."""
def backend_at(place: _t.Any) -> _t.Any:
    """The backend that holds the memory of whatever `as_place` takes."""
from paddle.cuda import current_device as current_device
def current_stream(device: _t.Any = None) -> _paddle.Stream:
    """This thread's stream on a device."""
def device(device: _t.Any = None) -> _t.Any:
    """Use `device` inside the block."""
def device_count() -> _b.int:
    """How many devices there are of the current kind; or, while that is the CPU, how many GPUs."""
from paddle import device_guard as device_guard
from paddle.cuda import empty_cache as empty_cache
def get_all_custom_device_type() -> _b.list[_b.str]:
    """The names of the plug-ins. None is loaded for this."""
def get_all_device_type() -> _b.list[_b.str]:
    """The kinds of device there are besides the CPU."""
def get_available_custom_device() -> _b.list[_b.str]:
    """The names of the plug-ins' devices. A broken plug-in is named in a warning."""
def get_available_device() -> _b.list[_b.str]:
    """The names of all devices but the CPU."""
from paddle import get_cudnn_version as get_cudnn_version
from paddle import get_default_device as get_default_device
from paddle import get_device as get_device
def get_device_capability(device: _t.Any = None) -> _b.tuple[_b.int, _b.int]:
    """A device's major and minor version."""
from paddle import get_device_module as get_device_module
def get_device_name(device: _t.Any = None) -> _b.str:
    """What its maker calls a device."""
def get_device_properties(device: _t.Any = None) -> _t.Any:
    """A device's `name`, `total_memory`, `major` and `minor` version and `multi_processor_count`."""
from paddle.cuda import get_rng_state as get_rng_state
from paddle.cuda import get_stream_from_external as get_stream_from_external
from paddle.cuda import ipc_collect as ipc_collect
def is_available() -> _b.bool:
    """Whether there is an accelerator."""
from paddle.cuda import is_bf16_supported as is_bf16_supported
from paddle import is_compiled_with_cinn as is_compiled_with_cinn
from paddle import is_compiled_with_cuda as is_compiled_with_cuda
from paddle import is_compiled_with_custom_device as is_compiled_with_custom_device
from paddle import is_compiled_with_distribute as is_compiled_with_distribute
from paddle import is_compiled_with_ipu as is_compiled_with_ipu
from paddle import is_compiled_with_rocm as is_compiled_with_rocm
from paddle import is_compiled_with_xpu as is_compiled_with_xpu
from paddle.cuda import is_current_stream_capturing as is_current_stream_capturing
from paddle.cuda import manual_seed as manual_seed
manual_seed_all = _paddle_cuda.manual_seed
def max_memory_allocated(device: _t.Any = None) -> _b.int:
    """The peak of `memory_allocated`."""
def max_memory_reserved(device: _t.Any = None) -> _b.int:
    """The peak of `memory_reserved`."""
def memory_allocated(device: _t.Any = None) -> _b.int:
    """The bytes that tensors hold."""
def memory_reserved(device: _t.Any = None) -> _b.int:
    """The bytes that have been taken from the device, including those kept for reuse."""
def reset_max_memory_allocated(device: _t.Any = None) -> None:
    """Start the peak of `memory_allocated` again from its present value."""
def reset_max_memory_reserved(device: _t.Any = None) -> None:
    """Start the peak of `memory_reserved` again from its present value."""
def reset_peak_memory_stats(device: _t.Any = None) -> None:
    """Start both peaks again."""
from paddle import set_default_device as set_default_device
from paddle import set_device as set_device
from paddle.cuda import set_rng_state as set_rng_state
from paddle.cuda import set_stream as set_stream
def split_name(name: _b.str) -> _b.tuple[_b.str, _b.int | None]:
    """The kind and the number in a name such as "gpu:1"."""
stream = _paddle_cuda.StreamContext
stream_guard = _paddle_cuda.StreamContext
def synchronize(device: _t.Any = None) -> None:
    """Return once all work that was asked of the device is done."""
