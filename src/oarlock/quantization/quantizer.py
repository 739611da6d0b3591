"""The steps of quantising: calibrate, round, measure, give up the layers that cost too much, and write."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.state import grad_mode, outside_lazy_trace, routed
from oarlock.core.tensor import Tensor
from oarlock.formats.frozen import FrozenModel
from oarlock.formats.model_files import ExportFiles
from oarlock.formats.signature import freed_sizes
from oarlock.ir.graph import Graph, needed_nodes
from oarlock.passes import prepare
from oarlock.passes.fold import fold
from oarlock.passes.simplify import simplify
from oarlock.quantization import ranges, selection
from oarlock.quantization.encoding import choose_encoding, choose_weights
from oarlock.quantization.files import Contents, Destination, size_of
from oarlock.quantization.layers import Layer, Source, layers_and_probes
from oarlock.quantization.rewriting import Group, quantised
from oarlock.quantization.samples import read_sample, sample_files, spread
from oarlock.runtime.runner import Runner

TOLERANCE = 0.05
_MOST_CALIBRATED, _MOST_HELD_BACK = 128, 24  # inputs
_MOST_TRIED, _MOST_TIMED = 4, 3  # inputs on which each layer is tried alone, and on which the models are timed
_TIMINGS = 3


@dataclass(frozen=True)
class Outcome:
    """What quantising did. Pairs are before and after."""

    folder: str
    calibrated_on: int  # inputs
    held_back: int
    error: float  # on those held back: the RMS error of the worst output, over its standard deviation
    milliseconds: tuple[float, float]  # for one run
    bytes: tuple[int, int]
    integer_layers: list[str]
    gainless_layers: list[str]  # left in floats
    costly_layers: list[str]  # left in floats for their error


class _Quantizer:
    def __init__(self, files: ExportFiles, calibration: Path, progress: Callable[[str], object]) -> None:
        self.original, self.progress = FrozenModel.from_files(files), progress
        self.signature, model = self.original.signature, self.original.model
        if kinds := sorted({each.kind for each in model.program.body.walk() if "quantize" in each.kind}):
            raise ValueError(f"{files.program} is already quantised: it has the operator {kinds[0]}")
        paths = spread(sample_files(calibration, self.original.program), _MOST_CALIBRATED + _MOST_HELD_BACK)
        self.held_back = spread(paths[::-1], min(max(len(paths) // 4, 1), _MOST_HELD_BACK))
        self.calibrating = [path for path in paths if path not in self.held_back]
        freed = [freed_sizes(self.signature.inputs, read_sample(path, self.signature)) for path in paths]
        try:
            graph = model.graph(frozenset().union(*freed))
        except ValueError:
            for path in paths:  # one of them can say why
                self._run(self.original, path)
            raise
        self.graph = fold(prepare(simplify(graph, dropped=(ops.copy, ops.detach))), np.inf)
        self.layers, probes = layers_and_probes(self.graph)
        if not self.layers:
            raise ValueError(f"{files.program} has no float32 convolution or linear layer to quantise")
        self.probed = Graph(self.graph.inputs, needed_nodes(self.graph.nodes, probes), probes)
        self.probing = self.original if probes == list(self.graph.outputs) else Runner(self.probed)
        self.right = functools.cache(lambda path: [x.array() for x in self._run(self.probing, path)])

    def _run(self, model: Callable[[list[Tensor]], list[Tensor]], path: Path, *more: Tensor) -> list[Tensor]:
        inputs = read_sample(path, self.signature)
        try:
            return model([*inputs, *more])
        except (ValueError, IndexError) as error:
            shapes = ", ".join(f"{v.name!r} of shape {list(x.dims)}" for v, x in zip(self.signature.inputs, inputs))
            raise ValueError(f"Can't calibrate on {path}: the model fails on {shapes}: {error}") from error

    def _error(self, model: Callable[[list[Tensor]], list[Tensor]], paths: Sequence[Path], *more: Tensor) -> float:
        def pairs() -> Iterator[tuple[list[np.ndarray], list[np.ndarray]]]:
            for path in paths:
                yield self.right(path), [x.array() for x in self._run(model, path, *more)]

        return selection.relative_error(pairs())

    def calibrate(self) -> dict[Source, ranges.Statistics]:
        sources = list(dict.fromkeys(layer.source for layer in self.layers))
        runner, seen = Runner(ranges.observing(self.graph, sources)), list[ranges.Statistics]()
        for number, path in enumerate(self.calibrating, 1):
            self.progress(f"calibrating: input {number} of {len(self.calibrating)}")
            found = ranges.statistics_in(self._run(runner, path))
            if not all(np.isfinite(each.square).all() for each in found):
                raise ValueError(f"Can't calibrate on {path}: with it, NaN or infinity reaches a layer of the model")
            seen = list(map(ranges.Statistics.merged, seen, found)) or found
        return dict(zip(sources, seen))

    def round(
        self, layers: Sequence[Layer], seen: dict[Source, ranges.Statistics], grades: dict[Source, int]
    ) -> dict[Source, Group]:
        groups = {}
        for number, (source, grade) in enumerate(grades.items(), 1):
            if grade != selection.FLOAT:
                self.progress(f"rounding weights: layer {number} of {len(grades)}")
                own, is_fine = [layer for layer in layers if layer.source == source], grade == selection.FINE
                encoding = choose_encoding(seen[source], own, is_fine)
                groups[source] = Group(
                    encoding, {x.node: choose_weights(x, encoding, seen[source], is_fine) for x in own}
                )
        return groups

    def within(
        self, tolerance: float, layers: Sequence[Layer], seen: dict[Source, ranges.Statistics]
    ) -> tuple[dict[Source, Group], float]:
        """Those of `layers` that can be integers, and their error."""
        grades = {layer.source: selection.FAST for layer in layers}
        works = {
            x: sum(selection.work_of(layer, seen[x].elements) for layer in layers if layer.source == x) for x in grades
        }
        groups, alone = self.round(layers, seen, grades), dict[Source, float]()
        while (error := self.measured(groups)) > tolerance and groups:
            alone = alone or self.errors_alone(groups)
            raised = selection.refined(grades, alone, works, tolerance / error)
            grades |= raised
            groups = {x: group for x, group in groups.items() if x not in raised} | self.round(layers, seen, raised)
        return groups, error

    def measured(self, groups: dict[Source, Group]) -> float:
        """The error of the files as a predictor would run them."""
        self.progress(f"measuring the error: {sum(len(group.weights) for group in groups.values())} integer layers")
        return self._error(Contents.of(quantised(self.probed, groups), self.signature).opened(), self.held_back)

    def errors_alone(self, groups: dict[Source, Group]) -> dict[Source, float]:
        runner, errors = Runner(quantised(self.probed, groups, switched=True)), {}
        for number, source in enumerate(groups, 1):
            self.progress(f"finding the costly layers: layer {number} of {len(groups)}")
            switches = [ops.scalar(other == source, dtypes.bool_) for other in groups]
            errors[source] = self._error(runner, spread(self.calibrating, _MOST_TRIED), *switches)
        return errors

    def milliseconds(self, model: FrozenModel) -> tuple[float, float]:
        self.progress("timing both models")
        samples = [read_sample(path, self.signature) for path in spread(self.held_back, _MOST_TIMED)]
        times = np.zeros((_TIMINGS, len(samples), 2))
        for turn, sample, which in np.ndindex(times.shape):
            start = time.perf_counter()
            (self.original, model)[which](samples[sample])
            times[turn, sample, which] = time.perf_counter() - start
        before, after = (times.min(0).mean(0) * 1e3).tolist()
        return before, after


def quantize(
    model: str | os.PathLike[str],
    out: str | os.PathLike[str],
    calibration: str | os.PathLike[str],
    *,
    tolerance: float = TOLERANCE,
    progress: Callable[[str], object] = lambda message: None,
) -> Outcome:
    """Writes an int8 form of an exported model.

    Args:
        model: The program's file, its path without a suffix, or its folder.
        out: A new or empty folder, or that of an earlier result.
        calibration: A folder with an `.npy` or `.npz` file of inputs for each run, or one that a predictor recorded in.
        tolerance: The largest error to accept. Layers stay in floats until the error on held-back inputs is within it.
        progress: Called with a line of text at each step.

    Returns:
        The error, the speed and the size, and what became of each layer.
    """
    if not tolerance > 0:
        raise ValueError(f"the tolerance must be above zero, not {tolerance}")
    files = ExportFiles.at(os.fspath(model))
    with outside_lazy_trace("a model was quantised"), routed(None), grad_mode(False):
        work = _Quantizer(files, Path(calibration), progress)
        destination = Destination(Path(out), files)
        seen = work.calibrate()
        gainful = selection.gainful(work.layers, {source: each.elements for source, each in seen.items()})
        groups, error = work.within(tolerance, gainful, seen)
        contents = Contents.of(
            quantised(work.graph, groups), work.signature, [name for name, _ in work.signature.outputs]
        )
        milliseconds = work.milliseconds(contents.opened())
    destination.write(contents)
    tried = {layer.node for layer in gainful}
    return Outcome(
        os.fspath(out),
        len(work.calibrating),
        len(work.held_back),
        error,
        milliseconds,
        (size_of(files), sum(map(len, contents))),
        [layer.describe() for layer in gainful if layer.source in groups],
        [layer.describe() for layer in work.layers if layer.node not in tried],
        [layer.describe() for layer in gainful if layer.source not in groups],
    )
