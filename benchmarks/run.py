"""Times Oarlock beside the peers that the given Pythons have, each measurement in a process of its own.

A workload is train:NAME or eval:NAME for a network of workloads.py, with @8,3,64,64 for another input shape;
infer:PATH@1,3,224,224 for an exported model (ONNX Runtime and OpenVINO read PATH.onnx); start:PATH@1,3,224,224 for
the time from starting Python to that model's first result; networks:FOLDER for what export_networks.py wrote there;
small_ops; or import.

A size may be a range, FIRST:LAST or FIRST:LAST:STEP. Each step then has a shape that the process has not seen, and the
figure is their mean. Otherwise it is the median of one repeated step. All of it is float32, with no TF32 on a GPU.
"""

import argparse
import collections
import itertools
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from workloads import CHANGING, FOR_GPUS, TOOLKIT_NETWORKS, TRAINING, network

MODES = {"oarlock": ("eager", "lazy", "whole"), "paddle": ("eager", "whole"), "torch": ("eager", "whole")}
RUNTIMES = {"oarlock": ("plain",), "paddle": ("plain", "onednn"), "onnxruntime": ("plain",), "openvino": ("plain",)}
Step = Callable[[], Any]
Prepare = Callable[[np.ndarray], Step]  # makes a step's inputs from an array, outside the timing
WARM_UP, MOST_SHAPES = 8, 100
IMPORT = "from {} import matmul"


def shapes_of(text: str) -> list[tuple[int, ...]]:
    """All the shapes that the sizes and ranges make, in a random order."""
    axes = [[int(part) for part in size.split(":")] for size in text.split(",")]
    shapes = list(itertools.product(*[range(first, (rest or [first])[0] + 1, *rest[1:]) for first, *rest in axes]))
    return [shapes[at] for at in np.random.default_rng(0).permutation(len(shapes))]


def network_steps(library: Any, mode: str, name: str, trains: bool, rank: int) -> Prepare:
    net = network(name, library)
    if library.__name__ == "torch":
        net = net.to(memory_format=library.channels_last) if rank == 4 else net
        optimizer = library.optim.Adam(net.parameters(), 1e-5, fused=True)
        clear, net = optimizer.zero_grad, net if mode == "eager" else library.compile(net)
    else:
        optimizer = library.optimizer.Adam(1e-5, parameters=net.parameters())
        clear, net = (
            optimizer.clear_grad,
            net if mode == "eager" else library.jit.to_static(net, full_graph=mode == "whole"),
        )

    def prepare(array: np.ndarray) -> Step:
        x, y = library.tensor(array), library.tensor(np.arange(len(array)) % 10)
        if library.__name__ == "torch" and rank == 4:
            x = x.to(memory_format=library.channels_last)

        def train() -> None:
            library.nn.functional.cross_entropy(net(x), y).backward()
            optimizer.step()
            clear()

        return train if trains else library.no_grad()(lambda: net(x))

    net.train() if trains else net.eval()
    return prepare


def inference_steps(library: Any, mode: str, stem: str, threads: int) -> Prepare:
    if library.__name__ == "onnxruntime":
        options = library.SessionOptions()
        options.intra_op_num_threads = threads
        session = library.InferenceSession(f"{stem}.onnx", options)
        return lambda x: lambda: session.run(None, {session.get_inputs()[0].name: x})
    if library.__name__ == "openvino":
        settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
        compiled = library.Core().compile_model(f"{stem}.onnx", "CPU", settings)
        return lambda x: lambda: compiled(x)
    program = f"{stem}.json" if Path(f"{stem}.json").exists() else f"{stem}.pdmodel"
    config = library.inference.Config(program, f"{stem}.pdiparams")
    config.set_cpu_math_library_num_threads(threads)
    config.enable_mkldnn() if mode == "onednn" else config.disable_mkldnn()
    predictor = library.inference.create_predictor(config)

    def run(x: np.ndarray) -> np.ndarray:
        predictor.get_input_handle(predictor.get_input_names()[0]).copy_from_cpu(x)
        predictor.run()
        return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()

    return lambda x: lambda: run(x)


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


def seconds_a_step(workload: str, engine: str, mode: str, threads: int, on_gpu: bool = False) -> float:
    kind, _, rest = workload.partition(":")
    name, _, sizes = rest.partition("@")
    library = __import__("paddle" if engine == "oarlock" else engine)
    wait = use_gpu(library) if on_gpu else lambda: None
    if library.__name__ == "paddle" and kind not in ("infer", "first"):
        library.base.core.set_num_threads(threads)
    elif engine == "torch":
        library.set_num_threads(threads)
    shapes = shapes_of(sizes) if sizes else [(TRAINING | FOR_GPUS)[name] if name else ()]
    again = [sys.executable, __file__, "--threads", str(threads), "--measure", engine, mode, f"first:{rest}"]
    prepare = {
        "train": lambda: network_steps(library, mode, name, True, len(shapes[0])),
        "eval": lambda: network_steps(library, mode, name, False, len(shapes[0])),
        "infer": lambda: inference_steps(library, mode, name, threads),
        "first": lambda: inference_steps(library, mode, name, threads),
        "start": lambda: lambda _: lambda: subprocess.check_output(again),
        "small_ops": lambda: lambda _: lambda: small_operators(library),
        "import": lambda: (
            lambda _: lambda: subprocess.check_call([sys.executable, "-c", IMPORT.format(library.__name__)])
        ),
    }[kind]()

    def timed(step: Step) -> float:
        start = time.perf_counter()
        step()
        wait()
        return time.perf_counter() - start

    random = np.random.default_rng(0)
    steps = (prepare(random.standard_normal(shape, "float32")) for shape in shapes[: WARM_UP + MOST_SHAPES])
    if len(shapes) > 1:
        times = list(map(timed, steps))
        return statistics.mean(times[min(WARM_UP, len(times) // 2) :])
    times = [timed(step := next(steps))]
    while kind != "first" and (len(times) < 6 or sum(times[3:]) < 2):
        times.append(timed(step))
    return statistics.median(times[3:] or times)


def expanded(workload: str) -> list[str]:
    kind, _, folder = workload.partition(":")
    shapes = {name: ",".join(map(str, shape)) for name, (_, _, shape) in TOOLKIT_NETWORKS.items()}
    return (
        [f"infer:{folder}/{name}/model@{shape}" for name, shape in shapes.items()] if kind == "networks" else [workload]
    )


def engines_of(python: str) -> list[str]:
    script = f"import importlib.util as u; print(*[name for name in {[*(RUNTIMES | MODES)]} if u.find_spec(name)])"
    found = subprocess.check_output([python, "-c", script], text=True).split()
    return [name for name in found if name != "paddle" or "oarlock" not in found]


def compare(workload: str, pythons: dict[str, str], settings: list[str], rounds: int) -> None:
    kind, found = workload.partition(":")[0], collections.defaultdict(list)
    for engine, modes in [*(RUNTIMES if kind in ("infer", "start") else MODES).items()] * rounds:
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
        "workloads", nargs="*", default=[*CHANGING, *(f"train:{name}" for name in TRAINING), "small_ops", "import"]
    )
    parser.add_argument("--peer", action="append", default=[], metavar="PYTHON", help="a Python that has peers")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=1, help="turns that each engine takes; the median counts")
    parser.add_argument("--gpu", action="store_true", help="for train: and eval:")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(seconds_a_step(options.workloads[0], *options.measure, options.threads, options.gpu))
    else:
        found = {engine: python for python in (*options.peer, sys.executable) for engine in engines_of(python)}
        for each in itertools.chain(*map(expanded, options.workloads)):
            compare(each, found, ["--threads", str(options.threads), *["--gpu"] * options.gpu], options.rounds)
