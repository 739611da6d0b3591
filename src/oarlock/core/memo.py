"""Skips a function's checks and shape arithmetic when it is called again with the same spec and arguments."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

from oarlock.core.dtypes import DType
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs, KeptAttrs, routed, state
from oarlock.core.tensor import Tensor, promise

Function = TypeVar("Function", bound=Callable[..., Any])
Step = tuple[Primitive, KeptAttrs, int]  # the last is how many times the call takes the result before it

_MAX_CALLS = 4096  # that one function remembers; a loop over pairs of fields takes thousands of different slices
_ATOMS = frozenset({int, float, bool, str, type(None), type(...), type, DType})
_LISTS = (list, tuple)
_FILTERED = functools.partial  # the type of a route through filters
_NO_TENSOR: Any = object()


class _Chain:
    """A recorder that takes only a chain of calls, each on the result of the one before."""

    def __init__(self, spec: Spec) -> None:
        self.steps: list[Step] = []
        self.last = promise(self, None, spec)

    def apply(self, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Tensor:
        spec = primitive.output_specs([x.spec for x in inputs], attrs)
        if spec.__class__ is not Spec or not _is_plain(spec) or any(x is not self.last for x in inputs):
            self.refuse()
        self.steps.append((primitive, KeptAttrs(attrs), len(inputs)))
        self.last = promise(self, None, spec)
        return self.last

    def refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("the function is no chain of calls")

    constant = write = flush = refuse


def _is_plain(spec: Spec) -> bool:
    return _ATOMS.issuperset(map(type, spec[0]))


def _learner(function: Callable[..., Any], takes_list: bool) -> Callable[..., tuple[Step, ...] | None]:
    @functools.lru_cache(_MAX_CALLS, typed=True)
    def steps_for(spec: Spec, /, *atoms: Any, **keywords: Any) -> tuple[Step, ...] | None:
        if not _is_plain(spec) or not _ATOMS.issuperset(map(type, (*atoms, *keywords.values()))):
            raise TypeError("only Python's own values are kept as keys")
        chain, args = _Chain(spec), atoms
        if takes_list:  # the first atom is the list's keyword, or None
            name, *listed = atoms
            args, keywords = ((listed,), keywords) if name is None else ((), {name: listed})
        try:
            with routed(chain):
                result = function(chain.last, *args, **keywords)
        except Exception:  # if the call is at fault, it will say so when it runs by itself
            return None
        return tuple(chain.steps) if result is chain.last else None

    return steps_for


def memoized(function: Function) -> Function:
    """For a function whose primitive calls follow from the spec of its first argument and from the other arguments.

    It must read no setting, and take a list and a tuple alike. Calls that are no chain of primitives on that one
    tensor, or whose other arguments are more than plain values or one list of them, run as they are.
    """
    for_atoms, for_list = _learner(function, False), _learner(function, True)

    @functools.wraps(function)
    def call(x: Any = _NO_TENSOR, /, *args: Any, **kwargs: Any) -> Any:
        route, steps = state.route, None
        # A subclass may have other operators, and a filter may change a result's type.
        if type(x) is Tensor and type(route) is not _FILTERED:
            try:
                if not kwargs:
                    if len(args) == 1 and isinstance(args[0], _LISTS):
                        steps = for_list(x.spec, None, *args[0])
                    else:
                        steps = for_atoms(x.spec, *args)
                elif not args and len(kwargs) == 1:
                    ((name, value),) = kwargs.items()
                    is_list = isinstance(value, _LISTS)
                    steps = for_list(x.spec, name, *value) if is_list else for_atoms(x.spec, **kwargs)
                elif len(args) == 1 and isinstance(args[0], _LISTS):
                    steps = for_list(x.spec, None, *args[0], **kwargs)
                else:
                    steps = for_atoms(x.spec, *args, **kwargs)
            except TypeError:
                pass
        if steps is None:
            return function(*args, **kwargs) if x is _NO_TENSOR else function(x, *args, **kwargs)
        for primitive, attrs, count in steps:
            inputs = (x,) if count == 1 else (x,) * count
            x = primitive.run(inputs, attrs) if route is None else route(primitive, inputs, attrs)
        return x

    return cast(Function, call)
