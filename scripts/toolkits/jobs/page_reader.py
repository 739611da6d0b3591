"""PaddleOCR-VL. FOLDER is what `pip install --no-deps --target FOLDER paddlex==3.7.2` fills."""

from running import PROBES, Job

from jobs.language import require_same_results

TITLE = "PaddleX 3.7"


def read(job: Job) -> str:
    for side in job.both:
        side.run("read", PROBES / "page_reader.py")
    require_same_results(job, "read")
    return "loaded from safetensors: logits, gradients and generated tokens for an image"


JOBS = {"PaddleOCR-VL": read}
