"""Creation, shapes, joining and splitting, diagonals, and reading and writing by index."""

import numpy as np

import paddle
from optable.cases import Case, bools, floats, given, ints

CASES = []


def add(*args, **kwargs):
    CASES.append(Case(*args, **kwargs))


def index(values, dtype="int64"):
    return given(values, dtype)


def calls(name, x, *argument_lists, **options):
    """A row for each list of further arguments."""
    for at, arguments in enumerate(argument_lists):
        add(f"call{at}-{len(CASES_OF.setdefault(name, []))}", name, x, *arguments, **options)
        CASES_OF[name].append(arguments)


CASES_OF = {}
CUBE, MATRIX, STRIDED = floats(2, 3, 4), floats(3, 4), floats(3, 4, transposed=True)

for label, data in {
    "int": 3,
    "floats": [[1.5, 2], [3, 4]],
    "bool": [True],
    "complex": 1j,
    "empty": [],
    "array": np.arange(3.0),
    "int32": np.arange(3, dtype="int32"),
    "numpy-scalar": np.float64(2),
    "arrays": [np.ones(2), np.ones(2)],
    "tensors": [floats(2), floats(2)],
    "tensor": floats(2),
    "ragged": [[1], [1, 2]],
    "text": "a",
    "none": None,
}.items():
    add(label, "to_tensor", data)
for name in ("to_tensor", "as_tensor"):
    add("dtype", name, [1.7, -2.2], "int32")
for prefix in ["Bool", "Byte", "Char", "Short", "Int", "Long", "Half", "BFloat16", "Float", "Double"]:
    add("list", f"{prefix}Tensor", [1, 0, 3])
for name in ("zeros", "ones"):
    calls(name, [2, 3], (), ("int32",), (np.float64,), ("bool",))
    add("spread", name, 2, 1)
    add("size", name, size=(), dtype="float16")
    add("tensors", name, [index(2), 1])
    add("tensor", name, index([2, 0], "int32"))
    add("negative", name, [-1])
    add("like", f"{name}_like", STRIDED)
    add("dtype", f"{name}_like", ints(2), "float64")
    add("values", f"Tensor.new_{name}", ints(2), [1, 2])
calls("full", [2], (1,), (True,), (2.7, "int32"), (float("inf"),), (given([2.5]),), (2**40 + 1, "int64"))
calls("full_like", ints(2), (2.5,), (1, "float32"))
calls("arange", 5, (), (9, 2), (0, -2), (1,), (6.5, 0.5), (8, 1, "float64"), (index(8, "int32"),), (9, 0))
calls("arange", 1, (1.3, 0.1), (3.5, 1, "int64"), (1.6, 0.1), (2.2, 0.4), (1.3, 0.1, "float64"), (1.7, 0.1), (3.1, 0.7))
calls("range", 1, (4,), (2, 0.5), (5, 2, "int64"))
calls("linspace", 0, (1, 5), (10, 4, "int32"), (3, 1), (given([2.0]), index([3], "int32")))
calls("logspace", 0, (3, 4), (3, 3, 2.0, "float64"))
calls("eye", 2, (), (3, "int32"), (0,), (-1,))
for name in ("tril", "triu"):
    calls(name, CUBE, (), (1,), (-1,), (9,))
    calls(name, bools(3, 3), ())
    calls(name, floats(3), ())
    calls(f"{name}_", MATRIX, (1,), gradients_=False)
    calls(f"{name}_indices", 3, (4,), (2, -1, "int32"))
for name in ("shape", "numel", "rank", "is_empty", "is_tensor", "is_complex", "is_integer", "is_floating_point"):
    add("values", name, CUBE)
for name in [
    "clone",
    "assign",
    "ravel",
    "t",
    "matrix_transpose",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "Tensor.contiguous",
]:
    add("matrix", name, STRIDED)
for name in ("atleast_1d", "atleast_2d", "atleast_3d"):
    add("several", name, floats(), floats(2), 3)
for name in [
    "bool",
    "byte",
    "char",
    "short",
    "int",
    "long",
    "half",
    "float",
    "double",
    "cfloat",
    "cdouble",
    "bfloat16",
    "int32",
    "float64",
    "uint8",
]:
    add("values", f"Tensor.{name}", floats(3, low=0, grad=False))
CASES += [
    Case("list", "assign", [1.0, 2.0]),
    Case("output", "assign", floats(2, grad=False), floats(2, grad=False)),
    Case("array", "asarray", np.arange(3), dtype="float32"),
    Case("values", "from_numpy", np.arange(3.0)),
    Case("list", "Tensor", [1, 2]),
    Case("array", "Tensor", np.arange(2)),
    Case("values", "Tensor.new_full", floats(2), [2], 3),
    Case("values", "Tensor.astype", floats(2), "float64", tolerance_=1e-5),
    Case("values", "Tensor.type_as", floats(2), ints(1)),
    Case("values", "Tensor.to", floats(2), "cpu", "float64", tolerance_=1e-5),
    Case("values", "Tensor.fill_", floats(2, 2, grad=False), 3),
    Case("values", "Tensor.zero_", ints(2)),
    Case("values", "Tensor.resize_", ints(2, 3), [2, 2]),
    Case("values", "tolist", ints(2, 2), routes_=("eager", "to_static")),
    Case("three", "meshgrid", floats(2), floats(3), floats(1)),
    Case("xy", "meshgrid", [ints(2), ints(3)], indexing="xy"),
    Case("values", "broadcast_shape", [2, 1, 3], [4, 1]),
    Case("misfit", "broadcast_shape", [2], [3]),
    Case("values", "broadcast_shapes", [2, 1], [3], []),
    Case("values", "broadcast_tensors", [floats(2, 1), floats(3)]),
    Case("values", "expand_as", floats(3, 1), floats(2, 3, 2, grad=False)),
    Case("values", "view_as", MATRIX, floats(6, 2, grad=False)),
    Case("values", "block_diag", [floats(2), floats(2, 3), floats()]),
    Case("values", "cartesian_prod", [floats(2), floats(3)]),
    Case("keywords", "transpose", CUBE, dim0=0, dim1=-1),
    Case("keywords", "flatten", CUBE, start_dim=1, end_dim=2),
    Case("values", "Tensor.split_with_sizes", MATRIX, [1, 3], 1),
]
calls("vander", floats(3), (), (4, True), gradients_=False)
calls("reshape", CUBE, ([4, -1],), ([0, -1, 2],), (6, 4), (index([3, 8]),), ([index(2), -1],), ([5, -1],), ([-1, -1],))
calls("reshape", floats(0, 3), ([3, 0],), ([0, -1],), ([-1, 3],), gradients_=False)
calls("reshape", floats(1), ([],), ([1.0],))
calls("view", CUBE, ([4, 6],), (2, -1))
calls("view", floats(2, 2, grad=False), ("int32",), ("uint8",), ("float64",))
calls("flatten", CUBE, (), (1,), (0, 1), (2, 1), (3,))
calls("flatten", floats(), ())
calls("unflatten", CUBE, (2, [2, -1]), (-2, (1, 3)))
calls("squeeze", floats(1, 2, 1), (), (0,), ([0, 1],), (-1,), (5,))
calls("unsqueeze", MATRIX, (0,), (-1,), ([0, -1, 2],), (index([1]),), (4,))
calls("transpose", CUBE, ([2, 0, 1],), ([-1, 1, 0],), (0, 2), ([0, 0, 1],))
for name in ("swapaxes", "swapdims"):
    calls(name, CUBE, (0, 1))
calls("permute", CUBE, ([2, 0, 1],), (1, 2, 0))
calls("moveaxis", CUBE, (0, -1), ([0, 1], [2, 0]), ([0, 0], [1, 2]))
for name, arguments in {"reshape": [[2, 6]], "flatten": [], "squeeze": [], "unsqueeze": [1], "t": []}.items():
    calls(f"{name}_", floats(12, 1), arguments)
calls("transpose_", CUBE, ([2, 0, 1],), gradients_=False)
for name in ("expand", "broadcast_to"):
    calls(name, floats(3, 1), ([2, 3, 4],), ([-1, 2],), (index([3, 2], "int32"),), ([3, 0],), ([2, 2],), ([3],))
calls("tile", floats(2, 3), ([2],), ([2, 1, 2],), (index([2, 2]),), ([1, 0],))
calls("Tensor.repeat", floats(2), (2, 3), ([2],))
calls("repeat_interleave", STRIDED, (2,), (2, 1), (index([1, 0, 2]), 0))
for name in ("flip", "reverse"):
    calls(name, CUBE, (0,), ([1, -1],))
calls("roll", MATRIX, (1,), (-5, 1), ([1, 2], [0, 1]), ([1, 2],))
calls("rot90", CUBE, (), (2,), (-1, [2, 0]), (4,))
for name in ("concat", "cat", "concatenate"):
    calls(name, [MATRIX, STRIDED, floats(3, 0)], (1,), (index([-1]),), (0,))
calls("concat", [floats(2), ints(2)], ())
calls("stack", [MATRIX, STRIDED], (), (-1,), (3,))
calls("stack", [floats(), floats()], ())
calls("stack", [floats(2), floats(3)], ())
for name in ("hstack", "vstack", "row_stack", "dstack", "column_stack"):
    calls(name, [floats(3), floats(3)], ())
    calls(name, [MATRIX, STRIDED], ())
calls("split", MATRIX, (3,), (2, -1), ([1, -1, 1], 1), ([index([1]), 2],), (2,), ([1, 1],))
calls("chunk", MATRIX, (2, 1), (2,))
calls("tensor_split", floats(7), (3,), ([2, 5],), ([-2, 9],))
for name in ("hsplit", "vsplit", "dsplit"):
    calls(name, CUBE, (2,), ([1],))
for name in ("unbind", "unstack"):
    calls(name, CUBE, (), (-2,), (3,))
calls("slice", CUBE, ([1, 2], [1, -3], [9, -1]), ([0], [index([1])], index([2])), ([1], [2], [1]), ([0], [0, 1], [1]))
calls("strided_slice", CUBE, ([2, 1], [3, 0], [0, 3], [-2, 2]), ([2], [-1], [-9], [-1]))
calls("narrow", CUBE, (2, 1, 2), (-1, -2, 2))
calls("crop", MATRIX, ([2, -1], [1, 1]), ([2, 2],))
calls("diag", floats(3), (), (-1, 9))
calls("diag", STRIDED, (), (2,))
calls("diagflat", floats(2, 2), (), (1,))
calls("diag_embed", floats(2, 3), (), (1, 0, 2), (-1, 2, 1), gradients_=False)
for name in ("diagonal", "trace"):
    calls(name, CUBE, (), (1, 2, 1), (-1, -2, -1), (0, 1, 1))
for name in ("diagonal_scatter", "Tensor.fill_diagonal_tensor", "Tensor.fill_diagonal_tensor_"):
    calls(name, CUBE, (floats(3, 2), 1, 0, 2), gradients_=False)
calls("Tensor.fill_diagonal_", floats(5, 2, grad=False), (7,), (7, 1), (7, 0, True), (7, -1), (7, -1, True))
calls("unfold", CUBE, (2, 2, 1), (1, 2, 2), (0, 3, 1), gradients_=False)
calls("as_strided", MATRIX, ([2, 2], [5, 1]), ([3], [2], 8))
calls("combinations", floats(4), (), (3, True), (5,))

calls(
    "gather",
    STRIDED,
    (index([2, 0, 2]),),
    (index([[1], [3]], "int32"), 1),
    (index(1),),
    (index([-1]), -1),
    (index([3]),),
)
calls("gather", MATRIX, (1, index([[0, 3], [1, 1]])), (index([]),))
calls("index_select", CUBE, (index([1, 1, 0]),), (index([3, 2], "int32"), 2), (index([2]),))
calls("index_select", CUBE, (index([-1, 0]), 1), gradients_=False)
calls("index_sample", MATRIX, (ints(3, 5, high=4),), (index([[4]] * 3),))
calls("gather_nd", CUBE, (index([[1, 2], [0, -1]]),), (index([[[1, 2, 3]]]),), (index([1]),), (index([[2]]),))
calls("take", STRIDED, (index([[0, -1], [5, 5]]),), (index([14, -13]), "wrap"), (index([14, -3]), "clip"))
for name in ("take_along_axis", "take_along_dim"):
    calls(name, MATRIX, (ints(3, 2, high=4), 1), (index([[2]]), 0), (ints(2, 2, high=3), 0, False))
for reduce in ("assign", "add", "mul", "mean", "amax", "amin"):
    for include_self in (True, False):
        places = index([[0, 0, 2], [3, 1, 3], [1, 2, 0]])
        add(f"{reduce}-{include_self}", "put_along_axis", MATRIX, places, floats(3, 3), 1, reduce, include_self)
calls(
    "put_along_axis", MATRIX, (index([[1]]), 9.0, 0), (index([[1, 0]]), floats(2, 3, grad=False), 0, "add", True, False)
)
calls("Tensor.put_along_axis_", MATRIX, (index([[1]]), 9.0, 0), gradients_=False)
for name in ("scatter", "scatter_"):
    calls(
        name, MATRIX, (index([2, 0]), floats(2, 4)), (index([1, 1]), floats(2, 4), False), gradients_=name == "scatter"
    )
calls("scatter", MATRIX, (index(1), floats(4)), (1, index([[0], [3]]), floats(2, 1)), (index([3]), floats(1, 4)))
for name in ("scatter_add", "scatter_add_"):
    calls(name, MATRIX, (0, index([[0, 1], [0, 2]]), floats(2, 2)), gradients_=name == "scatter_add")
calls("scatter_reduce", MATRIX, (1, index([[0, 0]]), floats(1, 2), "prod"))
calls("scatter_nd_add", CUBE, (index([[1, 2], [1, 2], [0, 0]]), floats(3, 4)), (index([[1]]), floats(1, 4)))
calls("scatter_nd", index([[1], [1], [0]]), (floats(3, 2), [3, 2]))
for end in ("", "_"):
    options = {"gradients_": not end}
    calls(f"index_add{end}", MATRIX, (index([0, 0, 3]), 1, floats(3, 3)), (index([1]), 0, floats(1, 4), 2), **options)
    calls(f"index_fill{end}", MATRIX, (index([0, 3]), 1, -1.0), **options)
    rows = (index([0, 2, 0]), index([1, 1, 1]))
    calls(f"index_put{end}", MATRIX, (rows, floats(3), True), ((index([2, 0]),), floats(4)), **options)
    calls(f"masked_fill{end}", MATRIX, (bools(4), -1.0), (bools(3, 4), floats(grad=False)), **options)
    calls(f"masked_scatter{end}", MATRIX, (bools(3, 4), floats(12)), **options)
calls("where_", bools(3, 4), (floats(3, 4, grad=False), floats(4, grad=False)))
calls("select_scatter", CUBE, (floats(2, 4), 1, -1))
calls("slice_scatter", MATRIX, (floats(3, 2), [1], [0], [4], [2]))
calls("masked_select", STRIDED, (bools(3, 4),), (bools(4),), (ints(3, 4),))
calls(
    "where",
    bools(2, 3),
    (),
    (1, 0),
    (floats(3), 0.0),
    (floats(3), floats(2, 1, dtype="float64")),
    (floats(3), ints(3)),
    tolerance_=1e-5,
)
calls("nonzero", ints(3, 3, high=2), (), (True,))
calls("argwhere", bools(2, 3), ())
calls("multiplex", [MATRIX, STRIDED], (index([[1], [0], [1]], "int32"),))
calls("shard_index", index([[1], [6], [12]]), (20, 2, 0), (20, 3, 1, -5))

MASK, ROWS = np.array([[True, False, True], [False, False, True]]), np.array([[1], [0]])
SUBSCRIPTS = np.s_[0], np.s_[-1, 2, 1], np.s_[:, 1:], np.s_[..., ::-2], np.s_[None, :, 0, None], np.s_[5:], np.s_[...]
SUBSCRIPTS += (
    np.s_[[1, 0]],
    np.s_[:, [0, 2], [1, 3]],
    np.s_[[0, 1], :, [1, 3]],
    np.s_[0, :, [1, 2]],
    np.s_[ROWS, [0, 2]],
)
SUBSCRIPTS += np.s_[MASK], np.s_[:, MASK[0]], np.s_[True], np.s_[2], np.s_[0, 0, 0, 0], np.s_[1.5], np.s_[MASK.T]


def _assign(x, subscript, value):
    x = x.clone()
    x[subscript] = value
    return x


for at, subscript in enumerate(SUBSCRIPTS):
    add(f"get-{at}", lambda x, subscript=subscript: x[subscript], CUBE)
    add(
        f"set-{at}",
        lambda x, value, subscript=subscript: _assign(x, subscript, value),
        CUBE,
        floats(1),
        gradients_=subscript is not MASK,
    )
CASES += [
    Case("get-tensors", lambda x, i, j: (x[i], x[j], x[i, j], x[:, i : i + 2]), CUBE, index(1), index([1, 0])),
    Case("get-new-axes", lambda x: x[None, :, None, 0], CUBE, instead_=lambda x: x[None, :, None, 0]),
    Case("get-mask", lambda x: x[x > 0], STRIDED),
    Case("get-outside", lambda x: x[[5]], MATRIX, instead_=IndexError),
    Case("set-row", lambda x, y: _assign(x, np.s_[:, 1], y), CUBE, floats(4)),
    Case("set-mask", lambda x: _assign(x, x > 0, 0), CUBE),
    Case("set-casts", lambda x: _assign(x, 0, 1.7), ints(2, 2)),
    Case("set-array", lambda x: _assign(x, [1, 0], np.ones((2, 4), "float32")), MATRIX),
    Case("set-misfit", lambda x, y: _assign(x, 0, y), MATRIX, floats(3)),
    Case("iterate", list, MATRIX),
    Case("reversed-axes", lambda x: (x.T, x.mT), CUBE),
    Case(
        "empties",
        lambda x: [list(y.shape) for y in (paddle.empty([2]), paddle.empty_like(x), x.new_empty([1]))],
        MATRIX,
    ),
]
