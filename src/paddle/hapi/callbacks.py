"""What `Model.fit`, `evaluate` and `predict` call as they go."""

from __future__ import annotations

import math
import os
import sys
import time
import warnings
from typing import Any

import numpy as np

from paddle.optimizer import lr


class Callback:
    """Override the events that matter. `model` is the Model, and `params` has its epochs, steps and metrics."""

    model: Any = None
    params: dict[str, Any] = {}

    def set_params(self, params: dict[str, Any]) -> None:
        self.params = params

    def set_model(self, model: Any) -> None:
        self.model = model

    def on_train_begin(self, logs: Any = None) -> None:
        """Called when a run begins or ends."""

    on_train_end = on_eval_begin = on_eval_end = on_predict_begin = on_predict_end = on_train_begin

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        """Called when an epoch begins or ends."""

    on_epoch_end = on_epoch_begin

    def on_train_batch_begin(self, step: int, logs: Any = None) -> None:
        """Called when a batch begins or ends."""

    on_train_batch_end = on_eval_batch_begin = on_eval_batch_end = on_train_batch_begin
    on_predict_batch_begin = on_predict_batch_end = on_train_batch_begin


class CallbackList:
    """Passes each event on to all of its callbacks. A `mode` is "train", "eval" or "predict"."""

    def __init__(self, callbacks: Any = None) -> None:
        self.callbacks: list[Callback] = list(callbacks or ())

    def append(self, callback: Callback) -> None:
        self.callbacks.append(callback)

    def __iter__(self) -> Any:
        return iter(self.callbacks)

    def _call(self, name: str, *args: Any) -> None:
        for callback in self.callbacks:
            getattr(callback, name)(*args)

    def set_params(self, params: dict[str, Any]) -> None:
        self._call("set_params", params)

    def set_model(self, model: Any) -> None:
        self._call("set_model", model)

    def on_begin(self, mode: str, logs: Any = None) -> None:
        self._call(f"on_{mode}_begin", logs)

    def on_end(self, mode: str, logs: Any = None) -> None:
        self._call(f"on_{mode}_end", logs)

    def on_epoch_begin(self, epoch: int | None = None, logs: Any = None) -> None:
        self._call("on_epoch_begin", epoch, logs)

    def on_epoch_end(self, epoch: int | None = None, logs: Any = None) -> None:
        self._call("on_epoch_end", epoch, logs)

    def on_batch_begin(self, mode: str, step: int | None = None, logs: Any = None) -> None:
        self._call(f"on_{mode}_batch_begin", step, logs)

    def on_batch_end(self, mode: str, step: int | None = None, logs: Any = None) -> None:
        self._call(f"on_{mode}_batch_end", step, logs)


def _number(logged: Any) -> float:
    return float(np.ravel(logged)[0])


class ProgBarLogger(Callback):
    """Shows the loss and the metrics: not at all (0), in a bar (1), or in a line every `log_freq` steps (2)."""

    def __init__(self, log_freq: int = 1, verbose: int = 2) -> None:
        self.log_freq, self.verbose = log_freq, verbose

    def _begin(self, title: str, steps: int | None) -> None:
        self._steps, self._done, self._shown, self._started = steps, 0, 0, time.perf_counter()
        if self.verbose == 1:
            from tqdm import tqdm

            self._bar = tqdm(desc=title, total=steps, unit="step", file=sys.stdout)
        elif self.verbose:
            print(title)

    def _figures(self, logs: dict[str, Any]) -> list[str]:
        names = [name for name in self.params.get("metrics", ()) if name in logs]
        return [f"{name}: {' '.join(f'{value:.4f}' for value in np.ravel(logs[name]))}" for name in names]

    def _line(self, logs: dict[str, Any]) -> None:
        pace = f"{1000 * (time.perf_counter() - self._started) / self._done:.0f}ms/step"
        count = f"step {self._done}" + (f"/{self._steps}" if self._steps else "")
        print(" - ".join([count, *self._figures(logs), pace]), flush=True)
        self._shown = self._done

    def on_train_batch_end(self, step: int, logs: Any = None) -> None:
        self._done += 1
        if self.verbose == 1:
            self._bar.set_postfix_str(", ".join(self._figures(logs)), refresh=False)
            self._bar.update()
        elif self.verbose and self._done % self.log_freq == 0:
            self._line(logs)

    def on_eval_end(self, logs: Any = None) -> None:
        if self.verbose == 1:
            self._bar.close()
        elif self.verbose and self._shown != self._done:
            self._line(logs)

    on_eval_batch_end = on_predict_batch_end = on_train_batch_end
    on_predict_end = on_eval_end

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._begin(f"Epoch {epoch + 1}/{self.params['epochs']}", self.params["steps"])

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.on_eval_end(logs)

    def on_eval_begin(self, logs: Any = None) -> None:
        self._begin("Evaluating", logs["steps"])

    def on_predict_begin(self, logs: Any = None) -> None:
        self._begin("Predicting", logs["steps"])


class ModelCheckpoint(Callback):
    """Saves into `save_dir` every `save_freq` epochs, under the epoch's number, and at the end as "final"."""

    def __init__(self, save_freq: int = 1, save_dir: str | None = None) -> None:
        self.save_freq, self.save_dir = save_freq, save_dir

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self.save_dir and epoch % self.save_freq == 0:
            self.model.save(os.path.join(self.save_dir, str(epoch)))

    def on_train_end(self, logs: Any = None) -> None:
        if self.save_dir:
            self.model.save(os.path.join(self.save_dir, "final"))


class LRScheduler(Callback):
    """Steps the optimizer's scheduler after each batch, or after each epoch."""

    def __init__(self, by_step: bool = True, by_epoch: bool = False) -> None:
        if by_step and by_epoch:
            raise ValueError("the scheduler steps by_step or by_epoch, not both")
        self.by_step, self.by_epoch = by_step, by_epoch

    def _step(self, due: bool) -> None:
        schedule = getattr(self.model._optimizer, "_learning_rate", None)
        if due and isinstance(schedule, lr.LRScheduler):
            schedule.step()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self._step(self.by_epoch)

    def on_train_batch_end(self, step: int, logs: Any = None) -> None:
        self._step(self.by_step)


class _Watcher(Callback):
    """Follows one figure of the evaluations. In mode "auto" an accuracy should rise, and anything else fall."""

    def __init__(self, monitor: str, mode: str, min_delta: float, patience: int, verbose: int) -> None:
        if mode not in ("auto", "min", "max"):
            raise ValueError(f"mode is 'auto', 'min' or 'max', not {mode!r}")
        self.monitor, self.min_delta, self.patience, self.verbose = monitor, abs(min_delta), patience, verbose
        self._sign = -1 if mode == "max" or (mode == "auto" and "acc" in monitor) else 1
        self._restart(None)

    def _restart(self, best: float | None) -> None:
        self.best_value, self.wait_epoch = self._sign * math.inf if best is None else best, 0

    def _improved(self, logs: Any) -> bool | None:
        if self.monitor not in (logs or ()):
            warnings.warn(f"{type(self).__name__} watches {self.monitor!r}, which is not evaluated", stacklevel=2)
            return None
        value = _number(logs[self.monitor])
        if self._sign * value < self._sign * self.best_value - self.min_delta:
            self._restart(value)
            return True
        return False


class EarlyStopping(_Watcher):
    """Ends training after `patience` evaluations without improvement, and saves the best model as "best_model"."""

    def __init__(
        self,
        monitor: str = "loss",
        mode: str = "auto",
        patience: int = 0,
        verbose: int = 1,
        min_delta: float = 0,
        baseline: float | None = None,
        save_best_model: bool = True,
    ) -> None:
        super().__init__(monitor, mode, min_delta, patience, verbose)
        self.baseline, self.save_best_model = baseline, save_best_model
        self.save_dir: str | None = None
        self.stopped_epoch = 0

    def on_train_begin(self, logs: Any = None) -> None:
        self._restart(self.baseline)

    def on_eval_end(self, logs: Any = None) -> None:
        improved = self._improved(logs)
        if improved and self.save_best_model and self.save_dir:
            self.model.save(os.path.join(self.save_dir, "best_model"))
        self.stopped_epoch += 1
        if improved is False:
            self.wait_epoch += 1
            if self.wait_epoch >= self.patience:
                self.model.stop_training = True
                if self.verbose:
                    print(f"Stopping early: {self.monitor} has not improved on {self.best_value:.4f}.")


class ReduceLROnPlateau(_Watcher):
    """Multiplies a constant learning rate by `factor` after `patience` evaluations without improvement."""

    def __init__(
        self,
        monitor: str = "loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: int = 1,
        mode: str = "auto",
        min_delta: float = 0.0001,
        cooldown: int = 0,
        min_lr: float = 0,
    ) -> None:
        if factor >= 1:
            raise ValueError(f"factor must be below 1, not {factor}")
        super().__init__(monitor, mode, min_delta, patience, verbose)
        self.factor, self.cooldown, self.min_lr, self.cooldown_counter = factor, cooldown, min_lr, 0

    def on_train_begin(self, logs: Any = None) -> None:
        self._restart(None)
        self.cooldown_counter = 0

    def on_eval_end(self, logs: Any = None) -> None:
        optimizer = self.model._optimizer
        if isinstance(optimizer._learning_rate, lr.LRScheduler):
            warnings.warn("ReduceLROnPlateau leaves a rate alone that a scheduler gives", stacklevel=2)
            return
        if self.cooldown_counter:
            self.cooldown_counter, self.wait_epoch = self.cooldown_counter - 1, 0
        if self._improved(logs) is False and not self.cooldown_counter:
            self.wait_epoch += 1
            if self.wait_epoch >= self.patience and optimizer.get_lr() > self.min_lr:
                optimizer.set_lr(max(optimizer.get_lr() * self.factor, self.min_lr))
                self.cooldown_counter, self.wait_epoch = self.cooldown, 0
                if self.verbose:
                    print(f"The learning rate is now {optimizer.get_lr():g}.")
