"""The rows of the tests' operator table beside PaddlePaddle, in time and memory, at a real size and at ten times that.

    python benchmarks/operator_table.py --peer PADDLE_PYTHON [NAME_PART ...]

It takes one float32 row of each function, and stretches whichever of its axes the function allows. A row with
gradients includes the backward pass. Each side is a process with one thread, and is timed by processor time, so a busy
machine does little harm. Memory is the rise of the resident peak, which needs Linux with glibc.
"""

import argparse
import ctypes
import dataclasses
import faulthandler
import json
import math
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

SECONDS_FOR_A_ROW, MOST_MEMORY = 30, 12 << 30
SUPERLINEAR = "^linalg|pdist|multi_label_margin"  # these get a tenth of the elements
NOISE_SECONDS, NOISE_BYTES = 2e-4, 8 << 20


def table():
    from optable import cases

    rows = [case for family in cases.families() for case in cases.cases_of(family)]
    return {case.name: case for case in rows if type(case) is cases.Case and isinstance(case.function, str)}


def arguments_of(case):
    from optable import cases

    return [leaf for leaf in cases.leaves(case.arguments) if isinstance(leaf, cases.Data)]


def values_of(data, rng):
    return np.array(data.values(rng) if callable(data.values) else data.values)


def stretched(case, repeats):
    """The row's tensors with their axes repeated. Random ones are drawn again, from the range that they had."""
    rng, tensors = np.random.default_rng(0), []
    for data, counts in zip(arguments_of(case), repeats):
        small = values_of(data, rng)
        values = np.tile(small, counts)
        if callable(data.values) and values.size > small.size:
            is_real, shape = small.dtype.kind == "f", values.shape
            values = rng.uniform(small.min(), small.max(), shape) if is_real else rng.choice(small.ravel(), shape)
        tensors.append(dataclasses.replace(data, values=values).tensor(rng))
    return tensors


def sizes_for(case, elements):
    """The repeats that give the largest tensor about that many elements, and ten times as many; or None."""
    shapes = [values_of(data, np.random.default_rng(0)).shape for data in arguments_of(case)]

    def repeats(groups, factor, first=1):
        factors = {place: factor * (1 if at else first) for at, group in enumerate(groups) for place in group}
        return [[factors.get((number, axis), 1) for axis in range(len(shape))] for number, shape in enumerate(shapes)]

    def largest(*how):
        try:
            tensors = stretched(case, repeats(*how))
            return max(math.prod(getattr(x, "shape", ())) for x in (*tensors, *case.call(*tensors)))
        except Exception:
            return 0

    if not shapes or not largest([], 1):
        return None
    main, groups = max(range(len(shapes)), key=lambda number: math.prod(shapes[number])), []
    for axis, size in enumerate(shapes[main]):
        alike = [(number, at) for number, shape in enumerate(shapes) for at, own in enumerate(shape) if own == size]
        alike = [place for place in alike if not any(place in group for group in groups)]
        for group in ([place for place in alike if place[1] == axis], alike, [(main, axis)]):
            if (main, axis) in alike and largest([*groups, group], 2):
                groups.append(group)
                break
    base, doubled, first_doubled = largest(groups, 1), largest(groups, 2), largest(groups, 2, 2)
    if not base < doubled < first_doubled:
        return None
    factor = max(round(2 * (elements / doubled) ** (1 / math.log2(doubled / base))), 1)
    tenfold = round(10 ** (1 / max(math.log2(first_doubled / doubled), 1)))
    return [repeats(groups, factor), repeats(groups, factor, tenfold)]


def choose_rows(parts, elements):
    chosen = {}
    for case in table().values():
        types = {data.dtype for data in arguments_of(case)}
        is_usual = types <= {"float32", "complex64", "int64", "int32", "bool"} and not isinstance(case.instead, type)
        is_wanted = not parts or any(part in case.name for part in parts)
        own = elements // 10 if re.search(SUPERLINEAR, case.function) else elements
        if is_usual and is_wanted and case.function not in chosen and (sizes := sizes_for(case, own)):
            chosen[case.function] = case.name, sizes
    return dict(chosen.values())


def resident(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) << 10


def measured(case, repeats):
    """The best time, the rise of memory, and the inputs' shapes."""
    import paddle

    tensors = stretched(case, repeats)

    def run():
        start = time.process_time()
        results = [x for x in case.call(*tensors) if isinstance(x, paddle.Tensor) and not x.stop_gradient]
        if case.gradients and (results := [x for x in results if re.search("float|complex", str(x.dtype))]):
            paddle.autograd.backward(results, [paddle.ones_like(x) for x in results])
        seconds = time.process_time() - start
        for x in tensors:
            x.clear_gradient(False)
        return seconds

    times = [run()]
    if "oarlock" in sys.modules:  # Paddle keeps no pool on the CPU
        paddle.device.empty_cache()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    times.append(run())
    rise = resident("VmHWM") - before
    while len(times) < 5 and sum(times[1:]) < 0.06:
        times.append(run())
    return min(times), rise, [list(x.shape) for x in tensors]


def read(path):
    return dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}


def work(rows, path):
    """Measures the rows that `path` lacks. One that crashes or hangs the process stays there as None."""
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    cases, done = table(), read(path)
    with path.open("a", buffering=1) as file:
        for name in [name for name in rows if name not in done]:
            print(json.dumps([name, None]), file=file)
            faulthandler.dump_traceback_later(SECONDS_FOR_A_ROW, exit=True)
            try:
                result = [measured(cases[name], repeats) for repeats in rows[name]]
            except Exception as error:
                result = repr(error)[:200]
            print(json.dumps([name, result]), file=file)


def run_side(python, rows, folder, side):
    path, threads = folder / f"{side}.jsonl", {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    env = {name: value for name, value in os.environ.items() if side == "ours" or name != "PYTHONPATH"} | threads
    while rows.keys() - (done := read(path)).keys():
        command = [python, __file__, "--keep", folder, "--side", side]
        worker = subprocess.run(command, env=env, capture_output=True, text=True)
        if len(read(path)) == len(done):
            raise SystemExit(worker.stderr)
    return read(path)


def report(rows, ours, peer):
    print(f"{'':44} {'ms, Paddle':>19} {'ms, Oarlock':>19} {'MB at 10x':>13}")
    ratios, counts = [], {"slower": 0, "grows": 0, "memory": 0}
    for name in rows:
        if not (isinstance(ours[name], list) and isinstance(peer[name], list)):
            if isinstance(peer[name], list):
                print(f"{name:44} FAILED: {ours[name] or 'crashed or took too long'}")
            continue
        (small, _, _), (large, memory, shapes) = ours[name]
        (their_small, _, _), (their_large, their_memory, _) = peer[name]
        ratios.append((their_small / small, their_large / large))
        faults = {
            "slower": small > 1.1 * their_small + NOISE_SECONDS or large > 1.1 * their_large + NOISE_SECONDS,
            "grows": large > 20 * small and large / small > 2 * their_large / their_small,
            "memory": memory > 2 * their_memory + NOISE_BYTES,
        }
        if found := [fault for fault in faults if faults[fault]]:
            times = " ".join(f"{seconds * 1e3:9.2f}" for seconds in (their_small, their_large, small, large))
            print(f"{name:44} {times} {their_memory >> 20:6} {memory >> 20:6}  {', '.join(found)} {shapes}")
        for fault in found:
            counts[fault] += 1
    small, large = np.exp(np.log(ratios).mean(0))
    print(f"{len(ratios)} rows: {small:.2f}x Paddle's speed, and {large:.2f}x at ten times the size; {counts}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--peer", help="a Python that has PaddlePaddle")
    parser.add_argument("--elements", type=int, default=100_000, help="of the largest tensor, at the smaller size")
    parser.add_argument("--keep", type=Path, help="a folder for the results; what it already has is not measured again")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    if args.side:
        return work(json.loads((args.keep / "rows.json").read_text()), args.keep / f"{args.side}.jsonl")
    if not args.peer:
        parser.error("--peer is needed")
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "rows.json").exists():
            (folder / "rows.json").write_text(json.dumps(choose_rows(args.parts, args.elements)))
        rows = json.loads((folder / "rows.json").read_text())
        report(rows, run_side(sys.executable, rows, folder, "ours"), run_side(args.peer, rows, folder, "peer"))


if __name__ == "__main__":
    main()
