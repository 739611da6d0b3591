"""Special functions, complex numbers, matrices and losses."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axis, dtype_of, number, size
from oarlock.formats.operators.arithmetic import binary, of_floats, unary
from oarlock.formats.operators.table import operator
from oarlock.ops import activations, complexes, draws, integers, matrices, special
from oarlock.ops.composite import indexing
from oarlock.ops.composite.einsum import einsum

for _name in ("lgamma", "digamma", "erfinv"):
    unary(_name, of_floats(getattr(special, _name)))
for _name in ("i0", "i0e", "i1", "i1e"):
    unary(_name, of_floats(getattr(special, _name)), f"{_name}(x) out")
for _name in ("real", "imag", "angle"):
    unary(_name, getattr(complexes, _name))
unary("as_real", lambda x: ops.stack([complexes.real(x), complexes.imag(x)], x.ndim))
unary("as_complex", lambda x: complexes.make_complex(*(indexing.select(x, x.ndim - 1, at) for at in (0, 1))))
unary("inverse", matrices.inverse, "inverse(Input) Output")
unary("det", matrices.det, "determinant(Input)")
unary("poisson", draws.poisson)
unary("standard_gamma", draws.standard_gamma)
binary("gammaincc", special.gammaincc)
binary("nextafter", integers.nextafter)
binary("complex", complexes.make_complex)
binary("bitwise_left_shift", integers.shift_left, harmless="is_arithmetic")
binary("copysign", lambda x, y: ops.where((y < 0) | (1 / y < 0), -ops.absolute(x), ops.absolute(x)))


@operator("polygamma", "polygamma(x) out")
def polygamma(x: Tensor, *, n: int) -> Tensor:
    return special.polygamma(x, order=n)


@operator("bitwise_right_shift")
def shift_right(x: Tensor, y: Tensor, *, is_arithmetic: bool = True) -> Tensor:
    return (integers.shift_right if is_arithmetic else integers.shift_right_logical)(x, y)


@operator("round")
def round_to_even(x: Tensor, *, decimals: int = 0) -> Tensor:
    if not x.dtype.is_inexact:
        return x
    return ops.rint(x * 10.0**decimals) / 10.0**decimals if decimals else ops.rint(x)


@operator("", "round", only={"decimals": 0})
def round_away(x: Tensor) -> Tensor:
    """PaddlePaddle 2 rounds halves away from zero."""
    whole = ops.trunc(x)
    return ops.where(ops.absolute(x - whole) >= 0.5, whole + ops.sign(x), whole)


@operator("isclose", "isclose(Input, Other, Rtol|rtol, Atol|atol)")
def isclose(x: Tensor, y: Tensor, rtol: Any = 1e-5, atol: Any = 1e-8, *, equal_nan: bool = False) -> Tensor:
    x, y = ops.cast(x, dtypes.float64), ops.cast(y, dtypes.float64)
    close = (x == y) | (ops.isfinite(y) & (ops.absolute(x - y) <= ops.absolute(y) * number(rtol) + number(atol)))
    return close | (ops.isnan(x) & ops.isnan(y)) if equal_nan else close


@operator("allclose", "allclose(Input, Other, Rtol|rtol, Atol|atol)")
def allclose(x: Tensor, y: Tensor, rtol: Any = 1e-5, atol: Any = 1e-8, *, equal_nan: bool = False) -> Tensor:
    return ops.reduce_all(isclose(x, y, rtol, atol, equal_nan=equal_nan))


@operator("einsum", "einsum(Operands*)")
def contracted(operands: list[Tensor], *, equation: str) -> Tensor:
    return einsum(equation, operands)


@operator("solve", "solve(X, Y)")
def solve(x: Tensor, y: Tensor) -> Tensor:
    if y.ndim == 1 or y.dims == x.dims[:-1]:
        solved = matrices.solve(x, ops.unsqueeze(y, y.ndim))
        return ops.squeeze(solved, solved.ndim - 1)
    return matrices.solve(x, y)


@operator("randperm", "randperm()")
def randperm(*, n: int, dtype: Any = "int64") -> Tensor:
    return ops.cast(draws.permutation(n), dtype_of(dtype))


@operator("multinomial", "multinomial")
def multinomial(x: Tensor, num_samples: Any = 1, *, replacement: bool = False) -> Tensor:
    return draws.multinomial(x, size(num_samples), bool(replacement))


@operator("bce_loss", "bce_loss(X, Label)")
def binary_entropy(x: Tensor, label: Tensor) -> Tensor:
    return (label - 1) * ops.maximum(ops.log1p(-x), -100) - label * ops.maximum(ops.log(x), -100)


@operator("sigmoid_cross_entropy_with_logits", "sigmoid_cross_entropy_with_logits(X, Label, pos_weight)")
def logistic_loss(
    x: Tensor, label: Tensor, pos_weight: Tensor | None = None, *, normalize: bool = False, ignore_index: int = -100
) -> Tensor:
    positive = label if pos_weight is None else label * pos_weight
    counted = label != ignore_index
    loss = ops.where(counted, (1 - label) * activations.soft_ramp(x) + positive * activations.soft_ramp(-x), 0)
    return loss / ops.maximum(ops.reduce_sum(ops.cast(counted, x.dtype)), 1e-5) if normalize else loss


@operator(
    "cross_entropy_with_softmax",
    "softmax_with_cross_entropy(Logits, Label) Softmax Loss",
    harmless="numeric_stable_mode",
)
def cross_entropy(
    x: Tensor,
    label: Tensor,
    *,
    soft_label: bool = False,
    use_softmax: bool = True,
    ignore_index: int = -100,
    axis: int = -1,
) -> tuple[Tensor, Tensor]:
    axis = checked_axis(axis, x.ndim)
    logs = ops.log_softmax(x, axis=axis) if use_softmax else ops.log(x)
    if soft_label:
        return ops.exp(logs), -ops.reduce_sum(label * logs, axis, True)
    counted = label != ignore_index
    return ops.exp(logs), ops.where(counted, -indexing.take_along_axis(logs, ops.where(counted, label, 0), axis), 0)
