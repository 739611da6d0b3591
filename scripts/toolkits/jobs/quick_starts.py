"""Smaller packages that are built on Paddle. The toolkit's folder is one that `pip install --target` has filled."""

import functools

import numpy as np
from comparing import require_close
from running import PROBES, Job

TITLE = "quick starts"


def run(job: Job, package: str, compared: str) -> str:
    for side in job.both:
        for stale in side.folder.glob("forecaster*"):  # PaddleTS refuses to overwrite a model
            stale.unlink()
        side.run("start", PROBES / "quick_starts.py", package, "results.npz")
    theirs, ours = (np.load(side.folder / "results.npz") for side in job.both)
    for name in theirs:
        require_close(name, ours[name], theirs[name], 5e-3)
    return compared


JOBS = {
    name: functools.partial(run, package=name.lower(), compared=compared)
    for name, compared in {
        "DeepXDE": "a PINN with Adam and L-BFGS, a DeepONet, a fractional PDE: losses and predictions",
        "PaddleTS": "six forecasters trained: forecasts",
        "InterpretDL": "four explanations of an image classifier",
    }.items()
}
