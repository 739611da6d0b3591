"""Models that assign to their buffers, draw with a seed, or hold a PyLayer."""

import numpy as np
import pytest

import paddle
from oarlock.core.tensor import Tensor
from oarlock.formats.model import Model
from oarlock.formats.program import Operator, StoredBlock, StoredProgram, Variable
from paddle import inference, nn, static
from paddle.static import InputSpec

INPUTS = [np.float32(row) for row in ([1, 2], [-5, 1], [3, 4], [2, 2])]


class Stateful(nn.Layer):
    def __init__(self, step):
        super().__init__()
        self.step = step
        self.register_buffer("cache", None)
        self.register_buffer("first", paddle.zeros([2]))
        self.register_buffer("second", paddle.ones([2]))
        self.plain = paddle.ones([2])

    def forward(self, x):
        return self.step(self, x)


def assigns(layer, x):
    paddle.assign(layer.first + x, layer.first)
    return layer.first


def replaces(layer, x):
    layer.first = layer.first + x
    layer.plain = layer.plain * x
    return layer.first + layer.plain


def fills_a_cache_too(layer, x):
    layer.cache = x * 3
    layer.second = layer.second + layer.cache
    return layer.second + layer.first


def returns_the_old_value(layer, x):
    old = layer.first.clone()
    layer.first[0] = x[1]
    return old


def swaps(layer, x):
    old = layer.first.clone()
    paddle.assign(layer.second, layer.first)
    paddle.assign(old + x, layer.second)
    return old


def writes_in_a_branch(layer, x):
    if x.sum() > 0:
        layer.first.add_(x)
    return layer.first * 2


def grows(layer, x):
    layer.first = paddle.concat([layer.first, x])
    return layer.first.sum()


def predictor_of(prefix):
    predictor = inference.create_predictor(inference.Config(f"{prefix}.json", f"{prefix}.pdiparams"))
    return lambda x: predictor.run([x])[0]


@pytest.mark.parametrize("opened", [predictor_of, paddle.jit.load])
@pytest.mark.parametrize(
    "step", [assigns, replaces, fills_a_cache_too, returns_the_old_value, swaps, writes_in_a_branch]
)
def test_an_export_keeps_its_state_as_the_layer_does(tmp_path, step, opened):
    layer = Stateful(step)
    paddle.jit.save(layer, tmp_path / "model", [InputSpec([2])])
    model = opened(tmp_path / "model")
    outputs = [model(paddle.to_tensor(x)) for x in INPUTS]
    assert [out.tolist() for out in outputs] == [layer(paddle.to_tensor(x)).tolist() for x in INPUTS]


def test_a_loaded_layer_exports_its_state_again(tmp_path):
    paddle.jit.save(Stateful(assigns), tmp_path / "first", [InputSpec([2])])
    paddle.jit.save(paddle.jit.load(tmp_path / "first"), tmp_path / "second")
    model = predictor_of(tmp_path / "second")
    assert [model(x).tolist() for x in INPUTS] == np.cumsum(INPUTS, 0).tolist()


def test_a_state_that_changes_its_shape_is_refused(tmp_path):
    with pytest.raises(NotImplementedError, match="Keep the shape"):
        paddle.jit.save(Stateful(grows), tmp_path / "model", [InputSpec([2])])


def test_a_program_keeps_its_state(tmp_path):
    paddle.enable_static()
    try:
        with static.scope_guard(static.Scope()), static.program_guard(static.Program(), static.Program()):
            x, total = static.data("x", [2]), static.create_global_var([2], 0.0, "float32", persistable=True)
            paddle.assign(total + x, total)
            out, executor = total * 1, static.Executor()
            executor.run(static.default_startup_program())
            static.save_inference_model(tmp_path / "model", [x], [out], executor)
            program, _, fetches = static.load_inference_model(tmp_path / "model", executor)
            totals = [executor.run(program, {"x": row}, fetches)[0].tolist() for row in INPUTS]
    finally:
        paddle.disable_static()
    assert totals == np.cumsum(INPUTS, 0).tolist()


@pytest.mark.parametrize("frozen", [True, False])
def test_a_pdmodel_keeps_a_state_that_grows(frozen):
    joined = Operator("concat", {"X": ["seen", "x"]}, {"Out": ["seen"]})
    variables = {key: Variable(key, np.dtype("float32"), (size,)) for key, size in (("x", 2), ("seen", -1))}
    program = StoredProgram(StoredBlock([joined], ["x"], ["seen"]), variables, ["seen"], ["seen"], legacy=True)
    model = Model("growing", program, {"seen": Tensor.wrap(np.float32([9]))}, frozen=frozen)
    outputs = [model([Tensor.wrap(x)])[0] for x in INPUTS[:2]]
    assert [out.array().tolist() for out in outputs] == [[9, 1, 2], [9, 1, 2, -5, 1]]


def seeded(x):
    return x + paddle.uniform(x.shape, seed=7) + paddle.tensor.random.gaussian(x.shape, seed=3)


@pytest.mark.parametrize("size", [2, None])
def test_a_seed_is_exported(tmp_path, size):
    paddle.jit.save(seeded, tmp_path / "model", [InputSpec([size])])
    model, x = paddle.jit.load(tmp_path / "model"), paddle.zeros([2])
    np.testing.assert_allclose(model(x).numpy(), (seeded if size else model)(x).numpy(), rtol=1e-5)


class Reversed(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, x):
        return x * 2

    @staticmethod
    def backward(context, gradient):
        return -gradient


class AroundPyLayer(nn.Layer):
    def __init__(self):
        super().__init__()
        self.before, self.after = nn.Linear(2, 2), nn.Linear(2, 2)

    def forward(self, x):
        hidden = self.before(x)
        return self.after(Reversed.apply(hidden)), hidden


@pytest.mark.parametrize("exports", [1, 2])
def test_a_gradient_that_needs_a_pylayer_is_an_error(tmp_path, exports):
    layer = loaded = AroundPyLayer()
    for _ in range(exports):
        paddle.jit.save(loaded, tmp_path / "model", [InputSpec([None, 2])])
        loaded = paddle.jit.load(tmp_path / "model")
    x = paddle.ones([3, 2])
    np.testing.assert_allclose(loaded(x)[0].numpy(), layer(x)[0].numpy(), atol=1e-5)
    loaded(x)[1].sum().backward()
    with pytest.raises(NotImplementedError, match="PyLayer Reversed"):
        loaded(x)[0].sum().backward()


def test_what_follows_a_pylayer_can_be_trained(tmp_path):
    layer, x = AroundPyLayer(), paddle.ones([3, 2])
    paddle.jit.save(layer, tmp_path / "model", [InputSpec([None, 2])])
    loaded = paddle.jit.load(tmp_path / "model")
    for parameter in loaded.parameters():
        parameter.stop_gradient = parameter.name.startswith((layer.before.weight.name, layer.before.bias.name))
    for each in (layer, loaded):
        each(x)[0].sum().backward()
    bias, weight = (parameter.grad.numpy() for parameter in loaded.parameters() if parameter.trainable)
    np.testing.assert_allclose(weight, layer.after.weight.grad.numpy(), atol=1e-5)
    np.testing.assert_allclose(bias, layer.after.bias.grad.numpy())


def test_a_pylayer_in_unconverted_code_counts_too(tmp_path):
    layer, x = AroundPyLayer(), paddle.ones([3, 2])
    unconverted = paddle.jit.not_to_static(lambda x: layer.after(Reversed.apply(layer.before(x))))
    outer = nn.Sequential(layer)
    layer.forward = lambda x: unconverted(x)
    paddle.jit.save(outer, tmp_path / "model", [InputSpec([None, 2])])
    with pytest.raises(NotImplementedError, match="PyLayer Reversed"):
        paddle.jit.load(tmp_path / "model")(x).sum().backward()
    expected = paddle.grad(outer(x).sum(), layer.before.weight)[0]
    found = paddle.grad(paddle.jit.to_static(outer, full_graph=True)(x).sum(), layer.before.weight)[0]
    np.testing.assert_allclose(found.numpy(), expected.numpy(), atol=1e-5)
