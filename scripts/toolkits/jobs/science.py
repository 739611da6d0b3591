"""PaddleScience: examples whose `Solver` trains, resumes, evaluates and exports."""

import functools
import re
from collections.abc import Sequence

import numpy as np
from comparing import cross_check_exports, require_close, train_from_the_same_start
from running import Job

TITLE = "PaddleScience"


def last_loss(log: str) -> float:
    return float(re.findall(r"\[Train\]\[Epoch 6/6.*? loss: ([\d.]+)", log)[-1])


def run(job: Job, example: str, inputs: Sequence[str], settings: Sequence[str] = (), uses_lbfgs: bool = False) -> str:
    script = [job.source / "examples" / example, "hydra.run.dir=out", *settings]
    train_from_the_same_start(job, lambda side: [*script, "TRAIN.epochs=3"])
    checkpoint = job.theirs.folder / "out/checkpoints/latest"
    resume = [*script, "hydra.run.dir=resumed", "TRAIN.epochs=6", f"TRAIN.checkpoint_path={checkpoint}"]
    # PaddlePaddle's L-BFGS loses its history when it resumes, so there it trains without a break.
    theirs = last_loss(job.theirs.run("resume", *(resume[:-1] if uses_lbfgs else resume)))
    ours = last_loss(job.ours.run("resume", *resume))
    require_close("the loss three epochs after the checkpoint", ours, theirs)
    export = ["mode=export", "INFER.pretrained_model_path=out/checkpoints/latest", "INFER.export_path=export/model"]
    for side in job.both:
        side.run("export", *script, *export)
    rng = np.random.default_rng(0)
    cross_check_exports(job, "export/model", {name: rng.random((16, 1), "float32") for name in inputs})
    return "train (first loss), resume (last loss), evaluate, export (both predictors on both exports)"


JOBS = {
    "Euler-beam": functools.partial(run, example="euler_beam/euler_beam.py", inputs="x"),
    "cavity-flow": functools.partial(
        run,
        example="ldc/ldc2d_steady_Re10.py",
        inputs="xy",
        settings=["TRAIN.lr_scheduler.epochs=6"],
    ),
    "Volterra": functools.partial(
        run,
        example="ide/volterra_ide.py",
        inputs="x",
        settings=["TRAIN.optimizer.max_iter=2"],
        uses_lbfgs=True,
    ),
}
