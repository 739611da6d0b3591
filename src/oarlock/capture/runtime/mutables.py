"""Changes to objects, in code that depends on a tensor, that are not plain assignments.

A change to a list, a dict, a set or an attribute goes into the journals, and the graph merges it. A graph cannot choose
between two states of a NumPy array, a deque or an iterator, so changing one is refused unless the region made it.
"""

from __future__ import annotations

import collections.abc
import queue
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from oarlock.capture.runtime import slots
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.capture.source.templates import RUNTIME
from oarlock.core.state import state
from oarlock.core.tensor import Tensor

_MERGED = (list, dict, set)
_COLLECTIONS = (collections.abc.MutableSequence, collections.abc.MutableMapping, collections.abc.MutableSet)
_BUFFERS = (np.ndarray, np.flatiter, memoryview)


def in_region() -> bool:
    return state.conversion is not None and len(state.conversion.journals) > 1


def _owner(thing: Any) -> Any:
    """The array whose memory a view shows, or else the object itself."""
    while isinstance(thing, np.ndarray | np.flatiter) and isinstance(thing.base, np.ndarray):
        thing = thing.base
    return thing


def _is_older(thing: Any) -> bool:
    return id(_owner(thing)) not in state.conversion.journals[-1].new


def _name_of(thing: Any) -> str | None:
    frame: Any = sys._getframe()
    while frame is not None and RUNTIME not in frame.f_code.co_freevars:
        frame = frame.f_back
    variables = {} if frame is None else frame.f_globals | frame.f_locals
    variables = {name: value for name, value in variables.items() if not name.startswith(RUNTIME)}
    for name, value in list(variables.items()):
        if not isinstance(value, type | type(sys)):
            variables |= {f"{name}.{field}": part for field, part in getattr(value, "__dict__", {}).items()}
    return next((name for name, value in variables.items() if value is thing), None)


def _refuse(thing: Any) -> NoReturn:
    raise ConversionError(
        f"this changes the {type(thing).__name__} {_name_of(thing) or 'here'} in code that depends on a tensor, and a "
        "graph cannot hold that change; use a tensor, a list or a dict, or make the object inside that code"
    )


def changing(thing: Any) -> Any:
    """The target of `thing[key] = ...`, `del thing[key]` or `thing += ...`."""
    if isinstance(thing, _MERGED) or not in_region():
        return slots.changing(thing)
    if isinstance(thing, (*_BUFFERS, *_COLLECTIONS)) and not hasattr(thing, "__dict__") and _is_older(thing):
        _refuse(thing)
    if not isinstance(thing, Tensor):  # its own special method runs unconverted, and may change any attribute
        for name, value in list(getattr(thing, "__dict__", {}).items()):
            slots.setting(thing, name)
            if isinstance(value, (*_BUFFERS, *_COLLECTIONS)):
                changing(value)
    return thing


def _contents(thing: Any) -> Any:
    """The bytes or the members of an object that can change, and None for any other."""
    if isinstance(thing, np.ndarray | memoryview | bytearray):
        return thing.tobytes() if isinstance(thing, np.ndarray) else bytes(thing)
    if isinstance(thing, collections.abc.MutableMapping):
        return [part for pair in thing.items() for part in pair]
    if isinstance(thing, queue.Queue):
        return list(thing.queue)
    if isinstance(thing, _COLLECTIONS):
        return list(thing)
    return None


def _are_same(before: Any, after: Any) -> bool:
    if isinstance(before, bytes):
        return before == after
    # A container of plain values, such as an `array.array`, makes them anew for each reader.
    return len(before) == len(after) and all(
        old is new or (type(old) in (int, float, str) and repr(old) == repr(new)) for old, new in zip(before, after)
    )


def _takes_an_item(function: Any, args: tuple[Any, ...]) -> Any:
    """The iterator that a call advances, if it is that kind of call."""
    if function is next and args:
        return args[0]
    owner = getattr(function, "__self__", None)
    is_step = getattr(function, "__name__", None) in ("__next__", "send")
    return owner if is_step and isinstance(owner, collections.abc.Iterator) else None


def advancing(iterator: Any) -> None:
    """Refuses to take items from an iterator that the code after the region can still reach."""
    if in_region() and isinstance(iterator, collections.abc.Iterator) and _is_older(iterator) and _name_of(iterator):
        _refuse(iterator)


def watched(function: Callable[..., Any], stand_in: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """A function whose source is not converted, made to report what it changes in its receiver and its arguments.

    A `stand_in` is called in its place.
    """
    called = function if stand_in is None else stand_in
    if not in_region() or not callable(function):
        return called

    def call(*args: Any, **kwargs: Any) -> Any:
        advancing(_takes_an_item(function, args))
        given = [getattr(function, "__self__", None), *args, *kwargs.values()]
        seen = [(thing, before) for thing in given if _is_older(thing) and (before := _contents(thing)) is not None]
        copies = {id(thing): slots.Contents(thing).get() for thing, _ in seen if isinstance(thing, _MERGED)}
        result = slots.bound(called(*args, **kwargs))
        for thing, before in seen:
            if _are_same(before, _contents(thing)):
                continue
            if id(thing) not in copies or getattr(function, "__name__", None) == "move_to_end":  # order is not merged
                _refuse(thing)
            slot = slots.Contents(thing)
            for journal in state.conversion.journals:
                if id(thing) not in journal.new:
                    journal.entries.setdefault(slot.key, (slot, copies[id(thing)]))
        return result

    return call
