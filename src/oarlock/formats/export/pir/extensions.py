"""A call of a C++ operator, as Paddle's files have it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.pir.syntax import f64, i64
from oarlock.formats.export.pir.writer import PirWriter
from oarlock.formats.pir_reader import CUSTOM_DIALECT
from oarlock.runtime.extensions.calls import Step, mapped
from oarlock.runtime.extensions.definitions import element_type, tensors_in

_WIDE = {"int64_t": i64, "double": f64}


def custom_operator(writer: PirWriter, out: Sequence[Spec], inputs: tuple[Tensor, ...], step: Step) -> Any:
    operator, given, specs = step.operator, step.given(inputs), step.made(out)
    for slot in operator.in_place.values():  # Paddle does write there
        given[slot] = mapped(lambda x: writer.operator("assign", [x], x.spec), given[slot])
    if None in specs.values():
        return writer.lacking(f"{operator.name} without an input that it writes in place", inputs, out)
    attrs = {
        name: _WIDE.get(element_type(operator.attributes[name]), lambda same: same)(value)
        for name, value in step.attributes.items()
    }
    kind = CUSTOM_DIALECT + operator.name + "_" * bool(operator.in_place)
    types = [specs[slot] for slot in operator.outputs]
    results = writer.append(kind, [*map(writer.operand, given.values())], types, attrs).results
    made = dict(zip(operator.outputs, map(writer.tensor, results)))
    return tuple(tensors_in({slot: made[slot] for slot in specs}))
