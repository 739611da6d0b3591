"""Tensors that carry a list of strings or a vocabulary. A layer can keep and save them; no operator reads them."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any

from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from paddle.base.var_types import VarDesc
from paddle.tensor._publish import method
from paddle.tensor.attribute import Size


class TextType:
    """What a `TextTensor` has for a type. No other tensor can be made of it."""

    is_float = is_complex = is_integer = is_inexact = is_narrow = False

    def __init__(self, label: str) -> None:
        self.label = label

    def __repr__(self) -> str:
        return f"paddle.{self.label}"


pstring, raw = TextType("pstring"), TextType("raw")


class TextTensor(Tensor):
    """What a tensor turns into when it is given text."""

    content: list[str] | dict[str, int]

    @property
    def buffer(self) -> Any:
        raise TypeError(f"{self.name} holds text, and has no numbers to compute with")

    @property
    def shape(self) -> Size:
        return Size(self.dims)

    @property
    def type(self) -> int:
        return VarDesc.VarType.VOCAB if isinstance(self.content, dict) else VarDesc.VarType.STRINGS

    def __repr__(self) -> str:
        return f"Tensor(shape={list(self.dims)}, dtype={self.dtype.label})"

    def __deepcopy__(self, memo: dict[int, Any]) -> Tensor:
        return text_tensor(self.content, name=self.name, persistable=self.persistable)


def _hold(x: Any, content: list[str] | dict[str, int], dtype: Any) -> None:
    if not all(isinstance(each, str) for each in content):
        raise TypeError("a tensor's text must be strings")
    if not isinstance(x, TextTensor) and (type(x) is not Tensor or x.spec.size > 1):
        raise ValueError(f"{x.name} is a parameter or holds numbers: give the text to a new Tensor()")
    x.__class__, x.content, x.spec = TextTensor, content, Spec((len(content),), dtype)


@method
def set_string_list(self: Tensor, value: Sequence[str], /) -> None:
    """Makes a new tensor hold strings."""
    if isinstance(value, str):
        raise TypeError("set_string_list takes a list of strings, not one")
    _hold(self, list(value), pstring)


@method
def set_vocab(self: Tensor, value: Mapping[str, int], /) -> None:
    """Makes a new tensor hold the number of each token."""
    _hold(self, {token: operator.index(number) for token, number in value.items()}, raw)


@method
def get_map_tensor(self: Tensor) -> dict[str, int]:
    """A copy of what `set_vocab` was given."""
    if not isinstance(self, TextTensor) or not isinstance(self.content, dict):
        raise ValueError(f"{self.name} holds no vocabulary")
    return dict(self.content)


def text_tensor(content: Any, **settings: Any) -> Tensor:
    """A new tensor that holds a copy of a vocabulary, or of a list of strings."""
    x = Tensor(**settings)
    (set_vocab if isinstance(content, Mapping) else set_string_list)(x, content)
    return x
