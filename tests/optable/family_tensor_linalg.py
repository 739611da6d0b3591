"""Products, norms, factorisations, Fourier transforms and signals.

Where Paddle has no gradient or a wrong one, tests/tensor checks ours against finite differences.
"""

import numpy as np

import paddle
from optable.cases import Case, Data, floats, given, ints

INF = float("inf")
CASES = []


def add(*args, **kwargs):
    CASES.append(Case(*args, **kwargs))


def doubles(*shape, **options):
    return floats(*shape, dtype="float64", **options)


def definite(*batch, side=3, dtype="float64"):
    def draw(rng):
        root = rng.normal(size=(*batch, side, side))
        return root @ root.swapaxes(-1, -2) + np.eye(side)

    return Data(draw, dtype)


for left, right in [
    ((3,), (3,)),
    ((3,), (2, 3, 4)),
    ((2, 4, 3), (3,)),
    ((2, 1, 2, 3), (3, 3, 2)),
    ((2, 0), (0, 3)),
    ((2, 3), (2, 3)),
    ((), (1,)),
]:
    add(
        f"{left}{right}".replace(" ", ""),
        "matmul",
        floats(*left),
        floats(*right),
        gradients_=0 not in left and len(left) < 4,
    )
for at, (equation, *shapes) in enumerate(
    [
        ("ij,jk->ik", (2, 3), (3, 4)),
        ("bhqd,bhkd->bhqk", (2, 2, 3, 4), (2, 2, 2, 4)),
        ("ii", (3, 3)),
        ("ii->i", (3, 3)),
        ("ji", (2, 3)),
        ("i,j", (2,), (3,)),
        ("ij,ij->", (2, 3), (2, 3)),
        ("ij,ij->ij", (2, 3), (1, 3)),
        ("...ij, ...jk -> ...ik", (2, 1, 2, 3), (3, 3, 2)),
        ("i...,i->...", (2, 3), (2,)),
        ("ab,bc,cd->da", (2, 3), (3, 4), (4, 2)),
        ("ij,k->i", (2, 3), (2,)),
        ("i->ii", (2,)),
        ("ij->k", (2, 3)),
        ("i", (2, 3)),
    ]
):
    add(f"equation{at}", "einsum", equation, *[floats(*shape) for shape in shapes])
for at, axes in enumerate([0, 1, [[0, 2], [1, 0]], [1], [[0], [1]]]):
    add(f"axes{at}", "tensordot", floats(3, 3, 2), floats(2, 3, 2), axes)
for end in ("", "_"):
    add("values", f"addmm{end}", floats(2, 4), floats(2, 3), floats(3, 4), 0.5, 2.0, gradients_=not end)
    add("values", f"baddbmm{end}", floats(2, 2, 4), floats(2, 2, 3), floats(2, 3, 4), 0.5, 2.0, gradients_=not end)
    add("values", f"renorm{end}", floats(3, 4), 2, 0, 2.0, gradients_=not end)
CASES += [
    Case("diagonal", "einsum", "iij->ji", floats(3, 3, 2), instead_=np.einsum),
    Case("transposed", "matmul", floats(2, 3, 2), floats(4, 3), True, True),
    Case("int", "matmul", ints(2, 3), ints(3, 2)),
    Case("complex", "matmul", floats(2, 3, dtype="complex64"), floats(3, 2, dtype="complex64")),
    Case("mixed", "matmul", floats(2, 2), doubles(2, 2)),
    Case("by-integers", "matmul", floats(2, 2), ints(2, 2), gradients_=False),
    Case("operator-matmul", lambda x, y: x @ y, floats(2, 3), floats(3, 2, transposed=True)),
    Case("values", "mm", floats(2, 3), floats(3, 2)),
    Case("values", "bmm", floats(2, 2, 3), floats(2, 3, 2)),
    Case("matrices", "bmm", floats(2, 3), floats(3, 2)),
    Case("values", "mv", floats(2, 3), floats(3)),
    Case("vectors", "dot", floats(3), floats(3)),
    Case("rows", "dot", floats(2, 3), floats(2, 3)),
    Case("values", "vecdot", floats(2, 3), floats(2, 3), 0),
    Case("values", "inner", floats(2, 3), floats(2, 2, 3)),
    Case("values", "outer", floats(2, 2), floats(3)),
    Case("values", "ger", floats(2), floats(3)),
    Case("values", "kron", floats(2, 3), floats(2, 1, 2)),
    Case("default", "cross", floats(2, 3, 3), floats(2, 3, 3)),
    Case("axis", "linalg.cross", floats(3, 3), floats(3, 3), -1),
    Case("values", "linalg.multi_dot", [floats(2), floats(2, 5), floats(5, 3), floats(3, 2)]),
    Case("default", "norm", floats(2, 3)),
    Case("pair", "linalg.norm", doubles(2, 3), axis=[0, 1], gradients_=False),
    Case("aliases", "linalg.norm", floats(2, 3), ord=1, dim=-1, keepdim=True),
    Case("fro", "norm", floats(2, 3), "fro", 1),
    Case("zeros", "norm", given([0, 0])),
    Case("huge", "norm", given([3e30, 4e30]), instead_=lambda x: np.float32(5e30)),
    Case("values", "pdist", floats(4, 2), 1.0),
    Case("many-integers", "cdist", ints(26, 2), ints(2, 2), tolerance_=1e-3),
    Case("many", "cdist", floats(26, 2), floats(2, 2), tolerance_=1e-3),
]
for p in (0, 1, 2, 3, 0.5, -1, INF, -INF):
    add(f"p{p}", "linalg.vector_norm", floats(2, 3, 2), p, [0, 2], True, gradients_=p != 0)
for p in (0, 1, 2, INF):
    add(f"p{p}", "dist", floats(2, 3), floats(3), p, gradients_=p != 0)
    add(f"p{p}", "cdist", floats(2, 3, 2), floats(4, 2), p, gradients_=p != 0)
for p in ("fro", "nuc", 1, -1, 2, -2, INF, -INF):
    add(f"p{p}", "linalg.matrix_norm", doubles(3, 2, 2), p, [2, 0], True)
    add(f"p{p}", "linalg.cond", doubles(2, 3, 3), p, gradients_=False)

for name in ["inv", "det", "slogdet", "matrix_exp", "svdvals", "pinv", "matrix_rank"]:
    add("batch", f"linalg.{name}", doubles(2, 3, 3))
    add("single", f"linalg.{name}", definite(dtype="float32", side=2), tolerance_=3e-4)
    add("vector", f"linalg.{name}", floats(3), instead_=ValueError)
for upper in (False, True):
    add(f"upper-{upper}", "cholesky", definite(2), upper)
    add(f"upper-{upper}", "linalg.cholesky_solve", doubles(2, 3, 2), definite(), upper, gradients_=False)
    add(
        f"upper-{upper}",
        "linalg.cholesky_inverse",
        given(np.triu([[2, 1], [1, 3]]).transpose((0, 1) if upper else (1, 0))),
        upper,
    )
    add(
        f"upper-{upper}",
        "linalg.triangular_solve",
        definite(2),
        doubles(3, 2),
        upper,
        upper,
        not upper,
        gradients_=upper,
    )
    add(f"upper-{upper}", "linalg.eigvalsh", definite(2), "U" if upper else "L", gradients_=False)
    add(
        f"eigh-{upper}",
        lambda x, side: [y.abs() for y in paddle.linalg.eigh(x, side)],
        definite(),
        "U" if upper else "L",
    )
for rows, columns in ((3, 3), (4, 2), (2, 4)):
    x, label = doubles(2, rows, columns), f"{rows}x{columns}"
    add(label, "linalg.qr", x)
    add(label, "linalg.lu", x, get_infos=True)
    add(label, "linalg.pinv", x)
    add(label, "linalg.lstsq", x, doubles(2, rows, 2), driver="gelsd", gradients_=False)
    add(f"svd-{label}", lambda x: [y.abs() for y in paddle.linalg.svd(x)], x)
    add(f"lu_unpack-{label}", lambda x: paddle.linalg.lu_unpack(*paddle.linalg.lu(x))[1:], x)
for n in (0, 1, 5, -2):
    add(f"power{n}", "linalg.matrix_power", doubles(2, 2, 2), n)
for trans in "NT":
    add(trans, "linalg.lu_solve", doubles(3, 2), definite(), given([2, 3, 3], "int32"), trans, gradients_=False)
CASES += [
    Case("values", "inverse", floats(2, 2, dtype="complex128")),
    Case("singular", "inverse", given([[1, 2], [2, 4]])),
    Case("indefinite", "linalg.cholesky", given([[1, 2], [2, 1]])),
    Case("large", "linalg.matrix_exp", doubles(3, 3, low=-9, high=9), gradients_=False),
    Case("matrix", "linalg.solve", doubles(2, 3, 3), doubles(3, 2)),
    Case("vector", "linalg.solve", doubles(3, 3), doubles(3)),
    Case("right", "linalg.solve", doubles(3, 3), doubles(2, 3), False),
    Case("complete", "linalg.qr", doubles(3, 2), "complete", gradients_=False),
    Case("r", "linalg.qr", doubles(3, 2), "r", gradients_=False),
    Case("diagonal", "linalg.svd", given([[3, 0], [0, 1], [0, 0]]), True, gradients_=False),
    Case("diagonal", "linalg.eigh", given([[3, 0], [0, 1]]), gradients_=False),
    Case("triangle", "linalg.eig", given([[3, 1], [0, 1]], "float64"), gradients_=False),
    Case("rotation", "linalg.eigvals", given([[1, -2], [2, 1]]), gradients_=False),
    Case("values", "linalg.lu_unpack", doubles(3, 3), given([3, 3, 3], "int32"), gradients_=False),
    Case("default", "linalg.lstsq", doubles(4, 2), doubles(4, 1), gradients_=False),
    Case("hermitian", "linalg.pinv", definite(), hermitian=True),
    Case("deficient", "linalg.matrix_rank", given([[1, 2], [2, 4]])),
    Case("tol", "linalg.matrix_rank", given([[3, 0], [0, 1]]), 2.0, True),
    Case("rtol", "linalg.matrix_rank", given([[3, 0], [0, 1]]), atol=0.1, rtol=0.5),
    Case("values", "linalg.householder_product", doubles(2, 4, 3), doubles(2, 2), gradients_=False),
    Case("values", "linalg.ormqr", doubles(3, 3), doubles(3), doubles(2, 3), False, True, gradients_=False),
    Case("plain", "linalg.cov", doubles(2, 5)),
    Case("weights", "linalg.cov", doubles(5, 2), False, True, ints(5, low=1), doubles(5, low=0.1, grad=False)),
    Case("biased", "linalg.cov", doubles(5), ddof=False),
    Case("values", "linalg.corrcoef", doubles(3, 5), gradients_=False),
]

for name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"):
    dtype = "float64" if name in ("rfft", "ihfft") else "complex128"
    x = floats(2, 3, 4, dtype=dtype)
    add("default", f"fft.{name}", floats(2, 5, dtype="float32" if dtype == "float64" else "complex64"))
    add("longer", f"fft.{name}", x, 7, 1, "ortho")
    add("default", f"fft.{name}2", x)
    add("sizes", f"fft.{name}2", x, (3, 3), (2, 0), "forward")
    add("default", f"fft.{name}n", x)
    add("sizes", f"fft.{name}n", x, [2, 5], norm="ortho")
for name in ("fftfreq", "rfftfreq"):
    add("odd", f"fft.{name}", 5, 0.5)
    add("even", f"fft.{name}", 4, dtype="float64")
for name in ("fftshift", "ifftshift"):
    add("all", f"fft.{name}", floats(3, 4))
    add("axis", f"fft.{name}", floats(3, 5), 1, instead_=getattr(np.fft, name))
for axis in (0, -1):
    add(f"axis{axis}", "signal.frame", floats(7, 7), 3, 2, axis)
    add(f"axis{axis}", "signal.overlap_add", floats(3, 2, 4), 2, axis)
WINDOW = floats(6, low=0.5, grad=False)
CASES += [
    Case("real", "fft.fft", floats(4)),
    Case("int", "fft.fft", ints(4)),
    Case("complex", "fft.rfft", floats(4, dtype="complex64")),
    Case("no-points", "fft.fft", floats(4), 0),
    Case("bad-norm", "fft.fft", floats(4), norm="none"),
    Case("too-long", "signal.frame", floats(3), 4, 1),
    Case("default", "signal.stft", floats(2, 12), 8),
    Case("window", "signal.stft", floats(13), 8, 3, 6, WINDOW, True, "constant", True, False),
    Case("complex", "signal.stft", floats(12, dtype="complex64"), 4, 2, center=False),
    Case("default", "signal.istft", floats(2, 5, 4, dtype="complex64"), 8),
    Case("window", "signal.istft", floats(8, 5, dtype="complex64"), 8, 2, 6, WINDOW, True, True, False, 7, True),
]
