"""A short real check of an installation."""

from __future__ import annotations

import os
import tempfile

import numpy as np

import oarlock
import paddle
from oarlock.backends.cpu import isa
from oarlock.core import rng
from paddle import inference, nn
from paddle.base import dygraph
from paddle.utils import unique_name


def train_and_infer() -> None:
    """Trains a small network, exports it, and compares the predictor with NumPy. Raises if anything is amiss."""
    random = np.random.default_rng(0)
    x = random.standard_normal((128, 64), np.float32)
    with dygraph.guard(), paddle.enable_grad(), unique_name.guard(), rng.default_generator.rewound((0, 0)):
        net = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 2))
        optimizer, losses = paddle.optimizer.Adam(0.02, parameters=net.parameters()), []
        for _ in range(10):
            loss = nn.functional.cross_entropy(net(paddle.to_tensor(x)), paddle.to_tensor(x[:, :2].argmax(1)))
            loss.backward()
            optimizer.step()
            optimizer.clear_grad()
            losses.append(float(loss))
        if not losses[-1] < losses[0] / 2:
            raise RuntimeError(f"training did not lower the loss: it went from {losses[0]} to {losses[-1]}")
        with tempfile.TemporaryDirectory() as folder:
            stem = os.path.join(folder, "model")
            paddle.jit.save(net, stem, [paddle.static.InputSpec([None, 64])])
            predictor = inference.create_predictor(inference.Config(f"{stem}.json", f"{stem}.pdiparams"))
        first, first_bias, second, second_bias = (parameter.numpy() for parameter in net.parameters())
        expected = np.maximum(x @ first + first_bias, 0) @ second + second_bias
        np.testing.assert_allclose(predictor.run([paddle.to_tensor(x)])[0].numpy(), expected, rtol=1e-3, atol=1e-3)


def run_check() -> None:
    """Checks that training and inference work here, and says so."""
    train_and_infer()
    print(f"Oarlock {oarlock.__version__} works, with {isa.current().name} kernels.")
