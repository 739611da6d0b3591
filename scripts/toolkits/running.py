"""Runs a toolkit's commands under either framework's interpreter."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

PROBES = Path(__file__).parent / "probes"  # scripts that run under either interpreter
TIME_LIMIT = 1800  # seconds for one command
OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "TRANSFORMERS_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "WANDB_MODE": "disabled",
    "NO_ALBUMENTATIONS_UPDATE": "1",
    "PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK": "True",
}


class Failure(Exception):
    """A command failed, or the frameworks disagree."""


@dataclass(frozen=True)
class Toolkit:
    source: Path
    dependencies: Path | None = None


@dataclass(frozen=True)
class Framework:
    """One side of a job. Its `folder` takes its logs and outputs."""

    name: str
    python: Path
    toolkit: Toolkit
    folder: Path
    is_oracle: bool

    def run(self, step: str, *arguments: object, cwd: Path | None = None, env: Mapping[str, str] = {}) -> str:
        """Runs `python ARGUMENTS`, by default in `folder`, and returns what it printed.

        The output is kept as STEP.log. The oracle doesn't repeat a command that has already succeeded there.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [str(each) for each in (self.python, *arguments)]
        log, done = self.folder / f"{step}.log", self.folder / f"{step}.done"
        if not (self.is_oracle and done.exists() and done.read_text("utf-8") == shlex.join(command)):
            done.unlink(missing_ok=True)
            started = time.perf_counter()
            with log.open("wb") as output:
                status = subprocess.run(
                    command,
                    cwd=cwd or self.folder,
                    env=self.environment() | dict(env),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    timeout=TIME_LIMIT,
                ).returncode
            print(
                f"{self.folder.parent.name}: {step} on {self.name}, {time.perf_counter() - started:.0f} s",
                file=sys.stderr,
            )
            if status:
                ending = "\n".join(log.read_text("utf-8", "replace").splitlines()[-25:])
                raise Failure(f"{step} failed on {self.name} with status {status}. The end of {log}:\n{ending}")
            done.write_text(shlex.join(command), "utf-8")
        return log.read_text("utf-8", "replace")

    def environment(self) -> dict[str, str]:
        inherited = None if self.is_oracle else os.environ.get("PYTHONPATH")  # it may lead to Oarlock
        path = [inherited, self.toolkit.source, self.toolkit.dependencies]
        return {**os.environ, **OFFLINE, "PYTHONPATH": os.pathsep.join(str(each) for each in path if each)}


class Job:
    """One model of one toolkit. Its `folder` takes what both frameworks read, such as data and configuration."""

    def __init__(self, toolkit: Toolkit, oracle: Path, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.source = toolkit.source
        self.folder = folder
        self.theirs = Framework("PaddlePaddle", oracle, toolkit, folder / "paddlepaddle", is_oracle=True)
        self.ours = Framework("Oarlock", Path(sys.executable), toolkit, folder / "oarlock", is_oracle=False)
        self.both = self.theirs, self.ours
