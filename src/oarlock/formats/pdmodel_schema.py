"""The protobuf messages of a `.pdmodel`: the fields that running a program needs, by their numbers in the files."""

from __future__ import annotations

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# name: (number, type), where a type ending in * repeats and one that starts with a capital is a message
_MESSAGES: dict[str, dict[str, tuple[int, str]]] = {
    "Program": {"blocks": (1, "Block*"), "version": (4, "Version")},
    "Version": {"number": (1, "int64")},
    "Block": {"variables": (3, "Variable*"), "operators": (4, "Operator*")},
    "Variable": {"name": (1, "string"), "type": (2, "Type"), "persistable": (3, "bool"), "stop_gradient": (6, "bool")},
    "Type": {"kind": (1, "int32"), "tensor": (3, "Holder"), "array": (4, "Holder")},
    "Holder": {"element": (1, "Tensor")},
    "Tensor": {"dtype": (1, "int32"), "shape": (2, "int64*")},
    "Operator": {"inputs": (1, "Slot*"), "outputs": (2, "Slot*"), "kind": (3, "string"), "attrs": (4, "Attribute*")},
    "Slot": {"name": (1, "string"), "keys": (2, "string*")},
    "Attribute": {
        "name": (1, "string"),
        "type": (2, "int32"),
        "int": (3, "int32"),
        "float": (4, "float"),
        "string": (5, "bytes"),  # call stacks hold paths in the exporter's own encoding
        "ints": (6, "int32*"),
        "floats": (7, "float*"),
        "strings": (8, "bytes*"),
        "bool": (10, "bool"),
        "bools": (11, "bool*"),
        "block": (12, "int32"),
        "long": (13, "int64"),
        "blocks": (14, "int32*"),
        "longs": (15, "int64*"),
        "doubles": (16, "double*"),
        "variable": (17, "string"),
        "variables": (18, "string*"),
        "double": (19, "double"),
        "scalar": (20, "Scalar"),
        "scalars": (21, "Scalar*"),
    },
    "Scalar": {
        "tag": (1, "int32"),
        "bool": (2, "bool"),
        "long": (3, "int64"),
        "double": (4, "double"),
        "pair": (5, "Pair"),
    },
    "Pair": {"real": (1, "double"), "imag": (2, "double")},
}

# The field that holds an attribute's value, indexed by the attribute's type.
ATTRIBUTE_FIELDS = (
    *("int", "float", "string", "ints", "floats", "strings", "bool", "bools", "block", "long", "blocks", "longs"),
    *("doubles", "variable", "variables", "double", "scalar", "scalars"),
)


def _program_class() -> Any:
    Field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="pdmodel.proto", package="pdmodel", syntax="proto2")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, (number, spelling) in fields.items():
            kind = spelling.rstrip("*")
            field = message.field.add(name=name, number=number)
            field.label = Field.LABEL_OPTIONAL if kind == spelling else Field.LABEL_REPEATED
            if kind in _MESSAGES:
                field.type, field.type_name = Field.TYPE_MESSAGE, f".pdmodel.{kind}"
            else:
                field.type = getattr(Field, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("pdmodel.Program"))


ProgramMessage = _program_class()
