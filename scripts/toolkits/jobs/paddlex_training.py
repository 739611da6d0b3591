"""Training through PaddleX. FOLDER is what `pip install --no-deps --target FOLDER paddlex==3.7.2` fills.

Put PaddleDetection, with an empty file `.installed`, in its paddlex/repo_manager/repos, as `paddlex --install` would.
The dependencies are those of both, and VisualDL.
"""

import os
import re
import shutil

import numpy as np
from comparing import cross_check_exports, require_close
from running import PROBES, Failure, Framework, Job
from shapes import CORNERS, write_shapes

from jobs import detection, layout
from jobs.language import require_same_results

TITLE = "PaddleX 3.7 with PaddleDetection, October 2024"
NAME = "PP-DocLayout-S"
WITHOUT_ONEDNN = {"PADDLE_PDX_ENABLE_MKLDNN_BYDEFAULT": "False"}  # with it, PaddlePaddle's predictor fails


def write_dataset(job: Job) -> None:
    """The same two images serve for training and for validation."""
    write_shapes(job.folder, "images", 2, detection.SIZE, seed=0)
    (job.folder / "annotations").mkdir(exist_ok=True)
    for part in ("train", "val"):
        shutil.copy(job.folder / "images.json", job.folder / "annotations" / f"instance_{part}.json")


def first_loss(log: str) -> float:
    return float(re.findall(r" loss: ([\d.]+)", log)[0])


def train(job: Job) -> str:
    plugin = job.source / "paddlex" / "repo_manager" / "repos" / "PaddleDetection"
    base, *overrides = layout.MODELS[NAME]
    settings = {
        "_BASE_": [str(plugin / "configs" / f"{base}.yml")],
        "TrainReader": {"shuffle": False},
        "PicoHeadV2": {"static_assigner_epoch": 0},  # the other assigner meets ties, which the frameworks break apart
    }
    write_dataset(job)
    config = detection.write_config(job, base, *overrides, settings)
    start, inputs = job.folder / "start.pdparams", job.folder / "calibration.npz"
    np.savez(inputs, **detection.model_inputs(sorted(job.folder.glob("images/*.png")), detection.SIZE))
    path = {"PYTHONPATH": f"{plugin}{os.pathsep}{job.theirs.environment()['PYTHONPATH']}"}
    job.theirs.run("weights", PROBES / "detector_weights.py", config, inputs, start, env=path)

    def engine(side: Framework, step: str, mode: str, *more: str) -> str:
        options = f"""Global.mode={mode} Global.device=cpu Train.num_classes={len(CORNERS)} Train.epochs_iters=2
            Train.batch_size=2 Train.log_interval=1 Train.learning_rate=0.001""".split()
        paths = {"Global.dataset_dir": job.folder, "Global.output": side.folder / step}
        paths |= {"Train.basic_config_path": config, "Train.pretrain_weight_path": start}
        options += [*(f"{key}={value}" for key, value in paths.items()), *more]
        module = job.source / "paddlex" / "configs" / "modules" / "layout_detection" / f"{NAME}.yaml"
        main = "from paddlex.engine import Engine; Engine().run()"
        return side.run(step, "-c", main, "-c", module, *(word for option in options for word in ("-o", option)))

    theirs, ours = (first_loss(engine(side, "train", "train")) for side in job.both)
    require_close("the first loss", ours, theirs)
    log = engine(job.ours, "resume", "train", f"Train.resume_path={job.ours.folder / 'train' / '0' / '0.pdparams'}")
    if re.findall(r"Epoch: \[(\d+)\]", log) != ["1"]:
        raise Failure(f"the run did not resume at the second epoch:\n{log}")
    weights = job.theirs.folder / "train" / "best_model" / "best_model.pdparams"
    scores = [engine(side, "evaluate", "evaluate", f"Evaluate.weight_path={weights}") for side in job.both]
    require_close("the AP", *map(detection.average_precision, scores[::-1]))
    image = job.folder / "images" / "1.png"
    for side in job.both:
        used = weights.parents[1] / "config.yaml"
        engine(side, "export", "export", f"Export.weight_path={weights}", f"Export.basic_config_path={used}")
        side.run("boxes", PROBES / "paddlex_boxes.py", NAME, side.folder / "export", image, env=WITHOUT_ONEDNN)
    require_same_results(job, "boxes")
    cross_check_exports(job, "export/inference", detection.model_inputs([image], detection.SIZE))
    return "its own train (first loss), resume, evaluate, export and predict; both predictors on both exports"


JOBS = {NAME: train}
