"""Entries for products, norms, attention and recurrent layers."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.pir.arithmetic import on_wide_integers
from oarlock.formats.export.pir.syntax import f64
from oarlock.formats.export.pir.writer import PirWriter, entry
from oarlock.ops import prims

Specs = tuple[Spec, ...]
_SCRATCH = Spec((-1,), dtypes.uint8)


def _unswapped(x: Tensor) -> tuple[Tensor, bool]:
    last, origin = x.ndim - 1, x.ssa
    is_swapped = origin.primitive is prims.transpose and origin.attrs["order"] == (*range(last - 1), last, last - 1)
    return (origin.inputs[0], True) if is_swapped else (x, False)


@entry("matmul")
@on_wide_integers
def matmul(writer: PirWriter, out: Spec, x: Tensor, y: Tensor) -> Tensor:
    (x, x_swapped), (y, y_swapped) = _unswapped(x), _unswapped(y)
    return writer.operator("matmul", [x, y], out, transpose_x=x_swapped, transpose_y=y_swapped)


@entry("attention")
def attention(
    writer: PirWriter,
    out: Specs,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None = None,
    *,
    scale: float,
) -> tuple[Tensor]:
    scores = ops.matmul(query * scale, ops.swap_last(key))
    return (ops.matmul(ops.softmax(scores if mask is None else scores + mask, axis=3), value),)


@entry("batch_norm_inference")
def batch_norm(
    writer: PirWriter, out: Spec, x: Tensor, scale: Tensor, bias: Tensor, *statistics: Tensor, epsilon: float
) -> Tensor | None:
    if x.ndim > 5:
        return None
    return writer.operator(
        "batch_norm_",
        [x, *statistics, scale, bias],
        (out, *[scale.spec] * 4, _SCRATCH),
        is_test=True,
        momentum=0.9,
        epsilon=float(epsilon),
        data_format="NCHW",
        use_global_stats=True,
        trainable_statistics=False,
    )[0]


@entry("layer_norm")
def layer_norm(writer: PirWriter, out: Specs, x: Tensor, scale: Tensor, bias: Tensor, *, epsilon: float) -> Any:
    if epsilon > 1e-3:  # more than Paddle's operator accepts
        return None
    return writer.operator("layer_norm", [x, scale, bias], out, epsilon=float(epsilon), begin_norm_axis=x.ndim - 1)


@entry("group_norm")
def group_norm(writer: PirWriter, out: Specs, *inputs: Tensor, groups: Dim, epsilon: float) -> Any:
    if not sym.all_known(groups, inputs[0].dims[1]) or not 3 <= inputs[0].ndim <= 5:
        return None
    return writer.operator("group_norm", inputs, out, epsilon=f64(epsilon), groups=groups, data_format="NCHW")


def _backwards(x: Tensor, lengths: Tensor | None) -> Tensor:
    """Each sequence of a time-major batch from its end to its start. What lies past its end stays there."""
    length, batch, width = x.dims
    if lengths is None:
        return ops.narrow(x, 0, length - 1, length, -1)
    times, lengths = ops.unsqueeze(ops.iota(length, dtypes.int64), 1), ops.cast(lengths, dtypes.int64)
    sources = ops.where(times < lengths, lengths - 1 - times, times)
    rows = sources * ops.scalar(batch, dtypes.int64) + ops.iota(batch, dtypes.int64)
    return ops.gather(ops.reshape(x, (length * batch, width)), rows, axis=0)


@entry("rnn")
def rnn(writer: PirWriter, out: Specs, x: Tensor, state: Tensor, *others: Tensor, mode: str, reverse: bool) -> Any:
    weights, lengths = list(others[:4]), ops.cast(others[4], dtypes.int32) if others[4:] else None
    parts = [ops.narrow(state, 0, at, 1) for at in range(state.dims[0])]
    outputs, _, last, _ = writer.operator(
        "rnn",
        [_backwards(x, lengths) if reverse else x, parts, weights, lengths, writer.number(0, dtypes.uint8)],
        (out[0], _SCRATCH, [part.spec for part in parts], _SCRATCH),
        dropout_prob=0.0,
        is_bidirec=False,
        input_size=int(weights[0].dims[1]),
        hidden_size=int(weights[1].dims[1]),
        num_layers=1,
        mode=mode,
        seed=0,
        is_test=False,  # or Paddle keeps nothing for the gradient
    )
    last = ops.concat(last, 0)
    if outputs.ssa.result.has_gradient:  # Paddle can train it only if a gradient reaches the last state too
        outputs = outputs + ops.where(ops.scalar(False, dtypes.bool_), ops.reduce_sum(last), 0)
    return _backwards(outputs, lengths) if reverse else outputs, last
