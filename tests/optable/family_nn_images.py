"""Resizing, padding, sampling and rearranging images."""

from optable.cases import floats, given, ints
from optable.layer_cases import WHOLE, LayerCase, rows

LINE, IMAGE, VOLUME = floats(1, 2, 5), floats(1, 2, 3, 4), floats(1, 1, 2, 3, 3)
BY_RANK = {1: LINE, 2: IMAGE, 3: VOLUME}

CASES = []
for mode, rank in [("nearest", 2), ("nearest", 3), ("linear", 1), ("bilinear", 2), ("bicubic", 2), ("trilinear", 3)]:
    each = [{"size": [5, 2, 4][:rank]}, {"scale_factor": 1.7}, {"size": [1] * rank, "gradients_": rank == 2}]
    if mode != "nearest":
        each += [{"size": [4, 7, 1][:rank], "align_corners": True}, {"scale_factor": 1.5, "align_mode": 1}]
    CASES += rows("interpolate", BY_RANK[rank], mode=mode, tag=f"{mode}-{rank}-", each=each)
CASES += rows("interpolate", floats(1, 1, 17, 1), mode="nearest", tag="near-tie-", each=[{"scale_factor": 1.7}])
for rank, x in BY_RANK.items():
    pads = [1, 2, 0, 1, 1, 0][: 2 * rank]
    CASES += rows("interpolate", x, [2] * rank, mode="area", tag=f"area-{rank}-")
    CASES += rows(
        "pad",
        x,
        pads,
        tag=f"{rank}-",
        each=[{"value": 1.5}, *[{"mode": m} for m in ("reflect", "replicate", "circular")]],
    )
    CASES += [
        LayerCase("value", f"Pad{rank}D", pads, value=2.0).on(x),
        LayerCase("value", f"ConstantPad{rank}D", 1, 2.0).on(x),
    ]
    CASES += [
        LayerCase("pads", f"{kind}Pad{rank}D", pads).on(x) for kind in ("Zero", "Reflection", "Replication", "Circular")
    ]
for x, grid in [(IMAGE, floats(1, 3, 3, 2)), (VOLUME, floats(1, 2, 2, 2, 3, low=-1.5, high=1.5))]:
    each = [
        {"padding_mode": padding, "align_corners": align}
        for padding in ("zeros", "border", "reflection")
        for align in (True, False)
    ]
    CASES += rows("grid_sample", x, grid, tag=f"{2 + (x is VOLUME)}-", each=[*each, {"mode": "nearest"}])

CASES += [
    *rows(
        "interpolate",
        IMAGE,
        each=[{}, {"size": [2, 2], "scale_factor": 2}, {"size": [2]}, {"size": [2, 2], "mode": "linear"}],
    ),
    *rows(
        "interpolate",
        IMAGE,
        each=[
            {"scale_factor": [2, 0.5]},
            {"scale_factor": 1.7, "recompute_scale_factor": True},
            {"scale_factor": 0.1, **WHOLE},
        ],
    ),
    *rows("interpolate", IMAGE, each=[{"size": given([4, 3], "int32")}, {"scale_factor": 2, "align_corners": True}]),
    *rows("interpolate", IMAGE, tag="mixed-", size=[given([4], "int32"), 3], mode="bilinear", data_format="NHWC"),
    *rows("interpolate", ints(1, 1, 2, 2), tag="ints-", scale_factor=2),
    *rows("interpolate", floats(0, 1, 2, 2), tag="empty-", scale_factor=2, gradients_=False),
    *rows(
        "interpolate", floats(1, 1, 7, 4), antialias=True, size=[3, 6], each=[{"mode": "bilinear"}, {"mode": "bicubic"}]
    ),
    *rows(
        "interpolate",
        floats(1, 1, 7, 4),
        antialias=True,
        mode="bilinear",
        tag="smooth-",
        each=[{"size": [1, 1]}, {"scale_factor": 0.6}],
    ),
    *rows("interpolate", IMAGE, tag="same-size-", scale_factor=1.1, mode="bilinear"),
    *rows("upsample", IMAGE, each=[{"scale_factor": 2, "mode": "bilinear"}]),
    *rows(
        "pad",
        IMAGE,
        each=[
            {"pad": pads}
            for pads in (
                [1, 0],
                [1, 0, 0, 1, 1, 0],
                [0, 1, 0, 0, 1, 0, 0, 2],
                [-1, 1, 1, -1],
                given([1, 0, 0, 1], "int32"),
            )
        ],
    ),
    *rows("pad", floats(2, 3), [1, 0, 0, 2], each=[{"pad_from_left_axis": False}, {"mode": "wrap"}]),
    *rows("pad", IMAGE, [1, 0, 0, 1], data_format="NHWC", tag="last-", each=[{}, {"mode": "reflect"}]),
    *rows("pad", LINE, [6, 0], tag="long-", each=[{"mode": "reflect"}, {"mode": "circular"}]),
    *rows("pad", ints(2, 2), [1, 0, 0, 1], tag="ints-", value=7),
    *rows("zeropad2d", IMAGE, [1, 0, 2, 1], each=[{}, {"data_format": "NHWC"}]),
    *rows(
        "unfold",
        IMAGE,
        2,
        each=[
            {},
            {"strides": 2, "paddings": [1, 0]},
            {"paddings": [1, 0, 0, 2], "dilations": [1, 2]},
            {"dilations": 4},
        ],
    ),
    *rows("fold", floats(1, 8, 6), [3, 4], 2, each=[{}, {"strides": 2, "paddings": 1}, {"dilations": 2}]),
    *rows(
        "pixel_shuffle",
        floats(1, 4, 2, 8),
        each=[{"upscale_factor": 2}, {"upscale_factor": 2, "data_format": "NHWC"}, {"upscale_factor": 3}],
    ),
    *rows(
        "pixel_unshuffle",
        floats(1, 2, 4, 2),
        each=[{"downscale_factor": 2}, {"downscale_factor": 2, "data_format": "NHWC"}, {"downscale_factor": 3}],
    ),
    *rows(
        "channel_shuffle", floats(1, 6, 1, 4), each=[{"groups": 3}, {"groups": 2, "data_format": "NHWC"}, {"groups": 4}]
    ),
    *rows("temporal_shift", floats(4, 5, 1, 4), 2, each=[{}, {"shift_ratio": 0.4}, {"data_format": "NHWC"}]),
    *rows(
        "grid_sample",
        IMAGE,
        given([[[[-2 / 3, 0.5], [0, -0.5], [2 / 3, 0]]]]),
        tag="ties-",
        each=[{"mode": "nearest"}, {"mode": "cubic", **WHOLE}],
    ),
    *rows("affine_grid", floats(2, 2, 3), [2, 1, 2, 3], each=[{}, {"align_corners": False}]),
    *rows("affine_grid", floats(1, 3, 4), given([1, 1, 2, 3, 2], "int32"), tag="volume-"),
    LayerCase("size", "Upsample", [4, 3], mode="bicubic").on(IMAGE),
    LayerCase("factor", "Upsample", scale_factor=2).on(IMAGE),
    LayerCase("factor", "UpsamplingNearest2D", scale_factor=2).on(IMAGE),
    LayerCase("size", "UpsamplingBilinear2D", [4, 3]).on(IMAGE),
    LayerCase("window", "Unfold", 2, 1, 1, 2).on(IMAGE),
    LayerCase("window", "Fold", [3, 4], 2).on(floats(1, 8, 6)),
    LayerCase("factor", "PixelShuffle", 2).on(floats(1, 4, 1, 2)),
    LayerCase("factor", "PixelUnshuffle", 2).on(floats(1, 1, 2, 4)),
    LayerCase("groups", "ChannelShuffle", 2).on(floats(1, 4, 1, 2)),
]
