"""Rank 1 fails in the way that the argument names, while rank 0 trains or sleeps."""

import os
import signal
import sys
import time

import paddle
import paddle.distributed as dist


def fail(how):
    if how.startswith("raise"):
        raise KeyError("the fault")
    if how == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if how == "vanish":
        os._exit(0)
    sys.exit(3 if how == "exit" else 0)


def main(how):
    if how == "raise-early" and dist.get_rank() == 1:
        fail(how)
    net = paddle.DataParallel(paddle.nn.Linear(1, 1))
    for batch in paddle.io.DataLoader(paddle.io.TensorDataset([paddle.ones([9, 1])]), num_workers=1):
        net(batch[0]).backward()
        if how == "orphan":
            print("training", flush=True)
        elif dist.get_rank() == 1:
            fail(how)
        if how != "finish":
            time.sleep(600)


if __name__ == "__main__":
    dist.spawn(main, sys.argv[1:2], nprocs=2) if sys.argv[2] == "spawn" else main(sys.argv[1])
