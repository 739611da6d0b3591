# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn import BatchNorm as BatchNorm
from paddle.nn import BatchNorm1D as BatchNorm1D
from paddle.nn import BatchNorm2D as BatchNorm2D
from paddle.nn import BatchNorm3D as BatchNorm3D
from paddle.nn.initializer import Constant as Constant
from paddle.nn import GroupNorm as GroupNorm
from paddle.nn import InstanceNorm1D as InstanceNorm1D
from paddle.nn import InstanceNorm2D as InstanceNorm2D
from paddle.nn import InstanceNorm3D as InstanceNorm3D
from paddle.nn import Layer as Layer
from paddle.nn import LayerNorm as LayerNorm
from paddle.nn import LocalResponseNorm as LocalResponseNorm
from paddle.nn.initializer import Normal as Normal
from paddle import ParamAttr as ParamAttr
from paddle.nn import SpectralNorm as SpectralNorm
from paddle.nn import SyncBatchNorm as SyncBatchNorm
