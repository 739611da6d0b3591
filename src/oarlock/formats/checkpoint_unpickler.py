"""Unpickle data without running code that the file names.

This extends the standard library's unpickler that is written in Python, since the one in C gives no say over single
opcodes: it would call a class with any arguments, set state on any object, and hash a key of any depth.
"""

from __future__ import annotations

import collections
import importlib
import io
import os
import pickle
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import IO, Any

from oarlock import system
from oarlock.formats.checkpoint_paddle_types import PaddleTypes
from oarlock.formats.checkpoint_types import RECIPES, Forbidden, Pending, Recipe, stand_in, usual_name

ALLOW_VARIABLE = "OARLOCK_LOAD_ALLOW"
MAX_NESTING = 10_000  # of the types below, which Python hashes or frees by recursion in C that has no guard
MAX_HASHED = 20_000_000  # members of the nested tuples that are keys, where a shared one counts each time it is met
_SETS, _DICTS = ("builtins.set", "builtins.frozenset"), ("builtins.dict", "collections.OrderedDict")
_RECURSIVE = (tuple, slice, collections.deque)
_LARGE_BYTES = 1 << 21


class Refused(pickle.UnpicklingError):
    """The file asks for something that isn't allowed."""


def unpickle(file: IO[bytes], allow: Collection[Any] = (), recipes: Mapping[str, Recipe] | None = None) -> Any:
    """Read one pickle.

    `allow` holds more classes and functions that it may call, or their dotted names. `recipes` adds harmless types.
    """
    allowed: dict[str, Any] = {}
    for item in [*os.environ.get(ALLOW_VARIABLE, "").replace(",", " ").split(), *allow]:
        if isinstance(item, str):
            allowed[item] = None
        else:
            allowed[f"{item.__module__}.{item.__qualname__}"] = item
    start, paddle_types = file.tell(), PaddleTypes()
    while True:
        try:
            content = _Unpickler(file, allowed, {**RECIPES, **paddle_types.recipes, **(recipes or {})}).load()
        except Forbidden as error:
            raise Refused(
                f"it asks for {error}, and a checkpoint may not run code. If you trust the file, "
                f"pass allow=[{str(error)!r}] to paddle.load, or set {ALLOW_VARIABLE}={error}"
            ) from None
        if not paddle_types.guessed_wrongly():
            paddle_types.warn_of_guesses()
            return content
        content, paddle_types = None, PaddleTypes(paddle_types.version)
        file.seek(start)


class _IntoHugePages(io.RawIOBase):
    """A large array is read into the memory that it will keep; small pages would double the time."""

    def __init__(self, file: Any) -> None:
        self.file = file

    def readable(self) -> bool:
        return True

    def readinto(self, memory: Any) -> int:
        system.prefer_huge_pages(memory)
        return self.file.readinto(memory)


class _WholeReads:
    """A file whose reads give all that was asked for, or raise."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def read(self, size: int) -> bytes:
        # A buffer of one byte reads nothing ahead, and hands `readinto` the memory of the result.
        data = (self.file if size < _LARGE_BYTES else io.BufferedReader(_IntoHugePages(self.file), 1)).read(size)
        if len(data) < size:
            raise EOFError
        return data

    def readline(self) -> bytes:
        if not (line := self.file.readline()).endswith(b"\n"):
            raise EOFError
        return line


class _Memo(dict[int, Any]):
    def __getitem__(self, index: int) -> Any:
        item = super().__getitem__(index)
        return item.built if type(item) is Pending else item


_Base: Any = pickle._Unpickler


def _measuring(load: Callable[[Any], None]) -> Callable[[Any], None]:
    """An opcode that makes a tuple, with a check of the tuple's depth."""

    def load_and_measure(self: _Unpickler) -> None:
        load(self)
        self._measure(self.stack[-1], self.stack[-1])

    return load_and_measure


def _hashing(load: Callable[[Any], None], keys: slice) -> Callable[[Any], None]:
    """An opcode that hashes this part of the stack, with a check of what that will cost."""

    def check_and_load(self: _Unpickler) -> None:
        self._check_keys(self.stack[keys])
        load(self)

    return check_and_load


class _Unpickler(_Base):
    def __init__(self, file: IO[bytes], allowed: dict[str, Any], recipes: dict[str, Recipe]) -> None:
        super().__init__(_WholeReads(file), encoding="latin1")
        self.memo = _Memo()
        self.allowed, self.recipes = allowed, recipes | {"builtins.getattr": stand_in(self._member)}
        # These are keyed by `id`, and each holds its object so that the id is not reused.
        self.found: dict[int, tuple[str, Any]] = {}
        self.nests: dict[int, tuple[int, int, Any]] = {}  # the depth, and the number of members at all depths
        self.hashed = 0

    def load(self) -> Any:
        try:
            return super().load()
        finally:  # a cycle through `recipes` would keep the arrays alive until the next collection
            self.__dict__.clear()

    def find_class(self, module: str, name: str) -> Any:
        spelling = f"{module}.{name}".replace("__builtin__.", "builtins.")
        if spelling in self.allowed:
            return self.allowed[spelling] or super().find_class(module, name)
        return self._harmless(usual_name(f"{module}.{name}"))

    def _harmless(self, name: str) -> Any:
        if name not in self.recipes:
            raise Forbidden(name)
        value = self.recipes[name].value
        if value is None:
            module, _, member = name.rpartition(".")
            value = getattr(importlib.import_module(module), member)
        self.found[id(value)] = name, value
        return value

    def _name_of(self, value: Any) -> str | None:
        return self.found.get(id(value), (None,))[0]

    def _member(self, owner: Any, name: str) -> Any:
        """Stands in for `getattr`, through which pickles name a method or an inner class."""
        if f"{self._name_of(owner)}.{name}" not in self.recipes:
            raise Forbidden("builtins.getattr")
        return self._harmless(f"{self._name_of(owner)}.{name}")

    def _call(self, function: Any, arguments: tuple[Any, ...], make: Callable[[], Any]) -> None:
        """Pushes the result of a call. `make` is the call as pickle would make it."""
        name, build = self._name_of(function), None
        if name is not None:
            recipe = self.recipes[name]
            if type(arguments) is not tuple or not all(isinstance(argument, recipe.takes) for argument in arguments):
                raise ValueError(f"{name} is given arguments that no save writes")
            if name in _SETS and arguments:
                self._check_keys(arguments[0])
            elif name in _DICTS and arguments and not isinstance(arguments[0], dict):
                self._check_keys(key for key, _ in arguments[0])
            build = recipe.build or (None if isinstance(function, type) else function)
        elif not self.allowed:
            raise ValueError("it calls something that is not a class or a function")
        made = make() if build is None else build(*arguments)
        if isinstance(made, _RECURSIVE):
            self._measure(made, arguments if isinstance(made, slice) else made)
        self.append(made)

    def _measure(self, container: Any, members: Iterable[Any]) -> None:
        depth = size = 1
        for member in members:
            size += 1
            if isinstance(member, _RECURSIVE):
                below = self.nests.get(id(member)) or (1, 3 if isinstance(member, slice) else len(member))
                depth, size = max(depth, below[0] + 1), min(size + below[1], MAX_HASHED + 1)
        if depth > MAX_NESTING:
            raise Refused(f"it is nested more than {MAX_NESTING} levels deep")
        if depth > 1 and depth > self.nests.get(id(container), (1,))[0]:
            self.nests[id(container)] = depth, size, container

    def _check_keys(self, keys: Iterable[Any]) -> None:
        """A tuple keeps no hash, so hashing one that doubles at each level would never finish."""
        self.hashed += sum(self.nests[id(key)][1] for key in keys if id(key) in self.nests)
        if self.hashed > MAX_HASHED:
            raise Refused(f"its keys are nested tuples with more than {MAX_HASHED:,} members in all")

    def _instantiate(self, kind: Any, arguments: list[Any]) -> None:
        self._call(kind, tuple(arguments), lambda: kind(*arguments))

    def load_reduce(self) -> None:
        arguments, function = self.stack.pop(), self.stack.pop()
        self._call(function, arguments, lambda: function(*arguments))

    def load_newobj(self) -> None:
        arguments, kind = self.stack.pop(), self.stack.pop()
        self._call(kind, arguments, lambda: kind.__new__(kind, *arguments))

    def load_newobj_ex(self) -> None:
        keywords, arguments, kind = self.stack.pop(), self.stack.pop(), self.stack.pop()
        if self._name_of(kind) is not None:
            raise ValueError(f"{self._name_of(kind)} is given arguments that no save writes")
        self._call(kind, arguments, lambda: kind.__new__(kind, *arguments, **keywords))

    def load_build(self) -> None:
        target = self.stack[-2]
        if type(target) is Pending:
            target.built = self.stack[-2] = target.finish(self.stack[-1])
            self.stack.pop()
            return
        recipe = self.recipes.get(self._name_of(type(target)) or "", Recipe())
        if recipe.has_attributes:
            vars(target).update({**self.stack.pop()})
        elif recipe.has_setstate or (self.allowed and self._name_of(target) is None):
            super().load_build()
        else:
            raise ValueError(f"it sets the state of a {type(target).__name__}")

    def load_append(self) -> None:
        if type(self.stack[-2]) is collections.deque:
            self._measure(self.stack[-2], self.stack[-1:])
        super().load_append()

    def load_appends(self) -> None:
        if type(target := self.metastack[-1][-1]) is collections.deque:
            self._measure(target, self.stack)
        super().load_appends()

    def load_bytearray8(self) -> None:  # the base class fills memory of the stated size before it reads
        self.append(bytearray(self.read(int.from_bytes(self.read(8), "little"))))

    dispatch = _Base.dispatch | {
        pickle.REDUCE[0]: load_reduce,
        pickle.NEWOBJ[0]: load_newobj,
        pickle.NEWOBJ_EX[0]: load_newobj_ex,
        pickle.BUILD[0]: load_build,
        pickle.APPEND[0]: load_append,
        pickle.APPENDS[0]: load_appends,
        pickle.BYTEARRAY8[0]: load_bytearray8,
        **{code: _hashing(_Base.dispatch[code], slice(-2, -1)) for code in pickle.SETITEM},
        **{code: _hashing(_Base.dispatch[code], slice(0, None, 2)) for code in pickle.SETITEMS + pickle.DICT},
        **{code: _hashing(_Base.dispatch[code], slice(None)) for code in pickle.ADDITEMS + pickle.FROZENSET},
        **{
            code: _measuring(_Base.dispatch[code])
            for code in pickle.TUPLE + pickle.TUPLE1 + pickle.TUPLE2 + pickle.TUPLE3
        },
    }
