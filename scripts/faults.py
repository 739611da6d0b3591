"""Interrupt training steps and kill saves and loaders at random moments. Nothing may be lost, hang or stay broken.

    python scripts/faults.py [--signals 500] [--saves 1000] [--loaders 200] [--jobs 100] [--seed 0]

It needs Linux and MPI, and signals only processes that it started.
"""

from __future__ import annotations

import argparse
import collections
import contextlib
import faulthandler
import gc
import itertools
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

import paddle
from oarlock.collectives import launching

FORK = multiprocessing.get_context("fork")
PATIENCE = 10.0  # seconds, after which a wait counts as a hang
WORKERS = 2


class Fault(Exception):
    pass


class Training:
    """The first steps of a tiny network, with all the imports and compilations that those set off."""

    def __init__(self, mode: str) -> None:
        self.mode = mode
        self.parts: Any = None

    def build(self) -> tuple[Any, ...]:
        nn = paddle.nn
        layers = nn.Conv2D(3, 8, 3), nn.BatchNorm2D(8), nn.ReLU(), nn.MaxPool2D(2), nn.Flatten(), nn.Linear(392, 4)
        net = nn.Sequential(*layers)
        forward = net if self.mode == "eager" else paddle.jit.to_static(net, full_graph=self.mode == "whole graph")
        return net, forward, paddle.optimizer.Momentum(0.1, 0.0, parameters=net.parameters())

    def step(self) -> list[np.ndarray]:
        """The loss, the gradients and the new weights, always from the same start."""
        net, forward, optimizer = self.parts = self.parts or self.build()
        weights = [weight for weight in net.parameters() if weight.trainable]
        with paddle.no_grad():
            for weight in weights:
                weight.set_value(waves(*weight.shape) / 4)
        optimizer.clear_grad()
        scores = forward(paddle.to_tensor(waves(4, 3, 16, 16)))
        loss = paddle.nn.functional.cross_entropy(scores, paddle.arange(4))
        loss.backward()
        gradients = [weight.grad.numpy() for weight in weights]
        optimizer.step()
        return [loss.numpy(), *gradients, *[weight.numpy() for weight in weights]]

    def first_steps(self) -> list[np.ndarray]:
        self.step()
        return self.step()  # the default mode of to_static compiles what it sees twice


def waves(*shape: int) -> np.ndarray:
    return np.sin(np.arange(np.prod(shape)) ** 1.5).astype("float32").reshape(shape)


def time_first_steps(mode: str) -> tuple[float, list[np.ndarray]]:
    start, results = time.process_time(), Training(mode).first_steps()
    return time.process_time() - start, results


def interrupt_first_steps(mode: str, number: int, delay: float, expected: list[np.ndarray], thread_first: bool) -> str:
    """Sends this process a signal after `delay` seconds of its processor time, and then goes on with its training."""
    training, kept, sent = Training(mode), [], []

    def time_out(*_: object) -> None:
        raise TimeoutError

    def send(*_: object) -> None:
        sent.append(number)
        signal.raise_signal(number)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGALRM, time_out)
    signal.signal(signal.SIGPROF, send)
    sys.unraisablehook = lambda _: None
    try:
        signal.setitimer(signal.ITIMER_PROF, delay)
        training.first_steps()
        signal.setitimer(signal.ITIMER_PROF, 0)
    except BaseException as error:
        if not sent:
            raise
        kept.append(error)  # as a notebook does, so that no clean-up can count on the frames being freed
    try:
        with ThreadPoolExecutor(1) as other:
            runs = [training.step, lambda: other.submit(training.step).result()]
            for run in runs[::-1] if thread_first else runs:
                for found, right in zip(run(), expected, strict=True):
                    np.testing.assert_allclose(found, right, rtol=1e-3, atol=1e-4)
        if not gc.isenabled():
            raise Fault("the garbage collector is off")
    except Exception as error:
        raise error from next(iter(kept), None)
    return "interrupted" if kept else "caught by a library" if sent else "too late"


def in_child(cache: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function in a fork of this process, which has imported `paddle` and done nothing with it."""

    def run() -> None:
        os.environ["OARLOCK_CACHE_DIR"] = cache
        faulthandler.dump_traceback_later(12 * PATIENCE, exit=True)
        try:
            report.send(function(*arguments))
        except Exception:
            report.send(Fault(traceback.format_exc()))

    reports, report = FORK.Pipe(duplex=False)
    child = FORK.Process(target=run)
    child.start()
    report.close()
    try:
        result = reports.recv()
    except EOFError:
        result = Fault("the process hung or crashed")
    child.join()
    reports.close()
    if isinstance(result, Fault):
        raise result
    return result


def send_signals(count: int, chance: random.Random) -> dict[str, int]:
    """After Ctrl-C or a time-out the same step gives the right numbers, on that thread and on another."""
    outcomes: collections.Counter[str] = collections.Counter()
    modes, seconds = ("eager", "default mode", "whole graph"), {}
    with tempfile.TemporaryDirectory() as warm:
        for mode in modes if count else ():
            seconds[mode, True] = in_child(tempfile.mkdtemp(dir=warm), time_first_steps, mode)[0]
            in_child(warm, time_first_steps, mode)
            seconds[mode, False] = in_child(warm, time_first_steps, mode)[0]
        expected = in_child(warm, time_first_steps, "eager")[1]
        while outcomes.total() - outcomes["too late"] < count:
            mode, is_cold = chance.choice(modes), chance.random() < 0.1
            number, delay = chance.choice([signal.SIGINT, signal.SIGALRM]), chance.uniform(1e-4, seconds[mode, is_cold])
            with tempfile.TemporaryDirectory() as cold:
                arguments = mode, number, delay, expected, chance.random() < 0.5
                try:
                    outcomes[in_child(cold if is_cold else warm, interrupt_first_steps, *arguments)] += 1
                except Fault as fault:
                    print(f"signal {outcomes.total()}, {number.name} in {mode}: {fault}", flush=True)
                    outcomes["broken"] += 1
    if outcomes["broken"]:
        raise Fault(f"some processes could not go on: {dict(outcomes)}")
    return dict(outcomes)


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
        outcomes["stray files"] = len(set(os.listdir(folder)) - {path.name})
    return dict(outcomes)


SAVING_RANK = """
import itertools, os, sys, time
import paddle, paddle.distributed as dist
rank = dist.init_parallel_env().rank
dist.all_gather_object(pids := [], os.getpid())
for step in itertools.count(int(sys.argv[2])):
    parts = {f"layer{layer}": paddle.full([10_000], step, "int32") for layer in range(8)}
    state = {key: dist.ShardedWeight(key, x, (10_000,), (20_000,), (10_000 * rank,)) for key, x in parts.items()}
    dist.save_state_dict(state, sys.argv[1])
    if rank == 0:
        os.write(1, f"saved {step} {pids[0]} {pids[1]}\\n".encode())
"""


def kill_one_job(folder: str, first: int, chance: random.Random) -> int:
    """Kills one rank of two, or both, while they save again and again. Returns the last save that returned."""
    command = [launching.find_mpiexec(), "-n", "2", sys.executable, "-c", SAVING_RANK, folder, str(first)]
    environment = launching.environment() | {"HYDRA_IFACE": "lo", "UCX_NET_DEVICES": "lo", "FI_TCP_IFACE": "lo"}
    pipes: Any = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as job:
        try:
            reports = ([*map(int, line.split()[1:])] for line in job.stdout or () if line.startswith("saved "))
            next(reports)
            start, (last, *ranks) = time.monotonic(), next(reports)
            time.sleep(chance.uniform(0, 1.5 * (time.monotonic() - start) + 0.01))
            for victim in chance.choice([ranks[:1], ranks[1:], ranks]):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(victim, signal.SIGKILL)
            wait_until(lambda: not any(map(running, ranks)), "the other rank to end")
            return max([last, *[report[0] for report in reports]])
        finally:
            job.terminate()


def kill_jobs(count: int, chance: random.Random) -> dict[str, int]:
    """After each kill the folder holds, whole, the last distributed save that returned or the one after it."""
    outcomes: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        step = 0
        for _ in range(count):
            last = kill_one_job(folder, step + 1, chance)
            state = paddle.distributed.load_merged_state_dict(folder)
            step = int(state["layer0"].numpy()[0])
            whole = len(state) == 8 and all(np.array_equal(x.numpy(), np.full(20_000, step)) for x in state.values())
            if not whole or step not in (last, last + 1):
                raise Fault(f"save {last} had returned, but the folder holds save {step} or a mixture")
            outcomes["old checkpoint" if step == last else "new checkpoint"] += 1
            outcomes["left files for the next save to remove"] += len(os.listdir(folder)) > 3
    return dict(outcomes)


class Stamped:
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
    parser.add_argument("--signals", type=int, default=500, help="how many first training steps to interrupt")
    parser.add_argument("--saves", type=int, default=1000, help="how many saves to kill")
    parser.add_argument("--loaders", type=int, default=200, help="how many workers or parents to kill")
    parser.add_argument("--jobs", type=int, default=100, help="how many distributed saves to kill")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    try:
        print(f"{arguments.signals} signals, all survived:", send_signals(arguments.signals, chance), flush=True)
        print(f"{arguments.saves} kills of a save, none lost:", kill_saves(arguments.saves, chance), flush=True)
        print(f"{arguments.jobs} kills of a job that saves, none lost:", kill_jobs(arguments.jobs, chance), flush=True)
        print(
            f"{arguments.loaders} kills of a loader, no hang or process left:", kill_loaders(arguments.loaders, chance)
        )
    except Fault as fault:
        sys.exit(f"FAULT: {fault}")


if __name__ == "__main__":
    main()
