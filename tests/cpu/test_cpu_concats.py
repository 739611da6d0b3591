"""Kernels write the parts of a concat in place, and read slices of channels where they lie."""

import numpy as np
import pytest
from cpu_harness import channels_last, check, floats

from oarlock import ops
from oarlock.ops.resize import resize


def geometry(pad, groups=1):
    return {"strides": (1, 1), "pads": ((pad, pad),) * 2, "dilations": (1, 1), "groups": groups}


def layer(rng, kind, x, width):
    """Something of the size of `x`, with `width` channels if its kind can change them."""
    channels = x.dims[1]
    if kind in ("pointwise", "window"):
        side = 1 if kind == "pointwise" else 3
        weight, bias = floats(rng, width, channels, side, side) / channels, floats(rng, width)
        return ops.relu(ops.conv(x, ops.constant(weight), ops.constant(bias), **geometry(side // 2)))
    if kind == "depthwise":
        return ops.conv(x, ops.constant(floats(rng, channels, 1, 3, 3)), **geometry(1, channels)) + x
    if kind == "pool":
        return ops.max_pool(x, window=(3, 3), strides=(1, 1), pads=((1, 1), (1, 1)), dilations=(1, 1))
    if kind == "resize":
        options = {"factors": (None, None), "mode": "linear", "align": "centres", "antialias": False}
        return resize(ops.narrow(x, 2, 0, (x.dims[2] + 1) // 2), size=x.dims[2:], **options)
    half = ops.narrow(x, 1, channels // 2, channels - channels // 2)
    return half * 2.0 if kind == "scale" else half


KINDS = ["pointwise", "window", "depthwise", "pool", "resize", "scale", "slice"]


@pytest.mark.parametrize("kind", KINDS[:-1])
def test_no_step_is_left_for_the_concat(kind):
    def block(x):
        rng = np.random.default_rng(0)
        first = layer(rng, "pointwise", x, 72)  # half of it is still two of the widest vectors
        second = layer(rng, kind, first, 35)
        return ops.concat([ops.concat([first, second], 1), layer(rng, "pointwise", second, 7)], 1)

    launch = check(block, channels_last(floats(np.random.default_rng(1), 2, 12, 13, 17)), tolerance=1e-4)
    copies = [step.label for step in launch.steps if step.label.startswith(("concat", "copy"))]
    assert len(copies) == (kind == "resize")  # of its input's rows


@pytest.mark.parametrize("seed", range(12))
def test_random_branches(seed):
    def network(x):
        rng, made = np.random.default_rng(seed), [x]
        for _ in range(9):
            chosen = [made[at] for at in rng.integers(max(len(made) - 4, 0), len(made), rng.integers(2, 4))]
            is_concat = rng.random() < 0.35 and sum(each.dims[1] for each in chosen) < 150
            made.append(
                ops.concat(chosen, 1) if is_concat else layer(rng, rng.choice(KINDS), chosen[0], rng.choice([3, 32]))
            )
        return [ops.concat(made[-3:], 1), made[rng.integers(1, len(made))] + 0.0, ops.narrow(made[-1], 1, 0, 1)]

    rng = np.random.default_rng(seed)
    x = floats(rng, *[(1, 16, 1, 1), (2, 20, 5, 6), (1, 32, 1, 9)][seed % 3])
    check(network, channels_last(x) if seed % 4 else x, tolerance=1e-4, sides=("end", None))


def test_an_activation_is_fused_across_views():
    def block(x):
        image = ops.conv(x, ops.constant(floats(np.random.default_rng(0), 80, 1, 3, 3)), **geometry(1, 80))
        return ops.gelu(ops.transpose(ops.reshape(image, (2, 80, 35)), (0, 2, 1)), approximate=False)

    (step,) = check(block, channels_last(floats(np.random.default_rng(1), 2, 80, 5, 7))).steps
    assert "gelu" in step.label


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_a_pointwise_layer_runs_before_its_upsampling(mode):
    def head(fine, coarse):
        options = {"factors": (None, None), "mode": mode, "align": "centres", "antialias": False}
        parts = [resize(coarse, size=fine.dims[2:], **options), fine]
        return layer(np.random.default_rng(0), "pointwise", ops.concat(parts, 1), 24)

    rng = np.random.default_rng(1)
    launch = check(head, channels_last(floats(rng, 2, 9, 7, 10)), channels_last(floats(rng, 2, 40, 3, 4)))
    assert [step.label.split(" +")[0] for step in launch.steps if "conv" in step.label] == [
        "conv 1x1 2x3x4 40>24",
        "conv 1x1 2x7x10 9>24",
    ]


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_an_upsampled_result_is_made_row_major(level, mode):
    def head(x, weight):
        scores = ops.conv(x, weight, strides=(1, 1), pads=((0, 0), (0, 0)), dilations=(1, 1), groups=1)
        return resize(scores, size=(29, 35), factors=(None, None), mode=mode, align="corners", antialias=False)

    rng = np.random.default_rng(0)
    arrays = floats(rng, 2, 6, 7, 5), floats(rng, 19, 6, 1, 1)
    assert check(head, *arrays)(*arrays)[0].flags.c_contiguous


@pytest.mark.parametrize("batch", [1, 3])
def test_a_squeeze_reads_the_narrow_side_of_its_layer(batch):
    def block(x, weight, bias):
        wide = ops.conv(x, weight, bias, **geometry(0))
        return wide * ops.sigmoid(ops.reduce_mean(wide, (2, 3), True))

    rng = np.random.default_rng(0)
    arrays = channels_last(floats(rng, batch, 12, 19, 21)), floats(rng, 40, 12, 1, 1), floats(rng, 40)
    labels = [step.label for step in check(block, *arrays).steps]
    assert f"conv 1x1 {batch}x1x1 12>40 +sigmoid" in labels
    assert batch > 1 or labels[-1] == "conv 1x1 1x19x21 12>40 +multiply"
