"""Links a view to the tensor that it was taken from, and finds the views that a write reaches.

Aliasing follows Paddle, which keeps every result row-major, and not the layout that our kernels chose. So what Paddle
copies is copied here too, and a view may start out as a copy: see `oarlock.core.aliases`.
"""

from __future__ import annotations

import functools
import weakref
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from oarlock.core.dims import Dim, Dims, all_known
from oarlock.core.state import Attrs
from oarlock.core.strides import dense_strides
from oarlock.core.tensor import Origin, Tensor

if TYPE_CHECKING:
    from oarlock.core.primitive import Primitive

Box = list[tuple[int, int]]  # the first and the last index along each axis of a root
_Entry = tuple[weakref.ref[Tensor], Box | None]
_FIRST_LIMIT = 64


@functools.lru_cache(maxsize=4096)
def _restrided(primitive: Primitive, dims: Dims, strides: Dims | None, *attrs: tuple[str, Any]) -> Dims | None:
    assert primitive.restride is not None
    return primitive.restride(dims, dense_strides(dims) if strides is None else strides, **dict(attrs))


def view_strides(parent: Tensor, primitive: Primitive, attrs: Attrs) -> Dims | None:
    """The strides, in elements, that a view would have in Paddle, or None if it would be a copy there."""
    known = parent.origin or parent.placement
    return _restrided(primitive, parent.spec[0], known and known.strides, *attrs.items())


def logical_strides(tensor: Tensor) -> Dims:
    """The strides, in elements, that the tensor would have in Paddle."""
    known = tensor.origin or tensor.placement
    return dense_strides(tensor.dims) if known is None else known.strides


def logical_offset(tensor: Tensor) -> Dim:
    """Where the tensor would start in its memory in Paddle, in bytes."""
    offset: Dim = 0
    while (origin := tensor.origin) is not None:
        tensor = origin.parent
        steps = sum(at * stride for at, stride in zip(origin.attrs.get("starts", ()), logical_strides(tensor)))
        offset += steps * tensor.dtype.itemsize + origin.primitive.shift
    return offset if tensor.placement is None else offset + tensor.placement.offset


def root_of(tensor: Tensor) -> Tensor:
    return tensor if tensor.origin is None else tensor.origin.root


def lineage(view: Tensor) -> list[Origin]:
    """How a view was made, how its parent was, and so on up to the root."""
    origins = []
    while (origin := view.origin) is not None:
        origins.append(origin)
        view = origin.parent
    return origins


def _box(view: Tensor) -> Box | None:
    """The part of its root that a view lies in, if it descends from a slice of the root."""
    attrs = {} if view.origin is None else lineage(view)[-1].attrs
    if "starts" not in attrs or not all_known(*attrs["starts"], *attrs["sizes"], *attrs["steps"]):
        return None
    ends = [(at, at + (size - 1) * step) for at, size, step in zip(attrs["starts"], attrs["sizes"], attrs["steps"])]
    return [(min(pair), max(pair)) for pair in ends] or None


class Views(list[weakref.ref[Tensor]]):
    """The views of one root. Parents come before the views taken from them.

    The first write that looks for them files them on grids, one for each axis and width of cell. A view goes on the
    axis where it is narrowest, in the cell where it starts, with cells as wide as it is to the next power of two.
    """

    limit = _FIRST_LIMIT  # the length at which dead references are next dropped
    filed = 0  # how many are on the grids
    grids: dict[tuple[int, int], dict[int, list[_Entry]]]

    def _file(self, root: Tensor) -> None:
        if not self.filed:
            self.grids = {}
        lengths = [size if isinstance(size, int) and size else 1 for size in root.dims]
        for reference in self[self.filed :]:
            if (view := reference()) is not None:
                axis, level, cell = -1, 0, 0
                if (box := _box(view)) is not None:
                    shares = [(high - low + 1) / size for (low, high), size in zip(box, lengths)]
                    axis = shares.index(min(shares))
                    level = (box[axis][1] - box[axis][0]).bit_length()
                    cell = box[axis][0] >> level
                self.grids.setdefault((axis, level), {}).setdefault(cell, []).append((reference, box))
        self.filed = len(self)

    def near(self, root: Tensor, box: Box) -> Iterator[weakref.ref[Tensor]]:
        self._file(root)
        for (axis, level), grid in self.grids.items():
            cells = range((box[axis][0] >> level) - 1, (box[axis][1] >> level) + 1)
            for cell in cells if axis >= 0 and len(cells) < len(grid) else grid:
                for reference, other in grid.get(cell, ()):
                    if other is None or all(a <= d and c <= b for (a, b), (c, d) in zip(box, other)):
                        yield reference


def attach(view: Tensor, parent: Tensor, primitive: Any, attrs: Attrs, strides: Dims, grad_enabled: bool) -> None:
    """Makes `view` one of the views of the parent's root."""
    view.origin = origin = Origin()
    origin.root = root = parent if parent.origin is None else parent.origin.root
    origin.parent = parent
    origin.primitive = primitive
    origin.attrs = attrs
    origin.strides = strides
    origin.grad_enabled = grad_enabled
    views = root.views
    if views is None:
        root.views = [weakref.ref(view)]  # a plain list is sooner made, and most are never searched
        return
    if len(views) >= _FIRST_LIMIT and len(views) >= getattr(views, "limit", 0):
        views = root.views = Views([reference for reference in views if reference() is not None])
        views.limit += 2 * len(views)
    views.append(weakref.ref(view))


def forget(view: Tensor) -> None:
    """Takes the newest view of a root off its list, once nothing will use that view again."""
    views = root_of(view).views
    if views and views[-1]() is view and getattr(views, "filed", 0) < len(views):
        views.pop()


def has_live_views(root: Tensor) -> bool:
    """Empties the list if it has none, as is usual for a weight that a forward pass has transposed."""
    if all(reference() is None for reference in root.views or ()):
        root.views = None
    return root.views is not None


def live_views(root: Tensor, near: Tensor | None = None) -> list[Tensor]:
    """All the views of `root`, or those that may overlap the view `near`. Parents come before their views."""
    if not root.views:
        return []
    box = _box(near) if near is not None and root_of(near) is root else None
    references: Iterable[weakref.ref[Tensor]] = root.views
    if box is not None:
        root.views = views = root.views if isinstance(root.views, Views) else Views(root.views)
        references = views.near(root, box)
    found = [reference() for reference in references]
    return [view for view in found if view is not None and view.origin is not None and view.origin.root is root]
