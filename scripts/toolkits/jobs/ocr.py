"""PaddleOCR's `tools/`, on generated lines of text, tables and formulas.

The source distribution lacks `configs` and most of `ppocr`, so take the repository. It needs tokenizers 0.19. Run
LaTeX-OCR in 3.6, since 3.7 can't train it on either framework.
"""

import json
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from comparing import cross_check_exports, replay_the_start, train_from_the_same_start
from PIL import Image, ImageDraw, ImageFont
from running import PROBES, Failure, Framework, Job

TITLE = "PaddleOCR"
Options = dict[str, Any]  # what `-o` takes


def _picture(job: Job, size: tuple[int, int], words: Mapping[str, tuple[int, int]]) -> list[tuple[float, ...]]:
    """Draws each word at its place in page.png, and returns their boxes."""
    image, font = Image.new("RGB", size, "white"), ImageFont.load_default(20)
    pen = ImageDraw.Draw(image)
    for word, place in words.items():
        pen.text(place, word, "black", font)
    image.save(job.folder / "page.png")
    return [pen.textbbox(place, word, font) for word, place in words.items()]


def _data(job: Job, line: str) -> Options:
    (job.folder / "labels.txt").write_text(f"{line}\n" * 2, "utf-8")
    place = {"data_dir": str(job.folder), "label_file_list": [str(job.folder / "labels.txt")]}
    return {f"{part}.dataset.{key}": value for part in ("Train", "Eval") for key, value in place.items()}


def pages(job: Job) -> Options:
    boxes = _picture(job, (96, 96), {"HEAD": (8, 10), "LINE": (20, 50)})
    found = [{"transcription": "text", "points": [[a, b], [c, b], [c, d], [a, d]]} for a, b, c, d in boxes]
    return _data(job, f"page.png\t{json.dumps(found)}")


def lines(job: Job) -> Options:
    _picture(job, (96, 32), {"oar 42": (8, 4)})
    return _data(job, "page.png\toar 42") | {"Train.sampler.first_bs": 1, "Train.sampler.scales": [[320, 48]]}


def tables(job: Job, corners: bool = False) -> Options:
    boxes = _picture(job, (96, 64), {"ab": (8, 4), "cd": (50, 4), "12": (8, 34), "34": (50, 34)})
    cells = [{"tokens": ["a"], "bbox": [a, b, c, b, c, d, a, d] if corners else [a, b, c, d]} for a, b, c, d in boxes]
    tokens = ["<tbody>", *["<tr>", *["<td>", "</td>"] * 2, "</tr>"] * 2, "</tbody>"]
    return _data(job, json.dumps({"filename": "page.png", "html": {"cells": cells, "structure": {"tokens": tokens}}}))


def formulas(job: Job) -> Options:
    _picture(job, (64, 32), {"x + 1": (6, 4)})
    return _data(job, "page.png\tx + 1")


def pickled_formulas(job: Job) -> Options:
    """LaTeX-OCR samples up to 512 tokens, so it is given enough steps to learn one formula by heart."""
    formulas(job)
    options: Options = {"Optimizer.lr.learning_rate": 0.0005}
    for part, count in (("Train", 24), ("Eval", 1)):
        (job.folder / f"{part}.pkl").write_bytes(pickle.dumps({(64, 32): [("x + 1", "page.png")] * count}))
        place = {"data_dir": str(job.folder), "data": str(job.folder / f"{part}.pkl"), "batch_size_per_pair": 1}
        options |= {f"{part}.dataset.{key}": value for key, value in place.items()}
    return options


@dataclass(frozen=True)
class Model:
    config: str
    data: Callable[[Job], Options]
    shape: tuple[int, ...]  # of the predictor's input
    smaller: Mapping[str, str] = field(default_factory=dict)  # replacements in the configuration's text
    options: Options = field(default_factory=dict)
    export_options: Options = field(default_factory=dict)  # if any, some exported weights are not the trained ones
    has_static_training: bool = True  # whether it is also trained under `to_static`
    has_batch_norms: bool = False

    def __call__(self, job: Job) -> str:
        text = (job.source / "configs" / self.config).read_text("utf-8")
        for old, new in self.smaller.items():
            text = text.replace(old, new)
        config = job.folder / "config.yml"
        config.write_text(text, "utf-8")
        common = _COMMON | self.data(job) | self.options

        def command(tool: str, options: Options) -> list[object]:
            overrides = [f"{key}={json.dumps(value)}" for key, value in (common | options).items()]
            return [job.source / "tools" / f"{tool}.py", "-c", config, "-o", *overrides]

        def training(side: Framework, folder: str = "trained", **settings: Any) -> list[object]:
            settings["save_model_dir"] = str(side.folder / folder)
            script = command("train", {f"Global.{key}": value for key, value in settings.items()})
            return [PROBES / "latest_statistics.py"] * self.has_batch_norms + script

        trained = str(job.theirs.folder / "trained" / "latest")
        train_from_the_same_start(job, training, cwd=job.source)
        if self.has_static_training:
            replay_the_start(job, "static", training(job.ours, to_static=True), cwd=job.source)
        log = job.ours.run("resume", *training(job.ours, checkpoints=trained, epoch_num=2), cwd=job.source)
        if "epoch: [1/2]" in log or "epoch: [2/2]" not in log:
            raise Failure("training did not resume at the second epoch")
        job.ours.run("evaluate", *command("eval", {"Global.checkpoints": trained}), cwd=job.source)
        for side in job.both:
            paths = {"Global.pretrained_model": trained, "Global.save_inference_dir": str(side.folder / "exported")}
            side.run("export", *command("export_model", paths | self.export_options), cwd=job.source)
        image = Image.open(job.folder / "page.png").convert("L").resize(self.shape[:1:-1])
        pixels = (np.asarray(image, "float32") / 255 - 0.7931) / 0.1738
        images = np.stack([pixels, pixels[::-1, ::-1]])[: self.shape[0], None]
        cross_check_exports(job, "exported/inference", [np.broadcast_to(images, self.shape)])
        static = " (also under `to_static`)" * self.has_static_training
        return f"first loss{static}, resume, evaluation, export, both predictors on both exports"


_COMMON: Options = {
    "Global.use_gpu": False,
    "Global.use_sync_bn": False,  # PaddlePaddle has no such kernel for the CPU
    "Global.pretrained_model": None,
    "Global.epoch_num": 1,
    "Global.print_batch_step": 1,
    "Global.save_epoch_step": 100,
    **{f"{part}.loader.batch_size_per_card": 1 for part in ("Train", "Eval")},
    **{f"{part}.loader.num_workers": 0 for part in ("Train", "Eval")},
}
# These augmentations need ImageMagick, and an old albumentations.
_UNAUGMENTED = {f"{name}TrainTransform": f"{name}TestTransform" for name in ("UniMERNet", "Latex")}
_SMALL_PAGES = {"640": "96", "DetResizeForTest:": "DetResizeForTest: {limit_side_len: 96}"}
_TRACED = {"Global.d2s_train_image_shape": [3, 96, 96]}  # which the server model's configuration lacks
JOBS = {
    **{
        name: Model(f"det/PP-OCRv5/{name}.yml", pages, (2, 3, 64, 96), _SMALL_PAGES, _TRACED, has_batch_norms=True)
        for name in ("PP-OCRv5_mobile_det", "PP-OCRv5_server_det")
    },
    **{
        name: Model(f"rec/PP-OCRv5/{name}.yml", lines, (2, 3, 48, 160), has_batch_norms=True)
        for name in ("PP-OCRv5_mobile_rec", "PP-OCRv5_server_rec")
    },
    "SLANet": Model(
        "table/SLANet.yml",
        tables,
        (2, 3, 96, 128),
        {"488": "128", "pretrained: true": "pretrained: false"},
        has_batch_norms=True,
    ),
    "SLANeXt_wired": Model(
        "table/SLANeXt_wired.yml",
        lambda job: tables(job, corners=True),
        (1, 3, 512, 512),
        {"length: 500": "length: 20", "image_size: 512": "image_size: 64", "len: 512": "len: 64", "- 512": "- 64"},
        export_options={"Architecture.Backbone.image_size": 512},
        has_static_training=False,
    ),
    "PP-FormulaNet-S": Model(
        "rec/PP-FormuaNet/PP-FormulaNet-S.yaml",
        formulas,
        (1, 1, 384, 384),
        _UNAUGMENTED | {"[384, 384]": "[64, 64]", "tokens 1024": "tokens 24", "dim: 1536": "dim: 64"},
    ),
    "LaTeX-OCR": Model(
        "rec/LaTeX_OCR_rec.yaml", pickled_formulas, (1, 1, 32, 64), _UNAUGMENTED | {" depth: 4": " depth: 1"}
    ),
    "UniMERNet": Model(
        "rec/UniMERNet.yaml",
        formulas,
        (1, 1, 192, 672),
        _UNAUGMENTED | {"[192, 672]": "[160, 160]", "max_new_tokens: 1536": "max_new_tokens: 12"},
        {"Architecture.Head.decoder_ffn_dim": 64},
    ),
}
