"""`python -m paddle.distributed.launch`: starts a job through mpiexec. Run it once, on one host."""

from __future__ import annotations

import argparse
import os
import re
import socket
import sys

from oarlock import system
from oarlock.collectives import launching

_HOST = re.compile(r"(\w[\w.-]*)(?::|\s+slots=)?((?<=[:=])[1-9]\d*)?")


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive integer")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m paddle.distributed.launch", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--nproc_per_node", type=_count, help="ranks on each host; by default one for each of --devices, or one")
    add("--devices", "--gpus", help="the numbers of the GPUs that each host's ranks see, such as 0,1")
    hosts = parser.add_mutually_exclusive_group().add_argument
    hosts("--ips", "--hosts", help="host names or addresses, with commas between, each with an optional :ranks")
    hosts("--hostfile", help="a file with such a host on each line")
    add("--nnodes", type=_count, help="the number of hosts, of those listed or of a Slurm allocation")
    add("--log_dir", default="log", help="each rank adds to workerlog.<rank> here; with '', all print to the console")
    add("--run_mode", choices=["collective"], help="parameter servers are not supported")
    add("--job_id", "--log_level", "--master", help="these have no effect")
    add("-m", "--module", action="store_true", help="the script is the name of a module")
    add("training_script")
    add("arguments", nargs=argparse.REMAINDER)
    return parser


def _hosts(entries: list[str], per_host: int) -> list[tuple[str, int]]:
    hosts = []
    for entry in filter(None, [entry.partition("#")[0].strip() for entry in entries]):
        if (match := _HOST.fullmatch(entry)) is None or entry.endswith((":", "=")):
            raise ValueError(f"{entry!r} is not a host such as node1, node1:4 or 'node1 slots=4'")
        hosts.append((match[1], int(match[2] or per_host)))
    if not hosts:
        raise ValueError("no host is listed")
    return hosts


def _is_here(host: str) -> bool:
    try:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind((host, 0))
    except OSError:
        return False
    return True


def _command(options: argparse.Namespace) -> list[str]:
    if not options.module and not os.path.isfile(options.training_script):
        raise ValueError(f"there is no script {options.training_script}")
    per_host = options.nproc_per_node or len((options.devices or "0").split(","))
    hosts = [] if options.ips is None else _hosts(options.ips.split(","), per_host)
    if options.hostfile is not None:
        with open(options.hostfile, encoding="utf-8-sig") as file:
            hosts = _hosts(file.read().splitlines(), per_host)
    if (options.nnodes or 1) > (len(hosts) or int(os.environ.get("SLURM_JOB_NUM_NODES", 1))):
        raise ValueError(f"name the {options.nnodes} hosts with --ips or --hostfile, and run this once, on the first")
    hosts = hosts[: options.nnodes]
    # Paddle's launcher is run on every host. Here that would start the whole job once for each.
    if hosts and not _is_here(hosts[0][0]) and any(_is_here(host) for host, _ in hosts[1:]):
        raise ValueError(f"run this once, on {hosts[0][0]}, which starts the ranks of the other hosts")
    ranks = sum(count for _, count in hosts) or per_host * (options.nnodes or 1)
    script = ["-m"] * options.module + [options.training_script, *options.arguments]
    return launching.command(ranks, hosts, options.log_dir and os.path.abspath(options.log_dir), script)


def launch() -> None:
    """Replaces this process by the job that its command line describes."""
    parser = _parser()
    options = parser.parse_args()
    try:
        command = _command(options)
    except (ImportError, OSError, ValueError) as error:
        parser.error(str(error))
    if options.devices:
        os.environ["CUDA_VISIBLE_DEVICES"] = options.devices
    sys.stdout.flush()
    os.environ.update(launching.environment())
    system.replace_process(command)


if __name__ == "__main__":
    launch()
