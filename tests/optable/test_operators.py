"""The operators that PaddlePaddle uses for the table's rows: in its exports, and through `_C_ops`."""

import json

import numpy as np
import pytest

import paddle
from oarlock.core.tensor import Tensor
from oarlock.formats.interpreter import Interpreter
from oarlock.formats.model import supported_program
from oarlock.formats.model_files import Source
from oarlock.formats.operators import PIR
from optable import cases
from optable.operator_rows import GPU_ROWS
from paddle import _C_ops, _legacy_C_ops

EXPORTS = {f"{name}-{v}": row for v in ("v2", "v3") for name, row in cases.recorded(f"exports_{v}").items()}
CALLS = cases.recorded("internal_calls")
DIFFERENT = {
    "_C_ops.batch_norm-v3": "it fetches what Paddle keeps for the gradient",
    "nn.functional.batch_norm-thawed-v3": "Paddle's operator changes an input, and the file doesn't say so",
    "matmul-by-integers-v3": "a product of floats and integers is refused",
}
RANDOM = """bernoulli binomial class_center_sample dropout empty exponential gaussian gaussian_inplace gumbel_softmax
    multinomial poisson randint randperm rrelu standard_gamma uniform uniform_inplace"""


def assert_same(got, want, values=True):
    got = got.numpy()
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    if values:
        tolerance = 2e-2 if want.itemsize == 2 else 2e-4
        np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.xfail(reason=DIFFERENT[name], strict=True)] if name in DIFFERENT else [])
        for name in EXPORTS
    ],
)
def test_an_export_gives_what_it_gave_there(name):
    row = EXPORTS[name]
    program = supported_program(Source(name, row["program"].tobytes()))
    inputs = [Tensor.wrap(row[each.name].copy().view(each.dtype)) for each in program.inputs]
    for at, out in enumerate(Interpreter(program).run(program.body, inputs, {})):
        assert_same(out, row[f"out{at}"], values=not row["random"])


@pytest.mark.parametrize("case", GPU_ROWS, ids=str)
def test_an_export_for_a_gpu_gives_what_our_function_gives(case):
    program = supported_program(Source(case.name, cases.recorded("exports_gpu")[case.name]["program"].tobytes()))
    outputs = Interpreter(program).run(program.body, case.inputs(), {})
    for out, want in zip(outputs, case.call(*case.inputs()), strict=True):
        assert_same(out, want.numpy())


def argument(value, row):
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind in ("list", "tuple", "Size"):
        return (tuple if kind == "tuple" else list)(argument(each, row) for each in content)
    if kind == "tensor":
        return paddle.to_tensor(row[content])
    return getattr(paddle, content) if kind == "dtype" else paddle.CPUPlace() if kind == "place" else paddle.empty([0])


def assert_results(got, want, row, values):
    ((kind, content),) = want.items()
    if kind == "tensor" and got is not None and (row[content].size or not got.size):  # else it was not asked for
        assert_same(got, row[content], values)
    elif kind in ("list", "tuple"):
        assert got[0] is not None
        for mine, theirs in zip(got, content, strict=True):
            assert_results(mine, theirs, row, values)


def function_of(name):
    module, _, kind = name.partition("-")[0].partition(".")
    return getattr(getattr(paddle, module), kind, None)


@pytest.mark.parametrize("name", [name for name in CALLS if function_of(name)])
def test_an_internal_call_gives_what_it_gave_there(name):
    given, want = json.loads(CALLS[name]["call"].item())
    kind, got = name.partition("-")[0].partition(".")[2], function_of(name)(*argument(given, CALLS[name]))
    if kind in ("einsum", "nanmedian"):  # the other results serve Paddle's gradient
        got, want = got[0], want["tuple"][0]
    assert_results(got, want, CALLS[name], values=kind.rstrip("_") not in RANDOM.split())


def test_every_call_whose_order_could_be_wrong_was_recorded():
    recorded = {name.partition("-")[0].rstrip("_") for name in CALLS}

    def attributes(kind):
        named = [each for each in PIR[kind].parameters if each.name in _C_ops.parameters_of(kind)]
        return [each for each in named if "Tensor" not in str(each.annotation) and each.annotation is not each.empty]

    wanted = {f"_C_ops.{kind}" for kind in PIR if _C_ops.is_offered(kind) and len(attributes(kind)) > 1}
    assert (wanted | {f"_legacy_C_ops.{kind}" for kind in _legacy_C_ops.SLOTS}) - recorded == set()


def test_a_result_is_a_tensor_of_its_own_and_has_a_gradient():
    x = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
    same = _C_ops.scale(x, 1.0, 0.0, True)
    same[0] = 5.0
    _C_ops.multiply(same, x).sum().backward()
    assert (x.tolist(), x.grad.tolist()) == ([1, 2], [5, 4])


def test_calls_in_place():
    x, mean, variance = paddle.to_tensor([[1.0], [3.0]]), paddle.zeros([1]), paddle.ones([1])
    assert _C_ops.scale_(x, 2.0, 0.0, True) is x
    _C_ops.batch_norm(x, mean, variance, None, None, False, 0.5, 1e-5, "NCHW", False, False)
    assert (x.tolist(), mean.tolist(), variance.tolist()) == ([[2], [6]], [2], [2.5])


def test_bad_calls_name_the_cause():
    x = paddle.ones([2, 2])
    with pytest.raises(TypeError, match=r"softmax takes 2 arguments \(x axis\), not 1"):
        _C_ops.softmax(x)
    with pytest.raises(TypeError, match="softmax: its axis can't be 'last'"):
        _C_ops.softmax(x, "last")
    with pytest.raises(NotImplementedError, match="lambda=3"):
        _C_ops.mish(x, 3.0)
    with pytest.raises(NotImplementedError, match="'novel'"):
        _legacy_C_ops.softmax(x, "novel", 1)
    with pytest.raises(TypeError, match="name and value"):
        _legacy_C_ops.softmax(x, 1)
    with pytest.raises(AttributeError, match="does not provide"):
        _C_ops.array_write_  # noqa: B018
