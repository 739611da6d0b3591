# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn.functional import batch_norm as batch_norm
from paddle import group_norm as group_norm
from paddle.nn.functional import instance_norm as instance_norm
from paddle import layer_norm as layer_norm
from paddle.nn.functional import local_response_norm as local_response_norm
from paddle.nn.functional import normalize as normalize
from paddle.nn.functional import rms_norm as rms_norm
