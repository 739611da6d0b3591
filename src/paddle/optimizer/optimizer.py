"""What all optimizers share: groups, the learning rate, clipping, decay and state."""

from __future__ import annotations

import collections
import dataclasses
import numbers
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.memory import aligned_zeros
from oarlock.core.spec import Spec
from oarlock.core.state import grad_mode, routed, state
from oarlock.core.tensor import Tensor
from oarlock.ops.rows import ROW_TYPES, Rows, rows_of, sum_rows
from oarlock.ops.transfer import beside
from oarlock.runtime.autograd.leaves import clear_gradient, gradient_of
from paddle._arguments import as_dtype, refuse_given
from paddle.base.modes import in_dynamic_mode, mode
from paddle.nn.clip import ClipGradBase
from paddle.optimizer.fusion_storage import FusionStorageSwitch
from paddle.optimizer.lr import LRScheduler
from paddle.optimizer.matching import match_owners
from paddle.regularizer import L2Decay

Pairs = Sequence[tuple[Any, Any]]
Group = dict[str, Any]

_MASTER = "_fp32_master_0"


def as_regularizer(decay: Any) -> Any:
    if isinstance(decay, numbers.Real):
        return L2Decay(float(decay))
    if decay is not None and not callable(decay):
        raise TypeError(f"weight_decay must be a number or a regularizer, not a {type(decay).__name__}")
    return decay


def _static_training() -> Any:
    from paddle.static import training

    return training


def _array_of(value: Any) -> np.ndarray:
    return value.array() if isinstance(value, Tensor) else np.asarray(value)


class Optimizer(FusionStorageSwitch):
    """Changes parameters by their gradients.

    `parameters` lists tensors, or groups: dicts with "params" and settings of their own, in which "learning_rate" is
    a factor on the optimizer's. All parameters with the same settings are updated in one pass.

    A subclass names its fused `_step` and its `_state_names`; or it defines `_append_optimize_op`, or `step`.
    """

    _step: Callable[..., None]
    _state_names: tuple[str, ...] = ()
    _takes_rows = False  # `_run` gets a sparse table's gradient as the rows that were looked up
    _multi_precision = False  # narrow parameters are updated through a float32 copy
    _groups_regularize = True  # in a group, its weight decay replaces a parameter's own regularizer
    _has_just_loaded = False  # until the first step after `set_state_dict`
    _learning_rate: Any

    def __init__(
        self,
        learning_rate: float | LRScheduler,
        parameters: Any = None,
        weight_decay: Any = None,
        grad_clip: Any = None,
        name: str | None = None,
    ) -> None:
        if isinstance(parameters, Tensor | Mapping):
            raise TypeError(f"parameters must be a list of tensors or of groups, not a {type(parameters).__name__}")
        if parameters is None and in_dynamic_mode():
            raise AttributeError(f"{type(self).__name__} needs its parameters, as in parameters=model.parameters()")
        if not isinstance(learning_rate, numbers.Real | LRScheduler):
            raise TypeError(f"learning_rate must be a float or an LRScheduler, not a {type(learning_rate).__name__}")
        if not isinstance(grad_clip, ClipGradBase | None):
            raise TypeError(f"grad_clip must be one of paddle.nn's ClipGrad classes, not a {type(grad_clip).__name__}")
        self._learning_rate = learning_rate if isinstance(learning_rate, LRScheduler) else float(learning_rate)
        self.regularization = as_regularizer(weight_decay)
        self._grad_clip = grad_clip
        self._name = name
        self._accumulators: dict[str, dict[str, Tensor]] = collections.defaultdict(dict)  # by kind, then by owner
        self._accumulators_holder: dict[str, Any] = {}  # loaded state that no parameter has claimed yet
        self._master_weights: dict[str, Tensor] = {}
        self._members: dict[Tensor, tuple[Tensor, ...]] = {}  # what a step writes to, for each parameter
        self._owner_names: dict[Tensor, str] = {}
        self._names_taken: set[str] = set()
        self._parameter_list: Any = None if parameters is None else list(parameters)
        self._param_groups: Any = self._parameter_list
        self._group_of: dict[Tensor, Group] = {}
        if self._parameter_list and isinstance(self._parameter_list[0], dict):
            self._param_groups = []
            for group in self._parameter_list:
                self._add_param_group(dict(group))
        for parameter in self._parameters():
            if not isinstance(parameter, Tensor):
                raise TypeError(f"an optimizer's parameters must be tensors, not {type(parameter).__name__}s")

    def _add_param_group(self, param_group: Group) -> None:
        members = param_group["params"]
        if isinstance(members, set):
            raise TypeError("a group's params must be in a list, since a set has no order")
        members = param_group["params"] = [members] if isinstance(members, Tensor) else list(members)
        if any(member in self._group_of for member in members):
            raise ValueError("a parameter is in more than one group")
        param_group.setdefault("grad_clip", self._grad_clip)
        self._group_of.update(dict.fromkeys(members, param_group))
        self._param_groups.append(param_group)

    def _parameters(self) -> list[Any]:
        if self._group_of:
            return [parameter for group in self._param_groups for parameter in group["params"]]
        if self._parameter_list is None:
            return list(self._members)
        return [parameter for parameter in self._parameter_list if not isinstance(parameter, dict)]

    def get_lr(self) -> float:
        """The learning rate that the next step uses."""
        return self._learning_rate() if isinstance(self._learning_rate, LRScheduler) else self._learning_rate

    def set_lr(self, value: float) -> None:
        """Change the learning rate, unless a scheduler gives it."""
        if not isinstance(value, numbers.Real):
            raise TypeError(f"set_lr takes a float, not a {type(value).__name__}")
        if isinstance(self._learning_rate, LRScheduler):
            raise RuntimeError("set_lr would fight this optimizer's scheduler; use set_lr_scheduler")
        self._learning_rate = float(value)

    def set_lr_scheduler(self, scheduler: LRScheduler) -> None:
        """Take the learning rate from `scheduler` from now on."""
        if not isinstance(scheduler, LRScheduler):
            raise TypeError(f"set_lr_scheduler takes an LRScheduler, not a {type(scheduler).__name__}")
        self._learning_rate = scheduler

    def _global_learning_rate(self) -> Tensor:
        """The rate as a 0-d float64 input of the step, so that a new value compiles nothing."""
        return Tensor.wrap(np.array(float(self.get_lr())))

    def clear_grad(self, set_to_zero: bool = True) -> None:
        """Reset the parameters' gradients to zeros, or to None."""
        for parameter in self._parameters():
            if parameter.tracked:
                clear_gradient(parameter, set_to_zero)

    clear_gradients = clear_grad

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Reset the parameters' gradients to None, or to zeros."""
        self.clear_grad(not set_to_none)

    def step(self) -> None:
        """Update each parameter that has a gradient."""
        self._apply(_with_gradients(self._parameters()), self._global_learning_rate())

    def backward(
        self,
        loss: Tensor,
        startup_program: Any = None,
        parameters: Any = None,
        no_grad_set: Any = None,
        callbacks: Any = None,
    ) -> Pairs:
        """The (parameter, gradient) pairs. The gradients are those that `loss.backward()` has left."""
        refuse_given("Optimizer.backward", callbacks=bool(callbacks))
        if mode.static:
            return _static_training().backward(self, loss, parameters, no_grad_set)
        left_out = {getattr(each, "name", each) for each in no_grad_set or ()}
        pairs = _with_gradients(parameters or self._parameters())
        return [pair for pair in pairs if pair[0].name not in left_out] if left_out else pairs

    def apply_gradients(self, params_grads: Pairs) -> list[Any]:
        """Update parameters by the given gradients."""
        if mode.static:
            return _static_training().apply_gradients(self, params_grads)
        self._apply(params_grads, self._global_learning_rate())
        return []

    def minimize(
        self, loss: Tensor, startup_program: Any = None, parameters: Any = None, no_grad_set: Any = None
    ) -> tuple[list[Any], Pairs]:
        """`backward` and then `apply_gradients`."""
        if not isinstance(loss, Tensor):
            raise AssertionError(f"minimize: the loss must be a Tensor, not a {type(loss).__name__}")
        if mode.static:
            return _static_training().minimize(self, loss, startup_program, parameters, no_grad_set)
        pairs = self.backward(loss, startup_program, parameters, no_grad_set)
        return self.apply_gradients(pairs), pairs

    def append_regularization_ops(self, parameters_and_grads: Pairs, regularization: Any = None) -> Pairs:
        """The pairs, each with the term of its parameter's regularizer, or of `regularization`, added."""
        with grad_mode(False):
            chosen = [(p, g, getattr(p, "regularizer", None) or regularization) for p, g in parameters_and_grads]
            return [(p, g if g is None or decay is None else g + decay(p, g, None)) for p, g, decay in chosen]

    def _apply(self, params_and_grads: Pairs, rate: Tensor) -> None:
        """One update. It reads no data and changes tensors only through the engine, so it can be recorded."""
        groups: dict[int, tuple[Group, list[Any]]] = {id(group): (group, []) for group in self._group_of.values()}
        ungrouped: list[Any] = []
        if self._has_just_loaded:
            self._warn_of_lost_state(params_and_grads)
        for pair in params_and_grads:
            if pair[1] is not None:
                group = self._group_of.get(pair[0])
                (ungrouped if group is None else groups[id(group)][1]).append(pair)
        with grad_mode(False), routed(state.recorder):
            for group, pairs in (*groups.values(), ({}, ungrouped)):
                if pairs:
                    clip = group.get("grad_clip", self._grad_clip)
                    listed = {p: rows for p, grad in pairs if p.has_sparse_gradient and (rows := self._rows(p, grad))}
                    if clip is not None:
                        listed = {p: Rows(*sum_rows(*rows)) for p, rows in listed.items()}
                        pairs = clip([(p, listed[p].values if p in listed else grad) for p, grad in pairs])
                        listed = {p: listed[p]._replace(values=grad) for p, grad in pairs if p in listed}
                    self._update([(p, listed.get(p, grad)) for p, grad in pairs] if listed else pairs, rate, group)

    def _warn_of_lost_state(self, pairs: Pairs) -> None:
        self._has_just_loaded = False
        if lost := [p.name for p, grad in pairs if grad is not None and p not in self._members]:
            message = f"the optimizer's loaded state has nothing for {len(lost)} parameters, such as {lost[0]}"
            warnings.warn(f"{message}, so they start afresh. Was only one shard of a checkpoint read?", stacklevel=4)

    def _is_regularized(self, parameter: Tensor) -> bool:
        shared = self._shared_regularizer(self._group_of.get(parameter, {}))
        return any(each and getattr(each, "_coeff", True) for each in (vars(parameter).get("regularizer"), shared))

    def _rows(self, table: Tensor, grad: Tensor) -> Rows | None:
        """The rows of a sparse gradient, if `_run` takes those. A regularizer gives every row a gradient."""
        if not self._takes_rows or hasattr(self, "_append_optimize_op") or self._is_regularized(table):
            return None
        return rows_of(grad) if table.dtype in ROW_TYPES else None

    def _update(self, pairs: Pairs, rate: Tensor, group: Group) -> None:
        shared = self._shared_regularizer(group)
        if hasattr(self, "_append_optimize_op"):
            pairs = self.append_regularization_ops(pairs, shared)
            self._create_accumulators(None, [parameter for parameter, _ in pairs])
            for pair in pairs:
                self._append_optimize_op(None, pair)
            return
        batches: dict[tuple[Any, ...], list[tuple[Tensor, ...]]] = {}
        mastered, overruled = [], bool(group) and self._groups_regularize
        for parameter, grad in pairs:
            members = self._members.get(parameter) or self._start(parameter)
            if members[0] is not parameter:
                mastered.append((parameter, members[0]))
            own = parameter.__dict__
            decay = shared if overruled else own.get("regularizer") or shared
            if decay is not None and decay.__class__ is not L2Decay:
                grad, decay = grad + decay(members[0], grad, None), None
            factor = (group or own.get("optimize_attr", group)).get("learning_rate", 1)
            key = (factor, decay._coeff if decay else 0.0, members[0].spec[1], self._variant(parameter))
            batches.setdefault(key, []).append((*members, grad))
        for (factor, l2, dtype, variant), batch in batches.items():
            scaled = rate if isinstance(factor, numbers.Real) and factor == 1 else rate * self._factor(factor)
            self._run(ops.cast(scaled, dtypes.widened(dtype)), batch, l2, self._settings(group, variant))
        for parameter, master in mastered:
            ops.write(parameter, ops.cast(master, parameter.dtype))

    def _factor(self, factor: Any) -> float:
        return factor() if isinstance(factor, LRScheduler) else float(factor)

    def _run(self, rate: Tensor, batch: list[tuple[Tensor, ...]], l2: float, settings: dict[str, Any]) -> None:
        self._step(rate, batch, l2=l2, **settings)

    def _shared_regularizer(self, group: Group) -> Any:
        decay = group.get("weight_decay")
        return self.regularization if decay is None else as_regularizer(decay)

    def _variant(self, parameter: Tensor) -> Any:
        """What else decides a parameter's settings."""
        return None

    def _settings(self, group: Group, variant: Any) -> dict[str, Any]:
        """The attributes of `_step`."""
        return {}

    def _numbers(self, group: Group, *names: str) -> dict[str, float]:
        """Settings that a group may override. The optimizer keeps each under its name with a leading underscore."""
        return {name: float(group.get(name, getattr(self, f"_{name}"))) for name in names}

    def _first_state(self, name: str, dims: Dims, group: Group) -> tuple[Dims, Any]:
        """The shape of a piece of state, and the number that fills it at first."""
        return dims, 0.0

    def _create_accumulators(self, block: Any, parameters: Sequence[Tensor]) -> None:
        for parameter in parameters:
            if parameter not in self._members:
                self._start(parameter)

    def _start(self, parameter: Tensor) -> tuple[Tensor, ...]:
        """Makes a parameter's state. NumPy does it, so that it is never part of a recording."""
        if not parameter.dtype.is_float:
            raise TypeError(f"{type(self).__name__} can't train {parameter.name}, which holds {parameter.dtype.label}")
        target = parameter
        if self._multi_precision and parameter.dtype.is_narrow:
            target = beside(Tensor.wrap(parameter.array().astype(np.float32)), parameter)
            self._master_weights[self._name_of(parameter)] = target
            target.name = self._name_of(parameter) + _MASTER
            _split_like(target, parameter)
        pieces = []
        for name in self._state_names:
            dims, fill = self._first_state(name, parameter.dims, self._group_of.get(parameter, {}))
            dtype = dtypes.int64 if isinstance(fill, int) else None
            pieces.append(self._add_accumulator(name, target, dtype, fill, dims))
        self._members[parameter] = (target, *pieces)
        return self._members[parameter]

    def _name_of(self, tensor: Tensor) -> str:
        """The name under which a tensor's state is kept: its own, unless another has that too."""
        if tensor not in self._owner_names:
            name = tensor.name
            while name in self._names_taken:
                name += "_again"
            self._owner_names[tensor] = name
            self._names_taken.add(name)
        return self._owner_names[tensor]

    def _add_accumulator(
        self, name: str, param: Tensor, dtype: Any = None, fill_value: float = 0.0, shape: Any = None, **placing: Any
    ) -> Tensor:
        owner = self._name_of(param)
        if owner not in self._accumulators[name]:
            spec = Spec(param.dims if shape is None else tuple(shape), as_dtype(dtype or dtypes.widened(param.dtype)))
            if param.has_sparse_gradient and not fill_value:  # its pages take no memory until they are written
                array = aligned_zeros(spec.dims, spec.dtype.numpy)
            else:
                array = np.full_like(param.array(), fill_value, spec.dtype.numpy, shape=spec.dims)
            if (full_name := f"{owner}_{name}_0") in self._accumulators_holder:
                array[...] = _array_of(self._accumulators_holder.pop(full_name)).reshape(spec.dims)
            piece = self._accumulators[name][owner] = beside(Tensor.wrap(array), param)
            piece.name, piece.persistable = full_name, True
            if self._is_per_element(name, piece, param):
                _split_like(piece, param)
        return self._accumulators[name][owner]

    def _get_accumulator(self, name: str, param: Tensor) -> Tensor:
        return self._accumulators[name][self._name_of(self._members.get(param, (param,))[0])]

    def get_opti_var_name_list(self) -> list[str]:
        """The names of the tensors of state."""
        return [piece.name for pieces in self._accumulators.values() for piece in pieces.values()]

    def state_dict(self) -> dict[str, Any]:
        """The tensors of state by name, not copied, and the scheduler's state."""
        found = dict(self._accumulators_holder)
        targets = [self._members[parameter][0] for parameter in self._parameters() if parameter in self._members]
        places = {self._name_of(target): at for at, target in enumerate(targets)}
        for pieces in self._accumulators.values():
            found |= {pieces[owner].name: pieces[owner] for owner in sorted(pieces, key=lambda n: places.get(n, 0))}
        if self._master_weights:
            found["master_weights"] = dict(self._master_weights)
        if isinstance(self._learning_rate, LRScheduler):
            found["LR_Scheduler"] = self._learning_rate.state_dict()
        return found

    def sharded_state_dict(self, model_sharded_state_dict: Mapping[str, Any]) -> dict[str, Any]:
        """The tensors of state for `distributed.save_state_dict`, named after their parameters' keys in the model.

        Before the first step it makes them, so that `load_state_dict` has something to fill.
        """
        return self._sharded_state(model_sharded_state_dict, self._parameters())

    def _sharded_state(self, model_state: Mapping[str, Any], parameters: Sequence[Tensor]) -> dict[str, Any]:
        keys = {shard.local_tensor.name: key for key, shard in sorted(model_state.items(), reverse=True)}
        if not self._owner_names:
            self._create_accumulators(None, [parameter for parameter in parameters if parameter.tracked])
        found: dict[str, Any] = {}
        for parameter in parameters:
            target = self._members.get(parameter, (parameter,))[0]
            owner = self._owner_names.get(target)
            pieces = {kind: each[owner] for kind, each in self._accumulators.items() if owner in each}
            if target is not parameter:
                pieces["w"] = target
            if pieces and parameter.name not in keys:
                raise KeyError(f"the optimizer has state for {parameter.name}, which the model's state lacks")
            for kind, piece in pieces.items():
                shard = model_state[keys[parameter.name]]
                key = f"{keys[parameter.name]}.{kind}_0"
                found |= paddle.distributed.build_sharded_state_dict({key: piece})
                if self._is_per_element(kind, piece, parameter):
                    found[key] = dataclasses.replace(shard, key=key, local_tensor=piece)
        return found

    def _is_per_element(self, kind: str, piece: Tensor, parameter: Tensor) -> bool:
        return piece.dims == parameter.dims and self._first_state(kind, (), {})[0] == ()

    def _forget(self, parameter: Tensor) -> None:
        """Drops a parameter's state."""
        owner = self._owner_names.get(self._members.pop(parameter, (parameter,))[0])
        self._master_weights.pop(self._owner_names.get(parameter, ""), None)
        for pieces in self._accumulators.values():
            pieces.pop(owner or "", None)
        for tensor in [x for x, name in self._owner_names.items() if name == owner or x is parameter]:
            self._names_taken.discard(self._owner_names.pop(tensor))

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Continue from a `state_dict`, which may be that of another instance of the same model."""
        entries = dict(state_dict)
        schedule, masters = entries.pop("LR_Scheduler", None), entries.pop("master_weights", {})
        entries.pop("StructuredToParameterName@@", None)
        parameters = self._parameters()
        if not parameters or hasattr(self, "_append_optimize_op") or not hasattr(self, "_step"):
            self._hold(entries)
        else:
            self._load(owners := self._by_owner(entries), masters, parameters)
            self._has_just_loaded = bool(owners)
        if schedule is not None and isinstance(self._learning_rate, LRScheduler):
            self._learning_rate.set_state_dict(schedule)

    load_state_dict = set_state_dict

    def _hold(self, entries: dict[str, Any]) -> None:
        for pieces in self._accumulators.values():
            for piece in pieces.values():
                if piece.name in entries:
                    _overwrite(piece, entries.pop(piece.name))
        self._accumulators_holder = entries

    def _by_owner(self, entries: dict[str, Any]) -> dict[str, dict[str, np.ndarray]]:
        if not self._state_names:
            return {}
        pattern = re.compile(rf"(.*?)(?:_fp32_master_\d+)?_({'|'.join(self._state_names)})_\d+")
        owners: dict[str, dict[str, np.ndarray]] = {}
        for key, value in entries.items():
            if parts := pattern.fullmatch(key):
                owners.setdefault(parts[1], {})[parts[2]] = _array_of(value)
        whole = all(len(pieces) == len(self._state_names) for pieces in owners.values())
        if entries and not (owners and whole):
            raise ValueError(
                f"this is not the state of {type(self).__name__}, which has {', '.join(self._state_names)} for each "
                "parameter; or it is only one shard of that"
            )
        return owners

    def _load(self, owners: dict[str, dict[str, np.ndarray]], masters: Any, parameters: list[Any]) -> None:
        def fits(owner: str, parameter: Tensor) -> bool:
            group = self._group_of.get(parameter, {})
            return (owner not in masters or tuple(masters[owner].shape) == parameter.dims) and all(
                array.shape == (dims := self._first_state(name, parameter.dims, group)[0])
                or (dims, array.size) == ((1,), 1)
                for name, array in owners.get(owner, {}).items()
            )

        for owner, parameter in match_owners(list(owners or masters), parameters, fits).items():
            target, *pieces = self._members.get(parameter) or self._start(parameter)
            for name, piece in zip(self._state_names, pieces):
                _overwrite(piece, owners[owner][name])
            if target is not parameter:
                _overwrite(target, masters.get(owner, parameter))


def _split_like(piece: Tensor, parameter: Tensor) -> None:
    """Passes on the marks of a parameter that is split among ranks, by which a checkpoint places it."""
    if getattr(parameter, "is_distributed", False):
        for name in ("is_distributed", "split_axis", "split_place"):
            if hasattr(parameter, name):
                vars(piece)[name] = getattr(parameter, name)


def _overwrite(tensor: Tensor, value: Any) -> None:
    with grad_mode(False):
        ops.write(tensor, Tensor.wrap(_array_of(value).astype(tensor.dtype.numpy).reshape(tensor.dims)))


def _with_gradients(parameters: Iterable[Tensor]) -> list[tuple[Tensor, Tensor]]:
    return [(p, grad) for p in dict.fromkeys(parameters) if p.tracked and (grad := gradient_of(p)) is not None]
