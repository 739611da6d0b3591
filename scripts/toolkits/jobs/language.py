"""PaddleNLP 2.8. FOLDER is what `pip install --no-deps --target FOLDER paddlenlp==2.8.1` fills.

Its dependencies need numpy==1.26.4, huggingface-hub==0.25.2, datasets==2.21.0 and aistudio-sdk==0.2.6.
"""

import numpy as np
from comparing import require_close
from running import PROBES, Failure, Job

TITLE = "PaddleNLP 2.8"
AGREED = (
    "logits and generated tokens from sharded safetensors; the losses of `Trainer` and of LoRA; "
    "each resumes the other's checkpoint, PaddlePaddle without its random state"
)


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


JOBS = {"Llama": llama}
