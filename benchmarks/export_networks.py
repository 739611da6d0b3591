"""Exports thirty networks of Paddle's toolkits, with seeded weights, as OUT/NAME/model.pdmodel, .pdiparams and .onnx.

    PYTHON export_networks.py TOOLKITS OUT [NAME ...]

PYTHON has PaddlePaddle 2.6, paddle2onnx 1.3 and the toolkits' own requirements. TOOLKITS holds the folders PaddleClas,
PaddleSeg, PaddleDetection and PaddleOCR. `run.py networks:OUT` times what this wrote.
"""

import multiprocessing
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import paddle2onnx
import yaml
from workloads import TOOLKIT_NETWORKS

import paddle


class Wrapped(paddle.nn.Layer):
    """`call(inner, x)`, with one tensor or a list as its result."""

    def __init__(self, inner: Any, call: Callable[[Any, Any], Any]) -> None:
        super().__init__()
        self.inner, self.call = inner, call

    def forward(self, x: Any) -> Any:
        return self.call(self.inner, x)


def classifier(root: Path, name: str) -> Any:
    from ppcls.arch import backbone
    from ppcls.utils import logger

    logger.init_logger()
    return getattr(backbone, name)()


def segmenter(root: Path, name: str) -> Any:
    from paddleseg.cvlibs import Config, SegBuilder

    config = Config(str(root / "configs" / name))
    config.dic["model"].get("backbone", {}).pop("pretrained", None)
    config.dic["model"].update(pretrained=None, num_classes=19)
    return Wrapped(SegBuilder(config).build_component(config.model_cfg), lambda net, x: net(x)[0])


def detector(root: Path, name: str) -> Any:
    """Its backbone and neck, which are most of the work. The rest depends on trained weights."""
    from ppdet.core import workspace

    net = workspace.create(workspace.load_config(str(root / "configs" / name)).architecture)
    parts = paddle.nn.LayerList([net.backbone, net.neck])
    return Wrapped(parts, lambda parts, x: parts[1](parts[0]({"image": x})))


def reader(root: Path, name: str) -> Any:
    from ppocr.modeling.architectures import build_model

    config = yaml.safe_load((root / "configs" / name).read_text("utf-8"))["Architecture"]
    if config["model_type"] == "rec":
        heads = dict.fromkeys(["CTCLabelDecode", "SARLabelDecode", "NRTRLabelDecode"], 18385)
        config["Head"] |= {"out_channels_list": heads} if "head_list" in config["Head"] else {"out_channels": 6625}
    config["Backbone"].pop("pretrained", None)
    return Wrapped(build_model(config), lambda net, x: y["maps"] if isinstance(y := net(x), dict) else y)


BUILDERS = {"PaddleClas": classifier, "PaddleSeg": segmenter, "PaddleDetection": detector, "PaddleOCR": reader}


def deployed(net: Any, shape: tuple[int, ...]) -> Any:
    """Takes variances from one pass, which keeps a seeded network's activations in range, and merges branches."""
    net.eval()
    norms = [layer for layer in net.sublayers() if hasattr(layer, "_variance") and hasattr(layer, "_mean")]

    def measure(layer: Any, inputs: Any) -> None:
        spread = float(inputs[0].square().mean())
        layer._variance.set_value(paddle.full_like(layer._variance, spread or 1))

    hooks = [layer.register_forward_pre_hook(measure) for layer in norms]
    with paddle.no_grad():
        net(paddle.randn(shape))
        for hook in hooks:
            hook.remove()
        for layer in net.sublayers():
            for merge in ("convert_to_deploy", "re_parameterize", "rep"):
                if callable(method := getattr(layer, merge, None)):
                    method()
    return net


def export(toolkits: str, out: str, name: str) -> None:
    toolkit, model, shape = TOOLKIT_NETWORKS[name]
    sys.path.append(str(root := Path(toolkits, toolkit)))
    paddle.seed(0)
    net, stem = deployed(BUILDERS[toolkit](root, model), shape), str(Path(out, name, "model"))
    paddle.jit.save(net, stem, [paddle.static.InputSpec(shape, "float32", "x")])
    paddle2onnx.export(f"{stem}.pdmodel", f"{stem}.pdiparams", f"{stem}.onnx", opset_version=16, verbose=False)


if __name__ == "__main__":
    for each in sys.argv[3:] or TOOLKIT_NETWORKS:  # a process each, since networks use the same names for parameters
        process = multiprocessing.Process(target=export, args=(*sys.argv[1:3], each), name=each)
        process.start()
        process.join()
