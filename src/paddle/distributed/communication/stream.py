"""The collectives with Paddle's `use_calc_stream`, which has no effect. A list may be one tensor, cut along axis 0."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.collectives.team import Task
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from paddle.distributed.collective import as_group
from paddle.distributed.communication import pairs, tensors


def _pieces(function: str, whole: Tensor, count: int, model: Tensor | None) -> list[Tensor]:
    """Views of `whole`, which may also be a stack of tensors like `model`."""
    if not whole.ndim or whole.dims[0] % count:
        raise ValueError(f"{function} cannot cut the rows of {whole.spec} into {count} equal parts")
    rows = whole.dims[0] // count
    with grad_mode(False):
        pieces = [ops.narrow(whole, 0, at * rows, rows) for at in range(count)]
        if model is not None and rows == 1 and whole.ndim == model.ndim + 1:
            pieces = [ops.reshape(piece, whole.dims[1:]) for piece in pieces]
    if model is not None and pieces[0].spec != model.spec:
        raise ValueError(f"{function}: {whole.spec} does not hold {count} tensors like {model.spec}")
    return pieces


def _on_a_stream(function: Callable[..., Task], names: str = "") -> Callable[..., Task]:
    """`names` are this form's names for the leading parameters."""
    own = list(inspect.signature(function).parameters.values())
    renamed = [each.replace(name=name) for each, name in zip(own, names.split())]
    switch = inspect.Parameter("use_calc_stream", inspect.Parameter.POSITIONAL_OR_KEYWORD, default=False)
    signature = inspect.Signature([*renamed, *own[len(renamed) :], switch])

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Task:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        given = bound.arguments
        del given["use_calc_stream"]
        group = as_group(given["group"])
        for name, value in given.items():
            if name.endswith("tensor_or_tensor_list") and isinstance(value, Tensor) and group.is_member():
                given[name] = _pieces(function.__name__, value, group.nranks, given.get("tensor"))
        plain = {each.name for each in own}
        return function(**{name if name in plain else each.name: given[name] for each, name in zip(own, given)})

    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


all_reduce, reduce = _on_a_stream(tensors.all_reduce), _on_a_stream(tensors.reduce)
broadcast, gather = _on_a_stream(tensors.broadcast), _on_a_stream(tensors.gather)
send, recv = _on_a_stream(pairs.send), _on_a_stream(pairs.recv)
all_gather = _on_a_stream(tensors.all_gather, "tensor_or_tensor_list")
alltoall = _on_a_stream(tensors.alltoall, "out_tensor_or_tensor_list in_tensor_or_tensor_list")
alltoall_single = _on_a_stream(tensors.alltoall_single, "out_tensor in_tensor out_split_sizes in_split_sizes")
reduce_scatter = _on_a_stream(tensors.reduce_scatter, "tensor tensor_or_tensor_list")
scatter = _on_a_stream(tensors.scatter, "tensor tensor_or_tensor_list")
