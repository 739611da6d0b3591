"""Times a model as a server runs it: with several client threads, and at a low rate of requests.

serving.py PATH@1,3,48,64
"""

import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from run import inference_steps, shapes_of

import paddle
import paddle.inference

CORES, CLIENTS, SECONDS, RATE = 2, 4, 2, 50


def client(model: str, threads: int) -> Callable[[], Any]:
    stem, _, sizes = model.rpartition("@")
    request = inference_steps(paddle, "plain", stem, threads)(np.ones(shapes_of(sizes)[0], "float32"))
    request()
    return request


def requests_a_second(request: Callable[[], Any]) -> float:
    start, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < SECONDS:
        request()
        count += 1
    return count / elapsed


def in_processes(model: str) -> float:
    command, pipes = [sys.executable, __file__, model, "alone"], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes: list[Any] = [subprocess.Popen(command, **pipes) for _ in range(CORES)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
    return sum(float(process.stdout.read()) for process in processes)


def processor_seconds(request: Callable[[], Any]) -> float:
    """For each request, when they come at `RATE`."""
    start, used = time.perf_counter(), time.process_time()
    for number in range(1, SECONDS * RATE + 1):
        request()
        time.sleep(max(start + number / RATE - time.perf_counter(), 0))
    return (time.process_time() - used) / (SECONDS * RATE)


if __name__ == "__main__":
    model, *alone = sys.argv[1:]
    if alone:
        request = client(model, 1)
        print("ready", flush=True)
        sys.stdin.read()
        sys.exit(print(requests_a_second(request)))
    one, clients = client(model, 1), [client(model, CORES)]
    with ThreadPoolExecutor(CLIENTS) as executor:
        shared = sum(executor.map(requests_a_second, clients * CLIENTS))
    print(f"requests a second: {CLIENTS} threads {shared:.0f}, {CORES} one-thread processes {in_processes(model):.0f}")
    times = [processor_seconds(request) * 1e3 for request in (one, clients[0])]
    print(f"processor time at {RATE} a second: one thread {times[0]:.2f} ms, {CORES} threads {times[1]:.2f} ms")
