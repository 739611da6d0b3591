"""Importing this registers every lowering."""

# ruff: noqa: F401
from oarlock.backends.cpu.kernels import (
    fused,
    movement,
    optimizers,
)
from oarlock.backends.cpu.kernels.products import convolution, matmul
