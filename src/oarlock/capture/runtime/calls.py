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

from oarlock import dims, dtypes, ops
from oarlock.capture import trees
from oarlock.capture.runtime import lists, logic, sequences, slots
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.capture.runtime.lists import is_symbolic
from oarlock.capture.source import functions
from oarlock.eager.state import state
from oarlock.eager.tensor import Tensor
from oarlock.graph.callbacks import python_effect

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
        return function.__code__.co_filename.startswith((_STANDARD_LIBRARY, "<frozen"))
    return any(module == name or module.startswith(f"{name}.") for name in ignored_modules)


def convert(function: types.FunctionType) -> types.FunctionType:
    """Raises `NoSourceError` if there is no source."""
    if function.__dict__.get(LEAVE_ALONE):
        return function
    if function is collect or not _is_ignored(function):
        return functions.converted(function, sys.modules[__package__ or ""])
    # A library's decorator stays as it is, but what it wraps is converted.
    inner = function.__dict__.get("__wrapped__")
    if not isinstance(inner, types.FunctionType) or (converted := callee(inner)) is inner:
        return function
    held = [variable.name for variable in slots.variables_of(function) if variable.get() is inner]
    return functions.with_code(function, function.__code__, {name: types.CellType(converted) for name in held})


def callee(function: Any) -> Any:
    conversion = state.conversion
    if conversion is None:
        return function
    if (adapted := conversion.adapt(function)) is not None:
        return adapted
    if isinstance(function, types.FunctionType):
        try:
            return convert(function)
        except functions.NoSourceError:
            return function  # it still works unless it branches on a tensor
    if isinstance(function, types.MethodType):
        if isinstance(function.__self__, Tensor):
            return functools.partial(_TENSOR_METHODS.get(function.__name__, function.__func__), function.__self__)
        return types.MethodType(callee(function.__func__), function.__self__)
    if isinstance(function, functools.partial):
        return functools.partial(callee(function.func), *function.args, **function.keywords)
    if isinstance(function, types.BuiltinFunctionType | type):
        return _builtin(function)
    method = getattr(type(function), "__call__", None)  # noqa: B004
    return types.MethodType(callee(method), function) if isinstance(method, types.FunctionType) else function


def _builtin(function: Any) -> Any:
    owner: Any = getattr(function, "__self__", None)
    if issubclass(type(owner), list | dict | set):
        if function.__name__ in _MUTATORS:
            slots.changing(owner)
        if lists.has_rows(owner) and function.__name__ not in ("append", "extend", "copy", "clear"):
            return functools.partial(lists.pop, owner) if function.__name__ == "pop" else lists.refuse_use
    return _BUILTINS.get(function, function)


def _on_symbols(plain: Callable[..., Any], symbolic: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda *args, **kwargs: (
        symbolic(*args) if len(args) == 1 and is_symbolic(args[0]) else plain(*args, **kwargs)
    )


def _number(thing: Any, dtype: dtypes.DType | None = None) -> Tensor:
    """What stands for a Python number, through which no gradient flows."""
    tensor = ops.detach(lists.as_tensor(thing))
    return ops.copy(ops.cast(ops.reshape(tensor, ()), dtype or tensor.dtype))


def _whole(rounding: Callable[[Tensor], Tensor]) -> Callable[[Any], Any]:
    def convert(thing: Any) -> Any:
        if isinstance(thing, dims.Expr):
            return thing
        return _number(rounding(thing) if thing.dtype.is_float else thing, dtypes.int64)

    return convert


def _real(thing: Any) -> Tensor:
    return _number(thing, dtypes.float64 if getattr(thing, "dtype", None) is dtypes.float64 else dtypes.float32)


def _length(thing: Any) -> Any:
    items = sequences.counted(thing)
    if items is None:
        return len(thing)
    return lists.length(thing) if isinstance(thing, list) else items.length


def _extreme(plain: Callable[..., Any], of_sizes: Callable[..., Any], beats: str) -> Callable[..., Any]:
    def pick(best: Any, other: Any) -> Any:
        if dims.is_dim(best) and dims.is_dim(other):
            return of_sizes(best, other)
        return logic.choose(logic.truth(logic.compare((beats,), other, best)), lambda: other, lambda: best)

    def extreme(*args: Any, **options: Any) -> Any:
        members = list(args) if len(args) != 1 else _list(args[0])
        if lists.has_rows(members):
            return (ops.reduce_max if beats == "gt" else ops.reduce_min)(lists.stacked(members), 0)
        return (
            functools.reduce(pick, members)
            if any(map(is_symbolic, members)) and not options
            else plain(members, **options)
        )

    return extreme


def _quantifier(combine: Callable[..., Any], start: bool) -> Callable[[Any], Any]:
    def quantify(members: Any) -> Any:
        if lists.has_rows(members):
            return (ops.reduce_all if start else ops.reduce_any)(ops.cast(lists.stacked(members), dtypes.bool_))
        result: Any = start
        for member in members:
            result = combine(result, lambda member=member: logic.truth(member))
            if result is (not start):
                break
        return result

    return quantify


def _sum(members: Any, start: Any = 0) -> Any:
    return start + ops.reduce_sum(lists.stacked(members), 0) if lists.has_rows(members) else sum(members, start)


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


def _set_attribute(owner: Any, name: str, value: Any) -> None:
    setattr(slots.setting(owner, name), name, value)


_TENSOR_METHODS: dict[str, Callable[..., Any]] = {"item": _item, "tolist": _to_list, "numpy": _no_array}
_BUILTINS: dict[Any, Callable[..., Any]] = {
    bool: lambda thing=False: logic.truth(thing),
    int: _on_symbols(int, _whole(ops.trunc)),
    float: _on_symbols(float, _real),
    round: _on_symbols(round, _whole(ops.rint)),
    abs: _on_symbols(abs, lambda x: dims.maximum(x, -x) if isinstance(x, dims.Expr) else ops.absolute(x)),
    math.floor: _on_symbols(math.floor, _whole(ops.floor)),
    math.ceil: _on_symbols(math.ceil, _whole(ops.ceil)),
    **{
        getattr(math, name): _on_symbols(getattr(math, name), lambda x, name=name: getattr(ops, name)(_real(x)))  # type: ignore[misc]
        for name in ("sqrt", "exp", "log", "log2", "log10", "sin", "cos", "tanh", "isnan", "isinf", "isfinite")
    },
    isinstance: lambda thing, kinds: isinstance(0 if isinstance(thing, dims.Expr) else thing, kinds),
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
