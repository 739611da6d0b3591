"""A Program cloned for testing computes what the layer computes in eval mode."""

import numpy as np
import pytest

from paddle import nn, static

LAYERS = {
    "rrelu": nn.RReLU,
    "alpha": nn.AlphaDropout,
    "feature_alpha": nn.FeatureAlphaDropout,
    "dropout": nn.Dropout,
    "downscale": lambda: nn.Dropout(0.25, mode="downscale_in_infer"),
    "downscale_all": lambda: nn.Dropout(1.0, mode="downscale_in_infer"),
    "batch_norm": lambda: nn.BatchNorm1D(4),
    "batch_statistics": lambda: nn.BatchNorm1D(4, use_global_stats=False),
    "trainable_statistics": lambda: nn.BatchNorm(4, trainable_statistics=True),
    "spectral_norm": lambda: nn.utils.spectral_norm(nn.Linear(4, 4)),
    "attention": lambda: nn.TransformerEncoderLayer(4, 2, 8, dropout=0.5),
}


@pytest.mark.parametrize("kind", LAYERS)
def test_a_clone_for_testing_is_the_layer_in_eval_mode(kind):
    data = np.random.default_rng(0).standard_normal((3, 4, 4)).astype("float32")
    with static.program_guard(program := static.Program(), startup := static.Program()):
        layer, x = LAYERS[kind](), static.data("x", [None, 4, 4])
        layer.eval()
        evaluated, evaluating = layer(x), program.clone()
        layer.train()
        trained, testing = layer(x), program.clone(for_test=True)
    executor = static.Executor()
    executor.run(startup)
    (expected,) = executor.run(evaluating, {"x": data}, [evaluated])
    for _ in range(2):
        np.testing.assert_allclose(executor.run(testing, {"x": data}, [trained])[0], expected, rtol=1e-4, atol=1e-5)
    is_the_same = kind in ("downscale_all", "batch_statistics", "trainable_statistics")
    assert np.allclose(executor.run(program, {"x": data}, [trained])[0], expected) == is_the_same
