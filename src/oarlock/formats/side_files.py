"""Files that macOS and Jupyter leave beside a user's own. They copy the names of real files, and are never data."""

from __future__ import annotations

_NAMES = {".DS_Store", "__MACOSX", ".AppleDouble", ".ipynb_checkpoints"}
_NAMES |= {".DocumentRevisions-V100", ".Spotlight-V100", ".TemporaryItems", ".Trashes", ".fseventsd"}  # atop a drive


def is_side_file(name: str) -> bool:
    """Whether a file or folder of this name is one of them."""
    return name.startswith("._") or name in _NAMES
