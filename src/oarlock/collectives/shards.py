"""Sharding: each parameter has an owner, which gets its gradient, keeps its optimizer state and updates it.

A parameter is never cut, so an optimizer sees what it would see in one process.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from oarlock import ops
from oarlock.collectives import primitives
from oarlock.collectives.team import Team
from oarlock.core import tape
from oarlock.core.state import grad_mode, routed
from oarlock.core.tape import Grads
from oarlock.core.tensor import Tensor
from oarlock.ops.transfer import beside

Gradients = dict[Tensor, Tensor]  # by parameter
BUCKET_ELEMENTS = 1 << 23


def _buckets(
    parameters: Sequence[Tensor], limit: int, key: Callable[[Tensor], Hashable] = lambda parameter: None
) -> list[list[Tensor]]:
    """Parameters of one type and key that travel together, roughly in the order in which their gradients come."""
    full: list[list[Tensor]] = []
    filling: dict[Hashable, tuple[list[Tensor], int]] = {}
    for parameter in reversed(parameters):
        bucket, size = filling.pop(kind := (key(parameter), parameter.dtype), ([], 0))
        bucket.append(parameter)
        if size + parameter.spec.size >= limit:
            full.append(bucket)
        else:
            filling[kind] = bucket, size + parameter.spec.size
    return full + [bucket for bucket, _ in filling.values()]


def _joined(tensors: Iterable[Tensor]) -> Tensor:
    """It reads aliases, since a parameter that has had a view is no longer updated in place."""
    return ops.concat([ops.reshape(x.alias(), (x.spec.size,)) for x in tensors], 0)


def _parts(flat: Tensor, parameters: Iterable[Tensor]) -> Iterator[tuple[Tensor, Tensor]]:
    start = 0
    for parameter in parameters:
        yield parameter, ops.reshape(ops.narrow(flat, 0, start, parameter.spec.size), parameter.dims)
        start += parameter.spec.size


def _combined_bucket(
    team: Team, bucket: Sequence[Tensor], gradients: Mapping[Tensor, Tensor], how: str, root: int | None
) -> Gradients:
    """After the gradients travels a number for each, which stays zero if no rank has it."""
    first, present = bucket[0], [parameter in gradients for parameter in bucket]
    with routed(None), grad_mode(False):
        parts = [gradients[x] if x in gradients else ops.filled(x.dims, 0, x.dtype) for x in bucket]
        flat = _joined([*parts, beside(Tensor.wrap(np.array(present, first.dtype.numpy)), first)])
        if root is None:
            flat = primitives.all_reduce(flat, team=team, how=how)
        else:
            flat = primitives.reduce_to(flat, team=team, root=root, how=how, what=" (gradients)")
        if root not in (None, team.rank):
            return {}
        if not all(present):
            present = ops.narrow(flat, 0, flat.spec.size - len(bucket), len(bucket)).array().astype(bool).tolist()
        return {x: ops.copy(part) for (x, part), exists in zip(_parts(flat, bucket), present) if exists}


def combined(team: Team, parameters: Sequence[Tensor], gradients: Mapping[Tensor, Tensor], how: str) -> Gradients:
    """The sum or "avg" of the ranks' gradients. A missing one counts as zeros, unless all ranks lack it."""
    if team.size == 1:
        return {x: gradients[x] for x in parameters if x in gradients}
    found: Gradients = {}
    for bucket in _buckets(parameters, BUCKET_ELEMENTS):
        found |= _combined_bucket(team, bucket, gradients, how, None)
    return found


def _owners(parameters: Sequence[Tensor], ranks: int) -> dict[Tensor, int]:
    """Largest first, each goes to the rank that has least. Frozen ones cost less, and are balanced apart."""
    loads, owners = {True: [0] * ranks, False: [0] * ranks}, {}
    for parameter in sorted(parameters, key=lambda x: -x.spec.size):
        load = loads[parameter.tracked]
        owners[parameter] = owner = load.index(min(load))
        load[owner] += parameter.spec.size
    return owners


class Shards:
    """The owners of the parameters. `copied` are those of which every rank has a copy."""

    def __init__(self, team: Team, parameters: Iterable[Tensor], bucket_elements: int = BUCKET_ELEMENTS) -> None:
        self.team, self.bucket_elements = team, bucket_elements
        self.copied = list(dict.fromkeys(parameters))
        self.owners = _owners(self.copied, team.size)
        self.scatters = False  # whether gradients reach their owners during the backward pass
        self.after_step: Callable[[], None] = lambda: None

    def owns(self, parameter: Tensor) -> bool:
        if parameter not in self.owners:
            raise ValueError(f"{parameter.name} was given to the optimizer after it had been sharded")
        return self.owners[parameter] == self.team.rank

    def buckets(self) -> list[list[Tensor]]:
        return _buckets([x for x in self.copied if x.tracked], self.bucket_elements, self.owners.get)

    def averaged(self, bucket: Sequence[Tensor], gradients: Mapping[Tensor, Tensor]) -> Gradients:
        """The averages of a bucket's gradients on its owner, and none on the others."""
        return _combined_bucket(self.team, bucket, gradients, "avg", self.owners[bucket[0]])

    def own_gradients(self, gradients: Gradients) -> Gradients:
        """The ranks' average gradients for the parameters of this one."""
        if self.scatters:
            return {x: gradient for x, gradient in gradients.items() if self.owns(x)}
        return {x: mean for bucket in self.buckets() for x, mean in self.averaged(bucket, gradients).items()}

    def hand_out(self) -> None:
        """Gives the copies their owners' new values."""
        for bucket in self.buckets():
            root, size = self.owners[bucket[0]], sum(x.spec.size for x in bucket)
            is_own = root == self.team.rank
            given = _joined(bucket) if is_own else bucket[0]
            flat = primitives.broadcast_from(given, team=self.team, root=root, dims=(size,), what=" (new weights)")
            for parameter, part in () if is_own else _parts(flat, bucket):
                ops.write(parameter, part)
        self.after_step()


class _Catcher(tape.Leaf):
    """A parameter's leaf that keeps nothing. It leads on to a last node, which a pass reaches after all such leaves."""

    def __init__(self, parameter: Tensor, scatterer: Scatterer, last: tape.Node) -> None:
        super().__init__(parameter)
        self.hooks = parameter.edge[0].hooks if parameter.edge is not None else None
        self.edges, self.keepers, self._parameter, self._scatterer = ((last, 0),), None, parameter, scatterer

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        return (None if grads[0] is None else self._scatterer.take(self._parameter, grads[0]),)


class Scatterer:
    """Sends each bucket of gradients to its owner as soon as the backward pass has made it. Only the owner keeps it."""

    def __init__(self, shards: Shards) -> None:
        self._shards, shards.scatters = shards, True
        self._token = Tensor.wrap(np.zeros((), np.float32))
        self._unsent: list[list[Tensor]] = []  # the next bucket is the last
        self._waiting: Gradients = {}
        self._arrived: set[int] = set()
        last = tape.Leaf(self._token)
        last.sequence, last.listeners = float("-inf"), [self._finish]
        for parameter in shards.copied:
            parameter.edge = (_Catcher(parameter, self, last), 0)

    def take(self, parameter: Tensor, gradient: Tensor) -> Tensor:
        """Gives a stand-in for the gradient, which takes the pass to the last node."""
        if not self._arrived or id(parameter) in self._arrived:  # the second, after a pass that raised
            self._unsent, self._waiting, self._arrived = self._shards.buckets()[::-1], {}, set()
        self._arrived.add(id(parameter))
        self._waiting[parameter] = gradient
        while self._unsent and all(x in self._waiting for x in self._unsent[-1]):
            self._send()
        return self._token

    def _send(self) -> None:
        bucket = self._unsent.pop()
        gradients = {x: self._waiting.pop(x) for x in bucket if x in self._waiting}
        with routed(None), grad_mode(False):
            for parameter, mean in self._shards.averaged(bucket, gradients).items():
                parameter.accumulated = mean if parameter.accumulated is None else parameter.accumulated + mean

    def _finish(self) -> None:
        while self._unsent:
            self._send()
        self._waiting, self._arrived = {}, set()
