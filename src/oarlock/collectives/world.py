"""Joining the job, and leaving it."""

from __future__ import annotations

import atexit
import contextlib
import faulthandler
import functools
import os
import socket
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from oarlock import system
from oarlock.collectives import faults, position
from oarlock.collectives.team import DEFAULT_TIMEOUT, Team
from oarlock.collectives.waiting import Ledger

INSTALL_HINT = 'more than one process needs MPI: run pip install ".[distributed]" in the checkout of Oarlock'
INSTALL_HINT += ", and install Microsoft MPI (msmpisetup.exe)" * (sys.platform == "win32")
_FIRST_PORT = 6170


class World(NamedTuple):
    team: Team
    hosts: tuple[str, ...] = ("",)  # the name of each rank's

    def local_rank(self, rank: int) -> int:
        return self.hosts[:rank].count(self.hosts[rank])

    def variables(self) -> dict[str, str]:
        """What training scripts look for in their environment. An endpoint only names a rank: nothing listens there."""
        rank, size = self.team.rank, self.team.size
        hosts = self.hosts if len(set(self.hosts)) > 1 else ["127.0.0.1"] * size
        endpoints = [f"{host}:{_FIRST_PORT + self.local_rank(at)}" for at, host in enumerate(hosts)]
        values = {
            "TRAINER_ID GLOBAL_RANK": rank,
            "TRAINERS_NUM GLOBAL_SIZE": size,
            "LOCAL_RANK RANK_IN_NODE": self.local_rank(rank),
            "LOCAL_SIZE": self.hosts.count(self.hosts[rank]),
            "NNODES": len(set(hosts)),
            "CURRENT_ENDPOINT": endpoints[rank],
            "TRAINER_ENDPOINTS": ",".join(endpoints),
        }
        return {f"PADDLE_{name}": str(value) for names, value in values.items() for name in names.split()}


_joined: list[World] = []


def joined() -> World | None:
    """The world, if this process has joined one with other ranks in it."""
    return _joined[0] if _joined else None


@functools.cache
def _alone() -> World:
    return World(Team())


def _load_mpi() -> tuple[Any, bool]:
    """MPI, started, and whether it is ours to finish."""
    is_ours = "mpi4py.MPI" not in sys.modules
    try:
        import mpi4py

        if is_ours:
            mpi4py.rc.finalize = False  # a forked child would do it too
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:  # the second is for a missing MPI library
        raise ImportError(f"{INSTALL_HINT} ({error})") from error
    if not MPI.Is_initialized():
        MPI.Init_thread()
    if MPI.Query_thread() < MPI.THREAD_MULTIPLE:
        raise RuntimeError("this MPI was built or started without MPI_THREAD_MULTIPLE, which collectives need")
    return MPI, is_ours


def join(abort: Callable[[int], object] | None = None, on_leaving: Callable[[], object] = lambda: None) -> World:
    """Connects to the other ranks, the first time. `abort` replaces MPI's way of ending the job."""
    launched = position.from_launcher()
    if launched is None and (task := position.from_srun()) is not None and task.size > 1:
        raise RuntimeError(
            f"srun started {task.size} tasks without a PMI, so they can't find each other: use `srun --mpi=pmi2` or "
            "`--mpi=pmix`. If each task is meant to work alone, set PADDLE_TRAINERS_NUM=1"
        )
    if _joined or launched is None or launched.size == 1:
        return joined() or _alone()
    faults.watch(launched.rank)
    timeout = float(os.environ.get("OARLOCK_COLLECTIVE_TIMEOUT", DEFAULT_TIMEOUT))
    mpi, is_ours = _load_mpi()
    if mpi.COMM_WORLD.size != launched.size:
        raise RuntimeError(
            f"the launcher started {launched.size} ranks, and MPI sees {mpi.COMM_WORLD.size}: "
            "the launcher and the library that mpi4py loads must come from the same MPI"
        )

    def abort_through_mpi(status: int) -> None:
        time.sleep(0.1)  # for the launcher to pass on the last words
        mpi.COMM_WORLD.Abort(status)

    faults.watch(launched.rank, abort or abort_through_mpi)
    with contextlib.suppress(OSError, ValueError, AttributeError):  # stderr may be no file
        faulthandler.enable()
    comm, ledger = mpi.COMM_WORLD.Dup(), Ledger(mpi.COMM_WORLD.Dup())
    places = comm.allgather((socket.gethostname(), system.allowed_cores(), os.getpid()))
    _joined.append(World(Team(range(comm.size), comm, ledger, 0, timeout), tuple([place[0] for place in places])))
    host, cores, _ = places[comm.rank]
    if not os.environ.get("OMP_NUM_THREADS"):
        _share_cores(sum(other == host and not cores.isdisjoint(theirs) for other, theirs, _ in places))
    os.environ.update(_joined[0].variables())
    if abort is None and comm.rank == 0:  # of a rank that is killed, mpiexec tells only the process's id
        listed = ", ".join(f"rank {rank} is PID {pid} at {name}" for rank, (name, _, pid) in enumerate(places))
        print(listed, file=sys.stderr, flush=True)
    atexit.register(_leave, os.getpid(), ledger, mpi if is_ours else None, on_leaving)
    return _joined[0]


def _share_cores(sharers: int) -> None:
    from oarlock.backends.cpu import threads

    if threads.get_num_threads() == system.usable_cores():  # or else the program has chosen
        threads.set_num_threads(max(1, system.usable_cores() // sharers))


def _leave(process: int, ledger: Ledger, mpi: Any, on_leaving: Callable[[], object]) -> None:
    if os.getpid() != process:
        return
    if ledger.failure is not None:
        faults.end_job(ledger.failure)
    from mpi4py import MPI

    if not MPI.Is_finalized():
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()  # another rank may yet end the job
        ledger.leave()
        if mpi is not None:
            mpi.Finalize()
    on_leaving()
