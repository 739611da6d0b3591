"""The instruction sets that kernels are generated for, and the processor that was found."""

from __future__ import annotations

import functools
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from oarlock import system
from oarlock.core import settings


class Isa(NamedTuple):
    """One level of vector instructions. Kernels choose their tiles from these figures."""

    name: str
    vector_bytes: int
    registers: int
    fma: bool  # a fused multiply-add is one instruction
    masks: bool  # masked loads and stores are single instructions; otherwise they go lane by lane
    features: tuple[str, ...]
    dots: tuple[str, ...] = ()  # the narrow types that it multiplies into wider sums: see `codegen.dots`

    @property
    def lanes(self) -> int:
        """How many float32 values fill a register."""
        return self.vector_bytes // 4


_AVX2 = ("sse2", "ssse3", "sse4.1", "sse4.2", "popcnt", "avx", "avx2", "fma", "f16c", "bmi", "bmi2")
_AVX512 = (*_AVX2, "avx512f", "avx512dq", "avx512bw", "avx512vl")
LEVELS = {
    level.name: level
    for level in (
        Isa("avx512bf16", 64, 32, True, True, (*_AVX512, "avx512vnni", "avx512bf16"), ("bfloat16", "int8")),
        Isa("avx512vnni", 64, 32, True, True, (*_AVX512, "avx512vnni"), ("int8",)),
        Isa("avx512", 64, 32, True, True, _AVX512),
        Isa("avxvnni", 32, 16, True, True, (*_AVX2, "avxvnni"), ("int8",)),
        Isa("avx2", 32, 16, True, True, _AVX2),
        Isa("sse2", 16, 16, False, False, ("sse2",)),
        Isa("neonbf16", 16, 32, True, False, ("neon", "dotprod", "bf16"), ("bfloat16", "int8")),
        Isa("neondot", 16, 32, True, False, ("neon", "dotprod"), ("int8",)),
        Isa("neon", 16, 32, True, False, ("neon",)),
        Isa("generic", 16, 16, False, False, ()),
    )
}


class Caches(NamedTuple):
    """Bytes of data cache at each level. The first two belong to one core."""

    l1: int
    l2: int
    l3: int


@functools.cache
def caches() -> Caches:
    """This processor's cache sizes, or modest guesses where the system does not say."""
    found = system.data_cache_sizes()
    return Caches(found.get(1, 32 << 10), found.get(2, 512 << 10), found.get(3, 4 << 20))


@functools.cache
def supported() -> tuple[Isa, ...]:
    """The levels that this processor runs, best first."""
    import llvmlite.binding as llvm

    is_arm = llvm.get_process_triple().startswith(("aarch64", "arm64"))
    present = system.arm_features() if is_arm else llvm.get_host_cpu_features()
    levels = [level for level in LEVELS.values() if level.features and all(map(present.get, level.features))]
    return tuple(levels) or (LEVELS["generic"],)


_current: Isa | None = None


def current() -> Isa:
    """The level in use: the processor's best, unless `OARLOCK_ISA` or `use` names a lower one."""
    global _current
    if _current is None:
        name = os.environ.get("OARLOCK_ISA", "").strip().lower()
        _current = _named(name) if name else supported()[0]
    return _current


def offers_bfloat16() -> bool:
    """For a user who has asked for it: whether bfloat16 has instructions here. If not, this says so, once."""
    if "bfloat16" not in current().dots:
        _keep_float32(current().name)
    return "bfloat16" in current().dots


@functools.cache
def _keep_float32(name: str) -> None:
    warnings.warn(f"float32 is kept, since this processor ({name}) has no bfloat16 instructions", stacklevel=4)


@contextmanager
def use(name: str) -> Iterator[Isa]:
    """Run kernels, in every thread, at the level `name`."""
    global _current
    previous, _current = _current, _named(name)
    settings.changed()
    try:
        yield _current
    finally:
        _current = previous
        settings.changed()


def _named(name: str) -> Isa:
    if LEVELS.get(name) not in supported():
        choices = ", ".join(level.name for level in supported())
        raise ValueError(f"OARLOCK_ISA is {name!r}, but the instruction sets of this processor are: {choices}")
    return LEVELS[name]
