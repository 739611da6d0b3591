"""PaddleDetection: train (also with --to_static), resume, evaluate, export and predict, for a model of each family.

Each configuration is the toolkit's own, with a narrower network, small images and generated data. Its dependencies
need NumPy 1, and so `ml_dtypes<0.6`.
"""

import functools
import json
import pickle
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from comparing import cross_check_exports, replay_the_start, require_close, train_from_the_same_start
from PIL import Image
from running import PROBES, Failure, Framework, Job
from shapes import CORNERS, write_shapes

TITLE = "PaddleDetection, October 2024"
SIZE = 128
Settings = dict[str, Any]


def readers(*targets: Settings, size: int = SIZE, first: Sequence[Settings] = (), **training: Any) -> Settings:
    """The three readers. `targets` transform a training batch; `first` each of its samples."""
    resize = {"Resize": {"target_size": [size, size], "keep_ratio": False, "interp": 1}}
    image = [resize, {"NormalizeImage": {"mean": [0.5] * 3, "std": [0.25] * 3, "is_scale": True}}, {"Permute": {}}]
    testing = {"sample_transforms": [{"Decode": {}}, *image], "batch_transforms": [], "batch_size": 1}
    samples = [{"Decode": {}}, *first, *image]
    return {
        "TrainReader": {"sample_transforms": samples, "batch_transforms": targets, "batch_size": 2, **training},
        "EvalReader": testing,
        "TestReader": testing,
    }


def fixed_size(size: int = SIZE) -> Settings:
    return {"eval_size": [size, size], "TestReader": {"inputs_def": {"image_shape": [3, size, size]}}}


def merged(*parts: Settings) -> Settings:
    whole: Settings = {}
    for part in parts:
        for key, value in part.items():
            whole[key] = merged(whole.get(key, {}), value) if isinstance(value, dict) else value
    return whole


PAD, PAD_LABELS = {"PadBatch": {"pad_to_stride": 32}}, {"PadGT": {}}
FEW = {"nms": {"keep_top_k": 20}}
SMALL_RESNET = {"ResNet": {"depth": 18}, "FPN": {"out_channel": 32}}
SMALL_TOWER = {"feat_in": 32, "feat_out": 32, "num_convs": 1}
TWO_STAGES = SMALL_RESNET | {
    "RPNHead": {"train_proposal": {"post_nms_top_n": 64}, "test_proposal": {"post_nms_top_n": 32}},
    "BBoxAssigner": {"batch_size_per_im": 32},
    "TwoFCHead": {"out_channel": 64},
    "BBoxPostProcess": FEW,
}
PICODET = {
    "LCNet": {"scale": 0.35},
    "LCPAN": {"out_channels": 32},
    "PicoHeadV2": {"conv_feat": SMALL_TOWER, "feat_in_chan": 32, "static_assigner": {"topk": 4}, **FEW},
}
YOLO_ANCHORS = [[10, 15], [24, 36], [72, 42], [35, 87], [102, 96], [60, 170], [220, 125], [128, 222], [264, 266]]
YOLO_TARGETS = {
    "anchors": YOLO_ANCHORS,
    "anchor_masks": [[6, 7, 8], [3, 4, 5], [0, 1, 2]],
    "downsample_ratios": [32, 16, 8],
}
STRIDES = {"downsample_ratios": [8, 16, 32, 64, 128]}
NORMALIZED_BOXES, PADDED_BOXES = [{"NormalizeBox": {}}], {"PadBox": {"num_max_boxes": 4}}
CENTRED_BOXES = {"BboxXYXY2XYWH": {}}

MODELS: dict[str, tuple[Any, ...]] = {  # the toolkit's configuration, then what overrides it
    "PicoDet": ("picodet/picodet_s_320_coco_lcnet", readers(PAD_LABELS), fixed_size(), PICODET),
    "PP-YOLOE+": (
        "ppyoloe/ppyoloe_plus_crn_s_80e_coco",
        readers(PAD_LABELS),
        fixed_size(),
        {"width_mult": 0.25, "PPYOLOEHead": {"static_assigner_epoch": 0, **FEW}},
    ),
    "RT-DETR": (
        "rtdetr/rtdetr_r18vd_6x_coco",
        readers(CENTRED_BOXES, first=NORMALIZED_BOXES),
        fixed_size(),
        {
            "hidden_dim": 64,
            "HybridEncoder": {"hidden_dim": 64, "encoder_layer": {"d_model": 64, "dim_feedforward": 64}},
            "RTDETRTransformer": {
                "num_queries": 30,
                "num_decoder_layers": 2,
                "dim_feedforward": 64,
                "num_denoising": 10,
            },
            "DETRPostProcess": {"num_top_queries": 20},
        },
    ),
    "Faster R-CNN": ("faster_rcnn/faster_rcnn_r50_fpn_1x_coco", readers(PAD), TWO_STAGES),
    "Mask R-CNN": (
        "mask_rcnn/mask_rcnn_r50_fpn_1x_coco",
        readers(PAD),
        TWO_STAGES,
        {"MaskFeat": {"num_convs": 1, "out_channel": 32}},
    ),
    "Cascade R-CNN": (
        "cascade_rcnn/cascade_rcnn_r50_fpn_1x_coco",
        readers(PAD),
        TWO_STAGES,
        {"CascadeTwoFCHead": {"out_channel": 64}},
    ),
    "PP-YOLO": (
        "ppyolo/ppyolo_tiny_650e_coco",
        readers(PADDED_BOXES, CENTRED_BOXES, {"Gt2YoloTarget": YOLO_TARGETS}, first=NORMALIZED_BOXES, mixup_epoch=-1),
        fixed_size(),
        {"BBoxPostProcess": {"nms": {"name": "MultiClassNMS", "keep_top_k": 20}}},
    ),
    "YOLOX": (
        "yolox/yolox_nano_300e_coco",
        readers(mosaic_epoch=-1),
        fixed_size(),
        {"YOLOX": {"input_size": [SIZE, SIZE], "size_range": [4, 4]}, "YOLOXHead": {"l1_epoch": 0, **FEW}},
    ),
    "SSDLite": (
        "ssd/ssdlite_mobilenet_v3_small_320_coco",
        readers(PADDED_BOXES, first=NORMALIZED_BOXES, size=320),
        fixed_size(320),
        {"MobileNetV3": {"scale": 0.35}, "BBoxPostProcess": FEW},
    ),
    "FCOS": (
        "fcos/fcos_r50_fpn_iou_1x_coco",
        readers(
            {
                "Gt2FCOSTarget": STRIDES
                | {"object_sizes_boundary": [16, 32, 64, 128], "center_sampling_radius": 1.5, "norm_reg_targets": True}
            }
        ),
        SMALL_RESNET,
        {
            "FPN": {"out_channel": 64},
            "FCOSHead": {"fcos_feat": {"feat_in": 64, "feat_out": 256, "num_convs": 1}, **FEW},
        },
    ),
    "GFL": (
        "gfl/gfl_r18vd_1x_coco",
        readers({"Gt2GFLTarget": STRIDES | {"grid_cell_scale": 8}}),
        SMALL_RESNET,
        {"GFLHead": {"conv_feat": SMALL_TOWER | {"feat_out": 64}, "feat_in_chan": 64, **FEW}},
    ),
}


def write_config(job: Job, base: str, *overrides: Settings) -> Path:
    """A configuration that reads the job's data and downloads nothing. Its name is its base's."""
    data = {"dataset_dir": str(job.folder)}
    common = {
        "_BASE_": [str(job.source / "configs" / f"{base}.yml")],
        "use_gpu": False,
        "worker_num": 0,
        "log_iter": 1,
        "epoch": 1,
        "num_classes": len(CORNERS),
        "pretrain_weights": "",
        "weights": "",
        "TrainDataset": data | {"image_dir": "train", "anno_path": "train.json"},
        "EvalDataset": data | {"image_dir": "test", "anno_path": "test.json"},
        "TestDataset": data | {"anno_path": "test.json"},
    }
    path = job.folder / f"{Path(base).name}.yml"
    settings = {key: value for key, value in merged(common, *overrides).items() if value is not None}
    path.write_text(json.dumps(settings, indent=1), "utf-8")  # JSON is YAML too
    return path


def model_inputs(files: list[Path], size: int) -> dict[str, np.ndarray]:
    """What `readers` make of the images."""
    images = np.stack([Image.open(file).resize((size, size)) for file in files]).transpose(0, 3, 1, 2)
    return {
        "image": ((images / 255 - 0.5) / 0.25).astype("float32", order="C"),
        "im_shape": np.full((len(files), 2), size, "float32"),
        "scale_factor": np.ones((len(files), 2), "float32"),
    }


def first_update(side: Framework, start: Path) -> np.ndarray:
    """How the first step changed the weights. With a moving average, the toolkit keeps the raw ones as .pdema."""
    files = [side.folder / "trained" / f"0.{suffix}" for suffix in ("pdema", "pdparams")]
    before, after = (pickle.loads(file.read_bytes()) for file in (start, next(filter(Path.exists, files))))
    names = [name for name, value in before.items() if isinstance(value, np.ndarray)]
    return np.concatenate(
        [(after[name] - before[name]).ravel() for name in names if not name.endswith(("_mean", "_variance"))]
    )


def detections(side: Framework) -> np.ndarray:
    """The classes, scores and boxes that eval.py wrote."""
    found = json.loads((side.folder / "bbox.json").read_text("utf-8"))
    if not found:
        raise Failure(f"eval.py found nothing on {side.name}")
    return np.array([[each["category_id"], 100 * each["score"], *each["bbox"]] for each in found])


def tool(job: Job, config: Path, name: str, *options: object) -> list[object]:
    return [job.source / "tools" / f"{name}.py", "-c", config, *options]


def run_model(base: str, *overrides: Settings, job: Job) -> str:
    size = merged(*overrides).get("eval_size", [SIZE])[0]
    write_shapes(job.folder, "train", 2, size, seed=0)
    write_shapes(job.folder, "test", 2, size, seed=1)
    steady = {"base_lr": 0.001, "schedulers": [{"name": "PiecewiseDecay", "milestones": [9], "use_warmup": False}]}
    config = write_config(job, base, *overrides, {"snapshot_epoch": 1, "epoch": 2, "LearningRate": steady})
    start, calibration = job.folder / "start.pdparams", job.folder / "calibration.npz"
    np.savez(calibration, **model_inputs(sorted(job.folder.glob("t*/*.png")), size))
    job.theirs.run("weights", PROBES / "detector_weights.py", config, calibration, start)

    command = functools.partial(tool, job, config)
    train_from_the_same_start(job, lambda _: command("train", "-o", f"pretrain_weights={start}", "save_dir=trained"))
    require_close("the first update", *(first_update(side, start) for side in (job.ours, job.theirs)), tolerance=0.05)
    replay_the_start(job, "to_static", command("train", "--to_static", "-o", "save_dir=static"))
    log = job.ours.run("resume", *command("train", "-r", "trained/0", "-o", "save_dir=resumed"))
    if re.findall(r"Epoch: \[(\d+)\]", log) != ["1"]:
        raise Failure(f"the run did not resume at the second epoch:\n{log}")

    for side in job.both:
        side.run("eval", *command("eval", "-o", f"weights={start}"))
    require_close("what eval.py found", detections(job.ours), detections(job.theirs))
    for side in job.both:
        side.run("export", *command("export_model", "--output_dir", "exported", "-o", f"weights={start}"))
    inputs = model_inputs([job.folder / "test" / "1.png"], size)
    cross_check_exports(job, f"exported/{config.stem}/model", inputs)
    return "first loss (also `--to_static`) and update, resume, evaluation, both predictors on both exports"


def average_precision(log: str) -> float:
    """COCO's main score, the mean over overlaps from 0.5 to 0.95, is the first that pycocotools prints."""
    return float(re.findall(r"Average Precision .* = (\S+)", log)[0])


def learn_shapes(job: Job) -> str:
    """Trains a small PP-YOLOE+ on both, and scores it in eval.py and in the predictor."""
    size, epochs, learned = 64, 6, "trained/model_final"
    write_shapes(job.folder, "train", 400, size, seed=0)
    write_shapes(job.folder, "test", 32, size, seed=1)
    schedulers = [
        {"name": "CosineDecay", "max_epochs": epochs},
        {"name": "LinearWarmup", "start_factor": 0.1, "steps": 20},
    ]
    parts = ["datasets/coco_detection", "runtime", "ppyoloe/_base_/ppyoloe_plus_crn"]  # without its optimizer
    settings = {
        "_BASE_": [str(job.source / "configs" / f"{part}.yml") for part in parts],
        "epoch": epochs,
        "snapshot_epoch": epochs,
        "log_iter": 25,
        "use_ema": False,
        "width_mult": 0.125,
        "PPYOLOEHead": {"static_assigner_epoch": epochs, "static_assigner": {"topk": 4}, **FEW},
        "depth_mult": 0.33,
        "LearningRate": {"base_lr": 0.004, "schedulers": schedulers},
        "OptimizerBuilder": {"clip_grad_by_norm": 5.0, "regularizer": False, "optimizer": {"type": "AdamW"}},
    }
    overrides = readers(PAD_LABELS, size=size, batch_size=16, shuffle=True), fixed_size(size), settings
    config = write_config(job, MODELS["PP-YOLOE+"][0], *overrides)
    scores = []
    for side in job.both:
        side.run("train", *tool(job, config, "train", "--enable_ce", "True", "-o", "save_dir=trained"))
        scores.append(average_precision(side.run("eval", *tool(job, config, "eval", "-o", f"weights={learned}"))))
    job.ours.run("export", *tool(job, config, "export_model", "--output_dir", "exported", "-o", f"weights={learned}"))
    model, images = f"exported/{config.stem}", [job.folder / "test" / f"{number}.png" for number in range(1, 33)]
    deploy = job.source / "deploy" / "python" / "infer.py"
    job.ours.run("infer", deploy, "--model_dir", model, "--image_file", images[0], "--save_images", "False")
    np.savez(job.folder / "inputs.npz", **model_inputs(images, size))
    job.ours.run("predict", PROBES / "predict.py", job.folder / "inputs.npz", "predicted", f"{model}/model")
    log = job.ours.run("score", PROBES / "coco_score.py", job.folder / "test.json", "predicted/0.npz")
    print(f"AP on PaddlePaddle, here, and in the predictor: {[*scores, average_precision(log)]}", file=sys.stderr)
    if scores[1] < max(scores[0] - 0.1, 0.6):
        raise Failure(f"it learned to an AP of {scores[1]} here, and {scores[0]} on PaddlePaddle")
    require_close("the predictor's AP", average_precision(log), scores[1], tolerance=0.005)
    return "learns generated shapes as well as on PaddlePaddle, and scores the same in the predictor"


JOBS = {name: lambda job, model=model: run_model(*model, job=job) for name, model in MODELS.items()}
JOBS["a whole PP-YOLOE+ run"] = learn_shapes
