"""Importing this registers every lowering."""

# ruff: noqa: F401
from oarlock.backends.cpu.kernels import (
    attention,
    batch_norm,
    decoding,
    depthwise,
    fused,
    group_norm,
    layer_norm,
    movement,
    optimizers,
    pooling,
    resize,
    rms_norm,
    softmax,
)
from oarlock.backends.cpu.kernels.products import convolution, matmul, unpacked, words
