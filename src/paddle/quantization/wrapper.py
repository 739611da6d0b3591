"""The layer that puts a quanter beside another layer."""

from __future__ import annotations

from typing import Any

from paddle.nn import Layer


class ObserveWrapper(Layer):
    """Calls `observed`, with `observer` on its first input, or on its output if not `observe_input`."""

    def __init__(self, observer: Layer, observed: Layer, observe_input: bool = True) -> None:
        super().__init__()
        self._observer, self._observed, self._observe_input = observer, observed, observe_input

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if not self._observe_input:
            return self._observer(self._observed(*inputs, **kwargs))
        if inputs and getattr(getattr(inputs[0], "dtype", None), "is_float", False):  # an embedding's are indices
            inputs = (self._observer(inputs[0]), *inputs[1:])
        return self._observed(*inputs, **kwargs)
