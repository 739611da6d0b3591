"""Compiled kernels on disk. A missing, damaged or read-only cache costs a compilation and nothing more."""

from __future__ import annotations

import contextlib
import hashlib
import os
import threading
from pathlib import Path

from oarlock import system

_DIGEST_BYTES = 32
MAX_BYTES = 256 << 20
_WRITES_PER_TRIM = 256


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
