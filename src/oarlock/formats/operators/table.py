"""The table from a file's operators to the functions that carry them out with engine operators.

A function's positional parameters are the operands of a `.json` operator, and its keyword-only ones the attributes,
with the defaults of a `.pdmodel`. A positional parameter beyond the operands is an attribute too, since the versions
disagree on which is which. `declared` is given the first result as the file declares it.

An attribute or an operand that is neither a parameter nor named in the entry's `Terms` is refused, never dropped.
"""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import number
from oarlock.formats.operators.attributes import is_bookkeeping, is_default, is_switched_off
from oarlock.formats.program import Operator, Variable

F = TypeVar("F", bound=Callable[..., Any])

_SPELLING = re.compile(r"(?P<kinds>[\w ]+)(?:\((?P<inputs>.*)\) *(?P<outputs>.*))?")

_ALSO_SPELLED = {"keepdim": ["keep_dim"], "padding": ["paddings"]}  # by some operators of a `.json`
_NUMBER_KINDS: dict[str, Any] = {"int": int, "bool": int, "float": int | float}


@dataclass(frozen=True)
class Terms:
    """What a file may hold beside a function's parameters, and what it may lack. Names are separated by spaces."""

    harmless: str = ""  # attributes and operands that change no result
    only: Mapping[str, Any] = field(default_factory=dict)  # attributes of which one value is supported
    optional: str = ""  # the parameters that a `.json` may lack; it has no defaults for the others
    required: str = ""  # the parameters with a default that a `.pdmodel` must give all the same


@dataclass(frozen=True)
class Entry:
    """`sources` says, for a `.pdmodel`, where each parameter may be; `outputs` where each result goes."""

    function: Callable[..., Any]
    terms: Terms
    spelling: re.Match[str] | None = None

    @functools.cached_property
    def parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())

    @functools.cached_property
    def sources(self) -> dict[str, list[str]]:
        names = [parameter.name for parameter in self.parameters]
        if self.spelling is None:
            operands = [parameter.kind != parameter.KEYWORD_ONLY for parameter in self.parameters]
            named = {name: [name, *_ALSO_SPELLED.get(name, ())] for name in names}
            return {name: [str(at)] * operands[at] + named[name] for at, name in enumerate(names)}
        sources = {name: [name] for name in names}
        inputs = "X" if self.spelling["inputs"] is None else self.spelling["inputs"]
        for at, part in enumerate(filter(None, inputs.split(", "))):
            name, _, places = part.rpartition("=")
            sources[name or names[at]] = places.split("|")
        return sources

    @functools.cached_property
    def outputs(self) -> list[str] | None:
        return None if self.spelling is None else (self.spelling["outputs"] or "Out").split()

    @functools.cached_property
    def _understood(self) -> set[str]:
        return {place.rstrip("*") for places in self.sources.values() for place in places} | {
            *self.terms.harmless.split()
        }

    @functools.cached_property
    def _required(self) -> list[inspect.Parameter]:
        if self.spelling is None:
            return [each for each in self.parameters if each.name not in ("declared", *self.terms.optional.split())]
        named = self.terms.required.split()
        required = [each for each in self.parameters if each.default is each.empty or each.name in named]
        return [each for each in required if each.name != "declared"]

    def objections(self, operator: Operator) -> Iterator[str]:
        """Says what `operator` has that `apply` would overlook, and what it lacks."""
        for name, value in operator.attrs.items():
            if name in self.terms.only:
                if not is_default(value, self.terms.only[name]):
                    yield f"with {name}={value!r:.40} (only {self.terms.only[name]!r} is supported)"
            elif not (
                name in self._understood or is_bookkeeping(name) or (self.spelling and is_switched_off(name, value))
            ):
                yield f"with {name}={value!r:.40}"
        for slot, keys in operator.inputs.items():
            if keys and slot not in self._understood:
                yield f"with the input {slot}"
        for parameter in self._required:
            places = [place.rstrip("*") for place in self.sources[parameter.name]]
            may_be_left_out = self.spelling is None and parameter.default is None and places[0] in operator.inputs
            if not may_be_left_out and not any(operator.inputs.get(at) or at in operator.attrs for at in places):
                yield f"without its {parameter.name if self.spelling is None else places[-1]}"

    def written(self, operator: Operator) -> list[str]:
        """The keys that `apply` may set. A `.pdmodel` names further results, which nothing reads."""
        return [key for slot in self.outputs or operator.outputs for key in operator.outputs.get(slot.rstrip("*"), [])]

    def call(self, arguments: Mapping[str, Any]) -> tuple[Any, ...]:
        """The results for arguments by parameter. Names that are no parameter's are passed over."""
        given = {}
        for parameter in self.parameters:
            if parameter.name in arguments:
                given[parameter.name] = _checked(parameter, arguments[parameter.name])
            elif parameter.default is parameter.empty:
                raise ValueError(f"its {parameter.name} is missing")
        results = self.function(**given)
        return results if isinstance(results, tuple) else (results,)

    def apply(self, operator: Operator, values: dict[str, Any], variables: Mapping[str, Variable]) -> None:
        """Carry out `operator`, reading its inputs from `values` and adding its results to them."""
        slots = self.outputs or list(operator.outputs)
        arguments = {}
        for name, places in self.sources.items():
            if name == "declared":
                arguments[name] = variables.get(next(iter(operator.outputs.get(slots[0].rstrip("*"), [])), ""))
            elif (value := _find(operator, places, values)) is not None:
                arguments[name] = value
        for slot, result in zip(slots, self.call(arguments)):
            keys = operator.outputs.get(slot.rstrip("*"), [])
            if not slot.endswith("*"):
                values.update(
                    {key: _as_declared(result, variables.get(key)) if self.spelling else result for key in keys}
                )
            elif keys and len(keys) != len(result):
                raise ValueError(f"it has {len(result)} results, and the file names {len(keys)}")
            else:
                values.update(zip(keys, result))


def _as_declared(result: Any, declared: Variable | None) -> Any:
    """Before PaddlePaddle 2.5 a single number had the shape [1], and the operators that follow count on it."""
    was_vector = declared is not None and declared.shape == (1,) and isinstance(result, Tensor) and not result.ndim
    return ops.reshape(result, (1,)) if was_vector else result


def _checked(parameter: inspect.Parameter, value: Any) -> Any:
    """Holds an attribute to its annotation, so that nonsense is refused here and not when the model runs."""
    kinds = _NUMBER_KINDS.get(parameter.annotation)
    if kinds is not None and isinstance(value, Tensor):
        value = number(value)
    if parameter.annotation in ("Dims", "list[int]"):
        fits = isinstance(value, list) and all(isinstance(item, int | float) for item in value)
    else:
        fits = isinstance(value, str if parameter.annotation == "str" else kinds or object)
    if not fits:
        raise TypeError(f"its {parameter.name} can't be {value!r}")
    return value


def read(values: Mapping[str, Any], key: str) -> Any:
    if key not in values:
        raise ValueError(f"the value {key!r} is used, but nothing has set it")
    return values[key]


def _find(operator: Operator, places: list[str], values: Mapping[str, Any]) -> Any:
    for place in places:
        if keys := operator.inputs.get(place.rstrip("*")):
            found = [read(values, key) for key in keys]
            return found if place.endswith("*") or len(found) > 1 else found[0]
        if place in operator.attrs:
            return operator.attrs[place]
    return None


PIR: dict[str, Entry] = {}
LEGACY: dict[str, Entry] = {}


def operator(pir: str, *legacy: str, **terms: Any) -> Callable[[F], F]:
    """Register a function for the `.json` kinds in `pir`, and for the `.pdmodel` kinds in each of `legacy`.

    Those are spelled `kind other_kind(First, Second|second, keyword=other_name) Result Results*`: for each parameter
    the slots and attributes to try in turn, then the slot of each result. `*` marks a list. A bare kind is `(X) Out`.
    The keywords are the fields of `Terms`.
    """

    def register(function: F) -> F:
        entries = [(PIR, pir, Entry(function, Terms(**terms)))]
        for text in legacy:
            spelling = _SPELLING.fullmatch(text)
            assert spelling is not None, text
            entries.append((LEGACY, spelling["kinds"], Entry(function, Terms(**terms), spelling)))
        for table, kinds, entry in entries:
            for kind in kinds.split():
                assert kind not in table, kind
                table[kind] = entry
        return function

    return register
