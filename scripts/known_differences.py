"""The differences from PaddlePaddle that `differential.py` accepts. docs/compatibility.md describes each."""

import re

import numpy as np

_RESULTS = "value|gradient"
_ALL = "value.*|gradient.*|dtype|refused|backward"

# A reason, and patterns for the kind of difference, the row's name, the details and the call's traits.
RULES = [
    ("random streams", _RESULTS, r"dropout|gumbel|rrelu|class_center_sample", "", ""),
    ("NaN and infinities", _RESULTS, "", "", "nonfinite"),
    ("NaN and infinities", "refused|backward", "", "singular|positive.definite", ""),
    ("empty axes", "refused", "", "", "empty"),
    (
        "empty axes",
        _ALL,
        r"[Pp]ool|norm|Norm|svd|bilinear|ntropy|quantile|histogram|bincount|accuracy|cdist|Attention|resize_|unique"
        r"|lstsq|reshape|^set|bmm|matmul|take_along|by-integers",
        "",
        "empty",
    ),
    ("indices out of range", "refused", "", "IndexOutOfRange|AxisError|twice|name each axis|that many elements", ""),
    ("sizes that do not fit", "refused", "", "window|must be positive|be negative|pad: |lengths .* not fit", ""),
    (
        "sizes that do not fit",
        "refused",
        r"ctc|rnnt|RNNT|[Hh][Ss]igmoid|LSTM|attention|atch_?[Nn]orm|fill_diagonal|unflatten|expand|soft_margin",
        "ValueError|ArgumentError",
        "",
    ),
    ("sizes that do not fit", "value", r"pad-.*circular", "", "options"),
    ("element types", "refused", "", "UnsupportedType|of integers|complex", "retyped"),
    ("element types", "value|dtype", r"^(pow|var|std|deg2rad|rad2deg|quantile|linspace)", "", "retyped"),
    ("element types", "value|dtype", r"_norm|interpolate", "", "retyped"),
    ("element types", "value|dtype|value shape", r"^(pow|round-tens|linspace)", "", ""),
    ("0-d results", "value shape", r"operator|lerp|normalize|isin", "", "0-d"),
    ("ties", _RESULTS, r"argsort|median|quantile|kthvalue|dist-pinf|eig|svd", "", "resized|enlarged|zeros|retyped"),
    ("kinks and zeros", "gradient", r"with_logits|focal|grid_sample|lp_pool|LPPool|i0e|logit|prod|-mul", "", "zeros"),
    ("kinks and zeros", "gradient", r"^(std|sgn|angle|pdist)", "", ""),
    ("kinks and zeros", "gradient", r"vector_norm", r": \[(0.0(, )?)+\] against", "options"),  # of order 0
    ("outside the domain", "value|refused", r"gammainc|Auc|renorm|ctc_loss|CTC|as_strided|soft-prob", "", ""),
    ("outside the domain", "refused", r"resize_", "gradients", ""),
    ("windows over padding", "value", r"max_pool", "-inf", ""),
    (
        "wrong gradients",
        "gradient",
        r"soft-|soft_label|group_norm|batch_norm|normalize|index_put|scatter|^set-",
        "",
        "",
    ),
    ("wrong gradients", "gradient", r"triangular_solve|as_strided|det-|matrix_exp", "", ""),
    ("wrong gradients", "gradient", r"matrix_norm-p(nuc|-?2)", "j", "retyped"),
    ("ties", "value", r"topk", "result1", ""),
    ("ties", "gradient", r"dist.*inf|-amin|-amax", "", ""),
    ("kinks and zeros", "gradient", r"with_logits|WithLogits", "", "emptied"),
    ("kinks and zeros", "gradient", r"^(acosh|pow)", "nan", "zeros"),
    ("outside the domain", _RESULTS, r"ctc_loss-last-blank|histogramdd|Normal-", "", "options|zeros"),
    ("outside the domain", "value", r"cross_entropy-probabilities", "inf", ""),
    ("outside the domain", "refused", r"Categorical", "finite", ""),
    ("element types", "dtype", r"div|cumsum_|MSELoss|L1Loss|alpha_dropout|linalg.cond", "", "retyped"),
    ("element types", "refused|value", r"vector_to_parameters|take_along", "", "retyped"),
    ("0-d results", "value shape", r"pairwise_distance|hinge_embedding", "", "0-d"),
    ("other ranks", "value.*|refused", r"lstsq|center_crop|Accuracy|det-|RNN", "", "reranked|resized"),
    ("sizes that do not fit", "refused", r"_transpose|broadcast_to|label_smooth", "bias|repeated|number of", ""),
    ("ties", "gradient", r"geometric.*-(max|min)", "", ""),
    ("ties", "value", r"^mode", "result1", ""),
    ("wrong gradients", "gradient", r"^eigh", "", "reranked"),
    ("NaN and infinities", "gradient", r"^(pow|cumprod|polygamma)", "nan.*inf|inf.*nan", ""),
    ("windows over padding", "value", r"avg_pool", "against .nan", ""),
    ("empty axes", "value|gradient|dtype", r"prior_box|RNN|^sum-dtype", "", "empty"),
    ("outside the domain", "value", r"bucketize|searchsorted|pinv", "", "resized"),
    ("outside the domain", "value", r"affine_grid", "against .nan", ""),
    ("outside the domain", "refused", r"cross_entropy-soft|lu_solve", "ignore_index|pivot", ""),
    ("NaN and infinities", "value shape", r"nms", "", "nonfinite"),
    ("element types", "value|dtype", r"Transformer|Uniform", "", "retyped"),
    ("wrong gradients", "gradient", r"linalg.solve", "", "detached"),
    ("0-d results", "value shape", r"gaussian_nll", "", "0-d"),
    ("0-d results", "value", r"linalg.norm", r"against \[0.0\]", "0-d"),
    ("other ranks", "value shape|refused", r"svdvals|geometric", "", "reranked"),
    ("sizes that do not fit", "refused", r"masked_scatter", "cannot fill", ""),
    ("ties", "value", r"^unique", "result1", "enlarged"),
    ("ties", "gradient", r"matrix_norm-p(nuc|-?2)", "", "reranked|resized"),  # repeated values lower the rank
    ("kinks and zeros", "gradient", r"WithLogits|copysign", "", "zeros"),
    ("element types", "value|dtype", r"searchsorted-sorter|^arange", "", "retyped"),
    ("sizes that do not fit", "value", r"resize_", "", "resized|options|reranked"),
    ("kinks and zeros", "gradient", r"put_along_axis-mul", "against .nan", ""),
    ("NaN and infinities", "value", r"attention", "against .nan", ""),
    ("sizes that do not fit", "refused", r"histogram", "0 bins", ""),
    ("far values", "value|gradient", r"npair_loss", "", "enlarged"),
    ("wrong gradients", "gradient", r"^mode", "", "0-d"),
    ("long sums", "gradient", r"BatchNorm", "gradient-weight", "enlarged"),
    ("ties", "gradient", r"segment_(max|min)|msort", "", ""),
    ("ties", "value", r"^unique", "result1", "resized"),
    ("sizes that do not fit", "refused", r"affine_grid|index_put|^zeros", "", "resized|reranked"),
    ("sizes that do not fit", "refused", r"vector_to_parameters", "does not fit", ""),
    ("wrong gradients", "gradient", r"with_logits", "gradient1", "0-d"),
    ("kinks and zeros", "gradient", r"^gammainc", "against .nan", ""),
    ("long sums", "gradient", r"MultiHeadAttention", "k_proj.bias", "enlarged"),  # zero but for rounding
    ("far values", "value|gradient", r"[Hh][Ss]igmoid", "", ""),
    ("strided inputs", "gradient|value shape", r"as_strided|narrow|^get-", "", "strided"),
]


def explanation(name, kind, details, inputs, mutations):
    """The reason for a difference, or None if none is known."""
    traits = {
        "nonfinite": any(not np.isfinite(data.values).all() for data in inputs),
        "empty": any(data.values.size == 0 for data in inputs),
        "0-d": any(data.values.ndim == 0 for data in inputs),
    }
    words = " ".join([*(each for each in mutations if each not in traits), *filter(traits.get, traits)])
    for reason, kinds, *patterns in RULES:
        if re.fullmatch(kinds, kind) and all(map(re.search, patterns, (name, details, words))):
            return reason
    return None
