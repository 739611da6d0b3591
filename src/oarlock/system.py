"""Every call that depends on the operating system."""

import ctypes
import mmap
import os
import sys
from collections.abc import Callable
from pathlib import Path


def usable_cores() -> int:
    """How many cores this process may keep busy: its affinity, limited by any cgroup quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    root = Path("/sys/fs/cgroup")
    own = Path(_system_text(Path("/proc/self/cgroup")).rpartition("::/")[2])
    limits = [_system_text(root / group / "cpu.max").split() for group in (own, *own.parents)]
    limits.append([_system_text(root / "cpu" / f"cpu.cfs_{name}_us") for name in ("quota", "period")])
    quotas = [-(-int(limit[0]) // int(limit[1])) for limit in limits if limit and limit[0].isdecimal()]
    return max(1, min([cores, *quotas]))


def data_cache_sizes() -> dict[int, int]:
    """Bytes of the first core's data caches by level, where the system publishes them."""
    sizes = {}
    for cache in Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"):
        kilobytes = _system_text(cache / "size").removesuffix("K")
        if _system_text(cache / "type") != "Instruction" and kilobytes.isdecimal() and int(kilobytes):
            sizes[int(_system_text(cache / "level"))] = int(kilobytes) << 10
    return sizes


def _system_text(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def user_cache_folder() -> Path:
    """Where programs keep this user's caches."""
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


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
