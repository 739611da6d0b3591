"""The printed form of a tensor."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from oarlock.core.tensor import NoDataError, Tensor
from paddle.tensor._publish import api

_INDENT = len("Tensor(")


@dataclasses.dataclass
class _Options:
    precision: int = 8
    threshold: int = 1000
    edgeitems: int = 3
    sci_mode: bool = False
    linewidth: int = 80


_options = _Options()


@api(method=False)
def set_printoptions(
    precision: int | None = None,
    threshold: int | None = None,
    edgeitems: int | None = None,
    sci_mode: bool | None = None,
    linewidth: int | None = None,
) -> None:
    """Sets the digits, the size above which only edges are shown, their width, the notation and the line's width."""
    given = zip(vars(_options), (precision, threshold, edgeitems, sci_mode, linewidth))
    for name, value in given:
        if value is not None:
            if not isinstance(value, int):
                raise TypeError(f"set_printoptions: {name} cannot be a {type(value).__name__}")
            setattr(_options, name, value)


def _element(value: Any) -> str:
    digits = _options.precision
    if isinstance(value, complex):
        notation = f".{digits}{'e' if _options.sci_mode else 'f'}"
        return f"({value.real:{notation}}{value.imag:+{notation}}j)"
    if not isinstance(value, float):
        return str(value)
    if _options.sci_mode:
        return f"{value:.{digits}e}"
    return f"{value:.0f}." if value.is_integer() or np.isinf(value) else f"{value:.{digits}f}"


def _shown(array: np.ndarray, shorten: bool) -> Any:
    """Nested lists of the elements' texts, with None for what is left out."""
    if array.ndim == 0:
        return _element(array.item())
    edge = _options.edgeitems
    rows = [*range(edge), None, *range(-edge, 0)] if shorten and len(array) > 2 * edge else range(len(array))
    return [None if at is None else _shown(array[at, ...], shorten) for at in rows]


def _texts(shown: Any) -> list[str]:
    return [shown] if isinstance(shown, str) else [text for part in shown or () for text in _texts(part)]


def _laid_out(shown: Any, ndim: int, indent: int, width: int, signed: bool) -> str:
    if shown is None:
        return "..."
    if ndim == 0:
        return (f" {shown}" if signed and shown[0] != "-" and len(shown) < width else shown).ljust(width)
    parts = [_laid_out(part, ndim - 1, indent + 1, width, signed) for part in shown]
    margin = " " * (indent + 1)
    if ndim > 1:
        return "[" + ("," + "\n" * (ndim - 1) + margin).join(parts) + "]"
    count = max(1, (_options.linewidth - indent) // (width + 2))
    return "[" + f",\n{margin}".join(", ".join(parts[at : at + count]) for at in range(0, len(parts), count)) + "]"


def describe(x: Tensor) -> str:
    try:
        array = x.array()
    except NoDataError:
        return f"Tensor(shape={list(x.shape)}, dtype={x.dtype.label}, stop_gradient={not x.tracked})"
    shown = _shown(array, array.size > _options.threshold)
    texts = _texts(shown)
    width, signed = max(map(len, texts), default=0), any(text[0] == "-" for text in texts)
    body = _laid_out(shown, array.ndim, _INDENT, width, signed) if array.size else "[]"
    heading = f"Tensor(shape={list(x.dims)}, dtype={x.dtype.label}, place={x.place}, stop_gradient={not x.tracked},"
    return f"{heading}\n{' ' * _INDENT}{body})"
