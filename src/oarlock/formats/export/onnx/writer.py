"""The writer of ONNX's operators. It folds constants, and writes equal operators once."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Expr
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs, routed
from oarlock.core.tensor import Tensor, as_sequence, promise
from oarlock.formats.export import shared
from oarlock.formats.export.blocks import Block, Lack, Operator, Result
from oarlock.formats.export.writer import SIZE, Entry, Origin, Table, Writer
from oarlock.ops import evaluator

TABLE = Table(shared.TABLE)
COMPLEX_TABLE = Table({"copy": shared.same})  # for the calls that take or give complex numbers
_MAX_FOLDED_GROWTH = 1 << 18  # elements that a folded constant may have beyond those of its operands
_MAX_LITERAL = 1024  # elements; equal constants up to this size are stored once, and larger repeats are expanded

entry = TABLE.entry

# Runtimes compute few operators on these types.
RARE = {
    **dict.fromkeys([dtypes.bool_, dtypes.int8, dtypes.uint8, dtypes.int16, dtypes.uint16], dtypes.int32),
    dtypes.uint32: dtypes.int64,
    dtypes.bfloat16: dtypes.float32,
}


class Parts(NamedTuple):
    """Stands for the result of a complex tensor. No operator takes such numbers."""

    real: Tensor
    imag: Tensor


def widening(types: dict[dtypes.DType, dtypes.DType]) -> Callable[[Entry], Entry]:
    """Makes an entry see wider `types`. The results get their own types back."""

    def decorate(write: Entry) -> Entry:
        @functools.wraps(write)
        def wide(writer: OnnxWriter, out: Any, *inputs: Tensor, **attrs: Any) -> Any:
            specs = (out,) if isinstance(out, Spec) else out
            wider = tuple([Spec(spec.dims, types.get(spec.dtype, spec.dtype)) for spec in specs])
            operands = [ops.cast(x, types.get(x.dtype, x.dtype)) for x in inputs]
            results = write(writer, wider[0] if isinstance(out, Spec) else wider, *operands, **attrs)
            if results is None:
                return None
            own = tuple([ops.cast(x, spec.dtype) for x, spec in zip(as_sequence(results), specs)])
            return own[0] if isinstance(out, Spec) else own

        return wide

    return decorate


on_common_types = widening(RARE)
without_halves = widening(RARE | {dtypes.float16: dtypes.float32})


def unless_float64(write: Entry) -> Entry:
    """For an operator that runtimes lack in float64, or whose attributes are float32. The decomposition serves then."""
    wide = on_common_types(write)

    @functools.wraps(write)
    def narrow(writer: OnnxWriter, out: Any, x: Tensor, *others: Tensor, **attrs: Any) -> Any:
        return None if x.dtype is dtypes.float64 else wide(writer, out, x, *others, **attrs)

    return narrow


def _without_repeats(array: np.ndarray) -> np.ndarray:
    """What `array` is a broadcast of."""
    return array[(*[slice(None) if stride else slice(1) for stride in array.strides], ...)]


class OnnxWriter(Writer):
    table = TABLE

    def __init__(self, opset: int, signed_bytes: bool) -> None:
        super().__init__()
        self.opset, self.signed_bytes = opset, signed_bytes
        self.input_sizes: set[Dim] = set()
        self._named: set[Result] = set()
        self._weights: dict[Any, Result] = {}

    def input(self, spec: Spec) -> Tensor:
        self.input_sizes.update(spec.dims)
        self._named.add(result := Result(spec))
        return self.tensor(result)  # type: ignore[no-any-return]

    def output(self, x: Tensor) -> Result:
        """A result that is no input, weight or other output, and so may get the output's name."""
        if isinstance(x.ssa.result, Result) and x.ssa.result not in self._named:
            self._named.add(x.ssa.result)
            return x.ssa.result
        if x.dtype.is_complex:
            self.append("missing", [x], [x.spec], {}).lack = Lack("complex outputs", x.dtype.label)
        else:
            self.append("Identity", [x], [x.spec], {})
        return self.block.operators[-1].results[0]  # type: ignore[no-any-return]

    def written(self, primitive: Primitive, out: Any, inputs: Sequence[Tensor], attrs: Attrs) -> Any:
        specs = (out,) if isinstance(out, Spec) else out
        if (folded := self._folded(primitive, specs, inputs, attrs)) is not None:
            return folded[0] if isinstance(out, Spec) else folded
        table = COMPLEX_TABLE if any(x.dtype.is_complex for x in (*inputs, *specs)) else TABLE
        if primitive.name in table:
            return table[primitive.name](self, out, *inputs, **attrs)
        if primitive.name in TABLE and (primitive.decompose is None or primitive.interpreted):
            return self.lacking(f"{primitive.name} of complex numbers", inputs, out)
        return None

    def _folded(self, primitive: Primitive, specs: Sequence[Spec], inputs: Sequence[Tensor], attrs: Attrs) -> Any:
        arrays = [x.ssa.constant for x in inputs]
        if primitive.stateful or primitive.interpreted or not primitive.foldable or any(x is None for x in arrays):
            return None
        if next(sym.symbols_in((*attrs.values(), *[spec.dims for spec in specs])), None) is not None:
            return None
        growth = sum(spec.size for spec in specs) - sum(_without_repeats(array).size for array in arrays)
        if growth > _MAX_FOLDED_GROWTH and not primitive.repeats:
            return None
        try:
            with routed(None):
                results = evaluator.evaluate(primitive, arrays, attrs)
        except (ArithmeticError, IndexError, ValueError):
            return None  # bad data is an error only if the operator ever runs
        return tuple([promise(self, Origin(constant=array), spec) for array, spec in zip(results, specs)])

    def hold(self, size: Expr, x: Tensor, axis: int) -> None:
        """A computed size is read from the latest tensor that has it: a second reader keeps layers from fusing."""
        if size not in self.input_sizes or size not in self._holders:
            self._holders[size] = x, axis

    def operator(self, kind: str, operands: Sequence[Any], out: Any, /, since: int = 0, **attrs: Any) -> Any:
        """`since` is the first opset that has the operator in this form."""
        specs = (out,) if isinstance(out, Spec) else tuple(out)

        def make() -> tuple[Tensor, ...]:
            operator = self.append(kind, operands, specs, attrs)
            if since > self.opset:
                operator.lack = Lack(self.playing, self.playing, since)
            return tuple(map(self.tensor, operator.results))

        if kind == "missing" or kind.startswith("Random"):
            tensors = make()
        else:
            settings = [(key, tuple(value) if isinstance(value, list) else value) for key, value in attrs.items()]
            tensors = self.once((kind, *map(self.operand, operands), specs, *settings), make)
        return tensors[0] if isinstance(out, Spec) else tensors

    def append(self, kind: str, operands: Sequence[Any], specs: Collection[Spec], attrs: Attrs) -> Operator:
        parts = [x.ssa.result if x is not None and isinstance(x.ssa.result, Parts) else [x] for x in operands]
        read = [self.operand(x) for x in itertools.chain(*parts)]
        self.block.operators.append(Operator(kind, read, [Result(spec) for spec in specs], attrs))
        return self.block.operators[-1]

    def operand(self, x: Tensor | None) -> Result | None:
        if x is None or x.ssa.result is not None:
            return None if x is None else x.ssa.result
        array = x.ssa.constant
        if array.size > _MAX_LITERAL and (distinct := _without_repeats(array)).size < array.size:
            return self.operand(self.expanded(ops.constant(distinct), x.spec))
        key = (x.spec, array.tobytes()) if array.size <= _MAX_LITERAL else id(array)
        if key not in self._weights:
            self._weights[key] = Result(x.spec)
            self.stored[self._weights[key]] = array
        return self._weights[key]

    def close(self, outputs: Sequence[Tensor], specs: Sequence[Spec]) -> None:
        """Ends a branch or a loop's body, whose outputs are declared as `specs`."""
        own = [self.append("Identity", [x], [spec], {}).results[0] for x, spec in zip(outputs, specs, strict=True)]
        self.block.operators.append(Operator("yield", own, [], is_kept=True))

    def loop(
        self,
        rounds: Dim | None,
        start: Tensor | None,
        initial: Sequence[Tensor],
        specs: Sequence[Spec],
        step: Callable[..., Sequence[Tensor]],
    ) -> tuple[Tensor, ...]:
        """`step(number, *carried)` gives whether to go on, and the next values. `start` says whether to begin."""
        flag = Spec((), dtypes.bool_)
        block = Block(arguments=[Result(spec) for spec in (SIZE, flag, *specs)])
        with self.inside(block):
            number, _, *carried = map(self.tensor, block.arguments)
            self.close(step(number, *carried), [flag, *specs])
        operator = self.append("Loop", [None if rounds is None else self.size(rounds), start, *initial], specs, {})
        operator.blocks = [block]
        return tuple(map(self.tensor, operator.results))

    def repeated(self, rounds: Dim, step: Callable[..., Sequence[Tensor]], *initial: Tensor) -> tuple[Tensor, ...]:
        """The tensors after some rounds of `step(number, *tensors)`, which keeps their shapes."""
        always = ops.scalar(True, dtypes.bool_)
        return self.loop(rounds, always, initial, [x.spec for x in initial], lambda *given: [always, *step(*given)])

    def expanded(self, x: Tensor, out: Spec) -> Tensor:
        own = (*[None] * (out.ndim - x.ndim), *x.dims)
        wanted = [1 if new == old else new for old, new in zip(own, out.dims)]
        if x.dtype is dtypes.bfloat16:
            return ops.cast(self.expanded(ops.cast(x, dtypes.float32), Spec(out.dims, dtypes.float32)), x.dtype)
        return self.operator("Expand", [x, self.integers(wanted)], out)  # type: ignore[no-any-return]

    def filled(self, spec: Spec, value: float) -> Tensor:
        if sym.all_known(*spec.dims):
            return ops.constant(np.broadcast_to(np.array(value).astype(spec.dtype.numpy), spec.dims))
        if spec.dtype.is_complex:
            part = Spec(spec.dims, dtypes.real_part(spec.dtype))
            return self.paired(self.filled(part, value), self.filled(part, 0))
        return self.expanded(ops.scalar(value, spec.dtype), spec)

    def paired(self, real: Tensor, imag: Tensor) -> Tensor:
        """The complex tensor of two parts of one shape."""
        dtype = dtypes.complex64 if real.dtype is dtypes.float32 else dtypes.complex128
        return promise(self, Origin(Parts(real, imag)), Spec(real.dims, dtype))

    def integers(self, values: Sequence[Dim]) -> Tensor:
        if sym.all_known(*values):
            return ops.constant(np.array(values, np.int64))
        return ops.concat([ops.unsqueeze(self.size(value), 0) for value in values], 0)

    def measured(self, x: Tensor, axis: int) -> Tensor:
        shape = self.operator("Shape", [x], Spec((x.ndim,), dtypes.int64))
        return self.operator("Gather", [shape, self.size(axis)], SIZE)  # type: ignore[no-any-return]
