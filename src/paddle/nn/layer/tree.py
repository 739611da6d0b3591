"""The half of `Layer` that keeps its parameters, buffers and sublayers, and finds them again."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any, Self

from oarlock import ops
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Value
from oarlock.runtime.autograd.rerun import note_setting
from paddle._arguments import aliases
from paddle.base.parameters import EagerParamBase

_REGISTRIES = ("_parameters", "_sub_layers", "_buffers")


def _joined(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name


class LayerTree:
    """Assigning a parameter, a tensor or a layer to an attribute registers it."""

    def __init__(self) -> None:
        self._parameters: OrderedDict[str, Any] = OrderedDict()
        self._buffers: OrderedDict[str, Any] = OrderedDict()
        self._non_persistable_buffer_names_set: set[str] = set()
        self._sub_layers: OrderedDict[str, Any] = OrderedDict()

    def __getattr__(self, name: str) -> Any:
        own = self.__dict__
        if "_sub_layers" in own:
            if name in (members := own["_parameters"]) or name in (members := own["_sub_layers"]):
                return members[name]
            if name in (members := own["_buffers"]):
                return members[name]
        return object.__getattribute__(self, name)  # raises, with the real cause if a property failed

    def __setattr__(self, name: str, value: Any) -> None:
        own = self.__dict__
        if isinstance(getattr(type(self), name, None), property):
            object.__setattr__(self, name, value)
            if not isinstance(value, EagerParamBase | LayerTree):
                return
        if isinstance(value, EagerParamBase):
            self._register("_parameters", name, value)
        elif name in own.get("_parameters", ()):
            own["_parameters"][name] = self._only_none(name, value, "a parameter")
        elif isinstance(value, LayerTree):
            self._register("_sub_layers", name, value)
        elif name in own.get("_sub_layers", ()):
            own["_sub_layers"][name] = self._only_none(name, value, "a layer")
        elif isinstance(value, Tensor):
            self._assign_buffer(name, value)
        elif name in own.get("_buffers", ()):
            own["_buffers"][name] = self._only_none(name, value, "a tensor")
        else:
            note_setting(own, name)
            object.__setattr__(self, name, value)

    def _only_none(self, name: str, value: Any, kind: str) -> Any:
        if value is not None:
            raise TypeError(f"{type(self).__name__}.{name} takes {kind} or None, not a {type(value).__name__}")
        return value

    def _assign_buffer(self, name: str, value: Tensor) -> None:
        buffers = self._registry("_buffers")
        old = buffers.get(name)
        if old is not None and old.buffer is not None and isinstance(value.ssa, Value) and state.conversion is None:
            ops.rebind(old, value)  # a Program can change a tensor's data each time that it runs, but not an attribute
            return
        if name not in buffers:
            self._non_persistable_buffer_names_set.add(name)
        self._register("_buffers", name, value)

    def _registry(self, registry: str) -> OrderedDict[str, Any]:
        if registry not in self.__dict__:
            raise ValueError(f"{type(self).__name__}.__init__ must call super().__init__() before it adds members")
        return self.__dict__[registry]

    def _register(self, registry: str, name: str, value: Any) -> None:
        self._registry(registry)[name] = value
        self.__dict__.pop(name, None)
        for other in _REGISTRIES:
            if other != registry:
                self.__dict__[other].pop(name, None)

    def __delattr__(self, name: str) -> None:
        for registry in _REGISTRIES:
            if name in self.__dict__[registry]:
                del self.__dict__[registry][name]
                self._non_persistable_buffer_names_set.discard(name)
                return
        object.__delattr__(self, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._parameters, *self._sub_layers, *self._buffers]

    def _add(self, registry: str, name: str, value: Any, kind: type) -> None:
        members = self._registry(registry)
        if not isinstance(name, str):
            raise TypeError(f"a member's name must be a string, not a {type(name).__name__}")
        if not name or "." in name:
            raise KeyError(f"a member's name can't be empty or hold a dot, as {name!r} does")
        if name not in members and hasattr(self, name):
            raise KeyError(f"{type(self).__name__} already has an attribute {name!r}")
        if not isinstance(value, kind | None):
            raise TypeError(f"{name!r} must be a {kind.__name__} or None, not a {type(value).__name__}")
        members[name] = value

    def add_parameter(self, name: str, parameter: Any) -> Any:
        """Register `parameter` under `name`, and return it."""
        self._add("_parameters", name, parameter, EagerParamBase)
        return parameter

    def register_parameter(self, name: str, param: Any) -> None:
        """Register `param` under `name`."""
        self.add_parameter(name, param)

    @aliases(persistent="persistable")
    def register_buffer(self, name: str, tensor: Tensor | None, persistable: bool = True) -> None:
        """Register a tensor that is not trained. It is part of the state dict if it is `persistable`."""
        self._add("_buffers", name, tensor, Tensor)
        transient = self._non_persistable_buffer_names_set
        (transient.discard if persistable else transient.add)(name)

    def add_sublayer(self, name: str, sublayer: Any) -> Any:
        """Register `sublayer` under `name`, and return it."""
        if not isinstance(sublayer, LayerTree | None):
            raise AssertionError(f"the sublayer {name!r} must be a Layer or None, not a {type(sublayer).__name__}")
        self._registry("_sub_layers")[name] = sublayer
        return sublayer

    def add_module(self, name: str, module: Any) -> None:
        """Register `module` under `name`."""
        self.add_sublayer(name, module)

    register_module = add_module

    def named_children(self) -> Iterator[tuple[str, Any]]:
        """The direct sublayers, each once, with their names."""
        seen = set()
        for name, layer in self._sub_layers.items():
            if layer is not None and id(layer) not in seen:
                seen.add(id(layer))
                yield name, layer

    def children(self) -> Iterator[Any]:
        """The direct sublayers, each once."""
        return (layer for _, layer in self.named_children())

    def named_sublayers(
        self, prefix: str = "", include_self: bool = False, layers_set: Any = None, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        """All layers below this one, parents first, with their dotted names. Those in `layers_set` are left out."""
        seen = set() if layers_set is None else layers_set
        stack = [(prefix, self)]
        while stack:
            path, layer = stack.pop()
            if layer in seen:
                continue
            if remove_duplicate:
                seen.add(layer)
            if include_self or layer is not self:
                yield path, layer
            below = reversed(layer._sub_layers.items())
            stack += [(_joined(path, str(name)), child) for name, child in below if child is not None]

    def sublayers(self, include_self: bool = False) -> list[Any]:
        """All layers below this one, parents first."""
        return [layer for _, layer in self.named_sublayers(include_self=include_self)]

    def named_modules(
        self, memo: Any = None, prefix: str = "", remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        """This layer and all below it, with their dotted names."""
        return self.named_sublayers(prefix, True, memo, remove_duplicate)

    def modules(self) -> Iterator[Any]:
        """This layer and all below it."""
        return iter(self.sublayers(include_self=True))

    def _named_members(self, registry: str, prefix: str, deep: bool, once: bool) -> Iterator[tuple[str, Any]]:
        seen = set()
        for path, layer in self.named_sublayers(prefix, True, None, once) if deep else [(prefix, self)]:
            for name, member in list(layer.__dict__[registry].items()):
                if member is not None and not (once and id(member) in seen):
                    seen.add(id(member))
                    yield _joined(path, name), member

    @aliases(recurse="include_sublayers")
    def named_parameters(
        self, prefix: str = "", include_sublayers: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Any]]:
        """The parameters with their dotted names."""
        return self._named_members("_parameters", prefix, include_sublayers, remove_duplicate)

    @aliases(recurse="include_sublayers")
    def parameters(self, include_sublayers: bool = True) -> list[Any]:
        """The parameters, each once.

        Args:
            include_sublayers: If false, only this layer's own.

        Returns:
            A list, as an optimizer takes it.

        >>> [list(each.shape) for each in paddle.nn.Linear(3, 2).parameters()]
        [[3, 2], [2]]
        """
        return [parameter for _, parameter in self.named_parameters(include_sublayers=include_sublayers)]

    @aliases(recurse="include_sublayers")
    def named_buffers(
        self, prefix: str = "", include_sublayers: bool = True, remove_duplicate: bool = True
    ) -> Iterator[tuple[str, Tensor]]:
        """The buffers with their dotted names."""
        return self._named_members("_buffers", prefix, include_sublayers, remove_duplicate)

    @aliases(recurse="include_sublayers")
    def buffers(self, include_sublayers: bool = True) -> list[Tensor]:
        """The buffers, each once."""
        return [buffer for _, buffer in self.named_buffers(include_sublayers=include_sublayers)]

    def apply(self, fn: Callable[[Any], Any]) -> Self:
        """Call `fn` on every layer, children before their parent."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    def _member(self, registry: str, target: str, kind: str) -> Any:
        path, _, name = target.rpartition(".")
        members = self.get_sublayer(path).__dict__[registry]
        if name not in members:
            raise AttributeError(f"{type(self).__name__} has no {kind} {target!r}")
        return members[name]

    def get_sublayer(self, target: str) -> Any:
        """The layer with this dotted name."""
        return self._member("_sub_layers", target, "sublayer") if target else self

    def get_parameter(self, target: str) -> Any:
        """The parameter with this dotted name."""
        return self._member("_parameters", target, "parameter")

    def get_buffer(self, target: str) -> Tensor:
        """The buffer with this dotted name."""
        return self._member("_buffers", target, "buffer")

    @aliases(module="layer")
    def set_sublayer(self, target: str, layer: Any, strict: bool = False) -> None:
        """Put `layer` at a dotted name. With `strict` it must replace one."""
        if not target or not isinstance(layer, LayerTree):
            raise ValueError(f"set_sublayer needs a name and a Layer, not {target!r} and a {type(layer).__name__}")
        path, _, name = target.rpartition(".")
        if strict or hasattr(self.get_sublayer(path), name):
            self.get_sublayer(target)
        setattr(self.get_sublayer(path), name, layer)

    get_submodule = get_sublayer
    set_submodule = set_sublayer
