# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.distributed.fleet import data_generator as data_generator
from paddle.distributed.fleet import role_makers as role_makers
from paddle.distributed.fleet import roles as roles
from paddle.distributed.fleet import strategy as strategy
from paddle.distributed.fleet import utils as utils
import builtins as _b
import collections.abc as _abc
import numpy as _np
import paddle.distributed as _paddle_distributed
import paddle.distributed.fleet as _paddle_distributed_fleet
import typing as _t

from paddle import DataParallel as DataParallel
class DistributedStrategy:
    """Settings for collective training. Assigning a dict of settings changes only the keys that it has."""
    def __init__(self) -> None: ...
    def __getattr__(self, name: _b.str) -> _t.Any: ...
    def __setattr__(self, name: _b.str, value: _t.Any) -> None: ...
    def check(self, ranks: _b.int) -> None:
        """Refuses what Oarlock would not do."""
class Fleet:
    """This module's functions, as an object's methods."""
    def __getattr__(self, name: _b.str) -> _t.Any: ...
class HybridCommunicateGroup:
    """The job's layout: its only axis longer than one is that of data."""
    def get_data_parallel_group(self) -> _paddle_distributed.Group: ...
    def get_data_parallel_rank(self) -> _b.int: ...
    def get_data_parallel_world_size(self) -> _b.int: ...
    def get_model_parallel_rank(self) -> _b.int: ...
    def get_model_parallel_world_size(self) -> _b.int: ...
    def get_global_rank(self) -> _b.int: ...
    def get_data_parallel_group_src_rank(self) -> _b.int: ...
    def get_sharding_parallel_rank(self) -> _b.int: ...
    def get_stage_id(self) -> _b.int: ...
    def get_pipe_parallel_world_size(self) -> _b.int: ...
    def get_sharding_parallel_world_size(self) -> _b.int: ...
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
class Role:
    """The kinds of process, by number."""
    WORKER: _t.Any
    SERVER: _t.Any
    HETER_WORKER: _t.Any
    ALL: _t.Any
    COORDINATOR: _t.Any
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
    """The model in a `DataParallel`, or with one process, itself."""
def distributed_optimizer(optimizer: _t.Any, strategy: _t.Any = None) -> _t.Any:
    """In static mode, an optimizer that averages the gradients, or runs a pipeline. In dynamic mode, itself."""
def distributed_scaler(scaler: _t.Any) -> _t.Any:
    """The GradScaler itself: all ranks have the same gradients, so they agree on an overflow."""
def get_hybrid_communicate_group() -> _paddle_distributed_fleet.HybridCommunicateGroup:
    """The job's layout."""
from paddle.distributed import get_rank as get_rank
from paddle.distributed import get_world_size as get_world_size
def init(role_maker: _t.Any = None, is_collective: _b.bool = False, strategy: _t.Any = None, log_level: _t.Any = 'INFO') -> _t.Any:
    """Joins the other ranks. Training is always collective."""
from paddle.distributed import init_parallel_env as init_parallel_env
def init_worker(scopes: _t.Any = None) -> None:
    """A worker has nothing to start or to stop."""
def is_first_worker() -> _b.bool:
    """Whether this is rank 0."""
def is_server() -> _b.bool:
    """No rank is one."""
def is_worker() -> _b.bool:
    """Every rank is one."""
mode: _t.Any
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
