"""PyTorch's `random` module, as far as Paddle has it."""

from paddle.tensor.random import default_generator

__all__ = ["initial_seed"]


def initial_seed() -> int:
    """The seed that the default generator started from."""
    return default_generator.initial_seed()
