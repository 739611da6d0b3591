"""Keeps the numbers in names like _generated_var_0 level with Paddle's. Checkpoints and AUC counters go by them."""

from paddle.base.modes import mode
from paddle.utils import unique_name


def skip_variable_names(count: int) -> None:
    """Passes over the names that Paddle gives to variables of its own, as for a loop or a branch in a Program."""
    for _ in range(count if mode.static else 0):
        unique_name.generate("_generated_var")
