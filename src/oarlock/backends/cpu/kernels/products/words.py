"""Lowers products and convolutions of bytes or bfloat16, which the usual tiles read as 32-bit words."""

from __future__ import annotations

from math import prod
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.dots import left_offset
from oarlock.backends.cpu.codegen.narrow import bf16
from oarlock.backends.cpu.codegen.values import f32
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.products.byte_layout import WORD, Runs, longest_burst
from oarlock.backends.cpu.kernels.products.byte_tiles import choose_byte_tile, has_bursts
from oarlock.backends.cpu.kernels.products.convolution import (
    Geometry,
    forward_phases,
    grid_arguments,
    with_fixed_channels,
)
from oarlock.backends.cpu.kernels.products.gemm import Product, Right, run_product
from oarlock.backends.cpu.kernels.products.matmul import swapped
from oarlock.backends.cpu.kernels.products.packing import pack
from oarlock.backends.cpu.kernels.products.tiles import Tile, choose_tile
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core import dtypes
from oarlock.core.strides import channels_last, dense_strides
from oarlock.core.symbolic.integers import fixed


def _panels(plan: Context, weight: Buffer, groups: int, runs: Runs, tile: Tile) -> Right:
    """From a weight of (outputs, inputs, *window)."""

    def build(plan: Context, weight: Buffer) -> Buffer:
        outputs, length = weight.dims[0], runs.words * WORD // weight.dtype.itemsize
        terms = plan.empty((outputs, runs.taps, length), weight.dtype)
        if length > runs.pixels * runs.channels:
            plan.fill(terms)
        source = weight.transposed(channels_last(weight.ndim))
        lead = source.dims[: -2 if runs.pixels > 1 else -1]
        inner = (runs.channels, 1) if runs.pixels > 1 else (1,)
        plan.copy(source, terms.view(source.dims, (*[length * step for step in dense_strides(lead)], *inner)))
        columns, row = outputs // groups, runs.taps * runs.words
        words = terms._replace(dtype=np.dtype(np.float32)).view((groups, 1, row, columns), (columns * row, 0, 1, row))
        return pack(plan, words, tile._replace(element=f32))

    panels = plan.derived(("words", tile.columns, groups, runs), [weight], build)
    return Right(panels, panels.strides[-3], panels.strides[-2] * tile.stride)


def _multiply_rows(
    plan: Context, x: Buffer, weight: Buffer, runs: Runs, tile: Tile, result: FusedOutput, label: str
) -> None:
    """`x` is dense rows of `runs.words`."""
    columns = weight.dims[0]
    rows = result.buffer.size // columns
    run_product(
        plan,
        Product("Matrix", tile, rows, runs.words, columns),
        x,
        _panels(plan, weight, 1, runs, tile),
        result,
        label=label,
        flops=2 * rows * weight.size,
        row_stride=runs.words,
        depth_stride=tile.stride,
        out_stride=columns,
    )


def _convolve(
    plan: Context,
    x: Buffer,
    weight: Buffer,
    runs: Runs,
    tile: Tile,
    result: FusedOutput,
    geometry: Geometry,
    groups: int,
    label: str,
    **padding: Buffer,
) -> None:
    """`x` is dense, with channels last and a run of words for each group."""
    if geometry.is_pointwise and groups == runs.pixels == 1:
        _multiply_rows(plan, x, weight, runs, tile, result, label)
        return
    out, rank, phases = result.buffer, x.ndim - 2, forward_phases(geometry)
    product = Product(
        "Windows", tile, out.size // out.dims[1], runs.words, out.dims[1] // groups, runs.taps, rank, groups
    )
    grid = grid_arguments(plan, x, geometry.strides, phases, out, (1,) * rank, runs.words * groups) | padding
    flops = 2 * out.size * prod(weight.dims[1:])
    run_product(plan, product, x, _panels(plan, weight, groups, runs, tile), result, label=label, flops=flops, **grid)


def _image_for(plan: Context, x: Buffer, weight: Buffer, geometry: Geometry, dtype: type) -> Buffer:
    return plan.empty((x.dims[0], weight.dims[0], *geometry.places(x.dims[2:])), dtype, channels_last(x.ndim))


# Bytes


def _content(constant: Buffer) -> np.ndarray:
    return constant.within(constant.block.content())


def _tile_and_correction(
    plan: Context, weight: Buffer, zero: Buffer, groups: int, runs: Runs
) -> tuple[Tile, Buffer | None]:
    """The kernel multiplies the bytes as they are. The correction takes their zero out of each output's sums."""
    levels, columns = _content(weight), weight.dims[0] // groups
    tile = choose_byte_tile(plan.isa, columns, longest_burst(levels, runs) if has_bursts(plan.isa) else 0)
    offsets = left_offset(plan.isa) - _content(zero).astype(np.int32).reshape(groups, -1)
    if not offsets.any():
        return tile, None
    filters = levels.reshape(groups, columns, runs.channels, -1)
    return tile, plan.constant(np.einsum("gcit,gi->gc", filters, offsets, dtype=np.int32).ravel())


def _in_runs(plan: Context, x: Buffer, axis: int, groups: int, runs: Runs) -> Buffer:
    """`x` dense, with `axis` innermost and each group filled to whole words. What fills it meets weights of zero."""
    order = (*range(axis), *range(axis + 1, x.ndim), axis)
    if not runs.spare:
        return plan.arrange(x, order)
    length = runs.words * WORD

    def by_group(buffer: Buffer, apart: int) -> Buffer:
        rest, step = buffer.transposed(order), buffer.strides[axis]
        return rest.view((*rest.dims[:-1], groups, runs.channels), (*rest.strides[:-1], apart * step, step))

    padded = plan.empty((*x.dims[:axis], groups * length, *x.dims[axis + 1 :]), x.dtype, order)
    plan.copy(by_group(x, runs.channels), by_group(padded, length), "pad")
    return padded


def _in_rows(plan: Context, x: Buffer, zero: Buffer, pads: tuple[int, int], runs: Runs) -> Buffer:
    """The image with its last axis padded, and with room for the last run's spare bytes."""
    (before, after), width = pads, x.dims[-1]
    room = before + width + after + -(-runs.spare // runs.channels)
    padded = plan.empty((*x.dims[:-1], room), x.dtype, channels_last(x.ndim))
    pixel = zero.view((runs.channels, *[1] * (x.ndim - 2)), (*zero.strides, *[0] * (x.ndim - 2)))
    for source, start, count in ((pixel, 0, before), (pixel, before + width, after)):
        if count:
            plan.copy(source, padded.sliced(-1, start, count), "pad")
    plan.copy(x, padded.sliced(-1, before, width), "pad")
    return padded


@lowering("integer_matmul", epilogue=True)
def lower_integer_matmul(
    plan: Context, x: Buffer, weight: Buffer, zero: Buffer, *, epilogue: Epilogue
) -> FusedOutput | None:
    if not (weight.is_constant and zero.is_constant and x.size and weight.size):
        return None
    weight = swapped(fixed(weight))
    runs, out = Runs.of(weight.dims), plan.empty((*x.dims[:-1], weight.dims[0]), np.int32)
    tile, correction = _tile_and_correction(plan, weight, fixed(zero), 1, runs)
    result = epilogue.attach(plan, out, -1, correction, converts=True)
    label = f"int8 matmul {out.size // weight.dims[0]}x{runs.channels}x{weight.dims[0]}"
    _multiply_rows(plan, _in_runs(plan, x, x.ndim - 1, 1, runs), weight, runs, tile, result, label)
    return result


@lowering("integer_conv", epilogue=True)
def lower_integer_conv(
    plan: Context, x: Buffer, weight: Buffer, zero: Buffer, *, groups: int, epilogue: Epilogue, **attrs: Any
) -> FusedOutput | None:
    if not (weight.is_constant and zero.is_constant and x.size and weight.size):
        return None
    (x, weight, zero), geometry = with_fixed_channels(x, weight, zero), fixed(Geometry(weight.dims[2:], **attrs))
    runs, label = Runs.of(weight.dims, groups, geometry.dilations), geometry.describe("int8 conv", x, weight.dims[0])
    tile, correction = _tile_and_correction(plan, weight, zero, groups, runs)
    result = epilogue.attach(
        plan, _image_for(plan, x, weight, geometry, np.int32), 1, correction, slices=True, converts=True
    )
    if runs.pixels > 1:
        x = _in_rows(plan, x, zero, geometry.pads[-1], runs)
        geometry = geometry._replace(window=(*geometry.window[:-1], 1), pads=(*geometry.pads[:-1], (0, 0)))
    else:
        x = _in_runs(plan, x, 1, groups, runs)
    padding = np.pad(np.tile(_content(zero).reshape(groups, -1), runs.pixels), ((0, 0), (0, runs.spare)))
    _convolve(plan, x, weight, runs, tile, result, geometry, groups, label, zeros=plan.constant(padding))
    return result


# bfloat16


def _pairs_of(plan: Context, weight: Buffer, groups: int) -> tuple[Runs, Tile]:
    runs = Runs(prod(weight.dims[2:]), 1, weight.dims[1], weight.dims[1] // 2)
    return runs, choose_tile(plan.isa, f32, weight.dims[0] // groups)._replace(operand=bf16)


@lowering("narrow_product", epilogue=True, first=True)
def lower_narrow_product(
    plan: Context, x: Buffer, y: Buffer, bias: Buffer | None = None, *, epilogue: Epilogue
) -> FusedOutput | None:
    """For constant weights, which are packed once."""
    if not (y.is_constant and y.ndim == 2 and x.dtype == dtypes.bfloat16.numpy and x.size and y.size) or y.dims[0] % 2:
        return None
    weight = swapped(fixed(y))
    result = epilogue.attach(plan, plan.empty((*x.dims[:-1], weight.dims[0])), -1, bias, converts=True)
    label = f"bfloat16 matmul {x.size // weight.dims[1]}x{weight.dims[1]}x{weight.dims[0]}"
    _multiply_rows(plan, plan.arrange(x), weight, *_pairs_of(plan, weight, 1), result, label)
    return result


@lowering("narrow_conv", epilogue=True)
def lower_narrow_conv(
    plan: Context,
    x: Buffer,
    weight: Buffer,
    bias: Buffer | None = None,
    *,
    groups: int,
    epilogue: Epilogue,
    **attrs: Any,
) -> FusedOutput | None:
    if not (x.size and weight.size):
        return None
    (x, weight), geometry = with_fixed_channels(x, weight), fixed(Geometry(weight.dims[2:], **attrs))
    result = epilogue.attach(plan, _image_for(plan, x, weight, geometry, np.float32), 1, bias, converts=True)
    image, label = plan.arrange(x, channels_last(x.ndim)), geometry.describe("bfloat16 conv", x, weight.dims[0])
    _convolve(plan, image, weight, *_pairs_of(plan, weight, groups), result, geometry, groups, label)
    return result
