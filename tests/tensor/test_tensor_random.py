"""Random tensors: their moments, their types, and their generator."""

import math
import pickle

import pytest

import paddle

N = [4000]


def filled(value):
    return paddle.full(N, value)


DISTRIBUTIONS = {  # a draw, its mean and its variance
    "rand": (lambda: paddle.rand(N), 0.5, 1 / 12),
    "rand_like": (lambda: paddle.rand_like(filled(0), dtype="bfloat16"), 0.5, 1 / 12),
    "uniform": (lambda: paddle.uniform(N, "float64", -1, 5), 2, 3),
    "uniform_": (lambda: filled(9).uniform_(), 0.5, 1 / 12),
    "randn": (lambda: paddle.randn(N), 0, 1),
    "randn_like": (lambda: paddle.randn_like(filled(0)), 0, 1),
    "standard_normal": (lambda: paddle.standard_normal(N, "complex64").real(), 0, 0.5),
    "normal": (lambda: paddle.normal(filled(3), 2.0), 3, 4),
    "gaussian": (lambda: paddle.tensor.random.gaussian(N, 1, 2, seed=5), 1, 4),
    "normal_": (lambda: filled(0).normal_(1, 3), 1, 9),
    "log_normal": (lambda: paddle.log_normal(1.0, 2.0, N).log(), 1, 4),
    "log_normal_": (lambda: filled(0).log_normal_().log(), 1, 4),
    "randint": (lambda: paddle.randint(-2, 2, N, "int32"), -0.5, 1.25),
    "randint_like": (lambda: paddle.randint_like(filled(0), 2), 0.5, 0.25),
    "random_": (lambda: filled(0).random_(1, 5), 2.5, 1.25),
    "bernoulli": (lambda: paddle.bernoulli(filled(0.2)), 0.2, 0.16),
    "bernoulli_": (lambda: filled(0).bernoulli_(0.8), 0.8, 0.16),
    "exponential_": (lambda: filled(0).exponential_(2), 0.5, 0.25),
    "geometric_": (lambda: filled(0).geometric_(0.5).ceil(), 2, 2),
    "cauchy_": (lambda: ((filled(0).cauchy_(1, 2) - 1) / 2).atan(), 0, math.pi**2 / 12),
    "poisson": (lambda: paddle.poisson(filled(3)), 3, 3),
    "binomial": (lambda: paddle.binomial(filled(10), filled(0.5)), 5, 2.5),
    "standard_gamma": (lambda: paddle.standard_gamma(filled(4)), 4, 4),
    "multinomial": (lambda: paddle.multinomial(paddle.to_tensor([1.0, 0, 3]), 4000, True), 1.5, 0.75),
    "multinomial-race": (lambda: paddle.multinomial(paddle.to_tensor([[1.0, 0, 3]] * 4000), 2)[:, 0], 1.5, 0.75),
    "top_p_sampling": (
        lambda: paddle.to_tensor([[0.2, 0.1, 0.7]] * 4000).top_p_sampling(filled(0.8))[1],
        14 / 9,
        56 / 81,
    ),
}


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_moments_and_seeding(name):
    draw, mean, variance = DISTRIBUTIONS[name]
    paddle.seed(1)
    first = draw().astype("float64")
    assert float(first.mean()) == pytest.approx(mean, abs=4 * math.sqrt(variance / N[0]))
    assert float(first.var()) == pytest.approx(variance, rel=0.15)
    paddle.manual_seed(1)
    assert draw().tolist() == first.tolist()


def test_saved_state_repeats_the_draws():
    state = pickle.dumps(paddle.get_rng_state())
    first, second = paddle.randperm(50).tolist(), paddle.randperm(50).tolist()
    paddle.set_rng_state(pickle.loads(state))
    paddle.set_cuda_rng_state(paddle.get_cuda_rng_state())
    assert paddle.randperm(50).tolist() == first != second
    assert sorted(first) == list(range(50))


def test_own_generator_leaves_the_default_alone():
    before = paddle.get_rng_state()
    draws = [filled(0).random_(generator=paddle.Generator().manual_seed(3)).tolist() for _ in range(2)]
    assert draws[0] == draws[1] and paddle.get_rng_state() == before


def test_narrow_uniform_draws_stay_below_one():
    assert float(paddle.rand(N, "bfloat16").max()) < 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: paddle.randint(3, 3),
        lambda: paddle.multinomial(paddle.to_tensor([1.0, 0]), 2),
        lambda: paddle.multinomial(paddle.to_tensor([1.0, math.nan])),
        lambda: paddle.poisson(paddle.to_tensor([-1.0])),
        lambda: paddle.normal(),
    ],
)
def test_impossible_draws_are_refused(call):
    with pytest.raises(ValueError):
        call()
