"""The attributes and the text of a `.json` program."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from oarlock.core.dtypes import DType
from oarlock.core.spec import Spec
from oarlock.formats.export import blocks
from oarlock.formats.export.blocks import Block, Operator
from oarlock.formats.pir_reader import DTYPE_OF_ELEMENT, VERSION

ELEMENT_OF_DTYPE = {dtype: element for element, dtype in DTYPE_OF_ELEMENT.items()}

Json = dict[str, Any]
ANY_PLACE: Json = {"#": "1.a_place", "D": [0, 0, ""]}


@dataclass(eq=False, slots=True)
class Result(blocks.Result):
    """A tensor, or a list of them, that an operator gives or a block takes."""

    has_gradient: bool = False


def _number(width: str, value: Any) -> Json:
    if isinstance(value, list | tuple):
        return {"#": "0.a_array", "D": [_number(width, item) for item in value]}
    if width.startswith("f") and not math.isfinite(value):
        return {"#": f"0.a_{width}", "VD": "NaN" if math.isnan(value) else "INF" if value > 0 else "-INF"}
    return {"#": f"0.a_{width}", "D": float(value) if width.startswith("f") else int(value)}


def i64(value: Any) -> Json:
    """An attribute, or a list of them, of 64 bits. Paddle needs each in its exact width; plain numbers get 32."""
    return _number("i64", value)


def f64(value: Any) -> Json:
    return _number("f64", value)


def int_array(values: Sequence[int]) -> Json:
    return {"#": "1.a_intarray", "D": list(values)}


def _attribute(value: Any) -> Json:
    if isinstance(value, dict):
        return value
    if isinstance(value, DType):
        return {"#": "1.a_dtype", "D": value.label}
    if isinstance(value, list | tuple):
        return {"#": "0.a_array", "D": [_attribute(item) for item in value]}
    if isinstance(value, bool | str):
        return {"#": "0.a_bool" if isinstance(value, bool) else "0.a_str", "D": value}
    return _number("f32" if isinstance(value, float) else "i32", value)


def _attributes(attrs: dict[str, Any]) -> list[Json]:
    return [{"N": name, "AT": _attribute(value)} for name, value in attrs.items()]


def declared_dims(spec: Spec) -> list[int]:
    return [size if isinstance(size, int) else -1 for size in spec.dims]


def _type(spec: Spec | list[Spec]) -> Json:
    if isinstance(spec, list):
        return {"#": "0.t_vec", "D": [_type(part) for part in spec]}
    return {"#": "0.t_dtensor", "D": [{"#": ELEMENT_OF_DTYPE[spec.dtype.numpy]}, declared_dims(spec), "NCHW", [], 0]}


class _Printer:
    """Numbers results upwards from 1 and arguments downwards from -1. An operand that is left out is 0."""

    def __init__(self) -> None:
        self.ids: dict[Result | None, int] = {None: 0}
        self.results = self.arguments = self.blocks = 0

    def region(self, block: Block) -> Json:
        number, self.blocks = self.blocks, self.blocks + 1
        for argument in block.arguments:
            self.arguments = self.ids[argument] = self.arguments - 1
        arguments = [{"#": self.ids[argument], "TT": _type(argument.type)} for argument in block.arguments]
        operators = [self.operator(operator) for operator in block.operators]
        return {"#": f"region_{number}", "blocks": [{"#": f"block_{number}", "args": arguments, "ops": operators}]}

    def operator(self, operator: Operator) -> Json:
        for result in operator.results:
            self.results = self.ids[result] = self.results + 1
        results = [{"%": self.ids[result], "TT": _type(result.type)} for result in operator.results]
        stops = [not result.has_gradient for result in operator.results]
        if operator.kind == "p":
            flags = [1, int(stops[0]), int(not stops[0])]
            return {"#": "p", "A": [0, 1, 1, operator.attrs["name"]], "O": results[0], "OA": flags}
        marks = {"persistable": [True]} if operator.kind == "1.fetch" else {}  # see `StoredProgram.sorts_keys`
        entry = {
            "#": operator.kind,
            "A": _attributes(operator.attrs),
            "I": [{"%": self.ids[operand]} for operand in operator.operands],
            "O": results,
            "OA": _attributes(marks | {"stop_gradient": stops} if stops else {}),
        }
        return entry | {"regions": [self.region(block) for block in operator.blocks]} if operator.blocks else entry


def text(body: Block) -> bytes:
    header = {"magic": "pir", "trainable": True, "version": VERSION}
    tree = {"base_code": header, "program": {"regions": [_Printer().region(body)]}}
    return json.dumps(tree, separators=(",", ":"), allow_nan=False).encode()
