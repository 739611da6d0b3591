"""What ranks do together. `src` and `dst` are ranks of the world, whatever the group."""

from paddle.distributed.communication import stream
from paddle.distributed.communication.objects import (
    all_gather_object,
    broadcast_object_list,
    recv_object_list,
    scatter_object_list,
    send_object_list,
)
from paddle.distributed.communication.pairs import P2POp, batch_isend_irecv, irecv, isend, recv, send
from paddle.distributed.communication.tensors import (
    ReduceOp,
    all_gather,
    all_reduce,
    alltoall,
    alltoall_single,
    barrier,
    broadcast,
    gather,
    reduce,
    reduce_scatter,
    scatter,
)
