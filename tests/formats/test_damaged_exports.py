"""A bad model file gives an error that names it and the cause, and never a crash or a hang."""

import io
import json
import pickle
import random
import struct

import ml_dtypes
import numpy as np
import pytest
import recorded_exports as recorded

import paddle
from oarlock.formats.program import MAX_NESTING
from oarlock.formats.tensor_records import read_records, write_record
from paddle import inference

BOTH = pytest.mark.parametrize("version", ["v2", "v3"])
IMPOSTORS = {
    "empty": b"",
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 4692937\n",
    "web page": b"\n<!DOCTYPE html>\n<html><body>Sign in</body></html>",
    "archive": b"PK\x03\x04" + bytes(40),
    "checkpoint": pickle.dumps({"weight": [1.0]}, protocol=4),
}


def open_files(*paths):
    return inference.create_predictor(inference.Config(*map(str, paths)))


def edited_json(name, edit):
    program, weights = recorded.contents(name)
    tree = json.loads(program)
    edit(tree["program"]["regions"][0]["blocks"][0]["ops"])
    return json.dumps(tree).encode(), weights


@BOTH
@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("cause", IMPOSTORS)
def test_another_kind_of_file_is_named(tmp_path, version, which, cause):
    paths = recorded.write(f"linear/{version}", tmp_path)
    paths[which].write_bytes(IMPOSTORS[cause])
    with pytest.raises(ValueError, match=f"{paths[which].name}.*{cause}"):
        open_files(*paths)


@BOTH
@pytest.mark.parametrize("which", [0, 1])
def test_a_missing_file_is_named(tmp_path, version, which):
    paths = recorded.write(f"linear/{version}", tmp_path)
    paths[which].unlink()
    with pytest.raises(FileNotFoundError, match=paths[which].name):
        open_files(*paths)


@BOTH
def test_swapped_arguments(tmp_path, version):
    with pytest.raises(ValueError, match=r"model\.pdiparams.*program comes first"):
        open_files(*recorded.write(f"linear/{version}", tmp_path)[::-1])


@BOTH
@pytest.mark.parametrize("other", ["conv2d", "lstm"])
def test_weights_of_another_model(tmp_path, version, other):
    program, weights = recorded.write(f"linear/{version}", tmp_path)
    weights.write_bytes(recorded.contents(f"{other}/{version}")[1])
    with pytest.raises(ValueError, match=r"model\.pdiparams.*another model"):
        open_files(program, weights)


def test_weights_cut_anywhere_are_refused():
    program, weights = recorded.contents("linear/v3")
    for length in range(len(weights)):
        with pytest.raises(ValueError, match="weights"):
            recorded.open_from_memory(program, weights[:length])


@BOTH
def test_all_unsupported_operators_are_listed(version):
    program, weights = recorded.contents(f"activations/{version}")
    program = program.replace(b"softplus", b"softplux").replace(b"softsign", b"softsigx")
    with pytest.raises(NotImplementedError, match="softplux, softsigx"):
        recorded.open_from_memory(program, weights)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_json_program_as_an_editor_saves_it(tmp_path, encoding):
    program, weights = recorded.write("linear/v3", tmp_path / "我的 模型")
    program.write_text(json.dumps(json.loads(program.read_bytes()), indent=2), encoding, newline="\r\n")
    inputs, outputs = recorded.samples("linear/v3")[0]
    recorded.assert_same(recorded.predict(open_files(program, weights), inputs), outputs)


def test_names_stay_text():
    name = '"); __import__("os").abort() #\n%0 = 名'
    program, weights = recorded.contents("linear/v3")
    predictor = recorded.open_from_memory(program.replace(b'"x0"', json.dumps(name).encode()), weights)
    inputs, outputs = recorded.samples("linear/v3")[0]
    recorded.assert_same(recorded.predict(predictor, {name: inputs["x0"]}), outputs)


def test_nesting_has_a_limit():
    def nest(operators):
        inner = []
        for _ in range(MAX_NESTING + 1):
            regions = [{"blocks": [{"args": [], "ops": ops}]} for ops in (inner, [])]
            inner = [{"#": "1.if", "A": [], "I": [{"%": 1}], "O": [], "regions": regions}]
        operators += inner

    with pytest.raises(ValueError, match=f"nested more than {MAX_NESTING}"):
        recorded.open_from_memory(*edited_json("linear/v3", nest))
    with pytest.raises(ValueError, match=r"nested too deeply|not valid JSON"):
        recorded.open_from_memory(b'{"a":' * 200_000, b"")


def test_a_value_that_nothing_sets():
    def drop_product(operators):
        operators.remove(next(operator for operator in operators if operator["#"] == "1.matmul"))

    with pytest.raises(ValueError, match=r"add.*nothing has set it"):
        recorded.open_from_memory(*edited_json("linear/v3", drop_product))


def test_records_round_trip():
    arrays = [np.zeros((0, 3)), np.array(True), np.ones(3, ml_dtypes.bfloat16), np.arange(600).reshape(2, 300).T]
    file = io.BytesIO()
    for array in arrays:
        write_record(file, array)
    for got, want in zip(read_records(file.getvalue()), arrays, strict=True):
        assert (got.dtype, got.shape, got.tolist()) == (want.dtype, want.shape, want.tolist())


def test_a_false_size_takes_no_memory():
    description = b"\x08\x05" + (b"\x10" + b"\xff" * 5 + b"\x01") * 3
    with pytest.raises(ValueError, match="cut short"):
        read_records(struct.pack("<IQIi", 0, 0, 0, len(description)) + description + bytes(64))


def damaged(data, chance):
    data, at = bytearray(data), chance.randrange(len(data))
    kind = chance.randrange(5)
    if kind == 0:
        del data[at:]
    elif kind == 1:
        del data[at : at + chance.randrange(1, 9)]
    elif kind == 2:
        data[at] = chance.randrange(256)
    else:  # a small number changed to another keeps the file well-formed, and so reaches the operators
        places = [place for place, byte in enumerate(data) if byte < 6 or chr(byte).isdecimal()]
        for at in chance.sample(places, 2):
            data[at] = chance.randrange(6) if data[at] < 6 else ord(chance.choice("0123456789"))
    return bytes(data)


@BOTH
@pytest.mark.parametrize("case", ["conv2d", "attention", "lstm", "if_nested", "slice", "multiclass_nms", "gather_nd"])
def test_damaged_bytes_give_a_result_or_an_error(version, case):
    name = f"{case}/{version}"
    chance, refusals = random.Random(name), 0
    for _ in range(30):
        files = list(recorded.contents(name))
        which = int(bool(files[1]) and chance.random() < 0.2)
        files[which] = damaged(files[which], chance)
        try:
            recorded.predict(recorded.open_from_memory(*files), recorded.samples(name)[0][0])
        except (ValueError, IndexError) as error:
            assert "in memory" in str(error) or "the input" in str(error)
            refusals += 1
    assert refusals


@pytest.mark.parametrize("layer", ["Conv1D", "GRU", "TransformerEncoderLayer"])
def test_our_own_damaged_exports_give_a_result_or_an_error(tmp_path, layer):
    paddle.jit.save(
        getattr(paddle.nn, layer)(4, 2, 2), tmp_path / "m", [paddle.static.InputSpec([None, 4, 4], name="x")]
    )
    chance, refusals = random.Random(layer), 0
    for _ in range(30):
        files = [(tmp_path / name).read_bytes() for name in ("m.json", "m.pdiparams")]
        which = int(chance.random() < 0.2)
        files[which] = damaged(files[which], chance)
        try:
            recorded.predict(recorded.open_from_memory(*files), {"x": np.ones((2, 4, 4), "float32")})
        except (ValueError, IndexError) as error:
            assert "in memory" in str(error) or "the input" in str(error)
            refusals += 1
    assert refusals
