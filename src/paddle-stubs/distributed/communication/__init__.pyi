# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.distributed.communication import membership as membership
from paddle.distributed.communication import objects as objects
from paddle.distributed.communication import pairs as pairs
from paddle.distributed.communication import stream as stream
from paddle.distributed.communication import tensors as tensors
import builtins as _b
import typing as _t

from paddle.distributed import P2POp as P2POp
from paddle.distributed import ReduceOp as ReduceOp
from paddle.distributed import all_gather as all_gather
from paddle.distributed import all_gather_object as all_gather_object
from paddle.distributed import all_reduce as all_reduce
from paddle.distributed import alltoall as alltoall
from paddle.distributed import alltoall_single as alltoall_single
from paddle.distributed import barrier as barrier
from paddle.distributed import batch_isend_irecv as batch_isend_irecv
from paddle.distributed import broadcast as broadcast
from paddle.distributed import broadcast_object_list as broadcast_object_list
from paddle.distributed import gather as gather
from paddle.distributed import irecv as irecv
from paddle.distributed import isend as isend
from paddle.distributed import recv as recv
from paddle.distributed import recv_object_list as recv_object_list
from paddle.distributed import reduce as reduce
from paddle.distributed import reduce_scatter as reduce_scatter
from paddle.distributed import scatter as scatter
from paddle.distributed import scatter_object_list as scatter_object_list
from paddle.distributed import send as send
from paddle.distributed import send_object_list as send_object_list
