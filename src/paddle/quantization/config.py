"""Which layers of a model are quantised, and how."""

from __future__ import annotations

from typing import Any

from paddle import nn
from paddle.nn import Layer
from paddle.nn.quant.qat import QuantedConv2D, QuantedLinear
from paddle.nn.quant.stub import QuanterStub, Stub
from paddle.quantization.factory import QuanterFactory

DEFAULT_QAT_LAYER_MAPPINGS: dict[type[Layer], type[Layer]] = {
    Stub: QuanterStub,
    nn.Linear: QuantedLinear,
    nn.Conv2D: QuantedConv2D,
}
DEFAULT_LEAVES: list[type[Layer]] = [nn.ReLU, nn.AvgPool2D]


class SingleLayerConfig:
    """The quanters of a layer's input and of its weight. None leaves a tensor as it is."""

    def __init__(self, activation: QuanterFactory | None, weight: QuanterFactory | None) -> None:
        for name, factory in (("activation", activation), ("weight", weight)):
            if factory is not None and not isinstance(factory, QuanterFactory):
                raise TypeError(f"{name} must be None or a factory, such as AbsmaxObserver(), not {factory!r}")
        self.activation, self.weight = activation, weight

    def __repr__(self) -> str:
        return f"activation: {self.activation}\nweight: {self.weight}"


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _layer_class(given: Any) -> type[Layer]:
    if not (isinstance(given, type) and issubclass(given, Layer)):
        raise TypeError(f"a subclass of Layer is needed, not {given!r}")
    return given


class QuantConfig:
    """The quanters for all layers, and exceptions to those.

    A layer takes what was given for itself or its name, else for its class, else what the layer around it has.

    Args:
        activation: The quanter or observer for each layer's input, or None.
        weight: That for each weight, or None.
    """

    def __init__(self, activation: QuanterFactory | None, weight: QuanterFactory | None) -> None:
        self._global = None if activation is None and weight is None else SingleLayerConfig(activation, weight)
        self._by_name: dict[str, SingleLayerConfig] = {}
        self._by_type: dict[type[Layer], SingleLayerConfig] = {}
        self._mappings = dict(DEFAULT_QAT_LAYER_MAPPINGS)
        self._leaves: list[type[Layer]] = []

    def add_layer_config(
        self, layer: Layer | list[Layer], activation: QuanterFactory | None = None, weight: QuanterFactory | None = None
    ) -> None:
        """Sets the quanters of a layer, or of a list of them, and of the layers within."""
        self.add_name_config([each.full_name() for each in _listed(layer)], activation, weight)

    def add_name_config(
        self,
        layer_name: str | list[str],
        activation: QuanterFactory | None = None,
        weight: QuanterFactory | None = None,
    ) -> None:
        """The same for layers by their `full_name()`."""
        self._by_name.update(dict.fromkeys(_listed(layer_name), SingleLayerConfig(activation, weight)))

    def add_type_config(
        self,
        layer_type: type[Layer] | list[type[Layer]],
        activation: QuanterFactory | None = None,
        weight: QuanterFactory | None = None,
    ) -> None:
        """The same for all layers of exactly that class."""
        self._by_type.update(
            dict.fromkeys(map(_layer_class, _listed(layer_type)), SingleLayerConfig(activation, weight))
        )

    def add_qat_layer_mapping(self, source: type[Layer], target: type[Layer]) -> None:
        """Has each layer of the class `source` replaced by `target(layer, config)`."""
        self._mappings[_layer_class(source)] = _layer_class(target)

    def add_customized_leaf(self, layer_type: type[Layer]) -> None:
        """Has layers of that class observed as a whole, and not in their parts."""
        self._leaves.append(_layer_class(layer_type))

    @property
    def customized_leaves(self) -> list[type[Layer]]:
        return self._leaves

    @property
    def qat_layer_mappings(self) -> dict[type[Layer], type[Layer]]:
        return self._mappings

    @property
    def default_qat_layer_mapping(self) -> dict[type[Layer], type[Layer]]:
        return DEFAULT_QAT_LAYER_MAPPINGS

    @property
    def global_config(self) -> SingleLayerConfig | None:
        return self._global

    def details(self) -> str:
        """The settings as text."""
        entries = {"Global config": self._global, **{kind.__name__: own for kind, own in self._by_type.items()}}
        return "\n".join(f"{name}:\n{own}" for name, own in (entries | self._by_name).items())

    __str__ = details

    def _of(self, layer: Layer, enclosing: SingleLayerConfig | None) -> SingleLayerConfig | None:
        return self._by_name.get(layer.full_name(), self._by_type.get(type(layer), enclosing))
