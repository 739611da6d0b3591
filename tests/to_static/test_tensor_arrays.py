"""Lists that grow in converted loops: values, gradients and exports, and work that is linear in the rounds."""

import functools
import tracemalloc

import numpy as np
import pytest

import paddle
from oarlock.runtime.executable import SizedExecutable
from oarlock.runtime.segments import Segment
from paddle import static
from paddle.static import InputSpec

whole = functools.partial(paddle.jit.to_static, full_graph=True, input_spec=[InputSpec([None, None])])


def doubled_rows(x):
    found = []
    for at in range(x.shape[0]):
        found.append(x[at] * 2)
    return found


def keywords(x):
    found = doubled_rows(x)
    return paddle.stack(found, dim=1) + paddle.cat(tensors=[*found], dim=0).sum() + paddle.add_n(inputs=found).sum()


def recurrence(x):
    states = [x[0]]
    for at in range(1, x.shape[0]):
        if x[at, 0] > -0.5:
            states.append(paddle.tanh(states[-1] + x[at]) / len(states))
    return paddle.stack(states)


def pieces_of_any_length(x):
    found = []
    for row in x:
        found.append(row[row > -0.5] * 2)
    return paddle.concat([paddle.concat(found), found[-1], found[0]])


def wider_and_wider(x):
    found = [x]
    for at in range(x.shape[0]):
        found.append(x[:, : at + 1] * x[at, 0])
    found[1] = x[:, :2]
    last = found.pop()
    return paddle.concat([*found, last * 2], axis=1)


def nested_loops(x):
    found = []
    for row in x:
        for value in row:
            found.append(value * row)
    return paddle.concat(found[1:])


def gradient_in_the_graph(x):
    return paddle.grad((recurrence(x) ** 2).sum() + wider_and_wider(x).sum(), x, create_graph=True)[0]


def outcome(function, array):
    x = paddle.to_tensor(array, stop_gradient=False)
    out = function(x)
    (out * out).sum().backward()
    return out.numpy(), x.grad.numpy()


FUNCTIONS = [keywords, recurrence, pieces_of_any_length, wider_and_wider, nested_loops]


@pytest.mark.parametrize("function", [*FUNCTIONS, gradient_in_the_graph])
def test_matches_eager(function, tmp_path):
    forms = [whole(function)]
    if function in FUNCTIONS:
        paddle.jit.save(forms[0], str(tmp_path / "f"))
        forms.append(paddle.jit.load(str(tmp_path / "f")))
    for shape in ((4, 3), (2, 5)):
        array = np.random.default_rng(3).standard_normal(shape).astype("float32")
        for form in forms:
            for found, expected in zip(outcome(form, array), outcome(function, array)):
                assert found.shape == expected.shape
                np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


def test_stacking_pieces_of_different_lengths_raises():
    stacking = whole(lambda x: paddle.stack([row[row > 0] for row in x]))
    assert stacking(paddle.to_tensor([[1.0, -1], [-1, 2]])).tolist() == [[1], [2]]
    with pytest.raises(ValueError, match="differ in shape"):
        stacking(paddle.to_tensor([[1.0, 1], [-1, 2]]))


@pytest.mark.parametrize("mode", ["training", "no_grad", "loaded"])
def test_a_longer_loop_compiles_nothing_in_its_rounds_and_keeps_little(mode, monkeypatch, tmp_path):
    function, specialised = whole(lambda x: paddle.stack(doubled_rows(x)) if mode == "loaded" else recurrence(x)), []
    if mode == "loaded":
        paddle.jit.save(function, str(tmp_path / "f"))
        function = paddle.jit.load(str(tmp_path / "f"))
    find = Segment._find
    monkeypatch.setattr(Segment, "_find", lambda *call: specialised.append(call) or find(*call))

    def step(rounds):
        x = paddle.ones([rounds, 8192])
        x.stop_gradient = False
        with paddle.set_grad_enabled(mode != "no_grad"):
            out = function(x)
        if mode != "no_grad":
            out.sum().backward()

    step(3)
    specialised.clear()
    tracemalloc.start()
    try:
        step(80)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(specialised) < 12
    assert peak < 20 * 80 * 8192 * 4  # keeping each round's stack would take 40 times the result


def test_a_static_array_is_written_in_a_loop_and_differentiated():
    paddle.enable_static()
    try:
        with static.program_guard(static.Program(), static.Program()):
            x = static.data("x", [2])
            x.stop_gradient = False

            def step(at, seen):
                return at + 1, paddle.tensor.array_write(x * at.astype("float32"), at, seen)

            start = [paddle.zeros([1], "int64"), paddle.tensor.create_array("float32")]
            _, seen = static.nn.while_loop(lambda at, _: at < 3, step, start)
            paddle.tensor.array_write(x[:1] * 7, 1, seen)
            out = paddle.concat(seen)
            fetches = [out, paddle.tensor.array_read(seen, 1), *static.gradients(out.sum(), x)]
            found = static.Executor().run(feed={"x": np.ones(2, "float32")}, fetch_list=fetches)
    finally:
        paddle.disable_static()
    assert [each.tolist() for each in found] == [[0, 0, 7, 2, 2], [7], [9, 2]]


def sum_of_rows(x):
    total = x[0] * 0
    for at in range(x.shape[0]):
        total = total + x[at] * x[at]
    return total


def sum_of_picks(x):
    total, at = x[:1] * 0, paddle.zeros([1], "int64")
    while at < x.shape[0]:
        total, at = total + x[at] * x[at], at + 1
    return total


@pytest.mark.parametrize("function", [sum_of_rows, sum_of_picks])
def test_no_round_of_a_loop_makes_a_gradient_for_all_the_rows(function, monkeypatch):
    array, made = np.random.default_rng(0).standard_normal((40, 1024)).astype("float32"), []
    wrap = SizedExecutable.tensors
    monkeypatch.setattr(SizedExecutable, "tensors", lambda own, results: made.extend(results) or wrap(own, results))
    x = paddle.to_tensor(array, stop_gradient=False)
    whole(function)(x).sum().backward()
    np.testing.assert_allclose(x.grad.numpy(), 2 * array, rtol=1e-5)
    assert len(made) > 40 and sum(result.size >= array.size for result in made) < 4
