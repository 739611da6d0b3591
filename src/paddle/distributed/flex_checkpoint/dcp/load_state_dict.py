"""Reading a checkpoint folder, or a folder of safetensors files."""

from __future__ import annotations

import functools
import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from oarlock import ops
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.ops.transfer import beside
from paddle.distributed.flex_checkpoint.dcp.metadata import LocalTensorMetadata, Metadata
from paddle.distributed.flex_checkpoint.dcp.utils import latest_id, whole_tensors
from paddle.distributed.flex_checkpoint.rules import Conversion, Entry
from paddle.framework.io import load


def load_state_dict(
    state_dict: Mapping[str, Any],
    path: str | os.PathLike[str],
    process_group: Any = None,
    coordinator_rank: int = 0,
    unique_id: int | None = None,
    offload: bool = False,
    mw_name_compatibility: bool = True,
    aoa_config: Mapping[str, Any] | None = None,
    safetensors: bool = False,
    worker_groups: Any = None,
    comm_method: str = "broadcast",
) -> None:
    """Fills the tensors of `state_dict` from a folder, converting their types.

    A missing key or another shape is an error, and then nothing has been changed. Each rank reads the files itself, so
    the arguments about groups, offloading and `mw_name_compatibility` have no effect.

    Args:
        path: What `save_state_dict` wrote, here or in a parallel job of PaddlePaddle's.
        unique_id: Which of the folder's checkpoints to read; by default the latest.
        aoa_config: `{"aoa_statements": [...]}`, rules such as `"w^T -> weight"` that turn the files' tensors into ours.
        safetensors: The folder may also hold plain safetensors files, as a Hugging Face model's does.
    """
    conversion = Conversion(_stored_entries(Path(path), unique_id, safetensors), aoa_config)
    targets = {key: target for key, target in whole_tensors(state_dict).items() if key not in conversion.skipped}
    if missing := [key for key in targets if key not in conversion.entries]:
        raise KeyError(f"{path} has no tensor for {', '.join(missing)}")
    for key, target in targets.items():
        if (shape := conversion.entries[key].shape) != target.dims:
            raise ValueError(f"{key} has the shape {list(target.dims)}, and {path} gives it {list(shape)}")
    with grad_mode(False):
        for key, target in targets.items():
            ops.write(target, beside(ops.cast(conversion.entries[key].read(), target.dtype), target))


def load_merged_state_dict(
    path: str | os.PathLike[str],
    prefix: str | None = None,
    unique_id: int | None = None,
    offload: bool = False,
    aoa_config: Mapping[str, Any] | None = None,
    safetensors: bool = False,
) -> dict[str, Tensor]:
    """The whole tensors of a folder whose keys start with `prefix`. The other arguments are `load_state_dict`'s."""
    conversion = Conversion(_stored_entries(Path(path), unique_id, safetensors), aoa_config)
    kept = [key for key in conversion.entries if key not in conversion.consumed and key.startswith(prefix or "")]
    return {key: conversion.entries[key].read().clone() for key in kept}


def _stored_entries(folder: Path, unique_id: int | None, safetensors: bool) -> dict[str, Entry]:
    number = latest_id(folder) if unique_id is None else unique_id
    if number is not None:
        return _listed_entries(folder / f"{number}.metadata")
    files = sorted(folder.glob("*.safetensors")) if safetensors else []
    if not files:
        raise FileNotFoundError(f"{folder} has no file N.metadata{' or *.safetensors' if safetensors else ''}")
    return {key: entry for file in files for key, entry in _file_entries(file).items()}


def _file_entries(file: Path) -> dict[str, Entry]:
    if file.suffix != ".safetensors":
        return {key: Entry(x.dims, functools.partial(ops.detach, x)) for key, x in load(file).items()}
    try:
        opened = safe_open(file, "paddle")
    except SafetensorError as error:
        raise ValueError(f"can't load {file}: {error}") from None
    shapes = {key: tuple(opened.get_slice(key).get_shape()) for key in opened.offset_keys()}
    return {key: Entry(shape, functools.partial(opened.get_tensor, key)) for key, shape in shapes.items()}


def _listed_entries(file: Path) -> dict[str, Entry]:
    metadata = load(file)
    if not isinstance(metadata, Metadata):
        raise ValueError(f"{file} holds no checkpoint's metadata")
    opened = functools.cache(lambda name: _file_entries(file.parent / Path(name).name))
    files = {(at.tensor_key, at.global_offset, at.flattened_range): n for at, n in metadata.storage_metadata.items()}
    shards: dict[str, list[tuple[LocalTensorMetadata, Callable[[], Tensor]]]] = defaultdict(list)
    for key, places in metadata.state_dict_metadata.items():
        for place in places:
            name = files.get((key, place.global_offset, place.flattened_range))
            if name is None or key not in opened(name):
                raise ValueError(f"{file} lists a shard of {key} that no file holds")
            shards[key].append((place, opened(name)[key].read))
    return {key: _joined(key, each) for key, each in shards.items()}


def _joined(key: str, shards: list[tuple[LocalTensorMetadata, Callable[[], Tensor]]]) -> Entry:
    """A tensor that is put together from its shards when it is read."""
    boxes = [tuple(slice(at, at + size) for at, size in zip(p.global_offset, p.local_shape)) for p, _ in shards]
    first, read_first = shards[0]
    shape = tuple(first.global_shape or [max(each.stop for each in axis) for axis in zip(*boxes)])
    if not first.is_flattened and tuple(first.local_shape) == shape:
        return Entry(shape, read_first)

    def read() -> Tensor:
        whole, filled = np.empty(shape, read_first().dtype.numpy), np.zeros(shape, bool)
        for box, (place, read_shard) in zip(boxes, shards):
            part = slice(*place.flattened_range) if place.is_flattened and place.flattened_range else slice(None)
            whole[box].flat[part], filled[box].flat[part] = read_shard().array(), True
        if not filled.all():
            raise ValueError(f"the checkpoint's shards leave a part of {key} out")
        return Tensor.wrap(whole)

    return Entry(shape, read)
