import pytest

import paddle.tensor  # noqa: F401  (for indexing)
from oarlock.backends.cpu import isa


@pytest.fixture(params=[level.name for level in isa.supported()])
def level(request):
    """Runs a test once for each instruction set that this processor has."""
    with isa.use(request.param) as chosen:
        yield chosen
