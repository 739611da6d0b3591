"""Procedures: primitives whose results have sizes that depend on data, so that no plan can hold them.

A procedure is a function of the reference's arguments. It launches kernels one at a time and allocates between them,
or returns None to leave the call to the reference.
"""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock.core.backend import Launcher
from oarlock.ir.graph import Node

# The module in `kernels` with a function of the primitive's name, and what an element of the largest input costs the
# reference, in units of elementwise work.
_PROCEDURES = {
    "nonzero": ("finding", 1 / 16),
    "unique": ("finding", 1),
    **dict.fromkeys(("nms", "multiclass_nms", "matrix_nms", "generate_proposals"), ("suppression", 32)),
}


def with_procedure(node: Node, arrays: Sequence[Any], threshold: int, reference: Launcher) -> Launcher:
    """The node's procedure, if it has one that such inputs repay, or else `reference`."""
    module, cost = _PROCEDURES.get(node.primitive.name, ("", 0))
    work = cost * max([array.size for array in arrays], default=0)
    if not work or work < threshold:
        return reference
    if any(value.spec.dtype.is_narrow or value.spec.dtype.is_complex for value in node.inputs):
        return reference
    procedure = getattr(importlib.import_module(f"{__package__}.kernels.{module}"), node.primitive.name)

    def launch(*arrays: np.ndarray) -> Any:
        with np.errstate(all="ignore"):
            results = procedure(*arrays, **node.attrs)
        return reference(*arrays) if results is None else results

    return launch
