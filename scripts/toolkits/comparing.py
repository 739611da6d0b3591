"""The comparisons that every toolkit's jobs make."""

import hashlib
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
from running import PROBES, Failure, Framework, Job


def require_close(what: str, ours: np.ndarray | float, theirs: np.ndarray | float, tolerance: float = 1e-3) -> None:
    """Fails unless the shapes are equal, and the values differ by at most `tolerance` of the oracle's norm."""
    ours, theirs = np.asarray(ours, "float64"), np.asarray(theirs, "float64")
    if ours.shape != theirs.shape:
        raise Failure(f"{what} has the shape {ours.shape} here, and {theirs.shape} on PaddlePaddle")
    error = np.linalg.norm(ours - theirs) / max(float(np.linalg.norm(theirs)), 1e-30)
    print(f"{what} differs by {error:.0e} of its norm", file=sys.stderr)
    if not error <= tolerance:
        raise Failure(f"{what} is\n{ours}\nhere, and on PaddlePaddle\n{theirs}")


def train_from_the_same_start(
    job: Job,
    command: Callable[[Framework], Sequence[object]],
    step: str = "train",
    cwd: Path | None = None,
    tolerance: float = 1e-3,
) -> None:
    """Runs a training script and its arguments on both frameworks, and compares the first losses.

    Oarlock is given the oracle's initial weights and first batch: see probes/same_start.py.
    """
    start = job.theirs.folder / f"{step}.start"
    for side in job.both:
        mode = "record" if side.is_oracle else "replay"
        side.run(step, PROBES / "same_start.py", mode, start, side.folder / f"{step}.loss", *command(side), cwd=cwd)
    theirs, ours = (float((side.folder / f"{step}.loss").read_text()) for side in job.both)
    require_close("the first loss", ours, theirs, tolerance)


def replay_the_start(
    job: Job, step: str, command: Sequence[object], recorded: str = "train", cwd: Path | None = None
) -> None:
    """Runs another training command here alone, from the start of the step `recorded`, and compares the losses."""
    start, loss = job.theirs.folder / f"{recorded}.start", job.ours.folder / f"{step}.loss"
    job.ours.run(step, PROBES / "same_start.py", "replay", start, loss, *command, cwd=cwd)
    theirs = float((job.theirs.folder / f"{recorded}.loss").read_text())
    require_close(f"the first loss of {step}", float(loss.read_text()), theirs)


def cross_check_exports(
    job: Job,
    prefix: str,
    inputs: Mapping[str, np.ndarray] | Sequence[np.ndarray],
    tolerance: float = 1e-3,
    canonical: Callable[[list[np.ndarray]], list[np.ndarray]] = list,
) -> None:
    """Runs each framework's export in both predictors, and compares the outputs.

    Args:
        prefix: The model's path in each framework's folder, without a suffix.
        inputs: Arrays by name, or in the order of the model's inputs.
        canonical: Puts a model's outputs in a form that can be compared, such as boxes in a fixed order.
    """
    feed = job.folder / "inputs.npz"
    np.savez(feed, **inputs) if isinstance(inputs, Mapping) else np.savez(feed, *inputs)
    models = [side.folder / prefix for side in job.both]
    files = [feed, *(file for model in models for file in sorted(model.parent.glob(f"{model.name}.*")))]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
    results = [side.folder / f"predicted-{digest}" for side in job.both]  # so the oracle runs again for a new export
    shutil.rmtree(results[1], ignore_errors=True)
    for side, result in zip(job.both, results):
        side.run("predict", PROBES / "predict.py", feed, result, *models)
    for index, exporter in enumerate(job.both):
        theirs, ours = (canonical(list(np.load(result / f"{index}.npz").values())) for result in results)
        if len(ours) != len(theirs):
            raise Failure(f"{exporter.name}'s export has {len(ours)} outputs here, and {len(theirs)} on PaddlePaddle")
        for position, pair in enumerate(zip(ours, theirs)):
            require_close(f"output {position} of {exporter.name}'s export", *pair, tolerance)
