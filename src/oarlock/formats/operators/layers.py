"""Products, activations, dropout and embeddings."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import replaced
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import channels_first, checked_axis, flattened, number, operand
from oarlock.formats.operators.arithmetic import unary
from oarlock.formats.operators.shapes import as_matrix
from oarlock.formats.operators.table import operator
from oarlock.ops import activations
from oarlock.ops.composite import images, products, relaxed
from oarlock.ops.windows import per_channel

# How a table is spread over servers, and the form of its gradient.
_TABLE_STORAGE = "sparse is_sparse is_distributed remote_prefetch grad_inplace trainer_id slot epmap height_sections"
_TABLE_STORAGE += " table_names table_class entry entry_config"
_FIRST_OF_THREE = 9  # as the axis of a cross product, the first one of that size

unary("relu", ops.relu)
unary("silu", ops.silu)
unary("mish", activations.mish, only={"threshold": 20.0, "lambda": 20.0})
unary("softsign", activations.softsign)
unary("logsigmoid", activations.log_sigmoid)
unary("tanh_shrink", activations.tanhshrink)


@operator("relu6", "relu6", optional="threshold")
def relu6(x: Tensor, *, threshold: float = 6.0) -> Tensor:
    return ops.hardtanh(x, low=0.0, high=float(threshold))


@operator("hardswish", "hard_swish", optional="threshold scale offset")
def hardswish(x: Tensor, *, threshold: float = 6.0, scale: float = 6.0, offset: float = 3.0) -> Tensor:
    if (threshold, scale, offset) == (6, 6, 3):
        return ops.hardswish(x)
    return x * relu6(x + offset, threshold=threshold) / scale


@operator("swish", "swish", optional="beta")
def swish(x: Tensor, *, beta: float = 1.0) -> Tensor:
    return ops.silu(x) if beta == 1 else x * ops.sigmoid(x * beta)


@operator("elu", "elu")
def elu(x: Tensor, *, alpha: float = 1.0) -> Tensor:
    return activations.elu(x, scale=1.0, alpha=float(alpha), rate=1.0)


@operator("celu", "celu")
def celu(x: Tensor, *, alpha: float = 1.0) -> Tensor:
    return activations.elu(x, scale=1.0, alpha=float(alpha), rate=1 / alpha)


@operator("selu", "selu")
def selu(x: Tensor, *, scale: float = 1.0507009873554805, alpha: float = 1.6732632423543772) -> Tensor:
    return activations.elu(x, scale=float(scale), alpha=float(scale * alpha), rate=1.0)


@operator("softplus", "softplus")
def softplus(x: Tensor, *, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    return activations.softplus(x, beta=float(beta), threshold=float(threshold))


@operator("hardshrink", "hard_shrink")
def hardshrink(x: Tensor, *, threshold: float = 0.5) -> Tensor:
    return activations.hardshrink(x, threshold=float(threshold))


@operator("softshrink", "softshrink(X, threshold=lambda)")
def softshrink(x: Tensor, *, threshold: float = 0.5) -> Tensor:
    return activations.softshrink(x, threshold=float(threshold))


@operator("thresholded_relu", "thresholded_relu")
def thresholded_relu(x: Tensor, *, threshold: float = 1.0, value: float = 0.0) -> Tensor:
    return activations.thresholded_relu(x, threshold=float(threshold), value=float(value))


@operator("rrelu", "rrelu")
def rrelu(x: Tensor, *, lower: float = 1 / 8, upper: float = 1 / 3, is_test: bool = False) -> Tensor:
    if is_test:
        return leaky_relu(x, negative_slope=(lower + upper) / 2)
    return activations.prelu(x, ops.cast(lower + ops.uniform(x.dims, x.dtype) * (upper - lower), x.dtype))


@operator("prelu", "prelu(X, Alpha)")
def prelu(x: Tensor, alpha: Tensor, *, mode: str = "all", data_format: str = "NCHW") -> Tensor:
    if mode == "channel":
        return channels_first(lambda x: activations.prelu(x, per_channel(flattened(alpha), x.ndim)), x, data_format)
    return activations.prelu(x, ops.reshape(alpha, () if mode == "all" else x.dims[1:]))


@operator("maxout", "maxout")
def maxout(x: Tensor, *, groups: int, axis: int = 1) -> Tensor:
    axis = checked_axis(axis, x.ndim)
    return ops.reduce_max(ops.reshape(x, replaced(x.dims, axis, x.dims[axis] // groups, groups)), axis + 1)


@operator("hardsigmoid", "hard_sigmoid")
def hardsigmoid(x: Tensor, *, slope: float = 0.2, offset: float = 0.5) -> Tensor:
    return ops.hardsigmoid(x, slope=float(slope), offset=float(offset))


@operator("hardtanh", "brelu")
def hardtanh(x: Tensor, *, t_min: float = 0.0, t_max: float = 24.0) -> Tensor:
    return ops.hardtanh(x, low=float(t_min), high=float(t_max))


@operator("leaky_relu", "leaky_relu(X, negative_slope=alpha)")
def leaky_relu(x: Tensor, *, negative_slope: float = 0.02) -> Tensor:
    return ops.leaky_relu(x, slope=float(negative_slope))


@operator("gelu", "gelu")
def gelu(x: Tensor, *, approximate: bool = False) -> Tensor:
    return ops.gelu(x, approximate=bool(approximate))


@operator("swiglu")
def swiglu(x: Tensor, y: Tensor | None = None) -> Tensor:
    if y is None:
        half = x.dims[-1] // 2
        x, y = (ops.narrow(x, x.ndim - 1, start, half) for start in (0, half))
    return ops.silu(x) * y


def _along_an_axis(kind: str, function: Any) -> None:
    @operator(kind, kind, harmless="data_format")
    def apply(x: Tensor, *, axis: int = -1) -> Tensor:
        if not x.ndim:
            return ops.reshape(function(ops.reshape(x, (1,)), axis=0), ())
        return function(x, axis=checked_axis(axis, x.ndim))


_along_an_axis("softmax", ops.softmax)
_along_an_axis("log_softmax", ops.log_softmax)


@operator("dropout", "dropout(X, Seed, dropout_prob, mode=dropout_implementation)")
def dropout(
    x: Tensor,
    seed_tensor: Tensor | None = None,
    p: Any = 0.5,
    *,
    is_test: bool = False,
    mode: str = "downgrade_in_infer",
    seed: int = 0,
    fix_seed: bool = False,
) -> Tensor:
    rate, scales_up = float(number(p)), mode == "upscale_in_train"
    if is_test or not rate:
        return x if scales_up else x * (1 - rate)
    scale = 1 / (1 - rate) if scales_up and rate < 1 else 1.0
    if seed_tensor is not None:
        key = operand(seed_tensor, dtypes.int64)
    else:
        key = ops.scalar(seed, dtypes.int64) if fix_seed else ops.next_key()
    return ops.dropout(x, key, dims=x.dims, rate=rate, scale=scale)


@operator(
    "matmul",
    "matmul_v2(X, Y, transpose_x=trans_x, transpose_y=trans_y)",
    "matmul(X, Y, transpose_x=transpose_X, transpose_y=transpose_Y)",
    only={"head_number": 1},
    optional="alpha",
)
def matmul(x: Tensor, y: Tensor, *, transpose_x: bool = False, transpose_y: bool = False, alpha: float = 1.0) -> Tensor:
    out = products.matmul(x, y, transpose_x, transpose_y)
    return out if alpha == 1 else out * alpha


@operator("bmm mv", "bmm(X, Y)", "mv(X, Vec)")
def plain_product(x: Tensor, y: Tensor) -> Tensor:
    return matmul(x, y)


@operator("linear_v2", optional="transpose_weight")
def linear(x: Tensor, weight: Tensor, bias: Tensor, *, transpose_weight: bool = False) -> Tensor:
    return matmul(x, weight, transpose_y=transpose_weight) + bias


@operator("matmul_with_flatten", "mul(X, Y)")
def flat_product(x: Tensor, y: Tensor, *, x_num_col_dims: int = 1, y_num_col_dims: int = 1) -> Tensor:
    out = ops.matmul(as_matrix(x, axis=x_num_col_dims), as_matrix(y, axis=y_num_col_dims))
    return ops.reshape(out, (*x.dims[:x_num_col_dims], *y.dims[y_num_col_dims:]))


@operator("fc", "fc(Input, W, Bias)")
def fully_connected(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    in_num_col_dims: int = 1,
    activation_type: str = "",
    padding_weights: bool = False,
) -> Tensor:
    if padding_weights:
        weight = ops.slice(weight, starts=(0, 0), sizes=tuple(size - 4 for size in weight.dims), steps=(1, 1))
    out = flat_product(x, weight, x_num_col_dims=in_num_col_dims)
    out = out if bias is None else out + ops.reshape(bias, (-1,))
    if activation_type not in ("", "relu"):
        raise NotImplementedError(f"the activation {activation_type!r} is not supported")
    return ops.relu(out) if activation_type else out


@operator("dot", "dot(X, Y)")
def dot(x: Tensor, y: Tensor) -> Tensor:
    return ops.reduce_sum(x * y, x.ndim - 1)


operator("kron", "kron(X, Y)")(products.kron)


@operator("cross", "cross(X, Y, axis=dim)")
def cross(x: Tensor, y: Tensor, *, axis: int = _FIRST_OF_THREE) -> Tensor:
    return products.cross(x, y, x.dims.index(3) if axis == _FIRST_OF_THREE else checked_axis(axis, x.ndim))


@operator("addmm baddbmm", "addmm(Input, X, Y, beta=Beta, alpha=Alpha)")
def addmm(base: Tensor, x: Tensor, y: Tensor, *, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    return base * beta + matmul(x, y, alpha=alpha)


@operator("bilinear", "bilinear_tensor_product(X, Y, Weight, Bias)")
def bilinear(x: Tensor, y: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    out = ops.swap_last(ops.reduce_sum(ops.matmul(x, weight) * y, 2))
    return out if bias is None else out + bias


@operator("embedding", "lookup_table_v2(Ids, W)", harmless=_TABLE_STORAGE)
def embedding(ids: Tensor, weight: Tensor, *, padding_idx: int = -1) -> Tensor:
    return images.embedding(ids, weight, None if padding_idx == -1 else padding_idx)


@operator("", "lookup_table(Ids, W)", harmless=_TABLE_STORAGE)
def lookup_table(ids: Tensor, weight: Tensor, *, padding_idx: int = -1) -> Tensor:
    return embedding(ops.squeeze(ids, ids.ndim - 1), weight, padding_idx=padding_idx)


@operator("embedding_with_scaled_gradient")
def embedding_with_mean_gradient(ids: Tensor, weight: Tensor, *, padding_idx: int) -> Tensor:
    return images.with_mean_gradient(embedding(ids, weight, padding_idx=padding_idx), ids, weight.dims[0])


@operator("gumbel_softmax", "gumbel_softmax")
def gumbel_softmax(x: Tensor, *, temperature: float = 1.0, hard: bool = False, axis: int = -1) -> Tensor:
    return relaxed.gumbel_softmax(x, temperature, hard, checked_axis(axis, x.ndim))
