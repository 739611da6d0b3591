"""PaddleRec: `trainer.py`, `infer.py`, `static_trainer.py`, `static_infer.py` and export. It needs PyYAML and six.

The oracle is PaddlePaddle 2.6.2, since the older Programs of 3.3.1 can't take a sigmoid or a product.
"""

import functools
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
from running import PROBES, Failure, Framework, Job

TITLE = "PaddleRec"
BATCH, STEPS, TABLE = 8, 3, 1000
NUMBER = r"(?<![\w.])(?:-?\d+\.?\d*(?:e[-+]?\d+)?|nan|inf)"
_servers: dict[str, subprocess.Popen[str]] = {}


def run_tool(job: Job, side: Framework, step: str, tool: str, **settings: object) -> np.ndarray:
    """Runs a tool in a fork of that side's one process, and gives the losses, metrics and predictions in its log."""
    side.folder.mkdir(parents=True, exist_ok=True)
    log, done = side.folder / f"{step}.log", side.folder / f"{step}.done"
    options = [f"runner.{key}={value}" for key, value in settings.items()]
    arguments = [str(job.source / "tools" / tool), "-m", str(job.folder / "model/config.yaml"), "-o", *options]
    if not (side.is_oracle and done.exists()):
        if side.name not in _servers:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            _servers[side.name] = subprocess.Popen(
                [side.python, PROBES / "forking.py"], env=side.environment(), **pipes
            )
        request = {"arguments": arguments, "folder": str(side.folder), "log": str(log)}
        print(json.dumps(request), file=_servers[side.name].stdin, flush=True)
        if int(_servers[side.name].stdout.readline()):
            ending = "\n".join(log.read_text("utf-8", "replace").splitlines()[-8:])
            raise Failure(f"{step} failed on {side.name}. The end of {log}:\n{ending}")
        done.touch()
    text = log.read_text("utf-8", "replace")
    parts = re.findall(r"batch_id: \d+,(.*?)avg_reader_cost", text, re.DOTALL)
    parts += re.findall(r"^(?:backward|predicted|HR@10):(.*)", text, re.MULTILINE)
    return np.array(re.findall(NUMBER, " ".join(parts)), "float64")


def require_same(what: str, ours: np.ndarray, theirs: np.ndarray) -> None:
    if not theirs.size or ours.shape != theirs.shape or not np.allclose(ours, theirs, 1e-3, 1e-4):
        raise Failure(f"{what} gives\n{ours}\nhere, and on PaddlePaddle\n{theirs}")


def prepare(job: Job, model: str, whole_files: bool, changes: dict[str, object]) -> str:
    """Copies the model, with a few batches of its sample data and, for Criteo's ids, a small table."""
    folder = job.folder / "model"
    shutil.copytree(job.source / "models" / model, folder, dirs_exist_ok=True)
    config = (folder / "config.yaml").read_text("utf-8")
    changes = {"epochs": 1, "print_interval": 1, "use_gpu": False, **changes}
    changes |= {"infer_start_epoch": 0, "infer_end_epoch": 1}
    if not whole_files:
        changes = {"train_batch_size": BATCH, "infer_batch_size": BATCH} | changes
        for data in set(re.findall(r'(?m)^\s*(?:train|test)_data_dir: *"(.*?)"', config)):
            for file in filter(Path.is_file, (folder / data).iterdir()):
                text = "".join(file.read_text("utf-8").splitlines(keepends=True)[: BATCH * STEPS])
                if text.startswith("click:") and "sparse_feature_number" in config:
                    text = re.sub(r"( \d+:)(\d+)", lambda slot: f"{slot[1]}{int(slot[2]) % TABLE}", text)
                    changes["sparse_feature_number"] = TABLE
                file.write_text(text, "utf-8")
    for key, value in changes.items():
        config = re.sub(rf"(?m)^(\s*{key}:).*", rf"\1 {value}", config)
    config += "\nhas_unlisted_layers: True\n" * bool(changes.get("has_unlisted_layers"))  # for probes/forking.py
    (folder / "config.yaml").write_text(config, "utf-8")
    return config


def run(job: Job, model: str, whole_files: bool = False, is_eager_only: bool = False, **changes: object) -> str:
    config = prepare(job, model, whole_files, changes)
    for prefix in ("",) if is_eager_only else ("", "static_"):
        start, trainer, infer = job.theirs.folder / f"{prefix}start", f"{prefix}trainer.py", f"{prefix}infer.py"
        run_tool(job, job.theirs, f"{prefix}start", trainer, model_save_path=start)
        settings = {"model_init_path": start / "0", "model_save_path": f"{prefix}out"}
        theirs, ours = (run_tool(job, side, f"{prefix}train", trainer, **settings) for side in job.both)
        require_same(trainer, ours, theirs)
        trained = job.ours.folder / f"{prefix}out"
        theirs, ours = (run_tool(job, side, f"{prefix}infer", infer, infer_load_path=trained) for side in job.both)
        require_same(infer, ours, theirs)
    if "use_inference: True" in config and not (job.ours.folder / "static_out/0/rec_inference.json").exists():
        raise Failure("static_trainer.py exported nothing")
    if is_eager_only:
        return "`trainer.py` (losses and metrics), `infer.py` on checkpoints from here (metrics)"
    return "both trainers (losses and metrics), both `infer`s on checkpoints from here (metrics), export (predictions)"


def jobs(family: str, names: str, **options: object) -> dict[str, object]:
    return {name: functools.partial(run, model=f"{family}/{name}", **options) for name in names.split()}


JOBS = {
    **jobs("rank", "wide_deep deepfm", use_inference=True),  # these export under the names in their configurations
    **jobs("multitask", "mmoe ple", use_inference=True),
    **jobs("rank", "dnn fm dcn dlrm gatenet xdeepfm difm autoint logistic_regression"),
    **jobs("multitask", "share_bottom esmm escm2"),
    **jobs("multitask", "dselect_k", whole_files=True),
    **jobs("recall", "ncf"),
    **jobs("match", "dssm"),
    **jobs("contentunderstanding", "tagspace"),
    **jobs("contentunderstanding", "textcnn", has_unlisted_layers=True),
    **jobs("rank", "din"),
    **jobs("rank", "naml bst dmr dsin", whole_files=True),
    **jobs("rank", "dien", has_unlisted_layers=True),
    **jobs("rank", "ffm"),
    **jobs("rank", "deepfefm", is_eager_only=True, whole_files=True, has_unlisted_layers=True),
    **jobs("match", "multiview-simnet"),
    **jobs("match", "match-pyramid", whole_files=True),
    **jobs("rank", "dcn_v2 fat_deepffm", is_eager_only=True),
    **jobs("rank", "iprec dpin bert4rec", is_eager_only=True, whole_files=True),
    **jobs("multitask", "aitm", is_eager_only=True, whole_files=True),
}
