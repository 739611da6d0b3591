import pytest

import paddle
from paddle import static


@pytest.fixture(autouse=True)
def fresh_static_mode():
    paddle.enable_static()
    with static.scope_guard(static.Scope()), paddle.utils.unique_name.guard():
        with static.program_guard(static.Program(), static.Program()):
            yield
    paddle.disable_static()
