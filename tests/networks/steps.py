"""The steps of random networks that are not a single call of a public function. `full_graph=True` converts them."""

import paddle
from paddle.nn import functional as F


def along(x, vector, axis):
    """As much of `vector` as `x` is long on `axis`, shaped to broadcast along that axis."""
    return vector[: x.shape[axis]].reshape([-1] + [1] * (x.ndim - 1 - axis))


def filled_like(x, vector):
    """A tensor with the shape of `x`, whatever that is, whose values differ along every axis."""
    total = along(x, vector, 0)
    for axis in range(1, x.ndim):
        total = total * 0.5 + along(x, vector, axis)
    return total


def keep_above(x, other):
    return paddle.where(other > 0, x, x * 0.25)


def batch_norm(x, mean, variance, weight, bias, training, data_format):
    return F.batch_norm(x, mean, variance, weight, bias, training=training, data_format=data_format)


def layer_norm(x, weight=None, bias=None):
    return F.layer_norm(x, x.shape[-1], weight, bias)


def group_norm(x, weight, bias, groups):
    return F.group_norm(x, groups, weight=weight, bias=bias)


def instance_norm(x, weight, bias):
    return F.instance_norm(x, weight=weight, bias=bias)


def rms_norm(x, weight):
    return x * paddle.rsqrt((x * x).mean(-1, keepdim=True) + 1e-3) * weight


def split_heads(x, heads):
    return x.reshape([x.shape[0], x.shape[1], heads, x.shape[2] // heads])


def attention(query, key, value, mask=None, causal=False):
    return F.scaled_dot_product_attention(query, key, value, attn_mask=mask, is_causal=causal).flatten(2)


def written_attention(query, key, value, mask=None, causal=False):
    query, key, value = query.transpose([0, 2, 1, 3]), key.transpose([0, 2, 1, 3]), value.transpose([0, 2, 1, 3])
    scores = paddle.matmul(query, key, transpose_y=True) * query.shape[-1] ** -0.5
    if mask is not None:
        scores = scores + mask
    if causal:
        scores = scores + paddle.triu(paddle.full([query.shape[2], key.shape[2]], -1e4, scores.dtype), 1)
    return paddle.matmul(F.softmax(scores), value).transpose([0, 2, 1, 3]).flatten(2)


def attention_mask(query, key, vector):
    mask = vector[: query.shape[1]].unsqueeze(1) * vector[: key.shape[1]]
    return mask.unsqueeze([0, 1])


def gram(x):
    """A product of two activations, whose depth is the length of the sequence."""
    return paddle.matmul(x, paddle.matmul(x, x, transpose_x=True) / x.shape[1]) * x.shape[2] ** -0.5


def resize_like(x, other, mode):
    return F.interpolate(x, size=other.shape[2:], mode=mode)


def index(x, key):
    return x[key]


def concat(x, y, axis):
    return paddle.concat([x, y], axis)


def gated(x, axis):
    first, second = paddle.split(x, 2, axis)
    return first * F.sigmoid(second)


def shuffle_channels(x, groups):
    shape = x.shape
    grouped = x.reshape([shape[0], groups, shape[1] // groups, *shape[2:]])
    return grouped.transpose([0, 2, 1, *range(3, x.ndim + 1)]).reshape(shape)


def as_rows(x):
    return x.reshape([-1, x.shape[-1]])


def assign(x, key, value):
    x[key] = value
    return x


def assign_from(x, other, key):
    x[key] = other[key] * 0.5
    return x


def reverse_in_place(x, key):
    """The source of the write overlaps its target."""
    x[:] = x[key]
    return x


def add_in_place(x, other):
    return x.add_(other)


def write_through_view(x, perm, key):
    x.transpose(perm)[key] = 0.25
    return x


def read_view_after_write(x, key):
    view = x.unsqueeze(0)
    x[key] = -0.5
    return view.squeeze(0) * 1.5
