"""Which device a tensor is on, and moving it. While the CPU is the only one in use, each of these returns at once."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock.core import devices
from oarlock.core.arrays import PinnedArray
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.ops import rebind, set_tracked, write
from oarlock.ops.transfer import device_of, settle_on, transfer
from paddle.base.places import CUDAPinnedPlace, Place, as_place, backend_at, place_of


def placed(x: Tensor, device: Any, requires_grad: bool, like: Tensor | None = None) -> Tensor:
    """Honours the `device` and `requires_grad` of a function that made `x`. The default device is that of `like`."""
    if device is not None:
        place = as_place(device)
        x = moved(x, place) if _is_pinned(place) else settle_on(x, backend_at(place)) if devices.opened else x
    elif devices.opened:
        x = settle_on(x, None if like is None or like.buffer is None else device_of(like))
    if requires_grad:
        set_tracked(x, True)
    return x


def _is_pinned(place: Place) -> bool:
    return place.is_cuda_pinned_place() or place.is_xpu_pinned_place()


def where_is(x: Tensor) -> Place:
    return CUDAPinnedPlace() if isinstance(x.buffer, PinnedArray) else place_of(device_of(x))


def device_name(x: Tensor) -> str:
    return device_of(x).name.replace("gpu:", "cuda:")


def device_number(x: Tensor) -> int:
    device = device_of(x)
    return -1 if device.kind == "cpu" else device.index


def moved(x: Tensor, device: Any) -> Tensor:
    """`x` itself if it is on `device` already, or else a copy that gradients flow through."""
    place = as_place(device)
    if not _is_pinned(place):
        return transfer(x, backend_at(place))
    if where_is(x) == place:
        return x
    owner: Any = devices.open_device(place.get_device_type().removesuffix("_pinned"), 0)
    host = transfer(x, devices.cpu_backend())
    shape, dtype = host.array().shape, x.dtype.numpy
    pinned = Tensor.wrap(np.ndarray(shape, dtype, owner.pinned(max(host.array().nbytes, 1))).view(PinnedArray))
    write(pinned, host)
    return pinned


def move_in_place(x: Tensor, device: Any) -> None:
    """Moves a tensor and its gradient. It stays the object that layers and optimizers know."""
    with grad_mode(False):
        if (there := moved(x, device)) is not x:
            rebind(x, there)
        if x.accumulated is not None:
            x.accumulated = moved(x.accumulated, device)
