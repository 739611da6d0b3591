"""Feeding, and the argument checks that libraries use in operators of their own."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from oarlock.core.tensor import Tensor
from paddle._arguments import as_dtype
from paddle._lazy import lazy_names
from paddle.base.modes import in_dynamic_mode

__getattr__ = lazy_names(__name__, {"static.feeding": "DataFeeder"})


def convert_dtype(dtype: Any) -> str:
    """The name of an element type. As in Paddle, that of bfloat16 is "uint16"."""
    return as_dtype(dtype).label.replace("bfloat16", "uint16")


def check_type(input: Any, input_name: str, expected_type: Any, op_name: str, extra_message: str = "") -> None:
    """While a graph is built, raises unless `input` is an instance of `expected_type`."""
    if not in_dynamic_mode() and not isinstance(input, expected_type):
        raise TypeError(f"{op_name}: {input_name} can't be a {type(input).__name__}. {extra_message}".strip())


def check_dtype(
    input_dtype: Any, input_name: str, expected_dtype: Collection[str], op_name: str, extra_message: str = ""
) -> None:
    """While a graph is built, raises unless the element type is one of those named."""
    if not in_dynamic_mode() and (name := convert_dtype(input_dtype)) not in expected_dtype:
        raise TypeError(f"{op_name}: {input_name} must be of {expected_dtype}, not {name}. {extra_message}".strip())


def check_variable_and_dtype(
    input: Any, input_name: str, expected_dtype: Collection[str], op_name: str, extra_message: str = ""
) -> None:
    """While a graph is built, raises unless `input` is a tensor of one of the types named."""
    if not in_dynamic_mode():
        check_type(input, input_name, Tensor, op_name, extra_message)
        check_dtype(input.dtype, input_name, expected_dtype, op_name, extra_message)
