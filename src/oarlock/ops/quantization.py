"""Linear quantisation as model files state it: floats become whole-numbered *levels*, and levels become floats again.

`scale` is the number that the level `top` stands for. It has no axes, or is a vector along the attribute `axis`.
`passes/integers.py` turns the layers between these primitives into integer arithmetic.
"""

from __future__ import annotations

from oarlock.core.dims import differ
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, replaced, require, require_float, require_kind, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.activations import hardtanh
from oarlock.ops.elementwise import cast, copy, maximum
from oarlock.ops.functions import rint, sign, trunc
from oarlock.ops.shapes import reshape

SMALLEST_SCALE = 1e-30


def _check(x: Spec, scale: Spec, axis: int | None, top: int) -> None:
    require(top >= 0, "the highest level can't be negative")
    if axis is None:
        require(require_float(scale).ndim == 0, "without an axis there is one scale")
    else:
        fits = require_float(scale).ndim == 1 and 0 <= axis < x.ndim and not differ(scale.dims[0], x.dims[axis])
        require(fits, f"there must be one scale for each slice along axis {axis}")


def _along(scale: Tensor, x: Tensor, axis: int | None) -> Tensor:
    return scale if axis is None else reshape(scale, replaced((1,) * x.ndim, axis, scale.dims[0]))


def nearest_level(x: Tensor, top: int, ties: str) -> Tensor:
    """Ties go to the "even" neighbour, with levels from `-top - 1`, or "away" from zero, with levels from `-top`."""
    if ties == "even":
        return hardtanh(rint(x), low=-top - 1.0, high=float(top))  # type: ignore[no-any-return]
    x = hardtanh(x, low=-float(top), high=float(top))
    return trunc(x + sign(x) * 0.5)  # type: ignore[no-any-return]


@primitive
class quantize_linear:
    """`nearest_level(x * (top / scale))`, in the type of `x`."""

    differentiable = False

    def infer(x: Spec, scale: Spec, *, axis: int | None, top: int, ties: str) -> Spec:
        _check(require_float(x), scale, axis, top)
        require(ties in ("even", "away"), "ties go to the even level, or away from zero")
        return Spec(x.dims, same_dtype(x, scale))

    def decompose(x: Tensor, scale: Tensor, *, axis: int | None, top: int, ties: str) -> Tensor:
        return nearest_level(x * _along(top / maximum(scale, SMALLEST_SCALE), x, axis), top, ties)


@primitive
class dequantize_linear:
    """`levels * (scale / top)`, in the type of `scale`. The levels may be integers or floats."""

    foldable = False  # quantised weights must stay recognisable

    def infer(levels: Spec, scale: Spec, *, axis: int | None, top: int) -> Spec:
        _check(require_kind(levels, "iuf"), scale, axis, top)
        return Spec(levels.dims, scale.dtype)

    def decompose(levels: Tensor, scale: Tensor, *, axis: int | None, top: int) -> Tensor:
        return cast(levels, scale.dtype) * _along(scale / top, levels, axis)


@primitive
class straight_through:
    """`rounded`, whose gradient goes to `x` unchanged."""

    vjp = (lambda grad: grad, None)

    def infer(x: Spec, rounded: Spec) -> Spec:
        return rounded

    def decompose(x: Tensor, rounded: Tensor) -> Tensor:
        return copy(rounded)  # type: ignore[no-any-return]


def fake_quantize(x: Tensor, scale: Tensor, axis: int | None, top: int, ties: str) -> Tensor:
    """`x` as it is after quantising and dequantising. Training sees no rounding in the gradient."""
    levels = quantize_linear(x, scale, axis=axis, top=top, ties=ties)
    rounded: Tensor = dequantize_linear(levels, scale, axis=axis, top=top)
    return straight_through(x, rounded) if x.tracked else rounded
