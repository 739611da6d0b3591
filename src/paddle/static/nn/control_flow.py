"""Branches, loops, tensor arrays and Python steps as functions. In dynamic mode they are plain Python."""

from __future__ import annotations

import contextlib
import functools
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.capture import runtime, trees
from oarlock.capture.runtime.conversion import Conversion
from oarlock.core import dtypes
from oarlock.core.state import grad_mode, state
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Builder
from oarlock.ops.composite import arrays
from oarlock.runtime.autograd.custom import CustomNode
from oarlock.runtime.callbacks import call_python, python_effect
from paddle.autograd import PyLayer
from paddle.base.variable_names import skip_variable_names
from paddle.static.scope import DenseTensor


@contextlib.contextmanager
def _with_journals() -> Iterator[None]:
    """Lets regions see what happens to tensor arrays, as they do in converted code."""
    outer = state.conversion
    if outer is None and isinstance(state.recorder, Builder):
        state.conversion = Conversion(lambda function: function, lambda function: None)
    try:
        yield
    finally:
        state.conversion = outer


def _require_callables(function: str, *things: Any) -> None:
    for thing in things:
        if not callable(thing):
            raise TypeError(f"{function} needs a function, not a {type(thing).__name__}")


def cond(
    pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None, return_names: Any = None
) -> Any:
    """What one function or the other returns. Both must return the same structure."""
    branches = [(lambda: None) if function is None else function for function in (true_fn, false_fn)]
    _require_callables("cond", *branches)
    with _with_journals():
        result = runtime.choose(runtime.truth(pred), *branches)
    tensors = [leaf for leaf in trees.leaves(result) if leaf is not None]
    skip_variable_names((true_fn is not None) + (false_fn is not None) + 3 * len(tensors))
    return result


def case(pred_fn_pairs: Sequence[tuple[Any, Any]], default: Any = None, name: str | None = None) -> Any:
    """Calls the function of the first true test, or else `default`, or else the last function."""
    if not isinstance(pred_fn_pairs, list | tuple) or not all(
        isinstance(p, tuple) and len(p) == 2 for p in pred_fn_pairs
    ):
        raise TypeError("case takes a list of pairs of a test and a function")
    if default is None:
        *pred_fn_pairs, (_, default) = pred_fn_pairs
    for test, function in reversed(pred_fn_pairs):
        default = functools.partial(cond, test, function, default)
    return default()


def switch_case(branch_index: Tensor, branch_fns: Any, default: Any = None, name: str | None = None) -> Any:
    """Calls the function of that index, or else `default`, or else the one with the largest index."""
    pairs = branch_fns.items() if isinstance(branch_fns, dict) else branch_fns
    pairs = [pair if isinstance(pair, tuple) else (at, pair) for at, pair in enumerate(pairs)]
    if len(dict(pairs)) != len(pairs):
        raise ValueError("switch_case: two branches have the same index")
    return case([(branch_index == index, function) for index, function in sorted(pairs, key=lambda p: p[0])], default)


def while_loop(cond: Any, body: Any, loop_vars: Sequence[Any], is_test: bool = False, name: str | None = None) -> Any:
    """Replaces `loop_vars` by what `body` returns for as long as `cond` holds. Their sizes may change."""
    _require_callables("while_loop", cond, body)
    if not isinstance(loop_vars, list | tuple) or not loop_vars:
        raise (ValueError if isinstance(loop_vars, list | tuple) else TypeError)("while_loop needs a list of loop_vars")
    with _with_journals(), runtime.Frame() as frame:
        values = list(loop_vars)
        loop = frame.loop(lambda: values, ("values",), ())
        while loop.proceeds(lambda: runtime.truth(cond(*values))):  # noqa: B023
            result = body(*values)
            values = list(result) if isinstance(result, list | tuple) else [result]
            if len(values) != len(loop_vars):
                raise ValueError(f"while_loop: the body returned {len(values)} values for {len(loop_vars)} loop_vars")
        loop.finish()
    skip_variable_names(1)
    return values


def create_array(dtype: Any, initialized_list: Sequence[Tensor] | None = None) -> list[Any]:
    """A tensor array, which is a list. Where its length depends on data, its tensors must have one rank."""
    if not isinstance(initialized_list or [], list | tuple) or not all(
        isinstance(x, Tensor) for x in initialized_list or ()
    ):
        raise TypeError("create_array takes a list of tensors")
    return list(initialized_list or ())


def array_write(x: Tensor, i: Any, array: list[Any] | None = None) -> list[Any]:
    """Puts `x` at index `i`, which may be the array's length."""
    array = runtime.changing([] if array is None else array)
    if not arrays.has_rows(array) and isinstance(index := ops.as_dim(i), int):
        if not 0 <= index <= len(array):
            raise IndexError(f"array_write: index {index} is beyond the array's {len(array)} tensors")
        array[index : index + 1] = [x]
        return array
    rows = arrays.gathered(array or [arrays.Rows(ops.full((0, *x.dims), 0, x.dtype))])
    array[:] = [rows.with_element(i, x)]
    return array


def array_read(array: list[Any], i: Any) -> Tensor:
    with _with_journals():
        return runtime.indexable(array)[i if arrays.has_rows(array) else ops.as_dim(i)]


def array_length(array: list[Any]) -> Any:
    count = arrays.length(array)
    return ops.full((), count, dtypes.int64) if isinstance(state.recorder, Builder) else count


def _listed(thing: Any) -> list[Any]:
    return list(thing) if isinstance(thing, list | tuple) else [] if thing is None else [thing]


def _on_arrays(function: Callable[..., Any], tensors: Sequence[Tensor | None]) -> list[Tensor | None]:
    results = function(*[None if x is None else DenseTensor().hold(x.alias()) for x in tensors])
    return [None if result is None else Tensor.wrap(np.array(result)) for result in _listed(results)]


def py_func(func: Any, x: Any, out: Any, backward_func: Any = None, skip_vars_in_backward_input: Any = None) -> Any:
    """Calls `func` on the data of `x` in each run. `out`, whose shapes and types it must give, stands for the results.

    `backward_func` gets the inputs, the outputs and the outputs' gradients, but for the skipped variables.
    """
    inputs, outputs, skipped = _listed(x), _listed(out), set(map(id, _listed(skip_vars_in_backward_input)))
    passed = [id(variable) not in skipped for variable in (*inputs, *outputs)]
    if not outputs:
        python_effect(*inputs, function=lambda *given: _on_arrays(func, given))
        return out

    def run(*given: Tensor) -> list[Any]:
        results = _on_arrays(func, given)
        if backward_func is not None and state.grad_enabled and any(tensor.tracked for tensor in given):
            seen = [tensor.alias() for tensor in itertools.compress((*given, *results), passed)]  # type: ignore[union-attr]
            CustomNode("py_func", given, lambda _, grads: _on_arrays(backward_func, [*seen, *grads])).attach(results)  # type: ignore[arg-type]
        return results

    with grad_mode(state.grad_enabled and backward_func is not None):
        results = call_python(run, inputs, [variable.spec for variable in outputs])
    for variable, result in zip(outputs, results):
        ops.rebind(variable, result)
    return out


def static_pylayer(forward_fn: Any, inputs: Sequence[Tensor], backward_fn: Any = None, name: str | None = None) -> Any:
    """`forward_fn(*inputs)`, whose gradient is `backward_fn` of the outputs' gradients."""
    from paddle.jit.tracing import as_python_step

    if backward_fn is None:
        return trees.mapped(ops.detach, forward_fn(*inputs))
    rules = {
        "forward": lambda context, *given: forward_fn(*given),
        "backward": lambda context, *grads: backward_fn(*grads),
    }
    layer: Any = type("static_pylayer", (PyLayer,), {key: staticmethod(rule) for key, rule in rules.items()})
    is_program = isinstance(state.recorder, Builder) and state.conversion is None
    return as_python_step(layer, *inputs) if is_program else layer.apply(*inputs)


def Print(
    input: Tensor,
    first_n: int = -1,
    message: str | None = None,
    summarize: int = 20,
    print_tensor_name: bool = True,
    print_tensor_type: bool = True,
    print_tensor_shape: bool = True,
    print_tensor_layout: bool = True,
    print_tensor_lod: bool = True,
    print_phase: str = "both",
) -> Tensor:
    """Prints up to `summarize` elements in the first `first_n` runs, and gives `input`. Gradients aren't shown."""
    name, runs = input.name, itertools.count()

    def show(x: Tensor) -> None:
        if print_phase.lower() != "backward" and not 0 <= first_n <= next(runs):
            facts = itertools.compress(
                (name, x.dtype.label, list(x.dims)), (print_tensor_name, print_tensor_type, print_tensor_shape)
            )
            elements = x.array().reshape(-1)[: None if summarize < 0 else summarize]
            print(*filter(None, [message]), *facts, elements, file=sys.stdout)

    python_effect(input, function=show)
    return ops.copy(input)
