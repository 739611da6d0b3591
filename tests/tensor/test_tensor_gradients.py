"""Gradients against finite differences: of the table's rows that record none, and of higher orders."""

import dataclasses

import numpy as np
import pytest
from optable import cases

import paddle

STEP = 1e-6
# The first two round their results, and the last is not unique.
UNMEASURABLE = ("cast_", "nextafter", "qr-complete")


def loss_of(results):
    outputs = [out for out in results if isinstance(out, paddle.Tensor) and not out.stop_gradient]
    parts = [paddle.as_real(out) if out.is_complex() else out for out in outputs]
    return sum(((part * cases.weights_like(part)).sum() for part in parts), paddle.zeros([], "float64"))


def slope(gradients, directions):
    return sum(np.vdot(grad.numpy(), way.numpy()).real for grad, way in zip(gradients, directions) if grad is not None)


def assert_slope(loss, inputs, directions):
    """The gradient of `loss` along the directions is its central difference."""
    wanting = [(x, way) for x, way in zip(inputs, directions) if not x.stop_gradient]

    def moved(step):
        points = [x if x.stop_gradient else (x + way * step).detach() for x, way in zip(inputs, directions)]
        return float(loss(*[point.requires_grad_(not x.stop_gradient) for point, x in zip(points, inputs)]))

    found = paddle.grad(loss(*inputs), [x for x, _ in wanting], allow_unused=True)
    expected = (moved(STEP) - moved(-STEP)) / (2 * STEP)
    assert slope(found, [way for _, way in wanting]) == pytest.approx(expected, rel=2e-5, abs=2e-6)


def drawn(data, seed):
    wider = {"float32": "float64", "complex64": "complex128"}
    rng = np.random.default_rng(seed)
    return [dataclasses.replace(each, dtype=wider.get(each.dtype, each.dtype)).tensor(rng) for each in data]


def data_of(case):
    return [leaf for leaf in cases.leaves(case.arguments) if isinstance(leaf, cases.Data)]


def is_measurable(case):
    data = [each for each in data_of(case) if each.grad and "int" not in each.dtype and each.dtype != "bool"]
    random = bool(data) and all(callable(each.values) for each in data)
    return random and not case.gradients and not any(word in case.name for word in (*UNMEASURABLE, "empty"))


ROWS = [case for family in cases.families() if family.startswith("tensor_") for case in cases.cases_of(family)]
ERRORS = {
    name
    for family in cases.families()
    if family.startswith("tensor_")
    for name, row in cases.recorded(family).items()
    if "error" in row
}


@pytest.mark.parametrize("case", [row for row in ROWS if is_measurable(row) and row.name not in ERRORS], ids=str)
def test_row_without_a_recorded_gradient(case):
    assert_slope(lambda *xs: loss_of(case.call(*xs)), drawn(data_of(case), 0), drawn(data_of(case), 1))


def symmetric(x):
    return x @ x.conj().mT + paddle.eye(x.shape[-2], dtype=x.dtype)


def rebuilt_from_svd(x):
    u, s, vh = paddle.linalg.svd(x)
    return (u * s.sqrt()) @ vh


def rebuilt_from_eig(x):
    values, vectors = paddle.linalg.eig(x)
    return (vectors * values.exp()) @ paddle.linalg.inv(vectors), vectors.abs()


MATRIX_FUNCTIONS = {
    "inv": paddle.linalg.inv,
    "det": paddle.linalg.det,
    "matrix_exp": paddle.linalg.matrix_exp,
    "solve": lambda x: paddle.linalg.solve(x, x.mT),
    "cholesky": lambda x: paddle.linalg.cholesky(symmetric(x)),
    "eigh": lambda x: [each.abs() for each in paddle.linalg.eigh(symmetric(x))],
    "eig": rebuilt_from_eig,
    "svd": lambda x: rebuilt_from_svd(x[:2]),
    "qr": lambda x: [*paddle.linalg.qr(x[:2]), *paddle.linalg.qr(x[:, :2])],
    "qr-complete": lambda x: paddle.linalg.qr(x[:, :1], "complete")[0][:, 1:].abs().square().sum(1),
    "lu": lambda x: [paddle.linalg.lu(x[:2])[0], paddle.linalg.lu(x[:, :2])[0]],
    "cumprod": lambda x: x.cumprod(1),
    "prod": lambda x: x.prod(0),
    "fft": lambda x: paddle.fft.irfft2(paddle.fft.fft(x), (3, 4)),
    "norm": lambda x: x.norm(3, 1),
}
REAL_FUNCTIONS = {
    "logcumsumexp": lambda x: x.logcumsumexp(0),
    "special": lambda x: [x.abs().lgamma(), x.i1(), (x / 3).erfinv(), x.hypot(x.T), x.logaddexp(x.T)],
    "indexing": lambda x: x[[0, 0, 2], 1:] * x.sort()[:, :2],
    "std": lambda x: x.std(0) * x.logsumexp(1),
}
FUNCTIONS = [(name, "complex128") for name in MATRIX_FUNCTIONS]
FUNCTIONS += [(name, "float64") for name in MATRIX_FUNCTIONS | REAL_FUNCTIONS]


@pytest.mark.parametrize(("name", "dtype"), FUNCTIONS)
def test_first_and_second_order(name, dtype):
    def loss(x):
        return loss_of(cases.leaves((MATRIX_FUNCTIONS | REAL_FUNCTIONS)[name](x)))

    data = [cases.floats(3, 3, dtype=dtype)]
    assert_slope(loss, drawn(data, 0), drawn(data, 1))
    assert_slope(lambda x: loss_of(paddle.grad(loss(x), x, create_graph=True)), drawn(data, 0), drawn(data, 1))


@pytest.mark.parametrize(
    ("function", "at", "expected"),
    [
        (paddle.linalg.det, [[1, 2], [2, 4]], [[4, -2], [-2, 1]]),
        (paddle.linalg.norm, [0, 0], [0, 0]),
        (lambda x: x.norm(0.5), [0, 4], [0, 1]),
        (paddle.std, [2, 2], [0, 0]),
        (lambda x: paddle.hypot(x, x), [0], [0]),
        (lambda x: paddle.cdist(x, x), [[1, 2]], [[0, 0]]),
        (paddle.sinc, [0], [0]),
        (lambda x: x.round(10), [1e30, np.inf], [0, 0]),
        (paddle.i0e, [0], [0]),
        (paddle.i1, [0], [0.5]),
        (paddle.logsumexp, [-np.inf, -np.inf], [0, 0]),
        (lambda x: x.logcumsumexp(0), [-np.inf, 0, 800], [1, 1, 1]),
        (lambda x: paddle.ones([2]).put_along_axis(paddle.to_tensor([0, 0]), x, 0, "mul"), [0, 3], [3, 0]),
    ],
)
def test_gradient_at_an_awkward_point(function, at, expected):
    x = paddle.to_tensor(at, "float32", stop_gradient=False)
    function(x).sum().backward()
    np.testing.assert_allclose(x.grad.numpy(), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_parts_of_a_large_tensor_add_their_gradients(seed):
    random = np.random.default_rng(seed)
    x = paddle.zeros([40, 30, 32], "float64")
    x.stop_gradient = False
    other = x.detach().clone()
    other.stop_gradient = False
    source, expected, shared = x if seed % 2 else x + 1, np.zeros(x.shape), np.zeros(x.shape)
    outputs, seeds = [], []
    for _ in range(10):
        start, step = int(random.integers(30)), int(random.choice([1, 2, 3, -1]))
        part = slice(start, start + step * int(random.integers(4)), step)
        index = [(part,), (slice(None), part), (start,), (..., start), (...,)][random.integers(5)]
        weights = random.normal(size=expected[index].shape)
        expected[index] += weights
        if index == (...,):  # both terms of a sum get one gradient, which a part must not then be added into
            shared += weights
        outputs.append(source + other if index == (...,) else source[index])
        seeds.append(weights)
    given = [paddle.to_tensor(each) for each in seeds]
    np.testing.assert_allclose(paddle.grad(outputs, x, given, retain_graph=True)[0].numpy(), expected, atol=1e-12)
    for passes in (1, 2):
        paddle.autograd.backward(outputs, given, retain_graph=True)
        np.testing.assert_allclose(x.grad.numpy(), passes * expected, atol=1e-12)
    np.testing.assert_allclose(0 if other.grad is None else other.grad.numpy(), 2 * shared, atol=1e-12)
    for tensor, original in zip(given, seeds):
        np.testing.assert_array_equal(tensor.numpy(), original)


def test_tiny_steps_that_repeat_give_each_leaf_its_own_right_gradient():
    """From their second pass on, these run on bare arrays."""
    for turn in range(4):
        a, b, c = (paddle.to_tensor([0.1 * turn, 0.5, -1.0], stop_gradient=False) for _ in range(3))
        scale = paddle.to_tensor(2.0, stop_gradient=False)
        total = a + b
        hidden = paddle.tanh(total * c + total)
        if turn == 3:
            hidden.register_hook(lambda grad: grad * 3)
        (hidden * (scale * scale + scale) + hidden).sum().backward()
        x, value = c.numpy(), hidden.numpy()
        inner = (21 if turn == 3 else 7) * (1 - value**2)
        b.grad.scale_(2)
        for leaf, wanted in (
            (a, inner * (x + 1)),
            (b, 2 * inner * (x + 1)),
            (c, inner * 2 * x),
            (scale, 5 * value.sum()),
        ):
            np.testing.assert_allclose(leaf.grad.numpy(), wanted, rtol=1e-5, atol=1e-6)


def test_the_second_gradient_of_a_complex_cumprod_is_that_of_its_products():
    def second(function):
        x = paddle.to_tensor([1 + 2j, 0.5 - 1j, -2 + 0.5j, 1j + 3], "complex128", stop_gradient=False)
        (first,) = paddle.grad(function(x).abs().sum(), x, create_graph=True)
        return paddle.grad(first.abs().sum(), x)[0].numpy()

    expected = second(lambda x: paddle.stack([x[0], x[0] * x[1], x[0] * x[1] * x[2], x[0] * x[1] * x[2] * x[3]]))
    np.testing.assert_allclose(second(lambda x: x.cumprod(0)), expected)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize(
    ("function", "formula"),
    [(paddle.tanh, lambda x: 1 - 2 / (paddle.exp(2 * x) + 1)), (paddle.sigmoid, lambda x: 1 / (1 + paddle.exp(-x)))],
)
def test_three_orders_of_a_squashing_function_match_its_formula(function, formula, dtype):
    def derivatives(f):
        data = np.array([0.3 + 0.2j, -1.1 + 0.4j, 2.0 - 0.7j])
        x = paddle.to_tensor(data if dtype == "complex128" else data.real, stop_gradient=False)
        found = [f(x)]
        for _ in range(3):
            found += paddle.grad(found[-1] * x, x, create_graph=True)
        return [each.numpy() for each in found]

    np.testing.assert_allclose(derivatives(function), derivatives(formula), rtol=1e-9)
