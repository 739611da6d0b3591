"""Training speed of several ranks beside that of one, each with one thread and a batch of its own.

    python benchmarks/scaling.py [--ranks 2] [--network resnet] [--mode eager|lazy|whole]

It needs an idle core for each rank. In the last column the ranks only wait for each other: the machine's own limit.
"""

import argparse
import contextlib
import itertools
import os
import statistics
import time
from collections.abc import Callable

import numpy as np
from workloads import TRAINING, network

_STEPS_IN_A_TURN = 8


def step_seconds(name: str, mode: str, turns: int) -> list[float]:
    """In a rank: the median time of a step while the others rest, with gradients averaged, and with a barrier."""
    import paddle
    import paddle.distributed as dist

    random, shape = np.random.default_rng(dist.get_rank()), TRAINING[name]
    x, y = paddle.tensor(random.standard_normal(shape, "float32")), paddle.tensor(random.integers(0, 10, shape[0]))
    net = network(name, paddle)
    net = paddle.DataParallel(net if mode == "eager" else paddle.jit.to_static(net, full_graph=mode == "whole"))
    optimizer = paddle.optimizer.Adam(1e-5, parameters=net.parameters())

    def timed_steps(communicates: bool, after_backward: Callable[[], object] = lambda: None) -> list[float]:
        times = []
        for _ in range(_STEPS_IN_A_TURN):
            started = time.perf_counter()
            with contextlib.nullcontext() if communicates else net.no_sync():
                paddle.nn.functional.cross_entropy(net(x), y).backward()
            after_backward()
            optimizer.step()
            optimizer.clear_grad()
            times.append(time.perf_counter() - started)
        return times

    timed_steps(True)
    alone, together, apart = times = [], [], []
    for turn in range(turns):  # in turns, since a machine's speed drifts
        dist.barrier()
        alone += timed_steps(False) if turn % dist.get_world_size() == dist.get_rank() else []
        dist.barrier()
        together += timed_steps(True)
        apart += timed_steps(False, dist.barrier)
    everyone: list[list[list[float]]] = []
    dist.all_gather_object(everyone, times)
    return [statistics.median(itertools.chain(*kind)) for kind in zip(*everyone)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--network", choices=TRAINING, default="resnet")
    parser.add_argument("--mode", choices=("eager", "lazy", "whole"), action="append")
    parser.add_argument("--turns", type=int, default=20, help="of each measurement")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    from paddle.distributed import spawn

    batch = TRAINING[options.network][0]
    print(f"| mode | 1 rank, images/s | {options.ranks} ranks, images/s | ratio | ratio with only a barrier |")
    print("| --- " * 5 + "|")
    for mode in options.mode or ("eager", "lazy"):
        job = spawn(step_seconds, (options.network, mode, options.turns), options.ranks)
        one, together, apart = job.return_queues[0].get()
        speeds = f"{batch / one:.0f} | {batch * options.ranks / together:.0f}"
        print(f"| {mode} | {speeds} | {options.ranks * one / together:.2f} | {options.ranks * one / apart:.2f} |")


if __name__ == "__main__":
    main()
