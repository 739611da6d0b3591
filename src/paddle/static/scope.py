"""Scopes, which hold the values of persistable variables by name, and the tensors in them."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from oarlock.core.state import routed
from oarlock.core.tensor import Tensor
from paddle.tensor import exchange


class UninitialisedError(RuntimeError, ValueError):
    """A scope has no value for a variable."""


class DenseTensor(exchange.DenseTensor):
    """An array, with the offsets of its nested sequences if it is a batch of them."""

    def __init__(self, recursive_sequence_lengths: Sequence[Sequence[int]] = ()) -> None:
        self.tensor, self._offsets, self._is_set = Tensor.wrap(np.zeros(0, np.float32)), [], False  # type: ignore[var-annotated]
        self.set_recursive_sequence_lengths(recursive_sequence_lengths)

    def hold(self, tensor: Tensor) -> DenseTensor:
        self.tensor, self._is_set = tensor, True
        return self

    def set(self, array: Any, place: Any = None, zero_copy: bool = False) -> None:
        """Replaces the data with a copy of an array of any shape and type."""
        with routed(None):
            self.hold(exchange.to_tensor(np.array(array), place=place))

    def _get_dims(self) -> list[int]:
        return list(self.shape())

    def _is_initialized(self) -> bool:
        return self._is_set

    def lod(self) -> list[list[int]]:
        return [list(level) for level in self._offsets]

    def set_lod(self, lod: Sequence[Sequence[int]]) -> None:
        if not all(level and level[0] == 0 and sorted(level) == list(level) for level in lod):
            raise ValueError(f"each level of offsets must start at 0 and never fall, unlike {lod}")
        self._offsets = [list(level) for level in lod]

    def recursive_sequence_lengths(self) -> list[list[int]]:
        return [np.diff(level).tolist() for level in self._offsets]

    def set_recursive_sequence_lengths(self, recursive_sequence_lengths: Sequence[Sequence[int]]) -> None:
        self.set_lod([[0, *itertools.accumulate(level)] for level in recursive_sequence_lengths])

    def has_valid_recursive_sequence_lengths(self) -> bool:
        counts = [len(level) - 1 for level in self._offsets[1:]] + list(self.tensor.dims[:1])
        return all(level[-1] == count for level, count in zip(self._offsets, counts))

    def __repr__(self) -> str:
        return f"DenseTensor(lod={self.lod()}, shape={self.shape()}, data={self.tensor.array()})"


class DenseTensorArray(list[DenseTensor]):
    """A list of `DenseTensor`s."""


class ScopeVariable:
    def __init__(self) -> None:
        self._tensor, self._array = DenseTensor(), DenseTensorArray()

    def get_tensor(self) -> DenseTensor:
        return self._tensor

    def get_dense_tensor_array(self) -> DenseTensorArray:
        return self._array

    get_lod_tensor_array = get_dense_tensor_array


class Scope:
    """Variables by name. A scope sees those of the one that it was made from."""

    def __init__(self) -> None:
        self._variables: dict[str, ScopeVariable] = {}
        self._parent: Scope | None = None

    def var(self, name: str) -> ScopeVariable:
        """This scope's own variable, which is made if need be."""
        return self._variables.get(name) or self._variables.setdefault(name, ScopeVariable())

    def find_var(self, name: str) -> ScopeVariable | None:
        return self._variables.get(name) or (self._parent.find_var(name) if self._parent else None)

    def initialised(self, name: str) -> DenseTensor:
        variable = self._variables.get(name) or self.find_var(name)
        if variable is None or not variable._tensor._is_set:
            raise UninitialisedError(f"the variable {name!r} has no value in this scope; run the startup program first")
        return variable._tensor

    def store(self, name: str, array: np.ndarray) -> None:
        """Takes the array for the value of the variable that `find_var` finds, or of a new one."""
        (self.find_var(name) or self.var(name)).get_tensor().hold(Tensor.wrap(array))

    def new_scope(self) -> Scope:
        child = Scope()
        child._parent = self
        return child

    def drop_kids(self) -> None:
        """A scope does not hold the ones made from it, so there is nothing to let go of."""

    def erase(self, names: Sequence[str]) -> None:
        for name in names:
            self._variables.pop(name, None)

    def local_var_names(self) -> list[str]:
        return list(self._variables)

    def size(self) -> int:
        return len(self._variables)


_scopes = [Scope()]


def global_scope() -> Scope:
    """The scope that an executor uses unless it is given another."""
    return _scopes[-1]


@contextlib.contextmanager
def scope_guard(scope: Scope) -> Iterator[None]:
    """Makes `scope` the global one inside the block."""
    if not isinstance(scope, Scope):
        raise TypeError(f"scope_guard takes a Scope, not a {type(scope).__name__}")
    _scopes.append(scope)
    try:
        yield
    finally:
        _scopes.pop()
