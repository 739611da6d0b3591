"""Inputs that are not real floats keep their values, or are refused."""

import numpy as np
import pytest

import paddle
from paddle.nn import functional as F


@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
@pytest.mark.parametrize(("dtype", "levels"), [("uint8", range(256)), ("int64", [-(2**40) - 1, 2**24 + 1, 7])])
def test_resizing_keeps_a_flat_image_of_integers(mode, dtype, levels):
    levels = np.array(levels, dtype).reshape(1, -1, 1, 1)
    resized = F.interpolate(paddle.to_tensor(np.tile(levels, (7, 5))), size=(11, 13), mode=mode)
    np.testing.assert_array_equal(resized.numpy(), np.tile(levels, (11, 13)), strict=True)


def test_a_cubic_overshoot_stops_at_the_ends_of_the_type():
    row = paddle.to_tensor([[[[0, 255, 255, 0, 3]]]], "uint8")
    exact = F.interpolate(row.astype("float64"), size=(1, 11), mode="bicubic").numpy()
    assert exact.min() < -1 and exact.max() > 256
    found = F.interpolate(row, size=(1, 11), mode="bicubic").numpy()
    np.testing.assert_array_equal(found, exact.clip(0, 255).astype("uint8"))


def test_antialiased_integers_are_rounded_to_the_nearest():
    image = paddle.to_tensor(np.random.default_rng(0).integers(0, 256, (1, 1, 7, 4)).astype("uint8"))
    found = F.interpolate(image, scale_factor=0.6, mode="bicubic", antialias=True)
    recorded = [133.47, 68.64, 97.91, 159.56, 145.45, 189.53, 144.4, 136.34]  # from Paddle, in float64
    np.testing.assert_array_equal(found.flatten().numpy(), np.rint(recorded))


@pytest.mark.parametrize(
    "call",
    [
        lambda z: F.interpolate(z, size=(3, 3), mode="bilinear"),
        lambda z: F.scaled_dot_product_attention(*[paddle.ones([1, 2, 1, 4])] * 3, attn_mask=z),
        lambda z: paddle.nn.MultiHeadAttention(4, 1)(paddle.ones([1, 2, 4]), attn_mask=z),
        lambda z: paddle.arange(z[0, 0, 0, 0], 5),
    ],
)
def test_an_imaginary_part_is_never_dropped(call):
    with pytest.raises((TypeError, ValueError), match=r"complex64|must be real"):
        call(paddle.to_tensor(np.full((1, 1, 2, 2), 1 + 2j, "complex64")))
