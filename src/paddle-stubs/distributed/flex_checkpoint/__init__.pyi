# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.distributed.flex_checkpoint import dcp as dcp
from paddle.distributed.flex_checkpoint import rules as rules
import builtins as _b
import typing as _t

