"""PaddleNLP 2.8. FOLDER is what `pip install --no-deps --target FOLDER paddlenlp==2.8.1` fills.

Its dependencies need numpy==1.26.4, huggingface-hub==0.25.2, datasets==2.21.0 and aistudio-sdk==0.2.6.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from comparing import require_close
from running import PROBES, Failure, Job
from safetensors.numpy import load_file, save_file

TITLE = "PaddleNLP 2.8"
AGREED = (
    "logits and generated tokens from sharded safetensors; the losses of `Trainer` and of LoRA; "
    "each resumes the other's checkpoint, PaddlePaddle without its random state"
)
SPLIT = "sharding, tensor and sequence parallelism give the losses of one Oarlock process; resume on one rank"


def require_same_results(job: Job, stage: str) -> None:
    """Compares the arrays of each framework's STAGE.npz. Integers must be equal."""
    theirs, ours = (np.load(side.folder / f"{stage}.npz") for side in job.both)
    for name, expected in theirs.items():
        require_close(f"{stage}: {name}", ours[name], expected, 1e-3 if expected.dtype.kind == "f" else 0)


def generate_and_train(job: Job, package: str, family: str, more: str = "") -> None:
    """Runs the stages of probes/language.py, and `more` of them on Oarlock alone."""
    probe, oracle = (PROBES / "language.py", package, family), job.theirs.folder
    job.theirs.run("train", *probe, "create,generate,train", oracle)
    job.ours.run("train", *probe, f"generate,train{more}", oracle)
    for stage in ("generate", "train"):
        require_same_results(job, stage)
    (oracle / "reload.done").unlink(missing_ok=True)  # it reads the files that Oarlock has just written
    job.theirs.run("reload", *probe, "reload", oracle)
    reloaded, generated, trained = (np.load(oracle / f"{stage}.npz") for stage in ("reload", "generate", "train"))
    require_close("the logits of Oarlock's saved model", reloaded["logits"], generated["logits"])
    require_close("the losses after Oarlock's checkpoint", reloaded["full"], trained["full, resumed"])


def llama(job: Job) -> str:
    """PaddlePaddle 3.3.1 can't export this loop, so both predictors run Oarlock's export of it."""
    generate_and_train(job, "paddlenlp", "Llama", ",export")
    models = [job.ours.folder / choice / "model" for choice in ("top_k", "top_p")]
    expected = np.load(job.theirs.folder / "generate.npz")["greedy"]
    (job.theirs.folder / "predict.done").unlink(missing_ok=True)
    for side in job.both:
        side.run("predict", PROBES / "predict.py", job.ours.folder / "export.npz", side.folder / "loops", *models)
        for index, model in enumerate(models):
            if not np.array_equal(tokens := np.load(side.folder / "loops" / f"{index}.npz")["arr_0"], expected):
                raise Failure(f"{model} gives\n{tokens}\non {side.name}, and not\n{expected}")
    return f"{AGREED}; the exported generation loop gives the same tokens in both predictors"


def train_on_two_ranks(
    job: Job, package: str, common: str, layouts: Mapping[str, str], prepare: Callable[[Path], None] | None = None
) -> None:
    """Trains with each layout's flags, resumes on one rank, and compares the losses with those of one process."""
    flags = f"""{common} --device cpu --do_train 1 --max_steps 6 --save_steps 3 --logging_steps 1 --learning_rate 0.01
        --gradient_accumulation_steps 2 --per_device_train_batch_size 2 --amp_master_grad 0 --report_to none
        --disable_tqdm 1 --overwrite_output_dir 1"""

    def losses(name: str, more: str, *launcher: object) -> np.ndarray:
        arguments = f"{package} {flags} {more} --output_dir {name}".split()
        log = job.ours.run(name, *launcher, PROBES / "split_trainer.py", *arguments)
        return np.array(re.findall(r" loss: ([\d.]+)", log), "float64")

    alone = losses("alone", "")
    for name, layout in layouts.items():
        found = losses(name, layout, "-m", "paddle.distributed.launch", "--nproc_per_node", 2)
        require_close(f"the losses of {name}, against one process,", found, alone, 1e-5)
        checkpoint = Path(name, "checkpoint-3")
        if prepare is not None:
            prepare(job.ours.folder / checkpoint)
        found = losses(f"{name}-resumed", f"--resume_from_checkpoint {checkpoint}")
        require_close(f"the losses after {name}, against one process,", found, alone[3:], 1e-5)


def merge_files(checkpoint: Path) -> None:
    """What docs/sharding.md asks for."""
    for first in checkpoint.glob("*-00001-of-*.safetensors"):
        files = checkpoint.glob(first.name.replace("-00001-of-", "-*-of-"))
        save_file({key: x for file in files for key, x in load_file(file).items()}, first, {"format": "np"})


def split_llama(job: Job) -> str:
    split = "--tensor_parallel_degree 2"
    layouts = {"sharding": "--sharding stage2 --per_device_train_batch_size 1", "tensor": split, "sequence": split}
    train_on_two_ranks(job, "paddlenlp", "--unified_checkpoint 1 --max_grad_norm 0.5", layouts, merge_files)
    return f"{SPLIT}, after merging the files"


JOBS = {"Llama": llama, "Llama on two ranks": split_llama}
