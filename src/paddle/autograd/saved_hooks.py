"""Hooks on the tensors that the tape keeps for the backward pass."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from oarlock.core.state import grad_mode, routed
from oarlock.core.tape import packing
from oarlock.core.tensor import Tensor


class saved_tensors_hooks:
    """Inside the block the tape keeps `pack_hook(tensor)`, and `unpack_hook` turns that into the tensor again."""

    def __init__(self, pack_hook: Callable[[Tensor], Any], unpack_hook: Callable[[Any], Tensor]) -> None:
        self.pack_hook, self.unpack_hook = pack_hook, unpack_hook
        self._outer: list[Any] = []

    def _pack(self, tensor: Tensor) -> Callable[[], Tensor]:
        with grad_mode(False), routed(None):
            packed, spec = self.pack_hook(tensor.alias()), tensor.spec

        def unpack() -> Tensor:
            with grad_mode(False):
                found = self.unpack_hook(packed)
            if not isinstance(found, Tensor) or found.spec != spec:
                raise ValueError(f"unpack_hook must give back the {spec} tensor that pack_hook got")
            return found.alias()

        return unpack

    def __enter__(self) -> None:
        self._outer.append(packing.pack)
        packing.pack = self._pack

    def __exit__(self, *exception: object) -> None:
        packing.pack = self._outer.pop()
