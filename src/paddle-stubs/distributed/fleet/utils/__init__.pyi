# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.distributed.fleet.utils import hybrid_parallel_util as hybrid_parallel_util
from paddle.distributed.fleet.utils import sequence_parallel_utils as sequence_parallel_utils
from paddle.distributed.fleet.utils import timer_helper as timer_helper
import builtins as _b
import collections.abc as _abc
import typing as _t

def get_rng_state_tracker() -> _t.Any:
    """The process's tracker."""
from paddle.distributed.fleet import recompute as recompute
def recompute_sequential(ctx: _b.dict[_b.str, _t.Any], functions: _abc.Iterable[_t.Any], *args: _t.Any, **kwargs: _t.Any) -> _t.Any:
    """Runs layers in turn as `ctx["segments"]` parts, of which all but the last are recomputed."""
