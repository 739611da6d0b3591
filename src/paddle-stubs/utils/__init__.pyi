# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.utils import cpp_extension as cpp_extension
from paddle.utils import dlpack as dlpack
from paddle.utils import download as download
from paddle.utils import helpers as helpers
from paddle.utils import layers_utils as layers_utils
from paddle.utils import self_check as self_check
from paddle.utils import unique_name as unique_name
import builtins as _b
import collections.abc as _abc
import typing as _t

def assert_same_structure(nest1: _t.Any, nest2: _t.Any, check_types: _b.bool = True) -> None:
    """Raise unless two nests differ only in their leaves."""
def convert_to_list(value: _t.Any, n: _b.int, name: _b.str, dtype: _t.Any = ...) -> _b.list[_t.Any]:
    """One number repeated `n` times, or `n` numbers, as a list."""
def deprecated(update_to: _b.str = '', since: _b.str = '', reason: _b.str = '', level: _b.int = 0) -> _abc.Callable[[_t.Any], _t.Any]:
    """A decorator for an outdated function. At level 0 it only says so in the docstring; 1 warns, and 2 raises."""
def flatten(nest: _t.Any) -> _b.list[_t.Any]:
    """The leaves."""
def is_sequence(seq: _t.Any) -> _b.bool:
    """Whether this is a nest, and not a leaf."""
def map_structure(func: _abc.Callable[..., _t.Any], *structure: _t.Any) -> _t.Any:
    """A nest like the first, of `func` applied to the leaves that the nests have in the same place."""
def pack_sequence_as(structure: _t.Any, flat_sequence: _abc.Sequence[_t.Any]) -> _t.Any:
    """A nest like `structure` with other leaves."""
def require_version(min_version: _b.str, max_version: _b.str | None = None) -> None:
    """Raise unless the API's version lies within the bounds, which are like "2.6" or "3.0.1"."""
def run_check() -> None:
    """Checks that training and inference work here, and says so."""
def to_sequence(nest: _t.Any) -> _t.Any:
    """A nest as it is, and a leaf in a list."""
def try_import(module_name: _b.str, err_msg: _b.str | None = None) -> _t.Any:
    """Import an optional module, or raise an ImportError that says what to install."""
