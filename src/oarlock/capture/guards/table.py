"""The check that runs before each call of a graph."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import chain, repeat
from operator import attrgetter, is_
from typing import Any

from oarlock.capture.guards.snapshots import Snapshot, contents
from oarlock.capture.runtime.slots import MISSING
from oarlock.core.tensor import Tensor

Getter = Callable[[Any, Any, Any], Any]  # of an owner, a key and a default
_spec, _tracked = attrgetter("spec"), attrgetter("tracked")


@dataclasses.dataclass(slots=True, eq=False)
class Read:
    """One value that a trace has read. Unless it is `deep`, only its identity matters."""

    get: Getter
    owner: Any
    key: Any
    deep: bool
    value: Any = None
    snapshot: Snapshot = None  # type: ignore[assignment]

    def now(self) -> Any:
        return self.get(self.owner, self.key, MISSING)

    def _snapshot_of(self, value: Any, opaque: Collection[int]) -> Snapshot:
        return Snapshot(value, opaque if self.deep else (id(value),))

    def take(self, opaque: Collection[int] = ()) -> None:
        self.value = self.now()
        self.snapshot = self._snapshot_of(self.value, opaque)

    def holds(self, opaque: Collection[int] = ()) -> bool:
        now, snapshot = self.now(), self.snapshot
        if now is self.value and not snapshot.containers and not snapshot.buffers:
            return True
        return snapshot.matches(self._snapshot_of(now, opaque))


class Guards:
    """Compares by identity first, in a few passes that run no Python code, and by value only if that fails."""

    def __init__(
        self,
        reads: Sequence[Read],
        probes: Sequence[tuple[Callable[[], Any], Any]],
        tensors: Sequence[Tensor],
        instances: Sequence[Any],
        opaque: Collection[int],
    ) -> None:
        """Each probe is a function and the result that it must give. `opaque` containers count by identity."""
        self._reads, self._probes, self._tensors, self._opaque = reads, probes, tensors, opaque
        self._specs, self._tracked = list(map(_spec, tensors)), list(map(_tracked, tensors))
        self._instances, self._classes = instances, list(map(type, instances))
        self._tabulate()

    def _tabulate(self) -> None:
        by_getter = defaultdict(list)
        for read in self._reads:
            if read.now() is not read.value or read.snapshot.containers:
                read.take(self._opaque)
            by_getter[read.get].append((read.owner, read.key, read.value))
        self._columns: list[Any] = [(get, *zip(*rows)) for get, rows in by_getter.items()]
        snapshots = [read.snapshot for read in self._reads]
        self._containers = list({id(each): each for taken in snapshots for each in taken.containers}.values())
        self._buffers = list({id(pair[0]): pair for taken in snapshots for pair in taken.buffers}.values())
        self._lengths = list(map(len, self._containers))
        self._filled = [each for each in self._containers if len(each)]
        self._dicts = [each for each in self._filled if isinstance(each, dict)]
        self._members = list(self._members_now())

    def _members_now(self) -> Any:
        return chain.from_iterable(chain(self._filled, map(dict.values, self._dicts)))

    def _are_untouched(self) -> bool:
        for get, owners, keys, values in self._columns:
            if not all(map(is_, map(get, owners, keys, repeat(MISSING)), values)):
                return False
        return (
            list(map(len, self._containers)) == self._lengths
            and all(map(is_, self._members_now(), self._members))
            and all(contents(buffer) == before for buffer, before in self._buffers)
        )

    def hold(self) -> bool:
        if list(map(_tracked, self._tensors)) != self._tracked or list(map(_spec, self._tensors)) != self._specs:
            return False
        if list(map(type, self._instances)) != self._classes:
            return False
        for probe, result in self._probes:
            if probe() != result:
                return False
        if self._are_untouched():
            return True
        if self.changed() is not None:
            return False
        self._tabulate()  # equal values in other objects, which are the ones to watch from here on
        return True

    def changed(self) -> Read | None:
        """The first read that would now give another value."""
        return next((read for read in self._reads if not read.holds(self._opaque)), None)
