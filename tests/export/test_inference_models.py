"""Static Programs as exported models."""

import numpy as np
import pytest

import paddle
from paddle import nn, static

X = np.random.default_rng(0).normal(size=(6, 3)).astype("float32")


@pytest.fixture(autouse=True)
def fresh_static_mode(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paddle.enable_static()
    with static.scope_guard(static.Scope()), static.program_guard(static.Program(), static.Program()):
        yield
    paddle.disable_static()


class Trained:
    def __init__(self):
        self.x, self.label = static.data("x", [None, 3]), static.data("label", [None, 2])
        self.hidden = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1D(4), nn.Dropout())(self.x)
        self.out = nn.Linear(4, 2)(self.hidden)
        self.loss = (self.out - self.label).square().mean()
        testing = static.default_main_program().clone(for_test=True)
        paddle.optimizer.Adam(0.1).minimize(self.loss)
        self.executor = static.Executor()
        self.executor.run(static.default_startup_program())
        self.executor.run(feed={"x": X, "label": X[:, :2]})
        self.features, self.wanted = self.executor.run(testing, {"x": X}, [self.hidden, self.out])

    def check(self, program, feed, fetches):
        np.testing.assert_allclose(self.executor.run(program, feed, fetches)[0], self.wanted, atol=1e-5)


def test_the_export_is_the_trained_program_in_its_form_for_testing():
    net = Trained()
    static.save_inference_model("out/model", net.x, net.out, net.executor)
    with static.scope_guard(static.Scope()):
        program, feeds, fetches = static.load_inference_model("out/model", net.executor)
        assert (feeds, len(program.all_parameters())) == (["x"], 8)
        net.check(program, {"x": X}, fetches)
        net.check(program.clone(), {"x": X}, ["fetch_name_0"])
        static.save_inference_model("again", program.global_block().var("x"), fetches, net.executor, program=program)
    paddle.disable_static()
    np.testing.assert_allclose(paddle.jit.load("again")(X).numpy(), net.wanted, atol=1e-5)


def test_any_variable_can_be_the_feed():
    net = Trained()
    static.save_inference_model("head", [net.hidden], [net.out], net.executor)
    program, feeds, fetches = static.load_inference_model("head", net.executor)
    assert len(program.all_parameters()) == 2
    net.check(program, {feeds[0]: net.features}, fetches)


def test_the_serialized_forms():
    net = Trained()
    normal = static.normalize_program(static.default_main_program(), [net.x], [net.out])
    assert list(normal.feeds) == ["x"]
    net.check(normal, {"x": X}, [net.out])
    text = static.serialize_program(net.x, net.out, program=normal)
    weights = static.serialize_persistables(net.x, net.out, net.executor)
    with static.scope_guard(static.Scope()):
        program = static.deserialize_program(text)
        static.deserialize_persistables(program, weights, net.executor)
        net.check(program, {"x": X}, program.fetch_targets)
    with static.scope_guard(static.Scope()):
        static.deserialize_persistables(normal, weights, net.executor)
        net.check(normal, {"x": X}, [net.out])
    with static.scope_guard(static.Scope()):
        program, _, fetches = static.load_inference_model(None, None, model_filename=text, params_filename=weights)
        net.check(program, {"x": X}, fetches)


def test_a_loaded_program_can_be_trained():
    net = Trained()
    static.save_inference_model("model", net.x, net.out, net.executor)
    program, _, (out,) = static.load_inference_model("model", net.executor)
    with static.program_guard(program, static.Program()):
        loss = out.square().mean()
        paddle.optimizer.SGD(0.05).minimize(loss)
        net.executor.run(static.default_startup_program())
    losses = [net.executor.run(program, {"x": X}, [loss])[0] for _ in range(2)]
    np.testing.assert_allclose(losses[0], np.square(net.wanted).mean(), rtol=1e-5)
    assert losses[1] < losses[0]


def test_control_flow():
    x = static.data("x", [None])
    (grown,) = static.nn.while_loop(lambda y: y.sum() < 10, lambda y: [paddle.concat([y, y + 1])], [x.abs()])
    out = static.nn.cond(x[0] > 0, lambda: grown, lambda: -grown[:2])
    static.save_inference_model("model", x, out, None)
    program, _, fetches = static.load_inference_model("model", None)
    for first, wanted in [(2, [2, 3, 3, 4]), (-2, [-2, -3])]:
        assert static.Executor().run(program, {"x": np.float32([first])}, fetches)[0].tolist() == wanted


def test_bad_input(tmp_path):
    net = Trained()
    with pytest.raises(ValueError, match="need label"):
        static.save_inference_model("model", net.x, net.loss, net.executor)
    with pytest.raises(ValueError, match="feed_vars must be"):
        static.save_inference_model("model", ["x"], net.out, net.executor)
    with pytest.raises(ValueError, match="another Program"):
        static.save_inference_model("model", net.x, net.out, net.executor, program=static.Program())
    with static.scope_guard(static.Scope()), pytest.raises(Exception, match="startup program"):
        static.save_inference_model("model", net.x, net.out, net.executor)
    assert not list(tmp_path.iterdir())
    with pytest.raises(ValueError, match="no model at"):
        static.load_inference_model("model", net.executor)
