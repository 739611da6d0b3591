"""`paddle.jit.load`: an exported model as a layer."""

from __future__ import annotations

import functools
import os
from typing import Any

import numpy as np

import paddle
from oarlock.capture import trees
from oarlock.core.tensor import Tensor
from oarlock.formats.model import Model, supported_program
from oarlock.formats.model_files import ExportFiles, Source
from oarlock.formats.program import StoredProgram, Variable
from paddle.base.parameters import EagerParamBase
from paddle.nn.layer.layers import Layer
from paddle.utils import unique_name

__all__ = ["TranslatedLayer", "load"]

_Stored = tuple[str, StoredProgram]


class TranslatedLayer(Layer):
    """A model that `load` has read. Its weights are parameters, `param_0` and so on, so it can be fine-tuned.

    `train` turns on the dropout of a `.pdmodel`, and its batch norms that were not exported with fixed statistics.
    A `.json` computes what was exported in either mode, as it does in Paddle.
    """

    def __init__(self, programs: dict[str, _Stored], persistable_vars: dict[str, dict[str, np.ndarray]]) -> None:
        """Takes, for each method, a program with the name of its file, and its weights by key."""
        super().__init__()
        self._sources = programs
        self._slots: dict[str, dict[str, str]] = {}  # for each method, the parameter behind each key
        known: dict[str, str] = {}
        for method, (_, program) in programs.items():
            self._slots[method] = {
                key: self._slot(program.variables[key], array, known) for key, array in persistable_vars[method].items()
            }
            if method != "forward":
                setattr(self, method, functools.partial(TranslatedLayer._call, self, method))
        self._models: dict[tuple[str, bool], Model] = {}  # by method, and whether it is the form for training
        self.eval()
        for method in programs:
            self._current_model(method)

    def _slot(self, declared: Variable, array: np.ndarray, known: dict[str, str]) -> str:
        """Methods share the weights that agree in name and in value."""
        slot = known.get(declared.name)
        if slot is None or not np.array_equal(self._parameters[slot].array(), array):
            slot = known[declared.name] = f"param_{len(self._parameters)}"
            data, name = Tensor.wrap(array), unique_name.generate(declared.name)
            trainable = declared.trainable and data.dtype.is_inexact
            self.add_parameter(slot, EagerParamBase(data, name=name, trainable=trainable))
        return slot

    def _current_model(self, method: str) -> Model:
        """Built again if a parameter has been replaced, or has changed its dtype."""
        weights = {key: self._parameters[slot] for key, slot in self._slots[method].items()}
        name, program = self._sources[method]
        training = self.training and program.legacy
        model = self._models.get((method, training))
        if model is None or not model.holds(weights):
            model = self._models[method, training] = Model(name, program, weights, frozen=False, training=training)
        return model

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_models": {}}

    def _call(self, method: str, *inputs: Any) -> Tensor | list[Tensor]:
        leaves = trees.leaves_by_key if self._sources[method][1].sorts_keys else trees.leaves
        tensors = [x if isinstance(x, Tensor) else paddle.to_tensor(x) for x in leaves(inputs)]
        outputs = self._current_model(method)(tensors)
        return outputs[0] if len(outputs) == 1 else outputs

    def forward(self, *inputs: Any) -> Tensor | list[Tensor]:
        """Take the model's inputs in order (a dict's by sorted key), and return its outputs."""
        return self._call("forward", *inputs)

    def _input_spec(self) -> list[Any]:
        return [_as_spec(variable, variable.name) for variable in self._sources["forward"][1].inputs]

    def _output_spec(self) -> list[Any]:
        program = self._sources["forward"][1]
        return [_as_spec(program.variables[key], f"output_{at}") for at, key in enumerate(program.body.results)]


def _as_spec(variable: Variable, name: str) -> Any:
    return paddle.static.InputSpec(variable.shape, variable.dtype.name, name)


def load(path: str | os.PathLike[str], **configs: Any) -> TranslatedLayer:
    """Read an exported model of either format. `path` is its files' path without the suffix, or their folder.

    With a folder, `model_filename` and `params_filename` may name the two files in it.

    Returns:
        A layer, in the mode for evaluation, whose weights can be trained.

    >>> paddle.jit.save(paddle.nn.Linear(3, 2), "model", [paddle.static.InputSpec([None, 3])])
    >>> len(paddle.jit.load("model").parameters())
    2
    """
    path = os.fspath(path)
    program_name, weights_name = configs.pop("model_filename", None), configs.pop("params_filename", None)
    if configs:
        raise ValueError(f"jit.load takes model_filename and params_filename, and not {', '.join(configs)}")
    main = ExportFiles.named(path, program_name, weights_name)
    methods = {name: files for name, files in main.methods().items() if not hasattr(Layer, name)}
    programs, weights = {}, {}
    for name, files in {"forward": main, **methods}.items():
        program = supported_program(Source.read(files.program))
        programs[name], weights[name] = (files.program, program), files.read_weights(program)
    return TranslatedLayer(programs, weights)
