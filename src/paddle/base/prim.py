"""The switches that replace coarse operators by their decompositions. `paddle.base.core` offers them."""

from __future__ import annotations

import os
import re
from typing import Any

from oarlock.core import flags
from oarlock.core.primitive import Primitive
from oarlock.core.state import Attrs, Filter, Route, backward_filters, routed, state
from oarlock.core.tensor import Tensor
from oarlock.ops import prims
from oarlock.passes import recompute

# Paddle's names for primitives that it calls otherwise.
_PADDLE_NAMES = {"conv": "conv2d", "reduce_mean": "mean", "max_pool": "pool2d", "sum_pool": "pool2d"}
_PADDLE_NAMES |= {"batch_norm_inference": "batch_norm", "hardtanh": "clip"}
_PADDLE_NAMES |= dict.fromkeys(("attention", "grouped_attention"), "flash_attn")
# These are as basic as operators get in Paddle, and their decompositions are only references.
_BASIC = {"conv", "conv_transpose", "conv_weight_grad", "max_pool", "max_pool_grad", "sum_pool", "sum_pool_grad"}


def _listed(name: str) -> set[str]:
    return set(filter(None, re.split(r"[;,\s]+", flags.get(name))))


def _is_on(side: str) -> bool:
    return flags.get(f"prim_{side}") or (side != "eager" and flags.get("prim_all"))


prim_config = {
    "forward_blacklist": _listed("prim_forward_blacklist"),
    "backward_blacklist": {
        "matmul_grad",
        *(name.removeprefix("pd_op.") for name in _listed("prim_backward_blacklist")),
    },
}


def paddle_name(primitive: Primitive) -> str:
    return f"pd_op.{_PADDLE_NAMES.get(primitive.name, primitive.name)}"


def expands(primitive: Primitive, side: str) -> bool:
    """Whether a primitive is to be decomposed, by the blacklist of the "forward" or the "backward" side."""
    if primitive.decompose is None or primitive.interpreted or primitive.name in _BASIC or not primitive.differentiable:
        return False
    name, kept = paddle_name(primitive), prim_config[f"{side}_blacklist"]
    return (
        primitive not in (prims.overwrite, prims.sum_to)
        and name not in kept
        and name.removeprefix("pd_op.") not in kept
    )


def _decompose_forward(proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
    if not expands(primitive, "forward"):
        return proceed(primitive, inputs, attrs)
    with routed(state.recorder, (_decompose_forward,)):
        return primitive.decompose(*inputs, **attrs)  # type: ignore[misc]


def _decompose_backward(proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
    wanted = expands(primitive, "backward")
    return primitive.decompose(*inputs, **attrs) if wanted else proceed(primitive, inputs, attrs)  # type: ignore[misc]


def forward_filters() -> tuple[Filter, ...]:
    return (_decompose_forward,) if _is_on("forward") else ()


def _backward_filters() -> tuple[Filter, ...]:
    return (_decompose_backward,) if _is_on("eager" if state.recorder is None else "backward") else ()


def snapshot() -> Any:
    """All that a traced graph depends on."""
    sides = _is_on("forward"), _is_on("backward")
    return (*sides, *map(frozenset, prim_config.values())) if any(sides) else None


def _switch(value: bool, *sides: str) -> None:
    if not isinstance(value, bool):
        raise TypeError(f"a prim switch takes a bool, not {value!r}")
    now = {f"prim_{side}": _is_on(side) for side in ("forward", "backward")}
    flags.update({"prim_all": False, **now, **{f"prim_{side}": value for side in sides}})


def _blacklist(side: str, names: tuple[str, ...]) -> None:
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"a blacklist takes the names of operators, not {names!r}")
    prim_config[f"{side}_blacklist"].update(name.removeprefix("pd_op." * (side == "backward")) for name in names)


def _set_prim_forward_enabled(value: bool, print_flag: bool = False) -> None:
    _switch(value, "forward")


def _set_prim_backward_enabled(value: bool, print_flag: bool = False) -> None:
    _switch(value, "backward")


def _set_prim_all_enabled(value: bool, print_flag: bool = False) -> None:
    _switch(value, "forward", "backward")


def set_prim_eager_enabled(value: bool, print_flag: bool = False) -> None:
    _switch(value, "eager")


def _is_fwd_prim_enabled() -> bool:
    return _is_on("forward")


def _is_bwd_prim_enabled() -> bool:
    return _is_on("backward")


def _is_all_prim_enabled() -> bool:
    return _is_on("forward") and _is_on("backward")


def _is_eager_prim_enabled() -> bool:
    return _is_on("eager")


def _set_prim_forward_blacklist(*args: str) -> None:
    _blacklist("forward", args)


def _set_prim_backward_blacklist(*args: str) -> None:
    _blacklist("backward", args)


def _enable_auto_recompute() -> bool:
    return recompute.is_enabled()


# A side's own variable overrides FLAGS_prim_all.
_switch(
    False,
    *[side for side in ("forward", "backward") if f"FLAGS_prim_{side}" in os.environ and not flags.get(f"prim_{side}")],
)
backward_filters.append(_backward_filters)
