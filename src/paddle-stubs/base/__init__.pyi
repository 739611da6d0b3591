# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.base import backward as backward
from paddle.base import builds as builds
from paddle.base import compiler as compiler
from paddle.base import core as core
from paddle.base import data_feed_desc as data_feed_desc
from paddle.base import data_feeder as data_feeder
from paddle.base import dataset as dataset
from paddle.base import dygraph as dygraph
from paddle.base import dygraph_utils as dygraph_utils
from paddle.base import executor as executor
from paddle.base import flags as flags
from paddle.base import framework as framework
from paddle.base import layer_helper as layer_helper
from paddle.base import layer_helper_base as layer_helper_base
from paddle.base import lod_tensor as lod_tensor
from paddle.base import log_helper as log_helper
from paddle.base import modes as modes
from paddle.base import multiprocess_utils as multiprocess_utils
from paddle.base import param_attr as param_attr
from paddle.base import parameters as parameters
from paddle.base import patching as patching
from paddle.base import places as places
from paddle.base import prim as prim
from paddle.base import proto as proto
from paddle.base import random_states as random_states
from paddle.base import trainer_desc as trainer_desc
from paddle.base import trainer_factory as trainer_factory
from paddle.base import var_types as var_types
from paddle.base import variable_names as variable_names
from paddle.base import wrapped_decorator as wrapped_decorator
import builtins as _b
import collections.abc as _abc
import numpy as _np
import paddle as _paddle
import paddle.base as _paddle_base
import paddle.decomposition as _paddle_decomposition
import paddle.device as _paddle_device
import paddle.distributed.fleet as _paddle_distributed_fleet
import paddle.static as _paddle_static
import typing as _t

from paddle.static import BuildStrategy as BuildStrategy
from paddle import CPUPlace as CPUPlace
from paddle import CUDAPinnedPlace as CUDAPinnedPlace
from paddle import CUDAPlace as CUDAPlace
from paddle.static import CompiledProgram as CompiledProgram
from paddle import CustomPlace as CustomPlace
class DataFeedDesc:
    """The batch size and the slots, from a file in protobuf's text form."""
    def __init__(self, proto_file: _t.Any) -> None: ...
    def set_batch_size(self, batch_size: _b.int) -> None: ...
    def set_dense_slots(self, dense_slots_name: _abc.Sequence[_b.str]) -> None: ...
    def set_use_slots(self, use_slots_name: _abc.Sequence[_b.str]) -> None: ...
    def desc(self) -> _b.str: ...
    batch_size: _t.Any
    slots: _t.Any
class DataFeeder:
    """Makes a feed from a list of samples, each with one value for each variable of `feed_list`."""
    def __init__(self, feed_list: _abc.Sequence[_t.Any], place: _t.Any, program: _t.Any = None) -> None: ...
    def feed(self, iterable: _abc.Iterable[_abc.Sequence[_t.Any]]) -> _b.dict[_b.str, _paddle_base.DenseTensor]: ...
    feed_list: _t.Any
    feed_names: _t.Any
    place: _t.Any
class DatasetFactory:
    ...
    def create_dataset(self, datafeed_class: _b.str = 'QueueDataset') -> _paddle_distributed_fleet.DatasetBase: ...
class DenseTensor:
    """An array, with the offsets of its nested sequences if it is a batch of them."""
    def __init__(self, recursive_sequence_lengths: _abc.Sequence[_abc.Sequence[_b.int]] = ...) -> None: ...
    def __array__(self, dtype: _t.Any = None, copy: _b.bool | None = None) -> _np.ndarray: ...
    def set(self, array: _t.Any, place: _t.Any = None, zero_copy: _b.bool = False) -> None:
        """Replaces the data with a copy of an array of any shape and type."""
    def shape(self) -> _b.list[_b.int]:
        """The sizes of the axes."""
    def hold(self, tensor: _paddle.Tensor) -> _paddle_base.DenseTensor: ...
    def lod(self) -> _b.list[_b.list[_b.int]]: ...
    def set_lod(self, lod: _abc.Sequence[_abc.Sequence[_b.int]]) -> None: ...
    def recursive_sequence_lengths(self) -> _b.list[_b.list[_b.int]]: ...
    def set_recursive_sequence_lengths(self, recursive_sequence_lengths: _abc.Sequence[_abc.Sequence[_b.int]]) -> None: ...
    def has_valid_recursive_sequence_lengths(self) -> _b.bool: ...
    data: _t.Any
    tensor: _t.Any
class DenseTensorArray(_b.list):
    """A list of `DenseTensor`s."""
class DistMultiTrainer(_paddle_base.TrainerDesc):
    """Each rank runs the whole program on its share of the samples, and each step uses their averaged gradients."""
    def run(self, executor: _t.Any, dataset: _paddle_distributed_fleet.DatasetBase, scope: _paddle_static.Scope) -> None: ...
from paddle.static import ExecutionStrategy as ExecutionStrategy
from paddle.static import Executor as Executor
class HeterPipelineTrainer(_paddle_base.PipelineTrainer):
    """A pipeline whose stages are on different kinds of device. Each stage moves its inputs to its own."""
class HeterXpuTrainer(_paddle_base.HeterPipelineTrainer):
    """The same, under the name that Paddle has for it with an XPU."""
from paddle import IPUPlace as IPUPlace
from paddle.distributed import InMemoryDataset as InMemoryDataset
from paddle.static import IpuCompiledProgram as IpuCompiledProgram
from paddle.static import IpuStrategy as IpuStrategy
LoDTensor = _paddle_base.DenseTensor
LoDTensorArray = _paddle_base.DenseTensorArray
class MultiTrainer(_paddle_base.TrainerDesc):
    """Each thread runs the whole program on its share of the samples. The first error stops them all."""
    def run(self, executor: _t.Any, dataset: _paddle_distributed_fleet.DatasetBase, scope: _paddle_static.Scope) -> None: ...
from paddle import ParamAttr as ParamAttr
class PipelineTrainer(_paddle_base.DistMultiTrainer):
    """Cuts the program into a stage for each device that `device_guard` names. The ranks share out the stages."""
from paddle.decomposition import Program as Program
from paddle.distributed import QueueDataset as QueueDataset
from paddle.static import Scope as Scope
Tensor = _paddle_base.DenseTensor
class TrainerDesc:
    """What a trainer is to do. A subclass says how, in `run`."""
    def __init__(self) -> None: ...
    def report(self, batches: _b.int, values: _abc.Sequence[_np.ndarray], scope: _paddle_static.Scope) -> None: ...
    def handle(self, scope: _paddle_static.Scope) -> None: ...
    def run(self, executor: _t.Any, dataset: _paddle_distributed_fleet.DatasetBase, scope: _paddle_static.Scope) -> None: ...
    fetch_handler: _t.Any
    fetches: _t.Any
    labels: _t.Any
    print_period: _t.Any
    program: _t.Any
    thread_num: _t.Any
from paddle.framework import Variable as Variable
from paddle.static import WeightNormParamAttr as WeightNormParamAttr
from paddle import XPUPinnedPlace as XPUPinnedPlace
from paddle import XPUPlace as XPUPlace
from paddle.static import append_backward as append_backward
from paddle.static import cpu_places as cpu_places
def create_lod_tensor(data: _t.Any, recursive_seq_lens: _abc.Sequence[_abc.Sequence[_b.int]], place: _t.Any) -> _paddle_base.DenseTensor:
    """A batch of sequences, from its rows or from a list of the sequences, and their lengths at each level."""
def create_random_int_lodtensor(recursive_seq_lens: _abc.Sequence[_abc.Sequence[_b.int]], base_shape: _abc.Sequence[_b.int], place: _t.Any, low: _b.int, high: _b.int) -> _paddle_base.DenseTensor:
    """A batch of sequences of integers from `low` to `high`, both included, drawn by NumPy."""
def cuda_pinned_places(device_count: _b.int | None = None) -> _b.list[_paddle_device.Place]:
    """As many places in pinned memory as `cpu_places` gives."""
from paddle.static import cuda_places as cuda_places
from paddle.static import default_main_program as default_main_program
from paddle.static import default_startup_program as default_startup_program
from paddle.static import device_guard as device_guard
disable_dygraph = _paddle.enable_static
disable_imperative = _paddle.enable_static
enable_dygraph = _paddle.disable_static
enable_imperative = _paddle.disable_static
from paddle import get_flags as get_flags
from paddle.static import global_scope as global_scope
from paddle.static import gradients as gradients
in_dygraph_mode = _paddle.in_dynamic_mode
from paddle.framework import in_dynamic_or_pir_mode as in_dynamic_or_pir_mode
from paddle.framework import in_pir_mode as in_pir_mode
from paddle.static import ipu_shard_guard as ipu_shard_guard
from paddle import is_compiled_with_cinn as is_compiled_with_cinn
from paddle import is_compiled_with_cuda as is_compiled_with_cuda
from paddle import is_compiled_with_rocm as is_compiled_with_rocm
from paddle import is_compiled_with_xpu as is_compiled_with_xpu
def monkey_patch_tensor() -> None:
    """Put back the methods that only tensors have, such as `backward` and `to`, where other code has replaced them."""
def monkey_patch_variable() -> None:
    """The same as `monkey_patch_tensor`, since a Program's variables are tensors."""
from paddle.static import name_scope as name_scope
def process_type_promotion(program: _paddle_decomposition.Program) -> _paddle_decomposition.Program:
    """The program itself: each operator got its casts when it was added."""
from paddle.static import program_guard as program_guard
from paddle.utils import require_version as require_version
from paddle.static import scope_guard as scope_guard
from paddle import set_flags as set_flags
from paddle.nn.initializer import set_global_initializer as set_global_initializer
from paddle.static import set_ipu_shard as set_ipu_shard
from paddle.static import xpu_places as xpu_places
