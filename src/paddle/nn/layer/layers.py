"""`Layer`, the base of every network."""

from __future__ import annotations

import functools
import itertools
import re
import warnings
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dtypes import DType
from oarlock.core.state import grad_mode, state
from oarlock.core.tensor import Tensor
from paddle._arguments import as_dtype
from paddle.base.modes import in_pir_mode
from paddle.base.parameters import make_parameter
from paddle.base.places import Place, as_place
from paddle.nn.layer.tree import LayerTree
from paddle.tensor.placing import move_in_place
from paddle.tensor.texts import TextTensor, TextType, text_tensor
from paddle.utils import unique_name

in_declarative_mode = in_pir_mode

_next_hook_id = itertools.count().__next__


@functools.cache
def _snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", name).lower()


class HookRemoveHelper:
    """The handle of a registered hook."""

    def __init__(self, hooks: OrderedDict[int, Any], hook: Any, first: bool = False) -> None:
        self._hooks, self._hook_id = hooks, _next_hook_id()
        hooks[self._hook_id] = hook
        hooks.move_to_end(self._hook_id, last=not first)

    def remove(self) -> None:
        """Stop calling the hook."""
        self._hooks.pop(self._hook_id, None)


class _IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]


class _DTypeMismatchError(AssertionError, ValueError):
    """Paddle asserts here, where callers would catch a ValueError."""


class _Helper:
    """What libraries ask of a layer's `_helper`."""

    def __init__(self, name: str) -> None:
        self.name = name

    def get_default_dtype(self) -> str:
        return paddle.get_default_dtype()


class Layer(LayerTree):
    """A part of a network. A subclass makes its parameters and sublayers in `__init__`, and computes in `forward`.

    Args:
        name_scope: The start of its parameters' generated names.
        dtype: The type of the parameters that it creates.

    >>> class Twice(paddle.nn.Layer):
    ...     def forward(self, x):
    ...         return 2 * x
    >>> Twice()(paddle.ones([1])).tolist()
    [2.0]
    """

    training: bool = True
    _cast_to_low_precision = True

    def __init__(self, name_scope: str | None = None, dtype: Any = "float32") -> None:
        self.training = True
        self._full_name = unique_name.generate(name_scope or _snake_case(type(self).__name__))
        self._helper = _Helper(self._full_name)
        self._dtype = dtype
        self._forward_pre_hooks: OrderedDict[int, Any] = OrderedDict()
        self._forward_post_hooks: OrderedDict[int, Any] = OrderedDict()
        self._state_dict_hooks: OrderedDict[int, Any] = OrderedDict()
        self._hooks_with_kwargs: set[int] = set()
        self._hooks_always_called: set[int] = set()
        LayerTree.__init__(self)

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        """The computation. Call the layer itself, so that its hooks run too."""
        raise NotImplementedError(f"{type(self).__name__} does not define forward")

    def backward(self, *inputs: Any) -> Any:
        raise ValueError("a Layer has no backward of its own; call backward() on a loss, or write a PyLayer")

    def __call__(self, *inputs: Any, **kwargs: Any) -> Any:
        if self._forward_pre_hooks or self._forward_post_hooks:
            return self._call_with_hooks(inputs, kwargs)
        if state.conversion is not None:
            return state.conversion.callee(self.forward)(*inputs, **kwargs)
        return self.forward(*inputs, **kwargs)

    def _call_with_hooks(self, inputs: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        callee = (lambda function: function) if state.conversion is None else state.conversion.callee

        def after(key: int, hook: Callable[..., Any], outputs: Any) -> Any:
            result = callee(hook)(self, inputs, *([kwargs] if key in self._hooks_with_kwargs else []), outputs)
            return outputs if result is None else result

        try:
            for key, hook in list(self._forward_pre_hooks.items()):
                if key in self._hooks_with_kwargs:
                    inputs, kwargs = callee(hook)(self, inputs, kwargs) or (inputs, kwargs)
                elif (result := callee(hook)(self, inputs)) is not None:
                    inputs = result if isinstance(result, tuple) else (result,)
            outputs = callee(self.forward)(*inputs, **kwargs)
        except Exception:
            for key, hook in list(self._forward_post_hooks.items()):
                if key in self._hooks_always_called:
                    after(key, hook, None)
            raise
        for key, hook in list(self._forward_post_hooks.items()):
            outputs = after(key, hook, outputs)
        return outputs

    def register_forward_pre_hook(
        self, hook: Callable[..., Any], *, prepend: bool = False, with_kwargs: bool = False
    ) -> HookRemoveHelper:
        """Call `hook(layer, inputs)` before `forward`. A result other than None replaces the inputs."""
        handle = HookRemoveHelper(self._forward_pre_hooks, hook, prepend)
        if with_kwargs:
            self._hooks_with_kwargs.add(handle._hook_id)
        return handle

    def register_forward_post_hook(
        self, hook: Callable[..., Any], *, prepend: bool = False, with_kwargs: bool = False, always_call: bool = False
    ) -> HookRemoveHelper:
        """Call `hook(layer, inputs, outputs)` after `forward`. A result other than None replaces the outputs."""
        handle = HookRemoveHelper(self._forward_post_hooks, hook, prepend)
        if with_kwargs:
            self._hooks_with_kwargs.add(handle._hook_id)
        if always_call:
            self._hooks_always_called.add(handle._hook_id)
        return handle

    register_forward_hook = register_forward_post_hook

    def full_name(self) -> str:
        """The generated name, such as linear_0, after which the parameters are named."""
        return self._full_name

    def train(self, mode: bool = True) -> Self:
        """Put this layer and all below it in training mode, or out of it."""
        if not isinstance(mode, bool):
            raise ValueError(f"the mode must be True or False, not a {type(mode).__name__}")
        return self._set_training(mode)

    def eval(self) -> Self:
        """Put this layer and all below it in evaluation mode."""
        return self._set_training(False)

    def _set_training(self, mode: bool) -> Self:
        for layer in self.sublayers(include_self=True):
            layer.training = mode
        return self

    def create_parameter(
        self,
        shape: Any,
        attr: Any = None,
        dtype: Any = None,
        is_bias: bool = False,
        default_initializer: Any = None,
        device: Any = None,
    ) -> Any:
        """A parameter named after this layer, or None if `attr` is False. Assign it to an attribute to register it."""
        attr = None if isinstance(attr, str) and not attr else attr
        parameter = make_parameter(self._full_name, shape, attr, dtype, is_bias, default_initializer)
        if device is not None and parameter is not None:
            move_in_place(parameter, device)
        return parameter

    def create_tensor(self, name: str | None = None, persistable: bool | None = None, dtype: Any = None) -> Tensor:
        """An empty tensor named after this layer, to be assigned to later."""
        tensor = Tensor.wrap(np.zeros(0, as_dtype(dtype or self._dtype).numpy))
        tensor.name = f"{self._full_name}.{name}" if name else unique_name.generate(f"{self._full_name}._generated_var")
        tensor.persistable = bool(persistable)
        return tensor

    create_variable = create_tensor

    def clear_gradients(self, set_to_zero: bool = True) -> None:
        """Reset the gradients of the trainable parameters to zeros, or to None."""
        for parameter in self.parameters():
            if parameter.trainable:
                parameter.clear_gradient(set_to_zero)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Reset the gradients of the trainable parameters to None, or to zeros."""
        self.clear_gradients(not set_to_none)

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Let all parameters be trained, or freeze them."""
        for parameter in self.parameters():
            parameter.stop_gradient = not requires_grad
        return self

    def extra_repr(self) -> str:
        """The settings to show in the printed form."""
        return ""

    def __repr__(self) -> str:
        extra = self.extra_repr()
        lines = [f"({name}): {layer!r}" for name, layer in self._sub_layers.items()]
        if not lines and "\n" not in extra:
            return f"{type(self).__name__}({extra})"
        head, lines = ("", [extra, *lines]) if "\n" in extra else (extra, lines)
        body = "\n".join(lines).replace("\n", "\n  ")
        return f"{type(self).__name__}({head}\n  {body}\n)"

    def register_state_dict_hook(self, hook: Callable[..., Any]) -> HookRemoveHelper:
        """Call `hook(state)` on each state dict. A result other than None replaces it."""
        return HookRemoveHelper(self._state_dict_hooks, hook)

    def get_extra_state(self) -> Any:
        raise RuntimeError(f"{type(self).__name__} does not define get_extra_state")

    def _state_dict_impl(
        self,
        destination: Any = None,
        include_sublayers: bool = True,
        structured_name_prefix: str = "",
        include_non_persistable_buffer: bool = False,
        use_hook: bool = True,
        keep_vars: bool = True,
    ) -> Any:
        state = OrderedDict() if destination is None else destination
        left_out = () if include_non_persistable_buffer else self._non_persistable_buffer_names_set
        buffers = [(name, buffer) for name, buffer in self._buffers.items() if name not in left_out]
        for name, tensor in (*self._parameters.items(), *buffers):
            if tensor is not None:
                state[structured_name_prefix + name] = tensor if keep_vars else ops.detach(tensor)
        for name, layer in self._sub_layers.items() if include_sublayers else ():
            if layer is not None:
                prefix = f"{structured_name_prefix}{name}."
                state.update(
                    layer._state_dict_impl(None, True, prefix, include_non_persistable_buffer, use_hook, keep_vars)
                )
        for hook in list(self._state_dict_hooks.values()) if use_hook else ():
            if (result := hook(state)) is not None:
                state = result
        return state

    def state_dict(
        self,
        destination: Any = None,
        include_sublayers: bool = True,
        structured_name_prefix: str = "",
        use_hook: bool = True,
        keep_vars: bool = True,
        *,
        prefix: str = "",
    ) -> Any:
        """The parameters and persistable buffers, not copied, by their dotted names.

        Args:
            destination: A dict to fill, in the place of a new one.
            include_sublayers: If false, only this layer's own.
            structured_name_prefix: It goes before each name.

        >>> list(paddle.nn.Sequential(paddle.nn.Linear(3, 2)).state_dict())
        ['0.weight', '0.bias']
        """
        prefix = prefix or structured_name_prefix
        return self._state_dict_impl(destination, include_sublayers, prefix, False, use_hook, keep_vars)

    def to_static_state_dict(
        self,
        destination: Any = None,
        include_sublayers: bool = True,
        structured_name_prefix: str = "",
        use_hook: bool = True,
        keep_vars: bool = True,
    ) -> Any:
        """Like `state_dict`, with all the buffers."""
        return self._state_dict_impl(destination, include_sublayers, structured_name_prefix, True, use_hook, keep_vars)

    def sharded_state_dict(self, structured_name_prefix: str = "") -> dict[str, Any]:
        """The state as `distributed.save_state_dict` and `load_state_dict` take it: each tensor with its place."""
        own = self.state_dict(include_sublayers=False)
        shards = paddle.distributed.build_sharded_state_dict(own, None, structured_name_prefix)
        for name, layer in self._sub_layers.items():
            if layer is not None:
                shards.update(layer.sharded_state_dict(structured_name_prefix=f"{structured_name_prefix}{name}."))
        return shards

    def full(
        self, aoa_config: Mapping[str, Any] | None = None, *, memory_growth_threshold: int | None = None
    ) -> Iterator[tuple[str, Tensor]]:
        """The state's names and tensors, one at a time, after the rules of `aoa_config`.

        `memory_growth_threshold` has no effect.
        """
        return paddle.distributed.flex_checkpoint.dcp.full_param.full_param(self.sharded_state_dict(), aoa_config)

    def set_state_dict(self, state_dict: Mapping[str, Any], use_structured_name: bool = True) -> tuple[Any, Any]:
        """Copy tensors or arrays in, and return the missing and the unexpected keys.

        An entry that is missing or has another shape is skipped with a warning. One of another type is an error,
        and then nothing has been changed.

        Args:
            state_dict: Values by their dotted names.
            use_structured_name: If false, the keys are the parameters' own names.

        >>> paddle.nn.Linear(3, 2).set_state_dict(paddle.nn.Linear(3, 2).state_dict())
        ([], [])
        """
        missing, matched = [], {}
        for key, target in self._state_dict_impl(use_hook=False).items():
            key = key if use_structured_name else target.name
            if key not in state_dict:
                problem = f"{key} is not found in the provided dict."
            elif (value := _stored_tensor(key, state_dict[key], target.dtype)).dims != target.dims:
                problem = f"{key} receives a shape {list(value.dims)}, but the expected shape is {list(target.dims)}."
            else:
                matched[key] = target, value
                continue
            missing.append(key)
            warnings.warn(f"Skip loading for {key}. {problem}", stacklevel=2)  # libraries filter by these phrases
        with grad_mode(False):
            for target, value in matched.values():
                if isinstance(target, TextTensor):
                    target.content = value.content
                else:
                    ops.write(target, value)
        return missing, [key for key in state_dict if key not in matched]

    set_dict = load_dict = set_state_dict

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> _IncompatibleKeys:
        """Like `set_state_dict`, but with `strict` a key that is missing or unexpected is an error."""
        own = self._state_dict_impl(use_hook=False)
        keys = _IncompatibleKeys([k for k in own if k not in state_dict], [k for k in state_dict if k not in own])
        misfits = [key for key in own if key in state_dict and tuple(state_dict[key].shape) != own[key].dims]
        if misfits or (strict and any(keys)):
            raise RuntimeError(f"the state does not fit {type(self).__name__}: {keys}, other shapes in {misfits}")
        with grad_mode(False):
            for key in own.keys() & state_dict.keys():
                value = (
                    paddle.to_tensor(state_dict[key]) if isinstance(state_dict[key], np.ndarray) else state_dict[key]
                )
                if assign:
                    ops.rebind(own[key], value)
                else:
                    ops.write(own[key], ops.cast(value, own[key].dtype))
        return keys

    def _convert(self, dtype: DType, *, floats_only: bool, skipped: tuple[type, ...] = ()) -> Self:
        for layer in self.sublayers(include_self=True):
            if not isinstance(layer, skipped):
                layer._dtype = dtype.label
                for tensor in (*layer._parameters.values(), *layer._buffers.values()):
                    if tensor is not None and (tensor.dtype.is_float or not floats_only):
                        convert_in_place(tensor, dtype)
        return self

    def to(
        self, device: Any = None, dtype: Any = None, blocking: bool | None = None, non_blocking: bool | None = None
    ) -> Self:
        """Move the parameters and buffers to a device, and convert the floating-point ones, in place."""
        if isinstance(device, Tensor):
            device, dtype = device.place, device.dtype
        elif isinstance(device, DType | np.dtype) or (isinstance(device, str) and device in dtypes.BY_LABEL):
            device, dtype = None, device
        if device is not None:
            place = as_place(device)
            for tensor in (*self.parameters(), *self.buffers()):
                move_in_place(tensor, place)
        return self if dtype is None else self._convert(as_dtype(dtype), floats_only=True)

    def astype(self, dtype: Any = None) -> Self:
        """Convert all parameters and buffers, in place."""
        try:
            dtype = as_dtype(dtype)
        except TypeError as error:
            raise ValueError(f"Layer.astype: {error}") from None
        return self._convert(dtype, floats_only=False)

    def type(self, dst_type: Any) -> Self:
        """Convert all parameters and buffers, in place."""
        return self.astype(dst_type)

    def _to_floats(self, dtype: DType, excluded: Any) -> Self:
        if excluded is None:
            excluded = batch_norm_types() if dtype.is_narrow else ()
        skipped = tuple(excluded) if isinstance(excluded, list | tuple) else (excluded,)
        return self._convert(dtype, floats_only=True, skipped=skipped)

    def float(self, excluded_layers: Any = None) -> Self:
        """Convert to float32, but for layers of the excluded classes."""
        return self._to_floats(dtypes.float32, excluded_layers)

    def float16(self, excluded_layers: Any = None) -> Self:
        """Convert to float16, but for layers of the excluded classes, by default the batch norms."""
        return self._to_floats(dtypes.float16, excluded_layers)

    def bfloat16(self, excluded_layers: Any = None) -> Self:
        """Convert to bfloat16, but for layers of the excluded classes, by default the batch norms."""
        return self._to_floats(dtypes.bfloat16, excluded_layers)

    def half(self) -> Self:
        """Convert every layer to float16."""
        return self._to_floats(dtypes.float16, ())

    def double(self) -> Self:
        """Convert every layer to float64."""
        return self._to_floats(dtypes.float64, ())

    def cpu(self) -> Self:
        """Move to the CPU."""
        return self.to("cpu")

    def cuda(self, device: Any = None) -> Self:
        """Move to a GPU, given by its number or its place, or else to the current one."""
        return self.to(_place_of_kind("gpu", device))

    def xpu(self, device: Any = None) -> Self:
        """Move to an XPU, given by its number or its place, or else to the current one."""
        return self.to(_place_of_kind("xpu", device))


def _place_of_kind(kind: str, device: Any) -> Place:
    place = as_place(f"{kind}:{device}" if isinstance(device, int) else device)
    if place.get_device_type() == kind:
        return place
    if device is None:
        return as_place(kind)
    raise TypeError(f"the device must be the number or the place of a {kind.upper()}, not {device!r}")


def batch_norm_types() -> tuple[type, ...]:
    names = ("BatchNorm", "BatchNorm1D", "BatchNorm2D", "BatchNorm3D", "SyncBatchNorm")
    return tuple(getattr(paddle.nn, name) for name in names)


def convert_in_place(tensor: Tensor, dtype: DType) -> None:
    """Gives a tensor and its gradient another type. It stays the object that optimizers know."""
    if tensor.dtype is not dtype:
        with grad_mode(False):
            ops.rebind(tensor, ops.cast(tensor, dtype))
            if tensor.accumulated is not None:
                tensor.accumulated = ops.cast(tensor.accumulated, dtype)


def _stored_tensor(key: str, value: Any, dtype: DType) -> Tensor:
    if isinstance(dtype, TextType) and not isinstance(value, Tensor):
        value = text_tensor(value)
    elif not isinstance(value, Tensor):
        array = np.asarray(value)
        value = Tensor.wrap(array.view(dtype.numpy) if dtype is dtypes.bfloat16 and array.dtype == np.uint16 else array)
    if value.dtype is not dtype:
        raise _DTypeMismatchError(f"{key} holds {dtype.label}, and the state has {value.dtype.label} for it")
    return value
