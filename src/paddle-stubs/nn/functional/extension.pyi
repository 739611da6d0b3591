# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn.functional import gather_tree as gather_tree
from paddle.nn.functional import sequence_mask as sequence_mask
from paddle.nn.functional import temporal_shift as temporal_shift
