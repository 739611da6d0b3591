# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.distributed.fleet import data_generator as data_generator
from paddle.distributed.fleet import mp_layers as mp_layers
from paddle.distributed.fleet import mp_ops as mp_ops
from paddle.distributed.fleet import optimizers as optimizers
from paddle.distributed.fleet import pipeline as pipeline
from paddle.distributed.fleet import pipeline_layers as pipeline_layers
from paddle.distributed.fleet import role_makers as role_makers
from paddle.distributed.fleet import roles as roles
from paddle.distributed.fleet import strategy as strategy
from paddle.distributed.fleet import utils as utils
from paddle.distributed.fleet import wrappers as wrappers
import builtins as _b
import collections.abc as _abc
import numpy as _np
import paddle as _paddle
import paddle.distributed as _paddle_distributed
import paddle.distributed.fleet as _paddle_distributed_fleet
import paddle.nn as _paddle_nn
import typing as _t

class CommunicateTopology:
    """A grid of ranks. Neighbours along the last axis have consecutive numbers."""
    def __init__(self, hybrid_group_names: _abc.Sequence[_b.str] = ..., dims: _abc.Sequence[_b.int] = ...) -> None: ...
    def get_hybrid_group_names(self) -> _b.list[_b.str]: ...
    def get_dim(self, axis_name: _b.str) -> _b.int: ...
    def get_dim_size(self, axis_name: _b.str) -> _b.int: ...
    def world_size(self) -> _b.int: ...
    def get_rank(self, **args: _b.int) -> _b.int:
        """The rank at these coordinates."""
    def get_coord(self, rank: _b.int) -> _t.Any:
        """A rank's coordinates, as a named tuple."""
    def get_axis_list(self, axis_name: _b.str, index: _b.int) -> _b.list[_b.int]:
        """The ranks that have this coordinate."""
    def get_comm_list(self, axis_name: _b.str) -> _b.list[_b.list[_b.int]]:
        """The lines of ranks along an axis."""
    def get_rank_from_stage(self, global_rank: _b.int, **kwargs: _b.int) -> _b.int:
        """The rank whose coordinates differ from those of `global_rank` in the given ones."""
from paddle import DataParallel as DataParallel
class DatasetBase:
    ...
    def __init__(self) -> None: ...
    def set_batch_size(self, batch_size: _b.int) -> None: ...
    def set_thread(self, thread_num: _b.int) -> None: ...
    def set_filelist(self, filelist: _abc.Iterable[_t.Any]) -> None: ...
    def set_use_var(self, var_list: _abc.Sequence[_paddle.Tensor]) -> None:
        """The variables that the slots of a line are for, in order."""
    def set_pipe_command(self, pipe_command: _b.str) -> None:
        """A shell command that gets each file on its standard input, and prints the lines to read."""
    def init(self, **settings: _t.Any) -> None:
        """Sets any of batch_size, thread_num, use_var and pipe_command."""
    def update_settings(self, **settings: _t.Any) -> None:
        """Sets any of batch_size, thread_num, use_var and pipe_command."""
    def set_queue_num(self, queue_num: _b.int) -> None:
        """Has no effect."""
    def set_fleet_send_batch_size(self, fleet_send_batch_size: _b.int = 1024) -> None:
        """Has no effect."""
    def set_fleet_send_sleep_seconds(self, fleet_send_sleep_seconds: _b.int = 0) -> None:
        """Has no effect."""
    def set_hdfs_config(self, fs_name: _b.str, fs_ugi: _b.str) -> None:
        """Both must be empty, since files are local."""
    def set_download_cmd(self, download_cmd: _b.str) -> None:
        """It must be "cat", since files are local."""
    def set_parse_ins_id(self, parse_ins_id: _b.bool) -> None:
        """It must be off."""
    def set_parse_content(self, parse_content: _b.bool) -> None:
        """It must be off."""
    def desc(self) -> _b.str: ...
    def read(self, paths: _abc.Sequence[_b.str]) -> _t.Any: ...
    def prepare_to_run(self) -> None: ...
    def samples(self, part: _b.int, parts: _b.int) -> _t.Any:
        """One thread's share."""
    def pooled_samples(self, team: _t.Any) -> _t.Any:
        """On the team's first rank, the shares of all its ranks."""
    def feed_of(self, batch: _t.Any) -> _b.dict[_b.str, _t.Any]: ...
    def batches(self, part: _b.int, parts: _b.int) -> _abc.Iterator[_b.dict[_b.str, _t.Any]]: ...
    batch_size: _t.Any
    filelist: _t.Any
    own_files: _t.Any
    pipe_command: _t.Any
    thread_num: _t.Any
    use_var: _t.Any
class DistributedStrategy:
    """Settings for collective training. Assigning a dict of settings changes only the keys that it has."""
    def __init__(self) -> None: ...
    def __getattr__(self, name: _b.str) -> _t.Any: ...
    def __setattr__(self, name: _b.str, value: _t.Any) -> None: ...
    def is_hybrid(self) -> _b.bool: ...
    def check(self) -> None:
        """Refuses what Oarlock would not do."""
class Fleet:
    """This module's functions, as an object's methods."""
    def __getattr__(self, name: _b.str) -> _t.Any: ...
class HybridCommunicateGroup:
    """This rank's group along each axis of a topology. All ranks make it together."""
    def __init__(self, topology: _paddle_distributed_fleet.CommunicateTopology, hybrid_configs: _t.Any = None) -> None: ...
    def topology(self) -> _paddle_distributed_fleet.CommunicateTopology: ...
    def get_parallel_mode(self) -> _b.int: ...
    def get_global_rank(self) -> _b.int: ...
    def get_stage_id(self) -> _b.int: ...
    def get_rank_from_stage(self, stage_id: _b.int, **kwargs: _b.int) -> _b.int: ...
    def get_data_parallel_group(self) -> _paddle_distributed.Group: ...
    def get_data_parallel_world_size(self) -> _b.int: ...
    def get_data_parallel_rank(self) -> _b.int: ...
    def get_data_parallel_group_src_rank(self) -> _b.int: ...
    def get_model_parallel_group(self) -> _paddle_distributed.Group: ...
    def get_model_parallel_world_size(self) -> _b.int: ...
    def get_model_parallel_rank(self) -> _b.int: ...
    def get_model_parallel_group_src_rank(self) -> _b.int: ...
    def get_sharding_parallel_group(self) -> _paddle_distributed.Group: ...
    def get_sharding_parallel_world_size(self) -> _b.int: ...
    def get_sharding_parallel_rank(self) -> _b.int: ...
    def get_sharding_parallel_group_src_rank(self) -> _b.int: ...
    def get_pipe_parallel_group(self) -> _paddle_distributed.Group: ...
    def get_pipe_parallel_world_size(self) -> _b.int: ...
    def get_sep_parallel_group(self) -> _paddle_distributed.Group: ...
    def get_sep_parallel_world_size(self) -> _b.int: ...
    def get_sep_parallel_rank(self) -> _b.int: ...
    global_rank: _t.Any
    is_first_stage: _t.Any
    is_last_stage: _t.Any
    nranks: _t.Any
    stage_id: _t.Any
class HybridParallelOptimizer:
    """An optimizer for all the axes of a layout."""
    def __init__(self, optimizer: _t.Any, hcg: _paddle_distributed_fleet.HybridCommunicateGroup, strategy: _t.Any) -> None: ...
    def __getattr__(self, name: _b.str) -> _t.Any: ...
    def __setattr__(self, name: _b.str, value: _t.Any) -> None: ...
    def step(self) -> None:
        """Update the parameters. All ranks call it."""
    def minimize(self, loss: _paddle.Tensor, startup_program: _t.Any = None, parameters: _t.Any = None, no_grad_set: _t.Any = None) -> _b.tuple[_b.list[_t.Any], _t.Any]:
        """`step`, after `loss.backward()`."""
    def apply_gradients(self, params_grads: _t.Any) -> _t.Any: ...
    def set_state_dict(self, state_dict: _abc.Mapping[_b.str, _t.Any]) -> None:
        """Continue from this rank's `state_dict`, or from that of a whole model."""
    def load_state_dict(self, state_dict: _abc.Mapping[_b.str, _t.Any]) -> None:
        """Continue from this rank's `state_dict`, or from that of a whole model."""
    def sharded_state_dict(self, model_sharded_state_dict: _abc.Mapping[_b.str, _t.Any]) -> _b.dict[_b.str, _t.Any]:
        """This rank's state for `distributed.save_state_dict` and `load_state_dict`."""
from paddle.distributed import InMemoryDataset as InMemoryDataset
class MultiSlotDataGenerator(_paddle_distributed_fleet.MultiSlotStringDataGenerator):
    """Writes numbers, and checks that every sample has the slots of the first."""
class MultiSlotStringDataGenerator:
    """Writes values that are text already."""
    batch_size_: _t.Any
    def set_batch(self, batch_size: _b.int) -> None:
        """Sets how many samples `generate_batch` gets at a time."""
    def generate_sample(self, line: _b.str | None) -> _abc.Callable[[], _abc.Iterable[_t.Any]]:
        """Gives a function that yields the line's samples."""
    def generate_batch(self, samples: _b.list[_t.Any]) -> _abc.Callable[[], _abc.Iterable[_t.Any]]:
        """Gives a function that yields what is written for these samples: by default, themselves."""
    def run_from_stdin(self) -> None:
        """Prints the samples of each line of the standard input."""
    def run_from_memory(self) -> None:
        """Prints the samples of `generate_sample(None)`."""
class PaddleCloudRoleMaker:
    """Takes this process's role from its launcher."""
    def __init__(self, is_collective: _b.bool = False, **kwargs: _t.Any) -> None: ...
from paddle.distributed import ParallelEnv as ParallelEnv
from paddle.distributed import ParallelMode as ParallelMode
class PipelineParallel(_paddle_distributed_fleet.ShardingParallel):
    """Runs a pipeline with the other stages. No more micro-batches are under way than there are stages."""
    def __init__(self, layers: _t.Any, hcg: _paddle_distributed_fleet.HybridCommunicateGroup, strategy: _t.Any) -> None: ...
    def is_pipeline_first_stage(self, ignore_virtual: _b.bool = False) -> _b.bool: ...
    def is_pipeline_last_stage(self, ignore_virtual: _b.bool = False) -> _b.bool: ...
    def forward_backward_pipeline(self, data: _t.Any, scaler: _t.Any = None, *, loss_fn_idx: _b.int = 0, return_micro_batch_loss: _b.bool = False) -> _paddle.Tensor:
        """Adds the gradients of the mean loss over the micro-batches, and gives that loss."""
    def train_batch(self, data: _t.Any, optimizer: _t.Any, lr_scheduler: _t.Any = None, scaler: _t.Any = None, loss_fn_idx: _b.int = 0, return_micro_batch_loss: _b.bool = False) -> _paddle.Tensor:
        """One step of training on `[inputs, labels]`, or on an iterator of such micro-batches. Gives the loss."""
    def eval_batch(self, data: _t.Any, compute_loss: _b.bool = False, loss_fn_idx: _b.int = 0) -> _t.Any:
        """In evaluation mode: the mean loss, or else the list of this stage's results for the micro-batches."""
    accumulate_steps: _t.Any
    accumulated: _t.Any
    micro_batch_size: _t.Any
    num_stages: _t.Any
    stage_id: _t.Any
from paddle.distributed import QueueDataset as QueueDataset
class Role:
    """The kinds of process, by number."""
    WORKER: _t.Any
    SERVER: _t.Any
    HETER_WORKER: _t.Any
    ALL: _t.Any
    COORDINATOR: _t.Any
class ShardingParallel(_paddle_nn.Layer):
    """Starts all copies of a parameter from the first one's values. The optimizer's step averages the gradients."""
    def __init__(self, layers: _t.Any, hcg: _paddle_distributed_fleet.HybridCommunicateGroup, strategy: _t.Any = None) -> None: ...
    def forward(self, *inputs: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
    def state_dict(self, *args: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
    def sharded_state_dict(self, *args: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
    def set_state_dict(self, state_dict: _t.Any, use_structured_name: _b.bool = True) -> _t.Any: ...
    def set_dict(self, state_dict: _t.Any, use_structured_name: _b.bool = True) -> _t.Any: ...
    def load_dict(self, state_dict: _t.Any, use_structured_name: _b.bool = True) -> _t.Any: ...
class TensorParallel(_paddle_distributed_fleet.ShardingParallel):
    """Also gives the ranks that split layers the inputs of their first, unless `need_broadcast_data` is turned off."""
    def __init__(self, layers: _t.Any, hcg: _paddle_distributed_fleet.HybridCommunicateGroup, **kwargs: _t.Any) -> None: ...
    def forward(self, *inputs: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
class UserDefinedRoleMaker(_paddle_distributed_fleet.PaddleCloudRoleMaker):
    """Takes a worker's `current_id` and `worker_num` or `worker_endpoints`, which must be the launcher's."""
    def __init__(self, is_collective: _b.bool = False, init_gloo: _b.bool = False, **kwargs: _t.Any) -> None: ...
class UtilBase:
    """Collectives of numbers and arrays. All ranks are workers."""
    def get_file_shard(self, files: _abc.Sequence[_t.Any]) -> _b.list[_t.Any]:
        """This rank's share of the files."""
    def barrier(self, comm_world: _b.str = 'worker') -> None: ...
    def all_gather(self, input: _t.Any, comm_world: _b.str = 'worker') -> _b.list[_t.Any]: ...
    def all_reduce(self, input: _t.Any, mode: _b.str = 'sum', comm_world: _b.str = 'worker') -> _np.ndarray: ...
    def print_on_rank(self, message: _b.str, rank_id: _b.int) -> None: ...
def barrier_worker(comm_world: _b.str = 'worker') -> None: ...
def distributed_model(model: _t.Any) -> _t.Any:
    """The model in the wrapper for the job's layout, or with one process, itself."""
def distributed_optimizer(optimizer: _t.Any, strategy: _t.Any = None) -> _t.Any:
    """An optimizer that steps with the other ranks. Under plain data parallelism in dynamic mode, that is itself."""
def distributed_scaler(scaler: _t.Any) -> _t.Any:
    """The GradScaler itself, which asks a distributed optimizer whether any rank had an overflow."""
def get_hybrid_communicate_group() -> _paddle_distributed_fleet.HybridCommunicateGroup:
    """The job's layout. Before `fleet.init`, all ranks lie along the axis of data."""
from paddle.distributed import get_rank as get_rank
from paddle.distributed import get_world_size as get_world_size
def init(role_maker: _t.Any = None, is_collective: _b.bool = False, strategy: _t.Any = None, log_level: _t.Any = 'INFO') -> _t.Any:
    """Joins the other ranks. Training is always collective, in the layout of the strategy's `hybrid_configs`."""
from paddle.distributed import init_parallel_env as init_parallel_env
def init_worker(scopes: _t.Any = None) -> None:
    """A worker has nothing to start or to stop."""
def is_first_worker() -> _b.bool:
    """Whether this is rank 0."""
def is_server() -> _b.bool:
    """No rank is one."""
def is_worker() -> _b.bool:
    """Every rank is one."""
def lay_out(configs: _abc.Mapping[_b.str, _t.Any]) -> _paddle_distributed_fleet.HybridCommunicateGroup:
    """Makes the layout that `hybrid_configs` describes the job's. If any rank's is wrong, all raise."""
mode: _t.Any
def model_parallel_random_seed(seed: _b.int | None = None) -> None:
    """Makes the default random stream alike on the ranks that split layers, and gives each a stream of its own.

    Without `seed` they go on from the default stream of their first rank."""
nranks = _paddle_distributed.get_world_size
rank = _paddle_distributed.get_rank
def recompute(function: _abc.Callable[..., _t.Any], *args: _t.Any, **kwargs: _t.Any) -> _t.Any:
    """Calls `function`, and calls it again for the backward pass, with the same random draws.

    `preserve_rng_state=False` lets it draw anew. `use_reentrant` and `offload_indices` have no effect. In a whole
    graph it is called once, and `FLAGS_enable_auto_recompute` decides what is computed again."""
stop_worker = _paddle_distributed_fleet.init_worker
util: _paddle_distributed_fleet.UtilBase
def worker_endpoints(to_string: _b.bool = False) -> _b.list[_b.str] | _b.str:
    """A name for each rank."""
worker_index = _paddle_distributed.get_rank
worker_num = _paddle_distributed.get_world_size
world_size = _paddle_distributed.get_world_size
