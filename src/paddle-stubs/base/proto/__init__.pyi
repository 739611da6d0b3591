# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.base.proto import framework_pb2 as framework_pb2
import builtins as _b
import typing as _t

