"""The processor's cores, caches and instructions."""

import ctypes
import glob
import itertools
import os
import sys

if sys.platform == "win32":
    from oarlock.system import win32


def allowed_cores() -> set[int]:
    """The numbers of the logical cores that this process may run on."""
    if sys.platform == "win32":
        return set().union(*win32.cores())
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(os.cpu_count() or 1))


def usable_cores(logical: bool = False) -> int:
    """How many physical cores, or `logical` ones, this process may keep busy: its affinity, within any cgroup quota."""
    return max(1, min([len(allowed_cores()) if logical else _physical_cores(), *_quotas()]))


def _physical_cores() -> int:
    if sys.platform == "win32":
        return len(win32.cores())
    if sys.platform == "darwin":
        return _sysctl("hw.physicalcpu") or len(allowed_cores())
    siblings = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    return len({_system_text(siblings.format(number)) or number for number in allowed_cores()})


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
    if sys.platform == "win32":
        return win32.data_cache_sizes()
    if sys.platform == "darwin":
        return _mac_cache_sizes()
    sizes = {}
    for cache in glob.glob("/sys/devices/system/cpu/cpu0/cache/index*"):
        kilobytes = _system_text(f"{cache}/size").removesuffix("K")
        if _system_text(f"{cache}/type") != "Instruction" and kilobytes.isdecimal() and int(kilobytes):
            sizes[int(_system_text(f"{cache}/level"))] = int(kilobytes) << 10
    return sizes


def _mac_cache_sizes() -> dict[int, int]:
    """Those of a performance core. On Apple silicon the plain `hw` names describe an efficiency core."""
    first, second, third = (
        _sysctl(f"hw.perflevel0.{name}cachesize") or _sysctl(f"hw.{name}cachesize") for name in ("l1d", "l2", "l3")
    )
    if not third:  # a cluster of cores shares the second level, which is the last
        second, third = second // (_sysctl("hw.perflevel0.cpusperl2") or 4), second
    return {level: size for level, size in enumerate((first, second, third), 1) if size}


def arm_features() -> dict[str, bool]:
    """Which of the instructions that kernels use an Arm processor has, by LLVM's names. LLVM does not report them."""
    if sys.platform == "darwin":
        dotprod, bf16 = _sysctl("hw.optional.arm.FEAT_DotProd"), _sysctl("hw.optional.arm.FEAT_BF16")
    elif sys.platform == "win32":  # PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE and PF_ARM_V86_BF16_INSTRUCTIONS_AVAILABLE
        dotprod, bf16 = win32.has_feature(43), win32.has_feature(68)
    elif sys.platform == "linux":
        read = ctypes.CDLL(None).getauxval
        read.argtypes, read.restype = [ctypes.c_ulong], ctypes.c_ulong
        dotprod, bf16 = read(16) >> 20 & 1, read(26) >> 14 & 1  # AT_HWCAP and AT_HWCAP2
    else:
        dotprod = bf16 = False
    return {"neon": True, "dotprod": bool(dotprod), "bf16": bool(bf16)}


def _sysctl(name: str) -> int:
    """An integer of macOS, of 4 or 8 bytes, or 0 if there is none of this name."""
    answer, size = ctypes.c_uint64(0), ctypes.c_size_t(8)
    ctypes.CDLL(None).sysctlbyname(name.encode(), ctypes.byref(answer), ctypes.byref(size), None, ctypes.c_size_t(0))
    return answer.value


def _system_text(path: str) -> str:
    try:
        with open(path, errors="replace") as file:
            return file.read().strip()
    except OSError:
        return ""


def yield_function() -> object:
    """The C function, without arguments, that offers the calling thread's core to other threads."""
    if sys.platform == "win32":
        return ctypes.windll.kernel32.SwitchToThread
    return ctypes.CDLL(None).sched_yield
