"""safetensors' own loader for Paddle, and the mapped storage behind it."""

import gc
import tracemalloc

import numpy as np
import pytest
import safetensors.paddle
from safetensors import safe_open

import paddle


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16", "int64", "uint8", "bool"])
def test_tensors_come_back(tmp_path, dtype):
    state = {"m": paddle.arange(6).reshape([2, 3]), "scalar": paddle.ones([]), "empty": paddle.ones([0, 2])}
    state = {key: value.astype(dtype) for key, value in state.items()}
    paddle.save(state, tmp_path / "权重", safetensors=True)
    loaded = safetensors.paddle.load_file(tmp_path / "权重")
    for key, value in state.items():
        assert (loaded[key].dtype, loaded[key].shape, loaded[key].tolist()) == (
            value.dtype,
            value.shape,
            value.tolist(),
        )
    with safe_open(tmp_path / "权重", "paddle") as file:
        assert file.get_slice("m")[1:, :2].tolist() == state["m"][1:, :2].tolist()


def test_a_write_reaches_neither_the_file_nor_another_tensor(tmp_path):
    safetensors.paddle.save_file({key: paddle.ones([5000]) for key in "abc"}, tmp_path / "f")
    with safe_open(tmp_path / "f", "paddle") as file:
        a, b, c, again = (file.get_tensor(key) for key in "abcb")
    view = b.add_(b)[1:]
    del a, b, c, file
    gc.collect()  # pages that no tensor uses are given back
    assert set(view.tolist()) == {2}
    assert set(again.tolist()) == set(safetensors.paddle.load_file(tmp_path / "f")["b"].tolist()) == {1}


def test_a_lazy_model_takes_a_files_memory(tmp_path):
    weight = np.random.default_rng(0).standard_normal((512, 1024), "float32")
    paddle.save({"weight": weight}, tmp_path / "f", safetensors=True)
    paddle.nn.Linear(1, 1), safetensors.paddle.load_file(tmp_path / "f")  # imports would count too
    tracemalloc.start()
    try:
        with paddle.LazyGuard():
            layer = paddle.nn.Linear(1024, 512, bias_attr=False)
        layer.load_state_dict({"weight": safetensors.paddle.load_file(tmp_path / "f")["weight"].T}, assign=True)
        assert tracemalloc.get_traced_memory()[1] < weight.nbytes / 4
    finally:
        tracemalloc.stop()
    assert layer.weight._is_initialized()
    np.testing.assert_allclose(layer(paddle.ones([1, 1024])).numpy()[0], weight.sum(1), atol=1e-3)


def test_a_range_outside_the_file_is_refused(tmp_path):
    (tmp_path / "f").write_bytes(bytes(range(8)))
    with pytest.raises(ValueError, match="nbytes"):
        paddle.MmapStorage(tmp_path / "f", 9)
    storage = paddle.MmapStorage(tmp_path / "f", 8)
    assert storage.get_slice(start=6).tolist() == [6, 7]
    with pytest.raises(ValueError, match="not among its 8"):
        storage.get_slice("float32", 4, 6)
