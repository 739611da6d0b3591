# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle import expm1 as expm1
from paddle import logsumexp as logsumexp
from paddle import softmax as softmax
