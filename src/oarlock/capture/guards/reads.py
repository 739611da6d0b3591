"""Collects, while a function is traced, the Python state that it reads.

Converted code reports each attribute as it reads it. For code that runs as it is, such as a property or a library's
layer, each attribute that its bytecode names is taken as read from each object that it can reach.
"""

from __future__ import annotations

import argparse
import functools
import inspect
import sys
import types
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from oarlock.capture.guards import draws
from oarlock.capture.guards.snapshots import Snapshot, contents, is_symbolic
from oarlock.capture.guards.table import Getter, Guards, Read
from oarlock.capture.guards.uses import WHOLE, Use, uses_of
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.capture.runtime.slots import MISSING, Contents, Journal
from oarlock.capture.source.templates import RUNTIME
from oarlock.core import devices
from oarlock.core.state import Attrs, Route
from oarlock.core.tensor import Tensor

_LIBRARIES = {"oarlock", "paddle", "numpy", "PIL", "scipy", "tqdm", "pytest", "_pytest", *sys.stdlib_module_names}
_IMMUTABLE_TYPE = 1 << 8  # a bit of `type.__flags__`
_ATOMS = {type(None), bool, int, float, str, bytes, type(MISSING)}
# Python calls the other special methods without their names being in the code.
_NOT_IMPLICIT = {"__init__", "__new__", "__del__", "__repr__", "__call__", "__getattr__", "__setattr__", "__delattr__"}
_NOT_IMPLICIT |= {"__dir__", "__getstate__", "__setstate__", "__reduce__", "__deepcopy__", "__post_init__"}
_NOT_IMPLICIT |= {"__setitem__", "__delitem__", "__iadd__", "__imul__", "__ior__"}


def _is_library(module: Any) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


def is_converted(function: types.FunctionType) -> bool:
    return RUNTIME in function.__code__.co_freevars


def is_users(function: types.FunctionType) -> bool:
    """Whether a function is neither a library's, nor one that converted code has defined."""
    return not _is_library(function.__globals__.get("__name__")) and not is_converted(function)


def _cell(cell: types.CellType, name: str, default: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return default


def _item(members: list[Any], at: int, default: Any) -> Any:
    return members[at] if -len(members) <= at < len(members) else default


def _elements(tensor: Tensor) -> Any:
    return contents(devices.readable(tensor.resident()))


def _fetch(owner: Any, name: str, default: Any) -> Any:
    """`getattr` for objects whose `__getattr__` looks in a dict, and lets its KeyError out."""
    try:
        return getattr(owner, name, default)
    except KeyError:
        return default


def _has(owner: Any, name: str) -> bool:
    """`hasattr`, without running a property."""
    return any(name in vars(each) for each in type(owner).__mro__) or _fetch(owner, name, MISSING) is not MISSING


def _functions_in(thing: Any) -> list[types.FunctionType]:
    """The Python functions that run when a method, a property or a partial function is used."""
    while isinstance(thing, functools.partial | functools.cached_property):
        thing = thing.func
    thing = thing.fget if isinstance(thing, property) else thing
    thing = thing.__func__ if isinstance(thing, types.MethodType | staticmethod | classmethod) else thing
    if isinstance(thing, functools._lru_cache_wrapper):
        return []  # what it gave once it gives again
    return (
        [each for each in {thing, inspect.unwrap(thing)} if inspect.isfunction(each)]
        if inspect.isfunction(thing)
        else []
    )


class Reads:
    """Objects of `open_types` are looked into even though a library defines them, and so are layers.

    A layer's `__getattr__` looks in the dicts that `registries` names, and calling it reads the attributes `on_call`.
    """

    def __init__(
        self, open_types: Sequence[type], layer_type: type, registries: Sequence[str], on_call: Sequence[str]
    ) -> None:
        self._open_types = (*open_types, layer_type, types.SimpleNamespace, argparse.Namespace, Mapping, Sequence)
        self._layer_type, self._registries, self._on_call = layer_type, registries, on_call
        self.journal = Journal()  # of the whole trace
        self.counters: set[str] = set()
        self.unrepeatable: str | None = None  # why the graph is good for one call alone
        self._reads: dict[Any, Read] = {}
        self._slots: dict[Read, Any] = {}  # the key under which the journal would note a write to it
        self._probes: dict[Any, tuple[Callable[[], Any], Any]] = {}
        self._attribute_uses: dict[str, set[Use]] = defaultdict(set)
        self._met: dict[int, Any] = {}  # held, so that their ids are not used again
        self._outer: set[int] = set()  # the objects that are known to outlive the trace
        self._instances: dict[int, Any] = {}  # those whose class could be swapped
        self._needs: dict[tuple[int, bool], Tensor] = {}
        self._done: set[Any] = set()
        self._draws = draws.Draws()

    def _is_first(self, *key: Any) -> bool:
        is_first = key not in self._done
        self._done.add(key)
        return is_first

    def give_up(self, reason: str) -> None:
        """Notes that the function does what no guard could cover, so each call needs a trace of its own."""
        self.unrepeatable = reason

    def is_outer(self, thing: Any) -> bool:
        return id(thing) in self._outer or isinstance(thing, type | types.ModuleType)

    def _is_open(self, thing: Any) -> bool:
        """Whether an object's attributes are settings, and not a library's own business, as a logger's are."""
        if isinstance(thing, type | types.ModuleType):
            return not _is_library(thing.__module__ if isinstance(thing, type) else thing.__name__)
        return isinstance(thing, self._open_types) or not _is_library(type(thing).__module__)

    def meet(self, thing: Any, is_outer: bool = True) -> None:
        """Notes an object that the traced code can reach, and what using it reads without naming it."""
        if type(thing) in _ATOMS or (id(thing) in self._met and (not is_outer or id(thing) in self._outer)):
            return
        self._met[id(thing)] = thing
        if is_outer:
            self._outer.add(id(thing))
        self._draws.watch(thing.__self__ if isinstance(thing, types.BuiltinMethodType) else thing)
        if isinstance(thing, types.MethodType):
            self.meet(thing.__self__, is_outer)
        elif isinstance(thing, functools.partial):
            for part in (thing.func, *thing.args, *thing.keywords.values()):
                self.value(part, is_outer)
        for function in _functions_in(thing):
            self.meet(function, is_outer)
        if isinstance(thing, Tensor | type) or not self._is_open(thing):
            return
        for name in self._on_call if isinstance(thing, self._layer_type) else ():
            self.attribute(thing, name, [WHOLE])
        for method in _implicit_methods(type(thing)):  # type: ignore[arg-type]
            if is_users(method) or not isinstance(thing, argparse.Namespace):  # whose `==` reads all of it
                self.unconverted(method, [thing])

    def using(self, proceed: Route, primitive: Any, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        """A filter that notes whether each tensor from outside needed a gradient when it was used."""
        self._needs.update({(id(x), x.tracked): x for x in inputs if x.buffer is not None and self.is_outer(x)})
        return proceed(primitive, inputs, attrs)

    def value(self, thing: Any, is_outer: bool = True) -> None:
        """Notes a value that the code has been handed, and so all that it holds."""
        self._read(_item, [thing], 0, None, is_outer)

    def probe(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Calls a function that tells a setting, and relies on its answer."""
        ask = functools.partial(function, *args, **kwargs)
        self._probes.setdefault((function, repr((args, kwargs))), (ask, ask()))
        return ask()

    def data(self, tensor: Tensor) -> None:
        """Notes that Python has read the elements of a tensor, which the graph then holds as constants."""
        if id(tensor) not in self._probes:
            ask = functools.partial(_elements, tensor)
            self._probes[id(tensor)] = ask, ask()

    def _read(self, get: Getter, owner: Any, key: Any, slot: Any, is_outer: bool, use: Use = WHOLE) -> Any:
        value = get(owner, key, MISSING)
        written, before = self.journal.entries.get(slot, (None, value))
        if before is not value and not isinstance(written, Contents):
            if is_outer and key in self.counters and not is_symbolic(value):
                self.give_up(f"it changes {key!r}, and reads it")
            return value  # the function's own write
        step: Any = None
        if use.path and isinstance(value, dict) and type(value).__getitem__ is dict.__getitem__:
            step = dict.get
        elif use.path and type(value) in (list, tuple) and isinstance(use.path[0], int):
            step = _item
        deep = step is None and (use.deep or bool(use.path))
        # A class gives a new view of its dict each time.
        identity = (get, slot if get is types.MappingProxyType.get else id(owner), key, deep)
        if identity not in self._reads:
            read = self._reads[identity] = Read(get, owner, key, deep)
            read.take()
            self._slots[read] = slot
            if is_outer:
                self._outer.update(map(id, (read, *read.snapshot.containers)))
            for leaf in read.snapshot.leaves:
                self.meet(leaf, is_outer)
        if step is not None:
            self._read(step, value, use.path[0], id(value), is_outer, Use(use.path[1:], use.deep))
        return value

    def attribute(self, owner: Any, name: str, uses: Iterable[Use] | None = None) -> None:
        """Notes a read of `owner.name`. Without `uses`, those of the converted functions count."""
        if type(owner) in _ATOMS or (isinstance(owner, Tensor) and owner.buffer is None):
            return
        for use in tuple(self._attribute_uses.get(name, [WHOLE]) if uses is None else uses):
            self._attribute(owner, name, use)

    def _attribute(self, owner: Any, name: str, use: Use) -> Any:
        """Follows Python's own search, noting the places that lack the name too. Gives what is stored, if anything."""
        start = None
        if isinstance(owner, super):
            owner, start = owner.__self__, owner.__thisclass__  # type: ignore[attr-defined]
        is_outer, slot = self.is_outer(owner), (id(owner), name)
        if isinstance(owner, Tensor):
            if name == "grad" or not hasattr(Tensor, name):
                return self._read(getattr, owner, name, slot, is_outer, use)
            return MISSING
        if isinstance(owner, types.ModuleType):
            getattr(owner, name, None)  # it may be loaded on first use
            return self._read(dict.get, vars(owner), name, slot, True, use)
        kind = owner if isinstance(owner, type) else type(owner)
        classes = kind.__mro__[0 if start is None else kind.__mro__.index(start) + 1 :]
        self.meet(owner, is_outer)
        if not kind.__flags__ & _IMMUTABLE_TYPE and kind is not owner:
            self._instances[id(owner)] = owner
        own = object.__getattribute__(owner, "__dict__") if kind is not owner and kind.__dictoffset__ else None
        shared = next((vars(each)[name] for each in classes if name in vars(each)), MISSING)
        is_stored = isinstance(shared, types.MemberDescriptorType) or name == "__dict__"
        if is_stored and kind is not owner:
            return self._read(getattr, owner, name, slot, is_outer, use) if self._is_open(owner) else MISSING
        if own is not None and start is None and not inspect.isdatadescriptor(shared):
            if (value := self._read(dict.get, own, name, slot, is_outer, use)) is not MISSING:
                return value
            is_member = shared is MISSING and isinstance(owner, self._layer_type)
            for registry in self._registries if is_member else ():
                if name in own.get(registry, ()):
                    members = self._read(dict.get, own, registry, None, is_outer, Use(deep=False))
                    return self._read(dict.get, members, name, slot, is_outer, use)
        for each in classes:
            if not each.__flags__ & _IMMUTABLE_TYPE:
                self._read(types.MappingProxyType.get, vars(each), name, (id(each), name), True, use)
            if name in vars(each):
                break
        if shared is MISSING and kind is not owner:
            return self._computed(owner, name, use)
        if isinstance(shared, property | functools.cached_property) and self._is_open(owner):
            self.unconverted(shared, [owner])
        elif hasattr(type(shared), "__get__") and not _is_library(type(shared).__module__):
            self.unconverted(type(shared).__get__, [shared, owner])
        return shared

    def _computed(self, owner: Any, name: str, use: Use) -> Any:
        """An attribute that is stored in no usual place: one that `__getattr__` gives, or a thread's own, or none."""
        if _fetch(owner, name, MISSING) is _fetch(owner, name, MISSING):
            return self._read(_fetch, owner, name, (id(owner), name), self.is_outer(owner), use)
        if self._is_open(owner) and hasattr(
            type(owner), "__getattr__"
        ):  # made anew for each reader, from other attributes
            self.unconverted(type(owner).__getattr__, [owner])
        return MISSING

    def everything(self, owner: Any) -> None:
        """Notes all the attributes of an object, for code that reads them without naming them."""
        if isinstance(owner, self._layer_type):
            for name in list(vars(owner)):
                self.attribute(owner, name, [WHOLE] if name != "_static_functions" else [])
        elif not isinstance(owner, Tensor | type | types.ModuleType) and hasattr(owner, "__dict__"):
            self.attribute(owner, "__dict__", [WHOLE])

    def _variables(self, function: types.FunctionType) -> list[Any]:
        """Notes the globals, the closure variables and the defaults that a function reads, and gives their values."""
        uses, is_outer = uses_of(function.__code__), self.is_outer(function)
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
        self._met[id(function)] = function
        self._outer.update(map(id, [function.__globals__, *(cells.values() if is_outer else ())]))
        self.counters |= uses.counters
        values = []
        for name, its_uses in uses.variables.items():
            for use in its_uses:
                if name in cells:
                    values.append(self._read(_cell, cells[name], name, id(cells[name]), is_outer, use))
                elif name in (scope := function.__globals__):
                    values.append(self._read(dict.get, scope, name, (id(scope), name), True, use))
        for name in ("__defaults__", "__kwdefaults__"):
            if getattr(function, name):
                values.append(self._read(getattr, function, name, None, is_outer))
        return values

    def converted(self, function: types.FunctionType) -> None:
        """Notes a function that is about to run converted."""
        if self._is_first("converted", id(function)):
            self._variables(function)
            for name, uses in uses_of(function.__code__).attributes.items():
                self._attribute_uses[name] |= uses

    def unconverted(self, callee: Any, arguments: Sequence[Any]) -> None:
        """Notes all that a function, a method or a property that runs as it is may read, given these arguments."""
        calls = [(function, list(arguments)) for function in _functions_in(callee)]
        reached: dict[int, Any] = {}  # what one function finds, it may hand to another
        progress = None
        while progress != (progress := (len(calls), len(reached))):
            for function, given in calls:  # which grows
                calls += self._explore(function, given, reached)

    def _explore(self, function: types.FunctionType, given: list[Any], reached: dict[int, Any]) -> list[Any]:
        """Notes what one function may read, and gives those that it may call, with what they may get."""
        self._met[id(function)] = function
        uses, calls = uses_of(function.__code__), []
        if is_users(function) and not draws.FRESH_SOURCES.isdisjoint([*uses.attributes, *uses.variables]):
            self.give_up(draws.REASON)
        by_text = {name: {WHOLE} for name in uses.strings} if {"getattr", "hasattr"} & uses.variables.keys() else {}
        found = Snapshot([given, self._variables(function) if is_users(function) else []]).leaves
        found += reached.values()
        while found:
            thing = found.pop()
            is_given = any(thing is each for each in given)
            if type(thing) in _ATOMS or isinstance(thing, Tensor):
                continue
            if not self._is_first(id(function), id(thing), is_given):
                continue
            self.meet(thing, self.is_outer(thing))
            bound = [thing.__self__] if isinstance(thing, types.MethodType) else []
            calls += [(each, [*bound, *given]) for each in _functions_in(thing) if is_users(each)]
            if not self._is_open(thing):
                continue
            reached[id(thing)] = thing
            if isinstance(thing, self._layer_type) and hasattr(type(thing), "__iter__"):
                found += Snapshot([vars(thing).get(registry) for registry in self._registries]).leaves
            if {"getattr", "vars"} & uses.variables.keys():
                self.everything(thing)
            for name, its_uses in (uses.attributes | by_text).items():
                may_be_its = is_given or name in uses.foreign or name in by_text
                if not (may_be_its and _has(thing, name)) and not (is_given and name in by_text):
                    continue
                if name == "__dict__" and isinstance(thing, self._layer_type) and not is_users(function):
                    for registry in self._registries:
                        found += Snapshot(self._attribute(thing, registry, WHOLE)).leaves
                    continue
                for use in its_uses:
                    methods = _functions_in(value := self._attribute(thing, name, use))
                    is_module = isinstance(thing, types.ModuleType)
                    calls += [(each, [thing, *given]) for each in methods if is_users(each) or not is_module]
                    found += Snapshot(value).leaves if use.deep and not methods else ()
        return calls

    def _followed_a_write(self, read: Read, states: Collection[Any]) -> bool:
        """Whether the function changed a container before it read it, so that the next call would find more there."""
        entries = self.journal.entries
        pairs = [
            entries[id(each)] for each in read.snapshot.containers if id(each) in entries and id(each) not in states
        ]
        compared = [(before, slot.get()) for slot, before in pairs]
        slot, before = entries.get(self._slots[read], (None, None))
        if isinstance(slot, Contents):
            compared.append((read.get(before, read.key, MISSING), read.value))
        return not all(Snapshot(old).matches(Snapshot(new)) for old, new in compared)

    def guards(self, captured: Sequence[Tensor], states: Mapping[Any, Collection[Tensor]]) -> Guards:
        """Ends the trace. `states` has, by slot, the tensors that the graph replaces with each call."""
        if any(x.tracked != tracked for (_, tracked), x in self._needs.items()):
            raise ConversionError(
                "the function changes the stop_gradient of a tensor from outside after it has used it; "
                "change it before the call, or use a detach() of it"
            )
        if self._draws.were_made():
            self.give_up(draws.REASON)
        replaced = {id(tensor) for tensors in states.values() for tensor in tensors}
        others = [read for read in self._reads.values() if self._slots[read] not in states]
        # A tensor that is also read under another name can't be swapped for its successor in one place alone.
        pinned = replaced.intersection(id(read.value) for read in others)
        opaque = {slot for slot in states if isinstance(slot, int)}
        for read in others:  # a layer keeps a tensor attribute in a dict, which then changes with each call
            dicts = [each for each in read.snapshot.containers if isinstance(each, dict)]
            opaque.update(id(each) for each in dicts if not replaced.isdisjoint(map(id, dict.values(each))))
        kept = []
        for read in self._reads.values():
            tensors = states.get(self._slots[read])
            if tensors is not None and pinned.isdisjoint(map(id, tensors)):
                continue
            if any(map(is_symbolic, [*read.snapshot.leaves, *Snapshot(read.now()).leaves])):
                continue
            if read.holds() and not self._followed_a_write(read, states):
                kept.append(read)
            elif id(read) in self._outer:
                self.give_up(f"it changes {read.key!r}, and reads it")
        met = [thing for thing in self._met.values() if isinstance(thing, Tensor) and not is_symbolic(thing)]
        tensors = [x for x in {id(x): x for x in (*captured, *met)}.values() if id(x) not in replaced]
        return Guards(kept, list(self._probes.values()), tensors, list(self._instances.values()), opaque)


@functools.lru_cache(maxsize=1024)
def _implicit_methods(kind: type) -> list[types.FunctionType]:
    names = [name for name in dir(kind) if name.startswith("__") and name not in _NOT_IMPLICIT]
    methods = [inspect.getattr_static(kind, name, None) for name in names]
    generated = ("<string>",)  # a dataclass's comparisons, which name all its fields
    return [each for each in methods if inspect.isfunction(each) and each.__code__.co_filename not in generated]
