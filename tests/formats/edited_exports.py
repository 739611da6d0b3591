"""Recorded exports with one operator changed."""

import json

from formats import recorded_exports as recorded

from oarlock.formats.pdmodel_schema import ATTRIBUTE_FIELDS, ProgramMessage

_JSON_TYPES = {bool: "0.a_bool", int: "0.a_i32", float: "0.a_f32", str: "0.a_str"}
_FIELDS = {bool: "bool", int: "int", float: "float", str: "string", list: "ints"}


def with_attributes(name, kind, **attrs):
    """The program and the weights, with these attributes on each operator of that kind. None removes one."""
    program, weights = recorded.contents(name)
    given = {key: value for key, value in attrs.items() if value is not None}
    if name.endswith("v3"):
        tree = json.loads(program)
        chosen = [op for op in tree["program"]["regions"][0]["blocks"][0]["ops"] if op["#"] == f"1.{kind}"]
        for op in chosen:
            op["A"] = [item for item in op["A"] if item["N"] not in attrs]
            op["A"] += [{"N": key, "AT": {"#": _JSON_TYPES[type(x)], "D": x}} for key, x in given.items()]
        program = json.dumps(tree).encode()
    else:
        message = ProgramMessage.FromString(program)
        chosen = [op for op in message.blocks[0].operators if op.kind == kind]
        for op in chosen:
            for at in reversed([at for at, item in enumerate(op.attrs) if item.name in attrs]):
                del op.attrs[at]
            for key, value in given.items():
                field = _FIELDS[type(value)]
                value = value.encode() if isinstance(value, str) else value
                op.attrs.add(name=key, type=ATTRIBUTE_FIELDS.index(field), **{field: value})
        program = message.SerializeToString()
    assert chosen, f"{name} has no {kind}"
    return program, weights
