"""Hooks, the conversion to mixed precision, and the settings that change nothing."""

import numpy as np
import pytest

import paddle
from paddle import inference, nn

X = np.random.default_rng(0).normal(size=(3, 64)).astype("float32")


@pytest.fixture
def exported(tmp_path):
    net = nn.Sequential(nn.Linear(64, 64), nn.Tanh())
    paddle.jit.save(net, str(tmp_path / "net"), [paddle.static.InputSpec([None, 64], name="x")])
    return (tmp_path / "net.json", tmp_path / "net.pdiparams"), net(paddle.to_tensor(X)).numpy()


def test_hooks(exported):
    predictor, seen = inference.create_predictor(inference.Config(*exported[0])), {}
    predictor.register_input_hook(lambda kind, name, x: seen.update({name: x.numpy()}))
    predictor.register_output_hook(lambda kind, name, x: seen.update({kind: x.numpy()}))
    np.testing.assert_allclose([predictor.run([X])[0], seen["pd_op.tanh"]], [exported[1]] * 2, atol=1e-5)
    np.testing.assert_array_equal(seen["x"], X)


@pytest.mark.parametrize("precision, keep, dtype", [("Bfloat16", True, "float32"), ("Half", False, "float16")])
def test_mixed_precision(exported, tmp_path, precision, keep, dtype):
    files, narrow = (tmp_path / "mixed.json", tmp_path / "mixed.pdiparams"), inference.PrecisionType[precision]
    inference.convert_to_mixed_precision(*exported[0], *files, narrow, inference.PlaceType.GPU, keep)
    assert files[1].stat().st_size < 0.55 * exported[0][1].stat().st_size
    (out,) = inference.create_predictor(inference.Config(*files)).run([X.astype(dtype)])
    assert out.numpy().dtype == dtype
    np.testing.assert_allclose(out.numpy(), exported[1], atol=0.03)


def test_settings_for_other_engines_change_nothing(exported):
    config = inference.Config(*exported[0])
    config.enable_tensorrt_dla(), config.enable_tensorrt_explicit_quantization(), config.enable_tensorrt_inspector()
    config.enable_tensorrt_memory_optim(), config.enable_tensorrt_varseqlen(), config.mark_trt_engine_outputs(["x"])
    config.exp_disable_tensorrt_dynamic_shape_ops(True), config.exp_disable_tensorrt_subgraph(["x"])
    config.exp_specify_tensorrt_subgraph_precision([], [], []), config.set_tensorrt_optimization_level(1)
    config.exp_sparse_conv_using_buffer([[3]], [[1]]), config.set_xpu_config(config.xpu_config())
    config.set_ipu_config(True), config.set_ipu_custom_info(), config.load_ipu_config("ipu.txt")
    inference.InternalUtils.disable_tensorrt_half_ops(config, {"tanh"})
    (
        inference.InternalUtils.set_transformer_maskid(config, "x"),
        inference.InternalUtils.set_transformer_posid(config, "x"),
    )
    assert (config.tensorrt_optimization_level(), config.tensorrt_precision_mode()) == (1, config.Float32)
    assert not config.tensorrt_dla_enabled() and config.to_native_config().prog_file == str(exported[0][0])
    np.testing.assert_allclose(inference.create_predictor(config).run([X])[0], exported[1], atol=1e-5)
    with pytest.raises(Exception, match="ipu"):
        config.enable_ipu(), inference.create_predictor(config)


def test_an_optimizers_fusion_storage_changes_nothing():
    optimizer = paddle.optimizer.SGD(1.0, parameters=[x := paddle.to_tensor(1.0, stop_gradient=False)])
    optimizer.use_fusion_storage(), optimizer.set_merged_model_params({}), optimizer.need_refuse()
    paddle.base.dygraph_utils._append_activation_in_dygraph(x * 3, "relu").backward()
    optimizer.step()
    assert (x.item(), optimizer.fused_states_buffer, optimizer.fused_buffer_version) == (-2, None, 0)
