"""Commit records, which keep a save whole when one rename can't: it has several files, or it must copy them.

Once its drafts are complete, a save puts a pointer beside each target and then creates one empty commit file. From that
moment the drafts are the content, and readers take a draft in place of a target that has not been replaced yet.

    .oarlock-SAVE-TARGET.new   a draft; SAVE is a random token, and TARGET a hash of the target's name
    .oarlock-SAVE-TARGET.out   on Windows, a target that was open, and has been moved out of its draft's way
    .oarlock-TARGET.next       a pointer: the token, and a fingerprint of the content that the draft replaces
    .oarlock-SAVE.commit       the commit file, one in each folder of the save
"""

from __future__ import annotations

import contextlib
import glob
import hashlib
import os
import zlib
from collections.abc import Sequence

from oarlock import system

_SAMPLE_BYTES = 1 << 20


def draft_path(target: str, token: str) -> str:
    return _beside(target, f"{token}-{_name_hash(target)}.new")


def aside_path(target: str, token: str) -> str:
    return _beside(target, f"{token}-{_name_hash(target)}.out")


def commit(targets: Sequence[str], token: str) -> None:
    """Declares that the drafts of this save are the content of its targets."""
    for target in targets:
        with open(_pointer_path(target), "wb") as pointer:
            pointer.write(token.encode() + b" " + _fingerprint(target))
            pointer.flush()
            with contextlib.suppress(OSError):
                os.fsync(pointer.fileno())
    for path in {_commit_path(target, token) for target in targets}:
        open(path, "wb").close()


def withdraw(targets: Sequence[str], token: str) -> None:
    """Removes what `commit` wrote."""
    remove(*{_commit_path(target, token) for target in targets})
    remove(*(_pointer_path(target) for target in targets if _read_pointer(target)[0] == token))


def pending_draft(target: str) -> str | None:
    """The draft that stands for `target`, if a save was committed and has not replaced it."""
    token, fingerprint = _read_pointer(target)
    if not token or not os.path.exists(_commit_path(target, token)):
        return None
    draft = draft_path(target, token)
    try:
        with system.open_to_read(draft) as file:
            if not os.path.exists(target) and os.path.exists(aside_path(target, token)):
                return draft
            # A target that is neither the old file nor a part copy was put there later, by another program.
            is_pending = _fingerprint(target) == fingerprint or file.read(len(start := _sample(target))) == start
    except FileNotFoundError:
        return None
    return draft if is_pending else None


def forget(target: str) -> None:
    """Removes the record of a save that has since replaced `target`, and its commit file if no draft needs that."""
    token, _ = _read_pointer(target)
    if token and not os.path.exists(draft_path(target, token)):
        remove(_pointer_path(target), aside_path(target, token))
        if not glob.glob(glob.escape(_beside(target, token)) + "-*.new"):
            remove(_commit_path(target, token))


def remove(*paths: str) -> None:
    """Deletes whichever of these files can be deleted."""
    for path in paths:
        with contextlib.suppress(OSError):
            system.remove_file(path)


def _read_pointer(target: str) -> tuple[str, bytes]:
    try:
        with open(_pointer_path(target), "rb") as pointer:
            token, _, fingerprint = pointer.read(100).partition(b" ")
    except OSError:
        return "", b""
    return token.decode() if token.isalnum() else "", fingerprint


def _sample(path: str) -> bytes:
    with system.open_to_read(path) as file:
        return file.read(_SAMPLE_BYTES)


def _fingerprint(path: str) -> bytes:
    try:
        return b"%d %d" % (os.path.getsize(path), zlib.crc32(_sample(path)))
    except OSError:
        return b"absent"


def _pointer_path(target: str) -> str:
    return _beside(target, f"{_name_hash(target)}.next")


def _commit_path(target: str, token: str) -> str:
    return _beside(target, f"{token}.commit")


def _beside(target: str, ending: str) -> str:
    return os.path.join(os.path.dirname(target), f".oarlock-{ending}")


def _name_hash(target: str) -> str:
    return hashlib.blake2s(os.fsencode(os.path.basename(target)), digest_size=8).hexdigest()
