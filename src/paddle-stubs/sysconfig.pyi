# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

def get_include() -> _t.Any:
    """The folder that holds `paddle/extension.h`."""
def get_lib() -> _t.Any:
    """A folder to pass to the linker. It holds no library, since an operator needs only the header."""
