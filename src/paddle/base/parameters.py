"""Parameters. They hold real data in every mode; a recording captures them."""

from __future__ import annotations

import copy
import math
import mmap
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import paddle
from oarlock import ops, system
from oarlock.core import aliases
from oarlock.core.spec import Spec
from oarlock.core.state import routed
from oarlock.core.tensor import Storage, Tensor
from oarlock.ops.transfer import beside, settle_on
from paddle._arguments import as_dtype
from paddle.base.param_attr import ParamAttr
from paddle.utils import unique_name

_SMALL_BYTES = 1 << 16
_SETTINGS = ("optimize_attr", "regularizer", "do_model_average", "need_clip", "is_distributed")
_ENGINE_FIELDS = {"buffer", "spec", "storage", "recorder", "ssa", "edge", "accumulated", "origin", "views", "placement"}

# Told of each parameter that `make_parameter` has made, with its ParamAttr. Gives the tensor that the caller gets.
creation_hooks: list[Callable[[Any, ParamAttr], Any]] = []


class EagerParamBase(Tensor):
    """A tensor that a Layer registers and an optimizer trains.

    Made from `(data, requires_grad=True)`, whose memory it shares, or from `(shape, dtype, **settings)`.
    """

    regularizer: Any = None
    do_model_average: bool | None = None
    need_clip = True
    is_distributed = False
    _initializer: Any = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if "shape" in kwargs or (args and isinstance(args[0], list | tuple)):
            given = dict(zip(("shape", "dtype"), args)) | kwargs
            zeros = _untouched_zeros if _laziness.depth else np.zeros
            data = settle_on(Tensor.wrap(zeros(ops.as_dims(given["shape"]), as_dtype(given.get("dtype")).numpy)), None)
        else:
            given = dict(zip(("data", "requires_grad"), args)) | kwargs
            data = Tensor.wrap(np.zeros(0, np.float32)) if given.get("data") is None else given["data"]
            if not isinstance(data, Tensor):
                raise TypeError(f"a Parameter is made from a Tensor or a shape, not from a {type(data).__name__}")
        data.resident()
        aliases.share(self, data)
        self.tracked = bool(given.get("requires_grad", given.get("trainable", True)))
        self.name = given.get("name") or unique_name.generate("_eager_param_base")
        self.persistable = True
        self.optimize_attr = {"learning_rate": 1.0}
        self.__dict__.update({setting: given[setting] for setting in _SETTINGS if setting in given})

    @classmethod
    def from_tensor(cls, tensor: Tensor, **kwargs: Any) -> EagerParamBase:
        """A parameter over the memory of `tensor`."""
        return cls(tensor, **kwargs)

    @property
    def trainable(self) -> bool:
        return self.tracked

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        if not isinstance(trainable, bool):
            raise ValueError(f"trainable must be True or False, not a {type(trainable).__name__}")
        self.tracked = trainable

    def initialize(self) -> None:
        """Run the initializer, which `LazyGuard` put off."""
        if self._initializer is None:
            raise AssertionError(f"the parameter {self.name} has no initializer")
        with routed(None):
            self._initializer(self, None)

    def _is_initialized(self) -> bool:
        """False for a parameter made under `LazyGuard`, until it is given values."""
        return self.storage not in _unfilled or self.storage.version > 0 or self.storage.writer is not None

    def __repr__(self) -> str:
        return f"Parameter containing:\n{Tensor.__repr__(self)}"

    __str__ = __repr__

    def _settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name not in _ENGINE_FIELDS}

    def __deepcopy__(self, memo: dict[int, Any]) -> EagerParamBase:
        copied = memo[id(self)] = _rebuild(type(self), self.array().copy("K"), {})
        copied.buffer = beside(copied.alias(), self).buffer
        copied.__dict__.update(copy.deepcopy(self._settings(), memo))
        copied.name = self.name + unique_name.generate("_deepcopy")
        return copied

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _rebuild, (type(self), self.array(), self._settings() | {"_initializer": None})


Parameter = EagerParamBase


def _rebuild(kind: type[EagerParamBase], array: np.ndarray, settings: dict[str, Any]) -> EagerParamBase:
    parameter = object.__new__(kind)
    parameter.__dict__.update(Tensor.wrap(array).__dict__ | settings)
    return parameter


class _Laziness(threading.local):
    depth = 0


_laziness = _Laziness()
_unfilled: weakref.WeakSet[Storage] = weakref.WeakSet()  # the memory of the parameters that were made lazily


def _untouched_zeros(dims: Any, dtype: np.dtype) -> np.ndarray:
    """Zeros in pages that the system supplies when they are first written. `np.zeros` may clear recycled memory."""
    nbytes = math.prod(dims) * dtype.itemsize
    if nbytes < _SMALL_BYTES:
        return np.zeros(dims, dtype)
    pages = memoryview(mmap.mmap(-1, nbytes, access=mmap.ACCESS_COPY))
    system.prefer_huge_pages(pages)
    return np.frombuffer(pages, dtype).reshape(dims)


class LazyGuard:
    """Parameters made inside the block take no memory, and read as zeros, until they are loaded or `initialize()`d."""

    def __enter__(self) -> None:
        _laziness.depth += 1

    def __exit__(self, *exception: object) -> None:
        _laziness.depth -= 1


def make_parameter(owner: str, shape: Any, attr: Any, dtype: Any, is_bias: bool, default_initializer: Any) -> Any:
    """A new parameter named after `owner`, or None if `attr` is False."""
    from paddle.nn.initializer.defaults import chosen_initializer

    attr = ParamAttr._to_attr(attr)
    if attr is False:
        return None
    if not isinstance(attr, ParamAttr):
        raise TypeError(f"one parameter takes one ParamAttr, not a {type(attr).__name__}")
    spec = Spec(ops.as_dims(shape), as_dtype(paddle.get_default_dtype() if dtype is None else dtype))
    if any(size < 0 for size in spec.dims):
        raise ValueError(f"a parameter's sizes can't be negative, as in {list(spec.dims)}")
    chosen = unique_name.generator.chosen
    if attr.name in chosen and not creation_hooks:
        raise ValueError(f"a parameter named {attr.name!r} exists already; give this one another name")
    parameter = EagerParamBase(
        *spec,
        name=attr.name or unique_name.generate(f"{owner}.{'b' if is_bias else 'w'}"),
        trainable=attr.trainable,
        optimize_attr={"learning_rate": attr.learning_rate},
        regularizer=attr.regularizer,
        do_model_average=attr.do_model_average,
        need_clip=attr.need_clip,
    )
    parameter._initializer = attr.initializer or chosen_initializer(spec.dtype, is_bias, default_initializer)
    if _laziness.depth:
        _unfilled.add(parameter.storage)
    else:
        parameter.initialize()
    if attr.name:
        chosen[attr.name] = parameter
    for hook in creation_hooks:
        parameter = hook(parameter, attr)
    return parameter


def create_parameter(
    shape: Sequence[int],
    dtype: Any,
    name: str | None = None,
    attr: Any = None,
    is_bias: bool = False,
    default_initializer: Any = None,
) -> Any:
    """A parameter that belongs to no layer: Xavier-uniform unless told otherwise, and zero if it is a bias.

    Args:
        shape: The size of each axis.
        dtype: The type of its elements.
        attr: A `ParamAttr`.
        is_bias: Whether it starts as zeros.
        default_initializer: The initializer, unless `attr` has one.

    >>> paddle.create_parameter([2], "float32", is_bias=True).tolist()
    [0.0, 0.0]
    """
    if not isinstance(shape, list | tuple | np.ndarray):
        raise TypeError(f"create_parameter: shape must be a list of integers, not a {type(shape).__name__}")
    attr = ParamAttr(name=name) if attr is None else attr
    owner = name or unique_name.generate("create_parameter")
    return make_parameter(owner, shape, attr, dtype, is_bias, default_initializer)
