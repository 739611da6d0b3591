"""Records quantised exports and their results: `python record.py`, once with PaddlePaddle 2.6.2 and once with 3.3.1.

The first has the tools that PaddleSlim calls, and writes `.pdmodel` files. The second writes a `.json`.
"""

import copy
import tempfile
from pathlib import Path

import numpy as np

import paddle
from paddle import nn, quantization
from paddle.quantization.observers import AbsmaxObserver
from paddle.quantization.quanters import FakeQuanterWithAbsMaxObserver

SAMPLES = np.random.default_rng(0).standard_normal((16, 3, 8, 8)).astype("float32")
SPEC = [paddle.static.InputSpec([None, 3, 8, 8], name="x")]
STATIC_FORMS = {
    "by_channel": {},
    "by_tensor": {"weight_quantize_type": "abs_max", "activation_quantize_type": "moving_average_abs_max"},
    "onnx_format": {"onnx_format": True, "is_full_quantize": True},
}


class Net(nn.Layer):
    def __init__(self):
        super().__init__()
        self.first, self.norm = nn.Conv2D(3, 8, 3, padding=1), nn.BatchNorm2D(8)
        self.depthwise, self.pointwise = nn.Conv2D(8, 8, 3, padding=1, groups=8), nn.Conv2D(8, 8, 1)
        self.largest, self.mean = nn.MaxPool2D(2), nn.AvgPool2D(3, 2, 1, exclusive=False)
        self.last, self.linear = nn.Conv2D(16, 8, 1), nn.Linear(128, 5)

    def forward(self, x):
        x = nn.functional.relu(self.norm(self.first(x)))
        x = x + self.pointwise(nn.functional.hardswish(self.depthwise(x)))
        return self.linear(self.last(paddle.concat([self.largest(x), self.mean(x)], 1)).flatten(1))


def seen(model):
    model(paddle.to_tensor(SAMPLES))
    model.eval()
    return model


def export_old(net, folder):
    from paddle.static.quantization import PostTrainingQuantization

    aware = quantization.ImperativeQuantAware(weight_quantize_type="channel_wise_abs_max")
    aware.quantize(model := copy.deepcopy(net))
    aware.save_quantized_model(seen(model), f"{folder}/aware/model", SPEC)
    paddle.jit.save(seen(net), f"{folder}/float/model", SPEC)
    ptq = quantization.PTQ(quantization.QuantConfig(AbsmaxObserver(), AbsmaxObserver()))
    paddle.jit.save(ptq.convert(seen(ptq.quantize(net))), f"{folder}/ptq/model", SPEC)
    paddle.enable_static()
    names = {"model_filename": "model.pdmodel", "params_filename": "model.pdiparams"}
    for name, options in STATIC_FORMS.items():
        with paddle.static.scope_guard(paddle.static.Scope()):
            feed = {"feed_list": [paddle.static.data("x", [-1, 3, 8, 8])], "places": paddle.CPUPlace()}
            loader = paddle.io.DataLoader([(x,) for x in SAMPLES], batch_size=4, return_list=False, **feed)
            executor = paddle.static.Executor()
            tool = PostTrainingQuantization(
                executor, f"{folder}/float", data_loader=loader, algo="abs_max", **names, **options
            )
            tool.quantize()
            tool.save_quantized_model(f"{folder}/{name}", **names)
    return ["aware", "ptq", *STATIC_FORMS]


def export_new(net, folder):
    quanter = FakeQuanterWithAbsMaxObserver(moving_rate=0.1)
    model = quantization.QAT(quantization.QuantConfig(quanter, quanter)).quantize(net)
    paddle.jit.save(seen(model), f"{folder}/qat/model", SPEC)
    paddle.enable_static()
    return ["qat"]


def without_call_stacks(program):
    from paddle.base.proto import framework_pb2

    parsed = framework_pb2.ProgramDesc.FromString(program)
    for operator in parsed.blocks[0].ops:
        for attribute in [each for each in operator.attrs if each.name == "op_callstack"]:
            operator.attrs.remove(attribute)
    return parsed.SerializeToString()


def main():
    is_old, kept = paddle.__version__.startswith("2"), {"x": SAMPLES[:4]}
    paddle.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        for name in (export_old if is_old else export_new)(Net(), folder):
            with paddle.static.scope_guard(paddle.static.Scope()):
                executor = paddle.static.Executor()
                program, _, outputs = paddle.static.load_inference_model(f"{folder}/{name}/model", executor)
                (kept[f"{name}.y"],) = executor.run(program, feed={"x": kept["x"]}, fetch_list=outputs)
            text = Path(folder, name, "model.pdmodel" if is_old else "model.json").read_bytes()
            kept[f"{name}.program"] = np.frombuffer(without_call_stacks(text) if is_old else text, np.uint8)
            kept[f"{name}.weights"] = np.fromfile(Path(folder, name, "model.pdiparams"), np.uint8)
    np.savez_compressed(Path(__file__).with_name(f"paddle{paddle.__version__[0]}.npz"), **kept)


if __name__ == "__main__":
    main()
