"""Resizing by factors that a graph computes, which decide the result's size only when it runs."""

from __future__ import annotations

from dataclasses import dataclass

from oarlock.core import dims
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import images
from oarlock.runtime.callbacks import call_python


@dataclass(frozen=True)
class ResizeStep:
    """The options of `images.interpolate`."""

    mode: str
    align_corners: bool
    align_mode: int
    antialias: bool

    def __call__(self, x: Tensor, factors: Tensor) -> tuple[Tensor]:
        options = self.align_corners, self.align_mode, self.antialias
        return (images.interpolate(x, self.mode, None, factors.array().tolist(), *options),)

    def recorded(self, x: Tensor, factors: Tensor) -> Tensor:
        result = Spec((*x.dims[:2], *(dims.unknown() for _ in x.dims[2:])), x.dtype)
        return call_python(self, [x, factors], [result])[0]
