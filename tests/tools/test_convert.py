"""`oarlock convert`, and the stand-in for paddle2onnx."""

import importlib.util
import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest

pytest.importorskip("onnx", reason="needs the onnx extra")
pytest.importorskip("onnxruntime", reason="needs ONNX Runtime")

import onnx

import paddle
from oarlock_cli import convert, paddle2onnx
from oarlock_cli.main import main
from paddle import nn
from paddle.static import InputSpec


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    net = nn.Sequential(nn.Conv2D(3, 4, 3), nn.ReLU(), nn.MaxPool2D(2))
    paddle.jit.save(net, "模 型/inference", [InputSpec([None, 3, 8, 8], name="图 像")])


def converted(capsys, *arguments, status=0):
    assert main(["convert", "--json", "模 型", *arguments]) == status
    return json.loads(capsys.readouterr().out)


def test_converts_and_checks(capsys):
    facts = converted(capsys, "出 口/m.onnx", "--check")
    assert facts["opset"] == 17 and facts["inputs"] == {"图 像": ["图 像_0", 3, 8, 8]}
    assert facts["outputs"] == {"fetch_name_0": ["图 像_0", 4, 3, 3]} and facts["differences"]["fetch_name_0"] < 1e-5
    assert main(["convert", "模 型/inference.json", "m.onnx", "--check", "--opset", "13"]) == 0
    assert "ONNX Runtime agrees" in capsys.readouterr().out


def test_a_shape_fixes_sizes_and_opens_declared_ones(capsys):
    np.save("x.npy", np.random.default_rng(0).random((2, 3, 10, 13), "float32"))
    facts = converted(capsys, "m.onnx", "--shape", "图 像=2,3,10,width", "--inputs", "x.npy")
    assert facts["inputs"] == {"图 像": [2, 3, 10, "width"]} and facts["outputs"]["fetch_name_0"][:3] == [2, 4, 4]
    assert facts["differences"]["fetch_name_0"] < 1e-5


def test_a_difference_is_a_problem(capsys, monkeypatch):
    predicted = convert.predicted
    monkeypatch.setattr(convert, "predicted", lambda *given: [x * 1.25 for x in predicted(*given)])
    assert converted(capsys, "m.onnx", "--check", status=1)["differences"]["fetch_name_0"] == pytest.approx(0.2, 1e-3)
    assert convert.difference(np.array([np.nan, 1]), np.array([np.nan, 1])) == 0
    assert (
        convert.difference(np.array([np.nan]), np.array([1.0])) == convert.difference(np.ones(1), np.ones(2)) == np.inf
    )


def test_a_check_without_onnx_runtime_says_what_to_install(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert importlib.util.find_spec("onnxruntime") is None
    assert main(["convert", "模 型", "m.onnx", "--check"]) == 1
    assert "pip install onnxruntime" in capsys.readouterr().out and os.path.exists("m.onnx")


def test_without_onnx_it_says_what_to_install():
    program = "import sys; sys.modules['onnx'] = None; from oarlock_cli.main import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", program, "convert", "m", "m.onnx"], capture_output=True, text=True)
    assert done.returncode == 2 and "pip install onnx" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["m.onnx", "--opset", "11"], "from 13 to"),
        (["m.onnx", "--shape", "1,3,-1,8"], "is not like"),
        (["m.onnx", "--shape", "y=1,3,8,8"], "is not like"),
        (["m.onnx", "--shape", "1,3"], "has 4 axes"),
        (["m.onnx", "--shape", "1,5,8,8"], "input channels"),
        (["m.onnx", "--inputs", "模 型/inference.json"], "no .npy or .npz file"),
        (["模 型/inference.pdiparams"], "the model's own files"),
        (["模 型"], "模 型"),
    ],
)
def test_bad_input_changes_no_file(arguments, message, capsys, tmp_path):
    (tmp_path / "m.onnx").write_bytes(b"old")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert message in converted(capsys, *arguments, status=2)["error"]
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


FLAGS = ["--model_dir", "模 型", "--model_filename", "inference.json", "--params_filename", "inference.pdiparams"]


def test_the_stand_in_has_the_command_and_the_module(capsys):
    assert main(["stand-in", "--name", "paddle2onnx", "--as-version", "2.0.2rc3"]) == 0
    with zipfile.ZipFile(capsys.readouterr().out.strip()) as wheel:
        wheel.extractall()
    program = """
import importlib.metadata, sys, paddle2onnx
(command,) = importlib.metadata.distribution("paddle2onnx").entry_points
assert (command.name, paddle2onnx.__version__) == ("paddle2onnx", "2.0.2rc3")
assert paddle2onnx.command.c_paddle_to_onnx is paddle2onnx.export
sys.exit(command.load()())
"""
    subprocess.run([sys.executable, "-c", program, *FLAGS, "--save_file", "m.onnx", "--opset_version", "7"], check=True)
    assert onnx.load("m.onnx").opset_import[0].version == 13


def test_the_stand_in_raises_the_opset_unless_told_not_to(capsys):
    paddle.jit.save(lambda x: x & 3, "bits/m", [InputSpec([2], "int32")])
    flags = ["-m", "bits", "-mf", "m.json", "-s", "m.onnx", "-ov", "16"]
    assert paddle2onnx.main([*flags, "--enable_auto_update_opset", "False"]) == 2
    assert "Use opset 18" in capsys.readouterr().err and not os.path.exists("m.onnx")
    assert paddle2onnx.main(flags) == 0 and "opset 18 in place of 16" in capsys.readouterr().out


def test_the_stand_in_returns_a_model_and_refuses_what_it_lacks(capsys):
    message = paddle2onnx.export(model_file="模 型/inference.json", params_file="模 型/inference.pdiparams")
    assert [node.op_type for node in onnx.load_from_string(message).graph.node] == ["Conv", "Relu", "MaxPool"]
    assert paddle2onnx.main([*FLAGS, "-s", "m.onnx", "--export_fp16_model", "True"]) == 2
    assert "float16" in capsys.readouterr().err
