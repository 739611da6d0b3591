"""Runs seeded random calls on Oarlock and on PaddlePaddle, and compares results, types and gradients.

    python scripts/differential.py PYTHON_WITH_PADDLEPADDLE [--calls 20000] [--seed 0] [--only REGEX]

A call is a row of the operator table with other shapes, types, values or options. Batches of calls run in child
processes, so a crash or a hang is survived and laid to its call. A call that differs is run again alone, since
PaddlePaddle may have damaged its memory earlier. The status is 1 if Oarlock crashed, or if `known_differences.py`
finds no excuse for a difference.
"""

import argparse
import collections
import dataclasses
import faulthandler
import math
import multiprocessing
import os
import pickle
import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from known_differences import Difference, explanation
from optable import cases
from third_opinions import inputs_of, plainest

BATCH, SECONDS_PER_CALL = 250, 30
TOLERANCES = {"float16": 2e-2, "bfloat16": 1e-1}
TYPES = ["float64"] * 4 + ["float32", "float16", "int32", "int64", "int64", "uint8", "bool", "complex64"]


def _each_tensor(arguments, change):
    return cases.mapped(lambda leaf: change(leaf) if isinstance(leaf, cases.Data) else leaf, arguments)


def _tensors(arguments):
    return [leaf for leaf in cases.leaves(arguments) if isinstance(leaf, cases.Data)]


def _reshaped(arguments, rng, new_shape):
    """Values are drawn from the old ones, so they stay in the function's domain."""

    def change(data):
        shape = tuple(new_shape(data.values.shape))
        if shape == data.values.shape:
            return data
        return dataclasses.replace(data, values=np.resize(rng.permutation(data.values.ravel()), shape))

    has_room = all(math.prod(new_shape(data.values.shape)) < 100_000 for data in _tensors(arguments))
    return _each_tensor(arguments, change) if has_room else arguments


def resized(arguments, rng, choices=(1, 1, 2, 3, 5, 8, 17)):
    sizes = [size for data in _tensors(arguments) for size in data.values.shape] or [1]
    old, new = rng.choice(sizes), int(rng.choice(choices))
    return _reshaped(arguments, rng, lambda shape: [new if size == old else size for size in shape])


def emptied(arguments, rng):
    return resized(arguments, rng, [0])


def enlarged(arguments, rng):
    """Large enough for generated kernels."""
    largest = max((data.values.size for data in _tensors(arguments)), default=1)
    return resized(arguments, rng, [2 + 16_000 // max(largest, 1)])


def reranked(arguments, rng):
    ways = [lambda shape: (), lambda shape: shape[1:], lambda shape: (2, *shape), lambda shape: (*shape, 1)]
    return _reshaped(arguments, rng, ways[rng.integers(len(ways))])


def retyped(arguments, rng):
    old, new = rng.choice([data.dtype for data in _tensors(arguments)] or [""]), str(rng.choice(TYPES))

    def change(data):
        if data.dtype != old:
            return data
        values = data.values if "complex" in new else data.values.real
        return dataclasses.replace(data, dtype=new, values=np.abs(values) if new == "uint8" else values)

    return _each_tensor(arguments, change)


def _sprinkling(name, specials):
    def mutate(arguments, rng):
        def change(data):
            if "float" not in data.dtype:
                return data
            shape = data.values.shape
            values = np.where(rng.random(shape) < 0.3, rng.choice(specials, shape), data.values)
            return dataclasses.replace(data, values=values)

        return _each_tensor(arguments, change)

    mutate.__name__ = name
    return mutate


def strided(arguments, rng):
    return _each_tensor(
        arguments, lambda data: dataclasses.replace(data, transposed=data.values.ndim > 1 and not data.transposed)
    )


def detached(arguments, rng):
    return _each_tensor(arguments, lambda data: dataclasses.replace(data, grad=data.grad and rng.random() < 0.5))


def options(arguments, rng):
    """Another axis, size, switch or factor."""
    numbers = [at for at, leaf in enumerate(cases.leaves(arguments)) if type(leaf) in (bool, int, float)]
    chosen, counter = rng.choice(numbers or [-1]), iter(range(10**9))

    def change(leaf):
        if next(counter) != chosen:
            return leaf
        if isinstance(leaf, bool):
            return not leaf
        return leaf + int(rng.choice([-2, -1, 1, 2])) if isinstance(leaf, int) else leaf * float(rng.choice([0.5, 2]))

    return cases.mapped(change, arguments)


nonfinite, zeros = _sprinkling("nonfinite", [np.nan, np.inf, -np.inf]), _sprinkling("zeros", [0.0, 0.0, 1.0, -1.0])
MUTATIONS = [resized, resized, emptied, reranked, retyped, retyped, nonfinite, zeros, strided, detached, options]
MUTATIONS = [*MUTATIONS, options] * 4 + [enlarged]


class Calls:
    """The calls by number. Both sides make the same ones from the seed."""

    def __init__(self, seed):
        rows = [case for family in cases.families() for case in cases.cases_of(family) if case.instead is None]
        self.seed, self.rows = seed, [(case, case.arguments) for case in rows if _tensors(case.arguments)]

    def plainest(self, number):
        """The call in float64 and row-major memory. Floats that a mutation made integers are floats again."""
        original = _tensors(self.rows[number % len(self.rows)][1])
        return plainest(self[number][0], [at for at, data in enumerate(original) if "float" in data.dtype])

    def __getitem__(self, number):
        """The row with its new arguments, and the names of the mutations."""
        turn, row = divmod(number, len(self.rows))
        case, arguments = self.rows[row]
        rng = np.random.default_rng([self.seed, turn, *case.name.encode()])  # so a new row changes no other's calls
        arguments = _each_tensor(
            arguments,
            lambda data: dataclasses.replace(
                data, values=np.array(data.values(rng) if callable(data.values) else data.values)
            ),
        )
        mutations = [MUTATIONS[at] for at in rng.choice(len(MUTATIONS), 1 + (rng.random() < 0.25))]
        for mutate in mutations:
            arguments = mutate(arguments, rng)
        case.arguments = arguments
        return case, [mutate.__name__ for mutate in mutations]


def _outcome(case):
    try:
        found = case.outcome()
    except Exception as error:  # in the backward pass, or while making an input
        wanted, case.gradients = case.gradients, False
        try:
            found = case.outcome() | {"backward": repr(error)[:200]}
        except Exception:
            found, case.error = {"error": None}, error
        case.gradients = wanted
    return {"error": f"{type(case.error).__name__}: {str(case.error).strip()[:200]}"} if "error" in found else found


def _run_batch(calls, numbers, sender):
    """A number's complement stands for its plainest form."""
    for number in numbers:
        faulthandler.dump_traceback_later(SECONDS_PER_CALL, exit=True)
        sender.send(_outcome(calls[number][0] if number >= 0 else calls.plainest(~number)))
    os._exit(0)


def work(path):
    """One side: runs the calls named in a file, and replaces its content with their outcomes."""
    cases.paddle.disable_signal_handler()  # PaddlePaddle's own can turn a crash into a hang
    seed, waiting, batch = pickle.loads(path.read_bytes())
    if ("oarlock" in sys.modules) != (path.name == "ours"):
        sys.exit(f"{sys.executable} imports the wrong paddle: {cases.paddle.__file__}")
    calls, outcomes, context = Calls(seed), {}, multiprocessing.get_context("fork")
    while waiting:
        receiver, sender = context.Pipe(duplex=False)
        child = context.Process(target=_run_batch, args=(calls, waiting[:batch], sender))
        child.start()
        sender.close()
        for number in waiting[:batch]:
            waiting.pop(0)
            try:
                outcomes[number] = receiver.recv()
            except (EOFError, OSError):
                child.join()
                outcomes[number] = {"crash": f"status {child.exitcode}"}
                break
        child.join()
    path.write_bytes(pickle.dumps(outcomes))


def run_both(peer, seed, numbers, batch):
    """Our outcomes and the peer's, by number."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w+", errors="replace") as log:
        paths, sides = [Path(folder, "ours"), Path(folder, "theirs")], []
        for python, path in zip((sys.executable, peer), paths):
            path.write_bytes(pickle.dumps((seed, numbers, batch)))
            command = [python, __file__, "--work", path]
            sides.append(subprocess.Popen(command, stdout=log, stderr=log, env=environment, cwd=folder))
            environment.pop("PYTHONPATH", None)  # it may lead to Oarlock
        if [side.wait() for side in sides] != [0, 0]:
            log.seek(0)
            sys.exit(f"a side could not run:\n{log.read()[-2000:]}")
        return [pickle.loads(path.read_bytes()) for path in paths]


def compare(case, ours, theirs):
    """The kind of agreement, or else a list of the differences."""
    if "crash" in ours:
        return [Difference("crash", ours["crash"])]
    if "crash" in theirs:
        return "PaddlePaddle crashes"
    if "error" in theirs:
        return "both refuse" if "error" in ours else "only PaddlePaddle refuses"
    if "error" in ours:
        return [Difference("refused", ours["error"])]
    found = []
    if ours["dtypes"].tolist() != theirs["dtypes"].tolist():
        found.append(Difference("dtype", f"{ours['dtypes']} against {theirs['dtypes']}"))
    if "backward" in ours and "backward" not in theirs:
        found.append(Difference("backward", ours["backward"]))
    tolerance = max(case.tolerance or 0, 5e-4, *(TOLERANCES.get(data.dtype, 0) for data in inputs_of(case)))
    for name in [name for name in theirs if name in ours and name.startswith(("result", "gradient"))]:
        found += filter(None, [Difference.between(name, ours[name], theirs[name], tolerance)])
    return found or "agree"


def described(case):
    def short(leaf):
        if isinstance(leaf, cases.Data):
            return f"{leaf.dtype}{list(leaf.values.shape)}{'T' * leaf.transposed}"
        return leaf.__name__ if hasattr(leaf, "__name__") else leaf

    return f"{case} {str(cases.mapped(short, case.arguments)).replace(chr(39), '')}"


def judge(calls, number, differences, plain_outcome):
    """The reasons for a call's differences if each has one, and a line for each that has none."""
    case, mutations = calls[number]
    reasons = [explanation(case, difference, plain_outcome) for difference in differences]
    lines = [
        f"{number} {difference.kind} ({' '.join(mutations)}): {described(case)}: {difference.details}"
        for difference, reason in zip(differences, reasons)
        if reason is None
    ]
    return None if lines else f"known: {reasons[0]}", lines


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", help="a Python that has PaddlePaddle")
    parser.add_argument("--calls", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", metavar="REGEX", help="run only the calls whose row's name matches")
    given = parser.parse_args()
    calls = Calls(given.seed)
    numbers = [at for at in range(given.calls) if re.search(given.only, calls.rows[at % len(calls.rows)][0].name)]
    peer, counts, unexplained = os.path.abspath(given.peer), collections.Counter(), []
    ours, theirs = run_both(peer, given.seed, numbers, BATCH)
    differing = []
    for number in numbers:
        verdict = compare(calls[number][0], ours[number], theirs[number])
        if isinstance(verdict, str):
            counts[verdict] += 1
        elif verdict[0].kind == "crash":  # it counts even if it takes the calls before it to happen
            unexplained.append(f"{number} crash: {described(calls[number][0])}: {verdict[0].details}")
        elif reasons := judge(calls, number, verdict, {})[0]:
            counts[reasons] += 1
        else:
            differing.append(number)
    ours, theirs = run_both(peer, given.seed, [*differing, *(~number for number in differing)], 1)
    for number in differing:
        verdict = compare(calls[number][0], ours[number], theirs[number])
        reasons, lines = (verdict, []) if isinstance(verdict, str) else judge(calls, number, verdict, theirs[~number])
        counts.update([reasons] if reasons else [])
        unexplained += lines
    print(*unexplained, *(f"{count:6} {kind}" for kind, count in counts.most_common()), sep="\n")
    print(f"{len(unexplained):6} unexplained differences")
    return bool(unexplained)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.exit(work(Path(sys.argv[2])) if sys.argv[1:2] == ["--work"] else main())
