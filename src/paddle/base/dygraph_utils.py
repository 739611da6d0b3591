"""What libraries' own layers call to apply an activation by its name."""

from __future__ import annotations

from typing import Any

import paddle


def _append_activation_in_dygraph(input: Any, act: str | None = None, use_cudnn: bool | None = None) -> Any:
    return input if act is None else getattr(paddle.nn.functional, act)(input)
