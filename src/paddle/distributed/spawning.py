"""`spawn`: runs a function in each rank of a new job on this host. The ranks run this module."""

from __future__ import annotations

import atexit
import multiprocessing.spawn
import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from oarlock import system
from oarlock.collectives import faults, launching, position

_SPAWNED = "OARLOCK_SPAWNED"


class Job:
    """The ranks that `spawn` started. Once they have ended, each queue of `return_queues` holds one's result."""

    def __init__(self, func: Callable[..., Any], args: Any, count: int) -> None:
        origin = multiprocessing.spawn.get_preparation_data("rank")
        for name in ("authkey", "name", "start_method"):
            del origin[name]
        call = pickle.dumps((func, tuple(args)))
        self._folder = tempfile.TemporaryDirectory(prefix="oarlock-spawn-")
        Path(self._folder.name, "call").write_bytes(pickle.dumps((origin, call)))
        command = launching.command(count, (), "", ["-m", __name__, self._folder.name])
        self.return_queues: list[queue.SimpleQueue[Any]] = [queue.SimpleQueue() for _ in range(count)]
        self._lifeline = os.open(Path(self._folder.name, "lifeline"), os.O_RDWR | os.O_CREAT)
        system.lock_file(self._lifeline)
        self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=launching.environment())
        self._failure: str | None = None

    def join(self, timeout: float | None = None) -> bool:
        """Whether the job has ended, after waiting for that. Raises if a rank failed."""
        try:
            status = self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            return False
        except BaseException:
            self._end(at_once=True)
            raise
        folder = Path(self._folder.name)
        if folder.exists():
            os.close(self._lifeline)
            errors = [path.read_text("utf-8") for path in sorted(folder.glob("error.*"), key=os.path.getmtime)]
            if status:
                self._failure = "\n".join(errors) or f"a rank ended the job with status {status}; stderr says which"
            for rank, results in enumerate(() if status else self.return_queues):
                path = folder / f"result.{rank}"
                results.put(pickle.loads(path.read_bytes()) if path.exists() else None)
            self._folder.cleanup()
        if self._failure is not None:
            raise RuntimeError(self._failure)
        return True

    def _end(self, at_once: bool) -> None:
        if at_once:
            self._process.terminate()
        self._process.wait()


def spawn(
    func: Callable[..., Any], args: Any = (), nprocs: int = -1, join: bool = True, daemon: bool = False, **options: Any
) -> Job:
    """Runs `func(*args)` in `nprocs` new processes: by default as many as CPU_NUM says, or one.

    They import the main module again, as multiprocessing's do. At its exit this process waits for them, or with
    `daemon` ends them.
    """
    if unknown := options.keys() - {"backend", "start_method"}:
        raise NotImplementedError(f"spawn has no option {min(unknown)}; paddle.distributed.launch takes hosts and GPUs")
    count = int(os.environ.get("CPU_NUM", 1)) if nprocs == -1 else nprocs
    if not isinstance(count, int) or count < 1:
        raise ValueError(f"spawn: nprocs must be a positive integer or -1, not {nprocs!r}")
    if position.from_launcher() is not None or _SPAWNED in os.environ:
        raise RuntimeError('spawn was called in a rank of a job; a script calls it under `if __name__ == "__main__":`')
    job = Job(func, args, count)
    if join:
        job.join()
    else:
        atexit.register(job._end, daemon)
    return job


def _end_with_parent(folder: Path) -> None:
    system.lock_file(lifeline := os.open(folder / "lifeline", os.O_RDWR))
    os.close(lifeline)
    shutil.rmtree(folder, ignore_errors=True)
    faults.end_job("the process that spawned it has ended")


def _run(folder: Path) -> None:
    rank = os.environ[_SPAWNED] = os.environ["PADDLE_TRAINER_ID"]
    if rank == "0":
        threading.Thread(target=_end_with_parent, args=(folder,), daemon=True).start()
    try:
        origin, call = pickle.loads((folder / "call").read_bytes())
        multiprocessing.spawn.prepare(origin)
        func, args = pickle.loads(call)
        (folder / f"result.{rank}").write_bytes(pickle.dumps(func(*args)))
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            (folder / f"error.{rank}").write_text(f"rank {rank} failed:\n{traceback.format_exc()}", "utf-8", "replace")
        raise


if __name__ == "__main__":
    _run(Path(sys.argv[1]))
