"""Splits text into words and reads those that are plain decimal numbers, which NumPy's parsers are slow at."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Value, f64, i64, u8
from oarlock.backends.cpu.launching import launch_now

# What is known of a word: its integer; its real, to within a rounding or two; its real, correctly rounded.
INTEGER, CLOSE, EXACT = 1, 2, 4
_SPACE, _NEWLINE, _MINUS, _POINT, _ZERO = b" \n-.0"
_POWERS = np.array([float(10**n) for n in range(23)])  # those that a float64 holds exactly
_MOST, _LAST_DIGIT = divmod(2**64 - 1, 10)


class Numerals(NamedTuple):
    starts: np.ndarray  # of each word, and then the length of the text
    known: np.ndarray
    integers: np.ndarray  # one above the largest int64 keeps its 64 bits
    reals: np.ndarray
    stops: np.ndarray  # for each line, the number of words up to its end


def _is_gap(byte: Value) -> Value:
    return (byte == _SPACE) | (byte == _NEWLINE)


@kernel
def scan_numerals(k: Builder) -> None:
    text, known = k.pointers("text known", u8)
    starts, integers, stops, totals = k.pointers("starts integers stops totals", i64)
    reals, powers = k.pointers("reals powers", f64)
    at, words, lines = k.variable(0), k.variable(0), k.variable(0)
    with k.loop_while(lambda: at < k.integer("size")):
        first = text[at.get()].to(i64)
        with k.when(~_is_gap(first)):
            word, negative = words.get(), first == _MINUS
            starts[word] = at.get()
            at += negative.to(i64)
            value, digits, point, faults = k.variable(0), k.variable(0), k.variable(-1), k.variable(0)
            with k.loop_while(lambda: ~_is_gap(text[at.get()].to(i64))):
                digit = text[at.get()].to(i64) - _ZERO
                for is_digit in k.branches((digit >= 0) & (digit <= 9)):
                    if is_digit:
                        faults += ((value < 0) | (value > _MOST - (digit > _LAST_DIGIT).to(i64))).to(i64)
                        value.set(value * 10 + digit)
                        digits += 1
                    else:
                        faults += ((digit != _POINT - _ZERO) | (point >= 0)).to(i64)
                        point.set(digits.get())
                at += 1
            places = k.select(point >= 0, digits - point, 0)
            is_number = (faults == 0) & (digits > 0)
            is_integer = is_number & (point < 0) & ~(negative & (value < 0))
            is_close = is_number & (value >= 0) & (places < len(_POWERS))
            flags = is_integer.to(i64) * INTEGER + is_close.to(i64) * k.select(value <= 2**53, CLOSE + EXACT, CLOSE)
            real = value.get().to(f64) / powers[k.min(places, len(_POWERS) - 1)]
            known[word], reals[word] = flags.to(u8), k.select(negative, -real, real)
            integers[word] = k.select(negative, -value.get(), value.get())
            words += 1
        stops[lines.get()] = words.get()
        lines += (text[at.get()].to(i64) == _NEWLINE).to(i64)
        at += 1
    starts[words.get()], totals[0], totals[1] = at.get(), words.get(), lines.get()


def numerals(text: bytes) -> Numerals:
    """The words of lines that each end in a newline, and have spaces between their words."""
    if not text.endswith(b"\n"):
        raise ValueError("the text must end in a newline")
    most, totals = len(text) // 2 + 1, np.zeros(2, np.int64)
    starts, integers, stops = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(len(text), np.int64)
    found = Numerals(starts, np.empty(most, np.uint8), integers, np.empty(most), stops)
    given = {"text": np.frombuffer(text, np.uint8), "size": len(text), "powers": _POWERS}
    launch_now(scan_numerals(), 1, 1, totals=totals, **given, **found._asdict())
    words, lines = totals
    return Numerals(starts[: words + 1], found.known[:words], integers[:words], found.reals[:words], stops[:lines])
