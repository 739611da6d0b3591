"""Runs a tape natively. One kernel serves every tape, so a template never waits for LLVM."""

from __future__ import annotations

import ctypes
import functools
from array import array as word_array
from collections.abc import Callable

from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Value, boolean, i32, i64
from oarlock.core.symbolic import integers


def _fail_if(condition: Value) -> None:
    with condition.k.when(condition):
        condition.k.leave(1)


def _checked(name: str, a: Value, b: Value) -> Value:
    """A size that overflows fails, so no buffer is ever smaller than its kernel thinks."""
    k = a.k
    pair = k.call(f"llvm.s{name}.with.overflow.i64", "{i64, i1}", a.typed, b.typed)  # type: ignore[arg-type]
    _fail_if(k.emit(boolean, f"extractvalue {pair.typed}, 1"))
    return k.emit(i64, f"extractvalue {pair.typed}, 0")


def _divmod(a: Value, b: Value) -> tuple[Value, Value]:
    """Python's."""
    _fail_if((b == 0) | (a == -integers.LARGEST))
    quotient, rest = divmod(a, b)
    past = (rest != 0) & ((rest ^ b) < 0)
    return quotient - past.to(i64), a.k.select(past, rest + b, rest)


def _gcd(a: Value, b: Value) -> Value:
    larger, smaller = a.k.variable(a), a.k.variable(b)
    with a.k.loop_while(lambda: smaller > 0):
        rest = larger % smaller
        larger.set(smaller)
        smaller.set(rest)
    return larger.get()


def _check(a: Value, b: Value) -> Value:
    _fail_if(a != b)
    return a


# The commonest come first.
_CODE: dict[int, Callable[[Value, Value], Value]] = {
    integers.ADD: functools.partial(_checked, "add"),
    integers.MULTIPLY: functools.partial(_checked, "mul"),
    integers.DIVIDE: lambda a, b: _divmod(a, b)[0],
    integers.MAXIMUM: lambda a, b: a.k.max(a, b),
    integers.MINIMUM: lambda a, b: a.k.min(a, b),
    integers.LESS: lambda a, b: (a < b).to(i64),
    integers.EQUAL: lambda a, b: (a == b).to(i64),
    integers.REMAINDER: lambda a, b: _divmod(a, b)[1],
    integers.CHECK: _check,
    integers.GCD: _gcd,
}


@kernel
def interpret(k: Builder, operations: tuple[int, ...]) -> None:
    """`interpret(instructions, registers, length)` returns 0, or 1 if a guard fails."""
    instructions, registers = k.words.cast(i32), k.bases
    with k.loop(0, k.task, 4) as at:
        operation, target, a, b = (instructions[at + field].to(i64) for field in range(4))

        def dispatch(operation_number: int, *others: int) -> None:
            for taken in k.branches(operation == operation_number) if others else [True]:
                if taken:
                    registers[target] = _CODE[operation_number](registers[a], registers[b])
                else:
                    dispatch(*others)

        dispatch(*operations)


@functools.cache
def _interpreter() -> Callable[[int, int, int], int]:
    prototype = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)
    return prototype(interpret(tuple(_CODE)).load().address)


def run_tape(instructions: word_array[int], registers: word_array[int]) -> bool:
    """Fills in `registers`, and says whether all guards held."""
    return not instructions or not _interpreter()(
        instructions.buffer_info()[0], registers.buffer_info()[0], len(instructions)
    )
