"""Runs a rank for `launching.command`, and says how it ended.

With a log folder, the rank's output goes to `workerlog.<rank>` in it, and only that of rank 0 to the console too.
"""

from __future__ import annotations

import collections
import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from io import BufferedReader
from urllib.parse import unquote

from oarlock import system
from oarlock.collectives import faults, position

_DESCRIPTOR = "OARLOCK_SUPERVISOR_FD"
_LINES_SHOWN = 100


def reporter() -> Callable[[], object]:
    """For the rank: a function that tells its supervisor that it has left the job in good order."""
    descriptor = system.inherit(os.environ.pop(_DESCRIPTOR))
    return lambda: os.write(descriptor, b".")


def _copy_output(output: BufferedReader, path: str, echoes: bool, latest: collections.deque[bytes]) -> None:
    with open(path, "ab", buffering=0) as log:
        while chunk := output.read1():
            with contextlib.suppress(OSError):  # a full disk must not stop the rank
                log.write(chunk)
            if echoes:
                sys.stdout.buffer.write(chunk)
                sys.stdout.buffer.flush()
            else:
                latest.extend(chunk.splitlines(keepends=True))


def main(log_folder: str, *command: str) -> int:
    rank, size, _ = position.from_launcher() or position.Position()
    path = os.path.join(log_folder, f"workerlog.{rank}")
    if log_folder:
        os.makedirs(log_folder, exist_ok=True)
        open(path, "ab").close()
    hears, told = os.pipe()
    environment = {"PYTHONUNBUFFERED": "1", **os.environ, _DESCRIPTOR: system.bequeath(told)}
    local_size = os.environ.get("MPI_LOCALNRANKS") or os.environ.get("OMPI_COMM_WORLD_LOCAL_SIZE") or "1"
    environment.setdefault("OMP_NUM_THREADS", str(max(1, system.usable_cores() // int(local_size))))
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} if log_folder else {}
    signal.signal(signal.SIGINT, lambda *_: None)  # the rank gets it too, and its end is reported as any other
    # The rank needs the descriptor through which MPI reaches the launcher.
    child = subprocess.Popen(command, env=environment, close_fds=False, **output)  # type: ignore[call-overload]
    system.end_with_this_process(child.pid)
    latest: collections.deque[bytes] = collections.deque(maxlen=_LINES_SHOWN)
    copier = threading.Thread(target=_copy_output, args=(child.stdout, path, rank == 0, latest), daemon=True)
    if log_folder:
        copier.start()
    status = child.wait()
    if log_folder:
        copier.join(2)  # processes that the rank started may hold its output open
    os.write(told, b"-")  # so that there is something to read, if the rank wrote nothing before it
    has_left = os.read(hears, 1) == b"." or size == 1
    if status == 0 and has_left:
        return 0
    how = f"was killed by signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exited with {status}"
    how += " before the job had finished" * (status == 0) + f"; its log is {os.path.abspath(path)}" * bool(log_folder)
    sys.stderr.buffer.write(b"".join(latest) + os.fsencode(f"rank {rank} {how}\n"))
    sys.stderr.buffer.flush()
    if size > 1:
        faults.die_by_signal()
    return 128 - status if status < 0 else status or 1


if __name__ == "__main__":
    # The copier may still hold a lock that an ordinary exit waits for.
    system.exit_at_once(main(*json.loads(unquote(sys.argv[1]))))
