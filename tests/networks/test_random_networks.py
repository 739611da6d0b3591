"""A few random networks, and checks that their comparison can fail and does not fail at kinks."""

import operator

import numpy as np
import pytest

import paddle
from networks.compare import Difference, Sample, check, numpy_only, recipe_of
from networks.generate import Network, Recipe, Step
from oarlock.backends.cpu import plan
from oarlock.backends.cpu.backend import always_compiling
from paddle.nn import functional as F


@pytest.mark.parametrize("seed", range(10))
def test_every_route_agrees_with_float64(seed):
    assert check(recipe_of(seed)) >= 6


def rectified_product(activation=F.relu):
    """The bias puts the first row's results within rounding of relu's kink."""
    recipe = Recipe(0, [40, 30], [[40, 30]], training=True, input_gradient=True, strided_input=False)
    x = Sample(recipe, recipe.spec, True, True).arrays["x"]
    weight = np.random.default_rng(1).standard_normal((30, 50)).astype("float32")
    recipe.weights = {"w": weight, "b": -(x[0].astype("float64") @ weight).astype("float32")}
    recipe.steps = [
        Step("v0", paddle.matmul, ("x", "w"), {}),
        Step("v1", operator.add, ("v0", "b"), {}),
        Step("v2", activation, ("v1",), {}),
    ]
    recipe.outputs = ["v2"]
    sample = Sample(recipe, recipe.spec, True, True)
    with numpy_only():
        sample.settle(Network(recipe, "float64"))
    return sample


def test_a_kink_excuses_only_the_elements_behind_it():
    sample = rectified_product()
    found = sample.run(Network(sample.recipe))
    assert np.abs(found["gradient x"] - sample.expected["gradient x"])[0].max() > 0.1
    sample.compare(found, "eager")
    found["gradient x"][1, 0] += 0.02
    with pytest.raises(Difference, match="gradient x is wrong in 1 of"):
        sample.compare(found, "eager")


@pytest.mark.parametrize("error", [0.02, np.nan])
def test_one_wrong_value_is_found(error):
    sample = rectified_product()
    found = sample.run(Network(sample.recipe))
    found["output 0"][0, 0] += error
    with pytest.raises(Difference, match="output 0 is wrong in 1 of"):
        sample.compare(found, "eager")


def test_a_wrong_gradient_rule_is_found():
    sample = rectified_product(lambda x: x * x.detach())
    with pytest.raises(Difference, match="finite differences"):
        sample.check_gradient(Network(sample.recipe, "float64"))


def test_the_reference_runs_no_kernel():
    sample, steps = rectified_product(), []
    with always_compiling(), plan.observed(lambda step, start, end: steps.append(step)):
        sample.run(Network(sample.recipe))
        assert steps
        steps.clear()
        with numpy_only():
            sample.run(Network(sample.recipe))
    assert not steps
