"""Training speed of several ranks beside that of one, each with one thread and a batch of its own.

    python benchmarks/scaling.py [--ranks 2] [--network resnet] [--mode eager|lazy|whole]

It needs an idle core for each rank. The last column has the same ranks not communicating: the machine's own limit.
"""

import argparse
import contextlib
import os
import statistics
import time

import numpy as np
from workloads import TRAINING, network


def step_seconds(name: str, mode: str, seconds: float) -> tuple[float, float]:
    """In a rank: the median time of a step with the gradients averaged, and without."""
    import paddle
    import paddle.distributed as dist

    random, shape = np.random.default_rng(dist.get_rank()), TRAINING[name]
    x, y = paddle.tensor(random.standard_normal(shape, "float32")), paddle.tensor(random.integers(0, 10, shape[0]))
    net = network(name, paddle)
    net = paddle.DataParallel(net if mode == "eager" else paddle.jit.to_static(net, full_graph=mode == "whole"))
    optimizer = paddle.optimizer.Adam(1e-5, parameters=net.parameters())

    def median(steps: int, communicates: bool) -> float:
        times = []
        dist.barrier()
        for _ in range(steps):
            started = time.perf_counter()
            with contextlib.nullcontext() if communicates else net.no_sync():
                paddle.nn.functional.cross_entropy(net(x), y).backward()
            optimizer.step()
            optimizer.clear_grad()
            times.append(time.perf_counter() - started)
        slowest = paddle.to_tensor(statistics.median(times))
        dist.all_reduce(slowest, dist.ReduceOp.MAX)
        return slowest.item()

    steps = max(10, int(seconds / median(9, True)))
    return median(steps, True), median(steps, False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--network", choices=TRAINING, default="resnet")
    parser.add_argument("--mode", choices=("eager", "lazy", "whole"), action="append")
    parser.add_argument("--seconds", type=float, default=2, help="of each measurement")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    from paddle.distributed import spawn

    batch = TRAINING[options.network][0]
    print(f"| mode | 1 rank, images/s | {options.ranks} ranks, images/s | ratio | ratio without communication |")
    print("| --- " * 5 + "|")
    for mode in options.mode or ("eager", "lazy"):
        jobs = [spawn(step_seconds, (options.network, mode, options.seconds), n) for n in (1, options.ranks)]
        (one, _), (together, apart) = [job.return_queues[0].get() for job in jobs]
        speeds = f"{batch / one:.0f} | {batch * options.ranks / together:.0f}"
        print(f"| {mode} | {speeds} | {options.ranks * one / together:.2f} | {options.ranks * one / apart:.2f} |")


if __name__ == "__main__":
    main()
