"""A kind of device with memory of its own and no kernels, for a pipeline's stage."""

import numpy as np

from oarlock.backends.device import DeviceBackend
from oarlock.backends.interface import MemoryUse, Properties


def _elements(array):
    return np.ndarray(array.shape, array.dtype, array.memory, array.offset, array.strides)


class Backend(DeviceBackend):
    @classmethod
    def count(cls):
        return 1

    def properties(self):
        return Properties("bytebox", 2**30)

    def allocate(self, size):
        return np.empty(size, np.uint8)

    def memory_use(self):
        return MemoryUse(0, 0)

    def write(self, memory, offset, data):
        memory[offset : offset + data.size] = data

    def read(self, memory, offset, out):
        out[...] = memory[offset : offset + out.size]

    def copy_into(self, target, source):
        _elements(target)[...] = _elements(source)
