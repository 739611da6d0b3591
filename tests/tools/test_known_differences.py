"""The comparison with PaddlePaddle excuses its wrong numbers, and never ours."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from optable.cases import Case, given
from optable.layer_cases import LayerCase

X = np.random.default_rng(0).uniform(-2, 2, (4, 3))


@pytest.fixture
def excuse(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    known = importlib.import_module("known_differences")

    def excuse(case, name, ours, theirs, plain_outcome={}):
        difference = known.Difference.between(name, np.asarray(ours), np.asarray(theirs), 5e-4)
        return known.explanation(case, difference, plain_outcome)

    return excuse


@pytest.mark.parametrize("name", ["gradient0", "gradient-weight"])
def test_finite_differences_decide_between_gradients(excuse, name):
    case = LayerCase("rows", "BatchNorm1D", 3, training_=True).on(given(X))
    right = case.outcome()[name]
    assert excuse(case, name, right, right + 1) == "finite differences agree"
    assert excuse(case, name, right + 1, right) is None
    assert excuse(case, name, right + 1000, right + 1) is None


def test_a_kink_allows_only_the_slopes_between_its_sides(excuse):
    case = Case("kink", "abs", given([0.0]))
    assert excuse(case, "gradient0", [0.0], [1.0])
    assert excuse(case, "gradient0", [2.0], [1.0]) is None


def test_a_gradient_that_paddle_holds_at_zero_has_no_excuse(excuse):
    assert excuse(Case("held", "exp", given([0.0, 0.0])), "gradient0", [1.1369617, 0.7697867], [0.0, 0.0]) is None


def test_an_edge_excuses_only_what_it_touches(excuse):
    case = Case("nan", "nn.functional.relu", given([np.nan, 1.0]))
    assert excuse(case, "result0", [np.nan, 1.0], [0.0, 1.0]) == "NaN and infinities"
    assert excuse(case, "result0", [np.nan, 2.0], [0.0, 1.0]) is None
    case = Case("tied", "argsort", given([5.0, 5.0, 7.0]))
    assert excuse(case, "result0", [0, 1, 2], [1, 0, 2]) == "ties"
    assert excuse(case, "result0", [0, 2, 1], [1, 0, 2]) is None


def test_float64_must_side_with_us(excuse):
    case = Case("sum", "sum", given(X))
    assert excuse(case, "result0", 1.0, 2.0, {"result0": np.array(1.0)})
    assert excuse(case, "result0", 1.0, 2.0, {"result0": np.array(2.0)}) is None


def test_only_a_call_that_draws_numbers_is_random(excuse):
    for training, reason in (True, "random streams"), (False, None):
        case = Case("half", "nn.functional.dropout", given([1.0]), training=training)
        assert excuse(case, "result0", [2.0], [0.0]) == reason
