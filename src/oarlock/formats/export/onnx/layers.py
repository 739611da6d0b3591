"""Entries for products, norms, attention and recurrent layers.

Where an opset lacks a layer's operator, the layer is spelled in the order that runtimes recognise and fuse.
"""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.onnx.writer import OnnxWriter, entry, on_common_types, without_halves
from oarlock.ops import windows

Specs = tuple[Spec, ...]
# For each mode: the operator, the places of its gates among ours, and its attributes.
_CELLS: dict[str, tuple[str, tuple[int, ...], dict[str, Any]]] = {
    "LSTM": ("LSTM", (0, 3, 1, 2), {}),
    "GRU": ("GRU", (1, 0, 2), {"linear_before_reset": 1}),
    "RNN_TANH": ("RNN", (0,), {"activations": ["Tanh"]}),
    "RNN_RELU": ("RNN", (0,), {"activations": ["Relu"]}),
}


@entry("matmul")
@on_common_types
def matmul(writer: OnnxWriter, out: Spec, x: Tensor, y: Tensor) -> Tensor:
    return ops.filled(out.dims, 0, out.dtype) if x.dims[-1] == 0 else writer.operator("MatMul", [x, y], out)


@entry("linear")
@on_common_types
def linear(writer: OnnxWriter, out: Spec, x: Tensor, y: Tensor, bias: Tensor) -> Tensor | None:
    return writer.operator("Gemm", [x, y, bias], out) if x.ndim == 2 and x.dtype.is_float and x.dims[1] != 0 else None


@entry("attention")
@on_common_types
def attention(
    writer: OnnxWriter, out: Specs, query: Tensor, key: Tensor, value: Tensor, *masks: Tensor, scale: float
) -> tuple[Tensor]:
    if writer.opset >= 23 and query.dtype is not dtypes.float64 and scale > 0:
        whole = [ops.broadcast_to(mask, (*mask.dims[:-2], query.dims[2], key.dims[2])) for mask in masks]
        return (writer.operator("Attention", [query, key, value, *whole], out[0], scale=float(scale)),)
    scores = ops.matmul(query, ops.swap_last(key)) * scale
    return (ops.matmul(ops.softmax(sum(masks, scores), axis=3), value),)


@entry("batch_norm_inference")
@without_halves
def batch_norm(writer: OnnxWriter, out: Spec, x: Tensor, *vectors: Tensor, epsilon: float) -> Tensor | None:
    if x.dtype is dtypes.float64:
        return None
    return writer.operator("BatchNormalization", [x, *vectors], out, epsilon=float(epsilon))


def _root_mean_square(x: Tensor, epsilon: float) -> Tensor:
    return ops.sqrt(ops.reduce_mean(ops.power(x, 2.0), x.ndim - 1, True) + epsilon)


@entry("layer_norm")
@without_halves
def layer_norm(writer: OnnxWriter, out: Specs, x: Tensor, scale: Tensor, bias: Tensor, *, epsilon: float) -> Any:
    if x.dtype is dtypes.float64:
        return None
    if writer.opset >= 17:
        return (writer.operator("LayerNormalization", [x, scale, bias], out[0], axis=-1, epsilon=float(epsilon)),)
    centred = x - ops.reduce_mean(x, x.ndim - 1, True)
    return (centred / _root_mean_square(centred, epsilon) * scale + bias,)


@entry("rms_norm")
@without_halves
def rms_norm(writer: OnnxWriter, out: Spec, x: Tensor, scale: Tensor, *, epsilon: float) -> Tensor:
    if writer.opset >= 23 and x.dtype is dtypes.float32:
        return writer.operator("RMSNormalization", [x, scale], out, axis=-1, epsilon=float(epsilon))
    return x / _root_mean_square(x, epsilon) * scale


@entry("group_norm")
@without_halves
def group_norm(
    writer: OnnxWriter, out: Specs, x: Tensor, scale: Tensor, bias: Tensor, *, groups: Dim, epsilon: float
) -> tuple[Tensor] | None:
    def by_channel(*inputs: Tensor) -> Tensor:
        return writer.operator("InstanceNormalization", inputs, inputs[0].spec, epsilon=float(epsilon))

    if x.dtype is dtypes.float64 or 0 in x.dims:
        return None
    if groups == x.dims[1] and x.ndim > 2:
        return (by_channel(x, scale, bias),)
    grouped = ops.reshape(x, (x.dims[0], groups, -1))
    normal = ops.reshape(by_channel(grouped, *[ops.filled((groups,), n, x.dtype) for n in (1, 0)]), x.dims)
    return (normal * windows.per_channel(scale, x.ndim) + windows.per_channel(bias, x.ndim),)


@entry("rnn")
@on_common_types
def rnn(writer: OnnxWriter, out: Specs, x: Tensor, state: Tensor, *others: Tensor, mode: str, reverse: bool) -> Any:
    (length, batch, _), hidden, (kind, order, attrs) = x.dims, others[1].dims[1], _CELLS[mode]
    if x.dtype is dtypes.float64 or not sym.all_known(hidden):
        why = "in float64" if x.dtype is dtypes.float64 else "with sizes that are not fixed"
        return writer.lacking(f"rnn ({why})", [x, state, *others], out)
    if length == 0:
        return ops.filled(out[0].dims, 0, x.dtype), state
    weight_ih, weight_hh, *biases = [
        ops.unsqueeze(ops.concat([ops.narrow(part, 0, gate * hidden, hidden) for gate in order], 0), 0)
        for part in others[:4]
    ]
    lengths = ops.cast(others[4], dtypes.int32) if others[4:] else None
    parts = [ops.narrow(state, 0, at, 1) for at in range(state.dims[0])]
    outputs, *last = writer.operator(
        kind,
        [x, weight_ih, weight_hh, ops.concat(biases, 1), lengths, *parts],
        (Spec((length, 1, batch, hidden), x.dtype), *[part.spec for part in parts]),
        direction="reverse" if reverse else "forward",
        hidden_size=hidden,
        **attrs,
    )
    final = ops.concat(last, 0)
    if lengths is not None:  # an empty sequence keeps its first state
        final = ops.where(ops.unsqueeze(lengths, 1) > 0, final, state)
    return ops.squeeze(outputs, 1), final
