"""The files themselves, against those that Paddle wrote."""

import json
import pathlib
import tarfile
from pathlib import Path

import pytest
from optable import cases
from optable.reloading import UNEXPORTABLE, exported

import paddle

SAMPLES = pathlib.Path(__file__).parents[1] / "formats" / "exports.tar.xz"


def operators(node):
    for region in node.get("regions", []):
        for operator in region["blocks"][0]["ops"]:
            yield operator
            yield from operators(operator)


def spellings(program):
    """For each operator, its numbers of operands and results, and its attributes' names and types."""
    for operator in operators(json.loads(program)["program"]):
        if operator["#"].startswith("1.") and "regions" not in operator:
            attrs = {each["N"]: each["AT"] for each in operator["A"] if each["N"] != "struct_name"}
            types = {(name, attr["#"]) for name, attr in attrs.items()}
            types |= {
                (name, item["#"]) for name, attr in attrs.items() if attr["#"] == "0.a_array" for item in attr["D"]
            }
            yield operator["#"], (len(operator["I"]), len(operator["O"]), frozenset(attrs)), types


@pytest.fixture(scope="module")
def paddles():
    known = {}
    with tarfile.open(SAMPLES) as archive:
        for member in archive:
            if member.name.endswith("model.json"):
                for kind, layout, types in spellings(archive.extractfile(member).read()):
                    known.setdefault((kind, layout), set()).update(types)
    return known


@pytest.mark.parametrize("family", cases.families())
def test_operators_have_the_attributes_and_widths_that_paddle_writes(family, paddles):
    """Paddle has no defaults, and may crash on a number of another width, which our own reader would never notice."""
    kinds = {kind for kind, _ in paddles}
    for case in cases.cases_of(family):
        if case.routes is not None or case.name in UNEXPORTABLE or "error" in case.outcome():
            continue
        program = exported(case, case.inputs())[0].program
        for kind, layout, types in spellings(program):
            if kind in kinds:
                assert (kind, layout) in paddles, case.name
                only_empty = {
                    name for name in layout[2] if {t for n, t in paddles[kind, layout] if n == name} == {"0.a_array"}
                }
                assert {(name, t) for name, t in types if name not in only_empty} <= paddles[kind, layout], case.name


def test_a_dict_keeps_its_order_in_an_export_of_the_first_format(tmp_path):
    """The file is `d["b"] - d["a"]`, exported for `{"b": ..., "a": ...}`."""
    specs = {"b": paddle.static.InputSpec([2]), "a": paddle.static.InputSpec([2])}
    paddle.jit.save(paddle.jit.to_static(lambda d: d["b"] - d["a"], [specs], full_graph=True), str(tmp_path / "new"))
    for path in (Path(__file__).parent / "files" / "oarlock-0.1-dict", tmp_path / "new"):
        assert paddle.jit.load(path)({"b": paddle.full([2], 3.0), "a": paddle.ones([2])}).tolist() == [2, 2]
