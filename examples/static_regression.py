"""Fits a small network to a noisy curve with a static Program, and tests a clone of it."""

import numpy as np

import paddle
from paddle import static

paddle.enable_static()
paddle.seed(0)
x, y = static.data("x", [None, 1]), static.data("y", [None, 1])
hidden = static.nn.fc(x, 32, activation="tanh")
loss = paddle.nn.functional.mse_loss(static.nn.fc(hidden, 1), y)
testing = static.default_main_program().clone(for_test=True)
paddle.optimizer.Adam(0.02).minimize(loss)

executor = static.Executor(paddle.CPUPlace())
executor.run(static.default_startup_program())
random = np.random.default_rng(0)


def batch(size):
    points = random.uniform(-3, 3, (size, 1)).astype("float32")
    return {"x": points, "y": np.sin(points) + random.normal(0, 0.05, points.shape).astype("float32")}


for _ in range(400):
    executor.run(feed=batch(64))
(error,) = executor.run(testing, feed=batch(1000), fetch_list=[loss])
print(f"mean squared error on new points: {error:.4f}")
