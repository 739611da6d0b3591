"""A whole graph follows each change to the Python state that it read, and is reused while there is none."""

import argparse
import collections
import copy
import dataclasses
import functools
import os
import random
import sys
import threading
import types

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.static import InputSpec

whole = functools.partial(paddle.jit.to_static, full_graph=True)
X = np.random.default_rng(0).normal(1, 2, (6, 4)).astype("float32")
this_module = sys.modules[__name__]
GAIN = 1.0
settings = types.ModuleType("settings")


class Config:
    shared = 1.0

    def __init__(self):
        self.gain, self.unread = 1.0, 0

    @property
    def doubled(self):
        return self._helper() * 2

    def _helper(self):
        return self.gain


class Subscripted(Config):
    def __getitem__(self, name):
        return getattr(self, name)


class Slotted:
    __slots__ = ("gain",)


class Proxy:
    def __init__(self):
        self.stored = {"gain": 1.0}

    def __getattr__(self, name):
        if name not in self.stored:
            raise AttributeError(name)
        return self.stored[name] * 1.5


class AttrDict(dict):
    def __getattr__(self, name):
        return self[name]


@dataclasses.dataclass
class Record:
    gain: float = 1.0


class Reader:
    def __init__(self, config):
        self.gain = config.gain


@paddle.jit.not_to_static
def unconverted(config):
    return config.gain * GAIN


def config_of(net):
    return net.config


@paddle.jit.not_to_static
def through_a_call(net):
    return config_of(net).gain


def helper(x, gains=[1.0]):
    return x * GAIN * gains[0]


class Net(nn.Layer):
    kind = 1.0

    def __init__(self, read):
        super().__init__()
        self.read = read
        self.body = nn.Sequential(nn.Linear(4, 4), nn.LeakyReLU(0.1), nn.BatchNorm1D(4), nn.Dropout(0.0))
        self.blocks = nn.LayerList([nn.Tanh()])
        self.config, self.slotted, self.proxy, self.record = Config(), Slotted(), Proxy(), Record()
        self.local = threading.local()
        self.slotted.gain = self.local.gain = 1.0
        self.options, self.long, self.array = {"head": [{"gain": 1.0}]}, [1.0] * 300, np.ones(4, "float32")
        self.names, self.queue, self.attrs = {"a"}, collections.deque([1.0]), AttrDict(gain=1.0)
        self.args, self.zero, self.table = argparse.Namespace(gain=1.0, step=0), 0.0, paddle.ones([4])
        self.schedule, self.spare = paddle.optimizer.lr.StepDecay(1.0, 1), nn.LeakyReLU()
        self.rnn, self.items, self.options["gain"] = nn.SimpleRNN(4, 4), iter(range(9)), 1
        self.log, self.indexed = [], Subscripted()

    def forward(self, x):
        x = self.body(x)
        for block in self.blocks:
            x = block(x)
        return self.read(self, x)


def setting(path, value):
    def change(net, patch):
        *steps, name = path.split(".")
        patch.setattr(functools.reduce(getattr, steps, net), name, value, raising=False)

    return change


def plain(net, x):
    return x


def set_global(net, patch):
    patch.setattr(this_module, "GAIN", 3.0)


def gain_of(net):
    return net.options["gain"]


def writing_a_key(net, x):
    net.options["seen"] = True
    return x * gain_of(net)


class Negation(nn.Layer):
    def forward(self, x):
        return -x


def set_class(net, patch):
    net.blocks[0].__class__ = Negation


def set_default_dtype(net, patch):
    paddle.set_default_dtype("float64")


CHANGES = {
    "dropout rate": (plain, setting("body.3.p", 1.0)),
    "slope": (plain, setting("body.1._negative_slope", 0.5)),
    "epsilon": (plain, setting("body.2._epsilon", 0.5)),
    "mode of a sublayer": (plain, lambda net, _: net.body[2].eval()),
    "replaced sublayer": (plain, lambda net, _: net.body.add_sublayer("1", nn.Sigmoid())),
    "appended sublayer": (plain, lambda net, _: net.blocks.append(nn.Sigmoid())),
    "replaced weight": (plain, lambda net, _: setattr(net.body[0], "weight", net.create_parameter([4, 4]))),
    "hook": (plain, lambda net, _: net.body[1].register_forward_post_hook(lambda layer, x, out: out * out)),
    "forward of a layer": (plain, setting("body.1.forward", paddle.sin)),
    "forward of a class": (plain, lambda _, patch: patch.setattr(nn.Tanh, "forward", lambda self, x: x * 2)),
    "class of a layer": (plain, set_class),
    "nested": (lambda net, x: x * net.options["head"][0]["gain"], lambda net, _: net.options["head"][0].update(gain=2)),
    "new key": (lambda net, x: x * net.options.get("new", 1), lambda net, _: net.options.update(new=2)),
    "long list": (lambda net, x: x * sum(net.long), lambda net, _: net.long.__setitem__(299, 9.0)),
    "array": (lambda net, x: x * paddle.to_tensor(net.array), lambda net, _: net.array.fill(2)),
    "set": (lambda net, x: x * len(net.names), lambda net, _: net.names.add("b")),
    "deque": (lambda net, x: x * net.queue[-1], lambda net, _: net.queue.append(2.0)),
    "sign of zero": (lambda net, x: x * np.copysign(1, net.zero), setting("zero", -0.0)),
    "config": (lambda net, x: x * net.config.gain, setting("config.gain", 2.0)),
    "property": (lambda net, x: x * net.config.doubled, setting("config.gain", 2.0)),
    "subscript": (lambda net, x: x * net.indexed["gain"], setting("indexed.gain", 2.0)),
    "slots": (lambda net, x: x * net.slotted.gain, setting("slotted.gain", 2.0)),
    "proxy": (lambda net, x: x * net.proxy.gain, lambda net, _: net.proxy.stored.update(gain=2.0)),
    "dict with attributes": (lambda net, x: x * net.attrs.gain, lambda net, _: net.attrs.update(gain=2.0)),
    "namespace": (lambda net, x: x * net.args.gain, setting("args.gain", 2.0)),
    "vars": (lambda net, x: x * vars(net.args)["gain"], setting("args.gain", 2.0)),
    "asdict": (lambda net, x: x * dataclasses.asdict(net.record)["gain"], setting("record.gain", 2.0)),
    "copy": (lambda net, x: x * copy.copy(net.config).gain, setting("config.gain", 2.0)),
    "constructor": (lambda net, x: x * Reader(net.config).gain, setting("config.gain", 2.0)),
    "hasattr": (lambda net, x: x * (1 + hasattr(net, "extra")), setting("extra", 1)),
    "getattr": (lambda net, x: x * getattr(net, "extra", 1), setting("extra", 2)),
    "class attribute": (lambda net, x: x * net.kind, lambda _, patch: patch.setattr(Net, "kind", 2.0)),
    "shadowed class attribute": (lambda net, x: x * net.kind, setting("kind", 2.0)),
    "read from a class": (lambda net, x: x * Config.shared, lambda _, patch: patch.setattr(Config, "shared", 2.0)),
    "module": (
        lambda net, x: x * getattr(settings, "gain", 1),
        lambda _, patch: patch.setattr(settings, "gain", 2, raising=False),
    ),
    "global": (lambda net, x: helper(x), set_global),
    "global function": (lambda net, x: helper(x), lambda _, patch: patch.setattr(this_module, "helper", paddle.sin)),
    "default": (lambda net, x: helper(x), lambda _, patch: patch.setattr(helper, "__defaults__", ([2.0],))),
    "unconverted's global": (lambda net, x: x * unconverted(net.config), set_global),
    "unconverted's argument": (lambda net, x: x * unconverted(net.config), setting("config.gain", 2.0)),
    "getenv": (lambda net, x: x * int(os.getenv("A_GAIN", "1")), lambda _, patch: patch.setenv("A_GAIN", "2")),
    "environ": (lambda net, x: x * int(os.environ.get("A_GAIN", 1)), lambda _, patch: patch.setenv("A_GAIN", "2")),
    "default dtype": (lambda net, x: paddle.full([1], 0.1).astype("float64") * 1e9 % 7, set_default_dtype),
    "scheduler": (lambda net, x: x * net.schedule(), lambda net, _: net.schedule.step()),
    "method of a class": (lambda net, x: nn.LeakyReLU.forward(net.spare, x), setting("spare._negative_slope", 0.5)),
    "key beside a written one": (writing_a_key, lambda net, _: net.options.update(gain=2)),
    "weight of a cell": (
        lambda net, x: net.rnn(x[None])[0],
        lambda net, _: setattr(net.rnn[0].cell, "weight_hh", net.create_parameter([4, 4])),
    ),
    "object from a call": (lambda net, x: x * through_a_call(net), setting("config.gain", 2.0)),
    "dict with attributes, unconverted": (lambda net, x: x * unconverted(net.attrs), set_global),
    "thread's own": (lambda net, x: x * net.local.gain, setting("local.gain", 2.0)),
    "replaced tensor": (lambda net, x: x * net.table, lambda net, _: setattr(net, "table", paddle.full([4], 2.0))),
    "data of a tensor": (lambda net, x: x * net.table.numpy().sum(), lambda net, _: net.table.fill_(2)),
    "tensor as an array": (lambda net, x: x * np.asarray(net.table).sum(), lambda net, _: net.table.fill_(2)),
    "stop_gradient": (lambda net, x: x * (1 + net.table.stop_gradient), setting("table.stop_gradient", False)),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_followed(name, monkeypatch, request):
    request.addfinalizer(lambda: paddle.set_default_dtype("float32"))
    read, change = CHANGES[name]
    net, x = Net(read), paddle.to_tensor(X)
    static = whole(net.forward)
    before = static(x).numpy()
    static(x)
    assert static.get_traced_count() == 1
    change(net, monkeypatch)
    after = static(x).numpy()
    np.testing.assert_allclose(after, net(x).numpy(), rtol=1e-4, atol=1e-5)
    assert not np.allclose(after, before)
    static(x)
    assert static.get_traced_count() == 2


def test_a_closure_variable_is_followed_and_its_graphs_are_kept():
    gain = 1.0
    static = whole(lambda x: x * gain)
    for gain in (1.0, 2.0, 1.0, 2.0):
        assert static(paddle.ones([1])).item() == gain
    assert static.get_traced_count() == 2


def test_a_tensor_that_serves_as_a_size_is_followed():
    size = paddle.to_tensor(2)
    static = whole(lambda x: x[:size].sum())
    for count in (2, 3):
        size.fill_(count)
        assert static(paddle.ones([9])).item() == count


def test_an_argument_is_followed_inside():
    static, config, queue = whole(lambda x, c, q: x * c.gain * q[0]), Config(), collections.deque([1.0])
    static(paddle.ones([1]), config, queue)
    config.gain = 2.0
    assert static(paddle.ones([1]), config, queue).item() == 2
    queue[0] = 3.0
    assert static(paddle.ones([1]), config, queue).item() == 6


def test_what_is_not_read_costs_no_trace():
    counts, calls = {"calls": 0}, 0

    def read(net, x):
        nonlocal calls
        calls += 1
        counts["calls"] += 1
        net.config.unread += 1
        net.log.append("called")
        return x * net.args.gain * net.options["head"][0]["gain"] * net.config.doubled

    net = whole(Net(read))
    for step in range(4):
        net.args.step = net.options["step"] = net.step = net.body[0].step = net.config.unread = step
        net.log.append(step)
        net(paddle.to_tensor(X))
    assert net.forward.get_traced_count() == 1


def test_an_equal_value_costs_no_trace_and_is_the_one_that_is_watched():
    net, x = Net(lambda net, x: x * sum(net.long)), paddle.to_tensor(X)
    static = whole(net.forward)
    static(x)
    net.long = [float(len("a"))] * 300
    static(x)
    assert static.get_traced_count() == 1
    net.long[0] = 7.0
    np.testing.assert_allclose(static(x).numpy(), net(x).numpy(), rtol=1e-4, atol=1e-4)


def counting(net, x):
    net.zero += 1
    return x * net.zero


def toggling(net, x):
    net.config.gain = 3 - net.config.gain
    return x * net.config.gain


def remembering(net, x):
    net.log.append(1)
    return x * len(net.log)


def length_of(net):
    return len(net.log)


def remembering_elsewhere(net, x):
    net.log.append(1)
    return x * length_of(net)


def advancing(net, x):
    return x * next(net.items)


def seeding(net, x):
    paddle.seed(1)
    return x * paddle.rand([4])


def warming_up(net, x):
    if not net.zero:
        net.zero = 1
        return x * 5
    return x


def drawing(net, x):
    return x * random.random() + np.random.rand()


@paddle.jit.not_to_static
def drawing_unconverted(net, x):
    return x * random.random()


@paddle.jit.not_to_static
def drawing_with_numpy(net, x):
    return x * np.random.rand()


@paddle.jit.not_to_static
def drawing_with_its_own(net, x):
    return x * net.generator.random()


@paddle.jit.not_to_static
def seeding_unconverted(net, x):
    paddle.seed(3)
    return x * paddle.rand([1])


@pytest.mark.parametrize("draw", [lambda: np.random.default_rng().random(), lambda: random.SystemRandom().random()])
def test_unconverted_code_draws_from_a_new_generator_on_each_call(draw):
    draw = paddle.jit.not_to_static(draw)
    net = whole(Net(lambda net, x: x * draw()))
    assert len({float(net(paddle.to_tensor(X)).sum()) for _ in range(3)}) == 3


def accumulating(net, x):
    net.table = net.table + net.start
    return x * net.table


@pytest.mark.parametrize(
    "read",
    [counting, toggling, remembering, remembering_elsewhere, advancing, seeding, warming_up, drawing, accumulating]
    + [drawing_unconverted, drawing_with_numpy, drawing_with_its_own, seeding_unconverted],
)
def test_a_function_that_changes_what_it_reads(read):
    def results(convert):
        paddle.seed(0), random.seed(0), np.random.seed(0)
        net = convert(Net(read))
        net.start, net.generator = net.table, np.random.default_rng(0)
        return [net(paddle.to_tensor(X)).numpy() for _ in range(4)]

    np.testing.assert_allclose(results(whole), results(lambda net: net), rtol=1e-4, atol=1e-4)


def test_assignments_are_repeated_when_a_graph_is_reused():
    config = Config()

    @whole
    def note(x):
        config.rows = x.shape[0]
        return x + 1

    for rows in (1, 2, 1):
        note(paddle.ones([rows]))
        assert config.rows == rows
    assert note.get_traced_count() == 2


def test_the_warning_names_what_keeps_changing():
    gain = 0
    static = whole(lambda x: x * gain)
    with pytest.warns(UserWarning, match="'gain' has changed"):
        for gain in range(11):  # noqa: B007
            static(paddle.ones([1]))


class Identity(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, x):
        return x * 1

    @staticmethod
    def backward(context, grad):
        return grad * 3


def assigned(net, x):
    out = paddle.zeros([6, 8])
    out[:, :4] = x
    return out


@pytest.mark.parametrize("read", [lambda net, x: Identity.apply(x), assigned])
def test_freezing_and_unfreezing_are_followed(read):
    net, x = Net(read), paddle.to_tensor(X)
    static = whole(net.forward)
    for is_trained in (False, True, False, True):
        net.requires_grad_(is_trained)
        assert static(x).stop_gradient is not is_trained
    found, expected = (paddle.grad(run(x).square().sum(), net.body[0].weight)[0].numpy() for run in (static, net))
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4)
    assert static.get_traced_count() == 2


def layers_that_keep_state():
    yield nn.LSTM(4, 4)
    yield nn.TransformerEncoderLayer(4, 2, 8)
    yield nn.utils.weight_norm(nn.Linear(4, 4))
    yield nn.utils.spectral_norm(nn.Linear(4, 4))


def test_library_layers_are_traced_once():
    for layer in layers_that_keep_state():
        static = whole(nn.Sequential(layer))
        for _ in range(3):
            static(paddle.ones([2, 3, 4]))
        assert static.forward.get_traced_count() == 1, layer


@pytest.mark.parametrize("spec", [None, [InputSpec([None, 4])]])
@pytest.mark.parametrize("view", [lambda x: x, lambda x: x.reshape([-1]), lambda x: x[1:], lambda x: x.T])
@pytest.mark.parametrize("branches", [False, True])
def test_retain_grads(spec, view, branches):
    kept = Config()

    def scored(x):
        features = view(x * 2)
        kept.squares = features * features
        features.retain_grads(), kept.squares.retain_grads()
        score = (kept.squares * 3).sum()
        if branches and score > 0:
            score = score + 1
        return features, score

    static = whole(scored, input_spec=spec)
    for _ in range(2):
        features, score = static(x := paddle.to_tensor(X, stop_gradient=False))
        score.backward()
        np.testing.assert_allclose(features.grad.numpy(), 6 * features.numpy(), rtol=1e-5)
        np.testing.assert_array_equal(kept.squares.grad.numpy(), np.full(features.shape, 3))
        assert x.grad is not None


def test_retain_grads_in_a_tensors_branch_is_refused():
    def scored(x):
        if x.sum() > 0:
            x = x * 2
            x.retain_grads()
        return x

    with pytest.raises(TypeError, match="retain_grads"):
        whole(scored)(paddle.to_tensor(X, stop_gradient=False))


def test_a_hook_sees_the_uses_before_it_too():
    def scored(x):
        hidden = x * 2
        out = hidden * 3
        hidden.register_hook(lambda grad: grad * 10)
        return out + hidden

    whole(scored)(x := paddle.to_tensor([1.0], stop_gradient=False)).backward()
    assert x.grad.item() == 80


def test_a_hook_in_a_tensors_branch_is_refused():
    def scored(x):
        hidden = x * 2
        if x.sum() > 0:
            hidden.register_hook(lambda grad: grad * 10)
        return hidden

    with pytest.raises(ValueError, match="a hook cannot"):
        whole(scored)(paddle.to_tensor([1.0], stop_gradient=False))


def test_freezing_for_a_part_of_the_function_is_refused():
    layer = nn.Linear(4, 4)

    def frozen(x):
        layer.requires_grad_(False)
        out = layer(x)
        layer.requires_grad_(True)
        return out

    with pytest.raises(TypeError, match="stop_gradient"):
        whole(frozen)(paddle.to_tensor(X))
