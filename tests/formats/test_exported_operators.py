"""Every recorded export gives what PaddlePaddle gave for it, on two input shapes."""

import pytest
import recorded_exports as recorded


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
