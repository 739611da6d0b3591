"""Records `../exports.tar.xz`: tiny networks exported by PaddlePaddle 2 and 3, with what it returns for them.

    python record_exports.py PYTHON_WITH_PADDLE_2 PYTHON_WITH_PADDLE_3 [CASE...]

Naming cases records those again and keeps the rest. In the archive, `CASE/v2` and `CASE/v3` hold `model.pdmodel` or
`model.json`, `model.pdiparams` if there are weights, and `io.npz` with `K.in.NAME` and `K.out.POSITION` for two
input shapes K.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import zlib
from pathlib import Path

ARCHIVE = Path(__file__).resolve().parents[1] / "exports.tar.xz"


def without_call_stacks(path):
    """They hold the exporter's own paths."""
    if path.suffix == ".json":

        def emptied(node):
            if node.get("N") == "op_callstack":
                node["AT"]["D"] = []
            return node

        path.write_text(json.dumps(json.loads(path.read_text(), object_hook=emptied), separators=(",", ":")))
    else:
        from paddle.base.proto.framework_pb2 import ProgramDesc

        program = ProgramDesc.FromString(path.read_bytes())
        for attribute in (attribute for block in program.blocks for op in block.ops for attribute in op.attrs):
            if attribute.name == "op_callstack":
                del attribute.strings[:]
        path.write_bytes(program.SerializeToString())


def export(case, prefix):
    import numpy as np

    import paddle

    specs = [paddle.static.InputSpec(spec.declared, spec.dtype, f"x{i}") for i, spec in enumerate(case.inputs)]
    if case.converted:
        paddle.jit.save(paddle.jit.to_static(case.function, specs, full_graph=True), prefix)
        return
    paddle.enable_static()
    main, startup = paddle.static.Program(), paddle.static.Program()
    with paddle.static.program_guard(main, startup):
        inputs = [paddle.static.data(spec.name, spec.shape, spec.dtype) for spec in specs]
        outputs = case.function(*inputs)
    executor = paddle.static.Executor()
    executor.run(startup)
    for index, parameter in enumerate(main.global_block().all_parameters()):
        variable = paddle.static.global_scope().find_var(parameter.name)
        if variable is not None and np.array(variable.get_tensor()).dtype == np.float32:
            low = 0.3 if len(parameter.shape) == 1 else -0.6  # variances must be positive
            values = np.random.RandomState(index).uniform(low, low + 1.2, parameter.shape).round(1)
            variable.get_tensor().set(values.astype("float32"), paddle.CPUPlace())
    outputs = list(outputs) if isinstance(outputs, (list, tuple)) else [outputs]
    paddle.static.save_inference_model(prefix, inputs, outputs, executor, program=main)


def record(name, case, folder):
    import numpy as np

    import paddle

    export(case, str(folder / "model"))
    (folder / "model.pdiparams.info").unlink(missing_ok=True)
    without_call_stacks(next(path for path in folder.iterdir() if path.suffix != ".pdiparams"))
    paddle.enable_static()
    executor, arrays = paddle.static.Executor(), {}
    for k in (0, 1):
        random = np.random.RandomState(zlib.crc32(name.encode()) % 1000 + k)
        inputs = {f"x{i}": spec.sample(k, random) for i, spec in enumerate(case.inputs)}
        with paddle.static.scope_guard(paddle.static.Scope()):
            loaded, feeds, fetches = paddle.static.load_inference_model(str(folder / "model"), executor)
            outputs = executor.run(loaded, {feed: inputs[feed] for feed in feeds}, fetches, return_numpy=False)
        arrays |= {f"{k}.in.{feed}": inputs[feed] for feed in feeds}
        arrays |= {f"{k}.out.{i}": np.array(output) for i, output in enumerate(outputs)}
    np.savez(folder / "io.npz", **arrays)


def record_all(root, names):
    """Runs under PaddlePaddle. Each case has a process of its own, since some crash or hang it."""
    from networks import CASES

    import paddle

    version = "v" + paddle.__version__[0]
    for name in names or CASES:
        if version not in CASES[name].versions:
            continue
        folder = root / name / version
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        if os.fork() == 0:
            signal.alarm(20)
            try:
                record(name, CASES[name], folder)
            except Exception as error:
                print(name, version, type(error).__name__, " ".join(str(error).split())[-250:], flush=True)
            os._exit(0)
        os.wait()
        if not (folder / "io.npz").exists():
            print(name, version, "is left out", flush=True)
            shutil.rmtree(folder)


def anonymous(member):
    return member.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)


def main(paddle2, paddle3, *names):
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        if names:
            with tarfile.open(ARCHIVE) as archive:
                archive.extractall(root, filter="data")
        for python in (paddle2, paddle3):
            subprocess.run([python, "-B", __file__, "--into", root, *names], check=True)
        with tarfile.open(ARCHIVE, "w:xz", format=tarfile.GNU_FORMAT) as archive:
            for path in sorted(root.glob("*/*/*"), key=lambda path: (path.suffix, path)):
                archive.add(path, path.relative_to(root).as_posix(), filter=anonymous)


if __name__ == "__main__":
    if sys.argv[1] == "--into":
        record_all(Path(sys.argv[2]), sys.argv[3:])
    else:
        main(*sys.argv[1:])
