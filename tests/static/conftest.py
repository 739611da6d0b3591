import pytest

import paddle
from paddle import static


@pytest.fixture(autouse=True)
def fresh_static_mode():
    paddle.enable_static()
    programs = static.program_guard(static.Program(), static.Program())
    with static.scope_guard(static.Scope()), paddle.utils.unique_name.guard(), programs:
        yield
    paddle.disable_static()
