"""Replace files so that a failure or a kill leaves the old content or the new, whole."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from oarlock import system

StrPath = str | os.PathLike[str]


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

    The renames then follow one another at once, in the order given, and are undone if one of them fails.
    """
    with contextlib.ExitStack() as cleanup:
        drafts = [cleanup.enter_context(contextlib.closing(_Draft(path))) for path in paths]
        yield [draft.file for draft in drafts]
        for draft in drafts:
            draft.finish(sync)
        drafts = [draft for draft in drafts if not draft.in_place]
        for draft in drafts:
            draft.take_name()
        for draft in drafts[:-1]:
            draft.keep_old()
        try:
            for draft in drafts:
                draft.publish()
        except BaseException:
            if not drafts[-1].published:
                for draft in drafts:
                    draft.undo()
            raise
        if sync:
            for folder in {draft.folder for draft in drafts}:
                system.sync_folder(folder)


class _Draft:
    """The next content of one file, written beside it."""

    def __init__(self, path: StrPath) -> None:
        path = os.fspath(path)
        self.target = os.path.realpath(path)
        self.folder = os.path.dirname(self.target)
        stem = os.path.join(self.folder, f".oarlock-{os.urandom(8).hex()}")
        self.name, self.backup = stem + ".new", stem + ".old"
        self.named = self.complete = False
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
        os.makedirs(self.folder, exist_ok=True)
        # A file without a name vanishes with a killed process, so it is the first choice.
        descriptor = system.create_unnamed_file(self.folder)
        self.named = descriptor is None
        file = open(self.name, "xb") if descriptor is None else open(descriptor, "wb")  # noqa: SIM115
        if self.old is not None:
            system.copy_permissions(self.old, file.fileno())
        return file

    def finish(self, sync: bool) -> None:
        self.file.flush()
        if sync and not self.in_place:
            os.fsync(self.file.fileno())

    def take_name(self) -> None:
        if not self.named:
            system.name_file(self.file.fileno(), self.name)
        self.file.close()
        self.complete = True

    def keep_old(self) -> None:
        with contextlib.suppress(OSError):  # no old file, or a file system without hard links
            os.link(self.target, self.backup)

    def publish(self) -> None:
        os.replace(self.name, self.target)

    @property
    def published(self) -> bool:
        return self.complete and not os.path.exists(self.name)

    def undo(self) -> None:
        if self.published and self.old is None:
            os.unlink(self.target)
        elif self.published and os.path.exists(self.backup):
            os.replace(self.backup, self.target)

    def close(self) -> None:
        with contextlib.suppress(OSError):  # flushing a failed draft fails again, and would hide the first error
            self.file.close()
        for leftover in (self.name, self.backup):
            with contextlib.suppress(OSError):
                os.unlink(leftover)
