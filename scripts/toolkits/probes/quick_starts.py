"""`quick_starts.py PACKAGE RESULTS.npz` runs the first examples of a package, and saves what they give.

The frameworks' random streams differ, so weights come from NumPy, and a batch holds all the data.
"""

import collections
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

import paddle
from paddle import nn

Results = Iterator[tuple[str, Any]]


def seed_weights(parameters: Iterable[paddle.Tensor]) -> None:
    rng = np.random.default_rng(0)
    for parameter in parameters:
        if not parameter.stop_gradient:
            values = rng.normal(0, 0.2, list(parameter.shape))
            parameter.set_value(paddle.to_tensor(values).astype(parameter.dtype))


def seeded_adam(parameters: list[paddle.Tensor], **options: Any) -> paddle.optimizer.Adam:
    seed_weights(parameters)
    return paddle.optimizer.Adam(parameters=parameters, **options)


def deepxde() -> Results:
    os.environ["DDE_BACKEND"] = "paddle"
    import deepxde as dde

    def poisson(x: paddle.Tensor, y: paddle.Tensor) -> paddle.Tensor:
        return -dde.grad.hessian(y, x) - np.pi**2 * paddle.sin(np.pi * x)

    line = dde.geometry.Interval(-1, 1)
    ends = dde.icbc.DirichletBC(line, lambda x: 0, lambda x, on_boundary: on_boundary)
    points = np.linspace(-1, 1, 9, dtype="float32")[:, None]
    model = dde.Model(dde.data.PDE(line, poisson, ends, 16, 2), dde.nn.FNN([1, 16, 16, 1], "tanh", "Glorot uniform"))
    seed_weights(model.net.parameters())
    model.compile("adam", lr=0.01)
    history, _ = model.train(iterations=20, display_every=5)
    yield "losses", history.loss_train
    yield "residuals", model.predict(points, operator=poisson)
    model.restore(model.save("poisson"))
    dde.optimizers.set_LBFGS_options(maxiter=5)
    model.compile("L-BFGS")
    model.train()
    yield "solution", model.predict(points)

    rng = np.random.default_rng(0)
    inputs, targets = (rng.random((8, 6), "float32"), points), rng.random((8, 9), "float32")
    net = dde.nn.DeepONetCartesianProd([6, 8, 8], [1, 8, 8], "relu", "Glorot normal")
    model = dde.Model(dde.data.TripleCartesianProd(inputs, targets, inputs, targets), net)
    seed_weights(net.parameters())
    model.compile("adam", lr=0.01, decay=("inverse time", 2, 0.5))
    model.train(iterations=5)
    yield "DeepONet", model.predict(inputs)

    def fractional(x: paddle.Tensor, y: paddle.Tensor, matrix: Any) -> paddle.Tensor:
        if "oarlock" not in sys.modules:  # PaddlePaddle has no sparse product on a CPU
            product = dde.backend.sparse_tensor(*matrix).to_dense() @ y
        else:
            product = dde.backend.sparse_dense_matmul(dde.backend.sparse_tensor(*matrix), y)
        return product - paddle.cos(x[: product.shape[0]])

    data = dde.data.FPDE(line, fractional, 1.5, ends, [20], meshtype="dynamic", num_domain=12, num_boundary=2)
    model = dde.Model(data, dde.nn.FNN([1, 16, 16, 1], "tanh", "Glorot uniform"))
    seed_weights(model.net.parameters())
    model.compile("adam", lr=0.01)
    yield "fractional losses", model.train(iterations=20, display_every=5)[0].loss_train


def paddlets() -> Results:
    collections.Iterable = Iterable  # PaddleTS 1.1 imports it from where Python 3.9 had it
    import pandas as pd
    from paddlets import TSDataset
    from paddlets.models import forecasting
    from paddlets.models.model_loader import load

    hours = np.arange(64, dtype="float32")
    table = pd.DataFrame({"load": np.sin(hours / 3), "sun": hours % 2})
    data = TSDataset.load_from_dataframe(table, target_cols="load", observed_cov_cols="sun")
    models = {
        "MLPRegressor": {},
        "RNNBlockRegressor": {"rnn_type_or_module": "LSTM", "hidden_size": 8},
        "LSTNetRegressor": {"dropout_rate": 0.0},
        "TCNRegressor": {"dropout_rate": 0.0},
        "NBEATSModel": {"num_stacks": 2, "layer_widths": 8},
        "TransformerModel": {"dropout_rate": 0.0},
    }
    for name, options in models.items():
        model = getattr(forecasting, name)(16, 4, optimizer_fn=seeded_adam, max_epochs=2, batch_size=64, **options)
        model.fit(data)
        yield name, model.predict(data).to_numpy()
        if name == "MLPRegressor":
            model.save("forecaster", network_model=True)
            yield f"{name} after loading", load("forecaster").predict(data).to_numpy()


def interpretdl() -> Results:
    import interpretdl as it

    net = nn.Sequential(nn.Conv2D(3, 4, 3, 2), nn.BatchNorm2D(4), nn.ReLU(), nn.Flatten(), nn.Linear(4 * 15 * 15, 5))
    seed_weights(net.parameters())
    image = np.random.default_rng(0).integers(0, 256, (32, 32, 3), "uint8")
    methods = {
        "IntGradCV": {"num_random_trials": 1, "steps": 4},
        "SmoothGrad": {"n_samples": 4},
        "ScoreCAM": {"target_layer_name": "2"},
        "Occlusion": {"sliding_window_shapes": (1, 16, 16), "strides": (1, 16, 16)},
    }
    for name, options in methods.items():
        np.random.seed(0)
        explainer = getattr(it, f"{name}Interpreter")(net, device="cpu")
        yield name, explainer.interpret(image, resize_to=32, crop_to=32, visual=False, **options)


np.random.seed(0)
QUICK_STARTS = {function.__name__: function for function in (deepxde, paddlets, interpretdl)}
np.savez(sys.argv[2], **dict(QUICK_STARTS[sys.argv[1]]()))
