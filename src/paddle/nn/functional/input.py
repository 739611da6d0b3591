"""From integers to features: embeddings, one-hot rows and masks."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import same_dims
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import images, indexing
from oarlock.ops.lattices import trace_beams
from paddle._arguments import aliases, as_dtype, checked_tensor
from paddle.nn.functional.classification import checked_labels
from paddle.nn.functional.distance import vector_norm

__all__ = ["embedding", "embedding_renorm_", "gather_tree", "one_hot", "sequence_mask"]


@aliases(input="x")
def one_hot(x: Tensor, num_classes: Any = -1, name: str | None = None) -> Tensor:
    """A float32 row for each index, with a 1 there. By default the rows reach the largest index.

    Args:
        x: Integers from 0.
        num_classes: The length of a row.

    Returns:
        A tensor of shape `x.shape + [num_classes]`.

    >>> import paddle.nn.functional as F
    >>> F.one_hot(paddle.to_tensor([2]), 3).tolist()
    [[0.0, 0.0, 1.0]]
    """
    classes = ops.as_dim(num_classes)
    classes = ops.as_dim(ops.reduce_max(x)) + 1 if classes == -1 else classes
    return indexing.one_hot_in_range(checked_labels("one_hot", x, classes), classes)


def embedding_renorm_(x: Tensor, weight: Tensor, max_norm: float, norm_type: float = 2.0) -> Tensor:
    """Shrinks, in place, those of the rows that `x` names whose norm exceeds `max_norm`."""
    with grad_mode(False):
        ids = checked_labels("embedding", x, weight.dims[0])
        rows = ops.gather(weight, ids, axis=0)
        norms = vector_norm(rows, norm_type, rows.ndim - 1, True)
        rows = ops.where(norms > max_norm, rows * (max_norm / (norms + 1e-7)), rows)
        with indexing.overwriting(weight):
            ops.write(weight, indexing.scatter(weight, ids, rows, 0, add=False))
    return weight


@aliases(input="x")
def embedding(
    x: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    sparse: bool = False,
    scale_grad_by_freq: bool = False,
    name: str | None = None,
) -> Tensor:
    """The rows of `weight` that `x` names, and zeros for `padding_idx`.

    With `sparse` the gradient is kept as those rows, and SGD, Adagrad and Adam in `lazy_mode` touch no others.

    Args:
        x: Integers of any shape.
        weight: A matrix with a row for each index.
        padding_idx: An index whose row reads as zeros.
        max_norm: Rows with a larger norm, of the order `norm_type`, are scaled down to it.
        sparse: Whether an optimizer may update only the rows that were used.
        scale_grad_by_freq: Whether a row's gradient is divided by the number of its uses.

    Returns:
        A tensor of shape `x.shape + [weight.shape[1]]`.

    >>> import paddle.nn.functional as F
    >>> F.embedding(paddle.to_tensor([1]), paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]])).tolist()
    [[3.0, 4.0]]
    """
    if checked_tensor("embedding", weight, "weight").ndim != 2:
        raise ValueError(f"embedding: the weight must be a matrix, not {weight.spec}")
    count = weight.dims[0]
    if padding_idx is not None and not -count <= padding_idx < count:
        raise ValueError(f"embedding: padding_idx {padding_idx} names none of the {count} rows")
    if sparse:
        weight.has_sparse_gradient = True
    if max_norm:
        embedding_renorm_(x, weight, max_norm, norm_type)
    rows = images.embedding(
        checked_tensor("embedding", x), weight, None if padding_idx is None else padding_idx % count
    )
    return images.with_mean_gradient(rows, x, count) if scale_grad_by_freq else rows


def sequence_mask(x: Tensor, maxlen: Any = None, dtype: Any = "int64", name: str | None = None) -> Tensor:
    """For each length in `x`, a row of that many ones, followed by zeros up to `maxlen` or the longest."""
    lengths = ops.cast(checked_tensor("sequence_mask", x), dtypes.int64)
    width = ops.as_dim(-1 if maxlen is None else maxlen)
    if width == -1:
        width = ops.as_dim(ops.reduce_max(lengths)) if 0 not in x.dims else 0
    return ops.cast(ops.iota(width, dtypes.int64) < ops.unsqueeze(lengths, x.ndim), as_dtype(dtype))


def gather_tree(ids: Tensor, parents: Tensor) -> Tensor:
    """The whole sequences of a beam search, traced back from each step's tokens and parents: (time, batch, beams)."""
    if ids.ndim != 3 or not same_dims(ids.dims, parents.dims):
        raise ValueError(f"gather_tree needs two tensors of (time, batch, beams), not {ids.spec} and {parents.spec}")
    return trace_beams(ids, checked_labels("gather_tree", parents, ids.dims[2]))
