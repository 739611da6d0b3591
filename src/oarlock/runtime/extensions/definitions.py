"""What a library says of its operators, and the table of those that are loaded."""

from __future__ import annotations

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oarlock.core import dims
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor, as_sequence
from oarlock.runtime.extensions.messages import ExtensionError, Library

GRAD = "@GRAD"
KERNEL, SHAPES, TYPES = range(3)  # an operator's functions

_BITS = {"int": 32, "int64_t": 64}
_ELEMENTS: dict[str, tuple[Any, type]] = {  # for an attribute's C++ type: what it accepts, and what that becomes
    "bool": (bool | np.bool_, bool),
    "int": (numbers.Integral, int),
    "int64_t": (numbers.Integral, int),
    "float": (numbers.Real, float),
    "double": (numbers.Real, float),
    "std::string": (str, str),
}

Slots = dict[str, Any]  # by an input's or an output's name: a tensor, a list of them, or None


def is_list(slot: str) -> bool:
    return "@VECTOR" in slot


def element_type(declared: str) -> str:
    return declared.removeprefix("std::vector<").removesuffix(">")


def tensors_in(slots: Slots) -> list[Tensor]:
    return [x for value in slots.values() if value is not None for x in as_sequence(value) if x is not None]


@dataclass(eq=False)
class Definition:
    """An operator, or its gradient. `in_place` gives the input of each output that is written there."""

    library: Library
    number: int
    name: str
    order: int  # 0 for an operator, 1 for its gradient
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, str]  # their C++ types
    in_place: dict[str, str]
    has: list[bool]  # which of the three functions
    gradient: Definition | None = None

    def __post_init__(self) -> None:
        if not self.has[KERNEL]:
            raise ExtensionError(f"{self.name} has no kernel: call SetKernelFn")
        if unknown := [kind for kind in self.attributes.values() if element_type(kind) not in _ELEMENTS]:
            raise ExtensionError(f"{self.name}: an attribute is of {list(_ELEMENTS)} or a vector, not {unknown[0]!r}")
        if set(self.in_place) - set(self.outputs) or set(self.in_place.values()) - set(self.inputs):
            raise ExtensionError(f"{self.name}: SetInplaceMap must pair its inputs with its outputs")

    def __reduce__(self) -> tuple[Any, ...]:
        return loaded, (self.name,)

    def ask(self, function: int, arguments: Sequence[Any]) -> Any:
        """What one of its functions returns, and the arguments that it may have changed."""
        if isinstance(reply := self.library.ask([self.number, function, arguments]), ExtensionError):
            raise ExtensionError(f"{self.name}: {reply}")
        return reply

    def checked_inputs(self, given: Sequence[Any]) -> Slots:
        slots = dict(zip(self.inputs, given, strict=True))
        for slot, value in slots.items():
            if value is None and "@OPTIONAL" in slot:
                continue
            if is_list(slot) != isinstance(value, list | tuple) or not all(
                isinstance(x, Tensor) for x in (value if is_list(slot) else [value])
            ):
                wanted = "a list of tensors" if is_list(slot) else "a Tensor"
                raise TypeError(f"{self.name}: {slot.partition('@')[0]} must be {wanted}, not {type(value).__name__}")
        return slots

    def checked_attributes(self, given: Mapping[str, Any]) -> dict[str, Any]:
        def checked(name: str, declared: str, value: Any) -> Any:
            if declared not in _ELEMENTS and isinstance(value, list | tuple):
                return [checked(name, element_type(declared), item) for item in value]
            if declared not in _ELEMENTS or not isinstance(value, _ELEMENTS[declared][0]):
                raise TypeError(f"{self.name}: {name} must be a C++ {declared}, not {value!r}")
            if declared in _BITS and not -(2 ** (_BITS[declared] - 1)) <= value < 2 ** (_BITS[declared] - 1):
                raise ValueError(f"{self.name}: {name} is {value}, which does not fit a C++ {declared}")
            return _ELEMENTS[declared][1](value)

        return {name: checked(name, declared, given.get(name)) for name, declared in self.attributes.items()}

    def returned(self, results: Sequence[Any]) -> Slots:
        """Sorts the list that a function returns into the outputs that are not written in place."""
        slots = [slot for slot in self.outputs if slot not in self.in_place]
        if len(slots) == 1 and is_list(slots[0]):
            return {slots[0]: list(results)}
        if any(map(is_list, slots)):
            raise ExtensionError(f"{self.name}: a list must be the only output that is not written in place")
        if len(results) != len(slots):
            raise ExtensionError(f"{self.name} gave {len(results)} results for its outputs {slots}")
        return dict(zip(slots, results))

    def result_specs(self, inputs: Slots, attributes: Mapping[str, Any]) -> list[Spec]:
        """The specs of what the kernel returns. Its shape function takes and gives -1 for a size that is unknown."""
        if len(self.in_place) == len(self.outputs):
            return []
        given = tensors_in(inputs)
        if not all(self.has) and (len(given) != 1 or len(self.outputs) - len(self.in_place) != 1):
            raise ExtensionError(f"{self.name} needs SetInferShapeFn and SetInferDtypeFn to be part of a graph")

        def inferred(function: int, of: Any) -> Any:
            described = [x if x is None else [*map(of, x)] if is_list(s) else of(x) for s, x in inputs.items()]
            return self.ask(function, [*described, *attributes.values()])[0]

        shapes, types = [x.dims for x in given[:1]], [x.dtype for x in given[:1]]
        if self.has[SHAPES]:
            found = inferred(SHAPES, lambda x: [n if isinstance(n, int) else -1 for n in x.dims])
            shapes = [tuple([dims.unknown() if n < 0 else n for n in shape]) for shape in found]
        if self.has[TYPES]:
            types = inferred(TYPES, lambda x: x.dtype)
        if len(shapes) != len(types) or None in types:
            raise ExtensionError(f"{self.name} infers {len(shapes)} shapes, and the types {types}")
        return list(map(Spec, shapes, types))


LOADED: dict[str, Definition] = {}  # a later library's operator replaces an earlier one's of the same name


def loaded(name: str) -> Definition:
    if name not in LOADED:
        raise ExtensionError(f"the C++ operator {name} is not loaded: import or load its library first")
    return LOADED[name]


def register(library: Library) -> list[Definition]:
    """Makes a library's operators known, and returns them."""
    found: dict[tuple[str, int], Definition] = {}
    for number, (name, order, inputs, outputs, attributes, pairs, has) in enumerate(library.ask(None)):
        if (name, order) in found:
            raise ExtensionError(f"the library defines {name} twice")
        types = {key: kind for key, _, kind in ("".join(each.split()).partition(":") for each in attributes)}
        in_place = {output: source for source, output in pairs}
        found[name, order] = Definition(
            library, number, name + "_grad" * order, order, inputs, outputs, types, in_place, has
        )
    for (name, order), gradient in found.items():
        if order and (name, order - 1) not in found:
            raise ExtensionError(f"the library defines {gradient.name}, but not what it is the gradient of")
        if order:
            _require_gradient(gradient, found[name, order - 1], found[name, 0])
            found[name, order - 1].gradient = gradient
    operators = {name: definition for (name, order), definition in found.items() if not order}
    LOADED.update(operators)
    return list(operators.values())


def _require_gradient(gradient: Definition, of: Definition, operator: Definition) -> None:
    strangers = set(gradient.inputs) - {*of.inputs, *of.outputs, *(slot + GRAD for slot in of.outputs)}
    strangers |= set(gradient.outputs) - {slot + GRAD for slot in of.inputs}
    if strangers := strangers | (gradient.attributes.keys() - operator.attributes.keys()):
        raise ExtensionError(f"{gradient.name} names {sorted(strangers)}, which {of.name} does not have")
