"""What recommenders ask of Programs. Names and numbers were recorded from PaddlePaddle."""

import pathlib
import runpy

import numpy as np
import pytest

import paddle
from paddle import nn, static
from paddle.distributed import fleet
from paddle.hapi.callbacks import CallbackList
from paddle.nn import functional as F

HERE = pathlib.Path(__file__).parent


def started():
    (executor := static.Executor()).run(static.default_startup_program())
    return executor


def test_results_have_paddles_names():
    x = static.data("x", [None, 4])
    results = {
        "sigmoid_0.tmp_0": F.sigmoid(x),
        "sigmoid_1.tmp_0": nn.Sigmoid()(x),
        "softmax_0.tmp_0": nn.Softmax()(x),
        "linear_0.tmp_1": nn.Linear(4, 2)(x),
        "linear_1.tmp_0": nn.Linear(4, 2, bias_attr=False)(x),
        "fc_0.tmp_2": static.nn.fc(x, 2, activation="sigmoid"),
        "slice_0.tmp_0": paddle.slice(x, [1], [0], [1]),
        "clip_0.tmp_0": paddle.clip(x, 0, 1),
        "concat_0.tmp_0": paddle.concat([x, x], 1),
        "joined_0.tmp_0": paddle.concat([x, x], 1, name="joined"),
        "split_0.tmp_1": paddle.split(x, 2, 1)[1],
        "matmul_v2_0.tmp_0": paddle.matmul(x, x, transpose_y=True),
        "tmp_0": 1 - x,
        "x_slice_0": x[:, 1],
    }
    assert [each.name for each in results.values()] == list(results)
    assert all(static.default_main_program().global_block().vars[name] is each for name, each in results.items())


def auc_program(rate):
    x, label = static.data("x", [None, 2]), static.data("l", [None, 1], "int64")
    chances, runs = F.softmax(nn.Linear(2, 2)(x)), static.create_global_var([1], 0, "int64", True)
    paddle.assign(runs + 1, runs)
    overall, recent, _ = static.auc(chances, label, num_thresholds=7, slide_steps=2)
    paddle.optimizer.Adam(rate).minimize(chances[:, 0].mean())
    return [overall, recent, chances, runs]


@pytest.mark.parametrize(
    ("writer", "rate", "expected"),
    [
        ("released", 0.01, [[0.6285714, 0.75, 0.4727525, 4], [0.5803571, 0.5, 0.467778, 5]]),
        ("paddle", 0.5, [[0.4428571, 0.6875, 0.5523531, 4], [0.4196429, 0.1666667, 0.5312631, 5]]),
    ],
)
def test_training_goes_on_from_a_stored_checkpoint(writer, rate, expected):
    """Each was saved after three steps, by this project's last release or by PaddlePaddle, which stores the rate."""
    fetches, executor = auc_program(rate), started()
    static.load(static.default_main_program(), HERE / "checkpoints" / writer)
    for number, labels, wanted in zip((4, 5), ([0, 0, 1], [1, 0, 1]), expected):
        feed = {"x": np.float32([[1, 2], [3, -1], [0, 0]]) / number, "l": np.int64(labels)}
        np.testing.assert_allclose([x.flat[0] for x in executor.run(feed=feed, fetch_list=fetches)], wanted, rtol=1e-5)


def test_loops_and_branches_use_up_names_as_in_paddle():
    x = static.data("x", [None, 5, 3])
    nn.RNN(nn.GRUCell(3, 2))(x)
    static.nn.while_loop(lambda n: n < 3, lambda n: [n + 1], [paddle.zeros([1])])
    static.nn.cond(x.sum() > 0, lambda: x + 1, lambda: x - 1)
    counter = static.create_global_var([1], 0, "int64", True)
    assert counter.name == "_generated_var_7"
    started(), static.set_program_state(static.default_main_program(), {"global_var_0": np.int64([4])})
    assert np.array(counter.get_value()) == 4


def test_a_checkpoint_has_paddles_names_and_shapes(tmp_path):
    auc_program(0.01), started()
    static.save(static.default_main_program(), tmp_path / "own")
    for suffix in ("pdparams", "pdopt"):
        files = (tmp_path / f"own.{suffix}", HERE / "checkpoints" / f"paddle.{suffix}")
        ours, theirs = ({k: (x.size, x.dtype) for k, x in paddle.load(f, return_numpy=True).items()} for f in files)
        assert ours == theirs


def sequences():
    rows = paddle.base.create_lod_tensor(np.float32([[1, 5], [2, 3], [4, 0]]), [[2, 0, 1]], paddle.CPUPlace())
    return static.data("x", [None, 2], lod_level=1), {"x": rows}


POOLED = {
    "sum": [3, 8],
    "average": [1.5, 4],
    "sqrt": [2.12132, 5.656854],
    "max": [2, 5],
    "first": [1, 5],
    "last": [2, 3],
}


def test_sequences():
    x, feed = sequences()
    pooled = [static.nn.sequence_pool(x * 1, kind, pad_value=9.0) for kind in POOLED]
    ones = paddle.ParamAttr(initializer=nn.initializer.Constant(1))
    others = [static.nn.sequence_softmax(x[:, :1]), static.nn.sequence_expand(pooled[0], x)]
    others.append(static.nn.sequence_conv(x, 1, param_attr=ones))
    *found, softmax, expanded, convolved = started().run(feed=feed, fetch_list=pooled + others)
    np.testing.assert_allclose(found, [[first, [9, 9], [4, 0]] for first in POOLED.values()], rtol=1e-6)
    np.testing.assert_allclose(softmax[:, 0], [0.2689414, 0.7310586, 1], rtol=1e-6)
    assert expanded.tolist() == [[3, 8], [3, 8], [4, 0]] and convolved.tolist() == [[11], [11], [4]]
    with pytest.raises(ValueError, match="'x' must be fed sequences"):
        static.Executor().run(feed={"x": np.array(feed["x"])}, fetch_list=pooled)
    with pytest.raises(ValueError, match="lod_level"):
        static.nn.sequence_pool(pooled[0], "sum")


def test_a_model_of_sequences_is_exported_with_their_lengths(tmp_path):
    x, feed = sequences()
    pooled, wanted, prefix = static.nn.sequence_pool(x, "sum"), [[3, 8], [0, 0], [4, 0]], str(tmp_path / "model")
    assert pooled.name == "sequence_pool_0.tmp_0"
    static.save_inference_model(prefix, [x], [pooled], executor := started())
    program, names, fetches = static.load_inference_model(prefix, executor)
    assert names == ["x"] and executor.run(program, feed, fetches)[0].tolist() == wanted
    predictor = paddle.inference.create_predictor(paddle.inference.Config(f"{prefix}.json", f"{prefix}.pdiparams"))
    (handle,) = map(predictor.get_input_handle, predictor.get_input_names())
    handle.copy_from_cpu(np.array(feed["x"]))
    with pytest.raises(ValueError, match="call set_lod"):
        predictor.run()
    with pytest.raises(ValueError, match="never fall"):
        handle.set_lod([[0, 3, 2]])
    handle.set_lod([[0, 2, 4]])
    with pytest.raises(ValueError, match="4 rows by its offsets"):
        predictor.run()
    handle.set_lod(feed["x"].lod())
    predictor.run()
    assert handle.lod() == [[0, 2, 2, 3]]
    assert predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu().tolist() == wanted


@pytest.mark.filterwarnings("error")
def test_a_checkpoint_has_a_recurrent_layers_packed_weights(tmp_path):
    nn.LSTM(3, 2, 2, "bidirect"), started()
    static.save(program := static.default_main_program(), tmp_path / "own")
    state = static.load_program_state(tmp_path / "own")
    for name, start in {"0.w_1": 24, "1.w_0": 40, "3.w_1": 160, "0.b_0": 176, "3.b_1": 232}.items():  # as in Paddle
        part = state[f"lstm_cell_{name}"].ravel()
        assert (state["lstm_0.w_0"][start : start + part.size] == part).all()
    static.set_program_state(program, state)


def test_loaders_from_generators():
    x = static.data("x", [None, 1])
    total, executor = x.sum(), static.Executor()
    loader = paddle.io.DataLoader.from_generator([x], 2).set_sample_generator(lambda: [([n],) for n in range(5)], 2)
    assert [executor.run(feed=feed, fetch_list=[total])[0] for feed in loader()] == [1, 5]
    loader = paddle.io.DataLoader.from_generator([x], 2, iterable=False)
    loader.set_batch_generator(lambda: [[np.float32([3, 4])]])
    for _ in range(2):
        loader.start()
        assert executor.run(fetch_list=[total]) == [7]
        with pytest.raises(paddle.base.core.EOFException):
            executor.run(fetch_list=[total])
        loader.reset()


def test_a_model_in_static_mode_shares_its_weights_with_the_scope():
    network = nn.Linear(2, 2)
    model = paddle.Model(network, [static.InputSpec([None, 2])], [static.InputSpec([None, 1], "int64")])
    model.prepare(paddle.optimizer.SGD(0.1, parameters=model.parameters()), nn.CrossEntropyLoss())
    x, y = np.ones((2, 2), "float32"), np.ones((2, 1), "int64")
    losses = [model.train_batch([x], [y])[0] for _ in range(2)]
    assert losses[0] > losses[1] and not paddle.in_dynamic_mode()
    out = network(static.data("x", [None, 2]))
    np.testing.assert_allclose(static.Executor().run(feed={"x": x}, fetch_list=[out]), model.predict_batch([x]), 1e-6)


def test_a_list_of_callbacks():
    steps, callback = [], paddle.callbacks.Callback()
    callback.on_eval_batch_end = lambda step, logs: steps.append(step)
    CallbackList([callback, callback]).on_batch_end("eval", 3)
    assert steps == [3, 3]


def test_role_makers_know_workers_alone():
    assert fleet.UserDefinedRoleMaker(current_id=0, role=fleet.Role.WORKER, worker_num=1)._is_first_worker()
    with pytest.raises(NotImplementedError, match="parameter servers"):
        fleet.UserDefinedRoleMaker(role=fleet.Role.SERVER)


def test_the_example(tmp_path):
    paddle.seed(0)
    assert runpy.run_path(str(HERE.parents[1] / "examples" / "train_clicks.py"))["main"](tmp_path) > 0.75
