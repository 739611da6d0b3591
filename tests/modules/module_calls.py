"""Calls whose results are recorded. Run this file with PaddlePaddle 3.3.1's Python to write `paddle.npz` again."""

import functools
import pathlib

import numpy as np

import paddle

FOLDER = pathlib.Path(__file__).parent
D, S, G, A, T = paddle.distribution, paddle.sparse, paddle.geometric, paddle.audio, paddle.to_tensor
F = S.nn.functional


def numbers(*shape, seed=0):
    return np.random.RandomState(seed).uniform(-0.9, 0.9, shape).astype("float32")


def holes(*shape, seed=0, whole=0):
    """With zeros in half of its elements, or of its slices of the last `whole` axes."""
    kept = np.random.RandomState(seed + 100).rand(*shape[: len(shape) - whole], *[1] * whole) < 0.5
    return numbers(*shape, seed=seed) * kept


def coo(*shape, seed=0, whole=0):
    return T(holes(*shape, seed=seed, whole=whole)).to_sparse_coo(len(shape) - whole)


def csr(*shape, seed=0):
    return T(holes(*shape, seed=seed)).to_sparse_csr()


def measures(name, value, first, second):
    """What a family says of a value, and the gradients of that."""
    given = [each if isinstance(each, int) else T(each, stop_gradient=False) for each in first]
    p, q = getattr(D, name)(*given), getattr(D, name)(*[each if isinstance(each, int) else T(each) for each in second])
    out = [p.log_prob(T(value)), p.entropy(), paddle.zeros(p.sample([3]).shape), T([*p.batch_shape, 0, *p.event_shape])]
    out += [] if name == "Cauchy" else [p.mean, p.variance]
    out += [] if name in ("Gumbel", "StudentT", "Multinomial") else [D.kl_divergence(p, q)]
    out += [p.cdf(T(value))] if name in ("Bernoulli", "Cauchy", "ContinuousBernoulli", "Gumbel", "Laplace") else []
    if name in ("Bernoulli", "Binomial", "Cauchy", "Laplace", "Multinomial"):  # PaddlePaddle's gradients of these crash
        return out
    return out + paddle.grad(out[0].sum(), given[:1] if name == "MultivariateNormal" else given)


def mapped(make, x):
    transform, x = make(), T(x)
    y = transform.forward(x)
    shapes = T([*transform.forward_shape(x.shape), *transform.inverse_shape(y.shape)])
    return y, transform.inverse(y), transform.forward_log_det_jacobian(x), transform.inverse_log_det_jacobian(y), shapes


def features(name, *args, **kwargs):
    layer = getattr(A.features, name)(*args, **kwargs)
    return layer(T(numbers(2, 300))), *[value for _, value in sorted(layer.state_dict().items())]


def normed(x):
    layer = S.nn.BatchNorm(3)
    return layer(x), layer._mean, layer._variance


SHARES, SIZES, OTHERS, PLANE = [0.3, 0.6], [1.5, 2.5], [0.8, 3.0], [[2.0, 0.5], [0.5, 1.0]]
FAMILIES = {
    "Bernoulli": ([0.0, 1.0], [SHARES], [[0.5, 0.1]]),
    "Beta": (SHARES, [SHARES, SIZES], [SIZES, OTHERS]),
    "Binomial": ([0.0, 3.0], [5, SHARES], [7, [0.5, 0.1]]),
    "Cauchy": (OTHERS, [SHARES, SIZES], [SIZES, OTHERS]),
    "Chi2": (OTHERS, [SIZES], [OTHERS]),
    "ContinuousBernoulli": ([0.2, 0.9], [SHARES], [[0.7, 0.1]]),
    "Dirichlet": ([0.25, 0.75], [SIZES], [OTHERS]),
    "Exponential": (OTHERS, [SIZES], [OTHERS]),
    "Gamma": (OTHERS, [SHARES, SIZES], [SIZES, OTHERS]),
    "Gumbel": (OTHERS, [SHARES, SIZES], [SIZES, OTHERS]),
    "Laplace": (OTHERS, [SHARES, SIZES], [SIZES, OTHERS]),
    "LogNormal": (OTHERS, [SHARES, SHARES], [SIZES, OTHERS]),
    "Multinomial": ([1.0, 3.0], [4, SHARES], [4, SIZES]),
    "MultivariateNormal": (PLANE, [SHARES, PLANE], [SIZES, [[1.0, -0.3], [-0.3, 3.0]]]),
    "Poisson": ([0.0, 4.0], [SIZES], [OTHERS]),
    "StudentT": (OTHERS, [[2.5, 9.0], SHARES, SIZES], [SIZES, SHARES, SIZES]),
}
TRANSFORMS = {
    "affine": lambda: D.AffineTransform(T(SHARES), T([-2.0, 3.0])),
    "chain": lambda: D.ChainTransform([D.ExpTransform(), D.StickBreakingTransform()]),
    "exp": D.ExpTransform,
    "independent": lambda: D.IndependentTransform(D.TanhTransform(), 1),
    "power": lambda: D.PowerTransform(T(2.5)),
    "event-shape": lambda: D.ReshapeTransform((2,), (1, 2)),
    "sigmoid": D.SigmoidTransform,
    "stack": lambda: D.StackTransform([D.ExpTransform(), D.TanhTransform()], 1),
    "sticks": D.StickBreakingTransform,
    "tanh": D.TanhTransform,
}
UNARY = "abs asin asinh atan atanh deg2rad expm1 isnan log1p neg rad2deg sin sinh square tan tanh"
FACTOR = np.linalg.cholesky([[1, 0.2, 0.3], [0.2, 1, 0.1], [0.3, 0.1, 1]]).astype("float32")

CALLS = {
    **{name: functools.partial(measures, name, *given) for name, given in FAMILIES.items()},
    **{name: functools.partial(mapped, make, [SHARES, [0.1, 0.9], [0.5, 0.2]]) for name, make in TRANSFORMS.items()},
    "lkj": lambda: D.LKJCholesky(3, T(SIZES)).log_prob(T(FACTOR)),
    "abs-transform": lambda: (D.AbsTransform()(T([-1.0])), *D.AbsTransform().inverse(T([1.0]))),
    "softmax-transform": lambda: (D.SoftmaxTransform()(T(SIZES)), D.SoftmaxTransform().inverse(T(SHARES))),
    "complex-normal": lambda: [each.real() for each in (D.Normal(1 + 1j, 2.0).log_prob(T(1 + 3j)),)],
    "joined": lambda: D.Independent(D.Normal(T(PLANE), T([SIZES, OTHERS])), 1).log_prob(T(SHARES)),
    "on-simplex": lambda: D.StickBreakingTransform()(D.Normal(T(SHARES), T(SIZES))).log_prob(T([0.2, 0.3, 0.5])),
    "geometric": lambda: [f(2) for f in (D.Geometric(0.3).pmf, D.Geometric(0.3).log_pmf, D.Geometric(0.3).cdf)],
    "spectrogram": lambda: features("Spectrogram", 32, 20, 24, "hamming", 1.5, False),
    "mel": lambda: features("MelSpectrogram", 8000, 64, 50, n_mels=6, htk=True, norm=2.0, pad_mode="constant"),
    "log-mel": lambda: features("LogMelSpectrogram", 8000, 64, n_mels=6, ref_value=2.0, top_db=9.0),
    "mfcc": lambda: features("MFCC", 8000, 4, 64, n_mels=6),
    "dct": lambda: A.functional.create_dct(2, 3, None),
    **{f"sparse-{name}": lambda name=name: getattr(S, name)(coo(3, 4)) for name in UNARY.split()},
    "sparse-sqrt": lambda: S.sqrt(S.pow(csr(3, 4), 2)),
    "sparse-cast": lambda: S.cast(coo(3, 4), "int32", "float64"),
    "csr-batch": lambda: (csr(2, 3, 4), csr(2, 3, 4).to_sparse_coo(3), coo(2, 3, 4).to_sparse_csr().to_dense()),
    "csr-given": lambda: S.sparse_csr_tensor([0, 2, 2, 3], [0, 3, 1], [1.0, 2.0, 3.0]),
    "coalesce": lambda: S.coalesce(S.sparse_coo_tensor([[1, 0, 1], [1, 2, 1]], [[1.0], [2.0], [3.0]])),
    "add": lambda: (S.add(coo(3, 4), coo(3, 4, seed=1)), S.subtract(csr(3, 4), csr(3, 4, seed=1))),
    "add-bias": lambda: S.add(coo(1, 2, 2, 2, 3, whole=1), T(numbers(3))),
    "multiply": lambda: (S.multiply(coo(3, 4), coo(3, 4, seed=1)).to_dense(), S.multiply(csr(3, 4), 2.0)),
    "divide": lambda: S.divide(coo(3, 4), 4.0),
    "transpose": lambda: (S.transpose(coo(2, 3, 4), [2, 0, 1]), S.transpose(csr(3, 4), [1, 0])),
    "reshape": lambda: (S.reshape(coo(3, 4), [0, 2, -1]), S.reshape(csr(3, 4), [2, 3, 2])),
    "slice": lambda: (S.slice(coo(3, 4), [1, 0], [1, -2], [9, 3]), S.slice(csr(2, 3, 4), [2], [-3], [-1])),
    "sum": lambda: (S.sum(coo(3, 4), 0), S.sum(coo(3, 4), 1, keepdim=True), S.sum(coo(4, 3, whole=1), 1)),
    "sum-csr": lambda: [S.sum(csr(3, 4), -1).to_dense(), S.sum(csr(2, 3, 4), -1, keepdim=True).to_dense()],
    "sum-csr-all": lambda: [T(S.sum(csr(3, 4)).shape), S.sum(csr(3, 4)).values(), T(S.sum(csr(2, 3, 4), -1).shape)],
    "mask": lambda: (S.mask_as(T(numbers(3, 4, seed=2)), coo(3, 4)), S.mask_as(T(numbers(3, 4, seed=2)), csr(3, 4))),
    "softmax": lambda: (F.softmax(coo(3, 4)), F.softmax(coo(3, 4), 0), S.nn.Softmax()(csr(2, 3, 4))),
    "activations": lambda: [
        layer(S.multiply(coo(3, 4), 20.0)) for layer in (S.nn.ReLU(), S.nn.ReLU6(), S.nn.LeakyReLU(0.1))
    ],
    "conv3d": lambda: F.conv3d(coo(2, 3, 4, 5, 2, whole=1), T(numbers(2, 3, 2, 2, 3)), T(numbers(3)), [1, 2, 2], 1),
    "conv2d": lambda: F.conv2d(coo(1, 6, 5, 2, whole=1), T(numbers(3, 2, 2, 3)), dilation=2),
    "subm3d": lambda: F.subm_conv3d(coo(2, 3, 4, 3, 2, whole=1), T(numbers(3, 3, 1, 2, 3)), T(numbers(3))),
    "subm2d": lambda: F.subm_conv2d(coo(2, 4, 5, 2, whole=1), T(numbers(3, 3, 2, 3)), padding=1),
    "pool": lambda: S.nn.MaxPool3D(3, 2, 1)(coo(1, 4, 4, 5, 2, whole=1)),
    "batch-norm": lambda: normed(coo(1, 3, 3, 2, 3, whole=1)),
    "reindex": lambda: G.reindex_graph(T([5, 1, 2]), T([8, 9, 5, 4, 7, 8]), T([2, 3, 1], "int32")),
    "reindex-kinds": lambda: G.reindex_heter_graph(
        T([5, 1]), [T([8, 9, 5]), T([4, 8])], [T([2, 1], "int32"), T([0, 2], "int32")]
    ),
    "neighbours": lambda: G.sample_neighbors(
        T([3, 7, 0, 9, 1]), T([0, 2, 2, 5]), T([2, 1, 0]), 4, T([5, 6, 7, 8, 9]), True
    ),
}


def arrays_of(result):
    if isinstance(result, list | tuple):
        return [array for each in result for array in arrays_of(each)]
    if not result.is_sparse():
        return [result.numpy()]
    indices = [result.indices()] if result.is_sparse_coo() else [result.crows(), result.cols()]
    return [np.array(result.shape, np.int64), *arrays_of([*indices, result.values()])]


if __name__ == "__main__":
    results = {f"{name}/{at}": array for name, call in CALLS.items() for at, array in enumerate(arrays_of(call()))}
    np.savez_compressed(FOLDER / "paddle.npz", **results)
