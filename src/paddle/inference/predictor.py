"""The predictor, and the handles through which it takes inputs and gives outputs."""

from __future__ import annotations

import importlib
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oarlock import system
from oarlock.backends.cpu import isa, threads
from oarlock.core import dtypes, memory
from oarlock.core.backend import Backend
from oarlock.core.state import grad_mode, outside_lazy_trace, routed
from oarlock.core.tensor import Tensor as EngineTensor
from oarlock.formats.frozen import FrozenModel
from oarlock.formats.model_files import ExportFiles
from oarlock.formats.program import Variable
from oarlock.formats.recorded_inputs import InputRecorder
from oarlock.formats.signature import checked_input, lengths_among
from oarlock.ops.transfer import row_major_copy, transfer
from oarlock.runtime.pausing import collector_paused
from paddle.base.places import backend_at
from paddle.inference.config import Config
from paddle.inference.exchange import Exchange
from paddle.inference.kinds import DataType


class NameNotFoundError(ValueError, RuntimeError):
    """A model has no input or output of that name. Paddle's users catch a RuntimeError."""


class Tensor:
    """One input or output of a predictor. It keeps its data from run to run."""

    def __init__(
        self, name: str, declared: Variable | None, is_input: bool, exchange: Exchange, threads: int | None
    ) -> None:
        self._name, self._declared, self._is_input, self._exchange = name, declared, is_input, exchange
        self._threads = threads
        self._announced: list[int] | None = None
        self._lengths: Tensor | None = None  # the input that `set_lod` sets

    @property
    def _data(self) -> EngineTensor | None:
        return (self._exchange.input if self._is_input else self._exchange.output)(self._name)

    def _hold(self, data: EngineTensor) -> None:
        if not self._is_input or self._declared is None:
            raise ValueError(f"{self._name!r} is an output, which only a run can set")
        checked_input(self._declared, data)
        self._exchange.set_input(self._name, data)
        self._announced = None

    def reshape(self, shape: Sequence[int], /) -> None:
        """Announce the next input's shape. That is optional, since `copy_from_cpu` takes the array's own."""
        self._announced = [operator.index(size) for size in shape] if self._is_input else None

    def copy_from_cpu(self, data: np.ndarray) -> None:
        """Set the input to a copy of `data`."""
        if not isinstance(data, np.ndarray):
            raise TypeError(f"the input {self._name!r} must be a NumPy array, not a {type(data).__name__}")
        try:
            dtype = dtypes.from_numpy(data.dtype.newbyteorder("="))
        except TypeError as error:
            raise TypeError(f"the input {self._name!r} can't be used: {error}") from None
        array = memory.empty(data.shape, dtype.numpy)  # from the pool: new memory for each image costs page faults
        np.copyto(array, data)
        self._hold(EngineTensor.wrap(array))

    def share_external_data(self, data: EngineTensor) -> None:
        """Set the input to a tensor, whose memory is read at each run and is not copied."""
        if not isinstance(data, EngineTensor):
            raise TypeError(f"the input {self._name!r} must be a paddle.Tensor, not a {type(data).__name__}")
        self._hold(data)

    def copy_to_cpu(self) -> np.ndarray:
        """Return a copy of the data."""
        if (data := self._data) is None:
            advice = "call copy_from_cpu first" if self._is_input else "call run first"
            raise RuntimeError(f"{self._name!r} holds no data yet; {advice}")
        with threads.limited(self._threads):
            return row_major_copy(data)

    def shape(self) -> list[int]:
        if self._announced is not None:
            return list(self._announced)
        return [0] if (data := self._data) is None else list(map(int, data.dims))

    def type(self) -> DataType:
        known = self._declared if (data := self._data) is None else data
        dtype = np.dtype(np.float32) if known is None else known.dtype
        return DataType[dtype.name.upper()]

    def lod(self) -> list[list[int]]:
        """The offsets of an input's sequences. Outputs have none."""
        lengths = None if self._lengths is None else self._lengths._data
        return [] if lengths is None else [[0, *np.cumsum(lengths.array()).tolist()]]

    def set_lod(self, lod: Sequence[Sequence[int]], /) -> None:
        """Set where an input's sequences start, and where the last one ends: `[[0, 2, 3]]` for two rows and one."""
        if self._lengths is not None:
            offsets = np.array(lod[-1] if len(lod) else (), np.int64)
            if offsets.ndim != 1 or not len(offsets) or offsets[0] or (np.diff(offsets) < 0).any():
                raise ValueError(f"the offsets of {self._name!r} must start at 0 and never fall, unlike {lod}")
            self._lengths.copy_from_cpu(np.diff(offsets))
        elif len(lod):
            raise NotImplementedError(f"the model takes no sequence levels (LoD) for {self._name!r}; pad the batch")


def _check_lengths(name: str, rows: Any, lengths: Any) -> None:
    if (total := lengths.array().sum()) != rows.dims[0]:
        raise ValueError(f"the sequences of {name!r} have {total} rows by its offsets, and its data has {rows.dims[0]}")


def _open_model(config: Config) -> FrozenModel:
    bfloat16 = (
        config._settings["onednn_bfloat16"] and config._settings["place"].is_cpu_place() and isa.offers_bfloat16()
    )
    if config._buffers is not None:
        return FrozenModel.from_memory(*config._buffers, bfloat16)
    if config.prog_file():
        return FrozenModel.from_files(ExportFiles(config.prog_file(), config.params_file()), bfloat16)
    if config.model_dir():
        return FrozenModel.from_files(ExportFiles.find(config.model_dir()), bfloat16)
    raise ValueError("the Config names no model; give it the paths of the program and the weights")


class Predictor:
    """Runs an exported model. Threads may share it, and run in parallel."""

    def __init__(self, config: Config, /) -> None:
        if not isinstance(config, Config):
            raise TypeError(f"a predictor needs a Config, not a {type(config).__name__}")
        count = config._settings["threads"]
        self._threads = min(count, system.usable_cores(logical=True)) if count else None
        with collector_paused():
            model, folder = (
                _open_model(config),
                config._settings["recording"] or os.environ.get("OARLOCK_RECORD_INPUTS"),
            )
        recorder = InputRecorder(folder, model.signature.name, model.program) if folder else None
        self._use(model, backend_at(config._settings["place"]), recorder)

    def _use(self, model: FrozenModel, device: Backend, recorder: InputRecorder | None) -> None:
        self._recorder = recorder
        self._hooks: tuple[list[Any], list[Any]] = [], []
        self._name, inputs, outputs = model.signature
        self._model, self._device, self._exchange = model, device, Exchange()
        shared = self._exchange, self._threads
        self._inputs = {variable.name: Tensor(variable.name, variable, True, *shared) for variable in inputs}
        self._outputs = {name: Tensor(name, variable, False, *shared) for name, variable in outputs}
        self._output_names = [name for name, _ in outputs]
        self._lengths = lengths_among(self._inputs)
        for name, source in self._lengths.items():
            self._inputs[source]._lengths = self._inputs[name]

    def clone(self) -> Predictor:
        """Return a predictor with inputs and outputs of its own, which shares the weights and the compiled model."""
        other = object.__new__(type(self))
        other._threads = self._threads
        other._use(self._model, self._device, self._recorder)
        return other

    def get_input_names(self) -> list[str]:
        return [name for name in self._inputs if name not in self._lengths]

    def get_output_names(self) -> list[str]:
        return list(self._output_names)

    def get_input_handle(self, name: str, /) -> Tensor:
        return self._handle(self._inputs, name, "input")

    def get_output_handle(self, name: str, /) -> Tensor:
        return self._handle(self._outputs, name, "output")

    def _handle(self, handles: dict[str, Tensor], name: str, what: str) -> Tensor:
        if name not in handles:
            raise NameNotFoundError(f"{self._name} has no {what} {name!r}; its {what}s are {list(handles)}")
        return handles[name]

    def run(self, inputs: Sequence[EngineTensor] | None = None) -> Any:
        """Run on what the input handles hold. Given a tensor for each input, run on those and return the outputs."""
        if inputs is not None:
            importlib.import_module("paddle.tensor")  # for the methods of the results
            if len(inputs) != len(self._inputs) or isinstance(inputs, EngineTensor | np.ndarray):
                raise ValueError(f"run needs a list with one tensor for each of the inputs {list(self._inputs)}")
            for handle, tensor in zip(self._inputs.values(), inputs):
                (handle.copy_from_cpu if isinstance(tensor, np.ndarray) else handle.share_external_data)(tensor)
        run, given = self._exchange.begin(self._inputs)
        if missing := [name for name, data in given.items() if data is None]:
            advice = "set_lod" if missing[0] in self._lengths else "copy_from_cpu"
            raise ValueError(f"the inputs {missing} of {self._name} have no data; call {advice} first")
        try:
            for name, source in self._lengths.items():
                _check_lengths(source, given[source], given[name])
            with outside_lazy_trace("a predictor ran"), routed(None), grad_mode(False), threads.request(self._threads):
                placed = [transfer(data, self._device) for data in given.values()]  # type: ignore[arg-type]
                outputs = self._run_watched(placed) if any(self._hooks) else self._model(placed)
            run.outputs.update(zip(self._output_names, outputs))
            if self._recorder:
                self._recorder.record({name: data.array() for name, data in given.items()})  # type: ignore[union-attr]
        finally:
            self._exchange.end(run)  # so that a run that fails leaves no stale result
        return None if inputs is None else outputs

    def _run_watched(self, inputs: list[EngineTensor]) -> list[EngineTensor]:
        from paddle.inference.hooks import run_watched  # the readers of operators are slow to import

        return run_watched(self._model.model, inputs, *self._hooks)

    def register_input_hook(self, hook: Callable[[str, str, EngineTensor], object], /) -> None:
        """Call `hook(operator, name, tensor)` for each operator's inputs. The model is then no longer compiled."""
        self._hooks[0].append(hook)

    def register_output_hook(self, hook: Callable[[str, str, EngineTensor], object], /) -> None:
        """Call `hook(operator, name, tensor)` for each operator's results. The model is then no longer compiled."""
        self._hooks[1].append(hook)

    def try_shrink_memory(self) -> None:
        """Let go of the plans and the memory kept for the input shapes seen so far."""
        self._model.forget_plans()

    def clear_intermediate_tensor(self) -> None:
        """Nothing is left to clear: a run keeps only its outputs."""


def create_predictor(config: Config, /) -> Predictor:
    """Open the model that `config` names.

    Args:
        config: A `Config` with the model's files.

    Returns:
        A `Predictor`. Its first run compiles the model for all sizes.

    >>> paddle.jit.save(paddle.nn.Linear(3, 2), "net/model", [paddle.static.InputSpec([None, 3])])
    >>> predictor = paddle.inference.create_predictor(paddle.inference.Config("net"))
    >>> predictor.run([paddle.ones([5, 3])])[0].shape
    paddle.Size([5, 2])
    """
    return Predictor(config)


class PredictorPool:
    """`size` predictors that share one model, for as many threads."""

    def __init__(self, config: Config, size: int = 1, /) -> None:
        if size < 1:
            raise ValueError(f"a pool needs at least one predictor, not {size}")
        first = Predictor(config)
        self._predictors = [first, *(first.clone() for _ in range(size - 1))]

    def retrieve(self, index: int, /) -> Predictor:
        if not 0 <= index < len(self._predictors):
            raise ValueError(f"the pool has {len(self._predictors)} predictors, and none at {index}")
        return self._predictors[index]

    retrive = retrieve  # as Paddle 2 spells it
