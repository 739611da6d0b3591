# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.hapi import callbacks as callbacks
from paddle.hapi import dashboards as dashboards
from paddle.hapi import model as model
from paddle.hapi import model_summary as model_summary
import builtins as _b
import typing as _t

from paddle import Model as Model
from paddle import flops as flops
from paddle import summary as summary
