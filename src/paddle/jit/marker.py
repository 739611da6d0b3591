"""Decorators that tell `to_static` how to treat a function."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from paddle.jit.api import not_to_static

__all__ = ["not_to_static", "unified"]


def unified(fn: Callable[..., Any] | None = None, *, for_sot: bool = True, for_ast: bool = True) -> Any:
    """Marks a function that suits both eager calls and graphs, so that its source is not converted.

    `for_ast=False` leaves it to be converted with `full_graph=True`. `for_sot` has no effect: without `full_graph`,
    no source is converted.
    """
    if fn is None:
        return functools.partial(unified, for_sot=for_sot, for_ast=for_ast)
    return not_to_static(fn) if for_ast else fn
