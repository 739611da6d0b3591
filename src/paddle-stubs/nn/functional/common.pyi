# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn.functional import bilinear as bilinear
from paddle.nn.functional import linear as linear
