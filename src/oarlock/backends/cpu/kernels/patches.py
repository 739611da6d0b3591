"""Windows as overlapping views of a padded image, so that neither steps nor memory grow with their size.

They serve `unfold` and `fold`, and float64 pooling and depthwise convolution with windows too large to unroll.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims, positions
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.nests import locate, nest_table
from oarlock.backends.cpu.codegen.values import Type, type_of
from oarlock.backends.cpu.epilogue import Epilogue
from oarlock.backends.cpu.kernels.elementwise import Row, access_modes
from oarlock.backends.cpu.kernels.reduce import run_reduction
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.compiler.programs import ElementwiseProgram, Operation
from oarlock.core import dtypes
from oarlock.core.strides import dense_strides
from oarlock.core.symbolic.integers import hint
from oarlock.ops.windows import output_size

_MOST_UNROLLED = 16  # taps, up to which the decompositions are quicker
_PRODUCT = ElementwiseProgram.product(dtypes.float64)
_POSITION_OF_PEAK = ElementwiseProgram(  # of an element, the peak and the element's position
    (dtypes.float64, dtypes.float64, dtypes.uint32),
    (
        Operation("equal", (0, 1), dtypes.bool_),
        Operation("isnan", (0,), dtypes.bool_),
        Operation("bitwise_or", (3, 4), dtypes.bool_),
        Operation("cast", (2,), dtypes.int64),
        Operation("constant", (), dtypes.int64, str(2**32)),
        Operation("where", (5, 6, 7), dtypes.int64),
    ),
    (8,),
)


class _Windows(NamedTuple):
    """The windows of images of `dims`. A *view* of them is (batch, channels, *window, *places)."""

    dims: Dims
    window: Dims
    strides: Dims
    pads: Sequence[Dims]
    dilations: Dims

    @property
    def places(self) -> Dims:
        return output_size(self.dims[2:], self.window, self.strides, tuple(self.pads), self.dilations)

    @property
    def view_dims(self) -> Dims:
        return *self.dims[:2], *self.window, *self.places

    @property
    def taps(self) -> range:
        """The axes of a view that run over the window."""
        return range(2, 2 + len(self.window))

    @property
    def padded_dims(self) -> Dims:
        return *self.dims[:2], *[before + size + after for size, (before, after) in zip(self.dims[2:], self.pads)]

    @property
    def has_padding(self) -> bool:
        return any(any(pair) for pair in self.pads)

    def inner(self, padded: Buffer) -> Buffer:
        start = sum([before * stride for (before, _), stride in zip(self.pads, padded.strides[2:])])
        return padded.view(self.dims, padded.strides, start)

    def padded(self, plan: Context, x: Buffer, fill: float = 0) -> Buffer:
        if not self.has_padding:
            return x
        out = plan.fill(plan.empty(self.padded_dims, x.dtype), fill)
        plan.copy(x, self.inner(out), "pad")
        return out

    def cropped(self, plan: Context, padded: Buffer) -> Buffer:
        return plan.copy(self.inner(padded), plan.empty(self.dims, padded.dtype)) if self.has_padding else padded

    def view(self, padded: Buffer) -> Buffer:
        steps = [
            stride * step for steps in (self.dilations, self.strides) for stride, step in zip(padded.strides[2:], steps)
        ]
        return padded.view(self.view_dims, (*padded.strides[:2], *steps))

    def at_places(self, y: Buffer) -> Buffer:
        """A view that repeats an element for each place over the window."""
        return y.view(self.view_dims, (*y.strides[:2], *[0] * len(self.window), *y.strides[2:]))

    def at_taps(self, weight: Buffer) -> Buffer:
        """A view that repeats a depthwise weight over the batch and the places."""
        return weight.view(self.view_dims, (0, weight.strides[0], *weight.strides[2:], *[0] * len(self.window)))


@kernel
def add_to_windows(k: Builder, element: Type, modes: str) -> None:
    """Adds the product of the other operands to the first, whose elements may overlap within one plane."""
    lanes, starts = k.lanes_of(element), [k.pointer(f"operand{n}", element) for n in range(len(modes))]
    with k.loop(*k.share(k.integer("planes"))) as plane:
        planes = [start + offset for start, offset in zip(starts, locate(k.table("plane_nest"), plane, len(modes)))]
        with k.loop(k.integer("matrices")) as matrix:
            corners = [start + offset for start, offset in zip(planes, locate(k.table("nest"), matrix, len(modes)))]
            with k.loop(k.integer("rows")) as row:
                target, *sources = [
                    Row(corner + row * k.integer(f"row_stride{n}"), modes[n], f"stride{n}", lanes)
                    for n, corner in enumerate(corners)
                ]
                for at, mask in k.vectors(k.integer("columns"), lanes=lanes):
                    first, *others = [source.load(at, mask) for source in sources]
                    target.store(at, target.load(at, mask) + prod(others, start=first), mask)


def _folded(plan: Context, label: str, windows: _Windows, *factors: Buffer) -> Buffer:
    """The images that get the product of these views added to each of their windows."""
    padded = plan.fill(plan.empty(windows.padded_dims, factors[0].dtype))
    operands, dims, rank = [windows.view(padded), *factors], windows.view_dims, len(windows.window)
    taps, places = list(windows.taps), list(range(2 + rank, 2 + 2 * rank))
    *outer, row, column = taps + places if hint(dims[-1]) >= hint(dims[taps[-1]]) else places + taps

    def nest(axes: Sequence[int]) -> list[int]:
        return nest_table([dims[axis] for axis in axes], [[each.strides[axis] for axis in axes] for each in operands])

    arguments: dict[str, Any] = {"plane_nest": nest((0, 1)), "nest": nest(outer), "label": label}
    arguments.update(planes=dims[0] * dims[1], matrices=prod([dims[axis] for axis in outer]))
    for n, operand in enumerate(operands):
        arguments[f"operand{n}"] = operand
        arguments[f"row_stride{n}"], arguments[f"stride{n}"] = operand.strides[row], operand.strides[column]
    modes = access_modes(operands, [[operand.strides[column]] for operand in operands])
    tasks = plan.tasks(prod(dims), dims[0] * dims[1])
    plan.launch(add_to_windows(padded.element, modes), tasks, arguments, rows=dims[row], columns=dims[column])
    return windows.cropped(plan, padded)


@lowering("unfold")
def lower_unfold(plan: Context, x: Buffer, **geometry: Any) -> Buffer:
    windows = _Windows(x.dims, **geometry)
    out = plan.empty((x.dims[0], x.dims[1] * prod(windows.window), prod(windows.places)), x.dtype)
    plan.copy(
        windows.view(windows.padded(plan, x)), out.view(windows.view_dims, dense_strides(windows.view_dims)), "unfold"
    )
    return out


@lowering("fold")
def lower_fold(plan: Context, y: Buffer, *, size: Dims, **geometry: Any) -> Buffer | None:
    if type_of(y.dtype) is None or y.dtype == np.bool_ or not y.size:
        return None
    windows = _Windows((y.dims[0], y.dims[1] // prod(geometry["window"]), *size), **geometry)
    return _folded(plan, "fold", windows, plan.arrange(y).view(windows.view_dims, dense_strides(windows.view_dims)))


def _large(x: Buffer, dims: Dims, **geometry: Any) -> _Windows | None:
    is_large = x.dtype == np.float64 and prod(geometry["window"]) > _MOST_UNROLLED and 0 not in dims
    return _Windows(dims, **geometry) if is_large else None


def _reduced(
    plan: Context, label: str, name: str, program: Any, views: Sequence[Buffer], axes: Sequence[int]
) -> Buffer:
    out = run_reduction(plan, name, program, views, views[0].dims, axes, label)
    return out.transposed([axis for axis in range(out.ndim) if axis not in axes])


def _peaks(plan: Context, windows: _Windows, view: Buffer) -> Buffer:
    return _reduced(plan, "max_pool", "reduce_max", ElementwiseProgram.identity(dtypes.float64), [view], windows.taps)


@lowering("max_pool", epilogue=True)
def lower_max_pool(plan: Context, x: Buffer, *, epilogue: Epilogue, **geometry: Any) -> Buffer | None:
    if (windows := _large(x, x.dims, **geometry)) is None:
        return None
    return _peaks(plan, windows, windows.view(windows.padded(plan, x, -np.inf)))


@lowering("max_pool_grad")
def lower_max_pool_grad(plan: Context, y: Buffer, x: Buffer, **geometry: Any) -> Buffer | None:
    if (windows := _large(x, x.dims, **geometry)) is None or prod(dims := windows.padded_dims) >= 2**31:
        return None
    view = windows.view(windows.padded(plan, x, -np.inf))
    views = view, windows.at_places(_peaks(plan, windows, view)), windows.view(positions(dims))
    winners = _reduced(plan, "max_pool_grad", "reduce_min", _POSITION_OF_PEAK, views, windows.taps)
    zeros = plan.constant(np.zeros(())).broadcast((prod(dims),))
    flat = plan.lower("scatter", zeros, winners, y, axis=0, add=True)
    return windows.cropped(plan, flat.view(dims, dense_strides(dims)))


def _number(plan: Context, windows: _Windows, number: float) -> Buffer:
    return plan.constant(np.array(float(number))).broadcast(windows.view_dims)


@lowering("sum_pool", epilogue=True)
def lower_sum_pool(plan: Context, x: Buffer, *, scale: float, epilogue: Epilogue, **geometry: Any) -> Buffer | None:
    if (windows := _large(x, x.dims, **geometry)) is None:
        return None
    views = windows.view(windows.padded(plan, x)), _number(plan, windows, scale)
    return _reduced(plan, "sum_pool", "reduce_sum", _PRODUCT, views, windows.taps)


@lowering("sum_pool_grad", epilogue=True)
def lower_sum_pool_grad(
    plan: Context, y: Buffer, *, size: Dims, scale: float, epilogue: Epilogue, **geometry: Any
) -> Buffer | None:
    if (windows := _large(y, (*y.dims[:2], *size), **geometry)) is None:
        return None
    return _folded(plan, "sum_pool_grad", windows, windows.at_places(y), _number(plan, windows, scale))


def _depthwise(x: Buffer, size: Dims, weight: Dims, groups: int, **geometry: Any) -> _Windows | None:
    is_depthwise = x.dtype == np.float64 and groups > 1 and weight[:2] == (groups, 1)
    return _large(x, (*x.dims[:2], *size), window=weight[2:], **geometry) if is_depthwise else None


def _with_bias(plan: Context, out: Buffer, bias: Buffer | None) -> Buffer:
    if bias is None:
        return out
    return plan.lower("add", out, bias.view(out.dims, (0, *bias.strides, *[0] * (out.ndim - 2))))  # type: ignore[no-any-return]


@lowering("conv", epilogue=True)
def lower_conv(
    plan: Context, x: Buffer, weight: Buffer, bias: Buffer | None = None, *, epilogue: Epilogue, **geometry: Any
) -> Buffer | None:
    if (windows := _depthwise(x, x.dims[2:], weight.dims, **geometry)) is None:
        return None
    views = windows.view(windows.padded(plan, x)), windows.at_taps(weight)
    return _with_bias(plan, _reduced(plan, "depthwise", "reduce_sum", _PRODUCT, views, windows.taps), bias)


@lowering("conv_transpose", epilogue=True)
def lower_conv_transpose(
    plan: Context,
    y: Buffer,
    weight: Buffer,
    bias: Buffer | None = None,
    *,
    size: Dims,
    epilogue: Epilogue,
    **geometry: Any,
) -> Buffer | None:
    if (windows := _depthwise(y, size, weight.dims, **geometry)) is None:
        return None
    return _with_bias(
        plan, _folded(plan, "depthwise_transpose", windows, windows.at_places(y), windows.at_taps(weight)), bias
    )


@lowering("conv_weight_grad")
def lower_conv_weight_grad(plan: Context, x: Buffer, y: Buffer, *, window: Dims, **geometry: Any) -> Buffer | None:
    dims = (y.dims[1], x.dims[1] // geometry["groups"], *window)
    if (windows := _depthwise(x, x.dims[2:], dims, **geometry)) is None:
        return None
    views = windows.view(windows.padded(plan, x)), windows.at_places(y)
    axes = (0, *range(2 + len(window), 2 + 2 * len(window)))
    out = _reduced(plan, "depthwise_weight_grad", "reduce_sum", _PRODUCT, views, axes)
    return out.view(dims, (out.strides[0], 1, *out.strides[1:]))
