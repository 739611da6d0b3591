"""Trainers: the ways in which `train_from_dataset` shares out a dataset and a program."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

import numpy as np

from paddle.base.trainer_factory import trainer_for
from paddle.static.datasets import DatasetBase
from paddle.static.program import Program, as_variable
from paddle.static.scope import Scope


class Executor(Protocol):
    """What a trainer needs of the `paddle.static.Executor` that started it."""

    place: Any

    def run(self, program: Any, feed: Any, fetch_list: Any, *, scope: Scope) -> Any: ...


class FetchHandler:
    """Gets the values of `var_dict`'s persistable variables every `period_secs`, and at the end."""

    def __init__(self, var_dict: dict[str, Any] | None = None, period_secs: float = 60) -> None:
        self.var_dict, self.period_secs = var_dict or {}, period_secs

    def handler(self, res_dict: dict[str, np.ndarray]) -> None:
        for name, value in res_dict.items():
            print(f"{name}: {value}")


class TrainerDesc:
    """What a trainer is to do. A subclass says how, in `run`."""

    def __init__(self) -> None:
        self.program, self.thread_num = Program(), 1
        self.fetches: Sequence[Any] = ()
        self.labels: Sequence[str] = ()
        self.print_period = 100
        self.fetch_handler: FetchHandler | None = None
        self._last_handled = time.monotonic()

    def _set_program(self, program: Program) -> None:
        self.program = program

    def _set_thread(self, thread_num: int) -> None:
        self.thread_num = thread_num

    def _set_fetch_var_and_info(self, fetch_vars: Sequence[Any], fetch_info: Sequence[str], print_period: int) -> None:
        if len(fetch_vars) != len(fetch_info):
            raise AssertionError(f"there are {len(fetch_vars)} variables to fetch, and {len(fetch_info)} labels")
        self.fetches, self.labels, self.print_period = fetch_vars, fetch_info, print_period

    def report(self, batches: int, values: Sequence[np.ndarray], scope: Scope) -> None:
        if self.fetches and batches % self.print_period == 0:
            print(f"batch {batches}: " + ", ".join(f"{label}: {value}" for label, value in zip(self.labels, values)))
        if self.fetch_handler is not None and time.monotonic() - self._last_handled >= self.fetch_handler.period_secs:
            self.handle(scope)

    def handle(self, scope: Scope) -> None:
        if (handler := self.fetch_handler) is not None:
            self._last_handled = time.monotonic()
            handler.handler({key: np.array(scope.initialised(x.name)) for key, x in handler.var_dict.items()})

    def run(self, executor: Executor, dataset: DatasetBase, scope: Scope) -> None:
        raise NotImplementedError("a TrainerDesc only describes; use a MultiTrainer")


class MultiTrainer(TrainerDesc):
    """Each thread runs the whole program on its share of the samples. The first error stops them all."""

    def run(self, executor: Executor, dataset: DatasetBase, scope: Scope) -> None:
        stopped = threading.Event()

        def work(part: int) -> None:
            try:
                for batches, feed in enumerate(dataset.batches(part, self.thread_num), 1):
                    if stopped.is_set():
                        return
                    values = executor.run(self.program, feed, self.fetches, scope=scope)
                    if part == 0:
                        self.report(batches, values, scope)
            except BaseException:
                stopped.set()
                raise

        with ThreadPoolExecutor(self.thread_num) as pool:
            try:
                list(pool.map(work, range(self.thread_num)))
            finally:
                stopped.set()


def run_from_dataset(
    executor: Executor,
    program: Program,
    dataset: Any,
    scope: Scope,
    threads: int,
    fetch_list: Any,
    fetch_info: Any,
    print_period: int,
    fetch_handler: FetchHandler | None,
) -> None:
    if not isinstance(dataset, DatasetBase):
        raise RuntimeError(f"a dataset from DatasetFactory is needed here, not {dataset!r}")
    fetches = [as_variable(program, each) for each in fetch_list or ()]
    dataset.prepare_to_run()
    trainer = trainer_for(program)
    trainer._set_program(program)
    trainer._set_thread(threads or dataset.thread_num)
    trainer._set_fetch_var_and_info(fetches, fetch_info or [each.name for each in fetches], print_period)
    trainer.fetch_handler = fetch_handler
    trainer.run(executor, dataset, scope)
    trainer.handle(scope)
