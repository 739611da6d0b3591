"""Paddle's names for IPUs. The plug-in named ipu defines what they do, as attributes of its backend."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from oarlock.core import devices


def _provided(name: str) -> Callable[..., Any]:
    backend = devices.open_device("ipu", 0)
    if not hasattr(backend, name):
        raise NotImplementedError(f"the plug-in 'ipu' does not provide {name}")
    return getattr(backend, name)  # type: ignore[no-any-return]


class IpuStrategy:
    """The plug-in's settings for compiling a program."""

    def __new__(cls) -> Any:
        return _provided("IpuStrategy")()


class IpuCompiledProgram:
    """What the plug-in compiles a program with."""

    def __new__(cls, program: Any = None, scope: Any = None, ipu_strategy: Any = None) -> Any:
        return _provided("IpuCompiledProgram")(program, scope, ipu_strategy)


def ipu_shard_guard(index: int = -1, stage: int = -1) -> Any:
    """The plug-in's context that gives the operators inside it to one IPU and one stage."""
    return _provided("ipu_shard_guard")(index, stage)


def set_ipu_shard(call_func: Any, index: int = -1, stage: int = -1) -> Any:
    """The plug-in's form of a function or a layer that runs on one IPU, in one stage."""
    return _provided("set_ipu_shard")(call_func, index, stage)
