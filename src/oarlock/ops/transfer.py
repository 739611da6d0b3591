"""Moves tensors between devices, and out to NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock.core import devices, memory, tape
from oarlock.core.backend import Backend
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec
from oarlock.core.state import state
from oarlock.core.tensor import Tensor, new_tensor
from oarlock.ir.builder import Builder
from oarlock.ops import elementwise, prims

_LARGE = 1 << 20  # bytes; new pages and NumPy's slow transposing matter from about here
_HUGE = 8 << 20  # from here several threads copy faster than one


def _copied(array: Any, device: Backend) -> Any:
    """A copy on `device` that can be written."""
    there = device.take(array)
    if devices.backend_of(array) is not device and there.flags.writeable:
        return there
    return there.copy(order="K") if device is devices.cpu_backend() else there.backend.copy(there)


@primitive
class _transfer:
    """A copy on `device`, or with None a loose one. A graph can't know the `source`, so its gradient is loose."""

    interpreted = True
    vjp = (lambda grad, source: _transfer(grad, device=source, source=None),)

    def infer(x: Spec, *, device: Backend | None, source: Backend | None) -> Spec:
        return x

    def decompose(x: Tensor, *, device: Backend | None, source: Backend | None) -> Tensor:
        array = x.resident()
        source = devices.backend_of(array)
        out = new_tensor(_copied(array, device) if device else devices.loose(_copied(array, source)), x.spec)
        if state.grad_enabled and x.tracked:
            tape.record(_transfer, (x,), {"device": device, "source": source}, (out,))
        return out


def row_major_copy(x: Tensor) -> np.ndarray:
    """The elements in an array that shares nothing. A large one is from the pool, and is transposed by a kernel."""
    array = x.array()
    if array.nbytes < _LARGE:
        return np.array(array, order="C")
    if not array.flags.c_contiguous:
        flat = prims.reshape.run((new_tensor(array, x.spec),), {"dims": (array.size,)}).array()
        if not np.may_share_memory(flat, array):
            return flat.reshape(array.shape)
    elif array.nbytes >= _HUGE:
        return elementwise.copy.run((new_tensor(array, x.spec),), {}).array()  # type: ignore[no-any-return]
    copy = memory.empty(array.shape, array.dtype)
    np.copyto(copy, array)
    return copy


def device_of(x: Tensor) -> Backend:
    """Where a tensor is. One that stands for a value in a graph counts as on the current device."""
    if devices.opened and x.buffer is None:
        x.settle("a tensor's device was asked for")
    return devices.current() if x.buffer is None else devices.backend_of(x.buffer)


def transfer(x: Tensor, device: Backend) -> Tensor:
    """`x` itself if it is on `device`, and otherwise a copy there, through which gradients flow back."""
    if not devices.opened:
        return x
    if device_of(x) is device and x.buffer is not None and not getattr(x.buffer, "is_loose", False):
        return x
    return _transfer(x, device=device, source=None)  # type: ignore[no-any-return]


def settle_on(x: Tensor, device: Backend | None) -> Tensor:
    """Puts a tensor that was just made on `device`, or on the current one. In a recording that is the graph's."""
    if x.buffer is None and (device is None or (device is devices.current() and isinstance(x.recorder, Builder))):
        return x
    device = device or devices.current()
    if device_of(x) is not device or x.buffer is None:
        return transfer(x, device) if x.buffer is None or x.tracked else new_tensor(_copied(x.buffer, device), x.spec)
    x.buffer = device.take(x.buffer)
    return x


def beside(x: Tensor, model: Tensor) -> Tensor:
    """A tensor that was just made, on the device of `model`. One in a recording is left as it is."""
    if not devices.opened or x.buffer is None or model.buffer is None:
        return x
    return settle_on(x, devices.backend_of(model.buffer))
