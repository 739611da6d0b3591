# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.distributed import collective as collective
from paddle.distributed import communication as communication
from paddle.distributed import fitting as fitting
from paddle.distributed import fleet as fleet
from paddle.distributed import flex_checkpoint as flex_checkpoint
from paddle.distributed import parallel as parallel
from paddle.distributed import parallel_helper as parallel_helper
from paddle.distributed import sharding as sharding
from paddle.distributed import spawning as spawning
from paddle.distributed import topology as topology
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.distributed as _paddle_distributed
import paddle.distributed.fleet as _paddle_distributed_fleet
import typing as _t

from paddle import DataParallel as DataParallel
class Group:
    """Some of the ranks. In a process that is not one of them, `rank` and `nranks` are -1."""
    backend: _t.Any
    def __init__(self, id: _b.int, ranks: _abc.Sequence[_b.int], team: _t.Any) -> None: ...
    def is_member(self) -> _b.bool: ...
    def get_group_rank(self, rank: _b.int) -> _b.int:
        """The number within the group of a rank of the world, or -1."""
    def get_global_rank(self, rank: _b.int) -> _b.int: ...
    id: _t.Any
    name: _t.Any
    nranks: _t.Any
    rank: _t.Any
    ranks: _t.Any
    team: _t.Any
    world_size: _t.Any
class InMemoryDataset(_paddle_distributed_fleet.DatasetBase):
    """Holds all of its samples, so that they can be shuffled."""
    def __init__(self) -> None: ...
    def load_into_memory(self, is_shuffle: _b.bool = False) -> None:
        """Reads this rank's share of the files."""
    def prepare_to_run(self) -> None: ...
    def preload_into_memory(self, thread_num: _b.int | None = None) -> None:
        """Loads in the background, until `wait_preload_done`."""
    def wait_preload_done(self) -> None: ...
    def local_shuffle(self) -> None: ...
    def global_shuffle(self, fleet: _t.Any = None, thread_num: _b.int = 12) -> None:
        """Deals the samples of all ranks out again, evenly and at random."""
    def release_memory(self) -> None: ...
    def get_memory_data_size(self, fleet: _t.Any = None) -> _b.int:
        """The number of samples on this rank, or with `fleet`, on all."""
    def get_shuffle_data_size(self, fleet: _t.Any = None) -> _b.int:
        """The number of samples on this rank, or with `fleet`, on all."""
    def samples(self, part: _b.int, parts: _b.int) -> _t.Any: ...
    def pooled_samples(self, team: _t.Any) -> _t.Any: ...
    memory: _t.Any
class P2POp(_b.tuple):
    """A call of `isend` or `irecv`, for `batch_isend_irecv`."""
    def __getnewargs__(self) -> _t.Any:
        """Return self as a plain tuple.  Used by copy and pickle."""
    op: _t.Any
    tensor: _t.Any
    peer: _t.Any
    group: _t.Any
    def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None: ...
class ParallelEnv:
    """This process's place in the job. As in Paddle, `local_rank` is another name for `rank`."""
    def __init__(self) -> None: ...
    @_b.property
    def device_id(self) -> _b.int:
        """The GPU for this rank: those of a host take its GPUs in turn."""
    @_b.property
    def dev_id(self) -> _b.int:
        """The GPU for this rank: those of a host take its GPUs in turn."""
    current_endpoint: _t.Any
    device_type: _t.Any
    local_rank: _t.Any
    nranks: _t.Any
    rank: _t.Any
    trainer_endpoints: _t.Any
    world_size: _t.Any
class ParallelMode:
    """The kinds of parallelism, by number."""
    DATA_PARALLEL: _t.Any
    TENSOR_PARALLEL: _t.Any
    PIPELINE_PARALLEL: _t.Any
    SHARDING_PARALLEL: _t.Any
    SEGMENT_PARALLEL: _t.Any
class QueueDataset(_paddle_distributed_fleet.DatasetBase):
    """Reads its files as it goes. Each thread takes whole files."""
    def local_shuffle(self) -> None: ...
    def global_shuffle(self, fleet: _t.Any = None) -> None: ...
class ReduceOp:
    """The ways to combine the ranks' values."""
    SUM: _t.Any
    MAX: _t.Any
    MIN: _t.Any
    PROD: _t.Any
    AVG: _t.Any
ShardedStateDict: _t.Any
class ShardedWeight:
    """`local_tensor`, as the part at `global_offset` of the tensor named `key`. If flattened, a run of that part."""
    is_flattened: _t.Any
    flattened_range: _t.Any
    def __init__(self, key: _b.str, local_tensor: _paddle.Tensor, local_shape: _b.tuple[_b.int, ...], global_shape: _b.tuple[_b.int, ...], global_offset: _b.tuple[_b.int, ...], is_flattened: _b.bool = False, flattened_range: _t.Any = None) -> None: ...
    global_offset: _t.Any
    global_shape: _t.Any
    key: _t.Any
    local_shape: _t.Any
    local_tensor: _t.Any
def all_gather(tensor_list: _b.list[_paddle.Tensor], tensor: _paddle.Tensor, group: _paddle_distributed.Group | None = None, sync_op: _b.bool = True) -> _t.Any:
    """Fills `tensor_list` with each rank's `tensor`."""
def all_gather_object(object_list: _b.list[_t.Any], obj: _t.Any, group: _paddle_distributed.Group | None = None) -> None:
    """Puts each rank's `obj` into `object_list`: in the place of a None for each, or else at its end."""
def all_reduce(tensor: _paddle.Tensor, op: _b.int = 0, group: _paddle_distributed.Group | None = None, sync_op: _b.bool = True) -> _t.Any:
    """Replaces `tensor` by its combination over the ranks."""
def alltoall(out_tensor_list: _b.list[_paddle.Tensor], in_tensor_list: _t.Any, group: _paddle_distributed.Group | None = None, sync_op: _b.bool = True) -> _t.Any:
    """Sends member i of the list to rank i, and collects theirs: in the tensors given, or in new ones like its own."""
def alltoall_single(out_tensor: _paddle.Tensor, in_tensor: _paddle.Tensor, in_split_sizes: _abc.Sequence[_b.int] | None = None, out_split_sizes: _abc.Sequence[_b.int] | None = None, group: _paddle_distributed.Group | None = None, sync_op: _b.bool = True) -> _t.Any:
    """`alltoall` of two tensors' rows, in parts of the given sizes or in equal ones."""
def barrier(group: _paddle_distributed.Group | None = None) -> None:
    """Waits until every rank is here."""
def batch_isend_irecv(p2p_op_list: _abc.Sequence[_paddle_distributed.P2POp]) -> _t.Any:
    """Starts all of the calls."""
def broadcast(tensor: _paddle.Tensor, src: _b.int, group: _paddle_distributed.Group | None = None, sync_op: _b.bool = True) -> _t.Any:
    """Gives every rank the `tensor` of `src`."""
def broadcast_object_list(object_list: _b.list[_t.Any], src: _b.int, group: _paddle_distributed.Group | None = None) -> None:
    """Gives every rank the objects of `src`."""
def build_sharded_state_dict(state_dict: _abc.Mapping[_b.str, _paddle.Tensor], shard_rules: _abc.Mapping[_b.str, _b.int] | None = None, prefix: _b.str = '') -> _t.Any:
    """A shard for each tensor. `shard_rules` gives the axes of those that are split by tensor parallelism."""
def destroy_process_group(group: _paddle_distributed.Group | None = None) -> None:
    """Finishes a group's work and forgets it; by default every group. MPI itself stays until the process ends."""
def gather(tensor: _paddle.Tensor, gather_list: _t.Any = None, dst: _b.int = 0, group: _paddle_distributed.Group | None = None, sync_op: _b.bool = True) -> _t.Any:
    """Like `all_gather`, with the result only at `dst`."""
def get_backend(group: _paddle_distributed.Group | None = None) -> _b.str:
    """The name of what carries the messages."""
def get_group(id: _b.int = 0) -> _paddle_distributed.Group | None:
    """The group with this id."""
def get_rank(group: _paddle_distributed.Group | None = None) -> _b.int:
    """The number of this process, in the world or in a group."""
def get_world_size(group: _paddle_distributed.Group | None = None) -> _b.int:
    """The number of processes, in the world or in a group."""
def in_auto_parallel_align_mode() -> _b.bool:
    """Whether sums are ordered as automatic parallelism would order them, which is never so."""
def init_parallel_env(nccl_config: _t.Any = None) -> _paddle_distributed.Group:
    """Joins the other processes, and gives the group of all."""
def irecv(tensor: _paddle.Tensor, src: _b.int | None = None, group: _paddle_distributed.Group | None = None) -> _t.Any:
    """Starts a `recv`."""
def is_available() -> _b.bool:
    """Whether `paddle.distributed` can be used, which with one process it always can."""
def is_initialized() -> _b.bool:
    """Whether this process is connected to others."""
def isend(tensor: _paddle.Tensor, dst: _b.int, group: _paddle_distributed.Group | None = None) -> _t.Any:
    """Starts a `send`."""
def launch() -> None:
    """Replaces this process by the job that its command line describes."""
def load_merged_state_dict(path: _t.Any, prefix: _b.str | None = None, unique_id: _b.int | None = None, offload: _b.bool = False, aoa_config: _abc.Mapping[_b.str, _t.Any] | None = None, safetensors: _b.bool = False) -> _b.dict[_b.str, _paddle.Tensor]:
    """The whole tensors of a folder whose keys start with `prefix`. The other arguments are `load_state_dict`'s."""
def load_state_dict(state_dict: _abc.Mapping[_b.str, _t.Any], path: _t.Any, process_group: _t.Any = None, coordinator_rank: _b.int = 0, unique_id: _b.int | None = None, offload: _b.bool = False, mw_name_compatibility: _b.bool = True, aoa_config: _abc.Mapping[_b.str, _t.Any] | None = None, safetensors: _b.bool = False, worker_groups: _t.Any = None, comm_method: _b.str = 'broadcast') -> None:
    """Fills the tensors of `state_dict` from a folder that any number of ranks wrote, converting their types.

    A missing key or file, or another shape, is an error, and then nothing has been changed. Each rank reads the files
    itself, so the arguments about groups, offloading and `mw_name_compatibility` have no effect.

    Args:
        path: What `save_state_dict` wrote, here or in a parallel job of PaddlePaddle's.
        unique_id: Which of the folder's checkpoints to read; by default the latest.
        aoa_config: `{"aoa_statements": [...]}`, rules such as `"w^T -> weight"` that turn the files' tensors into ours.
        safetensors: The folder may also hold plain safetensors files, as a Hugging Face model's does."""
def new_group(ranks: _abc.Sequence[_b.int] | None = None, backend: _b.str | None = None, timeout: _t.Any = None, nccl_comm_init_option: _b.int = 0, nccl_config: _t.Any = None) -> _paddle_distributed.Group:
    """A group of the given ranks, by default of all. Every rank must call it. The backend is always MPI."""
def recv(tensor: _paddle.Tensor, src: _b.int | None = 0, group: _paddle_distributed.Group | None = None, sync_op: _b.bool = True) -> _t.Any:
    """Writes into `tensor` what `src` sends, which must be of its shape and type."""
def recv_object_list(object_list: _b.list[_t.Any], src: _b.int | None = None, group: _paddle_distributed.Group | None = None, src_in_group: _b.int | None = None) -> None:
    """Replaces the list's objects by those that one rank sends."""
def reduce(tensor: _paddle.Tensor, dst: _b.int, op: _b.int = 0, group: _paddle_distributed.Group | None = None, sync_op: _b.bool = True) -> _t.Any:
    """Like `all_reduce`, with the result only at `dst`."""
def reduce_scatter(tensor: _paddle.Tensor, tensor_list: _t.Any, op: _b.int = 0, group: _paddle_distributed.Group | None = None, sync_op: _b.bool = True) -> _t.Any:
    """Writes into `tensor` the combination of this rank's member of every rank's list."""
def save_state_dict(state_dict: _abc.Mapping[_b.str, _t.Any], path: _t.Any, process_group: _t.Any = None, coordinator_rank: _b.int = 0, unique_id: _b.int | None = None, async_save: _b.bool = False, safetensors: _b.bool = False, save_replicas: _b.bool = False) -> None:
    """Writes tensors, `ShardedWeight`s or nested dicts of them to a folder that all ranks share.

    All ranks call it, each with the part of the state that it has. The checkpoint appears whole or not at all, and a
    failure or a kill leaves the old one. What several ranks have is written once, by `coordinator_rank` if that has it.
    `unique_id` numbers the checkpoints of one folder; by default the latest is replaced. `async_save` and
    `save_replicas` have no effect."""
def scatter(tensor: _paddle.Tensor, tensor_list: _t.Any = None, src: _b.int = 0, group: _paddle_distributed.Group | None = None, sync_op: _b.bool = True) -> _t.Any:
    """Writes into `tensor` this rank's member of the list of `src`."""
def scatter_object_list(out_object_list: _b.list[_t.Any], in_object_list: _b.list[_t.Any] | None = None, src: _b.int = 0, group: _paddle_distributed.Group | None = None) -> None:
    """Leaves in `out_object_list` only this rank's member of the list of `src`."""
def send(tensor: _paddle.Tensor, dst: _b.int = 0, group: _paddle_distributed.Group | None = None, sync_op: _b.bool = True) -> _t.Any:
    """Sends `tensor` to `dst`. It may not return until that rank receives it."""
def send_object_list(object_list: _b.list[_t.Any], dst: _b.int | None = None, group: _paddle_distributed.Group | None = None, dst_in_group: _b.int | None = None) -> None:
    """Sends the objects to one rank."""
def shard_weight(key: _b.str, weight: _paddle.Tensor, axis: _b.int, group: _paddle_distributed.Group | None) -> _paddle_distributed.ShardedWeight:
    """This rank's equal part of a tensor that is split along `axis`, by default among the ranks that split layers."""
def spawn(func: _abc.Callable[..., _t.Any], args: _t.Any = ..., nprocs: _b.int = -1, join: _b.bool = True, daemon: _b.bool = False, **options: _t.Any) -> _t.Any:
    """Runs `func(*args)` in `nprocs` new processes: by default as many as CPU_NUM says, or one.

    They import the main module again, as multiprocessing's do. At its exit this process waits for them, or with
    `daemon` ends them."""
def wait(tensor: _t.Any, group: _paddle_distributed.Group | None = None, use_calc_stream: _b.bool = True) -> None:
    """Waits for all that this rank has started in the group."""
