"""Records the operators that PaddlePaddle itself uses for the table's rows. Run it with PaddlePaddle 3, and with 2.

    python -m optable.record_operators [PART_OF_A_ROWS_NAME ...]

`exports_v3` and `exports_v2` get small exported programs, with what PaddlePaddle's executor made of them.
`exports_gpu` gets programs alone. `internal_calls` gets calls of `_C_ops`, with their results.
A row is kept only if it uses an operator in a new way.
Naming rows records those, and keeps the rest.
"""

import collections
import json
import os
import pickle
import signal
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from formats.recording.record_exports import without_call_stacks

import paddle
from optable import cases
from optable.operator_rows import GPU_ROWS, ROWS

VERSION = f"v{paddle.__version__[0]}"
CALLS_OF_EACH = 3


def flavour(value):
    """What makes one use of an operator differ from another: its switches, types and ranks, not its numbers."""
    if hasattr(value, "dtype") and hasattr(value, "shape"):
        return str(value.dtype), min(len(value.shape), 1), 0 in value.shape
    return value if isinstance(value, bool | str | None) else (isinstance(value, list | tuple) and len(value) > 0)


def flavours(program):
    for op in program.global_block().ops:
        if VERSION == "v3":
            kind, attrs = op.name(), op.attrs()
            inputs = [flavour(x) for x in op.operands_source() if x.initialized() and x.is_dense_tensor_type()]
        else:
            kind, attrs = op.type, op.all_attrs()
            inputs = [flavour(op.block.var(name)) for name in op.input_arg_names]
        yield repr((kind, inputs, [flavour(value) for name, value in sorted(attrs.items()) if "name" not in name]))


def exported(case, seen, folder):
    tensors = case.inputs()
    feed = {f"x{at}": np.array(x.numpy()) for at, x in enumerate(tensors)}
    dtypes = [x.dtype for x in tensors]
    paddle.enable_static()
    main, executor, prefix = paddle.static.Program(), paddle.static.Executor(), folder / "model"
    with paddle.static.program_guard(main, paddle.static.Program()):
        inputs = [paddle.static.data(name, x.shape, dtype) for (name, x), dtype in zip(feed.items(), dtypes)]
        outputs = [out for out in case.call(*inputs) if type(out).__name__ in ("Value", "Variable")]
        if not outputs or main.global_block().all_parameters() or (kinds := set(flavours(main))) <= seen:
            return None
        paddle.static.save_inference_model(str(prefix), inputs, outputs, executor, program=main)
    without_call_stacks(file := prefix.with_suffix(".json" if VERSION == "v3" else ".pdmodel"))
    runs = []
    with paddle.static.scope_guard(paddle.static.Scope()):
        program, names, fetches = paddle.static.load_inference_model(str(prefix), executor)
        for _ in range(4):
            results = executor.run(program, {name: feed[name].copy() for name in names}, fetches, return_numpy=False)
            runs.append([np.array(each) for each in results])
    is_random = any(a.tobytes() != b.tobytes() for run in runs for a, b in zip(run, runs[0]))
    found = {"program": np.frombuffer(file.read_bytes(), "uint8"), "random": np.array(is_random), "kinds": kinds}
    return found | {name: feed[name] for name in names} | {f"out{at}": x for at, x in enumerate(runs[0])}


def program_alone(case, file):
    """The program of a row that can't run here."""
    paddle.disable_static()
    tensors = case.inputs()
    paddle.enable_static()
    with paddle.static.program_guard(main := paddle.static.Program(), paddle.static.Program()):
        inputs = [paddle.static.data(f"x{at}", x.shape, x.dtype) for at, x in enumerate(tensors)]
        for at, out in enumerate(case.call(*inputs)):
            if out is not None and out.initialized() and out.is_dense_tensor_type():
                paddle._C_ops.fetch(out, f"out{at}", at)
    paddle.base.core.serialize_pir_program(main, str(file))
    without_call_stacks(file)
    return {"program": np.frombuffer(file.read_bytes(), "uint8")}


def described(value, arrays):
    """A form for JSON, in which a tensor is its key in `arrays`."""
    if isinstance(value, list | tuple):
        return {type(value).__name__: [described(each, arrays) for each in value]}
    if isinstance(value, paddle.Tensor):
        if not value._is_initialized() and 0 not in value.shape:
            return {"unset": None}
        arrays[key := f"array{len(arrays)}"] = np.array(value.numpy())
        return {"tensor": key}
    if isinstance(value, paddle.dtype):
        return {"dtype": str(value).rpartition(".")[2]}
    return {"place": None} if "Place" in type(value).__name__ else value


def watch_internal_calls(calls):
    def watched(name, function):
        def call(*args, **kwargs):
            if kwargs or not paddle.in_dynamic_mode():
                return function(*args, **kwargs)
            arrays = {}
            given = described(args, arrays)
            kind = repr([flavour(each) for each in args])
            result = function(*args)
            calls.append((name, kind, {"call": [given, described(result, arrays)], **arrays}))
            return result

        return call

    for module in ("_C_ops", "_legacy_C_ops"):
        for name, function in list(vars(getattr(paddle, module)).items()):
            if callable(function) and not name.startswith("_"):
                setattr(getattr(paddle, module), name, watched(f"{module}.{name}", function))


def record(rows, folder):
    """Appends each row's findings to a file, and starts a new process after a row that crashes PaddlePaddle."""
    log, findings, calls = folder / "findings", [], []
    watch_internal_calls(calls)
    while len(findings) < len(rows):
        if os.fork() == 0:
            seen = {kind for export, _ in findings if export for kind in export["kinds"]}
            with log.open("wb", buffering=0) as file:
                for case in rows[len(findings) :]:
                    signal.alarm(60)
                    export = None
                    calls.clear()
                    paddle.disable_static()
                    try:
                        case.call(*case.inputs())
                        export = exported(case, seen, folder)
                    except Exception as error:
                        if case in ROWS and VERSION == "v3" and not calls:
                            print(case, " ".join(str(error).split())[:200], flush=True)
                    seen |= export["kinds"] if export else set()
                    file.write(pickle.dumps((export, calls)))
            os._exit(0)
        os.wait()
        with log.open("rb") as file:
            while file.peek(1):
                findings.append(pickle.load(file))
        findings += [(None, [])] * (len(findings) < len(rows))
    return findings


def store(name, rows, keeps_the_rest):
    cases.store(name, (cases.recorded(name) if keeps_the_rest else {}) | rows)


def main(*wanted):
    assert "oarlock" not in sys.modules, "run this with a Python that has PaddlePaddle itself"
    warnings.simplefilter("ignore")
    rows = [*ROWS]
    for family in cases.families():
        recorded = cases.recorded(family)
        try:
            rows += [case for case in cases.cases_of(family) if "error" not in recorded.get(case.name, ["error"])]
        except (AttributeError, TypeError):  # the family needs PaddlePaddle 3
            assert VERSION == "v2"
    rows = [case for case in rows if not wanted or any(part in case.name for part in wanted)]
    with tempfile.TemporaryDirectory() as folder:
        findings = record(rows, Path(folder))
        if VERSION == "v3":
            cases.store("exports_gpu", {case.name: program_alone(case, Path(folder) / "a.json") for case in GPU_ROWS})
    exports = {case.name: export for case, (export, _) in zip(rows, findings) if export and export.pop("kinds")}
    store(f"exports_{VERSION}", exports, bool(wanted))
    kept = collections.defaultdict(dict)
    for name, kind, call in (each for _, calls in findings for each in calls):
        arrays = [each for each in call.values() if isinstance(each, np.ndarray)]
        if len(kept[name]) < CALLS_OF_EACH and all(each.size < 1000 and each.dtype != "uint16" for each in arrays):
            kept[name].setdefault(kind, call | {"call": np.array(json.dumps(call["call"], default=str).encode())})
    if VERSION == "v3":
        calls = {f"{name}-{at}": call for name, kinds in kept.items() for at, call in enumerate(kinds.values())}
        store("internal_calls", calls, bool(wanted))


if __name__ == "__main__":
    main(*sys.argv[1:])
