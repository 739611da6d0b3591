"""`oarlock bench`."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable, Sequence

import numpy as np

from oarlock import system
from oarlock.backends.cpu import threads
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.formats.model import Model, supported_program
from oarlock.formats.model_files import Source
from oarlock.formats.program import Variable
from oarlock.profiling import Recording
from oarlock_cli.inspection import model_files
from oarlock_cli.report import Report

_SLOWEST = 10


def _shapes(inputs: Sequence[Variable], given: Sequence[str]) -> list[tuple[int, ...]]:
    """An unknown batch size is 1. Any other unknown size has to be given."""
    shapes = {
        x.name: tuple([1 if size < 0 and not axis else size for axis, size in enumerate(x.shape)]) for x in inputs
    }
    for at, text in enumerate(given):
        name, _, sizes = text.rpartition("=")
        name = name or (inputs[at].name if at < len(inputs) else "")
        if name not in shapes or not all(size.strip().isdecimal() for size in sizes.split(",")):
            raise ValueError(f"--shape {text} is not like NAME=1,3,224,224 for one of the inputs {list(shapes)}")
        shapes[name] = tuple(map(int, sizes.split(",")))
    for name, shape in shapes.items():
        if min(shape, default=0) < 0:
            raise ValueError(f"the input {name!r} has the shape {list(shape)}; give its sizes with --shape")
    return list(shapes.values())


def runner(options: argparse.Namespace) -> Callable[[], object]:
    """Opens the model as a predictor does, and gives a function that runs it. Integer inputs are all 1."""
    if options.threads:
        threads.set_num_threads(options.threads)
    files = model_files(options.model)
    program = supported_program(Source.read(files.program))
    shapes = _shapes(program.inputs, options.shape)
    weights = {key: Tensor.wrap(array) for key, array in files.read_weights(program).items()}
    model, random = Model(files.program, program, weights, frozen=True), np.random.default_rng(0)
    inputs = [
        Tensor.wrap((np.ones(shape) if x.dtype.kind in "biu" else np.asarray(random.random(shape))).astype(x.dtype))
        for x, shape in zip(program.inputs, shapes)
    ]

    def run_once() -> object:
        with grad_mode(False):
            return model(inputs)

    return run_once


def run(options: argparse.Namespace) -> Report:
    def milliseconds(function: Callable[[], object]) -> float:
        start = time.perf_counter()
        function()
        return (time.perf_counter() - start) * 1e3

    run_once = runner(options)
    first, times = milliseconds(run_once), [milliseconds(run_once) for _ in range(options.runs)]
    percentiles = {f"p{rank}": float(np.percentile(times, rank)) for rank in (50, 90, 99)}
    memory = system.peak_memory()
    with Recording().active() as recording:
        run_once()
    slowest = recording.rows()[:_SLOWEST]
    facts = {"first_run_ms": first, "latency_ms": percentiles, "peak_memory_bytes": memory}
    facts["slowest_steps"] = [
        {"step": row.name, "calls": len(row.durations), "ms": row.seconds * 1e3} for row in slowest
    ]
    latency = ", ".join(f"{name} {value:.2f}" for name, value in percentiles.items())
    lines = [f"latency over {options.runs} runs, in ms: {latency}; the first took {first:.0f}"]
    lines += [f"peak memory: {memory / 2**20:.0f} MB"] * bool(memory)
    return Report(facts, [*lines, "", recording.table(slowest)])
