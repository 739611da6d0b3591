"""What a DataLoader does with samples when it is given no `collate_fn`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock.loader.collate import collate, map_arrays


def default_collate_fn(batch: Sequence[Any]) -> Any:
    """Stack samples field by field. Numbers and arrays give an array, tensors a tensor, and strings a list."""
    return collate(batch, len(batch))


def default_convert_fn(batch: Any) -> Any:
    """Return one sample as it is, in plain lists and dicts."""
    return map_arrays(batch, lambda array: array)
