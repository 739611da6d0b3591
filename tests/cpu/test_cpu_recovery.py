"""Faults must not outlast their cause: interrupts, forks and one huge input."""

import gc
import os
import signal
import threading

import numpy as np
import pytest
from systems import not_on_windows
from test_cpu_runtime import python

import paddle
from oarlock.backends.cpu.plan import Plan
from oarlock.core import memory
from oarlock.runtime.pausing import collector_paused

INTERRUPTED = """
import sys, numpy as np, paddle
x = paddle.to_tensor(np.ones(5000, "float32"))

def interrupt(frame, event, argument):
    if event == "return" and frame.f_code.co_name == {name!r} and frame.f_code.co_filename.endswith({file!r}):
        raise KeyboardInterrupt

sys.setprofile(interrupt)
try:
    x * x
    sys.exit("the interrupt never came")
except KeyboardInterrupt:
    pass
assert float((x * x).sum()) == 5000
"""


@pytest.mark.parametrize("name, file", [("link", "orcjit.py"), ("<module>", "fusion.py"), ("<module>", "matmul.py")])
def test_an_interrupt_while_the_first_kernel_is_made(name, file):
    finished = python(INTERRUPTED.format(name=name, file=file))
    assert finished.returncode == 0, finished.stderr


def test_a_time_out_while_python_looks_for_each_of_our_files():
    finished = python("""
import importlib._bootstrap_external as files, os, paddle
stat, seen, ours = files._path_stat, set(), os.path.dirname(paddle.__path__[0])

def timing_out(path):
    if path.startswith((ours + "/paddle", ours + "/oarlock")) and path.endswith("__init__.py") and path not in seen:
        seen.add(path)
        raise TimeoutError
    return stat(path)

files._path_stat = timing_out
assert paddle.nn.BatchNorm1D(2)(paddle.ones([5000, 2])).shape == [5000, 2] and (seen or os.sep != "/")
""")
    assert finished.returncode == 0, finished.stderr


@not_on_windows("has no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_has_its_collector_while_another_thread_plans():
    paused, forked = threading.Event(), threading.Event()

    def plan():
        with collector_paused():
            paused.set()
            forked.wait()

    thread = threading.Thread(target=plan)
    thread.start()
    paused.wait()
    if not (child := os.fork()):
        os._exit(not gc.isenabled())
    forked.set()
    thread.join()
    assert os.waitpid(child, 0)[1] == 0


@not_on_windows("has no timer that sends signals")
def test_signals_are_seen_between_the_steps_of_one_graph():
    @paddle.jit.to_static(full_graph=True)
    def long(x, weight):
        for _ in range(100):
            x = x @ weight
        return x

    x, weight, seen = paddle.rand([512, 512]), paddle.eye(512), []

    def interrupt_the_fourth(number, frame):
        """Signals that come during one native call reach Python as one."""
        if frame.f_code is Plan.__call__.__code__:
            seen.append(number)
            if len(seen) == 4:
                raise TimeoutError

    long(x, weight)
    before = signal.signal(signal.SIGPROF, interrupt_the_fourth)
    try:
        signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
        with pytest.raises(TimeoutError):
            long(x, weight)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
    np.testing.assert_array_equal(long(x, weight).numpy(), x.numpy())


def test_a_large_arena_goes_once_only_small_plans_use_it():
    memory.release_unused()
    memory.free_arenas.append(memory.take_arena(200 << 20))
    for _ in range(2):
        memory.free_arenas.append(memory.take_arena(1000))
        memory.sweep()
    assert sum(arena.nbytes for arena in memory.free_arenas) < 1 << 20


def test_spare_blocks_go_without_being_asked():
    finished = python("""
import time
from oarlock.core import memory
memory._SWEEP_SECONDS = 0.01
blocks = [memory.empty((50 << 20,), "u1") for _ in range(8)]
del blocks
while memory.usage()[1] > 64 << 20:
    time.sleep(0.01)
""")
    assert finished.returncode == 0, finished.stderr


def test_spare_blocks_go_before_a_memory_error():
    pytest.importorskip("resource", reason="Windows has no limit on a process's address space")
    finished = python("""
import resource, paddle, psutil
paddle.ones([5000]) * 2
limit = psutil.Process().memory_info().vms + (500 << 20)
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
tensors = [paddle.ones([15_000_000]) for _ in range(5)]
del tensors
paddle.ones([60_000_000])
""")
    assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize("full_graph", [False, True])
@pytest.mark.parametrize("divide", [paddle.floor_divide, paddle.remainder, lambda x, y: 7 // y])
def test_integer_division_by_zero_raises_when_compiled(divide, full_graph):
    static, sevens = (
        paddle.jit.to_static(lambda x, y: divide(x, y - 1), full_graph=full_graph),
        paddle.full([5000], 7, "int64"),
    )
    for _ in range(3):
        np.testing.assert_array_equal(static(sevens, sevens).numpy(), divide(sevens, sevens - 1).numpy())
    with pytest.raises(ZeroDivisionError):
        static(sevens, sevens // 7).numpy()
