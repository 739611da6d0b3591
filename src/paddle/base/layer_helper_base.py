"""The part of `LayerHelper` that names a layer and creates its parameters."""

from __future__ import annotations

from typing import Any

import paddle


class LayerHelperBase:
    def __init__(self, name: str, layer_type: str) -> None:
        self.name, self.layer_type = name, layer_type

    def create_parameter(
        self, attr: Any, shape: Any, dtype: Any = None, is_bias: bool = False, default_initializer: Any = None
    ) -> Any:
        return paddle.nn.Layer().create_parameter(shape, attr, dtype, is_bias, default_initializer)
