"""Special functions, complex numbers and matrices."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import dtype_of, number, size
from oarlock.formats.operators.arithmetic import binary, of_floats, unary
from oarlock.formats.operators.table import operator
from oarlock.ops import complexes, draws, integers, matrices, special
from oarlock.ops.composite.einsum import einsum

for _name in ("lgamma", "digamma", "erfinv"):
    unary(_name, of_floats(getattr(special, _name)))
for _name in ("i0", "i0e", "i1", "i1e"):
    unary(_name, of_floats(getattr(special, _name)), f"{_name}(x) out")
for _name in ("real", "imag", "angle"):
    unary(_name, getattr(complexes, _name))
unary("as_real", complexes.to_pairs)
unary("as_complex", complexes.from_pairs)
unary("inverse", matrices.inverse, "inverse(Input) Output")
unary("det", matrices.det, "determinant(Input)")
unary("gammaln", of_floats(special.lgamma))
unary("poisson", draws.poisson)
unary("standard_gamma", draws.standard_gamma)
operator("binomial")(lambda count, prob: draws.binomial(ops.cast(count, dtypes.int64), prob))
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
def contracted(operands: list[Tensor], *, equation: str) -> tuple[Any, ...]:
    """The other results are what Paddle keeps for the gradient."""
    return einsum(equation, operands), operands, operands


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
