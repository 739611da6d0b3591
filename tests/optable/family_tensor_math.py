"""Elementwise functions, operators, reductions and running totals."""

import operator

import numpy as np

from optable.cases import Case, bools, floats, given, ints

NAN, INF = float("nan"), float("inf")
EDGES = [NAN, INF, -INF, 0.0, -0.0, 1.0, -1.0]
CASES = []


def add(*args, **kwargs):
    CASES.append(Case(*args, **kwargs))


DOMAINS = {
    "abs asinh atan ceil cos cosh deg2rad erf exp expm1 floor frac i0 i0e i1 i1e neg negative positive rad2deg round "
    "sgn sigmoid sign sin sinc sinh square stanh tanh trunc conj angle nan_to_num": (-3, 3),
    "acos asin atanh erfinv tan": (-0.95, 0.95),
    "log log10 log1p log2 rsqrt sqrt reciprocal digamma lgamma gammaln": (0.1, 5),
    "acosh": (1.1, 4),
    "logit": (0.05, 0.95),
}
IN_PLACE = """abs acos acosh asin asinh atan atanh ceil cos cosh digamma erfinv exp floor frac gammaln i0 lgamma log
    log10 log1p log2 logit nan_to_num neg reciprocal round rsqrt sigmoid sin sinc sinh sqrt square tan tanh trunc"""
for names, (low, high) in DOMAINS.items():
    for name in names.split():
        add("strided", name, floats(3, 2, low=low, high=high, transposed=True))
        add("double", name, floats(low=low, high=high, dtype="float64"))
        if name in IN_PLACE.split():
            add("values", f"Tensor.{name}_", floats(3, low=low, high=high), gradients_=False)
for name in [
    "abs",
    "cos",
    "exp",
    "floor",
    "log",
    "neg",
    "reciprocal",
    "round",
    "sign",
    "sqrt",
    "square",
    "tanh",
    "trunc",
    "frac",
    "deg2rad",
    "lgamma",
]:
    add("int", name, ints(4, low=1, dtype="int32"))
    add("empty", name, floats(0, 2))
for name in [
    "abs",
    "acos",
    "atan",
    "ceil",
    "exp",
    "expm1",
    "log",
    "log1p",
    "rsqrt",
    "sigmoid",
    "sin",
    "sqrt",
    "square",
    "tanh",
    "erf",
    "isnan",
    "isinf",
    "isfinite",
]:
    add("edges", name, given(EDGES), gradients_=False)
for name in [
    "abs",
    "acos",
    "asinh",
    "cos",
    "exp",
    "log",
    "sin",
    "sqrt",
    "square",
    "tanh",
    "sgn",
    "conj",
    "angle",
    "real",
    "imag",
    "as_real",
    "view_as_real",
    "neg",
]:
    add("complex", name, floats(3, dtype="complex64"), tolerance_=2e-4)
for name in ("isposinf", "isneginf", "signbit", "isreal", "logical_not"):
    add("edges", name, given(EDGES[1:]), gradients_=False)
for name in ("i0", "i0e", "i1", "i1e"):
    add("far", name, given([-60, -19.9, 1e-3, 20.1, 35], "float64"))
for name in ("lgamma", "digamma"):
    add("far", name, given([-7.3, -0.5, 1e-3, 1, 2, 30, 1e6], "float64"))
for name in ("erf_", "expm1_"):
    add("values", name, floats(3), gradients_=False)
for order in (0, 1, 3):
    add(f"order{order}", "polygamma", floats(4, low=0.2, high=30, dtype="float64"), order)
add("negative", "polygamma", given([-0.3, -2.6], "float64"), 1)
add("values", "polygamma_", floats(3, low=1), 1, gradients_=False)
for name in ("multigammaln", "multigammaln_"):
    add("values", name, floats(3, low=2, high=6), 3, gradients_=name[-1] != "_")
add("ends", "erfinv", given([-1, 1, 0, 0.99, 1e-10]), gradients_=False)
add("halves", "round", given([0.5, 1.5, 2.5, -0.5]))
add("decimals", "round", floats(5, low=-90, high=90), 1)
add("tens", "round", floats(5, low=-90, high=90), decimals=-1)
add("eps", "logit", given([0, 0.3, 1]), 0.1)
add("scales", "stanh", floats(3), 0.5, 2.0)
add("edges", "nan_to_num", given(EDGES), gradients_=False)
add("given", "nan_to_num", given(EDGES), 1.0, 2.0, -3.0)
add("values", "frexp", given([3, 0, -0.125, 1, 1e30]), gradients_=False)
add("array", "exp", np.ones(2))

ARITHMETIC = [
    "add",
    "subtract",
    "sub",
    "multiply",
    "mul",
    "divide",
    "div",
    "true_divide",
    "maximum",
    "minimum",
    "fmax",
    "fmin",
    "atan2",
    "hypot",
    "logaddexp",
    "copysign",
    "heaviside",
    "remainder",
    "mod",
    "floor_mod",
    "floor_divide",
    "nextafter",
    "ldexp",
]
COMPARISONS = [
    "equal",
    "eq",
    "not_equal",
    "ne",
    "less_than",
    "less",
    "lt",
    "less_equal",
    "le",
    "greater_than",
    "greater",
    "gt",
    "greater_equal",
    "ge",
]
for name in ARITHMETIC:
    add(
        "broadcast",
        name,
        floats(2, 1, 3),
        floats(2, 3, transposed=True),
        gradients_=name not in ("floor_divide", "nextafter"),
    )
for name in [
    "add",
    "subtract",
    "multiply",
    "divide",
    "maximum",
    "minimum",
    "remainder",
    "floor_divide",
    "gcd",
    "lcm",
    "pow",
    "atan2",
    "fmax",
]:
    add("int", name, ints(2, 3, low=-9, high=9), ints(3, low=1))
for name in ["add", "multiply", "divide", "maximum", "pow", "less_than"]:
    add("scalars", name, floats(low=0.5), floats())
    add("empty", name, floats(0, 3), floats(3))
    add("promoted", name, floats(3, low=0.5), floats(3, dtype="float64"), tolerance_=1e-5)
    add("mixed", name, floats(3), ints(3))
    add("misfit", name, floats(3), floats(2))
for name in ["add", "subtract", "multiply", "divide"]:
    add("complex", name, floats(3, dtype="complex64"), floats(3, dtype="complex64"))
for name in COMPARISONS + ["logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or", "bitwise_xor"]:
    add("int", name, ints(2, 4, high=3), ints(4, high=3))
for name in [
    "add",
    "sub",
    "subtract",
    "mul",
    "multiply",
    "div",
    "divide",
    "floor_divide",
    "mod",
    "floor_mod",
    "remainder",
    "hypot",
    "copysign",
    "ldexp",
]:
    add("values", f"Tensor.{name}_", floats(2, 3), floats(3), gradients_=False)
for name in [
    "equal",
    "not_equal",
    "less",
    "less_than",
    "less_equal",
    "greater_than",
    "greater_equal",
    "logical_and",
    "logical_or",
    "logical_xor",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "bitwise_left_shift",
    "bitwise_right_shift",
    "gcd",
    "lcm",
]:
    add("values", f"Tensor.{name}_", ints(2, 3), ints(3))
for name in ["bitwise_not", "bitwise_invert", "bitwise_not_", "bitwise_invert_", "logical_not_"]:
    add("int", name, ints(3))
    add("bool", name, bools(3))
for name in ("bitwise_left_shift", "bitwise_right_shift"):
    add("arithmetic", name, ints(4, low=-99, high=99, dtype="int8"), given([0, 1, 3, 9], "int8"))
    add("logical", name, ints(4, low=-99, high=99, dtype="int8"), given([0, 1, 3, 9], "int8"), False)
for name in ("gammainc", "gammaincc", "gammainc_", "gammaincc_"):
    shapes, points = given([0.5, 1, 3, 40, 90], "float64", grad=False), given([0.1, 4, 2, 55, 85], "float64")
    add("values", name, shapes, points, gradients_=name[-1] != "_")
for name in ("maximum", "minimum", "fmax", "fmin"):
    add("ties", name, given([1, 2, 3]), given([1, 3, 2]))
    add("nan", name, given([NAN, 2, NAN]), given([1, NAN, NAN]), gradients_=False)
for mode in ("trunc", "floor"):
    add(mode, "divide", floats(5, low=-9, high=9), floats(5), rounding_mode=mode, gradients_=False)
    add(f"{mode}-int", "divide", ints(6, low=-9, high=9), given([2, -2, 3, -3, 4, 1], "int64"), rounding_mode=mode)
for exponent in (0, 1, 2, 3, 0.5, -1.5):
    add(f"number{exponent}", "pow", floats(3, low=0.1), exponent)
CASES += [
    Case("alpha", "add", floats(3), other=floats(3), alpha=2.5),
    Case("alpha", "subtract", input=floats(3), y=floats(3), alpha=2),
    Case("grows", "Tensor.add_", floats(3), floats(2, 3)),
    Case("gradient", "Tensor.multiply_", floats(3), floats(3)),
    Case("gradient", "Tensor.tanh_", floats(3)),
    Case("int-float", "pow", ints(3), 2.0),
    Case("by-zero", "floor_divide", ints(2), given([1, 0], "int64"), instead_=ZeroDivisionError, routes_=["eager"]),
    Case("number", "pow_", floats(3), 2, gradients_=False),
    Case("huge", "hypot", given([3e30, 3e-30, INF, 0]), given([4e30, 4e-30, NAN, 0]), instead_=np.hypot),
    Case("edges", "logaddexp", given([-INF, INF, 500, -INF]), given([-INF, INF, 499, 1]), instead_=np.logaddexp),
    Case("zeros", "heaviside", given([0, 0, 1]), given([0.5, 2, 3])),
    Case("values", "complex", floats(2, 3), floats(3)),
    Case("values", "polar", floats(3, low=0), floats(3)),
    Case("values", "as_complex", floats(3, 2)),
    Case("values", "view_as_complex", floats(3, 2)),
    Case("three", "add_n", [floats(2), floats(2), floats(2)]),
    Case("one", "add_n", floats(2)),
    Case("values", "scale", floats(3), 2.0, 1.0),
    Case("before", "scale", floats(3), given(2.0, grad=False), 1.0, False),
    Case("int", "scale", ints(3), 2.0, 1.0),
    Case("values", "Tensor.scale_", floats(3), 2.0, 1.0),
    Case("values", "increment", floats(1, grad=False), 2.0),
    Case("both", "clip", given([-2, -1, 0, 1, 2]), -1, 1),
    Case("low", "clip", floats(5), min=0.0),
    Case("tensors", "clamp", floats(5), given(-0.5, grad=False), given([0.5], grad=False)),
    Case("int", "clip", ints(5, low=-5), max=2),
    Case("int-float", "clip", ints(5, low=-5), -0.5, 2.5),
    Case("crossed", "clip", floats(2), 2, 1),
    Case("values", "Tensor.clip_", floats(5), -1, 1, gradients_=False),
    Case("values", "Tensor.clamp_", floats(5), -1, 1, gradients_=False),
    Case("number", "lerp", floats(2, 3), floats(3), 0.3),
    Case("tensor", "lerp", floats(2, 3), floats(3), floats(2, 1), gradients_=False),
    Case("values", "Tensor.lerp_", floats(3), floats(3), 0.3, gradients_=False),
    Case("edges", "isclose", given([1, 1, NAN, INF, INF]), given([1.000001, 1.1, NAN, INF, 1]), equal_nan=True),
    Case("loose", "allclose", given([1, 2]), given([1.1, 2.1]), 0.01, 0.1),
    Case("same", "equal_all", given([1, 2]), given([1, 2])),
    Case("shapes", "equal_all", given([1, 1]), given([1])),
    Case("default", "softmax", floats(2, 3, 2)),
    Case("dim", "softmax", floats(2, 3), -1, "float64", tolerance_=1e-5),
]
for source, target in [("float32", "int32"), ("float32", "bool"), ("float64", "float16"), ("float32", "bfloat16")]:
    add(f"{source}-{target}", "cast", floats(4, dtype=source), target)
add("values", "cast_", ints(4), "float32")

for name in ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "eq", "lt", "ge"]:
    function = getattr(operator, name)
    for label, x in {"float": floats(3, low=0.5), "int": ints(3, low=1, dtype="int32")}.items():
        for number in (2, 1.5):
            options = {"gradients_": name != "floordiv"}
            add(f"operator-{name}-{label}-{number}", function, x, number, **options)
            if name != "pow" or isinstance(number, int) or label == "float":
                add(f"operator-{name}-{number}-{label}", function, number, x, **options)
for label, y in {"float": floats(), "double": floats(dtype="float64"), "int": ints()}.items():
    add(f"operator-float-scalar-{label}", operator.mul, floats(3), y, tolerance_=1e-5)
    add(f"operator-int-scalar-{label}", operator.mul, ints(3, dtype="int32"), y)
for name in ("and_", "or_", "xor", "add", "mul"):
    add(f"operator-{name}-bool", getattr(operator, name), bools(4), bools(4))
for name in ("neg", "abs", "invert"):
    add(f"operator-{name}", getattr(operator, name), ints(3, low=-5))
add("operator-bool-number", operator.mul, bools(3), 1.5)
add("operator-half-float", operator.add, floats(3, dtype="float16"), floats(3), tolerance_=4e-3)
add("operator-array", operator.add, floats(3), np.ones(3), tolerance_=1e-5)
add("operator-shift", operator.lshift, ints(3), 2)
add(
    "operator-half-scale",
    lambda x: x * 65536.0,
    given([1e-3], "float16"),
    instead_=lambda x: np.float16(x * np.float32(65536)),
)

for name in [
    "sum",
    "mean",
    "prod",
    "max",
    "min",
    "amax",
    "amin",
    "logsumexp",
    "nansum",
    "nanmean",
    "count_nonzero",
    "all",
    "any",
    "var",
    "std",
]:
    add("all", name, floats(2, 3, transposed=True))
    add("axes", name, floats(2, 3, 2), axis=[0, -1], keepdim=True)
    add("axis", name, floats(2, 3, dtype="float64"), 1)
    add("outside", name, floats(2, 3), 2)
    if name not in ("var", "std"):
        add("scalar", name, floats())
        add("empty-batch", name, floats(0, 3), 1, gradients_=False)
for name in ["sum", "mean", "prod", "max", "amin", "count_nonzero", "cumsum"]:
    add("int", name, ints(2, 3, low=1, dtype="int32"), 1)
for name in ["sum", "mean", "prod", "max", "all", "any"]:
    add("empty", name, floats(0, 3), 0, gradients_=False)
for name in ("max", "amax", "min", "amin"):
    add("ties", name, given([[1, 1, 0], [0, 2, 0]]), 1)
for name in ("nansum", "nanmean"):
    add("nan", name, given([[1, NAN, 3], [NAN, 2, 0]]), 1)
CASES += [
    Case("bool", "sum", bools(5)),
    Case("dtype", "sum", floats(2, 3), dim=1, dtype="float64", tolerance_=1e-5),
    Case("keepdim-third", "sum", floats(2, 3), 1, True),
    Case("tensor-axis", "sum", floats(2, 3), [given(1, "int64")]),
    Case("complex", "mean", floats(3, dtype="complex64")),
    Case("dtype", "prod", ints(3, low=1), dtype="float32"),
    Case("dim", "max", floats(2, 3), dim=1),
    Case("edges", "logsumexp", given([[-INF, -INF], [900, 901], [INF, 0]]), 1, instead_=np.logaddexp.reduce),
    Case("biased", "var", floats(2, 4), 1, False),
    Case("correction", "var", floats(2, 4), 1, correction=2),
    Case("biased", "std", floats(2, 4), 1, False),
    Case("values", "reduce_as", floats(2, 3, 2), floats(3, 1, grad=False)),
]

for name in ("cumsum", "cumprod", "logcumsumexp", "cummax", "cummin"):
    add("axis", name, floats(4, 3, transposed=True), 1)
    add("first", name, floats(3, 2, dtype="float64"), -2)
    add("flat", name, floats(2, 2), gradients_=name not in ("cummax", "cummin"))
    add("scalar", name, floats(), 0, gradients_=name not in ("cummax", "cummin"))
    add("outside", name, floats(2), 1)
for name in ("cummax", "cummin"):
    add("ties", name, given([1, 1, 3, NAN, 0]), 0, "int32", gradients_=False)
CASES += [
    Case("zeros", "cumprod", given([2, 0, 3, 0, 4]), 0),
    Case("complex", "cumprod", floats(4, dtype="complex64"), 0),
    Case("dtype", "cumsum", ints(4), 0, "float32"),
    Case("empty", "cumsum", floats(0, 2), 0),
    Case("far", "logcumsumexp", given([-500, 0, 500, 499], "float64"), 0),
    Case("values", "cumsum_", floats(2, 3), 1, gradients_=False),
    Case("values", "cumprod_", floats(2, 3), 1, gradients_=False),
    Case("twice", "diff", floats(2, 5), 2),
    Case("joined", "diff", floats(2, 3), 1, 0, floats(1, 3), floats(2, 3)),
    Case("bool", "diff", bools(5)),
]
for name in ("trapezoid", "cumulative_trapezoid"):
    add("spacing", name, floats(2, 4), dx=0.5)
    add("points", name, floats(4, 2), floats(4), axis=0)
    add("grid", name, floats(2, 4), floats(2, 4))
