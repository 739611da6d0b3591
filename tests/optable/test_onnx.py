"""Every row that a model file can be made of, exported to ONNX and run by ONNX Runtime.

The rows share out the oldest opset, the default and the newest, and half of them get sizes that are unknown until they
run. OPTABLE_ONNX_TURN=1 to 5 gives each row one of its other five forms. OPTABLE=FAMILY loads that family alone.
"""

import os
import zlib

import numpy as np
import pytest

pytest.importorskip("onnx", reason="needs the onnx extra")
pytest.importorskip("onnxruntime", reason="needs ONNX Runtime")

import onnxruntime

import paddle
from oarlock.core import dims
from oarlock.core.spec import Spec
from oarlock.formats.export import Port, onnx
from oarlock.ir.builder import Builder
from optable import cases
from optable.onnx_limits import NEED_FIXED_SIZES, NEED_RUNTIME_1_32, UNEXPORTABLE
from optable.reloading import is_fed
from optable.test_table import FAMILIES, TOLERANCES, expected_outcome, recorded

TURN = int(os.environ.get("OPTABLE_ONNX_TURN", 0))
FORMS = [(opset, is_open) for opset in (onnx.OLDEST_OPSET, onnx.DEFAULT_OPSET, onnx.NEWEST_OPSET) for is_open in (0, 1)]
ROWS = [
    pytest.param(family, case, id=f"{family}-{case}")
    for family in FAMILIES
    for case in cases.cases_of(family)
    if case.routes is None or "reloaded" in case.routes
    if not isinstance(case.instead, type) and (case.instead or "error" not in recorded(family)[case.name])
]


def carried(x):
    """ONNX Runtime's Python interface takes no bfloat16 and no complex numbers, so those cross as floats."""
    if x.dtype.is_complex:
        return paddle.stack([paddle.real(x), paddle.imag(x)], -1)
    return x.astype("float32") if x.dtype == paddle.bfloat16 else x


def restored(x, dtype):
    return paddle.complex(x[..., 0], x[..., 1]) if dtype.is_complex else x.astype(dtype)


def traced(case, tensors, is_open):
    """The graph, its ports, their arrays, and what the call returned. If `is_open`, sizes above 1 are unknown."""
    feed = {f"x{at}": carried(x.detach()) for at, x in enumerate(tensors) if is_fed(x)}
    builder, symbols = Builder(), {}

    def given(at, x):
        if not is_fed(x):
            return paddle.to_tensor(x.numpy())
        sizes, dtype = feed[f"x{at}"].spec
        if is_open:
            sizes = tuple(symbols.setdefault(n, dims.unknown()) if n > 1 else n for n in x.dims) + sizes[x.ndim :]
        return restored(builder.input(Spec(sizes, dtype)), x.dtype)

    with builder.active():
        results = case.call(*[given(at, x) for at, x in enumerate(tensors)])
        graph = builder.finish([carried(out) for out in results if isinstance(out, paddle.Tensor)])
    ports = [*map(Port, feed), *(Port(f"w{at}", array=x.array()) for at, x in enumerate(builder.captured))]
    return graph, ports, {name: x.numpy() for name, x in feed.items()}, results


def exported(graph, ports, opset):
    """In `opset`, or else in the one that its error names."""
    names = [f"y{at}" for at in range(len(graph.outputs))]
    try:
        model = onnx.export(graph, ports, names, opset)
    except onnx.OpsetError as error:
        if error.opset is None:
            raise
        model = onnx.export(graph, ports, names, error.opset)
    draws = any(operator.kind.startswith("Random") for operator in model.body.walk())
    return onnx.export(graph, ports, names, 21) if draws and opset > 21 else model  # ONNX Runtime draws in no later one


def run(model, feed):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    onnx.files.check(serialized := model.serialized())
    return onnxruntime.InferenceSession(serialized, options, providers=["CPUExecutionProvider"]).run(None, feed)


def model_of(case, opset, is_open):
    """Some functions need their sizes in Python, and some operators of ONNX need them fixed. Those rows keep them."""
    if is_open and case.name not in NEED_FIXED_SIZES:
        try:
            graph, ports, feed, results = traced(case, case.inputs(), True)
        except (TypeError, ValueError, NotImplementedError):
            return model_of(case, opset, False)
        try:
            if all(isinstance(out, paddle.Tensor) for out in results) and results:
                return exported(graph, ports, opset), feed, results
        except onnx.OpsetError as error:
            if "sizes that are not fixed" not in str(error):
                raise
    graph, ports, feed, results = traced(case, case.inputs(), False)
    return exported(graph, ports, opset) if graph.outputs else None, feed, results


@pytest.mark.parametrize(("family", "case"), ROWS)
def test_matches_paddle_in_onnx_runtime(family, case):
    if case.name in NEED_RUNTIME_1_32:
        pytest.importorskip("onnxruntime", "1.32")
    opset, is_open = FORMS[(zlib.crc32(case.name.encode()) + TURN) % len(FORMS)]
    if case.name in UNEXPORTABLE:
        with pytest.raises(onnx.OpsetError, match=r"\(in no opset\)") as caught:
            model_of(case, opset, False)
        assert UNEXPORTABLE[case.name] in caught.value.causes
        return
    model, feed, results = model_of(case, opset, is_open)
    outputs, expected = iter(run(model, feed) if model else ()), expected_outcome(family, case)
    types = [str(out.dtype) for out in results if isinstance(out, paddle.Tensor)]
    tolerance = case.tolerance or max((TOLERANCES.get(dtype, 5e-5) for dtype in types), default=0)
    for at, out in enumerate(results):
        found, wanted = (
            cases.as_array(out) if not isinstance(out, paddle.Tensor) else next(outputs),
            expected[f"result{at}"],
        )
        if isinstance(out, paddle.Tensor) and out.dtype.is_complex:
            found = found.view(out.dtype.numpy)[..., 0]
        assert found.shape == wanted.shape
        assert found.dtype == wanted.dtype or case.instead
        if wanted.dtype.kind in "fc":
            np.testing.assert_allclose(found, wanted, rtol=tolerance, atol=tolerance)
        else:
            np.testing.assert_array_equal(found, wanted)


@pytest.mark.skipif("OPTABLE" in os.environ, reason="needs all the families")
def test_nine_rows_in_ten_can_be_exported():
    assert UNEXPORTABLE.keys() <= {row.values[1].name for row in ROWS}
    assert len(UNEXPORTABLE) <= len(ROWS) / 10
