"""Protobuf schemas from tables, so that no generated code ties the package to one version of the library."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool

_Field = descriptor_pb2.FieldDescriptorProto
_LABELS = {"": _Field.LABEL_OPTIONAL, "!": _Field.LABEL_REQUIRED, "*": _Field.LABEL_REPEATED}
_SPELLING = re.compile(r"(\w+):([\w.]+)([!*]?)(?:=(.+))?")


def _numbered(words: str, start: int) -> list[tuple[int, str]]:
    return [(number, word) for number, word in enumerate(words.split(), start) if word != "-"]


def described(package: str, messages: Mapping[str, str], enums: Mapping[str, str] = {}) -> Any:
    """The descriptor of a proto2 file, in a pool of its own.

    A message lists its fields from number 1, and an enum its names from 0; `-` skips a number. A field is `name:type`,
    followed by `*` if it repeats, `!` if it is required, or `=default`. A nested type is `Outer.Inner`.
    """
    file = descriptor_pb2.FileDescriptorProto(name=f"{package}.proto", package=package, syntax="proto2")
    made: dict[str, Any] = {}
    for path, fields in messages.items():
        outer, _, inner = path.rpartition(".")
        made[path] = (made[outer].nested_type if outer else file.message_type).add(name=inner)
        for number, spelling in _numbered(fields, 1):
            name, kind, label, default = _SPELLING.fullmatch(spelling).groups()  # type: ignore[union-attr]
            field = made[path].field.add(name=name, number=number, label=_LABELS[label], default_value=default)
            if kind in messages or kind in enums:
                field.type = _Field.TYPE_ENUM if kind in enums else _Field.TYPE_MESSAGE
                field.type_name = f".{package}.{kind}"
            else:
                field.type = getattr(_Field, f"TYPE_{kind.upper()}")
    for path, names in enums.items():
        outer, _, inner = path.rpartition(".")
        enum = (made[outer] if outer else file).enum_type.add(name=inner)
        for number, name in _numbered(names, 0):
            enum.value.add(name=name, number=number)
    return descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString())
