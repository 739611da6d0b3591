"""What a call in converted code really calls: a converted function, or a builtin that understands tensors."""

from __future__ import annotations

import functools
import math
import os
import sys
import sysconfig
import types
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.capture import trees
from oarlock.capture.runtime import lists, logic, merging, mutables, sequences, slots
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.capture.runtime.lists import is_symbolic
from oarlock.capture.source import functions
from oarlock.capture.source.templates import RUNTIME
from oarlock.core import dims, dtypes
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ops import numbers
from oarlock.ops.composite import arrays
from oarlock.runtime.callbacks import python_effect

LEAVE_ALONE = "_oarlock_not_to_static"  # an attribute of a function
ignored_modules = {"oarlock", "paddle", "numpy", "PIL", "scipy", "tqdm", "pytest", "_pytest"}
_STANDARD_LIBRARY = os.path.join(sysconfig.get_path("stdlib"), "")
_MUTATORS = {"append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "update", "setdefault"}
_MUTATORS |= {"popitem", "add", "discard", "__setitem__", "__delitem__"}


def collect(items: Any, keep: Any, make: Any) -> list[Any]:
    """A list comprehension. This function is converted as the user's are."""
    made = []
    for item in items:
        if keep is None or keep(item):
            made.append(make(item))
    return made


def generate(items: Any, keep: Any, make: Any) -> Any:
    """A generator expression, which stays lazy unless its length depends on a tensor."""
    if sequences.counted(items) is not None:
        return callee(collect)(items, keep, make)
    return (make(item) for item in items if keep is None or keep(item))


def _is_ignored(function: types.FunctionType) -> bool:
    module = str(function.__globals__.get("__name__"))
    if module.partition(".")[0] in sys.stdlib_module_names:
        return hasattr(sys, "frozen") or function.__code__.co_filename.startswith((_STANDARD_LIBRARY, "<frozen"))
    return any(module == name or module.startswith(f"{name}.") for name in ignored_modules)


def convert(function: types.FunctionType) -> types.FunctionType:
    """Raises `NoSourceError` if there is no source."""
    if function.__dict__.get(LEAVE_ALONE):
        return function
    if function is collect or not _is_ignored(function):
        return functions.converted(function, sys.modules[__package__ or ""])
    # A library's decorator stays as it is, but what it wraps is converted.
    inner = function.__dict__.get("__wrapped__")
    if not isinstance(inner, types.FunctionType) or (converted := _converted_if_possible(inner)) is inner:
        return function
    held = [variable.name for variable in slots.variables_of(function) if variable.get() is inner]
    return functions.with_code(function, function.__code__, {name: types.CellType(converted) for name in held})


def _converted_if_possible(function: types.FunctionType) -> types.FunctionType:
    try:
        return convert(function)
    except functions.NoSourceError:
        return function  # it still works unless it branches on a tensor


def callee(function: Any) -> Any:
    conversion = state.conversion
    if conversion is None:
        return function
    if function is hasattr:
        return functools.partial(_has_attribute, conversion.adapt(function) or function)
    if (adapted := conversion.adapt(function)) is not None:
        return mutables.watched(function, adapted)
    if isinstance(function, types.FunctionType):
        converted = _converted_if_possible(function)
        return converted if RUNTIME in converted.__code__.co_freevars else mutables.watched(converted)
    if isinstance(function, types.MethodType):
        if isinstance(function.__self__, Tensor):
            return functools.partial(_TENSOR_METHODS.get(function.__name__, function.__func__), function.__self__)
        return types.MethodType(callee(function.__func__), function.__self__)
    if isinstance(function, functools.partial):
        return functools.partial(callee(function.func), *function.args, **function.keywords)
    if isinstance(function, types.BuiltinFunctionType | type):
        return _builtin(function)
    method = getattr(type(function), "__call__", None)  # noqa: B004
    return (
        types.MethodType(callee(method), function)
        if isinstance(method, types.FunctionType)
        else mutables.watched(function)
    )


def _builtin(function: Any) -> Any:
    owner: Any = getattr(function, "__self__", None)
    if issubclass(type(owner), list | dict | set):
        if function.__name__ in ("keys", "values", "items", "count", "index"):
            merging.with_known_members(owner)
        if function.__name__ in _MUTATORS:
            slots.changing(owner)
        if arrays.has_rows(owner) and function.__name__ not in ("append", "extend", "copy", "clear"):
            return functools.partial(lists.pop, owner) if function.__name__ == "pop" else lists.refuse_use
    return _BUILTINS.get(function) or mutables.watched(function)


def _on_symbols(plain: Callable[..., Any], symbolic: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda *args, **kwargs: (
        symbolic(*args) if len(args) == 1 and is_symbolic(args[0]) else plain(*args, **kwargs)
    )


def _element(thing: Any) -> Tensor:
    """The one element of a tensor in Python's precision, through which no gradient flows."""
    return ops.reshape(ops.detach(numbers.exact(thing)), ())


def _number(thing: Any) -> Tensor:
    return numbers.number(_element(thing), numbers.any_wide(thing))


def _whole(rounding: Callable[[Tensor], Tensor]) -> Callable[[Any], Any]:
    def convert(thing: Any) -> Any:
        if isinstance(thing, dims.Expr):
            return thing
        x = _element(thing)
        return numbers.number(ops.cast(rounding(x) if x.dtype.is_float else x, dtypes.int64))

    return convert


def _real(function: Callable[[Tensor], Tensor]) -> Callable[[Any], Tensor]:
    return lambda thing: numbers.number(function(ops.cast(_element(thing), dtypes.float64)), numbers.any_wide(thing))


def _absolute(x: Any) -> Any:
    if isinstance(x, numbers.Number):
        return numbers.number(ops.absolute(numbers.exact(x)), numbers.any_wide(x))
    return dims.maximum(x, -x) if isinstance(x, dims.Expr) else ops.absolute(x)


def _is_instance(thing: Any, kinds: Any) -> bool:
    if isinstance(thing, numbers.Number):
        thing = {"b": False, "f": 0.0}.get(thing.dtype.kind, 0)
    return isinstance(0 if isinstance(thing, dims.Expr) else thing, kinds)


def _length(thing: Any) -> Any:
    items = sequences.counted(thing)
    if items is None:
        return len(thing)
    return arrays.length(thing) if isinstance(thing, list) else items.length


def _extreme(plain: Callable[..., Any], of_sizes: Callable[..., Any], beats: str) -> Callable[..., Any]:
    def pick(best: Any, other: Any) -> Any:
        if dims.is_dim(best) and dims.is_dim(other):
            return of_sizes(best, other)
        return logic.choose(logic.truth(logic.compare((beats,), other, best)), lambda: other, lambda: best)

    def extreme(*args: Any, **options: Any) -> Any:
        members = list(args) if len(args) != 1 else _list(args[0])
        if arrays.has_rows(members):
            return arrays.reduced(members, ops.reduce_max if beats == "gt" else ops.reduce_min)
        return (
            functools.reduce(pick, members)
            if any(map(is_symbolic, members)) and not options
            else plain(members, **options)
        )

    return extreme


def _quantifier(combine: Callable[..., Any], start: bool) -> Callable[[Any], Any]:
    def quantify(members: Any) -> Any:
        if arrays.has_rows(members):
            return (ops.reduce_all if start else ops.reduce_any)(ops.cast(arrays.stacked(members), dtypes.bool_))
        result: Any = start
        for member in members:
            result = combine(result, lambda member=member: logic.truth(member))
            if result is (not start):
                break
        return result

    return quantify


def _sum(members: Any, start: Any = 0) -> Any:
    return start + arrays.reduced(members, ops.reduce_sum) if arrays.has_rows(members) else sum(members, start)


def _range(*bounds: Any) -> Any:
    return sequences.counting(*bounds) if any(map(is_symbolic, bounds)) else range(*bounds)


def _list(*source: Any) -> Any:
    items = sequences.counted(*source) if source and not isinstance(source[0], list) else None
    return list(*source) if items is None else callee(collect)(items, None, lambda item: item)


def _print(*values: Any, **options: Any) -> None:
    """Prints each time that the graph runs."""
    tensors: list[Tensor] = []
    sizes = set()

    def placed(leaf: Any) -> Any:
        if not is_symbolic(leaf):
            return leaf
        if isinstance(leaf, dims.Expr):
            sizes.add(len(tensors))
        tensors.append(lists.as_tensor(leaf))
        return trees.Place(len(tensors) - 1)

    def show(*given: Tensor) -> None:
        print(
            *trees.filled_in(shown, [x.array().item() if at in sizes else x for at, x in enumerate(given)]), **options
        )

    shown = trees.mapped(placed, values)
    python_effect(*tensors, function=show)


def _item(tensor: Tensor, *position: Any) -> Tensor:
    return _number(ops.reshape(tensor, (-1,))[position[0]] if len(position) == 1 else tensor[position])


def _to_list(tensor: Tensor) -> Any:
    return [_to_list(row) for row in tensor] if tensor.ndim else _number(tensor)


def _no_array(tensor: Tensor) -> Any:
    if tensor.buffer is None:
        raise ConversionError("numpy() needs data, and a graph has none; use Paddle's own functions on the tensor")
    return tensor.numpy()


def _has_attribute(has: Callable[[Any, str], bool], owner: Any, name: str) -> bool:
    merging.with_known_members([getattr(owner, "__dict__", {}).get(name)])
    return has(owner, name)


def _set_attribute(owner: Any, name: str, value: Any) -> None:
    setattr(slots.setting(owner, name), name, value)


_TENSOR_METHODS: dict[str, Callable[..., Any]] = {"item": _item, "tolist": _to_list, "numpy": _no_array}
_BUILTINS: dict[Any, Callable[..., Any]] = {
    bool: lambda thing=False: logic.truth(thing),
    int: _on_symbols(int, _whole(ops.trunc)),
    float: _on_symbols(float, _real(ops.copy)),
    round: _on_symbols(round, _whole(ops.rint)),
    abs: _on_symbols(abs, _absolute),
    math.fabs: _on_symbols(math.fabs, _real(ops.absolute)),
    math.trunc: _on_symbols(math.trunc, _whole(ops.trunc)),
    math.floor: _on_symbols(math.floor, _whole(ops.floor)),
    math.ceil: _on_symbols(math.ceil, _whole(ops.ceil)),
    **{
        getattr(math, name): _on_symbols(getattr(math, name), _real(getattr(ops, name)))
        for name in ("sqrt", "exp", "log", "log2", "log10", "sin", "cos", "tanh", "isnan", "isinf", "isfinite")
    },
    isinstance: _is_instance,
    getattr: lambda owner, name, *default: getattr(slots.reading(owner, name), name, *default),
    setattr: _set_attribute,
    len: _length,
    max: _extreme(max, dims.maximum, "gt"),
    min: _extreme(min, dims.minimum, "lt"),
    any: _quantifier(logic.either, False),
    all: _quantifier(logic.both, True),
    sum: _sum,
    range: _range,
    zip: sequences.zipped,
    enumerate: sequences.enumerated,
    reversed: sequences.backwards,
    list: _list,
    print: _print,
}
