"""What all tensor functions have in common: aliases, `name` and `out`, methods, and in-place forms."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import tape
from oarlock.core.dims import Expr
from oarlock.core.memo import memoized
from oarlock.core.spec import same_dims
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from paddle._arguments import ArgumentError, checked_tensor, deliver_all

Function = Callable[..., Any]

FUNCTIONS: dict[str, Function] = {}  # what `paddle.tensor` exports
METHODS: dict[str, Function] = {}  # those that `method` has installed

# PyTorch's keywords, which Paddle takes too, and the parameters that each may stand for.
_ALIASES = {
    "input": ("x", "arr", "values"),
    "tensor": ("y", "x"),
    "tensors": ("x", "inputs", "input"),
    "A": ("x",),
    "B": ("y",),
    "other": ("y",),
    "exponent": ("y",),
    "mat2": ("y",),
    "vec2": ("y",),
    "dim": ("axis", "axes"),
    "axis": ("dim",),
    "dims": ("axis", "perm", "repeat_times", "axes"),
    "start_dim": ("start_axis",),
    "end_dim": ("stop_axis",),
    "dim1": ("axis1",),
    "dim2": ("axis2",),
    "size": ("shape",),
    "sizes": ("shape",),
    "index": ("indices",),
    "src": ("values", "updates"),
    "source": ("value",),
    "ord": ("p",),
    "end": ("stop",),
    "steps": ("num",),
    "boundaries": ("sorted_sequence",),
    "dimension": ("axis",),
    "obj": ("x",),
    "elements": ("x",),
    "test_elements": ("test_x",),
    "n": ("num_rows",),
    "m": ("num_columns",),
    "from": ("min",),
    "to": ("max",),
    **dict.fromkeys(("indices", "sections", "indices_or_sections"), ("num_or_indices",)),
}
_Parameter = inspect.Parameter


def _is_size(thing: Any) -> bool:
    return isinstance(thing, int | Expr | np.integer) or (isinstance(thing, Tensor) and thing.ndim == 0)


class _Signature:
    """What `inspect` finds behind a public function. It is worked out when asked for, which keeps the import quick."""

    def __init__(self, function: Function, name: bool, out: bool, dropped: str = "", spread: str = "") -> None:
        self.function, self.name, self.out, self.dropped, self.spread = function, name, out, dropped, spread
        self.__wrapped__ = function  # where `inspect.getsource` goes on to

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    @property
    def __signature__(self) -> inspect.Signature:
        signature = inspect.signature(self.function)
        found = {key: parameter for key, parameter in signature.parameters.items() if key != self.dropped}
        variadic = any(parameter.kind is _Parameter.VAR_POSITIONAL for parameter in found.values())
        if self.name:
            kind = _Parameter.KEYWORD_ONLY if variadic else _Parameter.POSITIONAL_OR_KEYWORD
            found.setdefault("name", _Parameter("name", kind, default=None))
        if self.out:
            found.setdefault("out", _Parameter("out", _Parameter.KEYWORD_ONLY, default=None))
        return signature.replace(parameters=sorted(found.values(), key=lambda parameter: parameter.kind))


def wrapped(
    function: Function,
    *,
    out: bool = False,
    spread: str = "",
    torch_keywords: bool = True,
    torch_defaults: dict[str, Any] | None = None,
) -> Function:
    """Adds the trailing `name`, which means nothing here, and the keyword aliases; checks what must be a `Tensor`.

    With `out` there is such a keyword too. The sizes of the parameter `spread` may come as separate arguments.
    `torch_defaults` replace the function's own defaults in a call that uses an alias.
    """
    code, title = function.__code__, function.__name__
    count = code.co_argcount
    positional, names = code.co_varnames[:count], code.co_varnames[: count + code.co_kwonlyargcount]
    tensors = [(at, name) for at, name in enumerate(positional) if function.__annotations__.get(name) == "Tensor"]
    takes_name = "name" not in names
    name_at = count + 1 if takes_name and not code.co_flags & inspect.CO_VARARGS else -1
    spread_at = positional.index(spread) if spread else 1 << 30
    plain = frozenset(names).difference([name for _, name in tensors], ["out"] * out)  # keywords with no more to do

    def with_keywords(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if takes_name:  # a Program finds it in the caller's dict
            kwargs = {key: value for key, value in kwargs.items() if key != "name"}
        target = kwargs.pop("out", None) if out else None
        for alias in [key for key in kwargs if key not in names] if torch_keywords else ():
            meant = next((name for name in _ALIASES.get(alias, ()) if name in names), alias)
            if meant != alias and meant in kwargs:
                raise ArgumentError(f"{title} got both {meant} and its alias {alias}")
            kwargs[meant] = kwargs.pop(alias)
            if torch_defaults:
                kwargs = {k: v for k, v in torch_defaults.items() if k not in positional[: len(args)]} | kwargs
        for _, name in tensors:
            if name in kwargs:
                checked_tensor(title, kwargs[name], name)
        return deliver_all(function(*args, **kwargs), target)

    def call(*args: Any, **kwargs: Any) -> Any:
        given = len(args)
        if given > spread_at + 1 and all(map(_is_size, args[spread_at:])):
            args = (*args[:spread_at], list(args[spread_at:]))
        elif given == name_at:
            args = args[:-1]
        for at, name in tensors:
            if at < given and not isinstance(args[at], Tensor):
                checked_tensor(title, args[at], name)
        if not kwargs:
            return function(*args)
        return function(*args, **kwargs) if plain.issuperset(kwargs) else with_keywords(args, kwargs)

    functools.update_wrapper(call, function)
    call.__wrapped__ = _Signature(function, takes_name, out, spread=spread)  # type: ignore[attr-defined]
    return call


def publish(function: Function, *names: str, method: bool = True) -> Function:
    """Exports a function under each name, and makes it a method."""
    for name in names:
        FUNCTIONS[name] = function
        if method:
            setattr(Tensor, name, function)
    return function


def api(*synonyms: str, method: bool = True, memo: bool = False, **options: Any) -> Callable[[Function], Function]:
    """Publishes what `wrapped` makes of a function, under its own name and its synonyms. `memo` has it `memoized`."""

    def decorate(function: Function) -> Function:
        call = wrapped(function, **options)
        return publish(memoized(call) if memo else call, function.__name__, *synonyms, method=method)

    return decorate


def named(name: str, doc: str, function: Function) -> Function:
    """Gives a name to a function that a family constructor made."""
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return function


def method(function: Any) -> Any:
    """Installs a function on `Tensor`."""
    METHODS[function.__name__] = function
    setattr(Tensor, function.__name__, function)
    return function


def become(x: Tensor, result: Tensor) -> Tensor:
    """Makes `x` stand for a result of another shape or type. Its old memory is left as it was."""
    if x.tracked and state.grad_enabled and tape.is_leaf(x):
        raise ValueError("a leaf tensor that needs a gradient cannot be changed in place; do it under no_grad")
    ops.rebind(x, result)
    if not x.dtype.is_inexact:
        x.tracked, x.edge = False, None
    return x


def in_place(function: Function, name: str, *, views: bool = False, writes: bool = False, target: int = 0) -> Function:
    """The form of `function` that leaves its result in an argument.

    With `views`, only the shape changes. A function that `writes` may change the argument itself, and return it.
    """

    def call(*args: Any, **kwargs: Any) -> Tensor:
        if len(args) <= target:
            args = (*args, *[kwargs.pop(key) for key in ("condition", "x", "input") if key in kwargs])
        x = checked_tensor(name, args[target] if len(args) > target else None)
        if views:
            return become(x, function(*args, **kwargs))
        if (old := ops.before_update(x)) is not x:
            args = tuple([old if each is x else each for each in args])
            kwargs = {key: old if each is x else each for key, each in kwargs.items()}
        result = function(*args, **kwargs) if writes else ops.computed_into(x, lambda: function(*args, **kwargs))
        if result.dims != x.dims and not same_dims(result.dims, x.dims):
            raise ValueError(f"{name}: a result of shape {list(result.dims)} does not fit the {x.spec} tensor")
        if result.dtype is not x.dtype:
            return become(x, result)
        if state.conversion is not None:
            state.conversion.check_update(x)
        if result is not x or state.recorder is not None:
            ops.write(x, result)
        return x

    call.__wrapped__ = _Signature(function, False, False, "" if "shift" in name else "out")  # type: ignore[attr-defined]
    return named(name, f"The in-place form of `{name[:-1]}`.", call)
