"""Activations, dropout where it is certain, linear maps, embeddings and distances."""

import numpy as np

import paddle
from optable.cases import Case, floats, given, ints
from optable.layer_cases import WHOLE, LayerCase, label_of, rows

ACTIVATIONS = {
    ("celu", "CELU"): {"alpha": 0.7},
    ("elu", "ELU"): {"alpha": 0.3},
    ("gelu", "GELU"): {"approximate": True},
    ("glu", "GLU"): {"axis": 0},
    ("hardshrink", "Hardshrink"): {"threshold": 1.5},
    ("hardsigmoid", "Hardsigmoid"): {},
    ("hardswish", "Hardswish"): {},
    ("hardtanh", "Hardtanh"): {"min": -0.5, "max": 2.5},
    ("leaky_relu", "LeakyReLU"): {"negative_slope": 1.5},
    ("log_sigmoid", "LogSigmoid"): {},
    ("log_softmax", "LogSoftmax"): {"axis": 0},
    ("mish", "Mish"): {},
    ("relu", "ReLU"): {},
    ("relu6", "ReLU6"): {},
    ("selu", "SELU"): {"scale": 1.5, "alpha": 0.5},
    ("sigmoid", "Sigmoid"): {},
    ("silu", "Silu"): {},
    ("softmax", "Softmax"): {"axis": 0},
    ("softplus", "Softplus"): {"beta": 2.0, "threshold": 3.0},
    ("softshrink", "Softshrink"): {"threshold": 1.5},
    ("softsign", "Softsign"): {},
    ("swish", "Swish"): {},
    ("tanh", "Tanh"): {},
    ("tanhshrink", "Tanhshrink"): {},
    ("thresholded_relu", "ThresholdedReLU"): {"threshold": 0.5, "value": -2.0},
}
WIDE, IMAGE, ROWS = floats(2, 6, low=-7, high=7, transposed=True), floats(2, 4, 2, 3), floats(3, 4)
IDS = given([[0, 3, 3], [4, 1, 3]], "int64")

CASES = []
for (function, layer), options in ACTIVATIONS.items():
    CASES += rows(function, WIDE)
    CASES += rows(function, floats(0, 2), tag="empty-", gradients_=False)
    CASES += rows(function, floats(dtype="float64") if function != "glu" else floats(2), tag="scalar-")
    CASES += [LayerCase(label_of(options), layer, **options).on(WIDE)]
for function in ("elu_", "hardtanh_", "leaky_relu_", "relu_", "softmax_", "tanh_", "thresholded_relu_", "logsigmoid"):
    CASES += rows(function, ROWS)
for function in ("hardtanh", "relu6", "hardswish", "relu", "elu", "leaky_relu"):
    CASES += rows(function, given([-3, -1, 0, 1, 3, 6]), tag="kinks-", **WHOLE)

CASES += [
    *rows("hardsigmoid", WIDE, each=[{"slope": 0.2, "offset": 0.3}], tag="own-"),
    *rows("gelu", ROWS, each=[{"approximate": "tanh"}, {"approximate": "none"}]),
    *rows("relu", [1.0], tag="list-"),
    *rows("relu", given([-1, np.nan, 2]), tag="nan-", instead_=lambda x: np.maximum(x, 0)),
    *rows("celu", ROWS, each=[{"alpha": 0}, {"alpha": -1.5}]),
    *rows("selu", ROWS, each=[{"scale": 0.5}]),
    *rows("softshrink", ROWS, each=[{"threshold": -1.0}]),
    *rows("softmax", IMAGE, each=[{"dim": 1}, {"axis": 4}, {"dtype": "float64"}]),
    *rows("log_softmax", IMAGE, each=[{"axis": -3, "dtype": "float64"}]),
    *rows("prelu", IMAGE, floats(4)),
    *rows("prelu", IMAGE, floats(1), tag="shared-"),
    *rows("prelu", IMAGE, floats(3), each=[{"data_format": "NHWC"}, {"data_format": "NCHW"}]),
    *rows("rrelu", ROWS, each=[{"training": False}, {"lower": 0.25, "upper": 0.25}, {"lower": 0.5, "upper": 0.25}]),
    *rows("maxout", IMAGE, each=[{"groups": 2}, {"groups": 3, "axis": -1}, {"groups": 3}]),
    *rows("swiglu", ROWS, each=[{}, {"y": ROWS}]),
    *rows("gumbel_softmax", given([[0, 90, 0], [90, 0, 0]]), each=[{"hard": True}, {"axis": 1, "temperature": 0.5}]),
    *rows("dropout", ROWS, each=[{"p": 0}, {"p": 1.0}, {"training": False}, {"p": 1.5}, {"mode": "other"}]),
    *rows("dropout", ROWS, each=[{"p": 0.25, "training": False, "mode": "downscale_in_infer"}, {"p": 1.0, "axis": 1}]),
    *rows("dropout1d", ROWS, each=[{"p": 1.0}, {"training": False}]),
    *rows("dropout2d", IMAGE, each=[{"p": 1.0}, {"training": False, "data_format": "NHWC"}]),
    *rows("dropout3d", floats(1, 2, 1, 2, 2), each=[{"p": 1.0}, {"training": False}]),
    *rows("dropout3d", IMAGE, tag="too-few-axes-"),
    *rows("alpha_dropout", ROWS, each=[{"p": 0.0}, {"p": 1.0}, {"training": False}]),
    *rows("feature_alpha_dropout", IMAGE, each=[{"p": 0.0}, {"training": False}]),
    *rows("linear", ROWS, floats(4, 2), each=[{}, {"bias": floats(2)}]),
    *rows("linear", floats(4), floats(4, 2), floats(2), tag="vector-"),
    *rows("linear", floats(2, 3, 4, transposed=True), floats(4, 2), floats(2), tag="batched-"),
    *rows("linear", floats(0, 4), floats(4, 2), floats(2), tag="empty-"),
    *rows("linear", ROWS, floats(3, 2), floats(2), tag="misfit-"),
    *rows("bilinear", ROWS, floats(3, 2), floats(5, 4, 2), each=[{}, {"bias": floats(1, 5)}]),
    *rows(
        "embedding",
        IDS,
        floats(5, 2),
        each=[{}, {"padding_idx": -2}, {"padding_idx": 5}, {"scale_grad_by_freq": True, **WHOLE}],
    ),
    *rows("embedding", IDS, floats(4, 2), tag="outside-"),
    *rows("embedding", ints(0, dtype="int32"), floats(4, 2), tag="empty-"),
    *rows("embedding", IDS, floats(5, 2, grad=False), each=[{"max_norm": 1.0, "norm_type": 1.0}]),
    *rows("embedding_renorm_", given([0, 2], "int64"), floats(3, 2, grad=False), 0.5),
    *rows("one_hot", IDS, each=[{}, {"num_classes": 6}, {"num_classes": 4}]),
    *rows(
        "sequence_mask",
        IDS,
        each=[{}, {"maxlen": 2, "dtype": "float32"}, {"maxlen": given(5, "int64"), "dtype": "bool"}],
    ),
    *rows("gather_tree", ints(4, 2, 3, high=9), ints(4, 2, 3, high=3)),
    *rows("label_smooth", ROWS, each=[{}, {"prior_dist": floats(1, 4, grad=False), "epsilon": 0.3}, {"epsilon": 2.0}]),
    *rows("normalize", IMAGE, each=[{}, {"p": 1, "axis": -1}, {"p": 3, "axis": 0}, {"p": np.inf}, {"epsilon": 3.0}]),
    *rows("normalize", given([[3e30, 4e30]]), tag="huge-", instead_=lambda x: x / np.float32(5e30)),
    *rows("cosine_similarity", ROWS, floats(1, 4), each=[{}, {"axis": 0}, {"eps": 5.0}]),
    *rows("pairwise_distance", ROWS, ROWS, each=[{}, {"p": 1.0, "keepdim": True}, {"p": -np.inf, "epsilon": 0.5}]),
    LayerCase("slopes", "PReLU", 4, 0.1).on(IMAGE),
    LayerCase("eval", "RReLU").on(ROWS),
    LayerCase("groups", "Maxout", 2).on(IMAGE),
    LayerCase("image", "Softmax2D").on(IMAGE),
    LayerCase("plain", "Identity", 3, unused=4).on(ROWS),
    LayerCase("bias", "Linear", 4, 2).on(ROWS),
    LayerCase("no-bias", "Linear", 4, 2, bias_attr=False, name="named").on(ROWS),
    LayerCase("bias", "Bilinear", 4, 2, 3).on(ROWS, floats(3, 2)),
    LayerCase("padded", "Embedding", 5, 2, 3).on(IDS),
    LayerCase("no-rows", "Embedding", 0, 2).on(IDS),
    LayerCase("eval", "Dropout", 0.25, mode="downscale_in_infer").on(ROWS),
    LayerCase("all", "Dropout", 1.0, training_=True).on(ROWS),
    LayerCase("all", "Dropout2D", 1.0, training_=True).on(IMAGE),
    LayerCase("eval", "Dropout3D").on(floats(1, 2, 1, 2, 2)),
    LayerCase("eval", "AlphaDropout").on(ROWS),
    LayerCase("eval", "FeatureAlphaDropout").on(IMAGE),
    LayerCase("default", "Flatten").on(IMAGE),
    LayerCase("middle", "Flatten", 0, -2).on(IMAGE),
    LayerCase("inferred", "Unflatten", 1, [2, -1]).on(IMAGE),
    LayerCase("axis", "CosineSimilarity", 0).on(ROWS, ROWS),
    LayerCase("p", "PairwiseDistance", 3.0).on(ROWS, ROWS),
    Case("nn.functional.silu-in-place", lambda x: paddle.nn.functional.silu(x * 1, True), floats(3, grad=False)),
]
