"""Sorting and sampling on rows as long as a vocabulary, which take shortcuts."""

import numpy as np
import pytest

import paddle
from paddle.static import InputSpec

LENGTH = 20_011


def rows(kind):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((2, LENGTH), "float32")
    if kind == "ties":
        x = x.round()
    elif kind == "filtered":
        x[0, x[0] < 3], x[1, x[1] < 3] = 0, -np.inf
    elif kind == "nan":
        x[0, rng.integers(LENGTH, size=3)], x[1, ::2] = np.nan, np.nan
    elif kind == "rising":
        x.sort()
    return x


@pytest.mark.parametrize("kind", ["normal", "ties", "filtered", "nan", "rising"])
@pytest.mark.parametrize("largest", [True, False])
def test_topk_is_the_start_of_a_stable_sort(kind, largest):
    x = rows(kind)
    keys = np.where(np.isnan(x), np.inf, x)
    expected = np.argsort(-keys if largest else keys, kind="stable")
    for count in (1, 50, 600, 9000, LENGTH):
        values, indices = paddle.topk(paddle.to_tensor(x.T), count, 0, largest)
        np.testing.assert_array_equal(indices.numpy().T, expected[:, :count])
        np.testing.assert_array_equal(values.numpy().T, np.take_along_axis(x, expected[:, :count], 1))


def test_multinomial_follows_the_weights_across_blocks():
    places, weights = [0, 1023, 1024, 7000, LENGTH - 1], np.zeros((200, LENGTH), "float32")
    weights[:, places] = [1, 2, 3, 0.001, 4]
    paddle.seed(0)
    draws = np.concatenate([paddle.multinomial(paddle.to_tensor(weights), 2, True).numpy() for _ in range(5)])
    assert np.isin(draws, places).all()
    assert [(draws == place).mean() for place in places] == pytest.approx([0.1, 0.2, 0.3, 0, 0.4], abs=0.04)
    assert sorted(paddle.multinomial(paddle.to_tensor(weights[0]), 5).tolist()) == places


@pytest.mark.parametrize("kind", ["normal", "ties"])
def test_top_p_sampling_agrees_with_a_full_sort(kind, tmp_path):
    x = paddle.nn.functional.softmax(3 * paddle.to_tensor(rows(kind).repeat(4, 0)))
    masses = paddle.to_tensor([0.0, 0.3, 0.9, 1.5] * 2)
    order = np.argsort(-x.numpy(), kind="stable")
    chances = np.take_along_axis(x.numpy(), order, 1).astype("float64")
    totals = np.where(chances.cumsum(1) - chances < masses.numpy()[:, None], chances, 0).cumsum(1)
    points = paddle.uniform([8, 1], min=0, seed=6).numpy() * totals[:, -1:]
    expected = order[range(8), (totals > points).argmax(1)].tolist()
    chance, index, top, top_indices = x.top_p_sampling(masses, seed=5, k=3, return_top=True)
    assert index.flatten().tolist() == expected
    assert chance.tolist() == x.take_along_axis(index, 1).tolist()
    assert (top.tolist(), top_indices.tolist()) == (chances[:, :3].tolist(), order[:, :3].tolist())

    specs = [InputSpec(x.shape), InputSpec([8])]
    paddle.jit.save(lambda x, masses: x.top_p_sampling(masses, seed=5)[1], str(tmp_path / "model"), specs)
    assert paddle.jit.load(str(tmp_path / "model"))(x, masses).flatten().tolist() == expected


def test_top_p_sampling_keeps_to_the_threshold():
    x = paddle.to_tensor([[0.1, 0.5, 0.4]] * 100)
    assert set(x.top_p_sampling(paddle.ones([1]), paddle.to_tensor([0.2]))[1].flatten().tolist()) == {1, 2}
    assert set(x.top_p_sampling(paddle.ones([1]), paddle.to_tensor([0.9]))[1].flatten().tolist()) == {1}
    with pytest.raises(ValueError, match="nucleus_choice"):
        x.top_p_sampling(paddle.ones([3]))
