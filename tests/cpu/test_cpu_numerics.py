"""Fourier transforms, distances, small systems, powers, and kernels for particular layouts."""

import math

import numpy as np
import pytest
from cpu_harness import assert_close, check, compiled, floats, scrambled

from oarlock import ops
from oarlock.ops import distances, fourier, group_norms, lattices, matrices, special  # noqa: F401
from oarlock.ops.complexes import imag, real
from oarlock.runtime import recurrent


def spectrum(rng, *dims, dtype=np.float32):
    return floats(rng, *dims, 2, dtype=dtype).view(np.result_type(dtype, np.complex64))[..., 0]


def transform(name, x, tolerance=1e-5, **attrs):
    def parts(x):
        out = getattr(fourier, name)(x, **attrs)
        return (real(out), imag(out)) if out.dtype.is_complex else out

    steps = check(parts, x, tolerance=tolerance, host_steps=True, sides=("start", "end")).steps
    assert any("fft" in step.label and not step.host for step in steps)


@pytest.mark.parametrize("length", [16, 17, 60, 154, 512])
@pytest.mark.parametrize("axis", [0, 1])
def test_fourier_transforms(length, axis):
    rng, half = np.random.default_rng(0), length // 2 + 1
    dims, half_dims = ((size, 19) if axis == 0 else (19, size) for size in (length, half))
    for inverse in (False, True):
        transform("fft", spectrum(rng, *dims), axis=axis, inverse=inverse)
    transform("rfft", floats(rng, *dims), axis=axis)
    transform("irfft", spectrum(rng, *half_dims), axis=axis, length=length)
    transform("rfft_grad", spectrum(rng, *half_dims), axis=axis, size=length)
    transform("irfft_grad", floats(rng, *dims), axis=axis)


def test_fourier_transforms_of_doubles_in_any_layout(level):
    rng = np.random.default_rng(0)
    transform("fft", scrambled(rng, spectrum(rng, 9, 30, 3, dtype="d")), 1e-13, axis=1, inverse=False)


def test_length_with_a_large_prime_factor_is_left_to_numpy():
    x = floats(np.random.default_rng(0), 32, 2 * 67)
    assert [step.host for step in compiled("rfft", x, axis=1).steps] == [True]


@pytest.mark.parametrize("p", [1.0, 2.0, math.inf])
def test_distances(level, p):
    rng = np.random.default_rng(0)
    check("distances", floats(rng, 2, 259, 5), scrambled(rng, floats(rng, 37, 5)), p=p, by_products=False)


@pytest.mark.parametrize("scale", [1e-25, 1.0, 1e25])
def test_distances_keep_their_digits(scale):
    x = (1000 + floats(np.random.default_rng(0), 9, 16)) * np.float32(scale)
    (found,) = compiled("distances", x, x, p=2.0, by_products=True)(x, x)
    np.testing.assert_allclose(found, np.linalg.norm(x[:, None].astype(float) - x, axis=2), rtol=1e-6)


@pytest.mark.parametrize(("size", "columns", "dtype"), [(1, 1, "f"), (8, 1, "f"), (13, 9, "d")])
def test_small_systems(level, size, columns, dtype):
    rng = np.random.default_rng(0)
    x, y = floats(rng, 2, 5, size, size, dtype=dtype), floats(rng, 5, size, columns, dtype=dtype)
    x[0, 1, 0, 0], x[1, 1, 0, 0] = np.inf, size == 1
    for launch in (check("solve", x, y, host_steps=True), check("inverse", x, host_steps=True, sides=("end",))):
        assert [step.label for step in launch.steps if step.host] == ["refuse_singular"]
    x[1, 3, :, -1] = 0
    with pytest.raises(ValueError, match="solve: singular matrix"):
        compiled("solve", x, y)(x, y)


def test_cofactors_of_singular_matrices_too():
    x = floats(np.random.default_rng(0), 3, 4, 4)
    x[1, 2], x[2] = 0, 0
    assert len(check("cofactors", x, host_steps=True, sides=(None,)).steps) == 1


@pytest.mark.parametrize("dtype", ["f", "d"])
def test_special_functions(dtype):
    scipy = pytest.importorskip("scipy.special", reason="SciPy is the oracle")
    x = np.concatenate([np.linspace(-30.01, 30.02, 1001), [1e-20, -1e-20, 0.999, 1, 2, 1e20, np.nan]]).astype(dtype)
    unit = np.concatenate([np.tanh(x / 4), np.array([-1, 0, 2], dtype)])
    for function, exact, given in [
        (special.lgamma, scipy.gammaln, x),
        (special.digamma, scipy.digamma, x),
        (lambda x: special.polygamma(x, order=2), lambda x: scipy.polygamma(2, x), np.abs(x) + 1e-3),
        (special.i0e, scipy.i0e, x),
        (special.i1e, scipy.i1e, x),
        (special.erfinv, scipy.erfinv, unit),
    ]:
        launch, tolerance = compiled(function, given), 5e-7 if dtype == "f" else 1e-9
        assert [step.host for step in launch.steps] == [False]
        np.testing.assert_allclose(launch(given)[0], exact(given.astype(float)), rtol=tolerance, atol=1e-44)


def test_powers_are_rounded_once(level):
    rng = np.random.default_rng(0)
    edges = np.float32([0, 1, 0.5, 2, 3, 4, 9, 1e-42, 1.0001, 3e38, 2**24 + 2, 127, 149, np.inf, np.nan])
    x, y = (each.ravel() for each in np.meshgrid(*[np.concatenate([edges, -edges])] * 2))
    x, y = np.concatenate([x, np.exp(floats(rng, 5000) * 3)]), np.concatenate([y, floats(rng, 5000) * 8])
    with np.errstate(all="ignore"):
        expected = np.power(x.astype(float), y).astype(np.float32)
    (found,) = compiled(ops.power, x, y)(x, y)
    np.testing.assert_allclose(found, expected, rtol=1.2e-7, atol=2e-45)
    assert (np.signbit(found) == np.signbit(expected))[expected == expected].all()
    assert (found != expected)[expected == expected].mean() < 0.01


@pytest.mark.parametrize("groups", [2, 6])
def test_group_norm_of_row_major_images(level, groups):
    rng = np.random.default_rng(0)
    x, scale, bias = floats(rng, 40, 6, 7, 11) + 30, floats(rng, 6), floats(rng, 6)
    launch = check("group_norm", x, scale, bias, groups=groups, epsilon=1e-5)
    assert len(launch.steps) == 1
    statistics = compiled("group_norm", x, scale, bias, groups=groups, epsilon=1e-5)(x, scale, bias)[1:]
    check("group_norm_grad", floats(rng, *x.shape), x, scale, *statistics, epsilon=1e-5)


@pytest.mark.parametrize("classes", [2, 19, 64])
def test_cross_entropy_of_many_short_rows(level, classes):
    rng = np.random.default_rng(0)
    x, labels = floats(rng, 1027, classes) * 5, rng.integers(-1, classes + 1, 1027)
    x[5, 0], labels[5:7] = -np.inf, (1, 2**32)
    check("cross_entropy", x, labels)
    check("cross_entropy_grad", floats(rng, 1027), x, labels)


@pytest.mark.parametrize("batch", [1, 2, 40])
@pytest.mark.parametrize("mode", recurrent.GATES)
def test_a_small_recurrent_layer_is_one_step(mode, batch):
    rng, hidden = np.random.default_rng(0), 131 if recurrent.GATES[mode] == 1 else 45
    width, parts = recurrent.GATES[mode] * hidden, 1 + (mode == "LSTM")
    arrays = [floats(rng, 5, batch, width), floats(rng, parts, batch, hidden), floats(rng, width, hidden) / 9]
    for live in ([], [np.arange(5).reshape(5, 1, 1) < rng.integers(1, 5, (batch, 1))]):
        launch = check("recurrent_outputs", *arrays, floats(rng, width), *live, mode=mode, reverse=bool(live))
        assert launch.steps[-1].label == mode.lower()


@pytest.mark.parametrize("dtype", ["f", "d"])
def test_ctc(dtype):
    rng = np.random.default_rng(0)
    states = np.zeros((6, 21), np.int64)
    states[:, 1::2] = rng.integers(1, 4, (6, 10))
    scores = -np.abs(floats(rng, 6, 30, 21, dtype=dtype)) * 40
    scores[0, 3, 1] = -np.inf
    lengths = np.int32([30, 25, 4, 0, 7, 0]), np.int64([10, 4, 9, 0, 0, 2])
    launch = check("ctc", scores, states, *lengths, per_frame=dtype == "d", host_steps=True)
    assert launch.steps[-1].label == "ctc"


def test_transducer():
    scores = -np.abs(floats(np.random.default_rng(0), 4, 9, 6, 2)) * 5
    lengths = np.int32([9, 1, 4, 1]), np.int32([5, 3, 0, 0])
    assert check("transducer", scores, *lengths, fast_emit=0.1, host_steps=True).steps[-1].label == "transducer"


@pytest.mark.parametrize(("left", "right"), [((2, 9, 1), (1, 21)), ((1, 333), (333, 1)), ((9, 70), (3, 70, 1))])
def test_thin_products(left, right):
    rng = np.random.default_rng(0)
    for arrange in (np.copy, lambda x: scrambled(rng, x)):
        (step, *_) = check("matmul", arrange(floats(rng, *left)), arrange(floats(rng, *right))).steps
        assert step.label in ("matmul (outer)", "matmul (column)")


@pytest.mark.parametrize("classes", [5, 43])
def test_ctc_of_logits(classes):
    rng = np.random.default_rng(0)
    states = np.zeros((6, 21), np.int64)
    states[:, 1::2] = rng.integers(1, 4, (6, 10))
    logits = floats(rng, 30, 6, classes) * 5
    logits[3, 0, 1] = -np.inf
    lengths = np.int32([30, 25, 4, 0, 7, 0]), np.int64([10, 4, 9, 0, 0, 2])
    launch = check("ctc_of_logits", logits, states, *lengths, per_frame=classes == 5, host_steps=True)
    assert launch.steps[-1].label == "ctc_logit_slopes"


@pytest.mark.parametrize("dtype", ["f", "d", "q"])
def test_bin_counts(dtype):
    edges = np.linspace(-3, 4, 71)
    x = np.concatenate([floats(np.random.default_rng(0), 9000) * 2, edges, np.nextafter(edges, 0)]).astype(dtype)
    x[:2] = (np.nan, np.inf) if dtype != "q" else 0
    (counts,) = check("bin_counts", x, edges)(x, edges)
    np.testing.assert_array_equal(counts, np.histogram(x[np.isfinite(x)].astype("d"), edges)[0])


@pytest.mark.parametrize("dims", [(49, 49), (3, 100, 100), (400, 400)])
def test_large_determinants_and_inverses(dims, level):
    x = (floats(np.random.default_rng(0), *dims) * (np.e / dims[-1]) ** 0.5).astype("f")
    for name in ("det", "slogdet", "inverse"):
        assert "apply_panel" in [step.label for step in check(name, x, host_steps=True, sides=["end"]).steps]
    (cofactors,) = compiled("cofactors", x)(x)
    assert_close(cofactors, (np.linalg.det(x)[..., None, None] * np.linalg.inv(x)).swapaxes(-1, -2))


def test_large_matrices_that_are_singular_or_not_finite():
    x = floats(np.random.default_rng(0), 3, 60, 60) / 4
    x[0, :, 55], x[1, 7, 8] = 0, np.inf
    for name in ("det", "slogdet"):
        check(name, x)
    check("inverse", x[1:], host_steps=True)
    with pytest.raises(ValueError, match="singular"):
        compiled("inverse", x)(x)
    assert_close(compiled("cofactors", x)(x)[0], compiled("real_cofactors", x)(x)[0])
