"""Collectives on GPU tensors: `mpiexec -n 2 python ranks_nccl.py`. With STAND_IN set to a folder, on the stand-in."""

import importlib
import os

import numpy as np

import paddle
import paddle.distributed as dist
from paddle.distributed.sharding import group_sharded_parallel

stand_in = importlib.import_module("cuda_stand_in") if "STAND_IN" in os.environ else None
rank = dist.init_parallel_env().rank
paddle.set_device(f"gpu:{dist.ParallelEnv().device_id}")
values = np.arange(6, dtype="float32").reshape(2, 3)


def own():
    return paddle.to_tensor(values * (rank + 1)).T


dist.all_reduce(x := own(), dist.ReduceOp.AVG)
np.testing.assert_array_equal(x.numpy(), 1.5 * values.T)
dist.reduce(x := own(), 1)
np.testing.assert_array_equal(x.numpy(), (1, 3)[rank] * values.T)
dist.broadcast(x := own(), 1)
np.testing.assert_array_equal(x.numpy(), 2 * values.T)
dist.all_gather(parts := [], own())
np.testing.assert_array_equal([part.numpy() for part in parts], [values.T, 2 * values.T])
dist.reduce_scatter(x, parts)
np.testing.assert_array_equal(x.numpy(), 2 * (rank + 1) * values.T)

for level in ("data", "p_g_os"):
    layers = paddle.nn.Sequential(*[paddle.nn.Linear(2, 2, bias_attr=False) for _ in range(3)])
    for layer in layers:
        layer.weight.set_value(np.eye(2, dtype="float32"))
    optimizer = paddle.optimizer.SGD(1.0, parameters=layers.parameters())
    if level == "data":
        model = paddle.DataParallel(layers)
    else:
        model, optimizer, _ = group_sharded_parallel(layers, optimizer, level, segment_size=0)
    model(paddle.to_tensor(values[:, :2] * rank)).sum().backward()
    optimizer.step()
    for weight in model.state_dict().values():
        np.testing.assert_array_equal(weight.numpy(), np.eye(2) - [[1.5], [2.5]])

if stand_in:
    assert set(stand_in.NcclCommunicator.calls) == {"allReduce", "reduce", "reduceScatter", "broadcast", "allGather"}
print(f"rank {rank} passed")
