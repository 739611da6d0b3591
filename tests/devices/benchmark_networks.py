"""The benchmark's networks train on the device that TEST_DEVICE names as they do on the CPU."""

import os
import runpy
from pathlib import Path

import numpy as np
import pytest

import paddle

WORKLOADS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "workloads.py"))
SHAPES = {name: (2, *shape[1:]) for name, shape in WORKLOADS["TRAINING"].items()}
SHAPES |= {"lstm": (2, 3, 128), "resnet50": (4, 3, 64, 64), "bert": (2, 8, 768)}


def losses(name, device, compiles):
    paddle.set_device(device)
    paddle.seed(0)
    network, rng = WORKLOADS["network"](name, paddle), np.random.default_rng(0)
    x, y = rng.standard_normal(SHAPES[name], "float32"), rng.integers(0, 10, SHAPES[name][0])
    optimizer = paddle.optimizer.Adam(1e-6, parameters=network.parameters())
    network = paddle.jit.to_static(network, full_graph=True) if compiles else network
    for _ in range(5 if compiles and name in WORKLOADS["TRAINING"] else 2):  # a CUDA graph replays from the fourth
        loss = paddle.nn.functional.cross_entropy(network(paddle.to_tensor(x)), paddle.to_tensor(y))
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        yield float(loss)
    paddle.set_device("cpu")


@pytest.mark.parametrize("compiles", [False, True])
@pytest.mark.parametrize("name", SHAPES)
def test_the_losses_are_the_cpus(name, compiles):
    expected = list(losses(name, "cpu", compiles))
    np.testing.assert_allclose(list(losses(name, os.environ["TEST_DEVICE"], compiles)), expected, rtol=1e-2, atol=1e-3)
