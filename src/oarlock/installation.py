"""How Oarlock is installed: frozen into an application, or beside PaddlePaddle, whose `paddle` pip mixes with ours."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

STAND_IN_TAG = "+oarlock"  # ends the version of an empty distribution that only takes PaddlePaddle's name


def frozen_build() -> str | None:
    """In a frozen application, what tells its build from others. Its files may be unpacked anew at each start."""
    if not getattr(sys, "frozen", False):
        return None
    status = os.stat(sys.executable)
    return f"{os.path.basename(sys.executable)} {status.st_size} {int(status.st_mtime)}"


def paddlepaddles_in(folders: Iterable[str]) -> list[str]:
    """The names of PaddlePaddle's distributions that are installed in any of these folders."""
    entries = [entry for folder in folders if os.path.isdir(folder) for entry in os.listdir(folder)]
    found = [entry for entry in entries if entry.startswith("paddlepaddle") and entry.endswith(".dist-info")]
    return sorted({entry.partition("-")[0].replace("_", "-") for entry in found if STAND_IN_TAG not in entry})


def mending_commands(names: Iterable[str]) -> list[str]:
    return [f"pip uninstall -y {' '.join(names)} oarlock", "pip install PATH  # of Oarlock's checkout or wheel"]


def refuse_mixture(package_file: str) -> None:
    if names := paddlepaddles_in([os.path.dirname(os.path.dirname(package_file))]):
        commands = "\n    ".join(mending_commands(names))
        raise ImportError(f"Oarlock and {names[0]} are both installed, and share `paddle`. To mend it:\n    {commands}")
