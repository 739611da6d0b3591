"""Sharding, tensor parallelism and pipelines against one process, on two ranks or four.

The suite runs this on two, and `ranks_hybrid.py` on four.
"""

import functools
import os
from pathlib import Path

import numpy as np
import pytest
from distributed_jobs import run_checks
from parallel_models import STEPS, Model, batch, filled, lay_out, optimizer_for, pipeline, train

import paddle
import paddle.distributed as dist
from oarlock.backends.cpu.backend import always_compiling
from oarlock.collectives import primitives, remote
from paddle.distributed import fleet
from paddle.distributed.fleet import meta_parallel as mpu
from paddle.distributed.fleet.utils import sequence_parallel_utils as sequences
from paddle.distributed.sharding import group_sharded_parallel, save_group_sharded_model

WORLD = dist.init_parallel_env()
RANK, RANKS = WORLD.rank, WORLD.nranks
MODES = {
    "eager": lambda model: model,
    "lazy": paddle.jit.to_static,
    "whole": functools.partial(paddle.jit.to_static, full_graph=True),
}


@functools.cache
def alone():
    model = filled(Model())
    return train(model, optimizer_for(model)), {key: x.numpy() for key, x in model.state_dict().items()}


def assert_losses(losses, steps=slice(None), label=""):
    mean = fleet.util.all_reduce(losses) / RANKS
    np.testing.assert_allclose(mean, alone()[0][steps], rtol=2e-5, err_msg=label)


def share(hcg):
    """Which part of each batch is this rank's."""
    sharing, copies = hcg.get_sharding_parallel_group(), hcg.get_data_parallel_group()
    return {"part": copies.rank * sharing.nranks + sharing.rank, "parts": copies.nranks * sharing.nranks}


def sharded(level, model=None, **options):
    model = model or filled(Model())
    return group_sharded_parallel(model, optimizer_for(model), level, segment_size=50, buffer_max_size=150, **options)


def hybrid(mode="eager", **degrees):
    """The model, its optimizer, and the options of `train`."""
    hcg, split = lay_out(2, **degrees), "mp" in degrees
    model = MODES[mode](filled(pipeline(split) if "pp" in degrees else Model(split)))
    optimizer = fleet.distributed_optimizer(optimizer_for(model))
    return fleet.distributed_model(model), optimizer, {"split": split, **share(hcg)}


def check_each_level_of_sharding():
    lay_out()
    for level in ("os", "os_g", "p_g_os"):
        for mode, convert in MODES.items():
            model, optimizer, _ = sharded(level)
            accumulate = 2 if mode == "eager" else 1
            losses = train(convert(model), optimizer, part=RANK, parts=RANKS, accumulate=accumulate)
            assert_losses(losses, label=f"{level} {mode}")
        assert fleet.util.all_reduce(len(optimizer.state_dict())) == 4 * len(model.parameters())
        for key, x in model.state_dict().items():
            np.testing.assert_allclose(x.numpy(), alone()[1][key], atol=1e-4)


def check_fleets_kinds_and_their_combinations():
    layouts = [{"sharding": RANKS}, {"mp": RANKS}, {"pp": RANKS}]
    if RANKS == 4:
        layouts += [{"mp": 2, "dp": 2}, {"mp": 2, "sharding": 2}, {"pp": 2, "mp": 2}, {"pp": 2, "sharding": 2}]
    for degrees in layouts:
        for mode in MODES:
            model, optimizer, options = hybrid(mode, **degrees)
            assert_losses(train(model, optimizer, **options), label=f"{degrees} {mode}")


def check_the_third_level_with_recompute_among_other_axes():
    for degrees in [{"sharding": 2, "mp": 2}, {"sharding": 2, "dp": 2}] if RANKS == 4 else [{"sharding": 2}]:
        hcg, split = lay_out(**degrees), "mp" in degrees
        model, optimizer, _ = sharded("p_g_os", filled(Model(split, recomputes=True)))
        assert_losses(train(model, optimizer, range(3), split, **share(hcg)), slice(3))


def check_generated_code_around_collectives():
    with always_compiling():
        model, optimizer, options = hybrid("whole", mp=RANKS)
        assert_losses(train(model, optimizer, range(2), **options), slice(2))
        lay_out()
        model, optimizer, _ = sharded("p_g_os")
        assert_losses(train(MODES["whole"](model), optimizer, range(2), part=RANK, parts=RANKS), slice(2))


def check_the_third_level_holds_only_its_share():
    lay_out()
    with paddle.LazyGuard():
        inner = Model()
    model, optimizer, _ = sharded("p_g_os", inner)
    absent = [x for x in inner.parameters() if remote.is_elsewhere(x)]
    assert fleet.util.all_reduce(len(absent)) == 5 * (RANKS - 1)
    with pytest.raises(RuntimeError, match=r"only rank \d holds it.*get_all_parameters"):
        absent[0].numpy()
    loss = model(batch(0)[0]).sum()
    assert len(remote._fetched) <= 1  # the tape has let go of the others
    loss.backward()
    assert all(x.accumulated is None for x in inner.parameters() if optimizer._param2rank[x.name] != RANK)
    model.set_state_dict(alone()[1])
    model.get_all_parameters()
    assert all(np.array_equal(x.numpy(), alone()[1][key]) for key, x in inner.state_dict().items())
    optimizer.step()
    assert all(map(remote.is_elsewhere, absent))


def check_an_overflow_on_one_rank_skips_the_step_on_all():
    lay_out()
    model, optimizer, _ = sharded("os")
    scaler = paddle.amp.GradScaler()
    scaler._enable = scaler._use_dynamic_loss_scaling = True
    (model(batch(0)[0]).sum() * (np.inf if RANK else 1)).backward()
    scaler.step(optimizer)
    assert not optimizer.state_dict()


def check_gradients_of_the_primitives():
    team, total = WORLD.team, RANKS * (RANKS + 1) / 2
    cases = [
        (lambda x: primitives.all_reduce(x, team=team, how="avg"), total / RANKS, total / RANKS),
        (lambda x: primitives.all_gather(x, team=team)[RANK], RANK + 1, RANK + 1),
        (lambda x: primitives.reduce_scatter(x, team=team, how="sum"), total, np.arange(1, RANKS + 1)),
        (lambda x: primitives.reduce_to(x, team=team, root=0, how="sum"), total * (RANK == 0), 1),
        (lambda x: primitives.replicated(x, team=team), RANK + 1, total),
    ]
    for function, value, gradient in cases:
        x = paddle.full([RANKS], RANK + 1.0)
        x.stop_gradient = False
        ((y := function(x)) * (RANK + 1)).sum().backward()
        np.testing.assert_allclose(y.numpy(), value)
        np.testing.assert_allclose(x.grad.numpy(), gradient)


def check_collectives_stay_in_one_graph():
    def body(x):
        y, parts, unused = x * 2, [], x + 1
        dist.all_reduce(unused)
        dist.all_reduce(y)
        dist.all_gather(parts, y + RANK)
        dist.broadcast(parts[1], 0)
        return parts[1] * 3, unused if RANK else None

    for mode in ("lazy", "whole"):
        function = MODES[mode](body)
        for _ in range(3):
            assert function(paddle.ones([2]))[0].tolist() == [3 * (2 * RANKS + 1)] * 2
    assert not MODES["lazy"](body).statistics.breaks


def check_layers_that_gather_and_split_by_themselves():
    lay_out(mp=RANKS)
    parts = mpu.ColumnParallelLinear(3, 8, has_bias=True), mpu.RowParallelLinear(8, 2)
    assert len(set(fleet.util.all_gather(parts[0].weight[0, 0].item()))) == RANKS
    found = []
    for layers in (parts, (paddle.nn.Linear(3, 8), paddle.nn.Linear(8, 2))):
        x = paddle.to_tensor([[[1.0, 2, 3]], [[0, -1, 1]]], stop_gradient=False)
        (y := filled(paddle.nn.Sequential(*layers))(x)).square().sum().backward()
        found.append(np.concatenate([y.numpy(), x.grad.numpy()], -1))
    np.testing.assert_allclose(*found, rtol=1e-4)


def check_sequence_parallelism():
    class Net(paddle.nn.Layer):
        def __init__(self, split):
            super().__init__()
            self.split, self.first, self.norm = split, paddle.nn.Linear(3, 4), paddle.nn.LayerNorm(4)
            self.up, self.down = paddle.nn.Linear(4, 8), paddle.nn.Linear(8, 4)
            if split:
                self.up = sequences.ColumnSequenceParallelLinear(4, 8, has_bias=True, gather_output=False)
                self.down = sequences.RowSequenceParallelLinear(8, 4, input_is_parallel=True)
                for parameter in self.norm.parameters():
                    sequences.mark_as_sequence_parallel_parameter(parameter)
            for _ in range(2):
                sequences.register_sequence_parallel_allreduce_hooks(self, 2, False)

        def forward(self, x):
            x = sequences.ScatterOp.apply(self.first(x)) if self.split else self.first(x)
            x = x + self.down(self.up(self.norm(x)).tanh())
            return (sequences.GatherOp.apply(x) if self.split else x).square().mean()

    def losses(model):
        found, optimizer = [], paddle.optimizer.SGD(0.05, parameters=model.parameters())
        for turn in range(6):
            (loss := model(paddle.arange(24.0 * turn, 24 * turn + 24).reshape([4, 2, 3]).sin())).backward()
            found.append(loss.item())
            if turn % 2:
                optimizer.step()
                optimizer.clear_grad()
        return found

    lay_out(mp=RANKS)
    expected = losses(filled(Net(False)))
    for mode, convert in MODES.items():
        np.testing.assert_allclose(losses(convert(filled(Net(True)))), expected, rtol=2e-5, err_msg=mode)
    x = paddle.arange(2.0 * RANKS)
    assert sequences.AllGatherOp.apply(sequences.scatter(x)).tolist() == x.tolist()
    assert sequences.all_gather(sequences.ReduceScatterOp.apply(x)).tolist() == (x * RANKS).tolist()
    with pytest.raises(ValueError, match=f"a sequence of 7 can't be split among {RANKS} ranks"):
        sequences.scatter(paddle.ones([7]))


def check_random_streams():
    lay_out(mp=RANKS)

    def drop(x):
        with mpu.get_rng_state_tracker().rng_state():
            return paddle.nn.functional.dropout(x)

    x = paddle.ones([64])
    x.stop_gradient = False
    assert len(set(fleet.util.all_gather(paddle.rand([]).item()))) == 1
    for convert in MODES.values():
        assert len(set(fleet.util.all_gather(tuple(convert(drop)(x).tolist())))) == RANKS
    (y := fleet.utils.recompute(drop, x)).sum().backward()
    assert x.grad.tolist() == y.tolist()


def check_the_schedule_is_one_forward_one_backward():
    lay_out(4, pp=RANKS)
    order, stage = [], filled(pipeline(recompute_interval=0))

    def note(layer, inputs, out):
        order.append("F")
        if not out.stop_gradient:
            out.register_hook(lambda grad: order.append("B"))

    stage.register_forward_post_hook(note)
    model, ahead = fleet.distributed_model(stage), RANKS - 1 - RANK
    assert_losses([model.eval_batch(batch(0), compute_loss=True).item()], slice(1))
    order.clear()
    model.train_batch(batch(0), fleet.distributed_optimizer(optimizer_for(stage)))
    assert "".join(order) == "F" * ahead + "FB" * (4 - ahead) + "B" * ahead


def state_of(model, optimizer):
    state = model.sharded_state_dict()
    return state | optimizer.sharded_state_dict(state)


def check_a_checkpoint_moves_between_layouts():
    def third_level():
        lay_out()
        return *sharded("p_g_os")[:2], {"part": RANK, "parts": RANKS}

    def one_process():
        return (model := Model()), optimizer_for(model), {}

    others = {"sharding": 2} if RANKS == 4 else {}
    jobs = [lambda: hybrid(mp=RANKS), third_level, lambda: hybrid(pp=2, **others), lambda: hybrid(mp=2, **others)]
    for turn, job in enumerate([*jobs, one_process]):
        model, optimizer, options = job()
        if turn:
            dist.load_state_dict(state_of(model, optimizer), "folder")
        assert_losses(
            train(model, optimizer, range(STEPS)[2 * turn : 2 * turn + 2], **options), slice(2 * turn, 2 * turn + 2)
        )
        dist.save_state_dict(state_of(model, optimizer), "folder", safetensors=turn == 2)
    assert len(os.listdir("folder")) == 2


def check_the_whole_state_of_a_sharded_job_opens_in_one_process():
    lay_out()
    model, optimizer, _ = sharded("p_g_os")
    train(model, optimizer, range(2), part=RANK, parts=RANKS)
    save_group_sharded_model(model, "whole", optimizer)
    for model, optimizer in [((plain := Model()), optimizer_for(plain)), sharded("os_g")[:2]]:
        model.set_state_dict(paddle.load("whole/model.pdmodel"))
        optimizer.set_state_dict(paddle.load("whole/model.pdopt"))
        assert_losses(train(model, optimizer, range(2, 4)), slice(2, 4))
    assert fleet.util.all_reduce(len(optimizer.state_dict())) == 4 * len(model.parameters())


def check_a_failed_save_keeps_the_old_one_and_a_missing_shard_is_named():
    def state(value):
        return {"w": dist.ShardedWeight("w", paddle.full([1], value), (1,), (RANKS,), (RANK,))}

    dist.save_state_dict(state(1.0), "kept")
    with pytest.raises((ValueError, RuntimeError), match="is a str"):
        dist.save_state_dict({"w": "text"} if RANK == 1 else state(2.0), "kept")
    assert dist.load_merged_state_dict("kept")["w"].tolist() == [1] * RANKS
    dist.barrier()
    Path("kept/1_0.distcp").unlink(missing_ok=True)
    with pytest.raises(FileNotFoundError, match=r"1_0\.distcp is missing, with the shard of w at \[1\]"):
        dist.load_state_dict(state(0.0), "kept")


def check_bad_input_raises_on_every_rank():
    for degrees in ({"mp": 3}, {"mp": RANKS, "dp": 2}, {"pp": 0}, {"mp": 2 if RANK else 1}):
        with pytest.raises(ValueError, match="degree"):
            lay_out(**degrees)
    lay_out(mp=RANKS)
    for kind in (mpu.ColumnParallelLinear, mpu.RowParallelLinear, mpu.VocabParallelEmbedding):
        with pytest.raises(ValueError, match=f"=7 can't be split among {RANKS} ranks"):
            kind(7, 7)
    for bad in (8, -1):
        with pytest.raises((ValueError, IndexError)):
            mpu.VocabParallelEmbedding(8, 2)(paddle.to_tensor([0, bad]))
        with pytest.raises((ValueError, IndexError)):
            mpu.ParallelCrossEntropy()(paddle.ones([1, 8 // RANKS]), paddle.to_tensor([bad]))
    with pytest.raises(NotImplementedError, match="Lamb"):
        fleet.distributed_optimizer(paddle.optimizer.Lamb(parameters=Model(True).parameters()))
    lay_out(3, pp=RANKS)
    for options in ({"num_stages": 3}, {"seg_method": "layer:Nothing"}, {"seg_method": [1, 2]}):
        with pytest.raises(ValueError, match="stages"):
            pipeline(**options)
    with pytest.raises(ValueError, match="a batch of 8 is not accumulate_steps=3"):
        fleet.distributed_model(pipeline()).eval_batch(batch(0))
    lay_out()
    with pytest.raises(ValueError, match="differ in shape"):
        sharded("p_g_os", paddle.nn.Linear(8, 8 + RANK))
    with pytest.raises(ValueError, match="level"):
        sharded("all")


if __name__ == "__main__":
    run_checks(globals())
