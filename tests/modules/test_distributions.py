"""Distributions against SciPy, their draws' gradients, and their errors."""

import numpy as np
import pytest
from scipy import stats

import paddle
from paddle import distribution as D


def T(x, grad=False):
    return paddle.to_tensor(x, "float64", stop_gradient=not grad)


def close(tensor, expected, tolerance=1e-7):
    np.testing.assert_allclose(tensor.numpy(), expected, rtol=tolerance, atol=tolerance)


# Two sets of parameters, and SciPy's distribution for a set.
SCALARS = {
    "Bernoulli": ((0.3,), (0.6,), stats.bernoulli),
    "Beta": ((0.7, 2.5), (2.0, 3.0), stats.beta),
    "Binomial": ((400, 0.3), (450, 0.25), stats.binom),
    "Cauchy": ((0.5, 2.0), (-1.0, 0.7), stats.cauchy),
    "Chi2": ((3.0,), (5.0,), stats.chi2),
    "ContinuousBernoulli": ((0.2,), (0.4995,), lambda p: stats.truncexpon(r := np.log((1 - p) / p), scale=1 / r)),
    "Exponential": ((1.5,), (0.4,), lambda rate: stats.expon(scale=1 / rate)),
    "Gamma": ((2.5, 1.5), (1.2, 0.4), lambda a, rate: stats.gamma(a, scale=1 / rate)),
    "Geometric": ((0.3,), (0.6,), lambda p: stats.geom(p, loc=-1)),
    "Gumbel": ((0.5, 2.0), None, stats.gumbel_r),
    "Laplace": ((0.5, 2.0), (-1.0, 0.7), stats.laplace),
    "LogNormal": ((0.5, 0.6), (-1.0, 0.7), lambda loc, scale: stats.lognorm(scale, scale=np.exp(loc))),
    "Normal": ((0.5, 2.0), (-1.0, 0.7), stats.norm),
    "Poisson": ((150.0,), (140.0,), stats.poisson),
    "StudentT": ((4.5, 0.5, 2.0), None, stats.t),
    "Uniform": ((0.1, 2.0), (-1.0, 4.0), lambda low, high: stats.uniform(low, high - low)),
}


def log_density(theirs, x):
    return theirs.logpmf(x) if hasattr(theirs.dist, "pmf") else theirs.logpdf(x)


@pytest.mark.parametrize("name", SCALARS)
def test_a_family_agrees_with_scipy(name):
    first, second, make = SCALARS[name]
    ours, theirs = getattr(D, name)(*map(T, first)), make(*first)
    x = np.array([-1.0, *theirs.ppf([0.01, 0.4, 0.99])])
    close(ours.log_prob(T(x)), log_density(theirs, x))
    close(ours.prob(T(x)), np.exp(log_density(theirs, x)))
    close(ours.entropy(), theirs.entropy())
    if name != "Cauchy":
        close(paddle.stack([ours.mean, ours.variance, ours.stddev]), [*theirs.stats(), theirs.std()])
    if hasattr(ours, "cdf"):
        close(ours.cdf(T(x)), theirs.cdf(x))
    if hasattr(ours, "icdf"):
        close(ours.icdf(T([0.01, 0.4, 0.99])), x[1:])
    paddle.seed(0)
    drawn = getattr(D, name)(*map(float, first)).sample([4000]).numpy().reshape(-1, 1)
    assert drawn.dtype == np.float32
    np.testing.assert_allclose((drawn <= x).mean(0), theirs.cdf(x), atol=0.025)
    if second:
        if hasattr(theirs.dist, "pmf"):
            x = np.arange(theirs.ppf(1 - 1e-12) + 1)
            weights = theirs.pmf(x)
        else:
            x, weights = theirs.ppf((np.arange(8000) + 0.5) / 8000), 1 / 8000
        expected = np.sum(weights * (log_density(theirs, x) - log_density(make(*second), x)))
        close(D.kl_divergence(ours, getattr(D, name)(*map(T, second))), expected, 1e-3)


def test_a_continuous_bernoulli_near_one_half():
    ours, theirs = D.ContinuousBernoulli(T(0.4995)), SCALARS["ContinuousBernoulli"][2](0.4995)
    close(
        paddle.stack([ours.cdf(T(0.3)), ours.icdf(T(0.3)), ours.mean]),
        [theirs.cdf(0.3), theirs.ppf(0.3), theirs.mean()],
    )
    half = T(0.5, grad=True)
    close(paddle.grad(D.ContinuousBernoulli(half).log_prob(T(0.75)), half)[0], 1)


@pytest.mark.parametrize("form", ["covariance_matrix", "precision_matrix", "scale_tril"])
def test_a_batch_of_multivariate_normals(form):
    rng = np.random.default_rng(0)
    loc, roots, x = rng.normal(size=3), rng.normal(size=(2, 3, 3)), rng.normal(size=(4, 1, 3))
    covariance = roots @ roots.transpose(0, 2, 1) + np.eye(3)
    given = {"precision_matrix": np.linalg.inv, "scale_tril": np.linalg.cholesky}.get(form, np.array)(covariance)
    ours, theirs = (
        D.MultivariateNormal(T(loc), **{form: T(given)}),
        [stats.multivariate_normal(loc, c) for c in covariance],
    )
    close(ours.log_prob(T(x)), np.stack([each.logpdf(x) for each in theirs], 1))
    close(ours.entropy(), [each.entropy() for each in theirs])
    paddle.seed(0)
    np.testing.assert_allclose(np.cov(ours.sample([600]).numpy()[:, 1].T), covariance[1], rtol=0.2, atol=0.4)


def test_shares_and_counts_of_several_classes():
    weights, shares = [0.6, 2.0, 5.0], [0.1, 0.3, 0.6]
    for ours, theirs, x in [
        (D.Dirichlet(T(weights)), stats.dirichlet(weights), shares),
        (D.Multinomial(9, T(shares)), stats.multinomial(9, shares), [0, 4, 5]),
    ]:
        close(ours.log_prob(T(x)), getattr(theirs, "logpdf", getattr(theirs, "logpmf", None))(x))
        close(ours.entropy(), theirs.entropy())
        paddle.seed(0)
        close(ours.sample([1000]).mean(0), np.ravel(theirs.mean()), 0.05)
    drawn = D.Dirichlet([1e-4] * 3).sample([50])
    close(drawn.sum(-1), 1, 1e-5)
    assert D.Dirichlet([1e-4] * 3).log_prob(drawn).isfinite().all()


@pytest.mark.parametrize("method", ["onion", "cvine"])
def test_correlations_have_their_beta_marginals(method):
    paddle.seed(0)
    factors = D.LKJCholesky(4, T([0.7, 3.0]), method).sample([1500]).numpy()
    assert not np.triu(factors, 1).any()
    matrices = factors @ factors.swapaxes(-1, -2)
    for at, concentration in enumerate([0.7, 3.0]):
        variance = np.where(np.eye(4), 1, 1 / (2 * concentration + 3))
        np.testing.assert_allclose((matrices[:, at] ** 2).mean(0), variance, rtol=0.12)


@pytest.mark.parametrize("a", [0.05, 0.8, 7.0, 900.0, 50000.0])
def test_a_gamma_draw_moves_as_its_quantile_does(a):
    paddle.seed(0)
    shape = T([a] * 30, grad=True)
    x = D.Gamma(shape, 1.0).rsample()
    share, step = stats.gamma.cdf(x.numpy(), a), 1e-5 * a
    expected = (stats.gamma.ppf(share, a + step) - stats.gamma.ppf(share, a - step)) / (2 * step)
    np.testing.assert_allclose(paddle.grad(x.sum(), shape)[0].numpy(), expected, rtol=1e-5)


@pytest.mark.parametrize("name", ["Beta", "Chi2", "ContinuousBernoulli", "Gumbel", "Laplace", "LogNormal", "StudentT"])
def test_the_gradient_of_draws_is_that_of_the_mean(name):
    paddle.seed(0)
    given = [T(each, grad=True) for each in SCALARS[name][0]]
    ours = getattr(D, name)(*given)
    assert ours.sample().stop_gradient
    expected = paddle.grad(ours.mean, given, retain_graph=True, allow_unused=True)
    for found, wanted in zip(paddle.grad(ours.rsample([4000]).mean(), given), expected):
        close(found, 0 if wanted is None else wanted.numpy(), 0.07)


def test_relaxed_coins_and_seeds():
    paddle.seed(0)
    close((D.Bernoulli(0.3).rsample([4000], 0.5) > 0).astype("float32").mean(), 0.3, 0.02)
    for family in (D.Normal(0.0, 1.0), D.Uniform(0.0, 1.0)):
        assert family.sample([2], 3).tolist() == family.sample([2], 3).tolist() != family.sample([2]).tolist()
    assert (D.Normal(2.0, 0.0).sample().item(), D.Uniform(2.0, 2.0).sample().item()) == (2, 2)
    close(D.Normal(1j, 2.0).sample([4000]).real().var(), 2, 0.05)


def test_certain_outcomes():
    close(D.Binomial(3, T([0.0, 1.0])).log_prob(T([[0], [3]])), [[0, -np.inf], [-np.inf, 0]])
    close(paddle.concat([D.Binomial(3, T([0.0, 1.0])).entropy(), D.Poisson(T([0.0])).entropy()]), 0)
    close(D.Binomial(T([3, 5]), T(0.5)).kl_divergence(D.Binomial(T([3, 4]), T([1.0, 0.5]))), np.inf)
    close(D.Geometric(T(1.0)).sample([3]), 0)


def test_a_constant_jacobian_counts_for_each_element():
    base = D.Independent(D.Normal(T([0.0] * 3), T(1.0)), 1)
    moved = D.TransformedDistribution(base, [D.AffineTransform(T([[1.0], [1.0]]), T(2.0))])
    assert (moved.batch_shape, moved.event_shape) == ((2,), (3,))
    close(moved.log_prob(T([0.5, 1, 4])), stats.norm(1, 2).logpdf([0.5, 1, 4]).sum())
    first, second = moved.rsample().tolist()
    assert first != second
    close(D.kl_divergence(base, D.Independent(D.Normal(T([1.0] * 3), T(1.0)), 1)), 1.5)


def test_a_saturated_policy_stays_finite():
    policy = D.TransformedDistribution(D.Normal([20.0], [1.0]), [D.TanhTransform()])
    assert policy.log_prob(policy.sample()).isfinite().all()


def test_a_users_transform_and_its_sets():
    class Doubling(D.Transform):
        def _forward(self, x):
            return 2 * x

        def _inverse(self, y):
            return y / 2

        def _inverse_log_det_jacobian(self, y):
            return -T(2.0).log()

    close(Doubling()(D.ExpTransform())(D.Normal(T(0.0), T(1.0))).log_prob(T(3.0)), stats.lognorm(2).logpdf(3))
    stack = D.StackTransform([D.ExpTransform(), D.SigmoidTransform()])
    assert stack._codomain.constraint(T([[2.0, -1], [0.5, 2]])).tolist() == [[True, False]] * 2
    assert D.constraint.simplex.check(T([[0.5, 0.5], [0.5, 0.6]])).tolist() == [True, False]


def test_a_users_exponential_family():
    class Waiting(D.ExponentialFamily):
        _mean_carrier_measure = 0

        def __init__(self, rate):
            super().__init__(rate.shape)
            self.rate = rate

        @property
        def _natural_parameters(self):
            return (-self.rate,)

        def _log_normalizer(self, x):
            return -(-x).log()

    rate, other = T([0.5, 2.0], grad=True), T([1.0, 3.0])
    close(Waiting(other).entropy(), D.Exponential(other).entropy().numpy())
    close(paddle.grad(Waiting(rate).entropy().sum(), rate)[0], [-2, -0.5])
    close(
        D.kl_divergence(Waiting(rate), Waiting(other)), D.Exponential(rate).kl_divergence(D.Exponential(other)).numpy()
    )


def test_the_nearest_registered_divergence_serves():
    class Mine(D.Normal):
        pass

    D.register_kl(Mine, D.Distribution)(lambda p, q: "any")
    D.register_kl(Mine, D.Laplace)(lambda p, q: "laplace")
    mine = Mine(0.0, 1.0)
    assert [D.kl_divergence(mine, q) for q in (D.Laplace(0.0, 1.0), D.Gumbel(0.0, 1.0))] == ["laplace", "any"]
    assert D.kl_divergence(D.Normal(0.0, 1.0), mine).item() == 0
    with pytest.raises(NotImplementedError, match="Gamma from a Beta"):
        D.kl_divergence(D.Gamma(1.0, 1.0), D.Beta(1.0, 1.0))


def test_a_policy_trains_in_a_whole_graph_and_exports(tmp_path):
    class Policy(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.linear = paddle.nn.Linear(2, 2)

        def forward(self, x):
            normal = D.Independent(D.Normal(self.linear(x), x.exp()), 1)
            return D.TanhTransform()(normal).log_prob(x) + D.Beta(x.exp(), 2.0).entropy().sum(-1)

    policy, x = Policy(), paddle.to_tensor([[0.1, -0.5], [0.3, 0.2], [0.0, 0.7]])
    paddle.jit.save(policy, str(tmp_path / "m"), [paddle.static.InputSpec([None, 2])])
    close(paddle.jit.load(str(tmp_path / "m"))(x), policy(x).numpy(), 1e-5)
    whole = paddle.jit.to_static(lambda x: policy(x), full_graph=True)
    close(paddle.grad(whole(x).sum(), policy.linear.bias)[0], paddle.grad(policy(x).sum(), policy.linear.bias)[0], 1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: D.Normal(0.0, [1.0, -2.0]), "Normal: scale must be zero or more, not -2"),
        (lambda: D.Normal(0.0, 0.0).log_prob(T(0.0)), "scale must be positive"),
        (lambda: D.Laplace(0.0, np.nan), "scale must be positive, not nan"),
        (lambda: D.Uniform(2.0, 1.0), "high - low"),
        (lambda: D.Bernoulli(1.5), "probs must lie between 0 and 1"),
        (lambda: D.Geometric(0.0), "probs must be above 0"),
        (lambda: D.Binomial(2.5, 0.5), "total_count"),
        (lambda: D.Poisson(-1.0), "rate"),
        (lambda: D.Beta(1.0, 0.0), "beta must be positive"),
        (lambda: D.Chi2(-1.0), "df must be positive"),
        (lambda: D.Dirichlet(paddle.zeros([5000])), "concentration must be positive"),
        (lambda: D.Multinomial(3, [0.0, 0.0]), "the sum of probs"),
        (lambda: D.MultivariateNormal(T([0, 0]), T([[1, 0.5], [0, 1]])), "symmetric"),
        (lambda: D.MultivariateNormal(T([0, 0]), T([[1, 2], [2, 1]])), "positive.definite"),
        (lambda: D.MultivariateNormal(T([0, 0]), scale_tril=T([[1, 2], [2, 1]])), "above its diagonal"),
        (lambda: D.MultivariateNormal(T([0, 0])), "exactly one"),
        (lambda: D.LKJCholesky(1), "at least 2"),
        (lambda: D.Independent(D.Normal(0.0, 1.0), 1), "reinterpreted_batch_rank"),
        (lambda: D.Normal(0.0, 1.0).kl_divergence(D.Laplace(0.0, 1.0)), "needs a Normal"),
        (lambda: paddle.jit.to_static(lambda x: D.Exponential(x).mean)(T(-1.0)), "rate must be positive"),
    ],
)
def test_bad_parameters_are_named(call, message):
    with pytest.raises((ValueError, TypeError, RuntimeError), match=message):
        call()
