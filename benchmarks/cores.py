"""Predicts the efficiency on many threads from one core: it times each task of each step alone, and schedules them.

    cores.py WORKLOAD ...    as for run.py: infer:PATH@1,3,640,640 or train:resnet

A step lasts until its last task ends, plus a barrier. The prediction leaves out Python's time between calls, and what
cores take from each other: memory bandwidth, the shared cache and the clock.
"""

import ctypes
import functools
import heapq
import sys
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any
from unittest import mock

import numpy as np
from run import inference_steps, network_steps, shapes_of
from workloads import TRAINING

import paddle
import paddle.inference
from oarlock.backends.cpu import plan, pool, threads

THREADS, REPEATS = (8, 16, 32), 3
BARRIER, BARRIER_PER_THREAD = 1e-6, 1e-7  # seconds; the first is what two threads take
Task = ctypes.PYFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)


def task_times(workload: str, count: int) -> tuple[list[str], list[np.ndarray]]:
    """The label of each step or group of them, and the least time of its tasks, in a plan for `count` threads."""
    kind, _, rest = workload.partition(":")
    name, _, sizes = rest.partition("@")
    shape, described, runs = shapes_of(sizes)[0] if sizes else TRAINING[name], [], [[] for _ in range(REPEATS + 1)]

    def drive(address: int, slots: Sequence[np.ndarray], *_: Any) -> int:
        """Runs the one step that an observed plan gives it."""
        function, _, _, _, tasks = (ctypes.c_int64 * (pool.HEADER + 1)).from_address(address)
        bases = (ctypes.c_int64 * (len(slots) + 1))(0, *[np.asarray(slot).ctypes.data for slot in slots])
        call, words, times = Task(function), address + 8 * pool.HEADER, [time.thread_time()]
        for task in range(tasks):
            call(words, bases, task, 0)
            times.append(time.thread_time())
        run.append(np.diff(times))
        return 0

    def observe(step: plan.Step, start: float, end: float) -> None:
        described.append(step)
        run.extend([np.array([end - start])] * step.host)

    threads.set_num_threads(count)
    with (
        mock.patch("oarlock.system.usable_cores", lambda logical=False: count),
        mock.patch.object(pool, "request", int),
    ):
        prepare = (
            inference_steps(paddle, "plain", name, count)
            if kind == "infer"
            else network_steps(paddle, "whole", name, True, len(shape))
        )
        step, run = prepare(np.random.default_rng(0).standard_normal(shape, "float32")), []
        with mock.patch.object(pool, "driver", lambda: drive), plan.observed(observe):
            step(), step()
            for run in runs:  # noqa: B007
                described.clear()
                step()
    labels, times = [], []
    for step, *each in zip(described, *runs[1:], strict=True):
        own = np.maximum(np.min(each, 0) - call_seconds(), 0)
        labels.append(f"{labels.pop()} | {step.label}" if step.joins else step.label)
        times.append(np.concatenate([times.pop(), own]) if step.joins else own)
    return labels, times


@functools.cache
def call_seconds() -> float:
    """What timing a task that does nothing gives."""
    call, times = Task(ctypes.cast(ctypes.pythonapi.Py_IsInitialized, ctypes.c_void_p).value), [time.thread_time()]
    for task in range(1000):
        call(0, 0, task, 0)
        times.append(time.thread_time())
    return float(np.median(np.diff(times)))


def step_seconds(tasks: np.ndarray, count: int) -> float:
    ends = [0.0] * count
    for seconds in tasks:
        heapq.heappush(ends, heapq.heappop(ends) + seconds)
    return max(ends) + (BARRIER + BARRIER_PER_THREAD * count) * (len(tasks) > 1)


if __name__ == "__main__":
    for workload in sys.argv[1:]:
        alone = sum(tasks.sum() for tasks in task_times(workload, 1)[1])
        print(f"{workload}: {alone * 1e3:.1f} ms of kernels on one thread")
        for count in THREADS:
            lost: Counter[str] = Counter()
            labels, steps = task_times(workload, count)
            for label, tasks in zip(labels, steps, strict=True):
                lost[f"{label}, {len(tasks)} tasks"] += step_seconds(tasks, count) - tasks.sum() / count
            work, total = sum(tasks.sum() for tasks in steps), sum(step_seconds(tasks, count) for tasks in steps)
            print(f"  {count} threads: {total * 1e3:.2f} ms, efficiency {min(alone, work) / count / total:.0%}", end="")
            print(f" (cutting the work up makes it {work / alone:.2f} times as much)")
            for label, seconds in lost.most_common(4 * (count == 16)):
                print(f"    {seconds / total:.1%} is lost in {label}")
