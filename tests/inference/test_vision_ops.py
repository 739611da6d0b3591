"""`paddle.vision.ops` against the results in the recorded exports, and its gradients against finite differences."""

import importlib
import io
from pathlib import Path

import numpy as np
import pytest
from formats import recorded_exports as recorded
from PIL import Image

import paddle
from paddle.vision import ops

CASES = [
    *("matrix_nms", "nms", "yolo_box", "yolo_box_iou", "yolo_loss", "prior_box", "box_encode", "box_decode"),
    *("roi_align", "roi_pool", "proposals", "proposals_offset", "distribute_proposals"),
]
RANDOM = np.random.default_rng(0)
BOXES, COUNTS = np.array([[0.3, 0.2, 3.1, 2.6], [-2.0, 1.0, 9.0, 3.3], [1.0, 1.0, 1.2, 1.1]]), np.int32([2, 1])
T = paddle.to_tensor


@pytest.mark.parametrize("name", CASES)
def test_matches_paddle(name, monkeypatch):
    monkeypatch.syspath_prepend(Path(recorded.__file__).with_name("recording"))
    importlib.import_module("networks_detection")
    function = importlib.import_module("case_table").CASES[name].function
    for inputs, outputs in recorded.samples(f"{name}/v3"):
        results = function(*[T(inputs[key]) for key in sorted(inputs)])
        recorded.assert_same([result.numpy() for result in results], outputs)


def yolo_loss(x):
    truths = T(np.array([[[0.3, 0.6, 0.2, 0.4], [0, 0, 0, 0]]]))
    return ops.yolo_loss(x, truths, T(np.int32([[1, 0]])), [3, 6], [0], 2, 0.7, 8)


GRADIENTS = {
    "roi_align": (lambda x: ops.RoIAlign(2)(x, T(BOXES), T(COUNTS)), [(2, 2, 4, 5)]),
    "roi_pool": (lambda x: ops.RoIPool(2)(x, T(BOXES), T(COUNTS)), [(2, 2, 4, 5)]),
    "psroi_pool": (lambda x: ops.PSRoIPool(2)(x, T(BOXES), T(COUNTS)), [(2, 8, 4, 5)]),
    "deform_conv2d": (
        lambda x, offset, weight, bias, mask: ops.deform_conv2d(x, offset, weight, bias, 2, 1, groups=2, mask=mask),
        [(1, 4, 3, 3), (1, 8, 2, 2), (2, 2, 2, 2), (2,), (1, 4, 2, 2)],
    ),
    "yolo_loss": (yolo_loss, [(1, 7, 2, 2)]),
}


@pytest.mark.parametrize("name", GRADIENTS)
def test_gradient(name):
    function, shapes = GRADIENTS[name]
    arrays, directions = ([RANDOM.normal(size=shape) for shape in shapes] for _ in range(2))
    inputs = [T(array, stop_gradient=False) for array in arrays]
    (function(*inputs) ** 2).sum().backward()
    before, after = (
        (function(*[T(array + step * way) for array, way in zip(arrays, directions)]).numpy() ** 2).sum()
        for step in (-1e-6, 1e-6)
    )
    slope = sum((x.grad.numpy() * way).sum() for x, way in zip(inputs, directions))
    np.testing.assert_allclose(slope, (after - before) / 2e-6, rtol=1e-5)


def test_a_deformable_layer_without_offsets_is_a_convolution():
    layer, x = ops.DeformConv2D(2, 3, 3, padding=1), T(RANDOM.normal(size=(1, 2, 4, 4)).astype("float32"))
    want = paddle.nn.functional.conv2d(x, layer.weight, layer.bias, padding=1)
    np.testing.assert_allclose(layer(x, paddle.zeros([1, 18, 4, 4])).numpy(), want.numpy(), atol=1e-5)


def test_nms_keeps_categories_apart():
    boxes, scores = T(np.float32([[0, 0, 2, 2]] * 3 + [[5, 5, 6, 6]])), T(np.float32([0.5, 0.9, 0.7, 0.1]))
    assert ops.nms(boxes, 0.5, scores, T([0, 0, 1, 1]), [0, 1]).tolist() == [1, 2, 3]
    assert ops.nms(boxes, 0.5, scores, T([0, 0, 1, 1]), [0, 1], top_k=2).tolist() == [1, 2]


def test_counts_must_match_the_boxes():
    with pytest.raises(ValueError, match="do not add up to 3"):
        ops.roi_align(paddle.zeros([2, 1, 4, 4], "float64"), T(BOXES), T(np.int32([2, 2])), 2)


def test_a_jpeg_file_is_decoded_channels_first(tmp_path):
    file = io.BytesIO()
    Image.new("RGB", (5, 3), (200, 10, 10)).save(file, "JPEG")
    (tmp_path / "red.jpg").write_bytes(file.getvalue())
    data = ops.read_file(str(tmp_path / "red.jpg"))
    np.testing.assert_allclose(ops.decode_jpeg(data).numpy()[:, 2, 4], [200, 10, 10], atol=3)
    assert ops.decode_jpeg(data, "gray").shape == [1, 3, 5]
