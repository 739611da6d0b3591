"""Compiled kernels on disk. A missing, damaged or read-only cache costs a compilation and nothing more."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import re
import sys
import threading
import time
from pathlib import Path

from oarlock import system
from oarlock.backends import cpu

_DIGEST_BYTES = 32
MAX_BYTES = 256 << 20
_WRITES_PER_TRIM = 256
# Code is generated only by these parts of the backend and by the generator's own module.
_GENERATING = tuple(f"{cpu.__name__}.{part}" for part in ("codegen", "kernels", "isa"))
_IMPORT = re.compile(r"^\s*from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def folder() -> Path:
    """`OARLOCK_CACHE_DIR`, or a folder in the user's cache."""
    return Path(os.environ.get("OARLOCK_CACHE_DIR") or system.user_cache_folder() / "oarlock") / "kernels"


def read(key: str) -> bytes | None:
    """What was written under `key`, if it is intact."""
    try:
        content = _path(key).read_bytes()
    except (OSError, RuntimeError):  # the latter when the user has no home
        return None
    payload = content[_DIGEST_BYTES:]
    return payload if content[:_DIGEST_BYTES] == _checksum(key, payload) else None


def write(key: str, payload: bytes) -> None:
    """Keep `payload` if the folder allows it. Readers see the whole file or none."""
    with contextlib.suppress(OSError, RuntimeError):
        path = _path(key)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = path.with_name(f"{path.stem}-{os.getpid()}-{threading.get_ident()}.kernel")
        try:
            partial.write_bytes(_checksum(key, payload) + payload)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        if int(path.stem, 16) % _WRITES_PER_TRIM == 0:
            _trim(path.parent)


def _trim(directory: Path) -> None:
    """Delete the oldest kernels beyond the size limit."""
    total = 0
    for path in sorted(directory.glob("*.kernel"), key=os.path.getmtime, reverse=True):
        total += path.stat().st_size
        if total > MAX_BYTES:
            path.unlink()


def _path(key: str) -> Path:
    return folder() / (hashlib.sha256(key.encode()).hexdigest()[:40] + ".kernel")


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()


@functools.cache
def source_digest(module: str) -> str | None:
    """A hash of a module and of the generating modules that it imports, or None if their source is in doubt."""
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
