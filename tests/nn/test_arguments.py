"""Arguments that must reach their effect, or be refused."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import paddle
import paddle.nn.functional as F
from paddle import nn, static
from paddle.vision import transforms

ROW = paddle.to_tensor([[1.0, 2.0]])
CORNERS = [[0, 0], [7, 0], [7, 7], [0, 7]], [[2, 2], [5, 2], [5, 5], [2, 5]]


class Masked(nn.Layer):
    def __init__(self):
        super().__init__()
        self.scale, self.masks = self.create_parameter([1]), []

    def forward(self, x, mask=None):
        self.masks.append(mask is not None)
        return x * self.scale


@pytest.mark.parametrize(
    ("parts", "loss", "labels", "masked"),
    [
        (3, nn.MSELoss(), None, True),
        (2, nn.MSELoss(), None, False),
        (2, lambda out: out.sum(), None, True),
        (1, lambda out: out.sum(), None, False),
        (3, lambda out, a, b: (out - a - b).sum(), [static.InputSpec([None, 2])] * 2, False),
    ],
)
def test_a_model_gives_optional_inputs_what_the_labels_leave(parts, loss, labels, masked):
    model, data = paddle.Model(Masked(), labels=labels), paddle.io.TensorDataset([ROW] * parts)
    model.prepare(paddle.optimizer.SGD(parameters=model.parameters()), loss)
    for run in (model.fit, model.evaluate, model.predict):
        run(data, verbose=0)
    assert model.network.masks == [masked] * 3


def test_a_model_predicts_with_as_many_inputs_as_it_takes():
    model = paddle.Model(Masked())
    for parts in (1, 2, 3):
        model.predict(paddle.io.TensorDataset([ROW] * parts), verbose=0)
    assert model.network.masks == [False, True, True]


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "CMYK", "F"])
@pytest.mark.parametrize("fill", [200, 200.0, np.uint8(200)])
def test_one_number_fills_every_band(mode, fill):
    image, wanted = Image.new(mode, (8, 8)), [200] * Image.getmodebands(mode)
    for result in (
        transforms.affine(image, 0, (0, 0), 0.5, 0, fill=fill),
        transforms.perspective(image, *CORNERS, fill=fill),
        transforms.pad(image, 1, fill),
    ):
        assert np.ravel(result.getpixel((0, 0))).tolist() == wanted
    corner = np.ravel(transforms.rotate(image, 45, fill=fill).getpixel((0, 0))).tolist()
    assert corner == ([200, 200, 200, 255] if mode == "RGBA" else wanted)


@pytest.mark.parametrize("iterations", [0, 1, 20])
def test_spectral_norms_gradient_agrees_with_finite_differences(iterations):
    paddle.seed(0)
    layer = nn.SpectralNorm([3, 2], 1, iterations, dtype="float64")
    weight, weights = np.random.default_rng(0).normal(size=(2, 3, 2))

    def loss(x):
        return (layer(x) * paddle.to_tensor(weights)).sum()

    loss(x := paddle.to_tensor(weight, stop_gradient=False)).backward()
    steps = np.eye(6).reshape(6, 3, 2) * 1e-6
    slopes = [float(loss(paddle.to_tensor(weight + d)) - loss(paddle.to_tensor(weight - d))) / 2e-6 for d in steps]
    assert_allclose(x.grad.numpy().ravel(), slopes, rtol=1e-5, atol=1e-7)


def test_numpy_takes_paddles_flags():
    assert ROW.numpy(False).tolist() == ROW.numpy(force=True).tolist() == [[1, 2]]


def test_a_batch_norm_for_testing_starts_in_evaluation_mode():
    layer, x = nn.BatchNorm(1, is_test=True), paddle.arange(4.0).reshape([4, 1])
    assert_allclose(layer(x).numpy(), x.numpy(), rtol=1e-4)
    assert abs(float(layer.train()(x).mean())) < 1e-6


@pytest.mark.parametrize("optimizer", [paddle.optimizer.Adam, paddle.optimizer.AdamW])
@pytest.mark.parametrize(("sparse", "lazy"), [(True, True), (True, False), (False, True)])
@pytest.mark.parametrize("wrap", [lambda step: step, paddle.jit.to_static])
def test_lazy_mode_leaves_the_rows_that_a_sparse_embedding_did_not_read(optimizer, sparse, lazy, wrap):
    table = nn.Embedding(3, 2, sparse=sparse, weight_attr=nn.initializer.Constant(1.0))
    optimizer = optimizer(0.1, parameters=table.parameters(), lazy_mode=lazy)

    @wrap
    def step(ids):
        table(ids).sum().backward()
        optimizer.step()
        optimizer.clear_grad()

    step(paddle.to_tensor([0]))
    before = table.weight.numpy()
    step(paddle.to_tensor([1]))
    assert_allclose(before[0], 0.9256 if sparse and type(optimizer) is paddle.optimizer.Adam else 0.9, atol=2e-3)
    assert (table.weight.numpy() != before).all(1).tolist()[:2] == [not (sparse and lazy), True]


@pytest.fixture
def main():
    paddle.enable_static()
    with static.scope_guard(static.Scope()), static.program_guard(program := static.Program(), static.Program()):
        yield program
    paddle.disable_static()


@pytest.mark.parametrize("persistable", [False, True])
def test_a_global_variable_is_saved_only_if_persistable(persistable, main):
    count = static.create_global_var([1], 1.0, "float32", persistable, name="count")
    paddle.increment(count)
    (executor := static.Executor()).run(static.default_startup_program())
    assert [executor.run(main, fetch_list=[count])[0].item() for _ in range(2)] == [2, 3]
    assert count.persistable == ("count" in main.state_dict()) == persistable


@pytest.mark.parametrize("averaged", [False, True])
@pytest.mark.parametrize("norm", [static.nn.batch_norm, lambda x, **options: nn.BatchNorm(1, **options)(x)])
def test_a_moving_average_takes_in_the_running_statistics_unless_told_not_to(norm, averaged, main):
    norm(static.data("x", [2, 1]), moving_mean_name="mean", do_model_average_for_mean_and_var=averaged)
    (average := static.ExponentialMovingAverage(0.5)).update()
    (executor := static.Executor()).run(static.default_startup_program())
    for _ in range(2):  # the running mean goes to 1, and then to 1.9
        executor.run(main, {"x": np.full((2, 1), 10, "float32")})
    with average.apply(executor):
        assert_allclose(main.state_dict()["mean"], 1.6 if averaged else 1.9, rtol=1e-5)


def program_with_hooks():
    layer = paddle.jit.to_static(nn.Linear(2, 1), full_graph=True)
    layer.register_forward_post_hook(lambda layer, inputs, out: out * 2)
    return layer.forward.concrete_program_specify_input_spec([static.InputSpec([1, 2])], with_hook=True)


@pytest.mark.parametrize(
    ("argument", "call"),
    [
        ("with_hook", program_with_hooks),
        ("use_input_stats", lambda: F.instance_norm(ROW[None], use_input_stats=False)),
        ("groups", lambda: paddle.vision.models.resnet.BasicBlock(2, 2, groups=2)),
        ("base_width", lambda: paddle.vision.models.resnet.BasicBlock(2, 2, base_width=4)),
        ("topk", lambda: static.auc(ROW, ROW, topk=2)),
        ("callbacks", lambda: paddle.optimizer.SGD(parameters=[ROW]).backward(ROW, callbacks=[print])),
        ("comm_world", lambda: paddle.distributed.fleet.UtilBase().barrier("server")),
        ("group", lambda: F.class_center_sample(paddle.to_tensor([1]), 4, 2, group=True)),
        ("place of a GPU", lambda: nn.Linear(1, 1).cuda(paddle.CPUPlace())),
        ("argument", lambda: paddle.metric.Accuracy(top_k=5)),
        ("argument", lambda: paddle.metric.Precision(threshold=0.3)),
        ("argument", lambda: paddle.metric.Auc(thresholds=3)),
    ],
)
def test_what_cannot_be_honoured_is_refused(argument, call):
    with pytest.raises((NotImplementedError, TypeError), match=argument):
        call()
