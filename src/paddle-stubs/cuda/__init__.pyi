# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.cuda import amp as amp
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.cuda as _paddle_cuda
import typing as _t

from paddle import BFloat16Tensor as BFloat16Tensor
from paddle import BoolTensor as BoolTensor
from paddle import ByteTensor as ByteTensor
from paddle import CharTensor as CharTensor
from paddle import DoubleTensor as DoubleTensor
from paddle import Event as Event
from paddle import FloatTensor as FloatTensor
from paddle import HalfTensor as HalfTensor
from paddle import IntTensor as IntTensor
from paddle import LongTensor as LongTensor
from paddle import ShortTensor as ShortTensor
from paddle import Stream as Stream
def StreamContext(stream: _paddle.Stream | None = None) -> _t.Any:
    """Use `stream` inside the block."""
def current_device() -> _b.int:
    """The current device's number, which is 0 on the CPU."""
def current_stream(device: _t.Any = None) -> _paddle.Stream:
    """This thread's stream on a device."""
def device(device: _t.Any = None) -> _t.Any:
    """Uses `device` inside the block. A number means that GPU."""
def device_count() -> _b.int:
    """The number of GPUs that can be used."""
def empty_cache() -> None:
    """Give memory that is kept for reuse back to the system."""
def get_device_capability(device: _t.Any = None) -> _b.tuple[_b.int, _b.int]:
    """A device's major and minor version."""
def get_device_name(device: _t.Any = None) -> _b.str:
    """What its maker calls a device."""
def get_device_properties(device: _t.Any = None) -> _t.Any:
    """A device's `name`, `total_memory`, `major` and `minor` version and `multi_processor_count`."""
def get_rng_state(device: _t.Any = None) -> _t.Any:
    """The state of the device's generator."""
def get_stream_from_external(data_ptr: _b.int, device: _t.Any = None) -> _paddle.Stream:
    """The CUDA stream that has this handle. The library that made it must keep it alive."""
def ipc_collect() -> None:
    """Has no effect: a device's memory is never shared with another process."""
def is_available() -> _b.bool:
    """Whether there is a GPU to use."""
def is_bf16_supported(including_emulation: _b.bool = True) -> _b.bool:
    """bfloat16 works everywhere by way of float32, and has hardware in GPUs from version 8 on."""
def is_current_stream_capturing() -> _b.bool:
    """False: a user's code never runs while a graph is being captured."""
def is_initialized() -> _b.bool:
    """Whether this process has used a GPU."""
def manual_seed(seed: _b.int) -> None:
    """Seed the device's generator."""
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
def set_device(device: _t.Any) -> None:
    """Chooses where new tensors go. A number means that GPU."""
def set_rng_state(new_state: _t.Any, device: _t.Any = None) -> None:
    """Return the device's generator to a state from `get_rng_state`."""
def set_stream(stream: _paddle.Stream) -> _paddle.Stream:
    """Change this thread's stream on the device of `stream`, and return the one before."""
stream = _paddle_cuda.StreamContext
def synchronize(device: _t.Any = None) -> None:
    """Return once all work that was asked of the device is done."""
