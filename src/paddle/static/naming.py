"""Names a Program's results as Paddle does, after the function that made them: sigmoid_0.tmp_0, sigmoid_1.tmp_0...

A builder hears only of primitives. It reads the public function off the call stack, so that eager calls pay nothing.
"""

from __future__ import annotations

import collections
import sys
from collections.abc import Sequence
from types import FrameType

from oarlock.core.tensor import Tensor

_OPERATORS = "oarlock.ops.operators"
_PUBLIC: tuple[str, ...] = ("paddle.tensor.", "paddle.nn.functional.", "paddle.static.metrics")
_PUBLIC += ("oarlock.core.memo", _OPERATORS, "paddle.static.nn.layers", "paddle.static.nn.sequences")

# The functions whose results are not named after themselves.
_STEMS = {
    "add": "elementwise_add",
    "subtract": "elementwise_sub",
    "multiply": "elementwise_mul",
    "divide": "elementwise_div",
    "maximum": "elementwise_max",
    "minimum": "elementwise_min",
    "matmul": "matmul_v2",
    "reshape": "reshape2",
    "unsqueeze": "unsqueeze2",
    "topk": "top_k_v2",
    "astype": "tmp",
}
# These have no .tmp_N.
_BARE = ("tmp", "getitem", "elementwise_mul", "elementwise_div", "elementwise_max", "elementwise_min")
_FIRST_NUMBERS = {"accuracy": 2, "batch_norm": 2, "layer_norm": 2, "square_error_cost": 1}  # Paddle makes others first
_WITH_BIAS = ("linear", "fc", "conv1d", "conv2d", "conv3d")  # a bias is one more step there
_SEVERAL = ("split", "chunk", "unbind", "unstack", "top_k_v2")


def _public_calls() -> list[FrameType]:
    """The frames of public functions and their wrappers since the user's own code, the outermost first."""
    frame: FrameType | None = sys._getframe(1)
    found = []
    while frame is not None and (module := frame.f_globals.get("__name__", "")).startswith(("paddle.", "oarlock.")):
        found += [frame] * module.startswith(_PUBLIC)
        frame = frame.f_back
    return found[::-1]


def _function_name(frame: FrameType) -> str:
    """A `call` is a wrapper, or one of a family of functions. It has no name if only an inner frame tells that."""
    if frame.f_code.co_name != "call":
        return frame.f_code.co_name
    return str(frame.f_locals.get("title") or getattr(frame.f_locals.get("function"), "__name__", ""))


def _kind(frames: list[FrameType], inputs: Sequence[Tensor]) -> str:
    name, reduction = next(filter(None, map(_function_name, frames)), "tmp"), frames[0].f_locals.get("reduction")
    if name.startswith("_") and "item" in name:
        return "getitem"
    if name.startswith("_") or frames[0].f_globals["__name__"] == _OPERATORS:
        return "tmp"
    if name == "convolve":
        return f"conv{inputs[0].ndim - 2}d"
    return reduction if name.endswith("cross_entropy") and reduction in ("mean", "sum") else _STEMS.get(name, name)


class ResultNames:
    """One Program's counters, and the call that is being recorded."""

    def __init__(self) -> None:
        self._counts: collections.Counter[str] = collections.Counter()
        self._frame: FrameType | None = None
        self._named: list[Tensor] = []
        self._kind, self._prefix, self._first, self._has_bias = "", "", 0, False

    def __copy__(self) -> ResultNames:
        copied = ResultNames()
        copied._counts = self._counts.copy()
        return copied

    def _begin(self, frames: list[FrameType], inputs: Sequence[Tensor]) -> None:
        frame, self._kind = frames[0], _kind(frames, inputs)
        given = frame.f_locals.get("kwargs", frame.f_locals).get("name")
        stem = given if isinstance(given, str) else f"{inputs[0].name}_slice" if self._kind == "getitem" else self._kind
        self._frame, self._named, self._has_bias = frame, [], False
        self._prefix = f"{stem}_{self._counts[stem]}"
        self._counts[stem] += 1
        self._first = _FIRST_NUMBERS.get(self._kind, 0) + (self._kind == "fc" and bool(frame.f_locals["activation"]))

    def give(self, inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> None:
        """Takes a primitive's outputs for the results of the call, in the place of those that came before."""
        if not (frames := _public_calls()):
            return
        if frames[0] is not self._frame:
            self._begin(frames, inputs)
        self._has_bias |= self._kind in _WITH_BIAS and any(x.ndim == 1 and x.persistable for x in inputs)
        if self._kind in _SEVERAL:
            self.give_all([x for x in self._named if all(x is not used for used in inputs)] + list(outputs))
        else:
            self.give_all(outputs[:1])

    def give_all(self, results: Sequence[Tensor]) -> None:
        """Takes these for the results of the call that is being recorded."""
        for earlier in self._named:
            vars(earlier).pop("_name", None)
        self._named = list(results)
        for number, result in enumerate(self._named, self._first + self._has_bias):
            result.name = self._prefix if self._kind in _BARE else f"{self._prefix}.tmp_{number}"
