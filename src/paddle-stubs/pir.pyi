# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle.framework as _paddle_framework
import typing as _t

from paddle.framework import Block as Block
class Operation:
    """One step of a program, to look at."""
    def __init__(self, kind: _b.str, attrs: _b.dict[_b.str, _t.Any], context: _t.Any) -> None: ...
    def name(self) -> _b.str: ...
    def attrs(self) -> _b.dict[_b.str, _t.Any]: ...
    def attr(self, name: _b.str) -> _t.Any: ...
    def has_attr(self, name: _b.str) -> _b.bool: ...
    type: _t.Any
from paddle.decomposition import Program as Program
Value = _paddle_framework.Variable
