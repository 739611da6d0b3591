# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle.distributed as _paddle_distributed
import typing as _t

from paddle.distributed import Group as Group
def as_group(group: _paddle_distributed.Group | None) -> _paddle_distributed.Group: ...
from paddle.distributed import destroy_process_group as destroy_process_group
from paddle.distributed import get_backend as get_backend
from paddle.distributed import get_group as get_group
def group_among(ranks: _abc.Sequence[_b.int]) -> _paddle_distributed.Group:
    """This rank's group, where all divide themselves into groups of one size."""
from paddle.distributed import is_available as is_available
from paddle.distributed import is_initialized as is_initialized
from paddle.distributed import new_group as new_group
def own_position() -> _t.Any:
    """What MPI says, or before that its launcher, or without one Paddle's variables."""
from paddle.distributed import wait as wait
def world_team() -> _t.Any: ...
