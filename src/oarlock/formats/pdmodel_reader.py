"""Reads the `.pdmodel` programs of PaddlePaddle 1 and 2."""

from __future__ import annotations

from typing import Any

from google.protobuf.message import DecodeError

from oarlock.formats.pdmodel_control import structured
from oarlock.formats.pdmodel_schema import ATTRIBUTE_FIELDS, ProgramMessage
from oarlock.formats.program import MAX_NESTING, Operator, StoredBlock, StoredProgram, Variable, in_column_order
from oarlock.formats.tensor_records import DTYPE_OF_CODE, MAX_RANK

_TENSOR, _TENSOR_ARRAY = 7, 13
_NEWEST_RELEASE = (3, 3)


def read_pdmodel(data: bytes) -> StoredProgram:
    """Parse a `.pdmodel` program. Damage is a ValueError."""
    try:
        message = ProgramMessage.FromString(data)
    except (DecodeError, UnicodeDecodeError):
        raise ValueError("it is not a program, or is damaged or cut short") from None
    if not message.blocks:
        raise ValueError("it holds no program")
    release = divmod(message.version.number // 1000, 1000)  # 2006002 is 2.6.2
    if release > _NEWEST_RELEASE:
        written, newest = ("{}.{}".format(*each) for each in (release, _NEWEST_RELEASE))
        raise ValueError(f"it has the file version of PaddlePaddle {written}, and the newest known is {newest}")
    return _Reader(message.blocks, release).program()


def _text(value: str | bytes) -> str:
    """protobuf hands over bytes for a string that is not UTF-8."""
    return value if isinstance(value, str) else value.decode("utf-8", "replace")


def _scalar(message: Any) -> bool | int | float | complex:
    if message.tag not in (1, 2, 3, 4):
        raise ValueError(f"a number has the unknown type {message.tag}")
    return (message.bool, message.long, message.double, complex(message.pair.real, message.pair.imag))[message.tag - 1]


def _attribute(message: Any, field: str) -> Any:
    value = getattr(message, field)
    convert = _scalar if field.startswith("scalar") else _text if field.startswith(("string", "variable")) else None
    if field.endswith("s"):
        return [convert(item) for item in value] if convert else list(value)
    return convert(value) if convert else value


class _Reader:
    def __init__(self, blocks: Any, release: tuple[int, int]) -> None:
        self.blocks, self.release = blocks, release
        self.unread = set(range(1, len(blocks)))  # a block has one owner, so that none contains itself
        self.variables: dict[str, Variable] = {}
        self.arrays: list[list[str]] = [[] for _ in blocks]  # those that each block declares
        self.weights: set[str] = set()

    def program(self) -> StoredProgram:
        for index, block in enumerate(self.blocks):
            for variable in block.variables:
                self.declare(variable, index)
        operators = self.operators(0, depth=0)
        inputs, outputs = self.ends(operators, "feed", "inputs"), self.ends(operators, "fetch", "outputs")
        steps = [operator for operator in operators if operator.kind not in ("feed", "fetch")]
        body = StoredBlock(structured(steps, {*inputs, *self.weights}), inputs, outputs)
        return StoredProgram(body, self.variables, outputs, sorted(self.weights), legacy=True)

    def ends(self, operators: list[Operator], kind: str, what: str) -> list[str]:
        columns = []
        for operator in operators:
            if operator.kind == kind:
                keys = operator.writes() if kind == "feed" else operator.reads()
                column = operator.attrs.get("col")
                if len(keys) != 1 or keys[0] not in self.variables or not isinstance(column, int):
                    raise ValueError(f"one of its {what} is not a declared tensor")
                columns.append((column, keys[0]))
        return in_column_order(columns, what)

    def declare(self, message: Any, block: int) -> None:
        name, kind = _text(message.name), message.type.kind
        if kind not in (_TENSOR, _TENSOR_ARRAY) or name in self.variables:
            return
        element = (message.type.tensor if kind == _TENSOR else message.type.array).element
        if len(element.shape) > MAX_RANK:
            raise ValueError(f"{name!r} has {len(element.shape)} dimensions, and the limit is {MAX_RANK}")
        if element.dtype not in DTYPE_OF_CODE:
            if message.persistable:
                raise ValueError(f"{name!r} has the unknown element type {element.dtype}")
            return
        trainable = message.persistable and not message.stop_gradient
        self.variables[name] = Variable(name, DTYPE_OF_CODE[element.dtype], tuple(element.shape), trainable)
        if kind == _TENSOR_ARRAY:
            self.arrays[block].append(name)
        elif message.persistable:
            self.weights.add(name)

    def operators(self, index: int, depth: int) -> list[Operator]:
        if depth > MAX_NESTING:
            raise ValueError(f"its blocks are nested more than {MAX_NESTING} deep")
        # An array exists, empty, from the start of its block: nothing in the file creates it.
        created = [Operator("create_array", {}, {"Out": [key]}) for key in self.arrays[index]]
        return created + [self.operator(message, depth) for message in self.blocks[index].operators]

    def operator(self, message: Any, depth: int) -> Operator:
        inputs, outputs = (
            {_text(slot.name): [_text(key) for key in slot.keys] for slot in slots}
            for slots in (message.inputs, message.outputs)
        )
        operator = Operator(_text(message.kind), inputs, outputs)
        for attribute in message.attrs:
            name = _text(attribute.name)
            if name == "op_callstack":  # long, and never read
                continue
            if not 0 <= attribute.type < len(ATTRIBUTE_FIELDS):
                raise ValueError(f"the attribute {name!r} of {operator.kind!r} has the unknown type {attribute.type}")
            field = ATTRIBUTE_FIELDS[attribute.type]
            value = _attribute(attribute, field)
            if field == "block":
                if value not in self.unread:
                    raise ValueError(f"{operator.kind!r} refers to block {value}, which is missing or already in use")
                self.unread.remove(value)
                operator.blocks.append(StoredBlock(self.operators(value, depth + 1)))
            elif field.startswith("variable"):  # an attribute whose value is computed is one more input
                inputs[name] = value if isinstance(value, list) else [value]
            else:
                operator.attrs[name] = value
        if operator.kind in ("strided_slice", "set_value"):
            operator.attrs["minus_one_is_open"] = self.release < (3, 0)
        return operator
