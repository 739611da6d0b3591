"""What editors, type checkers and `help` find behind the public names."""

import doctest
import inspect
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import paddle

ROOT = Path(__file__).parents[2]
MISTAKES = """
import paddle
import paddle.nn.functional as F

x = paddle.to_tensor([1.0])
paddle.matmull(x, x)
x.reshpe([1])
paddle.matmul(x, x, transpos_x=True)
F.relu(2 * x + 1)[0].reshape(1, 1).sum(dim=0).misspelt
paddle.nn.Conv2D(1, 2, 3, strides=2)
"""


@pytest.fixture(scope="module")
def public():
    """The public classes and functions, and the methods of tensors and layers."""
    stubs = runpy.run_path(str(ROOT / "scripts" / "stubs.py"))
    things = [thing for module in stubs["modules"]() for thing in stubs["members"](module).values()]
    things += [getattr(kind, name) for kind in (paddle.Tensor, paddle.nn.Layer) for name in dir(kind) if name[0] != "_"]
    return list({id(thing): thing for thing in things if inspect.isclass(thing) or inspect.isfunction(thing)}.values())


def test_the_stubs_are_current():
    subprocess.run([sys.executable, ROOT / "scripts" / "stubs.py", "--check"], check=True)


def test_mypy_accepts_the_examples_and_finds_mistakes(tmp_path):
    pytest.importorskip("mypy", reason="needs mypy")
    (tmp_path / "mistakes.py").write_text(MISTAKES, "utf-8")
    options = ["--check-untyped-defs", "--ignore-missing-imports", "--follow-imports=silent", "--no-error-summary"]
    command = [sys.executable, "-m", "mypy", *options, "mistakes.py", *(ROOT / "examples").glob("*.py")]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    found = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    places = [line.partition(": error")[0] for line in found.splitlines() if ": error" in line]
    assert places == [f"mistakes.py:{line}" for line in range(6, 11)], found


def test_dir_lists_what_has_not_been_loaded():
    code = "import paddle; print({'nn', 'save', 'matmul'} <= {*dir(paddle)}, 'Program' in dir(paddle.static))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "True"]


def test_every_function_has_source_and_a_signature(public):
    functions = list(filter(inspect.isfunction, public))
    assert len(functions) > 1000
    for function in functions:
        assert inspect.getsource(function) and inspect.signature(function)


def test_the_examples_in_help_run(public, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {thing.__doc__: thing.__name__ for thing in public if ">>>" in (thing.__doc__ or "")}
    runner = doctest.DocTestRunner()
    for text, name in texts.items():
        runner.run(doctest.DocTestParser().get_doctest(text, {"paddle": paddle}, name, None, None))
    assert len(texts) >= 150 and not runner.failures
