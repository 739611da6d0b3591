"""One graph, recorded with unknown sizes, gives the eager results for every shape."""

import numpy as np
import pytest

import paddle

FUNCTIONS = {
    "slices": lambda x: x[1:-1, ::2] + x[-1, None, ::2],
    "mask": lambda x: x[x > 0],
    "assign": lambda x: x.clone().index_fill(paddle.to_tensor([-1]), 1, 7).fill_diagonal_(3),
    "ranges": lambda x: paddle.arange(x.shape[1], 0, -1, "float32") * x + paddle.linspace(0, 1, x.shape[1]),
    "triangle": lambda x: x.tril(1) + paddle.eye(*x.shape),
    "moves": lambda x: x.roll([1, -7], [0, 1]).flip(0).tile([2, 1]).repeat_interleave(2, 1),
    "order": lambda x: x.topk(2)[0] + x.median(1, True) + x.sort(0).cumsum(1)[:, :2],
    "moments": lambda x: x.std(0) * x.norm(3, 0) + x.logsumexp(0),
    "einsum": lambda x: paddle.einsum("ij,kj->ik", x, x).diagonal(1),
    "fft": lambda x: paddle.fft.irfft(paddle.fft.rfft(x, norm="ortho")),
    "equal_all": lambda x: x.equal_all(x.T),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_one_graph_serves_every_shape(name):
    function = FUNCTIONS[name]
    spec = paddle.static.InputSpec([None, None], "float32")
    compiled = paddle.jit.to_static(function, input_spec=[spec], full_graph=True)
    for shape in ((3, 4), (6, 5)):
        x = paddle.to_tensor(np.random.default_rng(0).normal(size=shape), "float32")
        np.testing.assert_allclose(compiled(x).numpy(), function(x).numpy(), rtol=1e-5, atol=1e-5)
