"""Parses the command line, and prints a command's report."""

from __future__ import annotations

import argparse
import importlib
import json
import pickle
import sys
from collections.abc import Sequence

import oarlock
from oarlock.profiling import printable

_EXIT_CODES = "exit status: 0 if all is well, 1 if the command found a problem, 2 if it could not do its work"


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive integer")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="oarlock", description="Tools for Oarlock's users.", epilog=_EXIT_CODES)
    parser.add_argument("--version", action="version", version=f"oarlock {oarlock.__version__}")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, runs: str, purpose: str, among: argparse._SubParsersAction = commands
    ) -> argparse.ArgumentParser:
        added = among.add_parser(name, help=purpose, description=purpose, epilog=_EXIT_CODES)
        added.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON object")
        added.set_defaults(command=runs)
        return added

    def takes_model(added: argparse.ArgumentParser) -> argparse.ArgumentParser:
        added.add_argument(
            "model", help="an exported model: its program's file, its path without a suffix, or its folder"
        )
        shape = "of an input; a size may be a range, FIRST:LAST or FIRST:LAST:STEP"
        added.add_argument("--shape", action="append", default=[], metavar="[NAME=]1,3,48,100:700", help=shape)
        added.add_argument("--threads", type=_count)
        return added

    command("doctor", "doctor.run", "describe this machine and check that training and inference work")
    check = command("check", "check.run", "list the Paddle names that some source uses and Oarlock lacks")
    check.add_argument("paths", nargs="+", metavar="PATH", help="scripts, whose imports are followed, or folders")
    inspect = command("inspect", "inspection.run", "describe an exported model or a checkpoint")
    inspect.add_argument("file")
    inspect.add_argument("--draw", metavar="OUT.dot", help="write the model's graph for Graphviz")
    bench = takes_model(command("bench", "bench.run", "time an exported model on random input"))
    bench.add_argument("--runs", type=_count, default=50)
    quantize = command("quantize", "quantize.run", "make an int8 model, and report its error, speed and size")
    quantize.add_argument(
        "model", help="a float32 export: its program's file, its path without a suffix, or its folder"
    )
    quantize.add_argument("out", help="the folder for the quantised model")
    quantize.add_argument("--calibration", required=True, metavar="FOLDER", help=".npy or .npz files of real inputs")
    quantize.add_argument("--tolerance", type=float, help="the largest error, as a share of the outputs' spread")
    quantize.add_argument("--threads", type=_count)
    convert = command("convert", "convert.run", "write an exported model as ONNX")
    convert.add_argument("model", help="an export: its program's file, its path without a suffix, or its folder")
    convert.add_argument("out", metavar="OUT.onnx")
    convert.add_argument("--opset", type=int, help="from 13; the default is 17")
    declared = "of an input in the file; a size that may vary is a name"
    convert.add_argument("--shape", action="append", default=[], metavar="[NAME=]batch,3,48,width", help=declared)
    convert.add_argument("--signed-bytes", action="store_true", help="quantise to int8 alone, as TensorRT needs")
    convert.add_argument("--check", action="store_true", help="compare ONNX Runtime's results with the predictor's")
    convert.add_argument("--inputs", metavar="FILE", help="check on this .npy or .npz file, not on random numbers")
    convert.add_argument("--tolerance", type=float, default=1e-3, help="as a share of an output's largest value")
    actions = command("cache", "cache.show", "show, clear or warm the kernel cache").add_subparsers(metavar="ACTION")
    command("show", "cache.show", "where the cache is, and how large", actions)
    command("clear", "cache.clear", "delete the cached kernels", actions)
    takes_model(command("warm", "cache.warm", "compile the kernels that a model needs", actions))
    stand_in = command("stand-in", "stand_in.run", "write a wheel that stands in for paddlepaddle or paddle2onnx")
    stand_in.add_argument("folder", nargs="?", default=".")
    stand_in.add_argument("--name", default="paddlepaddle", choices=["paddlepaddle", "paddlepaddle-gpu", "paddle2onnx"])
    stand_in.add_argument("--as-version", help="the default is 3.3.1, or 2.1.0 for paddle2onnx")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    module, function = options.command.split(".")
    try:
        report = getattr(importlib.import_module(f"oarlock_cli.{module}"), function)(options)
    except (OSError, ValueError, ImportError, MemoryError, NotImplementedError, pickle.UnpicklingError) as error:
        message = printable(" ".join(str(error).split()))
        print(
            json.dumps({"error": message}) if options.json else f"oarlock: {message}",
            file=sys.stdout if options.json else sys.stderr,
        )
        return 2
    print(json.dumps(report.facts, indent=2) if options.json else "\n".join(report.lines))
    return 0 if report.is_good else 1
