import collections
import types

import pytest

from paddle.optimizer.matching import match_owners


def names(first, count):
    return [f"linear_{number}.{part}_0" for number in range(first, first + count) for part in "wb"]


@pytest.mark.parametrize("first", [0, 150, 300])
def test_a_rebuilt_model_checks_each_parameter_a_few_times(first):
    parameters = [types.SimpleNamespace(name=name, tracked=True) for name in names(300, 300)]
    checks = collections.Counter()

    def fits(name, parameter):
        checks[name] += 1
        return True

    assert match_owners(names(first, 300), parameters[::-1], fits) == dict(zip(names(first, 300), parameters))
    assert max(checks.values()) <= 2
