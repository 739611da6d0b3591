"""Converts exported models to ONNX, and compares them with the predictor at two input sizes.

    python scripts/check_onnx.py MODEL...             in ONNX Runtime
    python scripts/check_onnx.py --openvino MODEL...  in OpenVINO too, where a model has no loop
    python scripts/check_onnx.py --time MODEL...      times ONNX Runtime on ours and on the model.onnx beside each

A model that declares one image size is converted a second time with the height and the width open, or failing that
the batch. Everything runs on one thread. The exit status is 0 if all agree.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from oarlock.backends.cpu import threads
from oarlock.formats.export.onnx import DEFAULT_OPSET, files
from oarlock.formats.export.onnx.conversion import convert
from oarlock.formats.frozen import FrozenModel
from oarlock.formats.model_files import ExportFiles
from oarlock_cli.convert import difference, predicted, session_for

# What an open size is, by its axis.
SIZES = ((1, 64, 96, 160), (2, 40, 128, 96))


def feed_for(shapes, variables, picture=None):
    """Random floats, or a picture. A detector's other inputs say that its image was not resized."""
    random = np.random.default_rng(0)
    feed = {x.name: random.standard_normal(shapes[x.name]).astype(x.dtype) for x in variables}
    for x in [x for x in feed.values() if picture and x.ndim == 4 and x.shape[1] == 3]:
        pixels = np.asarray(Image.open(picture).convert("RGB").resize(x.shape[:1:-1]))
        x[:] = x * 0.02 + (pixels.transpose(2, 0, 1) / 255 - 0.45) / 0.225
    for name, value in (("im_shape", shapes.get("image", ())[2:]), ("scale_factor", 1)):
        if name in feed:
            feed[name][:] = value
    return feed


def filled(variables, sizes):
    return {x.name: [sizes[axis] if n < 0 else n for axis, n in enumerate(x.shape)] for x in variables}


def trials(model, picture):
    """For each size: the shapes to convert with, a feed, and the predictor's outputs."""
    variables = model.signature.inputs
    first, second = (filled(variables, sizes) for sizes in SIZES)
    feed = feed_for(first, variables, picture)
    yield {}, feed, predicted(model, feed)
    others = [({}, second)] if first != second else []
    if images := {name: shape for name, shape in first.items() if len(shape) == 4}:
        smaller = {name: [*shape[:2], *[n // 64 * 32 or n for n in shape[2:]]] for name, shape in images.items()}
        others += [({name: [None, None, "height", "width"] for name in images}, first | smaller)]
    batches = {name: ["batch", *shape[1:]] for name, shape in first.items()}
    others += [(batches, {name: [2, *shape[1:]] for name, shape in first.items()})]
    for declared, shapes in others:
        feed = feed_for(shapes, variables, picture)
        try:
            wanted = predicted(model, feed)
        except ValueError:
            continue
        yield declared, feed, wanted
        return


def distance(found, wanted):
    """Rounding may reorder detections, so each is compared with its nearest.

    Among equal scores it may also choose which are kept, so there only the scores are compared.
    """
    if found.shape != wanted.shape or wanted.shape[1:] != (6,) or not wanted.size or not np.isfinite(wanted).all():
        return difference(found, wanted)
    gaps = np.abs(found[:, None] - wanted) / np.maximum(np.abs(wanted).max(0), 1)
    is_tied = np.isclose(wanted[:, None, 1], wanted[:, 1], rtol=1e-6, atol=0).sum(1) > 1
    gaps = np.where(is_tied, gaps[..., 1], gaps.max(2))
    return max(gaps.min(0).max(), gaps.min(1).max())


def in_openvino(path):
    sys.modules["openvino_telemetry"] = None  # so that it can't be loaded
    import openvino

    compiled = openvino.Core().compile_model(
        path, "CPU", {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
    )
    return lambda feed: compiled(feed).to_tuple()


def compare(model, path, options):
    """Prints a line for each size, and says whether all agree."""
    worst, engines, current = 0.0, {}, None
    for declared, feed, wanted in trials(model, options.image):
        if declared != current:
            converted, current = convert(model.model, options.opset, declared), declared
            files.check(converted.write(path)[0])
            engines = {"ONNX Runtime": lambda feed, session=session_for(path, 1): session.run(None, feed)}  # noqa: B008
            if options.openvino and not any(operator.kind == "Loop" for operator in converted.body.walk()):
                engines["OpenVINO"] = in_openvino(path)
        shares = {name: max(map(distance, run(feed), wanted)) for name, run in engines.items()}
        shape = max(feed.values(), key=np.size).shape
        listed = ", ".join(f"{name} {share:.0e}" for name, share in shares.items())
        if max(shares.values()) > options.tolerance:
            nudged = {name: np.nextafter(x, np.inf) if x.dtype.kind == "f" else x for name, x in feed.items()}
            moved = max(map(distance, predicted(model, nudged), wanted))
            listed += f"; the input's last bit moves the predictor by {moved:.0e}"
        spread = np.ptp(wanted[0]) if wanted[0].size else 0
        print(f"  {list(shape)} -> {list(wanted[0].shape)}, spread {spread:.1g}: {listed}")
        worst = max(worst, *shares.values())
    return worst <= options.tolerance


def race(model, path, peer, options):
    """Alternates the two sessions, and says whether ours is at most 5% slower."""
    convert(model.model, options.opset).write(path)
    sessions, times = [session_for(each, 1) for each in (path, str(peer))], ([], [])
    feed = feed_for(filled(model.signature.inputs, (1, 128, 320, 320)), model.signature.inputs)
    end = time.perf_counter() + options.seconds
    while time.perf_counter() < end or len(times[0]) < 5:
        for session, own in zip(sessions, times):
            start = time.perf_counter()
            session.run(None, feed)
            own.append(time.perf_counter() - start)
    ours, theirs = (statistics.median(own[1:]) * 1e3 for own in times)
    print(f"  {ours:.2f} ms beside {theirs:.2f} ms: {ours / theirs:.3f} of its time, in {len(times[0])} runs")
    return ours <= theirs * 1.05


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    parser.add_argument("--opset", type=int, default=DEFAULT_OPSET)
    parser.add_argument("--tolerance", type=float, default=1e-3, help="as a share of an output's largest value")
    parser.add_argument("--image", help="a picture to use in place of random numbers")
    parser.add_argument("--openvino", action="store_true")
    parser.add_argument("--time", action="store_true")
    parser.add_argument("--seconds", type=float, default=2, help="for timing each model")
    options, failed = parser.parse_args(), []
    threads.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "model.onnx"))
        for name in options.models:
            print(name, flush=True)
            try:
                model = FrozenModel.from_files(source := ExportFiles.at(name))
                peer = Path(source.program).with_name("model.onnx")
                is_good = race(model, path, peer, options) if options.time else compare(model, path, options)
            except Exception as error:
                print(f"  {type(error).__name__}: {' '.join(str(error).split())[:600]}")
                is_good = False
            failed += [] if is_good else [name]
    print(f"{len(options.models) - len(failed)} of {len(options.models)} pass", *failed, sep="\n  not ")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
