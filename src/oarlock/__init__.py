"""The engine behind `paddle`: tensors, autograd, the graph IR and generated kernels.

This module registers the backends with `core`. They are slow to import, so each is loaded on first use.
"""

from collections.abc import Sequence
from typing import Any

from oarlock.core import drivers

__version__ = "0.1.0"


def instruction_set() -> str:
    """What kernels are generated for here, by the name that `OARLOCK_ISA` takes, such as "avx2" or "neon"."""
    from oarlock.backends.cpu import isa

    return isa.current().name


def _start(kind: str, index: int) -> Any:
    if kind == "cpu":
        from oarlock.backends.cpu.backend import CpuBackend

        return CpuBackend()
    from oarlock.backends import plugins

    return plugins.start(kind, index)


def _place(arrays: Sequence[Any]) -> Any:
    from oarlock.backends import placement

    return placement.place(arrays)


drivers.register(_start, _place)
