"""The callbacks for VisualDL and Weights & Biases, against stand-ins for those packages."""

import sys
from unittest import mock

import paddle


def fit(callback):
    net, data = paddle.nn.Linear(2, 1), paddle.io.TensorDataset([paddle.ones([4, 2]), paddle.ones([4, 1])])
    model = paddle.Model(net)
    model.prepare(paddle.optimizer.SGD(0.1, parameters=net.parameters()), paddle.nn.MSELoss())
    model.fit(data, data, batch_size=2, epochs=2, verbose=0, callbacks=[callback])
    return model.evaluate(data, verbose=0)["loss"][0]


def test_visualdl(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "visualdl", package := mock.Mock())
    last = fit(paddle.callbacks.VisualDL(str(tmp_path)))
    package.LogWriter.assert_called_once_with(str(tmp_path))
    written = [call.kwargs for call in package.LogWriter().add_scalar.call_args_list]
    assert [(each["tag"][0], each["step"]) for each in written] == list(zip("ttette", [0, 1, 0, 2, 3, 1]))
    assert written[-1] == {"tag": "eval/loss", "step": 1, "value": last}
    package.LogWriter().close.assert_called_once()


def test_wandb(monkeypatch):
    monkeypatch.setitem(sys.modules, "wandb", package := mock.Mock(run=None))
    last = fit(paddle.callbacks.WandbCallback("mine", mode="disabled", tags=["a"]))
    (started,) = package.init.call_args_list
    assert (started.kwargs["project"], started.kwargs["tags"]) == ("mine", ["a"])
    package.init().log.assert_called_with({"eval/loss": last, "eval/step": 1})
    package.init().finish.assert_called_once()
