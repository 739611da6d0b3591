"""Runs the commands of unmodified toolkits here and on PaddlePaddle, and prints the table of docs/compatibility.md.

    python scripts/toolkits PYTHON_WITH_PADDLEPADDLE --toolkit NAME FOLDER [DEPENDENCIES] ... [--only JOB ...]

NAME is a module of `jobs`, and FOLDER is the toolkit's source. Both interpreters add it to their path, with
DEPENDENCIES: a folder filled by `pip install --target`, without paddlepaddle.

A module of `jobs` has a `TITLE` and `JOBS`, which maps a model's name to a function of a `running.Job`. The function
raises if something fails or differs, and returns the words for what it compared.
"""

import argparse
import importlib
import pkgutil
import sys
import tempfile
import traceback
from collections.abc import Iterator
from pathlib import Path

import jobs
from running import Failure, Job, Toolkit

NAMES = [module.name for module in pkgutil.iter_modules(jobs.__path__)]


def parsed_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("oracle", type=Path, help="an interpreter that has PaddlePaddle")
    parser.add_argument(
        "--toolkit", nargs="+", action="append", required=True, help=f"NAME FOLDER [DEPENDENCIES]; names: {NAMES}"
    )
    parser.add_argument("--only", nargs="+", metavar="JOB", help="run these models alone")
    parser.add_argument("--work", type=Path, help="keep logs and results here, and reuse PaddlePaddle's")
    arguments = parser.parse_args()
    for name, *folders in arguments.toolkit:
        if name not in NAMES or not 1 <= len(folders) <= 2 or not all(Path(each).is_dir() for each in folders):
            parser.error(f"--toolkit takes one of {NAMES} and one or two folders, not {[name, *folders]}")
    known = {model for name, *_ in arguments.toolkit for model in importlib.import_module(f"jobs.{name}").JOBS}
    if unknown := set(arguments.only or ()) - known:
        parser.error(f"--only takes some of {sorted(known)}, not {sorted(unknown)}")
    return arguments


def outcomes(arguments: argparse.Namespace, work: Path) -> Iterator[tuple[str, str, str | None]]:
    """Runs each job, and gives its toolkit, its model, and what agreed or None."""
    for name, *folders in arguments.toolkit:
        module = importlib.import_module(f"jobs.{name}")
        toolkit = Toolkit(*(Path(each).resolve() for each in folders))
        for model, function in module.JOBS.items():
            if arguments.only and model not in arguments.only:
                continue
            try:
                agreed = function(Job(toolkit, arguments.oracle.absolute(), work / name / model))
            except Exception as error:
                print(f"{model}: {error if isinstance(error, Failure) else traceback.format_exc()}", file=sys.stderr)
                agreed = None
            yield module.TITLE, model, agreed


def main() -> None:
    arguments = parsed_arguments()
    rows: dict[tuple[str, str | None], list[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for title, model, agreed in outcomes(arguments, (arguments.work or Path(scratch)).resolve()):
            rows.setdefault((title, agreed), []).append(model)
    print("| package | models | what was run and compared |\n| --- | --- | --- |")
    for (title, agreed), models in rows.items():
        print(f"| {title} | {', '.join(models)} | {agreed or 'FAILED'} |")
    sys.exit(any(agreed is None for _, agreed in rows))


main()
