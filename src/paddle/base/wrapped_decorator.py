"""Decorators that keep a function's name and signature."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from typing import Any

signature_safe_contextmanager = contextlib.contextmanager


def wrap_decorator(decorator_func: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """The same decorator, but its results look like the functions that it was given."""
    return lambda function: functools.wraps(function)(decorator_func(function))
