"""The figures of docs/performance.md that need no peer. Name the ones to measure, or none for all."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np
import psutil
from run import network_steps, seconds_a_step, shapes_of
from workloads import TRAINING, network

import paddle
from oarlock.backends.cpu import plan, pool
from oarlock.core import memory
from paddle import static


def training_step(mode: str, name: str) -> Callable[[], Any]:
    name, _, sizes = name.partition("@")
    shape = shapes_of(sizes)[0] if sizes else TRAINING[name]
    return network_steps(paddle, mode, name, True, len(shape))(
        np.random.default_rng(0).standard_normal(shape, "float32")
    )


def median_of(step: Callable[[], Any], count: int = 40) -> float:
    times = []
    for _ in range(count + 3):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return statistics.median(times[3:])


def in_new_process(name: str, **variables: str) -> str:
    return subprocess.check_output([sys.executable, __file__, name], env=os.environ | variables, text=True).strip()


def _share_in_kernels() -> None:
    """Times the native calls themselves: the profiler would cut a graph's call into many, and add its own work."""
    drive, inside = pool.driver(), []

    def timed(*arguments: Any) -> int:
        start, result = time.perf_counter(), drive(*arguments)
        inside.append(time.perf_counter() - start)
        return result

    with mock.patch.object(pool, "driver", lambda: timed):
        step = training_step(os.environ["MODE"], "resnet")
        median_of(step, 1)
    inside.clear()
    start, cpu = time.perf_counter(), time.process_time()
    median, wall = median_of(step, 100), time.perf_counter() - start
    print(f"{median * 1e3:.1f} ms, {sum(inside) / wall:.0%} in kernels, {(time.process_time() - cpu) / wall:.2f} cores")


def profile() -> None:
    for mode in ("eager", "lazy", "whole"):
        print(f"resnet, {mode}: {in_new_process('_share_in_kernels', MODE=mode)}")


def _first_steps() -> None:
    step, times = training_step("lazy", "resnet"), []
    for _ in range(2):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    print(f"first step {times[0]:.2f} s, second {times[1]:.2f} s")


def start() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for cache in ("empty", "full"):
            print(f"resnet with the kernel cache {cache}: {in_new_process('_first_steps', OARLOCK_CACHE_DIR=folder)}")


def level() -> None:
    step, sizes = training_step("lazy", "resnet"), []
    for count in range(1, 1001):
        step()
        sizes += [psutil.Process().memory_info().rss >> 20] * (count in (10, 100, 1000))
    print(f"resnet's process after 10, 100 and 1,000 steps: {sizes} MB")


def _peak_and_time() -> None:
    step, peaks = training_step("whole", os.environ["NETWORK"]), []
    seconds = median_of(step, 20)
    with plan.observed(lambda *_: peaks.append(memory.usage()[0])):
        step()
    print((max(peaks) + sum(map(len, plan._arenas))) / 2**20, seconds * 1e3)


def compare_costs(title: str, before: dict[str, str], after: dict[str, str], rounds: int = 5) -> None:
    """The peak of the tensors' memory and a step's time under two settings, taken in turns."""
    runs = [[in_new_process("_peak_and_time", **each).split() for each in (before, after)] for _ in range(rounds)]
    (size, took), (new_size, now_took) = np.median(np.array(runs, float), 0)
    sizes = f"{size:.0f} to {new_size:.0f} MB ({new_size / size:.2f}x)"
    print(f"{title}: {sizes}, {took:.1f} to {now_took:.1f} ms ({now_took / took:.2f}x)")


def recompute() -> None:
    for name in ("mobile", "transformer"):
        off, on = ({"NETWORK": name, "FLAGS_enable_auto_recompute": flag} for flag in "01")
        compare_costs(f"{name} with recompute", off, on)


def batch() -> None:
    for name in ("cnn", "resnet", "mobile", "transformer"):
        larger = ",".join(map(str, (10 * TRAINING[name][0], *TRAINING[name][1:])))
        compare_costs(f"{name} with ten times the batch", {"NETWORK": name}, {"NETWORK": f"{name}@{larger}"}, 3)


def executor() -> None:
    compiled, shape = seconds_a_step("train:resnet", "oarlock", "whole", 2), TRAINING["resnet"]
    paddle.enable_static()
    logits = network("resnet", paddle)(static.data("x", shape))
    loss = paddle.nn.functional.cross_entropy(logits, static.data("y", shape[:1], "int64"))
    paddle.optimizer.Adam(1e-5).minimize(loss)
    runner, random = static.Executor(), np.random.default_rng(0)
    runner.run(static.default_startup_program())
    feed = {"x": random.standard_normal(shape, "float32"), "y": random.integers(0, 10, shape[0])}
    seconds = median_of(lambda: runner.run(feed=feed, fetch_list=[loss]), 100)
    print(f"resnet through an Executor: {seconds * 1e3:.1f} ms; through to_static {compiled * 1e3:.1f} ms")
    paddle.disable_static()


def _long_program() -> None:
    paddle.enable_static()
    for operators in (8, int(os.environ["OPERATORS"])):  # the short one loads the modules and the kernels
        with static.program_guard(static.Program(), static.Program()):
            start, runner = time.perf_counter(), static.Executor()
            x = y = static.data("x", [None, 64])
            weight = static.create_parameter([64, 64], "float32")
            for _ in range(operators // 4):
                y = paddle.tanh(y @ weight * 0.5 + x)
            runner.run(static.default_startup_program())
            runner.run(feed={"x": np.ones((64, 64), "float32")}, fetch_list=[y])
    print(time.perf_counter() - start)


def long_program() -> None:
    short, long = (
        min(float(in_new_process("_long_program", OPERATORS=n)) for _ in range(3)) for n in ("1000", "10000")
    )
    print(f"building and running 1,000 operators: {short:.3f} s; 10,000: {long:.3f} s, {long / short:.1f} times that")


if __name__ == "__main__":
    figures = [profile, start, level, recompute, batch, executor, long_program]
    parts = [_share_in_kernels, _first_steps, _peak_and_time, _long_program]
    by_name = {each.__name__: each for each in figures + parts}
    paddle.base.core.set_num_threads(2)
    for figure in [by_name[name] for name in sys.argv[1:]] or figures:
        figure()
