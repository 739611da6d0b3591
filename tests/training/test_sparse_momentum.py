"""Momentum on a sparse table, against NumPy. PaddlePaddle's own steps differ from these."""

import numpy as np

import paddle


def test_a_sparse_table_takes_the_steps_of_a_dense_one():
    rng, table = np.random.default_rng(0), paddle.nn.Embedding(50, 96, sparse=True)
    optimizer = paddle.optimizer.Momentum(1.0, 0.5, parameters=table.parameters())
    weight, velocity = table.weight.numpy().astype("float64"), np.zeros((50, 96))
    for _ in range(6):
        ids, slopes = rng.integers(0, 50, 4), rng.standard_normal((4, 96), "float32")
        (table(paddle.to_tensor(ids)) * paddle.to_tensor(slopes)).sum().backward()
        optimizer.step()
        optimizer.clear_grad()
        velocity *= 0.5
        np.add.at(velocity, ids, slopes)
        weight -= velocity
    np.testing.assert_allclose(table.weight.numpy(), weight, atol=1e-5)
