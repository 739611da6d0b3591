"""Static mode: the default programs, the guards that change where and how calls are recorded, and variables."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import paddle
from oarlock import ops
from oarlock.core.state import routed, state
from oarlock.core.tensor import Tensor
from oarlock.ops.writing import record_write
from paddle._arguments import as_dtype, refuse_given
from paddle.base import parameters
from paddle.base.modes import mode
from paddle.base.param_attr import ParamAttr
from paddle.base.var_types import VarDesc
from paddle.static.input_spec import InputSpec
from paddle.static.program import Block, Program, default_main_program, default_programs, default_startup_program
from paddle.static.scope import Scope, global_scope
from paddle.utils import unique_name


def _switch(static: bool) -> None:
    mode.static = static
    state.reroute(default_main_program().builder if static else None, state.filters)
    parameters.creation_hooks[:] = [_created] * static


def enable_static() -> None:
    """From here on, this thread's calls build the default main program and compute nothing."""
    _switch(True)


def disable_static(place: Any = None) -> None:
    """From here on, calls compute at once."""
    if place is not None:
        paddle.set_device(place)
    _switch(False)


@contextlib.contextmanager
def program_guard(main_program: Program, startup_program: Program | None = None) -> Iterator[None]:
    """Makes these the default programs inside the block."""
    for program in (main_program, startup_program or main_program):
        if not isinstance(program, Program):
            raise TypeError(f"program_guard takes Programs, not a {type(program).__name__}")
    before = dict(default_programs)
    default_programs.update(main=main_program, startup=startup_program or before["startup"])
    _switch(mode.static)
    try:
        yield
    finally:
        default_programs.update(before)
        _switch(mode.static)


@contextlib.contextmanager
def recorded_with(**changes: Any) -> Iterator[None]:
    builder = default_main_program().builder
    before, builder.context = builder.context, builder.context._replace(**changes)
    try:
        yield
    finally:
        builder.context = before


@contextlib.contextmanager
def name_scope(prefix: str | None = None) -> Iterator[None]:
    """Labels the steps that are recorded inside the block."""
    if mode.static and not prefix:
        raise AssertionError("name_scope needs a prefix")
    with recorded_with(scopes=(*default_main_program().builder.context.scopes, prefix)):
        yield


@contextlib.contextmanager
def device_guard(device: str | None = None) -> Iterator[None]:
    """Names the device, or the stage of a pipeline, for the steps that are recorded inside the block."""
    if device and not re.fullmatch(r"(cpu|gpu|xpu|npu|ipu)(:(\d+|all))?", device):
        known = {name.partition(":")[0] for name in paddle.device.get_all_custom_device_type() or ()}
        if device.partition(":")[0] not in known:
            raise ValueError(f"device_guard: {device!r} is not a device such as 'cpu' or 'gpu:0'")
    with recorded_with(device=device or None):
        yield


def require_static(function: str) -> Program:
    if not mode.static:
        raise AssertionError(f"{function} works in static mode alone; call paddle.enable_static() first")
    return default_main_program()


def data(name: str, shape: Sequence[int | None], dtype: Any = None, lod_level: int = 0) -> Tensor:
    """An input of the program, which `Executor.run` is fed under this name. A size of None or -1 may vary."""
    if not isinstance(name, str):
        raise TypeError(f"static.data: the name must be a string, not {name!r}")
    spec = InputSpec(shape, dtype or paddle.get_default_dtype()).symbolic()
    variable = require_static("static.data").add_feed(name, spec)
    variable.lod_level = lod_level
    return variable


def create_global_var(
    shape: Sequence[int],
    value: float,
    dtype: Any,
    persistable: bool = False,
    force_cpu: bool = False,
    name: str | None = None,
) -> Tensor:
    """A variable that starts at `value`, and keeps what a run writes to it.

    Only a `persistable` one lives in the scope, is set by the startup program, and is saved.
    """
    variable = Tensor.wrap(np.full(tuple(shape), value, as_dtype(dtype).numpy))
    variable.name, variable.persistable = name or unique_name.generate("_generated_var"), bool(persistable)
    if not name:
        variable.former_name = unique_name.generate("global_var")  # in older checkpoints
    if mode.static:
        default_main_program().adopt(variable)
    return variable


class WeightNormParamAttr(ParamAttr):
    """A weight that is a direction times a length, with one length along axis `dim`, or one in all for None."""

    def __init__(
        self,
        dim: int | None = None,
        name: str | None = None,
        initializer: Any = None,
        learning_rate: float = 1.0,
        regularizer: Any = None,
        trainable: bool = True,
        do_model_average: bool = False,
        need_clip: bool = True,
    ) -> None:
        super().__init__(name, initializer, learning_rate, regularizer, trainable, do_model_average, need_clip)
        self.dim = dim


def _normalised(direction: Any, dim: int | None) -> Tensor:
    axes = tuple([axis for axis in range(direction.ndim) if dim is None or axis != dim % direction.ndim])
    first = np.sqrt(np.square(direction.array()).sum(axes, keepdims=True))
    length = parameters.EagerParamBase(Tensor.wrap(first), **direction._settings() | {"name": f"{direction.name}_g"})
    direction.name, direction._initializer = f"{direction.name}_v", None
    return direction * (length / ops.sqrt(ops.reduce_sum(direction * direction, axes, True)))


def _created(parameter: Any, attr: ParamAttr) -> Any:
    """A parameter that is given the name of an earlier one is that one."""
    program = default_main_program()
    if isinstance(attr, WeightNormParamAttr):
        return _normalised(parameter, attr.dim)
    program.adopt(default_startup_program().initial.get(parameter.name, parameter))
    if program.state[parameter.name].spec != parameter.spec:
        raise ValueError(f"there is a parameter named {parameter.name!r} already, of another shape or type")
    return program.state[parameter.name]


def _get_value(variable: Tensor, scope: Scope | None = None) -> Any:
    """The value that a scope holds for this variable."""
    return (scope or global_scope()).initialised(variable.name)


def _set_value(variable: Tensor, value: Any, scope: Scope | None = None, **options: Any) -> Any:
    """Replaces the elements. In static mode a persistable variable has them in a scope, once that is started."""
    held = (
        (scope or global_scope()).find_var(variable.name) if variable.persistable and (mode.static or scope) else None
    )
    with paddle.base.dygraph.guard() if variable.buffer is not None and mode.static else contextlib.nullcontext():
        return _set_own_value(variable if held is None else held.get_tensor().tensor, value, **options)


_set_own_value = Tensor.set_value  # type: ignore[attr-defined]
Tensor.get_value, Tensor.set_value = _get_value, _set_value  # type: ignore[attr-defined]


class _VariableType(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tensor)

    def __call__(
        cls,
        block: Block,
        type: Any = VarDesc.VarType.DENSE_TENSOR,
        name: str | None = None,
        shape: Sequence[int | None] | None = None,
        dtype: Any = None,
        lod_level: int | None = None,
        capacity: int | None = None,
        persistable: bool | None = None,
        error_clip: Any = None,
        stop_gradient: bool = False,
        is_data: bool = False,
        need_check_feed: bool = False,
        belong_to_optimizer: bool = False,
        **kwargs: Any,
    ) -> Tensor:
        given = {"capacity": capacity is not None, "error_clip": error_clip is not None, **dict.fromkeys(kwargs, True)}
        refuse_given("Variable", type=type != VarDesc.VarType.DENSE_TENSOR, **given)
        program, name = block.program, name or unique_name.generate("_generated_var")
        known = program.find(name)
        if shape is None:
            if known is None:
                raise ValueError(f"the new variable {name!r} needs a shape")
            shape = known.shape
        element = as_dtype(dtype or getattr(known, "dtype", "float32"))
        spec = InputSpec(shape, element)
        if known is not None:
            if (known.shape, known.dtype) != (list(spec.shape), spec.dtype):
                raise ValueError(f"the program has a {known.spec} variable named {name!r} already")
            return known
        if persistable:
            variable = Tensor.wrap(np.zeros(spec.shape, element.numpy))
            variable.name, variable.persistable, variable.stop_gradient = name, True, stop_gradient
            variable.is_loaded, variable.made_by_optimizer = True, belong_to_optimizer  # no startup program sets it
            program.adopt(variable)
        else:
            variable = program.add_feed(name, spec.symbolic(), not stop_gradient and element.is_inexact)
            if variable.tracked:  # a leaf could not be written
                with routed(program.builder):
                    record_write(variable, ops.copy(variable))
        variable.is_data, variable.lod_level = is_data, lod_level or 0
        return variable


class Variable(metaclass=_VariableType):
    """A tensor of a program. Calling this declares one that is fed or written, or if `persistable`, lives in the scope.

    What is fed is always checked, whatever `need_check_feed` says.
    """


def setitem(x: Tensor, index: Any, value: Any) -> Tensor:
    """Carries out `x[index] = value`, and returns `x`."""
    x[index] = value
    return x
