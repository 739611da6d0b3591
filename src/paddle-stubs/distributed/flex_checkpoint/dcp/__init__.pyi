# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.distributed.flex_checkpoint.dcp import full_param as full_param
from paddle.distributed.flex_checkpoint.dcp import load_state_dict as load_state_dict
from paddle.distributed.flex_checkpoint.dcp import metadata as metadata
from paddle.distributed.flex_checkpoint.dcp import save_state_dict as save_state_dict
from paddle.distributed.flex_checkpoint.dcp import sharded_weight as sharded_weight
from paddle.distributed.flex_checkpoint.dcp import utils as utils
import builtins as _b
import typing as _t

