import json
import os
import stat
import subprocess
import sys

import pytest

import paddle
from oarlock_cli.main import main


def report(capsys, *arguments, status=0):
    assert main([*map(str, arguments), "--json"]) == status
    return json.loads(capsys.readouterr().out)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    stem = tmp_path_factory.mktemp("模型 folder") / "net"
    net = paddle.nn.Sequential(paddle.nn.Conv2D(3, 8, 3), paddle.nn.ReLU())
    paddle.jit.save(net, str(stem), [paddle.static.InputSpec([None, 3, None, None], name='a"\x1b[2J')])
    return stem


def test_doctor_trains_and_notices_paddlepaddle(capsys, tmp_path, monkeypatch):
    (tmp_path / "paddlepaddle-3.3.1+oarlock.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert report(capsys, "doctor")["check"] == "passed"
    (tmp_path / "paddlepaddle_gpu-3.3.1.dist-info").mkdir()
    assert report(capsys, "doctor", status=1)["mend"][0] == "pip uninstall -y paddlepaddle-gpu oarlock"


def test_check_lists_names_with_their_lines_and_carries_on(capsys, tmp_path):
    source = "import paddle.nn.functional as F\r\nfrom paddle import nn, abacus\r\n\r\nnn.Loom(F.relu(1).sum())\r\n"
    (tmp_path / "a.py").write_bytes(b"\xef\xbb\xbf" + (source + "raise SystemExit(nn.ReLU(colour=1))").encode())
    (tmp_path / "b.py").write_text("def (")
    (tmp_path / "c.py").write_bytes("# coding: gbk\nimport paddle  # 飞桨\npaddle.nn.Linear.weave\n".encode("gbk"))
    found = report(capsys, "check", tmp_path, status=1)
    assert [(each["file"][-4:], each["line"], each["name"]) for each in found["missing"]] == [
        ("a.py", 2, "paddle.abacus"),
        ("a.py", 4, "paddle.nn.Loom"),
        ("a.py", 5, "paddle.nn.ReLU(colour=)"),
        ("c.py", 3, "paddle.nn.Linear.weave"),
    ]
    assert [each["file"][-4:] for each in found["unreadable"]] == ["b.py"]


def stages(found):
    return [(each["name"].removeprefix("paddle."), each["stage"]) for each in found["missing"]]


def test_check_puts_first_what_fails_at_import(capsys, tmp_path):
    (tmp_path / "a.py").write_text(
        "import paddle\n"
        "from paddle.incubate.multiprocessing import Process, get_context\n"
        "def f(x=paddle.default, y: paddle.hint = 0):\n    paddle.body\n"
        "try:\n    import paddle.tried\nexcept ImportError:\n    pass\n"
        "class Net(Process):\n    size = lambda: paddle.deferred\n    kind = paddle.member\n"
        "flag = paddle.first and paddle.second\n"
        "@get_context\ndef g(): ...\n"
    )
    (tmp_path / "b.py").write_text("from __future__ import annotations\nimport paddle\nx: paddle.postponed")
    assert stages(report(capsys, "check", tmp_path, status=1)) == [
        *[(name, "import") for name in ["default", "hint", "member", "first", "incubate.multiprocessing.get_context"]],
        *[(name, "branch") for name in ["tried", "second"]],
        *[(f"incubate.multiprocessing.{name}", "later") for name in ["Process", "get_context"]],
        *[(name, "later") for name in ["body", "deferred", "postponed"]],
    ]
    assert main(["check", str(tmp_path)]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "Fails at import:" and lines[-1].endswith("5 of them needed at import")


def test_check_follows_a_scripts_imports(capsys, tmp_path, monkeypatch):
    sources = {
        "project/tools/train.py": "import beside, json, plain, paddlekit\nfrom 模型.nets import small\n",
        "project/tools/beside.py": "def f():\n    import 模型.lazy, 模型.shared\n",
        "project/模型/__init__.py": "import paddle.package",
        "project/模型/nets/small.py": "from .. import shared\nfrom ................. import nothing",
        "project/模型/shared.py": "import paddle.shared\nfrom .nets.small import *",
        "project/模型/lazy.py": "import paddle.lazy",
        "project/模型/unused.py": "import paddle.unused",
        "site/paddlekit/__init__.py": "from . import inner",
        "site/paddlekit/inner.py": "import paddle.installed",
        "site/plain/__init__.py": "from . import inner",
        "site/plain/inner.py": "import paddle.unrelated",
    }
    for name, source in sources.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(source, "utf-8")
    monkeypatch.syspath_prepend(tmp_path / "site")
    found = report(capsys, "check", tmp_path / "project/tools/train.py", status=1)
    assert stages(found) == [("package", "import"), ("shared", "import"), ("installed", "import"), ("lazy", "later")]
    assert found["files"] == 8


def test_check_reads_notebooks(capsys, tmp_path):
    sources = [
        "!pip install it's \\\n    more\n%matplotlib inline\nimport paddle\nfiles = !ls\npaddle.ones?",
        "%%bash\necho paddle.shell",
        "%%time\nfor _ in files:\n    !echo (\n    %time paddle.loom()\nrest = (1\n% paddle.abacus)",
        "def (",
        "pip install tqdm\nawait paddle.last",
    ]
    cells = [{"cell_type": "markdown", "source": "paddle.prose"}]
    cells += [{"cell_type": "code", "source": source.splitlines(keepends=True)} for source in sources]
    (tmp_path / "a.ipynb").write_text(json.dumps({"cells": cells}), "utf-8-sig")
    (tmp_path / "b.ipynb").write_text("[]")
    (tmp_path / "._a.py").write_bytes(bytes(9))
    found = report(capsys, "check", tmp_path, status=1)
    assert [(each["cell"], each["line"], each["name"]) for each in found["missing"]] == [
        (4, 4, "paddle.loom"),
        (4, 6, "paddle.abacus"),
        (6, 2, "paddle.last"),
    ]
    assert [(each["file"][-7:], each.get("cell")) for each in found["unreadable"]] == [
        ("a.ipynb", 5),
        ("b.ipynb", None),
    ]
    assert main(["check", str(tmp_path)]) == 1 and "a.ipynb:cell 4:4: paddle.loom" in capsys.readouterr().out


def test_check_does_not_pass_a_folder_without_source(tmp_path):
    assert main(["check", str(tmp_path)]) == 2


def test_side_files_of_macos_are_not_models(capsys, model, tmp_path):
    for suffix in (".json", ".pdiparams"):
        (tmp_path / f"net{suffix}").write_bytes(model.with_suffix(suffix).read_bytes())
        (tmp_path / f"._net{suffix}").write_bytes(bytes(9))
    assert report(capsys, "inspect", tmp_path)["parameters"] == 8 * 27 + 8


def test_inspect_keeps_names_as_text(capsys, model, tmp_path):
    assert report(capsys, "inspect", model.parent)["parameters"] == 8 * 27 + 8
    assert main(["inspect", f"{model}.json", "--draw", str(tmp_path / "net.dot")]) == 0
    assert "\x1b" not in capsys.readouterr().out
    assert r'label="a\"\\x1b[2J"' in (tmp_path / "net.dot").read_text()


def test_inspect_lists_a_checkpoints_tensors(capsys, tmp_path):
    paddle.save({"model": {"w": paddle.ones([2, 3])}, "step": 4}, tmp_path / "state.pdparams")
    tensors = report(capsys, "inspect", tmp_path / "state.pdparams")["tensors"]
    assert tensors == [{"name": "model.w", "dtype": "float32", "shape": [2, 3]}]


def test_bench_reports_latency_and_steps(capsys, model):
    found = report(capsys, "bench", model, "--shape", "1,3,48,48", "--runs", 3)
    assert 0 < found["latency_ms"]["p50"] <= found["latency_ms"]["p99"]
    assert "conv" in found["slowest_steps"][0]["step"]


def test_bench_takes_ranges_of_sizes(capsys, model):
    found = report(capsys, "bench", model, "--shape", "1,3,32:64:16,40:90", "--runs", 3)
    assert found["latency_ms"]["p50"] > 0 and found["repeated_ms"]["p50"] > 0
    for shape in ("1,3,48,90:40", "1,3,48,40:90:0", "1,3,48,40:"):
        assert main(["bench", str(model), "--shape", shape]) == 2
        assert "is not like" in capsys.readouterr().err


def test_a_warm_cache_leaves_nothing_to_compile(capsys, model, tmp_path, monkeypatch):
    monkeypatch.setenv("OARLOCK_CACHE_DIR", str(tmp_path))
    command = [sys.executable, "-m", "oarlock_cli", "--json", "cache", "warm", model, "--shape", "1,3,48,48"]
    first, second = (json.loads(subprocess.check_output(command)) for _ in range(2))
    assert first["compiled"] == first["kernels"] > second["compiled"] == 0
    if os.name == "posix":
        assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")} == {0o755, 0o644}
    assert report(capsys, "cache", "clear")["removed"] == first["kernels"] + first["models"]
    assert report(capsys, "cache")["kernels"] == 0


@pytest.mark.parametrize("command", ["check", "inspect", "bench"])
def test_bad_input_gets_one_line(capsys, tmp_path, command):
    (tmp_path / "page.json").write_text("<html>")
    for name in ("absent", "page.json")[: 1 if command == "check" else 2]:
        assert main([command, str(tmp_path / name)]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert name in line


def test_the_stand_in_installs_as_paddlepaddle(capsys, tmp_path):
    wheel = report(capsys, "stand-in", tmp_path)["wheel"]
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--target", tmp_path / "site"]
    subprocess.run([*pip, "--find-links", tmp_path, "paddlepaddle==3.3.1"], check=True)
    assert [path.name for path in (tmp_path / "site").iterdir()] == [
        os.path.basename(wheel).replace("-py3-none-any.whl", ".dist-info")
    ]
