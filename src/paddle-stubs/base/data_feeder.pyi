# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.base import DataFeeder as DataFeeder
def check_dtype(input_dtype: _t.Any, input_name: _b.str, expected_dtype: _t.Any, op_name: _b.str, extra_message: _b.str = '') -> None:
    """While a graph is built, raises unless the element type is one of those named."""
def check_type(input: _t.Any, input_name: _b.str, expected_type: _t.Any, op_name: _b.str, extra_message: _b.str = '') -> None:
    """While a graph is built, raises unless `input` is an instance of `expected_type`."""
def check_variable_and_dtype(input: _t.Any, input_name: _b.str, expected_dtype: _t.Any, op_name: _b.str, extra_message: _b.str = '') -> None:
    """While a graph is built, raises unless `input` is a tensor of one of the types named."""
def convert_dtype(dtype: _t.Any) -> _b.str:
    """The name of an element type. As in Paddle, that of bfloat16 is "uint16"."""
from paddle import in_dynamic_mode as in_dynamic_mode
