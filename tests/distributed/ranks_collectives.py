"""Each collective against NumPy, in every rank of a job."""

import datetime
import warnings
from unittest import mock

import numpy as np
import pytest
from distributed_jobs import assert_placed, run_checks
from numpy.testing import assert_allclose, assert_array_equal

import paddle
import paddle.distributed as dist
from oarlock.collectives import messages
from oarlock.core import dtypes
from paddle.distributed import ReduceOp

dist.init_parallel_env()
RANK, SIZE = dist.get_rank(), dist.get_world_size()
RANKS, LAST = range(SIZE), SIZE - 1
REFERENCES = {ReduceOp.SUM: np.sum, ReduceOp.MAX: np.max, ReduceOp.MIN: np.min, ReduceOp.PROD: np.prod}


def values(seed, dtype=np.float32, shape=(2, 3)):
    numbers = np.random.default_rng(seed).integers(0, 3, (2, *shape))
    return np.asarray(numbers[0] + 1j * numbers[1] if np.dtype(dtype).kind == "c" else numbers[0]).astype(dtype)


def tensor(array):
    return paddle.Tensor.wrap(array.copy())


def assert_holds(tensors, arrays):
    assert len(tensors) == len(arrays)
    for got, wanted in zip(tensors, arrays):
        assert got.array().dtype == wanted.dtype and got.dims == wanted.shape
        assert_array_equal(got.array().astype(complex), wanted.astype(complex))


def every_kind():
    yield from ((dtype.numpy, (2, 3), True) for dtype in dtypes.BY_LABEL.values())
    yield from ((np.dtype("float32"), shape, False) for shape in [(), (0, 2), (300, 301)])


def check_messages_beyond_the_largest_count():
    """With a limit of 64 bytes in the place of 1 GiB."""
    with mock.patch.object(messages, "PIECE", 64):
        parts, x, y = [], tensor(values(RANK, shape=(7, 11))), tensor(values(RANK, shape=(7, 11)))
        dist.all_gather(parts, x), dist.all_reduce(x), dist.broadcast(y, LAST)
        expected = [values(rank, shape=(7, 11)) for rank in RANKS]
        assert_holds([*parts, x, y], [*expected, sum(expected), expected[LAST]])
        if RANK < 2:
            dist.recv(y, 0) if RANK else dist.send(parts[0], 1)
            assert_holds([y], [expected[0 if RANK else LAST]])


def check_place():
    assert_placed(SIZE)


def check_reductions():
    for dtype, shape, sync in every_kind():
        for op, reference in REFERENCES.items():
            if dtype.kind == "c" and op in (ReduceOp.MAX, ReduceOp.MIN):
                continue
            table = np.array([[values(10 * r + to, dtype, shape) for to in RANKS] for r in RANKS])
            wanted = reference(table.astype(complex if dtype.kind == "c" else float), 0).astype(dtype)
            own, at_last, piece = (tensor(table[RANK, 0, ...]) for _ in range(3))
            parts = [tensor(table[RANK, to, ...]) for to in RANKS]
            tasks = dist.all_reduce(own, op, sync_op=sync), dist.reduce(at_last, LAST, op, sync_op=sync)
            assert all(task.wait() for task in (*tasks, dist.reduce_scatter(piece, parts, op, sync_op=sync)))
            kept = wanted[0, ...] if RANK == LAST else table[RANK, 0, ...]
            assert_holds([own, at_last, piece], [wanted[0, ...], kept, wanted[RANK, ...]])


def check_average_and_nan():
    x, small = paddle.to_tensor([float(RANK)]), paddle.to_tensor([120 + RANK, -120 - RANK], "int8")
    dist.all_reduce(x, ReduceOp.AVG), dist.all_reduce(small, ReduceOp.AVG)
    assert (x.tolist(), small.tolist()) == ([LAST / 2], [120 + LAST // 2, -120 - LAST // 2])
    x = paddle.to_tensor([np.nan if r == RANK else 1.0 for r in RANKS])
    dist.all_reduce(x, ReduceOp.MAX)
    assert x.isnan().all()


def check_movements():
    for dtype, shape, sync in every_kind():
        table = [[values(10 * r + to, dtype, shape) for to in RANKS] for r in RANKS]
        own, firsts = [tensor(array) for array in table[RANK]], [row[0] for row in table]
        copied, piece, everywhere, at_last, swapped = tensor(firsts[RANK]), tensor(firsts[RANK]), [], [], []
        dist.broadcast(copied, LAST, sync_op=sync)
        dist.scatter(piece, own if RANK == 1 else None, 1, sync_op=sync)
        dist.all_gather(everywhere, own[0], sync_op=sync)
        dist.gather(own[0], at_last, LAST, sync_op=sync)
        dist.alltoall(swapped, own, sync_op=sync)
        dist.wait(copied)
        assert_holds([copied, piece, *everywhere], [firsts[LAST], table[1][RANK], *firsts])
        assert_holds(at_last, firsts * (RANK == LAST))
        assert_holds(swapped, [row[RANK] for row in table])


def check_uneven_and_stacked_forms():
    out = paddle.zeros([SIZE * (RANK + 1)])
    sizes = [to + 1 for to in RANKS]
    dist.alltoall_single(out, paddle.full([sum(sizes)], float(RANK)), sizes, [RANK + 1] * SIZE)
    assert out.tolist() == np.repeat(RANKS, RANK + 1).tolist()
    for shape in ([SIZE * 2, 3], [SIZE, 2, 3]):
        whole = paddle.zeros(shape)
        dist.stream.all_gather(whole, tensor(values(RANK)), use_calc_stream=True)
        assert_array_equal(whole.numpy(), np.reshape([values(r) for r in RANKS], shape))
    own = [paddle.full([2], 10.0 * RANK + to) for to in RANKS]
    dist.alltoall(own, own)
    assert [x[0].item() for x in own] == [10 * r + RANK for r in RANKS]


def check_pairs():
    after, before = (RANK + 1) % SIZE, (RANK - 1) % SIZE
    for dtype, shape, _ in every_kind():
        got = tensor(np.zeros(shape, dtype))
        calls = [dist.P2POp(dist.isend, tensor(values(RANK, dtype, shape)), after), dist.P2POp(dist.irecv, got, before)]
        assert all(task.wait() and task.is_completed() for task in dist.batch_isend_irecv(calls))
        assert_holds([got], [values(before, dtype, shape)])
    if RANK == 0:
        for x in (paddle.ones([2]), paddle.ones([2], "int32"), paddle.ones([3])):
            dist.send(x, 1)
    elif RANK == 1:
        got = paddle.zeros([2, 2])
        dist.recv(got[:, 1], 0)
        assert got.tolist() == [[0, 1], [0, 1]]
        for _ in range(2):
            with pytest.raises(RuntimeError, match=r"not the float32\[2\]"):
                dist.recv(paddle.zeros([2]), 0)


def check_memory_and_views():
    x = tensor(values(RANK))
    memory, total = x.array(), sum(values(r) for r in RANKS)
    dist.all_reduce(x)
    assert_array_equal(memory, total)
    x = tensor(values(RANK))
    dist.all_reduce(x.T[1])
    assert_array_equal(x.numpy(), np.where([0, 1, 0], total, values(RANK)))


def check_objects():
    gathered, shared, piece = [], [{"from": RANK}, "é"], []
    dist.all_gather_object(gathered, {"rank": RANK, "tensor": paddle.full([1], RANK)})
    dist.broadcast_object_list(shared, LAST)
    dist.scatter_object_list(piece, [(RANK, to) for to in RANKS], 1)
    assert [(each["rank"], each["tensor"].item()) for each in gathered] == list(zip(RANKS, RANKS))
    assert (shared, piece) == ([{"from": LAST}, "é"], [(1, RANK)])
    if RANK < 2:
        dist.recv_object_list(piece, 0) if RANK else dist.send_object_list(piece, 1)
        assert piece == [(1, 0)]


def check_groups():
    ends, alone = dist.new_group([LAST, 0], timeout=datetime.timedelta(minutes=2)), dist.new_group([RANK])
    x = paddle.to_tensor([RANK + 1])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        dist.broadcast(x, LAST, ends), dist.all_reduce(x, group=ends), dist.all_reduce(x, group=alone)
    inside = RANK in (0, LAST)
    assert (x.item(), len(caught)) == ((2 * SIZE, 0) if inside else (RANK + 1, 2))
    assert (dist.get_rank(ends), dist.get_group(ends.id)) == (ends.get_group_rank(RANK), ends)
    dist.barrier()


def check_averaged_gradients():
    net = paddle.DataParallel(paddle.nn.LayerList([paddle.nn.Linear(3, 1), paddle.nn.Linear(1, 1)]), None, 1e-6, 1e-6)
    (net._layers[0](tensor(values(RANK))).sum() + (net._layers[1].bias.sum() if RANK == LAST else 0)).backward()
    assert_allclose(net._layers[0].weight.grad.numpy()[:, 0], sum(values(r).sum(0) for r in RANKS) / SIZE, 1e-6)
    assert net._layers[1].bias.grad.item() == pytest.approx(1 / SIZE) and net._layers[1].weight.grad is None


def check_recordings():
    def function(x):
        y, parts = x * 2, []
        dist.all_reduce(y)
        dist.all_gather(parts, x + 1)
        return y + paddle.concat(parts).sum()

    wanted = sum(2 * values(r) + (values(r) + 1).sum() for r in RANKS)
    for whole in (False, True):
        static = paddle.jit.to_static(function, full_graph=whole)
        for _ in range(3):
            assert_allclose(static(tensor(values(RANK))).numpy(), wanted)
    paddle.enable_static()
    out = function(paddle.static.data("x", [None, 3]))
    paddle.disable_static()
    assert_allclose(paddle.static.Executor().run(feed={"x": values(RANK)}, fetch_list=[out])[0], wanted)


def check_calls_that_do_not_match():
    with pytest.raises(RuntimeError, match=r"rank 0 is to all_reduce float32\[1\] by sum; rank 1 .* float32\[2\]"):
        dist.all_reduce(paddle.ones([RANK + 1]))
    with pytest.raises(RuntimeError, match="barrier"):
        dist.barrier() if RANK else dist.broadcast(paddle.ones([1]), 0, sync_op=False).wait()
    with pytest.raises(RuntimeError, match="expects"):
        dist.alltoall([], [paddle.ones([RANK + 1]) for _ in RANKS])
    with pytest.raises(ValueError, match=f"no rank {SIZE}"):
        dist.broadcast(paddle.ones([1]), SIZE)
    dist.barrier()


run_checks(globals())
