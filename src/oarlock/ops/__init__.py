"""The primitives, a file for each family. The common ones are gathered here; import the others from their files."""

from oarlock.ops import numbers
from oarlock.ops.activations import gelu, hardsigmoid, hardswish, hardtanh, leaky_relu, relu, silu
from oarlock.ops.constants import as_dim, constant, scalar, sizes
from oarlock.ops.convolution import conv, conv_transpose, conv_weight_grad
from oarlock.ops.decoding import grouped_attention
from oarlock.ops.elementwise import (
    add,
    bitwise_and,
    bitwise_not,
    bitwise_or,
    bitwise_xor,
    cast,
    clip,
    conj,
    copy,
    divide,
    equal,
    floor_divide,
    greater,
    greater_equal,
    isfinite,
    isinf,
    isnan,
    less,
    less_equal,
    maximum,
    minimum,
    multiply,
    negative,
    not_equal,
    remainder,
    subtract,
    where,
)
from oarlock.ops.functions import (
    absolute,
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    ceil,
    cos,
    cosh,
    erf,
    exp,
    expm1,
    floor,
    log,
    log1p,
    log2,
    log10,
    power,
    rint,
    rsqrt,
    sigmoid,
    sign,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
    trunc,
)
from oarlock.ops.gathering import gather, nonzero, scatter, wrap_index
from oarlock.ops.growing import extended
from oarlock.ops.in_place import before_update, computed_into, update
from oarlock.ops.norms import batch_norm, batch_norm_inference, layer_norm
from oarlock.ops.operators import promote, true_divide
from oarlock.ops.pooling import max_pool, sum_pool
from oarlock.ops.products import linear, matmul
from oarlock.ops.reductions import (
    argmax,
    argmin,
    reduce_all,
    reduce_any,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    sum_to,
)
from oarlock.ops.sampling import dropout, next_key, normal, uniform
from oarlock.ops.shapes import (
    as_dims,
    broadcast_to,
    concat,
    detach,
    filled,
    full,
    iota,
    move_axis,
    narrow,
    pad,
    reshape,
    slice,
    slice_bounds,
    squeeze,
    stack,
    swap_last,
    transpose,
    unsqueeze,
    update_slice,
)
from oarlock.ops.softmaxes import attention, cross_entropy, log_softmax, softmax
from oarlock.ops.updates import adam_step, momentum_step, sgd_step
from oarlock.ops.writing import can_write_at, rebind, set_tracked, write, write_at
