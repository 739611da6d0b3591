"""Distances as layers."""

from __future__ import annotations

from oarlock.core.tensor import Tensor
from paddle._arguments import aliases
from paddle.nn import functional as F
from paddle.nn.layer._function_layer import FunctionLayer


class PairwiseDistance(FunctionLayer):
    """Applies `functional.pairwise_distance`."""

    _shown = ("p",)

    @aliases(eps="epsilon")
    def __init__(self, p: float = 2.0, epsilon: float = 1e-06, keepdim: bool = False, name: str | None = None) -> None:
        super().__init__(F.pairwise_distance, p=p, epsilon=epsilon, keepdim=keepdim, name=name)

    @aliases(x1="x", x2="y")
    def forward(self, x: Tensor, y: Tensor) -> Tensor:  # type: ignore[override]
        return self._function(x, y, **self._options())
