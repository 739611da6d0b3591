"""Layers as functions that make their own parameters, and control flow for programs."""

from paddle.static.nn.control_flow import case, cond, py_func, static_pylayer, switch_case, while_loop
from paddle.static.nn.layers import (
    batch_norm,
    bilinear_tensor_product,
    conv2d,
    conv2d_transpose,
    conv3d,
    conv3d_transpose,
    deform_conv2d,
    embedding,
    fc,
    group_norm,
    instance_norm,
    layer_norm,
    prelu,
    row_conv,
    spectral_norm,
)
from paddle.static.nn.sequences import (
    sequence_conv,
    sequence_expand,
    sequence_first_step,
    sequence_last_step,
    sequence_pool,
    sequence_softmax,
)
