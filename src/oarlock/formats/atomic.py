"""Replace files so that a failure or a kill leaves the old content or the new, whole."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from oarlock import system
from oarlock.formats import commit_records

StrPath = str | os.PathLike[str]

# How a file system says that it lacks an operation, as mounts of object stores do.
_UNSUPPORTED = {errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL}
# Renames also fail onto a file that is mounted by itself, and onto another user's in a sticky folder.
_CANNOT_RENAME = _UNSUPPORTED | {errno.EPERM, errno.EACCES, errno.EXDEV, errno.EBUSY, errno.EEXIST, errno.EIO}


@contextlib.contextmanager
def replacing(path: StrPath, *, sync: bool = True) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` if the block ends without an exception.

    Missing folders are made. An existing target keeps its mode, and a symbolic link keeps pointing to it.
    `sync=False` skips the wait for the disk, which suits caches: only a power cut can then damage the file.
    """
    with replacing_together([path], sync=sync) as (file,):
        yield file


@contextlib.contextmanager
def replacing_together(paths: Sequence[StrPath], *, sync: bool = True) -> Iterator[list[BinaryIO]]:
    """Like `replacing`, for files that belong together: none is replaced until all are complete and on the disk.

    The renames then follow one another at once, in the order given, and are undone if one of them fails. If the
    process is killed between them, `current` finds the new content of the rest.
    """
    token = os.urandom(8).hex()
    with contextlib.ExitStack() as cleanup:
        drafts = [cleanup.enter_context(contextlib.closing(_Draft(path, token))) for path in paths]
        yield [draft.file for draft in drafts]
        for draft in drafts:
            draft.finish(sync)
        drafts = [draft for draft in drafts if not draft.in_place]
        for draft in drafts:
            _complete_earlier_save(draft.target)
            draft.take_name()
        if len(drafts) > 1 or (drafts and not _rename(drafts[0].name, drafts[0].target)):
            _publish_under_record(drafts, token, sync)
        if sync:
            for folder in {draft.folder for draft in drafts}:
                system.sync_folder(folder)


def current(path: StrPath) -> str:
    """The file that holds the content of `path`: itself, or the draft of a save that was cut off after its commit."""
    return commit_records.pending_draft(os.path.realpath(path)) or os.fspath(path)


def open_current(path: StrPath) -> BinaryIO:
    """Open `current(path)` for reading."""
    for _ in range(2):  # a save that is still running may just have moved the target aside, or renamed its draft
        with contextlib.suppress(FileNotFoundError):
            return system.open_to_read(current(path))
    return system.open_to_read(path)


def _publish_under_record(drafts: list[_Draft], token: str, sync: bool) -> None:
    targets = [draft.target for draft in drafts]
    for draft in drafts[:-1]:
        draft.keep_old()
    try:
        commit_records.commit(targets, token)
        if sync:
            system.sync_folder(drafts[0].folder)
        for draft in drafts:
            draft.publish(sync)
    except BaseException as error:
        if any(draft.displacing or (draft.published and not draft.can_undo) for draft in drafts):
            for draft in drafts:  # the old files are gone, so the drafts must stay
                draft.kept = not draft.published
                if draft.kept:
                    error.add_note(f"{draft.name} holds the whole of {draft.target}, and Oarlock reads it in its place")
        elif not drafts[-1].published:
            for draft in drafts:
                draft.undo()
        raise
    finally:
        if not any(draft.kept for draft in drafts):
            commit_records.withdraw(targets, token)


def _complete_earlier_save(target: str) -> None:
    draft = commit_records.pending_draft(target)
    if draft is not None and not _rename(draft, target):
        _move_by_copy(draft, target, sync=True)
    commit_records.forget(target)


def _rename(draft: str, target: str) -> bool:
    """Returns False where files can't be renamed."""
    try:
        os.replace(draft, target)
    except OSError as error:
        if error.errno in _CANNOT_RENAME:
            return False
        if error.errno != errno.ENOENT or not os.path.exists(target):  # else a concurrent save has completed this one
            raise
    return True


def _move_by_copy(draft: str, target: str, sync: bool) -> None:
    with open(draft, "rb") as source, open(target, "wb") as file:
        shutil.copyfileobj(source, file, 1 << 24)
        _flush(file, sync)
    commit_records.remove(draft)


def _flush(file: BinaryIO, sync: bool) -> None:
    file.flush()
    try:
        if sync:
            os.fsync(file.fileno())
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise


class _Draft:
    """The next content of one file, written beside it."""

    def __init__(self, path: StrPath, token: str) -> None:
        path = os.fspath(path)
        self.target = os.path.realpath(path)
        self.folder = os.path.dirname(self.target)
        self.name = commit_records.draft_path(self.target, token)
        self.backup = self.name.removesuffix(".new") + ".old"
        self.aside = commit_records.aside_path(self.target, token)
        self.named = self.complete = self.displacing = self.kept = False
        try:
            self.old: os.stat_result | None = os.stat(path)
        except FileNotFoundError:
            self.old = None
        # A device or a pipe has no content to protect, and a rename would destroy it.
        self.in_place = self.old is not None and not stat.S_ISREG(self.old.st_mode)
        try:
            self.file: BinaryIO = open(path, "wb") if self.in_place else self._create()  # noqa: SIM115
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from None

    def _create(self) -> BinaryIO:
        if self.old is not None and not os.access(self.target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        try:
            os.makedirs(self.folder, exist_ok=True)
        except FileExistsError:  # as Windows says that a file is in the place of a folder
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR)) from None
        # A file without a name vanishes with a killed process, so it is the first choice.
        descriptor = system.create_unnamed_file(self.folder)
        self.named = descriptor is None
        file = open(self.name, "xb") if descriptor is None else open(descriptor, "wb")  # noqa: SIM115
        if self.old is not None:
            system.copy_permissions(self.old, file.fileno())
        return file

    def finish(self, sync: bool) -> None:
        _flush(self.file, sync and not self.in_place)

    def take_name(self) -> None:
        if not self.named:
            system.name_file(self.file.fileno(), self.name)
        self.file.close()
        os.stat(self.name)  # from here on, a draft that is gone counts as published
        self.complete = True

    def keep_old(self) -> None:
        with contextlib.suppress(OSError):  # no old file, or a file system without hard links
            os.link(self.target, self.backup)

    def publish(self, sync: bool) -> None:
        if _rename(self.name, self.target):
            return
        self.displacing = True
        if not (system.move_aside(self.target, self.aside) and _rename(self.name, self.target)):
            _move_by_copy(self.name, self.target, sync)

    @property
    def published(self) -> bool:
        return self.complete and not os.path.exists(self.name)

    @property
    def can_undo(self) -> bool:
        return self.old is None or os.path.exists(self.backup)

    def undo(self) -> None:
        if self.published and self.old is None:
            os.unlink(self.target)
        elif self.published:
            os.replace(self.backup, self.target)

    def close(self) -> None:
        with contextlib.suppress(OSError):  # flushing a failed draft fails again, and would hide the first error
            self.file.close()
        commit_records.remove(self.backup)
        if not self.kept:
            commit_records.remove(self.name, self.aside)
