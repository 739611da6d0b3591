"""`make test-cuda`: the operator table, the device tests and the benchmark's networks, on the CUDA backend.

Without a GPU they run on the stand-in of tests/devices, and NVRTC then compiles every kernel that they generated.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from oarlock.backends import plugins
from oarlock.backends.cuda import compiler

ROOT = Path(__file__).parents[1]
ARCHITECTURES = (80, 90)
TESTS = [f"tests/devices/{name}.py" for name in ("device_programs", "cuda_programs", "benchmark_networks")]


def run_tests(*options: str, **variables: str) -> None:
    command = [sys.executable, "-m", "pytest", "-q", "--numprocesses", "auto", "--maxprocesses", "8", *options]
    table = ["-p", "devices.on_device", "tests/optable/test_table.py", "-k", "eager or to_static"]
    environment = os.environ | {"TEST_DEVICE": "gpu:0", "OARLOCK_VERIFY_IR": "1"} | variables
    statuses = [subprocess.run([*command, *tests], cwd=ROOT, env=environment).returncode for tests in (TESTS, table)]
    if any(statuses):
        sys.exit("Tests of the CUDA backend failed.")


def compile_kernel(path: Path) -> None:
    for architecture in ARCHITECTURES:
        compiler.compiled(path.read_text(encoding="utf-8"), architecture)


def main() -> None:
    if plugins.device_count("gpu"):
        run_tests()
        print("The tests ran on the GPU.")
        return
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        run_tests("-p", "devices.cuda_stand_in", STAND_IN=folder)
        count = len(list(pool.map(compile_kernel, Path(folder).glob("*.cu"), chunksize=16)))
        graphs = len(list(Path(folder).glob("*.cudnn")))
    targets = " and ".join(f"sm_{architecture}" for architecture in ARCHITECTURES)
    print(f"NVRTC compiled {count} kernels for {targets}, and cuDNN accepted the description of {graphs} graphs.")
    print("There is no GPU here, so none of them was run on one.")


if __name__ == "__main__":
    main()
