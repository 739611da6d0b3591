"""An example plug-in. Each "abacus" is a process of its own, so the host can't reach its memory but by copying.

Try it with `CUSTOM_DEVICE_ROOT=examples/plugin`, or install this folder with pip.
"""

import itertools
import pickle
import subprocess
import sys
import threading
from pathlib import Path

from oarlock.backends.device import DeviceBackend
from oarlock.backends.interface import Event, MemoryUse, Properties

CAPACITY = 1 << 30
ARITHMETIC = "add subtract multiply divide negative maximum minimum exp log sqrt tanh absolute where cast matmul"
COMPARISONS = "equal not_equal less less_equal greater greater_equal isnan bitwise_and bitwise_or"
KERNELS = {*ARITHMETIC.split(), *COMPARISONS.split(), "reduce_sum", "reduce_max", "reduce_min"}
TYPES = ("bool", "int32", "int64", "float32", "float64")


class Block:
    """Memory on the board. It is freed with the next command after it has been dropped."""

    def __init__(self, backend, number, size):
        self.backend, self.number, self.size = backend, number, size

    def __del__(self):
        self.backend.freed.append((self.number, self.size))


class BoardEvent(Event):
    def record(self, stream):
        self.moment = stream.backend.ask("clock")


def described(array):
    return array.memory.number, array.offset, array.shape, array.strides, array.dtype


class Backend(DeviceBackend):
    def __init__(self, kind, index):
        super().__init__(kind, index)
        command = [sys.executable, str(Path(__file__).with_name("board.py"))]
        self.board = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.lock, self.numbers, self.freed, self.used = threading.RLock(), itertools.count(), [], 0

    def tell(self, *message):
        """Queues a command, and does not wait for it."""
        with self.lock:
            freed = [self.freed.pop() for _ in range(len(self.freed))]
            self.used -= sum(size for _, size in freed)
            pickle.dump(([number for number, _ in freed], message), self.board.stdin)

    def ask(self, *message):
        with self.lock:
            self.tell(*message)
            self.board.stdin.flush()
            return pickle.load(self.board.stdout)

    @classmethod
    def count(cls):
        return 2

    def properties(self):
        return Properties("Abacus", CAPACITY, major=1)

    def memory_use(self):
        with self.lock:
            return MemoryUse(self.used - sum(size for _, size in list(self.freed)), self.used)

    def allocate(self, size):
        with self.lock:
            if self.memory_use().allocated + size > CAPACITY:
                raise MemoryError
            block = Block(self, next(self.numbers), size)
            self.used += size
            self.tell("allocate", block.number, size)
            return block

    def write(self, memory, offset, data):
        self.tell("write", memory.number, offset, data.tobytes())

    def read(self, memory, offset, out):
        out.data[:] = self.ask("read", memory.number, offset, out.size)

    def copy_into(self, target, source):
        self.tell("compute", "copy", {}, described(target), described(source))

    def synchronize(self):
        self.ask("clock")

    def new_event(self, timed, blocking):
        return BoardEvent()

    def kernel(self, node):
        name, spec = node.primitive.name, node.outputs[0].spec if node.outputs else None
        if name not in KERNELS or any(value.spec.dtype.label not in TYPES for value in (*node.inputs, *node.outputs)):
            return None
        if name == "reduce_sum" and not spec.dtype.is_float:
            return None
        options = {"axis": node.attrs["axes"], "keepdims": node.attrs["keepdims"]} if "axes" in node.attrs else {}

        def launch(*arrays):
            out = self.empty(spec.dims, spec.dtype.numpy)
            self.tell("compute", name, options, described(out), *map(described, arrays))
            return (out,)

        return launch
