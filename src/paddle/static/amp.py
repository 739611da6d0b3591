"""Mixed precision in static Programs."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def fp16_guard() -> Iterator[None]:
    """Marks steps that a pass for pure float16 may narrow. Oarlock has no such pass, so they keep their types."""
    yield
