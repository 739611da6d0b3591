"""Whole models as ONNX: names and axes, control flow, detection, quantisation, large files and bad input."""

import collections
import warnings

import numpy as np
import pytest

pytest.importorskip("onnx", reason="needs the onnx extra")
pytest.importorskip("onnxruntime", reason="needs ONNX Runtime")

import onnx

import paddle
import paddle.nn.functional as F
from oarlock.formats.export import ExportError
from oarlock.formats.export.onnx import NEWEST_OPSET, OpsetError, files
from oarlock.ops import detection, quantization
from oarlock_cli.convert import session_for
from paddle import nn
from paddle.static import InputSpec
from paddle.vision import ops as vision


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paddle.seed(0)


def floats(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype("float32")


def kinds(path="m.onnx"):
    return collections.Counter(node.op_type for node in onnx.load(path).graph.node)


def agrees(function, specs, *feeds, tolerance=2e-5, **options):
    """Exports once, and compares with eager calls on each feed."""
    paddle.onnx.export(function, "m", specs, enable_onnx_checker=True, **options)
    session = session_for("m.onnx", 1)
    for feed in feeds:
        wanted = function(*map(paddle.to_tensor, feed))
        wanted = wanted if isinstance(wanted, list | tuple) else [wanted]
        found = session.run(None, {x.name: array for x, array in zip(session.get_inputs(), feed, strict=True)})
        for got, want in zip(found, wanted, strict=True):
            assert (got.shape, got.dtype) == (tuple(want.shape), want.numpy().dtype)
            np.testing.assert_allclose(got, want.numpy(), rtol=tolerance, atol=tolerance)
    return session


class Reader(nn.Layer):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2D(3, 8, 3, 2, "SAME"), nn.BatchNorm2D(8), nn.Hardswish(), nn.MaxPool2D(2))
        self.groups, self.attend = nn.GroupNorm(2, 8), nn.TransformerEncoderLayer(8, 2, 16, activation="gelu")

    def forward(self, image):
        x = self.groups(F.interpolate(self.stem(image), scale_factor=2, mode="bilinear"))
        return self.attend(F.adaptive_avg_pool2d(x, (3, None)).flatten(2).transpose([0, 2, 1]))


@pytest.mark.parametrize("opset", range(13, NEWEST_OPSET + 1))
def test_a_network_runs_at_any_size_in_each_opset(opset):
    net = Reader().eval()
    net.stem[1]._variance.set_value(paddle.uniform([8], min=0.5, max=2))
    feeds = [floats(1, 3, 17, 12)], [floats(3, 3, 8, 22)]
    agrees(net, [InputSpec([None, 3, None, None])], *feeds, opset_version=opset, tolerance=1e-4)
    found = kinds()
    assert onnx.load("m.onnx").opset_import[0].version == opset
    assert (found["Conv"], found["BatchNormalization"], found["Resize"], found["InstanceNormalization"]) == (1, 0, 1, 1)
    assert (found["LayerNormalization"], found["Gelu"]) == (2 * (opset >= 17), opset >= 20)


@pytest.mark.parametrize("opset", [17, 23])
def test_attention_keeps_its_form(opset):
    def attend(q, k, mask):
        return F.scaled_dot_product_attention(q, k, k, mask)

    specs = [InputSpec([None, None, 2, 4]), InputSpec([None, None, 2, 4]), InputSpec([None, 1, 1, None])]
    agrees(attend, specs, [floats(2, 3, 2, 4), floats(2, 5, 2, 4, seed=1), floats(2, 1, 1, 5)], opset_version=opset)
    assert (kinds()["Attention"], kinds()["Softmax"]) == ((1, 0) if opset == 23 else (0, 1))


def test_nearest_pixels_are_the_same_at_any_sizes():
    """Resize would round some of these places the other way."""

    def resized(x, like):
        return F.interpolate(x, like.shape[2:]), F.interpolate(x, scale_factor=[2, 41]), F.interpolate(x, None, 2)

    feeds = [[floats(1, 1, 3, old), floats(1, 1, 5, new)] for old, new in ((14, 2), (14, 8), (2, 82), (6, 74))]
    agrees(resized, [InputSpec([1, 1, None, None])] * 2, *feeds)
    assert kinds()["Resize"] == 1


def test_float64_keeps_steps_that_float32_would_not_notice():
    def nudged(x):
        return paddle.exp(paddle.log(((x + 1e-60) * (1 + 1e-9) - 3e-60) / (1 - 1e-8)))

    x = np.array([5e-60, 1.0])
    paddle.onnx.export(nudged, "m", [InputSpec([2], "float64")])
    np.testing.assert_allclose(session_for("m.onnx").run(None, {"x": x})[0], nudged(paddle.to_tensor(x)).numpy(), 1e-12)


def test_constants_and_shape_arithmetic_are_folded():
    def heads(x):
        batch, length, width = paddle.shape(x)
        table = paddle.sin(paddle.arange(width).astype("float32") / 10)
        return (x + table).reshape([batch, length, 2, width // 2])

    agrees(heads, [InputSpec([None, None, 6])], [floats(2, 3, 6)], [floats(1, 5, 6)])
    assert kinds() == {"Add": 1, "Reshape": 1}


def test_names_and_named_axes_survive():
    def pair(x, y):
        total = x + y
        total.name = "总 和"
        return total, total, x, paddle.ones([2])

    specs = [InputSpec([None, None], name="图 像"), InputSpec([None, 1], name="Add_1")]
    axes = {"图 像": {0: "批 次"}, "Add_1": {0: "批 次"}}
    session = agrees(pair, specs, [floats(2, 3), floats(2, 1)], dynamic_axes=axes)
    inputs = [(x.name, x.shape) for x in session.get_inputs()]
    assert inputs == [
        ("图 像", ["批 次", "图 像_1"]),
        ("Add_1", ["批 次", 1]),
    ]
    assert (session.get_outputs()[0].name, session.get_outputs()[0].shape) == ("总 和", ["批 次", "图 像_1"])
    assert len({x.name for x in session.get_outputs()}) == 4


def test_the_layer_keeps_its_mode_and_dropout_is_off():
    net = nn.Sequential(nn.Linear(2, 2), nn.Dropout(0.5))
    paddle.onnx.export(net, "新 目录/网 络", [paddle.ones([1, 2])])
    assert net.training and kinds("新 目录/网 络.onnx") == {"Gemm": 1}


def test_a_loaded_layer_and_a_choice_of_outputs():
    def both(x, y):
        return x * 2, x + y

    paddle.jit.save(both, "saved", [InputSpec([None]), InputSpec([None])])
    agrees(paddle.jit.load("saved"), None, [floats(3), floats(3, seed=1)])
    paddle.onnx.export(both, "m", [InputSpec([None])] * 2, output_spec=[0], input_names_after_prune=["x"])
    assert session_for("m.onnx").run(None, {"x": floats(3)})[0].tolist() == (floats(3) * 2).tolist()


@pytest.mark.parametrize("opset", [13, NEWEST_OPSET])
def test_branches_in_a_loop_that_fills_a_list(opset):
    layer = nn.Linear(3, 3)

    def decode(x, count):
        rows, step = [x], paddle.zeros([], "int64")
        while step < count:
            if x.sum() > 0:
                x = layer(x) - 1
            else:
                x = paddle.tanh(x) + 0.5
            rows.append(x)
            step += 1
        return paddle.stack(rows), x[x > 0]

    feeds = [[floats(batch, 3), np.array(count)] for batch, count in ((2, 5), (1, 0), (4, 2))]
    agrees(decode, [InputSpec([None, 3]), InputSpec([], "int64")], *feeds, opset_version=opset)
    assert kinds()["Loop"] == 1


@pytest.mark.parametrize("kind", ["LSTM", "GRU", "SimpleRNN"])
def test_recurrent_layers_are_single_operators(kind):
    layer = getattr(nn, kind)(3, 4, 2, "bidirect")

    def run(x, lengths):
        out, last = layer(x, sequence_length=lengths)
        return out, last[-1]

    feeds = [floats(3, 5, 3), np.array([5, 2, 0])], [floats(1, 2, 3), np.array([2])]
    agrees(run, [InputSpec([None, None, 3]), InputSpec([None], "int64")], *feeds)
    assert kinds()[kind.removeprefix("Simple")] == 4


def boxes_of(*lead, seed=0):
    """They overlap often, and a few are inside out."""
    random = np.random.default_rng(seed)
    low = random.uniform(0, 60, (*lead, 2))
    return np.concatenate([low, low + random.uniform(-4, 60, (*lead, 2))], -1).astype("float32")


def scores_of(*shape, seed=0):
    return np.random.default_rng(seed).random(shape, "float32")


@pytest.mark.parametrize(
    ("candidates", "keep", "background", "extra"), [(-1, -1, -1, 0), (7, 5, 1, 0), (1000, 12, -1, 1), (3, 0, 0, 0)]
)
@pytest.mark.parametrize("kind", ["shared", "by_class", "linear", "gaussian"])
def test_suppression(kind, candidates, keep, background, extra):
    shared = {"min_score": 0.3, "candidates": candidates, "keep": keep, "background": background, "extra": extra}

    def suppress(*inputs):
        if kind in ("shared", "by_class"):
            return detection.multiclass_nms(*inputs, threshold=0.35, eta=1.0, **shared)
        return detection.matrix_nms(*inputs, min_final_score=0.2, sigma=2.0 if kind == "gaussian" else None, **shared)

    if kind == "by_class":
        specs = [InputSpec([None, 3, 4]), InputSpec([None, 3]), InputSpec([None], "int32")]
        feeds = [[boxes_of(sum(n), 3), scores_of(sum(n), 3), np.array(n, "int32")] for n in ([20, 0, 9], [5])]
    else:
        specs = [InputSpec([None, None, 4]), InputSpec([None, 3, None])]
        feeds = [[boxes_of(images, n), scores_of(images, 3, n)] for images, n in ((3, 30), (1, 5))]
    agrees(suppress, specs, *feeds, [feeds[0][0], feeds[0][1] * 0, *feeds[0][2:]])


def test_a_two_stage_detectors_steps():
    def detect(scores, deltas, sizes, anchors, features):
        boxes, chances, counts = vision.generate_proposals(
            scores, deltas, sizes, anchors, paddle.ones_like(anchors), 20, 8, 0.5, 9.0, return_rois_num=True
        )
        levels, places, numbers = vision.distribute_fpn_proposals(boxes, 2, 4, 3, 30, rois_num=counts)
        pooled = vision.roi_align(features, levels[0], numbers[0], 2, 0.125)
        return [boxes, chances, counts, places, pooled, vision.nms(boxes, 0.3), *levels, *numbers]

    def feed(images, side):
        sizes = np.array([[80, 100], [3, 3]][:images], "float32")  # no box is large enough in the second
        maps = scores_of(images, 2, side, 3), floats(images, 8, side, 3) * 0.3
        return [
            *maps,
            sizes,
            np.sort(boxes_of(side, 3, 2).reshape(-1, 2, 2), 1).reshape(side, 3, 2, 4),
            floats(images, 2, 10, 12),
        ]

    shapes = [None, 2, None, 3], [None, 8, None, 3], [None, 2], [None, 3, 2, 4], [None, 2, 10, 12]
    agrees(detect, [*map(InputSpec, shapes)], feed(2, 5), feed(1, 2), tolerance=1e-4)


@pytest.mark.parametrize(
    ("top", "ties", "signed"), [(127, "even", 0), (127, "away", 0), (7, "even", 0), (63, "even", 1)]
)
def test_quantising_gives_pairs_and_weights_in_bytes(top, ties, signed):
    """With a pair after it, ONNX Runtime runs the layer in integers. Inputs near their peak must not overflow there."""
    weight, scale = paddle.to_tensor(np.abs(floats(4, 8, 3, 3)).clip(0, 1) * 0.1), paddle.to_tensor(1.5)
    peaks = weight.abs().max(axis=[1, 2, 3])

    def layer(x):
        rounded = quantization.fake_quantize(weight, peaks, 0, top, ties)
        out = F.conv2d(quantization.fake_quantize(x, scale, None, top, ties), rounded)
        return quantization.fake_quantize(out, scale * 5, None, top, ties)

    agrees(layer, [InputSpec([None, 8, 5, 5])], [floats(2, 8, 5, 5) + 1], signed_bytes=signed)
    assert (kinds()["QuantizeLinear"], kinds()["DequantizeLinear"], kinds()["Conv"]) == (2, 3, 1)
    stored = [x.data_type for x in onnx.load("m.onnx").graph.initializer if len(x.dims) == 4]
    assert stored == [onnx.TensorProto.UINT8 if top > 64 else onnx.TensorProto.INT8]
    zeros = {x.data_type for x in onnx.load("m.onnx").graph.initializer if not x.dims} - {onnx.TensorProto.FLOAT}
    assert zeros == {onnx.TensorProto.INT8 if signed else onnx.TensorProto.UINT8}


def test_a_spectrogram():
    def spectrogram(x):
        return paddle.signal.stft(x, 16, 4, window=paddle.linspace(0.1, 1, 16)).abs()

    agrees(spectrogram, [InputSpec([None, None])], [floats(2, 50)], [floats(1, 31)], tolerance=1e-4)


def test_draws_differ_from_each_other_and_from_run_to_run():
    def draw(x):
        picks = paddle.multinomial(paddle.to_tensor([0.0, 1, 3]), 2000, True)
        return paddle.rand([2000]), paddle.rand([2000]), paddle.randn_like(x), picks, paddle.multinomial(x[:3], 2)

    paddle.onnx.export(draw, "m", [InputSpec([None])])
    session, x = session_for("m.onnx", 1), np.arange(2000, dtype="float32")
    first, second, normal, picks, distinct = session.run(None, {"x": x})
    assert abs(first.mean() - 0.5) < 0.05 and abs(np.corrcoef(first, second)[0, 1]) < 0.2
    assert abs(normal.std() - 1) < 0.15 and set(picks) == set(distinct) == {1, 2} and abs(picks.mean() - 1.75) < 0.1
    assert not np.array_equal(first, session.run(None, {"x": x})[0])


def test_large_weights_go_into_a_file_beside_the_model(monkeypatch, tmp_path):
    monkeypatch.setattr(files, "MAX_EMBEDDED", 1000)
    agrees(nn.Sequential(nn.Linear(20, 150), nn.Tanh(), nn.Linear(150, 150)), [InputSpec([None, 20])], [floats(2, 20)])
    assert (tmp_path / "m.onnx").stat().st_size < 4000 < 90000 < (tmp_path / "m.onnx.data").stat().st_size


def newer(x, index):
    return paddle.index_add(x, index & 1, 0, x), paddle.fft.rfft(x).abs()


def test_one_error_lists_all_that_an_opset_lacks(tmp_path):
    specs = [InputSpec([4]), InputSpec([4], "int64")]
    (tmp_path / "m.onnx").write_bytes(b"old")
    listed = r"bitwise_and \(needs opset 18\), rfft \(needs opset 17\), scatter \(needs opset 16\). Use opset 18"
    with pytest.raises(OpsetError, match=listed) as caught:
        paddle.onnx.export(newer, "m", specs, 13)
    assert "test_onnx_models.py" in str(caught.value)
    with pytest.raises(OpsetError, match=r"bitwise_and \(needs opset 18\), nextafter \(in no opset\)\n"):
        paddle.onnx.export(lambda x, index: paddle.nextafter(newer(x, index)[0], x), "other", specs)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("m.onnx", b"old")]
    agrees(newer, specs, [floats(4), np.array([3, 2, 1, 1])], opset_version=18)


def test_a_model_with_state_is_refused():
    class Counter(nn.Layer):
        def __init__(self):
            super().__init__()
            self.register_buffer("total", paddle.zeros([1]))

        def forward(self, x):
            self.total.add_(x)
            return self.total * 2

    with pytest.raises(ExportError, match="keeps nothing from run to run"):
        paddle.onnx.export(Counter(), "m", [InputSpec([1])])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opset_version": 99}, "from 13 to"),
        ({"opset_version": "17"}, "from 13 to"),
        ({"path": "folder/"}, "names a folder"),
        ({"combine_params": True}, "takes no combine_params"),
        ({"dynamic_axes": {"y": {0: "n"}}}, "names 'y'"),
        ({"dynamic_axes": {"x": {2: "n"}}}, "axes below 2"),
        ({"dynamic_axes": {"x": {1: "n"}}}, "fixed at 3"),
        ({"input_spec": [InputSpec([2], "complex64", "x")]}, "complex inputs"),
    ],
)
def test_bad_arguments(options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        paddle.onnx.export(nn.Identity(), **{"path": "m", "input_spec": [InputSpec([None, 3], name="x")], **options})
    assert not list(tmp_path.iterdir())


def test_an_old_opset_becomes_the_oldest_with_a_warning():
    with warnings.catch_warnings(record=True) as caught:
        paddle.onnx.export(nn.ReLU(), "m", [InputSpec([2])], opset_version=9)
    assert "opset 13 in place of 9" in str(caught[0].message) and onnx.load("m.onnx").opset_import[0].version == 13
