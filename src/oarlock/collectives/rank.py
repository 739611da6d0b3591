"""`python -m oarlock.collectives.rank SCRIPT ARGUMENTS...` joins the job, and then runs a script, or `-m MODULE`.

So the script finds the job's variables set, and however early it ends, the other ranks hear of it. Nothing here reads
the framework's settings, which the script may still set.
"""

from __future__ import annotations

import os
import runpy
import sys
import traceback

from oarlock.collectives import faults, supervisor, world


def main(arguments: list[str]) -> None:
    # The supervisor ends the job, once it has all of this rank's output.
    joined = world.join(abort=lambda status: None, on_leaving=supervisor.reporter())
    os.environ.update(joined.variables())
    process = os.getpid()
    try:
        if arguments[0] == "-m":
            sys.argv = arguments[1:]
            runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv, sys.path[0] = arguments, os.path.dirname(os.path.realpath(arguments[0]))
            runpy.run_path(os.path.abspath(arguments[0]), run_name="__main__")
    except SystemExit as error:
        if joined.team.size > 1 and os.getpid() == process:
            faults.end_job_on_exit(error.code, traceback.extract_tb(error.__traceback__))
        raise


if __name__ == "__main__":
    main(sys.argv[1:])
