"""Factories, which hold a quanter's arguments and make one quanter for each tensor."""

from __future__ import annotations

import abc
import inspect
import sys
from collections.abc import Callable
from typing import Any

from paddle.nn import Layer
from paddle.quantization.base_quanter import BaseQuanter


class ClassWithArguments(metaclass=abc.ABCMeta):
    """A class, and the arguments that it is to be called with."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._args, self._kwargs = args, kwargs

    @property
    def args(self) -> tuple[Any, ...]:
        return self._args

    @property
    def kwargs(self) -> dict[str, Any]:
        return self._kwargs

    @abc.abstractmethod
    def _get_class(self) -> Any:
        """The class."""

    def __repr__(self) -> str:
        arguments = [*map(str, self.args), *[f"{name}={value}" for name, value in self.kwargs.items()]]
        return f"{type(self).__name__}({','.join(arguments)})"


class QuanterFactory(ClassWithArguments):
    """What a `QuantConfig` takes. Its class is called with the layer to quantise, and then with the arguments."""

    def _instance(self, layer: Layer) -> BaseQuanter:
        return self._get_class()(layer, *self.args, **self.kwargs)  # type: ignore[no-any-return]


ObserverFactory = QuanterFactory


def quanter(class_name: str) -> Callable[[type[BaseQuanter]], type[BaseQuanter]]:
    """Decorates a quanter's class, and defines its factory under `class_name` in the same module."""

    def define(target: type[BaseQuanter]) -> type[BaseQuanter]:
        def initialise(self: QuanterFactory, *args: Any, **kwargs: Any) -> None:
            inspect.signature(target.__init__).bind(None, None, *args, **kwargs)  # wrong arguments fail here
            QuanterFactory.__init__(self, *args, **kwargs)

        module = sys.modules[target.__module__]
        members = {"__init__": initialise, "_get_class": lambda self: target, "__module__": target.__module__}
        setattr(module, class_name, type(class_name, (QuanterFactory,), members))
        if isinstance(names := getattr(module, "__all__", None), list):
            names.append(class_name)
        return target

    return define
