import os
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from formats import recorded_exports as recorded
from systems import not_on_windows

import paddle
from oarlock.backends.cpu import plan
from paddle import inference

NAME = "conv2d/v3"


@pytest.fixture
def config(tmp_path):
    return inference.Config(*map(str, recorded.write(NAME, tmp_path)))


@pytest.fixture
def predictor(config):
    return inference.create_predictor(config)


def check(predictor, name=NAME, sample=0):
    inputs, outputs = recorded.samples(name)[sample]
    recorded.assert_same(recorded.predict(predictor, inputs), outputs)


@pytest.mark.parametrize("name", ["conv2d/v2", "conv2d/v3"])
def test_ways_to_name_a_model(tmp_path, name):
    program, weights = recorded.write(name, tmp_path, "inference")
    piecewise = inference.Config()
    piecewise.set_prog_file(program)
    piecewise.set_params_file(weights)
    for config in (inference.Config(tmp_path, "inference"), inference.Config(tmp_path), inference.Config(piecewise)):
        check(inference.create_predictor(config), name)


def test_an_old_folder_with_a_file_for_each_weight(tmp_path):
    from oarlock.formats.model_files import Source, read_program
    from oarlock.formats.tensor_records import read_records, write_record

    program, weights = recorded.contents("linear/v2")
    (tmp_path / "__model__").write_bytes(program)
    for key, array in zip(read_program(Source("", program)).weights, read_records(weights)):
        with open(tmp_path / key, "wb") as file:
            write_record(file, array)
    check(inference.create_predictor(inference.Config(tmp_path)), "linear/v2")


def test_a_folder_needs_exactly_one_model(tmp_path):
    with pytest.raises(ValueError, match="no exported model"):
        inference.create_predictor(inference.Config(tmp_path))
    recorded.write(NAME, tmp_path, "first")
    recorded.write(NAME, tmp_path, "second")
    with pytest.raises(ValueError, match="first, second"):
        inference.create_predictor(inference.Config(tmp_path))


def test_tuning_switches_leave_results_alone(config):
    config.disable_gpu()
    config.enable_mkldnn()
    config.set_mkldnn_cache_capacity(10)
    config.switch_ir_optim(False)
    config.enable_memory_optim()
    config.delete_pass("conv_transpose_eltwiseadd_bn_fuse_pass")
    config.pass_builder().append_pass("interpolate_mkldnn_pass")
    with pytest.warns(UserWarning, match="CPU"):
        config.enable_use_gpu(500)
    assert (config.mkldnn_enabled(), config.ir_optim(), config.use_gpu()) == (True, False, False)
    check(inference.create_predictor(config))
    with pytest.raises(NotImplementedError, match="TensorRT"):
        config.enable_tensorrt_engine()


def test_handles(predictor):
    ((name, image),), (want,) = recorded.samples(NAME)[0][0].items(), recorded.samples(NAME)[0][1]
    source, result = predictor.get_input_handle(name), predictor.get_output_handle(predictor.get_output_names()[0])
    awkward = np.asfortranarray(image).astype(">f4")
    source.copy_from_cpu(awkward)
    awkward[...] = 0
    predictor.run()
    result.copy_to_cpu()[...] = 0
    assert (result.shape(), result.type()) == (list(want.shape), inference.DataType.FLOAT32)
    recorded.assert_same([result.copy_to_cpu()], [want])


def test_run_on_a_list_keeps_earlier_results(predictor):
    samples = recorded.samples(NAME)
    results = [predictor.run([paddle.to_tensor(inputs["x0"] * k)]) for k in (1, 2) for inputs, _ in samples]
    for tensors, (_, outputs) in zip(results, samples):
        recorded.assert_same([tensor.numpy() for tensor in tensors], outputs)


def test_bad_inputs_are_named(predictor):
    handle = predictor.get_input_handle("x0")
    with pytest.raises(RuntimeError, match=r"'image'.*\['x0'\]"):
        predictor.get_input_handle("image")
    with pytest.raises(ValueError, match=r"x0.*no data"):
        predictor.run()
    with pytest.raises(TypeError, match="x0"):
        handle.copy_from_cpu([1.0])
    with pytest.raises(ValueError, match="'x0' must hold float32, not float64"):
        handle.copy_from_cpu(np.zeros((1, 2, 4, 4)))
    with pytest.raises(ValueError, match="'x0' must have 4 axes"):
        handle.copy_from_cpu(np.zeros((2, 4, 4), "float32"))
    for shape in [1, 3, 4, 4], [1, 2, 1, 4]:
        handle.copy_from_cpu(np.zeros(shape, "float32"))
        with pytest.raises(ValueError, match=rf"'x0' of shape \{shape}"):
            predictor.run()
    check(predictor)


def test_a_failed_run_leaves_no_stale_output():
    predictor = recorded.open_from_memory(*recorded.contents("embedding/v3"))
    check(predictor, "embedding/v3")
    with pytest.raises(IndexError, match="index 9"):
        recorded.predict(predictor, {"x0": np.array([[9]])})
    with pytest.raises(RuntimeError, match="no data"):
        predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()


def test_token_ids_may_be_int32():
    inputs, outputs = recorded.samples("embedding/v2")[0]
    predictor = recorded.open_from_memory(*recorded.contents("embedding/v2"))
    recorded.assert_same(recorded.predict(predictor, {"x0": inputs["x0"].astype("int32")}), outputs)


def test_a_declared_size_is_not_binding():
    predictor = recorded.open_from_memory(*recorded.contents("dropout/v2"))
    x = np.ones((2, 5), "float32")
    recorded.assert_same(recorded.predict(predictor, {"x0": x}), [x, x * 0.75])


def test_each_predictor_has_its_own_threads(tmp_path, monkeypatch):
    monkeypatch.setattr("oarlock.system.usable_cores", lambda logical=False: 3)
    paddle.jit.save(paddle.nn.Linear(256, 256), str(tmp_path / "model"), [paddle.static.InputSpec([None, 256])])
    before, tasks = paddle.base.core.get_num_threads(), []
    for count in (1, 8):
        config = inference.Config(str(tmp_path))
        config.set_cpu_math_library_num_threads(count)
        predictor, steps = inference.create_predictor(config).clone(), []
        with plan.observed(lambda step, *_: steps.append(step)):  # noqa: B023
            predictor.run([paddle.ones([600, 256])])
        tasks.append(steps[-1].tasks)
    assert tasks == [1, 12] and paddle.base.core.get_num_threads() == before


def test_a_pool_runs_in_threads(config):
    pool = inference.PredictorPool(config, 3)

    def serve(index):
        for turn in range(10):
            check(pool.retrieve(index), sample=(index + turn) % 2)

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(serve, range(3)))
    with pytest.raises(ValueError, match="3 predictors"):
        pool.retrieve(3)


def test_shrinking_memory_keeps_the_model(predictor):
    check(predictor)
    predictor.try_shrink_memory()
    check(predictor)


@not_on_windows("has no fork")
def test_a_predictor_survives_a_fork(predictor):
    check(predictor)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        try:
            check(predictor, sample=0)
            check(predictor, sample=1)
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
