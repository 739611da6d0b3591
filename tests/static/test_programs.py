"""Programs against eager execution and NumPy."""

import copy
import pathlib
import runpy
import sys

import numpy as np
import pytest

import paddle
from paddle import base, nn, static

X = np.random.default_rng(0).standard_normal((6, 2, 5, 5)).astype("float32")
Y = np.arange(6).reshape(6, 1) % 3


def started():
    executor = static.Executor()
    executor.run(static.default_startup_program())
    return executor


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=2e-4, atol=1e-5)


@pytest.mark.parametrize(
    "kind", ["SGD", "Momentum", "Adam", "AdamW", "Adagrad", "RMSProp", "Adamax", "Adadelta", "Lamb"]
)
def test_training_and_testing_match_eager(kind):
    def optimizer(parameters):
        schedule = paddle.optimizer.lr.StepDecay(0.01, 1, 0.5)
        options = {"parameters": parameters, "grad_clip": nn.ClipGradByGlobalNorm(0.5)}
        return getattr(paddle.optimizer, kind)(learning_rate=schedule, **options), schedule

    with base.dygraph.guard():
        net = nn.Sequential(nn.Conv2D(2, 4, 3, bias_attr=False), nn.BatchNorm2D(4), nn.ReLU(), nn.Dropout(0.2))
        net.append(nn.Flatten()).append(nn.Linear(36, 3))
        eager = copy.deepcopy(net)
        (stepper, schedule), expected = optimizer(eager.parameters()), []
        paddle.seed(3)
        for _ in range(3):
            loss = nn.functional.cross_entropy(eager(paddle.to_tensor(X)), paddle.to_tensor(Y))
            loss.backward()
            stepper.step()
            stepper.clear_grad()
            schedule.step()
            expected.append(float(loss))
        eager.eval()
        expected_logits = eager(paddle.to_tensor(X[:2])).numpy()
    logits = net(static.data("x", [None, 2, 5, 5]))
    loss = nn.functional.cross_entropy(logits, static.data("y", [None, 1], "int64"))
    stepper, schedule = optimizer(None)
    stepper.minimize(loss)
    testing = static.default_main_program().clone(for_test=True)
    executor = started()
    paddle.seed(3)
    for wanted in expected:
        close(executor.run(feed={"x": X, "y": Y}, fetch_list=[loss])[0], wanted)
        schedule.step()
    for _ in range(2):
        close(executor.run(testing, {"x": X[:2]}, [logits])[0], expected_logits)


def test_bad_runs_name_the_cause_and_change_nothing():
    x = static.data("x", [None, 2])
    loss = static.nn.fc(x, 1, name="layer").mean()
    paddle.optimizer.SGD(0.1).minimize(loss)
    good = np.ones((1, 2), "float32")
    with pytest.raises(RuntimeError, match=r"layer\.w_0.*startup"):
        static.Executor().run(feed={"x": good}, fetch_list=[loss])
    executor, main = started(), static.default_main_program()
    before = np.array(main.state_dict()["layer.w_0"])
    with static.program_guard(static.Program()):
        foreign = static.data("other", [1])
        with pytest.raises(ValueError, match="another Program"):
            foreign + x
    for feed, fetch, cause in [({}, loss, "'x'"), ({"x": good.T}, loss, r"\[2, 1\]"), ({"x": good}, foreign, "other")]:
        with pytest.raises(ValueError, match=cause):
            executor.run(feed=feed, fetch_list=[fetch])
    executor.run(feed={"x": good}, fetch_list=[loss], use_prune=True)
    close(np.array(main.state_dict()["layer.w_0"]), before)
    close(executor.run(feed={"x": good}, fetch_list=["layer.w_0@GRAD"])[0], good.T)
    assert "layer.w_0" in str(main)


def test_loops_with_tensor_arrays_and_their_gradients():
    x, count = static.data("x", [2]), static.data("count", [1], "int64")
    x.stop_gradient = False
    powers = paddle.tensor.array_write(x, paddle.zeros([1], "int64"))

    def body(at):
        paddle.tensor.array_write(paddle.tensor.array_read(powers, at - 1) * x, at, powers)
        return at + 1

    static.nn.while_loop(lambda at: at < count, body, [paddle.ones([1], "int64")])
    last = paddle.tensor.array_read(powers, paddle.tensor.array_length(powers) - 1)
    (first,) = static.gradients(last, x)
    (second,) = static.gradients(first, x)
    values = np.array([2, 0.5], "float32")
    for n in (4, 2):
        found = started().run(feed={"x": values, "count": np.array([n])}, fetch_list=[last, first, second])
        close(found, [values**n, n * values ** (n - 1), n * (n - 1) * values ** (n - 2)])


def test_switch_case_py_func_and_counters():
    x, index = static.data("x", [2]), static.data("index", [1], "int32")
    x.stop_gradient = False
    chosen = static.nn.switch_case(index, {1: lambda: x + 1, 3: lambda: x * x}, lambda: -x)
    out = static.py_func(np.exp, chosen, paddle.zeros([2]), lambda y, grad: np.array(y) * np.array(grad), chosen)
    runs = static.create_global_var([1], 0, "int64", persistable=True)
    paddle.increment(runs)
    (grad,) = static.gradients(out, x)
    executor, a = started(), np.array([0.5, -1], "float32")
    for run, (at, value, slope) in enumerate([(1, a + 1, 1), (3, a * a, 2 * a), (2, -a, -1)], 1):
        found = executor.run(feed={"x": a, "index": np.array([at], "int32")}, fetch_list=[out, grad, runs])
        close(found[:2], [np.exp(value), np.exp(value) * slope])
        assert found[2] == run


def test_layer_functions_have_the_right_shapes():
    image, rows = static.data("image", [None, 4, 6, 6]), static.data("rows", [None, 3, 4])
    layers = static.nn
    outputs = {
        layers.conv2d(image, 2, 3, act="relu"): (1, 2, 4, 4),
        layers.conv2d_transpose(image, 2, output_size=13, stride=2): (1, 2, 13, 13),
        layers.conv3d(image.unsqueeze(1), 2, 3): (1, 2, 2, 4, 4),
        layers.batch_norm(image): (1, 4, 6, 6),
        layers.group_norm(layers.instance_norm(layers.layer_norm(image)), 2): (1, 4, 6, 6),
        layers.prelu(layers.prelu(image, "channel"), "element"): (1, 4, 6, 6),
        layers.fc([rows, layers.row_conv(rows, 1)], 5, 2, activation="tanh"): (1, 3, 5),
        layers.bilinear_tensor_product(rows[:, 0], rows[:, 1], 2): (1, 2),
        layers.embedding(rows.argmax(-1), [4, 7]): (1, 3, 7),
    }
    feed = {"image": np.ones((1, 4, 6, 6), "float32"), "rows": np.ones((1, 3, 4), "float32")}
    assert [out.shape for out in started().run(feed=feed, fetch_list=list(outputs))] == list(outputs.values())


def test_auc_counts_ordered_pairs():
    scores, labels = np.array([0.1, 0.4, 0.35, 0.8], "float32"), np.array([[0], [0], [1], [1]])
    overall, batch, _ = static.auc(static.data("p", [None, 2]), static.data("y", [None, 1], "int64"))
    executor, both = started(), np.stack([1 - scores, scores], 1)
    close(executor.run(feed={"p": both, "y": labels}, fetch_list=[overall, batch]), [0.75, 0.75])
    close(executor.run(feed={"p": both, "y": 1 - labels}, fetch_list=[overall, batch]), [0.5, 0.25])


def test_moving_average_is_applied_and_restored():
    weight = static.create_parameter([1], "float32", default_initializer=nn.initializer.Constant(0.0))
    paddle.optimizer.SGD(1.0).minimize(-weight.sum())
    average = static.ExponentialMovingAverage(0.5)
    average.update()
    executor = started()
    executor.run()
    executor.run()
    with average.apply(executor):
        close(np.array(weight.get_value()), [(0.25 * 1 + 0.5 * 2) / 0.75])
    close(np.array(weight.get_value()), [2])


def slot_dataset(kind, paths):
    x, y = static.data("x", [None, 2]), static.data("y", [None, 1], "int64")
    dataset = base.DatasetFactory().create_dataset(kind)
    dataset.init(batch_size=2, thread_num=2, use_var=[x, y])
    dataset.set_filelist(paths)
    return dataset, x, y


def test_slot_files_as_people_save_them(tmp_path):
    paths = [tmp_path / "第一; echo", tmp_path / "second"]
    paths[0].write_bytes(b"\xef\xbb\xbf2 1 2 1 3\r\n\r\n2 4 5 1 6\r\n2 7 8 1 9")
    paths[1].write_text("2 1 1 1 1\n")
    dataset, x, y = slot_dataset("QueueDataset", paths)
    replace = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read().replace(b'9', b'0'))"
    dataset.set_pipe_command(f'"{sys.executable}" -c "{replace}"')
    seen = []
    static.py_func(lambda a, b: seen.extend(np.hstack([a, b]).tolist()), [x, y], None)
    started().infer_from_dataset(dataset=dataset)
    assert sorted(seen) == [[1, 1, 1], [1, 2, 3], [4, 5, 6], [7, 8, 0]]


@pytest.mark.parametrize("line", ["2 1 2", "2 1 x 1 3", "1 1 1 3", "2 1 2 1 3 4", "0 1 3"])
def test_a_bad_line_is_reported_with_its_place(line, tmp_path):
    (tmp_path / "part").write_text(f"2 1 2 1 3\n{line}\n")
    with pytest.raises(ValueError, match="part, line 2"):
        slot_dataset("InMemoryDataset", [tmp_path / "part"])[0].load_into_memory()


def test_a_state_that_does_not_fit_changes_nothing(tmp_path):
    static.nn.fc(static.data("x", [None, 2]), 3, name="layer")
    main = static.default_main_program()
    started()
    static.save(main, tmp_path / "model")
    paddle.save(main.state_dict(), tmp_path / "state")
    main.set_state_dict(paddle.load(tmp_path / "state"))
    with pytest.raises(AssertionError, match=r"layer\.w_0"):
        static.set_program_state(main, {"layer.b_0": np.ones(3, "float32"), "layer.w_0": np.ones(2, "float32")})
    for name, array in static.load_program_state(tmp_path / "model").items():
        close(np.array(main.state_dict()[name]), array)


def test_the_example_learns(capsys):
    runpy.run_path(str(pathlib.Path(__file__).parents[2] / "examples" / "static_regression.py"))
    assert float(capsys.readouterr().out.split()[-1]) < 0.02


def test_pruning_keeps_what_the_targets_need():
    x, other = static.data("x", [2]), static.data("other", [2])
    y = static.setitem(
        x * paddle.create_parameter([2], "float32", default_initializer=paddle.nn.initializer.Constant(3.0)), 0, 7.0
    )
    static.nn.fc(other.unsqueeze(0), 4)
    whole, executor = static.default_main_program(), static.Executor()
    executor.run(static.default_startup_program())
    pruned = whole.clone()._prune([y])
    assert [op.attr("name") for op in pruned.global_block().ops if op.type == "data"] == ["x"]
    assert (pruned.parameters_num(), whole.parameters_num()) == (1, 3)
    assert executor.run(pruned, {"x": np.ones(2, "float32")}, [y])[0].tolist() == [7, 3]


def test_squeeze_drops_a_named_axis_of_unknown_size():
    x = static.data("x", [None, None, 3])
    assert (x.squeeze().shape, x.squeeze([0, 2]).shape) == ([-1, -1, 3], [-1, 3])
    y, executor = x.squeeze(1), static.Executor()
    assert executor.run(feed={"x": np.ones((2, 1, 3), "float32")}, fetch_list=[y])[0].shape == (2, 3)
    with pytest.raises(ValueError, match="number of elements"):
        executor.run(feed={"x": np.ones((2, 2, 3), "float32")}, fetch_list=[y])


def test_an_in_place_function_changes_an_input_for_later_steps_alone():
    x = static.data("x", [None])
    before = x + 0
    x.unsqueeze_(-1).scale_(2.0)
    found = static.Executor().run(feed={"x": np.float32([1, 2])}, fetch_list=[before, x + 0])
    assert [each.tolist() for each in found] == [[1, 2], [[2], [4]]]
