"""The thread pool, the allocator, the disk cache and the settings."""

import os
import subprocess
import sys
import time
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from cpu_harness import compiled, floats
from systems import not_on_windows

from oarlock import ops, system
from oarlock.backends.cpu import isa, threads
from oarlock.compiler import cache
from oarlock.core import memory

PROGRAM = """
import os, sys
import numpy as np
from cpu_harness import compiled
from oarlock.backends.cpu.codegen.jit import statistics
x = np.arange(200000, dtype=np.float32)
launch = compiled(lambda x: x + x, x)
assert (launch(x)[0] == 2 * x).all()
"""


def python(code, **environment):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "2", **environment}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=120)


def compilations(folder):
    finished = python(PROGRAM + "print(statistics.compiled)", OARLOCK_CACHE_DIR=str(folder))
    assert finished.returncode == 0, finished.stderr
    return int(finished.stdout)


@pytest.fixture
def thread_count():
    before = threads.get_num_threads()
    yield threads.set_num_threads
    threads.set_num_threads(before)


def softmax_sum(x):
    weights = ops.exp(x - ops.reduce_max(x, 1, True))
    return ops.reduce_sum(weights / ops.reduce_sum(weights, 1, True), 0)


def test_one_thread_count_gives_the_same_bits(thread_count):
    x = floats(np.random.default_rng(0), 700, 300)
    launch = compiled(softmax_sum, x)
    for count in (1, 3, 64, 2):
        thread_count(count)
        first = launch(x)[0]
        np.testing.assert_allclose(first.sum(), 700, rtol=1e-5)
        for pause in [0] * 20 + [0.02, 0]:  # long enough for the workers to fall asleep
            time.sleep(pause)
            np.testing.assert_array_equal(launch(x)[0], first)


@pytest.mark.parametrize("count", [4, 9])
def test_callers_split_the_pool_into_teams(thread_count, count):
    """Each thread of a team has scratch of its own, which a thread of another team would spoil."""
    thread_count(count)
    inputs = [floats(np.random.default_rng(seed), 1, 24, 64, 16) for seed in range(3)]
    launch = compiled(lambda x: ops.attention(x, x, x, scale=0.25)[0], inputs[0])
    expected = [launch(x)[0] for x in inputs]

    def call(number):
        with threads.limited([None, 2, 3, 1][number % 4]):
            return launch(inputs[number % 3])[0]

    with ThreadPoolExecutor(3) as executor:
        np.testing.assert_array_equal(list(executor.map(call, range(90))), expected * 30)


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 4),
        ({"/proc/self/cgroup": "0::/a/b", "/sys/fs/cgroup/a/cpu.max": "250000 100000"}, 3),
        ({"/proc/self/cgroup": "0::/a/b", "/sys/fs/cgroup/a/b/cpu.max": "max 100000"}, 4),
        ({"/proc/self/cgroup": "0::/", "/sys/fs/cgroup/cpu.max": "50000 100000"}, 1),
        (
            {"/proc/self/cgroup": "5:memory:/x\n4:cpu,cpuacct:/a/b\n0::/"}
            | {f"/sys/fs/cgroup/cpu/a/cpu.cfs_{name}_us": n for name, n in [("quota", "2000"), ("period", "1000")]},
            2,
        ),
    ],
)
def test_cores_are_physical_and_within_nested_quotas(monkeypatch, files, cores):
    pairs = {f"/sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list": f"{n % 4},{n % 4 + 4}" for n in range(8)}
    monkeypatch.setattr(system.processor, "_system_text", lambda path: (files | pairs).get(path, ""))
    monkeypatch.setattr(system.processor, "sys", types.SimpleNamespace(platform="linux"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    assert system.usable_cores() == cores
    assert system.usable_cores(logical=True) == (8 if cores == 4 else cores)


@pytest.mark.skipif(os.name != "posix", reason="Windows has access lists in the place of modes")
@pytest.mark.parametrize("fault", ["file", "folder", "owner"])
def test_an_entry_that_another_user_could_write_is_not_read(tmp_path, monkeypatch, fault):
    monkeypatch.setenv("OARLOCK_CACHE_DIR", str(tmp_path))
    cache.write("key", b"code")
    (entry,) = cache.entries()
    assert cache.read("key").tobytes() == b"code" and not entry.stat().st_mode & 0o077
    if fault != "owner":
        (entry if fault == "file" else entry.parent).chmod(0o777)
    elif os.geteuid():
        monkeypatch.setattr(os, "geteuid", lambda: entry.stat().st_uid + 1)
    else:
        os.chown(entry, 4321, -1)
    assert cache.read("key") is None


def test_python_threads_share_a_plan(thread_count):
    thread_count(2)
    inputs = [floats(np.random.default_rng(seed), 300, 300) for seed in range(4)]
    launch = compiled(softmax_sum, inputs[0])
    expected = [launch(x)[0] for x in inputs]
    with ThreadPoolExecutor(4) as executor:
        results = list(executor.map(lambda x: launch(x)[0], inputs * 50))
    np.testing.assert_array_equal(results, expected * 50)


@not_on_windows("has no fork")
def test_a_forked_child_runs_and_compiles():
    child = """
if os.fork() == 0:
    os._exit(0 if (launch(x)[0] == 2 * x).all() and (compiled(lambda x: x - x, x)(x)[0] == 0).all() else 1)
sys.exit(os.wait()[1] != 0 or (launch(x)[0] != 2 * x).any().item())
"""
    finished = python(PROGRAM + child)
    assert finished.returncode == 0, finished.stderr


def test_a_damaged_cache_costs_a_compilation(tmp_path):
    folder = tmp_path / "caché"
    assert compilations(folder) == 4
    assert compilations(folder) == 0
    first, second, third, _ = folder.glob("kernels/*")
    content = bytearray(first.read_bytes())
    second.write_bytes(content)  # intact, but another kernel's
    content[len(content) // 2] ^= 1
    first.write_bytes(content)
    third.write_bytes(b"")
    assert compilations(folder) == 3


def test_a_cache_that_cannot_be_written_is_no_error(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("OARLOCK_CACHE_DIR", str(tmp_path / "file"))
    cache.write("key", b"code")
    assert cache.read("key") is None


def test_the_cache_drops_its_oldest_kernels(tmp_path, monkeypatch):
    monkeypatch.setenv("OARLOCK_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_BYTES", 2500)
    monkeypatch.setattr(cache, "_WRITES_PER_TRIM", 1)
    for key in "abcde":
        cache.write(key, bytes(1000))
    assert len(list(cache.folder().iterdir())) == 2


def test_settings_need_no_llvm_and_obey_the_environment():
    code = """
import sys
from oarlock.core import memory
from oarlock.backends.cpu import backend, isa, threads
print(threads.get_num_threads(), "llvmlite" in sys.modules, isa.current().name)
"""
    lowest = isa.supported()[-1].name
    assert python(code, OMP_NUM_THREADS="5,1", OARLOCK_ISA=lowest).stdout.split() == ["5", "False", lowest]
    with pytest.raises(ValueError, match="mmx"), isa.use("mmx"):
        pass
    with pytest.raises(ValueError, match="threads"):
        threads.set_num_threads(0)


def test_a_block_returns_when_its_last_view_dies():
    array = memory.empty((333, 1001), np.float32)
    address, view = array.ctypes.data, array.T[5:].reshape(-1, 333)[::2]
    assert address % 64 == 0
    del array
    other = memory.empty((333, 1001), np.float32)
    assert other.ctypes.data != address
    del view
    assert memory.empty((1001, 333), np.int32).ctypes.data == address


def test_unused_blocks_are_bounded():
    memory.release_unused()
    for megabytes in range(1, 60):
        memory.empty((megabytes << 20,), np.uint8)
    used, spare = memory.usage()
    assert spare < 2 * used + (200 << 20)


def test_steps_of_changing_sizes_soon_stop_taking_new_memory(monkeypatch):
    def step(length):
        arrays = [memory.empty((length, width), np.float32) for width in (1024, 4096) * 4]
        for number, array in enumerate(arrays):
            array[-1] = number
        assert [array[-1, -1] for array in arrays] == list(range(8))

    monkeypatch.setattr(memory, "_size_classes", {})
    monkeypatch.setattr(memory, "_peak_bytes", 0)
    monkeypatch.setattr(memory, "_has_many_spares", False)
    for length in (200, 100, 140, 50):
        step(length)
    held = sum(memory.usage())
    for length in range(51, 200, 7):
        step(length)
    assert sum(memory.usage()) < 1.5 * held
