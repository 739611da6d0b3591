"""The loader that `DataLoader.from_generator` gives, which feeds a Program from a Python generator."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from oarlock.core.tensor import Tensor
from paddle.base.core import EOFException
from paddle.static.feeding import DataFeeder
from paddle.utils.helpers import batch

Reader = Callable[[], Iterable[Any]]


class GeneratorLoader:
    """Yields feeds. If it is not `iterable`, each run between `start` and `reset` takes the next one by itself."""

    def __init__(self, feed_list: Sequence[Tensor] | None, iterable: bool, return_list: bool) -> None:
        if not feed_list:
            raise ValueError("from_generator needs the feed_list: the variables that a sample has values for")
        self._feeder, self.iterable, self._return_list = DataFeeder(feed_list, None), iterable, return_list
        self._feeds: Callable[[], Iterator[dict[str, Any]]] | None = None
        self._running: Iterator[dict[str, Any]] | None = None
        for variable in () if iterable else self._feeder.feed_list:
            variable.loader = self

    def set_batch_generator(self, reader: Reader, places: Any = None) -> GeneratorLoader:
        """`reader()` yields batches: an array for each variable."""
        self._feeds = lambda: map(self._named, reader())
        return self

    def set_sample_list_generator(self, reader: Reader, places: Any = None) -> GeneratorLoader:
        """`reader()` yields lists of samples."""
        self._feeds = lambda: map(self._feeder.feed, reader())
        return self

    def set_sample_generator(
        self, reader: Reader, batch_size: int, drop_last: bool = True, places: Any = None
    ) -> GeneratorLoader:
        """`reader()` yields samples: a value for each variable."""
        return self.set_sample_list_generator(batch(reader, batch_size, drop_last), places)

    def _named(self, arrays: Any) -> dict[str, Any]:
        names = self._feeder.feed_names
        arrays = [arrays[name] for name in names] if isinstance(arrays, Mapping) else arrays
        if len(arrays) != len(names):
            raise ValueError(f"a batch has {len(arrays)} arrays, and the loader's variables are {names}")
        return dict(zip(names, arrays))

    def _begin(self, iterable: bool) -> Iterator[dict[str, Any]]:
        if iterable != self.iterable:
            raise RuntimeError("iterate over this loader" if self.iterable else "call start() on this loader")
        if self._feeds is None:
            raise RuntimeError("the loader has no data; call set_batch_generator or one of its kin first")
        return self._feeds()

    def __iter__(self) -> Iterator[list[Any]]:
        """Each item is a list with one feed, for the one place."""
        return ([list(feed.values()) if self._return_list else feed] for feed in self._begin(True))

    __call__ = __iter__

    def start(self) -> None:
        """Begins a pass over the data."""
        self._running = self._begin(False)

    def reset(self) -> None:
        """Ends the pass."""
        self._running = None

    def next_feed(self) -> dict[str, Any]:
        if self._running is None:
            raise RuntimeError("the program reads from a loader; call its start() first")
        if (feed := next(self._running, None)) is None:
            raise EOFException("the loader has no more batches; call reset(), and start() for another pass")
        return feed
