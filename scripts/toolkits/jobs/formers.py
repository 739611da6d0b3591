"""PaddleFormers 1.2. FOLDER is what `pip install --no-deps --target FOLDER paddleformers==1.2.0` fills."""

import functools

from running import Job

from jobs.language import AGREED, generate_and_train

TITLE = "PaddleFormers 1.2"


def family(name: str, job: Job) -> str:
    generate_and_train(job, "paddleformers", name)
    return AGREED


JOBS = {name: functools.partial(family, name) for name in ("Llama", "Ernie4_5")}
