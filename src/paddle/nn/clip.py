"""Limits that an optimizer puts on gradients before it uses them. The parameters' own `grad` stays as it is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.ops.updates import global_norm, scale_all

Pairs = Sequence[tuple[Any, Any]]


def _squared_l2_norm(x: Tensor) -> Tensor:
    """The sum of the squares, with the shape [1]."""
    return ops.reshape((x * x).sum(), (1,))


class ClipGradBase:
    """Called with (parameter, gradient) pairs, gives them clipped, but for parameters whose `need_clip` is False."""

    def __call__(self, params_grads: Pairs) -> Pairs:
        with grad_mode(False):
            return self._dygraph_clip(params_grads)

    def _dygraph_clip(self, params_grads: Pairs) -> Pairs:
        pairs = [(parameter, grad) for parameter, grad in params_grads if grad is not None]
        chosen = [at for at, (parameter, _) in enumerate(pairs) if getattr(parameter, "need_clip", True)]
        for at, grad in zip(chosen, self._clipped([pairs[at][1] for at in chosen]) if chosen else ()):
            pairs[at] = pairs[at][0], grad
        return pairs

    def _clipped(self, grads: list[Tensor]) -> Sequence[Tensor]:
        raise NotImplementedError


class ClipGradByValue(ClipGradBase):
    """Keeps each element between `min`, by default `-max`, and `max`."""

    def __init__(self, max: float, min: float | None = None) -> None:
        if min is None and max <= 0:
            raise AssertionError(f"ClipGradByValue: without min, max must be positive, not {max}")
        self.max, self.min = float(max), float(-max if min is None else min)

    def __str__(self) -> str:
        return f"Clip Gradient By Value, min = {self.min:f}, max={self.max:f}"

    def _clipped(self, grads: list[Tensor]) -> Sequence[Tensor]:
        return [ops.minimum(*ops.promote(ops.maximum(*ops.promote(grad, self.min)), self.max)) for grad in grads]


def _within_norm(grads: list[Tensor], limit: float) -> Sequence[Tensor]:
    return scale_all(limit / ops.maximum(*ops.promote(global_norm(*grads), limit)), *grads)


class ClipGradByNorm(ClipGradBase):
    """Scales each gradient down until its Euclidean norm is at most `clip_norm`."""

    def __init__(self, clip_norm: float) -> None:
        self.clip_norm = float(clip_norm)

    def __str__(self) -> str:
        return f"Gradient Clip By Norm, clip_norm={self.clip_norm:f}"

    def _clipped(self, grads: list[Tensor]) -> Sequence[Tensor]:
        return [_within_norm([grad], self.clip_norm)[0] for grad in grads]


class ClipGradByGlobalNorm(ClipGradBase):
    """Scales all gradients down alike until their joint Euclidean norm is at most `clip_norm`.

    Args:
        clip_norm: The largest norm. Give the object to an optimizer as its `grad_clip`.

    >>> weight = paddle.create_parameter([1], "float32", is_bias=True)
    >>> optimizer = paddle.optimizer.SGD(1.0, [weight], grad_clip=paddle.nn.ClipGradByGlobalNorm(2.0))
    >>> (8 * weight).backward()
    >>> optimizer.step()
    >>> weight.tolist()
    [-2.0]
    """

    def __init__(self, clip_norm: float, group_name: str = "default_group", auto_skip_clip: bool = False) -> None:
        self.clip_norm, self.group_name, self.auto_skip_clip = float(clip_norm), group_name, auto_skip_clip

    def __str__(self) -> str:
        return f"Gradient Clip By GlobalNorm, global_norm={self.clip_norm:f}"

    def _clipped(self, grads: list[Tensor]) -> Sequence[Tensor]:
        return _within_norm(grads, self.clip_norm)


GradientClipBase, GradientClipByValue = ClipGradBase, ClipGradByValue
GradientClipByNorm, GradientClipByGlobalNorm = ClipGradByNorm, ClipGradByGlobalNorm
