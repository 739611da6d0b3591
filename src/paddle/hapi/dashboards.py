"""Callbacks that log the loss and the metrics to VisualDL and to Weights & Biases. Only the first rank logs."""

from __future__ import annotations

from typing import Any

import numpy as np

import paddle
from paddle.hapi.callbacks import Callback


class _Dashboard(Callback):
    """Logs the training figures by step, and those of each evaluation by its number."""

    _is_fitting = False
    train_step = eval_step = 0

    def _write(self, mode: str, step: int, figures: dict[str, float]) -> None:
        raise NotImplementedError

    def _close(self) -> None:
        raise NotImplementedError

    def _log(self, mode: str, step: int, logs: Any) -> None:
        if paddle.distributed.get_rank() == 0:
            names = [name for name in self.params.get("metrics", ()) if name in (logs or ())]
            self._write(mode, step, {f"{mode}/{name}": float(np.ravel(logs[name])[0]) for name in names})

    def on_train_begin(self, logs: Any = None) -> None:
        self._is_fitting, self.train_step, self.eval_step = True, 0, 0

    def on_train_batch_end(self, step: int, logs: Any = None) -> None:
        self._log("train", self.train_step, logs)
        self.train_step += 1

    def on_eval_end(self, logs: Any = None) -> None:
        self._log("eval", self.eval_step, logs)
        self.eval_step += 1
        if not self._is_fitting:
            self._close()

    def on_train_end(self, logs: Any = None) -> None:
        self._is_fitting = False
        self._close()


class VisualDL(_Dashboard):
    """Writes scalars into `log_dir`. It needs the package visualdl."""

    def __init__(self, log_dir: str) -> None:
        self.log_dir = log_dir
        self.writer: Any = None

    def _write(self, mode: str, step: int, figures: dict[str, float]) -> None:
        if self.writer is None:
            self.writer = paddle.utils.try_import("visualdl").LogWriter(self.log_dir)
        for tag, value in figures.items():
            self.writer.add_scalar(tag=tag, step=step, value=value)

    def _close(self) -> None:
        if self.writer is not None:
            self.writer.close()
        self.writer = None


class WandbCallback(_Dashboard):
    """Logs to the run that is open, or else to one that it starts with these arguments of `wandb.init`, and ends."""

    def __init__(
        self,
        project: str | None = None,
        entity: str | None = None,
        name: str | None = None,
        dir: str | None = None,
        mode: str | None = None,
        job_type: str | None = None,
        **kwargs: Any,
    ) -> None:
        self.wandb = paddle.utils.try_import("wandb")
        self.wandb_args = dict(
            project=project, entity=entity, name=name, dir=dir, mode=mode, job_type=job_type, **kwargs
        )
        self._own_run: Any = None

    @property
    def run(self) -> Any:
        if self._own_run is None and self.wandb.run is None:
            self._own_run = self.wandb.init(**self.wandb_args)
        return self._own_run or self.wandb.run

    def _write(self, mode: str, step: int, figures: dict[str, float]) -> None:
        if not step:
            self.run.define_metric(f"{mode}/*", step_metric=f"{mode}/step")
        self.run.log(figures | {f"{mode}/step": step})

    def _close(self) -> None:
        if self._own_run is not None:
            self._own_run.finish()
        self._own_run = None
