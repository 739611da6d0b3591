"""Sparse tensors against their dense forms, and the sampling of neighbours."""

import copy
import io

import numpy as np
import pytest
from module_calls import holes, numbers

import paddle
from paddle import geometric, sparse
from paddle.nn import functional as dense_functional
from paddle.sparse.nn import functional as F

T = paddle.to_tensor


def scrambled(x):
    """COO, in reverse order, with each entry given as two halves."""
    x = x.to_sparse_coo(x.ndim)
    indices, values = x.indices().flip(1).tile([1, 2]), x.values().flip(0).tile([2]) / 2
    return sparse.sparse_coo_tensor(indices, values, x.shape, stop_gradient=x.stop_gradient)


FORMS = {
    "coo": lambda x: x.to_sparse_coo(x.ndim),
    "csr": lambda x: x.to_sparse_csr(),
    "rows": lambda x: x.to_sparse_coo(x.ndim).to_sparse_coo(x.ndim - 1),
    "scrambled": scrambled,
}
# Functions of a sparse x and y of one shape, and of a dense w that they can multiply; and the same for dense ones.
CALLS = {
    "add": (lambda x, y, w: x + y - x * 3, None),
    "multiply": (lambda x, y, w: -x * y / 2, None),
    "multiply-dense": (lambda x, y, w: x * w.mT + w.mT, None),
    "square": (lambda x, y, w: sparse.square(x), lambda x, y, w: x * x),
    "matmul": (lambda x, y, w: x @ w, None),
    "matmul-shared": (lambda x, y, w: x @ w.flatten(0, -2)[:4], None),
    "matmul-left": (lambda x, y, w: sparse.matmul(w, x), lambda x, y, w: w @ x),
    "matmul-sparse": (lambda x, y, w: x @ sparse.transpose(y, [*range(y.ndim - 2), -1, -2]), lambda x, y, w: x @ y.mT),
    "addmm": (lambda x, y, w: sparse.addmm(y, x, w @ w.mT, 2, 3), lambda x, y, w: 2 * y + 3 * x @ w @ w.mT),
    "sum": (lambda x, y, w: sparse.sum(x, -2, keepdim=True), lambda x, y, w: x.sum(-2, keepdim=True)),
    "reshape": (lambda x, y, w: sparse.reshape(x, [-1, 6]), lambda x, y, w: x.reshape([-1, 6])),
    "slice": (lambda x, y, w: sparse.slice(x, [-1, 0], [1, 1], [-1, 9]), lambda x, y, w: x[1:, ..., 1:-1]),
}


def agree(found, expected, inputs):
    """The values, and the gradients of a weighted sum."""
    found = found.to_dense()
    np.testing.assert_allclose(found, expected, atol=1e-5)
    weights = T(numbers(*expected.shape, seed=9))
    grads = [
        paddle.grad((each * weights).sum(), inputs, retain_graph=True, allow_unused=True) for each in (found, expected)
    ]
    for x, ours, theirs in zip(inputs, *grads):
        assert (ours is None) == (theirs is None)
        if ours is not None:
            np.testing.assert_allclose(ours[x != 0], theirs[x != 0], atol=1e-5)


@pytest.mark.parametrize("batch", [(), (2,)])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", CALLS)
def test_agrees_with_the_dense_form(name, form, batch):
    arrays = holes(*batch, 3, 4), holes(*batch, 3, 4, seed=1), numbers(*batch, 4, 3, seed=2)
    x, y, w = inputs = [T(each, stop_gradient=False) for each in arrays]
    call, reference = CALLS[name]
    agree(call(FORMS[form](x), FORMS[form](y), w), (reference or call)(x, y, w), inputs)


@pytest.mark.parametrize("name", CALLS)
def test_without_entries(name):
    x, w, (call, reference) = paddle.zeros([3, 4]), paddle.ones([4, 3]), CALLS[name]
    empty = sparse.sparse_coo_tensor([[], []], [], [3, 4])
    assert call(empty.to_sparse_csr(), empty, w).to_dense().tolist() == (reference or call)(x, x, w).tolist()


@pytest.mark.parametrize("form", ["coo", "csr", "scrambled"])
def test_attention_and_masked_products(form):
    q, k, v = inputs = [T(numbers(2, 2, 5, 3, seed=seed), stop_gradient=False) for seed in range(3)]
    seen, padding, allowed = T(holes(4, 5, 5)), T(holes(2, 5, seed=1)), paddle.ones([5, 5]).tril()
    scores = q @ k.mT
    sampled = sparse.masked_matmul(q.flatten(0, 1), k.flatten(0, 1).mT, FORMS[form](seen))
    agree(sampled, scores.flatten(0, 1) * (seen != 0).float(), inputs)
    kept = (seen.reshape([2, 2, 5, 5]) * padding[:, None, None] * allowed) != 0
    assert not kept.any(-1).all()
    shares = dense_functional.softmax(paddle.where(kept, scores / 3**0.5, -1e9)) * kept.float()
    agree(F.attention(q, k, v, FORMS[form](seen), padding, allowed), shares @ v, inputs)


@pytest.mark.parametrize("rank", [2, 3])
@pytest.mark.parametrize("kind", ["Conv", "SubmConv"])
def test_convolutions(kind, rank):
    x = T(holes(2, *[5] * rank, 2, whole=1), stop_gradient=False)
    window = {"stride": 2 if kind == "Conv" else 1, "padding": 2, "dilation": 2}
    layer = getattr(sparse.nn, f"{kind}{rank}D")(2, 3, 3, bias_attr=False, **window)
    weight, convolve = layer.weight.transpose([rank + 1, rank, *range(rank)]), getattr(dense_functional, f"conv{rank}d")
    expected = convolve(x, weight, data_format="NHWC" if rank == 2 else "NDHWC", **window)
    expected = expected if kind == "Conv" else expected * (x != 0).any(-1, keepdim=True).float()
    agree(layer(scrambled(x)), expected, [x, layer.weight])


def test_pooling_with_a_last_partial_window():
    x = T(np.abs(holes(1, 3, 3, 3, 2, whole=1)), stop_gradient=False)
    expected = dense_functional.max_pool3d(x, 2, ceil_mode=True, data_format="NDHWC")
    agree(F.max_pool3d(x.to_sparse_coo(4), 2, ceil_mode=True), expected, [x])


def test_batch_norms_are_converted_each_to_its_kind():
    model = paddle.nn.LayerList([sparse.nn.BatchNorm(2), paddle.nn.BatchNorm1D(2), paddle.nn.ReLU()])
    x = T(holes(1, 3, 3, 3, 2, whole=1)).to_sparse_coo(4)
    expected = model[0](x).values().tolist()
    model = sparse.nn.SyncBatchNorm.convert_sync_batchnorm(model)
    assert [type(each) for each in model] == [sparse.nn.SyncBatchNorm, paddle.nn.SyncBatchNorm, paddle.nn.ReLU]
    assert model[0](x).values().tolist() == expected


def test_principal_components():
    x = holes(9, 4).astype("float64")
    u, s, v = sparse.pca_lowrank(T(x).to_sparse_csr(), 4)
    np.testing.assert_allclose((u * s) @ v.T, x - x.mean(0), atol=1e-9)


def test_nothing_takes_the_dense_size():
    n = 2 * 10**9
    x = sparse.sparse_coo_tensor([[n - 1, 0, 0], [0, n - 1, 5]], [2.0, 3.0, 3.0], [n, n])
    assert (x @ x).indices().tolist() == [[0, n - 1, n - 1], [0, 5, n - 1]]
    assert F.softmax(x).values().tolist() == [1, 0.5, 0.5]
    assert sparse.divide(x + x, sparse.sqrt(x * x)).values().tolist() == [2, 2, 2]
    assert sparse.sum(sparse.slice(sparse.reshape(x, [-1]), [0], [6], [n * n])).values().tolist() == [5]
    image = sparse.reshape(x, [1, n, n, 1])
    assert [layer(1, 2, 3)(image).nnz() for layer in (sparse.nn.SubmConv2D, sparse.nn.Conv2D)] == [3, 5]


def test_members_and_gradients():
    indices = T([[1, 0], [0, 2]], "int32")
    x = sparse.sparse_coo_tensor(indices, [1.0, 2.0], dtype="float64", stop_gradient=False)
    indices[0, 0] = x.indices()[0, 0] = 99
    assert (x.shape, x.size, x.nnz(), x.sparse_dim(), x.dense_dim(), x.dim()) == ([2, 3], 6, 2, 2, 0, 2)
    assert paddle.is_tensor(x) and sparse.is_same_shape(x, x.to_dense()) and not (x.is_dense() or x.is_coalesced())
    assert x.coalesce().indices().dtype is paddle.int32 and "values=[1. 2.]" in repr(x.cpu())
    sparse.mv(x, T([3.0, 4, 5], "float64")).sum().backward()
    assert x.grad.to_dense().tolist() == [[0, 0, 5], [3, 0, 0]]
    x.clear_grad()
    sparse.square(x.clone()).backward(x.detach())
    assert x.grad.values().tolist() == [2, 8]
    assert (np.float32(2) * copy.deepcopy(x).astype("float32")).values().tolist() == [2, 4]


def test_second_derivatives_of_a_product():
    x, w = T(holes(3, 4), stop_gradient=False), T(numbers(4, 2), stop_gradient=False)
    first = [paddle.grad((each @ w).square().sum(), w, create_graph=True)[0] for each in (x.to_sparse_csr(), x)]
    agree(*first, [x, w])


@pytest.mark.parametrize("full_graph", [False, True])
def test_to_static_takes_and_gives_sparse_tensors(full_graph):
    def step(x, w):
        return F.relu(x) @ w, x + x

    compiled = paddle.jit.to_static(step, full_graph=full_graph)
    for seed in range(3):
        x, w = T(holes(3, 4, seed=seed), stop_gradient=False), T(numbers(4, 2), stop_gradient=False)
        product, doubled = compiled(x.to_sparse_csr(), w)
        agree(product + doubled @ w, (x.clip(0) + 2 * x) @ w, [x, w])


@pytest.mark.parametrize("form", ["coo", "csr"])
def test_a_layer_with_a_sparse_matrix_exports(form, tmp_path):
    class Graph(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.edges = FORMS[form](T(holes(3, 4)))

        def forward(self, x):
            return sparse.matmul(self.edges, x)

    paddle.jit.save(Graph(), str(tmp_path / "m"), [paddle.static.InputSpec([4, None])])
    np.testing.assert_allclose(
        paddle.jit.load(str(tmp_path / "m"))(T(numbers(4, 2))), holes(3, 4) @ numbers(4, 2), 1e-5
    )


def test_neighbours_are_drawn_without_replacement_and_by_weight():
    paddle.seed(0)
    row, colptr, nodes = T([3, 7, 0, 9, 1], "int32"), T([0, 1, 1, 5]), T([2, 1, 0] * 500)
    found, counts, edges = geometric.sample_neighbors(row, colptr, nodes, 2, paddle.arange(5), True)
    assert counts.tolist() == [2, 0, 1] * 500 and found.tolist() == row[edges].tolist()
    edges = edges.numpy().reshape(500, 3)
    assert (edges[:, 0] < edges[:, 1]).all() and not edges[:, 2].any()
    np.testing.assert_allclose(np.bincount(edges.ravel())[1:] / 500, 0.5, atol=0.07)
    found, _ = geometric.weighted_sample_neighbors(row, colptr, T([1.0, 3, 0, 1, 0]), T([2] * 900), 1)
    assert set(found.tolist()) == {7, 9} and np.mean(found.numpy() == 7) == pytest.approx(0.75, abs=0.05)
    assert geometric.sample_neighbors(row, colptr, T([2]))[0].tolist() == [7, 0, 9, 1]


def matrix():
    return T(holes(3, 4)).to_sparse_csr()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sparse.sparse_coo_tensor([[0, 2]], [1.0, 2.0], [2]), "axis 0: index 2 is outside"),
        (lambda: sparse.sparse_coo_tensor([[0], [-1]], [1.0], [2, 2]), "axis 1: index -1 is outside"),
        (lambda: sparse.sparse_coo_tensor([[0.5]], [1.0]), "int32 or int64"),
        (lambda: sparse.sparse_coo_tensor([[0, 1]], [1.0]), "name 2 entries"),
        (lambda: sparse.sparse_coo_tensor([[0]], [1.0], [2, 2]), "do not fit"),
        (lambda: sparse.sparse_coo_tensor([[0], [0]], [1.0], [2**32, 2**32]), "2..63 places"),
        (lambda: sparse.sparse_csr_tensor([0, 2, 1], [0], [1.0], [2, 2]), "crows must .* be sorted"),
        (lambda: sparse.sparse_csr_tensor([0, 1, 9], [0], [1.0], [2, 2]), "crows counts 9"),
        (lambda: sparse.sparse_csr_tensor([0, 1], [0], [1.0], [2, 2]), "needs 3 crows"),
        (lambda: sparse.sparse_csr_tensor([0, 1], [2], [1.0], [1, 2]), "column 2 is outside"),
        (lambda: sparse.sparse_csr_tensor([0, 0, 2], [1, 0], [1.0, 2.0]), "cols of row 1 must be sorted"),
        (lambda: matrix() @ paddle.ones([3, 2]), "can't be multiplied"),
        (lambda: matrix() + sparse.transpose(matrix(), [1, 0]), "differ"),
        (lambda: sparse.reshape(matrix(), [5, -1]), "does not fit"),
        (lambda: matrix().indices(), "belongs to COO"),
        (lambda: np.asarray(matrix()), "to_dense"),
        (lambda: paddle.save({"a": matrix()}, io.BytesIO()), "save its indices"),
        (lambda: paddle.exp(matrix()), "SparseTensor"),
        (lambda: sparse.sin(paddle.ones([2])), "must be a sparse tensor"),
        (lambda: geometric.sample_neighbors(T([1]), T([0, 1]), T([1])), "input_nodes: index 1"),
        (lambda: geometric.sample_neighbors(T([1]), T([0, 2]), T([0])), "colptr: index 2"),
        (lambda: geometric.sample_neighbors(T([1]), T([1, 0]), T([0])), "steps of colptr"),
        (lambda: geometric.weighted_sample_neighbors(T([1]), T([0, 1]), T([-1.0]), T([0]), 1), "edge_weight"),
        (lambda: geometric.reindex_graph(T([1]), T([2, 3]), T([3])), "counts that sum to 3"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize("member", ["values", "indices", "crows", "cols", "nnz", "coalesce", "is_coalesced"])
def test_a_dense_tensor_refuses_sparse_members(member):
    with pytest.raises(TypeError, match=f"{member} needs a sparse tensor"):
        getattr(paddle.ones([2]), member)()
