"""Every call that depends on the operating system. `import paddle` loads it, so it does without the slow pathlib."""

import contextlib
import ctypes
import glob
import io
import itertools
import mmap
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import socket


def usable_cores(logical: bool = False) -> int:
    """How many physical cores, or `logical` ones, this process may keep busy: its affinity, within any cgroup quota."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(os.cpu_count() or 1)
    siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    cores = allowed if logical else {_system_text(siblings.format(number)) or number for number in allowed}
    return max(1, min([len(cores), *_quotas()]))


def _quotas() -> list[int]:
    """The cores that this process's cgroup and those around it allow, in either version."""
    limits = []
    for line in _system_text("/proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        for group in itertools.accumulate(path.split("/"), "{}/{}".format):
            if not controllers:
                limits.append(_system_text(f"/sys/fs/cgroup{group}/cpu.max").split())
            elif "cpu" in controllers.split(","):
                limits.append([_system_text(f"/sys/fs/cgroup/cpu{group}/cpu.cfs_{n}_us") for n in ("quota", "period")])
    return [-(-int(limit[0]) // int(limit[1])) for limit in limits if limit and limit[0].isdecimal()]


def data_cache_sizes() -> dict[int, int]:
    """Bytes of the first core's data caches by level, where the system publishes them."""
    sizes = {}
    for cache in glob.glob("/sys/devices/system/cpu/cpu0/cache/index*"):
        kilobytes = _system_text(f"{cache}/size").removesuffix("K")
        if _system_text(f"{cache}/type") != "Instruction" and kilobytes.isdecimal() and int(kilobytes):
            sizes[int(_system_text(f"{cache}/level"))] = int(kilobytes) << 10
    return sizes


def arm_features() -> dict[str, bool]:
    """Which of the instructions that kernels use an Arm processor has, by LLVM's names. LLVM does not report them."""
    if sys.platform == "darwin":
        return {"neon": True, "dotprod": _arm_option(b"FEAT_DotProd"), "bf16": _arm_option(b"FEAT_BF16")}
    if sys.platform != "linux":
        return {"neon": True}
    read = ctypes.CDLL(None).getauxval
    read.argtypes, read.restype = [ctypes.c_ulong], ctypes.c_ulong
    first, second = read(16), read(26)  # AT_HWCAP and AT_HWCAP2
    return {"neon": True, "dotprod": bool(first >> 20 & 1), "bf16": bool(second >> 14 & 1)}


def _arm_option(name: bytes) -> bool:
    answer, size = ctypes.c_int(0), ctypes.c_size_t(ctypes.sizeof(ctypes.c_int))
    name, nothing = b"hw.optional.arm." + name, ctypes.c_size_t(0)
    ctypes.CDLL(None).sysctlbyname(name, ctypes.byref(answer), ctypes.byref(size), None, nothing)
    return bool(answer.value)


def _system_text(path: str) -> str:
    try:
        with open(path, errors="replace") as file:
            return file.read().strip()
    except OSError:
        return ""


def user_cache_folder() -> str:
    """Where programs keep this user's caches. The path may start with `~`."""
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    if sys.platform == "darwin":
        return "~/Library/Caches"
    return os.environ.get("XDG_CACHE_HOME") or "~/.cache"


def around_fork(
    *,
    before: Callable[[], object] = lambda: None,
    in_parent: Callable[[], object] = lambda: None,
    in_child: Callable[[], object],
) -> None:
    """Register what to do when this process forks, on systems where it can."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=before, after_in_parent=in_parent, after_in_child=in_child)


def yield_function() -> object:
    """The C function, without arguments, that offers the calling thread's core to other threads."""
    if sys.platform == "win32":
        return ctypes.windll.kernel32.SwitchToThread
    return ctypes.CDLL(None).sched_yield


def guarded_bytes(nbytes: int, *, at_end: bool) -> memoryview:
    """Memory that ends (or starts) at a page that faults when touched. For tests, on POSIX systems."""
    page = mmap.PAGESIZE
    inner = -(-nbytes // page) * page
    region = mmap.mmap(-1, inner + 2 * page, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
    address = ctypes.addressof(ctypes.c_char.from_buffer(region))
    for guard in (address, address + page + inner):
        if ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard), ctypes.c_size_t(page), 0):
            raise OSError("could not protect a guard page")
    start = page + (inner - nbytes if at_end else 0)
    return memoryview(region)[start : start + nbytes]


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


def create_shared_memory() -> io.FileIO:
    """Return an empty file to map. It has no name, so it ends with its last user and takes no room in /dev/shm."""
    if hasattr(os, "memfd_create"):
        return io.FileIO(os.memfd_create("oarlock-batch"), "r+")
    import tempfile

    return tempfile.TemporaryFile(buffering=0)


def map_pages_now(mapping: mmap.mmap, start: int, stop: int) -> None:
    """Fault in a range of shared memory with one call instead of one trap a page, where the system can."""
    if sys.platform == "linux":
        populate_read = 22  # MADV_POPULATE_READ, since Linux 5.14
        start -= start % mmap.PAGESIZE
        with contextlib.suppress(OSError):
            mapping.madvise(populate_read, start, stop - start)


def passes_descriptors() -> bool:
    """Whether a socket can carry an open descriptor, which a loader's workers need."""
    return sys.platform != "win32"


def send_with_descriptor(channel: "socket.socket", data: memoryview, descriptor: int) -> int:
    """Send a copy of an open descriptor with the start of `data`, and return the number of bytes sent."""
    import socket

    return socket.send_fds(channel, [data], [descriptor])


def receive_with_descriptor(channel: "socket.socket", size: int) -> tuple[bytes, int | None]:
    """Receive up to `size` bytes and the descriptor that was sent with them, if any."""
    import socket

    data, descriptors, _, _ = socket.recv_fds(channel, size, 1)
    return data, descriptors[0] if descriptors else None


def die_when_closed(descriptor: int) -> None:
    """End this process once the other end of a silent pipe closes, even if it is stuck in native code."""
    import fcntl
    import select
    import signal
    import threading

    watch = select.poll()
    watch.register(descriptor, select.POLLIN)

    def wait_and_exit() -> None:
        watch.poll()
        os._exit(1)

    if hasattr(fcntl, "F_SETSIG"):  # the kernel sends the signal, so it needs no turn of the interpreter
        fcntl.fcntl(descriptor, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(descriptor, fcntl.F_SETFL, os.O_ASYNC)
    threading.Thread(target=wait_and_exit, daemon=True).start()


def prefer_huge_pages(memory: memoryview) -> None:
    """Ask that a large, untouched, writable buffer be backed by huge pages, where the system has them."""
    if hasattr(mmap, "MADV_HUGEPAGE") and memory.nbytes >= 4 << 20:
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        skip = -address % mmap.PAGESIZE
        length = ctypes.c_size_t(memory.nbytes - skip)
        ctypes.CDLL(None).madvise(ctypes.c_void_p(address + skip), length, mmap.MADV_HUGEPAGE)


def release_pages(mapping: mmap.mmap, start: int, stop: int) -> None:
    """Gives back the memory of the whole pages in a range of a mapping that nothing will read again."""
    start, stop = start + -start % mmap.PAGESIZE, stop - stop % mmap.PAGESIZE
    if hasattr(mmap, "MADV_DONTNEED") and start < stop:
        mapping.madvise(mmap.MADV_DONTNEED, start, stop - start)


def allowed_cores() -> set[int]:
    """The numbers of the cores that this process may run on."""
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(os.cpu_count() or 1))


def peak_memory() -> int:
    """The most bytes that this process has had resident, or 0 where the system does not say."""
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def lock_file(descriptor: int) -> None:
    """Wait until no other process has locked a file, and hold it until it is closed or this process ends."""
    import fcntl

    fcntl.lockf(descriptor, fcntl.LOCK_EX)
