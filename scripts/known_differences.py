"""Decides whether `differential.py` accepts a difference from PaddlePaddle. docs/differences.md describes each.

A number that differs is excused only if a third opinion sides with Oarlock (finite differences, PaddlePaddle's own
result in float64, or a formula), or if the input is at an edge that is stated here and tested on the input itself.
"""

import contextlib
import dataclasses
import re

import numpy as np
import third_opinions
from optable import cases


def unequal(ours, theirs, tolerance):
    if theirs.dtype.kind not in "fc" and ours.dtype.kind not in "fc":
        return np.asarray(ours != theirs)
    scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=1)  # sums cancel, so errors follow the largest element
    return np.asarray(~np.isclose(ours, theirs, rtol=tolerance, atol=tolerance * float(scale), equal_nan=True))


@dataclasses.dataclass
class Difference:
    kind: str  # value, gradient, shape, dtype, refused, backward or crash
    details: str
    name: str = ""  # the rest is for the first three kinds
    ours: np.ndarray | None = None
    theirs: np.ndarray | None = None
    tolerance: float = 0
    wrong: np.ndarray | None = None

    @property
    def both(self):
        return self.ours, self.theirs

    @classmethod
    def between(cls, name, ours, theirs, tolerance):
        if ours.shape != theirs.shape:
            return cls("shape", f"{name}: {ours.shape} against {theirs.shape}", name, ours, theirs, tolerance)
        if not (wrong := unequal(ours, theirs, tolerance)).any():
            return None
        details = f"{name}: {ours[wrong][:4].tolist()} against {theirs[wrong][:4].tolist()}"
        return cls("value" if name.startswith("result") else "gradient", details, name, ours, theirs, tolerance, wrong)

    def sides_with_us(self, opinion):
        """Whether `opinion` has our values wherever PaddlePaddle's differ."""
        opinion = np.asarray(opinion)
        if opinion.shape != self.ours.shape:
            return False
        return not unequal(self.ours, opinion, self.tolerance)[True if self.wrong is None else self.wrong].any()


class Call:
    """A call that differs. Its properties are the edges that its input may lie on."""

    def __init__(self, case, difference, plain_outcome):
        self.case, self.difference, self.plain_outcome = case, difference, plain_outcome
        self.inputs = third_opinions.inputs_of(case)
        self.arrays = [third_opinions.held(data) for data in self.inputs]
        self.empty = any(x.size == 0 for x in self.arrays)
        self.nonfinite = any(not np.isfinite(x).all() for x in self.arrays)
        self.zero_d = any(x.ndim == 0 for x in self.arrays)
        self.integers = any(x.dtype.kind in "biu" for x in self.arrays)
        self.complex = any(x.dtype.kind == "c" for x in self.arrays)
        self.hides_a_row = any(x.dtype == bool and x.ndim and not x.any(-1).all() for x in self.arrays)
        self.other_types = any(data.dtype != "float32" for data in self.inputs)

    def is_named(self, pattern):
        return re.search(pattern, self.case.name) is not None

    def differentiated(self):
        """The input whose gradient differs, in the gradient's order of axes. None for a layer's parameter."""
        number = self.difference.name.removeprefix("gradient")
        wanting = [x.numpy() for x in self.case.inputs() if not x.stop_gradient]
        return wanting[int(number)] if number.isdecimal() else None


# Third opinions


def _paddle_in_float64(call):
    """PaddlePaddle itself gives our result for the same values in float64 and in row-major memory."""
    difference = call.difference
    opinion = call.plain_outcome.get(difference.name)
    if opinion is None:
        return False
    if difference.ours.dtype.kind in "iu" and opinion.dtype.kind == "f":
        opinion = np.rint(opinion)
    return difference.sides_with_us(opinion)


def _formula(call):
    formula = next((formula for pattern, formula in third_opinions.FORMULAS.items() if call.is_named(pattern)), None)
    if formula is None or call.difference.name.startswith("gradient"):
        return False
    wide = third_opinions.widened(call.case)
    args, kwargs = wide.filled_in(wide.inputs(), cases.as_array)
    try:
        results = cases.leaves(formula(*args, **kwargs))
    except (TypeError, ValueError):  # the formula does not cover these arguments
        return False
    return call.difference.sides_with_us(results[int(call.difference.name.removeprefix("result"))])


def _finite_differences(call):
    """Ours is the slope, or at a kink it lies between the slopes on either side.

    Programs rely on an input that PaddlePaddle holds constant, so there the true slope is no excuse by itself.
    """
    difference = call.difference
    if difference.kind != "gradient":
        return False
    if difference.theirs.size > 1 and not difference.theirs.any() and not call.is_named(_ABSENT_BY_MISTAKE):
        return False
    return third_opinions.is_slope(call.case, difference.name, difference.ours, difference.wrong, difference.tolerance)


# Edges of the input

# Functions for which PaddlePaddle leaves out a gradient that it means to give.
_ABSENT_BY_MISTAKE = (
    r"linalg\.solve|batch_norm|lerp|gaussian_nll|GaussianNLL|AdaptiveLogSoftmax|group_norm|^set-|take_along"
)
# Functions that order elements. An option in a row's label, such as `max_norm=1`, does not count.
_SELECTIONS = (
    r"((?<![Ss]oft)[Mm]ax|min)(?!\w*=)|sort|topk|kthvalue|median|quantile|^mode|unique|nms|(dist|norm).*inf"
    r"|[Aa]ccuracy|[Dd]ecode"
)


def _random(call):
    return call.difference.wrong is not None and third_opinions.draws_numbers(call.case)


def _not_finite(call):
    """An input is not finite. Two finite results may differ only if they come of ordering such elements."""
    difference = call.difference
    if not call.nonfinite or difference.wrong is None:
        return call.nonfinite and difference.kind == "shape" and call.is_named("nms")
    excused = ~np.isfinite(difference.ours) | ~np.isfinite(difference.theirs)
    if difference.kind == "gradient":
        x = call.differentiated()
        excused = excused | (x is None or ~np.isfinite(x))  # a parameter's gradient sums over all elements
    return excused[difference.wrong].all() or call.is_named(_SELECTIONS)


def _of_nothing(call):
    """An input is empty, and we give another shape, or 0, 1 or no number for what is made of no elements."""
    difference = call.difference
    if not call.empty or difference.wrong is None:
        return call.empty
    ours = difference.ours[difference.wrong]
    return (np.isin(ours, (0, 1)) | ~np.isfinite(ours)).all()


def _tied(call):
    """Both sides' indices select the same values, or only elements that have an equal get other gradients."""
    difference = call.difference
    if difference.wrong is None or not call.is_named(_SELECTIONS):
        return False
    if difference.kind == "gradient":
        x = call.differentiated()
        if x is None or not np.isclose(difference.ours.sum(), difference.theirs.sum(), difference.tolerance):
            return False
        return all((x == value).sum() > 1 for value in np.unique(x[difference.wrong]))
    x = call.arrays[0]
    if difference.ours.dtype.kind != "i":
        return False

    def select(source, indices, axis):
        if call.is_named("^unique"):
            return np.take(source, indices, axis)
        return np.take_along_axis(
            source, np.expand_dims(indices, axis) if indices.ndim < source.ndim else indices, axis
        )

    for source, axis in [(x.ravel(), 0), *((x, axis) for axis in range(x.ndim))]:
        with contextlib.suppress(IndexError, ValueError):
            if np.array_equal(*[select(source, each, axis) for each in difference.both], equal_nan=True):
                return True
    return False


def _same_elements(call):
    """The same elements in another shape, for a 0-d input, or where PaddlePaddle drops or merges batch axes."""
    ours, theirs = call.difference.both
    if not (call.zero_d or call.is_named("lstsq|svdvals")) or ours.size != theirs.size:
        return False
    return call.difference.kind == "shape" and call.difference.sides_with_us(theirs.reshape(ours.shape))


def _undefined(call):
    """The input is a point at which `_UNDEFINED` says that the function has no one value."""
    difference = call.difference
    if difference.wrong is None:
        return False
    ours, theirs = (each[difference.wrong] for each in difference.both)
    return any(call.is_named(name) and np.all(holds(call, ours, theirs)) for name, holds in _UNDEFINED.items())


def _at_zero(call, ours, theirs):
    return np.broadcast_to(call.arrays[0] == 0, call.difference.wrong.shape)[call.difference.wrong]


def _spells_the_blank(call, ours, theirs):
    _, labels, _, lengths = call.arrays
    return any(call.case.arguments[1].get("blank", 0) in row[:length] for row, length in zip(labels, lengths))


def _repeats_a_singular_value(call, ours, theirs):
    """Vectors are then arbitrary. A singular value of zero counts, since its inverse is."""
    x = call.arrays[0].astype("complex128")
    if call.nonfinite or x.ndim < 2 or (call.difference.name == "result0" and call.is_named("eig|svdvals")):
        return False
    values = np.abs(np.linalg.eigvalsh(x)) if call.is_named("eigh") else np.linalg.svd(x, compute_uv=False)
    return np.diff(np.sort(values), prepend=0).min(initial=np.inf) <= 1e-6 * values.max(initial=0)


def _is_key_bias_noise(call, ours, theirs):
    """Softmax cancels a bias of the keys, so its gradient is rounding alone."""
    return call.difference.name.endswith("k_proj.bias") and np.abs(ours) < 1e-2


_UNDEFINED = {
    r"max_pool|MaxPool": lambda call, ours, theirs: (ours == -np.inf) & (theirs < -1e38),  # a window over padding
    r"avg_pool|AvgPool": lambda call, ours, theirs: (ours == 0) & np.isnan(theirs),  # the same
    r"[Aa]ttention": lambda call, ours, theirs: np.isfinite(ours) & np.isnan(theirs) & call.hides_a_row,
    r"affine_grid": lambda call, ours, theirs: np.isnan(theirs) & (1 in call.difference.ours.shape[1:-1]),
    r"cross_entropy-probabilities": lambda call, ours, theirs: (ours == np.inf) & (theirs > 1e18),  # of probability 0
    r"^gammainc|^pow": _at_zero,
    r"nms": lambda call, ours, theirs: np.unique(call.arrays[1]).size < call.arrays[1].size,  # equal scores
    r"^Accuracy": lambda call, ours, theirs: call.arrays[0].ndim == 1,  # scores without an axis of classes
    r"^polygamma": lambda call, ours, theirs: ~np.isfinite(ours) & ~np.isfinite(theirs),  # at a pole
    r"lp_pool|LPPool": lambda call, ours, theirs: (ours == 0) & np.isnan(theirs),  # the slope of a root of 0
    r"resize_": lambda call, ours, theirs: (ours == 0) & (np.flatnonzero(call.difference.wrong) >= call.arrays[0].size),
    r"ctc_loss|CTCLoss": _spells_the_blank,
    r"^linalg\.(pinv|eig|svd)": _repeats_a_singular_value,
    r"MultiHeadAttention|Transformer": _is_key_bias_noise,
}


def _listed(call):
    """A refusal or another type, which hides no wrong number."""
    difference = call.difference
    for reason, kinds, name, details, edge in _LOUD:
        applies = difference.kind in kinds.split() and call.is_named(name) and re.search(details, difference.details)
        if applies and (edge is None or getattr(call, edge)):
            return reason
    return None


# A section of the manual's page, the kinds of difference, patterns for the call's name and the message, and an edge.
_LOUD = [
    ("NaN and infinities", "refused backward", "", "singular|positive.definite|finite", None),
    ("empty axes", "refused dtype", "", "", "empty"),
    ("indices out of range", "refused", "", "IndexOutOfRange|AxisError|twice|name each axis|that many elements", None),
    ("sizes that do not fit", "refused", "", "window|must be positive|be negative|pad: |lengths .* not fit", None),
    ("sizes that do not fit", "refused", "", "cannot fill|0 bins|does not fit|number of elements must stay", None),
    ("sizes that do not fit", "refused", "", "theta must be|one label fewer|one element for each channel", None),
    ("element types", "refused", "istft", "takes complex spectra", None),
    ("element types", "refused", "", "UnsupportedType|of integers|complex|must be real", "other_types"),
    ("element types", "dtype", r"pow|var|std|deg2rad|rad2deg|quantile|norm|div|Loss|dropout|cumsum_", "", "integers"),
    ("element types", "dtype", r"norm|linalg.cond|Uniform|Loss", "", "complex"),
    ("sizes that do not fit", "refused", "fill_diagonal_", "takes a matrix", None),
    ("outside the domain", "refused", "distribution", "must be (positive|zero or more)", None),
    ("outside the domain", "refused", "Auc", "takes probabilities", None),
    ("element types", "refused", "vector_to_parameters", "cannot be written", "other_types"),
    ("other ranks", "refused", "soft_margin", "bad or repeated axes", "zero_d"),
    ("other ranks", "refused", "^zeros-tensors", "array of size 1", None),
    ("other ranks", "refused", "ctc_loss|CTC|geometric|det-", "needs logits of|must be a vector|needs two axes", None),
    ("sizes that do not fit", "refused", "unflatten", "what size -1 stands for", None),
    ("other ranks", "refused", "center_crop", "can't be cut", None),
    ("other ranks", "refused", "[Hh][Ss]igmoid", "needs rows", None),
    ("outside the domain", "refused", "resize_", "gradients must pass", None),
    ("outside the domain", "refused", "cross_entropy-soft|lu_solve", "ignore_index|pivot", None),
]
_EXCUSES = {
    "random streams": _random,
    "NaN and infinities": _not_finite,
    "empty axes": _of_nothing,
    "0-d results and other ranks": _same_elements,
    "ties": _tied,
    "outside the domain": _undefined,
    "PaddlePaddle in float64 agrees": _paddle_in_float64,
    "a formula agrees": _formula,
    "finite differences agree": _finite_differences,
}


def explanation(case, difference, plain_outcome):
    """The reason to accept a difference, or None. `plain_outcome` is PaddlePaddle's for `third_opinions.plainest`."""
    call = Call(case, difference, plain_outcome)
    if difference.ours is None:
        return _listed(call)
    return next((reason for reason, applies in _EXCUSES.items() if applies(call)), None)
