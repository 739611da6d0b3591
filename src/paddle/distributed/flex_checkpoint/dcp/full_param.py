"""A state converted for another library's files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from oarlock import ops
from oarlock.core.tensor import Tensor
from paddle.distributed.flex_checkpoint.dcp.utils import whole_tensors
from paddle.distributed.flex_checkpoint.rules import Conversion, Entry


def full_param(
    sharded_state_dict: Mapping[str, Any], aoa_config: Mapping[str, Any] | None = None
) -> Iterator[tuple[str, Tensor]]:
    """The names and tensors that are left after the rules: those that no later rule has read."""
    tensors = whole_tensors(sharded_state_dict)
    conversion = Conversion({key: Entry(tuple(x.shape), ops.detach(x).clone) for key, x in tensors.items()}, aoa_config)
    for key in sorted(conversion.entries.keys() - conversion.consumed):
        yield key, conversion.entries[key].read().contiguous()
