"""A rank that fails ends the whole job, since the others would wait for it for ever."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from types import TracebackType
from typing import Any, NoReturn


def die_by_signal() -> None:
    """After a plain exit, with any status, MPICH's mpiexec may leave the other ranks running."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.raise_signal(signal.SIGTERM)


class _Watch:
    process = 0  # the id of the rank's own process, which its forks do not share
    rank = 0
    # Ends the other ranks, at first in the one way that works before MPI has started.
    abort: Callable[[int], object] = staticmethod(lambda status: die_by_signal())


def end_job(reason: str, status: int = 1) -> NoReturn:
    """Says which rank failed and why, and ends every rank."""
    with contextlib.suppress(OSError, ValueError):
        sys.stdout.flush()
    with contextlib.suppress(OSError, ValueError):
        sys.stderr.write(f"rank {_Watch.rank} ends the job: {reason.rstrip()}\n")
        sys.stderr.flush()
    _Watch.abort(status)
    os._exit(status)


def end_job_on_exit(code: Any, stack: traceback.StackSummary) -> None:
    """Ends the job if `code` is that of a failure."""
    if code is not None and code != 0:
        status = (code % 256 or 1) if isinstance(code, int) else 1
        end_job(f"it exited with {code!r}\n" + "".join(stack.format()), status)


class _Exit(SystemExit):
    """What `sys.exit` raises in a rank. No hook sees a SystemExit, but the interpreter reads its code at the end."""

    def __init__(self, code: Any) -> None:
        super().__init__(code)
        self.stack = traceback.extract_stack(sys._getframe(1).f_back)

    @property
    def code(self) -> Any:  # type: ignore[override]
        if sys._getframe().f_back is None and os.getpid() == _Watch.process:
            end_job_on_exit(self.args[0], self.stack)
        return self.args[0]


def watch(rank: int, abort: Callable[[int], object] | None = None) -> None:
    """From here on, an uncaught exception or `sys.exit` with a failure ends the job."""
    _Watch.rank = rank
    if abort is not None:
        _Watch.abort = abort
    if _Watch.process:
        return
    _Watch.process = os.getpid()
    earlier_hook, earlier_exit = sys.excepthook, sys.exit

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if os.getpid() == _Watch.process:
            end_job("it raised an exception\n" + "".join(traceback.format_exception(kind, error, trace)))
        earlier_hook(kind, error, trace)

    def exit(status: Any = None, /) -> NoReturn:
        if status and threading.current_thread() is threading.main_thread():
            raise _Exit(status)
        earlier_exit(status)

    sys.excepthook, sys.exit = hook, exit
