"""float16 and bfloat16, which generated code stores as bits and converts but never computes with."""

from __future__ import annotations

from oarlock.backends.cpu.codegen.values import Type, Value, f32, u16, u32

f16, bf16 = Type("half", 16), Type("brain", 16)
NARROW_TYPES = {"float16": f16, "bfloat16": bf16}

_EXPONENT_SHIFT = 127 - 15


def widen(x: Value) -> Value:
    if x.type.scalar == f16 and ("f16c" in x.k.isa.features or "neon" in x.k.isa.features):
        halves, wide = str(x.type).replace("i16", "half"), f32.vector(x.type.lanes)
        stored = x.k.emit(x.type, f"bitcast {x.typed} to {halves}")
        return x.k.emit(wide, f"fpext {halves} {stored.ref} to {wide}")
    bits = x.to(u32)
    if x.type.scalar == bf16:
        return (bits << 16).view(f32)
    magnitude = (bits & 0x7FFF) << 13
    finite = (magnitude.view(f32) * 2.0**_EXPONENT_SHIFT).view(u32)
    return (x.k.select(magnitude >= 0x7C00 << 13, magnitude | 0x7F800000, finite) | (bits & 0x8000) << 16).view(f32)


def as_float32(x: Value) -> Value:
    """Of any type."""
    return widen(x) if x.type.scalar in (f16, bf16) else x.to(f32)


def narrow(x: Value, element: Type) -> Value:
    """Rounds a float32 to the nearest, and ties to even."""
    k, bits = x.k, x.view(u32)
    if element == bf16:
        return k.select(x != x, 0x7FC0, _rounded(bits, 16)).to(u16).to(element)
    magnitude = abs(x)
    normal = k.min(_rounded(magnitude.view(u32) - (_EXPONENT_SHIFT << 23), 13), 0x7C00)
    subnormal = (magnitude + 0.5).view(u32) - k.value(0.5).view(u32)  # the addition rounds to a multiple of 2**-24
    result = k.select(x != x, 0x7E00, k.select(magnitude < 2.0**-14, subnormal, normal))
    return (result | bits >> 16 & 0x8000).to(u16).to(element)


def _rounded(bits: Value, dropped: int) -> Value:
    return (bits + ((1 << dropped - 1) - 1) + (bits >> dropped & 1)) >> dropped
