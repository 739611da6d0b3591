"""The Python side of the C interface in `paddle/include/oarlock/messages.h`."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock.core import dtypes, memory
from oarlock.core.dtypes import DType
from oarlock.core.tensor import Tensor

_NOTHING, _BOOLEAN, _INTEGER, _REAL, _TEXT, _TYPE, _TENSOR, _LIST, _ERROR = range(9)
_LABELS = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64"
_DTYPES = dict(enumerate(map(dtypes.named, _LABELS.split()), 1))
_CODES = {dtype: code for code, dtype in _DTYPES.items()}


class ExtensionError(OSError, RuntimeError):
    """A C++ operator threw an exception, or broke its own definition. Paddle's users catch an OSError."""


class _Message(ctypes.Structure):
    _fields_ = [
        ("kind", ctypes.c_int32),
        ("dtype", ctypes.c_int32),
        ("integer", ctypes.c_int64),
        ("real", ctypes.c_double),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("data", ctypes.c_void_p),
    ]


_Reply = ctypes.CFUNCTYPE(None, ctypes.POINTER(_Message), ctypes.c_void_p)
_Host = ctypes.CFUNCTYPE(None, ctypes.POINTER(_Message), _Reply, ctypes.c_void_p)


def _code(dtype: DType) -> int:
    if dtype not in _CODES:
        raise TypeError(f"C++ operators take no {dtype.label}; they take {_LABELS.replace(' ', ', ')}")
    return _CODES[dtype]


def _encoded(value: Any, kept: list[Any]) -> _Message:
    """The message lasts as long as `kept` does."""
    if isinstance(value, Tensor):
        kept.append(array := np.require(value.array(), requirements=["C", "A"]))
        kept.append(shape := (ctypes.c_int64 * array.ndim)(*array.shape))
        return _Message(_TENSOR, _code(value.dtype), array.ndim, 0, shape, array.ctypes.data)
    if isinstance(value, list | tuple):
        kept.append(items := (_Message * len(value))(*[_encoded(item, kept) for item in value]))
        return _Message(_LIST, 0, len(value), 0, None, ctypes.addressof(items))
    if isinstance(value, str | BaseException):
        kept.append(text := ctypes.create_string_buffer(str(value).encode(errors="replace")))
        return _Message(_TEXT if isinstance(value, str) else _ERROR, 0, len(text) - 1, 0, None, ctypes.addressof(text))
    if isinstance(value, DType):
        return _Message(_TYPE, 0, _code(value))
    if isinstance(value, float):
        return _Message(_REAL, 0, 0, value)
    return _Message() if value is None else _Message(_BOOLEAN if isinstance(value, bool) else _INTEGER, 0, int(value))


def _decoded(message: _Message) -> Any:
    """A copy of what the message holds."""
    kind, count = message.kind, message.integer
    if kind == _TENSOR:
        array = memory.empty(tuple(message.shape[:count]), _DTYPES[message.dtype].numpy)
        ctypes.memmove(array.ctypes.data, message.data, array.nbytes)
        return Tensor.wrap(array)
    if kind == _LIST:
        return [_decoded(item) for item in (_Message * count).from_address(message.data)] if count else []
    if kind in (_TEXT, _ERROR):
        text = ctypes.string_at(message.data, count).decode(errors="replace")
        return text if kind == _TEXT else ExtensionError(text)
    if kind == _TYPE:
        return _DTYPES[count]
    return {_NOTHING: None, _BOOLEAN: bool(count), _INTEGER: count, _REAL: message.real}[kind]


_hosts: list[Any] = []  # a library is never unloaded, and keeps the first that it was given


class Library:
    """A built library. `host(name, *arguments)` runs the tensor functions that its operators call."""

    def __init__(self, path: str, host: Callable[..., Any]) -> None:
        try:
            self._entry = ctypes.CDLL(path).oarlock_operators_1
        except AttributeError:
            raise ExtensionError(f"{path} was not built with Oarlock's paddle/extension.h; build it again") from None
        self._entry.argtypes, self._entry.restype = [_Host, ctypes.POINTER(_Message), _Reply, ctypes.c_void_p], None

        def serve(request: Any, reply: Callable[..., None], context: int) -> None:
            kept: list[Any] = []
            try:
                message = _encoded(host(*_decoded(request[0])), kept)
            except BaseException as error:  # it can't pass through C++
                message = _encoded(ExtensionError(f"{type(error).__name__}: {error}"), kept)
            reply(message, context)

        self._host = _Host(serve)
        _hosts.append(self._host)

    def ask(self, request: Any) -> Any:
        """The library's reply, which may be an `ExtensionError`."""
        kept: list[Any] = []
        replies: list[Any] = [ExtensionError("the call was interrupted")]

        def keep(reply: Any, _: int) -> None:
            try:
                replies.append(_decoded(reply[0]))
            except Exception as error:
                replies.append(ExtensionError(f"its result can't be taken: {error!r}"))

        self._entry(self._host, _encoded(request, kept), _Reply(keep), None)
        return replies[-1]
