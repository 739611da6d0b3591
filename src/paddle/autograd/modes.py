"""Switches for the tape. Each thread has its own."""

from __future__ import annotations

import functools
import inspect
import threading
from collections.abc import Callable, Generator
from typing import Any

from oarlock.core.state import grad_mode, state


class _Earlier(threading.local):
    """The modes to go back to. They are the thread's, so one switch can be entered from several threads at once."""

    def __init__(self) -> None:
        self.modes: list[bool] = []


_earlier = _Earlier()


def _in_mode(enabled: bool, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        before, state.grad_enabled = state.grad_enabled, enabled
        try:
            return function(*args, **kwargs)
        finally:
            state.grad_enabled = before

    def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        generator = function(*args, **kwargs)
        resume, message = generator.send, None
        while True:
            try:
                with grad_mode(enabled):
                    item = resume(message)
            except StopIteration as stop:
                return stop.value
            try:
                resume, message = generator.send, (yield item)
            except BaseException as error:
                resume, message = generator.throw, error

    return functools.wraps(function)(generate if inspect.isgeneratorfunction(function) else call)


class _Switch:
    _mode: bool

    def __call__(self, func: Callable[..., Any]) -> Any:
        return _in_mode(self._mode, func)

    def __enter__(self) -> None:
        _earlier.modes.append(state.grad_enabled)
        state.grad_enabled = self._mode

    def __exit__(self, *exception: object) -> None:
        state.grad_enabled = _earlier.modes.pop()


class _FixedSwitch(_Switch):
    def __new__(cls, func: Callable[..., Any] | None = None) -> Any:
        return super().__new__(cls) if func is None else _in_mode(cls._mode, func)


class no_grad(_FixedSwitch):
    """A block, or a decorated function, whose operators are not put on the tape.

    >>> x = paddle.to_tensor([1.0], stop_gradient=False)
    >>> with paddle.no_grad():
    ...     y = 2 * x
    >>> y.stop_gradient
    True
    """

    _mode = False


class enable_grad(_FixedSwitch):
    """A block, or a decorated function, whose operators are put on the tape even under `no_grad`."""

    _mode = True


class set_grad_enabled(_Switch):
    """Switches the tape on or off at once. Used as a block or a decorator, it does so only inside."""

    def __init__(self, mode: bool) -> None:
        if not isinstance(mode, bool):
            raise TypeError(f"set_grad_enabled takes True or False, not a {type(mode).__name__}")
        self._mode, self._before = mode, state.grad_enabled
        state.grad_enabled = mode

    def __call__(self, func: Callable[..., Any]) -> Any:
        state.grad_enabled = self._before
        return super().__call__(func)

    def __enter__(self) -> None:
        state.grad_enabled = self._before
        super().__enter__()


def is_grad_enabled() -> bool:
    """Whether this thread's operators are put on the tape."""
    return state.grad_enabled
