"""A file can hold a PyLayer's `forward`, and not its `backward`, so a gradient that would need one is an error.

An export passes each result of a PyLayer through an `assign` that names the PyLayer. Paddle overlooks that attribute.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from oarlock import ops
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.formats.program import StoredBlock, StoredProgram
from oarlock.runtime.autograd.custom import CustomNode
from oarlock.runtime.callbacks import call_python

PY_LAYER = "py_layer"


@dataclass(frozen=True)
class LostBackward:
    """A step that passes `x` on, whose gradient for `sources` only the `backward` of the PyLayer `name` could give."""

    name: str

    def __call__(self, x: Tensor, *sources: Tensor) -> tuple[Tensor]:
        out = ops.copy(ops.detach(x))
        if state.grad_enabled and any(source.tracked for source in sources):
            CustomNode(self.name, sources, self._refuse).attach([out])
        return (out,)

    def _refuse(self, *_: object) -> NoReturn:
        raise NotImplementedError(
            f"The gradient must pass through the PyLayer {self.name}, whose backward an exported model does not hold. "
            "Set stop_gradient on the weights and inputs before it, or train the model from its source"
        )


def guarded(x: Tensor, name: str, sources: Sequence[Tensor]) -> Tensor:
    """`x`, which a PyLayer has had a part in computing from `sources`."""
    sources = [source for source in sources if source.tracked]
    if not (state.grad_enabled and sources and x.dtype.is_inexact):
        return x
    return call_python(LostBackward(name), [x, *sources], [x.spec])[0]


def lost_gradients(program: StoredProgram) -> list[tuple[int, str, set[str]]]:
    """The outputs that depend on a PyLayer: the position, its name, and the keys that it is computed from."""
    lost = []
    marks = [each for each in program.body.walk() if PY_LAYER in each.attrs]
    for at, key in enumerate(program.body.results if marks else ()):
        needed = _sources(program.body, {key})
        if passed := [mark for mark in marks if needed.intersection(mark.writes())]:
            names = ", ".join(sorted({str(mark.attrs[PY_LAYER]) for mark in passed}))
            lost.append((at, names, _sources(program.body, {key for mark in passed for key in mark.reads()})))
    return lost


def _sources(body: StoredBlock, keys: set[str]) -> set[str]:
    """Adds to `keys` all that they are computed from. A branch or a loop counts as one operator."""
    for operator in reversed(body.operators):
        whole = StoredBlock([operator])
        written = {key for inner in whole.walk() for key in inner.writes()}
        if not keys.isdisjoint(written):
            keys.update(written, whole.reads())
    return keys
