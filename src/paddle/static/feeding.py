"""Turns samples into feeds."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from oarlock.core.tensor import Tensor
from paddle.static.mode import default_main_program
from paddle.static.scope import DenseTensor


def create_lod_tensor(data: Any, recursive_seq_lens: Sequence[Sequence[int]], place: Any) -> DenseTensor:
    """A batch of sequences, from its rows or from a list of the sequences, and their lengths at each level."""
    if isinstance(data, list):
        if [[len(sequence) for sequence in data]] != [list(level) for level in recursive_seq_lens]:
            raise AssertionError(f"the sequences do not have the lengths {recursive_seq_lens}")
        data = np.concatenate([np.array(sequence) for sequence in data])[..., None]
    elif not isinstance(data, np.ndarray | DenseTensor):
        raise TypeError(f"create_lod_tensor takes an array, a list or a DenseTensor, not a {type(data).__name__}")
    tensor = DenseTensor(recursive_seq_lens)
    tensor.set(data, place)
    if not tensor.has_valid_recursive_sequence_lengths():
        raise AssertionError(f"the lengths {recursive_seq_lens} do not add up to the {tensor.shape()[0]} rows")
    return tensor


def create_random_int_lodtensor(
    recursive_seq_lens: Sequence[Sequence[int]], base_shape: Sequence[int], place: Any, low: int, high: int
) -> DenseTensor:
    """A batch of sequences of integers from `low` to `high`, both included, drawn by NumPy."""
    data = np.random.randint(low, high + 1, (sum(recursive_seq_lens[-1]), *base_shape), np.int64)
    return create_lod_tensor(data, recursive_seq_lens, place)


def batch_of(variable: Tensor, samples: Sequence[Any]) -> DenseTensor:
    """One value of a variable from each sample, as its batch. For a variable with a `lod_level` they are sequences."""
    lengths = []
    for _ in range(getattr(variable, "lod_level", 0)):
        lengths.append([len(sample) for sample in samples])
        samples = [part for sample in samples for part in sample]
    inner = list(variable.shape[1:])
    try:
        array = np.array(samples, variable.dtype.numpy)
        if -1 not in inner:
            fits = variable.ndim and (array.size == len(samples) * math.prod(inner) or lengths or variable.ndim == 1)
            array = array.reshape([-1 if array.size else 0, *inner] if fits else variable.shape)
    except ValueError as error:
        raise ValueError(
            f"the samples for {variable.name!r} do not make a batch like {variable.shape}: {error}"
        ) from None
    return DenseTensor(lengths).hold(Tensor.wrap(array))


class DataFeeder:
    """Makes a feed from a list of samples, each with one value for each variable of `feed_list`."""

    def __init__(self, feed_list: Sequence[Any], place: Any, program: Any = None) -> None:
        block = (program or default_main_program()).global_block()
        self.feed_list = [block.var(each) if isinstance(each, str) else each for each in feed_list]
        if not all(isinstance(each, Tensor) for each in self.feed_list):
            raise TypeError("a DataFeeder takes variables or their names")
        self.feed_names, self.place = [variable.name for variable in self.feed_list], place

    def feed(self, iterable: Iterable[Sequence[Any]]) -> dict[str, DenseTensor]:
        samples = list(iterable)
        for sample in samples:
            if len(sample) != len(self.feed_list):
                raise AssertionError(
                    f"a sample has {len(sample)} values, and the feeder's variables are {self.feed_names}"
                )
        return {x.name: batch_of(x, [sample[at] for sample in samples]) for at, x in enumerate(self.feed_list)}
