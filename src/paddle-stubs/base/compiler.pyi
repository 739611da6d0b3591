# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.static import BuildStrategy as BuildStrategy
from paddle.static import CompiledProgram as CompiledProgram
from paddle.static import ExecutionStrategy as ExecutionStrategy
