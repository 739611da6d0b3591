"""Reads the `.json` programs of PaddlePaddle 3. The versions differ in the widths of numbers, which JSON ignores."""

from __future__ import annotations

import json
from typing import Any, TypeVar

import ml_dtypes
import numpy as np

from oarlock.formats.program import MAX_NESTING, Operator, StoredBlock, StoredProgram, Variable, in_column_order
from oarlock.formats.tensor_records import MAX_RANK
from oarlock.runtime.extensions.definitions import LOADED

T = TypeVar("T")

VERSION = 4  # the newest
CUSTOM_DIALECT = "3."  # of users' C++ operators

DTYPE_OF_ELEMENT: dict[str, np.dtype] = {
    f"0.t_{name}": np.dtype(kind)
    for name, kind in {
        "bool": np.bool_,
        "i8": np.int8,
        "ui8": np.uint8,
        "i16": np.int16,
        "i32": np.int32,
        "i64": np.int64,
        "f16": np.float16,
        "bf16": ml_dtypes.bfloat16,
        "f32": np.float32,
        "f64": np.float64,
        "c64": np.complex64,
        "c128": np.complex128,
    }.items()
}
_NON_FINITE = {"INF": np.inf, "-INF": -np.inf, "NaN": np.nan}
_TENSOR_TYPES = ("0.t_dtensor", "1.t_dense_tensor_array")
_KIND_IN_FILE = {"0.split": "unpack", "0.combine": "pack", "0.slice": "slice_list"}  # apart from those on tensors
# A kind that ends in `_` writes its first result into its first operand. These differ from that rule.
_OVERWRITTEN_OPERAND = {
    "array_pop": "0",
    "assign_out_": "1",
    "batch_norm_": None,
    "fake_quantize_dequantize_moving_average_abs_max_": None,
    "fake_quantize_moving_average_abs_max_": None,
    "fake_quantize_range_abs_max_": None,
    "sync_batch_norm_": None,
    "rnn_": None,
    "share_data_": None,
}


def read_pir(data: bytes) -> StoredProgram:
    """Parse a `.json` program. Damage is a ValueError."""
    try:
        tree = json.loads(data)  # detects UTF-8, -16 and -32, with or without a BOM
    except RecursionError:
        raise ValueError(f"it is nested too deeply (the limit is {MAX_NESTING} blocks)") from None
    except ValueError as error:
        raise ValueError(f"it is not valid JSON, and may be cut short ({error})") from None
    header = tree.get("base_code") if isinstance(tree, dict) else None
    if not isinstance(header, dict) or header.get("magic") != "pir":
        raise ValueError("it is JSON, but not a program")
    if (version := _field(header, "version", int)) > VERSION:
        raise ValueError(f"it has the file version {version}, and the newest known is {VERSION}")
    return _Reader().program(_field(tree, "program", dict))


def _field(node: Any, key: str | int, kind: type[T]) -> T:
    try:
        value = node[key]
    except (KeyError, IndexError, TypeError):
        raise ValueError(f"an entry lacks its field {key!r}") from None
    if not isinstance(value, kind):
        raise ValueError(f"the field {key!r} holds a {type(value).__name__} in place of a {kind.__name__}")
    return value


def _attribute(node: Any, depth: int = 0) -> Any:
    kind = _field(node, "#", str)
    if "VD" in node:
        return _field(_NON_FINITE, _field(node, "VD", str), float)
    if kind == "0.a_array":
        if depth > MAX_NESTING:
            raise ValueError(f"an attribute is nested more than {MAX_NESTING} deep")
        return [_attribute(item, depth + 1) for item in _field(node, "D", list)]
    if kind == "1.a_scalar":  # the name of a dtype, then the number or its two parts
        parts = _field(node, "D", list)
        return complex(_field(parts, 1, float), _field(parts, 2, float)) if len(parts) > 2 else _field(parts, 1, object)
    return node.get("D")


class _Reader:
    def __init__(self) -> None:
        self.variables: dict[str, Variable] = {}
        self.inputs: list[str] = []
        self.sorts_keys = True
        self.outputs: list[tuple[int, tuple[str, str]]] = []
        self.weights: dict[str, str] = {}  # name to key
        self.aliases: dict[str, str] = {}  # the result of a write in place goes by the key of what it overwrote

    def program(self, node: dict) -> StoredProgram:
        (body,) = self.blocks(node, depth=0, count=1)
        outputs = in_column_order(self.outputs, "outputs")
        body.arguments, body.results = self.inputs, [key for _, key in outputs]
        weights = [self.weights[name] for name in sorted(self.weights)]
        return StoredProgram(body, self.variables, [name for name, _ in outputs], weights, False, self.sorts_keys)

    def blocks(self, node: dict, depth: int, count: int) -> list[StoredBlock]:
        if depth > MAX_NESTING:
            raise ValueError(f"its blocks are nested more than {MAX_NESTING} deep")
        regions = _field(node, "regions", list)
        if len(regions) != count:
            raise ValueError(f"an entry has {len(regions)} regions in place of {count}")
        return [self.block(_field(_field(region, "blocks", list), 0, dict), depth) for region in regions]

    def block(self, node: dict, depth: int) -> StoredBlock:
        block = StoredBlock([], [self.declare(argument, "#") for argument in _field(node, "args", list)])
        for entry in _field(node, "ops", list):
            if _field(entry, "#", str) == "p":
                block.operators += self.parameter(entry)
                continue
            operator = self.operator(entry, depth)
            if operator.kind == "yield":
                block.results = operator.reads()
            elif operator.kind in ("data", "feed") and depth == 0:
                key = _field(operator.writes(), 0, str)
                self.rename(key, _field(operator.attrs, "name", str))
                self.inputs.append(key)
            elif operator.kind == "fetch" and depth == 0:
                output = _field(operator.attrs, "name", str), _field(operator.reads(), 0, str)
                marks = _field(entry, "OA", list) if "OA" in entry else []
                self.sorts_keys = [_field(mark, "N", str) for mark in marks] != ["stop_gradient"]
                self.outputs.append((_field(operator.attrs, "col", int), output))
            else:
                block.operators.append(operator)
        return block

    def parameter(self, entry: dict) -> list[Operator]:
        key, name = self.declare(_field(entry, "O", dict), "%"), _field(_field(entry, "A", list), -1, str)
        flags = _field(entry, "OA", list) if "OA" in entry else [1, 0, 1]
        if name in self.weights:  # stored once, however often it is mentioned
            self.aliases[key] = self.weights[name]
            return []
        if not _field(flags, 0, int):  # scratch space, such as a recurrent layer's random state
            return [Operator("nothing", {}, {"0": [key]})]
        self.rename(key, name, trainable=not _field(flags, 1, int))
        self.weights[name] = key
        return []

    def operator(self, entry: dict, depth: int) -> Operator:
        kind = _KIND_IN_FILE.get(entry["#"]) or entry["#"].partition(".")[2] or entry["#"]
        numbers = [_field(operand, "%", int) for operand in _field(entry, "I", list)]
        operands = [[self.aliases.get(str(number), str(number))] if number else [] for number in numbers]
        results = [[self.declare(result, "%")] for result in _field(entry, "O", list)]
        attrs = {_field(item, "N", str): _attribute(_field(item, "AT", dict)) for item in _field(entry, "A", list)}
        if entry["#"].startswith(CUSTOM_DIALECT):
            return self.custom(kind, operands, results, attrs)
        blocks = []
        if kind in ("if", "while"):
            blocks = self.blocks(entry, depth + 1, count=2 if kind == "if" else 1)
            operands = [_field(operands, 0, list), [key for keys in operands[1:] for key in keys]]
        if kind in ("if", "while", "unpack"):
            results = [[self.declare(result, "%") for result in entry["O"] if result["%"]]]
        operator = Operator(kind.removesuffix("_"), _by_position(operands), _by_position(results), attrs, blocks)
        if slot := _OVERWRITTEN_OPERAND.get(kind, "0" if kind.endswith("_") else None):
            target = _field(_field(operator.inputs, slot, list), 0, str)
            self.aliases[_field(operator.writes(), 0, str)] = target
            operator.outputs["0"] = [target]
        return operator

    def custom(self, kind: str, operands: list[list[str]], results: list[list[str]], attrs: dict) -> Operator:
        """A C++ operator. Its definition says which operands it overwrites."""
        if (found := LOADED.get(kind) or LOADED.get(kind.removesuffix("_"))) is None:
            return Operator(f"{kind} (a C++ operator: import or load its library first)", {}, {})
        if (len(operands), len(results)) != (len(found.inputs), len(found.outputs)):
            raise ValueError(f"its {kind} has other inputs or outputs than the loaded C++ operator of that name")
        for output, source in found.in_place.items():
            at, target = found.outputs.index(output), operands[found.inputs.index(source)]
            self.aliases.update(zip(results[at], target))
            results[at] = target or results[at]
        return Operator("custom", _by_position(operands), _by_position(results), {"name": found.name, "given": attrs})

    def declare(self, node: Any, id_field: str) -> str:
        key = str(_field(node, id_field, int))
        declared = _field(node, "TT", dict)
        if declared.get("#") in _TENSOR_TYPES:
            element = _field(_field(_field(declared, "D", list), 0, dict), "#", str)
            shape = tuple(_field(declared["D"], 1, list))
            if len(shape) > MAX_RANK or any(type(size) is not int for size in shape):
                raise ValueError(f"value {key} has no valid shape (at most {MAX_RANK} whole numbers)")
            if element in DTYPE_OF_ELEMENT:
                self.variables[key] = Variable(key, DTYPE_OF_ELEMENT[element], shape)
        return key

    def rename(self, key: str, name: str, trainable: bool = False) -> None:
        if key not in self.variables:
            raise ValueError(f"{name!r} is not a tensor of a known dtype")
        declared = self.variables[key]
        self.variables[key] = Variable(name, declared.dtype, declared.shape, trainable)


def _by_position(slots: list[list[str]]) -> dict[str, list[str]]:
    return {str(position): keys for position, keys in enumerate(slots)}
