"""PaddleSeg: `train.py`, resuming, `val.py` and `export.py`."""

import functools
import json
import re
from pathlib import Path

import numpy as np
from comparing import cross_check_exports, require_close, train_from_the_same_start
from PIL import Image
from running import Failure, Framework, Job

TITLE = "PaddleSeg"
CLASSES, SIZE = 3, 64


def write_data(folder: Path) -> None:
    """Noisy pictures in which each class is a block of its own colour."""
    rng = np.random.default_rng(0)
    for index in range(4):
        labels = rng.integers(0, CLASSES, (4, 4), "uint8").repeat(SIZE // 4, 0).repeat(SIZE // 4, 1)
        pixels = np.eye(3, dtype="uint8")[labels] * 150 + rng.integers(0, 100, (SIZE, SIZE, 3), "uint8")
        Image.fromarray(pixels).save(folder / f"{index}.png")
        Image.fromarray(labels).save(folder / f"{index}_labels.png")
    (folder / "list.txt").write_text("".join(f"{index}.png {index}_labels.png\n" for index in range(4)))


def write_config(job: Job, base: str, has_backbone: bool) -> Path:
    config = {
        "_base_": str(job.source / "configs" / base),
        "batch_size": 4,
        "iters": 2,
        "model": {"num_classes": CLASSES} | ({"backbone": {"pretrained": None}} if has_backbone else {}),
    }
    for mode in ("train", "val"):
        config[f"{mode}_dataset"] = {
            "_inherited_": False,
            "type": "Dataset",
            "dataset_root": str(job.folder),
            f"{mode}_path": str(job.folder / "list.txt"),
            "num_classes": CLASSES,
            "mode": mode,
            "transforms": [{"type": "Normalize"}],
        }
    path = job.folder / "config.yml"
    path.write_text(json.dumps(config))  # JSON is YAML
    return path


def score(log: str) -> float:
    return float(re.findall(r"mIoU: ([\d.]+)", log)[-1])


def run(job: Job, base: str, has_backbone: bool = True, output: str = "none") -> str:
    write_data(job.folder)
    tools, config = job.source / "tools", ["--config", write_config(job, base, has_backbone)]
    train = [tools / "train.py", *config, "--device", "cpu", "--log_iters", 1, "--save_dir", "out"]

    def weights(side: Framework) -> list[object]:
        return ["--model_path", side.folder / "out/iter_2/model.pdparams"]

    train_from_the_same_start(job, lambda side: train)
    log = job.ours.run("resume", *train, "--iters", 3, "--do_eval", "--resume_model", job.theirs.folder / "out/iter_2")
    if re.findall(r"iter: (\d)/3", log) != ["3"]:
        raise Failure("training did not resume at the third step")
    evaluate = [tools / "val.py", *config, "--device", "cpu", *weights(job.theirs)]
    theirs, ours = (score(side.run("evaluate", *evaluate)) for side in job.both)
    require_close("the mean IoU", ours, theirs, 5e-3)
    for side in job.both:
        side.run("export", tools / "export.py", *config, *weights(side), "--save_dir", "export", "--output_op", output)
    images = np.random.default_rng(0).uniform(-1, 1, (1, 3, SIZE, SIZE + 32)).astype("float32")
    cross_check_exports(job, "export/model", [images])
    return "train (first loss), resume, evaluate (mIoU), export (both predictors on both exports)"


JOBS = {
    "PP-LiteSeg": functools.partial(run, base="quick_start/pp_liteseg_optic_disc_512x512_1k.yml", output="argmax"),
    "SegFormer": functools.partial(run, base="segformer/segformer_b0_cityscapes_1024x512_160k.yml"),
    "BiSeNetV2": functools.partial(run, base="bisenet/bisenet_cityscapes_1024x1024_160k.yml", has_backbone=False),
}
