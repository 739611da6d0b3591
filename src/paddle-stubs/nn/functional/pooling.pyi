# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle import adaptive_avg_pool1d as adaptive_avg_pool1d
from paddle.nn.functional import adaptive_avg_pool2d as adaptive_avg_pool2d
from paddle.nn.functional import adaptive_avg_pool3d as adaptive_avg_pool3d
from paddle.nn.functional import adaptive_max_pool1d as adaptive_max_pool1d
from paddle.nn.functional import adaptive_max_pool2d as adaptive_max_pool2d
from paddle.nn.functional import adaptive_max_pool3d as adaptive_max_pool3d
from paddle.nn.functional import avg_pool1d as avg_pool1d
from paddle.nn.functional import avg_pool2d as avg_pool2d
from paddle.nn.functional import avg_pool3d as avg_pool3d
from paddle.nn.functional import fractional_max_pool2d as fractional_max_pool2d
from paddle.nn.functional import fractional_max_pool3d as fractional_max_pool3d
from paddle.nn.functional import lp_pool1d as lp_pool1d
from paddle.nn.functional import lp_pool2d as lp_pool2d
from paddle.nn.functional import max_pool1d as max_pool1d
from paddle.nn.functional import max_pool2d as max_pool2d
from paddle.nn.functional import max_pool3d as max_pool3d
from paddle.nn.functional import max_unpool1d as max_unpool1d
from paddle.nn.functional import max_unpool2d as max_unpool2d
from paddle.nn.functional import max_unpool3d as max_unpool3d
