"""Symbolic integers against plain ones: wherever the guards hold, a tape gives what Python does."""

import operator
from array import array
from itertools import chain

import numpy as np
import pytest

from oarlock.backends.cpu.interpreter import run_tape
from oarlock.core.symbolic import integers
from oarlock.core.symbolic.families import Family
from oarlock.core.symbolic.integers import SizeTrace
from oarlock.core.symbolic.tapes import TapeWriter, filled

OPERATIONS = [
    operator.add,
    operator.sub,
    operator.mul,
    integers.minimum,
    integers.maximum,
    lambda a, b: a // (abs(b) + 1),
    lambda a, b: a * b // b if b else 0,
    lambda a, b: a % (-abs(b) - 1),
    lambda a, b: integers.round_up(a, abs(b) + 1),
    lambda a, b: integers.gcd(abs(a) + 1, abs(b) + 1),
    lambda a, b: integers.select((a <= b) | (a == 3), a, b + 2),
    lambda a, b: integers.select((a != b) & (a > 4), 7, b),
    lambda a, b: a if a < b else b - 1,
]


def computed(seed, inputs):
    rng, values = np.random.default_rng(seed), [*inputs, 0, 1, 2, -3, 12]
    for _ in range(14):
        values.append(
            OPERATIONS[rng.integers(len(OPERATIONS))](*[values[at] for at in rng.integers(len(values), size=2)])
        )
    return values


@pytest.mark.parametrize("seed", range(60))
def test_tapes_agree_with_python(seed):
    rng = np.random.default_rng(seed)
    first = rng.integers(0, 12, 3).tolist()
    trace = SizeTrace(first)
    results = computed(seed, [trace.symbol(number) for number in range(3)])
    writer = TapeWriter(trace)
    results, tape = writer.operands(results), writer.tape
    assert tape.run(first) is not None
    for inputs in [first, *rng.integers(0, 12, (40, 3)).tolist()]:
        registers, native = tape.run(inputs), array("q", [*inputs, *tape.registers[3:]])
        assert run_tape(array("i", chain(*tape.instructions)), native) == (registers is not None)
        if registers is not None:
            assert filled(results, registers) == filled(results, native) == computed(seed, inputs)


def test_a_size_that_overflows_fails_natively():
    trace = SizeTrace([4])
    cube = trace.symbol(0) * trace.symbol(0) * trace.symbol(0)
    writer = TapeWriter(trace)
    writer.operand(cube)
    assert not run_tape(array("i", chain(*writer.tape.instructions)), array("q", [2**22, *writer.tape.registers[1:]]))


def test_numpy_and_range_leave_a_guard():
    trace = SizeTrace([5, 6])
    np.zeros(trace.symbol(0)), range(trace.symbol(1) // 2)
    tape = TapeWriter(trace).tape
    assert [tape.run(inputs) is not None for inputs in ([5, 7], [6, 6], [5, 8])] == [True, False, False]


def test_a_family_learns_which_numbers_vary():
    family, built = Family(), []
    for numbers in [(8, 10, 10), (8, 12, 12), (8, 30, 30), (8, 30, 31), (8, 5, 9)]:
        sizes = family.find(numbers, lambda symbols: built.append([integers.varies(x) for x in symbols]))[1]
    assert built == [[False] * 3, [False, True, True], [False, True, True]] and sizes == (5, 9)
