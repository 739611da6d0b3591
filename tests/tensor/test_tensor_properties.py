"""Seeded random calls against NumPy and the standard library."""

import math
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import paddle


def random_subscript(rng, shape):
    """Integers and index arrays never come together, since Paddle applies the integers first."""
    items, advanced = [], rng.random() < 0.6
    for size in shape[: rng.randint(0, len(shape))]:
        bound = [None, *range(-size - 1, size + 2)]
        choices = [slice(rng.choice(bound), rng.choice(bound), rng.choice([None, 2, -1, -3]))]
        if advanced:
            choices += [rng.sample(range(-size, 0), 2), np.array(rng.sample([True, True] + [False] * (size - 2), size))]
        else:
            choices.append(rng.randrange(-size, size))
        items += [None] * (rng.random() < 0.2) + [rng.choice(choices)]
    return (*items, *[..., None] * (rng.random() < 0.2))


@pytest.mark.parametrize("seed", range(4))
def test_subscripts_follow_numpy(seed):
    rng = random.Random(seed)
    for _ in range(60):
        shape = [rng.randint(2, 4) for _ in range(rng.randint(1, 4))]
        array = np.arange(math.prod(shape), dtype="float32").reshape(shape)
        x, subscript = paddle.to_tensor(array.T).T, random_subscript(rng, shape)
        assert_array_equal(x[subscript].numpy(), array[subscript], strict=True, err_msg=str(subscript))
        x[subscript] = array[subscript] = -1 - np.asarray(array[subscript])
        assert_array_equal(x.numpy(), array, err_msg=str(subscript))


def test_einsum_follows_numpy():
    rng, sizes = random.Random(0), dict(zip("abcde", (2, 3, 1, 4, 2)))
    for _ in range(120):
        terms = ["".join(rng.choices("abcde", k=rng.randint(0, 3))) for _ in range(rng.randint(1, 4))]
        letters = sorted(set("".join(terms)))
        equation = ",".join(terms) + "->" + "".join(rng.sample(letters, rng.randint(0, len(letters))))
        shrunk = [{**sizes, rng.choice("abcde"): 1} for _ in terms]
        arrays = [np.random.default_rng(0).normal(size=[own[at] for at in term]) for term, own in zip(terms, shrunk)]
        found = paddle.einsum(equation, *map(paddle.to_tensor, arrays)).numpy()
        assert found.shape == np.einsum(equation, *arrays).shape, equation
        assert_allclose(found, np.einsum(equation, *arrays), atol=1e-12, err_msg=equation)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8", "uint8", "int32", "int64"])
def test_sorting_is_stable(dtype):
    array = np.random.default_rng(0).integers(-9, 9, (3, 70)).astype(dtype)
    if "float" in dtype:
        array[:, :12:3] = [np.nan, -0.0, np.inf, -np.inf]
    x, ranks = paddle.to_tensor(array), np.nan_to_num(array.astype(float), nan=1e9, posinf=1e8)
    assert_array_equal(x.argsort().numpy(), np.argsort(ranks, kind="stable"))
    assert_array_equal(x.T.topk(20, 0)[1].numpy().T, np.argsort(-ranks, kind="stable")[:, :20])


def test_special_functions_are_exact_in_float64():
    points = np.concatenate([np.linspace(-9.95, 40, 101), [1e-9, 1e9]])
    x = paddle.to_tensor(points)
    assert_allclose(x.lgamma().numpy(), [math.lgamma(point) for point in points], rtol=1e-12, atol=1e-13)
    assert_allclose(((x + 1).digamma() - x.digamma()).numpy(), 1 / points, rtol=1e-9, atol=1e-13)
    assert_allclose(x[:-1].i0().numpy(), np.i0(points[:-1]), rtol=1e-12)
    assert_allclose(x[:-1].clip(-4, 4).erf().erfinv().numpy(), points[:-1].clip(-4, 4), rtol=1e-8)
    half, positive = paddle.full([], 0.5, "float64"), np.abs(points)
    assert_allclose(half.gammaincc(x.abs()).numpy(), [math.erfc(point**0.5) for point in positive], rtol=1e-11)


def test_nan_passes_through_a_factorisation():
    batch = paddle.to_tensor([[[np.nan, 0], [0, 1]], [[4, 0], [0, 1]]])
    for function in (paddle.linalg.svdvals, paddle.linalg.eigvalsh, paddle.linalg.inv, paddle.linalg.cholesky):
        spoiled, sound = function(batch)
        assert spoiled.isnan().all() and sound.isfinite().all()


def test_low_rank_factors_rebuild_a_low_rank_matrix():
    paddle.seed(0)
    x = paddle.randn([8, 2], "float64") @ paddle.randn([2, 6], "float64")
    for function, wanted in ((paddle.linalg.svd_lowrank, x), (paddle.linalg.pca_lowrank, x - x.mean(0))):
        u, s, v = function(x, 3)
        assert_allclose(((u * s) @ v.T).numpy(), wanted.numpy(), atol=1e-9)


def test_product_of_eight_bit_floats():
    x = paddle.to_tensor([[1.0, -2.0]]).astype("float8_e4m3fn")
    assert paddle.linalg.fp8_fp8_half_gemm_fused(x, x, True, scale=2, act="relu").tolist() == [[2, 0], [0, 8]]


def test_istft_undoes_stft():
    x, window = paddle.to_tensor(np.random.default_rng(0).normal(size=(2, 64))), paddle.to_tensor(np.hanning(16))
    assert_allclose(x.stft(16, window=window).istft(16, window=window).numpy(), x.numpy(), atol=1e-12)
