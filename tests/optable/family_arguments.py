"""Arguments that are easy to misread: inputs held constant, PyTorch's spellings, and flags in the wrong place."""

import numpy as np

from optable.cases import Case, floats, given
from optable.layer_cases import LayerCase, rows

X, UNIT, WEIGHT = floats(3, 4), floats(3, 4, low=0.05, high=0.95), floats(4, low=0.5)
SOFT = given(lambda rng: rng.dirichlet(np.ones(4), 3))
IMAGE, LINE = floats(1, 2, 5, 5, low=0.5), floats(1, 2, 5, low=0.5)

CASES = [
    # Every input asks for a gradient.
    *rows("binary_cross_entropy", UNIT, UNIT, each=[{}, {"weight": WEIGHT}]),
    *rows("binary_cross_entropy_with_logits", X, UNIT, each=[{}, {"weight": WEIGHT, "pos_weight": WEIGHT}]),
    *rows("sigmoid_focal_loss", X, UNIT),
    *rows("multi_label_soft_margin_loss", X, UNIT),
    *rows("log_loss", floats(3, 1, low=0, high=1), floats(3, 1, low=0, high=1)),
    *rows("cross_entropy", X, SOFT, soft_label=True, each=[{}, {"weight": WEIGHT}, {"label_smoothing": 0.2}]),
    *rows("softmax_with_cross_entropy", X, SOFT, soft_label=True),
    *rows("nll_loss", X, given([2, 0, 3], "int64"), WEIGHT),
    *rows("label_smooth", SOFT, floats(1, 4, low=0)),
    # PyTorch's keywords and order bring its meaning.
    Case("dim", "median", X, dim=1),
    Case("dim-kept", "Tensor.median", X, dim=-1, keepdim=True),
    Case("dim-avg", "median", X, dim=1, mode="avg"),
    Case("input", "median", input=X),
    Case("input-axis", "median", input=X, axis=1),
    *rows("lp_pool1d", LINE, 2.0, 2, 2, True, tag="true-"),
    *rows("lp_pool2d", IMAGE, 2.0, 2, 2, True, tag="true-"),
    *rows("lp_pool2d", IMAGE, 2.0, 2, 2, False, tag="false-"),
    LayerCase("true", "LPPool1D", 2.0, 2, 2, True).on(LINE),
    LayerCase("true", "LPPool2D", 2.0, 2, 2, True).on(IMAGE),
    # A flag is no size and no axis.
    *rows("avg_pool2d", IMAGE, 2, 2, True),
    *rows("conv2d", IMAGE, floats(1, 2, 3, 3), padding=True),
    *[Case("flag", name, X, True) for name in ("sum", "mean", "max", "prod", "var", "logsumexp")],
    Case("nan", "heaviside", given([np.nan, 0, 1, -1]), given([1, np.nan, np.nan, np.nan]), instead_=np.heaviside),
]
