"""The writer of Paddle's operators, which also follows where gradients can flow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Expr
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs
from oarlock.core.tensor import Tensor, as_sequence
from oarlock.formats.export import blocks, shared
from oarlock.formats.export.blocks import Operator
from oarlock.formats.export.pir import syntax
from oarlock.formats.export.pir.syntax import ANY_PLACE, f64, i64, int_array
from oarlock.formats.export.writer import SIZE, Table, Writer, fill_of, fits_float64

_TABLE = Table(shared.TABLE)
_MAX_LITERAL = 64  # elements; a larger constant is stored with the weights

entry = _TABLE.entry


class PirWriter(Writer):
    table = _TABLE

    def written(self, primitive: Primitive, out: Any, inputs: Sequence[Tensor], attrs: Attrs) -> Any:
        results = super().written(primitive, out, inputs, attrs)
        if results is not None and not primitive.differentiable:
            for result in filter(None, [x.ssa.result for x in as_sequence(results)]):
                result.has_gradient = False
        return results

    def operator(self, kind: str, operands: Sequence[Any], out: Any, /, **attrs: Any) -> Any:
        """Appends one of Paddle's operators. A list, among the operands or in a tuple of results, is one value."""
        types = (out,) if isinstance(out, Spec) else out
        results = self.append(f"1.{kind}", [self.operand(each) for each in operands], types, attrs).results
        tensors = tuple(map(self.tensor, results))
        return tensors[0] if isinstance(out, Spec) else tensors

    def append(self, kind: str, operands: Sequence[Any], types: Sequence[Any], attrs: Attrs) -> Operator:
        flows = any(operand is not None and operand.has_gradient for operand in operands)
        results = [syntax.Result(each, flows and (isinstance(each, list) or each.dtype.is_inexact)) for each in types]
        self.block.operators.append(Operator(kind, operands, results, attrs))
        return self.block.operators[-1]

    def tensor(self, result: blocks.Result) -> Any:
        """The tensor, or the list of them, that stands for a result."""
        if isinstance(result.type, list):
            return list(map(self.tensor, self.append("0.split", [result], result.type, {}).results))
        return super().tensor(result)

    def operand(self, x: Tensor | list[Tensor] | None) -> syntax.Result | None:
        if x is None:
            return None
        if isinstance(x, list):
            return self.append("0.combine", [*map(self.operand, x)], [[part.spec for part in x]], {}).results[0]
        if x.ssa.result is not None:
            return x.ssa.result
        array = x.ssa.constant
        key = (x.spec, array.tobytes()) if array.size <= _MAX_LITERAL else x.ssa
        return self.once(key, lambda: self._literal(x))

    def _literal(self, x: Tensor) -> syntax.Result | None:
        array = x.ssa.constant
        if not array.size or fill_of(x) is not None:
            return self.operand(self.filled(x.spec, fill_of(x) if array.size else 0))
        if x.ndim == 1 and x.dtype is dtypes.int64 and array.size <= _MAX_LITERAL:
            return self.operand(self.integers(array.tolist()))
        if array.size <= _MAX_LITERAL and fits_float64(array) and x.dtype.itemsize >= 4:
            attrs: Attrs = {"shape": x.dims, "dtype": x.dtype, "values": f64(array.ravel().tolist())}
            return self.operand(
                self.operator("assign_value_", [self.filled(x.spec, 0)], x.spec, place=ANY_PLACE, **attrs)
            )
        result = syntax.Result(x.spec)
        self.stored[result] = array
        return result

    def filled(self, spec: Spec, value: float) -> Tensor:
        if sym.all_known(*spec.dims):
            shape = int_array(spec.dims)
            return self.operator("full", [], spec, shape=shape, value=f64(value), dtype=spec.dtype, place=ANY_PLACE)
        fill = self.filled(Spec((1,), spec.dtype), value)
        return self.operator("full_with_tensor", [fill, self.integers(spec.dims)], spec, dtype=spec.dtype)

    def integers(self, values: Sequence[Dim]) -> Tensor:
        spec = Spec((len(values),), dtypes.int64)
        if sym.all_known(*values):
            return self.operator("full_int_array", [], spec, value=i64(values), dtype=spec.dtype, place=ANY_PLACE)
        return self.once(tuple(values), lambda: self.operator("stack", [[*map(self.size, values)]], spec, axis=0))

    def number(self, value: Any, dtype: dtypes.DType = dtypes.int32) -> Tensor:
        """One number, as operators take an axis or a count."""
        if isinstance(value, Expr):
            return ops.cast(self.integers([value]), dtype)
        return self.filled(Spec((1,), dtype), value)

    def measured(self, x: Tensor, axis: int) -> Tensor:
        shape = self.once(("shape", x.ssa), lambda: self.operator("shape64", [x], Spec((x.ndim,), dtypes.int64)))
        operands = [shape, self.integers([axis]), self.integers([axis + 1])]
        return self.operator("slice", operands, SIZE, axes=i64([0]), infer_flags=i64([1]), decrease_axis=i64([0]))
