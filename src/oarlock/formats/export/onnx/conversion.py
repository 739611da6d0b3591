"""Converts a model that was read from Paddle's files."""

from __future__ import annotations

import os
from collections.abc import Mapping

from oarlock.formats.export.onnx import DEFAULT_OPSET, OnnxModel, Shape, export
from oarlock.formats.export.ports import Port
from oarlock.formats.model import Model
from oarlock.formats.model_files import ExportFiles


def convert(
    model: Model, opset: int = DEFAULT_OPSET, shapes: Mapping[str, Shape] | None = None, signed_bytes: bool = False
) -> OnnxModel:
    """`shapes` may change any size that the frozen `model` declares for an input, as a predictor's caller may."""
    freed = frozenset(
        (at, axis)
        for at, variable in enumerate(model.inputs)
        for axis, (declared, size) in enumerate(zip(variable.shape, (shapes or {}).get(variable.name, ())))
        if declared >= 0 and size not in (None, declared)
    )
    ports = [Port(variable.name) for variable in model.inputs]
    return export(model.graph(freed), ports, model.program.output_names, opset, shapes, signed_bytes)


def require_other_file(path: str, source: ExportFiles) -> None:
    own = [name for name in (source.program, source.weights) if os.path.isfile(name)]
    if os.path.exists(path) and any(os.path.samefile(path, name) for name in own):
        raise ValueError(f"{path} is one of the model's own files; name another for the ONNX model")
