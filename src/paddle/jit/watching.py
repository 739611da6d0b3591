"""Tells a whole graph's guards what each call in converted code reads."""

from __future__ import annotations

import copy
import dataclasses
import functools
import inspect
import os
import types
from collections.abc import Callable
from typing import Any

import paddle
from oarlock.capture.guards import draws
from oarlock.capture.guards.reads import Reads, is_converted, is_users
from oarlock.capture.guards.snapshots import Snapshot
from oarlock.capture.guards.uses import WHOLE
from oarlock.capture.runtime import calls
from oarlock.capture.source.functions import NoSourceError
from oarlock.core import flags
from paddle.nn.layer.layers import Layer
from paddle.optimizer import Optimizer
from paddle.optimizer.lr import LRScheduler

_REGISTRIES = ("_parameters", "_sub_layers", "_buffers")
_READ_ALL_ATTRIBUTES = (vars, copy.copy, copy.deepcopy, dataclasses.asdict, dataclasses.astuple, dataclasses.replace)
_OPEN_TYPES = (LRScheduler, Optimizer)


def new_reads() -> Reads:
    """For one trace. It starts with the settings that Paddle's own functions read."""
    reads = Reads(_OPEN_TYPES, Layer, _REGISTRIES, ("forward", "_forward_pre_hooks", "_forward_post_hooks"))
    reads.probe(paddle.get_default_dtype)
    reads.probe(flags.get, "amp_on_cpu")
    reads.probe(flags.get, "emulate_bfloat16")
    return reads


def _runs_converted(function: types.FunctionType) -> bool:
    try:
        return calls.convert(function) is not function
    except NoSourceError:
        return False


def _noting(function: Callable[..., Any], note: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        note(*args, *kwargs.values())
        return function(*args, **kwargs)

    return call


def _note_iterator(reads: Reads, iterator: Any, *_: Any) -> None:
    if reads.is_outer(iterator):
        reads.give_up("it advances an iterator")


def _note_all_attributes(reads: Reads, *given: Any) -> None:
    for leaf in Snapshot(given).leaves:
        reads.everything(leaf)


def _watch_layer_method(reads: Reads, layer: Layer, method: types.FunctionType) -> None:
    reads.meet(layer, is_outer=False)
    if layer._forward_pre_hooks or layer._forward_post_hooks:  # such as weight_norm's, which computes a weight
        reads.attribute(layer, "_parameters", [WHOLE])
    if method in (Layer.train, Layer.eval):  # before they change, so that a mode that is put back is no change
        for each in layer.sublayers(include_self=True):
            reads.attribute(each, "training", [WHOLE])
    if not is_users(method) and method is not Layer.__call__:
        reads.unconverted(method, [layer])


def watched(reads: Reads, function: Any) -> Callable[..., Any] | None:
    """Notes that `function` is about to be called. Gives what to call in its place if its arguments matter too."""
    owner = getattr(function, "__self__", None) if inspect.isroutine(function) else None
    if isinstance(function, types.FunctionType) and is_users(function):
        if _runs_converted(function):
            reads.converted(function)
            return None
        return _noting(function, lambda *given: reads.unconverted(function, given))
    if isinstance(function, types.FunctionType) and function.__name__ in ("forward", "__call__", "get_lr"):
        if function is not Layer.__call__ and "__wrapped__" not in vars(function) and not is_converted(function):
            return _noting(function, lambda *given: reads.unconverted(function, given[:1]))
    elif isinstance(function, type):
        start = function.__init__  # type: ignore[misc]
        if isinstance(start, types.FunctionType) and is_users(start):
            return _noting(function, lambda *given: reads.unconverted(start, given))
    elif isinstance(owner, Layer) and isinstance(function, types.MethodType):
        _watch_layer_method(reads, owner, function.__func__)  # type: ignore[arg-type]
    elif isinstance(owner, draws.GENERATORS) and function.__name__ != "seed":
        reads.give_up(draws.REASON)
    elif function is next:
        return _noting(next, functools.partial(_note_iterator, reads))
    elif function is hasattr or function is getattr:
        return _noting(function, lambda thing, name, *_: reads.attribute(thing, name, [WHOLE]))
    elif any(function is each for each in _READ_ALL_ATTRIBUTES):
        return _noting(function, functools.partial(_note_all_attributes, reads))
    elif function is os.getenv or function is paddle.get_flags or function is paddle.get_device:
        return functools.partial(reads.probe, function)
    return None
