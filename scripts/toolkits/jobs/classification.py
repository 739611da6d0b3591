"""PaddleClas: `train.py`, resuming, `eval.py` and `export_model.py`."""

import functools
import re
from pathlib import Path

import numpy as np
from comparing import cross_check_exports, require_close, train_from_the_same_start
from PIL import Image
from running import Failure, Job

TITLE = "PaddleClas"
CLASSES, IMAGES = 6, 4


def write_data(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for index in range(IMAGES):
        Image.fromarray(rng.integers(0, 256, (8, 8, 3), "uint8")).resize((96, 96)).save(folder / f"{index}.jpg")
    (folder / "list.txt").write_text("".join(f"{index}.jpg {index}\n" for index in range(IMAGES)))


def overrides(settings: dict[str, object]) -> list[str]:
    return [part for key, value in settings.items() for part in ("-o", f"{key}={value}")]


def evaluation_loss(log: str) -> float:
    return float(re.findall(r"\[Eval\].*\[Avg\].*?CELoss: ([\d.]+)", log)[-1])


def run(job: Job, config: str) -> str:
    write_data(job.folder)
    settings = {"Global.device": "cpu", "Global.epochs": 1, "Global.eval_during_train": False, "AMP.use_amp": False}
    settings |= {"Global.output_dir": "out", "Global.save_inference_dir": "export", "Arch.class_num": CLASSES}
    settings |= {"Arch.pretrained": False, "Optimizer.lr.learning_rate": 0.001}  # no download, and no divergence
    for mode in ("Train", "Eval"):
        settings[f"DataLoader.{mode}.dataset.image_root"] = job.folder
        settings[f"DataLoader.{mode}.dataset.cls_label_path"] = job.folder / "list.txt"
        settings[f"DataLoader.{mode}.sampler.batch_size"] = IMAGES // 2
        settings[f"DataLoader.{mode}.loader.num_workers"] = 0

    def command(tool: str, **more: object) -> list[object]:
        changed = settings | {f"Global.{key}": value for key, value in more.items()}
        return [job.source / "tools" / tool, "-c", job.source / "ppcls/configs/ImageNet" / config, *overrides(changed)]

    train_from_the_same_start(job, lambda side: command("train.py"))
    their_weights = next(job.theirs.folder.glob("out/**/latest.pdparams")).with_suffix("")
    log = job.ours.run("resume", *command("train.py", epochs=2, checkpoints=their_weights))
    if set(re.findall(r"\[Train\]\[Epoch (\d)/2", log)) != {"2"}:
        raise Failure("training did not resume at the second epoch")
    evaluate = command("eval.py", pretrained_model=their_weights)
    theirs, ours = (evaluation_loss(side.run("evaluate", *evaluate)) for side in job.both)
    require_close("the evaluation loss", ours, theirs)
    for side in job.both:
        side.run("export", *command("export_model.py", pretrained_model=their_weights.relative_to(job.theirs.folder)))
    images = np.random.default_rng(0).normal(size=(2, 3, 224, 224)).astype("float32")
    cross_check_exports(job, "export/inference", [images])
    return "train (first loss), resume, evaluate (loss), export (both predictors on both exports)"


JOBS = {
    "PP-LCNet": functools.partial(run, config="PPLCNet/PPLCNet_x0_25.yaml"),
    "PP-HGNetV2": functools.partial(run, config="PPHGNetV2/PPHGNetV2_B0.yaml"),
}
