"""Sorting tokens by expert, against loops in NumPy: PaddlePaddle has these for GPUs alone."""

import numpy as np
import pytest

import paddle
from oarlock.backends.cpu.backend import always_compiling
from paddle.nn.functional import moe_permute, moe_unpermute

rng = np.random.default_rng(0)
ROUTES = np.int32([[2, 0], [-1, 2], [-1, -1], [0, 3], [2, 3]])
TOKENS, WEIGHTS = rng.standard_normal((5, 6), "float32"), rng.random((5, 2), "float32")
COUNTS = [2, 0, 3, 2]


def there_and_back(tokens, routes, weights, counts=COUNTS):
    rows, rowmap, row_weights, scales = moe_permute(tokens, tokens[:, :1], routes, weights, 4, counts, 2)
    back = moe_unpermute(rows, rowmap, routes, row_weights, 5, 4, using_weighted_combine=True)
    return rows, rowmap, row_weights, scales, *back


@pytest.mark.parametrize("convert", [lambda f: f, lambda f: paddle.jit.to_static(f, full_graph=True)])
def test_tokens_go_to_their_experts_and_come_back(convert):
    rows, rowmap, weights = np.zeros((8, 6), "float32"), np.full((5, 4), -1, "int32"), np.zeros(8, "float32")
    for expert, start in ((0, 0), (2, 2), (3, 6)):
        for row, (token, choice) in enumerate(np.argwhere(expert == ROUTES), start):
            rows[row], rowmap[token, expert], weights[row] = TOKENS[token], row, WEIGHTS[token, choice]
    used = WEIGHTS * (ROUTES >= 0)
    tokens = paddle.to_tensor(TOKENS, stop_gradient=False)
    with always_compiling():
        found = convert(there_and_back)(tokens, paddle.to_tensor(ROUTES), paddle.to_tensor(WEIGHTS))
    for x, expected in zip(found, (rows, rowmap, weights, rows[:, :1], TOKENS * used.sum(1, keepdims=True), used)):
        assert (x.numpy().shape, x.numpy().dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(x.numpy(), expected, rtol=1e-6)
    found[4].sum().backward()
    np.testing.assert_allclose(tokens.grad.numpy(), used.sum(1, keepdims=True).repeat(6, 1), rtol=1e-6)
    with pytest.raises((ValueError, IndexError)):
        convert(there_and_back)(tokens, paddle.to_tensor(ROUTES), paddle.to_tensor(WEIGHTS), [2, 0, 2, 2])


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e4m3fn"])
def test_narrow_tokens_keep_their_type(dtype):
    tokens, routes = paddle.ones([5, 6]).astype(dtype), paddle.to_tensor(ROUTES)
    rows, rowmap, weights, _ = moe_permute(tokens, None, routes, paddle.to_tensor(WEIGHTS), 4, COUNTS, 1)
    sums, _ = moe_unpermute(rows, rowmap, routes, weights, 5, 4)
    assert rows.dtype == sums.dtype == tokens.dtype
    assert sums.astype("float32")[:, 0].tolist() == [2, 1, 0, 2, 2]
    with pytest.raises(ValueError, match="must be below 3"):
        moe_permute(tokens, None, routes, paddle.to_tensor(WEIGHTS), 3, COUNTS[:3], 1)
