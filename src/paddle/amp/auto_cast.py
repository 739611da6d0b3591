"""Chooses the type in which each operator runs."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

import paddle
from oarlock import ops
from oarlock.backends.cpu import isa
from oarlock.core import dtypes, flags
from oarlock.core.dtypes import DType
from oarlock.core.primitive import Primitive
from oarlock.core.state import Attrs, Route, routed, state
from oarlock.core.tensor import Tensor
from paddle._arguments import as_dtype
from paddle.base.places import as_place

_NARROW = frozenset({"attention", "grouped_attention", "conv", "conv_transpose", "linear", "matmul"})
_WIDE_NAMES = """acos asin atanh cosh cross_entropy cumprod cumsum erfinv exp expm1 group_norm layer_norm log log10 log2
log_softmax power reduce_mean reduce_prod reduce_sum rsqrt sinh softmax softplus tan tanhshrink"""
_WIDE = frozenset(_WIDE_NAMES.split())
_UNTOUCHED = frozenset({"bitcast", "cast", "copy", "overwrite", "running_statistics", "update_slice"})
_PRIMITIVE_OF = {  # Paddle's names for operators, where they differ
    **dict.fromkeys(("conv2d", "conv3d", "depthwise_conv2d"), ("conv",)),
    **dict.fromkeys(("matmul", "matmul_v2", "mul", "linear_v2"), ("matmul", "linear")),
    **dict.fromkeys(("softmax_with_cross_entropy", "cross_entropy_with_softmax"), ("cross_entropy",)),
    "conv2d_transpose": ("conv_transpose",),
    "flash_attn": ("attention", "grouped_attention"),
    "elementwise_add": ("add",),
    "elementwise_sub": ("subtract",),
    "elementwise_mul": ("multiply",),
    "elementwise_div": ("divide",),
    "batch_norm": ("batch_norm", "batch_norm_inference"),
    "pool2d": ("max_pool", "sum_pool"),
    "mean": ("reduce_mean",),
    "sum": ("reduce_sum",),
    "pow": ("power",),
}


def is_active() -> bool:
    """Whether the current device runs in mixed precision when asked to."""
    return flags.get("amp_on_cpu") or paddle.get_device() != "cpu"


def _casts_to(dtype: DType) -> bool:
    if not is_active() or dtype is not dtypes.bfloat16 or paddle.get_device() != "cpu":
        return is_active()
    return flags.get("emulate_bfloat16") or isa.offers_bfloat16()


@dataclasses.dataclass(frozen=True)
class _Caster:
    """The filter that casts each operator's floating-point inputs."""

    dtype: DType
    narrow: frozenset[str]
    wide: frozenset[str]
    rest: str  # what all other operators do: "promote", "narrow" or "wide"

    def __call__(self, proceed: Route, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        floats = {x.dtype for x in inputs if x.dtype.is_float}
        name = primitive.name
        if (
            primitive.communicates
            or not floats
            or not floats <= {self.dtype, dtypes.float32}
            or name in _UNTOUCHED
            or primitive.restride
        ):
            return proceed(primitive, inputs, attrs)
        choice = "narrow" if name in self.narrow else "wide" if name in self.wide else self.rest
        dtype = self.dtype if choice == "narrow" or (choice == "promote" and floats == {self.dtype}) else dtypes.float32
        if "batch_norm" in name:  # its statistics stay exact
            dtype = dtypes.float32
        with routed(state.recorder):
            inputs = tuple([ops.cast(x, dtype) if x.dtype.is_float else x for x in inputs])
        return proceed(primitive, inputs, attrs)


def _primitives(names: Iterable[str] | None) -> frozenset[str]:
    return frozenset([each for name in names for each in _PRIMITIVE_OF.get(name, (name,))] if names else ())


def _checked(level: str, dtype: Any, levels: tuple[str, ...]) -> tuple[str, DType]:
    if level.upper() not in levels:
        raise ValueError(f"level must be one of {', '.join(levels)}, not {level!r}")
    if (narrow_type := as_dtype(dtype)) not in (dtypes.float16, dtypes.bfloat16):
        raise ValueError(f"dtype must be float16 or bfloat16, not {dtype!r}")
    return level.upper(), narrow_type


@contextlib.contextmanager
def auto_cast(
    enable: bool = True,
    custom_white_list: Iterable[str] | None = None,
    custom_black_list: Iterable[str] | None = None,
    level: str = "O1",
    dtype: str = "float16",
    use_promote: bool = True,
) -> Iterator[None]:
    """Inside the block, products and convolutions run in `dtype`, and what needs range or accuracy in float32.

    Other operators take the widest of their inputs' types. At level OD they run in float32, and at O2 without
    `use_promote` in `dtype`. The custom lists name more operators for `dtype` (white) and for float32 (black).

    Args:
        enable: If false, the block runs as it would outside.
        custom_white_list, custom_black_list: Names of further operators to run narrow, and in float32.
        level: "O0", "OD", "O1" or "O2".
        dtype: "float16" or "bfloat16".

    >>> with paddle.amp.auto_cast(dtype="bfloat16"):
    ...     y = paddle.nn.Linear(3, 2)(paddle.ones([1, 3]))
    >>> y.shape
    paddle.Size([1, 2])
    """
    level, narrow_type = _checked(level, dtype, ("O0", "OD", "O1", "O2"))
    white, black = _primitives(custom_white_list), _primitives(custom_black_list)
    if white & black:
        raise ValueError(f"{', '.join(sorted(white & black))} can't be on both the white and the black list")
    filters = state.filters and tuple([each for each in state.filters if not isinstance(each, _Caster)])
    if enable and level != "O0" and _casts_to(narrow_type):
        rest = "wide" if level == "OD" else "narrow" if level == "O2" and not use_promote else "promote"
        wide = (frozenset() if level == "O2" else _WIDE) - white | black
        filters += (_Caster(narrow_type, _NARROW - black | white, wide, rest),)
    if filters == state.filters:
        yield
    else:
        with routed(state.recorder, filters):
            yield


amp_guard = auto_cast


def autocast(device_type: str | None, dtype: Any = "float16", enabled: bool = True, cache_enabled: bool = True) -> Any:
    """`auto_cast` with PyTorch's arguments."""
    return auto_cast(enabled, dtype=dtype)


def _caster() -> _Caster | None:
    return next((each for each in state.filters if isinstance(each, _Caster)), None)


def amp_state() -> dict[str, Any] | None:
    """The arguments with which `auto_cast` casts as is being done now, or None where nothing is cast."""
    caster = _caster()
    if caster is None:
        return None
    level, lists = "OD" if caster.rest == "wide" else "O2", {"custom_white_list": caster.narrow}
    lists["custom_black_list"] = caster.wide
    return {
        "enable": True,
        "level": level,
        "dtype": caster.dtype.label,
        "use_promote": caster.rest != "narrow",
        **lists,
    }


def is_autocast_enabled(device_type: Any = None) -> bool:
    """Whether operators are being cast."""
    return _caster() is not None


def get_autocast_dtype(device_type: Any = None) -> str:
    """The name of the narrow type in use; float16 where there is none."""
    caster = _caster()
    return "float16" if caster is None else caster.dtype.label


get_autocast_cpu_dtype = get_autocast_gpu_dtype = get_autocast_dtype


def is_float16_supported(device: Any = None) -> bool:
    """Whether mixed precision with float16 is on offer on a device, by default the current one."""
    return bool(flags.get("amp_on_cpu")) or not as_place(device).is_cpu_place()


def is_bfloat16_supported(device: Any = None) -> bool:
    """True: every device computes with bfloat16."""
    return True


def white_list() -> dict[str, dict[str, set[str]]]:
    """The operators that run in the narrow type, by type and level."""
    return {dtype: {level: set(_NARROW) for level in ("OD", "O1", "O2")} for dtype in ("float16", "bfloat16")}


def black_list() -> dict[str, dict[str, set[str]]]:
    """The operators that run in float32, by type and level."""
    return {dtype: {"OD": set(), "O1": set(_WIDE), "O2": set()} for dtype in ("float16", "bfloat16")}


def _listed(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def decorate(
    models: Any,
    optimizers: Any = None,
    level: str = "O1",
    dtype: str = "float16",
    master_weight: bool | None = None,
    save_dtype: str | None = None,
    master_grad: bool = False,
    excluded_layers: Any = None,
) -> Any:
    """At level O2, convert the parameters to `dtype`, but for norms, and let the optimizers keep float32 copies."""
    from paddle.nn.layer.layers import convert_in_place

    level, narrow_type = _checked(level, dtype, ("O1", "O2"))
    if not all(isinstance(model, paddle.nn.Layer) for model in _listed(models)):
        raise TypeError("decorate takes a Layer or a list of them")
    if level == "O2" and _casts_to(narrow_type):
        if master_grad:
            raise NotImplementedError("decorate: master_grad is not supported")
        layers = [layer for model in _listed(models) for layer in model.sublayers(include_self=True)]
        kinds = tuple(each for each in _listed(excluded_layers) if isinstance(each, type))
        roots = [layer for layer in layers if isinstance(layer, kinds) or layer in _listed(excluded_layers)]
        kept = {below for layer in roots for below in layer.sublayers(include_self=True)}
        for layer in layers:
            is_norm = any(word in kind.__name__ for kind in type(layer).__mro__ for word in _NORMS)
            if layer not in kept and layer._cast_to_low_precision and not is_norm:
                for parameter in layer.parameters(include_sublayers=False):
                    if parameter.dtype is dtypes.float32:
                        convert_in_place(parameter, narrow_type)
        for optimizer in _listed(optimizers):
            optimizer._multi_precision = master_weight is not False
        for model in _listed(models) if save_dtype is not None else ():
            model.register_state_dict_hook(lambda found: _converted(found, as_dtype(save_dtype)))
    return models if optimizers is None else (models, optimizers)


_NORMS = ("BatchNorm", "InstanceNorm", "LayerNorm")


def _converted(found: dict[str, Tensor], dtype: DType) -> None:
    for key, tensor in found.items():
        if tensor.dtype.is_float and tensor.dtype is not dtype:
            found[key] = ops.cast(tensor.alias(), dtype)
            found[key].name = tensor.name
