import json

import numpy as np
import pytest
import zoo_samples

from oarlock.backends.cpu import backend
from oarlock.core.primitive import forget_launchers

RECORDED = json.loads(zoo_samples.RECORD.read_text())


@pytest.fixture
def without_kernels(monkeypatch):
    """These tests are about the wiring, which does not repay compiling hundreds of kernels."""
    monkeypatch.setattr(backend, "_smallest_compiled", 2**62)
    forget_launchers()
    yield
    forget_launchers()


@pytest.mark.parametrize("name", RECORDED["layouts"])
def test_state_dict_has_paddles_names_and_shapes(name):
    assert zoo_samples.layout(name) == RECORDED["layouts"][name]


@pytest.mark.parametrize("name", zoo_samples.RUN)
def test_outputs_match_paddle(name, without_kernels):
    for (shape, values), (wanted_shape, wanted) in zip(
        zoo_samples.outputs(name), RECORDED["outputs"][name], strict=True
    ):
        assert shape == wanted_shape
        np.testing.assert_allclose(values, wanted, atol=5e-4 * np.abs(wanted).max())
