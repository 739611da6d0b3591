"""Ways to settle a difference from PaddlePaddle that ask neither side's gradient rule or narrow arithmetic."""

import copy
import dataclasses
import re

import numpy as np
from optable import cases

import paddle

MAX_ELEMENTS = 12  # of one gradient, that are measured


def inputs_of(case):
    return [leaf for leaf in cases.leaves(case.arguments) if isinstance(leaf, cases.Data)]


def held(data):
    """The values, rounded to the tensor's type."""
    return cases.as_array(dataclasses.replace(data, transposed=False).tensor(None))


def widened(case, floats=()):
    """The call on the same values in float64 or complex128. `floats` numbers other inputs that are to be float64."""
    counter = iter(range(len(inputs_of(case))))

    def widen(leaf):
        if not isinstance(leaf, cases.Data):
            return leaf
        if next(counter) not in floats and "float" not in leaf.dtype and "complex" not in leaf.dtype:
            return leaf
        return dataclasses.replace(
            leaf, values=held(leaf), dtype="complex128" if "complex" in leaf.dtype else "float64"
        )

    wide = copy.copy(case)
    wide.arguments = cases.mapped(widen, case.arguments)
    if hasattr(case, "build"):
        wide.layer, wide.function, wide.dtype = None, wide.forward, "float64"
    return wide


def plainest(case, floats):
    """The widened call on row-major inputs, for its values alone."""
    plain = widened(case, floats)
    plain.gradients = False
    plain.arguments = cases.mapped(
        lambda x: dataclasses.replace(x, transposed=False) if isinstance(x, cases.Data) else x, plain.arguments
    )
    return plain


def slopes(case, name, places):
    """The loss's slopes to the left and right of the named gradient's elements at `places`, in float64.

    For complex numbers each place has two rows, for the real part and for the imaginary one.
    """
    counts_bytes = case.name.startswith("as_strided")  # so its type must stay; it is linear, so any step serves
    wide, size = (case, 1.0) if counts_bytes else (widened(case), 1e-7)
    tensors = wide.inputs()
    is_parameter = name.startswith("gradient-")
    if is_parameter:
        target = dict(wide.layer.named_parameters())[name.removeprefix("gradient-")]
    else:
        target = [x for x in tensors if not x.stop_gradient][int(name.removeprefix("gradient"))]
    start = target.numpy().copy()

    def terms(place, step):
        moved = start.copy()
        moved[place] += step
        if re.match(r"(linalg.)?eig(vals)?h", case.name) and place[-1] != place[-2]:  # the matrix stays Hermitian
            moved[place] -= step / 2
            moved[(*place[:-2], place[-1], place[-2])] += np.conj(step) / 2
        fresh = wide.inputs()
        if is_parameter:
            target.set_value(moved)
        moved = paddle.to_tensor(moved, stop_gradient=False)
        paddle.seed(0)
        results = wide.call(*[moved if old is target else new for old, new in zip(tensors, fresh)])
        outputs = [out for out in results if isinstance(out, paddle.Tensor) and not out.stop_gradient]
        return np.concatenate([(out.numpy() * cases.weights_like(out).numpy()).real.ravel() for out in outputs])

    def slope(place, step):
        before, after = terms(place, 0), terms(place, step)
        return np.where((before == after) | (np.isnan(before) & np.isnan(after)), 0, after - before).sum() / abs(step)

    ways = (size, size * 1j) if start.dtype.kind == "c" else (size,)
    return np.array([(-slope(place, -step), slope(place, step)) for place in places for step in ways])


def is_slope(case, name, ours, wrong, tolerance):
    """Whether a sample of a gradient's `wrong` elements lie between the slopes to the left and to the right."""
    places = np.argwhere(wrong)
    places = [tuple(place) for place in places[:: 1 + len(places) // MAX_ELEMENTS]]
    mine = np.array([ours[place] for place in places])
    mine = np.stack([mine.real, mine.imag], -1).ravel() if mine.dtype.kind == "c" else mine
    with np.errstate(all="ignore"):
        try:
            sides = slopes(case, name, places)
        except (ValueError, TypeError):  # a step leaves the domain, or the call takes no float64
            return False
        low, high = np.fmin.reduce(sides, 1), np.fmax.reduce(sides, 1)  # at the domain's end one side is NaN
        room = tolerance * np.abs(ours[np.isfinite(ours)]).max(initial=1)
        return bool(((low - room <= mine) & (mine <= high + room)).all())


def draws_numbers(case):
    tensors = case.inputs()
    paddle.seed(0)
    before = repr(paddle.get_rng_state())
    case.call(*tensors)
    return repr(paddle.get_rng_state()) != before


def _log_softmax(x, axis=-1):
    return x - np.logaddexp.reduce(x, axis, keepdims=True)


def _hsigmoid_loss(x, label, num_classes, weight, bias=None):
    """In the complete binary tree. A path that is shorter than the longest pays log 2 for each missing step."""
    losses = np.zeros((len(x), 1))
    for row, leaf in enumerate(label.ravel() + num_classes):
        for depth in range((num_classes - 1).bit_length()):
            node, turn = (leaf >> depth + 1) - 1, leaf >> depth & 1
            score = x[row] @ weight[node] + (0 if bias is None else bias.ravel()[node]) if node >= 0 else 0
            losses[row] += np.logaddexp(0, -score if turn else score)
    return losses


def _npair_loss(anchor, positive, labels, l2_reg=0.002):
    alike = labels.reshape(-1, 1) == labels.ravel()
    entropies = -(alike / alike.sum(1, keepdims=True) * _log_softmax(anchor @ positive.T)).sum(1)
    return entropies.mean() + l2_reg / 4 * (anchor**2 + positive**2).sum(1).mean()


def _circular_pad(x, pad, mode):
    """Negative padding crops first."""
    pairs = [(0, 0)] * (x.ndim - len(pad) // 2) + list(zip(pad[::2], pad[1::2]))[::-1]
    kept = tuple(slice(max(-before, 0), size + min(after, 0)) for (before, after), size in zip(pairs, x.shape))
    return np.pad(x[kept], np.maximum(pairs, 0), "wrap")


def _center_crop(x, size):
    top, left = (round((side - wanted) / 2) for side, wanted in zip(x.shape[-2:], size))
    return x[..., top : top + size[0], left : left + size[1]]


# NumPy's answers, by a pattern for the names of the rows that they serve.
FORMULAS = {
    r"^isclose": np.isclose,
    r"^take_along_(axis|dim)": lambda x, index, axis: np.take_along_axis(x, index.astype("int64"), axis),
    r"^nn.functional.log_softmax": _log_softmax,
    r"^nn.functional.hsigmoid_loss": _hsigmoid_loss,
    r"^nn.functional.pad-.*circular": _circular_pad,
    r"^nn.functional.npair_loss": _npair_loss,
    r"center_crop": _center_crop,
}
