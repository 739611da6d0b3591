"""The older names of dynamic mode."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from paddle.autograd import grad, no_grad
from paddle.base.modes import in_dynamic_mode as enabled
from paddle.base.modes import mode
from paddle.base.places import as_place

__all__ = ["enabled", "grad", "guard", "no_grad", "no_grad_"]

no_grad_ = no_grad


@contextlib.contextmanager
def guard(place: Any = None) -> Iterator[None]:
    """Dynamic mode inside the block."""
    from oarlock.eager.state import recording

    as_place(place)
    before, mode.static = mode.static, False
    try:
        with recording(None):
            yield
    finally:
        mode.static = before
