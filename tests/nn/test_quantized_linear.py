"""`paddle.nn.quant` against NumPy. The shapes and the rule for scales are those of PaddlePaddle 3.3.1."""

import copy

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.nn import quant

FORMATS = [(bits, group) for bits in (8, 4) for group in (-1, 64, 128)]


def floats(*dims, seed=0):
    return np.random.default_rng(seed).standard_normal(dims).astype(np.float32)


def rounded(w, bits, group):
    parts = np.split(w, range(group, len(w), group)) if group > 0 else [w]
    steps = [np.abs(part).max(0) / np.float32(2 ** (bits - 1) - 1) for part in parts]
    return np.concatenate([np.rint(part / step) * step for part, step in zip(parts, steps)])


def wide(x):
    return x.astype("float32").numpy()


@pytest.mark.parametrize(("bits", "group"), FORMATS)
@pytest.mark.parametrize("dims", [(128, 64), (200, 33), (3, 1), (700, 801)])
def test_weights_are_rounded_to_the_nearest_level(dims, bits, group):
    w, algo = floats(*dims), f"weight_only_int{bits}"
    weight, scale = quant.weight_quantize(paddle.to_tensor(w), algo, group_size=group)
    assert (weight.shape, weight.dtype) == ([-(-dims[1] * bits // 8), dims[0]], paddle.int8)
    assert scale.shape == ([dims[1]] if group < 0 else [-(-dims[0] // group), dims[1]])
    restored = quant.weight_dequantize(weight, scale, algo, "float32", group)
    np.testing.assert_allclose(restored.numpy(), rounded(w, bits, group), rtol=1e-6)


def test_the_stored_bytes():
    w = paddle.to_tensor([[7.0, -7.0, 0.0], [-1.0, 2.0, 0.0]])
    weight, scale = quant.weight_quantize(w, "weight_only_int4")
    assert weight.numpy().view(np.uint8).tolist() == [[0x97, 0x2F], [0, 0]] and scale.tolist() == [1, 1, 0]
    assert quant.weight_quantize(w)[0].tolist() == [[127, -18], [-127, 36], [0, 0]]
    assert quant.weight_dequantize(weight, scale, "weight_only_int4").dtype == paddle.float16


@pytest.mark.parametrize(("bits", "group"), [(8, -1), (4, 64)])
@pytest.mark.parametrize(
    ("dtype", "tolerance"), [("float32", 1e-5), ("float64", 1e-5), ("float16", 1e-3), ("bfloat16", 8e-3)]
)
def test_products(dtype, tolerance, bits, group):
    w, algo = paddle.to_tensor(floats(130, 47)).astype(dtype), f"weight_only_int{bits}"
    weight, scale = quant.weight_quantize(w, algo, group_size=group)
    assert scale.dtype == w.dtype
    restored, bias = wide(quant.weight_dequantize(weight, scale, algo, "float32", group)), w[0]

    def layer(x):
        return quant.weight_only_linear(x, weight, bias, scale, f"int{bits}", group_size=group)

    for lead in [(), (2, 1), (2, 20), (0,)]:
        x = paddle.to_tensor(floats(*lead, 130)).astype(dtype)
        for out in (layer(x), paddle.jit.to_static(layer)(x)):
            assert out.dtype == x.dtype
            np.testing.assert_allclose(wide(out), wide(x) @ restored + wide(bias), rtol=tolerance, atol=1e-4)


def test_gradients_reach_the_input_and_the_bias():
    w, y = floats(70, 90), floats(3, 90)
    x, bias = (paddle.to_tensor(array, stop_gradient=False) for array in (floats(3, 70), floats(90)))
    weight, scale = quant.weight_quantize(paddle.to_tensor(w), "weight_only_int4", group_size=64)
    quant.weight_only_linear(x, weight, bias, scale, "int4", group_size=64).backward(paddle.to_tensor(y))
    np.testing.assert_allclose(x.grad.numpy(), y @ rounded(w, 4, 64).T, atol=1e-4)
    np.testing.assert_allclose(bias.grad.numpy(), y.sum(0), atol=1e-5)


def test_llm_int8_keeps_outliers_and_rounds_the_rest():
    w, x = floats(64, 80), floats(5, 64, seed=1)
    x[1, 7], x[4] = 90, 0
    weight, scale = quant.weight_quantize(paddle.to_tensor(w), "llm.int8")
    seen, usual = x.copy(), np.arange(64) != 7
    seen[:4, usual] = rounded(x[:4, usual].T, 8, -1).T
    out = quant.llm_int8_linear(paddle.to_tensor(x), weight, weight_scale=scale)
    np.testing.assert_allclose(out.numpy(), seen @ rounded(w, 8, -1), atol=1e-4)


def test_bad_arguments_are_named():
    w, x = paddle.to_tensor(floats(128, 16)), paddle.ones([2, 128])
    weight, scale = quant.weight_quantize(w)

    def product(**changed):
        return lambda: quant.weight_only_linear(**{"x": x, "weight": weight, "weight_scale": scale, **changed})

    for name, call in [
        ("algo", lambda: quant.weight_quantize(w, "int3")),
        ("group_size", lambda: quant.weight_quantize(w, group_size=0)),
        ("arch", lambda: quant.weight_quantize(w, arch=80)),
        ("x must hold floats", lambda: quant.weight_quantize(weight)),
        ("x must be a matrix", lambda: quant.weight_quantize(scale)),
        ("x holds NaN", lambda: quant.weight_quantize(w / 0)),
        ("scale must have", lambda: quant.weight_dequantize(weight, scale[1:])),
        ("out_dtype", lambda: quant.weight_dequantize(weight, scale, out_dtype="int8")),
        ("weight_scale must be a Tensor", product(weight_scale=None)),
        ("weight_scale must have", product(weight_scale=scale[1:])),
        ("weight_scale must have", product(weight_dtype="int4")),
        ("weight_scale must hold", product(weight_scale=scale.astype("int32"))),
        ("group_size 64", product(group_size=64)),
        ("weight_dtype", product(weight_dtype="int2")),
        ("weight must be int8", product(weight=w)),
        ("x must have rows of 128", product(x=x[:, 1:])),
        ("bias must have", product(bias=scale[1:])),
        ("threshold", lambda: quant.llm_int8_linear(x, weight, weight_scale=scale, threshold=-1)),
    ]:
        with pytest.raises((ValueError, TypeError, NotImplementedError), match=name):
            call()


def network():
    return nn.Sequential(("up", nn.Linear(70, 96)), ("act", nn.Tanh()), ("head", nn.Linear(96, 5, bias_attr=False)))


def test_a_quantised_model_runs_and_is_stored(tmp_path):
    model, x = network(), paddle.to_tensor(floats(3, 70))
    expected = copy.deepcopy(model)
    expected.up.weight.set_value(rounded(model.up.weight.numpy(), 4, 64))
    assert quant.quantize_linear_layers(model, "weight_only_int4", 64, skip=["head"]) is model
    assert set(model.state_dict()) == {"up.bias", "up.quant_weight", "up.quant_scale", "head.weight"}
    paddle.save(model.state_dict(), str(tmp_path / "state"))
    loaded = quant.quantize_linear_layers(network(), "weight_only_int4", 64, skip="head")
    loaded.set_state_dict(paddle.load(str(tmp_path / "state")))
    paddle.jit.save(model, str(tmp_path / "model"), [paddle.static.InputSpec([None, 70])])
    for each in (model, loaded, copy.deepcopy(model), paddle.jit.load(str(tmp_path / "model"))):
        np.testing.assert_allclose(each(x).numpy(), expected(x).numpy(), atol=1e-5)


@pytest.mark.parametrize("bad", [np.nan, -np.inf])
def test_a_weight_that_is_not_finite_leaves_the_model_as_it_was(bad):
    model = network()
    with paddle.no_grad():
        model.head.weight[3, 2] = bad
    before = model.state_dict()
    with pytest.raises(ValueError, match=r"head\.weight.*NaN or infinity"):
        quant.quantize_linear_layers(model)
    with pytest.raises(ValueError, match="skip names 'tail'"):
        quant.quantize_linear_layers(model, skip=["tail"])
    assert type(model.up) is nn.Linear and all(before[name] is x for name, x in model.state_dict().items())
