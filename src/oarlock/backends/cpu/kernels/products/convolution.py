"""Lowers dense and grouped convolutions, and their gradients, to products that read the image where it lies."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Iterator
from math import prod
from typing import Any, NamedTuple

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.products.gemm import Loop, Product, Right, run_product
from oarlock.backends.cpu.kernels.products.matmul import FLOATS, multiply_into, swapped, worth_fusing
from oarlock.backends.cpu.kernels.products.packing import pack
from oarlock.backends.cpu.kernels.products.readers import zeros
from oarlock.backends.cpu.kernels.products.tiles import choose_tile
from oarlock.backends.cpu.kernels.products.transposed import run_transposed
from oarlock.backends.cpu.kernels.products.winograd import Method, methods, run_winograd, run_winograd_weight_grad
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.strides import channels_last, dense_strides
from oarlock.core.symbolic.integers import ceil_div, fixed, mapped, plain_if_fixed

Pads = tuple[tuple[int, int], ...]

_FEW_CHANNELS = 12  # below this, the taps along the last axis are read as one run


class Geometry(NamedTuple):
    window: Dims
    strides: Dims
    pads: Pads
    dilations: Dims

    def places(self, size: Dims) -> Dims:
        return tuple(
            (length + sum(pad) - (taps - 1) * dilation - 1) // stride + 1
            for length, taps, stride, pad, dilation in zip(size, *self)
        )

    @property
    def is_pointwise(self) -> bool:
        return prod(self.window) == prod(self.strides) == 1 and not any(map(any, self.pads))

    def tiles(self, places: Dims, size: Dims) -> bool:
        """Whether windows of several taps cover `size` with no gap or overlap."""
        is_plain = self.window == self.strides and set(self.dilations) == {1} and not any(map(any, self.pads))
        return is_plain and self.window[-1] > 1 and size == tuple(map(operator.mul, places, self.window))

    def describe(self, name: str, x: Buffer, columns: int) -> str:
        window, size = ("x".join(map(str, dims)) for dims in (self.window, (x.dims[0], *x.dims[2:])))
        return f"{name} {window}{f'/{max(self.strides)}' * (max(self.strides) > 1)} {size} {x.dims[1]}>{columns}"


class Phase(NamedTuple):
    """Outputs that meet the same taps: where the first of them lies, and each tap's number and displacement."""

    start: Dims
    taps: list[int]
    displacements: list[Dims]


@functools.lru_cache(maxsize=256)
def forward_phases(geometry: Geometry) -> list[Phase]:
    axes = [[tap * dilation - pad[0] for tap in range(taps)] for taps, _, pad, dilation in zip(*geometry)]
    return [Phase((0,) * len(axes), list(range(prod(geometry.window))), list(itertools.product(*axes)))]


@functools.lru_cache(maxsize=256)
def _transposed_phases(geometry: Geometry) -> list[Phase]:
    """A transposed convolution is a plain one for each remainder of the output's position by the stride."""
    (forward,) = forward_phases(geometry)
    phases = {start: Phase(start, [], []) for start in itertools.product(*map(range, geometry.strides))}
    for tap, displacement in enumerate(forward.displacements):
        quotients, start = zip(*map(divmod, displacement, geometry.strides))
        phases[start].taps.append(tap)
        phases[start].displacements.append(tuple([-quotient for quotient in quotients]))
    return list(phases.values())


def grid_arguments(
    plan: Context, x: Buffer, steps: Dims, phases: list[Phase], out: Buffer, out_steps: Dims, run: int
) -> dict[str, Any]:
    """The tables that `readers.Grid` reads."""
    moves = [stride * x.dtype.itemsize for stride in x.strides[2:]]
    entries, taps, first_tap = [], [], 0
    for start, _, displacements in phases:
        offset = sum([at * stride for at, stride in zip(start, out.strides[2:])])
        places = [ceil_div(length - at, step) for at, length, step in zip(start, out.dims[2:], out_steps)]
        entries += [first_tap, len(displacements), offset, out.dims[0], *places]
        first_tap += len(displacements)
        for displacement in displacements:
            taps += [sum([at * move for at, move in zip(displacement, moves)]), *displacement]
    return {
        "phases": entries,
        "taps": taps,
        "sizes": [x.dims[0], *x.dims[2:]],
        "steps": [1, *steps],
        "moves": [x.strides[0] * x.dtype.itemsize, *[step * move for step, move in zip(steps, moves)]],
        "out_moves": [out.strides[0], *[step * stride for step, stride in zip(out_steps, out.strides[2:])]],
        "zeros": plan.constant(zeros(run)),
    }


def with_channels_last(plan: Context, x: Buffer) -> Buffer:
    """`x` with consecutive channels. Its other strides do not matter."""
    return x if x.strides[1] == 1 or x.dims[1] == 1 else plan.arrange(x, channels_last(x.ndim))


def _as_runs(plan: Context, x: Buffer, geometry: Geometry, groups: int) -> tuple[Buffer, Geometry, int]:
    """The image, the window and the length of what each tap reads. Few channels make a row of the window one tap."""
    channels, width = x.dims[1], geometry.window[-1]
    if channels >= _FEW_CHANNELS or groups > 1 or width == 1 or geometry.dilations[-1] > 1:
        return with_channels_last(plan, x), geometry, channels // groups
    (before, after), order = geometry.pads[-1], channels_last(x.ndim)

    def pad(plan: Context, x: Buffer) -> Buffer:
        padded = plan.empty((*x.dims[:-1], before + x.dims[-1] + after), x.dtype, order)
        for start, count in ((0, before), (before + x.dims[-1], after)):
            if count:
                plan.fill(padded.sliced(-1, start, count))
        plan.copy(x, padded.sliced(-1, before, x.dims[-1]), "pad")
        return padded

    image = plan.derived(("padded", before, after), [x], pad) if before or after else plan.arrange(x, order)
    merged = geometry._replace(window=(*geometry.window[:-1], 1), pads=(*geometry.pads[:-1], (0, 0)))
    return image, merged, channels * width


def _as_matrix(plan: Context, x: Buffer) -> Buffer:
    """An image as a row for each pixel."""
    order, dims = channels_last(x.ndim), (x.size // x.dims[1], x.dims[1])
    rows = with_channels_last(plan, x).transposed(order).reshaped(dims)
    return rows or plan.arrange(x, order).view(dims, (dims[1], 1))


def filters_of(plan: Context, weight: Buffer, groups: int) -> Buffer:
    """A weight as (groups, taps, inputs, outputs)."""
    dims = (groups, weight.dims[0] // groups, weight.dims[1], prod(weight.dims[2:]))
    filters = weight.reshaped(dims) or plan.arrange(weight).reshaped(dims)
    assert filters is not None
    return filters.transposed((0, 3, 2, 1))


def with_fixed_channels(x: Buffer, *weights: Buffer) -> tuple[Buffer, ...]:
    """Tiles are chosen for the channels, so those cannot be symbolic."""
    int(x.dims[1]), fixed([weight.dims for weight in weights])
    return mapped((x, *weights), plain_if_fixed)  # type: ignore[no-any-return]


def _is_for_others(x: Buffer, weight: Dims, groups: int, *more: Dims) -> bool:
    is_depthwise = groups > 1 and weight[:2] == (groups, 1)
    return is_depthwise or x.dtype not in FLOATS or any(0 in dims for dims in (x.dims, weight, *more))


def _methods(plan: Context, x: Buffer, out: Dims, geometry: Geometry, groups: int) -> Iterator[Method | None]:
    """The variants of a convolution: Winograd's methods, and None for the direct one."""
    fits = (geometry.window, geometry.strides, geometry.dilations) == ((3, 3), (1, 1), (1, 1))
    return methods(plan, x.dims[1], out) if fits and groups == 1 and x.dtype == np.float32 else iter([None])


def _spread_pixels(
    plan: Context,
    x: Buffer,
    filters: Buffer,
    bias: Buffer | None,
    out: Buffer,
    window: Dims,
    label: str,
    epilogue: Epilogue,
) -> FusedOutput:
    """A transposed convolution whose windows tile the output. Several taps share a row, to fill its lanes."""
    _, taps, inputs, columns = filters.dims
    together = taps if taps * columns <= plan.isa.lanes // 2 else window[-1]
    epilogue = Epilogue() if together > window[-1] else worth_fusing(plan, epilogue, out, together * columns)
    result = epilogue.attach(plan, out, 1, bias, together)
    tap_stride, *strides = filters.strides[1:]
    right = filters.view((taps // together, together, inputs, columns), (tap_stride * together, tap_stride, *strides))
    right = plan.arrange(right, (0, 2, 1, 3))
    matrix = (inputs, together * columns)
    # The output's axes: the batch, then each of the input's followed by the window's.
    dims = (x.dims[0], *itertools.chain(*zip(x.dims[2:], window)), columns)
    if together > window[-1]:
        order = (0, *range(1, len(dims) - 1, 2), *range(2, len(dims) - 1, 2), len(dims) - 1)
        patches = plan.empty(dims, out.dtype, order)
        multiply_into(
            plan, _as_matrix(plan, x), right.view(matrix, (matrix[1], 1)), result._replace(buffer=patches), label
        )
        plan.copy(_in_words(patches), _in_words(out.view(dims, dense_strides(dims))))
        return result
    x, batch = with_channels_last(plan, x), dims[:-3]
    moves = itertools.chain(*[(stride, 0) for stride in x.strides[2:-1]])
    left = x.view((*batch, x.dims[-1], inputs), (x.strides[0], *moves, x.strides[-1], 1))
    own = (1, *itertools.chain(*[(1, length) for length in window[:-1]]), *matrix)
    multiply_into(plan, left, right.view(own, dense_strides(own)).broadcast((*batch, *matrix)), result, label)
    return result


def _in_words(patches: Buffer) -> Buffer:
    """Rows of two float32 as single elements, which a copy can interleave in registers."""
    if prod(patches.dims[-2:]) * patches.dtype.itemsize != 8:
        return patches
    halved = patches.view(patches.dims[:-2], [stride // 2 for stride in patches.strides[:-2]])
    return halved._replace(dtype=np.dtype(np.uint64))


def _convolve(
    plan: Context,
    x: Buffer,
    filters: Buffer,
    bias: Buffer | None,
    size: Dims,
    geometry: Geometry,
    transposed: bool,
    epilogue: Epilogue,
) -> FusedOutput:
    groups, taps, inputs, columns = filters.dims
    out = plan.empty((x.dims[0], groups * columns, *size), x.dtype, channels_last(x.ndim))
    label = geometry.describe("conv_transpose" if transposed else "conv", x, out.dims[1])
    if transposed and groups == 1 and columns % plan.isa.lanes and geometry.tiles(x.dims[2:], size):
        return _spread_pixels(plan, x, filters, bias, out, geometry.window, label, epilogue)
    result = worth_fusing(plan, epilogue, out, columns).attach(plan, out, 1, bias, slices=True)
    if geometry.is_pointwise and groups == 1:
        matrix = filters.view(filters.dims[2:], filters.strides[2:])
        multiply_into(plan, _as_matrix(plan, x), matrix, result, label)
        return result
    flops = 2 * taps * (x.size * columns if transposed else out.size * inputs)
    x = with_channels_last(plan, x) if x.dims[1] >= _FEW_CHANNELS else x  # once, for all variants
    for method in _methods(plan, x, out.dims, geometry, groups):
        if method is None:
            _convolve_directly(plan, x, filters, result, geometry, transposed, label=label, flops=flops)
            continue
        pads = tuple([2 - before if transposed else before for before, _ in geometry.pads])
        image, named = with_channels_last(plan, x), f"{label} (Winograd {method.forms.side})"
        run_winograd(plan, method, image, filters, pads, transposed, result, label=named, flops=flops)
    return result


def _convolve_directly(
    plan: Context, x: Buffer, filters: Buffer, result: FusedOutput, geometry: Geometry, transposed: bool, **more: Any
) -> None:
    (groups, taps, inputs, columns), out = filters.dims, result.buffer
    size = out.dims[2:]
    ones = (1,) * len(size)
    if transposed:
        x, run, phases = with_channels_last(plan, x), inputs, _transposed_phases(geometry)
        steps, out_steps, order = ones, geometry.strides, [tap for phase in phases for tap in phase.taps]
    else:
        x, geometry, run = _as_runs(plan, x, geometry, groups)
        phases, steps, out_steps, order = forward_phases(geometry), geometry.strides, ones, list(range(taps))
    tile = choose_tile(plan.isa, out.element, columns, run if run == inputs else 1, filters.is_constant)
    panels = pack(plan, filters, tile, order)
    rows = out.dims[0] * prod([ceil_div(length, step) for length, step in zip(size, out_steps)])
    most_taps = max([len(phase.taps) for phase in phases])
    product = Product(
        "Windows", tile, rows, run, columns, most_taps, len(size), groups, inner=[Loop(len(phases), phase=1)]
    )
    grid = grid_arguments(plan, x, steps, phases, out, out_steps, run * groups)
    run_product(plan, product, x, Right.packed(panels), result, **more, **grid)


@lowering("conv", epilogue=True)
def lower_conv(
    plan: Context,
    x: Buffer,
    weight: Buffer,
    bias: Buffer | None = None,
    *,
    groups: int,
    epilogue: Epilogue,
    **attrs: Any,
) -> FusedOutput | None:
    if _is_for_others(x, weight.dims, groups):
        return None
    (x, weight), geometry = with_fixed_channels(x, weight), fixed(Geometry(weight.dims[2:], **attrs))
    return _convolve(
        plan, x, filters_of(plan, weight, groups), bias, geometry.places(x.dims[2:]), geometry, False, epilogue
    )


@lowering("conv_transpose", epilogue=True)
def lower_conv_transpose(
    plan: Context,
    x: Buffer,
    weight: Buffer,
    bias: Buffer | None = None,
    *,
    size: Dims,
    groups: int,
    epilogue: Epilogue,
    **attrs: Any,
) -> FusedOutput | None:
    if _is_for_others(x, weight.dims, groups, size):
        return None
    (x, weight), geometry = with_fixed_channels(x, weight), fixed(Geometry(weight.dims[2:], **attrs))
    return _convolve(plan, x, swapped(filters_of(plan, weight, groups)), bias, size, geometry, True, epilogue)


@lowering("conv_weight_grad")
def lower_conv_weight_grad(plan: Context, x: Buffer, y: Buffer, *, groups: int, **attrs: Any) -> Buffer | None:
    (x, y), geometry = (with_fixed_channels(image)[0] for image in (x, y)), fixed(Geometry(**attrs))
    inputs, columns, taps = x.dims[1] // groups, y.dims[1] // groups, prod(geometry.window)
    dims = (y.dims[1], inputs, *geometry.window)
    if _is_for_others(x, dims, groups):
        return None
    label, out = geometry.describe("conv_weight_grad", x, y.dims[1]), plan.empty(dims, x.dtype)
    together = next((n for n in (16, 8, 4, 2) if groups % n == 0 and n * columns <= plan.isa.lanes), 1)
    if together > 1:  # narrow groups fill a vector as one, of whose gradient the diagonal is wanted
        wide = plan.lower("conv_weight_grad", x, y, groups=groups // together, **attrs)
        output, channel, *rest = wide.strides
        lengths = (groups // together, together, columns, *dims[1:])
        strides = (together * columns * output, columns * output + inputs * channel, output, channel, *rest)
        plan.copy(wide.view(lengths, strides), out.view(lengths, dense_strides(lengths)))
        return out
    x, y = (with_channels_last(plan, image) if image.dims[1] >= _FEW_CHANNELS else image for image in (x, y))
    for method in _methods(plan, x, y.dims, geometry, groups):
        if method is None:
            _weight_grad_directly(plan, x, y, out, geometry, groups, label)
            continue
        pads, named = tuple([before for before, _ in geometry.pads]), f"{label} (Winograd {method.forms.side})"
        images = with_channels_last(plan, x), with_channels_last(plan, y)
        turned = run_winograd_weight_grad(plan, method, *images, pads, label=named, flops=2 * y.size * inputs * taps)
        plan.copy(turned, filters_of(plan, out, groups).transposed((0, 2, 1, 3)))
    return out


def _weight_grad_directly(
    plan: Context, x: Buffer, y: Buffer, out: Buffer, geometry: Geometry, groups: int, label: str
) -> None:
    inputs, columns, taps = x.dims[1] // groups, y.dims[1] // groups, prod(geometry.window)
    pixels = _as_matrix(plan, y)
    if geometry.is_pointwise and groups == 1:
        multiply_into(plan, swapped(pixels), _as_matrix(plan, x), FusedOutput(out), label)
        return
    x, geometry, run = _as_runs(plan, x, geometry, groups)
    # Channels outside taps make the last copy a plain transposition, but a run of several taps has them inside.
    turned = plan.empty((groups, inputs, taps, columns), x.dtype, (0, 1, 2, 3) if run == inputs else (0, 2, 1, 3))
    run_transposed(
        plan,
        choose_tile(plan.isa, out.element, columns),
        x,
        pixels,
        FusedOutput(turned),
        run,
        prod(geometry.window),
        groups,
        x.ndim - 2,
        label=label,
        flops=2 * out.size * pixels.dims[0],
        left_step=x.size // pixels.dims[0],
        out_stride=turned.strides[1],
        out_tap_stride=turned.strides[2] * (run // inputs),
        **grid_arguments(plan, x, geometry.strides, forward_phases(geometry), y, (1,) * (x.ndim - 2), run),
    )
    plan.copy(turned, filters_of(plan, out, groups).transposed((0, 2, 1, 3)))
