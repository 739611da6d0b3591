"""Argument checks."""

from __future__ import annotations

import numbers


class ArgumentError(AssertionError, ValueError):
    """A bad argument. Paddle raises either base, depending on the argument."""


def require(condition: bool, message: str) -> None:
    if not condition:
        raise ArgumentError(message)


def require_count(name: str, value: object, least: int = 1) -> None:
    is_count = isinstance(value, numbers.Integral) and int(value) >= least
    require(is_count, f"{name} must be an integer of at least {least}, not {value!r}")


def require_bool(name: str, value: object) -> None:
    require(isinstance(value, bool), f"{name} must be True or False, not {value!r}")
