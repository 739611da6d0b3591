"""Calls the model readers' operators with Python arguments, for `_C_ops` and `_legacy_C_ops`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core.dtypes import DType
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.attributes import is_default
from oarlock.formats.operators.table import Entry

_VIEWS = ("flatten", "reshape", "slice", "squeeze", "transpose", "unsqueeze", "view_shape")


def _as_in_a_file(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_as_in_a_file(each) for each in value]
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return value.label if isinstance(value, DType) else value


def results_of(kind: str, entry: Entry, arguments: Iterable[tuple[str, Any]]) -> list[Any]:
    """Carries out an operator. An argument that is None takes its default."""
    given = {name: _as_in_a_file(value) for name, value in arguments if value is not None}
    for name, supported in entry.terms.only.items():
        if name in given and not is_default(given[name], supported):
            raise NotImplementedError(f"{kind}: {name}={given[name]!r} is not supported, only {supported!r}")
    try:
        results = entry.call({"declared": None} | given)
    except (TypeError, ValueError) as error:
        error.args = (f"{kind}: {error}",)
        raise

    def own(result: Any) -> Any:
        """A reader may give an input or a view of one, which would show the caller's writes to the other."""
        if isinstance(result, list):
            return [own(each) for each in result]
        is_shared = isinstance(result, Tensor) and (
            result.origin is not None or any(result is x for x in given.values())
        )
        return ops.copy(result) if is_shared and kind not in _VIEWS else result

    return [own(result) for result in results]
