"""Tensor functions. Importing them also makes them methods of the engine's `Tensor`."""

import math as _math
import sys as _sys
import types as _types
from typing import Any as _Any

from oarlock import dtypes as _dtypes
from oarlock.eager.tensor import Tensor
from paddle.tensor import (
    attribute,
    creation,
    gathering,
    gradients,
    logic,
    manipulation,
    math,
    methods,
    products,
    random,
    reduction,
    to_string,
    unary,
)
from paddle.tensor._publish import FUNCTIONS as _FUNCTIONS
from paddle.tensor.attribute import Size, finfo, iinfo
from paddle.tensor.random import Generator

# isort: split
from paddle.tensor import in_place  # last, since it builds on the others

_NAMES: dict[str, _Any] = {
    **_FUNCTIONS,
    **_dtypes.BY_LABEL,
    **{short: _dtypes.named(label) for short, label in methods.SHORT_NAMES.items()},
    **{each.__name__: each for each in (Tensor, Size, Generator, finfo, iinfo)},
    **{"dtype": _dtypes.DType, "e": _math.e, "pi": _math.pi, "inf": _math.inf, "nan": _math.nan, "newaxis": None},
}
__all__ = sorted(_NAMES)


class _CallableModule(_types.ModuleType):
    """`paddle.tensor` is both this package and a function that makes a tensor."""

    __call__ = staticmethod(creation.as_tensor)


globals().update(_NAMES)
_sys.modules[__name__].__class__ = _CallableModule
