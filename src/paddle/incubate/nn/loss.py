"""Marking a tensor as a loss."""

from oarlock.core.tensor import Tensor
from paddle._arguments import checked_choice, checked_tensor


def identity_loss(x: Tensor, reduction: str | int = "none") -> Tensor:
    """The "sum" (or 0) or the "mean" (or 1) of `x`, or with "none" (or 2) a copy."""
    how = reduction.lower() if isinstance(reduction, str) else reduction
    checked_choice("identity_loss", "reduction", how, ("sum", "mean", "none", 0, 1, 2))
    checked_tensor("identity_loss", x)
    return x.sum() if how in ("sum", 0) else x.mean() if how in ("mean", 1) else x.clone()
