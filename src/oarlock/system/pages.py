"""Pages of memory: guarded, huge, released, and shared with other processes."""

import contextlib
import ctypes
import io
import mmap
import os
import sys

if sys.platform == "win32":
    from oarlock.system import win32


def _address(buffer: mmap.mmap | memoryview) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


def guarded_bytes(nbytes: int, *, at_end: bool) -> memoryview:
    """Memory that ends (or starts) at a page that faults when touched. For tests."""
    page = mmap.PAGESIZE
    inner = -(-nbytes // page) * page
    access = mmap.ACCESS_WRITE if sys.platform == "win32" else mmap.ACCESS_COPY
    region = mmap.mmap(-1, inner + 2 * page, access=access)
    for guard in (_address(region), _address(region) + page + inner):
        if sys.platform == "win32":
            win32.forbid_access(guard, page)
        elif ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard), ctypes.c_size_t(page), 0):
            raise OSError("could not protect a guard page")
    start = page + (inner - nbytes if at_end else 0)
    return memoryview(region)[start : start + nbytes]


def untouched_bytes(nbytes: int) -> mmap.mmap:
    """Private memory of which each small page is resident only once it has been written."""
    region = mmap.mmap(-1, nbytes, access=mmap.ACCESS_WRITE if sys.platform == "win32" else mmap.ACCESS_COPY)
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # a kernel without huge pages
            region.madvise(mmap.MADV_NOHUGEPAGE)
    return region


def map_pages_now(mapping: mmap.mmap, start: int, stop: int) -> None:
    """Fault in a range of shared memory with one call instead of one trap a page, where the system can."""
    if sys.platform == "linux":
        populate_read = 22  # MADV_POPULATE_READ, since Linux 5.14
        start -= start % mmap.PAGESIZE
        with contextlib.suppress(OSError):
            mapping.madvise(populate_read, start, stop - start)


def prefer_huge_pages(memory: memoryview) -> None:
    """Ask that a large, untouched, writable buffer be backed by huge pages, where the system has them."""
    if hasattr(mmap, "MADV_HUGEPAGE") and memory.nbytes >= 4 << 20:
        address = _address(memory)
        skip = -address % mmap.PAGESIZE
        length = ctypes.c_size_t(memory.nbytes - skip)
        ctypes.CDLL(None).madvise(ctypes.c_void_p(address + skip), length, mmap.MADV_HUGEPAGE)


def release_pages(mapping: mmap.mmap, start: int, stop: int) -> None:
    """Gives back the memory of the whole pages in a range of a mapping that nothing will read again."""
    start, stop = start + -start % mmap.PAGESIZE, stop - stop % mmap.PAGESIZE
    if hasattr(mmap, "MADV_DONTNEED") and start < stop:
        mapping.madvise(mmap.MADV_DONTNEED, start, stop - start)


def peak_memory() -> int:
    """The most bytes that this process has had resident."""
    if sys.platform == "win32":
        return win32.peak_working_set()
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


if sys.platform == "win32":

    class SharedMemory:
        """A section of the paging file, which another process opens by name. Pages are committed as it grows."""

        descriptor = None
        _RESERVED = 4 << 30

        def __init__(self, name: str) -> None:
            self.name = name
            section = win32.reserve_section(name, self._RESERVED)
            try:
                self._whole = mmap.mmap(-1, self._RESERVED, name)
            finally:
                win32.close(section)

        @classmethod
        def open(cls, name: str, descriptor: int | None) -> "SharedMemory":
            return cls(name)

        @property
        def size(self) -> int:
            return win32.committed_bytes(_address(self._whole))

        def grow(self, size: int) -> None:
            if size > self._RESERVED:
                raise OSError(f"shared memory holds at most {self._RESERVED} bytes")
            win32.commit(_address(self._whole), size)

        def map(self) -> mmap.mmap:
            return mmap.mmap(-1, self.size, self.name)

        def close(self) -> None:
            self._whole.close()

else:

    class SharedMemory:
        """Memory that is empty at first and ends with its last user. Any process that has it may make it grow.

        It takes no room in /dev/shm.
        """

        def __init__(self, name: str, descriptor: int | None = None) -> None:
            self.name = name
            if descriptor is None and hasattr(os, "memfd_create"):
                descriptor = os.memfd_create(name)
            if descriptor is None:
                import tempfile

                self._file: io.FileIO = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            else:
                self._file = io.FileIO(descriptor, "r+")
            self.descriptor: int | None = self._file.fileno()

        @classmethod
        def open(cls, name: str, descriptor: int | None) -> "SharedMemory":
            """Another process's, from its `name` and a copy of its `descriptor`."""
            if descriptor is None:
                raise OSError("no descriptor arrived, as when too many files are open")
            return cls(name, descriptor)

        @property
        def size(self) -> int:
            return os.fstat(self._file.fileno()).st_size

        def grow(self, size: int) -> None:
            self._file.truncate(size)

        def map(self) -> mmap.mmap:
            """All that it holds now. The mapping outlives `close`."""
            return mmap.mmap(self._file.fileno(), 0)

        def close(self) -> None:
            self._file.close()
