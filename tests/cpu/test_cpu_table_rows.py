"""The kernels for a table's rows, with guard pages."""

import numpy as np
import pytest
from cpu_harness import check

from oarlock.core.primitive import PRIMITIVES
from oarlock.ops.rows import step_rows, sum_rows


@pytest.mark.parametrize(("count", "width", "dtype"), [(1, 1, "float32"), (3000, 17, "float32"), (77, 4, "float64")])
def test_repeats_are_summed_and_stepped(count, width, dtype, level):
    rng = np.random.default_rng(count)
    index, values = rng.zipf(1.2, count).astype("int64") % 900, rng.normal(size=(count, width)).astype(dtype)
    check(sum_rows, index << 20, values, tolerance=1e-4)
    table, squares = rng.normal(size=(900, width)).astype(dtype), rng.random((900, width)).astype(dtype)
    rule = {"step": PRIMITIVES["adagrad_step"], "epsilon": 1e-6, "l2": 0.0}
    launch = check(
        lambda *given: step_rows(*given, **rule), np.array(0.1, dtype), index, values, table, squares, tolerance=1e-4
    )
    assert "adagrad_step (rows)" in [step.label for step in launch.steps]
