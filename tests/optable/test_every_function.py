"""No public function or class goes untested: a row of the table, or a test in `OTHER_TESTS`, really runs it.

Run as a module, this file makes those calls under a tracer and writes down the names that never ran.
"""

import functools
import importlib
import inspect
import pathlib
import subprocess
import sys

import pytest

import paddle
from optable import cases
from optable.calls import watched

MODULES = """tensor linalg fft signal nn nn.functional nn.initializer nn.utils optimizer optimizer.lr io metric amp
autograd distribution geometric text vision.ops vision.transforms incubate.nn.functional
incubate.autograd compat compat.nn compat.nn.functional hub random special sysconfig
audio audio.backends audio.datasets audio.features audio.functional sparse sparse.nn sparse.nn.functional"""

# Quick tests of what has no row: random numbers, containers, datasets and modes.
OTHER_TESTS = """
inference/test_vision_ops.py
loader/test_loader_samplers.py
modules/test_audio.py
modules/test_distributions.py
modules/test_recorded_modules.py
modules/test_sparse.py
nn/test_experts.py
nn/test_fused_functions.py
nn/test_incubate.py
nn/test_nn_behaviour.py
tensor/test_tensor_members.py
tensor/test_tensor_random.py
tensor/test_torch_names.py
training/test_layers_and_parameters.py
training/test_modes_and_queries.py
vision/test_vision_data.py
"""


def public_names():
    """A name for each public function and class."""
    names = {}
    for path in MODULES.split():
        module = importlib.import_module(f"paddle.{path}")
        is_listed = hasattr(module, "__all__") or path == "linalg"
        for name in [name for name in getattr(module, "__all__", vars(module)) if name[0] != "_"]:
            thing = getattr(module, name)
            if (inspect.isfunction(thing) or inspect.isclass(thing)) and (
                is_listed or thing.__module__.startswith(module.__name__)
            ):
                names.setdefault(thing, f"{path}.{name}")
    return names


def run_rows(done):
    """Calls the rows that are not meant to fail, but for those whose function is `done` already."""
    for family in cases.families():
        recorded = cases.recorded(family)
        for case in cases.cases_of(family):
            path = case.name.partition("-")[0].split(".")
            function = functools.reduce(lambda owner, name: getattr(owner, name, None), path, paddle)
            if not (done(function) or isinstance(case.instead, type) or "error" in recorded.get(case.name, ())):
                case.call(*case.inputs())


def never_run():
    names = public_names()
    with watched(names) as idle:
        run_rows(lambda function: callable(function) and function in names and function not in idle)
        status = pytest.main(["-q", "-p", "no:cacheprovider", *OTHER_TESTS.split()])
    assert status in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)  # a failure is reported where its test is
    bases = {base for thing in names.keys() - idle for base in getattr(thing, "__mro__", ())}
    return sorted(names[thing] for thing in idle - bases)


def test_each_public_function_and_class_is_run(tmp_path):
    command = [sys.executable, "-m", "optable.test_every_function", tmp_path / "names"]
    done = subprocess.run(command, cwd=cases.FOLDER.parent, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    assert (tmp_path / "names").read_text() == "", "give each a row, or a test in one of OTHER_TESTS"


def test_only_a_call_counts():
    """`sin` and `cos` are made of the same code, and so are the `forward` methods of the layers."""
    x, nn = paddle.ones([1]), paddle.nn
    with watched([paddle.sin, paddle.cos, nn.ReLU, nn.Tanh]) as idle:
        paddle.sin(x), paddle.cos, nn.ReLU()(x), nn.Tanh()
    assert idle == {paddle.cos, nn.Tanh}


if __name__ == "__main__":
    pathlib.Path(sys.argv[1]).write_text(" ".join(never_run()))
