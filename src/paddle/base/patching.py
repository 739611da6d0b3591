"""Undoing what libraries have done to `Tensor`, and finishing a Program's types."""

from __future__ import annotations

from oarlock.core.tensor import Tensor
from paddle.static.program import Program
from paddle.tensor._publish import METHODS


def monkey_patch_tensor() -> None:
    """Put back the methods that only tensors have, such as `backward` and `to`, where other code has replaced them."""
    for name, function in METHODS.items():
        setattr(Tensor, name, function)


def monkey_patch_variable() -> None:
    """The same as `monkey_patch_tensor`, since a Program's variables are tensors."""
    monkey_patch_tensor()


def process_type_promotion(program: Program) -> Program:
    """The program itself: each operator got its casts when it was added."""
    if not isinstance(program, Program):
        raise TypeError(f"process_type_promotion needs a Program, not a {type(program).__name__}")
    return program
