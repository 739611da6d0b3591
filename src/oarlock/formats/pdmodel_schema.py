"""The protobuf messages of a `.pdmodel`: the fields that running a program needs.

Nothing is required and enums are integers, so that the reader can name what is missing or unknown.
"""

from __future__ import annotations

from typing import Any

from google.protobuf import message_factory

from oarlock.formats.protobufs import described

_MESSAGES = {
    "Program": "blocks:Block* - - version:Version",
    "Version": "number:int64",
    "Block": "- - variables:Variable* operators:Operator*",
    "Variable": "name:string type:Type persistable:bool - - stop_gradient:bool",
    "Type": "kind:int32 - tensor:Holder array:Holder",
    "Holder": "element:Tensor",
    "Tensor": "dtype:int32 shape:int64*",
    "Operator": "inputs:Slot* outputs:Slot* kind:string attrs:Attribute*",
    "Slot": "name:string keys:string*",
    # Strings are bytes, since call stacks hold paths in the exporter's own encoding.
    "Attribute": """name:string type:int32 int:int32 float:float string:bytes ints:int32* floats:float* strings:bytes* -
        bool:bool bools:bool* block:int32 long:int64 blocks:int32* longs:int64* doubles:double* variable:string
        variables:string* double:double scalar:Scalar scalars:Scalar*""",
    "Scalar": "tag:int32 bool:bool long:int64 double:double pair:Pair",
    "Pair": "real:double imag:double",
}

# The field that holds an attribute's value, indexed by the attribute's type.
ATTRIBUTE_FIELDS = (
    *("int", "float", "string", "ints", "floats", "strings", "bool", "bools", "block", "long", "blocks", "longs"),
    *("doubles", "variable", "variables", "double", "scalar", "scalars"),
)

ProgramMessage: Any = message_factory.GetMessageClass(described("pdmodel", _MESSAGES).message_types_by_name["Program"])
