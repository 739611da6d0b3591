"""`oarlock quantize`."""

from __future__ import annotations

import argparse
import dataclasses
import sys

from oarlock.backends.cpu import isa, threads
from oarlock.profiling import printable
from oarlock.quantization import quantize
from oarlock.quantization.quantizer import TOLERANCE
from oarlock_cli.report import Report, table


class _Progress:
    """On a terminal each message replaces the last. A log gets a line for each stage."""

    def __init__(self) -> None:
        self.stage = ""

    def __call__(self, message: str) -> None:
        stage = message.partition(":")[0]
        if sys.stderr.isatty():
            print(f"{message}\x1b[K", end="\r", file=sys.stderr, flush=True)
        elif stage != self.stage:
            print(stage, file=sys.stderr, flush=True)
        self.stage = stage

    def clear(self) -> None:
        if sys.stderr.isatty():
            self("")


def run(options: argparse.Namespace) -> Report:
    if options.threads:
        threads.set_num_threads(options.threads)
    progress, tolerance = _Progress(), TOLERANCE if options.tolerance is None else options.tolerance
    try:
        found = quantize(options.model, options.out, options.calibration, tolerance=tolerance, progress=progress)
    finally:
        progress.clear()
    (slow, fast), (large, small) = found.milliseconds, found.bytes
    where = f"{isa.current().name}, threads: {threads.get_num_threads()}"
    floats = f"{len(found.gainless_layers)} that gain nothing and {len(found.costly_layers)} that cost too much"
    rows = [
        ("error", f"{found.error:.2%} of the outputs' spread, on {found.held_back} inputs that were held back"),
        ("speed", f"{slow:.2f} ms before, {fast:.2f} ms after: {slow / fast:.2f} times as fast ({where})"),
        ("size", f"{large / 1e6:.2f} MB before, {small / 1e6:.2f} MB after"),
        ("layers", f"{len(found.integer_layers)} in integers; in floats, {floats}"),
    ]
    lines = [f"Wrote {printable(found.folder)}, calibrated on {found.calibrated_on} inputs.", *table(rows)]
    if not found.integer_layers:
        lines += ["No layer was quantised." + " A larger --tolerance would allow some." * bool(found.costly_layers)]
    return Report(dataclasses.asdict(found), lines, bool(found.integer_layers))
