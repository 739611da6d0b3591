"""Compares seeded random networks with float64: eagerly, in both modes of `to_static` and in the predictor.

    python scripts/random_networks.py FIRST [END] [--sizes fixed|varying] [--routes eager,predictor] [--show]

The seeds run from FIRST up to END. Odd ones compile kernels for even the smallest tensors. Half of the networks run at
four input shapes through one static function and one export. A failing network is cut to its shortest failing start
and printed. The status is 1 if any failed.
"""

import argparse
import collections
import dataclasses
import faulthandler
import gc
import sys
import time
import traceback
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from networks.compare import ROUTES, Difference, check, recipe_of

from oarlock.backends.cpu.codegen.jit import statistics


def failure(recipe, routes, counts):
    try:
        counts["runs compared"] += check(recipe, routes)
    except Difference as difference:
        return str(difference)
    except Exception:
        return traceback.format_exc(limit=-4)
    return None


def shortest_failing(recipe, routes):
    for count in range(1, len(recipe.steps)):
        start = dataclasses.replace(recipe, steps=recipe.steps[:count], outputs=[recipe.steps[count - 1].name])
        if problem := failure(start, routes, collections.Counter()):
            return start, problem
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("first", type=int)
    parser.add_argument("end", type=int, nargs="?")
    parser.add_argument("--sizes", choices=["fixed", "varying"], help="make every network of one kind")
    parser.add_argument("--routes", default=",".join(ROUTES), help="default: %(default)s")
    parser.add_argument("--show", action="store_true", help="print each network before it runs, as for a crash")
    given = parser.parse_args()
    routes = given.routes.split(",")
    if not set(routes) <= set(ROUTES):
        parser.error(f"the routes are {', '.join(ROUTES)}")
    counts, failed = collections.Counter(), []
    for seed in range(given.first, given.first + 1 if given.end is None else given.end):
        try:
            recipe = recipe_of(seed, given.sizes and given.sizes == "varying")
        except Exception:  # making a network runs it eagerly
            failed.append(seed)
            print(f"seed {seed}: {traceback.format_exc()}", flush=True)
            continue
        if given.show:
            print(recipe, flush=True)
        counts["networks"] += 1
        counts["at several sizes"] += len(recipe.shapes) > 1
        if problem := failure(recipe, routes, counts):
            failed.append(seed)
            print(*shortest_failing(recipe, routes) or (recipe, problem), sep="\n", end="\n\n", flush=True)
    print(*(f"{count} {what}" for what, count in counts.items()), sep=", ")
    print(f"{statistics.compiled} kernels compiled, {time.process_time():.0f} s of processor time")
    print(f"{len(failed)} failed", *failed)
    return bool(failed)


if __name__ == "__main__":
    faulthandler.enable()
    warnings.simplefilter("ignore")
    gc.set_threshold(100_000)  # plans and kernels pile up, and each full collection visits them all
    sys.exit(main())
