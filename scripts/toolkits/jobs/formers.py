"""PaddleFormers 1.2. FOLDER is what `pip install --no-deps --target FOLDER paddleformers==1.2.0` fills."""

import functools

from running import Job

from jobs.language import AGREED, SPLIT, generate_and_train, train_on_two_ranks

TITLE = "PaddleFormers 1.2"


def family(name: str, job: Job) -> str:
    generate_and_train(job, "paddleformers", name)
    return AGREED


def split_llama(job: Job) -> str:
    split = "--tensor_model_parallel_size 2"
    layouts = {
        "sharding": "--sharding stage2 --split_param 0 --per_device_train_batch_size 1",
        "tensor": split,
        "sequence": f"{split} --sequence_parallel 1",
    }
    train_on_two_ranks(job, "paddleformers", "--max_grad_norm 0", layouts)
    return SPLIT


JOBS = {name: functools.partial(family, name) for name in ("Llama", "Ernie4_5")}
JOBS["Llama on two ranks"] = split_llama
