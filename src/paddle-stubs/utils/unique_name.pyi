# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle.utils.unique_name as _paddle_utils_unique_name
import typing as _t

class UniqueNameGenerator:
    """One set of counters."""
    def __init__(self, prefix: _b.str | None = None) -> None: ...
    def __call__(self, key: _b.str) -> _b.str: ...
    def generate(self, key: _b.str) -> _b.str: ...
    chosen: _t.Any
    prefix: _t.Any
def generate(key: _b.str) -> _b.str:
    """`key` with the next number for it."""
generate_with_ignorable_key = _paddle_utils_unique_name.generate
def generator(key: _b.str) -> _b.str:
    """One set of counters."""
def guard(new_generator: _paddle_utils_unique_name.UniqueNameGenerator | _b.str | _b.bytes | None = None) -> _t.Any:
    """Count from zero inside the block. A string is put in front of every name."""
def switch(new_generator: _paddle_utils_unique_name.UniqueNameGenerator | None = None, new_para_name_checker: _t.Any = None) -> _b.tuple[_t.Any, _t.Any]:
    """Start using other counters, fresh ones by default. Passing the result back, unpacked, undoes it."""
