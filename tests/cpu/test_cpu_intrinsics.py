"""LLVM changes its intrinsics between versions, so those of levels that this processor lacks are compiled too."""

import pytest

from oarlock.backends.cpu import isa
from oarlock.backends.cpu.codegen import dots, jit, operations, vmath
from oarlock.backends.cpu.codegen.narrow import bf16
from oarlock.backends.cpu.codegen.values import i16, i32, u8

FAMILY = "neon" if "neon" in isa.supported()[0].features else "sse2"
INSTRUCTIONS = {"avx512bf16": "vdpbf16ps", "avx512vnni": "vpdpbusd", "avxvnni": "vpdpbusd", "avx512": "vscalefps"}
INSTRUCTIONS |= {"avx2": "vpmaddubsw", "sse2": "pmaddwd", "neonbf16": "bfdot", "neondot": "sdot", "neon": "fmla"}


@jit.kernel
def every_intrinsic(k):
    reals, words, mask = k.pointer("reals"), k.pointer("words", i32), k.mask(k.integer("count"))
    x, a, b = reals.load(0, mask), words.load(0), words.load(16)
    y = dots.dot(bf16, x, x, vmath.exp(k.min(k.max(x, -x), 9.0)))
    pairs = dots.add_pairs(dots.byte_pairs(a, b), b.view(i16))
    words.store(0, dots.dot(u8, a, b, pairs) + operations._to_byte(y).to(i32), mask)


@pytest.mark.parametrize("name", [name for name, level in isa.LEVELS.items() if FAMILY in level.features])
def test_each_level_gets_its_instructions(name):
    assert INSTRUCTIONS[name] in every_intrinsic.at_level(isa.LEVELS[name], ()).assembly()
