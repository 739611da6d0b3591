import itertools
import pathlib
import runpy
import subprocess
import sys

import numpy as np

EXAMPLE = pathlib.Path(__file__).parents[2] / "examples" / "train_digits.py"

# What first_losses() gives on PaddlePaddle 3.3.1.
PADDLES_LOSSES = [2.46345, 2.30516, 2.16232, 2.20096, 2.22101, 2.01819, 1.97503, 1.93764, 1.89039, 1.7642]
PADDLES_LOSSES += [1.76036, 1.71407, 1.6607, 1.62364, 1.63712, 1.68286, 1.62093, 1.59011, 1.63255, 1.57433]


def first_losses():
    example, rng = runpy.run_path(str(EXAMPLE)), np.random.default_rng(0)
    labels = rng.integers(0, 10, 640)
    images = (rng.random((10, 1, 8, 8))[labels] + rng.random((640, 1, 8, 8))).astype("float32")
    network = example["build_network"](8, 8)
    for weight in network.parameters():
        if weight.ndim > 1:
            weight.set_value(rng.normal(0, 0.05, tuple(weight.shape)).astype("float32"))
    return list(itertools.islice(example["train"](network, images, labels, 2, 64), 20))


def test_the_first_losses_are_paddles():
    np.testing.assert_allclose(first_losses(), PADDLES_LOSSES, rtol=2e-3)


def test_the_example_learns_to_read_digits():
    command = [sys.executable, EXAMPLE, "--epochs", "4", "--workers", "2"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.removeprefix("test accuracy: ").partition("%")[0]) > 90
    assert "instruction set" in done.stdout
