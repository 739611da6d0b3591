"""Collectives as primitives. They have gradients, and are steps of a compiled graph like any other.

Ranks use a result in one of two ways. Under data parallelism each has a loss of its own, and a gradient is the sum of
theirs. Under tensor parallelism they go on `alike`, to one loss, and each already has the whole gradient.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock import ops
from oarlock.collectives import reductions
from oarlock.collectives.team import Team
from oarlock.core import memory
from oarlock.core.dims import Dims, differ
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec
from oarlock.core.state import state
from oarlock.core.tensor import Tensor


def kind_of(array: np.ndarray) -> str:
    return f"{array.dtype.name}{list(array.shape)}"


def _row_major_copy(x: np.ndarray) -> np.ndarray:
    out = memory.empty(x.shape, x.dtype)
    np.copyto(out, x)
    return out


def _rows(array: np.ndarray) -> dict[int, np.ndarray]:
    return {rank: array[rank, ...] for rank in range(len(array))}


def _row_spec(x: Spec, team: Team) -> Spec:
    if not x.dims or differ(x.dims[0], team.size):
        raise ValueError(f"the first axis must have a row for each of the {team.size} ranks")
    return Spec(x.dims[1:], x.dtype)


def _share_of(grad: Tensor, team: Team, how: str) -> Tensor:
    """What one rank's operand gets of the gradient of a combination."""
    if how not in ("sum", "avg"):
        raise NotImplementedError(f"the {how} over ranks has no gradient")
    return grad if how == "sum" else grad / team.size


@primitive
class all_reduce:
    """The ranks' tensors, combined."""

    stateful = communicates = exact_types = True

    def infer(x: Spec, *, team: Team, how: str, alike: bool = False) -> Spec:
        reductions.check(how, x.dtype)
        return x

    def reference(x: np.ndarray, *, team: Team, how: str, alike: bool = False) -> np.ndarray:
        out = _row_major_copy(x)
        team.perform(f"all_reduce {kind_of(out)} by {how}", lambda: team.reduce(out, how))
        return out

    def vjp(grad: Tensor, team: Team, how: str, alike: bool = False) -> tuple[Tensor]:
        grad = _share_of(grad, team, how)
        if not alike:
            return (all_reduce(grad, team=team, how="sum"),)
        return (replicated(grad, team=team) if state.grad_enabled else grad,)


@primitive
class replicated:
    """A tensor that is alike on all ranks, before each does its own part of the work on it."""

    stateful = communicates = exact_types = True

    def infer(x: Spec, *, team: Team) -> Spec:
        return x

    def decompose(x: Tensor, *, team: Team) -> Tensor:
        return ops.copy(x)

    def vjp(grad: Tensor, team: Team) -> tuple[Tensor]:
        return (all_reduce(grad, team=team, how="sum", alike=True),)


@primitive
class all_gather:
    """The ranks' tensors, stacked along a new first axis."""

    stateful = communicates = exact_types = True

    def infer(x: Spec, *, team: Team, alike: bool = False) -> Spec:
        return Spec((team.size, *x.dims), x.dtype)

    def reference(x: np.ndarray, *, team: Team, alike: bool = False) -> np.ndarray:
        out, sends = memory.empty((team.size, *x.shape), x.dtype), np.asarray(x, order="C")
        team.perform(f"all_gather {kind_of(x)}", lambda: team.deliver(dict.fromkeys(_rows(out), sends), _rows(out)))
        return out

    def vjp(grad: Tensor, team: Team, alike: bool = False) -> tuple[Tensor]:
        return (own_row(grad, team=team) if alike else reduce_scatter(grad, team=team, how="sum"),)


@primitive
class own_row:
    """This rank's row of a tensor that is alike on all."""

    stateful = communicates = exact_types = True

    def infer(x: Spec, *, team: Team) -> Spec:
        return _row_spec(x, team)

    def decompose(x: Tensor, *, team: Team) -> Tensor:
        return ops.copy(ops.reshape(ops.narrow(x, 0, team.rank, 1), x.dims[1:]))

    def vjp(grad: Tensor, team: Team) -> tuple[Tensor]:
        return (all_gather(grad, team=team, alike=True),)


@primitive
class reduce_scatter:
    """This rank's row of the combination of the ranks' tensors."""

    stateful = communicates = exact_types = True

    def infer(x: Spec, *, team: Team, how: str) -> Spec:
        reductions.check(how, x.dtype)
        return _row_spec(x, team)

    def reference(x: np.ndarray, *, team: Team, how: str) -> np.ndarray:
        out, arrived = memory.empty(x.shape[1:], x.dtype), _rows(memory.empty(x.shape, x.dtype))
        sends = _rows(np.asarray(x, order="C"))
        team.perform(f"reduce_scatter {kind_of(out)} by {how}", lambda: team.deliver(sends, arrived))
        reductions.combine(out, list(arrived.values()), how)
        return out

    def vjp(grad: Tensor, team: Team, how: str) -> tuple[Tensor]:
        return (all_gather(_share_of(grad, team, how), team=team),)


@primitive
class reduce_to:
    """The ranks' tensors combined, on `root`. The others get a 0-d zero. `what` is added to the call's label."""

    stateful = communicates = exact_types = True

    def infer(x: Spec, *, team: Team, root: int, how: str, what: str = "") -> Spec:
        reductions.check(how, x.dtype)
        return x if team.rank == root else Spec((), x.dtype)

    def reference(x: np.ndarray, *, team: Team, root: int, how: str, what: str = "") -> np.ndarray:
        given = _row_major_copy(x) if team.rank == root else np.asarray(x, order="C")
        label = f"reduce {kind_of(x)} by {how} to rank {team.members[root]}{what}"
        team.perform(label, lambda: team.reduce(given, how, root))
        return given if team.rank == root else np.zeros((), x.dtype)

    def vjp(grad: Tensor, x_spec: Spec, team: Team, root: int, how: str) -> tuple[Tensor]:
        return (broadcast_from(_share_of(grad, team, how), team=team, root=root, dims=x_spec.dims),)


@primitive
class broadcast_from:
    """The tensor of `root`, which has these `dims`. The others' tensors, 0-d for a gradient, give only the type."""

    stateful = communicates = exact_types = True

    def infer(x: Spec, *, team: Team, root: int, dims: Dims, what: str = "") -> Spec:
        return Spec(dims, x.dtype)

    def reference(x: np.ndarray, *, team: Team, root: int, dims: Any, what: str = "") -> np.ndarray:
        out = _row_major_copy(x) if team.rank == root else memory.empty(dims, x.dtype)
        label = f"broadcast {kind_of(out)} from rank {team.members[root]}{what}"
        team.perform(label, lambda: team.broadcast(out, root))
        return out

    def vjp(grad: Tensor, team: Team, root: int) -> tuple[Tensor]:
        return (reduce_to(grad, team=team, root=root, how="sum"),)
