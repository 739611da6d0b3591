"""The older names of dynamic mode."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from oarlock.core import devices
from paddle.autograd import grad, no_grad
from paddle.base.modes import in_dynamic_mode as enabled
from paddle.base.modes import mode
from paddle.base.places import backend_at

__all__ = ["enabled", "grad", "guard", "no_grad", "no_grad_"]

no_grad_ = no_grad


@contextlib.contextmanager
def guard(place: Any = None) -> Iterator[None]:
    """Dynamic mode inside the block."""
    from oarlock.core.state import recording

    device = backend_at(place)
    before, mode.static = mode.static, False
    try:
        with recording(None), devices.chosen(device):
            yield
    finally:
        mode.static = before
