"""`paddle.incubate`. PaddlePaddle's fused blocks need a GPU, so those are compared with the plain layers."""

import numpy as np
import pytest

import paddle
from paddle import incubate, nn
from paddle.incubate import autograd

A = np.array([[1.0, 4, 4], [3, 2, 5]], "float32")


def close(found, right):
    np.testing.assert_allclose(np.array(found), np.array(right), rtol=1e-4, atol=1e-5)


def test_products_with_the_jacobian():
    x = paddle.to_tensor(A)
    close(autograd.vjp(lambda a, b: a * a, (x, x), x)[1], [2 * A * A, 0 * A])
    product, total = autograd.jvp(lambda a, b: (a * b, a.sum()), [x, x])[1]
    close(product, 2 * A), close(total, 6)
    close(autograd.jvp(lambda a: autograd.jvp(paddle.sin, a, x)[1], x)[1], -np.sin(A) * A)
    assert x.stop_gradient
    weight = paddle.to_tensor(2.0, stop_gradient=False)
    autograd.jvp(lambda a: (weight * a) ** 2, x)[1].sum().backward()
    close(weight.grad, 8 * A.sum())
    with pytest.raises(RuntimeError, match="must have the shapes"):
        autograd.jvp(paddle.sin, x, x[0])


def test_matrices():
    x, diagonal = paddle.to_tensor(A), np.diag(A.ravel())
    jacobian = autograd.Jacobian(lambda a, b: a * b * b, [x, x])
    assert jacobian.shape == (6, 12)
    close(jacobian[:], np.hstack([diagonal**2, 2 * diagonal**2]))
    close(autograd.Jacobian(lambda a: a * a, x, True)[1, :, :2], np.diag(2 * A[1])[:, :2])
    close(autograd.Hessian(lambda a: (a**3).sum(), x)[:], 6 * diagonal)
    close(autograd.Hessian(lambda a: (a**3).sum(1, keepdim=True), x, True)[0], np.diag(6 * A[0]))
    with pytest.raises(RuntimeError, match="one number"):
        autograd.Hessian(paddle.sin, x)


def weight():
    return paddle.create_parameter([1], "float32", default_initializer=nn.initializer.Constant(1.0))


def test_look_ahead_as_recorded_from_paddle():
    w, seen = weight(), []
    optimizer = incubate.LookAhead(paddle.optimizer.SGD(1.0, parameters=[w]), 0.25, 3)
    for step in range(7):
        (loss := (w * (step + 1)).sum()).backward()
        optimizer.step() if step % 2 else optimizer.minimize(loss)
        optimizer.clear_grad()
        seen.append(w.item())
    assert seen == [0, -2, -1.25, -5.25, -10.25, -5, -12]
    assert {key: x.item() for key, x in optimizer.state_dict().items()} == {f"{w.name}_slow_0": -5}


@pytest.mark.parametrize(
    "rate, least, most, right",
    [
        (0.5, 2, 4, [0, 0.5, 1.6667, 6.5, 9.6667, 13.5, 25.6667, 31.5, 38, 45.1667, 73.5, 83]),
        (1.0, 3, 3, [0, 0.5, 1.6667, 3.5, 6, 16.6667, 21.5, 27, 49.6667, 57.5, 66, 100.6667]),
    ],
)
def test_model_average_as_recorded_from_paddle(rate, least, most, right):
    w, seen, state = weight(), [], {}
    w.sum().backward()
    for step in range(12):
        average = incubate.ModelAverage(rate, [w], least, most)
        average.set_state_dict(state)
        w.set_value(np.float32([step * step]))
        average.step()
        with average.apply():
            seen.append(w.item())
        state = average.state_dict()
    close(seen, right)
    assert w.item() == 121


@pytest.mark.parametrize("before", [False, True])
def test_the_encoder_layer(before):
    paddle.seed(0)
    plain = nn.TransformerEncoderLayer(4, 2, 6, activation="gelu", normalize_before=before).eval()
    fused = incubate.nn.FusedTransformerEncoderLayer(4, 2, 6, activation="gelu", normalize_before=before).eval()
    for parameter in plain.parameters():
        parameter.set_value(paddle.randn(parameter.shape))
    parts = [getattr(plain.self_attn, f"{part}_proj") for part in "qkv"]
    first, second = ("fused_attn.pre_ln", "ffn._ln1") if before else ("fused_attn.ln", "ffn._ln2")
    state = {
        "fused_attn.qkv_weight": paddle.stack([part.weight.T.reshape([2, 2, 4]) for part in parts]),
        "fused_attn.qkv_bias": paddle.stack([part.bias.reshape([2, 2]) for part in parts]),
        **{f"fused_attn.linear_{key}": x for key, x in plain.self_attn.out_proj.state_dict().items()},
        **{f"ffn._{key.replace('.', '_')}": x for key, x in plain.state_dict().items() if key.startswith("linear")},
        **{f"{first}_scale": plain.norm1.weight, f"{first}_bias": plain.norm1.bias},
        **{f"{second}_scale": plain.norm2.weight, f"{second}_bias": plain.norm2.bias},
    }
    assert fused.set_state_dict(state) == ([], [])
    x, mask = paddle.randn([2, 3, 4]), paddle.ones([3, 3], "int64").tril()
    close(fused(x, mask), plain(x, mask))
    _, cache = fused(x[:, :2], cache=paddle.zeros([2, 2, 2, 0, 2]))
    close(fused(x[:, 2:], cache=cache)[0], plain(x, mask)[:, 2:])


def test_the_smaller_blocks():
    x, F = paddle.randn([2, 3, 2, 4]), incubate.nn.functional
    close(
        F.fused_dot_product_attention(x, x, x, is_causal=True),
        nn.functional.scaled_dot_product_attention(x, x, x, is_causal=True),
    )
    close(incubate.nn.FusedBiasDropoutResidualLayerNorm(4).eval()(x, x * x), nn.functional.layer_norm(x + x * x, 4))
    packed, rows = (incubate.nn.FusedMultiHeadAttention(4, 2, transpose_qkv_wb=flag).eval() for flag in (True, False))
    rows.qkv_weight.set_value(packed.qkv_weight.T.reshape([3, 2, 2, 4]))
    rows.linear_weight.set_value(packed.linear_weight)
    close(packed(x[0]), rows(x[0]))
    close([incubate.identity_loss(paddle.to_tensor(A), how) for how in ("sum", 1)], [19, 19 / 6])


def test_graphs():
    x, ids = paddle.to_tensor(A), paddle.to_tensor([0, 0])
    close(incubate.graph_send_recv(x, paddle.to_tensor([0, 1]), ids, "max"), [[3, 4, 5], [0, 0, 0]])
    close([getattr(incubate, f"segment_{how}")(x, ids)[0, 0] for how in ("sum", "mean", "max", "min")], [4, 2, 3, 1])
    row, starts, nodes = map(paddle.to_tensor, ([2, 1, 0], [0, 2, 2, 3], [2, 0]))
    neighbors, count = incubate.graph_sample_neighbors(row, starts, nodes)
    assert (neighbors.tolist(), count.tolist()) == ([0, 2, 1], [1, 2])
    assert [x.tolist() for x in incubate.graph_reindex(nodes, neighbors, count)] == [[1, 0, 2], [0, 1, 1], [2, 0, 1]]


def test_attention_over_padded_sequences():
    x, lengths = paddle.randn([2, 2, 4, 3]), paddle.to_tensor([[4], [2]], "int32")
    out = incubate.nn.functional.variable_length_memory_efficient_attention(x, x, x, lengths, lengths)
    short = x[1, :, :2]
    close(out[1, :, :2], paddle.compat.nn.functional.scaled_dot_product_attention(short, short, short))
    assert not out[1, :, 2:].any()
