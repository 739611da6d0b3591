"""Parameters, the mode queries and flags, under the names that libraries import."""

from __future__ import annotations

from paddle.base.parameters import EagerParamBase, Parameter
from paddle.base.places import cpu_places

__all__ = ["EagerParamBase", "Parameter", "cpu_places"]
