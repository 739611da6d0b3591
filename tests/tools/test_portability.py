"""What other systems need, as far as any system can check it. `make test-windows` runs the suite under Wine."""

import os
import runpy
import subprocess
import sys
import types

import numpy as np
import pytest

import paddle
from oarlock import system
from oarlock.backends.cpu import isa
from oarlock.backends.cpu.codegen import jit, sources
from oarlock.formats import start_cache
from oarlock.system import processor
from oarlock_cli import pyinstaller


def test_importing_paddle_loads_no_slow_library():
    slow = {"llvmlite", "google.protobuf", "PIL", "oarlock.backends.cpu"}
    program = f"import paddle, sys; print(sorted(sys.modules.keys() & {slow}))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_the_system_describes_itself():
    assert 1 <= system.usable_cores() <= system.usable_cores(logical=True) <= len(system.allowed_cores())
    assert all(4 << 10 <= size <= 4 << 30 for size in system.data_cache_sizes().values())
    assert system.peak_memory() > 10 << 20


M1 = {"physicalcpu": 8, "l1dcachesize": 64 << 10, "l2cachesize": 4 << 20, "perflevel0.cpusperl2": 4}
M1 |= {"perflevel0.l1dcachesize": 128 << 10, "perflevel0.l2cachesize": 12 << 20}
CORE_I7 = {"physicalcpu": 6, "l1dcachesize": 32 << 10, "l2cachesize": 256 << 10, "l3cachesize": 12 << 20}


@pytest.mark.parametrize(
    ("answers", "sizes"), [(M1, [128 << 10, 3 << 20, 12 << 20]), (CORE_I7, [32 << 10, 256 << 10, 12 << 20])]
)
def test_a_mac_has_the_caches_of_one_fast_core(answers, sizes, monkeypatch):
    monkeypatch.setattr(processor, "sys", types.SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(processor, "_sysctl", lambda name: answers.get(name.removeprefix("hw."), 0))
    monkeypatch.setattr(processor, "_quotas", list)
    assert list(system.data_cache_sizes().values()) == sizes and system.usable_cores() == answers["physicalcpu"]


@pytest.mark.parametrize(("at_end", "place"), [(True, 100), (False, -1)])
def test_a_guard_page_faults(at_end, place):
    program = f"""
import ctypes
from oarlock import system
memory = system.guarded_bytes(100, at_end={at_end})
memory[:] = bytes(100)
print("inside", flush=True)
ctypes.string_at(ctypes.addressof(ctypes.c_char.from_buffer(memory)) + {place}, 1)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "inside\n" and (done.returncode < 0 or "access violation" in done.stderr)


def test_python_integers_are_int64():
    """NumPy 1 makes them int32 on Windows."""
    ((batch, narrow),) = paddle.io.DataLoader([(1, np.int32(2))], batch_size=1)
    made = [paddle.to_tensor(3), paddle.to_tensor([3]), paddle.to_tensor(range(3)), paddle.assign(3), batch]
    assert [x.dtype for x in made] == [paddle.int64] * 5
    assert narrow.dtype == paddle.to_tensor(np.int32(3)).dtype == paddle.int32


def test_a_model_and_the_cache_may_have_chinese_paths(tmp_path, monkeypatch):
    monkeypatch.setenv("OARLOCK_CACHE_DIR", str(tmp_path / "缓存"))
    layer, x, prefix = paddle.nn.Linear(64, 64), paddle.randn([64, 64]), str(tmp_path / "模型 一" / "识别")
    paddle.jit.save(layer, prefix, [paddle.static.InputSpec([None, 64])])
    predictor = paddle.inference.create_predictor(paddle.inference.Config(f"{prefix}.json", f"{prefix}.pdiparams"))
    np.testing.assert_allclose(predictor.run([x])[0], layer(x), atol=1e-5)
    for expected in ((1, 0), (0, 1)):
        before = jit.statistics.compiled, jit.statistics.loaded_from_disk
        jit.Kernel(nothing, isa.current(), ()).load()
        assert (jit.statistics.compiled - before[0], jit.statistics.loaded_from_disk - before[1]) == expected


@jit.kernel
def nothing(k):
    k.leave(0)


def test_pyinstallers_hook_lists_the_lazy_modules():
    hook = runpy.run_path(os.path.join(*pyinstaller.hook_folders(), "hook-paddle.py"))
    assert {"paddle.nn", "paddle.framework.io", "paddle.jit", "oarlock.backends.cpu.planner"} < {*hook["hiddenimports"]}


def test_a_frozen_build_is_cached_by_its_executable(tmp_path, monkeypatch):
    def identities():
        return sources.source_digest.__wrapped__("a module without source"), start_cache._installation()

    (application := tmp_path / "app").write_bytes(b"one")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(application))
    first = identities()
    assert all(first) and first == identities()
    application.write_bytes(b"rebuilt")
    assert all(new != old for new, old in zip(identities(), first))
