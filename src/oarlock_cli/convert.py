"""`oarlock convert`."""

from __future__ import annotations

import argparse
import importlib.util
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.formats.export.onnx import DEFAULT_OPSET, OnnxModel, Shape, files, require_opset
from oarlock.formats.export.onnx.conversion import convert, require_other_file
from oarlock.formats.frozen import FrozenModel
from oarlock.formats.model_files import ExportFiles
from oarlock.formats.program import Variable
from oarlock.profiling import printable
from oarlock_cli.report import Report, table

Feed = dict[str, np.ndarray]

_LEAST_SCALE = 1e-3  # ONNX Runtime's sigmoid is good to 1e-7, however small its result is
_SAMPLE_SIZE = 96  # for a size that may vary, other than the batch's; networks for images want multiples of 32


def _shapes(inputs: Sequence[Variable], given: Sequence[str]) -> dict[str, Shape]:
    def size(text: str) -> int | str:
        return int(text) if text.isdecimal() else text

    names, shapes = [x.name for x in inputs], dict[str, Shape]()
    for at, text in enumerate(given):
        name, _, sizes = text.rpartition("=")
        name, parts = name or (names[at] if at < len(names) else ""), [part.strip() for part in sizes.split(",")]
        if name not in names or not all(part[:1].isalpha() or (part.isdecimal() and int(part)) for part in parts):
            raise ValueError(f"--shape {text} is not like NAME=batch,3,48,width for one of the inputs {names}")
        shapes[name] = list(map(size, parts))
    return shapes


def _random_feed(converted: OnnxModel) -> Feed:
    """Floats lie in [0, 1), and integers are 1."""
    random, sizes, feed = np.random.default_rng(0), dict[Any, int](), {}
    for result in converted.body.arguments:
        dims, dtype = result.type
        shape = [
            n if isinstance(n, int) else sizes.setdefault(n, _SAMPLE_SIZE if at else 1) for at, n in enumerate(dims)
        ]
        array = np.asarray(random.random(shape)) if dtype.is_float else np.ones(shape)
        feed[converted.names[result]] = array.astype(dtype.numpy)
    return feed


def _stored_feed(path: str, inputs: Sequence[Variable]) -> Feed:
    names = [x.name for x in inputs]
    try:
        stored = np.load(path)
        arrays = {names[0]: stored} if isinstance(stored, np.ndarray) else dict(stored)
    except (EOFError, ValueError):
        raise ValueError(f"{path} is no .npy or .npz file of numbers") from None
    if arrays.keys() != set(names):
        raise ValueError(f"{path} must hold an array for each of the inputs {names}, and has {list(arrays)}")
    return arrays


def predicted(model: FrozenModel, feed: Feed) -> list[np.ndarray]:
    with grad_mode(False):
        return [x.array() for x in model([Tensor.wrap(feed[variable.name]) for variable in model.signature.inputs])]


def session_for(path: str, threads: int = 0) -> Any:
    """ONNX Runtime on the CPU, with its telemetry off. No count of threads leaves the choice to it."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime  # slow, and optional

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def difference(found: np.ndarray, wanted: np.ndarray) -> float:
    """The largest difference, as a share of the largest finite magnitude. It is infinite if the shapes differ."""
    if found.shape != wanted.shape:
        return math.inf
    found, wanted = found.astype(np.float64), wanted.astype(np.float64)
    is_other = (found != wanted) & ~(np.isnan(found) & np.isnan(wanted))
    largest = np.abs(found[is_other] - wanted[is_other]).max(initial=0)
    share = float(largest / np.abs(wanted[np.isfinite(wanted)]).max(initial=_LEAST_SCALE))
    return math.inf if math.isnan(share) else share


def _check(model: FrozenModel, path: str, feed: Feed, names: Sequence[str], tolerance: float) -> Report:
    files.check(path)
    if importlib.util.find_spec("onnxruntime") is None:
        return Report({"differences": None}, ["It was not run. For that: pip install onnxruntime"], False)
    try:
        wanted = predicted(model, feed)
    except (IndexError, ValueError) as error:
        raise ValueError(f"Wrote {path}, but can't check it: {error}. Name inputs that fit with --inputs") from error
    try:
        found = session_for(path).run(None, feed)
    except Exception as error:  # ONNX Runtime's errors have no other base
        message = printable(" ".join(str(error).split()))
        return Report({"differences": None, "failure": message}, [f"ONNX Runtime can't run it: {message}"], False)
    shares = dict(zip(names, map(difference, found, wanted)))
    rows = [
        (name, f"{share:.1e}" if a.shape == b.shape else f"has the shape {list(a.shape)}, not {list(b.shape)}")
        for (name, share), a, b in zip(shares.items(), found, wanted)
    ]
    agrees = max(shares.values()) <= tolerance
    verdict = f"ONNX Runtime {'agrees with' if agrees else 'differs from'} the predictor."
    facts = {"differences": {name: share if share < math.inf else None for name, share in shares.items()}}
    return Report(facts, [f"{verdict} As a share of each output's largest value:", *table(rows)], agrees)


def _described(kind: str, shapes: Mapping[str, Sequence[int | str]]) -> list[tuple[str, str, str]]:
    return [(kind, name, f"[{', '.join(map(str, shape))}]") for name, shape in shapes.items()]


def run(options: argparse.Namespace) -> Report:
    opset, source = DEFAULT_OPSET if options.opset is None else options.opset, ExportFiles.at(options.model)
    require_opset(opset)
    require_other_file(options.out, source)
    model = FrozenModel.from_files(source)
    stored = _stored_feed(options.inputs, model.signature.inputs) if options.inputs else None
    converted = convert(model.model, opset, _shapes(model.signature.inputs, options.shape), options.signed_bytes)
    written = converted.write(options.out)
    inputs, outputs = converted.declared(converted.body.arguments), converted.declared(converted.outputs)
    facts = {"files": written, "opset": opset, "inputs": inputs, "outputs": outputs}
    lines = [f"Wrote {printable(' and '.join(written))} in opset {opset}."]
    lines += table([*_described("input", inputs), *_described("output", outputs)])
    if not options.check and stored is None:
        return Report(facts, lines)
    checked = _check(model, options.out, stored or _random_feed(converted), list(outputs), options.tolerance)
    return Report(facts | checked.facts, [*lines, *checked.lines], checked.is_good)
