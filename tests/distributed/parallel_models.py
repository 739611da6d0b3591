"""A tiny language model, whole and split, and its training."""

import numpy as np

import paddle
from paddle import nn
from paddle.distributed import fleet
from paddle.distributed.fleet import meta_parallel as mpu

VOCABULARY, WIDTH, HIDDEN, BATCH, STEPS = 16, 8, 12, 8, 10


def lay_out(accumulate_steps=1, **degrees):
    strategy = fleet.DistributedStrategy()
    strategy.hybrid_configs = {f"{name}_degree": degree for name, degree in degrees.items()}
    strategy.pipeline_configs = {"accumulate_steps": accumulate_steps}
    fleet.init(is_collective=True, strategy=strategy)
    return fleet.get_hybrid_communicate_group()


class Block(nn.Layer):
    def __init__(self, split):
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        if split:
            self.up = mpu.ColumnParallelLinear(WIDTH, HIDDEN, has_bias=True, gather_output=False)
            self.down = mpu.RowParallelLinear(HIDDEN, WIDTH, input_is_parallel=True)
        else:
            self.up, self.down = nn.Linear(WIDTH, HIDDEN), nn.Linear(HIDDEN, WIDTH)

    def forward(self, x):
        return x + self.down(self.up(self.norm(x)).tanh())


def scores(embedding, x):
    if embedding.weight.is_distributed:
        x = paddle.distributed.collective._c_identity(x, embedding.model_parallel_group)
    return x @ embedding.weight.T


def loss_function(split):
    losses = mpu.ParallelCrossEntropy() if split else nn.CrossEntropyLoss(reduction="none")
    return lambda logits, labels: losses(logits, labels.unsqueeze(-1)).mean()


class Model(nn.Layer):
    """Its keys are those of `pipeline`. The embedding is used again, outside its own layer."""

    def __init__(self, split=False, recomputes=False):
        super().__init__()
        embedding = (mpu.VocabParallelEmbedding if split else nn.Embedding)(VOCABULARY, WIDTH)
        self.shared_layers, self.recomputes = nn.LayerDict({"words": embedding}), recomputes
        self.blocks = [self.add_sublayer(name, Block(split)) for name in "12"]

    def forward(self, ids):
        x = self.shared_layers["words"](ids)
        for block in self.blocks:
            x = fleet.utils.recompute(block, x) if self.recomputes else block(x)
        return scores(self.shared_layers["words"], x)


def pipeline(split=False, **options):
    kind = mpu.VocabParallelEmbedding if split else nn.Embedding
    ends = [mpu.SharedLayerDesc("words", kind, use, "weight", VOCABULARY, WIDTH) for use in (None, scores)]
    layers = [ends[0], mpu.LayerDesc(Block, split), mpu.LayerDesc(Block, split), ends[1]]
    return mpu.PipelineLayer(layers, loss_fn=loss_function(split), **options)


def filled(model):
    """Gives each parameter its part of values that follow from its key."""
    for key, shard in model.sharded_state_dict().items():
        whole = np.random.default_rng(list(key.encode())).normal(0, 0.5, shard.global_shape).astype("float32")
        box = tuple([slice(start, start + size) for start, size in zip(shard.global_offset, shard.local_shape)])
        shard.local_tensor.set_value(whole[box])
    return model


def optimizer_for(model):
    """Its steps depend on the gradients' scale, and its clip cuts some of them."""
    clip = nn.ClipGradByGlobalNorm(2.0)
    return paddle.optimizer.AdamW(0.05, epsilon=0.1, parameters=model.parameters(), grad_clip=clip)


def batch(step, part=0, parts=1):
    ids = np.random.default_rng(step).integers(0, VOCABULARY, (BATCH, 3))
    labels = np.where(ids == 5, -100, (ids * 3 + 1) % VOCABULARY)
    return [paddle.to_tensor(np.split(x, parts)[part]) for x in (ids, labels)]


def train(model, optimizer, steps=range(STEPS), split=False, part=0, parts=1, accumulate=1):
    """This rank's loss in each step."""
    losses, loss_of = [], loss_function(split)
    for step in steps:
        if hasattr(model, "train_batch"):
            losses.append(model.train_batch(batch(step, part, parts), optimizer).item())
            continue
        losses.append(0.0)
        for turn in range(accumulate):
            ids, labels = batch(step, part * accumulate + turn, parts * accumulate)
            (loss := loss_of(model(ids), labels) / accumulate).backward()
            losses[-1] += loss.item()
        optimizer.step()
        optimizer.clear_grad()
    return losses
