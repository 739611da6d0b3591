"""Every recorded export gives what PaddlePaddle gave for it, on two input shapes."""

import dataclasses

import numpy as np
import pytest
import recorded_exports as recorded

from oarlock.core.tensor import Tensor
from oarlock.formats.model import Model
from oarlock.formats.model_files import Source, read_program


@pytest.mark.parametrize("name", recorded.names())
def test_matches_paddle(name):
    predictor = recorded.open_from_memory(*recorded.contents(name))
    for inputs, outputs in recorded.samples(name):
        recorded.assert_same(recorded.predict(predictor, inputs), outputs)


@pytest.mark.parametrize("version", ["v2", "v3"])
@pytest.mark.parametrize("case", ["if_nested", "loop_with_break", "loop_nested", "loop_sets_a_new_name"])
def test_control_flow_is_part_of_the_graph(case, version):
    (compiled,) = recorded.open_from_memory(*recorded.contents(f"{case}/{version}"))._model._variants.values()
    assert not compiled.rest
    assert {"cond", "while_loop"} & {node.primitive.name for node in compiled.runner.graph.nodes}


def test_an_old_number_keeps_its_declared_shape():
    program = read_program(Source("old", recorded.contents("old_mean/v2")[0]))
    (key,) = program.body.operators[0].writes()
    program.variables[key] = dataclasses.replace(program.variables[key], shape=(1,))
    (mean,) = Model("old", program, {}, frozen=True)([Tensor.wrap(np.ones((1, 3, 2), "float32"))])
    assert mean.array().tolist() == [1]
