"""A rank's peak memory, and the traffic of a step, for a transformer under each kind of parallelism.

    python benchmarks/sharding.py memory                 # 300M parameters in one process
    mpiexec -n 4 python benchmarks/sharding.py memory    # the same at the third level of sharding
    mpiexec -n 4 python benchmarks/sharding.py traffic   # a small model

Traffic is what the program hands to MPI: a sum over n ranks or a broadcast then moves 2 (1 - 1/n) times that.
"""

from __future__ import annotations

import argparse
import collections
import functools
import pickle
import resource
from collections.abc import Callable
from typing import Any

import paddle
import paddle.distributed as dist
from oarlock.collectives.team import Team
from paddle import nn
from paddle.distributed import fleet
from paddle.distributed.fleet import meta_parallel as mpu
from paddle.distributed.sharding import group_sharded_parallel

HEAD = 32


class Block(nn.Layer):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norms = nn.LayerList([nn.LayerNorm(width), nn.LayerNorm(width)])
        self.qkv = mpu.ColumnParallelLinear(width, 3 * width, gather_output=False)
        self.out = mpu.RowParallelLinear(width, width, input_is_parallel=True)
        self.up = mpu.ColumnParallelLinear(width, 4 * width, gather_output=False)
        self.down = mpu.RowParallelLinear(4 * width, width, input_is_parallel=True)

    def forward(self, x: paddle.Tensor) -> paddle.Tensor:
        heads = self.qkv(self.norms[0](x)).reshape([0, 0, -1, 3, HEAD]).unbind(3)
        x = x + self.out(nn.functional.scaled_dot_product_attention(*heads, is_causal=True).flatten(2))
        return x + self.down(nn.functional.gelu(self.up(self.norms[1](x))))


def training(kind: str, width: int, depth: int, vocabulary: int, tokens: int) -> tuple[Callable[[], Any], int]:
    """A step of AdamW in float32 on one sequence, and the number of this rank's parameters before sharding."""
    strategy = fleet.DistributedStrategy()
    strategy.hybrid_configs = {f"{kind}_degree": dist.get_world_size()} if kind in ("mp", "pp") else {}
    fleet.init(is_collective=True, strategy=strategy)
    layers = [mpu.LayerDesc(mpu.VocabParallelEmbedding, vocabulary, width), *[mpu.LayerDesc(Block, width)] * depth]
    layers.append(mpu.LayerDesc(mpu.ColumnParallelLinear, width, vocabulary, gather_output=False))
    losses = mpu.ParallelCrossEntropy()
    model = mpu.PipelineLayer(layers, loss_fn=lambda *pair: losses(*pair).mean(), seg_method="layer:Block")
    count, clip = sum(x.spec.size for x in model.parameters()), nn.ClipGradByGlobalNorm(1.0)
    optimizer = paddle.optimizer.AdamW(parameters=model.parameters(), grad_clip=clip)
    if kind in ("dp", "mp", "pp"):
        model, optimizer = fleet.distributed_model(model), fleet.distributed_optimizer(optimizer)
    else:
        model, optimizer, _ = group_sharded_parallel(model, optimizer, kind, segment_size=width * width - 1)
    ids = paddle.randint(0, vocabulary, [1, tokens])

    def step() -> None:
        if kind == "pp":
            model.train_batch([ids, ids], optimizer)
            return
        losses(model(ids), ids).mean().backward()
        optimizer.step()
        optimizer.clear_grad()

    return step, count


def show_memory(steps: int) -> None:
    kind = "p_g_os" if dist.get_world_size() > 1 else "dp"
    step, count = training(kind, width=1024, depth=19, vocabulary=32000, tokens=16)
    for number in range(1, steps + 1):
        step()
        peaks = fleet.util.all_gather(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
        fleet.util.print_on_rank(f"{count:,} parameters, after step {number}: peaks of {peaks} MiB", 0)


def show_traffic() -> None:
    moved: collections.Counter[str] = collections.Counter()

    def count(name: str, size: Callable[..., int]) -> None:
        def counted(method: Callable[..., Any], team: Team, *args: Any, **kwargs: Any) -> Any:
            moved.update({name: size(*args), "calls": 1} if team.size > 1 else {})
            return method(team, *args, **kwargs)

        setattr(Team, name, functools.partialmethod(functools.partial(counted, getattr(Team, name))))

    count("reduce", lambda array, *_: array.nbytes)
    count("broadcast", lambda array, *_: array.nbytes)
    count("deliver", lambda sends, _: sum(array.nbytes for array in sends.values()))
    count("send_object", lambda thing, *_: len(pickle.dumps(thing, 5)))
    for kind in ("dp", "os", "os_g", "p_g_os", "mp", "pp"):
        step, parameters = training(kind, width=128, depth=4, vocabulary=512, tokens=64)
        moved.clear()
        step()
        busiest = max(fleet.util.all_gather(dict(moved)), key=lambda each: sum(each.values()))
        fleet.util.print_on_rank(f"{kind}: {4 * parameters:,} bytes of parameters; a step moves {busiest}", 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["memory", "traffic"])
    parser.add_argument("--steps", type=int, default=2, help="the optimizer's state exists from the second on")
    options = parser.parse_args()
    show_memory(options.steps) if options.what == "memory" else show_traffic()
