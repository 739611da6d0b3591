"""Collectives between GPUs, through CuPy's NCCL. They are queued on the current stream, like kernels.

The team still agrees on each call over MPI first, so a mismatch or a missing rank is an error and no hang.
"""

from __future__ import annotations

import functools
import socket
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from cupy import cuda

from oarlock.core.arrays import DeviceArray
from oarlock.core.backend import Launcher
from oarlock.core.strides import dense_strides
from oarlock.ir.graph import Node
from oarlock.ops import evaluator

if TYPE_CHECKING:
    from oarlock.backends.cuda.backend import CudaBackend

# The values of ncclDataType_t and ncclRedOp_t.
TYPES = {"int8": 0, "uint8": 1, "int32": 2, "int64": 4, "float16": 6, "float32": 7, "float64": 8, "bfloat16": 9}
OPERATIONS = {"sum": 0, "prod": 1, "max": 2, "min": 3, "avg": 4}
_BYTES = TYPES["uint8"]


@functools.cache
def _communicator(gpu: CudaBackend, team: Any) -> Any:
    """None if a rank lacks NCCL, or if two share a GPU, which NCCL refuses."""
    from cupy.cuda import nccl  # which loads the library

    own = (socket.gethostname(), cuda.runtime.deviceGetPCIBusId(gpu.index)) if nccl.available else None
    places = team.gather_objects("start NCCL", own)
    if None in places or len(set(places)) < team.size:
        return None
    key = team.broadcast_object("share NCCL's id", nccl.get_unique_id() if team.rank == 0 else None, 0)
    gpu.stream()
    return nccl.NcclCommunicator(team.size, key, team.rank)


def _queue(node: Node, comm: Any, x: DeviceArray, source: int, target: int, stream: int) -> None:
    name, attrs, size = node.primitive.name, node.attrs, node.outputs[0].spec.size
    if name == "all_gather":
        comm.allGather(source, target, x.nbytes, _BYTES, stream)
    elif "how" not in attrs:
        comm.broadcast(source, target, size * x.itemsize, _BYTES, attrs["root"], stream)
    else:
        kind, operation = TYPES[x.dtype.name], OPERATIONS[attrs["how"]]
        if name == "reduce_to":  # only the root's target is used
            comm.reduce(source, target, x.size, kind, operation, attrs["root"], stream)
        elif name == "reduce_scatter":
            comm.reduceScatter(source, target, size, kind, operation, stream)
        else:
            comm.allReduce(source, target, size, kind, operation, stream)


def kernel(gpu: CudaBackend, node: Node) -> Launcher | None:
    """None for what NCCL lacks, and for the extremes of floats, where it does not promise to keep a NaN."""
    attrs, out = node.attrs, node.outputs[0].spec
    team, how, root = attrs["team"], attrs.get("how"), attrs.get("root")
    if node.primitive.reference is None or team.size == 1:
        return None
    if how is not None and (out.dtype.numpy.name not in TYPES or (out.dtype.is_float and how in ("max", "min"))):
        return None
    shared = out if how is None else node.inputs[0].spec
    label = f"{node.primitive.name} {shared} on GPUs (by {how}, root {root}){attrs.get('what', '')}"
    on_host, is_other = evaluator.node_launcher(node), root not in (None, team.rank)

    def launch(x: DeviceArray) -> Sequence[DeviceArray]:
        comm = _communicator(gpu, team)
        if comm is None:
            return [gpu.upload(on_host(gpu.download(x))[0])]
        is_read = how is not None or not is_other
        if is_read and x.strides != dense_strides(x.shape, None, x.itemsize):
            x = gpu.copy(x, range(x.ndim))
        result = gpu.upload(np.zeros((), x.dtype)) if how and is_other else gpu.empty(out.dims, x.dtype)  # type: ignore[arg-type]
        addresses = gpu.address(x if is_read else result), gpu.address(result)
        team.perform(label, lambda: _queue(node, comm, x, *addresses, gpu.stream().ptr))
        return [result]

    return launch
