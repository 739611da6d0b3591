"""Writes in loops, Python's arithmetic, changed objects and long chains of branches, against the eager function."""

import collections
import functools
import heapq
import math
import runpy

import numpy as np
import pytest

import paddle
from oarlock.formats.program import MAX_NESTING
from paddle.static import InputSpec

whole = functools.partial(paddle.jit.to_static, full_graph=True, input_spec=[InputSpec([None])])


def exported(function, folder):
    paddle.jit.save(whole(function), str(folder / "f"))
    return paddle.jit.load(str(folder / "f"))


def assert_like_eager(static, function, samples):
    for values in samples:
        found, expected = (each(paddle.to_tensor(values, "float32")) for each in (static, function))
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        np.testing.assert_allclose(found.numpy(), expected.numpy(), rtol=1e-6)


def increments_a_size(x):
    length = paddle.shape(x)[0]
    limit = length + 3
    while length < limit and x.sum() < 50:
        x = paddle.concat([x, x[length - 1 : length] + 1])
        paddle.increment(length)
    return x


def increments_a_constant(x):
    at, total = paddle.to_tensor(0), x[0] * 0
    for _ in range(x.shape[0]):
        if x[at] > 0:
            total = total + x[at] * at.astype("float32")
        paddle.increment(at)
    return total


def reads_a_view_before_the_write(x):
    y = x * 1
    first, total = y[0], x[0] * 0
    for _ in range(x.shape[0]):
        total = total + first
        y[0] = y[0] + 1
    return total


def writes_then_branches_again(x):
    at, y = paddle.to_tensor(0), x[0]
    if x.sum() > 0:
        paddle.increment(at)
        if x[0] > 0:
            y = x[at]
    return y


@pytest.mark.parametrize(
    "function", [increments_a_size, increments_a_constant, reads_a_view_before_the_write, writes_then_branches_again]
)
def test_a_region_sees_what_it_wrote(function, tmp_path):
    for static in (whole(function), exported(function, tmp_path)):
        assert_like_eager(static, function, [[1, 2], [3, -1, 2, 5]])


def test_an_index_in_a_buffer_is_read_on_each_call():
    at = paddle.to_tensor(0)
    static = whole(lambda x: x[at] * 1)
    for expected in (5, 6):
        assert float(static(paddle.to_tensor([5.0, 6.0]))) == expected
        paddle.increment(at)


def fractions(x):
    n = x.shape[0]
    sizes = [math.ceil(n * 0.3), int(n * 0.7), round(n / 20 * 1.1), int(n // 0.1), math.floor(math.sqrt(n) ** 2)]
    return paddle.stack([x[:size].sum() + size for size in sizes]) + (n * 0.1 * 3 > n * 0.3)


def counts_in_tenths(x):
    time, total = 0.0, x.sum() * 0
    for at in range(x.shape[0]):
        time += 0.1
        total = total + math.ceil(at * 0.3) + int(time) + math.ceil([0.3, 0.7][at % 2] * 100)
    return total


def keeps_the_tensors_type(x):
    return x.sum() / math.sqrt(x.shape[0]) + x.astype("int32").sum() * (x.shape[0] / 4) + float(x[0]) * 0.1


def collects_tenths(x):
    found = [at * 0.1 for at in range(x.shape[0])]
    return x * math.ceil(found[3] * 10) + int(max(found) * 10) + 2 ** -x.shape[0] * 1024


def scales_doubles(x):
    return (x.astype("float64") * (x.shape[0] * 0.1) - x.shape[0] / 10) * 1e9 + 1


@pytest.mark.parametrize(
    "function", [fractions, counts_in_tenths, keeps_the_tensors_type, collects_tenths, scales_doubles]
)
def test_numbers_compute_as_in_python(function, tmp_path):
    for static in (whole(function), exported(function, tmp_path)):
        assert_like_eager(static, function, [np.ones(size) for size in (10, 90, 100)])


class Table:
    def __init__(self):
        self.values = {"gain": 1.0}

    def __setitem__(self, key, value):
        self.values[key] = value


def _assign(weights):
    weights[0] = 5


def _add(weights):
    weights += 1


def _through_a_view(weights):
    part = weights[:1]
    part[0] = 5


CHANGES = [
    (lambda: np.ones(2), _assign),
    (lambda: np.ones(2), _add),
    (lambda: np.ones(2), _through_a_view),
    (lambda: np.ones(2), lambda weights: weights.fill(3)),
    (lambda: np.ones(2), lambda weights: np.add(weights, 1, out=weights)),
    (lambda: collections.deque([1]), lambda weights: weights.append(2)),
    (lambda: bytearray(2), _assign),
    (lambda: iter([1, 2]), lambda weights: next(weights)),
    (lambda: iter([1, 2]), lambda weights: [-value for value in weights]),
    (lambda: collections.OrderedDict({1: 1, 2: 2}), lambda weights: weights.move_to_end(1)),
    (lambda: np.ones(4).reshape(2, 2)[0], _assign),
]


@pytest.mark.parametrize("make, change", CHANGES)
def test_an_object_that_a_graph_cannot_hold_is_changed_only_where_it_was_made(make, change):
    def outside(x):
        weights = make()
        if x.sum() > 0:
            change(weights)
        return x * float(sum(weights))

    def inside(x):
        if x.sum() > 0:
            weights = make()
            change(weights)
            x = x * float(sum(weights))
        return x

    with pytest.raises(
        TypeError, match=r"test_converted_like_eager.py:\d+: this changes the \w+ (weights|part|items) "
    ):
        whole(outside)(paddle.ones([2]))
    assert_like_eager(whole(inside), inside, [[1, 2], [-1, -2]])


def test_changes_by_unconverted_code_are_merged():
    def changed(x):
        gains, table, counts = [2.0], Table(), collections.Counter(a=1)
        if x.sum() > 0:
            heapq.heapreplace(gains, 3.0)
            table["gain"] = 5.0
            counts.update("aa")
        return x * gains[0] * table.values["gain"] * counts["a"]

    assert_like_eager(whole(changed), changed, [[1, 2], [-1, -2]])


USES = [lambda names, _: len(names), lambda names, _: sum([1 for _ in names]), lambda _, seen: "b" in seen]
USES += [lambda _, seen: bool(seen), lambda _, seen: len(seen.keys())]


@pytest.mark.parametrize("use", USES)
def test_members_that_depend_on_a_tensor_are_not_counted(use):
    def counted(x):
        names, seen = [], {}
        if x.sum() > 0:
            names.append("a")
            seen["b"] = 1
        return x * use(names, seen)

    with pytest.raises(TypeError, match="depends on a tensor"):
        whole(counted)(paddle.ones([2]))


def test_a_loops_state_may_turn_from_a_list_into_a_tuple(tmp_path):
    def carried(x):
        cache = [(x, x)]
        for _ in range(x.shape[0]):
            cache = ((cache[0][0] + 1, cache[0][1] * 2),)
        return cache[0][0] + cache[0][1]

    assert_like_eager(exported(carried, tmp_path), carried, [[1], [1, 2, 3]])


def from_source(folder, body):
    (folder / "made.py").write_text(f"def made(x):\n{body}")
    return runpy.run_path(str(folder / "made.py"))["made"]


def test_many_early_returns_are_saved_and_opened(tmp_path):
    steps = "".join(f"    if x[0] < {n}:\n        return y\n    y = y + {n}\n" for n in range(150))
    function = from_source(tmp_path, f"    y = x\n{steps}    return -y\n")
    assert_like_eager(exported(function, tmp_path), function, [[-1], [7.5], [8.5, 1], [99.5], [500]])


def test_a_long_elif_chain_is_saved_and_opened(tmp_path):
    links = "".join(f"    elif x[0] < {n}:\n        y = x + {n}\n" for n in range(80))
    never, always = "    elif x is None:\n        y = x.missing\n", "    elif x is not None:\n        y = -x\n"
    body = f"    if x[0] < -5:\n        return x\n{never}{links}{always}    else:\n        y = None\n    return y\n"
    function = from_source(tmp_path, body)
    assert_like_eager(exported(function, tmp_path), function, [[-9], [-1], [7.5], [78.5], [500]])


def test_many_exits_from_a_loop(tmp_path):
    exits = "".join(
        f"        if v < {n}:\n            {'continue' if n else 'break'}\n        y = y + 1\n" for n in range(12)
    )
    function = from_source(tmp_path, f"    y = x * 0\n    for v in x:\n{exits}    return y\n")
    assert_like_eager(whole(function), function, [[3.5, 20, 9.5, -1, 4]])


def test_the_deepest_export_opens_and_a_deeper_one_is_not_written(tmp_path):
    def nested(depth):
        levels = "".join(f"{' ' * n} if x[0] > {n}:\n{' ' * n}  x = x + 1\n" for n in range(depth))
        return from_source(tmp_path, f"{levels} return x\n")

    function = nested(MAX_NESTING)
    assert_like_eager(exported(function, tmp_path), function, [[-1], [1]])
    tmp_path /= "deeper"
    tmp_path.mkdir()
    with pytest.raises(ValueError, match=f"can't be exported.*more than {MAX_NESTING} deep"):
        exported(nested(MAX_NESTING + 1), tmp_path)
