"""Matrix products by cuBLAS. It is called directly, since CuPy's wrappers refuse to run while a graph is captured."""

from __future__ import annotations

import ctypes
import functools
import math
import threading
from ctypes import c_int, c_longlong, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np

from oarlock.backends.cuda import libraries
from oarlock.core.arrays import DeviceArray
from oarlock.core.backend import Launcher
from oarlock.core.devices import OutOfDeviceMemoryError
from oarlock.core.strides import reshaped_strides
from oarlock.ir.graph import Node

if TYPE_CHECKING:
    from oarlock.backends.cuda.backend import CudaBackend

# For each element type: its cudaDataType, its cublasComputeType_t, and the type of the factors alpha and beta.
TYPES = {
    "float16": (2, 68, np.float32),
    "bfloat16": (14, 68, np.float32),
    "float32": (0, 68, np.float32),
    "float64": (1, 70, np.float64),
    "complex64": (4, 68, np.complex64),
    "complex128": (5, 70, np.complex128),
}
_DEFAULT_ALGORITHM, _ALLOCATION_FAILED = -1, 3
_WORKSPACE_BYTES = 32 << 20  # what NVIDIA advises for Hopper
_MATRIX = [c_void_p, c_int, c_int, c_longlong]  # address, type, leading dimension, stride of the batch


@functools.cache
def library() -> Any:
    cublas = ctypes.CDLL(libraries.load("cublas"))
    cublas.cublasCreate_v2.argtypes = [c_void_p]
    cublas.cublasSetStream_v2.argtypes = [c_void_p, c_void_p]
    cublas.cublasSetWorkspace_v2.argtypes = [c_void_p, c_void_p, c_size_t]
    sizes, modes = [c_int] * 5, [c_int] * 3
    arguments: list[Any] = [c_void_p, *sizes, c_void_p, *_MATRIX, *_MATRIX, c_void_p, *_MATRIX, *modes]
    cublas.cublasGemmStridedBatchedEx.argtypes = arguments
    return cublas


def _checked(status: int) -> None:
    if status == _ALLOCATION_FAILED:
        raise OutOfDeviceMemoryError("the GPU is out of memory: cuBLAS could not allocate what it needs")
    if status:
        raise RuntimeError(f"cuBLAS failed with the cublasStatus_t {status}")


def _as_stack(x: DeviceArray, dims: tuple[int, int, int]) -> tuple[int, int, int] | None:
    """How column-major cuBLAS reads the transposes of these matrices: transposed or not, leading dimension, stride."""
    steps = reshaped_strides(x.shape, x.steps, dims)
    if steps is None or x.offset % 16 or min(steps) < 0:
        return None
    (_, rows, columns), (batch, down, across) = dims, steps
    if (across == 1 or columns == 1) and (down >= columns or rows == 1):
        return 0, down if rows > 1 else columns, batch
    if (down == 1 or rows == 1) and (across >= rows or columns == 1):
        return 1, across if columns > 1 else rows, batch
    return None


class Blas:
    def __init__(self, gpu: CudaBackend) -> None:
        self.gpu, self.lock, self.handle = gpu, threading.Lock(), c_void_p()

    def matmul(self, node: Node) -> Launcher | None:
        gpu, (left, right), spec = self.gpu, [value.spec for value in node.inputs], node.outputs[0].spec
        *batch, rows, columns = spec.dims
        count, depth = math.prod(batch), left.dims[-1]
        if right.ndim == 2:  # the batch is just more rows
            count, rows = 1, rows * count
        sizes = (count, rows, columns, depth)
        if spec.dtype.label not in TYPES or not 0 < min(sizes) <= max(sizes) < 2**31:
            return None
        data_type, compute_type, factor_type = TYPES[spec.dtype.label]
        factors = np.array([1, 0], factor_type)

        def operand(x: DeviceArray, dims: tuple[int, int, int]) -> tuple[DeviceArray, int, tuple[int, ...]]:
            x = x if count == 1 else x.broadcast((*batch, *x.shape[-2:]))
            if (stack := _as_stack(x, dims)) is None:
                return operand(gpu.copy(x, range(x.ndim)), dims)
            return x, stack[0], (gpu.address(x), data_type, *stack[1:])

        def launch(x: DeviceArray, y: DeviceArray) -> tuple[DeviceArray]:
            x, flip_x, x_matrix = operand(x, (count, rows, depth))
            y, flip_y, y_matrix = operand(y, (count, depth, columns))
            out, one = gpu.empty(spec.dims, x.dtype), factors.ctypes.data
            inputs = (flip_y, flip_x, columns, rows, depth, one, *y_matrix, *x_matrix, one + factors.itemsize)
            self._multiply(*inputs, gpu.address(out), data_type, columns, rows * columns, count, compute_type)
            return (out,)

        return launch

    def _multiply(self, *arguments: int) -> None:
        cublas, workspace = library(), self.gpu.new_memory(_WORKSPACE_BYTES)
        with self.lock:
            stream = self.gpu.stream()
            if not self.handle:
                _checked(cublas.cublasCreate_v2(ctypes.addressof(self.handle)))
            _checked(cublas.cublasSetStream_v2(self.handle, stream.ptr))  # which also resets the workspace
            _checked(cublas.cublasSetWorkspace_v2(self.handle, workspace.ptr, _WORKSPACE_BYTES))
            _checked(cublas.cublasGemmStridedBatchedEx(self.handle, *arguments, _DEFAULT_ALGORITHM))
