"""Every row, by every route. `pytest tests/optable -k FAMILY`, or OPTABLE=FAMILY to load that family alone."""

import functools
import os

import numpy as np
import pytest

from oarlock.formats.export import ExportError
from optable import cases
from optable.reloading import UNCHECKED, UNEXPORTABLE, exported
from optable.routes import COMPILING, ROUTES

TOLERANCES = {"paddle.float16": 4e-3, "paddle.bfloat16": 3e-2, "paddle.float64": 1e-6}
FAMILIES = os.environ["OPTABLE"].split(",") if "OPTABLE" in os.environ else cases.families()
ROWS = [
    pytest.param(family, case, route, id=f"{family}-{case}-{route}")
    for family in FAMILIES
    for case in cases.cases_of(family)
    for route in ROUTES
    if case.routes is None or COMPILING.get(route, route) in case.routes
    if route != "reloaded" or case.name not in UNEXPORTABLE
]
recorded = functools.cache(cases.recorded)


def expected_outcome(family, case):
    if case.instead is None:
        return recorded(family)[case.name]
    if isinstance(case.instead, type):
        return {"error": np.array([case.instead.__name__])}
    args, kwargs = case.filled_in(case.inputs(), cases.as_array)
    with np.errstate(all="ignore"):
        return {f"result{at}": np.asarray(out) for at, out in enumerate(cases.leaves(case.instead(*args, **kwargs)))}


@pytest.mark.parametrize(("family", "case", "route"), ROWS)
def test_matches_paddle(family, case, route):
    expected, found = expected_outcome(family, case), ROUTES[route](case)
    if route == "reloaded" and case.name in UNCHECKED:
        assert "error" in expected and "error" not in found
        return
    if "error" in expected:
        assert "error" in found, f"Paddle raises {expected['error'][0]}"
        assert expected["error"][0] in found["error"], repr(case.error)
        return
    if "error" in found:
        raise case.error
    if "dtypes" in expected:
        assert found["dtypes"].tolist() == expected["dtypes"].tolist()
    tolerance = case.tolerance or max((TOLERANCES.get(dtype, 5e-5) for dtype in found["dtypes"]), default=0)
    for name, wanted in expected.items():
        assert found[name].shape == wanted.shape, name
        if wanted.dtype.kind in "fc":
            np.testing.assert_allclose(found[name], wanted, rtol=tolerance, atol=tolerance, err_msg=name)
        else:
            np.testing.assert_array_equal(found[name], wanted, err_msg=name)


@pytest.mark.parametrize(("name", "primitive"), UNEXPORTABLE.items())
def test_row_that_no_file_can_hold(name, primitive):
    (case,) = [case for family in cases.families() for case in cases.cases_of(family) if case.name == name]
    with pytest.raises(ExportError, match=f"can't express: {primitive}$"):
        exported(case, case.inputs())
