"""What libraries make at the top of a function of their own."""

from __future__ import annotations

from typing import Any, NoReturn

import paddle
from paddle.base.layer_helper_base import LayerHelperBase


class LayerHelper(LayerHelperBase):
    """Holds a function's arguments and creates its parameters. Operators can't be appended by name."""

    def __init__(self, layer_type: str, **kwargs: Any) -> None:
        super().__init__(kwargs.get("name") or layer_type, layer_type)
        self.kwargs = kwargs

    def input(self, input_param_name: str = "input") -> Any:
        return self.kwargs[input_param_name]

    def input_dtype(self, input_param_name: str = "input") -> Any:
        return paddle.utils.flatten(self.kwargs[input_param_name])[0].dtype

    def append_op(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(f"{self.layer_type}: operators can't be appended by name; call Paddle's functions")

    create_variable_for_type_inference = append_op
