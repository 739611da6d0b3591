# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn import LayerDict as LayerDict
from paddle.nn import LayerList as LayerList
from paddle.nn import ParameterDict as ParameterDict
from paddle.nn import ParameterList as ParameterList
from paddle.nn import Sequential as Sequential
