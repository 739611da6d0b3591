import copy
import pickle
import threading

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.utils import unique_name


class MyNet2D(nn.Layer):
    def __init__(self):
        super().__init__()
        self.a = nn.Linear(2, 3)
        self.w = self.create_parameter([2])
        self.b = self.create_parameter([2], is_bias=True)
        self.register_buffer("kept", paddle.ones([1]))
        self.transient = paddle.ones([2])
        self.again = self.a

    def forward(self, x, scale=1):
        return self.a(x * self.w + self.b) * scale


def test_members_have_paddles_names_and_order():
    with unique_name.guard():
        net = MyNet2D()
    assert list(net.state_dict()) == ["w", "b", "kept", "a.weight", "a.bias", "again.weight", "again.bias"]
    assert [p.name for p in net.parameters()] == ["my_net2d_0.w_0", "my_net2d_0.b_0", "linear_0.w_0", "linear_0.b_0"]
    assert [name for name, _ in net.named_buffers()] == ["kept", "transient"]
    assert [name for name, _ in net.named_sublayers()] == ["a"]
    assert net.get_parameter("a.bias") is net.a.bias
    assert repr(nn.Sequential(nn.Sequential(nn.Tanh()))) == "Sequential(\n  (0): Sequential(\n    (0): Tanh()\n  )\n)"


@pytest.mark.parametrize("name", ["w", "a", "kept"])
def test_a_member_is_replaced_only_by_its_kind_or_none(name):
    net = MyNet2D()
    with pytest.raises(TypeError, match=name):
        setattr(net, name, 3)
    setattr(net, name, None)
    assert getattr(net, name) is None
    delattr(net, name)
    assert not hasattr(net, name)


def test_a_failing_property_shows_its_own_error():
    class Broken(nn.Layer):
        @property
        def size(self):
            return self.misspelt

    with pytest.raises(AttributeError, match="misspelt"):
        _ = Broken().size


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_copies_share_nothing_and_still_train(duplicate):
    net, x = MyNet2D(), paddle.ones([1, 2])
    net(x).sum().backward()
    copied = duplicate(net)
    assert copied.again is copied.a and copied(x).tolist() == net(x).tolist()
    copied.w.set_value(np.zeros(2, "float32"))
    copied(x).sum().backward()
    assert net.w.numpy().all() and copied.w.grad.tolist() == net.w.grad.tolist()


def test_loading_reports_misfits_and_a_wrong_type_changes_nothing():
    net = MyNet2D()
    with pytest.warns(UserWarning, match="Skip loading for"):
        missing, unexpected = net.set_state_dict({"w": np.ones(3, "float32"), "b": np.ones(2, "float32"), "z": 1})
    assert (missing[:2], unexpected, net.b.tolist()) == (["w", "kept"], ["w", "z"], [1, 1])
    before = net.w.tolist()
    with pytest.raises(AssertionError, match="float64"):
        net.set_state_dict({"w": np.ones(2, "float32"), "b": np.ones(2)})
    assert net.w.tolist() == before
    with pytest.raises(RuntimeError, match="kept"):
        net.load_state_dict({"w": paddle.ones([2])})


def test_hooks_change_inputs_and_outputs_until_removed():
    net, x = MyNet2D(), paddle.ones([1, 2])
    plain = net(2 * x).numpy()
    handles = [
        net.register_forward_pre_hook(lambda layer, inputs: 2 * inputs[0]),
        net.register_forward_pre_hook(lambda layer, inputs, kwargs: (inputs, {"scale": 3}), with_kwargs=True),
        net.register_forward_post_hook(lambda layer, inputs, out: out + 1),
        net.register_forward_post_hook(lambda layer, inputs, out: -out, prepend=True),
    ]
    np.testing.assert_allclose(net(x).numpy(), 1 - 3 * plain, rtol=1e-6)
    for handle in handles:
        handle.remove()
    np.testing.assert_array_equal(net(2 * x).numpy(), plain)


def test_conversion_keeps_the_parameters_that_an_optimizer_holds():
    net = MyNet2D()
    optimizer = paddle.optimizer.SGD(1.0, parameters=net.parameters())
    net(paddle.ones([1, 2])).sum().backward()
    net.to(dtype="float64")(paddle.ones([1, 2], "float64")).sum().backward()
    optimizer.step()
    assert net.kept.dtype == paddle.float64 and net.a.bias.tolist() == [-2, -2, -2]
    with pytest.raises(ValueError, match="gpu"):
        net.to("gpu")


def test_containers_behave_as_lists_and_dicts():
    a, b, c = nn.ReLU(), nn.Tanh(), nn.Sigmoid()
    layers = nn.LayerList([a, c])
    layers.insert(1, b)
    assert list(layers[1:]) == [b, c] and layers.pop(0) is a and list(layers._sub_layers) == ["0", "1"]
    chain = nn.Sequential(("first", a), ("second", b)).append(c)
    assert (chain["second"], chain[-1], len(chain[:2])) == (b, c, 2)
    named = nn.LayerDict({"x": a})
    named.update([("y", b)])
    assert list(named.items()) == [("x", a), ("y", b)] and "y" in named
    weight = paddle.create_parameter([1], "float32")
    assert nn.ParameterList([weight])[-1] is nn.ParameterDict({"w": weight}).parameters()[0]
    with pytest.raises(IndexError):
        layers[2]


def test_initializers_follow_the_seed_the_global_setting_and_lazy_guard():
    def drawn():
        paddle.seed(5)
        return nn.Linear(2, 2).weight.tolist()

    assert drawn() == drawn() != nn.Linear(2, 2).weight.tolist()
    nn.initializer.set_global_initializer(nn.initializer.Constant(2), nn.initializer.Constant(3))
    try:
        with paddle.LazyGuard():
            layer = nn.Linear(1, 1)
    finally:
        nn.initializer.set_global_initializer(None)
    layer.bias.initialize()
    assert (layer.weight._is_initialized(), layer.bias._is_initialized()) == (False, True)
    assert (layer.weight.item(), layer.bias.item()) == (0, 3)
    assert nn.init.eye_(paddle.ones([2, 2])).tolist() == [[1, 0], [0, 1]]
    kernel = paddle.create_parameter([1, 1, 4, 4], "float32", default_initializer=nn.initializer.Bilinear())
    np.testing.assert_array_equal(kernel.numpy()[0, 0] * 16, np.outer([1, 3, 3, 1], [1, 3, 3, 1]))


def test_no_grad_belongs_to_its_thread_and_wraps_generators():
    seen = []

    @paddle.no_grad()
    def modes():
        yield paddle.is_grad_enabled()

    with paddle.no_grad():
        thread = threading.Thread(target=lambda: seen.append(paddle.is_grad_enabled()))
        thread.start()
        thread.join()
        with paddle.set_grad_enabled(True):
            seen += [(inside, paddle.is_grad_enabled()) for inside in modes()]
        seen.append(paddle.is_grad_enabled())
    assert seen == [True, (False, True), False]


class Exp(paddle.autograd.PyLayer):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(out := x.exp())
        return out

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensor()[0]


def test_pylayer_has_second_derivatives_and_keeps_an_overwritten_value():
    x = paddle.to_tensor([0.5], stop_gradient=False)
    (first,) = paddle.grad(Exp.apply(x), x, create_graph=True)
    assert paddle.grad(first, x)[0].item() == pytest.approx(np.exp(0.5))
    Exp.apply(x).add_(paddle.ones([1])).backward()
    assert x.grad.item() == pytest.approx(np.exp(0.5))


def test_saved_tensors_go_through_the_hooks():
    x = paddle.to_tensor([3.0], stop_gradient=False)
    with paddle.autograd.saved_tensors_hooks(lambda tensor: tensor.numpy(), lambda array: paddle.to_tensor(array * 10)):
        y = x * x
    (y + x * x).backward()
    assert x.grad.item() == 66


def test_flops_counts_multiply_adds():
    net = nn.Sequential(nn.Conv2D(4, 6, 3, groups=2), nn.BatchNorm2D(6), nn.Flatten(), nn.Linear(96, 5))
    assert paddle.flops(net, [1, 4, 6, 6]) == 96 * (2 * 9 + 1) + 2 * 96 + 96 * 5
    assert net.training
