"""What the operator table cannot record: random draws, state, and the functions that Paddle has only for GPUs."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import paddle
import paddle.nn.functional as F
from paddle import nn


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype("float32")


@pytest.mark.parametrize(
    ("build", "spread"),
    [
        (lambda: nn.Linear(200, 300).weight, (2 / 500) ** 0.5),
        (lambda: nn.Embedding(400, 300).weight, (2 / 700) ** 0.5),
        (lambda: nn.Conv2D(40, 80, 3, groups=2).weight, (2 / 360) ** 0.5),
        (lambda: nn.Conv2DTranspose(40, 80, 3).weight, (2 / 1080) ** 0.5),
        (lambda: nn.LSTM(30, 100).weight_hh_l0, 0.1 / 3**0.5),
    ],
)
def test_default_initializers_have_paddles_spread(build, spread):
    paddle.seed(0)
    assert build().numpy().std() == pytest.approx(spread, rel=0.03)


def test_generated_parameter_names():
    with paddle.utils.unique_name.guard():
        layers = nn.Sequential(nn.Conv2D(1, 1, 1), nn.BatchNorm2D(1), nn.PReLU(), nn.GRU(1, 1))
    names = "conv2d_0.w_0 conv2d_0.b_0 batch_norm2d_0.w_0 batch_norm2d_0.b_0 batch_norm2d_0.w_1 batch_norm2d_0.w_2"
    names += " p_re_lu_0.w_0 gru_cell_0.w_0 gru_cell_0.w_1 gru_cell_0.b_0 gru_cell_0.b_1"
    assert [parameter.name for parameter in layers.parameters()] == names.split()


def test_layers_survive_copying_and_follow_changed_attributes():
    layers = nn.Sequential(nn.Conv2D(1, 2, 1), nn.LeakyReLU(0.3), nn.MaxPool2D(2), nn.Flatten(2), nn.GRU(4, 2))
    x = paddle.to_tensor(normal(1, 1, 4, 4))
    for copied in (copy.deepcopy(layers), pickle.loads(pickle.dumps(layers))):
        assert_allclose(copied(x)[0].numpy(), layers(x)[0].numpy())
    layers[0]._stride, layers[2].ksize = [2, 2], 1
    assert layers[:3](x).shape == [1, 2, 2, 2]


def test_dropout_keeps_the_mean_and_its_gradient_has_the_same_mask():
    paddle.seed(0)
    x = paddle.to_tensor(np.ones((100, 100), "float32"), stop_gradient=False)
    out = F.dropout(x, 0.2)
    out.sum().backward()
    assert set(np.unique(out.numpy())) == {0, 1.25} and float(out.mean()) == pytest.approx(1, abs=0.02)
    assert_allclose(x.grad.numpy(), out.numpy())


@pytest.mark.parametrize(
    ("drop", "axes"),
    [(F.dropout2d, (2, 3)), (lambda x: F.dropout2d(x, data_format="NHWC"), (1, 2)), (F.feature_alpha_dropout, (2, 3))],
)
def test_channel_dropout_draws_once_for_each_channel(drop, axes):
    paddle.seed(0)
    out = drop(paddle.ones([6, 6, 6, 6])).numpy()
    assert np.ptp(out, axes).max() == 0 and len(np.unique(out)) == 2


def test_alpha_dropout_keeps_mean_and_variance():
    paddle.seed(0)
    out = F.alpha_dropout(paddle.to_tensor(normal(200, 200)), 0.3).numpy()
    assert (out.mean(), out.std()) == pytest.approx((0, 1), abs=0.02)


def test_gumbel_softmax_draws_each_category_by_its_probability():
    paddle.seed(0)
    draws = F.gumbel_softmax(paddle.to_tensor([[0.1, 0.3, 0.6]] * 4000).log(), hard=True)
    assert_allclose(draws.numpy().mean(0), [0.1, 0.3, 0.6], atol=0.03)


def test_class_center_sample_keeps_the_present_classes():
    labels, sample = F.class_center_sample(paddle.to_tensor([7, 1, 7]), 10, 6)
    assert sample[labels].tolist() == [7, 1, 7] and len(set(sample.tolist())) == 6


def test_adaptive_softmax_is_a_distribution_that_agrees_with_its_loss():
    layer, x, labels = (
        nn.AdaptiveLogSoftmaxWithLoss(8, 9, [3, 6], div_value=2.0),
        paddle.to_tensor(normal(3, 8)),
        [8, 0, 4],
    )
    logs = layer.log_prob(x).numpy()
    assert_allclose(np.exp(logs).sum(1), 1, rtol=1e-5)
    assert_allclose(layer(x, paddle.to_tensor(labels))[0].numpy(), logs[range(3), labels], rtol=1e-5)
    assert layer.predict(x).tolist() == logs.argmax(1).tolist() and len(layer.parameters()) == 5


def test_a_length_beyond_the_sequence_is_refused():
    with pytest.raises(ValueError, match="sequence_length"):
        nn.LSTM(2, 2)(paddle.ones([1, 2, 2]), None, paddle.to_tensor([3]))


Q, K, V = normal(3, 5, 2, 4)
ROW, COLUMN = np.mgrid[:5, :5]
TOGETHER, CAUSAL = (ROW < 2) == (COLUMN < 2), COLUMN <= ROW


def ints(values):
    return paddle.to_tensor(values, "int32")


def packed(function, **options):
    return lambda q, k, v: function(q, k, v, ints([0, 2, 5]), ints([0, 2, 5]), 3, 3, **options)[0]


def banded(indices, **options):
    rows = None if indices is None else ints(indices).reshape([1, 1, 5, -1])
    return lambda q, k, v: F.flashmask_attention(q[None], k[None], v[None], rows, **options)[0]


def slotted(q, k, v):
    qkv = paddle.stack([q, k, v], 1)[[0, 1, 1, 2, 3, 4]]
    return F.flash_attn_varlen_qkvpacked(qkv, ints([0, 2, 5]), ints([0, 2, 5]), 3, 3, 0.5)[0][[0, 1, 3, 4, 5]]


def sparse(q, k, v):
    pattern = ints([[[0, 2, 4, 7, 10, 13]] * 2]), ints([[COLUMN[TOGETHER].tolist()] * 2])
    return F.sparse_attention(*[x.transpose([1, 0, 2])[None] for x in (q, k, v)], *pattern)[0].transpose([1, 0, 2])


def with_chosen_kernel(q, k, v):
    with F.sdp_kernel(enable_math=True), nn.attention.sdpa_kernel(nn.attention.SDPBackend.MATH):
        return F.scaled_dot_product_attention(q, k, v, is_causal=True)


@pytest.mark.parametrize(
    ("attend", "visible"),
    [
        (packed(F.flash_attention.flash_attn_unpadded, scale=0.5, causal=True), TOGETHER & CAUSAL),
        (packed(F.flash_attention_v3_varlen, window_size=(1, 0)), TOGETHER & CAUSAL & (ROW - COLUMN <= 1)),
        (slotted, TOGETHER),
        (banded([2, 2, 5, 5, 5], causal=True), TOGETHER & CAUSAL),
        (banded([[2, 0], [2, 0], [5, 2], [5, 2], [5, 2]]), TOGETHER),
        (banded([[2, 5, 0, 0]] * 2 + [[5, 5, 0, 2]] * 3), TOGETHER),
        (banded(None, window_size=1), abs(ROW - COLUMN) <= 1),
        (sparse, TOGETHER),
        (with_chosen_kernel, CAUSAL),
    ],
)
def test_masked_attention_against_numpy(attend, visible):
    weights = np.exp(np.einsum("qhd,khd->hqk", Q, K) / 2) * visible
    expected = np.einsum("hqk,khd->qhd", weights / weights.sum(2, keepdims=True), V)
    assert_allclose(attend(*map(paddle.to_tensor, (Q, K, V))).numpy(), expected, atol=1e-5)


@pytest.mark.parametrize("convert", [lambda function: function, paddle.jit.to_static])
@pytest.mark.parametrize("layer", [nn.ChannelShuffle(1), nn.PixelShuffle(2), nn.MaxPool2D(1, data_format="NHWC")])
def test_rearranged_results_are_contiguous_and_their_own(layer, convert):
    def change(x):
        out = layer(x)
        out.view([-1])[1:] = 0
        return out

    for _ in range(3):
        x = paddle.ones([1, 4, 2, 2])
        assert float(convert(change)(x).sum()) == 1 and float(x.sum()) == 16


@pytest.mark.parametrize("transposed", [False, True])
def test_fused_layers_agree_with_numpy(transposed):
    incubate, x = paddle.incubate, normal(2, 1, 3, 3)
    layer = incubate.nn.FusedLinear(3, 2, transpose_weight=transposed)
    weight = layer.weight.numpy().T if transposed else layer.weight.numpy()
    assert_allclose(layer(paddle.to_tensor(x)).numpy(), x @ weight, atol=1e-6)
    assert_allclose(incubate.nn.FusedDropoutAdd(1.0)(paddle.ones([1]), paddle.to_tensor(x)).numpy(), x)
    weights, mask = np.tril(np.exp(x)), paddle.full([3, 3], -1e9).triu(1)
    for found in (
        incubate.softmax_mask_fuse_upper_triangle(paddle.to_tensor(x)),
        incubate.softmax_mask_fuse(paddle.to_tensor(x), mask),
    ):
        assert_allclose(found.numpy(), weights / weights.sum(3, keepdims=True), atol=1e-6)


def test_sync_batch_norm_in_one_process_is_batch_norm():
    x = paddle.to_tensor(normal(3, 2, 2, 2))
    assert_allclose(nn.SyncBatchNorm(2)(x).numpy(), nn.BatchNorm2D(2)(x).numpy())


def test_a_cell_of_ones_own_with_nested_states():
    class Summer(nn.RNNCellBase):
        state_shape = ([2], {"steps": [1]})

        def forward(self, x, states, gain):
            total = states[0] + x * gain
            return total, (total, {"steps": states[1]["steps"] + 1})

    x = normal(2, 3, 2)
    out, (total, counts) = nn.RNN(Summer())(paddle.to_tensor(x), None, paddle.to_tensor([3, 1]), gain=2)
    assert_allclose(out.numpy()[0], 2 * x[0].cumsum(0), rtol=1e-6)
    assert_allclose(total.numpy()[1], 2 * x[1, 0])
    assert counts["steps"].tolist() == [[3], [1]]
