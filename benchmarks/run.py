"""Times Oarlock beside the peers that the given Pythons have, each measurement in a process of its own.

A workload is train:NAME or eval:NAME for a network of workloads.py, with @8,3,64,64 for another input shape;
infer:PATH@1,3,224,224 for an exported model (ONNX Runtime and OpenVINO read PATH.onnx); small_ops; or import.
All of it is float32, with no TF32 on a GPU.
"""

import argparse
import collections
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from workloads import FOR_GPUS, TRAINING, network

MODES = {"oarlock": ("eager", "lazy", "whole"), "paddle": ("eager", "whole"), "torch": ("eager", "whole")}
RUNTIMES = {"oarlock": ("plain",), "paddle": ("plain", "onednn"), "onnxruntime": ("plain",), "openvino": ("plain",)}
Step = Callable[[], Any]


def shape_of(text: str) -> list[int]:
    return [int(size) for size in text.split(",")]


def network_step(library: Any, mode: str, name: str, trains: bool) -> Step:
    name, _, given = name.partition("@")
    random, shape = np.random.default_rng(0), shape_of(given) if given else (TRAINING | FOR_GPUS)[name]
    x, y = library.tensor(random.standard_normal(shape, "float32")), library.tensor(random.integers(0, 10, shape[0]))
    net = network(name, library)
    if library.__name__ == "torch":
        if len(shape) == 4:
            net, x = (each.to(memory_format=library.channels_last) for each in (net, x))
        optimizer = library.optim.Adam(net.parameters(), 1e-5, fused=True)
        clear, net = optimizer.zero_grad, net if mode == "eager" else library.compile(net)
    else:
        optimizer = library.optimizer.Adam(1e-5, parameters=net.parameters())
        clear, net = (
            optimizer.clear_grad,
            net if mode == "eager" else library.jit.to_static(net, full_graph=mode == "whole"),
        )

    def train() -> None:
        library.nn.functional.cross_entropy(net(x), y).backward()
        optimizer.step()
        clear()

    net.train() if trains else net.eval()
    return train if trains else library.no_grad()(lambda: net(x))


def inference_step(library: Any, mode: str, model: str, threads: int) -> Step:
    stem, _, shape = model.rpartition("@")
    x = np.random.default_rng(0).standard_normal(shape_of(shape), "float32")
    if library.__name__ == "onnxruntime":
        options = library.SessionOptions()
        options.intra_op_num_threads = threads
        session = library.InferenceSession(f"{stem}.onnx", options)
        return lambda: session.run(None, {session.get_inputs()[0].name: x})
    if library.__name__ == "openvino":
        settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
        compiled = library.Core().compile_model(f"{stem}.onnx", "CPU", settings)
        return lambda: compiled(x)
    program = f"{stem}.json" if Path(f"{stem}.json").exists() else f"{stem}.pdmodel"
    config = library.inference.Config(program, f"{stem}.pdiparams")
    config.set_cpu_math_library_num_threads(threads)
    config.enable_mkldnn() if mode == "onednn" else config.disable_mkldnn()
    predictor = library.inference.create_predictor(config)
    return lambda: predictor.run([library.to_tensor(x)])[0].numpy()


def small_operators(library: Any) -> None:
    x = weight = library.ones([8], requires_grad=True)
    for _ in range(300):
        x = library.tanh(x * weight + 0.5)
    x.sum().backward()


def use_gpu(library: Any) -> Step:
    """Gives what waits for the GPU's work."""
    if library.__name__ == "torch":
        library.set_default_device("cuda")
        library.backends.cudnn.allow_tf32, library.backends.cudnn.benchmark = False, True
        return library.cuda.synchronize
    library.set_device("gpu")
    return library.device.synchronize


def median_seconds(workload: str, engine: str, mode: str, threads: int, on_gpu: bool = False) -> float:
    """Of at least two seconds' worth of steps, after three."""
    library = __import__("paddle" if engine == "oarlock" else engine)
    wait = use_gpu(library) if on_gpu else lambda: None
    if library.__name__ == "paddle":
        library.base.core.set_num_threads(threads)
    elif engine == "torch":
        library.set_num_threads(threads)
    kind, _, name = workload.partition(":")
    step = {
        "train": lambda: network_step(library, mode, name, True),
        "eval": lambda: network_step(library, mode, name, False),
        "infer": lambda: inference_step(library, mode, name, threads),
        "small_ops": lambda: lambda: small_operators(library),
        "import": lambda: lambda: subprocess.run([sys.executable, "-c", f"import {library.__name__}"], check=True),
    }[kind]()
    times: list[float] = []
    while len(times) < 6 or sum(times[3:]) < 2:
        start = time.perf_counter()
        step()
        wait()
        times.append(time.perf_counter() - start)
    return statistics.median(times[3:])


def engines_of(python: str) -> list[str]:
    script = f"import importlib.util as u; print(*[name for name in {[*(RUNTIMES | MODES)]} if u.find_spec(name)])"
    found = subprocess.check_output([python, "-c", script], text=True).split()
    return [name for name in found if name != "paddle" or "oarlock" not in found]


def compare(workload: str, pythons: dict[str, str], settings: list[str], rounds: int) -> None:
    kind, found = workload.partition(":")[0], collections.defaultdict(list)
    for engine, modes in [*(RUNTIMES if kind == "infer" else MODES).items()] * rounds:
        for mode in modes[: 1 if kind in ("small_ops", "import") else None] if engine in pythons else ():
            command = [pythons[engine], __file__, *settings, "--measure", engine, mode, workload]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                print(f"{engine} {mode}:", *done.stderr.strip().splitlines()[-1:], file=sys.stderr)
            found[f"{engine} {mode}"].append(math.inf if done.returncode else float(done.stdout.split()[-1]))
    times = {name: statistics.median(seconds) for name, seconds in found.items()}
    best_peer = min((seconds for name, seconds in times.items() if not name.startswith("oarlock")), default=math.inf)
    print(workload)
    for name, seconds in times.items():
        ratio = f"{best_peer / seconds:6.2f}x the fastest peer" if best_peer < math.inf else ""
        print(f"  {name:18} " + (f"{seconds * 1e3:9.2f} ms {ratio}" if seconds < math.inf else "failed"), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "workloads", nargs="*", default=[*(f"train:{name}" for name in TRAINING), "small_ops", "import"]
    )
    parser.add_argument("--peer", action="append", default=[], metavar="PYTHON", help="a Python that has peers")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=1, help="turns that each engine takes; the median counts")
    parser.add_argument("--gpu", action="store_true", help="for train: and eval:")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(median_seconds(options.workloads[0], *options.measure, options.threads, options.gpu))
    else:
        found = {engine: python for python in (*options.peer, sys.executable) for engine in engines_of(python)}
        for each in options.workloads:
            compare(each, found, ["--threads", str(options.threads), *["--gpu"] * options.gpu], options.rounds)
