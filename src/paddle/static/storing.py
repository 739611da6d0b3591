"""Saves and loads the state of a program: parameters in PATH.pdparams, and all else in PATH.pdopt."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import paddle
from oarlock.formats.atomic import replacing, replacing_together
from oarlock.formats.checkpoint_writer import write_checkpoint
from paddle.static.executor import as_program
from paddle.static.program import Program, assign_state, under_own_names
from paddle.static.scope import global_scope

_SUFFIXES = {"param": ".pdparams", "opt": ".pdopt"}


def _prefix(model_path: Any) -> str:
    path = os.fspath(model_path)
    stem, suffix = os.path.splitext(path)
    if not os.path.basename(path):
        raise AssertionError(f"{path!r} names a folder; add the first part of the files' names")
    return stem if suffix in (*_SUFFIXES.values(), ".pdmodel", ".json") else path


def save(program: Program, model_path: Any, protocol: int = 4, **configs: Any) -> None:
    """Writes the program's state from the global scope. Both files are replaced, or neither."""
    if configs.keys() - {"pickle_protocol"}:
        raise ValueError(f"static.save takes no {', '.join(configs.keys() - {'pickle_protocol'})}")
    program, prefix = as_program(program), _prefix(model_path)
    states = [{name: np.array(held) for name, held in program.state_dict(kind).items()} for kind in _SUFFIXES]
    for name, parts in program.packed_weights().items():
        states[0][name] = np.concatenate([states[0][part] for part in parts], axis=None)
    rate_type = np.float64 if paddle.get_default_dtype() == "float64" else np.float32
    states[1] |= {name: np.array(each.get_lr(), rate_type) for name, each in program.optimizers.items()}
    os.makedirs(os.path.dirname(prefix) or ".", exist_ok=True)
    with replacing_together([prefix + suffix for suffix in _SUFFIXES.values()]) as files:
        for state, file in zip(states, files):
            write_checkpoint(file, state, configs.get("pickle_protocol", protocol), lambda item: NotImplemented)


def load_program_state(model_path: Any, var_list: Sequence[Any] | None = None) -> dict[str, np.ndarray]:
    """The arrays that `save` wrote, by name."""
    weights, optimizer = (_prefix(model_path) + suffix for suffix in _SUFFIXES.values())
    state = paddle.load(weights, return_numpy=True)
    state |= paddle.load(optimizer, return_numpy=True) if os.path.exists(optimizer) else {}
    if var_list is None:
        return state
    state = under_own_names(state, {each.name: each for each in var_list})
    return {each.name: state[each.name] for each in var_list if each.name in state}


def set_program_state(program: Program, state_dict: Mapping[str, Any]) -> None:
    """Sets the named variables in the global scope: all of them, or none if one does not fit."""
    assign_state(as_program(program), state_dict, global_scope())


def load(program: Program, model_path: Any, executor: Any = None, var_list: Sequence[Any] | None = None) -> None:
    """Reads what `save` wrote into the global scope. The files must have each variable of the program or `var_list`."""
    program, state = as_program(program), load_program_state(model_path)
    state = under_own_names(state, program.initial | program.state)
    names = [each.name for each in var_list] if var_list is not None else list(program.initial | program.state)
    if missing := [name for name in names if name not in state]:
        raise AssertionError(f"the files at {_prefix(model_path)} have no value for {', '.join(missing)}")
    names += [name for name in program.optimizers if name in state and var_list is None]
    assign_state(program, {name: state[name] for name in names}, global_scope())


def save_to_file(path: Any, content: bytes) -> None:
    """Writes bytes, atomically."""
    if not isinstance(content, bytes):
        raise ValueError(f"save_to_file takes bytes, not a {type(content).__name__}")
    with replacing(path) as file:
        file.write(content)


def load_from_file(path: Any) -> bytes:
    return Path(path).read_bytes()
