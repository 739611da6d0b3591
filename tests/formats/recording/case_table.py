"""How a recorded network and its inputs are described."""

from dataclasses import dataclass

import numpy as np

N, H, W, T = (1, 2), (4, 5), (6, 3), (3, 4)  # sizes that the export leaves unknown, with the two values that are tried


@dataclass
class Input:
    shape: tuple
    dtype: str
    make: object

    @property
    def declared(self):
        return [size if isinstance(size, int) else -1 for size in self.shape]

    def sample(self, k, random):
        shape = [size if isinstance(size, int) else size[k] for size in self.shape]
        return np.array(self.make(shape, random), self.dtype).reshape(shape)


def floats(*shape, low=-2.0, high=2.0, dtype="float32"):
    """Distinct values, so that sorting has no ties."""

    def make(shape, random):
        count = int(np.prod(shape))
        return low + (high - low) * (random.permutation(count) + 0.37) / count

    return Input(shape, dtype, make)


def unit(*shape):
    return floats(*shape, low=0.05, high=0.95)


def ints(*shape, low=0, high=3, dtype="int64"):
    return Input(shape, dtype, lambda shape, random: random.randint(low, high, shape))


def bools(*shape):
    return ints(*shape, high=2, dtype="bool")


def given(values, dtype="int32"):
    return Input(np.shape(values), dtype, lambda shape, random: values)


def boxes(*shape, size=10.0):
    def make(shape, random):
        corner = random.uniform(0, size / 2, [*shape[:-1], 2])
        return np.concatenate([corner, corner + random.uniform(size / 5, size / 2, corner.shape)], -1)

    return Input((*shape, 4), "float32", make)


@dataclass
class Case:
    function: object
    inputs: tuple
    versions: tuple
    converted: bool


CASES = {}


def case(name, function, *inputs, only=None, converted=False):
    """`only` is 2 or 3 for what one version of PaddlePaddle can export; `converted` goes through `to_static`."""
    assert name not in CASES, name
    CASES[name] = Case(function, inputs, (f"v{only}",) if only else ("v2", "v3"), converted)
