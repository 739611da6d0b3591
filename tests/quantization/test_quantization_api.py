"""`paddle.quantization`. The numbers were recorded from PaddlePaddle 3.3.1."""

import sys

import numpy as np
import pytest
from quantized_runs import integer_layers, predicted

import paddle
from paddle import nn
from paddle.nn.quant.format import LinearQuanter
from paddle.quantization import PTQ, QAT, BaseQuanter, QuantConfig, quanter
from paddle.quantization.observers import AbsmaxObserver, GroupWiseWeightObserver
from paddle.quantization.quanters import FakeQuanterWithAbsMaxObserver as Quanter

X = np.random.default_rng(1).standard_normal((2, 2, 4, 4)).astype("float32")
SPEC = [paddle.static.InputSpec([None, 2, 4, 4])]


def network():
    net, rng = nn.Sequential(nn.Conv2D(2, 3, 3), nn.ReLU(), nn.Flatten(), nn.Linear(12, 2)), np.random.default_rng(0)
    for parameter in net.parameters():
        parameter.set_value(rng.standard_normal(parameter.shape).astype("float32"))
    return net


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-5)


def assert_exports_as_integers(model, expected, folder):
    assert_close(model(paddle.to_tensor(X)), expected)
    paddle.jit.save(model, str(folder / "model"), SPEC)
    out, labels = predicted(folder, X)
    assert_close(out, expected)
    assert integer_layers(labels) == 2


def kinds(model):
    return [type(layer).__name__ for layer in model.children()]


@pytest.mark.parametrize("compiled", [None, False, True])
def test_training_moves_the_scales(compiled):
    model = QAT(QuantConfig(Quanter(), Quanter())).quantize(net := network())
    assert kinds(model) == ["QuantedConv2D", "ObserveWrapper", "ObserveWrapper", "QuantedLinear"] != kinds(net)
    call = model if compiled is None else paddle.jit.to_static(model, full_graph=compiled)
    assert_close(call(paddle.to_tensor(X)), [[-3.9450455, 6.109448], [-0.55990875, 1.1540645]])
    out = call(paddle.to_tensor(2 * X))
    assert_close(out, [[-5.8420467, 11.9573765], [-1.9047115, 2.33909]])
    state = model.state_dict()
    names = ["0.weight_quanter._scale", "0.activation_quanter._accum", "1._observer._scale", "2._observer._state"]
    assert_close([state[name].item() for name in names], [1.9289883, 8.672371, 6.656555, 2.71])
    out.sum().backward()
    assert model[0].weight.grad.abs().sum() > 0 and state[names[0]].grad is None


def test_the_gradient_passes_through_rounding_and_clipping():
    x = paddle.to_tensor([0.3, -2.0, 1.0], stop_gradient=False)
    out = Quanter()._instance(None)(x)
    out.sum().backward()
    assert_close(out, [0.30045587, -1.5263158, 0.9975135])
    assert x.grad.tolist() == [1, 1, 1]


def test_a_trained_model_exports_before_and_after_convert(tmp_path):
    qat = QAT(QuantConfig(Quanter(), Quanter()))
    model = qat.quantize(network())
    model(paddle.to_tensor(X)), model(paddle.to_tensor(2 * X))
    model.eval()
    assert_exports_as_integers(model, [[-9.019798, 9.684876], [-0.4913857, 1.5652392]], tmp_path / "plain")
    for remain_weight, first in ((True, 0.12573022), (False, 8)):
        converted = qat.convert(model, remain_weight=remain_weight)
        assert_close(converted[0].weight[0, 0, 0, 0], first)
        assert ("0.weight_quanter._quanter._scales" in converted.state_dict()) == remain_weight
        expected = [[-9.057554, 9.684876], [-0.54608744, 1.5295641]]
        assert_exports_as_integers(converted, expected, tmp_path / str(remain_weight))


def test_quantising_after_training(tmp_path):
    ptq = PTQ(QuantConfig(AbsmaxObserver(), AbsmaxObserver()))
    model = ptq.quantize(network())
    with pytest.raises(ValueError, match="has seen no tensor"):
        ptq.convert(model)
    assert_close(model(paddle.to_tensor(X)), [[-19.92883, 11.400382], [-0.5810422, 1.4457765]])
    model(paddle.to_tensor(2 * X))
    assert list(model.state_dict()) == ["0.weight", "0.bias", "3.weight", "3.bias"] and not model.training
    assert_exports_as_integers(ptq.convert(model), [[-19.809298, 11.299879], [-0.6682204, 1.5610627]], tmp_path)


def test_names_come_before_classes_and_classes_before_the_rest():
    net = nn.Sequential(nn.Linear(1, 1), nn.Sequential(nn.Linear(1, 1), nn.ReLU()), nn.ReLU(), nn.quant.Stub(Quanter()))
    config = QuantConfig(None, None)
    config.add_type_config(nn.Linear, Quanter(), None)
    config.add_layer_config(net[0], None, Quanter(bit_length=4))
    config.add_name_config(net[1].full_name(), Quanter(), Quanter())
    model = QAT(config).quantize(net, inplace=True)
    assert model is net and kinds(net) == ["QuantedLinear", "Sequential", "ReLU", "QuanterStub"]
    assert net[0].activation_quanter is None and net[0].weight_quanter.bit_length() == 4
    assert kinds(net[1]) == ["QuantedLinear", "ObserveWrapper"] and net[1][0].weight_quanter is None
    assert "bit_length=4" in config.details() and net.astype("float64")[0].weight.dtype == paddle.float64


@quanter("ByColumn")
class ByColumnLayer(BaseQuanter):
    def __init__(self, layer, bits=8):
        super().__init__()
        self.bits, self.peaks = bits, layer.weight.abs().max(0).numpy()

    def forward(self, x):
        return x

    def scales(self):
        return self.peaks

    def zero_points(self):
        return None

    def quant_axis(self):
        return 1

    def bit_length(self):
        return self.bits


def test_scales_by_column_and_by_group():
    net = nn.Sequential(nn.Linear(8, 3))
    weight = net[0].weight.numpy()
    grouped = np.abs(weight).reshape(2, 4, 3).max(1).repeat(4, 0)
    by_column = sys.modules[__name__].ByColumn(bits=4)
    for factory, scale in ((by_column, np.abs(weight).max(0)), (GroupWiseWeightObserver(4, 4), grouped)):
        ptq = PTQ(QuantConfig(None, factory))
        model = ptq.quantize(net)
        model(paddle.eye(8))
        assert_close(ptq.convert(model)(paddle.eye(8)), np.rint(weight / scale * 7) * scale / 7)


def test_indices_and_tied_weights_stay_right():
    net = nn.Sequential(nn.Embedding(4, 4), nn.Linear(4, 4))
    net[1].weight, ids = net[0].weight, paddle.arange(4)
    ptq = PTQ(QuantConfig(AbsmaxObserver(), AbsmaxObserver()))
    model = ptq.quantize(net)
    model(ids)
    np.testing.assert_allclose(ptq.convert(model)(ids), net(ids), atol=0.05)


def test_bad_arguments():
    config, net = QuantConfig(Quanter(), None), network()
    with pytest.raises(AssertionError, match="evaluation mode"):
        PTQ(config).quantize(net, inplace=True)
    net.eval()
    with pytest.raises(AssertionError, match="training mode"):
        QAT(config).quantize(net)
    with pytest.raises(TypeError, match="factory"):
        QuantConfig(Quanter, None)
    with pytest.raises(NotImplementedError, match="zero points"):
        LinearQuanter(2.0, 10)
    with pytest.raises(ValueError, match="bits"):
        AbsmaxObserver(1)._instance(None)
