"""Operators that pass values on."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.formats import regions
from oarlock.formats.operators.arguments import known_array, number
from oarlock.formats.operators.table import operator
from oarlock.formats.py_layers import PY_LAYER
from oarlock.runtime.control import RegionMismatchError


@operator("share_data")
def detached(x: Any) -> Any:
    return ops.detach(x) if isinstance(x, Tensor) else x


@operator("assign memcpy memcpy_d2h memcpy_h2d shadow_feed", "assign share_data memcpy", harmless=PY_LAYER)
def identity(x: Any) -> Any:
    return x


_PRINTED = " ".join(f"print_tensor_{part}" for part in ("name", "type", "shape", "layout", "lod"))
operator("print", "print(In)", harmless=f"first_n message summarize print_phase is_forward {_PRINTED}")(identity)


@operator("assign_out")
def assign_out(x: Any, output: Any) -> Any:
    return x


@operator("nothing shadow_output", harmless="0")
def nothing() -> None:
    return None


@operator("assert", "assert(Cond)", harmless="1 Data summarize")
def check(condition: Tensor) -> None:
    if not number(ops.reduce_all(condition)):
        raise ValueError("an assertion in the model does not hold")


@operator("", "select_input(X*, Mask)")
def select_input(choices: list[Any], mask: Tensor) -> Any:
    if len(choices) == 2 and all(isinstance(x, Tensor) for x in choices) and choices[0].spec == choices[1].spec:
        return ops.where(ops.reshape(mask, ()) != 0, choices[1], choices[0])
    if len(choices) == 2 and known_array(mask) is None:
        with contextlib.suppress(RegionMismatchError):
            return regions.branch(ops.reshape(mask, ()) != 0, lambda: choices[1:], lambda: choices[:1])[0]
    return choices[int(number(mask))]


@operator("slice_list")
def element(values: Sequence[Any], *, index: int) -> Any:
    return values[index]
