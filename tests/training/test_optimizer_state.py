import contextlib
import io

import numpy as np
import pytest

import paddle
from oarlock.backends.cpu.backend import always_compiling
from paddle import nn
from paddle.optimizer import lr

KINDS = "SGD Momentum Adam AdamW Adamax Adagrad Adadelta RMSProp Lamb NAdam RAdam ASGD Rprop"


def build(kind="Adam", frozen=False, dtype="float32", **options):
    paddle.seed(0)
    net = nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 4), nn.Linear(4, 4)).to(dtype=dtype)
    net[0].requires_grad_(not frozen)
    rate = lr.CosineAnnealingWarmRestarts(0.1, 2, 2)
    return net, getattr(paddle.optimizer, kind)(rate, parameters=net.parameters(), **options)


def train(net, optimizer, steps, scaler=None):
    for step in steps:
        x = paddle.to_tensor(np.random.default_rng(step).normal(size=(3, 4))).astype(net[0].weight.dtype)
        loss = (net(x).astype("float32") ** 2).mean()
        (scaler.scale(loss) if scaler else loss).backward()
        scaler.minimize(optimizer, loss) if scaler else optimizer.step()
        optimizer.clear_grad()
        optimizer._learning_rate.step()
    return nn.utils.parameters_to_vector(net.parameters()).astype("float32").numpy()


def stored(state):
    file = io.BytesIO()
    paddle.save(state, file)
    return paddle.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize(
    "options",
    [*[{"kind": kind} for kind in KINDS.split()], {"frozen": True}, {"dtype": "bfloat16", "multi_precision": True}],
    ids=str,
)
def test_a_model_built_again_resumes_exactly(options):
    net, optimizer = build(**options)
    train(net, optimizer, range(3))
    weights, state = stored(net.state_dict()), stored(optimizer.state_dict())
    other, resumed = build(**options)
    other.set_state_dict(weights)
    resumed.set_state_dict(state)
    np.testing.assert_array_equal(train(other, resumed, range(3, 6)), train(net, optimizer, range(3, 6)))


@pytest.mark.parametrize("kind", KINDS.split())
def test_generated_kernels_step_as_numpy_does(kind):
    def stepped(kernels):
        parameters = [nn.Parameter(paddle.linspace(-1, 1, size)) for size in (1, 37, 130)]
        clip = nn.ClipGradByGlobalNorm(1.0)
        optimizer = getattr(paddle.optimizer, kind)(0.1, parameters=parameters, grad_clip=clip)
        for step in range(7):
            sum((p * (step - 2)).sin().sum() for p in parameters).backward()
            with kernels():
                optimizer.step()
            optimizer.clear_grad()
        return np.concatenate([p.numpy() for p in parameters])

    np.testing.assert_allclose(stepped(always_compiling), stepped(contextlib.nullcontext), atol=2e-4)


@pytest.mark.parametrize("kernels", [always_compiling, contextlib.nullcontext])
@pytest.mark.parametrize("kind", KINDS.split())
def test_steps_in_float32_are_as_long_as_in_float64(kind, kernels):
    def moves(dtype):
        parameter = nn.Parameter(paddle.zeros([200], dtype))
        optimizer = getattr(paddle.optimizer, kind)(0.001, parameters=[parameter])
        places = [parameter.numpy().copy()]
        for grad in np.random.default_rng(0).normal(size=(9, 200)):
            (parameter * paddle.to_tensor(grad, dtype)).sum().backward()
            with kernels():
                optimizer.step()
            optimizer.clear_grad()
            places.append(parameter.numpy().copy())
        return np.abs(np.diff(places, axis=0)).sum(1, dtype="float64")

    ratios = moves("float32") / moves("float64")
    np.testing.assert_allclose(ratios[0], 1, rtol=1e-6)  # the powers of the betas have not been rounded yet
    np.testing.assert_allclose(ratios, 1, rtol=2e-4)


def test_state_of_another_optimizer_or_model_is_refused():
    net, optimizer = build()
    train(net, optimizer, range(1))
    with pytest.raises(ValueError, match="velocity"):
        build("Momentum")[1].set_state_dict(optimizer.state_dict())
    with pytest.raises(ValueError, match="does not fit"):
        paddle.optimizer.Adam(parameters=nn.Linear(4, 5).parameters()).set_state_dict(optimizer.state_dict())


def test_a_cleared_gradient_reads_as_zeros_or_none():
    weight = nn.Parameter(paddle.ones([2]))
    optimizer = paddle.optimizer.Momentum(1.0, parameters=[weight], rescale_grad=0.25)
    weight.sum().backward()
    optimizer.step()
    optimizer.clear_grad()
    assert weight.grad.tolist() == [0, 0] and weight.tolist() == [0.75, 0.75]
    optimizer.clear_grad(set_to_zero=False)
    optimizer.step()
    assert weight.grad is None and weight.tolist() == [0.75, 0.75]


def test_adamw_scales_the_rate_of_each_parameter():
    slow, fast = nn.Parameter(paddle.zeros([1])), nn.Parameter(paddle.zeros([1]))
    (slow + fast).backward()
    paddle.optimizer.AdamW(0.1, parameters=[slow, fast], lr_ratio=lambda p: 0.5 if p is slow else 1.0).step()
    assert [slow.item(), fast.item()] == pytest.approx([-0.05, -0.1], rel=1e-4)


def test_a_whole_step_can_be_recorded():
    wanted = train(*build(grad_clip=nn.ClipGradByGlobalNorm(0.1)), range(5))
    net, optimizer = build(grad_clip=nn.ClipGradByGlobalNorm(0.1))
    step = optimizer.step
    optimizer.step = paddle.jit.to_static(lambda: step())
    np.testing.assert_allclose(train(net, optimizer, range(5)), wanted, atol=1e-5)


@pytest.fixture
def mixed_precision():
    paddle.set_flags({"FLAGS_amp_on_cpu": True, "FLAGS_emulate_bfloat16": True})
    yield
    paddle.set_flags({"FLAGS_amp_on_cpu": False, "FLAGS_emulate_bfloat16": False})


def test_mixed_precision_is_off_on_the_cpu():
    x = paddle.ones([2, 2])
    with paddle.amp.auto_cast():
        assert (x @ x).dtype == paddle.float32 and not paddle.is_autocast_enabled()
    assert paddle.amp.GradScaler().scale(x) is x
    assert paddle.amp.decorate(nn.Linear(2, 2), level="O2").weight.dtype == paddle.float32


def test_auto_cast_chooses_each_operators_type(mixed_precision):
    x = paddle.ones([2, 2], requires_grad=True)
    with paddle.amp.auto_cast(dtype="bfloat16", custom_black_list={"relu"}):
        product = x @ x
        found = [product, product.tanh(), product.exp(), product + x, nn.functional.relu(product)]
        with paddle.amp.auto_cast(False):
            found.append(x @ x)
    assert [str(each.dtype)[7:] for each in found] == ["bfloat16"] * 2 + ["float32"] * 4
    product.sum().backward()
    assert x.grad.dtype == paddle.float32 and x.grad.tolist() == [[4, 4], [4, 4]]


def test_decorated_training_follows_float32(mixed_precision):
    wanted = train(*build("Momentum"), range(4))
    net, optimizer = paddle.amp.decorate(*build("Momentum"), level="O2")
    found = train(net, optimizer, range(4), paddle.amp.GradScaler(init_loss_scaling=64))
    assert net[0].weight.dtype == paddle.float16
    np.testing.assert_allclose(found, wanted, atol=5e-3)


def test_scaler_skips_an_overflow_and_adapts(mixed_precision):
    weight = nn.Parameter(paddle.zeros([1]))
    optimizer = paddle.optimizer.SGD(1.0, parameters=[weight])
    scaler, history = paddle.amp.GradScaler(init_loss_scaling=8, incr_every_n_steps=2), []
    for slope in (1, float("inf"), 1, 1):
        scaler.scale(weight * slope).backward()
        scaler.step(optimizer)
        scaler.update()
        optimizer.clear_grad()
        history.append((weight.item(), scaler.state_dict()["scale"].item()))
    assert history == [(-1, 8), (-1, 4), (-2, 4), (-3, 8)]


def test_model_saves_loads_and_reports_progress(tmp_path, capsys):
    def model():
        net, optimizer = build()
        made = paddle.Model(net)
        made.prepare(optimizer, nn.MSELoss())
        return made

    x = paddle.linspace(-1, 1, 24).reshape([6, 4])
    data, first, second = paddle.io.TensorDataset([x, -x]), model(), model()
    first.fit(data, data, 2, num_iters=4, save_dir=tmp_path, verbose=2)
    printed = capsys.readouterr().out
    assert "Epoch 2/2" in printed and "step 3/3 - loss: " in printed
    second.load(tmp_path / "final")
    for each in (first, second):
        each.fit(data, batch_size=2, shuffle=False, verbose=1)
    assert "3/3" in capsys.readouterr().out
    np.testing.assert_array_equal(first.predict_batch(x)[0], second.predict_batch(x)[0])


def test_lbfgs_stops_when_it_no_longer_moves_even_with_no_tolerance():
    point = paddle.create_parameter([2], "float32", default_initializer=paddle.nn.initializer.Constant(0))
    options = {"max_iter": 500, "tolerance_grad": 0, "tolerance_change": 0, "line_search_fn": "strong_wolfe"}
    optimizer = paddle.optimizer.LBFGS(parameters=[point], **options)

    def closure():
        optimizer.clear_grad()
        loss = point.sum()
        loss.backward()
        return loss + (point != 0).any().astype("float32") * 128  # any move is worse, as in rounding noise

    optimizer.step(closure)
    assert optimizer.state["n_iter"] == 1 and point.tolist() == [0, 0]


def test_a_state_that_lacks_a_trained_parameter_warns_once():
    net, optimizer = build()
    train(net, optimizer, range(1))
    state = stored(optimizer.state_dict())
    optimizer = paddle.optimizer.Adam(optimizer._learning_rate, parameters=net.parameters())
    optimizer.set_state_dict({key: x for key, x in state.items() if not key.startswith(net[3].weight.name)})
    with pytest.warns(UserWarning, match=f"nothing for 1 parameters, such as {net[3].weight.name}") as caught:
        train(net, optimizer, range(2))
    assert len(caught) == 1
