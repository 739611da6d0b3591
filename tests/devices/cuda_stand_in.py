"""Stands in for a GPU, so that the CUDA backend's own logic runs on the CPU. `pytest -p devices.cuda_stand_in`.

The host's C++ compiler builds each kernel, and its threads run one after the other. "Device memory" is the host's.
NumPy does the work of cuBLAS, and MPI that of NCCL.
cuDNN checks the description of each graph, and the CPU backend computes it.
Each call into CuPy is one that the real CuPy has. Each kernel's source is left in the folder that STAND_IN names.
"""

import ctypes
import hashlib
import importlib
import inspect
import os
import subprocess
import sys
import threading
import time
import types
from collections import defaultdict
from pathlib import Path

import numpy as np
from cupy import cuda

from oarlock.backends.cuda import blas, compiler, dnn, libraries, nccl, source
from oarlock.core import devices, dtypes
from oarlock.core.state import routed
from oarlock.core.strides import dense_strides

cudnn = libraries.cudnn()
FOLDER = Path(os.environ["STAND_IN"])
CAPACITY = 4 << 30
FUNCTIONS = [name for name in (*source.FUNCTIONS, "fabs", "fmod", "copysign", "pow") if name != "rsqrt"]
HEAD = (
    """
#define __device__ static
#define __shared__
#define KERNEL static
#define EACH_THREAD(t) for (unsigned t = 0; t < THREADS; ++t)
#define __syncthreads()
static struct { unsigned x; } blockIdx, gridDim;
template <class To, class From> static To recast(From x) { To y; __builtin_memcpy(&y, &x, sizeof y); return y; }
#define __uint_as_float recast<float, unsigned>
#define __float_as_uint recast<unsigned, float>
#define __longlong_as_double recast<double, long long>
#define __double_as_longlong recast<long long, double>
#define rsqrt(x) (1 / sqrt(x))
static float from_float16(unsigned short h) { return recast<_Float16>(h); }
static unsigned short to_float16(float x) { return recast<unsigned short>((_Float16)x); }
template <class T> static void atomicAdd(T* at, T x) { *at += x; }
""".replace("THREADS", str(source.THREADS))
    + "".join(
        f"template <class... T> static auto {name}({type} x, T... y) {{ return __builtin_{name}{suffix}(x, y...); }}\n"
        for name in FUNCTIONS
        for type, suffix in (("float", "f"), ("double", ""))
    )
)
TAIL = """
extern "C" { int size = sizeof(Args); }
extern "C" void launch(const Args* args, unsigned blocks) {
  for (gridDim.x = blocks, blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) run(*args);
}
"""
modules = []
replayed = []


def built(text, architecture):
    path = FOLDER / f"{hashlib.sha256((HEAD + text + TAIL).encode()).hexdigest()[:24]}.so"
    path.with_suffix(".cu").write_text(text)
    if not path.exists():
        partial = path.with_suffix(f".{threading.get_native_id()}")
        command = ["c++", "-x", "c++", "-std=c++17", "-w", "-O1", "-shared", "-fPIC", "-o", partial, "-"]
        subprocess.run(command, input=(HEAD + text + TAIL).encode(), check=True)
        partial.replace(path)
    return str(path).encode()


class Current(threading.local):
    stream = None


current = Current()


class Event:
    done = True

    def __init__(self, block=False, disable_timing=False):
        self.moment = None

    def record(self, stream):
        self.moment = time.perf_counter()

    def synchronize(self):
        pass


class Stream:
    done, captured, lock = True, None, threading.Lock()

    def __init__(self, null=False, non_blocking=False, priority=None):
        self.ptr = 0 if null else id(self)

    @classmethod
    def from_external(cls, owner):
        stream = cls()
        version, stream.ptr = owner.__cuda_stream__()
        assert version == 0
        return stream

    def use(self):
        current.stream = self

    def __enter__(self):
        self.before, current.stream = current.stream, self
        return self

    def __exit__(self, *error):
        current.stream = self.before

    def enqueue(self, work):
        with self.lock:
            work() if self.captured is None else self.captured.append(work)

    def synchronize(self):
        assert self.captured is None

    def record(self):
        return Event()

    def wait_event(self, event):
        assert event.moment is not None

    def begin_capture(self, mode):
        assert self.ptr
        self.captured = []

    def end_capture(self):
        works, self.captured = self.captured, None
        return types.SimpleNamespace(launch=lambda stream: replayed.append([stream.enqueue(work) for work in works]))


Stream.null = Stream(null=True)


def current_stream():
    return current.stream or Stream.null


def enqueue(stream, work):
    assert stream == current_stream().ptr
    current_stream().enqueue(work)


class Pool:
    """Like the real one, it hands out a block again. New blocks are full of NaN."""

    def __init__(self):
        self.free, self.used, self.total = defaultdict(list), 0, 0

    def malloc(self, size):
        assert current_stream().captured is None, "the block would stay in the pool of the stream that captures"
        if self.used + size > CAPACITY:
            raise MemoryError
        if not self.free[size]:
            self.free[size].append(np.full(size, 255, np.uint8))
            self.total += size
        self.used += size
        return Block(self, self.free[size].pop())

    def used_bytes(self):
        return self.used

    def total_bytes(self):
        return self.total

    def free_all_blocks(self):
        self.free.clear()
        self.total = self.used


class Block:
    def __init__(self, pool, array):
        self.pool, self.array, self.ptr = pool, array, array.ctypes.data

    def __del__(self):
        self.pool.used -= self.array.size
        self.pool.free[self.array.size].append(self.array)


class Pinned(np.ndarray):
    ptr = property(lambda self: self.ctypes.data)


def copy(target, origin, size, kind, stream):
    assert current_stream().captured is None
    enqueue(stream, lambda: ctypes.memmove(target, origin, size))


def load(image):
    modules.append(ctypes.CDLL(image.decode()))
    return len(modules) - 1


def launch(function, blocks, grid_y, grid_z, threads, block_y, block_z, shared, stream, parameters, extra):
    module = modules[function]
    size = ctypes.c_int.in_dll(module, "size").value
    assert 0 < blocks < 2**31 and threads == source.THREADS and size <= 4096
    words = ctypes.string_at(ctypes.c_void_p.from_address(parameters).value, size)
    enqueue(stream, lambda: module.launch(words, blocks))


def strided(address, shape, steps, dtype):
    size = (1 + sum((length - 1) * step for length, step in zip(shape, steps))) * dtype.itemsize
    memory = (ctypes.c_char * size).from_address(address)
    return np.ndarray(shape, dtype, memory, 0, [step * dtype.itemsize for step in steps])


def gemm(handle, flip_a, flip_b, m, n, k, alpha, *arguments):
    """cublasGemmStridedBatchedEx, whose matrices are column-major."""
    a, b, beta, c, count = arguments[:4], arguments[4:8], arguments[8], arguments[9:13], arguments[13]
    label, (_, compute, factor) = next(each for each in blas.TYPES.items() if each[1][0] == a[1])
    assert [strided(at, (), (), np.dtype(factor)) for at in (alpha, beta)] == [1, 0] and compute == arguments[14]

    def matrix(address, code, leading, stride, rows, columns, flip):
        rows, columns = (columns, rows) if flip else (rows, columns)
        assert leading >= rows and address % 16 == 0
        stored = strided(address, (count, rows, columns), (stride, 1, leading), dtypes.named(label).numpy)
        return stored.transpose(0, 2, 1) if flip else stored

    def work():
        with np.errstate(all="ignore"):
            matrix(*c, m, n, 0)[...] = matrix(*a, m, k, flip_a).astype(factor) @ matrix(*b, k, n, flip_b).astype(factor)

    current_stream().enqueue(work)
    return 0


class CudnnGraph:
    """Its tensors are the numbers of the call's ports."""

    def __init__(self, node, call):
        self.node, self.call = node, call

    def execute(self, addresses, workspace, handle):
        ports, places = [*self.call.inputs, *self.call.outputs], list(addresses.values())
        first_output = len(self.call.inputs)
        del places[first_output : first_output + len(self.call.numbers)]
        assert all(place % 16 == 0 for place in places)
        arrays = [
            strided(place, port.spec.dims, dense_strides(port.spec.dims, port.order, 1), port.spec.dtype.numpy)
            for place, port in zip(places, ports, strict=True)
        ]
        inputs, outputs = arrays[: len(self.node.inputs)], arrays[first_output:][: len(self.node.outputs)]
        current_stream().enqueue(lambda: self.compute(inputs, outputs))

    def compute(self, inputs, outputs):
        primitive, attrs = self.node.primitive, self.node.attrs
        if primitive.name.endswith("norm_grad"):  # cuDNN's statistic is the inverse of the standard deviation
            inputs = [*inputs[:-1], 1 / inputs[-1] ** 2 - np.float32(attrs["epsilon"])]
        with devices.chosen(cpu := devices.cpu_backend()), routed(None, ()):
            results = list(cpu.launcher(primitive, inputs, attrs)(*inputs))
        if primitive.name.endswith("norm"):
            results[-1] = 1 / np.sqrt(results[-1] + attrs["epsilon"])
        for out, result in zip(outputs, results, strict=True):
            out[...] = result


def checked_by_cudnn(self, node, call):
    """cuDNN's frontend checks a description with no device, though it can't plan without one."""
    graph, tensors = dnn.describe(call, handle=self.handle)
    graph.deselect_workspace_greater_than(CAPACITY)  # or it asks the driver how much memory there is
    try:
        graph.validate()
    except cudnn.cudnnGraphNotSupportedError:
        return None
    (FOLDER / f"{hashlib.sha256(repr((call.inputs, call.outputs)).encode()).hexdigest()[:24]}.cudnn").touch()
    return dnn._Built(CudnnGraph(node, call), list(range(len(tensors))), 0)


class NcclCommunicator:
    """Does NCCL's work by MPI, among all ranks. Its parameters are those of CuPy 14."""

    calls = []

    def __init__(self, ndev, commId, rank):
        self.mpi = importlib.import_module("mpi4py.MPI").COMM_WORLD
        assert (ndev, commId, rank) == (self.mpi.size, b"id", self.mpi.rank)

    def exchange(self, name, source, count, target, datatype, stream, result):
        dtype = dtypes.named({code: label for label, code in nccl.TYPES.items()}[datatype]).numpy
        assert stream == current_stream().ptr and current_stream().captured is None
        parts = np.stack(self.mpi.allgather(strided(source, (count,), (1,), dtype).copy()))
        if (values := result(parts)) is not None:
            strided(target, (values.size,), (1,), dtype)[...] = values.ravel()
        self.calls.append(name)

    def combined(self, parts, op):
        return (np.sum, np.prod, np.max, np.min, np.mean)[op](parts, axis=0)

    def allReduce(self, sendbuf, recvbuf, count, datatype, op, stream):
        self.exchange("allReduce", sendbuf, count, recvbuf, datatype, stream, lambda parts: self.combined(parts, op))

    def reduce(self, sendbuf, recvbuf, count, datatype, op, root, stream):
        def result(parts):
            return self.combined(parts, op) if root == self.mpi.rank else None

        self.exchange("reduce", sendbuf, count, recvbuf, datatype, stream, result)

    def reduceScatter(self, sendbuf, recvbuf, recvcount, datatype, op, stream):
        def result(parts):
            return self.combined(parts, op).reshape(self.mpi.size, recvcount)[self.mpi.rank]

        self.exchange("reduceScatter", sendbuf, recvcount * self.mpi.size, recvbuf, datatype, stream, result)

    def broadcast(self, sendbuff, recvbuff, count, datatype, root, stream):
        self.exchange("broadcast", sendbuff, count, recvbuff, datatype, stream, lambda parts: parts[root])

    def allGather(self, sendbuf, recvbuf, count, datatype, stream):
        self.exchange("allGather", sendbuf, count, recvbuf, datatype, stream, lambda parts: parts)


def replace(owner, **members):
    for name, member in members.items():
        real = getattr(owner, name)
        if inspect.isclass(member):
            invented = {"captured", "lock", "enqueue"}
            assert all(hasattr(real, each) for each in vars(member).keys() - invented if each[0] != "_")
        setattr(owner, name, member)


PROPERTIES = {"name": b"stand-in", "totalGlobalMem": CAPACITY, "major": 8, "minor": 0, "multiProcessorCount": 1}
replace(cuda, Stream=Stream, Event=Event, MemoryPool=Pool, get_current_stream=current_stream)
replace(cuda, alloc_pinned_memory=lambda size: np.empty(size, np.uint8).view(Pinned))
replace(cuda, get_elapsed_time=lambda start, end: 1000 * (end.moment - start.moment))
replace(cuda.runtime, getDeviceCount=lambda: 1, getDeviceProperties=lambda index: PROPERTIES, memcpyAsync=copy)
replace(cuda.runtime, setDevice=lambda index: None, deviceSynchronize=lambda: None)
replace(cuda.driver, moduleLoadData=load, moduleGetFunction=lambda module, name: module, launchKernel=launch)
replace(cuda.runtime, deviceGetPCIBusId=lambda device: str(os.getpid()))
cuda.nccl = sys.modules["cupy.cuda.nccl"] = types.SimpleNamespace(
    available=True, get_unique_id=lambda: b"id", NcclCommunicator=NcclCommunicator
)
replace(compiler, compiled=built)
replace(dnn.Dnn, build=checked_by_cudnn, handle=cudnn.Handle(0))
replace(cudnn, set_stream=lambda handle, stream: None)
replace(blas.library(), cublasGemmStridedBatchedEx=gemm)
replace(
    blas.library(), **dict.fromkeys(("cublasCreate_v2", "cublasSetStream_v2", "cublasSetWorkspace_v2"), lambda *_: 0)
)
assert devices.open_device("gpu").properties().name == "stand-in"
