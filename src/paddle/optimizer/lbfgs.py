"""Limited-memory BFGS (Nocedal and Wright, Numerical Optimization, algorithms 7.4, 3.5 and 3.6)."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from oarlock import ops
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.runtime.autograd.leaves import gradient_of
from paddle.optimizer.optimizer import Optimizer, Pairs

_DECREASE, _CURVATURE, _MAX_TRIALS = 1e-4, 0.9, 25


class _Point(NamedTuple):
    """A place on the line that is searched."""

    size: float
    loss: float
    grad: np.ndarray
    slope: float


def _cubic_minimum(a: _Point, b: _Point, low: float, high: float) -> float:
    """Where, within the bounds, the cubic through two points and their slopes is least."""
    if a.size > b.size:
        a, b = b, a
    with np.errstate(all="ignore"):
        bend = a.slope + b.slope - 3 * np.float64(a.loss - b.loss) / (a.size - b.size)
        root = np.sqrt(bend**2 - a.slope * b.slope)
        best = b.size - (b.size - a.size) * (b.slope + root - bend) / (b.slope - a.slope + 2 * root)
    return min(max(float(best), low), high) if math.isfinite(best) else (low + high) / 2


def _strong_wolfe(probe: Callable[[float], _Point], start: _Point, size: float, smallest: float) -> _Point:
    def too_high(point: _Point) -> bool:
        return not point.loss <= start.loss + _DECREASE * point.size * start.slope

    def flat(point: _Point) -> bool:
        return abs(point.slope) <= -_CURVATURE * start.slope

    earlier, point, trials = start, probe(size), 0
    while not (too_high(point) or (trials > 1 and point.loss >= earlier.loss)):
        if flat(point) or trials == _MAX_TRIALS:
            return point
        if point.slope >= 0:
            break
        further = _cubic_minimum(earlier, point, point.size + 0.01 * (point.size - earlier.size), 10 * point.size)
        earlier, point, trials = point, probe(further), trials + 1
    best, other = (point, earlier) if point.loss < earlier.loss else (earlier, point)
    crowded = False
    for _ in range(trials, _MAX_TRIALS):
        low, high = sorted((best.size, other.size))
        if high - low < smallest:
            break
        size, margin = _cubic_minimum(best, other, low, high), 0.1 * (high - low)
        near_an_end = not low + margin <= size <= high - margin
        if near_an_end and (crowded or size in (low, high)):
            size, near_an_end = min(max(size, low + margin), high - margin), False
        crowded, point = near_an_end, probe(size)
        if too_high(point) or point.loss >= best.loss:
            other = point
        elif flat(point):
            return point
        else:
            best, other = point, best if point.slope * (other.size - best.size) >= 0 else other
    return best


class LBFGS(Optimizer):
    """A quasi-Newton method. `step` takes a function that clears the gradients, runs backward and returns the loss."""

    def __init__(
        self,
        learning_rate: float = 1.0,
        max_iter: int = 20,
        max_eval: int | None = None,
        tolerance_grad: float = 1e-07,
        tolerance_change: float = 1e-09,
        history_size: int = 100,
        line_search_fn: str | None = None,
        parameters: Any = None,
        weight_decay: Any = None,
        grad_clip: Any = None,
        name: str | None = None,
    ) -> None:
        if line_search_fn not in (None, "strong_wolfe"):
            raise RuntimeError(f"LBFGS: line_search_fn must be None or 'strong_wolfe', not {line_search_fn!r}")
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self.max_iter, self.max_eval = max_iter, max_iter * 5 // 4 if max_eval is None else max_eval
        self.tolerance_grad, self.tolerance_change = tolerance_grad, tolerance_change
        self.history_size, self.line_search_fn = history_size, line_search_fn
        self.state: dict[str, Any] = {"func_evals": 0, "n_iter": 0, "old_sk": [], "old_yk": []}

    def _evaluate(self, closure: Callable[[], Tensor]) -> tuple[Tensor, float, np.ndarray]:
        with grad_mode(True):
            loss = closure()
        self.state["func_evals"] += 1
        pairs: Pairs = [
            (p, ops.filled(p.dims, 0, p.dtype) if gradient_of(p) is None else p.accumulated) for p in self._parameters()
        ]
        pairs = self.append_regularization_ops(
            self._grad_clip(pairs) if self._grad_clip else pairs, self.regularization
        )
        return loss, float(loss), _flat([grad for _, grad in pairs])

    def _move_to(self, place: np.ndarray) -> None:
        start = 0
        for parameter in self._parameters():
            part = place[start : start + math.prod(parameter.dims)].reshape(parameter.dims)
            with grad_mode(False):
                ops.write(parameter, Tensor.wrap(part.astype(parameter.dtype.numpy)))
            start += part.size

    def _direction(self, grad: np.ndarray) -> np.ndarray:
        state = self.state
        if "prev_flat_grad" in state:
            move, change = np.asarray(state["d"]) * float(state["alpha"]), grad - np.asarray(state["prev_flat_grad"])
            if move @ change > 1e-10:
                state["old_sk"] = [*state["old_sk"], move][-self.history_size :]
                state["old_yk"] = [*state["old_yk"], change][-self.history_size :]
        history = [(np.asarray(move), np.asarray(change)) for move, change in zip(state["old_sk"], state["old_yk"])]
        direction, weights = -grad, []
        for move, change in reversed(history):
            weights.append(move @ direction / (move @ change))
            direction = direction - weights[-1] * change
        for move, change in history[-1:]:
            direction = direction * (move @ change / (change @ change))
        for move, change in history:
            direction = direction + (weights.pop() - change @ direction / (move @ change)) * move
        return direction

    def step(self, closure: Callable[[], Tensor]) -> Tensor:  # type: ignore[override]
        """Take up to `max_iter` iterations, and return the loss from before them."""
        state = self.state
        budget = state["func_evals"] + self.max_eval
        first, loss, grad = self._evaluate(closure)
        for iteration in range(1, self.max_iter + 1):
            if abs(grad).max(initial=0) <= self.tolerance_grad:
                break
            origin, direction = _flat(self._parameters()), self._direction(grad)
            size = self.get_lr() * (1.0 if state["n_iter"] else min(1.0, 1 / float(abs(grad).sum())))
            start = _Point(0.0, loss, grad, float(grad @ direction))
            state.update(n_iter=state["n_iter"] + 1, d=direction, alpha=size, prev_flat_grad=grad)
            if start.slope > -self.tolerance_change:
                break

            def probe(size: float, origin: np.ndarray = origin, direction: np.ndarray = direction) -> _Point:
                self._move_to(origin + size * direction)
                _, loss, grad = self._evaluate(closure)
                return _Point(size, loss, grad, float(grad @ direction))

            longest = float(abs(direction).max())
            if self.line_search_fn is not None:
                size, loss, grad, _ = _strong_wolfe(probe, start, size, self.tolerance_change / longest)
                state["alpha"] = size
            elif iteration < self.max_iter:
                _, loss, grad, _ = probe(size)
            self._move_to(origin + size * direction)
            has_stalled = size * longest <= self.tolerance_change or abs(loss - start.loss) < self.tolerance_change
            if has_stalled or state["func_evals"] >= budget:
                break
        return first

    def minimize(
        self, loss: Tensor, startup_program: Any = None, parameters: Any = None, no_grad_set: Any = None
    ) -> Any:
        raise NotImplementedError("LBFGS evaluates the loss many times, so it needs step(closure)")

    def state_dict(self) -> dict[str, Any]:
        """The history of moves and of changes in the gradient."""
        return {"state": dict(self.state)}

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Continue from a `state_dict`."""
        self.state |= state_dict["state"]

    load_state_dict = set_state_dict


def _flat(tensors: list[Tensor]) -> np.ndarray:
    return np.concatenate([tensor.array().ravel() for tensor in tensors])
