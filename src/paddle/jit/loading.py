"""`paddle.jit.load`: an exported model as a layer."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

import paddle
from oarlock.eager.tensor import Tensor
from oarlock.formats.model import Model, supported_program
from oarlock.formats.model_files import ExportFiles, Source
from oarlock.formats.program import Program, Variable
from paddle.base.parameters import EagerParamBase
from paddle.nn.layer.layers import Layer
from paddle.utils import unique_name

__all__ = ["TranslatedLayer", "load"]


class TranslatedLayer(Layer):
    """A model that `load` has read. Its weights are parameters, `param_0` and so on, so it can be fine-tuned.

    It computes what was exported: `train` does not turn dropout on, or make batch norm use the batch's statistics.
    """

    def __init__(self, programs: tuple[str, Program], persistable_vars: dict[str, np.ndarray]) -> None:
        """Takes a program with the name of its file, and its weights by key."""
        super().__init__()
        self._source = programs
        self._keys = list(persistable_vars)
        for at, (key, array) in enumerate(persistable_vars.items()):
            declared = programs[1].variables[key]
            data, name = Tensor.wrap(array), unique_name.generate(declared.name)
            trainable = declared.trainable and data.dtype.is_inexact
            self.add_parameter(f"param_{at}", EagerParamBase(data, name=name, trainable=trainable))
        self._model: Model | None = None
        self._current_model()
        self.eval()

    def _current_model(self) -> Model:
        """Built again if a parameter has been replaced, or has changed its dtype."""
        weights = {key: self._parameters[f"param_{at}"] for at, key in enumerate(self._keys)}
        if self._model is None or not self._model.holds(weights):
            self._model = Model(*self._source, weights, frozen=False)
        return self._model

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_model": None}

    def forward(self, *inputs: Any) -> Tensor | list[Tensor]:
        """Take the model's inputs in order, where a list or a dict stands for its values, and return its outputs."""
        tensors = [x if isinstance(x, Tensor) else paddle.to_tensor(x) for x in _leaves(inputs)]
        outputs = self._current_model()(tensors)
        return outputs[0] if len(outputs) == 1 else outputs

    def _input_spec(self) -> list[Any]:
        return [_as_spec(variable, variable.name) for variable in self._source[1].inputs]

    def _output_spec(self) -> list[Any]:
        program = self._source[1]
        return [_as_spec(program.variables[key], f"output_{at}") for at, key in enumerate(program.body.results)]


def _as_spec(variable: Variable, name: str) -> Any:
    return paddle.static.InputSpec(variable.shape, variable.dtype.name, name)


def _leaves(nest: Any) -> list[Any]:
    if isinstance(nest, dict):
        return _leaves(list(nest.values()))
    return [leaf for part in nest for leaf in _leaves(part)] if isinstance(nest, list | tuple) else [nest]


def load(path: str | os.PathLike[str], **configs: Any) -> TranslatedLayer:
    """Read an exported model of either format. `path` is its files' path without the suffix, or their folder.

    With a folder, `model_filename` and `params_filename` may name the two files in it.
    """
    path = os.fspath(path)
    program_name, weights_name = configs.pop("model_filename", None), configs.pop("params_filename", None)
    if configs:
        raise ValueError(f"jit.load takes model_filename and params_filename, and not {', '.join(configs)}")
    if program_name or weights_name:
        files = ExportFiles(os.path.join(path, program_name or "__model__"), os.path.join(path, weights_name or ""))
    else:
        files = ExportFiles.find(path)
    program = supported_program(Source.read(files.program))
    return TranslatedLayer((files.program, program), files.read_weights(program))
