"""Arithmetic, comparison and selection, element by element, and the constructors of such primitives.

Operands broadcast, and have one element type. A Python number takes the type of the tensor beside it.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.dtypes import DType
from oarlock.core.primitive import Primitive, primitive
from oarlock.core.spec import Spec, broadcast_dims, require_kind, same_dtype
from oarlock.core.state import KeptAttrs, state
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import trace
from oarlock.ops.constants import scalar

ANY, NUMBERS, REAL, INEXACT, FLOAT, BITS = "biufc", "iufc", "biuf", "fc", "f", "biu"


class Elementwise(Primitive):
    elementwise = True

    def __call__(self, *inputs: Any, **attrs: Any) -> Tensor:
        for operand in inputs:
            if operand.__class__ is not Tensor and not isinstance(operand, Tensor):
                dtype = next(x.dtype for x in reversed(inputs) if isinstance(x, Tensor))
                inputs = tuple([x if isinstance(x, Tensor) else scalar(x, dtype) for x in inputs])
                break
        route = state.route
        return self.run(inputs, attrs) if route is None else route(self, inputs, attrs)


def unary(name: str, reference: Callable[..., Any], kinds: str, result: DType | None = None, **rules: Any) -> Any:
    def infer(x: Spec) -> Spec:
        return Spec(require_kind(x, kinds).dims, result or x.dtype)

    return Elementwise(name, infer=infer, reference=reference, differentiable="vjp" in rules, **rules)


def binary(name: str, reference: Callable[..., Any], kinds: str, result: DType | None = None, **rules: Any) -> Any:
    def infer(x: Spec, y: Spec) -> Spec:
        dtype = same_dtype(require_kind(x, kinds), y)
        return Spec(broadcast_dims(x.dims, y.dims), result or dtype)

    return Elementwise(name, infer=infer, reference=reference, differentiable="vjp" in rules, **rules)


def fused(formula: Callable[..., Tensor], name: str | None = None, **rules: Any) -> Any:
    """Makes a formula of elementwise primitives into one, so that an eager call is one pass over memory.

    Its keyword-only parameters are attributes. Narrow floats are widened once and rounded once.
    """

    def decompose(*inputs: Tensor, **attrs: Any) -> Tensor:
        out = formula(*[cast(x, dtypes.widened(x.dtype)) for x in inputs], **attrs)
        narrow = inputs[0].dtype.is_narrow and out.dtype is dtypes.float32
        return cast(out, inputs[0].dtype) if narrow else out

    types: dict[Any, DType] = {}

    def infer(*specs: Spec, **attrs: Any) -> Spec:
        key = (*[spec.dtype for spec in specs], *attrs)
        if key not in types:
            graph = trace(lambda *xs: decompose(*xs, **attrs), [Spec((), spec.dtype) for spec in specs])
            types[key] = graph.outputs[0].spec.dtype
        return Spec(broadcast_dims(*[spec.dims for spec in specs]), types[key])

    infer.__signature__ = inspect.signature(formula)  # type: ignore[attr-defined]
    return Elementwise(name or formula.__name__, infer=infer, decompose=decompose, __doc__=formula.__doc__, **rules)


def fused_rule(name: str, formula: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """A gradient rule that runs as one fused primitive. The formula's parameters say what is saved, as usual."""
    kernel = fused(formula, name)
    signature = inspect.signature(formula)
    operands = [name for name, parameter in signature.parameters.items() if parameter.kind != parameter.KEYWORD_ONLY]

    def rule(**given: Any) -> Tensor:
        return kernel(*[given.pop(name) for name in operands], **given)

    rule.__signature__ = signature  # type: ignore[attr-defined]
    return rule


def _same(grad: Tensor) -> Tensor:
    return grad


def _convert(x: np.ndarray, *, dtype: DType) -> np.ndarray:
    if x.dtype.kind == "c" and dtype.kind not in "bc":
        x = x.real
    return x.astype(dtype.numpy)


_cast = Elementwise(
    "cast", infer=lambda x, *, dtype: Spec(x.dims, dtype), reference=_convert, vjp=(_same,), keeps_values=True
)
_CAST_ATTRS = {dtype: KeptAttrs(dtype=dtype) for dtype in dtypes.BY_LABEL.values()}
copy = unary("copy", lambda x: x.copy(order="K"), ANY, vjp=(_same,), exact_types=True, keeps_values=True)
_conj = unary("conj", np.conjugate, "c", vjp=(lambda grad: conj(grad),))


def cast(x: Tensor, dtype: DType) -> Tensor:
    """`x` itself if it has the type already."""
    if x.spec[1] is dtype:
        return x
    attrs, route = _CAST_ATTRS[dtype], state.route
    return _cast.run((x,), attrs) if route is None else route(_cast, (x,), attrs)  # type: ignore[no-any-return]


def conj(x: Tensor) -> Tensor:
    """`x` itself if it is real."""
    return _conj(x) if x.spec[1].is_complex else x


def _select_spec(condition: Spec, x: Spec, y: Spec) -> Spec:
    return Spec(broadcast_dims(require_kind(condition, "b").dims, x.dims, y.dims), same_dtype(x, y))


where: Any = Elementwise(
    "where",
    infer=_select_spec,
    reference=np.where,
    vjp=(None, lambda grad, condition: where(condition, grad, 0), lambda grad, condition: where(condition, 0, grad)),
)

negative: Any = unary("negative", np.negative, NUMBERS, on_sizes=True, vjp=(lambda grad: negative(grad),))
add = binary("add", np.add, ANY, on_sizes=True, vjp=(_same, _same))
subtract = binary("subtract", np.subtract, NUMBERS, on_sizes=True, vjp=(_same, lambda grad: negative(grad)))
multiply: Any = binary(
    "multiply",
    np.multiply,
    ANY,
    on_sizes=True,
    vjp=(lambda grad, y: multiply(grad, conj(y)), lambda grad, x: multiply(grad, conj(x))),
)
divide: Any = binary(
    "divide",
    np.divide,
    INEXACT,
    vjp=(
        lambda grad, y: divide(grad, conj(y)),
        fused_rule("divide_grad", lambda grad, x, y: -grad * conj(x / y / y)),
    ),
)
# Both round towards minus infinity, and an integer divisor of zero gives zero.
floor_divide = binary("floor_divide", np.floor_divide, "iuf", on_sizes=True)
remainder = binary(
    "remainder", np.remainder, "iuf", on_sizes=True, vjp=(_same, lambda grad, x, y: -grad * floor_divide(x, y))
)


def _extreme_rule(name: str, wins: Callable[[Tensor, Tensor], Tensor]) -> Callable[..., Tensor]:
    """A tie shares the gradient equally."""
    return fused_rule(name, lambda grad, x, y: where(equal(x, y), grad * 0.5, where(wins(x, y), grad, 0)))


equal = binary("equal", np.equal, ANY, dtypes.bool_)
not_equal = binary("not_equal", np.not_equal, ANY, dtypes.bool_)
less = binary("less", np.less, ANY, dtypes.bool_)
less_equal = binary("less_equal", np.less_equal, ANY, dtypes.bool_)
greater = binary("greater", np.greater, ANY, dtypes.bool_)
greater_equal = binary("greater_equal", np.greater_equal, ANY, dtypes.bool_)

_if_greater, _if_less = _extreme_rule("grad_if_greater", greater), _extreme_rule("grad_if_less", less)
maximum = binary("maximum", np.maximum, REAL, vjp=(_if_greater, _if_less))
minimum = binary("minimum", np.minimum, REAL, vjp=(_if_less, _if_greater))


def _clip_rule(grad: Tensor, x: Tensor, low: Tensor, high: Tensor) -> Tensor:
    return where((x < low) | (x > high) | (low > high), 0, grad)


clip = fused(
    lambda x, low, high: where((x > high) | (low > high), high, where(x < low, low, x)),  # a bound itself is no tie
    "clip",
    vjp=(
        fused_rule("clip_grad", _clip_rule),
        lambda grad, x, low, high: where((x < low) & (low <= high), grad, 0),
        lambda grad, x, low, high: where((x > high) | (low > high), grad, 0),
    ),
)

# On booleans these are the logical operators.
bitwise_and = binary("bitwise_and", np.bitwise_and, BITS)
bitwise_or = binary("bitwise_or", np.bitwise_or, BITS)
bitwise_xor = binary("bitwise_xor", np.bitwise_xor, BITS)
bitwise_not = unary("bitwise_not", np.invert, BITS)

isnan = unary("isnan", np.isnan, ANY, dtypes.bool_)
isinf = unary("isinf", np.isinf, ANY, dtypes.bool_)
isfinite = unary("isfinite", np.isfinite, ANY, dtypes.bool_)


@primitive
class overwrite:
    """The elements of `new`, whose gradient goes to `old`: what a write that the tape does not see leaves behind."""

    vjp = (_same, None)

    def infer(old: Spec, new: Spec) -> Spec:
        return new

    def decompose(old: Tensor, new: Tensor) -> Tensor:
        return copy(new)
