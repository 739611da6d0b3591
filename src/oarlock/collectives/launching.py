"""Starting a job with mpiexec. Each rank runs under a `supervisor`, which keeps its log and reports its end."""

from __future__ import annotations

import importlib.util
import json
import os
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from urllib.parse import quote

from oarlock.collectives.world import INSTALL_HINT


def find_mpiexec() -> str:
    """The one that OARLOCK_MPIEXEC names, or the one installed beside this Python's packages, or one on the path."""
    spec = importlib.util.find_spec("mpi4py")
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    folders += [os.path.join(sys.prefix, "Library", "bin"), os.environ.get("PATH", "")]  # the first is for Windows
    name = os.environ.get("OARLOCK_MPIEXEC", "mpiexec")
    found = shutil.which(name, path=os.pathsep.join(folders))
    if spec is None or found is None:
        raise ImportError(f"{INSTALL_HINT} ({name if spec else 'mpi4py'} was not found)")
    return found


def command(ranks: int, hosts: Sequence[tuple[str, int]], log_folder: str, arguments: Sequence[str]) -> list[str]:
    """The command that runs `python *arguments` as `ranks` ranks: so many on each host, or where mpiexec sees fit."""
    placing = ["-host", ",".join(f"{host}:{count}" for host, count in hosts)] if hosts else []
    # As one word, since mpiexec drops an empty argument and takes a colon for the start of another program.
    job = quote(json.dumps([log_folder, sys.executable, "-m", "oarlock.collectives.rank", *arguments]), safe="")
    supervised = [sys.executable, "-m", "oarlock.collectives.supervisor", job]
    if ranks == 1 and not hosts:
        return supervised
    if sys.platform != "win32":
        placing += ["--bind-to", "none"]
    elif hosts:
        raise ValueError("on Windows, start a job on several hosts with your MPI's own mpiexec")
    return [find_mpiexec(), "-n", str(ranks), *placing, *supervised]


def environment() -> dict[str, str]:
    """The variables for that command. They let Open MPI 5 and 4 start more ranks than cores, as MPICH does."""
    slots = {"PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe", "OMPI_MCA_rmaps_base_oversubscribe": "1"}
    return slots | dict(os.environ)
