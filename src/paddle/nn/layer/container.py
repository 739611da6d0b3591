"""Layers that hold other layers, or parameters, as lists and dicts do."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from paddle._arguments import aliases
from paddle.nn.layer.layers import Layer

__all__ = ["LayerDict", "LayerList", "ParameterDict", "ParameterList", "Sequential"]


def _pairs(members: Any) -> list[tuple[str, Any]]:
    if not isinstance(members, Iterable):
        raise AssertionError(f"a mapping or pairs of a name and a member are needed, not a {type(members).__name__}")
    is_mapping = isinstance(members, Mapping | LayerDict | ParameterDict)
    return [(name, member) for name, member in (members.items() if is_mapping else members)]  # type: ignore[attr-defined]


class _LayerSequence(Layer):
    def __len__(self) -> int:
        return len(self._sub_layers)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._sub_layers.values())

    def _key(self, index: Any) -> str:
        if isinstance(index, str):
            return index
        index, keys = operator.index(index), list(self._sub_layers)
        if not -len(keys) <= index < len(keys):
            raise IndexError(f"index {index} is outside a {type(self).__name__} of {len(keys)} layers")
        return keys[index]

    def __setitem__(self, index: Any, layer: Layer) -> None:
        self.add_sublayer(self._key(index), layer)

    def _renumber(self, layers: list[Any]) -> None:
        self._sub_layers.clear()
        self.extend(layers)

    @aliases(module="sublayer")
    def append(self, sublayer: Layer) -> Self:
        """Add a layer at the end."""
        number = len(self)
        while str(number) in self._sub_layers:
            number += 1
        self.add_sublayer(str(number), sublayer)
        return self

    @aliases(modules="sublayers")
    def extend(self, sublayers: Iterable[Layer]) -> Self:
        """Add layers at the end."""
        for layer in list(sublayers):
            self.append(layer)
        return self

    @aliases(module="sublayer")
    def insert(self, index: int, sublayer: Layer) -> Self:
        """Add a layer before the one at `index`, and number them all again."""
        layers = list(self)
        if not -len(layers) <= index <= len(layers):
            raise IndexError(f"index {index} is outside a {type(self).__name__} of {len(layers)} layers")
        if not isinstance(sublayer, Layer | None):
            raise AssertionError(f"only a Layer can be inserted, not a {type(sublayer).__name__}")
        layers.insert(index, sublayer)
        self._renumber(layers)
        return self


class Sequential(_LayerSequence):
    """Passes its input through layers in turn. They are given one by one, as (name, layer) pairs, or in a dict.

    Args:
        layers: Each takes what the one before it gave.

    >>> net = paddle.nn.Sequential(paddle.nn.Linear(3, 4), paddle.nn.ReLU())
    >>> net(paddle.ones([2, 3])).shape, len(net)
    (paddle.Size([2, 4]), 2)
    """

    def __init__(self, *layers: Any) -> None:
        super().__init__()
        if len(layers) == 1 and isinstance(layers[0], Mapping):
            layers = tuple(layers[0].items())
        if layers and isinstance(layers[0], list | tuple):
            for name, layer in layers:
                self.add_sublayer(name, layer)
        else:
            for number, layer in enumerate(layers):
                self.add_sublayer(str(number), layer)

    def __getitem__(self, name: Any) -> Any:
        return type(self)(*list(self)[name]) if isinstance(name, slice) else self._sub_layers[self._key(name)]

    def __delitem__(self, name: Any) -> None:
        del self._sub_layers[self._key(name)]

    def forward(self, input: Any) -> Any:
        for layer in self._sub_layers.values():
            input = layer(input)
        return input


class LayerList(_LayerSequence):
    """A list whose layers are registered.

    Args:
        sublayers: Its first layers. It has no `forward`: loop over it.

    >>> len(paddle.nn.LayerList([paddle.nn.Linear(2, 2) for _ in range(3)]).parameters())
    6
    """

    @aliases(modules="sublayers")
    def __init__(self, sublayers: Iterable[Layer] | None = None) -> None:
        super().__init__()
        for number, layer in enumerate(() if sublayers is None else sublayers):
            self.add_sublayer(str(number), layer)

    def __getitem__(self, idx: Any) -> Any:
        return type(self)(list(self)[idx]) if isinstance(idx, slice) else self._sub_layers[self._key(idx)]

    def __delitem__(self, idx: int | slice) -> None:
        layers = list(self)
        del layers[idx]
        self._renumber(layers)

    @aliases(module="sublayer")
    def insert(self, index: int, sublayer: Layer) -> None:  # type: ignore[override]
        """Add a layer before the one at `index`. As a list's does, it returns nothing."""
        super().insert(index, sublayer)

    def __iadd__(self, sublayers: Iterable[Layer]) -> Self:
        return self.extend(sublayers)

    def __add__(self, other: Iterable[Layer]) -> LayerList:
        return LayerList([*self, *other])

    def pop(self, key: int | slice = -1) -> Any:
        """Remove a layer and return it."""
        layer = self[key]
        del self[key]
        return layer


class _Dict(Layer):
    _kept_in: str

    @property
    def _members(self) -> dict[str, Any]:
        return self.__dict__[self._kept_in]

    def __getitem__(self, key: str) -> Any:
        return self._members[key]

    def __setitem__(self, key: str, member: Any) -> None:
        (self.add_sublayer if self._kept_in == "_sub_layers" else self.add_parameter)(key, member)

    def __delitem__(self, key: str) -> None:
        del self._members[key]

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __contains__(self, key: str) -> bool:
        return key in self._members

    def clear(self) -> None:
        self._members.clear()

    def pop(self, key: str) -> Any:
        return self._members.pop(key)

    def keys(self) -> Iterable[str]:
        return self._members.keys()

    def items(self) -> Iterable[tuple[str, Any]]:
        return self._members.items()

    def values(self) -> Iterable[Any]:
        return self._members.values()


class LayerDict(_Dict):
    """An ordered dict whose layers are registered.

    Args:
        sublayers: A dict, or pairs of a name and a layer.

    >>> list(paddle.nn.LayerDict({"head": paddle.nn.Linear(2, 2)}).state_dict())
    ['head.weight', 'head.bias']
    """

    _kept_in = "_sub_layers"

    @aliases(modules="sublayers")
    def __init__(self, sublayers: Any = None) -> None:
        super().__init__()
        self.update(() if sublayers is None else sublayers)

    @aliases(modules="sublayers")
    def update(self, sublayers: Any) -> None:
        """Add or replace layers, from a mapping or from pairs."""
        for name, layer in _pairs(sublayers):
            self[name] = layer


class ParameterDict(_Dict):
    """An ordered dict whose parameters are registered."""

    _kept_in = "_parameters"

    def __init__(self, parameters: Any = None) -> None:
        super().__init__()
        self.update(() if parameters is None else parameters)

    def update(self, parameters: Any) -> None:
        """Add or replace parameters, from a mapping or from pairs."""
        for name, parameter in _pairs(parameters):
            self[name] = parameter


class ParameterList(Layer):
    """A list whose parameters are registered."""

    def __init__(self, parameters: Iterable[Any] | None = None) -> None:
        super().__init__()
        for parameter in () if parameters is None else parameters:
            self.append(parameter)

    def __getitem__(self, idx: Any) -> Any:
        return list(self)[idx]

    def __setitem__(self, idx: int, param: Any) -> None:
        self.add_parameter(list(self._parameters)[idx], param)

    def __len__(self) -> int:
        return len(self._parameters)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parameters.values())

    def append(self, parameter: Any) -> Self:
        """Add a parameter at the end."""
        self.add_parameter(str(len(self)), parameter)
        return self
