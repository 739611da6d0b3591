"""`paddle.load` of an exported model, which gives its weights."""

from __future__ import annotations

import os
from typing import Any

from oarlock.formats.checkpoint_arrays import as_stored, as_tensor
from oarlock.formats.checkpoint_reader import read_checkpoint
from oarlock.formats.model_files import ExportFiles, MissingModelError, Source, read_program


def exported_weights(path: str, model_name: str | None, params_name: str | None, as_arrays: bool) -> dict[str, Any]:
    """The weights of the export with the prefix or in the folder `path`, under their layer's keys where it has them."""
    if not os.path.isdir(path) and not os.path.exists(path + ".pdiparams"):
        raise MissingModelError(f"can't load {path}: there is no such file, nor an exported model with that prefix")
    if model_name is None and params_name is None:
        files = ExportFiles.find(path)
    else:
        files = ExportFiles(os.path.join(path, model_name or "__model__"), os.path.join(path, params_name or ""))
    program = read_program(Source.read(files.program))
    weights = files.read_weights(program)

    details = {}
    if os.path.isfile(info := files.weights + ".info"):
        with open(info, "rb") as file:
            details = read_checkpoint(file, info)
    state = {}
    for key, array in weights.items():
        name = program.variables[key].name
        value: Any = as_stored(array)
        if not as_arrays:
            value = as_tensor(value)
            value.name = name
        state[details.get(name, {}).get("structured_name", name)] = value
    return state
