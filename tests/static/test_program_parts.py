"""Declaring variables, finding and copying steps, and the sums of a click model. The values are PaddlePaddle's."""

import numpy as np
import pytest

import paddle
from paddle import static


def test_declared_variables_are_fed_written_or_read_from_the_scope():
    block = static.default_main_program().global_block()
    x = static.Variable(block, name="x", shape=[-1, 2], dtype="float32")
    kept = block.create_var(name="kept", shape=[2], dtype="float32", persistable=True)
    out = block.create_var(shape=[2], dtype="float32")
    paddle.assign((x * kept).sum(0), out)
    static.global_scope().var("kept").get_tensor().set(np.float32([2, 3]))
    static.Executor().run(static.default_startup_program())
    fetched = [out, *static.gradients(out, x)]
    found = static.Executor().run(feed={"x": np.ones((2, 2), "float32")}, fetch_list=fetched)
    assert [each.tolist() for each in found] == [[4, 6], [[2, 3], [2, 3]]]
    assert block.create_var(name="x") is x and isinstance(x, static.Variable) and not x.stop_gradient
    with pytest.raises(ValueError, match="named 'x' already"):
        block.create_var(name="x", dtype="int64")
    with pytest.raises(ValueError, match="needs a shape"):
        block.create_var(name="y")
    with pytest.raises(NotImplementedError, match="capacity"):
        static.Variable(block, shape=[1], capacity=3)


def test_results_are_found_by_their_steps_ids():
    program, x = static.default_main_program(), static.data("x", [2])
    y = paddle.tanh(x)
    ids = [step.id() for step in program.global_block().ops]
    assert [id(each) for each in program.get_value_by_op_id(ids)] == [id(x), id(y)]
    assert program.get_value_by_op_id(ids[-1])[0] is y
    with pytest.raises(ValueError, match="no step"):
        program.get_value_by_op_id(-1)


def test_a_copy_trains_as_its_original_does():
    program, copied, mapping = static.default_main_program(), static.Program(), paddle.pir.IrMapping()
    loss = static.nn.fc(static.data("x", [-1, 3]), 1).square().mean()
    paddle.optimizer.SGD(0.1).minimize(loss)
    program.copy_to_block(mapping, copied.global_block())
    executor, losses, feed = static.Executor(), [], {"x": np.ones((2, 3), "float32")}
    for each, fetched in ((program, loss), (copied, mapping.look_up(loss))):
        executor.run(static.default_startup_program())
        losses.append([executor.run(each, feed, [fetched])[0] for _ in range(3)])
    np.testing.assert_allclose(*losses)
    assert losses[1][2] < losses[1][0] and mapping.has(loss) and mapping.size() > 1
    assert copied.clone(for_test=True).num_ops() == program.clone(for_test=True).num_ops()


def test_the_sums_of_a_click_model():
    totals = static.ctr_metric_bundle(*(static.data(name, [-1, 1]) for name in ("x", "label", "weight")))
    executor = static.Executor()
    executor.run(static.default_startup_program())
    for weight in (1, 0, 2):
        columns = {"x": [0.2, 0.7, 0.9], "label": [0, 1, 1], "weight": [weight, 1, 1]}
        found = executor.run(feed={name: np.float32(x)[:, None] for name, x in columns.items()}, fetch_list=totals)
    np.testing.assert_allclose(np.concatenate(found), [0.42, 1.8, 5.4, 5.786913, 6, 9], rtol=1e-6)


def test_a_program_of_mixed_types_is_promoted():
    total = static.data("x", [1], "float32") + static.data("y", [1], "float64")
    program = paddle.base.process_type_promotion(static.default_main_program())
    (found,) = static.Executor().run(program, {"x": np.float32([1]), "y": np.float64([1e-12])}, [total])
    assert found.dtype == np.float64 and found[0] == 1 + 1e-12
    with pytest.raises(TypeError, match="needs a Program"):
        paddle.base.process_type_promotion(total)
