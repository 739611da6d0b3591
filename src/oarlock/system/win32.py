"""The calls of kernel32 that Python does not wrap."""

from __future__ import annotations

import ctypes
import functools
import msvcrt
import os
import struct
import sys
from collections.abc import Iterator
from ctypes import c_int, c_size_t, c_uint32, c_void_p, c_wchar_p
from typing import Any

assert sys.platform == "win32"

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)  # our own, so that these prototypes affect no other library
_INVALID_HANDLE = c_void_p(-1).value
_PAGE_NOACCESS, _PAGE_READWRITE, _MEM_COMMIT, _SEC_RESERVE = 1, 4, 0x1000, 0x4000000
_RELATION_CORE, _RELATION_CACHE = 0, 2
_FIRST_BUILD_ACROSS_GROUPS = 20348  # before it, a process keeps to one group of 64 processors

_PROTOTYPES: dict[str, list[Any]] = {  # the result, and then the parameters
    "AssignProcessToJobObject": [c_int, c_void_p, c_void_p],
    "CloseHandle": [c_int, c_void_p],
    "CreateFileMappingW": [c_void_p, c_void_p, c_void_p, c_uint32, c_uint32, c_uint32, c_wchar_p],
    "CreateFileW": [c_void_p, c_wchar_p, c_uint32, c_uint32, c_void_p, c_uint32, c_uint32, c_void_p],
    "CreateJobObjectW": [c_void_p, c_void_p, c_wchar_p],
    "GetLogicalProcessorInformationEx": [c_int, c_int, c_void_p, c_void_p],
    "GetProcessAffinityMask": [c_int, c_void_p, c_void_p, c_void_p],
    "K32GetProcessMemoryInfo": [c_int, c_void_p, c_void_p, c_uint32],
    "LockFileEx": [c_int, c_void_p, c_uint32, c_uint32, c_uint32, c_uint32, c_void_p],
    "OpenProcess": [c_void_p, c_uint32, c_int, c_uint32],
    "SetInformationJobObject": [c_int, c_void_p, c_int, c_void_p, c_uint32],
    "VirtualAlloc": [c_void_p, c_void_p, c_size_t, c_uint32, c_uint32],
    "VirtualProtect": [c_int, c_void_p, c_size_t, c_uint32, c_void_p],
    "VirtualQuery": [c_size_t, c_void_p, c_void_p, c_size_t],
}
_THIS_PROCESS = c_void_p(-1)


def _call(name: str, *arguments: Any) -> int:
    function = getattr(_kernel32, name)
    if function.argtypes is None:
        function.restype, function.argtypes = _PROTOTYPES[name][0], _PROTOTYPES[name][1:]
    result = function(*arguments)
    if not result or result == _INVALID_HANDLE:
        raise ctypes.WinError(ctypes.get_last_error())
    return int(result)


def close(handle: int) -> None:
    _call("CloseHandle", handle)


def _processor_records(relation: int) -> Iterator[bytes]:
    """Each SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX of one kind."""
    size = c_uint32(0)
    _kernel32["GetLogicalProcessorInformationEx"](relation, None, ctypes.byref(size))  # it fails, and gives the size
    _call(
        "GetLogicalProcessorInformationEx",
        relation,
        buffer := ctypes.create_string_buffer(size.value),
        ctypes.byref(size),
    )
    rest = buffer.raw[: size.value]
    while rest:
        (length,) = struct.unpack_from("I", rest, 4)
        yield rest[:length]
        rest = rest[length:]


def cores() -> list[set[int]]:
    """For each physical core that this process may use, the numbers of its logical ones."""
    own, whole = c_size_t(0), c_size_t(0)
    _call("GetProcessAffinityMask", _THIS_PROCESS, ctypes.byref(own), ctypes.byref(whole))
    is_free = not own.value or (
        own.value == whole.value and sys.getwindowsversion().build >= _FIRST_BUILD_ACROSS_GROUPS
    )
    found = []
    for record in _processor_records(_RELATION_CORE):
        mask, group = struct.unpack_from("QH", record, 32)
        allowed = mask if is_free else mask & own.value * (group == 0)  # the first group stands for the process's own
        found.append({64 * group + bit for bit in range(64) if allowed >> bit & 1})
    return [core for core in found if core]


def data_cache_sizes() -> dict[int, int]:
    sizes: dict[int, int] = {}
    for record in _processor_records(_RELATION_CACHE):
        level, _, _, size, kind = struct.unpack_from("BBHII", record, 8)
        if size and kind in (0, 2):  # CacheUnified and CacheData
            sizes.setdefault(level, size)
    return sizes


def has_feature(number: int) -> bool:
    return bool(_kernel32.IsProcessorFeaturePresent(number))


def peak_working_set() -> int:
    counters = (c_size_t * 9)()  # PROCESS_MEMORY_COUNTERS
    _call("K32GetProcessMemoryInfo", _THIS_PROCESS, counters, ctypes.sizeof(counters))
    return int(counters[1])


def forbid_access(address: int, nbytes: int) -> None:
    _call("VirtualProtect", address, nbytes, _PAGE_NOACCESS, ctypes.byref(c_uint32()))


def reserve_section(name: str, nbytes: int) -> int:
    """The handle of the shared memory of this name. If it is new, none of its pages is committed."""
    protection = _PAGE_READWRITE | _SEC_RESERVE
    return _call("CreateFileMappingW", _INVALID_HANDLE, None, protection, *divmod(nbytes, 1 << 32), name)


def commit(address: int, nbytes: int) -> None:
    _call("VirtualAlloc", address, nbytes, _MEM_COMMIT, _PAGE_READWRITE)


def committed_bytes(address: int) -> int:
    """How many bytes are committed from `address` on, with no gap."""
    region = ctypes.create_string_buffer(48)  # MEMORY_BASIC_INFORMATION
    _call("VirtualQuery", address, region, len(region))
    size, state = struct.unpack_from("QI", region, 24)
    return size if state == _MEM_COMMIT else 0


def open_movable(path: str, flags: int) -> int:
    """An opener for reading that lets others rename and delete the file."""
    generic_read, share_all, open_existing = 0x80000000, 7, 3
    if "\0" in (name := os.fsdecode(path)):
        raise ValueError("embedded null character")
    try:
        handle = _call("CreateFileW", name, generic_read, share_all, None, open_existing, 0, None)
    except OSError as error:
        raise OSError(error.errno, os.strerror(error.errno), path) from None
    return msvcrt.open_osfhandle(handle, flags & (os.O_RDONLY | os.O_NOINHERIT))


def lock(descriptor: int) -> None:
    exclusive, overlapped = 2, ctypes.create_string_buffer(32)
    _call("LockFileEx", msvcrt.get_osfhandle(descriptor), exclusive, 0, 1, 0, overlapped)


@functools.cache
def _job() -> int:
    """A job whose processes are killed when its one handle closes, which is when this process ends."""
    extended_limits, kill_on_close, breakaway_allowed = 9, 0x2000, 0x800
    job, limits = _call("CreateJobObjectW", None, None), ctypes.create_string_buffer(144)
    struct.pack_into("I", limits, 16, kill_on_close | breakaway_allowed)
    _call("SetInformationJobObject", job, extended_limits, limits, len(limits))
    return job


def add_to_job(pid: int) -> None:
    terminate_and_set_quota = 0x101
    process = _call("OpenProcess", terminate_and_set_quota, False, pid)
    try:
        _call("AssignProcessToJobObject", _job(), process)
    finally:
        close(process)
