"""Launches one kernel on arrays, outside any graph."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock.backends.cpu.codegen.jit import Kernel
from oarlock.backends.cpu.schedule import Schedule


def launch_now(code: Kernel, cycles: int, parts: int, /, **arguments: Any) -> None:
    """For work of about `cycles`, in at most `parts` tasks. An array that is not row-major is passed as a copy."""
    schedule = Schedule()
    arrays = {name: np.ascontiguousarray(x) for name, x in arguments.items() if isinstance(x, np.ndarray)}
    buffers = {name: schedule.input((x.size,), (1,), x.dtype) for name, x in arrays.items()}
    schedule.launch(code, schedule.tasks(cycles, parts), arguments | buffers)
    plan: Any = schedule.finish([]).bind()
    plan(*arrays.values())
