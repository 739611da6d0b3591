"""The functions of `incubate.nn.functional` that PaddlePaddle can't run on most processors, against NumPy."""

import numpy as np
import pytest

import paddle
from paddle.incubate.nn import functional as fused
from paddle.static import InputSpec


def draw(*shapes):
    rng = np.random.default_rng(0)
    return [rng.standard_normal(shape, "float32") for shape in shapes]


def tensors(*arrays):
    return [paddle.to_tensor(array) for array in arrays]


def assert_close(results, expected):
    for result, value in zip(results, expected, strict=True):
        np.testing.assert_allclose(result.numpy(), value, atol=1e-5, rtol=1e-5)


def test_rms_norms():
    x, residual, weight, shift, bias = arrays = draw((2, 3, 8), (2, 3, 8), 8, 8, 8)
    tx, t_residual, t_weight, t_shift, t_bias = tensors(*arrays)
    total = x + bias + residual
    expected = total / np.sqrt((total**2).mean(-1, keepdims=True) + 0.1) * weight + shift
    assert_close(fused.fused_rms_norm(tx, t_weight, t_shift, 0.1, 2, t_bias, t_residual), [expected, total])
    factors = 1 / np.sqrt((x**2).mean(-1) + 0.1)
    assert_close(fused.fused_rms_norm_ext(tx, t_weight, 0.1), [x * factors[..., None] * weight, factors])
    with pytest.raises(NotImplementedError, match="quant_scale"):
        fused.fused_rms_norm(tx, t_weight, None, 0.1, 2, quant_scale=2)


def test_layer_norm():
    x, residual, weight, shift = arrays = draw((3, 8), (3, 8), 8, 8)
    tx, t_residual, t_weight, t_shift = tensors(*arrays)
    total = x + 2 * residual
    mean, variance = total.mean(1), total.var(1)
    expected = (total - mean[:, None]) / np.sqrt(variance[:, None] + 0.1) * weight + shift
    results = fused.fused_layer_norm(tx, t_weight, t_shift, 0.1, 2.0, residual=t_residual)
    assert_close(results, [expected, total, mean, variance])
    assert_close(fused.fused_layer_norm(tx, None, None, 0.1, 2.0, residual=t_residual)[:1], [total])


def test_products():
    x, y, bias = arrays = draw((3, 4), (5, 4), 5)
    out = x @ y.T + bias
    assert_close([fused.fused_matmul_bias(*tensors(*arrays), transpose_y=True)], [out])
    assert_close([fused.fused_linear_activation(*tensors(*arrays), False, True, "relu")], [out.clip(0)])
    assert_close([fused.fused_dropout_add(*tensors(x, x), 0.25, False, "downscale_in_infer")], [1.75 * x])


@pytest.mark.parametrize("neighbours", [True, False])
@pytest.mark.parametrize("time_major", [True, False])
def test_rotary_embedding_multiplies_pairs_by_unit_complex_numbers(neighbours, time_major):
    q, k = draw((2, 3, 4, 8), (2, 3, 2, 8))
    angles = np.arange(9)[:, None] * 100.0 ** (-np.arange(4) / 4)
    real, imaginary = (np.s_[..., ::2], np.s_[..., 1::2]) if neighbours else (np.s_[..., :4], np.s_[..., 4:])
    order = (1, 0, 2, 3) if time_major else (0, 1, 2, 3)

    def expected(x, positions):
        out, pairs = x.copy(), (x[real] + 1j * x[imaginary]) * np.exp(1j * angles[positions])[:, :, None]
        out[real], out[imaginary] = pairs.real, pairs.imag
        return out.transpose(order)

    def turn(q, k, *tables):
        style = {"use_neox_rotary_style": neighbours, "time_major": time_major, "rotary_emb_base": 100.0}
        return fused.fused_rotary_position_embedding(q, k, None, *tables, **style)[:2]

    inputs = tensors(q.transpose(order), k.transpose(order))
    specs = [InputSpec([None, None, None, 8])] * 2
    for function in (turn, paddle.jit.to_static(lambda q, k: turn(q, k), specs, full_graph=True)):
        assert_close(function(*inputs), [expected(x, np.array([[0, 1, 2]])) for x in (q, k)])
    table = np.float32(angles.repeat(2, 1) if neighbours else np.tile(angles, 2))[None, :, None]
    positions = np.array([[8, 0, 3], [1, 1, 5]])
    tables = tensors(np.sin(table), np.cos(table), positions)
    assert_close(turn(*inputs, *tables), [expected(x, positions) for x in (q, k)])
    with pytest.raises(ValueError, match="a row of 8"):
        turn(*inputs, tables[0][..., :4], tables[1][..., :4])
