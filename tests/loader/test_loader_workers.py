"""Worker processes, their shared memory, and their failures."""

import gc
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from systems import WINDOWS, not_on_windows

import paddle
from oarlock.loader import handover, memory, worker_pool
from paddle.io import DataLoader, Dataset, IterableDataset, get_worker_info

WIDE = memory.SMALLEST_SHARED  # elements, so that even one row of bytes goes through shared memory
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Windows and macOS have no /proc")


class Made(Dataset):
    def __init__(self, length, make=int):
        self.length, self.make = length, make

    def __len__(self):
        return self.length

    def __getitem__(self, index):
        return self.make(index)


def row(index):
    return np.full(WIDE, index, "int32")


def values(loader):
    return [batch.tolist() for batch in loader]


@pytest.fixture(autouse=True)
def no_worker_outlives_its_test():
    yield
    gc.collect()
    assert not [child for child in multiprocessing.active_children() if "DataLoader" in child.name]


def run_script(tmp_path, text, *arguments):
    (tmp_path / "script.py").write_text(text)
    command = [sys.executable, "script.py", *arguments]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("collate_fn", [None, np.stack])
def test_workers_give_what_the_loop_alone_gives(shared, collate_fn):
    def growing(index):  # later batches outgrow their segments, and one sample in each widens the dtype
        return np.full((index // 3 * 2000, 3), index, "float32" if index % 3 else "int8").T

    options = {"batch_size": 3, "collate_fn": collate_fn, "use_shared_memory": shared}
    loader = DataLoader(Made(80, growing), num_workers=2, **options)
    kept = list(loader) + list(loader)
    for found, expected in zip(kept, 2 * list(DataLoader(Made(80, growing), **options)), strict=True):
        np.testing.assert_array_equal(found.numpy(), expected.numpy(), strict=True)


def test_every_kind_of_field_crosses_the_process_boundary():
    def sample(index):
        half = paddle.to_tensor(np.full(WIDE, index, "float32")).astype("bfloat16")
        return {"half": half, "swapped": row(index).astype(">i4"), "words": np.array(["é"] * WIDE), "name": str(index)}

    (batch,) = DataLoader(Made(2, sample), batch_size=2, num_workers=1)
    assert batch["half"].dtype == paddle.bfloat16
    assert batch["half"].array()[:, -1].tolist() == batch["swapped"].array()[:, -1].tolist() == [0, 1]
    assert (batch["words"][1, -1], batch["name"]) == ("é", ["0", "1"])


def test_a_view_keeps_its_batch_and_the_rest_is_reused():
    loader = DataLoader(Made(60, row), num_workers=2)
    addresses, kept = set(), []
    for number, batch in enumerate(loader):
        addresses.add(batch.array().ctypes.data)
        if number in (3, 20):
            kept.append(batch.array()[0, 5:7])
    del batch, loader
    assert [view.tolist() for view in kept] == [[3, 3], [20, 20]]
    assert len(addresses) <= 2 * 2 + 2 + len(kept)


def test_memory_is_reused_from_epoch_to_epoch():
    loader = DataLoader(Made(9, row), num_workers=1)
    epochs = [{batch.array().base.base.obj for batch in loader} for _ in range(3)]  # the mappings behind the batches
    assert epochs[1] == epochs[2] == epochs[0]


def test_a_batch_that_a_later_worker_inherited_is_not_overwritten():
    first = DataLoader(Made(30, row), num_workers=1)
    held = [next(iter(first))]
    second = DataLoader(Made(1, lambda _: int(held[0].array().max())), num_workers=1, persistent_workers=True)
    assert values(second) == [[0]]
    held.clear()
    assert sum(1 for _ in first) == 30
    assert values(second) == [[0]]


@not_on_windows("has no limit on the size of files")
def test_without_room_for_shared_memory_batches_travel_in_messages():
    def limit_files(_worker):
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    loader = DataLoader(Made(3, row), num_workers=1, worker_init_fn=limit_files)
    assert [batch.array()[0, -1] for batch in loader] == [0, 1, 2]


@linux_only
def test_descriptors_are_level_over_epochs_and_bounded_for_kept_batches():
    def descriptors():
        return len(os.listdir("/proc/self/fd"))

    loader, before, counts = DataLoader(Made(100, row), num_workers=2), descriptors(), []
    for _ in range(4):
        assert sum(1 for _ in loader) == 100
        counts.append(descriptors())
    assert len(set(counts)) == 1
    kept = list(loader)
    assert descriptors() - before <= 2 * (memory.MOST_VIEWED + 6)
    del kept, loader
    assert descriptors() <= before


def test_large_requests_and_replies_do_not_deadlock():
    loader = DataLoader(Made(600_000), batch_size=150_000, num_workers=1, use_shared_memory=False)
    np.testing.assert_array_equal(np.concatenate([batch.numpy() for batch in loader]), np.arange(600_000))


def test_reading_ahead_is_bounded():
    made = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn").Value("i", 0)

    def count(index):
        with made.get_lock():
            made.value += 1
        return index

    for taken, _ in enumerate(DataLoader(Made(40, count), num_workers=2, prefetch_factor=3), 1):
        time.sleep(0.002)
        assert made.value <= taken + 6


def test_uneven_streams_and_overlapping_epochs():
    class Uneven(IterableDataset):
        def __iter__(self):
            return iter(range(4 * get_worker_info().id))

    loader = DataLoader(Uneven(), batch_size=3, num_workers=3, persistent_workers=True)
    next(iter(loader))
    expected = [[0, 1, 2], [0, 1, 2], [3], [3, 4, 5], [6, 7]]
    assert values(loader) == expected
    assert [(one.tolist(), other.tolist()) for one, other in zip(loader, loader)] == list(zip(expected, expected))


@pytest.mark.parametrize("persistent", [False, True])
def test_each_worker_and_epoch_has_its_own_repeatable_draws(persistent):
    def draw(_index):
        return np.array([random.random(), np.random.rand(), get_worker_info().seed, paddle.rand([1], "float64").item()])

    def two_epochs():
        paddle.seed(4)
        loader = DataLoader(Made(2, draw), num_workers=2, persistent_workers=persistent)
        return values(loader) + values(loader)

    first = two_epochs()
    assert first == two_epochs()
    assert len(np.unique(first)) == 16


@pytest.mark.parametrize("workers", [0, 2])
def test_exceptions_keep_type_message_and_place(workers):
    class BadScan(Exception):  # local, with its own arguments and a member that can't be pickled
        def __init__(self, number, page):
            super().__init__(f"scan {number} page {page}")
            self.number, self.guard = number, threading.Lock()

    def read_scan(index):
        if index == 3:
            raise BadScan(index, 9)
        return index

    batches = iter(DataLoader(Made(9, read_scan), num_workers=workers))
    assert [next(batches).item() for _ in range(3)] == [0, 1, 2]
    with pytest.raises(BadScan) as caught:
        next(batches)
    assert (str(caught.value), caught.value.number) == ("scan 3 page 9", 3)
    assert not workers or caught.match("(?s)worker 1 .*in read_scan")
    with pytest.raises(RuntimeError, match="already failed with BadScan"):
        next(batches)


TERMINATED = "exited with status 15" if WINDOWS else "killed by SIGTERM"


def stop(_index):
    time.sleep(60) if WINDOWS else signal.raise_signal(signal.SIGSTOP)


def close_everything(_index):
    os.closerange(3, 256)
    time.sleep(60)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"worker_init_fn": lambda _: {}["key"]}, KeyError, "worker 0"),
        ({"collate_fn": lambda _: 1 / 0}, ZeroDivisionError, "worker 0"),
        ({"collate_fn": lambda _: next(iter([]))}, RuntimeError, "StopIteration"),
        ({"collate_fn": lambda _: threading.Lock()}, TypeError, "(?s)lock.*worker 0.*could not send"),
        ({"collate_fn": lambda _: sys.exit()}, RuntimeError, "worker 0 .* exited with status 0"),
        ({"collate_fn": lambda _: os._exit(7)}, RuntimeError, "worker 0 .* exited with status 7"),
        ({"collate_fn": lambda _: os.kill(os.getpid(), signal.SIGTERM)}, RuntimeError, f"worker 0 .* {TERMINATED}"),
        ({"collate_fn": stop, "timeout": 0.1}, TimeoutError, "worker 0"),
        ({"collate_fn": lambda _: list(DataLoader([0], num_workers=1))}, AssertionError, "daemonic"),
        pytest.param(
            {"collate_fn": close_everything},
            RuntimeError,
            "worker 0",
            marks=not_on_windows("has socket handles"),
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_failures_name_the_worker_and_the_cause(options, error, message):
    with pytest.raises(error, match=message):
        list(DataLoader(Made(4), num_workers=1, **options))


def test_a_death_is_noticed_while_another_worker_is_awaited(monkeypatch):
    monkeypatch.setattr(worker_pool, "GRACE", 0.3)
    with pytest.raises(RuntimeError, match="worker 1"):
        list(DataLoader(Made(2, lambda index: os._exit(3) if index else time.sleep(600)), num_workers=2))


def test_break_and_ctrl_c_release_the_workers(request):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))

    loader = DataLoader(Made(99), num_workers=2)
    for _ in loader:
        break
    assert not multiprocessing.active_children()
    loader = DataLoader(Made(2, lambda index: time.sleep(600 * index) or 0), num_workers=1, persistent_workers=True)
    next(batches := iter(loader))
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        next(batches)
    assert not multiprocessing.active_children()


STARTS = """
import multiprocessing, sys, numpy, paddle

class Rows(paddle.io.Dataset):
    def __init__(self):
        self.table, self.calls = numpy.arange(120_000).reshape(4, -1), multiprocessing.Value("i", 0)
    def __len__(self):
        return 4
    def __getitem__(self, index):
        self.calls.value += 1
        return self.table[index]

if __name__ == "__main__" or sys.argv[2] == "unguarded":
    multiprocessing.set_start_method(sys.argv[1], force=True)
    data = Rows()
    print([int(batch.numpy()[0, 0]) for batch in paddle.io.DataLoader(data, num_workers=1)], data.calls.value)
"""


@pytest.mark.parametrize("method", ["spawn", pytest.param("forkserver", marks=not_on_windows("has no fork"))])
def test_other_start_methods(tmp_path, method):
    done = run_script(tmp_path, STARTS, method, "guarded")
    assert (done.stdout, done.stderr) == ("[0, 30000, 60000, 90000] 4\n", "")


@pytest.mark.skipif(handover.BY_VALUE, reason="on Windows and macOS a worker does not run the script again")
def test_a_worker_that_dies_as_it_starts_is_an_error(tmp_path):
    assert "exited with status 1 before the epoch ended" in run_script(tmp_path, STARTS, "spawn", "unguarded").stderr


UNGUARDED = """
import dataclasses, multiprocessing, threading, paddle
from oarlock.loader import handover

handover.BY_VALUE = True  # as on Windows and macOS
multiprocessing.set_start_method("spawn")
paddle.set_default_dtype("float64")
calls = multiprocessing.Value("i", 0)
print("started")

@dataclasses.dataclass
class Batch:
    worker: int | None
    dtype: str

class Missing(Exception):
    pass

def collate(samples):
    calls.value += 1
    if samples == [2]:
        raise Missing
    return Batch(getattr(paddle.io.get_worker_info(), "id", None), paddle.get_default_dtype())

batches = iter(paddle.io.DataLoader([0, 1, 2], num_workers=2, collate_fn=lambda samples: collate(samples)))
assert [next(batches), next(batches)] == [Batch(0, "float64"), Batch(1, "float64")]
try:
    next(batches)
except Missing:
    print(calls.value)
print(*paddle.io.DataLoader([threading.Lock()], num_workers=1, collate_fn=collate))
"""


def test_a_script_without_a_guard_needs_no_fork(tmp_path):
    done = run_script(tmp_path, UNGUARDED)
    assert done.stdout.splitlines() == ["started", "3", "Batch(worker=None, dtype='float64')"], done.stderr
    assert "can't be pickled (cannot pickle '_thread.lock' object), so this process makes" in done.stderr


ORPHANS = """
import ctypes, os, sys, paddle

def kill_parent_and_hold_the_interpreter(_):
    print(os.getpid(), flush=True)
    os.kill(parent, 9)
    ctypes.PyDLL("kernel32").Sleep(30_000) if sys.platform == "win32" else ctypes.PyDLL(None).sleep(30)
    print("survived", flush=True)

parent = os.getpid()
list(paddle.io.DataLoader([0], num_workers=1, collate_fn=kill_parent_and_hold_the_interpreter))
"""


@pytest.mark.skipif(sys.platform == "darwin", reason="on macOS a worker ends only when native code returns")
def test_a_worker_stuck_in_native_code_dies_with_its_parent(tmp_path):
    done = run_script(tmp_path, ORPHANS)  # returns once the worker, too, has closed the output
    assert abs(done.returncode) == 9 and done.stdout.strip().isdecimal()


@linux_only
def test_fault_script():
    script = Path(__file__).parents[2] / "scripts" / "faults.py"
    done = subprocess.run(
        [sys.executable, script, "--saves=5", "--loaders=4", "--signals=3", "--jobs=0"],
        capture_output=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
