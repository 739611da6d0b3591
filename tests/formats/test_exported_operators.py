"""Every recorded export gives what PaddlePaddle gave for it, on two input shapes."""

import pytest
import recorded_exports as recorded


@pytest.mark.parametrize("name", recorded.names())
def test_matches_paddle(name):
    predictor = recorded.open_from_memory(*recorded.contents(name))
    for inputs, outputs in recorded.samples(name):
        recorded.assert_same(recorded.predict(predictor, inputs), outputs)
