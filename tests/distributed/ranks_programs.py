"""The trainers of Programs, in a job of any size, against `Executor.run` of the whole program on whole batches."""

import contextlib
import os
import re
from io import StringIO
from pathlib import Path

import numpy as np
import pytest
from distributed_jobs import HERE, run_checks
from numpy.testing import assert_allclose

import paddle
import paddle.distributed as dist
from oarlock.core import devices
from paddle import nn, static
from paddle.base.trainer_factory import trainer_for
from paddle.distributed import fleet
from paddle.incubate.optimizer import PipelineOptimizer

RANK, SIZE = dist.get_rank(), dist.get_world_size()
X = np.random.default_rng(0).standard_normal((48, 4), dtype="float32")
Y = np.random.default_rng(1).standard_normal((48, 1), dtype="float32")
STAGES = ("cpu:0", "cpu:1", "cpu:1")
COPIES = max(1, SIZE // 2)  # of a pipeline of two stages


class Model:
    def __init__(self, seed, devices=(None,) * 3, wrap=lambda optimizer: optimizer, rows=None, norm=False):
        paddle.enable_static()
        paddle.seed(seed)
        self.program, startup, self.scope = static.Program(), static.Program(), static.Scope()
        with static.program_guard(self.program, startup), paddle.utils.unique_name.guard():
            self.inputs = x, y = static.data("x", [rows, 4]), static.data("y", [rows, 1])
            steps = static.create_global_var([1], 0, "int64", persistable=True, name="steps")
            with static.device_guard(devices[0]):
                shared = nn.Linear(4, 4)
                first = paddle.tanh(shared(x))
            with static.device_guard(devices[1]):
                second = (nn.BatchNorm1D(4) if norm else nn.Identity())(shared(nn.Linear(4, 4)(first)))
                paddle.increment(steps)
            with static.device_guard(devices[2]):
                self.out = nn.Linear(4, 1)(second + first).reshape([paddle.shape(x)[0], 1])
                self.loss = ((self.out - y) ** 2).mean()
            wrap(paddle.optimizer.Momentum(0.1, grad_clip=nn.ClipGradByGlobalNorm(1.0))).minimize(self.loss)
        paddle.disable_static()
        static.Executor().run(startup, scope=self.scope)

    def run(self, batches):
        feeds = [{"x": X[rows], "y": Y[rows]} for rows in batches]
        return [static.Executor().run(self.program, feed, [self.loss, self.out], scope=self.scope) for feed in feeds]

    def dataset(self, size, kind="QueueDataset", counts=(12, 12, 12, 12)):
        folder = Path("-".join(map(str, counts)))
        paths = [folder / f"part{at}" for at in range(len(counts))]
        if RANK == 0:
            folder.mkdir(exist_ok=True)
            lines = iter([f"4 {' '.join(map(str, x))} 1 {y[0]}\n" for x, y in zip(X, Y)])
            for path, count in zip(paths, counts):
                path.write_text("".join(next(lines) for _ in range(count)))
        dist.barrier()
        dataset = paddle.base.DatasetFactory().create_dataset(kind)
        dataset.init(batch_size=size, use_var=self.inputs)
        dataset.set_filelist(paths)
        return dataset

    def train(self, dataset):
        """The loss and the outputs of each step, as they are printed."""
        with contextlib.redirect_stdout(StringIO()) as printed:
            static.Executor().train_from_dataset(
                self.program, dataset, self.scope, 0, False, [self.loss, self.out], ["loss", "out"], 1
            )
        steps = re.split(r"batch \d+", printed.getvalue())[1:]
        return [[float(number) for number in re.findall(r"-?\d[\d.e+-]*", step)] for step in steps]

    def state(self):
        return {name: np.array(value) for name, value in self.program.state_dict(scope=self.scope).items()}

    def assert_like(self, state):
        assert self.state().keys() == state.keys()
        for name, value in self.state().items():
            assert_allclose(value, state[name], atol=1e-5, err_msg=name)


def batches_of(copies, size):
    """The rows of each step, when each copy of the program takes a run of the samples."""
    shares = np.arange(48).reshape(copies, -1)
    return [shares[:, start : start + size].ravel() for start in range(0, shares.shape[1], size)]


def assert_trains_as_whole(model, dataset, copies, size):
    whole = Model(0)
    wanted, got = whole.run(batches_of(copies, size)), model.train(dataset)
    model.assert_like(whole.state())
    for (loss, out), (printed_loss, *printed_out) in zip(wanted, got, strict=True):
        assert_allclose(printed_out, out.reshape(copies, -1)[RANK * copies // SIZE], atol=1e-5)
        assert copies > 1 or abs(printed_loss - loss) < 1e-5


def check_files_are_shared_and_gradients_averaged():
    for wrap in (lambda optimizer: optimizer, fleet.distributed_optimizer):
        model = Model(RANK, wrap=wrap)
        assert type(trainer_for(model.program)).__name__ == ("DistMultiTrainer" if SIZE > 1 else "MultiTrainer")
        assert_trains_as_whole(model, model.dataset(5), SIZE, 5)


def check_executor_with_fleet():
    model, whole = Model(RANK, wrap=fleet.distributed_optimizer), Model(0)
    model.run([rows.reshape(SIZE, -1)[RANK] for rows in batches_of(SIZE, 4)])
    whole.run(batches_of(SIZE, 4))
    model.assert_like(whole.state())


def check_pipeline():
    for stages, kind in ((STAGES, "QueueDataset"), (("cpu:0", "cpu:1", "cpu:0"), "InMemoryDataset")):
        model = Model(RANK, stages, lambda optimizer: PipelineOptimizer(optimizer, 3))
        assert isinstance(trainer_for(model.program), paddle.base.PipelineTrainer)
        dataset = model.dataset(11, kind)
        if kind == "InMemoryDataset":
            dataset.load_into_memory()
        assert_trains_as_whole(model, dataset, COPIES, 11)


def check_pipeline_over_kinds_of_device():
    os.environ["CUSTOM_DEVICE_ROOT"] = str(HERE.parents[1] / "examples" / "plugin")
    model = Model(RANK, ("cpu", "abacus:0", "abacus:0"), lambda optimizer: PipelineOptimizer(optimizer, 2))
    assert type(trainer_for(model.program)) is paddle.base.HeterPipelineTrainer
    assert_trains_as_whole(model, model.dataset(12), COPIES, 12)
    assert ("abacus", 0) in devices.opened or (SIZE > 1 and RANK % 2 == 0)


def check_tensors_on_a_device():
    x = paddle.to_tensor([RANK + 1.0]).to("abacus")
    net = paddle.DataParallel(nn.Linear(1, 1).to("abacus"))
    net(x).backward()
    dist.all_reduce(x)
    assert x.item() == SIZE * (SIZE + 1) / 2 == SIZE * net._layers.weight.grad.item()
    assert x.place == net._layers.weight.grad.place != paddle.CPUPlace()


def check_pipeline_of_fixed_micro_batches():
    strategy = fleet.DistributedStrategy()
    strategy.pipeline, strategy.pipeline_configs = True, {"micro_batch_size": 3, "accumulate_steps": 4}
    model = Model(RANK, STAGES, lambda optimizer: fleet.distributed_optimizer(optimizer, strategy), rows=3)
    fleet.init()
    assert_trains_as_whole(model, model.dataset(3), COPIES, 12)


def check_pipeline_keeps_running_statistics():
    if COPIES == 1:
        model, whole = Model(RANK, STAGES, norm=True), Model(0, norm=True)
        model.train(model.dataset(12))
        whole.run(batches_of(1, 12))
        model.assert_like(whole.state())


def check_global_shuffle():
    model = Model(RANK)
    dataset = model.dataset(2, "InMemoryDataset", (14, 1, 1, 1))
    dataset.load_into_memory()
    dataset.global_shuffle(fleet)
    shares = fleet.util.all_gather(list(dataset.feed_of(dataset.memory)["y"][:, 0]))
    assert dataset.get_memory_data_size(fleet) == 17 and max(map(len, shares)) - min(map(len, shares)) <= 1
    dealt = [label for share in shares for label in share]
    assert sorted(dealt) == sorted(Y[:17, 0]) and dealt != list(Y[:17, 0])
    model.train(dataset)
    model.assert_like(fleet.util.all_gather(model.state())[0])


def check_rows_of_a_sparse_table():
    ids = np.random.default_rng(0).integers(0, 20, (3, SIZE * 4))

    def trained(wrap, share):
        paddle.enable_static()
        paddle.seed(0)
        program, startup, scope = static.Program(), static.Program(), static.Scope()
        with static.program_guard(program, startup):
            table = nn.Embedding(20, 4, sparse=True)
            loss = nn.Linear(4, 1)(table(static.data("ids", [None], "int64"))).square().mean()
            wrap(paddle.optimizer.Adam(0.1, lazy_mode=True)).minimize(loss)
        paddle.disable_static()
        static.Executor().run(startup, scope=scope)
        for batch in ids:
            static.Executor().run(program, {"ids": batch[share]}, scope=scope)
        return np.array(table.weight.get_value(scope))

    together = trained(fleet.distributed_optimizer, slice(RANK, None, SIZE))
    np.testing.assert_allclose(together, trained(lambda optimizer: optimizer, slice(None)), atol=1e-5)


def check_uneven_files():
    if SIZE > 1:
        model = Model(RANK)
        with pytest.raises(RuntimeError, match="having no more batches"):
            model.train(model.dataset(2, counts=(6, 2, 2, 2)))


if __name__ == "__main__":
    fleet.init(is_collective=True)
    run_checks(globals())
