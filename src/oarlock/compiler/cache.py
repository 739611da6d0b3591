"""Compiled kernels and models on disk. A missing, damaged or read-only cache costs a compilation and nothing more."""

from __future__ import annotations

import contextlib
import hashlib
import os
import threading
from pathlib import Path

import numpy as np

from oarlock import system

_DIGEST_BYTES = 32
MAX_BYTES = 256 << 20
_WRITES_PER_TRIM = 256
KERNEL, MODEL = KINDS = ".kernel", ".model"  # the suffixes of the entries


def folder() -> Path:
    """`OARLOCK_CACHE_DIR`, or a folder in the user's cache."""
    chosen = os.environ.get("OARLOCK_CACHE_DIR")
    return Path(chosen or Path(system.user_cache_folder(), "oarlock").expanduser(), "kernels")


def entries() -> list[Path]:
    return [path for kind in KINDS for path in folder().glob(f"*{kind}")]


def read(key: str, kind: str = KERNEL) -> np.ndarray | None:
    """The bytes that were written under `key`, if they are intact."""
    try:
        content = np.fromfile(_path(key, kind), np.uint8)
    except (OSError, RuntimeError):  # the latter when the user has no home
        return None
    payload = content[_DIGEST_BYTES:]
    return payload if content[:_DIGEST_BYTES].tobytes() == _checksum(key, payload.data) else None


def write(key: str, payload: bytes, kind: str = KERNEL) -> None:
    """Keep `payload` if the folder allows it. Readers see the whole file or none."""
    with contextlib.suppress(OSError, RuntimeError):
        path = _path(key, kind)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = path.with_stem(f"{path.stem}-{os.getpid()}-{threading.get_ident()}")
        try:
            partial.write_bytes(_checksum(key, payload) + payload)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        if kind == MODEL or int(path.stem, 16) % _WRITES_PER_TRIM == 0:
            _trim()


def _trim() -> None:
    """Delete what is beyond the size limit: the oldest models, and then the oldest kernels."""
    total = 0
    for path in sorted(entries(), key=lambda path: (path.suffix == MODEL, -path.stat().st_mtime)):
        total += path.stat().st_size
        if total > MAX_BYTES:
            path.unlink()


def _path(key: str, kind: str) -> Path:
    return folder() / (hashlib.sha256(key.encode()).hexdigest()[:40] + kind)


def _checksum(key: str, payload: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(payload)
    return digest.digest()
