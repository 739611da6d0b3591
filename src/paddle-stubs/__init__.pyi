# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle import amp as amp
from paddle import audio as audio
from paddle import autograd as autograd
from paddle import base as base
from paddle import callbacks as callbacks
from paddle import compat as compat
from paddle import cuda as cuda
from paddle import decomposition as decomposition
from paddle import device as device
from paddle import distributed as distributed
from paddle import distribution as distribution
from paddle import fft as fft
from paddle import framework as framework
from paddle import functional as functional
from paddle import geometric as geometric
from paddle import hapi as hapi
from paddle import hub as hub
from paddle import incubate as incubate
from paddle import inference as inference
from paddle import io as io
from paddle import jit as jit
from paddle import linalg as linalg
from paddle import metric as metric
from paddle import nn as nn
from paddle import onnx as onnx
from paddle import optimizer as optimizer
from paddle import pir as pir
from paddle import profiler as profiler
from paddle import quantization as quantization
from paddle import random as random
from paddle import regularizer as regularizer
from paddle import signal as signal
from paddle import sparse as sparse
from paddle import special as special
from paddle import static as static
from paddle import sysconfig as sysconfig
from paddle import tensor as tensor
from paddle import text as text
from paddle import utils as utils
from paddle import version as version
from paddle import vision as vision
import builtins as _b
import collections.abc as _abc
import numpy as _np
import paddle as _paddle
import paddle.device as _paddle_device
import paddle.distributed as _paddle_distributed
import paddle.nn as _paddle_nn
import paddle.nn.layer.layers as _paddle_nn_layer_layers
import paddle.static as _paddle_static
import paddle.tensor.search as _paddle_tensor_search
import typing as _t

def BFloat16Tensor(*args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
    """A bfloat16 tensor of the given data, or of the given sizes."""
def BoolTensor(*args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
    """A bool tensor of the given data, or of the given sizes."""
def ByteTensor(*args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
    """A uint8 tensor of the given data, or of the given sizes."""
class CPUPlace(_paddle_device.Place):
    """The host's memory."""
class CUDAPinnedPlace(_paddle_device.Place):
    """Host memory that is locked for a GPU."""
    def __init__(self) -> None: ...
class CUDAPlace(_paddle_device.Place):
    """An NVIDIA GPU."""
    def __init__(self, dev_id: _b.int = 0, /) -> None: ...
def CharTensor(*args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
    """A int8 tensor of the given data, or of the given sizes."""
class CustomPlace(_paddle_device.Place):
    """A device that a plug-in provides."""
    def __init__(self, device_type: _b.str, device_id: _b.int = 0, /) -> None: ...
class DataParallel(_paddle_nn.Layer):
    """Wraps a network: it starts from the first rank's weights, and each backward pass averages its gradients.

    They travel in buckets of `comm_buffer_size` MB while the pass goes on. With `find_unused_parameters` they wait for
    its end, which is needed if ranks use different parameters and also communicate within the pass."""
    def __init__(self, layers: _paddle_nn.Layer, strategy: _t.Any = None, comm_buffer_size: _b.float = 25, last_comm_buffer_size: _b.float = 1, find_unused_parameters: _b.bool = False, group: _paddle_distributed.Group | None = None) -> None: ...
    def forward(self, *inputs: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
    def state_dict(self, *args: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
    def sharded_state_dict(self, *args: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
    def set_state_dict(self, state_dict: _t.Any, use_structured_name: _b.bool = True) -> _t.Any: ...
    def set_dict(self, state_dict: _t.Any, use_structured_name: _b.bool = True) -> _t.Any: ...
    def load_dict(self, state_dict: _t.Any, use_structured_name: _b.bool = True) -> _t.Any: ...
    def no_sync(self) -> _t.Any:
        """Backward passes in the block only add to this rank's gradients. The next one outside averages the sums."""
    def scale_loss(self, loss: _t.Any) -> _t.Any:
        """The loss as it is, since gradients are averaged."""
    def apply_collective_grads(self) -> None:
        """The backward pass has done this."""
    find_unused_parameters: _t.Any
    group: _t.Any
def DoubleTensor(*args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
    """A float64 tensor of the given data, or of the given sizes."""
class Event:
    """A moment in a stream. It belongs to the device on which it is recorded."""
    event_base: _t.Any
    def __init__(self, enable_timing: _b.bool = False, blocking: _b.bool = False, interprocess: _b.bool = False) -> None: ...
    def record(self, stream: _paddle.Stream | None = None) -> None:
        """Mark the end of the work that `stream`, or the current one, has been given so far."""
    def query(self) -> _b.bool:
        """Whether the work before the event is done."""
    def synchronize(self) -> None:
        """Wait for the work before the event."""
    def elapsed_time(self, end_event: _paddle.Event) -> _b.float:
        """The milliseconds from this event to another."""
    device: _t.Any
    enable_timing: _t.Any
def FloatTensor(*args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
    """A float32 tensor of the given data, or of the given sizes."""
class Generator:
    """A source of random numbers with a seed of its own."""
    def __init__(self, device: _t.Any = None) -> None: ...
    def manual_seed(self, seed: _b.int) -> _paddle.Generator:
        """Starts the stream again from `seed`."""
    def initial_seed(self) -> _b.int:
        """The seed that the stream started from."""
    def get_state(self) -> _b.tuple[_b.int, _b.int]:
        """What `set_state` needs to continue from here."""
    def set_state(self, state: _t.Any) -> None:
        """Continues from where `get_state` was called."""
    def random(self) -> _b.int:
        """A random integer."""
    stream: _t.Any
def HalfTensor(*args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
    """A float16 tensor of the given data, or of the given sizes."""
class IPUPlace(_paddle_device.Place):
    """The device of the plug-in named ipu."""
    def __init__(self) -> None: ...
def IntTensor(*args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
    """A int32 tensor of the given data, or of the given sizes."""
class LazyGuard:
    """Parameters made inside the block take no memory, and read as zeros, until they are loaded or `initialize()`d."""
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: _b.object) -> None: ...
    depth: _t.Any
def LongTensor(*args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
    """A int64 tensor of the given data, or of the given sizes."""
class MmapStorage:
    """The first `nbytes` of a file. Its tensors take memory only as they are read, and writes never reach the file.

    While they live the file may be removed or replaced by another, but must not be overwritten in place."""
    def __init__(self, filename: _t.Any, nbytes: _b.int) -> None: ...
    def get_slice(self, dtype: _t.Any = 'uint8', start: _b.int = 0, stop: _b.int = -1, step: _b.int = 1) -> _paddle.Tensor:
        """A vector of `stop - start` elements from the byte `start`. With a `stop` of -1 it runs to the end."""
    atexit: _t.Any
class Model:
    """A network with what it takes to train it. `inputs` and `labels` are InputSpecs, which tell how a batch splits.

    Args:
        network: A layer. Call `prepare` with an optimizer, a loss and metrics, and then `fit`, `evaluate` or `predict`.

    >>> model = paddle.Model(paddle.nn.Linear(3, 2))
    >>> model.prepare(paddle.optimizer.SGD(parameters=model.parameters()), paddle.nn.MSELoss())
    >>> model.fit(paddle.io.TensorDataset([paddle.ones([8, 3]), paddle.ones([8, 2])]), batch_size=4, verbose=0)"""
    def __init__(self, network: _t.Any, inputs: _t.Any = None, labels: _t.Any = None) -> None: ...
    def prepare(self, optimizer: _t.Any = None, loss: _t.Any = None, metrics: _t.Any = None, amp_configs: _t.Any = None) -> None:
        """Choose the optimizer, the loss, the metrics, and a level of mixed precision or a dict of its options."""
    def parameters(self, *args: _t.Any, **kwargs: _t.Any) -> _b.list[_t.Any]:
        """The network's parameters."""
    def train_batch(self, inputs: _t.Any, labels: _t.Any = None, update: _b.bool = True) -> _t.Any:
        """One step. Gives the losses, or the losses and the metrics. Without `update` the gradients only add up."""
    def eval_batch(self, inputs: _t.Any, labels: _t.Any = None) -> _t.Any:
        """Gives a batch's losses, its metrics, or both."""
    def predict_batch(self, inputs: _t.Any) -> _b.list[_np.ndarray]:
        """The network's outputs, as arrays."""
    def fit(self, train_data: _t.Any = None, eval_data: _t.Any = None, batch_size: _t.Any = 1, epochs: _b.int = 1, eval_freq: _b.int = 1, log_freq: _b.int = 10, save_dir: _b.str | None = None, save_freq: _b.int = 1, verbose: _b.int = 2, drop_last: _b.bool = False, shuffle: _b.bool = True, num_workers: _b.int = 0, callbacks: _t.Any = None, accumulate_grad_batches: _b.int = 1, num_iters: _b.int | None = None) -> None:
        """Train on a Dataset or a DataLoader for `epochs`, or for `num_iters` batches, evaluating as it goes."""
    def evaluate(self, eval_data: _t.Any, batch_size: _b.int = 1, log_freq: _b.int = 10, verbose: _b.int = 2, num_workers: _b.int = 0, callbacks: _t.Any = None, num_iters: _b.int | None = None) -> _b.dict[_b.str, _t.Any]:
        """The metrics over all the data, and the last batch's loss, by name."""
    def predict(self, test_data: _t.Any, batch_size: _b.int = 1, num_workers: _b.int = 0, stack_outputs: _b.bool = False, verbose: _b.int = 1, callbacks: _t.Any = None) -> _b.list[_t.Any]:
        """For each of the network's outputs, its arrays batch by batch, or stacked into one."""
    def save(self, path: _b.str, training: _b.bool = True) -> None:
        """Write `path`.pdparams and `path`.pdopt; or, if not for `training`, export the network. Only rank 0 does."""
    def load(self, path: _b.str, skip_mismatch: _b.bool = False, reset_optimizer: _b.bool = False) -> None:
        """Read what `save` wrote. A weight that is missing or of another shape is an error unless `skip_mismatch`."""
    def summary(self, input_size: _t.Any = None, dtype: _t.Any = None) -> _b.dict[_b.str, _b.int]:
        """`paddle.summary` of the network."""
    mode: _t.Any
    network: _t.Any
    stop_training: _t.Any
class ParamAttr:
    """A parameter's name, initializer, factor on the learning rate and regularizer, and whether it is trained.

    Args:
        initializer: One of `paddle.nn.initializer`.
        learning_rate: The factor on the optimizer's rate.
        regularizer: It takes the place of the optimizer's `weight_decay`.
        trainable: If false, the parameter gets no gradient.
        need_clip: Whether the optimizer's `grad_clip` applies.

    >>> attr = paddle.ParamAttr(initializer=paddle.nn.initializer.Constant(2.0))
    >>> paddle.nn.Linear(1, 2, weight_attr=attr).weight.tolist()
    [[2.0, 2.0]]"""
    def __init__(self, name: _b.str | None = None, initializer: _t.Any = None, learning_rate: _b.float = ..., regularizer: _t.Any = None, trainable: _b.bool = True, do_model_average: _b.bool = True, need_clip: _b.bool = True) -> None: ...
    do_model_average: _t.Any
    initializer: _t.Any
    learning_rate: _t.Any
    name: _t.Any
    need_clip: _t.Any
    regularizer: _t.Any
    trainable: _t.Any
def ShortTensor(*args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
    """A int16 tensor of the given data, or of the given sizes."""
class Size(_b.list):
    """A shape: a list that also equals, and joins with, a tuple."""
    def __eq__(self, other: _b.object) -> _b.bool: ...
    def __ne__(self, other: _b.object) -> _b.bool: ...
    def __getitem__(self, at: _t.Any) -> _t.Any: ...
    def __add__(self, other: _t.Any) -> _paddle.Size: ...
    def __radd__(self, other: _t.Any) -> _paddle.Size: ...
    def __mul__(self, count: _t.Any) -> _paddle.Size: ...
    def numel(self) -> _b.int:
        """The number of elements."""
class Stream:
    """A queue of work on a device. `priority` is 1 for high and 2 for normal."""
    def __init__(self, device: _t.Any = None, priority: _b.int = 2, stream_base: _t.Any = None) -> None: ...
    def query(self) -> _b.bool:
        """Whether the work is done."""
    def synchronize(self) -> None:
        """Wait for the work."""
    def record_event(self, event: _paddle.Event | None = None) -> _paddle.Event:
        """Mark the end of the work so far in `event`, or in a new one."""
    def wait_event(self, event: _paddle.Event) -> None:
        """Hold later work back until the event has passed."""
    def wait_stream(self, stream: _paddle.Stream) -> None:
        """Hold later work back until the other stream's is done."""
    device: _t.Any
    stream_base: _t.Any
class Tensor:
    """A strided array, or the promise of one in a recording."""
    def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None:
        """A tensor of the given data, or of zeros of the given sizes. Lists become floats; arrays keep their type."""
    @_b.property
    def dtype(self) -> _paddle.dtype: ...
    @_b.property
    def ndim(self) -> _b.int: ...
    def __add__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __sub__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __mul__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __truediv__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __pow__(x, y: _t.Any) -> _paddle.Tensor:
        """The commonest exponents need no logarithm."""
    def __floordiv__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __mod__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __and__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __or__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __xor__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __eq__(x, y: _t.Any) -> _t.Any: ...
    def __ne__(x, y: _t.Any) -> _t.Any: ...
    def __lt__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __le__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __gt__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __ge__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __radd__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __rsub__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __rmul__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __rtruediv__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __rpow__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __rfloordiv__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __rmod__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __rand__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __ror__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __rxor__(x, y: _t.Any) -> _paddle.Tensor: ...
    def __neg__(x) -> _paddle.Tensor: ...
    def __invert__(x) -> _t.Any: ...
    def to_sparse_coo(self, sparse_dim: _b.int) -> _t.Any:
        """The slices behind the first `sparse_dim` axes that are not all zero, as a COO tensor."""
    def to_sparse_csr(self) -> _t.Any:
        """The elements of a matrix or a batch of them that are not zero, as a CSR tensor."""
    def values(self) -> _paddle.Tensor:
        """A sparse tensor's stored values."""
    def indices(self) -> _paddle.Tensor:
        """A COO tensor's coordinates."""
    def crows(self) -> _paddle.Tensor:
        """Where each row of a CSR tensor starts."""
    def cols(self) -> _paddle.Tensor:
        """A CSR tensor's columns."""
    def nnz(self) -> _b.int:
        """The number of a sparse tensor's entries."""
    def coalesce(self, name: _b.str | None = None) -> _paddle.Tensor:
        """A COO tensor with its entries sorted, and repeated ones summed."""
    def is_coalesced(self) -> _b.bool:
        """Whether a COO tensor's entries are known to be sorted, without repeats."""
    def is_tensor(x, name: _t.Any = None) -> _b.bool:
        """Whether `x` is a tensor, dense or sparse."""
    def is_floating_point(x, name: _t.Any = None) -> _b.bool:
        """Whether the elements are real floats."""
    def is_integer(x, name: _t.Any = None) -> _b.bool:
        """Whether the elements are integers."""
    def is_complex(x, name: _t.Any = None) -> _b.bool:
        """Whether the elements are complex."""
    def numel(x, name: _t.Any = None) -> _paddle.Tensor:
        """The number of elements, as a 0-d tensor.

        Args:
            x: Any tensor.

        >>> paddle.numel(paddle.ones([2, 3])).item()
        6"""
    def rank(input, name: _t.Any = None) -> _paddle.Tensor:
        """The number of axes, as a 0-d tensor."""
    def is_empty(x, name: _t.Any = None) -> _paddle.Tensor:
        """Whether there are no elements, as a 0-d tensor."""
    def broadcast_shapes(*shapes: _t.Any, name: _t.Any = None) -> _b.list[_b.int]:
        """The shape that all the shapes broadcast to. A size of -1 is unknown."""
    def broadcast_shape(x_shape, y_shape: _t.Any, name: _t.Any = None) -> _b.list[_b.int]:
        """The shape that two shapes broadcast to."""
    def clone(x, name: _t.Any = None) -> _paddle.Tensor:
        """A copy that gradients flow through."""
    def new_full(x, size: _t.Any, fill_value: _t.Any, name: _t.Any = None, *, dtype: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False) -> _paddle.Tensor:
        """`full`, in this tensor's type."""
    def new_zeros(x, size: _t.Any, *more_sizes: _t.Any, name: _t.Any = None, dtype: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False) -> _paddle.Tensor:
        """A tensor with 0 in every element, in this tensor's type."""
    def new_ones(x, size: _t.Any, *more_sizes: _t.Any, name: _t.Any = None, dtype: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False) -> _paddle.Tensor:
        """A tensor with 1 in every element, in this tensor's type."""
    def new_empty(x, size: _t.Any, *more_sizes: _t.Any, name: _t.Any = None, dtype: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False) -> _paddle.Tensor:
        """A tensor with 0 in every element, in this tensor's type."""
    def tril(x, diagonal: _b.int = 0, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Zeroes what is above a diagonal of the last two axes.

        Args:
            x: At least two axes.
            diagonal: 0 is the main one, and larger numbers lie above it.

        >>> paddle.tril(paddle.ones([2, 2], "int64")).tolist()
        [[1, 0], [1, 1]]"""
    def triu(x, diagonal: _b.int = 0, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Zeroes what is below a diagonal of the last two axes.

        Args:
            x: At least two axes.
            diagonal: 0 is the main one, and larger numbers lie above it.

        >>> paddle.triu(paddle.ones([2, 2], "int64"), 1).tolist()
        [[0, 1], [0, 0]]"""
    def vander(x, n: _b.int | None = None, increasing: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """A matrix whose columns are the powers of a vector."""
    def create_tensor(dtype, name: _b.str | None = None, persistable: _b.bool = False) -> _paddle.Tensor:
        """An empty tensor, to be assigned to later."""
    def argmax(x, axis: _t.Any = None, keepdim: _b.bool = False, dtype: _t.Any = 'int64', name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The index of the first largest element along an axis, or among all."""
    def argmin(x, axis: _t.Any = None, keepdim: _b.bool = False, dtype: _t.Any = 'int64', name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The index of the first smallest element along an axis, or among all."""
    def argsort(x, axis: _b.int = -1, descending: _b.bool = False, stable: _b.bool = False, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The indices that sort an axis. Equal elements always keep their order.

        Args:
            x: Real numbers.
            axis: The axis to sort.
            descending: Whether the largest come first.
            stable: It has no effect.

        Returns:
            int64, with the shape of `x`.

        >>> paddle.to_tensor([30, 10, 20]).argsort().tolist()
        [1, 2, 0]"""
    def sort(x, axis: _b.int = -1, descending: _b.bool = False, stable: _b.bool = False, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The elements in order along an axis. NaN counts as the largest.

        Args:
            x: Real numbers.
            axis: The axis to sort.
            descending: Whether the largest come first.
            stable: It has no effect.

        >>> paddle.sort(paddle.to_tensor([3, 1, 2]), descending=True).tolist()
        [3, 2, 1]"""
    def msort(input, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Sorts along the first axis."""
    def topk(x, k: _t.Any, axis: _b.int | None = None, largest: _b.bool = True, sorted: _b.bool = True, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle_tensor_search.TopKRetType:
        """The `k` largest or smallest elements along an axis, always in order, and their indices.

        Args:
            x: Real numbers.
            k: At most the size of the axis.
            axis: By default, the last.
            largest: If false, the smallest.
            sorted: It has no effect.

        Returns:
            The values and their int64 indices, each with `k` along that axis.

        >>> [each.tolist() for each in paddle.topk(paddle.to_tensor([1, 9, 5]), 2)]
        [[9, 5], [1, 2]]"""
    def kthvalue(x, k: _b.int, axis: _b.int | None = None, keepdim: _b.bool = False, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
        """The `k`-th smallest element along an axis, counted from one, and its index."""
    def mode(x, axis: _b.int = -1, keepdim: _b.bool = False, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
        """The commonest element along an axis, and its last index."""
    def bucketize(x, sorted_sequence: _paddle.Tensor, out_int32: _b.bool = False, right: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The bucket of each element, between the bounds in a sorted vector."""
    def unique(x, return_index: _b.bool = False, return_inverse: _b.bool = False, return_counts: _b.bool = False, axis: _b.int | None = None, dtype: _t.Any = 'int64', sorted: _b.bool = True, name: _t.Any = None, *, dim: _t.Any = ...) -> _t.Any:
        """The distinct elements, or slices, in order; and if asked their first indices, each one's place, and counts.

        Args:
            x: Any tensor.
            return_index, return_inverse, return_counts: Each adds a result, in this order.
            axis: If given, whole slices along it are compared.
            dtype: That of the added results.
            sorted: It has no effect.

        Returns:
            A tensor, or a tuple that starts with it.

        >>> [each.tolist() for each in paddle.unique(paddle.to_tensor([3, 1, 3]), return_counts=True)]
        [[1, 3], [1, 2]]"""
    def unique_consecutive(x, return_inverse: _b.bool = False, return_counts: _b.bool = False, axis: _b.int | None = None, dtype: _t.Any = 'int64', name: _t.Any = None, *, dim: _t.Any = ...) -> _t.Any:
        """One element, or slice, of each run of equal ones; and if asked each one's run, and the runs' lengths."""
    def isin(x, test_x: _paddle.Tensor, assume_unique: _b.bool = False, invert: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """Which elements of `x` are in `test_x`, or with `invert` are not."""
    def exp(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """e to the power of each element."""
    def expm1(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """`exp(x) - 1`, exact near zero."""
    def log(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The natural logarithm."""
    def log1p(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """`log(1 + x)`, exact near zero."""
    def log2(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The logarithm to base 2."""
    def log10(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The logarithm to base 10."""
    def sqrt(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The square root."""
    def rsqrt(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """One over the square root."""
    def sin(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The sine."""
    def cos(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The cosine."""
    def tan(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The tangent."""
    def asin(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The inverse sine."""
    def acos(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The inverse cosine."""
    def atan(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The inverse tangent."""
    def sinh(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The hyperbolic sine."""
    def cosh(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The hyperbolic cosine."""
    def tanh(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The hyperbolic tangent."""
    def asinh(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The inverse hyperbolic sine."""
    def acosh(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The inverse hyperbolic cosine."""
    def atanh(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The inverse hyperbolic tangent."""
    def erf(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The error function."""
    def sigmoid(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """`1 / (1 + exp(-x))`."""
    def floor(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Rounds down."""
    def ceil(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Rounds up."""
    def frac(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """What is left after rounding towards zero."""
    def reciprocal(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """One over each element."""
    def deg2rad(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Degrees as radians."""
    def rad2deg(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Radians as degrees."""
    def sinc(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """`sin(pi x) / (pi x)`, and 1 at zero."""
    def abs(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The absolute value."""
    def __abs__(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The absolute value."""
    def neg(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Each element with the opposite sign."""
    def negative(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Each element with the opposite sign."""
    def positive(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The tensor itself."""
    def square(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Each element times itself."""
    def sign(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Each element over its absolute value, and 0 for 0."""
    def sgn(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Each element over its absolute value, and 0 for 0."""
    def isnan(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Which elements are NaN."""
    def isinf(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Which elements are infinite."""
    def isfinite(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Which elements are neither infinite nor NaN."""
    def isposinf(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Which elements are plus infinity."""
    def isneginf(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Which elements are minus infinity."""
    def signbit(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Which elements are negative, or minus zero."""
    def conj(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The complex conjugate."""
    def trunc(input, name: _t.Any = None) -> _paddle.Tensor:
        """Rounds towards zero."""
    def round(x, decimals: _b.int = 0, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Rounds to `decimals` places. A half goes to the even neighbour."""
    def __round__(self, ndigits: _b.int | None = None) -> _paddle.Tensor: ...
    def stanh(x, scale_a: _b.float = ..., scale_b: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
        """`scale_b * tanh(scale_a * x)`."""
    def logit(x, eps: _b.float | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """The inverse of `sigmoid`, of `x` clipped to [eps, 1 - eps]."""
    def nan_to_num(x, nan: _b.float = ..., posinf: _b.float | None = None, neginf: _b.float | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """Replaces NaN and the infinities; these by the largest numbers of the type unless told otherwise."""
    def cast(x, dtype: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """A copy in another type.

        Args:
            x: Any tensor.
            dtype: A type or its name. Floats become integers by rounding towards zero.

        >>> paddle.to_tensor([1.7, -1.7]).cast("int32").tolist()
        [1, -1]"""
    def cumsum(x, axis: _t.Any = None, dtype: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The running sum along an axis, or over all the elements in flat order.

        Args:
            x: Numbers.
            axis: Without it the result is a vector.
            dtype: If given, `x` is cast to it first.

        >>> paddle.to_tensor([1, 2, 3]).cumsum().tolist()
        [1, 3, 6]"""
    def cumprod(x, dim: _b.int | None = None, dtype: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The running product along an axis, or over all the elements in flat order."""
    def logcumsumexp(x, axis: _b.int | None = None, dtype: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """`log(cumsum(exp(x)))`, without overflow."""
    def cummax(x, axis: _b.int | None = None, dtype: _t.Any = 'int64', name: _t.Any = None, *, dim: _t.Any = ...) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
        """The largest element so far along an axis, and its latest index."""
    def cummin(x, axis: _b.int | None = None, dtype: _t.Any = 'int64', name: _t.Any = None, *, dim: _t.Any = ...) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
        """The smallest element so far along an axis, and its latest index."""
    def diff(x, n: _b.int = 1, axis: _b.int = -1, prepend: _t.Any = None, append: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """Each element less the one before it, `n` times over, after `prepend` and `append` are joined on."""
    def trapezoid(y, x: _paddle.Tensor | None = None, dx: _t.Any = None, axis: _b.int = -1, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The integral of samples `y`, taken at `x` or `dx` apart, by the trapezoid rule."""
    def cumulative_trapezoid(y, x: _paddle.Tensor | None = None, dx: _t.Any = None, axis: _b.int = -1, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The running form of `trapezoid`."""
    def __dlpack__(self, **options: _t.Any) -> _t.Any: ...
    def __dlpack_device__(self) -> _b.tuple[_b.int, _b.int]: ...
    def get_tensor(self) -> _t.Any:
        """The data, apart from the name and the gradient."""
    def add(x, y: _t.Any, name: _t.Any = None, *, alpha: _t.Any = 1, out: _t.Any = None) -> _paddle.Tensor:
        """`x + alpha * y`."""
    def subtract(x, y: _t.Any, name: _t.Any = None, *, alpha: _t.Any = 1, out: _t.Any = None) -> _paddle.Tensor:
        """`x - alpha * y`."""
    def sub(x, y: _t.Any, name: _t.Any = None, *, alpha: _t.Any = 1, out: _t.Any = None) -> _paddle.Tensor:
        """`x - alpha * y`."""
    def multiply(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """`x * y`."""
    def mul(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """`x * y`."""
    def divide(x, y: _t.Any, name: _t.Any = None, *, rounding_mode: _b.str | None = None, out: _t.Any = None) -> _paddle.Tensor:
        """`x / y`, rounded towards zero for "trunc" and down for "floor"."""
    def div(x, y: _t.Any, name: _t.Any = None, *, rounding_mode: _b.str | None = None, out: _t.Any = None) -> _paddle.Tensor:
        """`x / y`, rounded towards zero for "trunc" and down for "floor"."""
    def true_divide(input, other: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """`input / other`."""
    def pow(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """`x` to the power of `y`."""
    def floor_divide(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """`x / y`, rounded down."""
    def remainder(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """What `floor_divide` leaves, with the sign of `y`."""
    def mod(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """What `floor_divide` leaves, with the sign of `y`."""
    def floor_mod(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """What `floor_divide` leaves, with the sign of `y`."""
    def maximum(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The larger of each pair, or NaN if either is."""
    def minimum(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The smaller of each pair, or NaN if either is."""
    def fmax(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The larger of each pair, ignoring NaN."""
    def fmin(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The smaller of each pair, ignoring NaN."""
    def atan2(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The angle of the point (y, x)."""
    def hypot(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The length of the hypotenuse."""
    def logaddexp(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """`log(exp(x) + exp(y))`, without overflow."""
    def copysign(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """`x` with the sign of `y`."""
    def heaviside(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """0 where `x` is negative, `y` where it is zero, and 1 where positive. NaN stays."""
    def ldexp(x, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """`x * 2 ** y`."""
    def add_n(inputs, name: _t.Any = None) -> _paddle.Tensor:
        """The sum of tensors of one shape."""
    def scale(x, scale: _t.Any = ..., bias: _t.Any = ..., bias_after_scale: _b.bool = True, act: _b.str | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """`x * scale + bias`, or `(x + bias) * scale`, in the type of `x`; then the activation named `act`."""
    def increment(x, value: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
        """Adds `value` to a tensor of one element, in place."""
    def clip(x, min: _t.Any = None, max: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Limits the elements to [min, max]. A bound is a number or a tensor.

        Args:
            x: Real numbers.
            min, max: None leaves that side open.

        >>> paddle.to_tensor([-2, 0, 7]).clip(0, 5).tolist()
        [0, 0, 5]"""
    def clamp(x, min: _t.Any = None, max: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Limits the elements to [min, max]. A bound is a number or a tensor.

        Args:
            x: Real numbers.
            min, max: None leaves that side open.

        >>> paddle.to_tensor([-2, 0, 7]).clip(0, 5).tolist()
        [0, 0, 5]"""
    def lerp(x, y: _paddle.Tensor, weight: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The point at the fraction `weight` of the way from `x` to `y`."""
    def equal(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Which pairs are equal."""
    def eq(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Which pairs are equal."""
    def not_equal(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Which pairs differ."""
    def ne(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Which pairs differ."""
    def less_than(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Where `x < y`."""
    def less(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Where `x < y`."""
    def lt(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Where `x < y`."""
    def less_equal(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Where `x <= y`."""
    def le(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Where `x <= y`."""
    def greater_than(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Where `x > y`."""
    def greater(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Where `x > y`."""
    def gt(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Where `x > y`."""
    def greater_equal(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Where `x >= y`."""
    def ge(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Where `x >= y`."""
    def logical_and(x, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The logical and of each pair."""
    def bitwise_and(x, y: _t.Any, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """The and of the bits of each pair."""
    def logical_or(x, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The logical or of each pair."""
    def bitwise_or(x, y: _t.Any, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """The or of the bits of each pair."""
    def logical_xor(x, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The logical xor of each pair."""
    def bitwise_xor(x, y: _t.Any, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """The xor of the bits of each pair."""
    def logical_not(x, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Which elements are zero or false."""
    def bitwise_not(x, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """Flips every bit."""
    def bitwise_invert(x, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """Flips every bit."""
    def isclose(x, y: _paddle.Tensor, rtol: _t.Any = ..., atol: _t.Any = ..., equal_nan: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """Where `abs(x - y) <= atol + rtol * abs(y)`."""
    def allclose(x, y: _paddle.Tensor, rtol: _t.Any = ..., atol: _t.Any = ..., equal_nan: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """Whether `isclose` holds everywhere, as a 0-d tensor.

        Args:
            x, y: Tensors of one shape.
            rtol, atol: Elements are close if `abs(x - y) <= atol + rtol * abs(y)`.
            equal_nan: Whether NaN is close to NaN.

        >>> paddle.allclose(paddle.ones([2]), paddle.ones([2]) + 1e-6).item()
        True"""
    def equal_all(x, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """Whether the shapes and all the elements are equal, as a 0-d tensor."""
    def reshape(x, shape: _t.Any, *more_sizes: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The elements in another shape, as a view where possible. -1 takes what is left, and 0 keeps that axis's size.

        Args:
            x: Any tensor.
            shape: Sizes whose product is the number of elements.

        Returns:
            The same elements, in row-major order.

        >>> paddle.arange(6).reshape([-1, 3]).tolist()
        [[0, 1, 2], [3, 4, 5]]"""
    def flatten(x, start_axis: _b.int = 0, stop_axis: _b.int = -1, name: _t.Any = None) -> _paddle.Tensor:
        """Merges the axes from `start_axis` to `stop_axis`, both included.

        Args:
            x: Any tensor.
            start_axis, stop_axis: The first and the last axis to merge.

        Returns:
            A view where possible.

        >>> paddle.ones([2, 3, 4]).flatten(1).shape
        paddle.Size([2, 12])"""
    def ravel(input, name: _t.Any = None) -> _paddle.Tensor:
        """The elements along one axis."""
    def unflatten(x, axis: _b.int, shape: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """Splits one axis into `shape`."""
    def squeeze(x, axis: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """Drops the axes of size one among `axis`, or among all.

        In a graph, an axis that `axis` names and whose size is not known yet is dropped, and must then be of size one.

        Args:
            x: Any tensor.
            axis: An axis or a list. Those of another size stay.

        Returns:
            A view.

        >>> paddle.ones([1, 3, 1]).squeeze(0).shape
        paddle.Size([3, 1])"""
    def unsqueeze(x, axis: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """Inserts axes of size one, each in turn.

        Args:
            x: Any tensor.
            axis: A place in the result, or a list of them.

        Returns:
            A view.

        >>> paddle.ones([3]).unsqueeze([0, -1]).shape
        paddle.Size([1, 3, 1])"""
    def transpose(x, perm: _t.Any = None, *more_sizes: _t.Any, name: _t.Any = None, dim0: _b.int | None = None, dim1: _b.int | None = None) -> _paddle.Tensor:
        """A view with the axes in the order `perm`; or, given two bare axes, with those two swapped."""
    def swapaxes(x, perm: _t.Any = None, *more_sizes: _t.Any, name: _t.Any = None, dim0: _b.int | None = None, dim1: _b.int | None = None) -> _paddle.Tensor:
        """A view with the axes in the order `perm`; or, given two bare axes, with those two swapped."""
    def swapdims(x, perm: _t.Any = None, *more_sizes: _t.Any, name: _t.Any = None, dim0: _b.int | None = None, dim1: _b.int | None = None) -> _paddle.Tensor:
        """A view with the axes in the order `perm`; or, given two bare axes, with those two swapped."""
    def permute(input, dims: _t.Any, *more_sizes: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """A view with the axes in the order `dims`."""
    def t(input, name: _t.Any = None) -> _paddle.Tensor:
        """The transpose of a matrix. A vector or a scalar stays as it is."""
    def matrix_transpose(x, name: _t.Any = None) -> _paddle.Tensor:
        """A view with the last two axes swapped."""
    def moveaxis(x, source: _t.Any, destination: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """A view with some axes moved to new places, and the others in their old order."""
    def expand(x, shape: _t.Any, *more_sizes: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """A copy with axes of size one repeated to fill `shape`, in which -1 keeps a size.

        Args:
            x: Any tensor.
            shape: It may add axes in front.

        >>> paddle.to_tensor([1, 2]).expand([2, -1]).tolist()
        [[1, 2], [1, 2]]"""
    def broadcast_to(x, shape: _t.Any, *more_sizes: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """A copy with axes of size one repeated to fill `shape`, in which -1 keeps a size.

        Args:
            x: Any tensor.
            shape: It may add axes in front.

        >>> paddle.to_tensor([1, 2]).expand([2, -1]).tolist()
        [[1, 2], [1, 2]]"""
    def expand_as(x, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """A copy broadcast to the shape of `y`."""
    def broadcast_tensors(input, name: _t.Any = None) -> _b.list[_paddle.Tensor]:
        """Copies of the tensors, all broadcast to one shape."""
    def tile(x, repeat_times: _t.Any, *more_sizes: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """Whole copies of `x` side by side, so many along each axis.

        Args:
            x: Any tensor.
            repeat_times: A count for each of the last axes. More counts add axes in front.

        >>> paddle.to_tensor([1, 2]).tile([2]).tolist()
        [1, 2, 1, 2]"""
    def repeat(x, repeats: _t.Any, *more_sizes: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """Whole copies of this tensor side by side, so many along each axis."""
    def repeat_interleave(x, repeats: _t.Any, axis: _b.int | None = None, name: _t.Any = None, *, output_size: _b.int | None = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """Each slice along `axis`, or each element, several times in a row."""
    def flip(x, axis: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """A copy with the order along some axes reversed.

        Args:
            x: Any tensor.
            axis: An axis or a list.

        >>> paddle.arange(3).flip(0).tolist()
        [2, 1, 0]"""
    def reverse(x, axis: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """A copy with the order along some axes reversed.

        Args:
            x: Any tensor.
            axis: An axis or a list.

        >>> paddle.arange(3).flip(0).tolist()
        [2, 1, 0]"""
    def roll(x, shifts: _t.Any, axis: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """Moves elements along axes, or in flat order. Those that fall off one end come back at the other.

        Args:
            x: Any tensor.
            shifts: Places towards the end, one count for each axis.
            axis: An axis or a list.

        >>> paddle.arange(4).roll(1).tolist()
        [3, 0, 1, 2]"""
    def rot90(x, k: _b.int = 1, axes: _abc.Sequence[_b.int] = ..., name: _t.Any = None) -> _paddle.Tensor:
        """Turns the plane of two axes by `k` quarters, from the first axis towards the second."""
    def concat(x, axis: _t.Any = 0, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """Joins tensors along an axis that they have.

        Args:
            x: Tensors of one type, whose sizes agree but for that axis.
            axis: The axis that grows.

        >>> paddle.concat([paddle.ones([2, 1]), paddle.ones([2, 3])], axis=1).shape
        paddle.Size([2, 4])"""
    def cat(x, axis: _t.Any = 0, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """Joins tensors along an axis that they have.

        Args:
            x: Tensors of one type, whose sizes agree but for that axis.
            axis: The axis that grows.

        >>> paddle.concat([paddle.ones([2, 1]), paddle.ones([2, 3])], axis=1).shape
        paddle.Size([2, 4])"""
    def concatenate(x, axis: _t.Any = 0, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """Joins tensors along an axis that they have.

        Args:
            x: Tensors of one type, whose sizes agree but for that axis.
            axis: The axis that grows.

        >>> paddle.concat([paddle.ones([2, 1]), paddle.ones([2, 3])], axis=1).shape
        paddle.Size([2, 4])"""
    def stack(x, axis: _b.int = 0, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """Joins tensors of one shape along a new axis.

        Args:
            x: The tensors.
            axis: Where the new axis stands in the result.

        >>> paddle.stack([paddle.ones([3]), paddle.zeros([3])], axis=1).shape
        paddle.Size([3, 2])"""
    def atleast_1d(*inputs: _t.Any, name: _t.Any = None) -> _t.Any:
        """Each input with at least 1 axes."""
    def atleast_2d(*inputs: _t.Any, name: _t.Any = None) -> _t.Any:
        """Each input with at least 2 axes."""
    def atleast_3d(*inputs: _t.Any, name: _t.Any = None) -> _t.Any:
        """Each input with at least 3 axes."""
    def split(x, num_or_sections: _t.Any, axis: _t.Any = 0, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.list[_paddle.Tensor]:
        """Copies of so many equal pieces along an axis, or of pieces of the given sizes, of which one may be -1.

        Args:
            x: Any tensor.
            num_or_sections: A count that divides the axis, or a list of sizes.
            axis: The axis to cut.

        Returns:
            A list of tensors.

        >>> [part.tolist() for part in paddle.split(paddle.arange(5), [2, -1])]
        [[0, 1], [2, 3, 4]]"""
    def chunk(x, chunks: _b.int, axis: _t.Any = 0, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.list[_paddle.Tensor]:
        """So many equal pieces along an axis.

        Args:
            x: Any tensor.
            chunks: A count that divides the axis.
            axis: The axis to cut.

        Returns:
            A list of tensors.

        >>> [part.tolist() for part in paddle.arange(4).chunk(2)]
        [[0, 1], [2, 3]]"""
    def split_with_sizes(x, split_sizes: _t.Any, dim: _b.int = 0, name: _t.Any = None) -> _b.list[_paddle.Tensor]:
        """Pieces of the given sizes along an axis."""
    def tensor_split(x, num_or_indices: _t.Any, axis: _b.int = 0, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.list[_paddle.Tensor]:
        """So many nearly equal pieces along an axis, or the pieces between the given indices."""
    def hsplit(x, num_or_indices: _t.Any, name: _t.Any = None) -> _b.list[_paddle.Tensor]:
        """`tensor_split` along the second axis, or the only one."""
    def vsplit(x, num_or_indices: _t.Any, name: _t.Any = None) -> _b.list[_paddle.Tensor]:
        """`tensor_split` along the first of two or more axes."""
    def dsplit(x, num_or_indices: _t.Any, name: _t.Any = None) -> _b.list[_paddle.Tensor]:
        """`tensor_split` along the third axis."""
    def unbind(input, axis: _b.int = 0, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.list[_paddle.Tensor]:
        """A view of each slice along an axis.

        Args:
            input: Any tensor.
            axis: The axis that the slices lack.

        Returns:
            A list of tensors.

        >>> [row.tolist() for row in paddle.unbind(paddle.to_tensor([[1, 2], [3, 4]]))]
        [[1, 2], [3, 4]]"""
    def unstack(x, axis: _b.int = 0, num: _b.int | None = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.list[_paddle.Tensor]:
        """A copy of each slice along an axis, of which there are `num`."""
    def slice(input, axes: _t.Any, starts: _t.Any, ends: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """A view from `starts` up to `ends` along some axes."""
    def strided_slice(x, axes: _t.Any, starts: _t.Any, ends: _t.Any, strides: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """A view from `starts` up to `ends` along some axes, in steps of `strides`."""
    def narrow(input, dim: _b.int, start: _t.Any, length: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """A view of `length` slices along an axis."""
    def gather(x, index: _paddle.Tensor, axis: _t.Any = None, name: _b.str | None = None, out: _paddle.Tensor | None = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The slices along `axis` that a vector of indices names.

        Args:
            x: Any tensor.
            index: Integers. They may repeat.
            axis: By default, the first.

        Returns:
            The shape of `x`, with as many slices as there are indices.

        >>> paddle.gather(paddle.to_tensor([10, 20, 30]), paddle.to_tensor([2, 0])).tolist()
        [30, 10]"""
    def scatter(x, index: _paddle.Tensor, updates: _paddle.Tensor, overwrite: _b.bool = True, name: _b.str | None = None, out: _paddle.Tensor | None = None) -> _paddle.Tensor:
        """`x` with the rows at `index` replaced by `updates`. Without `overwrite`, the updates to one row add up.

        Args:
            x: It is not changed.
            index: A vector of row numbers.
            updates: A row for each index.
            overwrite: If false, a named row becomes the sum of its updates.

        >>> paddle.scatter(paddle.zeros([3]), paddle.to_tensor([2]), paddle.to_tensor([5.0])).tolist()
        [0.0, 0.0, 5.0]"""
    def index_select(x, index: _t.Any, axis: _t.Any = 0, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The slices along `axis` that a vector of indices names.

        Args:
            x: Any tensor.
            index: Integers. They may repeat.
            axis: The axis that they count along.

        >>> paddle.index_select(paddle.to_tensor([[1, 2, 3]]), paddle.to_tensor([2, 0]), axis=1).tolist()
        [[3, 1]]"""
    def index_sample(x, index: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """From each row of a matrix, the elements that the same row of `index` names."""
    def take(x, index: _paddle.Tensor, mode: _b.str = 'raise', name: _t.Any = None) -> _paddle.Tensor:
        """Elements by flat index. One out of range raises, wraps around or is clipped, as `mode` says."""
    def gather_nd(x, index: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """The slices whose leading coordinates are in the last axis of `index`.

        Args:
            x: Any tensor.
            index: Integers of shape (..., k), for the first k axes of `x`.

        Returns:
            A tensor of shape `index.shape[:-1] + x.shape[k:]`.

        >>> paddle.gather_nd(paddle.to_tensor([[1, 2], [3, 4]]), paddle.to_tensor([[1, 0]])).tolist()
        [3]"""
    def scatter_nd_add(x, index: _paddle.Tensor, updates: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """`x` with `updates` added to what `gather_nd` would read."""
    def scatter_nd(index, updates: _paddle.Tensor, shape: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """Zeros of `shape`, with `updates` added to what `gather_nd` would read."""
    def take_along_axis(arr, indices: _paddle.Tensor, axis: _b.int, broadcast: _b.bool = True, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """For each index, the element that it names along `axis`, at its own place along the other axes.

        Args:
            arr: Any tensor.
            indices: Integers with as many axes.
            axis: The axis that they count along.
            broadcast: Whether the other axes of `indices` are broadcast to those of `arr`.

        >>> paddle.take_along_axis(paddle.to_tensor([[1, 2], [3, 4]]), paddle.to_tensor([[1], [0]]), 1).tolist()
        [[2], [3]]"""
    def take_along_dim(arr, indices: _paddle.Tensor, axis: _b.int, broadcast: _b.bool = True, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """For each index, the element that it names along `axis`, at its own place along the other axes.

        Args:
            arr: Any tensor.
            indices: Integers with as many axes.
            axis: The axis that they count along.
            broadcast: Whether the other axes of `indices` are broadcast to those of `arr`.

        >>> paddle.take_along_axis(paddle.to_tensor([[1, 2], [3, 4]]), paddle.to_tensor([[1], [0]]), 1).tolist()
        [[2], [3]]"""
    def put_along_axis(arr, indices: _paddle.Tensor, values: _t.Any, axis: _b.int, reduce: _b.str = 'assign', include_self: _b.bool = True, broadcast: _b.bool = True, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """`arr` with `values` where `take_along_axis` would read: assigned, or combined by add, mul, mean, amax or amin."""
    def scatter_add(input, dim: _b.int, index: _paddle.Tensor, src: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """`input` with each element of `src` added where its index points along `dim`."""
    def scatter_reduce(input, dim: _b.int, index: _paddle.Tensor, src: _paddle.Tensor, reduce: _b.str, name: _t.Any = None, *, include_self: _b.bool = True) -> _paddle.Tensor:
        """`input` with the elements of `src` combined, by sum, prod, mean, amax or amin, where their indices point."""
    def index_add(x, index: _t.Any, axis: _t.Any, value: _paddle.Tensor, alpha: _t.Any = 1, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """`x` with the slices of `alpha * value` added at `index` along `axis`."""
    def index_fill(x, index: _paddle.Tensor, axis: _b.int, value: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """`x` with one number in the slices at `index` along `axis`."""
    def index_put(x, indices: _t.Any, value: _t.Any, accumulate: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """A copy of `x` after `x[indices] = value`, or with `value` added there."""
    def select_scatter(x, values: _paddle.Tensor, axis: _b.int, index: _b.int, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """`x` with `values` as its slice at `index` along `axis`."""
    def slice_scatter(x, value: _paddle.Tensor, axes: _t.Any, starts: _t.Any, ends: _t.Any, strides: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """`x` with `value` in the place of what `strided_slice` would read."""
    def masked_select(x, mask: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """A vector of the elements where the mask is true.

        Args:
            x: Any tensor.
            mask: Booleans that broadcast with `x`.

        Returns:
            A vector in row-major order, whose length depends on the data.

        >>> x = paddle.to_tensor([3, -1, 4])
        >>> x.masked_select(x > 0).tolist()
        [3, 4]"""
    def masked_fill(x, mask: _paddle.Tensor, value: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """`x` with `value` where the mask is true."""
    def masked_scatter(x, mask: _paddle.Tensor, value: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """`x` with the elements of `value`, in order, where the mask is true."""
    def nonzero(x, as_tuple: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None) -> _t.Any:
        """A row of coordinates for each element that is not zero; or a vector of them for each axis.

        Args:
            x: Any tensor.
            as_tuple: Whether to give a tensor for each axis.

        Returns:
            int64 of shape (count, x.ndim), or the tuple.

        >>> paddle.nonzero(paddle.to_tensor([[0, 5], [7, 0]])).tolist()
        [[0, 1], [1, 0]]"""
    def argwhere(input, name: _t.Any = None) -> _paddle.Tensor:
        """A row of coordinates for each element that is not zero."""
    def where(condition, x: _t.Any = None, y: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None) -> _t.Any:
        """`x` where the condition holds and `y` elsewhere. Without them, the coordinates at which it holds.

        Args:
            condition: Booleans.
            x, y: Tensors or numbers. All three broadcast together.

        >>> x = paddle.to_tensor([-1.0, 2.0])
        >>> paddle.where(x > 0, x, 0.0).tolist()
        [0.0, 2.0]"""
    def multiplex(inputs, index: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """Takes each row from the input that `index` names for it."""
    def shard_index(input, index_num: _b.int, nshards: _b.int, shard_id: _b.int, ignore_value: _b.int = -1, name: _t.Any = None) -> _paddle.Tensor:
        """Each index counted from the start of shard `shard_id`, or `ignore_value` if it belongs to another."""
    def backward(self, grad_tensor: _paddle.Tensor | None = None, retain_graph: _b.bool = False, *, dump_backward_graph_path: _b.str | None = None) -> None:
        """Adds this tensor's gradient, weighted by `grad_tensor` or by ones, to each leaf that it depends on.

        Args:
            grad_tensor: A tensor of this one's shape.
            retain_graph: Whether another backward pass may follow.

        >>> x = paddle.to_tensor([3.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> x.grad.tolist()
        [6.0]"""
    def gradient(self) -> _np.ndarray | None:
        """The accumulated gradient as an array, or None."""
    def clear_gradient(self, set_to_zero: _b.bool = True) -> None:
        """Makes the accumulated gradient zero, or lets go of it."""
    def clear_grad(self, set_to_zero: _b.bool = True) -> None:
        """Makes the accumulated gradient zero, or lets go of it."""
    def register_hook(self, hook: _abc.Callable[[_paddle.Tensor], _t.Any]) -> _t.Any:
        """Calls `hook` with each gradient of this tensor. What it returns, unless None, takes the gradient's place."""
    def retain_grads(self) -> None:
        """Makes a tensor that is no leaf keep its gradient."""
    def requires_grad_(self, requires_grad: _b.bool = True) -> _paddle.Tensor:
        """Lets gradients flow to this tensor, or stops them."""
    def detach_(self) -> _paddle.Tensor:
        """Cuts this tensor off from what made it."""
    persistable: _t.Any
    layout: _t.Any
    placements: _t.Any
    process_mesh: _t.Any
    num_shard: _t.Any
    @_b.property
    def shape(self) -> _paddle.Size:
        """The sizes of the axes."""
    @_b.property
    def size(self) -> _t.Any:
        """The number of elements; or, called, the shape."""
    @_b.property
    def name(self) -> _b.str:
        """A name, made up on first use."""
    @name.setter
    def name(self, value: _t.Any) -> None: ...
    @_b.property
    def place(self) -> _paddle_device.Place:
        """Where the elements are."""
    @_b.property
    def is_cuda(self) -> _t.Any:
        """Whether the elements are on a GPU."""
    @_b.property
    def device(self) -> _b.str:
        """The name of the device that holds the elements."""
    @_b.property
    def type(self) -> _t.Any:
        """The kind of variable."""
    @_b.property
    def stop_gradient(self) -> _t.Any:
        """Whether gradients stop here."""
    @stop_gradient.setter
    def stop_gradient(self, value: _t.Any) -> None: ...
    @_b.property
    def requires_grad(self) -> _t.Any:
        """Whether gradients flow here."""
    @requires_grad.setter
    def requires_grad(self, value: _t.Any) -> None: ...
    @_b.property
    def grad(self) -> _paddle.Tensor | None:
        """The accumulated gradient, or None."""
    @grad.setter
    def grad(self, value: _t.Any) -> None: ...
    @_b.property
    def grad_(self) -> _paddle.Tensor | None:
        """The accumulated gradient, or None."""
    @grad_.setter
    def grad_(self, value: _t.Any) -> None: ...
    @_b.property
    def data(self) -> _t.Any:
        """The same memory, out of the gradient's reach."""
    @data.setter
    def data(self, value: _t.Any) -> None: ...
    @_b.property
    def is_leaf(self) -> _b.bool:
        """Whether no recorded operator made this tensor."""
    @_b.property
    def grad_fn(self) -> _t.Any:
        """The step that made this tensor, or None."""
    @_b.property
    def strides(self) -> _t.Any:
        """The distance in elements between neighbours on each axis."""
    @_b.property
    def offset(self) -> _t.Any:
        """Where the first element is in the memory, in bytes."""
    @_b.property
    def itemsize(self) -> _t.Any:
        """The bytes in one element."""
    @_b.property
    def inplace_version(self) -> _t.Any:
        """The number of writes so far."""
    @_b.property
    def T(self) -> _t.Any:
        """A view with the axes in reverse order."""
    @_b.property
    def mT(self) -> _t.Any:
        """A view with the last two axes swapped."""
    def dim(self) -> _t.Any:
        """The number of axes."""
    def ndimension(self) -> _t.Any:
        """The number of axes."""
    def dense_dim(self) -> _t.Any:
        """The number of axes."""
    def sparse_dim(self) -> _t.Any:
        """The number of sparse axes."""
    def element_size(self) -> _t.Any:
        """The bytes in one element."""
    def get_strides(self) -> _t.Any:
        """The strides, in elements."""
    def get_device(x) -> _b.int:
        """The number of the device, or -1 on the CPU."""
    def is_dense(self) -> _t.Any:
        """True of every tensor."""
    def is_sparse(self) -> _t.Any:
        """False of a dense tensor."""
    def is_sparse_coo(self) -> _t.Any:
        """False of a dense tensor."""
    def is_sparse_csr(self) -> _t.Any:
        """False of a dense tensor."""
    def is_selected_rows(self) -> _t.Any:
        """False of a dense tensor."""
    def is_dist(self) -> _t.Any:
        """False of a dense tensor."""
    def cpu(self) -> _t.Any:
        """The tensor on the CPU."""
    def value(self) -> _t.Any:
        """This tensor itself."""
    def to_dense(self) -> _t.Any:
        """This tensor itself."""
    def detach(self) -> _t.Any:
        """The same memory, out of the gradient's reach."""
    def __pos__(self) -> _t.Any:
        """This tensor itself."""
    def stride(self, dim: _b.int | None = None, /) -> _t.Any:
        """The strides in elements, or that of one axis."""
    def data_ptr(self) -> _b.int:
        """The address of the first element. The others lie where `strides` says."""
    def is_same_shape(self, y: _paddle.Tensor, /) -> _b.bool:
        """Whether two tensors have one shape."""
    def is_contiguous(self) -> _b.bool:
        """Whether the elements are in row-major order with no gaps."""
    def contiguous(self) -> _paddle.Tensor:
        """This tensor if it is contiguous, and otherwise a copy that is."""
    def numpy(self, process_int: _b.bool = True, *, force: _b.bool = False) -> _np.ndarray:
        """A copy of the elements as an array. bfloat16 comes as its bits, in uint16. The flags have no effect.

        Returns:
            A row-major array that shares no memory with the tensor.

        >>> paddle.ones([2], "int32").numpy()
        array([1, 1], dtype=int32)"""
    def __array__(self, dtype: _t.Any = None, copy: _b.bool | None = None) -> _np.ndarray: ...
    def tolist(x, name: _t.Any = None) -> _t.Any:
        """The elements as nested lists of Python numbers."""
    def item(self, *args: _b.int) -> _t.Any:
        """The only element, or the one at a flat index or at coordinates, as a Python number.

        Args:
            args: Nothing, a flat index, or an index for each axis.

        >>> paddle.to_tensor([[1, 2], [3, 4]]).item(1, 0)
        3"""
    def __bool__(self, kind: _t.Any = ...) -> _t.Any: ...
    def __int__(self, kind: _t.Any = ...) -> _t.Any: ...
    def __float__(self, kind: _t.Any = ...) -> _t.Any: ...
    def __complex__(self, kind: _t.Any = ...) -> _t.Any: ...
    def __index__(self) -> _b.int: ...
    def __len__(self) -> _b.int: ...
    def __iter__(self) -> _abc.Iterator[_paddle.Tensor]: ...
    def __contains__(self, value: _t.Any) -> _b.bool: ...
    def __getitem__(x, subscript: _t.Any) -> _paddle.Tensor:
        """`x[subscript]`, by NumPy's rules, except that plain integers are applied before index arrays."""
    def __setitem__(self, index: _t.Any, value: _t.Any) -> None: ...
    def astype(self, dtype: _t.Any) -> _paddle.Tensor:
        """The elements in another type; this tensor itself if it has that type already.

        Args:
            dtype: A type or its name.

        >>> paddle.arange(2).astype("float32").tolist()
        [0.0, 1.0]"""
    def half(self) -> _t.Any:
        """The elements as float16."""
    def float(self) -> _t.Any:
        """The elements as float32."""
    def double(self) -> _t.Any:
        """The elements as float64."""
    def short(self) -> _t.Any:
        """The elements as int16."""
    def int(self) -> _t.Any:
        """The elements as int32."""
    def long(self) -> _t.Any:
        """The elements as int64."""
    def cfloat(self) -> _t.Any:
        """The elements as complex64."""
    def cdouble(self) -> _t.Any:
        """The elements as complex128."""
    def float16(self) -> _t.Any:
        """The elements as float16."""
    def float32(self) -> _t.Any:
        """The elements as float32."""
    def float64(self) -> _t.Any:
        """The elements as float64."""
    def int16(self) -> _t.Any:
        """The elements as int16."""
    def int32(self) -> _t.Any:
        """The elements as int32."""
    def int64(self) -> _t.Any:
        """The elements as int64."""
    def complex64(self) -> _t.Any:
        """The elements as complex64."""
    def complex128(self) -> _t.Any:
        """The elements as complex128."""
    def bool(self) -> _t.Any:
        """The elements as bool."""
    def bfloat16(self) -> _t.Any:
        """The elements as bfloat16."""
    def int8(self) -> _t.Any:
        """The elements as int8."""
    def uint8(self) -> _t.Any:
        """The elements as uint8."""
    def byte(self) -> _t.Any:
        """The elements as uint8."""
    def char(self) -> _t.Any:
        """The elements as int8."""
    def type_as(self, other: _paddle.Tensor) -> _paddle.Tensor:
        """The elements in the type of `other`."""
    def to(self, *args: _t.Any, **kwargs: _t.Any) -> _paddle.Tensor:
        """The tensor on a device, in a type, or like another tensor; these may come in any order."""
    def cuda(self, device_id: _t.Any = None, blocking: _b.bool = True) -> _paddle.Tensor:
        """The tensor on a GPU."""
    def pin_memory(self, blocking: _b.bool = True) -> _paddle.Tensor:
        """The tensor in host memory that a GPU reads fastest; or itself, if there is no GPU to pin memory for."""
    def set_tensor(self, value: _paddle.Tensor) -> None:
        """`set_value`, for a tensor."""
    def set_value(variable, value: _t.Any, scope: _paddle_static.Scope | None = None, **options: _t.Any) -> _t.Any:
        """Replaces the elements. In static mode a persistable variable has them in a scope, once that is started."""
    def copy_(self, other: _paddle.Tensor, blocking: _b.bool = True, *, non_blocking: _b.bool = False) -> _paddle.Tensor:
        """Overwrites the elements with those of `other`, unseen by gradients."""
    def reconstruct_from_(self, other: _paddle.Tensor) -> None:
        """Makes this tensor stand for the data of `other`."""
    def resize_(self, shape: _t.Any, fill_zero: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """Gives the tensor any shape, keeping its leading elements. New ones are zero."""
    def set_(self, source: _paddle.Tensor | None = None, shape: _t.Any = None, stride: _t.Any = None, offset: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
        """Makes this tensor a view of `source`, or empty. `offset` is in bytes."""
    def apply(self, func: _abc.Callable[[_paddle.Tensor], _paddle.Tensor]) -> _paddle.Tensor:
        """`func` of this tensor, which must need no gradient."""
    def apply_(self, func: _abc.Callable[[_paddle.Tensor], _paddle.Tensor]) -> _paddle.Tensor:
        """The in-place form of `apply`."""
    def __deepcopy__(self, memo: _b.dict[_b.int, _t.Any]) -> _paddle.Tensor: ...
    def norm(x, p: _t.Any = None, axis: _t.Any = None, keepdim: _b.bool = False, out: _t.Any = None, dtype: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """`matrix_norm` for two axes or for "nuc", and otherwise `vector_norm`. The order is 2 by default.

        Args:
            x: Floats.
            p: A number, infinity, "fro" or "nuc".
            axis: An axis, a list of them, or None for all. A negative one counts from the end.
            keepdim: Whether the reduced axes stay, with size one.
            dtype: If given, `x` is cast to it first.

        >>> paddle.norm(paddle.to_tensor([3.0, 4.0])).item()
        5.0"""
    def dist(x, y: _paddle.Tensor, p: _b.float = 2, name: _t.Any = None) -> _paddle.Tensor:
        """The p-norm of `x - y`."""
    def cdist(x, y: _paddle.Tensor, p: _b.float = ..., compute_mode: _b.str = 'use_mm_for_euclid_dist_if_necessary', name: _t.Any = None) -> _paddle.Tensor:
        """The distance between each row of `x` and each row of `y`."""
    def renorm(x, p: _b.float, axis: _b.int, max_norm: _b.float, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """Scales down each slice along `axis` whose p-norm is above `max_norm`."""
    def diagonal(x, offset: _b.int = 0, axis1: _b.int = 0, axis2: _b.int = 1, name: _t.Any = None) -> _paddle.Tensor:
        """A view of a diagonal of two axes, which give way to one at the end."""
    def trace(x, offset: _b.int = 0, axis1: _b.int = 0, axis2: _b.int = 1, name: _t.Any = None) -> _paddle.Tensor:
        """The sum of a diagonal."""
    def diag(x, offset: _b.int = 0, padding_value: _b.float = 0, name: _t.Any = None) -> _paddle.Tensor:
        """A diagonal of a matrix; or a matrix with a vector on a diagonal, and `padding_value` elsewhere."""
    def diagflat(x, offset: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
        """A matrix with all the elements on a diagonal."""
    def diag_embed(input, offset: _b.int = 0, dim1: _b.int = -2, dim2: _b.int = -1, name: _t.Any = None) -> _paddle.Tensor:
        """Matrices, in the axes `dim1` and `dim2`, with the last axis on a diagonal."""
    def diagonal_scatter(x, y: _paddle.Tensor, offset: _b.int = 0, axis1: _b.int = 0, axis2: _b.int = 1, name: _t.Any = None) -> _paddle.Tensor:
        """`x` with `y` in the place of a diagonal."""
    def fill_diagonal_tensor(x, y: _paddle.Tensor, offset: _b.int = 0, dim1: _b.int = 0, dim2: _b.int = 1, name: _t.Any = None) -> _paddle.Tensor:
        """`x` with `y` in the place of a diagonal."""
    def fill_diagonal_(x, value: _t.Any, offset: _b.int = 0, wrap: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """Puts a number on a diagonal of the top square. With `wrap`, it starts again a row below each square."""
    def block_diag(inputs, name: _t.Any = None) -> _paddle.Tensor:
        """A matrix with the inputs as blocks along its diagonal."""
    def unfold(x, axis: _b.int, size: _b.int, step: _b.int, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """A view of the windows of `size` that start `step` apart along an axis. Each window is in a new last axis."""
    def as_strided(x, shape: _t.Any, stride: _t.Any, offset: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
        """A view of the memory behind `x`, read with the given strides from the byte `offset`."""
    def view(x, shape_or_dtype: _t.Any = None, *more_sizes: _t.Any, name: _t.Any = None, size: _t.Any = None, dtype: _t.Any = None) -> _paddle.Tensor:
        """A view in another shape; or of the same bytes, read as another type."""
    def view_as(x, other: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """A view in the shape of `other`."""
    def combinations(x, r: _b.int = 2, with_replacement: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """A row for each way to choose `r` elements of a vector."""
    def matmul(x, y: _paddle.Tensor, transpose_x: _b.bool = False, transpose_y: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The product of vectors, matrices, or batches of matrices that broadcast.

        Args:
            x: Of shape (..., m, k), or a vector.
            y: Of shape (..., k, n), or a vector.
            transpose_x, transpose_y: Whether to swap that operand's last two axes first.

        Returns:
            A tensor of shape (..., m, n), without the axis that a vector lacks.

        >>> paddle.matmul(paddle.ones([5, 2, 3]), paddle.ones([4, 3]), transpose_y=True).shape
        paddle.Size([5, 2, 4])"""
    def __matmul__(self, other: _t.Any) -> _paddle.Tensor: ...
    def __rmatmul__(self, other: _t.Any) -> _paddle.Tensor: ...
    def mm(input, mat2: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The matrix product."""
    def bmm(x, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The products of two batches of as many matrices.

        Args:
            x: Of shape (batch, m, k).
            y: Of shape (batch, k, n).

        Returns:
            A tensor of shape (batch, m, n).

        >>> paddle.bmm(paddle.ones([5, 2, 3]), paddle.ones([5, 3, 4])).shape
        paddle.Size([5, 2, 4])"""
    def mv(x, vec: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """The product of a matrix and a vector."""
    def addmm(input, x: _paddle.Tensor, y: _paddle.Tensor, beta: _b.float = ..., alpha: _b.float = ..., name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """`beta * input + alpha * x @ y`, for two matrices."""
    def baddbmm(input, x: _paddle.Tensor, y: _paddle.Tensor, beta: _b.float = ..., alpha: _b.float = ..., name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """`beta * input + alpha * bmm(x, y)`."""
    def dot(x, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The dot product of two vectors, or of each pair of rows.

        Args:
            x, y: Vectors, or matrices, of one shape.

        >>> paddle.dot(paddle.to_tensor([1, 2]), paddle.to_tensor([3, 4])).item()
        11"""
    def inner(x, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """The dot product of each last-axis vector of `x` with each of `y`."""
    def outer(x, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The product of each element of `x` with each of `y`, as a matrix."""
    def ger(x, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The product of each element of `x` with each of `y`, as a matrix."""
    def kron(x, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """The Kronecker product."""
    def cross(x, y: _paddle.Tensor, axis: _b.int | None = 9, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The cross product along `axis`; by default along the first axis of size three."""
    def tensordot(x, y: _paddle.Tensor, axes: _t.Any = 2, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Sums products over paired axes: the last `axes` of `x` with the first of `y`, or those listed for each."""
    def multi_dot(x, name: _t.Any = None) -> _paddle.Tensor:
        """The product of a chain of matrices, of which the ends may be vectors, taken in a cheap order."""
    def bernoulli(x, p: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
        """Ones with the probabilities in `x`, or with `p`, and zeros otherwise."""
    def uniform_(x, min: _t.Any = 0, max: _t.Any = ..., seed: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
        """Fills `x` with uniform draws from [min, max)."""
    def normal_(x, mean: _t.Any = ..., std: _t.Any = ..., name: _t.Any = None) -> _paddle.Tensor:
        """Fills `x` with normal draws."""
    def log_normal_(x, mean: _b.float = ..., std: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
        """Fills `x` with draws whose logarithms are normal."""
    def bernoulli_(x, p: _t.Any = ..., name: _t.Any = None) -> _paddle.Tensor:
        """Fills `x` with ones, with probability `p`, and zeros."""
    def exponential_(x, lam: _b.float = ..., name: _t.Any = None, *, lambd: _b.float | None = None) -> _paddle.Tensor:
        """Fills `x` with exponential draws of rate `lam`."""
    def cauchy_(x, loc: _t.Any = 0, scale: _t.Any = 1, name: _t.Any = None) -> _paddle.Tensor:
        """Fills `x` with draws from a Cauchy distribution."""
    def geometric_(x, probs: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """Fills `x` with the number of trials up to a first success, as a real number."""
    def random_(x, from_: _b.int = 0, to: _b.int | None = None, name: _t.Any = None, *, generator: _paddle.Generator | None = None) -> _paddle.Tensor:
        """Fills this tensor with uniform integers from [from_, to); by default, up to the largest that its type holds."""
    def sum(x, axis: _t.Any = None, dtype: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The sum over the axes; over all of them by default.

        Args:
            x: Numbers or booleans.
            axis: An axis, a list of them, or None for all. A negative one counts from the end.
            dtype: The type to sum in. Booleans and int32 default to int64.
            keepdim: Whether the reduced axes stay, with size one.

        >>> paddle.to_tensor([[1, 2], [3, 4]]).sum(axis=1).tolist()
        [3, 7]"""
    def mean(x, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, dtype: _t.Any = None, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The mean over the axes. That of integers is rounded towards zero.

        Args:
            x: Numbers.
            axis: An axis, a list of them, or None for all. A negative one counts from the end.
            keepdim: Whether the reduced axes stay, with size one.
            dtype: If given, `x` is cast to it first.

        >>> paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]]).mean(axis=0, keepdim=True).tolist()
        [[2.0, 3.0]]"""
    def prod(x, axis: _t.Any = None, keepdim: _b.bool = False, dtype: _t.Any = None, out: _paddle.Tensor | None = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The product over the axes.

        Args:
            x: Numbers.
            axis: An axis, a list of them, or None for all. A negative one counts from the end.
            keepdim: Whether the reduced axes stay, with size one.
            dtype: If given, `x` is cast to it first.

        >>> paddle.to_tensor([2, 3, 4]).prod().item()
        24"""
    def max(x, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The largest element over the axes."""
    def min(x, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The smallest element over the axes."""
    def amax(x, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The largest element over the axes."""
    def amin(x, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The smallest element over the axes."""
    def all(x, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """Whether every element is true, over the axes."""
    def any(x, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """Whether some element is true, over the axes."""
    def count_nonzero(x, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The number of elements that are not zero, over the axes."""
    def nanmean(x, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The mean over the axes, ignoring NaN."""
    def logsumexp(x, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """`log(sum(exp(x)))`, without overflow."""
    def nansum(x, axis: _t.Any = None, dtype: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The sum over the axes, ignoring NaN."""
    def var(x, axis: _t.Any = None, unbiased: _b.bool | None = None, keepdim: _b.bool = False, name: _t.Any = None, *, correction: _b.float = 1, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The variance over the axes. The divisor is the count less `correction`, which `unbiased` sets to 1 or 0.

        Args:
            x: Floats.
            axis: An axis, a list of them, or None for all. A negative one counts from the end.
            unbiased, correction: Give one of the two.
            keepdim: Whether the reduced axes stay, with size one.

        >>> paddle.to_tensor([1.0, 3.0]).var().item()
        2.0"""
    def std(x, axis: _t.Any = None, unbiased: _b.bool = True, keepdim: _b.bool = False, name: _t.Any = None, *, correction: _t.Any = None, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The standard deviation over the axes.

        Args:
            x: Floats.
            axis: An axis, a list of them, or None for all. A negative one counts from the end.
            unbiased: Whether the divisor is one less than the count.
            keepdim: Whether the reduced axes stay, with size one.
            correction: What to take from the count, in the place of that.

        >>> paddle.to_tensor([1.0, 3.0]).std(unbiased=False).item()
        1.0"""
    def reduce_as(x, target: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """Sums `x` down to the shape of `target`, undoing a broadcast."""
    def multinomial(x, num_samples: _t.Any = 1, replacement: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Indices drawn in proportion to a vector of weights, or to each row of them."""
    def top_p_sampling(x, ps: _paddle.Tensor, threshold: _paddle.Tensor | None = None, topp_seed: _paddle.Tensor | None = None, seed: _b.int = -1, k: _b.int = 0, mode: _b.str = 'truncated', return_top: _b.bool = False, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, ...]:
        """From each row of probabilities, one of the likeliest that together reach `ps`: its probability and its index."""
    def get_selected_rows(self) -> _t.Any:
        """A copy of the gradient of a `sparse=True` embedding, as the rows that were looked up."""
    def rows(self) -> _b.list[_b.int]:
        """The rows that the gradient of a `sparse=True` embedding has."""
    def erfinv(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The inverse of `erf`."""
    def lgamma(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The logarithm of the gamma function's absolute value."""
    def gammaln(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The logarithm of the gamma function's absolute value."""
    def digamma(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The derivative of `lgamma`."""
    def i0(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The modified Bessel function of the first kind and order 0."""
    def i1(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The modified Bessel function of the first kind and order 1."""
    def i0e(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """`i0(x) / exp(abs(x))`."""
    def i1e(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """`i1(x) / exp(abs(x))`."""
    def angle(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """The argument of each complex number, in radians."""
    def real(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """A view of the real part."""
    def imag(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """A view of the imaginary part."""
    def isreal(x=None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
        """Which elements have no imaginary part."""
    def gammaincc(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The regularised upper incomplete gamma function of shape `x`."""
    def gammainc(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """`1 - gammaincc(x, y)`."""
    def gcd(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The greatest common divisor."""
    def lcm(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The least common multiple."""
    def nextafter(x, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The next float after `x`, towards `y`."""
    def polygamma(x, n: _b.int, name: _t.Any = None) -> _paddle.Tensor:
        """The `n`-th derivative of `digamma`."""
    def multigammaln(x, p: _b.int, name: _t.Any = None) -> _paddle.Tensor:
        """The logarithm of the multivariate gamma function of dimension `p`."""
    def frexp(x, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
        """A mantissa of size in [0.5, 1) and an exponent of two, both in the type of `x`."""
    def bitwise_left_shift(x, y: _t.Any, is_arithmetic: _b.bool = True, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """Shifts the bits of `x` to the left by `y` places."""
    def __lshift__(x, y: _t.Any) -> _t.Any: ...
    def __rlshift__(y, x: _t.Any) -> _t.Any: ...
    def bitwise_right_shift(x, y: _t.Any, is_arithmetic: _b.bool = True, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """Shifts the bits of `x` to the right by `y` places."""
    def __rshift__(x, y: _t.Any) -> _t.Any: ...
    def __rrshift__(y, x: _t.Any) -> _t.Any: ...
    def polar(abs, angle: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Complex numbers from their lengths and angles."""
    def as_complex(x, name: _t.Any = None) -> _paddle.Tensor:
        """Complex numbers from the pairs in the last axis."""
    def as_real(x, name: _t.Any = None) -> _paddle.Tensor:
        """The parts of complex numbers, as pairs in a new last axis."""
    def view_as_complex(input, name: _t.Any = None) -> _paddle.Tensor:
        """The same as `as_complex`."""
    def view_as_real(input, name: _t.Any = None) -> _paddle.Tensor:
        """The same as `as_real`."""
    def softmax(input, dim: _b.int | None = None, dtype: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """Exponentials that sum to one along `dim`: by default the second of two or of four and more axes, or the first."""
    def quantile(x, q: _t.Any, axis: _t.Any = None, keepdim: _b.bool = False, interpolation: _b.str = 'linear', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The elements below which the fractions `q` lie."""
    def median(x, axis: _t.Any = None, keepdim: _b.bool = False, mode: _b.str = 'avg', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _t.Any:
        """The median. Of two middle elements, mode "min" takes the lower, and along one axis its index too. With PyTorch's keywords `input` or `dim`, that mode is the default."""
    def nanquantile(x, q: _t.Any, axis: _t.Any = None, keepdim: _b.bool = False, interpolation: _b.str = 'linear', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
        """The elements below which the fractions `q` lie, ignoring NaN."""
    def nanmedian(x, axis: _t.Any = None, keepdim: _b.bool = False, mode: _b.str = 'avg', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _t.Any:
        """The median, ignoring NaN. Of two middle elements, mode "min" takes the lower, and along one axis its index too. With PyTorch's keywords `input` or `dim`, that mode is the default."""
    def bincount(x, weights: _paddle.Tensor | None = None, minlength: _t.Any = 0, name: _t.Any = None) -> _paddle.Tensor:
        """How often each integer from zero occurs in a vector, or the sum of its weights."""
    def histogram_bin_edges(input, bins: _b.int = 100, min: _b.float = ..., max: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
        """The edges of the bins that `histogram` uses."""
    def histogram(input, bins: _b.int = 100, min: _b.float = ..., max: _b.float = ..., weight: _t.Any = None, density: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """The count, or weight, in equal bins from `min` to `max`; over the data's own range if they are equal."""
    def histogramdd(x, bins: _t.Any = 10, ranges: _t.Any = None, density: _b.bool = False, weights: _t.Any = None, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, _b.list[_paddle.Tensor]]:
        """The histogram of points whose coordinates are in the last axis, and the edges of each axis."""
    def set_string_list(self, value: _abc.Sequence[_b.str], /) -> None:
        """Makes a new tensor hold strings."""
    def set_vocab(self, value: _abc.Mapping[_b.str, _b.int], /) -> None:
        """Makes a new tensor hold the number of each token."""
    def get_map_tensor(self) -> _b.dict[_b.str, _b.int]:
        """A copy of what `set_vocab` was given."""
    def index_add_(x, index: _t.Any, axis: _t.Any, value: _paddle.Tensor, alpha: _t.Any = 1, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The in-place form of `index_add`."""
    def index_fill_(x, index: _paddle.Tensor, axis: _b.int, value: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The in-place form of `index_fill`."""
    def index_put_(x, indices: _t.Any, value: _t.Any, accumulate: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `index_put`."""
    def masked_scatter_(x, mask: _paddle.Tensor, value: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `masked_scatter`."""
    def put_along_axis_(arr, indices: _paddle.Tensor, values: _t.Any, axis: _b.int, reduce: _b.str = 'assign', include_self: _b.bool = True, broadcast: _b.bool = True, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The in-place form of `put_along_axis`."""
    def scatter_(x, index: _paddle.Tensor, updates: _paddle.Tensor, overwrite: _b.bool = True, name: _b.str | None = None) -> _paddle.Tensor:
        """The in-place form of `scatter`."""
    def scatter_add_(input, dim: _b.int, index: _paddle.Tensor, src: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `scatter_add`."""
    def abs_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `abs`."""
    def acos_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `acos`."""
    def acosh_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `acosh`."""
    def add_(x, y: _t.Any, name: _t.Any = None, *, alpha: _t.Any = 1) -> _paddle.Tensor:
        """The in-place form of `add`."""
    def addmm_(input, x: _paddle.Tensor, y: _paddle.Tensor, beta: _b.float = ..., alpha: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `addmm`."""
    def asin_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `asin`."""
    def asinh_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `asinh`."""
    def atan_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `atan`."""
    def atanh_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `atanh`."""
    def baddbmm_(input, x: _paddle.Tensor, y: _paddle.Tensor, beta: _b.float = ..., alpha: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `baddbmm`."""
    def bitwise_and_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `bitwise_and`."""
    def bitwise_invert_(x, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `bitwise_invert`."""
    def bitwise_left_shift_(x, y: _t.Any, is_arithmetic: _b.bool = True, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `bitwise_left_shift`."""
    def bitwise_not_(x, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `bitwise_not`."""
    def bitwise_or_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `bitwise_or`."""
    def bitwise_right_shift_(x, y: _t.Any, is_arithmetic: _b.bool = True, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `bitwise_right_shift`."""
    def bitwise_xor_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `bitwise_xor`."""
    def cast_(x, dtype: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `cast`."""
    def ceil_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `ceil`."""
    def clamp_(x, min: _t.Any = None, max: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `clamp`."""
    def clip_(x, min: _t.Any = None, max: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `clip`."""
    def copysign_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `copysign`."""
    def cos_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `cos`."""
    def cosh_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `cosh`."""
    def digamma_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `digamma`."""
    def div_(x, y: _t.Any, name: _t.Any = None, *, rounding_mode: _b.str | None = None) -> _paddle.Tensor:
        """The in-place form of `div`."""
    def divide_(x, y: _t.Any, name: _t.Any = None, *, rounding_mode: _b.str | None = None) -> _paddle.Tensor:
        """The in-place form of `divide`."""
    def equal_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `equal`."""
    def erf_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `erf`."""
    def erfinv_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `erfinv`."""
    def exp_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `exp`."""
    def expm1_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `expm1`."""
    def floor_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `floor`."""
    def floor_divide_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `floor_divide`."""
    def floor_mod_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `floor_mod`."""
    def frac_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `frac`."""
    def gammainc_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `gammainc`."""
    def gammaincc_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `gammaincc`."""
    def gammaln_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `gammaln`."""
    def gcd_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `gcd`."""
    def greater_equal_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `greater_equal`."""
    def greater_than_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `greater_than`."""
    def hypot_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `hypot`."""
    def i0_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `i0`."""
    def lcm_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `lcm`."""
    def ldexp_(x, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `ldexp`."""
    def lerp_(x, y: _paddle.Tensor, weight: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `lerp`."""
    def less_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `less`."""
    def less_equal_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `less_equal`."""
    def less_than_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `less_than`."""
    def lgamma_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `lgamma`."""
    def log_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `log`."""
    def log10_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `log10`."""
    def log1p_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `log1p`."""
    def log2_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `log2`."""
    def logical_and_(x, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `logical_and`."""
    def logical_not_(x, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `logical_not`."""
    def logical_or_(x, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `logical_or`."""
    def logical_xor_(x, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `logical_xor`."""
    def logit_(x, eps: _b.float | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `logit`."""
    def masked_fill_(x, mask: _paddle.Tensor, value: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `masked_fill`."""
    def mod_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `mod`."""
    def mul_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `mul`."""
    def multigammaln_(x, p: _b.int, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `multigammaln`."""
    def multiply_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `multiply`."""
    def nan_to_num_(x, nan: _b.float = ..., posinf: _b.float | None = None, neginf: _b.float | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `nan_to_num`."""
    def neg_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `neg`."""
    def not_equal_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `not_equal`."""
    def polygamma_(x, n: _b.int, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `polygamma`."""
    def pow_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `pow`."""
    def reciprocal_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `reciprocal`."""
    def remainder_(x, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `remainder`."""
    def renorm_(x, p: _b.float, axis: _b.int, max_norm: _b.float, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The in-place form of `renorm`."""
    def round_(x, decimals: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `round`."""
    def rsqrt_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `rsqrt`."""
    def scale_(x, scale: _t.Any = ..., bias: _t.Any = ..., bias_after_scale: _b.bool = True, act: _b.str | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `scale`."""
    def sigmoid_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `sigmoid`."""
    def sin_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `sin`."""
    def sinc_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `sinc`."""
    def sinh_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `sinh`."""
    def sqrt_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `sqrt`."""
    def square_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `square`."""
    def sub_(x, y: _t.Any, name: _t.Any = None, *, alpha: _t.Any = 1) -> _paddle.Tensor:
        """The in-place form of `sub`."""
    def subtract_(x, y: _t.Any, name: _t.Any = None, *, alpha: _t.Any = 1) -> _paddle.Tensor:
        """The in-place form of `subtract`."""
    def tan_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `tan`."""
    def tanh_(x=None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `tanh`."""
    def tril_(x, diagonal: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `tril`."""
    def triu_(x, diagonal: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `triu`."""
    def trunc_(input, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `trunc`."""
    def cumsum_(x, axis: _t.Any = None, dtype: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The in-place form of `cumsum`."""
    def cumprod_(x, dim: _b.int | None = None, dtype: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `cumprod`."""
    def fill_diagonal_tensor_(x, y: _paddle.Tensor, offset: _b.int = 0, dim1: _b.int = 0, dim2: _b.int = 1, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `fill_diagonal_tensor`."""
    def flatten_(x, start_axis: _b.int = 0, stop_axis: _b.int = -1, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `flatten`."""
    def reshape_(x, shape: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `reshape`."""
    def squeeze_(x, axis: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The in-place form of `squeeze`."""
    def t_(input, name: _t.Any = None) -> _paddle.Tensor:
        """The in-place form of `t`."""
    def transpose_(x, perm: _t.Any = None, name: _t.Any = None, *, dim0: _b.int | None = None, dim1: _b.int | None = None) -> _paddle.Tensor:
        """The in-place form of `transpose`."""
    def unsqueeze_(x, axis: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
        """The in-place form of `unsqueeze`."""
    def where_(condition, x: _t.Any = None, y: _t.Any = None, name: _t.Any = None) -> _t.Any:
        """The in-place form of `where`."""
    def fill_(x, value: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
        """Puts one number in every element."""
    def zero_(x, name: _t.Any = None) -> _paddle.Tensor:
        """Makes every element zero."""
    @_b.property
    def block(self) -> _t.Any: ...
    def cholesky(x, upper: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """The lower, or upper, triangular factor of a positive definite matrix."""
    def cholesky_inverse(x, upper: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """The inverse of a matrix, given its Cholesky factor."""
    def cholesky_solve(x, y: _paddle.Tensor, upper: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """The solution of `a @ out = x`, given the Cholesky factor `y` of `a`."""
    def cond(x, p: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
        """The condition number in a matrix norm; by default in the 2-norm."""
    def corrcoef(x, rowvar: _b.bool = True, name: _t.Any = None) -> _paddle.Tensor:
        """The correlation coefficients of variables in rows, or in columns."""
    def cov(x, rowvar: _b.bool = True, ddof: _b.bool = True, fweights: _t.Any = None, aweights: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
        """The covariances of variables in rows, or in columns, with counts and weights for the observations."""
    def eig(x, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
        """The complex eigenvalues and right eigenvectors."""
    def eigvals(x, name: _t.Any = None) -> _paddle.Tensor:
        """The complex eigenvalues."""
    def eigvalsh(x, UPLO: _b.str = 'L', name: _t.Any = None) -> _paddle.Tensor:
        """The eigenvalues that `eigh` gives."""
    def householder_product(x, tau: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
        """The `q` that the reflections in `x`, with the factors `tau`, stand for."""
    def inverse(x, name: _t.Any = None) -> _paddle.Tensor:
        """The inverse of each matrix."""
    def lstsq(x, y: _paddle.Tensor, rcond: _b.float | None = None, driver: _b.str | None = None, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, ...]:
        """The least-squares solution of least norm; and the residuals, rank and singular values that `driver` gives."""
    def lu(x, pivot: _b.bool = True, get_infos: _b.bool = False, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, ...]:
        """Both LU factors in one matrix, the row swaps counted from one, and if asked the first zero pivot."""
    def lu_unpack(x, y: _paddle.Tensor, unpack_ludata: _b.bool = True, unpack_pivots: _b.bool = True, name: _t.Any = None) -> _b.tuple[_t.Any, _t.Any, _t.Any]:
        """`p`, `l` and `u` from what `lu` gave, such that their product is the matrix. What is not asked for is None."""
    def matrix_power(x, n: _b.int, name: _t.Any = None) -> _paddle.Tensor:
        """A square matrix multiplied by itself `n` times, or its inverse for a negative `n`."""
    def ormqr(x, tau: _paddle.Tensor, y: _paddle.Tensor, left: _b.bool = True, transpose: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """`y` multiplied, from the left or the right, by the square `q` of `householder_product` or by its adjoint."""
    def pca_lowrank(x, q: _b.int | None = None, center: _b.bool = True, niter: _b.int = 2, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _paddle.Tensor]:
        """`svd_lowrank` of rows from which, with `center`, their mean is taken."""
    def pinv(x, rcond: _t.Any = ..., hermitian: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """The pseudo-inverse. Singular values below `rcond` times the largest count as zero."""
    def qr(x, mode: _b.str = 'reduced', name: _t.Any = None) -> _t.Any:
        """`q` with orthonormal columns and a triangular `r`; `q` is square for "complete", and left out for "r"."""
    def slogdet(x, name: _t.Any = None) -> _paddle.Tensor:
        """The determinant's sign and the logarithm of its absolute value, stacked along a new first axis."""
    def solve(x, y: _paddle.Tensor, left: _b.bool = True, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
        """The solution of `x @ out = y`, or without `left` of `out @ x = y`."""
    def svd_lowrank(x, q: _b.int | None = None, niter: _b.int = 2, M: _t.Any = None, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _paddle.Tensor]:
        """`u`, `s` and `v` of rank `q` that approximate `x - M`, found from a random projection."""
    def stft(x, n_fft: _b.int, hop_length: _b.int | None = None, win_length: _b.int | None = None, window: _paddle.Tensor | None = None, center: _b.bool = True, pad_mode: _b.str = 'reflect', normalized: _b.bool = False, onesided: _b.bool | None = None, name: _t.Any = None) -> _paddle.Tensor:
        """The spectrum of each windowed frame of a signal or a batch of them, as (..., frequencies, frames)."""
    def istft(x, n_fft: _b.int, hop_length: _b.int | None = None, win_length: _b.int | None = None, window: _paddle.Tensor | None = None, center: _b.bool = True, normalized: _b.bool = False, onesided: _b.bool = True, length: _b.int | None = None, return_complex: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
        """The signal whose `stft` is closest to `x`."""
    def create_parameter(shape, dtype: _t.Any, name: _b.str | None = None, attr: _t.Any = None, is_bias: _b.bool = False, default_initializer: _t.Any = None) -> _t.Any:
        """A parameter that belongs to no layer: Xavier-uniform unless told otherwise, and zero if it is a bias.

        Args:
            shape: The size of each axis.
            dtype: The type of its elements.
            attr: A `ParamAttr`.
            is_bias: Whether it starts as zeros.
            default_initializer: The initializer, unless `attr` has one.

        >>> paddle.create_parameter([2], "float32", is_bias=True).tolist()
        [0.0, 0.0]"""
    def get_value(variable, scope: _paddle_static.Scope | None = None) -> _t.Any:
        """The value that a scope holds for this variable."""
    def __setattr__(self, name: _b.str, value: _t.Any) -> None: ...
class XPUPinnedPlace(_paddle_device.Place):
    """Host memory that is locked for the plug-in named xpu."""
    def __init__(self) -> None: ...
class XPUPlace(_paddle_device.Place):
    """A device of the plug-in named xpu."""
    def __init__(self, dev_id: _b.int) -> None: ...
def abs(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The absolute value."""
def abs_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `abs`."""
def acos(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The inverse cosine."""
def acos_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `acos`."""
def acosh(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The inverse hyperbolic cosine."""
def acosh_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `acosh`."""
def adaptive_avg_pool1d(x: _paddle.Tensor, output_size: _t.Any, name: _b.str | None = None) -> _paddle.Tensor:
    """Averages a sequence down to `output_size`."""
def add(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, alpha: _t.Any = 1, out: _t.Any = None) -> _paddle.Tensor:
    """`x + alpha * y`."""
def add_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, alpha: _t.Any = 1) -> _paddle.Tensor:
    """The in-place form of `add`."""
def add_n(inputs: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The sum of tensors of one shape."""
def addmm(input: _paddle.Tensor, x: _paddle.Tensor, y: _paddle.Tensor, beta: _b.float = ..., alpha: _b.float = ..., name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """`beta * input + alpha * x @ y`, for two matrices."""
def addmm_(input: _paddle.Tensor, x: _paddle.Tensor, y: _paddle.Tensor, beta: _b.float = ..., alpha: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `addmm`."""
def all(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """Whether every element is true, over the axes."""
def allclose(x: _paddle.Tensor, y: _paddle.Tensor, rtol: _t.Any = ..., atol: _t.Any = ..., equal_nan: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """Whether `isclose` holds everywhere, as a 0-d tensor.

    Args:
        x, y: Tensors of one shape.
        rtol, atol: Elements are close if `abs(x - y) <= atol + rtol * abs(y)`.
        equal_nan: Whether NaN is close to NaN.

    >>> paddle.allclose(paddle.ones([2]), paddle.ones([2]) + 1e-6).item()
    True"""
def amax(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The largest element over the axes."""
def amin(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The smallest element over the axes."""
def angle(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The argument of each complex number, in radians."""
def any(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """Whether some element is true, over the axes."""
def arange(start: _t.Any = 0, end: _t.Any = None, step: _t.Any = 1, dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """Numbers `step` apart, from `start` up to but without `end`.

    Args:
        start: The first number. Given alone, it is the end, and the first is 0.
        end: The bound, which is left out.
        step: It may be negative.
        dtype: By default int64 for integers, and otherwise float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    Returns:
        A vector.

    >>> paddle.arange(1, 8, 3).tolist()
    [1, 4, 7]"""
def argmax(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, dtype: _t.Any = 'int64', name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The index of the first largest element along an axis, or among all."""
def argmin(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, dtype: _t.Any = 'int64', name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The index of the first smallest element along an axis, or among all."""
def argsort(x: _paddle.Tensor, axis: _b.int = -1, descending: _b.bool = False, stable: _b.bool = False, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The indices that sort an axis. Equal elements always keep their order.

    Args:
        x: Real numbers.
        axis: The axis to sort.
        descending: Whether the largest come first.
        stable: It has no effect.

    Returns:
        int64, with the shape of `x`.

    >>> paddle.to_tensor([30, 10, 20]).argsort().tolist()
    [1, 2, 0]"""
def argwhere(input: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """A row of coordinates for each element that is not zero."""
def as_complex(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """Complex numbers from the pairs in the last axis."""
def as_real(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The parts of complex numbers, as pairs in a new last axis."""
def as_strided(x: _paddle.Tensor, shape: _t.Any, stride: _t.Any, offset: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
    """A view of the memory behind `x`, read with the given strides from the byte `offset`."""
def as_tensor(data: _t.Any, dtype: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """A new tensor with a copy of `data`."""
def asarray(obj: _t.Any, name: _t.Any = None, *, dtype: _t.Any = None, device: _t.Any = None, copy: _b.bool | None = None, requires_grad: _b.bool = False) -> _paddle.Tensor:
    """`obj` as a tensor, which shares the memory of a tensor of the right type unless `copy` is true."""
def asin(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The inverse sine."""
def asin_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `asin`."""
def asinh(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The inverse hyperbolic sine."""
def asinh_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `asinh`."""
def assign(x: _t.Any, output: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """A copy of `x` that gradients flow through, left in `output` if that is given.

    Args:
        x: A tensor, an array, a list or a number.
        output: A tensor to overwrite.

    >>> target = paddle.zeros([2])
    >>> _ = paddle.assign(paddle.ones([2]), target)
    >>> target.tolist()
    [1.0, 1.0]"""
def async_save(obj: _t.Any, path: _t.Any, protocol: _b.int = 4, sync_other_task: _b.bool = False, **configs: _t.Any) -> None:
    """Like `save`, but only copy `obj` now and leave the disk to a background thread.

    Saves finish in order, and before the program ends. One that fails raises from the next `async_save` or
    `clear_async_save_task_queue`. `sync_other_task=True` waits for the earlier ones first."""
def atan(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The inverse tangent."""
def atan2(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The angle of the point (y, x)."""
def atan_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `atan`."""
def atanh(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The inverse hyperbolic tangent."""
def atanh_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `atanh`."""
def atleast_1d(*inputs: _t.Any, name: _t.Any = None) -> _t.Any:
    """Each input with at least 1 axes."""
def atleast_2d(*inputs: _t.Any, name: _t.Any = None) -> _t.Any:
    """Each input with at least 2 axes."""
def atleast_3d(*inputs: _t.Any, name: _t.Any = None) -> _t.Any:
    """Each input with at least 3 axes."""
def autocast(device_type: _b.str | None, dtype: _t.Any = 'float16', enabled: _b.bool = True, cache_enabled: _b.bool = True) -> _t.Any:
    """`auto_cast` with PyTorch's arguments."""
def baddbmm(input: _paddle.Tensor, x: _paddle.Tensor, y: _paddle.Tensor, beta: _b.float = ..., alpha: _b.float = ..., name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """`beta * input + alpha * bmm(x, y)`."""
def baddbmm_(input: _paddle.Tensor, x: _paddle.Tensor, y: _paddle.Tensor, beta: _b.float = ..., alpha: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `baddbmm`."""
def bartlett_window(window_length: _b.int, periodic: _b.bool = True, *, dtype: _t.Any = 'float32', layout: _t.Any = None, device: _t.Any = None, pin_memory: _b.bool = False, requires_grad: _b.bool = False) -> _paddle.Tensor:
    """A triangle."""
def batch(reader: _abc.Callable[[], _abc.Iterable[_t.Any]], batch_size: _b.int, drop_last: _b.bool = False) -> _abc.Callable[[], _t.Any]:
    """Turns a function that yields samples into one that yields lists of `batch_size` of them."""
def bernoulli(x: _paddle.Tensor, p: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """Ones with the probabilities in `x`, or with `p`, and zeros otherwise."""
def bernoulli_(x: _paddle.Tensor, p: _t.Any = ..., name: _t.Any = None) -> _paddle.Tensor:
    """Fills `x` with ones, with probability `p`, and zeros."""
bfloat16: _paddle.dtype
def bincount(x: _paddle.Tensor, weights: _paddle.Tensor | None = None, minlength: _t.Any = 0, name: _t.Any = None) -> _paddle.Tensor:
    """How often each integer from zero occurs in a vector, or the sum of its weights."""
def binomial(count: _paddle.Tensor, prob: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The number of successes in `count` trials of probability `prob`."""
def bitwise_and(x: _paddle.Tensor, y: _t.Any, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """The and of the bits of each pair."""
def bitwise_and_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `bitwise_and`."""
bitwise_invert = _paddle.bitwise_not
def bitwise_invert_(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `bitwise_invert`."""
def bitwise_left_shift(x: _paddle.Tensor, y: _t.Any, is_arithmetic: _b.bool = True, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """Shifts the bits of `x` to the left by `y` places."""
def bitwise_left_shift_(x: _paddle.Tensor, y: _t.Any, is_arithmetic: _b.bool = True, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `bitwise_left_shift`."""
def bitwise_not(x: _paddle.Tensor, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """Flips every bit."""
def bitwise_not_(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `bitwise_not`."""
def bitwise_or(x: _paddle.Tensor, y: _t.Any, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """The or of the bits of each pair."""
def bitwise_or_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `bitwise_or`."""
def bitwise_right_shift(x: _paddle.Tensor, y: _t.Any, is_arithmetic: _b.bool = True, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """Shifts the bits of `x` to the right by `y` places."""
def bitwise_right_shift_(x: _paddle.Tensor, y: _t.Any, is_arithmetic: _b.bool = True, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `bitwise_right_shift`."""
def bitwise_xor(x: _paddle.Tensor, y: _t.Any, out: _paddle.Tensor | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """The xor of the bits of each pair."""
def bitwise_xor_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `bitwise_xor`."""
def blackman_window(window_length: _b.int, periodic: _b.bool = True, *, dtype: _t.Any = 'float32', layout: _t.Any = None, device: _t.Any = None, pin_memory: _b.bool = False, requires_grad: _b.bool = False) -> _paddle.Tensor:
    """Blackman's sum of three cosines."""
def block_diag(inputs: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """A matrix with the inputs as blocks along its diagonal."""
def bmm(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The products of two batches of as many matrices.

    Args:
        x: Of shape (batch, m, k).
        y: Of shape (batch, k, n).

    Returns:
        A tensor of shape (batch, m, n).

    >>> paddle.bmm(paddle.ones([5, 2, 3]), paddle.ones([5, 3, 4])).shape
    paddle.Size([5, 2, 4])"""
bool: _paddle.dtype
def broadcast_shape(x_shape: _t.Any, y_shape: _t.Any, name: _t.Any = None) -> _b.list[_b.int]:
    """The shape that two shapes broadcast to."""
def broadcast_shapes(*shapes: _t.Any, name: _t.Any = None) -> _b.list[_b.int]:
    """The shape that all the shapes broadcast to. A size of -1 is unknown."""
def broadcast_tensors(input: _t.Any, name: _t.Any = None) -> _b.list[_paddle.Tensor]:
    """Copies of the tensors, all broadcast to one shape."""
broadcast_to = _paddle.expand
def bucketize(x: _paddle.Tensor, sorted_sequence: _paddle.Tensor, out_int32: _b.bool = False, right: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The bucket of each element, between the bounds in a sorted vector."""
def cartesian_prod(x: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """A row for each way to take one element from each vector."""
def cast(x: _paddle.Tensor, dtype: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """A copy in another type.

    Args:
        x: Any tensor.
        dtype: A type or its name. Floats become integers by rounding towards zero.

    >>> paddle.to_tensor([1.7, -1.7]).cast("int32").tolist()
    [1, -1]"""
def cast_(x: _paddle.Tensor, dtype: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `cast`."""
cat = _paddle.concat
def cauchy_(x: _paddle.Tensor, loc: _t.Any = 0, scale: _t.Any = 1, name: _t.Any = None) -> _paddle.Tensor:
    """Fills `x` with draws from a Cauchy distribution."""
def cdist(x: _paddle.Tensor, y: _paddle.Tensor, p: _b.float = ..., compute_mode: _b.str = 'use_mm_for_euclid_dist_if_necessary', name: _t.Any = None) -> _paddle.Tensor:
    """The distance between each row of `x` and each row of `y`."""
cdouble: _paddle.dtype
def ceil(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Rounds up."""
def ceil_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `ceil`."""
cfloat: _paddle.dtype
def check_shape(shape: _t.Any, op_name: _b.str, expected_shape_type: _t.Any = ..., expected_element_type: _t.Any = ..., expected_tensor_dtype: _t.Any = ..., name: _t.Any = None) -> None:
    """Raises TypeError unless `shape` is a shape of the expected kinds."""
def cholesky(x: _paddle.Tensor, upper: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """The lower, or upper, triangular factor of a positive definite matrix."""
def chunk(x: _paddle.Tensor, chunks: _b.int, axis: _t.Any = 0, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.list[_paddle.Tensor]:
    """So many equal pieces along an axis.

    Args:
        x: Any tensor.
        chunks: A count that divides the axis.
        axis: The axis to cut.

    Returns:
        A list of tensors.

    >>> [part.tolist() for part in paddle.arange(4).chunk(2)]
    [[0, 1], [2, 3]]"""
clamp = _paddle.clip
def clamp_(x: _paddle.Tensor, min: _t.Any = None, max: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `clamp`."""
def clear_async_save_task_queue() -> None:
    """Wait until every `async_save` is on the disk, and raise the error of one that failed."""
def clip(x: _paddle.Tensor, min: _t.Any = None, max: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Limits the elements to [min, max]. A bound is a number or a tensor.

    Args:
        x: Real numbers.
        min, max: None leaves that side open.

    >>> paddle.to_tensor([-2, 0, 7]).clip(0, 5).tolist()
    [0, 0, 5]"""
def clip_(x: _paddle.Tensor, min: _t.Any = None, max: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `clip`."""
def clone(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """A copy that gradients flow through."""
def column_stack(x: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """Joins tensors along their second axis. A vector is a column."""
def combinations(x: _paddle.Tensor, r: _b.int = 2, with_replacement: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """A row for each way to choose `r` elements of a vector."""
def complex(real: _paddle.Tensor, imag: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Complex numbers from their parts."""
complex128: _paddle.dtype
complex64: _paddle.dtype
def concat(x: _t.Any, axis: _t.Any = 0, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """Joins tensors along an axis that they have.

    Args:
        x: Tensors of one type, whose sizes agree but for that axis.
        axis: The axis that grows.

    >>> paddle.concat([paddle.ones([2, 1]), paddle.ones([2, 3])], axis=1).shape
    paddle.Size([2, 4])"""
concatenate = _paddle.concat
def conj(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The complex conjugate."""
def conv1d(x: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, stride: _t.Any = 1, padding: _t.Any = 0, dilation: _t.Any = 1, groups: _b.int = 1, data_format: _b.str = 'NCL', name: _b.str | None = None) -> _paddle.Tensor:
    """Convolves `x` with a weight of shape (outputs, inputs of a group, length)."""
def conv2d(x: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, stride: _t.Any = 1, padding: _t.Any = 0, dilation: _t.Any = 1, groups: _b.int = 1, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Convolves `x` with a weight of shape (outputs, inputs of a group, height, width).

    An output side is `(side + 2 * padding - dilation * (window - 1) - 1) // stride + 1`.

    Args:
        x: A batch of images.
        weight: The filters.
        bias: A number for each output channel.
        stride: The step between windows.
        padding: Added at both ends of each axis of space: a number, a list, "SAME" or "VALID".
        dilation: The step between a window's taps.
        groups: The channels are split into so many groups, which don't meet.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> import paddle.nn.functional as F
    >>> F.conv2d(paddle.ones([1, 1, 3, 3]), paddle.ones([1, 1, 3, 3])).tolist()
    [[[[9.0]]]]"""
def conv3d(x: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, stride: _t.Any = 1, padding: _t.Any = 0, dilation: _t.Any = 1, groups: _b.int = 1, data_format: _b.str = 'NCDHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Convolves `x` with a weight of shape (outputs, inputs of a group, depth, height, width)."""
def copysign(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """`x` with the sign of `y`."""
def copysign_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `copysign`."""
def cos(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The cosine."""
def cos_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `cos`."""
def cosh(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The hyperbolic cosine."""
def cosh_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `cosh`."""
def count_nonzero(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The number of elements that are not zero, over the axes."""
def create_parameter(shape: _abc.Sequence[_b.int], dtype: _t.Any, name: _b.str | None = None, attr: _t.Any = None, is_bias: _b.bool = False, default_initializer: _t.Any = None) -> _t.Any:
    """A parameter that belongs to no layer: Xavier-uniform unless told otherwise, and zero if it is a bias.

    Args:
        shape: The size of each axis.
        dtype: The type of its elements.
        attr: A `ParamAttr`.
        is_bias: Whether it starts as zeros.
        default_initializer: The initializer, unless `attr` has one.

    >>> paddle.create_parameter([2], "float32", is_bias=True).tolist()
    [0.0, 0.0]"""
def create_tensor(dtype: _t.Any, name: _b.str | None = None, persistable: _b.bool = False) -> _paddle.Tensor:
    """An empty tensor, to be assigned to later."""
def crop(x: _paddle.Tensor, shape: _t.Any = None, offsets: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """A copy of the block of `shape` that starts at `offsets`. A size of -1 reaches to the end."""
def cross(x: _paddle.Tensor, y: _paddle.Tensor, axis: _b.int | None = 9, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The cross product along `axis`; by default along the first axis of size three."""
def cummax(x: _paddle.Tensor, axis: _b.int | None = None, dtype: _t.Any = 'int64', name: _t.Any = None, *, dim: _t.Any = ...) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """The largest element so far along an axis, and its latest index."""
def cummin(x: _paddle.Tensor, axis: _b.int | None = None, dtype: _t.Any = 'int64', name: _t.Any = None, *, dim: _t.Any = ...) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """The smallest element so far along an axis, and its latest index."""
def cumprod(x: _paddle.Tensor, dim: _b.int | None = None, dtype: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The running product along an axis, or over all the elements in flat order."""
def cumprod_(x: _paddle.Tensor, dim: _b.int | None = None, dtype: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `cumprod`."""
def cumsum(x: _paddle.Tensor, axis: _t.Any = None, dtype: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The running sum along an axis, or over all the elements in flat order.

    Args:
        x: Numbers.
        axis: Without it the result is a vector.
        dtype: If given, `x` is cast to it first.

    >>> paddle.to_tensor([1, 2, 3]).cumsum().tolist()
    [1, 3, 6]"""
def cumsum_(x: _paddle.Tensor, axis: _t.Any = None, dtype: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The in-place form of `cumsum`."""
def cumulative_trapezoid(y: _paddle.Tensor, x: _paddle.Tensor | None = None, dx: _t.Any = None, axis: _b.int = -1, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The running form of `trapezoid`."""
def deg2rad(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Degrees as radians."""
def device_guard(device: _t.Any) -> _t.Any:
    """Use `device` inside the block."""
def diag(x: _paddle.Tensor, offset: _b.int = 0, padding_value: _b.float = 0, name: _t.Any = None) -> _paddle.Tensor:
    """A diagonal of a matrix; or a matrix with a vector on a diagonal, and `padding_value` elsewhere."""
def diag_embed(input: _paddle.Tensor, offset: _b.int = 0, dim1: _b.int = -2, dim2: _b.int = -1, name: _t.Any = None) -> _paddle.Tensor:
    """Matrices, in the axes `dim1` and `dim2`, with the last axis on a diagonal."""
def diagflat(x: _paddle.Tensor, offset: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
    """A matrix with all the elements on a diagonal."""
def diagonal(x: _paddle.Tensor, offset: _b.int = 0, axis1: _b.int = 0, axis2: _b.int = 1, name: _t.Any = None) -> _paddle.Tensor:
    """A view of a diagonal of two axes, which give way to one at the end."""
def diagonal_scatter(x: _paddle.Tensor, y: _paddle.Tensor, offset: _b.int = 0, axis1: _b.int = 0, axis2: _b.int = 1, name: _t.Any = None) -> _paddle.Tensor:
    """`x` with `y` in the place of a diagonal."""
def diff(x: _paddle.Tensor, n: _b.int = 1, axis: _b.int = -1, prepend: _t.Any = None, append: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """Each element less the one before it, `n` times over, after `prepend` and `append` are joined on."""
def digamma(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The derivative of `lgamma`."""
def digamma_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `digamma`."""
def disable_compat() -> None:
    """From now on, `import torch` gives PyTorch again. What was imported meanwhile stays as it is."""
def disable_signal_handler() -> None:
    """Has nothing to do: Oarlock installs no signal handler."""
def disable_static(place: _t.Any = None) -> None:
    """From here on, calls compute at once."""
def dist(x: _paddle.Tensor, y: _paddle.Tensor, p: _b.float = 2, name: _t.Any = None) -> _paddle.Tensor:
    """The p-norm of `x - y`."""
div = _paddle.divide
def div_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, rounding_mode: _b.str | None = None) -> _paddle.Tensor:
    """The in-place form of `div`."""
def divide(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, rounding_mode: _b.str | None = None, out: _t.Any = None) -> _paddle.Tensor:
    """`x / y`, rounded towards zero for "trunc" and down for "floor"."""
def divide_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, rounding_mode: _b.str | None = None) -> _paddle.Tensor:
    """The in-place form of `divide`."""
def dot(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The dot product of two vectors, or of each pair of rows.

    Args:
        x, y: Vectors, or matrices, of one shape.

    >>> paddle.dot(paddle.to_tensor([1, 2]), paddle.to_tensor([3, 4])).item()
    11"""
double: _paddle.dtype
def dsplit(x: _paddle.Tensor, num_or_indices: _t.Any, name: _t.Any = None) -> _b.list[_paddle.Tensor]:
    """`tensor_split` along the third axis."""
def dstack(x: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """Joins tensors along their third axis."""
class dtype:
    """An element type. `kind` is one of b(ool), i(nteger), u(nsigned), f(loat) and c(omplex)."""
    def __init__(self, scalar_type: _t.Any, kind: _b.str) -> None: ...
    BOOL: _t.Any
    INT8: _t.Any
    INT16: _t.Any
    INT32: _t.Any
    INT64: _t.Any
    UINT8: _t.Any
    UINT16: _t.Any
    UINT32: _t.Any
    UINT64: _t.Any
    FLOAT8_E4M3FN: _t.Any
    FLOAT8_E5M2: _t.Any
    FLOAT16: _t.Any
    BFLOAT16: _t.Any
    FLOAT32: _t.Any
    FLOAT64: _t.Any
    COMPLEX64: _t.Any
    COMPLEX128: _t.Any
    is_complex: _t.Any
    is_float: _t.Any
    is_inexact: _t.Any
    is_integer: _t.Any
    is_narrow: _t.Any
    itemsize: _t.Any
    kind: _t.Any
    label: _t.Any
    name: _t.Any
    numpy: _t.Any
e: _b.float
def eigvalsh(x: _paddle.Tensor, UPLO: _b.str = 'L', name: _t.Any = None) -> _paddle.Tensor:
    """The eigenvalues that `eigh` gives."""
def einsum(equation: _b.str, *operands: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """Sums products as Einstein's notation says, as in "ij,jk->ik".

    Args:
        equation: A letter for each axis. Those missing after the arrow are summed, and "..." stands for any others.
        operands: A tensor for each term.

    >>> paddle.einsum("bij,bj->bi", paddle.ones([5, 2, 3]), paddle.ones([5, 3])).shape
    paddle.Size([5, 2])"""
def empty(shape: _t.Any, *more_sizes: _t.Any, dtype: _t.Any = None, name: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """A tensor with 0 in every element."""
def empty_like(x: _paddle.Tensor, dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False) -> _paddle.Tensor:
    """A tensor with 0 in every element, of the shape and type of `x`."""
def enable_compat(*, scope: _b.str | _abc.Iterable[_b.str] | None = None, blocked_modules: _b.str | _abc.Iterable[_b.str] | None = None, backend: _b.str = 'torch', silent: _b.bool = False) -> None:
    """From now on, `import torch` gives Paddle: in the packages of `scope`, or in all but the `blocked_modules`."""
class enable_grad:
    """A block, or a decorated function, whose operators are put on the tape even under `no_grad`."""
    def __call__(self, func: _abc.Callable[..., _t.Any]) -> _t.Any: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: _b.object) -> None: ...
    grad_enabled: _t.Any
def enable_static() -> None:
    """From here on, this thread's calls build the default main program and compute nothing."""
eq = _paddle.equal
def equal(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Which pairs are equal."""
def equal_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `equal`."""
def equal_all(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """Whether the shapes and all the elements are equal, as a 0-d tensor."""
def erf(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The error function."""
def erf_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `erf`."""
def erfinv(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The inverse of `erf`."""
def erfinv_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `erfinv`."""
def exp(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """e to the power of each element."""
def exp_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `exp`."""
def expand(x: _paddle.Tensor, shape: _t.Any, *more_sizes: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """A copy with axes of size one repeated to fill `shape`, in which -1 keeps a size.

    Args:
        x: Any tensor.
        shape: It may add axes in front.

    >>> paddle.to_tensor([1, 2]).expand([2, -1]).tolist()
    [[1, 2], [1, 2]]"""
def expand_as(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """A copy broadcast to the shape of `y`."""
def expm1(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """`exp(x) - 1`, exact near zero."""
def expm1_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `expm1`."""
def exponential_(x: _paddle.Tensor, lam: _b.float = ..., name: _t.Any = None, *, lambd: _b.float | None = None) -> _paddle.Tensor:
    """Fills `x` with exponential draws of rate `lam`."""
def eye(num_rows: _t.Any, num_columns: _t.Any = None, dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """A matrix with ones on its diagonal.

    Args:
        num_rows, num_columns: The shape. By default it is square.
        dtype: The type of the elements. By default, float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.eye(2, 3).tolist()
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]"""
def fill_(x: _paddle.Tensor, value: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """Puts one number in every element."""
def fill_diagonal_(x: _paddle.Tensor, value: _t.Any, offset: _b.int = 0, wrap: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """Puts a number on a diagonal of the top square. With `wrap`, it starts again a row below each square."""
def fill_diagonal_tensor(x: _paddle.Tensor, y: _paddle.Tensor, offset: _b.int = 0, dim1: _b.int = 0, dim2: _b.int = 1, name: _t.Any = None) -> _paddle.Tensor:
    """`x` with `y` in the place of a diagonal."""
def fill_diagonal_tensor_(x: _paddle.Tensor, y: _paddle.Tensor, offset: _b.int = 0, dim1: _b.int = 0, dim2: _b.int = 1, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `fill_diagonal_tensor`."""
class finfo:
    """The limits of a float type, or of a complex type's parts."""
    def __init__(self, dtype: _t.Any = None, *, type: _t.Any = None) -> None: ...
    bits: _t.Any
    dtype: _t.Any
    eps: _t.Any
    max: _t.Any
    min: _t.Any
    resolution: _t.Any
    smallest_normal: _t.Any
    tiny: _t.Any
def flatten(x: _paddle.Tensor, start_axis: _b.int = 0, stop_axis: _b.int = -1, name: _t.Any = None) -> _paddle.Tensor:
    """Merges the axes from `start_axis` to `stop_axis`, both included.

    Args:
        x: Any tensor.
        start_axis, stop_axis: The first and the last axis to merge.

    Returns:
        A view where possible.

    >>> paddle.ones([2, 3, 4]).flatten(1).shape
    paddle.Size([2, 12])"""
def flatten_(x: _paddle.Tensor, start_axis: _b.int = 0, stop_axis: _b.int = -1, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `flatten`."""
def flip(x: _paddle.Tensor, axis: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """A copy with the order along some axes reversed.

    Args:
        x: Any tensor.
        axis: An axis or a list.

    >>> paddle.arange(3).flip(0).tolist()
    [2, 1, 0]"""
float: _paddle.dtype
float16: _paddle.dtype
float32: _paddle.dtype
float64: _paddle.dtype
float8_e4m3fn: _paddle.dtype
float8_e5m2: _paddle.dtype
def floor(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Rounds down."""
def floor_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `floor`."""
def floor_divide(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """`x / y`, rounded down."""
def floor_divide_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `floor_divide`."""
floor_mod = _paddle.remainder
def floor_mod_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `floor_mod`."""
def flops(net: _t.Any, input_size: _t.Any, custom_ops: _t.Any = None, print_detail: _b.bool = False) -> _b.int:
    """Print and return the multiply-adds of one call.

    `custom_ops` maps a class of layer to a function `(layer, inputs, output)` that adds to `layer.total_ops`."""
def fmax(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The larger of each pair, ignoring NaN."""
def fmin(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The smaller of each pair, ignoring NaN."""
def frac(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """What is left after rounding towards zero."""
def frac_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `frac`."""
def frexp(x: _paddle.Tensor, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """A mantissa of size in [0.5, 1) and an exponent of two, both in the type of `x`."""
def from_dlpack(dlpack: _t.Any, name: _t.Any = None, *, device: _t.Any = None, copy: _b.bool | None = None) -> _paddle.Tensor:
    """A tensor over the memory of a DLPack capsule, or of an object with one. A GPU's is copied if not row-major."""
def from_numpy(ndarray: _np.ndarray, name: _t.Any = None) -> _paddle.Tensor:
    """A tensor over the memory of an array."""
def full(shape: _t.Any, fill_value: _t.Any, dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """A tensor with one number in every element.

    Args:
        shape: The size of each axis.
        fill_value: A number, or a tensor of one element.
        dtype: The type of the elements. By default, float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.full([2], 7, "int64").tolist()
    [7, 7]"""
def full_like(x: _paddle.Tensor, fill_value: _t.Any, dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False) -> _paddle.Tensor:
    """A tensor of the shape and type of `x`, with one number in every element.

    Args:
        x: Only its shape and type matter.
        fill_value: The number.
        dtype: By default, that of `x`.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.full_like(paddle.arange(2), 5).tolist()
    [5, 5]"""
def gammainc(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """`1 - gammaincc(x, y)`."""
def gammainc_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `gammainc`."""
def gammaincc(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The regularised upper incomplete gamma function of shape `x`."""
def gammaincc_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `gammaincc`."""
gammaln = _paddle.lgamma
def gammaln_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `gammaln`."""
def gather(x: _paddle.Tensor, index: _paddle.Tensor, axis: _t.Any = None, name: _b.str | None = None, out: _paddle.Tensor | None = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The slices along `axis` that a vector of indices names.

    Args:
        x: Any tensor.
        index: Integers. They may repeat.
        axis: By default, the first.

    Returns:
        The shape of `x`, with as many slices as there are indices.

    >>> paddle.gather(paddle.to_tensor([10, 20, 30]), paddle.to_tensor([2, 0])).tolist()
    [30, 10]"""
def gather_nd(x: _paddle.Tensor, index: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The slices whose leading coordinates are in the last axis of `index`.

    Args:
        x: Any tensor.
        index: Integers of shape (..., k), for the first k axes of `x`.

    Returns:
        A tensor of shape `index.shape[:-1] + x.shape[k:]`.

    >>> paddle.gather_nd(paddle.to_tensor([[1, 2], [3, 4]]), paddle.to_tensor([[1, 0]])).tolist()
    [3]"""
def gaussian(shape: _t.Any, mean: _t.Any = ..., std: _t.Any = ..., seed: _b.int = 0, dtype: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """Draws from a normal distribution."""
def gcd(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The greatest common divisor."""
def gcd_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `gcd`."""
ge = _paddle.greater_equal
def geometric_(x: _paddle.Tensor, probs: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """Fills `x` with the number of trials up to a first success, as a real number."""
ger = _paddle.outer
get_autocast_cpu_dtype = _paddle.get_autocast_dtype
def get_autocast_dtype(device_type: _t.Any = None) -> _b.str:
    """The name of the narrow type in use; float16 where there is none."""
get_autocast_gpu_dtype = _paddle.get_autocast_dtype
def get_cuda_rng_state(name: _t.Any = None) -> _b.list[_t.Any]:
    """The state of the generator, which all devices share, once for each GPU that is in use."""
def get_cudnn_version() -> _b.int | None:
    """cuDNN's version as one number, or None without a GPU."""
def get_default_device() -> _paddle_device.Device:
    """The device where new tensors go."""
def get_default_dtype(name: _t.Any = None) -> _b.str:
    """The name of the float type that new tensors get."""
def get_device(input: _t.Any = None) -> _t.Any:
    """The current device's name; or, for a tensor, its device's number, which is -1 on the CPU."""
def get_device_module(device: _t.Any = None) -> _t.Any:
    """`paddle.cuda` for a GPU, and this module for any other device. By default it is for the current one."""
def get_flags(flags: _t.Any) -> _b.dict[_b.str, _t.Any]:
    """The values of one flag, or of a list of them, by name."""
def get_rng_state(device: _t.Any = None, name: _t.Any = None) -> _b.list[_t.Any]:
    """The state of the default generator, in a list."""
def grad(outputs: _t.Any, inputs: _t.Any, grad_outputs: _t.Any = None, retain_graph: _b.bool | None = None, create_graph: _b.bool = False, only_inputs: _b.bool = True, allow_unused: _b.bool = False, no_grad_vars: _t.Any = None, *, dump_backward_graph_path: _b.str | None = None) -> _b.list[_t.Any]:
    """The gradients of the sum of `outputs` for each of `inputs`; no tensor's `grad` is changed.

    With `create_graph` they can be differentiated again. Nothing flows through `no_grad_vars`.

    Args:
        outputs, inputs: Each is a tensor or a list.
        grad_outputs: A weight for each output, in the place of ones.
        retain_graph: Whether another backward pass may follow. By default, as `create_graph`.
        only_inputs: It must be true.
        allow_unused: Whether an input that the outputs don't need gets None, and no error.

    Returns:
        A list with a gradient for each input.

    >>> x = paddle.to_tensor(3.0, stop_gradient=False)
    >>> paddle.grad(x * x, x)[0].item()
    6.0"""
greater = _paddle.greater_than
def greater_equal(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Where `x >= y`."""
def greater_equal_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `greater_equal`."""
def greater_than(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Where `x > y`."""
def greater_than_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `greater_than`."""
def group_norm(x: _paddle.Tensor, num_groups: _b.int, epsilon: _b.float = ..., weight: _paddle.Tensor | None = None, bias: _paddle.Tensor | None = None, data_format: _b.str = 'NCHW', name: _b.str | None = None) -> _paddle.Tensor:
    """Normalises each group of channels of each sample."""
gt = _paddle.greater_than
half: _paddle.dtype
def hamming_window(window_length: _b.int, periodic: _b.bool = True, alpha: _b.float = ..., beta: _b.float = ..., *, dtype: _t.Any = 'float32', layout: _t.Any = None, device: _t.Any = None, pin_memory: _b.bool = False, requires_grad: _b.bool = False) -> _paddle.Tensor:
    """`alpha - beta * cos(angle)`, over one turn."""
def hann_window(window_length: _b.int, periodic: _b.bool = True, *, dtype: _t.Any = 'float32', layout: _t.Any = None, device: _t.Any = None, pin_memory: _b.bool = False, requires_grad: _b.bool = False) -> _paddle.Tensor:
    """A raised cosine."""
def heaviside(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """0 where `x` is negative, `y` where it is zero, and 1 where positive. NaN stays."""
def histogram(input: _paddle.Tensor, bins: _b.int = 100, min: _b.float = ..., max: _b.float = ..., weight: _t.Any = None, density: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """The count, or weight, in equal bins from `min` to `max`; over the data's own range if they are equal."""
def histogram_bin_edges(input: _paddle.Tensor, bins: _b.int = 100, min: _b.float = ..., max: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
    """The edges of the bins that `histogram` uses."""
def histogramdd(x: _paddle.Tensor, bins: _t.Any = 10, ranges: _t.Any = None, density: _b.bool = False, weights: _t.Any = None, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, _b.list[_paddle.Tensor]]:
    """The histogram of points whose coordinates are in the last axis, and the edges of each axis."""
def hsplit(x: _paddle.Tensor, num_or_indices: _t.Any, name: _t.Any = None) -> _b.list[_paddle.Tensor]:
    """`tensor_split` along the second axis, or the only one."""
def hstack(x: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """Joins vectors end to end, and other tensors along their second axis."""
def hypot(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The length of the hypotenuse."""
def hypot_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `hypot`."""
def i0(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The modified Bessel function of the first kind and order 0."""
def i0_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `i0`."""
def i0e(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """`i0(x) / exp(abs(x))`."""
def i1(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The modified Bessel function of the first kind and order 1."""
def i1e(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """`i1(x) / exp(abs(x))`."""
class iinfo:
    """The limits of an integer type."""
    def __init__(self, dtype: _t.Any) -> None: ...
    bits: _t.Any
    dtype: _t.Any
    max: _t.Any
    min: _t.Any
def imag(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """A view of the imaginary part."""
def in_dynamic_mode() -> _b.bool:
    """False after `enable_static`, and while a whole function is being turned into a graph."""
def increment(x: _paddle.Tensor, value: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
    """Adds `value` to a tensor of one element, in place."""
def index_add(x: _paddle.Tensor, index: _t.Any, axis: _t.Any, value: _paddle.Tensor, alpha: _t.Any = 1, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """`x` with the slices of `alpha * value` added at `index` along `axis`."""
def index_add_(x: _paddle.Tensor, index: _t.Any, axis: _t.Any, value: _paddle.Tensor, alpha: _t.Any = 1, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The in-place form of `index_add`."""
def index_fill(x: _paddle.Tensor, index: _paddle.Tensor, axis: _b.int, value: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """`x` with one number in the slices at `index` along `axis`."""
def index_fill_(x: _paddle.Tensor, index: _paddle.Tensor, axis: _b.int, value: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The in-place form of `index_fill`."""
def index_put(x: _paddle.Tensor, indices: _t.Any, value: _t.Any, accumulate: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """A copy of `x` after `x[indices] = value`, or with `value` added there."""
def index_put_(x: _paddle.Tensor, indices: _t.Any, value: _t.Any, accumulate: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `index_put`."""
def index_sample(x: _paddle.Tensor, index: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """From each row of a matrix, the elements that the same row of `index` names."""
def index_select(x: _paddle.Tensor, index: _t.Any, axis: _t.Any = 0, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The slices along `axis` that a vector of indices names.

    Args:
        x: Any tensor.
        index: Integers. They may repeat.
        axis: The axis that they count along.

    >>> paddle.index_select(paddle.to_tensor([[1, 2, 3]]), paddle.to_tensor([2, 0]), axis=1).tolist()
    [[3, 1]]"""
inf: _b.float
def inner(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The dot product of each last-axis vector of `x` with each of `y`."""
int: _paddle.dtype
int16: _paddle.dtype
int32: _paddle.dtype
int64: _paddle.dtype
int8: _paddle.dtype
def inverse(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The inverse of each matrix."""
def is_autocast_enabled(device_type: _t.Any = None) -> _b.bool:
    """Whether operators are being cast."""
def is_compiled_with_cinn() -> _b.bool:
    """False: Oarlock does not use cinn."""
def is_compiled_with_cuda() -> _b.bool:
    """Whether a GPU can be used, since programs choose their device by this."""
def is_compiled_with_custom_device(device_type: _b.str) -> _b.bool:
    """Whether there is a plug-in of that name."""
def is_compiled_with_distribute() -> _b.bool:
    """False: Oarlock does not use distribute."""
def is_compiled_with_ipu() -> _b.bool:
    """Whether there is a plug-in named ipu."""
def is_compiled_with_rocm() -> _b.bool:
    """False: Oarlock does not use rocm."""
def is_compiled_with_xpu() -> _b.bool:
    """Whether there is a plug-in named xpu."""
def is_complex(x: _paddle.Tensor, name: _t.Any = None) -> _b.bool:
    """Whether the elements are complex."""
def is_empty(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """Whether there are no elements, as a 0-d tensor."""
def is_floating_point(x: _paddle.Tensor, name: _t.Any = None) -> _b.bool:
    """Whether the elements are real floats."""
def is_grad_enabled() -> _b.bool:
    """Whether this thread's operators are put on the tape."""
def is_integer(x: _paddle.Tensor, name: _t.Any = None) -> _b.bool:
    """Whether the elements are integers."""
def is_tensor(x: _t.Any, name: _t.Any = None) -> _b.bool:
    """Whether `x` is a tensor, dense or sparse."""
def isclose(x: _paddle.Tensor, y: _paddle.Tensor, rtol: _t.Any = ..., atol: _t.Any = ..., equal_nan: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """Where `abs(x - y) <= atol + rtol * abs(y)`."""
def isfinite(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Which elements are neither infinite nor NaN."""
def isin(x: _paddle.Tensor, test_x: _paddle.Tensor, assume_unique: _b.bool = False, invert: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """Which elements of `x` are in `test_x`, or with `invert` are not."""
def isinf(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Which elements are infinite."""
def isnan(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Which elements are NaN."""
def isneginf(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Which elements are minus infinity."""
def isposinf(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Which elements are plus infinity."""
def isreal(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Which elements have no imaginary part."""
def kaiser_window(window_length: _b.int, periodic: _b.bool = True, beta: _b.float = ..., *, dtype: _t.Any = 'float32', layout: _t.Any = None, device: _t.Any = None, pin_memory: _b.bool = False, requires_grad: _b.bool = False) -> _paddle.Tensor:
    """Kaiser's window, which is narrower for a larger `beta`."""
def kron(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The Kronecker product."""
def kthvalue(x: _paddle.Tensor, k: _b.int, axis: _b.int | None = None, keepdim: _b.bool = False, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """The `k`-th smallest element along an axis, counted from one, and its index."""
def layer_norm(x: _paddle.Tensor, normalized_shape: _t.Any, weight: _paddle.Tensor | None = None, bias: _paddle.Tensor | None = None, epsilon: _b.float = ..., name: _b.str | None = None) -> _paddle.Tensor:
    """Normalises over the last axes, whose sizes are `normalized_shape`.

    Args:
        x: Floats.
        normalized_shape: The size of the last axis, or a list for several.
        weight, bias: Vectors with a number for each normalised element.
        epsilon: It is added to the variance.

    >>> import paddle.nn.functional as F
    >>> F.layer_norm(paddle.to_tensor([[1.0, 3.0]]), 2).round().tolist()
    [[-1.0, 1.0]]"""
def lcm(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The least common multiple."""
def lcm_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `lcm`."""
def ldexp(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """`x * 2 ** y`."""
def ldexp_(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `ldexp`."""
le = _paddle.less_equal
def lerp(x: _paddle.Tensor, y: _paddle.Tensor, weight: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The point at the fraction `weight` of the way from `x` to `y`."""
def lerp_(x: _paddle.Tensor, y: _paddle.Tensor, weight: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `lerp`."""
less = _paddle.less_than
def less_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `less`."""
def less_equal(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Where `x <= y`."""
def less_equal_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `less_equal`."""
def less_than(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Where `x < y`."""
def less_than_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `less_than`."""
def lgamma(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The logarithm of the gamma function's absolute value."""
def lgamma_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `lgamma`."""
def linspace(start: _t.Any, stop: _t.Any, num: _t.Any, dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """`num` evenly spaced numbers from `start` to `stop`.

    Args:
        start, stop: The first and the last number.
        num: How many there are.
        dtype: The type of the elements. By default, float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    Returns:
        A vector.

    >>> paddle.linspace(0, 1, 3).tolist()
    [0.0, 0.5, 1.0]"""
def load(path: _t.Any, **configs: _t.Any) -> _t.Any:
    """Read what `save` wrote, or the weights of the export whose prefix is `path`.

    `return_numpy=True` gives arrays for tensors, and `keep_name_table=True` keeps a state dict's table of names.
    A file can't run code: `allow` lists any other classes that it may build, as objects or dotted names.

    Args:
        path: A path, or a binary file object.

    Returns:
        What was saved, with its nesting.

    >>> paddle.save(paddle.nn.Linear(3, 2).state_dict(), "net.pdparams")
    >>> list(paddle.load("net.pdparams"))
    ['weight', 'bias']"""
def log(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The natural logarithm."""
def log10(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The logarithm to base 10."""
def log10_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `log10`."""
def log1p(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """`log(1 + x)`, exact near zero."""
def log1p_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `log1p`."""
def log2(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The logarithm to base 2."""
def log2_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `log2`."""
def log_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `log`."""
def log_normal(mean: _t.Any = ..., std: _t.Any = ..., shape: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """Draws whose logarithms are normal."""
def log_normal_(x: _paddle.Tensor, mean: _b.float = ..., std: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
    """Fills `x` with draws whose logarithms are normal."""
def logaddexp(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """`log(exp(x) + exp(y))`, without overflow."""
def logcumsumexp(x: _paddle.Tensor, axis: _b.int | None = None, dtype: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """`log(cumsum(exp(x)))`, without overflow."""
def logical_and(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The logical and of each pair."""
def logical_and_(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `logical_and`."""
def logical_not(x: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Which elements are zero or false."""
def logical_not_(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `logical_not`."""
def logical_or(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The logical or of each pair."""
def logical_or_(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `logical_or`."""
def logical_xor(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The logical xor of each pair."""
def logical_xor_(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `logical_xor`."""
def logit(x: _paddle.Tensor, eps: _b.float | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """The inverse of `sigmoid`, of `x` clipped to [eps, 1 - eps]."""
def logit_(x: _paddle.Tensor, eps: _b.float | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `logit`."""
def logspace(start: _t.Any, stop: _t.Any, num: _t.Any, base: _t.Any = ..., dtype: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """`base` to each power of `linspace(start, stop, num)`."""
def logsumexp(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """`log(sum(exp(x)))`, without overflow."""
long: _paddle.dtype
lt = _paddle.less_than
manual_seed = _paddle.seed
def masked_fill(x: _paddle.Tensor, mask: _paddle.Tensor, value: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """`x` with `value` where the mask is true."""
def masked_fill_(x: _paddle.Tensor, mask: _paddle.Tensor, value: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `masked_fill`."""
def masked_scatter(x: _paddle.Tensor, mask: _paddle.Tensor, value: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """`x` with the elements of `value`, in order, where the mask is true."""
def masked_scatter_(x: _paddle.Tensor, mask: _paddle.Tensor, value: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `masked_scatter`."""
def masked_select(x: _paddle.Tensor, mask: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """A vector of the elements where the mask is true.

    Args:
        x: Any tensor.
        mask: Booleans that broadcast with `x`.

    Returns:
        A vector in row-major order, whose length depends on the data.

    >>> x = paddle.to_tensor([3, -1, 4])
    >>> x.masked_select(x > 0).tolist()
    [3, 4]"""
def matmul(x: _paddle.Tensor, y: _paddle.Tensor, transpose_x: _b.bool = False, transpose_y: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The product of vectors, matrices, or batches of matrices that broadcast.

    Args:
        x: Of shape (..., m, k), or a vector.
        y: Of shape (..., k, n), or a vector.
        transpose_x, transpose_y: Whether to swap that operand's last two axes first.

    Returns:
        A tensor of shape (..., m, n), without the axis that a vector lacks.

    >>> paddle.matmul(paddle.ones([5, 2, 3]), paddle.ones([4, 3]), transpose_y=True).shape
    paddle.Size([5, 2, 4])"""
def matrix_transpose(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """A view with the last two axes swapped."""
def max(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The largest element over the axes."""
def maximum(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The larger of each pair, or NaN if either is."""
def mean(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, dtype: _t.Any = None, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The mean over the axes. That of integers is rounded towards zero.

    Args:
        x: Numbers.
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        keepdim: Whether the reduced axes stay, with size one.
        dtype: If given, `x` is cast to it first.

    >>> paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]]).mean(axis=0, keepdim=True).tolist()
    [[2.0, 3.0]]"""
def median(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, mode: _b.str = 'avg', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _t.Any:
    """The median. Of two middle elements, mode "min" takes the lower, and along one axis its index too. With PyTorch's keywords `input` or `dim`, that mode is the default."""
def meshgrid(*args: _t.Any, indexing: _b.str | None = None, name: _t.Any = None, **kwargs: _t.Any) -> _b.list[_paddle.Tensor]:
    """For each vector, a grid over all the vectors that holds its coordinate.

    Args:
        args: Vectors, or one list of them.
        indexing: "ij", the default, keeps their order, and "xy" swaps the first two axes.

    Returns:
        A list of tensors of one shape.

    >>> rows, columns = paddle.meshgrid(paddle.arange(2), paddle.arange(3))
    >>> columns.tolist()
    [[0, 1, 2], [0, 1, 2]]"""
def min(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The smallest element over the axes."""
def minimum(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The smaller of each pair, or NaN if either is."""
def mm(input: _paddle.Tensor, mat2: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The matrix product."""
mod = _paddle.remainder
def mod_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `mod`."""
def mode(x: _paddle.Tensor, axis: _b.int = -1, keepdim: _b.bool = False, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """The commonest element along an axis, and its last index."""
def moveaxis(x: _paddle.Tensor, source: _t.Any, destination: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """A view with some axes moved to new places, and the others in their old order."""
def msort(input: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Sorts along the first axis."""
mul = _paddle.multiply
def mul_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `mul`."""
def multi_dot(x: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The product of a chain of matrices, of which the ends may be vectors, taken in a cheap order."""
def multigammaln(x: _paddle.Tensor, p: _b.int, name: _t.Any = None) -> _paddle.Tensor:
    """The logarithm of the multivariate gamma function of dimension `p`."""
def multigammaln_(x: _paddle.Tensor, p: _b.int, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `multigammaln`."""
def multinomial(x: _paddle.Tensor, num_samples: _t.Any = 1, replacement: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Indices drawn in proportion to a vector of weights, or to each row of them."""
def multiplex(inputs: _t.Any, index: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """Takes each row from the input that `index` names for it."""
def multiply(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """`x * y`."""
def multiply_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `multiply`."""
def mv(x: _paddle.Tensor, vec: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The product of a matrix and a vector."""
nan: _b.float
def nan_to_num(x: _paddle.Tensor, nan: _b.float = ..., posinf: _b.float | None = None, neginf: _b.float | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """Replaces NaN and the infinities; these by the largest numbers of the type unless told otherwise."""
def nan_to_num_(x: _paddle.Tensor, nan: _b.float = ..., posinf: _b.float | None = None, neginf: _b.float | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `nan_to_num`."""
def nanmean(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The mean over the axes, ignoring NaN."""
def nanmedian(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, mode: _b.str = 'avg', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _t.Any:
    """The median, ignoring NaN. Of two middle elements, mode "min" takes the lower, and along one axis its index too. With PyTorch's keywords `input` or `dim`, that mode is the default."""
def nanquantile(x: _paddle.Tensor, q: _t.Any, axis: _t.Any = None, keepdim: _b.bool = False, interpolation: _b.str = 'linear', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The elements below which the fractions `q` lie, ignoring NaN."""
def nansum(x: _paddle.Tensor, axis: _t.Any = None, dtype: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The sum over the axes, ignoring NaN."""
def narrow(input: _paddle.Tensor, dim: _b.int, start: _t.Any, length: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """A view of `length` slices along an axis."""
ne = _paddle.not_equal
def neg(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Each element with the opposite sign."""
def neg_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `neg`."""
negative = _paddle.neg
newaxis: _t.Any
def nextafter(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The next float after `x`, towards `y`."""
class no_grad:
    """A block, or a decorated function, whose operators are not put on the tape.

    >>> x = paddle.to_tensor([1.0], stop_gradient=False)
    >>> with paddle.no_grad():
    ...     y = 2 * x
    >>> y.stop_gradient
    True"""
    def __call__(self, func: _abc.Callable[..., _t.Any]) -> _t.Any: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: _b.object) -> None: ...
    grad_enabled: _t.Any
def nonzero(x: _paddle.Tensor, as_tuple: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None) -> _t.Any:
    """A row of coordinates for each element that is not zero; or a vector of them for each axis.

    Args:
        x: Any tensor.
        as_tuple: Whether to give a tensor for each axis.

    Returns:
        int64 of shape (count, x.ndim), or the tuple.

    >>> paddle.nonzero(paddle.to_tensor([[0, 5], [7, 0]])).tolist()
    [[0, 1], [1, 0]]"""
def norm(x: _paddle.Tensor, p: _t.Any = None, axis: _t.Any = None, keepdim: _b.bool = False, out: _t.Any = None, dtype: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """`matrix_norm` for two axes or for "nuc", and otherwise `vector_norm`. The order is 2 by default.

    Args:
        x: Floats.
        p: A number, infinity, "fro" or "nuc".
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        keepdim: Whether the reduced axes stay, with size one.
        dtype: If given, `x` is cast to it first.

    >>> paddle.norm(paddle.to_tensor([3.0, 4.0])).item()
    5.0"""
def normal(mean: _t.Any = ..., std: _t.Any = ..., shape: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Draws from normal distributions. A tensor for `mean` or `std` gives the shape.

    Args:
        mean, std: Numbers, or tensors with one for each draw.
        shape: The result's, if both of those are numbers.

    >>> paddle.normal(1.0, 0.1, [4]).shape
    paddle.Size([4])"""
def normal_(x: _paddle.Tensor, mean: _t.Any = ..., std: _t.Any = ..., name: _t.Any = None) -> _paddle.Tensor:
    """Fills `x` with normal draws."""
def not_equal(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Which pairs differ."""
def not_equal_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `not_equal`."""
def numel(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The number of elements, as a 0-d tensor.

    Args:
        x: Any tensor.

    >>> paddle.numel(paddle.ones([2, 3])).item()
    6"""
def ones(shape: _t.Any, *more_sizes: _t.Any, dtype: _t.Any = None, name: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """A tensor with 1 in every element."""
def ones_like(x: _paddle.Tensor, dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False) -> _paddle.Tensor:
    """A tensor with 1 in every element, of the shape and type of `x`."""
def outer(x: _paddle.Tensor, y: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The product of each element of `x` with each of `y`, as a matrix."""
def pdist(x: _paddle.Tensor, p: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
    """The distance between each pair of rows of a matrix."""
def permute(input: _paddle.Tensor, dims: _t.Any, *more_sizes: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """A view with the axes in the order `dims`."""
pi: _b.float
def poisson(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """Poisson draws with the means in `x`."""
def polar(abs: _paddle.Tensor, angle: _paddle.Tensor, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Complex numbers from their lengths and angles."""
def polygamma(x: _paddle.Tensor, n: _b.int, name: _t.Any = None) -> _paddle.Tensor:
    """The `n`-th derivative of `digamma`."""
def polygamma_(x: _paddle.Tensor, n: _b.int, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `polygamma`."""
def positive(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The tensor itself."""
def pow(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """`x` to the power of `y`."""
def pow_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `pow`."""
def prod(x: _paddle.Tensor, axis: _t.Any = None, keepdim: _b.bool = False, dtype: _t.Any = None, out: _paddle.Tensor | None = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The product over the axes.

    Args:
        x: Numbers.
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        keepdim: Whether the reduced axes stay, with size one.
        dtype: If given, `x` is cast to it first.

    >>> paddle.to_tensor([2, 3, 4]).prod().item()
    24"""
pstring: _paddle_nn_layer_layers.TextType
def put_along_axis(arr: _paddle.Tensor, indices: _paddle.Tensor, values: _t.Any, axis: _b.int, reduce: _b.str = 'assign', include_self: _b.bool = True, broadcast: _b.bool = True, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """`arr` with `values` where `take_along_axis` would read: assigned, or combined by add, mul, mean, amax or amin."""
def put_along_axis_(arr: _paddle.Tensor, indices: _paddle.Tensor, values: _t.Any, axis: _b.int, reduce: _b.str = 'assign', include_self: _b.bool = True, broadcast: _b.bool = True, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The in-place form of `put_along_axis`."""
def quantile(x: _paddle.Tensor, q: _t.Any, axis: _t.Any = None, keepdim: _b.bool = False, interpolation: _b.str = 'linear', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The elements below which the fractions `q` lie."""
def rad2deg(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Radians as degrees."""
def rand(shape: _t.Any, *more_sizes: _t.Any, dtype: _t.Any = None, name: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """Uniform draws from [0, 1).

    Args:
        shape: The size of each axis.
        dtype: The type of the elements. By default, float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.rand([2, 3]).shape
    paddle.Size([2, 3])"""
def rand_like(input: _paddle.Tensor, name: _t.Any = None, *, dtype: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False) -> _paddle.Tensor:
    """`rand` in the shape and type of a tensor."""
def randint(low: _t.Any = 0, high: _t.Any = None, shape: _t.Any = ..., dtype: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """Uniform integers from [low, high), or from [0, low).

    Args:
        low, high: The bounds. `high` itself is never drawn.
        shape: The size of each axis.
        dtype: int64, the default, or int32.

    >>> paddle.randint(4, 5, [3]).tolist()
    [4, 4, 4]"""
def randint_like(x: _paddle.Tensor, low: _b.int = 0, high: _b.int | None = None, dtype: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """`randint` in the shape and type of a tensor."""
def randn(shape: _t.Any, *more_sizes: _t.Any, dtype: _t.Any = None, name: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """Draws from the standard normal distribution.

    Args:
        shape: The size of each axis.
        dtype: The type of the elements. By default, float32.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.randn([2, 3]).shape
    paddle.Size([2, 3])"""
def randn_like(x: _paddle.Tensor, dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False) -> _paddle.Tensor:
    """`randn` in the shape and type of a tensor."""
def randperm(n: _t.Any, dtype: _t.Any = 'int64', name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """The integers below `n` in random order.

    Args:
        n: How many there are.
        dtype: An integer or float type.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    Returns:
        A vector.

    >>> sorted(paddle.randperm(4).tolist())
    [0, 1, 2, 3]"""
def range(start: _t.Any = 0, end: _t.Any = None, step: _t.Any = 1, dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """Numbers `step` apart, from `start` up to and with `end`."""
def rank(input: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The number of axes, as a 0-d tensor."""
def ravel(input: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The elements along one axis."""
raw: _paddle_nn_layer_layers.TextType
def real(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """A view of the real part."""
def reciprocal(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """One over each element."""
def reciprocal_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `reciprocal`."""
def reduce_as(x: _paddle.Tensor, target: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """Sums `x` down to the shape of `target`, undoing a broadcast."""
def remainder(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """What `floor_divide` leaves, with the sign of `y`."""
def remainder_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `remainder`."""
def renorm(x: _paddle.Tensor, p: _b.float, axis: _b.int, max_norm: _b.float, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """Scales down each slice along `axis` whose p-norm is above `max_norm`."""
def renorm_(x: _paddle.Tensor, p: _b.float, axis: _b.int, max_norm: _b.float, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The in-place form of `renorm`."""
def repeat_interleave(x: _paddle.Tensor, repeats: _t.Any, axis: _b.int | None = None, name: _t.Any = None, *, output_size: _b.int | None = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """Each slice along `axis`, or each element, several times in a row."""
def reshape(x: _paddle.Tensor, shape: _t.Any, *more_sizes: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The elements in another shape, as a view where possible. -1 takes what is left, and 0 keeps that axis's size.

    Args:
        x: Any tensor.
        shape: Sizes whose product is the number of elements.

    Returns:
        The same elements, in row-major order.

    >>> paddle.arange(6).reshape([-1, 3]).tolist()
    [[0, 1, 2], [3, 4, 5]]"""
def reshape_(x: _paddle.Tensor, shape: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `reshape`."""
reverse = _paddle.flip
def roll(x: _paddle.Tensor, shifts: _t.Any, axis: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """Moves elements along axes, or in flat order. Those that fall off one end come back at the other.

    Args:
        x: Any tensor.
        shifts: Places towards the end, one count for each axis.
        axis: An axis or a list.

    >>> paddle.arange(4).roll(1).tolist()
    [3, 0, 1, 2]"""
def rot90(x: _paddle.Tensor, k: _b.int = 1, axes: _abc.Sequence[_b.int] = ..., name: _t.Any = None) -> _paddle.Tensor:
    """Turns the plane of two axes by `k` quarters, from the first axis towards the second."""
def round(x: _paddle.Tensor, decimals: _b.int = 0, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Rounds to `decimals` places. A half goes to the even neighbour."""
def round_(x: _paddle.Tensor, decimals: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `round`."""
row_stack = _paddle.vstack
def rsqrt(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """One over the square root."""
def rsqrt_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `rsqrt`."""
def save(obj: _t.Any, path: _t.Any, protocol: _b.int = 4, **configs: _t.Any) -> None:
    """Write a tensor, a state dict, a nest of them or a Program to a path or a binary file object.

    A path is replaced in one step, so a save that fails or is killed leaves the old file whole.
    `use_binary_format=True` writes one tensor as a raw record, and `safetensors=True` a flat dict as safetensors.

    Args:
        obj: What to write.
        path: Missing folders are made.
        protocol: That of pickle, from 2 to 4.

    >>> paddle.save({"step": 3, "weight": paddle.ones([2])}, "state.pdparams")
    >>> paddle.load("state.pdparams")["step"]
    3"""
def scale(x: _paddle.Tensor, scale: _t.Any = ..., bias: _t.Any = ..., bias_after_scale: _b.bool = True, act: _b.str | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """`x * scale + bias`, or `(x + bias) * scale`, in the type of `x`; then the activation named `act`."""
def scale_(x: _paddle.Tensor, scale: _t.Any = ..., bias: _t.Any = ..., bias_after_scale: _b.bool = True, act: _b.str | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `scale`."""
def scatter(x: _paddle.Tensor, index: _paddle.Tensor, updates: _paddle.Tensor, overwrite: _b.bool = True, name: _b.str | None = None, out: _paddle.Tensor | None = None) -> _paddle.Tensor:
    """`x` with the rows at `index` replaced by `updates`. Without `overwrite`, the updates to one row add up.

    Args:
        x: It is not changed.
        index: A vector of row numbers.
        updates: A row for each index.
        overwrite: If false, a named row becomes the sum of its updates.

    >>> paddle.scatter(paddle.zeros([3]), paddle.to_tensor([2]), paddle.to_tensor([5.0])).tolist()
    [0.0, 0.0, 5.0]"""
def scatter_(x: _paddle.Tensor, index: _paddle.Tensor, updates: _paddle.Tensor, overwrite: _b.bool = True, name: _b.str | None = None) -> _paddle.Tensor:
    """The in-place form of `scatter`."""
def scatter_add(input: _paddle.Tensor, dim: _b.int, index: _paddle.Tensor, src: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """`input` with each element of `src` added where its index points along `dim`."""
def scatter_add_(input: _paddle.Tensor, dim: _b.int, index: _paddle.Tensor, src: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `scatter_add`."""
def scatter_nd(index: _paddle.Tensor, updates: _paddle.Tensor, shape: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """Zeros of `shape`, with `updates` added to what `gather_nd` would read."""
def scatter_nd_add(x: _paddle.Tensor, index: _paddle.Tensor, updates: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """`x` with `updates` added to what `gather_nd` would read."""
def scatter_reduce(input: _paddle.Tensor, dim: _b.int, index: _paddle.Tensor, src: _paddle.Tensor, reduce: _b.str, name: _t.Any = None, *, include_self: _b.bool = True) -> _paddle.Tensor:
    """`input` with the elements of `src` combined, by sum, prod, mean, amax or amin, where their indices point."""
def searchsorted(sorted_sequence: _paddle.Tensor, values: _paddle.Tensor, out_int32: _b.bool = False, right: _b.bool = False, name: _t.Any = None, *, side: _b.str | None = None, sorter: _paddle.Tensor | None = None, out: _t.Any = None) -> _paddle.Tensor:
    """Where each value would go in a sorted last axis: before its equals, or with `right` after them."""
def seed(seed: _b.int, name: _t.Any = None) -> _paddle.Generator:
    """Seeds the default generator, and returns it.

    Args:
        seed: An integer. The same one gives the same draws, which are not PaddlePaddle's.

    >>> _ = paddle.seed(1)
    >>> first = paddle.rand([2]).tolist()
    >>> _ = paddle.seed(1)
    >>> paddle.rand([2]).tolist() == first
    True"""
def select_scatter(x: _paddle.Tensor, values: _paddle.Tensor, axis: _b.int, index: _b.int, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """`x` with `values` as its slice at `index` along `axis`."""
def set_cuda_rng_state(state_list: _t.Any, name: _t.Any = None) -> None:
    """Takes the list that `get_cuda_rng_state` gave."""
def set_default_device(device: _t.Any) -> None:
    """`set_device`, by PyTorch's name."""
def set_default_dtype(d: _t.Any, name: _t.Any = None) -> None:
    """Chooses the float type that new tensors get."""
def set_device(device: _t.Any) -> _paddle_device.Place:
    """Choose where new tensors go, in all threads: "cpu", "gpu:0", or a plug-in's name and a number.

    Args:
        device: Its name. One that is missing raises an error.

    Returns:
        Its place.

    >>> paddle.set_device("cpu")
    Place(cpu)"""
def set_flags(flags: _b.dict[_b.str, _t.Any]) -> None:
    """Set flags from a dict such as {"FLAGS_check_nan_inf": True}."""
class set_grad_enabled:
    """Switches the tape on or off at once. Used as a block or a decorator, it does so only inside."""
    def __call__(self, func: _abc.Callable[..., _t.Any]) -> _t.Any: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: _b.object) -> None: ...
    def __init__(self, mode: _b.bool) -> None: ...
    grad_enabled: _t.Any
def set_printoptions(precision: _b.int | None = None, threshold: _b.int | None = None, edgeitems: _b.int | None = None, sci_mode: _b.bool | None = None, linewidth: _b.int | None = None, name: _t.Any = None) -> None:
    """Sets the digits, the size above which only edges are shown, their width, the notation and the line's width."""
def set_rng_state(state_list: _t.Any, device: _t.Any = None, name: _t.Any = None) -> None:
    """Returns the default generator to a state from `get_rng_state`."""
sgn = _paddle.sign
def shape(input: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The sizes of the axes, as an int64 tensor."""
def shard_index(input: _paddle.Tensor, index_num: _b.int, nshards: _b.int, shard_id: _b.int, ignore_value: _b.int = -1, name: _t.Any = None) -> _paddle.Tensor:
    """Each index counted from the start of shard `shard_id`, or `ignore_value` if it belongs to another."""
short: _paddle.dtype
def sigmoid(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """`1 / (1 + exp(-x))`."""
def sigmoid_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `sigmoid`."""
def sign(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Each element over its absolute value, and 0 for 0."""
def signbit(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Which elements are negative, or minus zero."""
def sin(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The sine."""
def sin_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `sin`."""
def sinc(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """`sin(pi x) / (pi x)`, and 1 at zero."""
def sinc_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `sinc`."""
def sinh(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The hyperbolic sine."""
def sinh_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `sinh`."""
def slice(input: _paddle.Tensor, axes: _t.Any, starts: _t.Any, ends: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """A view from `starts` up to `ends` along some axes."""
def slice_scatter(x: _paddle.Tensor, value: _paddle.Tensor, axes: _t.Any, starts: _t.Any, ends: _t.Any, strides: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """`x` with `value` in the place of what `strided_slice` would read."""
def softmax(input: _paddle.Tensor, dim: _b.int | None = None, dtype: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Exponentials that sum to one along `dim`: by default the second of two or of four and more axes, or the first."""
def sort(x: _paddle.Tensor, axis: _b.int = -1, descending: _b.bool = False, stable: _b.bool = False, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The elements in order along an axis. NaN counts as the largest.

    Args:
        x: Real numbers.
        axis: The axis to sort.
        descending: Whether the largest come first.
        stable: It has no effect.

    >>> paddle.sort(paddle.to_tensor([3, 1, 2]), descending=True).tolist()
    [3, 2, 1]"""
def split(x: _paddle.Tensor, num_or_sections: _t.Any, axis: _t.Any = 0, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.list[_paddle.Tensor]:
    """Copies of so many equal pieces along an axis, or of pieces of the given sizes, of which one may be -1.

    Args:
        x: Any tensor.
        num_or_sections: A count that divides the axis, or a list of sizes.
        axis: The axis to cut.

    Returns:
        A list of tensors.

    >>> [part.tolist() for part in paddle.split(paddle.arange(5), [2, -1])]
    [[0, 1], [2, 3, 4]]"""
def sqrt(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The square root."""
def sqrt_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `sqrt`."""
def square(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """Each element times itself."""
def square_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `square`."""
def squeeze(x: _paddle.Tensor, axis: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """Drops the axes of size one among `axis`, or among all.

    In a graph, an axis that `axis` names and whose size is not known yet is dropped, and must then be of size one.

    Args:
        x: Any tensor.
        axis: An axis or a list. Those of another size stay.

    Returns:
        A view.

    >>> paddle.ones([1, 3, 1]).squeeze(0).shape
    paddle.Size([3, 1])"""
def squeeze_(x: _paddle.Tensor, axis: _t.Any = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The in-place form of `squeeze`."""
def stack(x: _t.Any, axis: _b.int = 0, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """Joins tensors of one shape along a new axis.

    Args:
        x: The tensors.
        axis: Where the new axis stands in the result.

    >>> paddle.stack([paddle.ones([3]), paddle.zeros([3])], axis=1).shape
    paddle.Size([3, 2])"""
def standard_gamma(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """Gamma draws with the shapes in `x` and a scale of one."""
standard_normal = _paddle.randn
def stanh(x: _paddle.Tensor, scale_a: _b.float = ..., scale_b: _b.float = ..., name: _t.Any = None) -> _paddle.Tensor:
    """`scale_b * tanh(scale_a * x)`."""
def std(x: _paddle.Tensor, axis: _t.Any = None, unbiased: _b.bool = True, keepdim: _b.bool = False, name: _t.Any = None, *, correction: _t.Any = None, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The standard deviation over the axes.

    Args:
        x: Floats.
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        unbiased: Whether the divisor is one less than the count.
        keepdim: Whether the reduced axes stay, with size one.
        correction: What to take from the count, in the place of that.

    >>> paddle.to_tensor([1.0, 3.0]).std(unbiased=False).item()
    1.0"""
def strided_slice(x: _paddle.Tensor, axes: _t.Any, starts: _t.Any, ends: _t.Any, strides: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """A view from `starts` up to `ends` along some axes, in steps of `strides`."""
sub = _paddle.subtract
def sub_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, alpha: _t.Any = 1) -> _paddle.Tensor:
    """The in-place form of `sub`."""
def subtract(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, alpha: _t.Any = 1, out: _t.Any = None) -> _paddle.Tensor:
    """`x - alpha * y`."""
def subtract_(x: _paddle.Tensor, y: _t.Any, name: _t.Any = None, *, alpha: _t.Any = 1) -> _paddle.Tensor:
    """The in-place form of `subtract`."""
def sum(x: _paddle.Tensor, axis: _t.Any = None, dtype: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The sum over the axes; over all of them by default.

    Args:
        x: Numbers or booleans.
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        dtype: The type to sum in. Booleans and int32 default to int64.
        keepdim: Whether the reduced axes stay, with size one.

    >>> paddle.to_tensor([[1, 2], [3, 4]]).sum(axis=1).tolist()
    [3, 7]"""
def summary(net: _t.Any, input_size: _t.Any = None, dtypes: _t.Any = None, input: _t.Any = None) -> _b.dict[_b.str, _b.int]:
    """Print each layer's shapes and parameters, for inputs of `input_size` or for `input`, and return the totals."""
swapaxes = _paddle.transpose
swapdims = _paddle.transpose
def t(input: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The transpose of a matrix. A vector or a scalar stays as it is."""
def t_(input: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `t`."""
def take(x: _paddle.Tensor, index: _paddle.Tensor, mode: _b.str = 'raise', name: _t.Any = None) -> _paddle.Tensor:
    """Elements by flat index. One out of range raises, wraps around or is clipped, as `mode` says."""
def take_along_axis(arr: _paddle.Tensor, indices: _paddle.Tensor, axis: _b.int, broadcast: _b.bool = True, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """For each index, the element that it names along `axis`, at its own place along the other axes.

    Args:
        arr: Any tensor.
        indices: Integers with as many axes.
        axis: The axis that they count along.
        broadcast: Whether the other axes of `indices` are broadcast to those of `arr`.

    >>> paddle.take_along_axis(paddle.to_tensor([[1, 2], [3, 4]]), paddle.to_tensor([[1], [0]]), 1).tolist()
    [[2], [3]]"""
take_along_dim = _paddle.take_along_axis
def tan(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The tangent."""
def tan_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `tan`."""
def tanh(x: _t.Any = None, name: _b.str | None = None, *, out: _paddle.Tensor | None = None, input: _t.Any = None) -> _paddle.Tensor:
    """The hyperbolic tangent."""
def tanh_(x: _t.Any = None, name: _b.str | None = None, *, input: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `tanh`."""
def tensor_split(x: _paddle.Tensor, num_or_indices: _t.Any, axis: _b.int = 0, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.list[_paddle.Tensor]:
    """So many nearly equal pieces along an axis, or the pieces between the given indices."""
def tensordot(x: _paddle.Tensor, y: _paddle.Tensor, axes: _t.Any = 2, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Sums products over paired axes: the last `axes` of `x` with the first of `y`, or those listed for each."""
def tile(x: _paddle.Tensor, repeat_times: _t.Any, *more_sizes: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """Whole copies of `x` side by side, so many along each axis.

    Args:
        x: Any tensor.
        repeat_times: A count for each of the last axes. More counts add axes in front.

    >>> paddle.to_tensor([1, 2]).tile([2]).tolist()
    [1, 2, 1, 2]"""
def to_dlpack(x: _paddle.Tensor, name: _t.Any = None) -> _t.Any:
    """A DLPack capsule for the memory of `x`."""
def to_tensor(data: _t.Any, dtype: _t.Any = None, place: _t.Any = None, stop_gradient: _b.bool = True, name: _t.Any = None) -> _paddle.Tensor:
    """A new tensor with a copy of `data`: a number, nested lists, an array or a tensor.

    Args:
        data: Python floats become float32, and integers int64. An array keeps its type.
        dtype: The type to convert to.
        place: The device. By default, the current one.
        stop_gradient: If false, `backward` leaves a gradient in `grad`.

    >>> paddle.to_tensor([[1, 2], [3, 4]], "float32").tolist()
    [[1.0, 2.0], [3.0, 4.0]]"""
def tolist(x: _paddle.Tensor, name: _t.Any = None) -> _t.Any:
    """The elements as nested lists of Python numbers."""
def top_p_sampling(x: _paddle.Tensor, ps: _paddle.Tensor, threshold: _paddle.Tensor | None = None, topp_seed: _paddle.Tensor | None = None, seed: _b.int = -1, k: _b.int = 0, mode: _b.str = 'truncated', return_top: _b.bool = False, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, ...]:
    """From each row of probabilities, one of the likeliest that together reach `ps`: its probability and its index."""
def topk(x: _paddle.Tensor, k: _t.Any, axis: _b.int | None = None, largest: _b.bool = True, sorted: _b.bool = True, name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle_tensor_search.TopKRetType:
    """The `k` largest or smallest elements along an axis, always in order, and their indices.

    Args:
        x: Real numbers.
        k: At most the size of the axis.
        axis: By default, the last.
        largest: If false, the smallest.
        sorted: It has no effect.

    Returns:
        The values and their int64 indices, each with `k` along that axis.

    >>> [each.tolist() for each in paddle.topk(paddle.to_tensor([1, 9, 5]), 2)]
    [[9, 5], [1, 2]]"""
def trace(x: _paddle.Tensor, offset: _b.int = 0, axis1: _b.int = 0, axis2: _b.int = 1, name: _t.Any = None) -> _paddle.Tensor:
    """The sum of a diagonal."""
def transpose(x: _paddle.Tensor, perm: _t.Any = None, *more_sizes: _t.Any, name: _t.Any = None, dim0: _b.int | None = None, dim1: _b.int | None = None) -> _paddle.Tensor:
    """A view with the axes in the order `perm`; or, given two bare axes, with those two swapped."""
def transpose_(x: _paddle.Tensor, perm: _t.Any = None, name: _t.Any = None, *, dim0: _b.int | None = None, dim1: _b.int | None = None) -> _paddle.Tensor:
    """The in-place form of `transpose`."""
def trapezoid(y: _paddle.Tensor, x: _paddle.Tensor | None = None, dx: _t.Any = None, axis: _b.int = -1, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The integral of samples `y`, taken at `x` or `dx` apart, by the trapezoid rule."""
def tril(x: _paddle.Tensor, diagonal: _b.int = 0, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Zeroes what is above a diagonal of the last two axes.

    Args:
        x: At least two axes.
        diagonal: 0 is the main one, and larger numbers lie above it.

    >>> paddle.tril(paddle.ones([2, 2], "int64")).tolist()
    [[1, 0], [1, 1]]"""
def tril_(x: _paddle.Tensor, diagonal: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `tril`."""
def tril_indices(row: _b.int, col: _b.int | None, offset: _b.int = 0, dtype: _t.Any = 'int64', name: _t.Any = None) -> _paddle.Tensor:
    """The rows and the columns of the elements that `tril` keeps."""
def triu(x: _paddle.Tensor, diagonal: _b.int = 0, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Zeroes what is below a diagonal of the last two axes.

    Args:
        x: At least two axes.
        diagonal: 0 is the main one, and larger numbers lie above it.

    >>> paddle.triu(paddle.ones([2, 2], "int64"), 1).tolist()
    [[0, 1], [0, 0]]"""
def triu_(x: _paddle.Tensor, diagonal: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `triu`."""
def triu_indices(row: _b.int, col: _b.int | None = None, offset: _b.int = 0, dtype: _t.Any = 'int64', name: _t.Any = None) -> _paddle.Tensor:
    """The rows and the columns of the elements that `triu` keeps."""
def true_divide(input: _paddle.Tensor, other: _t.Any, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """`input / other`."""
def trunc(input: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """Rounds towards zero."""
def trunc_(input: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The in-place form of `trunc`."""
uint16: _paddle.dtype
uint32: _paddle.dtype
uint64: _paddle.dtype
uint8: _paddle.dtype
def unbind(input: _paddle.Tensor, axis: _b.int = 0, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.list[_paddle.Tensor]:
    """A view of each slice along an axis.

    Args:
        input: Any tensor.
        axis: The axis that the slices lack.

    Returns:
        A list of tensors.

    >>> [row.tolist() for row in paddle.unbind(paddle.to_tensor([[1, 2], [3, 4]]))]
    [[1, 2], [3, 4]]"""
def unflatten(x: _paddle.Tensor, axis: _b.int, shape: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """Splits one axis into `shape`."""
def unfold(x: _paddle.Tensor, axis: _b.int, size: _b.int, step: _b.int, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """A view of the windows of `size` that start `step` apart along an axis. Each window is in a new last axis."""
def uniform(shape: _t.Any, dtype: _t.Any = None, min: _t.Any = 0, max: _t.Any = ..., seed: _b.int = 0, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """Uniform draws from [min, max).

    Args:
        shape: The size of each axis.
        dtype: The type of the elements. By default, float32.
        min, max: The bounds.
        seed: Unless it is 0, each call draws the same numbers.
        device: Where it is made. By default, on the current device.
        requires_grad: Whether gradients flow to it.

    >>> paddle.uniform([2, 3], min=-1, max=1).shape
    paddle.Size([2, 3])"""
def uniform_(x: _paddle.Tensor, min: _t.Any = 0, max: _t.Any = ..., seed: _b.int = 0, name: _t.Any = None) -> _paddle.Tensor:
    """Fills `x` with uniform draws from [min, max)."""
def unique(x: _paddle.Tensor, return_index: _b.bool = False, return_inverse: _b.bool = False, return_counts: _b.bool = False, axis: _b.int | None = None, dtype: _t.Any = 'int64', sorted: _b.bool = True, name: _t.Any = None, *, dim: _t.Any = ...) -> _t.Any:
    """The distinct elements, or slices, in order; and if asked their first indices, each one's place, and counts.

    Args:
        x: Any tensor.
        return_index, return_inverse, return_counts: Each adds a result, in this order.
        axis: If given, whole slices along it are compared.
        dtype: That of the added results.
        sorted: It has no effect.

    Returns:
        A tensor, or a tuple that starts with it.

    >>> [each.tolist() for each in paddle.unique(paddle.to_tensor([3, 1, 3]), return_counts=True)]
    [[1, 3], [1, 2]]"""
def unique_consecutive(x: _paddle.Tensor, return_inverse: _b.bool = False, return_counts: _b.bool = False, axis: _b.int | None = None, dtype: _t.Any = 'int64', name: _t.Any = None, *, dim: _t.Any = ...) -> _t.Any:
    """One element, or slice, of each run of equal ones; and if asked each one's run, and the runs' lengths."""
def unsqueeze(x: _paddle.Tensor, axis: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """Inserts axes of size one, each in turn.

    Args:
        x: Any tensor.
        axis: A place in the result, or a list of them.

    Returns:
        A view.

    >>> paddle.ones([3]).unsqueeze([0, -1]).shape
    paddle.Size([1, 3, 1])"""
def unsqueeze_(x: _paddle.Tensor, axis: _t.Any, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The in-place form of `unsqueeze`."""
def unstack(x: _paddle.Tensor, axis: _b.int = 0, num: _b.int | None = None, name: _t.Any = None, *, dim: _t.Any = ...) -> _b.list[_paddle.Tensor]:
    """A copy of each slice along an axis, of which there are `num`."""
def use_compat_guard(*, enable: _b.bool = True, scope: _b.str | _abc.Iterable[_b.str] | None = None, silent: _b.bool = False) -> _t.Any:
    """`enable_compat`, or `disable_compat`, inside the block."""
def vander(x: _paddle.Tensor, n: _b.int | None = None, increasing: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """A matrix whose columns are the powers of a vector."""
def var(x: _paddle.Tensor, axis: _t.Any = None, unbiased: _b.bool | None = None, keepdim: _b.bool = False, name: _t.Any = None, *, correction: _b.float = 1, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The variance over the axes. The divisor is the count less `correction`, which `unbiased` sets to 1 or 0.

    Args:
        x: Floats.
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        unbiased, correction: Give one of the two.
        keepdim: Whether the reduced axes stay, with size one.

    >>> paddle.to_tensor([1.0, 3.0]).var().item()
    2.0"""
def vecdot(x: _paddle.Tensor, y: _paddle.Tensor, axis: _b.int = -1, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """The dot products along `axis`, with `x` conjugated."""
def view(x: _paddle.Tensor, shape_or_dtype: _t.Any = None, *more_sizes: _t.Any, name: _t.Any = None, size: _t.Any = None, dtype: _t.Any = None) -> _paddle.Tensor:
    """A view in another shape; or of the same bytes, read as another type."""
def view_as(x: _paddle.Tensor, other: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """A view in the shape of `other`."""
def view_as_complex(input: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The same as `as_complex`."""
def view_as_real(input: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The same as `as_real`."""
def vsplit(x: _paddle.Tensor, num_or_indices: _t.Any, name: _t.Any = None) -> _b.list[_paddle.Tensor]:
    """`tensor_split` along the first of two or more axes."""
def vstack(x: _t.Any, name: _t.Any = None) -> _paddle.Tensor:
    """Joins tensors along their first axis. A vector is a row."""
def where(condition: _paddle.Tensor, x: _t.Any = None, y: _t.Any = None, name: _t.Any = None, *, out: _t.Any = None) -> _t.Any:
    """`x` where the condition holds and `y` elsewhere. Without them, the coordinates at which it holds.

    Args:
        condition: Booleans.
        x, y: Tensors or numbers. All three broadcast together.

    >>> x = paddle.to_tensor([-1.0, 2.0])
    >>> paddle.where(x > 0, x, 0.0).tolist()
    [0.0, 2.0]"""
def where_(condition: _paddle.Tensor, x: _t.Any = None, y: _t.Any = None, name: _t.Any = None) -> _t.Any:
    """The in-place form of `where`."""
def zero_(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """Makes every element zero."""
def zeros(shape: _t.Any, *more_sizes: _t.Any, dtype: _t.Any = None, name: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """A tensor with 0 in every element."""
def zeros_like(x: _paddle.Tensor, dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False) -> _paddle.Tensor:
    """A tensor with 0 in every element, of the shape and type of `x`."""
__version__: _b.str
