"""Runs the manual's Python blocks and its commands, in a folder with tiny stand-ins for the user's models and scripts.

A page's Python blocks run in order in one new process. Its commands run in order in this one.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from docs.pages import BLOCK, PAGES, ROOT, commands_of, program_of

import paddle
from oarlock.backends.cpu import threads
from oarlock.compiler import cache
from oarlock_cli import paddle2onnx
from oarlock_cli.main import main

READ_PAGES = """
import numpy as np
from paddle import inference

predictor = inference.create_predictor(inference.Config("rec"))
for _ in range(8):
    predictor.run([np.random.default_rng(_).random((1, 3, 48, 320), "float32")])
"""


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    paddle.seed(0)
    net = paddle.nn.Sequential(paddle.nn.Conv2D(3, 64, 4, stride=4), paddle.nn.ReLU())
    paddle.jit.save(net, folder / "models/inference", [paddle.static.InputSpec([None, 3, None, None], name="x")])
    for name in ("det", "rec", "cls", "models/rec"):
        (folder / name).mkdir()
        shutil.copy(folder / "models/inference.pdiparams", folder / name)
        # A file's contents decide its format.
        shutil.copy(folder / "models/inference.json", folder / name / "inference.pdmodel")
    shutil.copy(folder / "models/inference.json", folder / "det")
    for name in ("read_pages.py", "my-project/app.py", "tools/train.py"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(READ_PAGES, encoding="utf-8")
    return folder


@pytest.fixture
def home(users_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(users_files, tmp_path / "home"))


def test_blocks_are_found_and_keep_their_lines():
    page = "a\n```python\nb\n```\n<!-- not run: needs a GPU -->\n```python\nc\n```\n```sh\nd\n```\n```python\ne\n```\n"
    assert {at: line for at, line in enumerate(program_of(page).splitlines(), 1) if line} == {3: "b", 13: "e"}
    page += (
        "<!-- not run: needs Slurm -->\n```sh\nf\n```\n```text\n$ g \\\nh\ni\n```\n```dockerfile\nENV j\nRUN k\n```\n"
    )
    assert commands_of(page) == ["d", "g h", "k"]


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if program_of(text)])
def test_the_python_runs(page, home, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)  # for the rows in CONTRIBUTING.md
    monkeypatch.setenv("PADDLE_EXTENSION_DIR", os.path.abspath("built"))
    for source, name in re.findall(r"```cpp\n(// (\w+\.cc)\n.*?)```", PAGES[page], re.DOTALL):
        if not shutil.which(os.environ.get("CXX", "c++").split()[0]):
            pytest.skip("the system has no C++ compiler")
        Path(name).write_text(source, encoding="utf-8")
    Path("page.py").write_text(program_of(PAGES[page]), encoding="utf-8")  # a file, since `to_static` reads source
    finished = subprocess.run([sys.executable, "page.py"], capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stderr


def test_the_python_that_is_not_run_compiles():
    for page, text in PAGES.items():
        for block in BLOCK.finditer(text):
            if block["language"] == "python":
                compile(block["code"], page, "exec")


def run(line):
    """Runs a command. Those that install packages are only checked: scripts/check_install.sh does that work."""
    for inner in re.findall(r"\$\((oarlock .*?)\)", line):
        run(inner)
    words = [re.sub("^~?/", "", word) for word in shlex.split(line, comments=True)]
    with pytest.MonkeyPatch.context() as patch:
        while re.match(r"[A-Z_]+=", words[0]):
            patch.setenv(*words.pop(0).split("=", 1))
        match words:
            case ["oarlock", *arguments]:
                if arguments[0] == "cache":  # spares the real one
                    patch.setenv("OARLOCK_CACHE_DIR", os.path.abspath("cache"))
                    patch.setattr(cache, "_used", set())
                assert main(arguments) == 0, line
            case ["paddle2onnx", *arguments]:
                assert paddle2onnx.main(arguments) == 0, line
            case ["python", script] if os.path.isfile(script):
                runpy.run_path(script, run_name="__main__")
            case ["make", target, *_]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text(encoding="utf-8"), line
            case ["pip", *arguments]:
                project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
                assert set(re.findall(r"\.\[(\w+)\]", line)) <= set(project["optional-dependencies"]), line
                assert all(os.path.isfile(word) for word in arguments if word.endswith((".whl", ".txt"))), line
            case ["python", "-m", "venv", *_]:
                pass
            case ["echo", text, ">", file]:
                Path(file).write_text(text, encoding="utf-8")
            case _:
                pytest.fail(f"can't run `{line}`: say why in <!-- not run: REASON --> before its block")


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if commands_of(text)])
def test_the_commands_run(page, home):
    count = threads.get_num_threads()
    try:
        for line in commands_of(PAGES[page]):
            run(line)
    finally:
        threads.set_num_threads(count)
