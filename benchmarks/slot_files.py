"""Times `InMemoryDataset.load_into_memory` on lines like Criteo's. It runs on Oarlock or on PaddlePaddle.

python benchmarks/slot_files.py FILE [LINES]

The file is written first if it is not there: a label, 26 ids and 13 floats on each line.
"""

import os
import resource
import sys
import time

os.environ["FLAGS_enable_pir_api"] = "0"

import numpy as np

import paddle
from paddle import static

DISTINCT = 10_000  # lines, which the file repeats


def write(path: str, lines: int) -> None:
    rng = np.random.default_rng(0)
    table = np.hstack([rng.integers(0, 2, (DISTINCT, 1)), rng.integers(0, 10**6, (DISTINCT, 26))])
    form = "1 %d " * 27 + "13" + " %.6f" * 13 + "\n"
    text = "".join(form % (*ids, *dense) for ids, dense in zip(table.tolist(), rng.random((DISTINCT, 13)).tolist()))
    with open(path, "w", encoding="utf-8") as file:
        file.writelines([text] * (lines // DISTINCT))


def main(path: str, lines: str = "1000000") -> None:
    if not os.path.exists(path):
        write(path, int(lines))
    paddle.enable_static()
    variables = [*(static.data(f"slot{n}", [None, 1], "int64") for n in range(27)), static.data("dense", [None, 13])]
    dataset = paddle.distributed.InMemoryDataset()
    dataset.init(batch_size=512, thread_num=2, use_var=variables, pipe_command="cat")
    dataset.set_filelist([path])
    start = time.perf_counter()
    dataset.load_into_memory()
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{dataset.get_memory_data_size()} lines in {seconds:.1f} s, with {peak} MB at the peak")


if __name__ == "__main__":
    main(*sys.argv[1:])
