"""What a model file says is honoured or refused, and never dropped."""

import json

import numpy as np
import pytest
from formats import recorded_exports as recorded
from formats.edited_exports import with_attributes

from oarlock.core.tensor import Tensor
from oarlock.formats.interpreter import unsupported_operators
from oarlock.formats.model import Model
from oarlock.formats.model_files import Source, read_program
from oarlock.formats.pdmodel_schema import ProgramMessage
from oarlock.formats.program import Operator, StoredBlock, StoredProgram, Variable

X = np.float32([-4, -2, -1, -0.3, 0.5, 1, 2, 7])


def run(kind, inputs, result="Out", **attrs):
    """One operator on arrays: that of a `.json` if its slots are positions."""
    legacy = result != "0"
    operator = Operator(kind, {slot: [slot] for slot in inputs}, {result: ["y"]}, attrs)
    variables = {slot: Variable(slot, x.dtype, x.shape) for slot, x in inputs.items()}
    program = StoredProgram(StoredBlock([operator], list(inputs), ["y"]), variables, ["y"], [], legacy)
    assert unsupported_operators(program) == []
    return Model(kind, program, {}, frozen=True)([Tensor.wrap(x) for x in inputs.values()])[0].array()


def test_every_recorded_operator_refuses_an_attribute_or_an_input_that_it_does_not_know():
    for name in recorded.names():
        program = read_program(Source(name, recorded.contents(name)[0]))
        plain = [each for each in program.body.walk() if each.kind not in ("if", "while", "pack", "unpack")]
        for operator in plain:
            operator.attrs["novel"], operator.inputs["9"] = 3, ["x"]
        wanted = {f"{each.kind} with {what}" for each in plain for what in ("novel=3", "the input 9")}
        assert unsupported_operators(program) == sorted(wanted)


@pytest.mark.parametrize(
    ("name", "kind", "attrs", "message"),
    [
        ("linear/v2", "matmul_v2", {"fused_transpose_Out": [1, 0]}, "fused_transpose_Out"),
        ("linear/v2", "elementwise_add", {"Scale_out": 2.0}, "Scale_out=2.0"),
        ("linear/v2", "elementwise_add", {"fuse_relu": True}, "fuse_relu=True"),
        ("linear/v3", "matmul", {"novel": False}, "novel=False"),
        ("linear/v3", "matmul", {"transpose_y": None}, "matmul without its transpose_y"),
        ("dropout/v3", "dropout", {"mode": None}, "dropout without its mode"),
        ("lstm/v2", "rnn", {"seed": 4}, "only 0 is supported"),
        ("lstm/v2", "transpose2", {"axis": None}, "transpose2 without its axis"),
    ],
)
def test_opening_names_what_is_refused(name, kind, attrs, message):
    with pytest.raises(ValueError, match=message):
        recorded.open_from_memory(*with_attributes(name, kind, **attrs))


def test_the_bookkeeping_of_old_exporters_and_quantizers_is_accepted():
    attrs = {"use_mkldnn": True, "Scale_x": 1.0, "x_data_format": "", "fused_reshape_X": [], "fuse_relu": False}
    attrs |= {"out_threshold": 3.5, "op_role": 256, "mkldnn_data_type": "bfloat16", "is_test": True}
    predictor = recorded.open_from_memory(*with_attributes("linear/v2", "elementwise_add", **attrs))
    inputs, outputs = recorded.samples("linear/v2")[0]
    recorded.assert_same(recorded.predict(predictor, inputs), outputs)


def test_a_newer_file_version_is_refused():
    program, weights = recorded.contents("linear/v3")
    tree = json.loads(program)
    tree["base_code"]["version"] = 5
    with pytest.raises(ValueError, match="version 5"):
        recorded.open_from_memory(json.dumps(tree).encode(), weights)
    message = ProgramMessage.FromString(recorded.contents("linear/v2")[0])
    message.version.number = 4000000
    with pytest.raises(ValueError, match=r"version of PaddlePaddle 4\.0"):
        recorded.open_from_memory(message.SerializeToString(), weights)


@pytest.mark.parametrize(
    ("kind", "attrs", "want"),
    [
        ("hard_swish", {"threshold": 4.0, "scale": 5.0, "offset": 2.0}, X * np.clip(X + 2, 0, 4) / 5),
        ("swish", {"beta": 2.0}, X / (1 + np.exp(-2 * X))),
        ("relu6", {"threshold": 1.5}, np.clip(X, 0, 1.5)),
    ],
)
def test_the_constants_of_activations(kind, attrs, want):
    np.testing.assert_allclose(run(kind, {"X": X}, **attrs), want, rtol=1e-5)


@pytest.mark.parametrize(
    ("kind", "attrs"), [("uniform_random", {}), ("gaussian_random", {}), ("randint", {"low": 0, "high": 999})]
)
def test_a_seed_fixes_the_draws(kind, attrs):
    first, again, other, free, free_again = (
        run(kind, {}, shape=[9], seed=n, **attrs).tolist() for n in (3, 3, 4, 0, 0)
    )
    assert first == again != other
    assert free != free_again


def test_the_range_of_a_quantizer():
    inputs = {"X": np.float32([-2, -1, -0.3, 1, 2]), "Scale": np.float32([1])}
    assert run("quantize_linear", inputs, "Y", qmin=-8, qmax=7).tolist() == [-8, -7, -2, 7, 7]
    np.testing.assert_allclose(run("dequantize_linear", inputs, "Y", qmin=-8, qmax=7), inputs["X"] / 7, rtol=1e-6)
    for low, high in ((-448, 448), (0, 255)):
        with pytest.raises(ValueError, match="range"):
            run("quantize_linear", inputs, "Y", qmin=low, qmax=high)


@pytest.mark.parametrize("end", [-9, -6, -5, -2, -1, 0, 2, 9])
def test_the_end_of_a_backward_slice(end):
    x, bounds = np.arange(5, dtype="float32"), [np.int64([n]) for n in (3, end, -1)]
    assert run("strided_slice", dict(zip("0123", [x, *bounds])), "0", axes=[0]).tolist() == x[3:end:-1].tolist()
    old = {"axes": [0], "starts": [3], "strides": [-1], "minus_one_is_open": True}
    want = x[3 : None if end == -1 else end : -1].tolist()
    assert run("strided_slice", {"Input": x}, ends=[end], **old).tolist() == want
    assert run("strided_slice", {"Input": x, "EndsTensor": bounds[1]}, **old).tolist() == want


def test_trainable_statistics_are_those_of_the_batch():
    x, one, zero = np.float32([[1, 2], [3, 6]]), np.ones(2, "float32"), np.zeros(2, "float32")
    out = run("batch_norm", {"X": x, "Mean": zero, "Variance": one}, "Y", is_test=True, trainable_statistics=True)
    np.testing.assert_allclose(out, [[-1, -1], [1, 1]], atol=1e-4)
