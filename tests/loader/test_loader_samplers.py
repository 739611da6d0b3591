"""Datasets, samplers and collation. Literal orders were recorded from PaddlePaddle 3.3.1."""

import collections
import types

import numpy as np
import pytest

import paddle
from paddle import io
from paddle.io.dataloader.collate import default_collate_fn

TEN = list(range(10))


class Count(io.IterableDataset):
    def __init__(self, length):
        self.length = length

    def __iter__(self):
        return iter(range(self.length))


@pytest.mark.parametrize(
    ("sampler", "recorded"),
    [
        (io.RandomSampler(TEN), [5, 4, 1, 2, 9, 6, 7, 0, 3, 8]),
        (io.RandomSampler(TEN, True, 5), [8, 9, 3, 8, 8]),
        (io.RandomSampler(TEN, False, 5), [5, 4, 1, 2, 9]),
        (io.WeightedRandomSampler([1, 2, 3, 4], 6), [2, 3, 1, 2, 3, 3]),
        (io.WeightedRandomSampler([1, 2, 3, 4], 3, False), [2, 3, 1]),
    ],
)
def test_random_orders_match_paddle(sampler, recorded):
    np.random.seed(3)
    assert list(sampler) == recorded
    assert len(sampler) == len(recorded)


def test_distributed_shuffle_matches_paddle():
    sampler = io.DistributedBatchSampler(range(11), 4, 2, 1, shuffle=True)
    assert list(sampler) == [[2, 8, 1, 7], [0, 5]]
    assert list(sampler) == [[1, 6, 0, 7], [8, 5]]
    assert [list(io.DistributedBatchSampler(range(2), 2, 5, rank)) for rank in (3, 4)] == [[[1]], [[0]]]


def test_ranks_cover_the_dataset_with_equal_shares():
    for length, size, ranks in np.random.default_rng(0).integers(1, [40, 9, 6], (100, 3)).tolist():
        samplers = [io.DistributedBatchSampler(range(length), size, ranks, rank, True) for rank in range(ranks)]
        shares = [list(sampler) for sampler in samplers]
        assert {index for share in shares for batch in share for index in batch} == set(range(length))
        assert len({tuple(map(len, share)) for share in shares}) == 1
        assert len(shares[0]) == len(samplers[0])


def test_splits_and_subset_orders_follow_paddle_seed():
    def draw(seed):
        paddle.seed(seed)
        return [part.indices for part in io.random_split(TEN, [0.33, 0.33, 0.34])], list(io.SubsetRandomSampler(TEN))

    parts, order = draw(1)
    assert list(map(len, parts)) == [4, 3, 3]
    assert sorted(index for part in parts for index in part) == sorted(order) == TEN
    assert draw(1) == (parts, order) != draw(2)


def test_combined_datasets():
    assert io.ComposeDataset([TEN, [(i, -i) for i in TEN]])[2] == (2, 2, -2)
    joined = io.ConcatDataset([[0, 1], [], [2, 3, 4]])
    assert (list(joined), joined[-4]) == ([0, 1, 2, 3, 4], 1)
    assert list(io.ChainDataset([Count(2), Count(3)])) == [0, 1, 0, 1, 2]
    assert list(io.Subset(TEN, [7, 2])) == [7, 2]
    rows, labels = next(
        iter(io.DataLoader(io.TensorDataset([paddle.to_tensor([[1.0], [2.0]]), np.arange(2)]), batch_size=2))
    )
    assert (rows.tolist(), labels.tolist()) == ([[1], [2]], [0, 1])


@pytest.mark.parametrize(
    ("make", "error", "named"),
    [
        (lambda: io.random_split(TEN, [3, 3]), ValueError, "lengths"),
        (lambda: io.random_split(TEN, [12, -2]), ValueError, "lengths"),
        (lambda: io.RandomSampler(TEN, num_samples=11), ValueError, "replacement"),
        (lambda: list(io.WeightedRandomSampler([1, np.nan], 1)), AssertionError, "weights"),
        (lambda: list(io.WeightedRandomSampler([1, 0], 2, False)), AssertionError, "weights"),
        (lambda: io.DistributedBatchSampler(TEN, 2, 2, 2), ValueError, "rank"),
        (lambda: io.DataLoader(TEN, batch_sampler=[[0]], batch_size=2), AssertionError, "batch_size"),
        (lambda: len(io.DataLoader(Count(3))), ValueError, "length"),
        (lambda: io.ComposeDataset([TEN, [1]]), AssertionError, "length"),
        (lambda: default_collate_fn([{"x": [np.ones(2)]}, {"x": [np.ones(1)]}]), ValueError, r"\['x'\]\[0\]"),
        (lambda: default_collate_fn([[1], [1, 2]]), RuntimeError, "fields"),
        (lambda: default_collate_fn([None]), TypeError, "NoneType"),
    ],
)
def test_bad_input_is_named(make, error, named):
    with pytest.raises(error, match=named):
        make()


def test_collation_is_numpy_stack_whatever_the_dtypes_and_strides():
    chance = np.random.default_rng(0)
    for _ in range(100):
        shape = chance.integers(0, 4, chance.integers(0, 4))
        kinds = chance.choice(["bool", "uint8", "int32", "float32", "float64"], chance.integers(1, 5))
        samples = [np.array(chance.uniform(0, 9, shape), kind).T for kind in kinds]
        np.testing.assert_array_equal(default_collate_fn(samples), np.stack(samples), strict=True)


def test_containers_become_lists_and_dicts():
    pair = collections.namedtuple("pair", "word value")
    (batch,) = io.DataLoader([collections.OrderedDict(item=pair("a", 1.5))] * 2, batch_size=2)
    assert type(batch) is dict and type(batch["item"]) is list
    assert (batch["item"][0], batch["item"][1].dtype) == (["a", "a"], paddle.float64)


def test_batches_never_share_memory_with_the_dataset():
    data = [np.zeros(2, "float32")]
    for options in ({"batch_size": None}, {"collate_fn": lambda samples: samples[0]}):
        assert not np.shares_memory(next(iter(io.DataLoader(data, **options))).array(), data[0])


def test_feed_list_names_the_fields():
    feeds = [types.SimpleNamespace(name="x"), types.SimpleNamespace(name="y")]
    ((feed,),) = io.DataLoader([(1.0, 2)], feed_list=feeds, return_list=False)
    assert {name: value.tolist() for name, value in feed.items()} == {"x": [1.0], "y": [2]}
