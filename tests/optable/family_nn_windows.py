"""Convolution, pooling and normalisation."""

import paddle
from optable.cases import Case, floats
from optable.layer_cases import LayerCase, rows

F = paddle.nn.functional
SPACE = {1: (7,), 2: (5, 4), 3: (3, 4, 3)}
FIRST, LAST = {1: "NCL", 2: "NCHW", 3: "NCDHW"}, {1: "NLC", 2: "NHWC", 3: "NDHWC"}
IMAGE = floats(2, 2, 5, 4)


def pool_and_unpool(rank, **options):
    def call(x):
        pooled = getattr(F, f"max_pool{rank}d")(x, 2, return_mask=True)
        return getattr(F, f"max_unpool{rank}d")(*pooled, 2, **options)

    return call


def trained_statistics(x, mean, variance, **options):
    mean, variance = mean.clone(), variance.clone()
    return F.batch_norm(x, mean, variance, paddle.ones([2]), paddle.zeros([2]), momentum=0.7, **options), mean, variance


CASES = []
for rank, space in SPACE.items():
    x, last, window = floats(1, 2, *space), floats(1, *space, 2), (2,) * rank
    formats = [{"data_format": LAST[rank]}] if rank > 1 else []
    uneven = [1, 0] * rank
    geometry = [{}, {"stride": 2, "padding": uneven}, {"dilation": 2, "padding": 1}, {"padding": "same", "stride": 2}]
    CASES += rows(f"conv{rank}d", x, floats(2, 2, *window), floats(2), each=geometry)
    CASES += rows(f"conv{rank}d", last, floats(4, 1, *window), each=[{"groups": 2, "data_format": LAST[rank]}])
    CASES += rows(f"conv{rank}d_transpose", x, floats(2, 1, *window), floats(1), each=geometry)
    growth = [{"output_padding": 1}, {"output_size": [2 * n + 1 for n in space]}, {"output_padding": 2}]
    CASES += rows(f"conv{rank}d_transpose", x, floats(2, 1, *window), stride=2, each=growth)
    CASES += rows(
        f"conv{rank}d_transpose", last, floats(2, 1, *window), each=[{"groups": 2, "data_format": LAST[rank]}]
    )
    pools = [{}, {"stride": 1, "padding": 1}, {"ceil_mode": True}, {"padding": "SAME"}]
    CASES += rows(f"max_pool{rank}d", x, 2, each=[*pools, {"return_mask": True, "padding": 1}])
    CASES += rows(f"avg_pool{rank}d", x, 2, each=[*pools, {"exclusive": False, "padding": 1}])
    CASES += rows(f"avg_pool{rank}d", x, 3, 2, 1, each=[{"exclusive": False, "ceil_mode": True}])
    for name in ("max_pool", "avg_pool", "adaptive_avg_pool"):
        CASES += rows(f"{name}{rank}d", last, 2, each=formats)
    CASES += rows(f"adaptive_avg_pool{rank}d", x, each=[{"output_size": size} for size in (1, 2, 6)])
    CASES += rows(f"adaptive_max_pool{rank}d", x, each=[{"output_size": 1}, {"output_size": 3, "return_mask": True}])
    CASES += [
        Case(f"nn.functional.max_unpool{rank}d-default", pool_and_unpool(rank), x),
        Case(f"nn.functional.max_unpool{rank}d-size", pool_and_unpool(rank, output_size=[1, 2, *space]), x),
        LayerCase("strided", f"Conv{rank}D", 2, 2, 2, 2, 1, groups=2).on(x),
        LayerCase("reflect", f"Conv{rank}D", 2, 1, 2, padding=1, padding_mode="reflect", bias=False).on(x),
        LayerCase("last", f"Conv{rank}D", 2, 1, 2, padding=1, padding_mode="circular", data_format=LAST[rank]).on(last),
        LayerCase("grown", f"Conv{rank}DTranspose", 2, 1, 2, 2, 1, 1).on(x),
        LayerCase("window", f"MaxPool{rank}D", 3, 2, 1).on(x),
        LayerCase("window", f"AvgPool{rank}D", 3, 2, 1, exclusive=False).on(x),
        LayerCase("size", f"AdaptiveAvgPool{rank}D", 2).on(x),
        LayerCase("size", f"AdaptiveMaxPool{rank}D", 2, True).on(x),
        LayerCase(
            "pooled",
            f"MaxUnPool{rank}D",
            2,
            call_=lambda layer, x, n=rank: layer(*getattr(F, f"max_pool{n}d")(x, 2, return_mask=True)),
        ).on(floats(1, 2, *[4] * rank)),
        LayerCase("eval", f"BatchNorm{rank}D", 2).on(x),
        LayerCase("train", f"BatchNorm{rank}D", 2, data_format=LAST[rank], training_=True).on(last),
        LayerCase("wrong-rank", f"BatchNorm{rank}D", 2).on(floats(1, 2, 1, 1, 1, 2)),
        LayerCase("affine", f"InstanceNorm{rank}D", 2).on(x),
    ]
    if rank < 3:
        positive = floats(1, 2, *space, low=0.5)
        CASES += rows(f"lp_pool{rank}d", positive, 3.0, 2, each=[{}, {"stride": 1, "padding": 1}, {"ceil_mode": True}])
        CASES += [LayerCase("norm", f"LPPool{rank}D", 2.0, 2, 2).on(x)]
    if rank > 1:
        large = floats(1, 1, *[n + 3 for n in space])
        each = [{"random_u": 0.3}, {"random_u": 0.8, "return_mask": True}, {"random_u": 0.6, "kernel_size": 2}]
        CASES += rows(f"fractional_max_pool{rank}d", large, [3, 4, 5][:rank] if rank == 2 else 4, each=each)
        CASES += [LayerCase("fixed", f"FractionalMaxPool{rank}D", 3, random_u=0.4).on(large)]

WEIGHT, STATISTICS = floats(2, 2, 3, 2), [floats(2, grad=False), floats(2, low=0.5, grad=False)]
AFFINE = {"weight": floats(2), "bias": floats(2)}
CASES += [
    *rows(
        "conv2d",
        IMAGE,
        WEIGHT,
        each=[{"padding": p} for p in ([1, 2], [[0, 0], [0, 0], [1, 0], [0, 2]], "VALID", "full", [1, 2, 3], -1)],
    ),
    *rows(
        "conv2d",
        IMAGE,
        WEIGHT,
        each=[{"padding": "SAME", "dilation": 2}, {"groups": 2}, {"stride": 0}, {"data_format": "NCL"}],
    ),
    *rows("conv2d", IMAGE, WEIGHT, each=[{"dilation": 4}], instead_=ValueError),
    *rows("conv2d", floats(0, 2, 5, 4), WEIGHT, tag="empty-"),
    *rows(
        "conv2d",
        floats(2, 2, 5, 4, transposed=True, dtype="float64"),
        floats(2, 2, 1, 1, dtype="float64"),
        tag="double-",
    ),
    *rows("conv2d", floats(2, 5, 4), WEIGHT, tag="three-axes-"),
    *rows(
        "conv2d_transpose",
        IMAGE,
        WEIGHT,
        each=[{"padding": "SAME"}, {"padding": "SAME", "stride": 3}, {"output_size": [3, 3]}],
    ),
    *rows(
        "max_pool2d",
        IMAGE,
        each=[{"kernel_size": [6, 2]}, {"kernel_size": 0}, {"kernel_size": 2, "padding": [1, 0, 0, 1]}],
    ),
    *rows("max_pool2d", IMAGE, 5, 2, 2, tag="wide-", return_mask=True),
    *rows("avg_pool2d", IMAGE, 4, 1, "SAME", tag="uneven-", exclusive=False),
    *rows("max_pool2d", IMAGE, [8, 2], 3, tag="overhanging-", ceil_mode=True),
    *rows("max_pool2d", IMAGE, 6, each=[{"stride": 1}], instead_=ValueError),
    *rows("max_pool2d", floats(0, 2, 4, 4), 2, tag="empty-"),
    *rows("avg_pool2d", IMAGE, each=[{"kernel_size": [2, 5]}, {"kernel_size": 2, "divisor_override": 3}]),
    *rows("avg_pool2d", IMAGE, 3, each=[{"padding": 1}, {"ceil_mode": True}], tag="divided-", divisor_override=2),
    *rows("avg_pool2d", IMAGE, 3, padding=1, tag="divided-inclusive-", divisor_override=2, exclusive=False),
    *rows("avg_pool2d", IMAGE, 2, each=[{"padding": "VALID", "ceil_mode": True}]),
    *rows("adaptive_avg_pool2d", IMAGE, each=[{"output_size": size} for size in ([None, 2], [1, 3], [5, 4])]),
    *rows("adaptive_max_pool2d", IMAGE, each=[{"output_size": [None, 2]}]),
    *rows("batch_norm", IMAGE, *STATISTICS, each=[{}, {"training": True}, {"epsilon": 0.5}], **AFFINE),
    *rows("batch_norm", floats(3, 2), *STATISTICS, tag="rows-", each=[{}, {"training": True}]),
    Case("nn.functional.batch_norm-updates", trained_statistics, IMAGE, *STATISTICS, training=True),
    Case(
        "nn.functional.batch_norm-frozen", trained_statistics, IMAGE, *STATISTICS, training=True, use_global_stats=True
    ),
    Case(
        "nn.functional.batch_norm-thawed",
        trained_statistics,
        IMAGE,
        *STATISTICS,
        use_global_stats=False,
        gradients_=False,
    ),
    *rows("layer_norm", IMAGE, each=[{"normalized_shape": shape} for shape in (4, [5, 4], [5])]),
    *rows("layer_norm", floats(3, 2, transposed=True), [2], each=[{"epsilon": 0.001}], **AFFINE),
    *rows(
        "group_norm",
        floats(2, 4, 3),
        each=[{"num_groups": 2, "data_format": "NCL", "gradients_": False}, {"num_groups": 3}],
    ),
    *rows("group_norm", floats(2, 3, 2, 2), each=[{"num_groups": n, "data_format": "NHWC"} for n in (1, 2)], **AFFINE),
    *rows("instance_norm", IMAGE, each=[{}, {"eps": 0.5, **AFFINE}]),
    *rows(
        "local_response_norm", floats(1, 5, 2, 3), each=[{"size": 3}, {"size": 2, "alpha": 0.5, "beta": 2.0, "k": 3.0}]
    ),
    *rows("local_response_norm", floats(1, 2, 5), each=[{"size": 4, "alpha": 1.0, "data_format": "NLC"}]),
    *rows(
        "rms_norm",
        floats(3, 2),
        [2],
        floats(2),
        instead_=lambda x, _, w: (x * (r := ((x * x).mean(1) + 1e-5) ** -0.5)[:, None] * w, r),
    ),
    LayerCase("sized", "Conv2DTranspose", 2, 1, 2, 2).on(IMAGE, output_size=[11, 8]),
    LayerCase("bad-groups", "Conv2D", 3, 2, 1, groups=2).on(IMAGE),
    LayerCase("act", "BatchNorm", 2, "relu", training_=True).on(IMAGE),
    LayerCase("global", "BatchNorm", 2, use_global_stats=True, training_=True).on(IMAGE),
    LayerCase("eval", "BatchNorm", 2, act="hard_swish", is_test=True).on(IMAGE),
    LayerCase("is-test", "BatchNorm", 2, is_test=True, training_=True).on(IMAGE),
    LayerCase("bare", "BatchNorm2D", 2, weight_attr=False, bias_attr=False, training_=True).on(IMAGE),
    LayerCase(
        "converted",
        "SyncBatchNorm.convert_sync_batchnorm",
        call_=lambda layer, x: x,
        build_=lambda: paddle.nn.SyncBatchNorm.convert_sync_batchnorm(
            paddle.nn.Sequential(paddle.nn.BatchNorm2D(2, 0.5))
        ),
    ).on(IMAGE),
    LayerCase("two-axes", "LayerNorm", [5, 4]).on(IMAGE),
    LayerCase("bare", "LayerNorm", 4, elementwise_affine=False).on(IMAGE),
    LayerCase("affine", "GroupNorm", 1, 2).on(IMAGE),
    LayerCase("bare", "GroupNorm", 2, 2, affine=False).on(IMAGE, gradients_=False),
    LayerCase("bare", "InstanceNorm2D", 2, weight_attr=False, bias_attr=False).on(IMAGE),
    LayerCase("size", "LocalResponseNorm", 2, 0.5).on(IMAGE),
    LayerCase("iterated", "SpectralNorm", [2, 2, 5, 4], 1, 2).on(IMAGE, gradients_=False),
]
