"""Sorting, searching and statistics."""

from optable.cases import Case, floats, given, ints

NAN = float("nan")
TIES, HOLES = given([[3, 1, 3, 1], [2, 2, 5, 0]]), given([[3, NAN, 1, 4], [2, 7, 5, 0]])
CASES = []


def add(*args, **kwargs):
    CASES.append(Case(*args, **kwargs))


for name, arguments in {"argmax": (), "argmin": (), "sort": (), "argsort": (), "topk": (2,), "kthvalue": (2,)}.items():
    add("default", name, floats(4, 3, transposed=True), *arguments)
    add("axis", name, floats(3, 2, 2, dtype="float64"), *arguments, axis=0)
    add("int", name, given([4, -7, 2**40, 0], "int64"), *arguments)
    add("scalar", name, floats(), *[1] * len(arguments), gradients_=name != "kthvalue")
    add("outside", name, floats(3), *arguments, axis=1)
for name in ("sort", "argsort"):
    add("ties", name, TIES, descending=True, stable=True)
    add("nan", name, HOLES)
    add("empty", name, floats(0, 3), gradients_=False)
for name in ("argmax", "argmin"):
    add("keepdim", name, TIES, 1, True, "int32")
    add("all-kept", name, TIES, keepdim=True)
    add("empty", name, floats(0), instead_=ValueError)
for name in ("median", "nanmedian"):
    add("all", name, floats(3, 3))
    add("even", name, floats(2, 4), 1, True)
    add("min", name, floats(4, 2), 0, mode="min")
    add("nan", name, HOLES, 1, gradients_=False)
    add("int", name, ints(2, 4, high=50), 1)
for name in ("quantile", "nanquantile"):
    add("several", name, floats(2, 5), [0.1, 0.5, 1], 1, True)
    add("axes", name, floats(2, 3, 2, dtype="float64"), 0.35, [0, 2])
    add("nan", name, HOLES, 0.4, 1, gradients_=False)
    add("outside", name, floats(3), 1.5)
for interpolation in ("lower", "higher", "nearest", "midpoint"):
    add(interpolation, "quantile", floats(6), [0.25, 0.55], interpolation=interpolation)
CASES += [
    Case("values", "msort", floats(3, 2)),
    Case("smallest", "topk", floats(2, 5), given([3], "int32"), largest=False),
    Case("nan", "topk", HOLES, 2),
    Case("too-many", "topk", floats(3), 4),
    Case("keepdim", "kthvalue", floats(3, 4), 3, 0, True),
    Case("ties", "mode", TIES),
    Case("keepdim", "mode", given([[1, 2], [1, 3], [0, 3]], "int64"), 0, True),
    Case("vector", "searchsorted", given([1, 2, 2, 4]), given([[2, 0], [5, NAN]])),
    Case("rows", "searchsorted", given([[1, 2, 2], [0, 5, 9]]), given([[2], [5]]), True, True),
    Case("sorter", "searchsorted", given([4, 1, 2]), given([2, 3]), side="right", sorter=given([1, 2, 0], "int64")),
    Case("values", "bucketize", floats(2, 3), given([-1, 0, 1]), right=True),
    Case("flat", "unique", ints(3, 4)),
    Case("everything", "unique", ints(9), True, True, True, dtype="int32"),
    Case("rows", "unique", ints(6, 2, high=2), True, True, True, 0),
    Case("empty", "unique", floats(0, grad=False)),
    Case("flat", "unique_consecutive", ints(9, high=2), True, True),
    Case("columns", "unique_consecutive", given([[1, 1, 2, 1], [0, 0, 0, 0]], "int64"), True, True, 1),
    Case("values", "isin", ints(2, 4), ints(3)),
    Case("invert", "isin", ints(4), ints(3), invert=True),
    Case("plain", "bincount", ints(8), minlength=7),
    Case("weights", "bincount", ints(8), floats(8, grad=False)),
    Case("negative", "bincount", given([-1], "int64")),
    Case("own-range", "histogram", floats(20, grad=False), 4),
    Case("range", "histogram", ints(20, high=9), 3, 1, 7),
    Case("density", "histogram", floats(20, grad=False), 4, -1, 1, floats(20, low=0, grad=False), True),
    Case("values", "histogram_bin_edges", floats(9, grad=False), 3),
    Case("counts", "histogramdd", floats(20, 2, grad=False), [2, 3]),
    Case("density", "histogramdd", floats(20, 2, grad=False), 2, [-2, 2, -1, 1], True, floats(20, low=0, grad=False)),
]
