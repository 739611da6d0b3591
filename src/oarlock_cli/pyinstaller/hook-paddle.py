"""Lists every module for PyInstaller, which can't see those that are loaded on first use."""

from pathlib import Path

import oarlock

_root = Path(oarlock.__file__).parents[1]
hiddenimports = [
    ".".join(path.relative_to(_root).with_suffix("").parts).removesuffix(".__init__")
    for package in ("oarlock", "paddle")
    for path in (_root / package).rglob("*.py")
]
# Under `full_graph=True`, comprehensions run through a function that is converted from its source.
module_collection_mode = {"oarlock.capture.runtime.calls": "pyz+py"}
