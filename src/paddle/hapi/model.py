"""`paddle.Model`: the loops for training, evaluating and predicting."""

from __future__ import annotations

import contextlib
import functools
import inspect
import itertools
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

import numpy as np

import paddle
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.formats.atomic import current
from paddle.base import modes
from paddle.framework.io import save_together
from paddle.hapi import callbacks as standard
from paddle.hapi.model_summary import summary
from paddle.metric import Metric
from paddle.utils.layers_utils import flatten

Method = TypeVar("Method", bound=Callable[..., Any])

_CAST_OPTIONS = ("level", "dtype", "custom_white_list", "custom_black_list", "use_promote")


def _listed(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def _tensors(given: Any) -> list[Tensor]:
    return [each if isinstance(each, Tensor) else paddle.to_tensor(each) for each in _listed(given)]


def _arity(parameters: Iterable[inspect.Parameter]) -> tuple[int, int]:
    """How many positional parameters are required, and how many are optional."""
    named = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    required = sum(each.default is each.empty for each in named)
    return required, len(named) - required


def _takes_labels(loss: Any) -> bool:
    """False for no loss, and for one of a single argument, which serves a network that computes its own."""
    if loss is None:
        return False
    parameters = inspect.signature(getattr(loss, "forward", loss)).parameters.values()
    return _arity(parameters)[0] != 1 or any(each.kind is each.VAR_POSITIONAL for each in parameters)


def _length(loader: Any, limit: int | None = None) -> int | None:
    try:
        return len(loader) if limit is None else min(len(loader), limit)
    except (TypeError, ValueError, RuntimeError):  # an iterable dataset has no length
        return limit


def _loader(data: Any, batch_size: int, workers: int, **options: Any) -> Any:
    if not isinstance(data, paddle.io.Dataset):
        return data
    if isinstance(data, paddle.io.IterableDataset):
        options.pop("shuffle", None)
    elif paddle.distributed.get_world_size() > 1:
        sampler = paddle.io.DistributedBatchSampler(data, batch_size, **options)
        return paddle.io.DataLoader(data, batch_sampler=sampler, num_workers=workers)
    return paddle.io.DataLoader(data, batch_size=batch_size, num_workers=workers, **options)


def _eagerly(method: Method) -> Method:
    """In static mode a Model still computes at once. The global scope shares its parameters' memory."""

    @functools.wraps(method)
    def call(self: Model, *args: Any, **kwargs: Any) -> Any:
        if not modes.mode.static:
            return method(self, *args, **kwargs)
        with paddle.base.dygraph.guard():
            for parameter in self.network.parameters():
                held = paddle.static.global_scope().var(parameter.name).get_tensor()
                if held._is_initialized() and held.tensor.storage is not parameter.storage:
                    parameter.set_value(held.tensor)
                held.hold(parameter.alias())
            return method(self, *args, **kwargs)

    return cast(Method, call)


class Model:
    """A network with what it takes to train it. `inputs` and `labels` are InputSpecs, which tell how a batch splits.

    Args:
        network: A layer. Call `prepare` with an optimizer, a loss and metrics, and then `fit`, `evaluate` or `predict`.

    >>> model = paddle.Model(paddle.nn.Linear(3, 2))
    >>> model.prepare(paddle.optimizer.SGD(parameters=model.parameters()), paddle.nn.MSELoss())
    >>> model.fit(paddle.io.TensorDataset([paddle.ones([8, 3]), paddle.ones([8, 2])]), batch_size=4, verbose=0)
    """

    def __init__(self, network: Any, inputs: Any = None, labels: Any = None) -> None:
        self.network, self.mode, self.stop_training = network, "train", False
        self._replica: Any = None  # as one of several ranks
        forward = (network._layers if isinstance(network, paddle.DataParallel) else network).forward
        self._arguments = list(inspect.signature(forward).parameters.values())
        self._inputs = (
            [inputs[each.name] for each in self._arguments if each.name in inputs]
            if isinstance(inputs, dict)
            else _listed(inputs)
        )
        self._labels = _listed(labels)
        self._input_counts: dict[int, int] = {}  # by the parts of a batch with labels, for `predict` to split alike
        self._seen_inputs: list[Any] = []
        self._callbacks: list[standard.Callback] = []
        self.prepare()

    @_eagerly
    def prepare(self, optimizer: Any = None, loss: Any = None, metrics: Any = None, amp_configs: Any = None) -> None:
        """Choose the optimizer, the loss, the metrics, and a level of mixed precision or a dict of its options."""
        if loss is not None and not callable(loss):
            raise TypeError(f"the loss must be a Layer or a function, not a {type(loss).__name__}")
        if not all(isinstance(metric, Metric) for metric in _listed(metrics)):
            raise AssertionError("metrics must be instances of paddle.metric.Metric")
        self._optimizer, self._loss, self._metrics = optimizer, loss, _listed(metrics)
        options = (
            {"level": amp_configs or "O0"} if isinstance(amp_configs, str | None) else {"level": "O1", **amp_configs}
        )
        self._casting = {name: options.pop(name) for name in _CAST_OPTIONS if name in options}
        self._scaler = paddle.amp.GradScaler(self._casting["level"] != "O0", **options)
        if self._casting["level"] == "O2":
            paddle.amp.decorate(self.network, optimizer, "O2", self._casting.get("dtype", "float16"))

    def _join_ranks(self) -> None:
        if self._replica is None and paddle.distributed.get_world_size() > 1:
            from paddle.distributed.fitting import Replica

            self._replica = Replica(self.network)

    def _testing(self, loader: Any) -> Any:
        self._join_ranks()
        return contextlib.nullcontext() if self._replica is None else self._replica.testing(loader)

    def _whole(self, *lists: list[Tensor]) -> Any:
        return lists if self._replica is None else self._replica.whole(*lists)

    def parameters(self, *args: Any, **kwargs: Any) -> list[Any]:
        """The network's parameters."""
        return self.network.parameters(*args, **kwargs)

    def _outputs(self, mode: str, inputs: Any) -> list[Any]:
        self.mode = mode
        (self.network.train if mode == "train" else self.network.eval)()
        inputs = _tensors(inputs)
        self._seen_inputs = [x.spec for x in inputs]
        with paddle.amp.auto_cast(**self._casting):
            return _listed(self.network(*inputs))

    def _measured(self, losses: list[Tensor], outputs: list[Any], labels: list[Tensor]) -> Any:
        with grad_mode(False):
            computed = [_listed(metric.compute(*outputs, *labels)) for metric in self._metrics]
        results = [metric.update(*map(np.asarray, parts)) for metric, parts in zip(self._metrics, computed)]
        values = [loss.numpy() for loss in losses]
        return (values, results) if values and results else values or results

    @_eagerly
    def train_batch(self, inputs: Any, labels: Any = None, update: bool = True) -> Any:
        """One step. Gives the losses, or the losses and the metrics. Without `update` the gradients only add up."""
        if self._optimizer is None or self._loss is None:
            raise AssertionError("call prepare with an optimizer and a loss before training")
        self._join_ranks()
        outputs, labels = self._outputs("train", inputs), _tensors(labels)
        losses = _listed(self._loss(*outputs, *labels))
        with contextlib.nullcontext() if update or self._replica is None else self._replica.parallel.no_sync():
            self._scaler.scale(sum(losses[1:], losses[0])).backward()
        if update:
            self._scaler.step(self._optimizer)
            self._scaler.update()
            self.network.clear_gradients()
        return self._measured(losses, outputs, labels)

    @_eagerly
    def eval_batch(self, inputs: Any, labels: Any = None) -> Any:
        """Gives a batch's losses, its metrics, or both."""
        with grad_mode(False):
            outputs, labels = self._whole(self._outputs("eval", inputs), _tensors(labels))
            return self._measured(_listed(self._loss(*outputs, *labels) if self._loss else None), outputs, labels)

    @_eagerly
    def predict_batch(self, inputs: Any) -> list[np.ndarray]:
        """The network's outputs, as arrays."""
        with grad_mode(False):
            return [output.numpy() for output in self._whole(self._outputs("test", inputs))[0]]

    def _metrics_name(self) -> list[str]:
        return ["loss"] * bool(self._loss) + [name for metric in self._metrics for name in _listed(metric.name())]

    def _start(self, given: Any, verbose: int, log_freq: int, extra: Any = (), **params: Any) -> None:
        chosen, verbose = _listed(given), 0 if paddle.distributed.get_rank() else verbose
        if verbose and not any(isinstance(each, standard.ProgBarLogger) for each in chosen):
            chosen.insert(0, standard.ProgBarLogger(log_freq, verbose))
        self._callbacks = chosen + [each for each in extra if not any(isinstance(c, type(each)) for c in chosen)]
        params = {"batch_size": None, "epochs": None, "steps": None, "verbose": verbose, **params}
        for callback in self._callbacks:
            callback.set_model(self)
            callback.set_params({**params, "metrics": self._metrics_name()})

    def _tell(self, event: str, *arguments: Any) -> None:
        for callback in self._callbacks:
            getattr(callback, f"on_{event}")(*arguments)

    def _input_count(self, mode: str, parts: int) -> int:
        """How many of a batch's parts are inputs. Optional ones come before the labels, but never leave none."""
        if self._inputs:
            return len(self._inputs)
        required, optional = _arity(self._arguments)
        if mode == "predict":
            return self._input_counts.get(parts, max(1, required + optional))
        labels = len(self._labels) or int(bool(self._metrics) or _takes_labels(self._loss))
        self._input_counts[parts] = max(1, required, min(required + optional, parts - labels))
        return self._input_counts[parts]

    def _split(self, mode: str, batch: Any) -> tuple[list[Any], list[Any]]:
        parts = flatten(batch)
        count = self._input_count(mode, len(parts))
        return parts[:count], parts[count:]

    def _epoch(self, mode: str, batches: Any, run: Callable[[int, Any, Any], Any]) -> dict[str, Any]:
        logs: dict[str, Any] = {}
        for metric in self._metrics:
            metric.reset()
        for step, batch in enumerate(batches):
            self._tell(f"{mode}_batch_begin", step, logs)
            inputs, labels = self._split(mode, batch)
            result = run(step, inputs, labels)
            if mode != "predict":
                losses = result[0] if self._metrics else result
                figures = [[float(loss.mean()) for loss in losses]] if self._loss else []
                figures += [figure for metric in self._metrics for figure in _listed(metric.accumulate())]
                logs.update(zip(self._metrics_name(), figures))
            logs.update(step=step, batch_size=len(inputs[0]))
            self._tell(f"{mode}_batch_end", step, logs)
        return logs

    def _evaluate(self, loader: Any, limit: int | None = None) -> dict[str, Any]:
        self._tell("eval_begin", {"steps": _length(loader, limit), "metrics": self._metrics_name()})
        with self._testing(loader):
            logs = self._epoch("eval", itertools.islice(loader, limit), lambda _, *batch: self.eval_batch(*batch))
        self._tell("eval_end", logs)
        return logs

    @_eagerly
    def fit(
        self,
        train_data: Any = None,
        eval_data: Any = None,
        batch_size: Any = 1,
        epochs: int = 1,
        eval_freq: int = 1,
        log_freq: int = 10,
        save_dir: str | None = None,
        save_freq: int = 1,
        verbose: int = 2,
        drop_last: bool = False,
        shuffle: bool = True,
        num_workers: int = 0,
        callbacks: Any = None,
        accumulate_grad_batches: int = 1,
        num_iters: int | None = None,
    ) -> None:
        """Train on a Dataset or a DataLoader for `epochs`, or for `num_iters` batches, evaluating as it goes."""
        if train_data is None:
            raise AssertionError("fit needs train_data")
        train_size, eval_size = batch_size if isinstance(batch_size, list | tuple) else (batch_size, batch_size)
        loader = _loader(train_data, train_size, num_workers, shuffle=shuffle, drop_last=drop_last)
        eval_loader, per_epoch = _loader(eval_data, eval_size, num_workers), _length(loader)
        if num_iters is not None and per_epoch:
            epochs = -(-num_iters // per_epoch)
        defaults = standard.ModelCheckpoint(save_freq, save_dir), standard.LRScheduler()
        self._start(callbacks, verbose, log_freq, defaults, epochs=epochs, steps=_length(loader, num_iters))
        for callback in self._callbacks:
            if isinstance(callback, standard.EarlyStopping):
                callback.save_dir = save_dir

        def train(step: int, inputs: Any, labels: Any) -> Any:
            return self.train_batch(inputs, labels, (step + 1) % accumulate_grad_batches == 0 or step + 1 == per_epoch)

        self.stop_training, logs = False, {}
        self._tell("train_begin", None)
        for epoch in range(epochs):
            self._tell("epoch_begin", epoch, None)
            logs = self._epoch("train", itertools.islice(loader, num_iters), train)
            self._tell("epoch_end", epoch, logs)
            num_iters = None if num_iters is None else num_iters - logs.get("step", -1) - 1
            if eval_loader is not None and epoch % eval_freq == 0:
                logs = self._evaluate(eval_loader)
            if self.stop_training or num_iters == 0:
                break
        self._tell("train_end", logs)
        if self._replica is not None:
            paddle.distributed.barrier()  # so that every rank finds what the first has saved

    @contextlib.contextmanager
    def _own_callbacks(self) -> Iterator[None]:
        """A callback may evaluate or predict in the middle of `fit`, whose callbacks must then come back."""
        outer = self._callbacks
        try:
            yield
        finally:
            self._callbacks = outer

    @_eagerly
    def evaluate(
        self,
        eval_data: Any,
        batch_size: int = 1,
        log_freq: int = 10,
        verbose: int = 2,
        num_workers: int = 0,
        callbacks: Any = None,
        num_iters: int | None = None,
    ) -> dict[str, Any]:
        """The metrics over all the data, and the last batch's loss, by name."""
        with self._own_callbacks():
            self._start(callbacks, verbose, log_freq)
            logs = self._evaluate(_loader(eval_data, batch_size, num_workers), num_iters)
        return {name: logs[name] for name in self._metrics_name() if name in logs}

    @_eagerly
    def predict(
        self,
        test_data: Any,
        batch_size: int = 1,
        num_workers: int = 0,
        stack_outputs: bool = False,
        verbose: int = 1,
        callbacks: Any = None,
    ) -> list[Any]:
        """For each of the network's outputs, its arrays batch by batch, or stacked into one."""
        loader = _loader(test_data, batch_size, num_workers)
        found: list[list[np.ndarray]] = []
        with self._own_callbacks(), self._testing(loader):
            self._start(callbacks, verbose, 1)
            self._tell("predict_begin", {"steps": _length(loader)})
            logs = self._epoch("predict", loader, lambda _, inputs, labels: found.append(self.predict_batch(inputs)))
            self._tell("predict_end", logs)
        return [np.vstack(batches) if stack_outputs else batches for batches in zip(*found)]

    @_eagerly
    def save(self, path: str, training: bool = True) -> None:
        """Write `path`.pdparams and `path`.pdopt; or, if not for `training`, export the network. Only rank 0 does."""
        path = os.fspath(path)
        if not os.path.basename(path):
            raise AssertionError(f"the path {path!r} must end in a prefix for the files")
        if paddle.distributed.get_rank():
            return
        if not training:
            specs = self._inputs or [
                paddle.static.InputSpec([None, *dims[1:]], dtype) for dims, dtype in self._seen_inputs
            ]
            if not specs:
                raise RuntimeError("an export needs the inputs' shapes: give Model its `inputs`, or run a batch first")
            self.network.eval()
            paddle.jit.save(self.network, path, input_spec=specs)
            return
        states = {f"{path}.pdparams": self.network.state_dict()}
        for name, owner in ((f"{path}.pdopt", self._optimizer), (f"{path}.pdscaler", self._scaler)):
            # An empty state is written only over an older one, which does not belong with these weights.
            if owner is not None and ((state := owner.state_dict()) or os.path.exists(current(name))):
                states[name] = state
        save_together(states)

    @_eagerly
    def load(self, path: str, skip_mismatch: bool = False, reset_optimizer: bool = False) -> None:
        """Read what `save` wrote. A weight that is missing or of another shape is an error unless `skip_mismatch`."""
        path = os.fspath(path).removesuffix(".pdparams").removesuffix(".pdopt")
        weights = paddle.load(f"{path}.pdparams")
        for key, own in self.network.state_dict().items():
            if not skip_mismatch and (key not in weights or tuple(weights[key].shape) != own.dims):
                raise ValueError(f"{path}.pdparams has no {key} of shape {list(own.dims)}")
        skipped, _ = self.network.set_state_dict(weights)
        if skipped and not reset_optimizer and self._optimizer is not None:
            warnings.warn("the optimizer starts afresh, since some weights were skipped", stacklevel=2)
        elif not reset_optimizer and self._optimizer is not None and os.path.exists(current(f"{path}.pdopt")):
            self._optimizer.set_state_dict(paddle.load(f"{path}.pdopt"))
        if os.path.exists(current(f"{path}.pdscaler")) and (scaling := paddle.load(f"{path}.pdscaler")):
            self._scaler.load_state_dict(scaling)

    @_eagerly
    def summary(self, input_size: Any = None, dtype: Any = None) -> dict[str, int]:
        """`paddle.summary` of the network."""
        if input_size is None and not self._inputs:
            raise AssertionError("summary needs input_size, since the Model has no `inputs`")
        return summary(self.network, self._inputs if input_size is None else input_size, dtype)
