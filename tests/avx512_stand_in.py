"""A pytest plug-in that runs the AVX-512 levels on a processor with AVX2: `make test-avx512`.

Each kernel is generated as it would be there, and compiled for AVX-512 to see that it can be. What runs is the same IR,
with that set's own instructions spelled as Intel's manual defines them, and its vectors split in two by LLVM.
STAND_IN_ISA chooses the default level. Processes that a test starts use the processor's own.
"""

import os
import re
import tempfile

from oarlock.backends.cpu import isa
from oarlock.backends.cpu.codegen import jit

WIDE = tuple(isa.LEVELS[name] for name in ("avx512bf16", "avx512vnni", "avx512"))
F, I, D, L = "<16 x float>", "<16 x i32>", "<16 x double>", "<16 x i64>"


def places(*numbers):
    chosen = range(*numbers)
    return f"<{len(chosen)} x i32> <{', '.join(f'i32 {at}' for at in chosen)}>"


def in_halves(intrinsic, operands, lanes, element, result_lanes, result):
    whole, half, out = f"<{lanes} x {element}>", f"<{lanes // 2} x {element}>", f"<{result_lanes // 2} x {result}>"
    lines = []
    for part, start in enumerate((0, lanes // 2)):
        chosen = places(start, start + lanes // 2)
        lines += [f"%{x}{part} = shufflevector {whole} %{x}, {whole} poison, {chosen}" for x in operands]
        lines += [f"%r{part} = call {out} @llvm.x86.{intrinsic}({', '.join(f'{half} %{x}{part}' for x in operands)})"]
    return "\n".join([*lines, f"%out = shufflevector {out} %r0, {out} %r1, {places(result_lanes)}"])


def added_into_a(kind, add, count, order):
    """Adds to %a the products in %p, of which each lane has `count`."""
    whole, lines, total = f"<{16 * count} x {kind}>", [], "%a"
    for at in order:
        name = "%out" if at == order[-1] else f"%t{at}"
        lines += [f"%p{at} = shufflevector {whole} %p, {whole} poison, {places(at, 16 * count, count)}"]
        lines += [f"{name} = {add} <16 x {kind}> {total}, %p{at}"]
        total = name
    return "\n".join(lines)


BODIES = {
    "avx512.max.ps.512": in_halves("avx.max.ps.256", "ab", 16, "float", 16, "float"),
    "avx512.min.ps.512": in_halves("avx.min.ps.256", "ab", 16, "float", 16, "float"),
    "avx512.mask.cvtps2dq.512": in_halves("avx.cvt.ps2dq.256", "a", 16, "float", 16, "i32"),
    "avx512.pmaddubs.w.512": in_halves("avx2.pmadd.ub.sw", "ab", 64, "i8", 32, "i16"),
    "avx512.pmaddw.d.512": in_halves("avx2.pmadd.wd", "ab", 32, "i16", 16, "i32"),
    "avx512.mask.scalef.ps.512": f"""
        %low = call {F} @llvm.maxnum.v16f32({F} %b, {F} splat (float -512.0))
        %high = call {F} @llvm.minnum.v16f32({F} %low, {F} splat (float 512.0))
        %power = fptosi {F} %high to {L}
        %biased = add {L} %power, splat (i64 1023)
        %bits = shl {L} %biased, splat (i64 52)
        %factor = bitcast {L} %bits to {D}
        %wide = fpext {F} %a to {D}
        %product = fmul {D} %wide, %factor
        %narrow = fptrunc {D} %product to {F}
        %is_nan = fcmp uno {F} %b, %b
        %out = select <16 x i1> %is_nan, {F} %b, {F} %narrow""",
    "avx512.vpdpbusd.512": f"""
        %bb = bitcast {I} %b to <64 x i8>
        %cb = bitcast {I} %c to <64 x i8>
        %bw = zext <64 x i8> %bb to <64 x i32>
        %cw = sext <64 x i8> %cb to <64 x i32>
        %p = mul <64 x i32> %bw, %cw
        {added_into_a("i32", "add", 4, (0, 1, 2, 3))}""",
    "avx512bf16.dpbf16ps.512": f"""
        %bw = fpext <32 x bfloat> %b to <32 x float>
        %cw = fpext <32 x bfloat> %c to <32 x float>
        %p = fmul <32 x float> %bw, %cw
        {added_into_a("float", "fadd", 2, (1, 0))}""",
}


def defined(declaration):
    result, name, types = declaration.groups()
    parameters = ", ".join(f"{kind} %{letter}" for kind, letter in zip(types.split(", "), "abcde"))
    return f"define internal {result} @plain.{name}({parameters}) {{\n{BODIES[name]}\nret {result} %out\n}}"


def without_avx512(text):
    text = re.sub(r"declare (.*) @llvm\.x86\.(avx512\S*)\((.*)\)", defined, text)
    text = re.sub(r'call void asm sideeffect "", "(v,)+.*', "", text)  # which only orders instructions
    return text.replace("@llvm.x86.avx512", "@plain.avx512")


class Machine:
    """Compiles a module for AVX-512, and gives the code of its plain form."""

    def __init__(self, level):
        self.real = real_machine(level)

    def __getattr__(self, name):
        return getattr(self.real, name)

    def emit_object(self, module):
        self.real.emit_object(module)
        return real_machine(isa.LEVELS["avx2"]).emit_object(module.plain)


def optimized(k):
    module, text, level = real_optimized(k), k.text, k.isa
    if level in WIDE:
        k.text, k.isa = lambda attributes: without_avx512(text(attributes)), isa.LEVELS["avx2"]
        module.plain = real_optimized(k)
        k.text, k.isa = text, level
    return module


real_machine, real_optimized, levels = jit._machine, jit._optimized, (*WIDE, *isa.supported())
if isa.supported()[0] not in WIDE:
    jit._machine = lambda level: Machine(level) if level in WIDE else real_machine(level)
    jit._optimized, isa.supported = optimized, lambda: levels
    isa._current = isa.LEVELS[os.environ.get("STAND_IN_ISA", "avx512bf16")]
    os.environ.setdefault("OARLOCK_CACHE_DIR", os.path.join(tempfile.gettempdir(), "oarlock-avx512-stand-in"))
