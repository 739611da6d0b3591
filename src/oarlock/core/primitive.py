"""Primitives: the operators that everything else is made of, and how an eager call of one runs."""

from __future__ import annotations

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from oarlock.core import aliases, devices, tape, views
from oarlock.core.caches import BoundedCache
from oarlock.core.dims import Dims, all_known
from oarlock.core.dtypes import DType
from oarlock.core.quiet import quiet
from oarlock.core.spec import MAX_RANK, Spec
from oarlock.core.state import Attrs, KeptAttrs, state
from oarlock.core.tensor import Tensor, new_tensor

PRIMITIVES: dict[str, Primitive] = {}


class _Prepared:
    """What eager calls have in common when their primitive, attributes, specs, strides and needs agree."""

    __slots__ = ("call", "launch", "specs", "view_strides")

    def __init__(self, launch: Callable[..., Any], specs: Any, call: tape.Call | None) -> None:
        self.launch, self.specs, self.call = launch, specs, call
        self.view_strides: dict[Dims | None, Dims] = {}  # of a view that shares memory, by those of its parent


_launchers: BoundedCache[tuple[Any, ...], _Prepared] = BoundedCache(8192)
_ufuncs: BoundedCache[tuple[Any, ...], tuple[Callable[..., Any], Spec, tape.Call | None]] = BoundedCache(2048)
_allocate, _find_launcher, _find_ufunc = object.__new__, _launchers.get, _ufuncs.get


class Primitive:
    """An operator with all its rules. Inputs are tensors; attributes are hashable keywords, and may hold `Dim`s.

    `infer(*specs, **attrs)` gives the output's `Spec`, or a tuple of them, and refuses bad input. Its parameters name
    the inputs. Trailing inputs may default to None, or be variadic. A size that depends on data is `dims.unknown()`.

    `reference(*arrays, **attrs)` is the result in NumPy, and `decompose(*tensors, **attrs)` the same in simpler
    primitives. One of the two is enough. float16 and bfloat16 reach the reference as float32.

    `vjp` is one rule that returns a gradient for each input, or a tuple with a rule (or None) for each. A rule's
    parameters say what the tape saves for it: `grad` (of the first output) or `grads`, an input's or an output's name,
    `<input>_spec` for a spec alone, `needs` for the inputs that want a gradient, and attributes. A gradient may be
    left broadcast, or in another dtype. Without a `vjp` the decomposition is differentiated.
    """

    __slots__ = ("__dict__", "__weakref__", "is_pure", "is_ufunc")  # each call reads these, and slots are quicker

    infer: Callable[..., Any]
    reference: Callable[..., Any] | None = None
    decompose: Callable[..., Any] | None = None
    vjp: Any = None
    on_stacks: Callable[..., Any] | None = None  # a runner calls it in place of `decompose`: see `ops.stacks`

    outputs: tuple[str, ...] = ("out",)  # their names, for gradient rules
    auxiliary = False  # only the first output carries a gradient
    differentiable = True
    first_order = False  # the vjp can't be differentiated again, so higher orders use the decomposition
    elementwise = False  # each output element comes from the inputs' elements at that place, after broadcasting
    exact_types = False  # the reference gets narrow floats as they are
    stateful = False  # has an effect, or a new result on each call: never merged, folded or dropped
    communicates = False  # a stateful step with other ranks, which stays inside graphs, in its order among such steps
    never_saved = False  # a backward graph calls it again, in the place of keeping its result
    foldable = True  # a call on constants may be replaced by its result
    checks_values = False  # may raise because of the data, so a lazy trace runs it at once where it can
    interpreted = False  # `decompose` reads data, so it runs in Python between compiled graphs, on the ordinary tape
    reduces = False  # combines its input's elements along the attribute `axes`
    cheap = False  # costs about one pass over its output, though it is not elementwise, so it may be recomputed
    keeps_values = False  # the output has its one input's numbers, as far as its type can hold them
    on_sizes = False  # the reference also works on arrays of `Dim`s, so that a builder can follow shape arithmetic
    indexes = False  # the last input holds indices

    # A view shares its input's memory. `restride(dims, strides, **attrs)` gives its strides, or None if it must be a
    # copy, and `write_back(parent, view, **attrs)` gives the parent as it is after a write to the view.
    restride: Callable[..., Dims | None] | None = None
    write_back: Callable[..., Tensor] | None = None
    bound: Callable[..., Callable[[Any], Any]] | None = None  # from the attributes: a quicker `reference` for them
    whole_view = False  # the view shows each of its input's elements once
    shift = 0  # bytes from the input's first element to the view's, apart from an attribute `starts`
    group_size = 0  # for an optimizer's step: the inputs that each parameter brings, after the rate
    repeats = False  # the output is the input's memory, read-only, with elements repeated

    def __init__(self, name: str, **rules: Any) -> None:
        """A later definition replaces an earlier one, since an import that was interrupted runs again."""
        self.name = name
        for rule, definition in rules.items():
            if not hasattr(type(self), rule) and rule not in Primitive.__annotations__:
                raise TypeError(f"the primitive {name} has the unknown rule {rule!r}")
            setattr(self, rule, definition)
        self.is_ufunc = isinstance(self.reference, np.ufunc) and self.reference.nin <= 2
        self.is_pure = not (self.stateful or self.interpreted or self.checks_values)
        # Python reads an attribute of the object sooner than one of the class.
        self.repeats, self.restride = self.repeats, self.restride
        self.recipes: dict[tuple[bool, ...], tape.Recipe] = {}
        PRIMITIVES[name] = self

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)

    @functools.cached_property
    def input_slots(self) -> dict[str, int | slice]:
        """Where each named input is among the inputs."""
        return {
            parameter.name: slice(at, None) if parameter.kind is parameter.VAR_POSITIONAL else at
            for at, parameter in enumerate(inspect.signature(self.infer).parameters.values())
            if parameter.kind not in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
        }

    def __call__(self, *inputs: Any, **attrs: Any) -> Any:
        route = state.route
        return self.run(inputs, attrs) if route is None else route(self, inputs, attrs)

    def apply(self, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        """The same call, for code that has its arguments ready."""
        route = state.route
        return self.run(inputs, attrs) if route is None else route(self, inputs, attrs)

    def output_specs(self, specs: Sequence[Spec], attrs: Attrs) -> Any:
        """The shape rule, with the operator and its inputs named in any error."""
        try:
            result = self.infer(*specs, **attrs)
            if isinstance(result, Spec) and len(result.dims) > MAX_RANK:
                raise ValueError(f"at most {MAX_RANK} axes fit")
        except (ValueError, TypeError, IndexError) as error:
            given = ", ".join([*map(repr, specs), *(f"{name}={value!r}" for name, value in attrs.items())])
            error.args = (f"{self.name}: {error} (given {given})",)
            raise
        return result

    def run(self, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
        """Computes now. The checks and the choice of kernel are cached for these shapes and strides."""
        if self.is_ufunc:  # tiny arithmetic, where everything below would cost more than the work
            x = y = inputs[0]
            a = x.buffer
            if is_binary := len(inputs) == 2:
                y = inputs[1]
                b = y.buffer
                entry = _find_ufunc((self, x.spec, x.tracked, type(a), y.spec, y.tracked, type(b)))
            else:
                entry = _find_ufunc((self, x.spec, x.tracked, type(a)))
            if entry is not None and x.storage.writer is None and y.storage.writer is None:
                ufunc, spec, call = entry
                out = new_tensor(quiet().run(ufunc, a, b) if is_binary else quiet().run(ufunc, a), spec)
                if call is not None and state.grad_enabled:
                    call.record(inputs, out)
                return out
        tag = attrs if type(attrs) is KeptAttrs else tuple(attrs.items()) if attrs else None
        key: tuple[Any, ...]
        if len(inputs) == 1 and (array := (x := inputs[0]).buffer) is not None and x.storage.writer is None:
            key, arrays = (self, tag, x.spec, array.strides, type(array), x.tracked), [array]
        else:
            key, arrays = (self, tag), []
            for x in inputs:
                array = x.buffer
                if array is None or x.storage.writer is not None:
                    array = x.resident()
                arrays.append(array)
                key += (x.spec, array.strides, type(array), x.tracked)
        prepared = _find_launcher(key)
        if prepared is None:
            if self.interpreted:
                return self.decompose(*inputs, **attrs)  # type: ignore[misc]
            prepared = self._prepare(key, inputs, arrays, attrs)
        results, specs, call = prepared.launch(*arrays), prepared.specs, prepared.call
        if type(specs) is Spec:
            if self.restride is None:
                out = new_tensor(results[0], specs)
                if self.repeats:
                    out.storage = x.storage
            else:
                known = x.origin or x.placement
                strides = prepared.view_strides.get(known and known.strides)  # type: ignore[arg-type]
                if strides is None:
                    if aliases.link(out := new_tensor(results[0], specs), x, self, attrs):
                        prepared.view_strides[known and known.strides] = out.origin.strides  # type: ignore[index,union-attr]
                else:
                    out = _allocate(Tensor)
                    out.buffer = results[0]
                    out.spec = specs
                    out.storage = x.storage
                    out.tracked = False
                    views.attach(out, x, self, attrs, strides, state.grad_enabled)
            if call is not None and state.grad_enabled:
                call.record(inputs, out)
            return out
        if specs.__class__ is tuple:
            outs = tuple(map(new_tensor, results, specs))
        else:
            outs = tuple([new_tensor(array, Spec(array.shape, dtype)) for array, dtype in zip(results, specs.dtypes)])
        if call is not None and state.grad_enabled:
            call.record(inputs, outs[0], outs[1:])
        return outs[0] if specs.__class__ is _Unsized and specs.is_single else outs

    def _prepare(self, key: tuple[Any, ...], inputs: Sequence[Tensor], arrays: list[Any], attrs: Attrs) -> _Prepared:
        specs = self.output_specs([tensor.spec for tensor in inputs], attrs)
        listed = (specs,) if isinstance(specs, Spec) else (specs := tuple(specs))
        is_sized = all(all_known(*spec.dims) for spec in listed)
        if not is_sized:
            specs = _Unsized([spec.dtype for spec in listed], isinstance(specs, Spec))
        on_tape = self.differentiable and listed and any(tensor.tracked for tensor in inputs)
        call = tape.Call(self, inputs, attrs, is_repeatable=is_sized) if on_tape else None
        launch = devices.backend_for(arrays).launcher(self, arrays, attrs)
        for wrap in _wrappers:
            launch = wrap(self, launch)
        if ufunc := getattr(launch, "ufunc", None):
            kinds = [part for x, array in zip(inputs, arrays) for part in (x.spec, x.tracked, type(array))]
            _ufuncs.put((self, *kinds), (ufunc, specs, call))
        return _launchers.put(key, _Prepared(launch, specs, call))


class _Unsized(NamedTuple):
    """Outputs whose shapes only the results tell."""

    dtypes: list[DType]
    is_single: bool


def forget_launchers() -> None:
    """Makes eager calls choose their kernels again, after a setting has changed."""
    _launchers.clear()
    _ufuncs.clear()


devices.on_change.append(forget_launchers)
_wrappers: list[Callable[[Primitive, Any], Any]] = []


@contextlib.contextmanager
def wrapping_launchers(wrap: Callable[[Primitive, Any], Any]) -> Iterator[None]:
    """Inside the block, eager calls go through what `wrap` makes of their launchers."""
    before, ufuncs = dict(_launchers), dict(_ufuncs)
    forget_launchers()
    _launchers.update({key: _Prepared(wrap(key[0], x.launch), x.specs, x.call) for key, x in before.items()})
    _wrappers.append(wrap)
    try:
        yield
    finally:
        _wrappers.remove(wrap)
        forget_launchers()
        _launchers.update(before)
        _ufuncs.update(ufuncs)


def _named(name: str) -> Primitive:
    return PRIMITIVES[name]


def rules_of(definition: type) -> dict[str, Any]:
    rules = {name: rule for name, rule in vars(definition).items() if not name.startswith("__")}
    return {"__doc__": definition.__doc__, **rules}


def primitive(definition: Any) -> Any:
    """Turns a class that holds the rules into the primitive of that name. One that a function wraps starts with _."""
    return Primitive(definition.__name__.removeprefix("_"), **rules_of(definition))
