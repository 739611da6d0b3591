"""Kill saves and loaders at random moments, and check that nothing is lost, hangs or is left behind.

    python scripts/faults.py [--saves 1000] [--loaders 200] [--seed 0]

It needs Linux, and signals only processes that it started.
"""

from __future__ import annotations

import argparse
import collections
import contextlib
import itertools
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

import paddle
import paddle.io

FORK = multiprocessing.get_context("fork")
PATIENCE = 10.0  # seconds, after which a wait counts as a hang
WORKERS = 2


class Fault(Exception):
    pass


def state_of(step: int) -> dict[str, paddle.Tensor]:
    return {f"layer{layer}": paddle.to_tensor(np.full(100_000, step, "int32")) for layer in range(8)}


def save_for_ever(path: Path, first: int, finished: Connection) -> None:
    for step in itertools.count(first):
        paddle.save(state_of(step), path)
        finished.send(step)


def kill_saves(count: int, chance: random.Random) -> dict[str, int]:
    """After each kill the file holds, whole, the last save that returned or the one after it."""
    outcomes: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        path, step = Path(folder, "net.pdparams"), 0
        for _ in range(count):
            reports, finished = FORK.Pipe(duplex=False)
            saver = FORK.Process(target=save_for_ever, args=(path, step + 1, finished))
            saver.start()
            finished.close()
            try:
                reports.recv()
                start, last = time.monotonic(), reports.recv()
                time.sleep(chance.uniform(0, 1.5 * (time.monotonic() - start)))  # anywhere within the next save or two
            finally:
                saver.kill()
                saver.join()
            with reports, contextlib.suppress(EOFError):
                while True:
                    last = reports.recv()
            state = paddle.load(path, return_numpy=True)
            step = int(state["layer0"][0])
            whole = len(state) == 8 and all(np.array_equal(part, np.full(100_000, step)) for part in state.values())
            if not whole or step not in (last, last + 1):
                raise Fault(f"save {last} had returned, but the file holds save {step} or a mixture")
            outcomes["old file" if step == last else "new file"] += 1
        outcomes["stray files"] = len(os.listdir(folder)) - 1
    return dict(outcomes)


class Stamped(paddle.io.Dataset):
    def __len__(self) -> int:
        return 20_000

    def __getitem__(self, index: int) -> tuple[np.ndarray, int]:
        return np.full(50_000, index, "int32"), os.getpid()


def train_for_ever(report: Connection, shared: bool, persistent: bool) -> None:
    loader = paddle.io.DataLoader(
        Stamped(), batch_size=4, num_workers=WORKERS, use_shared_memory=shared, persistent_workers=persistent
    )
    workers = []
    try:
        for number, (rows, pids) in enumerate(loader):
            if (rows.numpy() != np.arange(4 * number, 4 * number + 4)[:, None]).any():
                raise Fault(f"batch {number} is wrong")
            workers.append(int(pids.numpy()[0]))
            if len(workers) == WORKERS:
                report.send(workers)
        report.send("the epoch ended in silence")
    except Exception as error:
        report.send(f"{type(error).__name__}: {error}")


def running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise Fault(f"waited {PATIENCE} s for {what}")
        time.sleep(0.005)


def kill_one_loader(kill_parent: bool, chance: random.Random) -> float:
    """Return the seconds from the kill until every process is gone."""
    reports, report = FORK.Pipe(duplex=False)
    parent = FORK.Process(target=train_for_ever, args=(report, chance.random() < 0.7, chance.random() < 0.5))
    parent.start()
    report.close()
    try:
        wait_until(reports.poll, "the first batches")
        workers = reports.recv()
        time.sleep(chance.uniform(0, 0.05))
        victim, start = chance.choice(workers), time.monotonic()
        if kill_parent:
            parent.kill()
        else:
            os.kill(victim, signal.SIGKILL)
            wait_until(reports.poll, "the loop to notice")
            if f"(pid {victim}) was killed by SIGKILL" not in (message := reports.recv()):
                raise Fault(f"the error doesn't name worker {victim} and the cause: {message}")
        wait_until(lambda: not parent.is_alive() and not any(map(running, workers)), "the processes to end")
        return time.monotonic() - start
    finally:
        parent.kill()
        parent.join()
        reports.close()


def shared_megabytes() -> float:
    return (
        next(int(line.split()[1]) for line in Path("/proc/meminfo").read_text().splitlines() if "Shmem:" in line) / 1024
    )


def kill_loaders(count: int, chance: random.Random) -> dict[str, float]:
    """Kill a worker or the parent, in turn."""
    files, before = set(os.listdir("/dev/shm")), shared_megabytes()
    slowest = max((kill_one_loader(round_ % 2 == 1, chance) for round_ in range(count)), default=0.0)
    # These two are the whole machine's, so they are reported and not judged.
    return {
        "slowest end (s)": round(slowest, 2),
        "new files in /dev/shm": len(set(os.listdir("/dev/shm")) - files),
        "change in shared memory (MB)": round(shared_megabytes() - before, 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--saves", type=int, default=1000, help="how many saves to kill")
    parser.add_argument("--loaders", type=int, default=200, help="how many workers or parents to kill")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    try:
        print(f"{arguments.saves} kills of a save, none lost:", kill_saves(arguments.saves, chance), flush=True)
        print(
            f"{arguments.loaders} kills of a loader, no hang or process left:", kill_loaders(arguments.loaders, chance)
        )
    except Fault as fault:
        sys.exit(f"FAULT: {fault}")


if __name__ == "__main__":
    main()
