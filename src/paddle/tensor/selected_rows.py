"""Reading the gradient of a sparse table as rows."""

from __future__ import annotations

import numpy as np

from oarlock.core.tensor import Tensor
from oarlock.ops.rows import RowGradient, Rows
from paddle.tensor._publish import method
from paddle.tensor.exchange import DenseTensor


class SelectedRows:
    """The rows of a sparse gradient, to read. An index may repeat, and its rows then add up."""

    def __init__(self, listed: Rows, height: int) -> None:
        self._listed, self._height = listed, height

    def rows(self) -> list[int]:
        """Each row's place in the table."""
        return list(self._listed.index.array().tolist())

    def height(self) -> int:
        """The number of rows in the table."""
        return self._height

    def get_tensor(self) -> DenseTensor:
        """The rows' values."""
        return DenseTensor(self._listed.values)

    def numel(self) -> int:
        """The number of those values."""
        return int(self._listed.values.spec.size)


@method
def get_selected_rows(self: Tensor) -> SelectedRows:
    """A copy of the gradient of a `sparse=True` embedding, as the rows that were looked up."""
    if isinstance(self, RowGradient):
        return SelectedRows(self.joined(), int(self.dims[0]))
    if "listed_rows" not in vars(self):
        raise TypeError("only the gradient of a sparse=True embedding has selected rows")
    index = Tensor.wrap(np.unique(self.listed_rows))
    return SelectedRows(Rows(index, self[index]), int(self.dims[0]))


@method
def rows(self: Tensor) -> list[int]:
    """The rows that the gradient of a `sparse=True` embedding has."""
    return get_selected_rows(self).rows()
