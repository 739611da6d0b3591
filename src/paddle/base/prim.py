"""The switches that replace coarse operators by their decompositions. `paddle.base.core` offers them."""

from __future__ import annotations

import os
import re
from typing import Any

from oarlock import autograd
from oarlock.eager.primitive import Primitive
from oarlock.eager.state import Attrs, Filter, Route, routed, state
from oarlock.eager.tensor import Tensor
from oarlock.graph import recompute

# Paddle's names for primitives that it calls otherwise.
_PADDLE_NAMES = {"conv": "conv2d", "reduce_mean": "mean", "max_pool": "pool2d", "sum_pool": "pool2d"}
_PADDLE_NAMES |= {"batch_norm_inference": "batch_norm", "attention": "flash_attn", "hardtanh": "clip"}
# These are as basic as operators get in Paddle, and their decompositions are only references.
_BASIC = {"conv", "conv_transpose", "conv_weight_grad", "max_pool", "max_pool_grad", "sum_pool", "sum_pool_grad"}


def _from_environment(name: str, default: bool = False) -> bool:
    text = os.environ.get(f"FLAGS_{name}")
    return default if text is None else text.lower() in ("1", "true", "on", "yes")


def _listed(name: str) -> set[str]:
    return set(filter(None, re.split(r"[;,\s]+", os.environ.get(f"FLAGS_{name}", ""))))


_on = {side: _from_environment(f"prim_{side}", _from_environment("prim_all")) for side in ("forward", "backward")}
_on["eager"] = False
prim_config = {
    "forward_blacklist": _listed("prim_forward_blacklist"),
    "backward_blacklist": {
        "matmul_grad",
        *(name.removeprefix("pd_op.") for name in _listed("prim_backward_blacklist")),
    },
}


def expands(primitive: Primitive, side: str) -> bool:
    """Whether a primitive is to be decomposed, by the blacklist of the "forward" or the "backward" side."""
    if primitive.decompose is None or primitive.interpreted or primitive.name in _BASIC or not primitive.differentiable:
        return False
    name, kept = _PADDLE_NAMES.get(primitive.name, primitive.name), prim_config[f"{side}_blacklist"]
    return primitive.name not in ("overwrite", "sum_to") and name not in kept and f"pd_op.{name}" not in kept


def _decompose_forward(proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
    if not expands(primitive, "forward"):
        return proceed(primitive, inputs, attrs)
    with routed(state.recorder, (_decompose_forward,)):
        return primitive.decompose(*inputs, **attrs)  # type: ignore[misc]


def _decompose_backward(proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
    wanted = _on["eager" if state.recorder is None else "backward"] and expands(primitive, "backward")
    return primitive.decompose(*inputs, **attrs) if wanted else proceed(primitive, inputs, attrs)  # type: ignore[misc]


def forward_filters() -> tuple[Filter, ...]:
    return (_decompose_forward,) if _on["forward"] else ()


def snapshot() -> Any:
    """All that a traced graph depends on."""
    return (*_on.values(), *map(frozenset, prim_config.values())) if any(_on.values()) else None


def _switch(value: bool, *sides: str) -> None:
    if not isinstance(value, bool):
        raise TypeError(f"a prim switch takes a bool, not {value!r}")
    _on.update(dict.fromkeys(sides, value))
    others = [each for each in autograd.walk.backward_filters if each is not _decompose_backward]
    autograd.walk.backward_filters[:] = others + [_decompose_backward] * (_on["backward"] or _on["eager"])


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
    return _on["forward"]


def _is_bwd_prim_enabled() -> bool:
    return _on["backward"]


def _is_all_prim_enabled() -> bool:
    return _on["forward"] and _on["backward"]


def _is_eager_prim_enabled() -> bool:
    return _on["eager"]


def _set_prim_forward_blacklist(*args: str) -> None:
    _blacklist("forward", args)


def _set_prim_backward_blacklist(*args: str) -> None:
    _blacklist("backward", args)


def _enable_auto_recompute() -> bool:
    return recompute.is_enabled()


_switch(False)

__all__ = [
    "_enable_auto_recompute",
    "_is_all_prim_enabled",
    "_is_bwd_prim_enabled",
    "_is_eager_prim_enabled",
    "_is_fwd_prim_enabled",
    "_set_prim_all_enabled",
    "_set_prim_backward_blacklist",
    "_set_prim_backward_enabled",
    "_set_prim_forward_blacklist",
    "_set_prim_forward_enabled",
    "prim_config",
    "set_prim_eager_enabled",
]
