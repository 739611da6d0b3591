"""Links a view to the tensor that it was taken from.

Aliasing follows Paddle, which keeps every result row-major, and not the layout that our kernels chose. So a view
may have memory of its own, which writes keep up to date, and what Paddle copies is copied here too.
"""

from __future__ import annotations

import functools
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from oarlock.dims import Dims
from oarlock.eager.state import Attrs, state
from oarlock.eager.tensor import Origin, Tensor
from oarlock.spec import dense_strides

if TYPE_CHECKING:
    from oarlock.eager.primitive import Primitive


@functools.lru_cache(maxsize=4096)
def _logical_strides(primitive: Primitive, dims: Dims, strides: Dims | None, *attrs: tuple[str, Any]) -> Dims | None:
    """The strides, in elements, that a view would have in Paddle, given its parent's or None for a root."""
    assert primitive.restride is not None
    return primitive.restride(dims, dense_strides(dims) if strides is None else strides, **dict(attrs))


def logical_strides(tensor: Tensor) -> Dims:
    """The strides, in elements, that the tensor would have in Paddle."""
    return dense_strides(tensor.dims) if tensor.origin is None else tensor.origin.strides


def link(view: Tensor, parent: Tensor, primitive: Primitive, attrs: Attrs) -> None:
    origin, buffer = parent.origin, view.buffer
    strides = _logical_strides(primitive, parent.spec[0], origin and origin.strides, *attrs.items())
    shared = buffer is not None and np.may_share_memory(buffer, parent.buffer)
    if strides is None:
        if shared:
            view.buffer = _copy(view)
        return
    if shared:
        view.storage = parent.storage
    if view.buffer is not None and primitive.name == "detach":
        return  # a link would keep the parent's whole tape alive
    root = parent if parent.origin is None else parent.origin.root
    view.origin = Origin(parent, primitive, attrs, root, strides, state.grad_enabled)
    if root.views is None:
        root.views = []
    elif len(root.views) % 64 == 0:
        root.views = [reference for reference in root.views if reference() is not None]
    root.views.append(weakref.ref(view))


def _copy(tensor: Tensor) -> Any:
    from oarlock.ops.elementwise import copy

    return copy.run((tensor,), {}).buffer


def live_views(root: Tensor) -> list[Tensor]:
    """Parents come before the views taken from them."""
    found = (reference() for reference in root.views or ())
    return [view for view in found if view is not None and view.origin is not None and view.origin.root is root]
