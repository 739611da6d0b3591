"""Marks for the tests that a system can't run."""

import ctypes
import sys

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows {reason}")


def not_under_wine(reason):
    return pytest.mark.skipif(WINE, reason=f"Wine {reason}")
