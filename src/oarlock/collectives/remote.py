"""Parameters that only their owner holds. Each operator that reads one fetches it, and so does its gradient."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from oarlock.collectives import primitives
from oarlock.collectives.shards import Shards
from oarlock.collectives.team import Team
from oarlock.core import aliases, tape
from oarlock.core.primitive import Primitive
from oarlock.core.state import Attrs, Route, grad_mode, outside_lazy_trace, routed, state
from oarlock.core.tape import Grads
from oarlock.core.tensor import Storage, Tensor, new_tensor, promise
from oarlock.ops.transfer import beside

# For the memory of each fetched weight: its address, the operand of its fetch, and that call's attributes.
_fetched: weakref.WeakKeyDictionary[Storage, tuple[int, tape.Saved, Attrs]] = weakref.WeakKeyDictionary()


def _start_of(array: Any) -> int:
    return array.ctypes.data if isinstance(array, np.ndarray) else array.offset  # type: ignore[no-any-return]


def _fetch_again(source: tape.Saved, attrs: Attrs, spec: Any, offset: int, strides: Any) -> Tensor:
    with grad_mode(False):
        whole = Primitive.run(fetch, (tape.restore(source, None, fetch.name),), attrs).buffer
    if isinstance(whole, np.ndarray):
        return new_tensor(np.ndarray(spec.dims, whole.dtype, whole, offset, strides), spec)
    return new_tensor(type(whole)(whole.memory, whole.offset + offset, spec.dims, strides, whole.dtype), spec)


def _drop_saved_weights() -> None:
    """Wherever the tape has saved a fetched weight or a view of one, leaves the way to fetch it again instead."""
    for storage, (start, source, attrs) in list(_fetched.items()):
        for saved in tape.take_saved(storage):
            place = saved.spec, _start_of(saved.buffer) - start, saved.buffer.strides
            saved.unpack = functools.cache(functools.partial(_fetch_again, source, attrs, *place))
            saved.buffer, saved.storage = None, Storage()


class _Fetch(Primitive):
    def run(self, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        _drop_saved_weights()
        out = super().run(inputs, attrs)
        if state.grad_enabled:
            _fetched[out.storage] = _start_of(out.buffer), tape.save(inputs[0]), attrs
        return out


def _average_to_owner(grad: Tensor, team: Team, root: int, what: str) -> tuple[Tensor]:
    return (primitives.reduce_to(grad, team=team, root=root, how="avg", what=what),)


# A broadcast whose result is never kept for the backward pass, and whose gradient is the average of the ranks'.
fetch = _Fetch(
    "fetch_weight",
    infer=primitives.broadcast_from.infer,
    reference=primitives.broadcast_from.reference,
    vjp=_average_to_owner,
    never_saved=True,
    stateful=True,
    communicates=True,
    exact_types=True,
)


class _Elsewhere(tape.Leaf):
    """The recorder and the leaf of a parameter that this rank does not hold. Both refuse."""

    def __init__(self, parameter: Tensor, owner: int) -> None:
        super().__init__(parameter)
        self.keepers, self.hooks = None, {0: [self.flush]}
        self.refusal = (
            f"{parameter.name} is sharded, and only rank {owner} holds it. Operators can read it inside the call of "
            "a layer that contains it; for any other use, first call the model's get_all_parameters() on all ranks"
        )

    def flush(self, _: object) -> NoReturn:
        raise RuntimeError(self.refusal)

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        return ()


def is_elsewhere(tensor: Tensor) -> bool:
    """Whether this is a parameter whose values only another rank has."""
    return isinstance(tensor.recorder, _Elsewhere)


class RemoteWeights:
    """Takes parameters from all ranks but their owners. Operators can read them under the filter `fetching`."""

    def __init__(self, shards: Shards, parameters: Sequence[Tensor]) -> None:
        self._shards, self.is_whole = shards, False
        self._sources: dict[Tensor, Tensor] = {}  # the operand of a fetch: the parameter, or elsewhere a 0-d stand-in
        self._attrs: dict[Tensor, Attrs] = {}
        for number, parameter in enumerate(parameters):
            stand_in = beside(Tensor.wrap(np.zeros((), parameter.dtype.numpy)), parameter)
            self._sources[parameter] = parameter if shards.owns(parameter) else stand_in
            self._attrs[parameter] = {"team": shards.team, "root": shards.owners[parameter], "dims": parameter.dims}
            self._attrs[parameter]["what"] = f" (sharded parameter {number})"
        shards.copied = [parameter for parameter in shards.copied if parameter not in self._sources]
        shards.after_step = self.release

    def __contains__(self, parameter: Tensor) -> bool:
        return parameter in self._sources

    def drop(self, parameter: Tensor) -> None:
        """Frees this rank's copy of a parameter, unless it is the owner."""
        if self._sources.get(parameter, parameter) is not parameter:
            refuser = _Elsewhere(parameter, self._shards.team.members[self._shards.owners[parameter]])
            aliases.share(parameter, promise(refuser, None, parameter.spec))  # type: ignore[arg-type]
            parameter.edge, parameter.accumulated, parameter.cleared = (refuser, 0), None, False

    def release(self) -> None:
        """Undoes `gather`."""
        for parameter in self._sources if self.is_whole else ():
            self.drop(parameter)
        self.is_whole = False

    def gather(self, values: bool = True) -> None:
        """Gives every rank all parameters. Without `values` nothing is sent, and the copies are zeros."""
        with outside_lazy_trace("sharded parameters were gathered"), routed(None), grad_mode(False):
            for parameter, source in self._sources.items():
                if values:
                    whole = fetch(source, **self._attrs[parameter])
                elif source is not parameter:
                    whole = beside(Tensor.wrap(np.zeros(parameter.dims, parameter.dtype.numpy)), source)
                if source is not parameter:
                    aliases.share(parameter, whole)
        self.is_whole = True

    def fetching(self, proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        if primitive is not fetch and any(x in self._sources for x in inputs):
            inputs = tuple([self._fetched(proceed, x) if x in self._sources else x for x in inputs])
        return proceed(primitive, inputs, attrs)

    def _fetched(self, proceed: Route, parameter: Tensor) -> Tensor:
        source = self._sources[parameter]
        source.tracked = parameter.tracked
        return proceed(fetch, (source,), self._attrs[parameter])  # type: ignore[no-any-return]
