"""Finds the parameter that each part of a stored optimizer state belongs to.

State is stored under generated names such as linear_0.w_0, and a model that is built again gets other numbers.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

_NUMBERED = re.compile(r"(.*?)_(\d+)(\..*|)")


def match_owners(stored: Sequence[str], parameters: Sequence[Any], fits: Callable[[str, Any], bool]) -> dict[str, Any]:
    """The parameter for each stored name: by name, else with the layers numbered again, else by order."""
    by_name = {parameter.name: parameter for parameter in parameters}
    if all(name in by_name and fits(name, by_name[name]) for name in stored):
        return {name: by_name[name] for name in stored}
    trained = [parameter for parameter in parameters if parameter.tracked]
    for candidates in (parameters, trained):
        found = _renumbered(stored, {parameter.name: parameter for parameter in candidates}, fits)
        if found is not None:
            return found
        if len(candidates) == len(stored) and all(map(fits, stored, candidates)):
            return dict(zip(stored, candidates))
    known = set(stored)
    if trained and all(parameter.name in known and fits(parameter.name, parameter) for parameter in trained):
        return {parameter.name: parameter for parameter in trained}  # the state is that of a larger model
    stranger = next(name for name in stored if name not in by_name or not fits(name, by_name[name]))
    raise ValueError(
        f"the state of {len(stored)} parameters does not fit this optimizer's {len(parameters)}: "
        f"none can be told to be {stranger}, by its name, order and shape"
    )


def _renumbered(stored: Sequence[str], own: dict[str, Any], fits: Callable[[str, Any], bool]) -> dict[str, Any] | None:
    """Shifts the numbers of each kind of layer, if there is exactly one shift with which all its names fit."""
    kinds: dict[str, list[re.Match[str]]] = {}
    found = {}
    for name in stored:
        if name in own and not _NUMBERED.fullmatch(name) and fits(name, own[name]):
            found[name] = own[name]
        elif parts := _NUMBERED.fullmatch(name):
            kinds.setdefault(parts[1], []).append(parts)
        else:
            return None
    own_parts = [parts for name in own if (parts := _NUMBERED.fullmatch(name))]
    for kind, members in kinds.items():
        shifts = {int(parts[2]) - int(members[0][2]) for parts in own_parts if parts[1] == kind}
        # The last layer comes first: it rules out most shifts at once, by falling outside the model.
        members = [members[-1], *members[:-1]]
        numbers = [(parts[0], int(parts[2]), parts[3]) for parts in members]
        present = (shift for shift in shifts if all(f"{kind}_{n + shift}{rest}" in own for _, n, rest in numbers))
        tries = ({name: own[f"{kind}_{n + shift}{rest}"] for name, n, rest in numbers} for shift in present)
        fitting = list(itertools.islice((each for each in tries if all(map(fits, each, each.values()))), 2))
        if len(fitting) != 1:
            return None
        found |= fitting[0]
    return found
