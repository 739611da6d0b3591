"""The thread pool, and the driver that runs a table of steps on it. Both are generated code.

Each thread has a cache line with a range of tasks. The caller fills the ranges evenly; a thread takes tasks from the
front of its own range and then from the back of the others'. So a core tends to get the same rows in successive
steps, and nobody waits for a worker that is asleep or has lost its core, unless it is inside a task.

Threads and locks are CPython's portable C ones (`PyThread_*`), which work without the interpreter's lock.
"""

from __future__ import annotations

import ctypes
import functools
import threading
from collections.abc import Callable

import numpy as np

from oarlock import system
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Value, i32, i64

# The pool is rows of 128 bytes (processors fetch lines in pairs): settings, the count of finished tasks, then threads.
_ROW = 16
_SIZE, _RETIRED, _ACQUIRE, _RELEASE, _YIELD = range(5)
_BUSY, _FINISHED = _ROW + 8, _ROW
_FIRST_THREAD = 2 * _ROW
_RANGE, _FUNCTION, _WORDS, _BASES, _ASLEEP, _LOCK, _INDEX = range(7)

_PAUSES_PER_YIELD = 256
_CALLER_PATIENCE = (
    1 << 14
)  # on a busy machine a yield costs a whole time slice, and the last task is usually near its end
_PAUSES_BEFORE_SLEEP = 1 << 17  # a few milliseconds: longer than Python takes between the parts of a training step

# Where CPython and NumPy keep what the driver reads. Their C macros fix these places.
_TYPE_OFFSET = object.__basicsize__ - 8
_DATA_OFFSET = object.__basicsize__  # of an array's data, and of a tuple's length
_ITEMS_OFFSET = tuple.__basicsize__

HEADER = 4  # the words of a step that the driver alone reads
_WORK_BETWEEN_SIGNALS = 1 << 29  # bytes of traffic, or eighths of flops

Driver = Callable[[int, tuple[np.ndarray, ...], int, int], int]


def _read(place: Pointer) -> Value:
    return place.k.emit(i64, f"load atomic i64, ptr {place.ref} seq_cst, align 8")


def _publish(place: Pointer, value: Value | int) -> None:
    place.k.write(f"store atomic {place.k.value(value).typed}, ptr {place.ref} release, align 8")


def _update(operation: str, place: Pointer, value: Value | int) -> Value:
    return place.k.emit(i64, f"atomicrmw {operation} ptr {place.ref}, {place.k.value(value).typed} seq_cst")


def _replace(place: Pointer, old: Value, new: Value) -> Value:
    pair = place.k.emit(i64, f"cmpxchg ptr {place.ref}, {old.typed}, {new.typed} seq_cst seq_cst")
    return place.k.emit(i64, f"extractvalue {{i64, i1}} {pair.ref}, 0") == old


def _invoke(address: Value, *arguments: Value) -> None:
    k = address.k
    k.write(f"call void {k.pointer_at(address).ref}({', '.join(argument.typed for argument in arguments)})")


def _has_tasks(span: Value) -> Value:
    return (span & 0xFFFFFFFF) < (span >> 32)


def _pause(k: Builder, pool: Pointer, spins: Value, first_yield: int) -> None:
    if "sse2" in k.isa.features:
        k.call("llvm.x86.sse2.pause", None)
    elif "neon" in k.isa.features:
        k.call("llvm.aarch64.isb", None, k.value(15, i32).typed)
    with k.when((spins >= first_yield) & (spins % _PAUSES_PER_YIELD == 0)):
        _invoke(pool[_YIELD])


def _work(k: Builder, pool: Pointer, index: Value) -> None:
    """Run tasks until every range is empty."""
    size, own = pool[_SIZE], pool + _FIRST_THREAD + index * _ROW
    distance, finished = k.variable(0), k.variable(0)
    with k.loop_while(lambda: distance < size):
        row = pool + _FIRST_THREAD + (index + distance) % size * _ROW
        span = _read(row + _RANGE)
        for has_tasks in k.branches(_has_tasks(span)):
            if has_tasks:
                mine = distance == 0
                with k.when(_replace(row + _RANGE, span, span + k.select(mine, 1, -(1 << 32)))):
                    # The step cannot end before this task is counted, so the row describes the task's own step.
                    task = k.select(mine, span & 0xFFFFFFFF, (span >> 32) - 1)
                    _invoke(row[_FUNCTION], row[_WORDS], row[_BASES], task, index)
                    finished += 1
            else:
                with k.when(finished > 0):
                    _update("add", pool + _FINISHED, finished.get())
                    finished.set(0)
                distance += 1
        with k.when((distance > 0) & (finished == 0) & _has_tasks(_read(own + _RANGE))):
            distance.set(0)  # the next step has begun


@kernel
def worker(k: Builder) -> None:
    """The life of a worker thread. Its one argument is its row."""
    row = k.words
    index = row[_INDEX]
    pool = row - (_FIRST_THREAD + index * _ROW)
    spins = k.variable(0)
    with k.loop_while(lambda: _read(pool + _RETIRED) == 0):
        with k.when(_has_tasks(_read(row + _RANGE))):
            _work(k, pool, index)
            spins.set(0)
        spins += 1
        _pause(k, pool, spins, _PAUSES_PER_YIELD)
        with k.when(spins >= _PAUSES_BEFORE_SLEEP):
            _update("xchg", row + _ASLEEP, 1)
            must_wait = k.variable(True)
            with k.when(_has_tasks(_read(row + _RANGE)) | (_read(pool + _RETIRED) != 0)):
                must_wait.set(_update("xchg", row + _ASLEEP, 0) == 0)  # whoever cleared the flag releases the lock
            with k.when(must_wait):
                _invoke(pool[_ACQUIRE], row[_LOCK], k.value(1, i32))
            spins.set(0)


def _wake(k: Builder, pool: Pointer, count: Value) -> None:
    k.write("fence seq_cst")
    with k.loop(1, count) as index:
        row = pool + _FIRST_THREAD + index * _ROW
        with k.when(_read(row + _ASLEEP) != 0), k.when(_update("xchg", row + _ASLEEP, 0) != 0):
            _invoke(pool[_RELEASE], row[_LOCK])


@kernel
def retire(k: Builder) -> None:
    """End the workers. A caller that still uses the pool does all the tasks itself."""
    _publish(k.words + _RETIRED, 1)
    _wake(k, k.words, k.words[_SIZE])


def _run_shared(k: Builder, pool: Pointer, function: Value, words: Pointer, bases: Pointer) -> None:
    tasks = words[0]
    width = k.min(tasks, pool[_SIZE])
    target = _read(pool + _FINISHED) + tasks
    with k.loop(width) as countdown:
        index = width - 1 - countdown
        row = pool + _FIRST_THREAD + index * _ROW
        row[_FUNCTION], row[_WORDS], row[_BASES] = function, words.address, bases.address
        _publish(row + _RANGE, (tasks * index // width) | (tasks * (index + 1) // width) << 32)
    _wake(k, pool, width)
    _work(k, pool, k.value(0))
    spins = k.variable(0)
    with k.loop_while(lambda: _read(pool + _FINISHED) != target):
        spins += 1
        _pause(k, pool, spins, _CALLER_PATIENCE)


@kernel
def drive(k: Builder, type_offset: int, data_offset: int, items_offset: int) -> None:
    """`drive(step, arrays, pool, array_type)` runs the steps from that address on, and returns 0 at the last.

    After some tens of milliseconds of work it returns the address of the next step, so that Python can see to signals.
    It returns the first at once if a slot holds no plain array.

    A step is its function (0 after the last), its length, its flops and traffic, and then the function's words, which
    begin with the number of tasks. Base 0 is address zero and base `n + 1` is the data of array `n`.
    """
    items, pool = k.bases + items_offset // 8, k.pointer_at(k.task, i64)
    count = k.bases[data_offset // 8]
    bases = Pointer(k, i64, k.emit(i64, f"alloca i64, {(count + 1).typed}, align 64").ref)
    bases[0] = 0
    with k.loop(count) as slot:
        array = k.pointer_at(items[slot], i64)
        with k.when(array[type_offset // 8] != k.thread):
            k.leave(k.words.address)
        bases[slot + 1] = array[data_offset // 8]
    shared = k.variable(False)
    with k.when(k.task != 0):
        shared.set(_update("xchg", pool + _BUSY, 1) == 0)  # a second caller works alone
    position, work = k.variable(0), k.variable(0)
    with k.loop_while(lambda: (k.words[position] != 0) & (work < _WORK_BETWEEN_SIGNALS)):
        step = k.words + position
        function, words = step[0], step + HEADER
        for in_parallel in k.branches(shared & (words[0] > 1)):
            if in_parallel:
                _run_shared(k, pool, function, words, bases)
            else:
                with k.loop(words[0]) as task:
                    _invoke(function, words.address, bases.address, task, k.value(0))
        work += k.select(words[0] > 0, (step[2] >> 3) + step[3], 0)
        position += step[1]
    with k.when(shared):
        _publish(pool + _BUSY, 0)
    k.leave(k.select(k.words[position] != 0, (k.words + position).address, 0))


@functools.cache
def driver() -> Driver:
    """The compiled `drive`, which releases the interpreter's lock while it runs."""
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p, ctypes.c_void_p)
    return prototype(drive(_TYPE_OFFSET, _DATA_OFFSET, _ITEMS_OFFSET).load().address)


def _python_function(name: str, result: type, *parameters: type) -> Callable[..., int]:
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


def _address(function: object) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0  # type: ignore[arg-type]


def _start(size: int) -> int:
    """Start `size - 1` workers and return the pool's address. Its few bytes are never freed."""
    pointer = ctypes.c_void_p
    count = _FIRST_THREAD + size * _ROW
    raw = _python_function("PyMem_RawCalloc", pointer, ctypes.c_size_t, ctypes.c_size_t)(count + _ROW, 8)
    start = raw + -raw % (8 * _ROW)
    pool = (ctypes.c_int64 * count).from_address(start)
    pool[_SIZE], pool[_YIELD] = size, _address(system.yield_function())
    pool[_ACQUIRE] = _address(ctypes.pythonapi.PyThread_acquire_lock)
    pool[_RELEASE] = _address(ctypes.pythonapi.PyThread_release_lock)
    for index in range(1, size):
        row = _FIRST_THREAD + index * _ROW
        pool[row + _INDEX], pool[row + _LOCK] = index, _python_function("PyThread_allocate_lock", pointer)()
        _python_function("PyThread_acquire_lock", ctypes.c_int, pointer, ctypes.c_int)(pool[row + _LOCK], 1)
        # If the system refuses a thread, the others take its tasks.
        _python_function("PyThread_start_new_thread", ctypes.c_ulong, pointer, pointer)(
            worker().load().address, start + 8 * row
        )
    return start


_pools: dict[int, int] = {}  # at most one
_starting = threading.Lock()


def address(size: int) -> int:
    """The pool of `size` threads, which is started on first use and replaces a pool of another size."""
    found = _pools.get(size)
    if found is None:
        with _starting:
            if size not in _pools:
                while _pools:
                    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(retire().load().address)(_pools.popitem()[1])
                _pools[size] = _start(size)
            found = _pools[size]
    return found


def _forget_workers() -> None:
    global _starting
    _pools.clear()
    _starting = threading.Lock()


system.around_fork(in_child=_forget_workers)
