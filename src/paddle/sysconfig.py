"""Where a C++ operator's build finds its files."""

import os

__all__ = ["get_include", "get_lib"]


def get_include() -> str:
    """The folder that holds `paddle/extension.h`."""
    return os.path.join(os.path.dirname(__file__), "include")


def get_lib() -> str:
    """A folder to pass to the linker. It holds no library, since an operator needs only the header."""
    return os.path.dirname(__file__)
