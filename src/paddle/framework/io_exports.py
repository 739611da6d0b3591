"""`paddle.load` of an exported model, which gives its weights."""

from __future__ import annotations

import os
from typing import Any

from oarlock.formats.checkpoint_arrays import as_stored, as_tensor
from oarlock.formats.checkpoint_reader import read_checkpoint
from oarlock.formats.model_files import Source, read_program, read_weight_folder, read_weights


def exported_weights(path: str, model_name: str | None, params_name: str | None, as_arrays: bool) -> dict[str, Any]:
    """The weights of the export with the prefix or in the folder `path`, under their layer's keys where it has them."""
    if model_name is None and (found := [path + end for end in (".json", ".pdmodel") if os.path.isfile(path + end)]):
        model, params = found[0], path + ".pdiparams"
    elif os.path.isdir(path):
        model, params = os.path.join(path, model_name or "__model__"), params_name and os.path.join(path, params_name)
        if not os.path.isfile(model):
            raise ValueError(f"can't load {path}: it is a folder, and has no model named {os.path.basename(model)}")
    else:
        raise ValueError(f"can't load {path}: there is no such file, nor an exported model with that prefix")
    if params and not os.path.isfile(params):
        raise ValueError(f"can't load {path}: its weights, {params}, are missing")
    program = read_program(Source.read(model))
    weights = read_weights(Source.read(params), program, model) if params else read_weight_folder(path, program, model)

    details = {}
    if params and os.path.isfile(params + ".info"):
        with open(params + ".info", "rb") as file:
            details = read_checkpoint(file, params + ".info")
    state = {}
    for key, array in weights.items():
        name = program.variables[key].name
        value: Any = as_stored(array)
        if not as_arrays:
            value = as_tensor(value)
            value.name = name
        state[details.get(name, {}).get("structured_name", name)] = value
    return state
