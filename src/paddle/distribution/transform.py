"""Maps of random variables, with their inverses and the logarithms of their Jacobians' determinants."""

from __future__ import annotations

import enum
import math
from collections.abc import Sequence
from typing import Any

import paddle
from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.spec import broadcast_dims, same_dims
from oarlock.core.tensor import Tensor
from paddle._arguments import checked_axis, checked_tensor
from paddle.distribution import constraint, variable
from paddle.distribution._formulas import logit, sum_last
from paddle.distribution.distribution import Distribution
from paddle.nn.functional import log_sigmoid, softmax

Shape = tuple[Any, ...]


class Type(enum.Enum):
    """The kinds of map."""

    BIJECTION = "bijection"
    INJECTION = "injection"
    SURJECTION = "surjection"
    OTHER = "other"

    @classmethod
    def is_injective(cls, _type: Type) -> bool:
        """Whether different inputs give different results."""
        return _type in (cls.BIJECTION, cls.INJECTION)


class Transform:
    """A subclass gives `_forward`, `_inverse`, and `_forward_log_det_jacobian` or `_inverse_log_det_jacobian`.

    One that mixes elements also gives `_domain` and `_codomain`, which say how many axes one value has.
    """

    _type = Type.INJECTION
    _domain: variable.Variable = variable.real
    _codomain: variable.Variable = variable.real

    def __call__(self, input: Any) -> Any:
        """Maps a tensor or a distribution. Given another transform, it makes a chain in which this one is first."""
        if isinstance(input, Distribution):
            return paddle.distribution.TransformedDistribution(input, [self])
        return ChainTransform([self, input]) if isinstance(input, Transform) else self.forward(input)

    def forward(self, x: Tensor) -> Tensor:
        """The image of `x`."""
        return self._forward(self._checked(x, self._domain))

    def inverse(self, y: Tensor) -> Any:
        """The value whose image is `y`."""
        return self._inverse(self._checked(y, self._codomain))

    def forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        """The logarithm of the factor by which `forward` stretches volumes at `x`."""
        if not self._is_injective():
            raise NotImplementedError(f"{type(self).__name__} is not injective, so it has no forward Jacobian")
        if hasattr(self, "_forward_log_det_jacobian"):
            return self._forward_log_det_jacobian(self._checked(x, self._domain))
        if hasattr(self, "_inverse_log_det_jacobian"):
            return -self._inverse_log_det_jacobian(self.forward(x))
        raise NotImplementedError(f"{type(self).__name__} defines no Jacobian")

    def inverse_log_det_jacobian(self, y: Tensor) -> Any:
        """The logarithm of the factor by which `inverse` stretches volumes at `y`."""
        if hasattr(self, "_inverse_log_det_jacobian"):
            return self._inverse_log_det_jacobian(self._checked(y, self._codomain))
        return -self.forward_log_det_jacobian(self.inverse(y))

    def forward_shape(self, shape: Sequence[int]) -> Shape:
        """The shape that `forward` makes of this one."""
        return self._forward_shape(tuple(shape))

    def inverse_shape(self, shape: Sequence[int]) -> Shape:
        """The shape that `inverse` makes of this one."""
        return self._inverse_shape(tuple(shape))

    def _is_injective(self) -> bool:
        return Type.is_injective(self._type)

    def _forward(self, x: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} has no forward")

    def _inverse(self, y: Tensor) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no inverse")

    def _forward_shape(self, shape: Shape) -> Shape:
        return shape

    def _inverse_shape(self, shape: Shape) -> Shape:
        return shape

    def _checked(self, x: Tensor, kind: variable.Variable) -> Tensor:
        self._require_axes(checked_tensor(type(self).__name__, x, "the input").dims, kind.event_rank)
        return x

    def _require_axes(self, shape: Shape, count: int) -> Shape:
        if len(shape) < count:
            raise ValueError(f"{type(self).__name__} needs at least {count} axes, but the shape is {list(shape)}")
        return shape

    def _log_det_of_events(self, x: Tensor, rank: int) -> Tensor:
        """`forward_log_det_jacobian` for each value of `rank` axes. A constant one counts once for each element."""
        log_det, own = self.forward_log_det_jacobian(x), self._domain.event_rank
        return sum_last(ops.broadcast_to(log_det, broadcast_dims(log_det.dims, x.dims[: x.ndim - own])), rank - own)


def _checked_transforms(user: str, transforms: Any) -> Sequence[Transform]:
    if not isinstance(transforms, Sequence) or not all(isinstance(each, Transform) for each in transforms):
        raise TypeError(f"{user}: transforms must be a sequence of Transforms")
    return transforms


class AbsTransform(Transform):
    """`abs(x)`. Its inverse gives both roots, the negative one first."""

    _type, _codomain = Type.SURJECTION, variable.positive

    def _forward(self, x: Tensor) -> Tensor:
        return x.abs()

    def _inverse(self, y: Tensor) -> tuple[Tensor, Tensor]:
        return -y, y

    def _inverse_log_det_jacobian(self, y: Tensor) -> tuple[Tensor, Tensor]:
        return paddle.zeros([], y.dtype), paddle.zeros([], y.dtype)


class AffineTransform(Transform):
    """`loc + scale * x`."""

    _type = Type.BIJECTION

    def __init__(self, loc: Tensor, scale: Tensor) -> None:
        self.loc = checked_tensor("AffineTransform", loc, "loc")
        self.scale = checked_tensor("AffineTransform", scale, "scale")

    def _forward(self, x: Tensor) -> Tensor:
        return self.loc + self.scale * x

    def _inverse(self, y: Tensor) -> Tensor:
        return (y - self.loc) / self.scale

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return self.scale.abs().log()

    def _forward_shape(self, shape: Shape) -> Shape:
        return broadcast_dims(shape, self.loc.dims, self.scale.dims)

    _inverse_shape = _forward_shape


class ExpTransform(Transform):
    """`exp(x)`."""

    _type, _codomain = Type.BIJECTION, variable.positive

    def _forward(self, x: Tensor) -> Tensor:
        return x.exp()

    def _inverse(self, y: Tensor) -> Tensor:
        return y.log()

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return x


class PowerTransform(Transform):
    """`x ** power`."""

    _type, _codomain = Type.BIJECTION, variable.positive

    def __init__(self, power: Tensor) -> None:
        self.power = checked_tensor("PowerTransform", power, "power")

    def _forward(self, x: Tensor) -> Tensor:
        return x**self.power

    def _inverse(self, y: Tensor) -> Tensor:
        return y ** (1 / self.power)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return (self.power * x ** (self.power - 1)).abs().log()

    def _forward_shape(self, shape: Shape) -> Shape:
        return broadcast_dims(shape, self.power.dims)

    _inverse_shape = _forward_shape


class SigmoidTransform(Transform):
    """`1 / (1 + exp(-x))`."""

    _type, _codomain = Type.BIJECTION, variable.Variable(False, 0, constraint.Range(0.0, 1.0))

    def _forward(self, x: Tensor) -> Tensor:
        return ops.sigmoid(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return logit(y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return log_sigmoid(x) + log_sigmoid(-x)


class TanhTransform(Transform):
    """`tanh(x)`. A value that has rounded to 1 or -1 is inverted as its nearest neighbour, so that it stays finite."""

    _type, _codomain = Type.BIJECTION, variable.Variable(False, 0, constraint.Range(-1.0, 1.0))

    def _forward(self, x: Tensor) -> Tensor:
        return x.tanh()

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.atanh(ops.where(y.abs() == 1, y.detach() * (1 - paddle.finfo(y.dtype).eps / 2), y))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return log_sigmoid(2 * x) + log_sigmoid(-2 * x) + math.log(4)


class SoftmaxTransform(Transform):
    """The softmax of the last axis. It is not injective, and its `inverse` is the logarithm."""

    _type, _domain, _codomain = Type.OTHER, variable.Real(1), variable.Variable(False, 1, constraint.simplex)

    def _forward(self, x: Tensor) -> Tensor:
        return softmax(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return y.log()

    def _forward_shape(self, shape: Shape) -> Shape:
        return self._require_axes(shape, 1)

    _inverse_shape = _forward_shape


class StickBreakingTransform(Transform):
    """Turns n numbers into n + 1 shares of one: each takes a part of what is left. Zeros give equal shares."""

    _type, _domain, _codomain = Type.BIJECTION, variable.Real(1), variable.Variable(False, 1, constraint.simplex)

    @staticmethod
    def _offsets(x: Tensor) -> Tensor:
        return (ops.iota(x.dims[-1], x.dtype).flip(0) + 1).log()

    def _log_shares(self, x: Tensor) -> Tensor:
        logits, batch = x - self._offsets(x), ((0, 0),) * (x.ndim - 1)
        left = ops.pad(log_sigmoid(-logits).cumsum(-1), (*batch, (1, 0)))
        return left + ops.pad(log_sigmoid(logits), (*batch, (0, 1)))

    def _forward(self, x: Tensor) -> Tensor:
        return self._log_shares(x).exp()

    def _inverse(self, y: Tensor) -> Tensor:
        taken, left = y[..., :-1], y[..., 1:].flip(-1).cumsum(-1).flip(-1)
        return taken.log() - left.log() + self._offsets(taken)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return self._log_shares(x).sum(-1)

    def _forward_shape(self, shape: Shape) -> Shape:
        return (*self._require_axes(shape, 1)[:-1], shape[-1] + 1)

    def _inverse_shape(self, shape: Shape) -> Shape:
        return (*self._require_axes(shape, 1)[:-1], shape[-1] - 1)


class ReshapeTransform(Transform):
    """Gives the last axes another shape."""

    _type = Type.BIJECTION

    def __init__(self, in_event_shape: Sequence[int], out_event_shape: Sequence[int]) -> None:
        self.in_event_shape, self.out_event_shape = tuple(in_event_shape), tuple(out_event_shape)
        if math.prod(in_event_shape) != math.prod(out_event_shape):
            raise ValueError(f"ReshapeTransform: {in_event_shape} and {out_event_shape} differ in size")
        self._domain, self._codomain = variable.Real(len(in_event_shape)), variable.Real(len(out_event_shape))

    def _batch(self, shape: Shape, event: Shape) -> Shape:
        count = len(self._require_axes(shape, len(event))) - len(event)
        if not same_dims(shape[count:], event):
            raise ValueError(f"ReshapeTransform: the shape {list(shape)} does not end in {list(event)}")
        return shape[:count]

    def _forward(self, x: Tensor) -> Tensor:
        return ops.reshape(x, self._forward_shape(x.dims))

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.reshape(y, self._inverse_shape(y.dims))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return ops.full(self._batch(x.dims, self.in_event_shape), 0, x.dtype)

    def _forward_shape(self, shape: Shape) -> Shape:
        return self._batch(shape, self.in_event_shape) + self.out_event_shape

    def _inverse_shape(self, shape: Shape) -> Shape:
        return self._batch(shape, self.out_event_shape) + self.in_event_shape


class ChainTransform(Transform):
    """The transforms, one after another."""

    def __init__(self, transforms: Sequence[Transform]) -> None:
        self.transforms = _checked_transforms("ChainTransform", transforms)
        rank = gained = 0  # the axes of a value at the start, and how many it has gained since
        for each in transforms:
            rank = max(rank, each._domain.event_rank - gained)
            gained += each._codomain.event_rank - each._domain.event_rank
        if transforms:
            first, last = transforms[0]._domain, transforms[-1]._codomain
            self._domain = variable.Independent(first, rank - first.event_rank)
            self._codomain = variable.Independent(last, rank + gained - last.event_rank)

    def _is_injective(self) -> bool:
        return all(each._is_injective() for each in self.transforms)

    def _forward(self, x: Tensor) -> Tensor:
        for each in self.transforms:
            x = each.forward(x)
        return x

    def _inverse(self, y: Tensor) -> Tensor:
        for each in reversed(self.transforms):
            y = each.inverse(y)
        return y

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        rank, total = self._domain.event_rank, paddle.zeros([], x.dtype)
        for each in self.transforms:
            total, x = total + each._log_det_of_events(x, rank), each.forward(x)
            rank += each._codomain.event_rank - each._domain.event_rank
        return total

    def _forward_shape(self, shape: Shape) -> Shape:
        for each in self.transforms:
            shape = tuple(each.forward_shape(shape))
        return shape

    def _inverse_shape(self, shape: Shape) -> Shape:
        for each in reversed(self.transforms):
            shape = tuple(each.inverse_shape(shape))
        return shape


class IndependentTransform(Transform):
    """`base`, with more of the last axes counted as one value, so that its Jacobian is summed over them."""

    def __init__(self, base: Transform, reinterpreted_batch_rank: int) -> None:
        (self._base,) = _checked_transforms("IndependentTransform", [base])
        if reinterpreted_batch_rank < 1:
            raise ValueError(f"reinterpreted_batch_rank must be positive, not {reinterpreted_batch_rank}")
        self._domain = variable.Independent(base._domain, reinterpreted_batch_rank)
        self._codomain = variable.Independent(base._codomain, reinterpreted_batch_rank)

    def _is_injective(self) -> bool:
        return self._base._is_injective()

    def _forward(self, x: Tensor) -> Tensor:
        return self._base.forward(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return self._base.inverse(y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return self._base._log_det_of_events(x, self._domain.event_rank)

    def _forward_shape(self, shape: Shape) -> Shape:
        return self._base.forward_shape(shape)

    def _inverse_shape(self, shape: Shape) -> Shape:
        return self._base.inverse_shape(shape)


class StackTransform(Transform):
    """One transform for each slice along `axis`."""

    def __init__(self, transforms: Sequence[Transform], axis: int = 0) -> None:
        if not _checked_transforms("StackTransform", transforms):
            raise TypeError("StackTransform needs at least one transform")
        self.transforms, self.axis = transforms, axis
        self._domain = variable.Stack([each._domain for each in transforms], axis)
        self._codomain = variable.Stack([each._codomain for each in transforms], axis)

    def _is_injective(self) -> bool:
        return all(each._is_injective() for each in self.transforms)

    def _parts(self, x: Tensor) -> zip[tuple[Transform, Tensor]]:
        size = x.dims[checked_axis("StackTransform", self.axis, x.ndim)]
        if sym.differ(size, len(self.transforms)):
            raise ValueError(f"StackTransform has {len(self.transforms)} transforms for an axis of size {size}")
        return zip(self.transforms, x.unbind(self.axis))

    def _forward(self, x: Tensor) -> Tensor:
        return paddle.stack([each.forward(part) for each, part in self._parts(x)], self.axis)

    def _inverse(self, y: Tensor) -> Tensor:
        return paddle.stack([each.inverse(part) for each, part in self._parts(y)], self.axis)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        rank, axis = self._domain.event_rank, self.axis % max(x.ndim, 1)
        in_event = axis >= x.ndim - rank
        parts = [each._log_det_of_events(part, rank - in_event) for each, part in self._parts(x)]
        return paddle.stack(parts).sum(0) if in_event else paddle.stack(parts, axis)
