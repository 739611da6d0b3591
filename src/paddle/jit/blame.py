"""Finds the user's lines for an export error, which is raised long after they have run."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from oarlock.capture.statistics import users_line
from oarlock.core.primitive import Primitive
from oarlock.core.state import Attrs, Route
from oarlock.core.tensor import Tensor, as_sequence
from oarlock.formats.export import ExportError

_LINES_SHOWN = 3


class CallSites:
    """A filter that notes which lines call each primitive, and which give each element type."""

    def __init__(self) -> None:
        self.lines: dict[str, dict[str, None]] = defaultdict(dict)

    def __call__(self, proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        results, line = proceed(primitive, inputs, attrs), users_line()
        for cause in (primitive.name, *(x.dtype.label for x in as_sequence(results))):
            self.lines[cause][line] = None
        return results

    @contextlib.contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except ExportError as error:
            for cause in sorted(error.causes):
                if lines := list(self.lines[cause]):
                    more = f" and {len(lines) - _LINES_SHOWN} more" if len(lines) > _LINES_SHOWN else ""
                    error.args = (f"{error}\n  {cause} comes from {', '.join(lines[:_LINES_SHOWN])}{more}",)
            raise
