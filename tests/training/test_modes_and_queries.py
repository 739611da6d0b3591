"""Switches of mode, the functions that report them, and other small public functions that have no row in the table."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import paddle
from oarlock.backends.cpu import isa
from paddle import amp


@pytest.fixture
def mixed_precision():
    paddle.set_flags({"FLAGS_amp_on_cpu": True, "FLAGS_emulate_bfloat16": True})
    yield
    paddle.set_flags({"FLAGS_amp_on_cpu": False, "FLAGS_emulate_bfloat16": False})


def test_the_cpu_offers_only_bfloat16_by_default():
    assert not amp.is_float16_supported() and not amp.is_float16_supported("cpu") and amp.is_bfloat16_supported()


def test_autocast_follows_its_lists_and_reports_its_state(mixed_precision):
    x = paddle.ones([2, 2])
    assert amp.is_float16_supported() and not amp.is_autocast_enabled()
    assert "matmul" in amp.white_list()["bfloat16"]["O1"] and "exp" in amp.black_list()["bfloat16"]["O1"]
    with amp.autocast("cpu", "bfloat16"):
        assert amp.is_autocast_enabled() and amp.get_autocast_cpu_dtype() == "bfloat16"
        assert ((x @ x).dtype, (x @ x).exp().dtype) == (paddle.bfloat16, paddle.float32)
        with amp.autocast("cpu", "bfloat16", enabled=False):
            assert (x @ x).dtype == paddle.float32


@pytest.mark.parametrize("dots", [(), ("bfloat16",)])
def test_the_cpu_casts_to_bfloat16_only_with_instructions_for_it(mixed_precision, monkeypatch, recwarn, dots):
    paddle.set_flags({"FLAGS_emulate_bfloat16": False})
    monkeypatch.setattr(isa, "_current", isa.LEVELS["generic"]._replace(name="for auto_cast", dots=dots))
    for _ in range(2):
        with amp.auto_cast(dtype="bfloat16"):
            assert (paddle.ones([2, 2]) @ paddle.ones([2, 2])).dtype == (paddle.bfloat16 if dots else paddle.float32)
    assert ["float32 is kept" in str(each.message) for each in recwarn] == [True] * (not dots)


def test_decorate_narrows_all_but_the_norms(mixed_precision):
    linear, norm = amp.decorate([paddle.nn.Linear(1, 1), paddle.nn.LayerNorm(1)], level="O2", dtype="bfloat16")
    assert (linear.weight.dtype, norm.weight.dtype) == (paddle.bfloat16, paddle.float32)


def test_a_pylayer_trains_where_gradients_are_switched_on_again():
    class Reversal(paddle.autograd.PyLayer):
        @staticmethod
        def forward(ctx, x):
            return x * 1

        @staticmethod
        def backward(ctx, grad):
            return -grad

    x = paddle.to_tensor([2.0], stop_gradient=False)
    with paddle.no_grad():
        with paddle.enable_grad():
            tracked = Reversal.apply(x)
        assert Reversal.apply(x).stop_gradient
    paddle.autograd.backward([tracked], [paddle.to_tensor([3.0])])
    assert x.grad.tolist() == [-3]


def test_the_main_process_is_no_worker():
    assert paddle.io.get_worker_info() is None


def test_low_rank_factors_of_a_matrix_of_that_rank_are_exact():
    left, right = np.random.default_rng(0).normal(size=(2, 5, 2))
    x = left @ right.T
    for function, wanted in ((paddle.linalg.svd_lowrank, x), (paddle.linalg.pca_lowrank, x - x.mean(0))):
        u, s, v = function(paddle.to_tensor(x), 2)
        assert_allclose((u * s @ v.T).numpy(), wanted, atol=1e-9)


def test_a_product_of_8_bit_floats_adds_its_bias_after_the_scale():
    x = paddle.to_tensor([[1.0, 2.0]]).astype("float8_e4m3fn")
    out = paddle.linalg.fp8_fp8_half_gemm_fused(x, x, False, True, paddle.ones([1], "float16"), 0.5)
    assert out.dtype == paddle.float16 and out.tolist() == [[3.5]]
