"""The rules of an `aoa_config`, which rename, transpose, join and split a checkpoint's tensors.

A rule is `INPUTS -> OUTPUTS, OPTIONS`. Rules run in order, on shapes alone; data is read when an output is.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from oarlock import ops
from oarlock.core.tensor import Tensor
from paddle._arguments import as_dtype

_FUSIONS = ("fused_qkv", "fused_qkv_old", "fused_ffn")
_OPTIONS = (*_FUSIONS, "axis", "dtype", "permute", "num_heads", "num_key_value_groups")
_VARIABLES = re.compile(r"\$(?:LAYER|EXPERT)_ID(?![A-Z_])")
_HOLES = re.compile(rf"{_VARIABLES.pattern}|\*")
_COMMAS = re.compile(r",(?![^\[]*\])")  # but for those in brackets


class Entry(NamedTuple):
    """A tensor that has not been read yet."""

    shape: tuple[Any, ...]
    read: Callable[[], Tensor]


class Conversion:
    """The entries after the rules have run."""

    def __init__(self, entries: Mapping[str, Entry], config: Mapping[str, Any] | None) -> None:
        self.entries = dict(entries)
        self.consumed: set[str] = set()  # read by a rule since they were last assigned
        self.skipped: set[str] = set()  # named beside `_`, so that a tensor of this name keeps its value
        if unknown := set(config or ()) - {"aoa_statements"}:
            raise NotImplementedError(f"aoa_config: {min(unknown)} is not supported")
        for rule in (config or {}).get("aoa_statements", ()):
            try:
                for expanded in list(self._expansions("".join(rule.split()))):
                    self._run(expanded)
            except ValueError as error:
                raise ValueError(f"aoa_config: in the rule {rule!r}, {error}") from None

    def _numbers(self, name: str, hole: str) -> list[str]:
        """The numbers that stand at `hole` in the entries' names, in rising order."""
        before, _, after = name.removesuffix("^T").partition(hole)
        sides = [r"\d+".join(map(re.escape, _HOLES.split(side))) for side in (before, after)]
        pattern = re.compile(r"(\d+)".join(sides))
        return sorted({found[1] for found in map(pattern.fullmatch, self.entries) if found}, key=int)

    def _expansions(self, rule: str) -> Iterator[str]:
        """The rule for each layer and expert that its first input with such a variable has."""
        for name in rule.partition("->")[0].split(","):
            if variable := _VARIABLES.search(name):
                for number in self._numbers(name, variable[0]):
                    yield from self._expansions(rule.replace(variable[0], number))
                return
        yield rule

    def _run(self, rule: str) -> None:
        left, arrow, right = rule.partition("->")
        words = [word for word in _COMMAS.split(right) if word]
        outputs = [word for word in words if "=" not in word and word not in _FUSIONS]
        options = {word.partition("=")[0]: word.partition("=")[2].strip("'\"") for word in words if word not in outputs}
        if not (left and arrow and outputs) or any(mark in "".join(outputs) for mark in ("^", "*", "$", "->")):
            raise ValueError("there must be inputs, one arrow, and plain names after it")
        if unknown := options.keys() - _OPTIONS:
            raise ValueError(f"the option {min(unknown)} is not supported")
        if left == "_":
            self.skipped.update(outputs)
            return
        names = [each for name in left.split(",") for each in self._starred(name)]
        if outputs == ["_"]:
            self.skipped.update(name for name in names if name not in self.consumed)
            self.consumed.update(names)
            return
        results = _regrouped([self._input(name) for name in names], len(outputs), options)
        for name, result in zip(outputs, results):
            if "permute" in options:
                result = _permuted(result, [int(axis) for axis in options["permute"].strip("[]").split(",") if axis])
            self.entries[name] = _cast(result, options["dtype"]) if "dtype" in options else result
            self.consumed.discard(name)
            self.skipped.discard(name)

    def _starred(self, name: str) -> list[str]:
        return [name.replace("*", number) for number in self._numbers(name, "*")] or [name] if "*" in name else [name]

    def _input(self, name: str) -> Entry:
        key = name.removesuffix("^T")
        if key not in self.entries:
            raise ValueError(f"{key} is neither in the checkpoint nor made by an earlier rule")
        self.consumed.add(key)
        return self.entries[key] if key == name else _permuted(self.entries[key], [])


def _cast(entry: Entry, label: str) -> Entry:
    dtype = as_dtype(label)
    return Entry(entry.shape, lambda: ops.cast(entry.read(), dtype))


def _permuted(entry: Entry, axes: list[int]) -> Entry:
    """Without `axes`, their order is reversed."""
    axes = axes or list(reversed(range(len(entry.shape))))
    if sorted(axes) != list(range(len(entry.shape))):
        raise ValueError(f"{axes} is no order of the axes of the shape {list(entry.shape)}")
    return Entry(tuple(entry.shape[axis] for axis in axes), lambda: entry.read().transpose(axes))


def _regrouped(inputs: list[Entry], count: int, options: Mapping[str, str]) -> list[Entry]:
    """Joins the inputs into one entry, or splits one into `count`."""
    parts = max(len(inputs), count)
    if parts == 1 and "fused_qkv" not in options:
        return inputs
    if min(len(inputs), count) > 1:
        raise ValueError("several tensors can't become several others")
    if not options.keys() & {"axis", *_FUSIONS}:
        raise ValueError("joining and splitting need an axis")
    axis, shape = int(options.get("axis", 1)), inputs[0].shape
    if not -len(shape) <= axis < len(shape):
        raise ValueError(f"the shape {list(shape)} has no axis {axis}")
    axis, groups, shares = axis % len(shape), 1, [1] * parts
    if options.keys() & {"fused_qkv", "fused_qkv_old"}:
        heads, key_heads = int(options.get("num_heads", 0)), int(options.get("num_key_value_groups", 0))
        if parts != 3 or not 0 < key_heads <= heads or heads % key_heads:
            raise ValueError("fusing needs q, k and v, and num_heads that is a multiple of num_key_value_groups")
        # In the newer form, each key head lies between its own query heads and its value head.
        groups, shares = key_heads if "fused_qkv" in options else 1, [heads // key_heads, 1, 1]
    return [_joined(inputs, axis, groups)] if count == 1 else _split(inputs[0], axis, groups, shares)


def _resized(shape: Sequence[Any], axis: int, *sizes: int) -> tuple[Any, ...]:
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


def _in_groups(entry: Entry, axis: int, groups: int) -> Tensor:
    return ops.reshape(entry.read(), _resized(entry.shape, axis, groups, entry.shape[axis] // groups))


def _joined(inputs: list[Entry], axis: int, groups: int) -> Entry:
    """Each of `groups` equal runs along `axis` takes its part of every input, in order."""
    shapes = [each.shape for each in inputs]
    if len({(len(shape), _resized(shape, axis)) for shape in shapes}) > 1 or any(s[axis] % groups for s in shapes):
        raise ValueError(f"the shapes {shapes} can't be joined along axis {axis}")
    shape = _resized(shapes[0], axis, sum(each[axis] for each in shapes))
    return Entry(shape, lambda: ops.reshape(ops.concat([_in_groups(x, axis, groups) for x in inputs], axis + 1), shape))


def _split(entry: Entry, axis: int, groups: int, shares: list[int]) -> list[Entry]:
    """Undoes `_joined`, for outputs whose sizes are in the ratio of `shares`."""
    unit, left_over = divmod(entry.shape[axis], groups * sum(shares))
    if left_over:
        raise ValueError(f"axis {axis} of the shape {list(entry.shape)} is no multiple of {groups * sum(shares)}")
    shapes = [_resized(entry.shape, axis, groups * share * unit) for share in shares]

    def read(at: int) -> Tensor:
        run = slice(sum(shares[:at]) * unit, sum(shares[: at + 1]) * unit)
        return ops.reshape(_in_groups(entry, axis, groups)[(*[slice(None)] * (axis + 1), run)], shapes[at])

    return [Entry(shape, functools.partial(read, at)) for at, shape in enumerate(shapes)]
