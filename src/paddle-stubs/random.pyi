# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

def initial_seed() -> _t.Any:
    """The seed that the default generator started from."""
