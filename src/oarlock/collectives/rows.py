"""Averages a table's gradient over the ranks. Only the rows that a rank has used travel."""

from __future__ import annotations

import numpy as np

from oarlock.collectives import tensors
from oarlock.collectives.team import Team
from oarlock.core.state import grad_mode, routed
from oarlock.core.tensor import Tensor
from oarlock.ops.rows import RowGradient, Rows, rows_of, sum_rows


def averaged_rows(team: Team, own: Rows | None) -> Rows | None:
    """All the ranks' rows, in order of rank and divided by their number. None if no rank has any."""
    sent = None
    if own is not None:
        index, values = map(tensors.on_host, sum_rows(*own))
        sent = index[index >= 0], values[index >= 0] / team.size
    shares = [share for share in team.gather_objects("average the rows of a gradient", sent) if share is not None]
    return Rows(*[Tensor.wrap(np.concatenate(parts)) for parts in zip(*shares)]) if shares else None


def average_table(team: Team, table: Tensor) -> None:
    """Replaces a table's accumulated gradient with the average."""
    with routed(None), grad_mode(False):
        grad = table.accumulated
        own = None if grad is None else rows_of(grad)
        if grad is not None and own is None:
            index = np.flatnonzero((dense := tensors.on_host(grad)).any(1))
            own = Rows(Tensor.wrap(index), Tensor.wrap(dense[index]))
        if (rows := averaged_rows(team, own)) is not None:
            table.accumulated = RowGradient(table.spec, [rows])
