"""Every recorded export gives what PaddlePaddle gave for it, on two input shapes."""

import dataclasses

import numpy as np
import pytest
import recorded_exports as recorded

import paddle
from oarlock.core.tensor import Tensor
from oarlock.formats.model import Model
from oarlock.formats.model_files import Source, read_program
from oarlock.formats.program import Operator


@pytest.mark.parametrize("name", recorded.names())
def test_matches_paddle(name):
    predictor = recorded.open_from_memory(*recorded.contents(name))
    for inputs, outputs in recorded.samples(name):
        recorded.assert_same(recorded.predict(predictor, inputs), outputs)


@pytest.mark.parametrize("name", [name for name in recorded.names() if name.startswith(("if_", "loop_", "cell_in"))])
def test_control_flow_is_part_of_the_graph(name):
    (compiled,) = recorded.open_from_memory(*recorded.contents(name))._model.model._variants.values()
    assert not compiled.rest
    assert {"cond", "while_loop"} & {node.primitive.name for node in compiled.runner.graph.nodes}


def test_an_old_number_keeps_its_declared_shape():
    program = read_program(Source("old", recorded.contents("old_mean/v2")[0]))
    (key,) = program.body.operators[0].writes()
    program.variables[key] = dataclasses.replace(program.variables[key], shape=(1,))
    (mean,) = Model("old", program, {}, frozen=True)([Tensor.wrap(np.ones((1, 3, 2), "float32"))])
    assert mean.array().tolist() == [1]


@pytest.mark.parametrize("name", [name for name in recorded.names() if name.startswith("loop_")])
def test_a_loaded_loop_can_be_exported_again(name, tmp_path):
    recorded.write(name, tmp_path)
    loaded, samples = paddle.jit.load(str(tmp_path / "model")), recorded.samples(name)
    specs = [paddle.static.InputSpec([None, *x.shape[1:]], x.dtype) for x in samples[0][0].values()]
    paddle.jit.save(paddle.jit.to_static(lambda x: loaded(x), specs, full_graph=True), str(tmp_path / "again"))
    inputs, outputs = samples[0]
    found = paddle.jit.load(str(tmp_path / "again"))(*map(paddle.to_tensor, inputs.values()))
    recorded.assert_same([x.numpy() for x in (found if isinstance(found, list) else [found])], outputs)


@pytest.mark.parametrize("name", ["loop_appends/v3", "loop_pops/v3", "loop_collects_in_a_branch/v3"])
def test_an_array_is_handed_to_the_operators_that_are_not_compiled(name):
    program = read_program(Source(name, recorded.contents(name)[0]))
    operators = program.body.operators
    at, loop = next((at, operator) for at, operator in enumerate(operators) if operator.kind == "while")
    operators.insert(at + 1, Operator("assert", {"0": loop.inputs["0"]}, {}))
    model = Model(name, program, {}, frozen=True)
    assert model._variants[frozenset()].rest
    for inputs, outputs in recorded.samples(name):
        recorded.assert_same([x.array() for x in model([Tensor.wrap(inputs["x0"])])], outputs)
