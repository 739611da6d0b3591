"""Sorting, searching, scans and selection along an axis.

Each is a few passes in which a thread reads the last pass's array and writes its own element of the next. So no
thread waits for another, and one long row fills the GPU as well as many short ones.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from oarlock.backends.cuda import source
from oarlock.backends.cuda.kernels import run_body
from oarlock.backends.cuda.source import C_TYPES, Body
from oarlock.core.arrays import READ_ONLY, DeviceArray
from oarlock.core.backend import Launcher
from oarlock.core.dtypes import DType
from oarlock.ir.graph import Node

if TYPE_CHECKING:
    from oarlock.backends.cuda.backend import CudaBackend

_FIRST_RUN = 32  # elements, which are sorted by counting
_RADIX = 16  # a pass of a scan multiplies by this the number of terms that each element has taken in
_INDEX = np.dtype(np.int64)
_STATES = {"u64": _INDEX, "double": _INDEX, "Pair": np.dtype("V16"), "Line": np.dtype("V16")}


def _body(types: Sequence[str], text: str, *words: str) -> Body:
    """In `text`, $0 is operand 0's element, and braces are C's."""
    text = text.replace("{", "{{").replace("}", "}}")
    for at in range(len(types)):
        text = text.replace(f"${at}", f"{{{at}}}")
    return Body(tuple(types), text, words)


def _key(element: str, dtype: DType) -> str:
    """A u64 in the order of the elements. NaN is the largest, and the zeros are equal."""
    if dtype.is_float:
        return f"ordered({source.widened(element, dtype)})"
    return f"((u64)(i64){element} ^ 1ULL << 63)" if dtype.kind == "i" else f"((u64){element})"


def _axis_last(x: DeviceArray, axis: int) -> DeviceArray:
    order = [*range(axis), *range(axis + 1, x.ndim), axis]
    return x.view(tuple([x.shape[at] for at in order]), tuple([x.strides[at] for at in order]))


def _places(gpu: CudaBackend, x: DeviceArray, axis: int = -1) -> DeviceArray:
    """Each element's index along an axis, which takes no memory."""
    strides = tuple([_INDEX.itemsize * (at == axis % x.ndim) for at in range(x.ndim)])
    return gpu.array(None, 0, x.shape, strides, _INDEX, READ_ONLY)


# A pair is a key and its place, so no two are equal.
_SORT_RUNS = _body(
    ["u64", "i64", "Pair"],
    f"""const i64 place = $1, start = place - place % {_FIRST_RUN};
const u64* const row = &$0 - place;
i64 to = start;
for (i64 j = start; j < start + {_FIRST_RUN} && j < length; ++j) to += row[j] < $0 || (row[j] == $0 && j < place);
(&$2)[to - place] = Pair{{$0, (u64)place}};""",
    "length",
)
# An element goes after its own run's earlier ones and the other run's lesser ones. Only `count` of a run are kept.
_MERGE_RUNS = _body(
    ["Pair", "i64", "Pair"],
    """const i64 place = $1, rank = place & (width - 1), other = (place - rank) ^ width;
if (rank < count) {
  const Pair own = $0;
  i64 low = 0, high = width < count ? width : count;
  if (high > length - other) high = length - other;
  while (low < high) {
    const i64 middle = (low + high) / 2;
    const Pair met = (&$0)[other + middle - place];
    if (met.low < own.low || (met.low == own.low && met.high < own.high)) low = middle + 1; else high = middle;
  }
  if (rank + low < count) (&$2)[(other & ~width) + rank + low - place] = own;
}""",
    *("length", "width", "count"),
)
_PLACES_OF_PAIRS = _body(["Pair", "i64"], "$1 = $0.high;")


def _top_indices(gpu: CudaBackend, node: Node) -> Launcher:
    axis, count, dtype = node.attrs["axis"], node.attrs["count"], node.inputs[0].spec.dtype
    make_keys = _body([C_TYPES[dtype.label], "u64"], f"$1 = {'~' * node.attrs['descending']}{_key('$0', dtype)};")

    def launch(x: DeviceArray) -> tuple[DeviceArray]:
        rows, out = _axis_last(x, axis), gpu.empty(node.outputs[0].spec.dims, _INDEX)
        keys, pairs = gpu.empty(rows.shape, _INDEX), gpu.empty(rows.shape, _STATES["Pair"])
        length, places, width = rows.shape[-1], _places(gpu, rows), _FIRST_RUN
        run_body(gpu, make_keys, [rows, keys])
        run_body(gpu, _SORT_RUNS, [keys, places, pairs], length)
        while width < length:
            runs, pairs = pairs, gpu.empty(rows.shape, pairs.dtype)
            run_body(gpu, _MERGE_RUNS, [runs, places, pairs], length, width, count)
            width *= 2
        run_body(gpu, _PLACES_OF_PAIRS, [pairs.view((*rows.shape[:-1], count), pairs.strides), _axis_last(out, axis)])
        return (out,)

    return launch


def _searchsorted(gpu: CudaBackend, node: Node) -> Launcher:
    dtype, sign = node.inputs[0].spec.dtype, "<=" if node.attrs["right"] else "<"
    text = f"""i64 low = 0, high = length;
while (low < high) {{
  const i64 middle = (low + high) / 2;
  if ({_key("(&$0)[middle * step]", dtype)} {sign} {_key("$1", dtype)}) low = middle + 1; else high = middle;
}}
$2 = low;"""
    body = _body([C_TYPES[dtype.label]] * 2 + ["i64"], text, "length", "step")

    def launch(rows: DeviceArray, values: DeviceArray) -> tuple[DeviceArray]:
        firsts = rows.view(values.shape, (*rows.strides[:-1], 0) if rows.ndim > 1 else (0,) * values.ndim)
        run_body(gpu, body, [firsts, values, out := gpu.empty(values.shape, _INDEX)], rows.shape[-1], rows.steps[-1])
        return (out,)

    return launch


class _Scan(NamedTuple):
    """C for a scan. `first` makes an element's state, and `joined` one from an earlier `a` and a later `b`."""

    state: str
    first: str
    joined: str
    result: str = "$0"


def _scanned(gpu: CudaBackend, scan: _Scan, states: DeviceArray, axis: int) -> DeviceArray:
    text = f"""{scan.state} b = $0;
for (i64 back = span; back < {_RADIX} * span && back <= $1; back += span) {{
  const {scan.state} a = (&$0)[-back * step];
  b = {scan.joined};
}}
$2 = b;"""
    body, places, span = _body([scan.state, "i64", scan.state], text, "span", "step"), _places(gpu, states, axis), 1
    while span < states.shape[axis]:
        earlier, states = states, gpu.empty(states.shape, states.dtype)
        run_body(gpu, body, [earlier, places, states], span, earlier.steps[axis])
        span *= _RADIX
    return states


def _scan_of(node: Node) -> _Scan:
    """Floats are carried in double precision, so that a long scan does not drift."""
    name, dtype = node.primitive.name, node.inputs[0].spec.dtype
    x, y = (source.widened(element, dtype) for element in ("$0", "$1"))
    if name == "running_extreme":
        key = f"{x} != {x} ? ~0ULL : {'~' * (not node.attrs['largest'])}{_key('$0', dtype)}"
        return _Scan("Pair", f"Pair{{{key}, (u64)$1}}", "a.low > b.low ? a : b", "$0.high")
    if name == "recurrence":
        return _Scan("Line", f"Line{{{x}, {y}}}", "Line{a.factor * b.factor, a.term * b.factor + b.term}", "$0.term")
    logarithm = "a == b ? a + 0.6931471805599453 : (a > b ? a : b) + log1p(exp(-fabs(a - b)))"
    joined = {"cumsum": "a + b", "cumprod": "a * b", "logcumsumexp": logarithm}[name]
    return _Scan("double" if dtype.is_float else "u64", x, joined)


def _scan(gpu: CudaBackend, node: Node) -> Launcher:
    axis, (dims, dtype), scan = node.attrs["axis"], node.outputs[0].spec, _scan_of(node)
    types = [*[C_TYPES[value.spec.dtype.label] for value in node.inputs], "i64", scan.state]
    start = _body(types, f"${len(types) - 1} = {scan.first};")
    finish = _body([scan.state, C_TYPES[dtype.label]], f"$1 = {source.narrowed(scan.result, dtype)};")

    def launch(*inputs: DeviceArray) -> tuple[DeviceArray]:
        states, out = gpu.empty(dims, _STATES[scan.state]), gpu.empty(dims, dtype.numpy)
        run_body(gpu, start, [*inputs, _places(gpu, states, axis), states])
        run_body(gpu, finish, [_scanned(gpu, scan, states, axis), out])
        return (out,)

    return launch


_COUNTING = _Scan("u64", "", "a + b")
_WRITE_COORDINATE = _body(
    ["i64", "i64", "i64", "i64"],
    "if ($0) (&$1)[($3 - 1) * rank] = $2 / stride % size;",
    *("rank", "stride", "size"),
)


def _nonzero(gpu: CudaBackend, node: Node) -> Launcher:
    """Only the count goes to the host."""
    dtype = node.inputs[0].spec.dtype
    mark = _body([C_TYPES[dtype.label], "i64"], f"$1 = {source.widened('$0', dtype)} != 0;")

    def launch(x: DeviceArray) -> tuple[DeviceArray]:
        run_body(gpu, mark, [x, marks := gpu.empty(x.shape, _INDEX)])
        marks = marks.view((x.size,), (_INDEX.itemsize,))
        counts = _scanned(gpu, _COUNTING, marks, 0)
        total = int(gpu.download(counts.view((), (), counts.nbytes - _INDEX.itemsize))) if x.size else 0
        out = gpu.empty((total, x.ndim), _INDEX)
        for axis in range(x.ndim if total else 0):
            operands = [marks, out.view(marks.shape, (0,), axis * _INDEX.itemsize), _places(gpu, marks), counts]
            run_body(gpu, _WRITE_COORDINATE, operands, x.ndim, math.prod(x.shape[axis + 1 :]), x.shape[axis])
        return (out,)

    return launch


KERNELS: dict[str, Callable[[CudaBackend, Node], Launcher]] = {
    "top_indices": _top_indices,
    "searchsorted": _searchsorted,
    "nonzero": _nonzero,
    **dict.fromkeys(("cumsum", "cumprod", "logcumsumexp", "recurrence", "running_extreme"), _scan),
}


def kernel(gpu: CudaBackend, node: Node) -> Launcher | None:
    has_types = all(value.spec.dtype.label in C_TYPES for value in node.inputs)
    return KERNELS[node.primitive.name](gpu, node) if has_types else None
