"""Multiply-adds whose operands are narrower than their sums.

An operand travels in *words* of the sum's type, each of which holds consecutive steps of the depth: two of bfloat16 in
a float32. So loads, broadcasts and packed panels are those of the sum's type, and only the multiply-add differs.
"""

from __future__ import annotations

from oarlock.backends.cpu.codegen.narrow import bf16
from oarlock.backends.cpu.codegen.values import Type, Value, f32, u32

# By the feature that brings each, with the lanes of its sums.
_BFLOAT16_INSTRUCTIONS = {
    ("avx512bf16", 16): "llvm.x86.avx512bf16.dpbf16ps.512",
    ("bf16", 4): "llvm.aarch64.neon.bfdot.v4f32.v8bf16",
}


def dot(operand: Type | None, a: Value, b: Value, total: Value) -> Value:
    """`total` plus the products of the operands in each word. None stands for operands of the sum's own type."""
    k, lanes = a.k, a.type.lanes
    if operand is None:
        return k.fma(a, b, total)
    assert operand == bf16
    for feature in k.isa.features:
        if instruction := _BFLOAT16_INSTRUCTIONS.get((feature, lanes)):
            pairs = f"<{2 * lanes} x bfloat>"
            factors = [f"{pairs} {k.emit(a.type, f'bitcast {x.typed} to {pairs}').ref}" for x in (a, b)]
            return k.call(instruction, a.type, total.typed, *factors)  # type: ignore[no-any-return]
    a, b = a.view(u32), b.view(u32)
    total = k.fma((a << 16).view(f32), (b << 16).view(f32), total)
    return k.fma((a & 0xFFFF0000).view(f32), (b & 0xFFFF0000).view(f32), total)
