"""Layers whose weights are split among ranks: tensor parallelism."""

from __future__ import annotations

import contextlib
from typing import Any

from oarlock import ops
from oarlock.core import rng
from oarlock.core.tensor import Tensor
from paddle.base.random_states import MODEL_PARALLEL_RNG, get_rng_state_tracker
from paddle.distributed.collective import Group
from paddle.distributed.communication.membership import team_of
from paddle.distributed.fleet import mp_ops
from paddle.distributed.topology import get_hybrid_communicate_group, model_parallel_group
from paddle.nn import functional
from paddle.nn.layer.layers import Layer


def model_parallel_random_seed(seed: int | None = None) -> None:
    """Makes the default random stream alike on the ranks that split layers, and gives each a stream of its own.

    Without `seed` they go on from the default stream of their first rank.
    """
    hcg, tracker = get_hybrid_communicate_group(), get_rng_state_tracker()
    start = rng.default_generator.snapshot() if seed is None else (seed, 0)
    start = team_of(hcg.get_model_parallel_group()).broadcast_object("share a seed", start, 0)
    rng.default_generator.restore(start)
    tracker.reset()
    tracker.add(MODEL_PARALLEL_RNG, rng.Generator(start[0] + 1 + hcg.get_global_rank()).next_seed())


class _Split(Layer):
    def __init__(self, mp_group: Group | None, name: str | None, weight_attr: Any = None) -> None:
        super().__init__()
        self.model_parallel_group = group = model_parallel_group(mp_group)
        self.world_size, self.rank, self.is_mp = team_of(group).size, group.rank, group.nranks > 1
        self._name, self._weight_attr = name, weight_attr

    def _share_of(self, name: str, size: int) -> int:
        if size % self.world_size:
            raise ValueError(f"{type(self).__name__}: {name}={size} can't be split among {self.world_size} ranks")
        return size // self.world_size

    def _split_parameter(self, shape: list[int], axis: int, attr: Any, is_bias: bool = False) -> Any:
        """This rank's part of a parameter, drawn from its own random stream."""
        tracker = get_rng_state_tracker()
        with tracker.rng_state() if self.is_mp and MODEL_PARALLEL_RNG in tracker.states_ else contextlib.nullcontext():
            parameter = self.create_parameter(shape, attr, is_bias=is_bias)
        if self.is_mp:
            parameter.is_distributed, parameter.split_axis = True, axis
            parameter.split_place = self.rank, self.world_size
        return parameter


class VocabParallelEmbedding(_Split):
    """An embedding of which each rank has a run of the rows."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        weight_attr: Any = None,
        mp_group: Group | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(mp_group, name, weight_attr)
        self.num_embeddings = self.origin_num_embeddings = num_embeddings
        self._size = [self._share_of("num_embeddings", num_embeddings), embedding_dim]
        self.vocab_start_index = self.rank * self._size[0]
        self.weight = self._split_parameter(self._size, 0, weight_attr)

    def forward(self, x: Tensor) -> Tensor:
        if not self.is_mp:
            return functional.embedding(x, self.weight)
        is_own, index = mp_ops.local_indices(x, self._size[0], self.model_parallel_group)
        rows = functional.embedding(index, self.weight)
        own = ops.where(ops.reshape(is_own, (*x.dims, 1)), rows, ops.scalar(0, rows.dtype))
        return mp_ops._mp_allreduce(own, group=self.model_parallel_group)


class ColumnParallelLinear(_Split):
    """A linear layer of which each rank computes a run of the outputs. With `gather_output`, all get all of them."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: Any = None,
        has_bias: bool | None = None,
        gather_output: bool = True,
        fuse_matmul_bias: bool = False,
        mp_group: Group | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(mp_group, name, weight_attr)
        self.gather_output, self.fuse_matmul_bias, self.linear = gather_output, fuse_matmul_bias, functional.linear
        self.output_size_per_partition = width = self._share_of("out_features", out_features)
        self.weight = self._split_parameter([in_features, width], 1, weight_attr)
        self.bias = self._split_parameter([width], 0, None, is_bias=True) if has_bias else None

    def forward(self, x: Tensor) -> Tensor:
        out = self.linear(mp_ops._c_identity(x, self.model_parallel_group), self.weight, self.bias)
        return mp_ops._c_concat(out, self.model_parallel_group) if self.gather_output else out


class RowParallelLinear(_Split):
    """A linear layer of which each rank takes a run of the inputs. With `input_is_parallel`, it is given only those."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: Any = None,
        has_bias: bool = True,
        input_is_parallel: bool = False,
        fuse_matmul_bias: bool = False,
        mp_group: Group | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(mp_group, name, weight_attr)
        self.in_features, self.out_features, self.input_is_parallel = in_features, out_features, input_is_parallel
        self.fuse_matmul_bias, self.linear = fuse_matmul_bias, functional.linear
        self.input_size_per_partition = height = self._share_of("in_features", in_features)
        self.weight = self._split_parameter([height, out_features], 0, weight_attr)
        self.bias = self.create_parameter([out_features], is_bias=True) if has_bias else None

    def forward(self, x: Tensor) -> Tensor:
        part = x if self.input_is_parallel else mp_ops._c_split(x, self.model_parallel_group)
        out = mp_ops._mp_allreduce(self.linear(part, self.weight), group=self.model_parallel_group)
        return out if self.bias is None else out + ops.cast(self.bias, out.dtype)


class ParallelCrossEntropy(_Split):
    """The softmax cross-entropy of logits whose last axis is split among the ranks. Each row gives one number."""

    def __init__(self, mp_group: Group | None = None, name: str | None = None, ignore_index: int = -100) -> None:
        super().__init__(mp_group, name)
        self.name, self.ignore_index = name, ignore_index

    def forward(self, input: Tensor, label: Tensor) -> Tensor:
        return mp_ops.split_cross_entropy(input, label, self.model_parallel_group, self.ignore_index)
