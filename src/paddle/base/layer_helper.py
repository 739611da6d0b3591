"""What libraries make at the top of a function of their own."""

from __future__ import annotations

from typing import Any, NoReturn

import paddle


class LayerHelper:
    """Holds a function's arguments and creates its parameters. Operators can't be appended by name."""

    def __init__(self, layer_type: str, **kwargs: Any) -> None:
        self.layer_type, self.kwargs = layer_type, kwargs

    def input(self, input_param_name: str = "input") -> Any:
        return self.kwargs[input_param_name]

    def input_dtype(self, input_param_name: str = "input") -> Any:
        return paddle.utils.flatten(self.kwargs[input_param_name])[0].dtype

    def create_parameter(
        self, attr: Any, shape: Any, dtype: Any = None, is_bias: bool = False, default_initializer: Any = None
    ) -> Any:
        return paddle.nn.Layer().create_parameter(shape, attr, dtype, is_bias, default_initializer)

    def append_op(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(f"{self.layer_type}: operators can't be appended by name; call Paddle's functions")

    create_variable_for_type_inference = append_op
