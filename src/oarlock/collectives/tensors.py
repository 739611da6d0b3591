"""Collectives that change tensors in place, in every mode. In a graph, one that has no primitive is run by Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.collectives.primitives import kind_of
from oarlock.collectives.team import Task, Team
from oarlock.core import aliases, dtypes
from oarlock.core.arrays import DeviceArray
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec
from oarlock.core.state import grad_mode, outside_lazy_trace, routed, state
from oarlock.core.tensor import Tensor
from oarlock.ops.transfer import beside

Arrays = list[np.ndarray]
# Gets the arrays to read, the arrays to change, and a function to call when it has changed them.
Action = Callable[[Arrays, Arrays, Callable[[], None]], Task]


def on_host(tensor: Tensor) -> np.ndarray:
    """The tensor's own memory, or a copy if that is on a device."""
    return np.asarray(tensor.resident())


def like(array: np.ndarray, model: Tensor) -> Tensor:
    """A tensor of `array`, on the device of `model`."""
    return beside(Tensor.wrap(array), model)


def _act_now(action: Action, reads: Sequence[Tensor], writes: Sequence[Tensor]) -> Task:
    if not all(tensor.resident().flags.writeable for tensor in writes):
        raise ValueError("a collective cannot write to a tensor whose memory is read-only")
    for tensor in writes:
        aliases.begin_write(tensor)
    arrays = {id(tensor): np.asarray(on_host(tensor), order="C") for tensor in (*reads, *writes)}

    def written() -> None:
        with routed(None), grad_mode(False):
            for tensor in writes:
                array = arrays[id(tensor)]
                if array is not tensor.buffer or aliases.has_copies(tensor):
                    ops.write(tensor, like(array, tensor))

    return action([arrays[id(x)] for x in reads], [arrays[id(x)] for x in writes], written)


@primitive
class collective:
    """The new values of the operands from `first_written` on."""

    interpreted = stateful = True
    differentiable = False

    def infer(*operands: Spec, action: Action, first_written: int) -> tuple[Spec, ...]:
        return operands[first_written:]

    def decompose(*operands: Tensor, action: Action, first_written: int) -> tuple[Tensor, ...]:
        results = tuple([like(on_host(x).copy(), x) for x in operands[first_written:]])
        _act_now(action, operands[:first_written], results).wait()
        return results


def act(action: Action, reads: Sequence[Tensor], writes: Sequence[Tensor]) -> Task:
    """Calls `action` on row-major arrays, which are the tensors' own memory where it is so. No gradient sees it."""
    with outside_lazy_trace("ranks communicated"), routed(state.recorder), grad_mode(False):
        if state.recorder is None:
            return _act_now(action, reads, writes)
        for tensor, result in zip(writes, collective(*reads, *writes, action=action, first_written=len(reads))):
            ops.write(tensor, result)
        return Task()


def together(
    team: Team,
    label: str,
    work: Callable[[Arrays, Arrays], None],
    reads: Sequence[Tensor],
    writes: Sequence[Tensor],
    wait: bool = True,
) -> Task:
    """A collective of tensors. A `{}` in the label stands for the first one's type and shape, which must agree."""

    def action(read: Arrays, changed: Arrays, written: Callable[[], None]) -> Task:
        def whole() -> None:
            work(read, changed)
            written()

        full_label = label.replace("{}", kind_of((changed or read)[0]))
        if not wait:
            return team.start(full_label, whole)
        team.perform(full_label, whole)
        return Task()

    return act(action, reads, writes)


def is_on_gpu(tensor: Tensor) -> bool:
    return isinstance(tensor.buffer, DeviceArray) and tensor.buffer.backend.kind == "gpu"


def takes_primitive(tensor: Tensor, wait: bool) -> bool:
    """Whether a collective is better done by its primitive, inside a graph or by NCCL, than in the tensor's memory."""
    return (wait and state.recorder is not None) or is_on_gpu(tensor)


def assign(targets: Sequence[Tensor], compute: Callable[[], Sequence[Tensor]]) -> Task:
    """Writes the results of primitives, which no gradient or filter sees."""
    with routed(state.recorder), grad_mode(False):
        for target, result in zip(targets, compute()):
            ops.write(target, result)
    return Task()


def cut(flat: np.ndarray, shapes: Sequence[Any]) -> Arrays:
    """Views of these shapes, one after another from the start of `flat`."""
    ends = np.cumsum([0, *(np.prod(shape, dtype=int) for shape in shapes)]).tolist()
    return [flat[start:stop].reshape(shape) for start, stop, shape in zip(ends, ends[1:], shapes)]


def averaged(team: Team, gradients: Sequence[Tensor], count: int | None = None) -> list[Tensor]:
    """Each gradient's sum over the ranks, divided by `count` or their number, in one exchange for each type."""
    results = list(gradients)
    for dtype in dict.fromkeys(gradient.dtype for gradient in gradients):
        chosen = [at for at, gradient in enumerate(gradients) if gradient.dtype is dtype]
        flat = np.concatenate([on_host(gradients[at]) for at in chosen], None, dtype=dtypes.widened(dtype).numpy)
        flat *= 1 / (count or team.size)
        team.perform(f"average the gradients {kind_of(flat)}", lambda: team.reduce(flat, "sum"))  # noqa: B023
        parts = cut(flat.astype(dtype.numpy, copy=False), [gradients[at].dims for at in chosen])
        for at, part in zip(chosen, parts):
            results[at] = like(part, gradients[at])
    return results


def check_alike(team: Team, named: dict[str, Tensor]) -> None:
    """Raises on all ranks unless their weights have the same shapes and types, and the same ones are trained."""
    specs = team.gather_objects("compare the weights", [(name, str(x.spec), x.tracked) for name, x in named.items()])
    for member, theirs in zip(team.members, specs):
        for first, other in zip(specs[0], theirs):
            if first[1] != other[1]:
                raise ValueError(
                    f"the ranks' parameters differ in shape or type: {first[0]} is {first[1]} on rank "
                    f"{team.members[0]}, and {other[0]} is {other[1]} on rank {member}"
                )
            if first[2] != other[2]:
                raise ValueError(f"{first[0]} is trained on only one of the ranks {team.members[0]} and {member}")
        if len(theirs) != len(specs[0]):
            raise ValueError(
                f"rank {team.members[0]} has {len(specs[0])} parameters and buffers, and rank {member} {len(theirs)}"
            )


def copy_from_first(team: Team, named: dict[str, Tensor]) -> None:
    """Gives all ranks the weights of the first, after checking that theirs are alike."""
    check_alike(team, named)

    def work(_: Arrays, weights: Arrays) -> None:
        for weight in weights:
            team.broadcast(weight, 0)

    if named:
        together(team, "copy the first rank's weights", work, (), list(named.values()))
