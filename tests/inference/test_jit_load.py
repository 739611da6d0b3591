import copy
import tracemalloc

import numpy as np
import pytest
from formats import recorded_exports as recorded
from formats.edited_exports import with_attributes

import paddle

BOTH = pytest.mark.parametrize("version", ["v2", "v3"])


def load(name, folder):
    recorded.write(name, folder)
    return paddle.jit.load(folder / "model")


def arrays(outputs):
    return [tensor.numpy() for tensor in (outputs if isinstance(outputs, list) else [outputs])]


@BOTH
@pytest.mark.parametrize("case", ["batch_norm2d", "lstm", "if_nested", "loop_appends", "dropout"])
def test_matches_paddle_in_either_mode(tmp_path, case, version):
    layer = load(f"{case}/{version}", tmp_path)
    assert not layer.training
    for inputs, outputs in recorded.samples(f"{case}/{version}"):
        recorded.assert_same(arrays(layer(*map(paddle.to_tensor, inputs.values()))), outputs)
        if (case, version) != ("dropout", "v2"):
            layer.train()


def test_training_turns_on_the_dropout_of_a_pdmodel(tmp_path):
    layer = load("dropout/v2", tmp_path)
    inputs, outputs = recorded.samples("dropout/v2")[0]
    paddle.seed(0)
    layer.train()
    draws = np.stack([arrays(layer(*inputs.values()))[0] for _ in range(20)])
    assert 0.15 < (draws == 0).mean() < 0.35
    np.testing.assert_allclose(np.abs(draws).max(0), np.abs(outputs[0]) / 0.75, rtol=1e-5)
    layer.eval()
    recorded.assert_same(arrays(layer(*inputs.values())), outputs)


def test_training_moves_the_statistics_of_a_pdmodel_unless_they_are_global(tmp_path):
    program, _ = recorded.write("batch_norm2d/v2", tmp_path)
    program.write_bytes(with_attributes("batch_norm2d/v2", "batch_norm", use_global_stats=False)[0])
    layer = paddle.jit.load(tmp_path / "model")
    (x,) = recorded.samples("batch_norm2d/v2")[0][0].values()
    bias, _, mean, _ = (parameter.numpy() for parameter in layer.parameters())
    layer.train()
    out = layer(x)
    out.sum().backward()
    np.testing.assert_allclose(out.numpy().mean((0, 2, 3)), bias, atol=1e-5)
    np.testing.assert_allclose(layer.parameters()[2].numpy(), 0.9 * mean + 0.1 * x.mean((0, 2, 3)), atol=1e-5)


@BOTH
def test_fine_tuning_follows_the_gradient(tmp_path, version):
    layer = load(f"linear/{version}", tmp_path)
    bias, weight = (parameter.numpy() for parameter in layer.parameters())
    x = recorded.samples(f"linear/{version}")[1][0]["x0"]
    optimizer = paddle.optimizer.SGD(0.1, parameters=layer.parameters())
    layer(x).sum().backward()
    optimizer.step()
    rows = x.reshape(-1, 4)
    want = x @ (weight - 0.1 * rows.sum(0)[:, None]) + bias - 0.1 * len(rows)
    np.testing.assert_allclose(layer(x).numpy(), want, atol=1e-5)


@BOTH
def test_statistics_are_not_trained(tmp_path, version):
    layer = load(f"batch_norm2d/{version}", tmp_path)
    layer(*recorded.samples(f"batch_norm2d/{version}")[0][0].values()).sum().backward()
    assert [parameter.grad is not None for parameter in layer.parameters()] == [True, True, False, False]


def test_a_gradient_passes_through_a_loop(tmp_path):
    x = paddle.to_tensor([[3.0, 1.0, 2.0]], stop_gradient=False)
    load("loop_until_small/v2", tmp_path)(x).sum().backward()
    assert x.grad.tolist() == [[0.25] * 3]


def test_a_copy_has_weights_of_its_own(tmp_path):
    layer = load("linear/v3", tmp_path)
    inputs, outputs = recorded.samples("linear/v3")[0]
    copied = copy.deepcopy(layer)
    layer.set_state_dict({key: value * 0 for key, value in layer.state_dict().items()})
    assert not layer(inputs).numpy().any()
    recorded.assert_same(arrays(copied(inputs)), outputs)


def test_bad_calls(tmp_path):
    with pytest.raises(ValueError, match=r"missing\.json"):
        paddle.jit.load(tmp_path / "missing")
    layer = load("linear/v3", tmp_path)
    with pytest.raises(ValueError, match="colour"):
        paddle.jit.load(tmp_path / "model", colour=1)
    with pytest.raises(ValueError, match=r"takes 1 inputs \(x0\)"):
        layer()


def test_a_loaded_layer_joins_a_converted_function(tmp_path):
    layer = load("if_nested/v3", tmp_path)
    converted = paddle.jit.to_static(lambda x: layer(x * 1), full_graph=True)
    for inputs, outputs in recorded.samples("if_nested/v3"):
        recorded.assert_same(arrays(converted(paddle.to_tensor(inputs["x0"]))), outputs)


@pytest.mark.parametrize("name", ["dropout/v3", "loop_appends/v3"])
def test_outputs_are_the_callers_own(tmp_path, name):
    layer = load(name, tmp_path)
    inputs, outputs = recorded.samples(name)[0]
    x = paddle.to_tensor(inputs["x0"])
    with paddle.no_grad():
        for output in layer(x):
            output.zero_()
    recorded.assert_same(arrays(layer(x)), outputs)


def test_loading_holds_the_weights_once(tmp_path):
    layer = paddle.nn.Embedding(4096, 1024)
    paddle.jit.save(layer, tmp_path / "model", [paddle.static.InputSpec([None], "int64")])
    paddle.jit.load(tmp_path / "model")  # so that imports are not counted
    tracemalloc.start()
    try:
        paddle.jit.load(tmp_path / "model")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 1 <= peak / layer.weight.numpy().nbytes < 1.2
