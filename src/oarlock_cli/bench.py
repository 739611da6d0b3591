"""`oarlock bench`."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oarlock import system
from oarlock.backends.cpu import threads
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.formats.frozen import FrozenModel
from oarlock.formats.model_files import ExportFiles
from oarlock.formats.program import Variable
from oarlock.profiling import Recording
from oarlock_cli.report import Report

_SLOWEST = 10
_WARMING_SHAPES = 8


def _sizes(text: str) -> range | None:
    """`224`, or the sizes of `FIRST:LAST` or `FIRST:LAST:STEP`."""
    parts = text.split(":")
    if len(parts) > 3 or not all(part.strip().isdecimal() for part in parts):
        return None
    first, last, step = map(int, [parts[0], parts[len(parts) > 1], parts[2] if len(parts) == 3 else 1])
    return range(first, last + 1, step) if step and first <= last else None


def _ranges(inputs: Sequence[Variable], given: Sequence[str]) -> list[list[range]]:
    """The sizes of each axis of each input. An unknown batch size is 1. Any other unknown size has to be given."""
    declared = {x.name: [1 if size < 0 and not axis else size for axis, size in enumerate(x.shape)] for x in inputs}
    ranges: dict[str, Any] = {name: [range(n, n + 1) for n in shape] for name, shape in declared.items()}
    for at, text in enumerate(given):
        name, _, sizes = text.rpartition("=")
        name = name or (inputs[at].name if at < len(inputs) else "")
        if name not in ranges or None in (parsed := list(map(_sizes, sizes.split(",")))):
            raise ValueError(f"--shape {text} is not like NAME=1,3,48,100:700 for one of the inputs {list(ranges)}")
        ranges[name] = parsed
    for name, axes in ranges.items():
        if any(sizes.start < 0 for sizes in axes):
            raise ValueError(f"the input {name!r} has the shape {declared[name]}; give its sizes with --shape")
    return list(ranges.values())


class Workload:
    """A model as a predictor opens it, and inputs for it. Integer inputs are all 1."""

    def __init__(self, options: argparse.Namespace) -> None:
        if options.threads:
            threads.set_num_threads(options.threads)
        self.model = FrozenModel.from_files(ExportFiles.at(options.model))
        self.ranges = _ranges(self.model.signature.inputs, options.shape)
        self.varies = any(len(sizes) > 1 for axes in self.ranges for sizes in axes)
        self.random = np.random.default_rng(0)

    def call(self, place: float | None = None) -> Callable[[], object]:
        """A call with random sizes, or with those at `place`, from 0 to 1, in their ranges.

        Inputs that have the same range at the same axis get the same size there, as ids and their mask need.
        """
        chosen: dict[tuple[int, range], int] = {}
        inputs = []
        for variable, axes in zip(self.model.signature.inputs, self.ranges):
            picks = [self.random.integers(len(n)) if place is None else round(place * (len(n) - 1)) for n in axes]
            shape = [chosen.setdefault((axis, sizes), sizes[at]) for axis, (sizes, at) in enumerate(zip(axes, picks))]
            array = np.ones(shape) if variable.dtype.kind in "biu" else np.asarray(self.random.random(shape))
            inputs.append(Tensor.wrap(array.astype(variable.dtype)))

        def run_once() -> object:
            with grad_mode(False):
                return self.model(inputs)

        return run_once

    def warm(self) -> None:
        """Runs sizes across the ranges, which compiles what others will need."""
        for place in [0, 1, 0.5, *[None] * _WARMING_SHAPES] if self.varies else [0]:
            self.call(place)()


def _milliseconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return (time.perf_counter() - start) * 1e3


def _percentiles(times: Sequence[float]) -> dict[str, float]:
    return {f"p{rank}": float(np.percentile(times, rank)) for rank in (50, 90, 99)}


def _listed(percentiles: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.2f}" for name, value in percentiles.items())


def run(options: argparse.Namespace) -> Report:
    workload = Workload(options)
    middle = workload.call(0.5)
    facts: dict[str, Any] = {"first_run_ms": _milliseconds(middle)}
    if workload.varies:
        workload.warm()
        pairs = [[_milliseconds(call), _milliseconds(call)] for call in map(workload.call, [None] * options.runs)]
        facts["latency_ms"], facts["repeated_ms"] = map(_percentiles, zip(*pairs))
        lines = [f"latency over {options.runs} changing shapes, in ms: {_listed(facts['latency_ms'])}"]
        lines += [f"with each shape run again: {_listed(facts['repeated_ms'])}"]
    else:
        facts["latency_ms"] = _percentiles([_milliseconds(middle) for _ in range(options.runs)])
        lines = [f"latency over {options.runs} runs, in ms: {_listed(facts['latency_ms'])}"]
    lines += [f"the first run took {facts['first_run_ms']:.0f} ms"]
    facts["peak_memory_bytes"] = memory = system.peak_memory()
    lines += [f"peak memory: {memory / 2**20:.0f} MB"] * bool(memory)
    with Recording().active() as recording:
        middle()
    slowest = recording.rows()[:_SLOWEST]
    facts["slowest_steps"] = [
        {"step": row.name, "calls": len(row.durations), "ms": row.seconds * 1e3} for row in slowest
    ]
    return Report(facts, [*lines, "", recording.table(slowest)])
