"""Tensor functions. Importing them also makes them methods of the engine's `Tensor`."""

import importlib as _importlib
import math as _math
import sys as _sys
import types as _types
from typing import Any as _Any

from oarlock.core import dtypes as _dtypes
from oarlock.core.tensor import Tensor
from paddle.tensor import (
    attribute,
    creation,
    cumulative,
    exchange,
    gathering,
    gradients,
    logic,
    manipulation,
    math,
    methods,
    norms,
    patterns,
    products,
    random,
    reduction,
    sampling,
    search,
    selected_rows,
    sparsity,
    special,
    stat,
    texts,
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
    **{each.label: each for each in (texts.pstring, texts.raw)},
    **{short: _dtypes.named(label) for short, label in methods.SHORT_NAMES.items()},
    **{each.__name__: each for each in (Tensor, Size, Generator, finfo, iinfo)},
    **{"dtype": _dtypes.DType, "e": _math.e, "pi": _math.pi, "inf": _math.inf, "nan": _math.nan, "newaxis": None},
}
__all__ = sorted(_NAMES)

# Libraries pass this to initializers.
Tensor.block = property(  # type: ignore[attr-defined]
    lambda self: _importlib.import_module("paddle.static").default_main_program().global_block()
)


class _CallableModule(_types.ModuleType):
    """`paddle.tensor` is both this package and a function that makes a tensor."""

    __call__ = staticmethod(creation.as_tensor)


# Linear algebra and signals are loaded on first use. Until then these stand in for their methods.
_LATER = {
    "paddle.tensor.linalg": """
        cholesky cholesky_inverse cholesky_solve cond corrcoef cov eig eigvals eigvalsh householder_product inverse
        lstsq lu lu_unpack matrix_power ormqr pca_lowrank pinv qr slogdet solve svd_lowrank
    """,
    "paddle.signal": "stft istft",
    "paddle.base.parameters": "create_parameter",
}
_HOME_OF = {name: home for home, names in _LATER.items() for name in names.split()}
_ARRAY_FUNCTIONS = ("array_length", "array_read", "array_write", "create_array")


class _LaterMethod:
    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, tensor: Tensor | None, owner: type) -> _Any:
        return __getattr__(self.name).__get__(tensor, owner)


def __getattr__(name: str) -> _Any:
    if name in _HOME_OF:
        return getattr(_importlib.import_module(_HOME_OF[name]), name)
    if name in _ARRAY_FUNCTIONS:
        return getattr(_importlib.import_module("paddle.static.nn.control_flow"), name)
    if name == "linalg":
        return _importlib.import_module("paddle.tensor.linalg")
    if name in _FUNCTIONS:
        return _FUNCTIONS[name]
    raise AttributeError(f"Oarlock does not provide {name} in paddle.tensor")


for _name in _HOME_OF:
    setattr(Tensor, _name, _LaterMethod(_name))

globals().update(_NAMES)
_sys.modules[__name__].__class__ = _CallableModule
