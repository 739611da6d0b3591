"""Digests of the source that generates a kernel, so that a cached one is never out of date."""

from __future__ import annotations

import functools
import hashlib
import re
import sys
import time
from pathlib import Path

from oarlock.backends import cpu
from oarlock.installation import frozen_build

# Code is generated only by these parts of the backend and by the generator's own module.
_GENERATING = tuple(f"{cpu.__name__}.{part}" for part in ("codegen", "kernels", "isa"))
_IMPORT = re.compile(r"^\s*from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def source_digest(module: str) -> str | None:
    """A hash of a module and of the generating modules that it imports, or None if their source is in doubt."""
    if build := frozen_build():  # which has no source
        return build
    digests: dict[str, str] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in digests:
            source = _source(name)
            if source is None:
                return None
            digests[name] = source[0]
            pending += source[1]
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()


@functools.cache
def _source(module: str) -> tuple[str, list[str]] | None:
    try:
        path = Path(getattr(sys.modules[module], "__file__", None) or "")
        text = path.read_text(encoding="utf-8")
        if cpu.LOADED_AT <= path.stat().st_mtime <= time.time():
            return None
    except (OSError, KeyError, ValueError):
        return None
    named = []
    for package, members in _IMPORT.findall(text):
        named += [f"{package}.{member}" for member in re.findall(r"\w+", members)]
        named += [] if hasattr(sys.modules.get(package), "__path__") else [package]
    imported = [name for name in named if name.startswith(_GENERATING) and name in sys.modules]
    return hashlib.sha256(text.encode()).hexdigest(), imported
