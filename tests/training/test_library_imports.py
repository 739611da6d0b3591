"""The module paths and small helpers that model libraries import."""

import abc
import hashlib
import importlib
import json
import logging
import types

import numpy as np
import pytest

import paddle
from oarlock_cli.main import main
from paddle import _paths
from paddle.nn import initializer


@pytest.mark.parametrize("path", [*_paths.PATHS, *_paths.REFUSED])
def test_a_path_imports_and_refuses_unknown_names(path):
    with pytest.raises(AttributeError, match="does not provide"):
        _ = importlib.import_module(f"paddle.{path}").no_such_name


def test_paths_give_the_same_objects(tmp_path):
    from paddle.dataset.common import md5file
    from paddle.framework.core import VarDesc
    from paddle.nn.initializer.normal import Normal
    from paddle.optimizer.adamw import AdamW

    assert (AdamW, Normal, VarDesc) == (paddle.optimizer.AdamW, initializer.Normal, paddle.base.core.VarDesc)
    (tmp_path / "file").write_bytes(b"oar")
    assert md5file(tmp_path / "file") == hashlib.md5(b"oar").hexdigest()


@pytest.mark.parametrize(
    "path",
    [
        "nn.functional.loss.cross_entropy",
        "nn.functional.common.upsample",
        "nn.functional.common.dropout",
        "nn.layer.norm.LayerNorm",
        "nn.layer.common.Upsample",
        "tensor.ops.sigmoid",
        "tensor.math.heaviside",
        "tensor.manipulation.gather",
        "amp.amp_lists.white_list",
        "vision.models.alexnet.alexnet",
        "utils.deprecated.deprecated",
        "jit.marker.not_to_static",
        "optimizer.nadam.NAdam",
    ],
)
def test_a_name_is_in_the_module_where_paddle_keeps_it(path):
    module, _, name = f"paddle.{path}".rpartition(".")
    found = getattr(importlib.import_module(module), name)
    assert found is getattr(importlib.import_module(module.rpartition(".")[0]), name)


def test_a_unified_function_keeps_its_source():
    def choose(x):
        return x if x.sum() > 0 else -x

    def whole(function):
        return paddle.jit.to_static(lambda x: function(x), full_graph=True)(-paddle.ones([1]))

    assert whole(paddle.jit.marker.unified(for_ast=False)(choose)).item() == 1
    with pytest.raises(Exception, match=r"not known|graph"):
        whole(paddle.jit.marker.unified(choose))


def test_non_static_only_allows_to_static():
    double = paddle.base.framework.non_static_only(lambda x: 2 * x)
    assert paddle.jit.to_static(lambda x: double(x), full_graph=True)(paddle.ones([])).item() == 2
    paddle.enable_static()
    try:
        with pytest.raises(AssertionError, match="only in dynamic mode"):
            double(1)
    finally:
        paddle.disable_static()


def test_a_module_leaves_the_function_of_its_name_working():
    importlib.import_module("paddle.distributed.communication.reduce")
    x = paddle.ones([2])
    paddle.distributed.communication.reduce(x, 0)
    assert x.tolist() == [1, 1]


def test_an_unsupported_class_can_be_subclassed_but_not_made():
    from paddle.utils.cpp_extension import CUDAExtension

    class Mine(CUDAExtension):
        pass

    with pytest.raises(NotImplementedError, match="CUDAExtension belongs to C"):
        Mine()


def test_checks_apply_while_a_graph_is_built():
    from paddle.common_ops_import import LayerHelper, check_variable_and_dtype, convert_dtype

    def double(x):
        with paddle.static.amp.fp16_guard():
            check_variable_and_dtype(x, "x", ["float32"], "double")
            return x * 2

    assert double(paddle.to_tensor([1])).item() == 2
    assert paddle.jit.to_static(double, full_graph=True)(paddle.ones([1])).item() == 2
    with pytest.raises(TypeError, match="not int64"):
        paddle.jit.to_static(double, full_graph=True)(paddle.to_tensor([1]))
    assert [convert_dtype(each) for each in (paddle.bfloat16, np.int32)] == ["uint16", "int32"]
    assert LayerHelper("scale").create_parameter(None, [2], is_bias=True).tolist() == [0, 0]
    with pytest.raises(NotImplementedError, match="appended by name"):
        LayerHelper("scale").append_op(type="scale")


def test_a_py_layer_gets_a_context():
    class Kind(paddle.autograd.PyLayer):
        @staticmethod
        def forward(context, x):
            return x + isinstance(context, paddle.autograd.PyLayerContext)

    assert Kind.apply(paddle.zeros([])).item() == 1


def test_draws_follow_their_distributions():
    paddle.seed(0)
    normal, uniform = (
        paddle.distribution.Normal(1.0, 2.0).sample([9000]),
        paddle.distribution.Uniform(1, 3).sample([9000]),
    )
    assert [normal.mean().item(), normal.std().item(), uniform.mean().item()] == pytest.approx([1, 2, 2], abs=0.07)
    choices = paddle.distribution.Categorical(np.log([[1, 3], [3, 1]])).sample([9000])
    assert choices.numpy().mean(0) == pytest.approx([0.75, 0.25], abs=0.02)


def test_a_norm_of_negative_order_is_flat_at_a_zero():
    x = paddle.to_tensor([[0.0, 2.0], [1.0, 1.0]], stop_gradient=False)
    norms = paddle.linalg.vector_norm(x, -1, 1)
    assert norms.tolist() == [0, 0.5]
    assert paddle.grad(norms, x)[0].tolist() == [[0, 0], [0.25, 0.25]]


def test_a_named_stream_continues_and_leaves_the_default_one_alone():
    from paddle.distributed.fleet.meta_parallel import get_rng_state_tracker

    def draw():
        return paddle.rand([2]).tolist()

    paddle.seed(7)
    expected = [draw(), draw()]
    paddle.seed(7)
    tracker = type(get_rng_state_tracker())()
    tracker.add("local", 7)
    for wanted in expected:
        with tracker.rng_state("local"):
            assert draw() == wanted
        assert draw() == wanted


def test_what_training_loops_ask():
    assert paddle.distributed.fleet.Fleet().worker_num() == 1
    initialized = paddle.distributed.parallel.parallel_helper._is_parallel_ctx_initialized()
    assert initialized == paddle.distributed.is_initialized()
    assert paddle.paddle.__git_commit__ == paddle.version.commit


def test_check_agrees_with_what_imports(tmp_path, capsys):
    (tmp_path / "model.py").write_text(
        "from paddle.amp.auto_cast import amp_state\n"
        "from paddle.utils.cpp_extension import CUDAExtension\n"
        "from paddle.base.core.eager import Tensor\n"
        "try:\n    import paddle._legacy_C_ops as C\nexcept ImportError:\n    import paddle._C_ops as C\n"
        "C.prior_box\n"
    )
    assert main(["check", str(tmp_path), "--json"]) == 1
    assert [(each["line"], each["name"]) for each in json.loads(capsys.readouterr().out)["missing"]] == [
        (3, "paddle.base.core.eager"),
        (2, "paddle.utils.cpp_extension.CUDAExtension"),
    ]


def test_a_logger_writes_each_message_once(capsys):
    for _ in range(2):
        logger = paddle.base.log_helper.get_logger("once", logging.INFO, "> %(message)s")
    logger.info("hello")
    assert capsys.readouterr().err == "> hello\n"


def test_a_wrapped_decorator_keeps_the_name():
    negated = paddle.base.wrapped_decorator.wrap_decorator(lambda function: lambda x: -function(x))(abs)
    assert (negated.__name__, negated(3)) == ("abs", -3)


@pytest.mark.parametrize(
    ("made", "deviation"),
    [
        (initializer.NormalInitializer(0.0, 2.0), 2),
        (initializer.TruncatedNormalInitializer(), 0.88),
        (initializer.UniformInitializer(-3.0, 3.0), 3**0.5),
        (initializer.XavierInitializer(), (2 / 300) ** 0.5),
        (initializer.MSRAInitializer(), (2 / 100) ** 0.5),
    ],
)
def test_older_initializers_have_their_spread(made, deviation):
    paddle.seed(0)
    assert isinstance(made, initializer.Initializer)
    weight = paddle.create_parameter([100, 200], "float32", default_initializer=made)
    assert weight.numpy().std() == pytest.approx(deviation, rel=0.03)


def test_autocast_reports_its_type_and_follows_its_lists():
    amp, x = paddle.amp, paddle.ones([2, 2])
    assert "matmul" in amp.white_list()["bfloat16"]["O1"]
    assert "exp" in amp.black_list()["bfloat16"]["O1"]
    paddle.set_flags({"FLAGS_amp_on_cpu": True, "FLAGS_emulate_bfloat16": True})
    try:
        assert amp.is_float16_supported()
        assert amp.is_bfloat16_supported()
        with amp.autocast("cpu", "bfloat16"):
            assert amp.get_autocast_dtype() == "bfloat16"
            assert ((x @ x).dtype, (x @ x).exp().dtype) == (paddle.bfloat16, paddle.float32)
    finally:
        paddle.set_flags({"FLAGS_amp_on_cpu": False, "FLAGS_emulate_bfloat16": False})


def test_an_unsupported_class_mixes_with_a_librarys_metaclass():
    from paddle.distributed.fleet.meta_parallel import ScheduleNode

    class Pipe(abc.ABC, ScheduleNode):
        pass

    for use in (Pipe, ScheduleNode.apply):
        with pytest.raises(NotImplementedError, match="pipelines other than"):
            use()


def test_the_warnings_of_set_state_dict_have_the_phrases_that_libraries_filter():
    with pytest.warns(UserWarning, match="Skip loading for") as caught:
        paddle.nn.Linear(2, 3).set_state_dict({"weight": paddle.ones([4])})
    assert "receives a shape [4], but the expected shape is [2, 3]" in str(caught[0].message)
    assert "bias is not found in the provided dict" in str(caught[1].message)


def test_what_language_toolkits_ask():
    from paddle.distributed.fleet.utils import hybrid_parallel_util, sequence_parallel_utils, timer_helper

    weight = paddle.create_parameter([2], "float32", default_initializer=initializer.Constant(3))
    optimizer = paddle.optimizer.SGD(parameters=[{"params": [weight]}])
    wrapped = types.SimpleNamespace(_inner_opt=optimizer)
    assert hybrid_parallel_util.unwrap_optimizer(wrapped, types.SimpleNamespace) is optimizer
    assert hybrid_parallel_util.obtain_optimizer_parameters_list(optimizer)[0] is weight
    assert not hasattr(paddle.distributed.fleet.base.topology.EPHybridCommunicateGroup, "get_context_parallel_rank")
    assert not sequence_parallel_utils.is_sequence_parallel_parameter(weight)
    assert paddle.nn.clip._squared_l2_norm(weight).tolist() == [18]
    with pytest.raises(AssertionError):
        timer_helper.get_timers()
    copy = weight._copy_to(paddle.CPUPlace(), False).add_(weight.detach())
    assert (weight.tolist(), copy._md5sum()) == ([3, 3], hashlib.md5(np.float32([6, 6]).tobytes()).hexdigest())
    copy._clear()
    assert copy.shape == [0]
