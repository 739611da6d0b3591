"""`oarlock doctor`."""

from __future__ import annotations

import argparse
import platform
import sys
from typing import Any

import oarlock
from oarlock import installation
from oarlock.backends.cpu import isa, threads
from oarlock_cli import cache
from oarlock_cli.report import Report, table


def run(options: argparse.Namespace) -> Report:
    import llvmlite.binding as llvm

    facts: dict[str, Any] = {
        "oarlock": oarlock.__version__,
        "python": platform.python_version(),
        "processor": f"{platform.machine()} {llvm.get_host_cpu_name()}",
        "instruction_set": isa.current().name,
        "threads": threads.get_num_threads(),
        "cache": cache.show(options).lines[0],
    }
    if names := installation.paddlepaddles_in(sys.path):
        facts |= {"check": f"{names[0]} is installed too, and the two can't share an environment"}
        commands = installation.mending_commands(names)
        lines = [*table(facts.items()), "To mend it:", *(f"  {command}" for command in commands)]
        return Report(facts | {"mend": commands}, lines, False)
    import paddle
    from paddle.utils.self_check import train_and_infer

    facts["devices"] = ["cpu", *paddle.device.get_available_device()]
    try:
        train_and_infer()
        facts["check"] = "passed"
    except Exception as error:  # whatever it is, it is the finding
        facts["check"] = f"failed with {type(error).__name__}: {error}"
    shown = facts | {"devices": ", ".join(dict.fromkeys(facts["devices"]))}
    return Report(facts, table(shown.items()), facts["check"] == "passed")
