"""Trains a small network to tell the direction of noisy stripes, on any number of ranks, and resumes if restarted.

    python -m paddle.distributed.launch --nproc_per_node 2 examples/train_distributed.py
    mpiexec -n 2 python examples/train_distributed.py --checkpoint stripes.pdparams

This is a plain Paddle script. On several hosts, the checkpoint must be in a folder that all of them see.
"""

import argparse
import os
import time

import numpy as np

import paddle
import paddle.distributed as dist
from paddle import nn

DIRECTIONS = 8


class Stripes(paddle.io.Dataset):
    """Each image is made from its number, so all ranks have the same dataset with nothing to download."""

    def __init__(self, count):
        self.count = count

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        random, label = np.random.default_rng(index), index % DIRECTIONS
        rows, columns = np.mgrid[:16, :16]
        angle = np.pi * label / DIRECTIONS
        stripes = np.sin(rows * np.cos(angle) + columns * np.sin(angle) + random.uniform(0, 2 * np.pi))
        return (stripes + random.standard_normal((1, 16, 16))).astype("float32"), label


def build_network():
    def stage(inputs, outputs):
        return nn.Conv2D(inputs, outputs, 3, 2, 1, bias_attr=False), nn.SyncBatchNorm(outputs), nn.ReLU()

    return nn.Sequential(*stage(1, 16), *stage(16, 32), nn.Flatten(), nn.Linear(32 * 4 * 4, DIRECTIONS))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--samples", type=int, default=4096)
    parser.add_argument("--batch-size", type=int, default=32, help="on each rank")
    parser.add_argument("--checkpoint", help="a file to resume from, and to save to after each epoch")
    options = parser.parse_args()

    dist.init_parallel_env()
    paddle.seed(0)
    network = paddle.DataParallel(build_network())
    optimizer = paddle.optimizer.Adam(3e-3, parameters=network.parameters())
    data = Stripes(options.samples)
    sampler = paddle.io.DistributedBatchSampler(data, options.batch_size, shuffle=True)
    loader = paddle.io.DataLoader(data, batch_sampler=sampler, num_workers=1)

    done = 0
    if options.checkpoint and os.path.exists(options.checkpoint):
        state = paddle.load(options.checkpoint)
        network.set_state_dict(state["network"])
        optimizer.set_state_dict(state["optimizer"])
        done = state["epochs"]

    for epoch in range(done, options.epochs):
        sampler.set_epoch(epoch)
        started, totals = time.perf_counter(), paddle.zeros([3])
        for images, labels in loader:
            scores = network(images)
            loss = nn.functional.cross_entropy(scores, labels)
            loss.backward()
            optimizer.step()
            optimizer.clear_grad()
            right = (scores.argmax(1) == labels).sum().item()
            totals += paddle.to_tensor([loss.item() * len(labels), right, len(labels)])
        dist.all_reduce(totals)
        if dist.get_rank() == 0:
            loss, right, count = totals.tolist()
            pace = f"{count / (time.perf_counter() - started):.0f} images/s on {dist.get_world_size()} ranks"
            print(f"epoch {epoch + 1}: loss {loss / count:.4f}, accuracy {right / count:.1%}, {pace}", flush=True)
            if options.checkpoint:  # one file, which is replaced whole or not at all
                state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "epochs": epoch + 1}
                paddle.save(state, options.checkpoint)


if __name__ == "__main__":
    main()
