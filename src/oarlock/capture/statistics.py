"""What happened to the calls of a captured function, and where in the user's code."""

from __future__ import annotations

import contextlib
import os
import sys
from collections import Counter
from dataclasses import dataclass, field

_PACKAGES = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_OWN_CODE = (*(os.path.join(_PACKAGES, name, "") for name in ("oarlock", "paddle")), contextlib.__file__)


@dataclass
class Statistics:
    """`breaks` counts, by reason and by the user's line, the times that a trace had to run before the call ended."""

    calls: int = 0
    graphs_compiled: int = 0
    cache_hits: int = 0  # runs of a graph that had been compiled before
    stepwise_runs: int = 0  # of traces that were seen for the first time
    breaks: Counter[str] = field(default_factory=Counter)


def users_line() -> str:
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_OWN_CODE):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"
