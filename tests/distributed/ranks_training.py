"""Data parallelism on two ranks, started by `spawn`, against one process's training on the whole batch."""

import copy
import os

import numpy as np
import pytest
from distributed_jobs import assert_placed, run_checks
from numpy.testing import assert_allclose

import paddle
import paddle.distributed as dist
from oarlock.ops.rows import RowGradient
from paddle import nn
from paddle.distributed import fleet
from paddle.distributed.fleet.utils.hybrid_parallel_util import fused_allreduce_gradients

RANK = dist.get_rank()
X = np.random.default_rng(0).standard_normal((4, 8, 2, 3, 3), dtype="float32") + 3
Y = np.random.default_rng(1).integers(0, 3, (4, 8))
HALF, WHOLE = slice(4 * RANK, 4 * RANK + 4), slice(None)


def network(seed, norm=nn.Identity):
    paddle.seed(seed)
    return nn.Sequential(nn.Conv2D(2, 4, 2), norm(4), nn.Tanh(), nn.Flatten(), nn.Linear(16, 3))


def loss_of(net, step, rows):
    return nn.functional.cross_entropy(net(paddle.to_tensor(X[step, rows])), paddle.to_tensor(Y[step, rows]))


def momentum(net):
    return paddle.optimizer.Momentum(0.05, parameters=net.parameters())


def trained(net, rows, scale=1):
    optimizer = momentum(net)
    for step in range(4):
        (loss_of(net, step, rows) * scale).backward()
        optimizer.step()
        optimizer.clear_grad()
    return net


def assert_same_weights(net, reference):
    for (name, got), wanted in zip(net.state_dict().items(), reference.state_dict().values(), strict=True):
        assert_allclose(got.numpy(), wanted.numpy(), atol=1e-5, err_msg=name)


def assert_same_gradients(net, reference, scale=1):
    for got, wanted in zip(net.parameters(), reference.parameters(), strict=True):
        assert_allclose(got.grad.numpy(), wanted.grad.numpy() * scale, atol=1e-5)


def check_place():
    assert_placed(2)


def check_classes_shared_between_ranks():
    F, own = nn.functional, slice(0, 3) if RANK == 0 else slice(3, 8)
    cosines, label = np.random.default_rng(2).uniform(-0.9, 0.9, (4, 8)).astype("float32"), [7, 0, 3, 7]
    whole, part = (paddle.to_tensor(each, stop_gradient=False) for each in (cosines, cosines[:, own]))
    label, options = paddle.to_tensor(label), {"scale": 4.0, "return_softmax": True}
    wanted, all_chances = F.margin_cross_entropy(whole, label, group=False, **options)
    loss, chances = F.margin_cross_entropy(part, label, **options)
    (wanted + loss).backward()
    assert_allclose(loss.numpy(), wanted.numpy(), rtol=1e-6)
    assert_allclose(chances.numpy(), all_chances.numpy()[:, own], atol=1e-6)
    assert_allclose(part.grad.numpy(), whole.grad.numpy()[:, own], atol=1e-6)

    places, sample = F.class_center_sample(label, own.stop - own.start, 2)
    dist.all_gather(samples := [], sample + own.start)
    assert paddle.concat(samples)[places].tolist() == label.tolist()
    assert F.class_center_sample(label, 8, 3, group=False)[1].tolist() == [0, 3, 7]


def check_eager():
    reference = trained(network(0), WHOLE)
    assert_same_weights(trained(paddle.DataParallel(network(RANK), None, 1e-5, 1e-5), HALF), reference)
    assert_same_weights(trained(copy.deepcopy(paddle.DataParallel(network(RANK))), HALF), reference)


def check_to_static():
    reference = trained(network(0), WHOLE)
    for whole in (False, True):
        inner = paddle.DataParallel(paddle.jit.to_static(network(RANK), full_graph=whole))
        outer = paddle.jit.to_static(paddle.DataParallel(network(RANK)), full_graph=whole)
        for net in (inner, outer):
            assert_same_weights(trained(net, HALF), reference)


def check_buckets_leave_during_the_pass():
    net, started = paddle.DataParallel(network(0), None, 1e-6, 1e-6), []
    net._layers[0].weight.register_hook(lambda _: started.append(len(net._averager._tasks)))
    loss_of(net, 0, HALF).backward()
    assert started[0] >= 2


def check_no_sync():
    net, by_hand, reference, own = (
        paddle.DataParallel(network(0)),
        paddle.DataParallel(network(0)),
        *map(network, (0, 0)),
    )
    with net.no_sync(), by_hand.no_sync():
        (loss_of(net, 0, HALF) + loss_of(by_hand, 0, HALF) + loss_of(own, 0, HALF)).backward()
        loss_of(by_hand, 1, HALF).backward()
    assert_same_gradients(net, own)
    loss_of(net, 1, HALF).backward()
    fused_allreduce_gradients(by_hand.parameters(), None)
    (loss_of(reference, 0, WHOLE) + loss_of(reference, 1, WHOLE)).backward()
    assert_same_gradients(net, reference)
    assert_same_gradients(by_hand, reference)


def check_unused_parameters():
    for find in (False, True):
        heads = nn.LayerList([nn.Linear(1, 1) for _ in range(3)])
        wrapped = paddle.DataParallel(heads, None, 1e-6, 1e-6, find)
        wrapped._layers[RANK](paddle.full([1, 1], RANK + 1.0)).backward()
        assert [head.weight.grad.item() for head in heads[:2]] == [0.5, 1.0]
        assert heads[2].weight.grad is None


def check_a_pass_that_raised():
    net, reference = paddle.DataParallel(network(0), None, 1e-6, 1e-6), network(0)
    hook = net._layers[0].weight.register_hook(lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        loss_of(net, 0, HALF).backward()
    hook.remove()
    net.clear_gradients()
    (loss_of(net, 1, HALF) + loss_of(reference, 1, WHOLE)).backward()
    assert_same_gradients(net, reference)


def check_sync_batch_norm():
    reference = trained(network(0, nn.BatchNorm2D), WHOLE)
    rows, share = (slice(3, 8), 5 / 4) if RANK else (slice(0, 3), 3 / 4)
    for whole in (None, False, True):
        net = nn.SyncBatchNorm.convert_sync_batchnorm(network(RANK, nn.BatchNorm2D))
        net = net if whole is None else paddle.jit.to_static(net, full_graph=whole)
        assert_same_weights(trained(paddle.DataParallel(net), rows, share), reference)


def check_fleet():
    strategy = fleet.DistributedStrategy()
    strategy.hybrid_configs = {"dp_degree": 2}
    fleet.init(is_collective=True, strategy=strategy)
    assert (fleet.worker_index(), fleet.worker_num(), fleet.util.all_reduce([RANK + 1]).tolist()) == (RANK, 2, [3])
    assert_same_weights(trained(fleet.distributed_model(network(RANK)), HALF), trained(network(0), WHOLE))


class Samples(paddle.io.Dataset):
    def __init__(self, count):
        self.count = count

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        return X[index // 8, index % 8], Y[index // 8, index % 8, None]


def check_fit_with_workers():
    model, reference = paddle.Model(network(RANK)), trained(network(0), WHOLE)
    model.prepare(momentum(model.network), nn.CrossEntropyLoss(), paddle.metric.Accuracy())
    model.fit(Samples(32), batch_size=4, shuffle=False, verbose=0, num_workers=1, save_dir=f"saved{RANK}")
    assert_same_weights(model.network, reference)
    assert os.path.exists("saved0/final.pdparams") and not os.path.exists("saved1")
    scores = reference(paddle.to_tensor(X.reshape(32, 2, 3, 3)[:13])).numpy()
    assert_allclose(model.predict(Samples(13), 4, stack_outputs=True, verbose=0)[0], scores, atol=1e-4)
    assert model.evaluate(Samples(13), 4, verbose=0)["acc"] == pytest.approx(np.mean(scores.argmax(1) == Y.flat[:13]))


def check_networks_that_differ():
    with pytest.raises(
        ValueError, match=r"weight is float32\[2, 3\] on rank 0, and weight is float32\[2, 4\] on rank 1"
    ):
        paddle.DataParallel(nn.Linear(2, 3 + RANK))
    with pytest.raises(ValueError, match="rank 0 has 2 parameters and buffers, and rank 1 1"):
        paddle.DataParallel(nn.Linear(2, 3, bias_attr=not RANK))


def check_rows_of_a_sparse_table():
    def trained(wrap, share):
        paddle.seed(0)
        net = nn.Sequential(nn.Embedding(20, 4, sparse=True), nn.Linear(4, 1))
        optimizer, wrapped = paddle.optimizer.Adam(0.1, parameters=net.parameters(), lazy_mode=True), wrap(net)
        for ids in np.random.default_rng(0).integers(0, 20, (3, 8)):
            wrapped(paddle.to_tensor(ids[share])).square().mean().backward()
            assert isinstance(net[0].weight.grad, RowGradient)
            optimizer.step()
            optimizer.clear_grad()
        return net[0].weight.numpy()

    assert_allclose(trained(paddle.DataParallel, HALF), trained(lambda net: net, WHOLE), atol=1e-5)


def check_uneven_batches():
    net = paddle.DataParallel(network(0))
    with pytest.raises(RuntimeError, match="same number of batches"):
        for step in range(1 + RANK):
            loss_of(net, step, HALF).backward()
        dist.barrier()


def main(number):
    dist.init_parallel_env()
    run_checks(globals())
    return number + RANK


if __name__ == "__main__":
    job = dist.spawn(main, (10,), nprocs=2)
    assert [results.get() for results in job.return_queues] == [10, 11]
