"""The thread pool, and the driver that runs a table of steps on it. Both are generated code.

Each thread has a row with a range of tasks. A caller claims a run of rows as its *team*, works in the first itself, and
fills the ranges evenly. A thread takes tasks from the front of its own range and then from the back of its team's
others. So a core tends to get the same data in successive steps, a slow core does fewer tasks, and nobody waits for a
worker that is asleep or has lost its core, unless it is inside a task. Callers that run at once share the cores evenly.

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
from oarlock.backends.cpu.threads import MAX_THREADS, own

# The pool's words: settings, counts of callers, a claim for each row, and the rows. Processors fetch cache lines in
# pairs, so what different threads write lies 16 words apart.
_SIZE, _CORES, _ACQUIRE, _RELEASE, _YIELD, _SPARED = range(6)
_CALLERS, _CROWD, _CROWD_LIFE = range(16, 19)
_CLAIMS = 32
_FIRST_ROW, _ROW = _CLAIMS + MAX_THREADS, 32
_RANGE, _FUNCTION, _WORDS, _BASES, _ASLEEP, _LOCK, _INDEX = range(7)
_FINISHED = 16  # in a team's first row, the count of its finished tasks
_ALIGNMENT = 2 * MAX_THREADS  # a request is the pool's address plus a number of threads

# A range is one word: its first task, its end, and its team, which is a first row and a count of rows.
_TASK_BITS, _ROW_BITS = 21, 11

_PAUSES_PER_YIELD = 256
_CALLER_PATIENCE = 1 << 14  # a yield can cost a whole time slice, and the last task is usually near its end
_PAUSES_IN_A_CALL = 1 << 17  # a few milliseconds, which a worker waits for a caller's next step
# Between calls it waits for a few times the longest recent gap, from about 50 microseconds to a millisecond.
_LEAST_PATIENCE, _MOST_PATIENCE = 1 << 11, 1 << 15
_SLEEPS_PER_PROBE = 32  # so often it waits the longest, in case the gaps have shrunk
_CROWD_MEMORY = 3  # calls for which others are still expected, since each leaves to run Python now and then

# Where CPython and NumPy keep what the driver reads. Their C macros fix these places.
_TYPE_OFFSET = object.__basicsize__ - 8
_DATA_OFFSET = object.__basicsize__  # of an array's data, and of a tuple's length
_ITEMS_OFFSET = tuple.__basicsize__

HEADER = 4  # the words of a step that the driver alone reads
_WORK_BETWEEN_SIGNALS = 1 << 29  # bytes of traffic, or eighths of flops

Driver = Callable[[int, tuple[np.ndarray, ...], int, int], int]


def read(place: Pointer) -> Value:
    return place.k.emit(i64, f"load atomic i64, ptr {place.ref} seq_cst, align 8")


def _publish(place: Pointer, value: Value | int) -> None:
    place.k.write(f"store atomic {place.k.value(value).typed}, ptr {place.ref} release, align 8")


def update(operation: str, place: Pointer, value: Value | int) -> Value:
    return place.k.emit(i64, f"atomicrmw {operation} ptr {place.ref}, {place.k.value(value).typed} seq_cst")


def _replace(place: Pointer, old: Value, new: Value) -> Value:
    pair = place.k.emit(i64, f"cmpxchg ptr {place.ref}, {old.typed}, {new.typed} seq_cst seq_cst")
    return place.k.emit(i64, f"extractvalue {{i64, i1}} {pair.ref}, 0") == old


def invoke(address: Value, *arguments: Value) -> None:
    k = address.k
    k.write(f"call void {k.pointer_at(address).ref}({', '.join(argument.typed for argument in arguments)})")


def _field(word: Value, start: int, bits: int) -> Value:
    return (word >> start) & ((1 << bits) - 1)


def _has_tasks(span: Value) -> Value:
    return _field(span, 0, _TASK_BITS) < _field(span, _TASK_BITS, _TASK_BITS)


def _team(span: Value) -> Value:
    return _field(span, 2 * _TASK_BITS, 2 * _ROW_BITS)


def _row(pool: Pointer, index: Value) -> Pointer:
    return pool + _FIRST_ROW + index * _ROW


def _pause(k: Builder, pool: Pointer, spins: Value, first_yield: int) -> None:
    if "sse2" in k.isa.features:
        k.call("llvm.x86.sse2.pause", None)
    elif "neon" in k.isa.features:
        k.call("llvm.aarch64.isb", None, k.value(15, i32).typed)
    with k.when((spins >= first_yield) & (spins % _PAUSES_PER_YIELD == 0)):
        invoke(pool[_YIELD])


def _work(k: Builder, pool: Pointer, team: Value, index: Value) -> None:
    """Run tasks as the team's thread `index`, until all its ranges are empty."""
    first, size = _row(pool, _field(team, 0, _ROW_BITS)), team >> _ROW_BITS
    distance, finished = k.variable(0), k.variable(0)

    def is_open(span: Value) -> Value:
        return _has_tasks(span) & (_team(span) == team)  # the rows may have gone to other teams

    with k.loop_while(lambda: distance < size):
        row = first + (index + distance) % size * _ROW
        span = read(row + _RANGE)
        for has_tasks in k.branches(is_open(span)):
            if has_tasks:
                mine = distance == 0
                with k.when(_replace(row + _RANGE, span, span + k.select(mine, 1, -(1 << _TASK_BITS)))):
                    # The step cannot end before this task is counted, so the row describes the task's own step.
                    task = k.select(mine, _field(span, 0, _TASK_BITS), _field(span, _TASK_BITS, _TASK_BITS) - 1)
                    invoke(row[_FUNCTION], row[_WORDS], row[_BASES], task, index)
                    finished += 1
            else:
                with k.when(finished > 0):
                    update("add", first + _FINISHED, finished.get())
                    finished.set(0)
                distance += 1
        with k.when((distance > 0) & (finished == 0) & is_open(read(first + index * _ROW + _RANGE))):
            distance.set(0)  # the next step has begun


@kernel
def worker(k: Builder) -> None:
    """The life of a worker thread. Its one argument is its row."""
    row = k.words
    index = row[_INDEX]
    pool = row - (_FIRST_ROW + index * _ROW)
    spins, idle, sleeps, patience = k.variable(0), k.variable(0), k.variable(1), k.variable(_MOST_PATIENCE)

    def is_mine(span: Value) -> Value:
        return _has_tasks(span) & (_field(_team(span), 0, _ROW_BITS) != index)  # a team's first row is its caller's

    with k.loop_while(lambda: k.value(True)):
        with k.when(is_mine(span := read(row + _RANGE))):
            _work(k, pool, _team(span), index - _field(_team(span), 0, _ROW_BITS))
            patience.set(k.clamp(4 * idle, patience, _MOST_PATIENCE))
            spins.set(0)
            idle.set(0)
        spins += 1
        _pause(k, pool, spins, _PAUSES_PER_YIELD)
        with k.when(spins % _PAUSES_PER_YIELD == 0):
            callers = read(pool + _CALLERS)
            idle += k.select(callers == 0, _PAUSES_PER_YIELD, 0)
            is_late = idle >= k.select(sleeps % _SLEEPS_PER_PROBE == 0, _MOST_PATIENCE, patience)
            is_crowded = callers + read(pool + _SPARED) >= k.max(pool[_CORES], 2)
            with k.when(is_late | (spins >= _PAUSES_IN_A_CALL) | is_crowded):
                update("xchg", row + _ASLEEP, 1)
                must_wait = k.variable(True)
                with k.when(is_mine(read(row + _RANGE))):
                    must_wait.set(update("xchg", row + _ASLEEP, 0) == 0)  # whoever cleared the flag releases the lock
                with k.when(must_wait):
                    invoke(pool[_ACQUIRE], row[_LOCK], k.value(1, i32))
                patience.set(k.max(patience >> 1, _LEAST_PATIENCE))
                sleeps += 1
                spins.set(0)
                idle.set(0)


class _Team:
    """The rows that a caller holds."""

    def __init__(self, k: Builder, pool: Pointer, wanted: Value) -> None:
        self.k, self.pool, self.wanted = k, pool, wanted
        self.first, self.size, self.crowd = k.variable(0), k.variable(0), k.variable(1)
        with k.when(wanted > 1):
            callers, crowd, life = (
                update("add", pool + _CALLERS, 1) + 1,
                read(pool + _CROWD),
                read(pool + _CROWD_LIFE),
            )
            is_new = (callers >= crowd) | (life <= 1)
            self.crowd.set(k.select(is_new, callers, crowd))
            _publish(pool + _CROWD, self.crowd.get())
            _publish(pool + _CROWD_LIFE, k.select(is_new, _CROWD_MEMORY, life - 1))

    def _release(self) -> None:
        with self.k.loop(self.size.get()) as index:
            _publish(self.pool + _CLAIMS + self.first + index, 0)
        self.size.set(0)

    def adjust(self) -> None:
        """Tries to hold this caller's share of the cores."""
        k, pool = self.k, self.pool
        share = k.min(k.max(pool[_CORES], self.wanted) // k.max(read(pool + _CALLERS), self.crowd), self.wanted)
        share = k.min(share, self.wanted - read(pool + _SPARED))
        with k.when(share != self.size):
            self._release()
            start, rows = k.variable(0), read(pool + _SIZE)
            with k.loop_while(lambda: (share > 1) & (self.size < share) & (start + share <= rows)):
                self._release()
                self.first.set(start)
                is_free = k.variable(True)
                with k.loop_while(lambda: is_free & (self.size < share)):
                    is_free.set(update("xchg", pool + _CLAIMS + start + self.size, 1) == 0)
                    self.size += is_free.to(i64)
                start += share

    def leave(self) -> None:
        with self.k.when(self.wanted > 1):
            self._release()
            update("add", self.pool + _CALLERS, -1)


def _run_shared(k: Builder, pool: Pointer, held: _Team, function: Value, words: Pointer, bases: Pointer) -> None:
    tasks, first = words[0], _row(pool, held.first.get())
    width = k.min(tasks, held.size)
    target, team = read(first + _FINISHED) + tasks, held.first | width << _ROW_BITS
    with k.loop(width) as countdown:
        index = width - 1 - countdown
        row, (start, stop) = first + index * _ROW, (tasks * at // width for at in (index, index + 1))
        row[_FUNCTION], row[_WORDS], row[_BASES] = function, words.address, bases.address
        _publish(row + _RANGE, start | stop << _TASK_BITS | team << 2 * _TASK_BITS)
    k.write("fence seq_cst")
    with k.loop(1, width) as index:
        row = first + index * _ROW
        with k.when(read(row + _ASLEEP) != 0), k.when(update("xchg", row + _ASLEEP, 0) != 0):
            invoke(pool[_RELEASE], row[_LOCK])
    _work(k, pool, team, k.value(0))
    spins = k.variable(0)
    with k.loop_while(lambda: read(first + _FINISHED) != target):
        spins += 1
        _pause(k, pool, spins, _CALLER_PATIENCE)


@kernel
def drive(k: Builder, type_offset: int, data_offset: int, items_offset: int) -> None:
    """`drive(step, arrays, request, array_type)` runs the steps from that address on, and returns 0 at the last.

    After some tens of milliseconds of work it returns the address of the next step, so that Python can see to signals.
    It returns the first at once if a slot holds no plain array.

    A step is its function (0 after the last), its length, its flops and traffic, and then the function's words, which
    begin with the number of tasks. Base 0 is address zero and base `n + 1` is the data of array `n`.
    """
    items, pool = k.bases + items_offset // 8, k.pointer_at(k.task & -_ALIGNMENT, i64)
    count = k.bases[data_offset // 8]
    bases = Pointer(k, i64, k.emit(i64, f"alloca i64, {(count + 1).typed}, align 64").ref)
    bases[0] = 0
    with k.loop(count) as slot:
        array = k.pointer_at(items[slot], i64)
        with k.when(array[type_offset // 8] != k.thread):
            k.leave(k.words.address)
        bases[slot + 1] = array[data_offset // 8]
    team = _Team(k, pool, k.task & (_ALIGNMENT - 1))
    position, work = k.variable(0), k.variable(0)
    with k.loop_while(lambda: (k.words[position] != 0) & (work < _WORK_BETWEEN_SIGNALS)):
        step = k.words + position
        function, words = step[0], step + HEADER
        is_divided = (team.wanted > 1) & (words[0] > 1) & (words[0] < 1 << _TASK_BITS)
        with k.when(is_divided):
            team.adjust()
        for in_parallel in k.branches(is_divided & (team.size > 1)):
            if in_parallel:
                _run_shared(k, pool, team, function, words, bases)
            else:
                with k.loop(words[0]) as task:
                    invoke(function, words.address, bases.address, task, k.value(0))
        work += k.select(words[0] > 0, (step[2] >> 3) + step[3], 0)
        position += step[1]
    team.leave()
    k.leave(k.select(k.words[position] != 0, (k.words + position).address, 0))


@kernel
def run_group(k: Builder) -> None:
    """A step made of the steps that follow its own words, with all their tasks. The driver skips over those."""
    step, task = k.variable(1), k.variable(k.task)
    with k.loop_while(lambda: task >= k.words[step + HEADER]):
        task -= k.words[step + HEADER]
        step += k.words[step + 1]
    invoke(k.words[step], (k.words + (step + HEADER)).address, k.bases.address, task.get(), k.thread)


@functools.cache
def driver() -> Driver:
    """The compiled `drive`, which releases the interpreter's lock while it runs."""
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p, ctypes.c_void_p)
    return prototype(drive(_TYPE_OFFSET, _DATA_OFFSET, _ITEMS_OFFSET).load().address)


def _python_function(name: str, result: type, *parameters: type) -> Callable[..., int]:
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


def address_of(function: object) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0  # type: ignore[arg-type]


def held_lock() -> int:
    lock = _python_function("PyThread_allocate_lock", ctypes.c_void_p)()
    _python_function("PyThread_acquire_lock", ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(lock, 1)
    return lock


def start_thread(entry: int, argument: int) -> bool:
    """False if the system refuses."""
    start = _python_function("PyThread_start_new_thread", ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p)
    return start(entry, argument) != -1


class _Pool:
    """Its memory is never freed, and its workers never end."""

    def __init__(self) -> None:
        count, size = _FIRST_ROW + MAX_THREADS * _ROW, ctypes.c_size_t
        raw = _python_function("PyMem_RawCalloc", ctypes.c_void_p, size, size)(count + _ALIGNMENT // 8, 8)
        self.address = raw + -raw % _ALIGNMENT
        self.words = words = (ctypes.c_int64 * count).from_address(self.address)
        words[_SIZE], words[_CORES], words[_YIELD] = 1, system.usable_cores(), address_of(system.yield_function())
        words[_ACQUIRE] = address_of(ctypes.pythonapi.PyThread_acquire_lock)
        words[_RELEASE] = address_of(ctypes.pythonapi.PyThread_release_lock)
        self.lock, self.demand = threading.Lock(), 0  # the sum of the most threads that each caller has asked for

    def grow(self, threads: int) -> None:
        """Starts the workers that all callers together can use, now that this one wants `threads`."""
        entry, words = worker().load().address, self.words
        with self.lock:
            self.demand += threads - own.granted
            for index in range(words[_SIZE], min(self.demand, max(words[_CORES], threads), MAX_THREADS)):
                row = _FIRST_ROW + index * _ROW
                words[row + _LOCK], words[row + _INDEX], words[_SIZE] = held_lock(), index, index + 1
                start_thread(entry, self.address + 8 * row)  # if the system refuses one, the others take its tasks
            own.granted = threads


_pools: list[_Pool] = []  # the first one serves


def request(threads: int) -> int:
    """What the driver takes to share steps between that many threads, or fewer if this thread has a limit."""
    if own.granted < (threads := min(threads, own.limit or threads)):
        _pools.extend(() if _pools else [_Pool()])
        _pools[0].grow(threads)
    return _pools[0].address + threads


def spare_a_core(spared: bool) -> None:
    """While Python works beside the kernels, they take one thread less, from their next step on."""
    for each in _pools[:1]:
        each.words[_SPARED] = spared


def _forget_workers() -> None:
    _pools.clear()
    own.granted = 0


system.around_fork(in_child=_forget_workers)
