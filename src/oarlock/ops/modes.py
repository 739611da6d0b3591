"""Steps that differ between training and testing, for graphs that are recorded in training and cloned for testing."""

from __future__ import annotations

from collections.abc import Callable

from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, same_dtype
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Builder
from oarlock.ops.elementwise import copy


@primitive
class in_training:
    """`trained`. A graph's form for testing has `tested` in its place."""

    vjp = (lambda grad: grad, None)

    def infer(trained: Spec, tested: Spec) -> Spec:
        return Spec(trained.dims, same_dtype(trained, tested))

    def decompose(trained: Tensor, tested: Tensor) -> Tensor:
        return copy(trained)


def unless_testing(trained: Tensor, tested: Callable[[], Tensor]) -> Tensor:
    """The result of a step in training mode. A graph also records what the step gives in testing."""
    return in_training(trained, tested()) if isinstance(state.recorder, Builder) else trained
