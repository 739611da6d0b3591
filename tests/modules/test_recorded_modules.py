"""Distributions, audio features, sparse tensors and graph sampling give PaddlePaddle's results."""

import numpy as np
import pytest
from module_calls import CALLS, FOLDER, arrays_of

import paddle

with np.load(FOLDER / "paddle.npz") as file:
    RECORDED = dict(file)


@pytest.mark.parametrize("mode", ["eager", "to_static"])
@pytest.mark.parametrize("name", CALLS)
def test_matches_paddle(name, mode):
    found = arrays_of((CALLS[name] if mode == "eager" else paddle.jit.to_static(lambda: CALLS[name]()))())
    expected = [array for key, array in RECORDED.items() if key.startswith(f"{name}/")]
    assert [(each.shape, each.dtype) for each in found] == [(each.shape, each.dtype) for each in expected]
    for at, (ours, theirs) in enumerate(zip(found, expected)):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=2e-5, err_msg=f"result {at}")
