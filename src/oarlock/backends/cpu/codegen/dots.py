"""Multiply-adds whose operands are narrower than their sums.

An operand travels in *words* of the sum's type, each of which holds consecutive steps of the depth: two of bfloat16 in
a float32, or four bytes in an int32. So loads, broadcasts and packed panels are those of the sum's type, and only the
multiply-add differs. Of bytes, the left operand's are unsigned and the right one's signed.
"""

from __future__ import annotations

from oarlock.backends.cpu.codegen.narrow import bf16
from oarlock.backends.cpu.codegen.values import Type, Value, f32, i8, i16, i32, u8, u16, u32
from oarlock.backends.cpu.isa import Isa

# By the feature that brings each, with the lanes of its sums.
_BFLOAT16_INSTRUCTIONS = {
    ("avx512bf16", 16): "llvm.x86.avx512bf16.dpbf16ps.512",
    ("bf16", 4): "llvm.aarch64.neon.bfdot.v4f32.v8bf16",
}
_VNNI_INSTRUCTIONS = {
    ("avx512vnni", 16): "llvm.x86.avx512.vpdpbusd.512",
    ("avxvnni", 8): "llvm.x86.avx512.vpdpbusd.256",
}
_BYTE_PAIR_INSTRUCTIONS = {
    ("avx512bw", 16): "llvm.x86.avx512.pmaddubs.w.512",
    ("avx2", 8): "llvm.x86.avx2.pmadd.ub.sw",
}
_PAIR_INSTRUCTIONS = {
    ("avx512bw", 16): "llvm.x86.avx512.pmaddw.d.512",
    ("avx2", 8): "llvm.x86.avx2.pmadd.wd",
    ("sse2", 4): "llvm.x86.sse2.pmadd.wd",
}


def _instruction(table: dict[tuple[str, int], str], isa: Isa, lanes: int) -> str | None:
    return next((table[feature, lanes] for feature in isa.features if (feature, lanes) in table), None)


def dot(operand: Type | None, a: Value, b: Value, total: Value) -> Value:
    """`total` plus the products of the operands in each word. None stands for operands of the sum's own type."""
    if operand is None:
        return a.k.fma(a, b, total)
    return {bf16: _dot_of_bfloat16, u8: _dot_of_bytes}[operand](a, b, total)


def _dot_of_bfloat16(a: Value, b: Value, total: Value) -> Value:
    k, lanes = a.k, a.type.lanes
    if instruction := _instruction(_BFLOAT16_INSTRUCTIONS, k.isa, lanes):
        pairs = f"<{2 * lanes} x bfloat>"
        factors = [f"{pairs} {k.emit(a.type, f'bitcast {x.typed} to {pairs}').ref}" for x in (a, b)]
        return k.call(instruction, a.type, total.typed, *factors)  # type: ignore[no-any-return]
    a, b = a.view(u32), b.view(u32)
    total = k.fma((a << 16).view(f32), (b << 16).view(f32), total)
    return k.fma((a & 0xFFFF0000).view(f32), (b & 0xFFFF0000).view(f32), total)


def left_offset(isa: Isa) -> int:
    """What `dot` takes off each left byte. Arm's instruction wants both operands signed."""
    return 128 if "dotprod" in isa.features else 0


def _dot_of_bytes(a: Value, b: Value, total: Value) -> Value:
    k = a.k
    if instruction := _instruction(_VNNI_INSTRUCTIONS, k.isa, a.type.lanes):
        return k.call(instruction, a.type, total.typed, a.typed, b.typed)  # type: ignore[no-any-return]
    if left_offset(k.isa):
        factors = (a.view(i8) ^ 128).typed, b.view(i8).typed
        return k.call("llvm.aarch64.neon.sdot.v4i32.v16i8", a.type, total.typed, *factors)  # type: ignore[no-any-return]
    a, b = a.view(u16), b.view(i16)  # the even and the odd bytes are widened apart
    return total + add_pairs((a & 0xFF).to(i16), b << 8 >> 8) + add_pairs((a >> 8).to(i16), b >> 8)


def add_pairs(a: Value, b: Value) -> Value:
    """The products of two vectors of int16, with neighbours added into an int32."""
    k, lanes = a.k, a.type.lanes // 2
    if instruction := _instruction(_PAIR_INSTRUCTIONS, k.isa, lanes):
        return k.call(instruction, i32.vector(lanes), a.typed, b.typed)  # type: ignore[no-any-return]
    return _neighbours_added(a.to(i32) * b.to(i32))


def byte_pairs(a: Value, b: Value) -> Value:
    """The products of the bytes of two vectors of words, with neighbours added into an int16, which saturates."""
    k, lanes = a.k, a.type.lanes
    a, b = a.view(u8), b.view(i8)
    if instruction := _instruction(_BYTE_PAIR_INSTRUCTIONS, k.isa, lanes):
        return k.call(instruction, i16.vector(2 * lanes), a.typed, b.typed)  # type: ignore[no-any-return]
    return k.clamp(_neighbours_added(a.to(i32) * b.to(i32)), -(2**15), 2**15 - 1).to(i16)


def _neighbours_added(x: Value) -> Value:
    even, odd = (x.k.shuffle(x, None, range(first, x.type.lanes, 2)) for first in (0, 1))
    return even + odd
