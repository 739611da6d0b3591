"""Compiled kernels and models on disk. A missing, damaged or read-only cache costs a compilation and nothing more.

An entry is code, so one that another user could have written is not read. Entries are private until they are shared.
"""

from __future__ import annotations

import contextlib
import functools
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

_used: set[Path] = set()  # by this process


def folder() -> Path:
    """`OARLOCK_CACHE_DIR`, or a folder in the user's cache."""
    chosen = os.environ.get("OARLOCK_CACHE_DIR")
    return Path(chosen or Path(system.user_cache_folder(), "oarlock").expanduser(), "kernels")


def _listing() -> list[os.DirEntry[str]]:
    """Each of these asks the system for its status only once."""
    try:
        return [entry for entry in os.scandir(folder()) if entry.name.endswith(KINDS)]
    except OSError:  # there is no folder yet, or it can't be read
        return []


def entries() -> list[Path]:
    return [Path(entry) for entry in _listing()]


def read(key: str, kind: str = KERNEL) -> np.ndarray | None:
    """The bytes that were written under `key`, if they are intact and trusted."""
    try:
        with (path := _path(key, kind)).open("rb") as file:
            if not (system.is_trusted(os.fstat(file.fileno())) and system.is_trusted(path.parent.stat())):
                return None
            content = np.fromfile(file, np.uint8)
        _used.add(path)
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
            with open(partial, "xb", opener=functools.partial(os.open, mode=0o600)) as file:
                file.writelines([_checksum(key, payload), payload])
            partial.replace(path)
            _used.add(path)
        finally:
            partial.unlink(missing_ok=True)
        if kind == MODEL or int(path.stem, 16) % _WRITES_PER_TRIM == 0:
            _trim()


def share() -> None:
    """Lets all users read the entries that this process has used."""
    for path in _used:
        with contextlib.suppress(FileNotFoundError):
            path.chmod(0o644)
            path.parent.chmod(0o755)


def _trim() -> None:
    """Delete what is beyond the size limit: the oldest models, and then the oldest kernels."""
    total = 0
    for entry in sorted(_listing(), key=lambda entry: (entry.name.endswith(MODEL), -entry.stat().st_mtime)):
        total += entry.stat().st_size
        if total > MAX_BYTES:
            os.unlink(entry)


def _path(key: str, kind: str) -> Path:
    return folder() / (hashlib.sha256(key.encode()).hexdigest()[:40] + kind)


def _checksum(key: str, payload: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(payload)
    return digest.digest()
