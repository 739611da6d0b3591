"""Programs in files of their own, and tensors as sizes and scales."""

from pathlib import Path

import numpy as np
import pytest

import paddle
from paddle import static
from paddle.nn import functional as F

X = np.random.default_rng(0).normal(size=(4, 3)).astype("float32")
IMAGE = np.random.default_rng(0).normal(size=(1, 2, 5, 7)).astype("float32")


@pytest.fixture
def program():
    paddle.enable_static()
    with static.program_guard(main := static.Program(), static.Program()), static.scope_guard(static.Scope()):
        yield main
    paddle.disable_static()


def test_a_saved_program_runs_with_the_scopes_weights(program, tmp_path):
    hidden = static.nn.fc(static.data("x", [None, 3]), 2)
    names = [hidden.name, (out := F.dropout(static.nn.batch_norm(hidden), 1.0) + hidden.tanh()).name]
    (executor := static.Executor()).run(static.default_startup_program())
    paddle.save(program, tmp_path / "main.pdmodel")
    right = executor.run(program, {"x": X}, names)
    np.testing.assert_allclose(executor.run(paddle.load(tmp_path / "main.pdmodel"), {"x": X}, names), right, atol=1e-6)
    paddle.optimizer.SGD(0.1).minimize(out.mean())
    with pytest.raises(NotImplementedError, match="optimizer"):
        paddle.save(program, tmp_path / "main.pdmodel")


def test_a_program_that_paddle_saved(program):
    loaded = paddle.load(Path(__file__).with_name("saved_by_paddle.json"))
    loaded.set_state_dict({"fc_0.w_0": X[:3, :2], "fc_0.b_0": X[3, :2]})
    (out,) = static.Executor().run(loaded, {"a": X}, loaded.fetch_targets)
    np.testing.assert_allclose(out, X @ X[:3, :2] + X[3, :2], atol=1e-6)


def resized(x, factor):
    options = [{}, {"mode": "bilinear"}, {"mode": "bicubic", "recompute_scale_factor": True}]
    return [F.interpolate(x, scale_factor=[factor, 2], **each) for each in options]


def test_tensors_as_sizes_and_scales(program, tmp_path):
    feeds = [static.data("x", [1, 2, None, 7]), static.data("factor", []), static.data("n", [], "int64")]
    fetches = [*resized(*feeds[:2]), paddle.eye(feeds[2], feeds[2] + 1)]
    static.save_inference_model(tmp_path / "net", feeds, fetches, executor := static.Executor())
    loaded, _, targets = static.load_inference_model(tmp_path / "net", executor)
    paddle.disable_static()
    for factor, n in ((1.5, 2), (0.75, 3)):
        right = [*resized(paddle.to_tensor(IMAGE), factor), np.eye(n, n + 1)]
        for each, wanted in ((program, fetches), (loaded, targets)):
            found = executor.run(each, {"x": IMAGE, "factor": np.float32(factor), "n": np.int64(n)}, wanted)
            for a, b in zip(found, right, strict=True):
                np.testing.assert_allclose(a, np.array(b), atol=1e-5)
