"""Importing this registers every lowering."""

# ruff: noqa: F401
from oarlock.backends.cpu.kernels import (
    along,
    attention,
    batch_norm,
    borders,
    decoding,
    depthwise,
    distances,
    extremes,
    fourier,
    fused,
    grids,
    group_norm,
    layer_norm,
    movement,
    optimizers,
    patches,
    planar_norm,
    pooling,
    recurrent,
    regions,
    resize,
    rms_norm,
    scans,
    short_rows,
    softmax,
    solving,
    sorting,
)
from oarlock.backends.cpu.kernels.products import convolution, matmul, unpacked, words
