"""The base of the layers that hold options and call one function."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from oarlock.core.tensor import Tensor
from paddle._arguments import aliases
from paddle.nn.layer.layers import Layer

_KEYWORDS = {"ksize": "kernel_size", "divisor": "divisor_override"}
_NAMES = ("name", "_name")


@functools.cache
def _keyword(attribute: str) -> str:
    return _KEYWORDS.get(attribute, attribute.lstrip("_"))


class FunctionLayer(Layer):
    """Each option is kept under the attribute that Paddle has for it, and read anew for each call.

    The function's keyword is that name without a leading underscore.
    """

    _shown: tuple[str, ...] | None = None  # the keywords in the printed form, if not all

    def __init__(self, function: Callable[..., Any], /, **options: Any) -> None:
        super().__init__()
        self._function = function
        self._attributes = tuple([(_keyword(name), name) for name in options if name not in _NAMES])
        for name, value in options.items():
            setattr(self, name, value)

    def _options(self) -> dict[str, Any]:
        return {keyword: getattr(self, name) for keyword, name in self._attributes}

    def forward(self, x: Tensor) -> Any:
        return self._function(x, **self._options()) if self._attributes else self._function(x)

    def extra_repr(self) -> str:
        options = self._options()
        shown = {key: options[key] for key in options if self._shown is None or key in self._shown}
        return settings(**shown, name=next((vars(self)[name] for name in _NAMES if name in vars(self)), None))


class TakesInput(FunctionLayer):
    """Its `x` may be given as `input`, too."""

    forward = aliases(input="x")(FunctionLayer.forward)


def settings(*values: Any, name: str | None = None, **named: Any) -> str:
    """A layer's printed settings. The name is left out if there is none."""
    named |= {"name": name} if name else {}
    return ", ".join([*map(str, values), *[f"{key}={value}" for key, value in named.items()]])
