"""A predictor keeps small recurrent layers inside its one plan."""

import numpy as np
import pytest

import paddle
from oarlock.backends.cpu import plan
from oarlock.backends.cpu.backend import CpuPlanner
from paddle import inference, nn
from paddle.static import InputSpec


class Tagger(nn.Layer):
    def __init__(self, kind):
        super().__init__()
        self.layers = kind(10, 44, num_layers=2, direction="bidirect")

    def forward(self, x, lengths):
        out, state = self.layers(x, sequence_length=lengths)
        return out, state[-1]


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
def test_any_length_and_batch(tmp_path, kind):
    paddle.seed(0)
    model, rng, prefix = Tagger(kind), np.random.default_rng(0), str(tmp_path / "tagger")
    model.eval()
    paddle.jit.save(model, prefix, [InputSpec([None, None, 10]), InputSpec([None], "int64")])
    predictor = inference.create_predictor(inference.Config(prefix + ".json", prefix + ".pdiparams"))
    model.to(dtype="float64")  # which takes the steps one by one
    made, labels = [], []
    for batch, length in [(3, 20), (4, 37), (2, 70), (40, 9), (1, 5)]:
        x, lengths = rng.standard_normal((batch, length, 10), "float32"), rng.integers(1, length + 1, batch, "int64")
        expected = model(paddle.to_tensor(x, "float64"), paddle.to_tensor(lengths))
        before = CpuPlanner.graph_templates
        with plan.observed(lambda step, *_: labels.append(step.label)):
            predictor.run([x, lengths])
        made.append(CpuPlanner.graph_templates - before)
        for actual, wanted in zip(predictor.run([x, lengths]), expected, strict=True):
            np.testing.assert_allclose(actual.numpy(), wanted.numpy(), atol=1e-5)
    assert labels.count(kind.__name__.lower()) == 5 * 4
    assert made[1:3] == [0, 0]
    with pytest.raises((ValueError, IndexError), match="sequence_length"):
        predictor.run([x, lengths + 9])
