"""What trainers ask about sequence parallelism. The rest of it is in `paddle._refused`."""

from oarlock.core.tensor import Tensor


def is_sequence_parallel_parameter(parameter: Tensor) -> bool:
    """Whether a library has marked the parameter."""
    return getattr(parameter, "sequence_parallel", False)
