"""Plug-ins. Each test that opens a device has a process of its own, so that the others keep to the CPU's paths."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import paddle

HERE = Path(__file__).parent
EXAMPLE = HERE.parents[1] / "examples" / "plugin"


def python(*arguments, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-3000:]
    return done.stdout


def test_the_example_conforms_and_trains():
    arguments = ["-m", "pytest", "-q", "-p", "no:cacheprovider", str(HERE / "device_programs.py")]
    python(*arguments, CUSTOM_DEVICE_ROOT=EXAMPLE, TEST_DEVICE="abacus:0")


def test_the_conformance_command_runs_without_paddle():
    printed = python("-m", "oarlock.backends.conformance", "abacus", CUSTOM_DEVICE_ROOT=EXAMPLE)
    assert re.fullmatch(r"abacus:0: (\d+) of \1 checks passed\n", printed)


def test_an_entry_point_is_found_and_loaded_on_first_use(tmp_path):
    (record := tmp_path / "example-1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Name: example\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[oarlock.devices]\nxpu = abacus:Backend\nipu = abacus:Backend\n")
    program = """
import sys, paddle, pytest
assert paddle.is_compiled_with_xpu() and "abacus" not in sys.modules
first, second = paddle.static.xpu_places()
x = paddle.to_tensor([1.0], place=first)
assert second == paddle.XPUPlace(1) and x.to(second).place == second and paddle.IPUPlace().is_ipu_place()
layer = paddle.nn.Linear(1, 1)
assert [layer.xpu(where).weight.place for where in (1, first, second, None)] == [second, first, second, first]
with pytest.raises(ValueError, match="xpu:0.*xpu:1"):
    x + x.to(second)
with pytest.raises(NotImplementedError, match="does not provide IpuStrategy"):
    paddle.static.IpuStrategy()
sys.modules["abacus"].Backend.set_ipu_shard = lambda self, function, index, stage: (function, index, stage)
assert paddle.static.set_ipu_shard(abs, 1) == (abs, 1, -1)
"""
    python("-c", program, PYTHONPATH=os.pathsep.join([str(tmp_path), str(EXAMPLE), *sys.path]))


@pytest.mark.parametrize("source", ["raise ImportError('no libshaky')", "def (", "Backend = 3", "raise SystemExit"])
def test_a_broken_plugin_is_named(source, tmp_path, monkeypatch):
    (tmp_path / "shaky.py").write_text(source)
    monkeypatch.setenv("CUSTOM_DEVICE_ROOT", str(tmp_path))
    assert paddle.device.get_all_custom_device_type() == ["shaky"]
    with pytest.raises(ValueError, match=r"shaky\.py, is broken"):
        paddle.CustomPlace("shaky", 0)
    with pytest.warns(UserWarning, match="shaky"):
        assert paddle.device.get_available_custom_device() == []


@pytest.mark.parametrize(
    "call",
    [
        paddle.IPUPlace,
        paddle.static.IpuStrategy,
        paddle.static.IpuCompiledProgram,
        paddle.static.ipu_shard_guard,
        lambda: paddle.static.set_ipu_shard(abs),
        paddle.static.xpu_places,
        lambda: paddle.ones([1]).to("npu:0"),
    ],
)
def test_a_missing_plugin_is_named(call):
    with pytest.raises(ValueError, match=r"the plug-in '[ixn]pu' is missing"):
        call()
