"""Starts jobs on 127.0.0.1. A job is slow to start, so one runs all the `check_` functions of a script."""

import json
import os
import re
import shutil
import subprocess
import sys
import traceback
from pathlib import Path

import psutil

from oarlock.collectives.launching import environment as launching_environment
from oarlock.collectives.launching import find_mpiexec

HERE = Path(__file__).parent
LOOPBACK = {"HYDRA_IFACE": "lo", "UCX_NET_DEVICES": "lo", "FI_TCP_IFACE": "lo"} if sys.platform == "linux" else {}
OPEN_MPI = {"OMPI_MCA_btl": "self,sm", "OMPI_MCA_pml": "ob1", "OMPI_MCA_hwloc_base_binding_policy": "none"}
OPEN_MPI |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "PRTE_MCA_if_include": "lo"}


def skip_without_mpi():
    if sys.platform == "win32" and not shutil.which("mpiexec"):
        import pytest  # which the ranks can do without

        pytest.skip("Windows needs Microsoft MPI, which is installed apart and does not start under Wine")


def starter(kind, ranks):
    """The words before the script. Under "spawn" the script starts its ranks itself."""
    if ranks > 1:
        skip_without_mpi()
    if kind == "mpiexec":
        return [find_mpiexec(), "-n", str(ranks), sys.executable]
    return [sys.executable] + ["-m", "paddle.distributed.launch", f"--nproc_per_node={ranks}"] * (kind == "launch")


def start(command, folder, **variables):
    environment = {name: value for name, value in launching_environment().items() if name != "OMP_NUM_THREADS"}
    environment |= {**LOOPBACK, **OPEN_MPI, "TEST_JOB": str(folder), "OARLOCK_COLLECTIVE_TIMEOUT": "60", **variables}
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(list(map(str, command)), cwd=folder, env=environment, **options)


def processes_of(folder):
    """Those that a job in this folder has started."""
    found = psutil.process_iter(["environ"])
    return [each for each in found if (each.info["environ"] or {}).get("TEST_JOB") == str(folder)]


def finish(job, folder, timeout=120):
    """The job's status and output. It must leave no process."""
    try:
        output = job.communicate(timeout=timeout)[0]
        psutil.wait_procs(processes_of(folder), 10)
    finally:
        left = processes_of(folder)
        for process in left:
            process.kill()
    assert not left
    return job.returncode, output


def run(command, folder, timeout=120, **variables):
    return finish(start(command, folder, **variables), folder, timeout)


def check_names(script):
    return re.findall(r"^def check_(\w+)", (HERE / script).read_text(), re.MULTILINE)


def outcomes(kind, ranks, script, folder):
    """For each check, what went wrong on any rank."""
    status, output = run([*starter(kind, ranks), HERE / script], folder)
    reports = [json.loads(path.read_text()) for path in sorted(folder.glob("report.*"))]
    ended = "" if status == 0 and len(reports) == ranks else f"the job ended with {status}:\n{output}"
    return {name: ended or "".join(report[name] for report in reports) for name in check_names(script)}


def run_checks(names):
    """In a rank: runs the checks among a script's globals, and writes the report."""
    import paddle.distributed as dist

    report = {}
    for name, check in list(names.items()):
        if name.startswith("check_"):
            try:
                check()
                report[name[6:]] = ""
            except Exception:
                report[name[6:]] = f"rank {dist.get_rank()}: {traceback.format_exc()}"
                print(report[name[6:]], flush=True)
    Path(f"report.{dist.get_rank()}").write_text(json.dumps(report))


def assert_placed(ranks):
    """In a rank: every way to ask for its place gives the same answer."""
    import paddle
    import paddle.distributed as dist
    from oarlock import system
    from oarlock.backends.cpu.threads import get_num_threads

    rank, env, everyone = dist.get_rank(), dist.ParallelEnv(), []
    dist.all_gather_object(everyone, rank)
    assert everyone == list(range(ranks))
    assert rank == env.rank == int(os.environ["PADDLE_TRAINER_ID"]) == int(os.environ["PADDLE_LOCAL_RANK"])
    assert ranks == dist.get_world_size() == env.world_size == int(os.environ["PADDLE_TRAINERS_NUM"])
    assert env.trainer_endpoints[rank] == env.current_endpoint == f"127.0.0.1:{6170 + rank}"
    assert dist.is_initialized() and paddle.io.DistributedBatchSampler(range(9), 1).local_rank == rank
    assert get_num_threads() == max(1, system.usable_cores() // ranks)
