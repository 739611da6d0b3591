"""Writes the CUDA C of kernels. Sizes and strides are arguments, so one kernel serves every shape of a kind.

A kernel is named `run`, includes no header, and takes one struct of 64-bit words: an address for each operand, and
then what `geometry` lays out.
"""

from __future__ import annotations

import functools
import struct
from collections.abc import Sequence
from typing import NamedTuple

from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core import dtypes
from oarlock.core.dtypes import DType

THREADS = 256  # in each block

# A host compiler that defines the first block's names in its own way can build the kernels too.
PRELUDE = f"""\
#ifdef __CUDACC_RTC__
#define KERNEL extern "C" __global__ __launch_bounds__({THREADS})
#define EACH_THREAD(t) for (unsigned t = threadIdx.x, once = 1; once; once = 0)
__device__ inline float from_float16(unsigned short h) {{
  float x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(h)); return x;
}}
__device__ inline unsigned short to_float16(float x) {{
  unsigned short h; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(x)); return h;
}}
#endif
typedef long long i64;
typedef unsigned long long u64;
struct Pair {{ u64 low, high; }};
struct Line {{ double factor, term; }};
__device__ inline u64 ordered(double x) {{
  const u64 bits = x == 0 ? 0 : __double_as_longlong(x);
  return x != x ? ~0ULL : bits >> 63 ? ~bits : bits | 1ULL << 63;
}}
__device__ inline float from_bfloat16(unsigned short h) {{ return __uint_as_float((unsigned)h << 16); }}
__device__ inline unsigned short to_bfloat16(float x) {{
  unsigned bits = __float_as_uint(x);
  return x != x ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}}
template <class T> __device__ inline T whole_remainder(T x, T y) {{
  if (y == 0 || (y < 0 && y == (T)-1)) return 0;
  T rest = x % y;
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}}
template <class T> __device__ inline T whole_floor_divide(T x, T y) {{
  if (y == 0) return 0;
  if (y < 0 && y == (T)-1) return (T)(0 - (u64)x);
  return x / y - (x % y != 0 && (x < 0) != (y < 0));
}}
template <class T> __device__ inline T real_remainder(T x, T y) {{
  T rest = fmod(x, y);
  return rest == 0 ? copysign(rest, y) : (rest < 0) != (y < 0) ? rest + y : rest;
}}
template <class T> __device__ inline T real_floor_divide(T x, T y) {{
  T rest = fmod(x, y);
  return y == 0 ? x / y : rint((x - rest) / y - (rest != 0 && (rest < 0) != (y < 0)));
}}
__device__ inline unsigned scramble(unsigned bits) {{
  bits = (bits ^ bits >> 16) * 0x7FEB352Du;
  bits = (bits ^ bits >> 15) * 0x846CA68Bu;
  return bits ^ bits >> 16;
}}
"""

C_TYPES = {"bool": "bool", "float32": "float", "float64": "double", "int64": "i64", "uint64": "u64"}
C_TYPES |= {"int8": "signed char", "int16": "short", "int32": "int", "uint8": "unsigned char", "uint32": "unsigned"}
C_TYPES |= dict.fromkeys(("uint16", "float16", "bfloat16"), "unsigned short")
RAW_TYPES = {1: "unsigned char", 2: "unsigned short", 4: "unsigned", 8: "u64", 16: "Pair"}

FUNCTIONS = ["exp", "expm1", "log", "log1p", "log2", "log10", "erf", "sqrt", "rsqrt", "floor", "ceil", "trunc", "rint"]
FUNCTIONS += ["sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"]
_ARITHMETIC = {"add": "+", "subtract": "-", "multiply": "*"}
_SIGNS = {"divide": "/", "equal": "==", "not_equal": "!=", "less": "<", "less_equal": "<=", "greater": ">"}
_SIGNS |= {"greater_equal": ">=", "bitwise_and": "&", "bitwise_or": "|", "bitwise_xor": "^"}
# By the name of the operation, or by that and the kind of its first operand.
FORMULAS = {
    **{name: f"{name}(@)" for name in FUNCTIONS},
    **{name: f"{{0}} {sign} {{1}}" for name, sign in _SIGNS.items()},
    **{name: f"(u64){{0}} {sign} (u64){{1}}" for name, sign in _ARITHMETIC.items()},  # so that overflow wraps
    **{f"{name}.f": f"{{0}} {sign} {{1}}" for name, sign in _ARITHMETIC.items()},
    **{name: f"whole_{name}(@)" for name in ("floor_divide", "remainder")},
    **{f"{name}.f": f"real_{name}(@)" for name in ("floor_divide", "remainder")},
    "negative": "0 - (u64){0}",
    "negative.f": "-{0}",
    "absolute": "{0} < 0 ? 0 - (u64){0} : (u64){0}",
    "absolute.f": "fabs({0})",
    "bitwise_not": "~{0}",
    "bitwise_not.b": "!{0}",
    "copy": "{0}",
    "where": "{0} ? {1} : {2}",
    "maximum": "{0} > {1} || {0} != {0} ? {0} : {1}",
    "minimum": "{0} < {1} || {0} != {0} ? {0} : {1}",
    "power": "{1} == 2 ? {0} * {0} : {1} == 1 ? {0} : pow(@)",
    "sigmoid": "1 / (1 + exp(-{0}))",
    "sign": "{0} != {0} ? {0} : ({0} > 0) - ({0} < 0)",
    "to_byte": "{0} > 255 ? 255 : {0} > 0 ? (int)rint({0}) : 0",
    "isnan": "{0} != {0}",
    "isinf": "{0} == {0} && {0} - {0} != 0",
    "isfinite": "{0} - {0} == 0",
    "uniform_at": "(scramble(scramble({1} + (unsigned){0}) ^ (unsigned)({0} >> 32)) >> 8) * (1.0f / 16777216)",
}
_FOLDS = {"reduce_sum": "add", "reduce_prod": "multiply", "reduce_max": "maximum", "reduce_min": "minimum"}
_FOLDS |= {"reduce_any": "maximum", "reduce_all": "minimum"}


class Body(NamedTuple):
    """What a thread does for one element. In `text`, {0} is operand 0's element."""

    types: tuple[str, ...]
    text: str
    words: tuple[str, ...] = ()  # the names of the integers that the caller gives


def _formula(name: str, operands: Sequence[str], dtype: DType) -> str:
    formula = FORMULAS.get(f"{name}.{dtype.kind}") or FORMULAS[name]
    return formula.format(*operands).replace("@", ", ".join(operands))


def _literal(number: float, dtype: DType) -> str:
    if dtype.is_float:
        return f"__longlong_as_double((i64)0x{struct.pack('>d', number).hex()}ULL)"
    return f"{int(number) % 2**64}ULL"


def widened(value: str, dtype: DType) -> str:
    """A stored element as a number."""
    return f"from_{dtype.label}({value})" if dtype.is_narrow else value


def narrowed(value: str, dtype: DType) -> str:
    """A number as a stored element."""
    return f"to_{dtype.label}((float){value})" if dtype.is_narrow else value


def _cast(value: str, source: DType, target: DType) -> str:
    value = narrowed(widened(value, source), target)
    return f"(i64){value}" if source.is_float and target.is_integer and target is not dtypes.uint64 else value


def _statements(program: ElementwiseProgram) -> tuple[list[str], list[DType]]:
    """Lines that define v0, v1 and so on, and the type of each."""
    types = [*program.inputs, *[operation.dtype for operation in program.operations]]
    values = [f"{{{at}}}" for at in range(len(program.inputs))]
    for (name, numbers, _, text), dtype in zip(program.operations, types[len(values) :]):
        operands = [f"v{number}" for number in numbers]
        if name == "constant":
            values.append(_literal(float(text) if dtype.is_float else int(text), dtype))
        elif name == "cast":
            values.append(_cast(operands[0], types[numbers[0]], dtype))
        else:
            values.append(_formula(name, operands, types[numbers[0]]))
    names = [C_TYPES[dtype.label] for dtype in types]
    return [f"const {type} v{at} = ({type})({value});" for at, (type, value) in enumerate(zip(names, values))], types


@functools.lru_cache(maxsize=4096)
def map_body(program: ElementwiseProgram) -> Body:
    """The CUDA C body of an elementwise program.

    The operands are the inputs and then the outputs. All are read before any is written.
    """
    (lines, types), count = _statements(program), len(program.inputs)
    lines += [f"{{{count + at}}} = v{number};" for at, number in enumerate(program.outputs)]
    return Body(tuple([C_TYPES[types[at].label] for at in (*range(count), *program.outputs)]), "\n".join(lines))


def copy_body(itemsize: int) -> Body:
    return Body((RAW_TYPES[itemsize],) * 2, "{1} = {0};")


def gather_body(itemsize: int) -> Body:
    return Body((RAW_TYPES[itemsize], "i64", RAW_TYPES[itemsize]), "{2} = (&{0})[{1} * step];", ("step",))


def scatter_body(dtype: DType) -> Body:
    return Body((C_TYPES[dtype.label], "i64", C_TYPES[dtype.label]), "atomicAdd(&{2} + {1} * step, {0});", ("step",))


class Walk(NamedTuple):
    """How operands follow one flat index over `rank` axes: each is "dense", "fixed" or "strided".

    Its words are the count, the size of each axis, and the strides of each strided operand.
    """

    rank: int
    kinds: tuple[str, ...]

    @property
    def word_count(self) -> int:
        return 1 + self.rank * (1 + self.kinds.count("strided"))

    def lines(self, index: str, first_word: int) -> list[str]:
        """Defines each operand's offset, as `index` followed by its number."""
        lines, word = [], first_word + 1 + self.rank
        if "strided" in self.kinds:
            lines.append(f"Index {index}_0 = {index};")
            for axis in range(self.rank - 1, 0, -1):
                size = f"(Index)args.words[{first_word + 1 + axis}]"
                lines.append(f"const Index {index}_{axis} = {index}_0 % {size}; {index}_0 /= {size};")
        for at, kind in enumerate(self.kinds):
            terms = [f"(Offset){index}_{axis} * (Offset)args.words[{word + axis}]" for axis in range(self.rank)]
            word += self.rank * (kind == "strided")
            offset = " + ".join(terms) if kind == "strided" else f"(Offset){index}" if kind == "dense" else "0"
            lines.append(f"const Offset {index}{at} = {offset};")
        return lines


def _kernel(types: Sequence[str], word_count: int, wide: bool, lines: Sequence[str]) -> str:
    indices = "typedef u64 Index; typedef i64 Offset;" if wide else "typedef unsigned Index; typedef int Offset;"
    pointers = [f"{type}* const p{at} = ({type}*)args.words[{at}];" for at, type in enumerate(types)]
    head = [indices, f"struct Args {{ i64 words[{word_count}]; }};", "KERNEL void run(const Args args) {"]
    return PRELUDE + "\n".join([*head, *pointers, *lines, "}\n"])


def _elements(offsets: Sequence[str], virtual: Sequence[bool]) -> list[str]:
    """A virtual operand has no memory, and its elements are their own offsets."""
    return [f"({offset})" if virtual[at] else f"p{at}[{offset}]" for at, offset in enumerate(offsets)]


@functools.lru_cache(maxsize=4096)
def map_kernel(body: Body, walk: Walk, virtual: tuple[bool, ...], wide: bool) -> str:
    """The source of a kernel that runs a body for each element.

    After the addresses come the words of `walk`, and those of the body.
    """
    count = len(body.types)
    lines = [
        *[f"const i64 {name} = args.words[{at}];" for at, name in enumerate(body.words, count + walk.word_count)],
        f"EACH_THREAD(t) for (Index i = (Index)blockIdx.x * {THREADS} + t; i < (Index)args.words[{count}];",
        f"                    i += (Index)gridDim.x * {THREADS}) {{",
        *walk.lines("i", count),
        body.text.format(*_elements([f"i{at}" for at in range(count)], virtual)),
        "}",
    ]
    return _kernel(body.types, count + walk.word_count + len(body.words), wide, lines)


def _identity(fold: str, dtype: DType) -> float:
    if fold in ("add", "multiply") or dtype.kind == "b":
        return int(fold in ("multiply", "minimum"))
    if dtype.is_float:
        return float("inf" if fold == "minimum" else "-inf")
    bits = 8 * dtype.itemsize - (dtype.kind == "i")
    return 2**bits - 1 if fold == "minimum" else -(2**bits) * (dtype.kind == "i")


@functools.lru_cache(maxsize=4096)
def reduce_kernel(
    name: str, program: ElementwiseProgram, kept: Walk, folded: Walk, virtual: tuple[bool, ...], wide: bool
) -> str:
    """Folds a program's result. `lanes` threads share each output, and `parts` blocks each write a result for it.

    After the addresses, the output's last, come the words of the two walks, `lanes`, `parts`, and whether
    neighbouring threads take neighbouring elements of one output.
    """
    (statements, types), count, fold = _statements(program), len(program.inputs), _FOLDS[name]
    dtype = types[program.outputs[0]]
    type, first, second = C_TYPES[dtype.label], count + 1, count + 1 + kept.word_count
    last = second + folded.word_count
    merged = _formula(fold, ["shared[t]", "shared[t + half]"], dtype)
    lines = [
        f"__shared__ {type} shared[{THREADS}];",
        f"const Index outputs = args.words[{first}], length = args.words[{second}];",
        f"const unsigned lanes = args.words[{last}], parts = args.words[{last + 1}], along = args.words[{last + 2}];",
        f"const unsigned width = {THREADS} / lanes, part = blockIdx.x % parts;",
        "EACH_THREAD(t) {",
        "const unsigned lane = along ? t % lanes : t / width, row = along ? t / lanes : t % width;",
        "const Index i = (Index)(blockIdx.x / parts) * width + row;",
        f"{type} total = ({type}){_literal(_identity(fold, dtype), dtype)};",
        "if (i < outputs) {",
        *kept.lines("i", first),
        "for (Index j = part * lanes + lane; j < length; j += parts * lanes) {",
        *folded.lines("j", second),
        "\n".join(statements).format(*_elements([f"i{at} + j{at}" for at in range(count)], virtual)),
        f"total = ({type})({_formula(fold, ['total', f'v{program.outputs[0]}'], dtype)});",
        "} }",
        "shared[lane * width + row] = total;",
        "}",
        f"for (unsigned half = {THREADS // 2}; half >= width; half /= 2) {{",
        "__syncthreads();",
        f"EACH_THREAD(t) if (t < half) shared[t] = ({type})({merged});",
        "}",
        "EACH_THREAD(t) {",  # a thread reads only what it wrote itself, so this needs no barrier
        "const Index i = (Index)(blockIdx.x / parts) * width + t;",
        f"if (t < width && i < outputs) p{count}[part * outputs + i] = shared[t];",
        "}",
    ]
    return _kernel([*[C_TYPES[each.label] for each in types[:count]], type], last + 3, wide, lines)
