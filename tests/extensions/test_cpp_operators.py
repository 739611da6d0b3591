"""C++ operators. The numbers agree with those of the same source on PaddlePaddle 3.3.1."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import paddle
from oarlock.runtime.extensions import definitions
from paddle.static import InputSpec
from paddle.utils import cpp_extension

pytestmark = pytest.mark.skipif(
    not shutil.which(os.environ.get("CXX", "c++").split()[0]), reason="the system has no C++ compiler"
)

HERE = Path(__file__).parent
X = np.array([1, -2, 1.5], "float32")
ATTRIBUTES = (True, 2, 3 << 40, "abcd", [1, 5], [0.5, 6.0], [7 << 40], ["a", "12345678"])  # they add 36


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bäu de")
    return cpp_extension.load("mine", [HERE / "operators.cc"], extra_cxx_cflags=["-O0"], build_directory=folder)


def leaf(values=X):
    return paddle.to_tensor(values, stop_gradient=False)


def all_kinds(ops):
    def function(x):
        y = ops.add_to(ops.total([ops.cube(x, 0.5), x], None), x)
        return ops.attributes(y, *ATTRIBUTES), *ops.positive(ops.total([x], x) - 1)

    return function


def check_all_kinds(results, x=X):
    right = np.exp(0.5 * x**3 + x) + x + 36, (np.exp(2 * x) - 1)[x > 0], np.flatnonzero(x > 0)
    for result, wanted in zip(results, right, strict=True):
        np.testing.assert_allclose(np.array(result), wanted, rtol=1e-5)


def in_mode(function, mode):
    options = {"lazy": {}, "whole": {"full_graph": True, "input_spec": [InputSpec([None])]}}
    return function if mode == "eager" else paddle.jit.to_static(function, **options[mode])


@pytest.mark.parametrize("mode", ["eager", "lazy", "whole"])
def test_values_and_gradients(ops, mode):
    function = in_mode(all_kinds(ops), mode)
    for x in (X, X[:2], -abs(X)):
        check_all_kinds(function(leaf(x)), x)
    x = leaf()
    in_mode(lambda x: ops.add_to(ops.total([ops.cube(x, 0.5), x], None), x * 2), mode)(x).sum().backward()
    np.testing.assert_allclose(x.grad.numpy(), np.exp(0.5 * X**3 + X) * (1.5 * X**2 + 1) + 2, rtol=1e-5)


def test_strided_input_keywords_and_writing_in_place(ops):
    x = paddle.arange(6, dtype="float64").reshape([2, 3]).T
    assert ops.cube(x=x, factor=2).tolist() == (2 * x**3).tolist()
    base = paddle.zeros([2, 2])
    column = base[:, 0]
    assert ops.add_to(column, paddle.ones([2])) is column
    assert base.tolist() == [[1, 0], [1, 0]]


def test_higher_orders(ops):
    x = leaf()
    (first,) = paddle.grad(ops.cube(x, 2.0), x, create_graph=True)
    (second,) = paddle.grad(first, x, create_graph=True)
    np.testing.assert_allclose(second.numpy(), 12 * X)
    with pytest.raises(OSError, match="no gradient of that order"):
        paddle.grad(second, x)


def test_a_program(ops):
    paddle.enable_static()
    try:
        with paddle.static.program_guard(program := paddle.static.Program()):
            x = paddle.static.data("x", [None])
            x.stop_gradient = False
            fetches = paddle.static.gradients(ops.cube(x, 2.0), x)
        (gradient,) = paddle.static.Executor().run(program, {"x": X}, fetches)
    finally:
        paddle.disable_static()
    np.testing.assert_allclose(gradient, 6 * X**2)


def test_exports(ops, tmp_path, monkeypatch):
    paddle.jit.save(in_mode(all_kinds(ops), "whole"), str(tmp_path / "net"))
    check_all_kinds(paddle.jit.load(str(tmp_path / "net"))(leaf()))
    for program in (tmp_path / "net.json", HERE / "exported_by_paddle.json"):
        predictor = paddle.inference.create_predictor(paddle.inference.Config(program, tmp_path / "net.pdiparams"))
        check_all_kinds(predictor.run([leaf()]))
    monkeypatch.delitem(definitions.LOADED, "cube")
    with pytest.raises(NotImplementedError, match=r"cube \(a C\+\+ operator: import or load"):
        paddle.jit.load(str(tmp_path / "net"))
    assert "cube" in cpp_extension.load_op_meta_info_and_register_op(Path(ops.__file__).with_name("mine.so"))
    assert cpp_extension.parse_op_info("cube") == (["X"], ["factor"], ["Y"])
    assert pickle.loads(pickle.dumps(definitions.LOADED["cube"])) is definitions.LOADED["cube"]


@pytest.mark.parametrize(
    "call, kind, words",
    [
        (lambda ops, x: ops.cube(x, 0.0), OSError, r"a factor of 0 is useless\n.*operators.cc:\d+"),
        (lambda ops, x: ops.cube(x.astype("int64"), 1.0), OSError, "not implemented for data type `int64`"),
        (lambda ops, x: ops.cube(x.astype("complex64"), 1.0), TypeError, "take no complex64"),
        (lambda ops, x: ops.cube(X, 1.0), TypeError, "X must be a Tensor"),
        (lambda ops, x: ops.cube(x, "1"), TypeError, "factor must be a C"),
        (lambda ops, x: ops.cube(x), TypeError, "missing .* 'factor'"),
        (lambda ops, x: ops.total(x, None), TypeError, "Parts must be a list"),
        (lambda ops, x: ops.faulty(x, 1 << 31), ValueError, "does not fit"),
        (lambda ops, x: ops.faulty(x, 1), OSError, "faulty: thrown by the kernel"),
        (lambda ops, x: ops.faulty(x, 2), OSError, "ValueError: .*matmul"),
        (lambda ops, x: ops.faulty(x, 3), OSError, "gave 2 results"),
        (lambda ops, x: ops.faulty(x, 4), OSError, "holds float32, and is read as int64"),
        (lambda ops, x: in_mode(lambda x: ops.faulty(x, 0) + x, "whole")(x), ValueError, "faulty, against its shape"),
    ],
)
def test_errors(ops, call, kind, words):
    with pytest.raises(kind, match=words):
        call(ops, leaf())
    assert ops.faulty(leaf(), 0).shape == [6]  # eager calls need no shape function


def test_failed_builds(tmp_path, monkeypatch):
    (source := tmp_path / "broken.cc").write_text("int f() { return undeclared_thing; }")
    monkeypatch.setenv("PADDLE_EXTENSION_DIR", str(tmp_path))
    assert cpp_extension.get_build_directory() == str(tmp_path)
    with pytest.raises(RuntimeError, match=r"broken.cc:1.*undeclared_thing"):
        cpp_extension.load("broken", [source])
    source.write_text("int f() { return 0; }")
    with pytest.raises(OSError, match="was not built with Oarlock's"):
        cpp_extension.load("broken", [source])
    with pytest.raises(NotImplementedError, match="CUDA source"):
        cpp_extension.load("broken", ["kernel.cu"])
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(RuntimeError, match="no compiler 'no-such-compiler'"):
        cpp_extension.load("broken", [source])


NARROW = """#include "paddle/extension.h"
template <class T> std::vector<paddle::Tensor> Narrow(const paddle::Tensor& x) {
  paddle::Tensor narrow(paddle::PlaceType::kCPU, x.shape()), wide = paddle::empty_like(x);
  for (int64_t i = 0; i < x.size(); ++i) wide.data<float>()[i] = narrow.mutable_data<T>()[i] = x.data<float>()[i];
  return {narrow, wide};
}
PD_BUILD_OP(float16).Inputs({"X"}).Outputs({"N", "W"}).SetKernelFn(PD_KERNEL(Narrow<paddle::float16>));
PD_BUILD_OP(bfloat16).Inputs({"X"}).Outputs({"N", "W"}).SetKernelFn(PD_KERNEL(Narrow<phi::dtype::bfloat16>));
"""


def test_setup_and_narrow_floats(tmp_path, monkeypatch):
    pytest.importorskip("setuptools", reason="cpp_extension.setup needs setuptools")
    (tmp_path / "narrow.cc").write_text(NARROW)
    (tmp_path / "setup.py").write_text(
        "from paddle.utils.cpp_extension import CppExtension, setup\n"
        "setup(name='narrow_ops', ext_modules=CppExtension(['narrow.cc'], extra_compile_args={'cxx': ['-O0']}))"
    )
    subprocess.run([sys.executable, "setup.py", "-q", "build", "--build-lib", "out"], cwd=tmp_path, check=True)
    monkeypatch.syspath_prepend(tmp_path / "out")
    import narrow_ops

    bits = np.random.default_rng(0).integers(0, 1 << 20, 20000, dtype="uint32") << 12  # many are ties
    x = paddle.to_tensor(np.concatenate([bits.view("float32"), np.float32([0, np.inf, 65519, 65520, 6e-8])]))
    for dtype in ("float16", "bfloat16"):
        narrow, wide = getattr(narrow_ops, dtype)(x)
        np.testing.assert_array_equal(narrow.astype("float32").numpy(), x.astype(dtype).astype("float32").numpy())
        np.testing.assert_array_equal(wide.numpy(), narrow.astype("float32").numpy())
