"""Tensors that share memory in Paddle stay in step, in any layout and mode. NumPy is the oracle."""

import copy
import ctypes
import pickle
import random
import sys
import tracemalloc

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from oarlock.core import primitive
from oarlock.core.tensor import Tensor

SHAPE = (2, 3, 4, 4)


def numbers(*shape, dtype="float64"):
    return np.random.default_rng(0).standard_normal(shape).astype(dtype)


def channels_last(array):
    return Tensor.wrap(np.ascontiguousarray(array.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2))


def features():
    y = F.conv2d(paddle.to_tensor(numbers(2, 8, 20, 20, dtype="float32")), paddle.ones([16, 8, 3, 3]))
    assert not y.array().flags.c_contiguous
    return y


def random_view(rng, array, detaching):
    """One way to take a view, for NumPy and for Paddle."""
    axis, other = rng.randrange(array.ndim), rng.randrange(array.ndim)
    start, order = rng.randrange(array.shape[axis]), rng.sample(range(array.ndim), array.ndim)
    part = (*[slice(None)] * axis, slice(start, None, rng.choice([1, 2, -1])))
    choices = [
        (lambda a: a[part], lambda x: x[part]),
        (lambda a: a.transpose(order), lambda x: x.transpose(order)),
        (lambda a: a.reshape(len(a), -1), lambda x: x.reshape([len(x), -1])),
        (lambda a: a.reshape(-1), lambda x: x.flatten()),
    ]
    if detaching:
        choices += [(lambda a: a, lambda x: x.detach())] * 2
    if array.ndim > 1:
        row = (*[slice(None)] * axis, start)
        choices.append((lambda a: a[row], lambda x: x[row]))
    if axis != other:

        def diagonal(a):
            view = a.diagonal(0, axis, other)
            view.flags.writeable = True
            return view

        choices.append((diagonal, lambda x: x.diagonal(0, axis, other)))
    return rng.choice(choices)


def random_program(seed, detaching):
    """A function that takes views of a list of tensors or arrays, and writes to them, from one step up to another."""
    rng, arrays, steps = random.Random(seed), [numbers(*SHAPE)], []
    for _ in range(14):
        at = rng.randrange(len(arrays))
        if rng.random() < 0.6:
            steps.append(("view", at, random_view(rng, arrays[at], detaching)))
            arrays.append(steps[-1][2][0](arrays[at]))
        else:
            index = [[rng.randrange(size)] for size in arrays[at].shape]
            steps.append((rng.choice(["square", "row", "element"]), at, tuple(index)))

    def run(xs, first, last):
        for kind, at, detail in steps[first:last]:
            x = xs[at]
            if kind == "view":
                xs.append(detail[isinstance(x, Tensor)](x))
            elif kind == "square":
                x[...] = x * x * 0.1 + x
            elif kind == "row":
                x[detail[0][0]] = x[0] * xs[-1].mean()
            else:
                x[detail] = xs[0].mean() * xs[-1].mean()
        return xs

    return run


@pytest.mark.parametrize("lazy", [False, True])
def test_random_views_and_writes_agree_with_numpy(lazy):
    for seed in range(80):
        run, middle = random_program(seed, detaching=True), seed % 8
        tensors = run([channels_last(numbers(*SHAPE))], 0, middle)
        (paddle.jit.to_static(run) if lazy else run)(tensors, middle, 11)
        for tensor, array in zip(run(tensors, 11, 14), run([numbers(*SHAPE)], 0, 14), strict=True):
            np.testing.assert_allclose(tensor.numpy(), array, err_msg=f"seed {seed}")


@pytest.mark.parametrize("lazy", [False, True])
def test_gradients_through_random_views_and_writes_agree_with_finite_differences(lazy):
    start, direction = numbers(*SHAPE), numbers(2, *SHAPE)[1]
    for seed in range(30):
        run, middle = random_program(seed, detaching=False), seed % 8

        def loss(xs):
            return sum((x * x).sum() * at for at, x in enumerate(xs, 1))

        leaf = channels_last(start)
        leaf.stop_gradient = False
        tensors = run([leaf * 1], 0, middle)
        (paddle.jit.to_static(run) if lazy else run)(tensors, middle, 11)
        loss(run(tensors, 11, 14)).backward()
        above, below = (loss(run([start + step * direction], 0, 14)) for step in (1e-6, -1e-6))
        found = (leaf.grad.numpy() * direction).sum()
        assert found == pytest.approx((above - below) / 2e-6, rel=1e-5, abs=1e-5), f"seed {seed}"


@pytest.mark.parametrize(
    "alias",
    [
        lambda y: y.reshape([2, -1]).detach(),
        lambda y: y.reshape([2, -1]).data,
        lambda y: y.detach().flatten_(),
        lambda y: y.flatten()[:].detach_(),
        lambda y: paddle.nn.Parameter(y.flatten(), False),
    ],
)
def test_aliases_of_a_convolution_see_each_others_writes(alias):
    y = features()
    other = alias(y)
    other.fill_(2)
    assert (y.numpy() == 2).all()
    y.fill_(3)
    assert (other.numpy() == 3).all()


def test_an_optimizer_step_reaches_a_reshaped_alias():
    weight = paddle.nn.Parameter(features())
    flat = weight.detach().flatten().detach()
    weight.sum().backward()
    paddle.optimizer.SGD(1.0, parameters=[weight]).step()
    np.testing.assert_array_equal(flat.numpy(), weight.numpy().ravel())


def test_copies_of_an_alias_are_tensors_of_their_own():
    weight = paddle.nn.Parameter(features())
    for original in (weight, weight.detach().flatten().detach()):
        for copied in (copy.deepcopy(original), pickle.loads(pickle.dumps(original))):
            copied.detach().flatten().zero_()
            assert not copied.numpy().any() and original.numpy().any()


def test_a_detached_view_keeps_its_place_in_memory():
    x = paddle.arange(12, dtype="float32").reshape([3, 4])
    row = x[1].detach()
    assert (x.T.detach().strides, row.offset, row.as_strided([2], [1]).tolist()) == ([1, 4], 16, [0, 1])
    row.stop_gradient = False
    assert row.as_strided([2], [2], row.offset).tolist() == [4, 6]


def test_data_ptr_is_of_row_major_memory_that_stays_shared():
    y = features()
    row, alias, before = y[1].flatten(), y.detach(), y.numpy()
    memory = np.ctypeslib.as_array((ctypes.c_float * y.size).from_address(y.data_ptr()))
    np.testing.assert_array_equal(memory, before.ravel())
    assert row.data_ptr() - alias.data_ptr() == row.offset == 4 * 5184
    memory[:] = 7
    assert all((each.numpy() == 7).all() for each in (y, row, alias))


def test_dlpack_gives_the_strides_that_the_tensor_tells():
    y = features()
    view = y.transpose([0, 1, 3, 2]).detach()
    array = np.from_dlpack(view)
    assert [stride // 4 for stride in array.strides] == view.strides == [5184, 324, 1, 18]
    y.flatten().fill_(1)
    assert (array == 1).all()
    paddle.from_dlpack(paddle.to_dlpack(y.flatten().detach())).fill_(2)
    assert (y.numpy() == 2).all()


def test_a_strided_array_keeps_its_strides():
    array = numbers(4, 6)
    x = paddle.from_numpy(array[::-1, ::2].T)
    assert x.strides == [2, -6] and not x.is_contiguous() and np.from_dlpack(x.contiguous()).flags.c_contiguous
    x[1:, :3].diagonal().fill_(9)
    assert array[3, 2] == array[2, 4] == 9 and (array == 9).sum() == 2


def test_a_lazy_trace_reads_and_writes_shared_arrays_in_order():
    def function(x):
        staging = np.zeros(5000, "float32")
        first, second = paddle.from_numpy(staging), paddle.from_numpy(staging[:])
        half = first[:2500]
        for value in range(3):
            staging[:] = value
            x = x + first + half.mean()
        first.add_(x)
        seen = float(staging[0])
        half.scale_(2)
        return x + second, seen

    static = paddle.jit.to_static(function)
    for _ in range(3):
        out, seen = static(paddle.zeros([5000]))
        assert (out[0].item(), out[-1].item(), seen) == (22, 14, 8)


def test_a_whole_graph_refuses_shared_arrays_that_it_would_misread():
    def refill(x):
        staging = np.zeros(3, "float32")
        for value in range(3):
            staging[:] = value
            x = x + paddle.from_numpy(staging)
        return x

    def write_one(first, second):
        first[0] = 1
        return second * 2

    with pytest.raises(RuntimeError, match="shares its memory"):
        paddle.jit.to_static(refill, full_graph=True)(paddle.zeros([3]))
    array, y = np.zeros(3), channels_last(numbers(*SHAPE))
    for pair in [(paddle.from_numpy(array), paddle.from_numpy(array)), (y, y.flatten().detach())]:
        with pytest.raises(Exception, match="also gets as another input"):
            paddle.jit.to_static(write_one, full_graph=True)(*pair)


def test_the_tape_keeps_a_shared_array_as_it_was():
    array, weight = np.ones(3), paddle.to_tensor(np.ones(3), stop_gradient=False)
    out = (weight * paddle.from_numpy(array)).sum()
    array[:] = 5
    out.backward()
    assert weight.grad.tolist() == [1, 1, 1]


as_strided = np.lib.stride_tricks.as_strided
STRIDED = {
    "as_strided": (
        "float64",
        lambda x: x.as_strided([2, 2], [1, 7], 8),
        lambda a: as_strided(a[0, 0, 1:], (2, 2), (8, 56)),
    ),
    "unfold": ("float64", lambda x: x.unfold(1, 2, 2), lambda a: a.reshape(3, 2, 2, 2).transpose(0, 1, 3, 2)),
    "diagonal": ("float64", lambda x: x.diagonal(-1, 0, 2), lambda a: as_strided(a[1], (4, 2), (16, 72))),
    "dtype": ("float64", lambda x: x.view("int32"), lambda a: a.view("int32")),
    "real": ("complex128", paddle.real, np.real),
    "imag": ("complex128", lambda x: x[1:].imag(), lambda a: a[1:].imag),
    "as_real": ("complex128", paddle.as_real, lambda a: a[..., None].view("float64")),
    "as_complex": ("float64", paddle.as_complex, lambda a: a.view("complex128")[..., 0]),
}


@pytest.mark.parametrize("mode", ["eager", "lazy", "whole"])
@pytest.mark.parametrize("name", STRIDED)
def test_strided_views_share_memory(name, mode):
    dtype, of_tensor, of_array = STRIDED[name]

    def function(x, take):
        view = take(x)
        view[1] = 3
        x[0] = x[0] * 2
        return view

    static = function if mode == "eager" else paddle.jit.to_static(function, full_graph=mode == "whole")
    for _ in range(3):
        array = numbers(3, 4, 2, dtype=dtype)
        x = paddle.to_tensor(array)
        view, expected = static(x, of_tensor), function(array, of_array)
        if mode != "whole":
            x[2], array[2] = 5, 5
        np.testing.assert_array_equal(view.numpy(), expected)
        np.testing.assert_array_equal(x.numpy(), array)


def test_gradients_flow_through_a_write_to_a_part_of_complex_numbers():
    pairs, new = (paddle.to_tensor(numbers(*shape), stop_gradient=False) for shape in [(3, 2), (2,)])
    z = paddle.as_complex(pairs * 1)
    z.imag()[1:] = new
    (z.real() * 2 + z.imag() * 3).sum().backward()
    assert (pairs.grad.tolist(), new.grad.tolist()) == ([[2, 3], [2, 0], [2, 0]], [3, 3])


def test_overlapping_windows_are_written_off_the_tape_only():
    def fill(x):
        x.unfold(0, 2, 1)[1] = 9

    for function in (fill, paddle.jit.to_static(fill)):
        function(x := paddle.zeros([4]))
        assert x.tolist() == [0, 9, 9, 0]
    with pytest.raises(NotImplementedError, match="repeat elements"):
        fill(paddle.to_tensor(numbers(4), stop_gradient=False) * 1)


def test_a_type_that_the_strides_do_not_fit_refuses_writes():
    with pytest.raises(ValueError, match="read-only"):
        paddle.as_complex(paddle.ones([2, 3]).T).zero_()


ROWS = paddle.to_tensor([3, 700, 3])
MASK = paddle.to_tensor(np.arange(2000 * 64).reshape(2000, 8, 8) % 999 == 5)
BY_INDEX = {
    "setitem": lambda x, v: x.__setitem__(ROWS, v) or x,
    "apart": lambda x, v: x.__setitem__((ROWS, slice(None), ROWS % 8), v[:, :, 0]) or x,
    "mask": lambda x, v: x.__setitem__(paddle.arange(2000) == 5, v[0, 0, 0]) or x,
    "slice": lambda x, v: x.__setitem__(slice(4, 7), v) or x,
    "masked_scatter_": lambda x, v: x.masked_scatter_(MASK, v),
    "scatter_": lambda x, v: x.scatter_(ROWS, v),
    "scatter_sum": lambda x, v: x.scatter_(ROWS, v, overwrite=False),
    "index_add_": lambda x, v: x.index_add_(ROWS, 0, v),
    "index_fill_": lambda x, v: x.index_fill_(ROWS, 0, v[0, 0, 0]),
    "index_put_": lambda x, v: x.index_put_([ROWS], v, accumulate=True),
    "put_along_axis_": lambda x, v: x.put_along_axis_(ROWS.reshape([3, 1, 1]), v, 0, "add"),
}


def peak_bytes(work):
    paddle.device.empty_cache()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("on_tape", [False, True])
@pytest.mark.parametrize("name", BY_INDEX)
def test_writing_a_few_rows_copies_nothing_and_agrees_with_a_recording(name, on_tape):
    write, results = BY_INDEX[name], []
    for function in (paddle.jit.to_static(write), write, write):
        leaves = [paddle.to_tensor(numbers(n, 8, 8), stop_gradient=not on_tape) for n in (2000, 3)]
        x = leaves[0] * 1
        peak = peak_bytes(lambda: function(x, leaves[1])) if len(results) == 2 else function(x, leaves[1])  # noqa: B023
        results.append([x, *(paddle.grad((x * x).sum(), leaves) if on_tape else ())])
    assert peak < x.size * 8 / 4
    for expected, found in zip(results[0], results[2]):
        np.testing.assert_allclose(found.numpy(), expected.numpy())


@pytest.mark.parametrize("on_tape", [False, True])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_write_does_not_visit_the_views_that_it_misses(axis, on_tape):
    def calls(count):
        x, kept, events = paddle.zeros([count, count]), [], []
        row = paddle.to_tensor(np.ones(count, "float32"), stop_gradient=not on_tape)
        sys.setprofile(lambda *event: events.append(None))
        try:
            for at in range(count):
                index = (*[slice(None)] * axis, at)
                x[index] = row
                kept.append(x[index])
        finally:
            sys.setprofile(None)
        return len(events)

    assert calls(200) < 5 * calls(50)


@pytest.mark.parametrize("index", [int, lambda at: paddle.to_tensor([at])], ids=["slice", "gather"])
def test_the_gradient_of_a_recurrence_over_rows_makes_few_whole_tensors(index):
    x = paddle.to_tensor(numbers(40, 1000), stop_gradient=False)
    out = paddle.zeros([40, 1000], "float64")
    for at in range(1, 40):
        out[index(at)] = out[index(at - 1)] * 0.5 + x[index(at)]
    assert 0 < whole_tensors_in_backward(out.sum(), x) < 10
    np.testing.assert_allclose(x.grad.numpy()[:, 0], [0, *(2 - 0.5 ** np.arange(38, -1, -1))])


@pytest.mark.parametrize(
    "read",
    [
        lambda x, at: x.T[at],
        lambda x, at: x.T[[at, at]],
        lambda x, at: x.reshape([100, 800])[at],
        lambda x, at: x[::-1].T[1:][at],
        lambda x, at: x.T.reshape([100, 800])[at],
        lambda x, at: x[::-1, 1:].reshape([100, 780]).T[[at, 3, at]],
    ],
)
def test_the_gradient_of_rows_of_a_new_view_makes_few_whole_tensors(read):
    x = paddle.to_tensor(numbers(2000, 40), stop_gradient=False)
    places, expected = np.arange(x.size).reshape(x.shape), np.ones(x.size)
    loss = sum(read(x, at).sum() * at for at in range(30)) + x.sum()
    for at in range(30):
        np.add.at(expected, read(places, at), at)
    x.register_hook(lambda grad: None)
    assert whole_tensors_in_backward(loss, x) < 15
    np.testing.assert_array_equal(x.grad.numpy().ravel(), expected)


def test_the_gradient_of_writes_through_new_views_makes_few_whole_tensors():
    x, rows = (paddle.to_tensor(numbers(*dims), stop_gradient=False) for dims in ((2000, 40), (30, 2000)))
    out = x * 1
    for at in range(30):
        out.T.reshape([40, 50, 40])[at] = rows[at].reshape([50, 40])
    weights = numbers(2000, 40)
    assert whole_tensors_in_backward((out * paddle.to_tensor(weights)).sum(), x) < 15
    np.testing.assert_array_equal(x.grad.numpy(), weights * (np.arange(40) >= 30))
    np.testing.assert_array_equal(rows.grad.numpy(), weights.T[:30])


def test_a_loop_that_reshapes_a_convolution_s_result_copies_it_a_few_times():
    image = paddle.nn.Conv2D(16, 16, 1)(paddle.randn([2, 16, 20, 20]))
    expected, rows = image.numpy().reshape(32, 400), [image.reshape([32, 400])[at] for at in range(32)]
    assert all(np.shares_memory(row.buffer, image.buffer) for row in rows)
    np.testing.assert_array_equal(paddle.stack(rows), expected)
    other = paddle.nn.Conv2D(16, 16, 1)(image)
    flat = other.reshape([32, 400])
    other.zero_()
    assert not flat.numpy().any()


def test_a_view_whose_gradient_is_asked_for_gets_it():
    x = paddle.to_tensor(numbers(2000, 40), stop_gradient=False)
    turned = [x.T for _ in range(10)]
    of_view, of_base = paddle.grad(sum(view[at].sum() for at, view in enumerate(turned)), [turned[8], x])
    assert (float(of_view.sum()), float(of_base.sum())) == (2000, 20_000)


def whole_tensors_in_backward(loss, x):
    whole = []

    def counting(called, launch):
        def counted(*arrays):
            results = launch(*arrays)
            whole.extend(called for each in results if each.size == x.size)
            return results

        return counted

    with primitive.wrapping_launchers(counting):
        loss.backward()
    return len(whole)
