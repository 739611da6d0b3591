"""Folders, and files that are replaced, read while they are replaced, or locked."""

import contextlib
import io
import os
import sys

if sys.platform == "win32":
    from oarlock.system import win32


def user_cache_folder() -> str:
    """Where programs keep this user's caches. The path may start with `~`."""
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    if sys.platform == "darwin":
        return "~/Library/Caches"
    return os.environ.get("XDG_CACHE_HOME") or "~/.cache"


def is_trusted(status: os.stat_result) -> bool:
    """Whether only this user and root can have written a file or a folder. Windows leaves that to the folder's ACL."""
    return not hasattr(os, "geteuid") or (status.st_uid in (0, os.geteuid()) and not status.st_mode & 0o022)


def create_unnamed_file(folder: str) -> int | None:
    """Open a file in `folder` that has no name until `name_file` gives it one, or return None where there are none."""
    if not hasattr(os, "O_TMPFILE") or not os.path.isdir("/proc/self/fd"):
        return None
    try:
        return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except OSError:
        return None


def name_file(descriptor: int, path: str) -> None:
    """Give a name to a file from `create_unnamed_file`."""
    descriptors = os.open("/proc/self/fd", os.O_RDONLY)
    try:
        os.link(str(descriptor), path, src_dir_fd=descriptors, follow_symlinks=True)
    finally:
        os.close(descriptors)


def copy_permissions(source: os.stat_result, descriptor: int) -> None:
    """Give an open file the group, owner and mode of `source`, as far as this user and file system may."""
    if sys.platform == "win32":  # where a new file takes its rights from its folder
        return
    for owner, group in ((-1, source.st_gid), (source.st_uid, -1)):
        with contextlib.suppress(OSError):
            os.fchown(descriptor, owner, group)
    with contextlib.suppress(OSError):
        os.fchmod(descriptor, source.st_mode & 0o7777)


def sync_folder(folder: str) -> None:
    """Make the renames in `folder` survive a power cut, on file systems that can."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def open_to_read(path: str | os.PathLike[str]) -> io.BufferedReader:
    """Open a binary file that a save may replace while it is open or mapped."""
    if sys.platform == "win32":
        return open(path, "rb", opener=win32.open_movable)
    return open(path, "rb")


def move_aside(path: str, aside: str) -> bool:
    """Windows renames nothing onto an open file, but may let that file be renamed. Returns whether it was."""
    if sys.platform == "win32":
        with contextlib.suppress(OSError):
            os.rename(path, aside)
            return True
    return False


def remove_file(path: str) -> None:
    """Delete a file. On Windows, one that is mapped goes when its mappings do."""
    try:
        os.unlink(path)
    except PermissionError:
        if sys.platform != "win32":
            raise
        os.close(os.open(path, os.O_RDONLY | os.O_TEMPORARY))


def lock_file(descriptor: int) -> None:
    """Wait until no other process has locked a file, and hold it until it is closed or this process ends."""
    if sys.platform == "win32":
        win32.lock(descriptor)
    else:
        import fcntl

        fcntl.lockf(descriptor, fcntl.LOCK_EX)
