"""What a lazy trace needs to know of a primitive's call, worked out once for all the calls that are alike."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import Any

from oarlock.core.caches import BoundedCache
from oarlock.core.dims import all_known
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs, state
from oarlock.core.symbolic.calls import split_attrs
from oarlock.core.tensor import Tensor


class Form:
    """A call apart from its sizes. There is one object for each, so traces compare by identity."""

    __slots__ = ("__weakref__", "attrs", "grad_enabled", "input_count", "primitive")

    def __init__(self, primitive: Primitive, attrs: Attrs, grad_enabled: bool, input_count: int) -> None:
        self.primitive, self.attrs, self.grad_enabled, self.input_count = primitive, attrs, grad_enabled, input_count


_forms: weakref.WeakValueDictionary[Any, Form] = weakref.WeakValueDictionary()


class Call:
    """A form with its sizes, and what is known of its results."""

    __slots__ = ("form", "sizes", "spec", "specs", "tracked", "view_strides")

    def __init__(self, primitive: Primitive, inputs: Sequence[Tensor], attrs: Attrs) -> None:
        results = primitive.output_specs([tensor.spec for tensor in inputs], attrs)
        listed = (results,) if isinstance(results, Spec) else results
        is_sized = all(all_known(*spec.dims) for spec in listed)
        self.specs: Sequence[Spec] | None = listed if is_sized else None  # None if the data decides a size
        self.spec: Spec | None = results if is_sized and isinstance(results, Spec) else None  # of a lone result
        on_tape = state.grad_enabled and primitive.differentiable and any(tensor.tracked for tensor in inputs)
        self.tracked = [
            on_tape and spec.dtype.is_inexact and not (at and primitive.auxiliary) for at, spec in enumerate(listed)
        ]
        self.sizes: list[int] = []  # those among the attributes
        key = primitive, state.grad_enabled, len(inputs), *split_attrs(attrs, self.sizes)
        self.form = _forms.get(key) or _forms.setdefault(key, Form(primitive, attrs, state.grad_enabled, len(inputs)))
        # Of a view, by those of its parent.
        self.view_strides: dict[Any, Any] | None = None if primitive.restride is None else {}


_calls: BoundedCache[tuple[Any, ...], Call] = BoundedCache(4096)
known_call = _calls.get


def call_for(key: tuple[Any, ...], inputs: Sequence[Tensor], attrs: Attrs) -> Call:
    """Makes a call known. The key has the primitive, its attributes, the grad mode, and each input's spec and need."""
    return _calls.put(key, Call(key[0], inputs, attrs))
