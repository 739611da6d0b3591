"""Losses."""

import numpy as np

from optable.cases import floats, given, ints
from optable.layer_cases import LayerCase, label_of, rows

X, Y = floats(3, 4), floats(3, 4, transposed=True)
PROBABILITIES, SOFT = floats(3, 4, low=0.05, high=0.95), floats(3, 4, low=0, high=1, grad=False)
SOFT_ROWS = given(lambda rng: rng.dirichlet(np.ones(4), 3), grad=False)
LABELS, COLUMN, SIGNS = (
    given([2, 0, 3], "int64"),
    given([[2], [0], [3]], "int64"),
    given([[1, -1, -1, 1]] * 3, grad=False),
)
VARIANCES = floats(3, 4, low=0.1, grad=False)
WEIGHT = floats(4, low=0.5, grad=False)
CTC = (
    floats(6, 3, 4),
    given([[1, 1, 2], [3, 2, 0], [2, 2, 2]], "int32"),
    given([6, 4, 4], "int64"),
    given([3, 2, 3], "int64"),
)
RNNT = floats(2, 3, 3, 4, high=-0.5), given([[1, 3], [2, 1]], "int32"), given([3, 2], "int32"), given([2, 1], "int32")

# The function, its layer, their inputs, and options away from the defaults, of which the layer gets the first.
LOSSES = [
    (
        "cross_entropy",
        "CrossEntropyLoss",
        (X, LABELS),
        [{"ignore_index": 0}, {"weight": WEIGHT}, {"label_smoothing": 0.2}],
    ),
    ("nll_loss", "NLLLoss", (X, LABELS), [{"ignore_index": 0}, {"weight": WEIGHT, "ignore_index": 2}]),
    ("mse_loss", "MSELoss", (X, Y), [{"reduction": "sum"}]),
    ("l1_loss", "L1Loss", (X, Y), [{"reduction": "sum"}]),
    ("smooth_l1_loss", "SmoothL1Loss", (X, Y), [{"delta": 0.5}, {"delta": 2.0, "is_huber": False}]),
    ("binary_cross_entropy", "BCELoss", (PROBABILITIES, SOFT), [{"reduction": "sum"}, {"weight": WEIGHT}]),
    ("binary_cross_entropy_with_logits", "BCEWithLogitsLoss", (X, SOFT), [{"reduction": "sum"}, {"weight": WEIGHT}]),
    ("kl_div", "KLDivLoss", (X, PROBABILITIES), [{"reduction": "batchmean"}, {"log_target": True}]),
    ("ctc_loss", "CTCLoss", CTC, [{"zero_infinity": True}, {"reduction": "sum", "norm_by_times": True}]),
    ("rnnt_loss", "RNNTLoss", RNNT, [{"fastemit_lambda": 0.0}, {"fastemit_lambda": 0.3, "reduction": "sum"}]),
    ("cosine_embedding_loss", "CosineEmbeddingLoss", (X, Y, given([1, -1, -1], "int64")), [{"margin": -0.5}]),
    ("gaussian_nll_loss", "GaussianNLLLoss", (X, Y, VARIANCES), [{"full": True, "epsilon": 0.5}]),
    (
        "poisson_nll_loss",
        "PoissonNLLLoss",
        (PROBABILITIES, floats(3, 4, low=0, high=4, grad=False)),
        [{"full": True}, {"log_input": False, "epsilon": 0.1}],
    ),
    ("hinge_embedding_loss", "HingeEmbeddingLoss", (X, SIGNS), [{"margin": 0.3}]),
    ("margin_ranking_loss", "MarginRankingLoss", (X, Y, SIGNS), [{"margin": 0.5}]),
    (
        "multi_label_margin_loss",
        "MultiLabelMarginLoss",
        (X, given([[3, 0, -1, 1], [1, -1, -1, -1], [0, 1, 2, 3]], "int64")),
        [{"reduction": "sum"}],
    ),
    ("multi_label_soft_margin_loss", "MultiLabelSoftMarginLoss", (X, SOFT), [{"reduction": "sum"}, {"weight": WEIGHT}]),
    ("multi_margin_loss", "MultiMarginLoss", (X, LABELS), [{"p": 2, "margin": 0.5}, {"weight": WEIGHT}]),
    ("soft_margin_loss", "SoftMarginLoss", (X, SIGNS), [{"reduction": "sum"}]),
    ("triplet_margin_loss", "TripletMarginLoss", (X, Y, X), [{"margin": 2.0, "p": 1.0, "swap": True}]),
    (
        "triplet_margin_with_distance_loss",
        "TripletMarginWithDistanceLoss",
        (X, Y, X),
        [{"swap": True}, {"distance_function": lambda x, y: (x - y).abs().sum(1)}],
    ),
    ("sigmoid_focal_loss", None, (X, SOFT), [{"alpha": 0.6, "gamma": 1.5, "normalizer": given([3.0], grad=False)}]),
]

CASES = []
for function, layer, inputs, options in LOSSES:
    CASES += rows(function, *inputs, each=[{}, {"reduction": "none"}, *options])
    CASES += rows(function, *inputs, each=[{"reduction": "median"}], instead_=ValueError)
    CASES += [LayerCase(label_of(options[0]), layer, **options[0]).on(*inputs)] if layer else []


def arc_face(cosines, label):
    own = np.arange(4) == label[:, None]
    scores = np.where(own, np.cos(np.arccos(cosines) + 0.5), cosines).astype("float64") * 64
    return np.float32((np.log(np.exp(scores).sum(1)) - scores[own]).mean())


NONE = {"reduction": "none"}
MAPS, MAP_LABELS = floats(2, 4, 3), given([[0, 3, 1], [1, 2, 0]], "int64")
TREE = X, COLUMN, 4, floats(3, 4)
CASES += [
    *rows("cross_entropy", X, COLUMN, tag="column-", each=[{}, NONE, {"weight": WEIGHT, "ignore_index": 3, **NONE}]),
    *rows(
        "cross_entropy", X, LABELS, each=[{"label_smoothing": 0.1, **NONE}, {"label_smoothing": 0.1, "weight": WEIGHT}]
    ),
    *rows("cross_entropy", X, given([2, -100, 3], "int64"), tag="ignored-", each=[{}, {"weight": WEIGHT}]),
    *rows("cross_entropy", X, given([2, -1, 3], "int64"), tag="negative-", ignore_index=-1),
    *rows("nll_loss", X, given([2, -100, 3], "int64"), tag="ignored-"),
    *rows("hsigmoid_loss", X, COLUMN, 5, floats(4, 4), tag="uneven-"),
    *rows("cross_entropy", X, given([2, 1, 3], grad=False), tag="float-labels-", gradients_=False),
    *rows("cross_entropy", X, given([1, 1, 1], "int32"), tag="all-ignored-", ignore_index=1),
    *rows("cross_entropy", X, given([2, 4, 3], "int64"), tag="outside-"),
    *rows("cross_entropy", X, given([2, 3], "int64"), tag="too-few-"),
    *rows("cross_entropy", floats(4), given(1, "int64"), tag="vector-"),
    *rows(
        "cross_entropy",
        X,
        SOFT_ROWS,
        soft_label=True,
        tag="soft-",
        each=[{}, NONE, {"weight": WEIGHT}, {"label_smoothing": 0.2}, {"ignore_index": 1}],
    ),
    *rows("cross_entropy", X, SOFT_ROWS, tag="soft-unsaid-", each=[{}, NONE]),
    *rows("cross_entropy", PROBABILITIES, LABELS, use_softmax=False, tag="probabilities-"),
    *rows("cross_entropy", PROBABILITIES, SOFT_ROWS, use_softmax=False, soft_label=True, tag="soft-probabilities-"),
    *rows(
        "cross_entropy", MAPS, MAP_LABELS, axis=1, tag="maps-", each=[{}, NONE, {"weight": WEIGHT, "ignore_index": 1}]
    ),
    *rows("cross_entropy", floats(2, 3, 4), MAP_LABELS, tag="sequences-", each=[{}, NONE]),
    *rows(
        "softmax_with_cross_entropy",
        X,
        COLUMN,
        each=[{}, {"ignore_index": 0}, {"return_softmax": True, "gradients_": False}],
    ),
    *rows("softmax_with_cross_entropy", X, SOFT_ROWS, each=[{"soft_label": True}]),
    *rows("nll_loss", MAPS, MAP_LABELS, tag="maps-", each=[{}, {"weight": WEIGHT, **NONE}]),
    *rows("nll_loss", X, given([2, 4, 3], "int64"), tag="outside-"),
    *rows("mse_loss", X, floats(4), tag="broadcast-"),
    *rows("square_error_cost", X, Y),
    *rows(
        "binary_cross_entropy", given([0, 1, 0.5]), given([1, 0, 1], grad=False), tag="ends-", gradients_=False, **NONE
    ),
    *rows("binary_cross_entropy", given([1.5]), given([1], grad=False), tag="outside-"),
    *rows("binary_cross_entropy_with_logits", X, given([[1, 0, 0, 1]] * 3, grad=False), each=[{"pos_weight": WEIGHT}]),
    *rows("binary_cross_entropy_with_logits", X, SOFT, tag="soft-", each=[{"pos_weight": WEIGHT}]),
    *rows("binary_cross_entropy_with_logits", X, floats(3, 1), tag="misfit-"),
    *rows("log_loss", floats(3, 1, low=0, high=1), given([[1], [0], [1]], grad=False), each=[{}, {"epsilon": 0.1}]),
    *rows("dice_loss", floats(2, 3, 4, low=0), ints(2, 3, 1, high=4), each=[{}, {"epsilon": 0.5}]),
    *rows("gaussian_nll_loss", X, Y, floats(3, low=0.5, grad=False), tag="shared-variance-"),
    *rows("gaussian_nll_loss", X, Y, floats(3, high=-1), tag="negative-variance-"),
    *rows("npair_loss", X, Y, given([1, 0, 1], grad=False), each=[{}, {"l2_reg": 0.5}]),
    *rows(
        "ctc_loss",
        CTC[0],
        given([[1, 1, 2], [0, 2, 0], [2, 0, 0]], "int32"),
        CTC[2],
        given([3, 2, 0], "int64"),
        tag="last-blank-",
        blank=3,
        **NONE,
    ),
    *rows("ctc_loss", *CTC[:2], given([7, 4, 4], "int64"), CTC[3], tag="too-long-", instead_=ValueError),
    *rows("margin_cross_entropy", floats(3, 4, low=-0.9, high=0.9), LABELS, instead_=arc_face),
    *rows("class_center_sample", given([7, 1, 7, 3], "int64"), 10, 3, routes_=("eager",)),
    *rows("hsigmoid_loss", *TREE, each=[{}, {"bias": floats(3, 1)}]),
    *rows(
        "hsigmoid_loss",
        *TREE,
        tag="custom-",
        path_table=given([[0, 1], [0, 2], [2, 1]], "int64"),
        path_code=given([[1, 0], [0, 1], [1, 1]], "int64"),
    ),
    *rows("adaptive_log_softmax_with_loss", X, LABELS, floats(4, 3), [[floats(4, 2), floats(2, 2)]], [2, 4], floats(3)),
    LayerCase("default-tree", "HSigmoidLoss", 4, 4).on(X, COLUMN),
]
