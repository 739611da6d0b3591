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
from paddle.distributed.flex_checkpoint.dcp.utils import latest_id, own_shards, place_of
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
    """Fills the tensors of `state_dict` from a folder that any number of ranks wrote, converting their types.

    A missing key or file, or another shape, is an error, and then nothing has been changed. Each rank reads the files
    itself, so the arguments about groups, offloading and `mw_name_compatibility` have no effect.

    Args:
        path: What `save_state_dict` wrote, here or in a parallel job of PaddlePaddle's.
        unique_id: Which of the folder's checkpoints to read; by default the latest.
        aoa_config: `{"aoa_statements": [...]}`, rules such as `"w^T -> weight"` that turn the files' tensors into ours.
        safetensors: The folder may also hold plain safetensors files, as a Hugging Face model's does.
    """
    targets, folder = own_shards(state_dict), _Folder(Path(path), unique_id, safetensors)
    conversion = Conversion(folder.entries(), aoa_config)
    places = {key: place_of(shard) for key, shard in targets.items() if key not in conversion.skipped}
    if missing := [key for key in places if key not in conversion.entries]:
        raise KeyError(f"{path} has no tensor for {', '.join(missing)}")
    for key, place in places.items():
        if (shape := conversion.entries[key].shape) != place.global_shape:
            raise ValueError(f"{key} has the shape {list(place.global_shape or ())}, and {path} gives it {list(shape)}")
    if aoa_config or not folder.shards:
        folder.open_all()
        values: Any = ((key, _box_of(conversion.entries[key].read(), place)) for key, place in places.items())
    else:
        values = folder.read(places, _file_entries).items()
    with grad_mode(False):
        for key, value in values:
            target, run = targets[key].local_tensor, places[key].flattened_range
            if run is not None:
                value = ops.narrow(ops.reshape(value, (value.spec.size,)), 0, run[0], run[1] - run[0])
            ops.write(target, beside(ops.cast(value, target.dtype), target))


def load_merged_state_dict(
    path: str | os.PathLike[str],
    prefix: str | None = None,
    unique_id: int | None = None,
    offload: bool = False,
    aoa_config: Mapping[str, Any] | None = None,
    safetensors: bool = False,
) -> dict[str, Tensor]:
    """The whole tensors of a folder whose keys start with `prefix`. The other arguments are `load_state_dict`'s."""
    conversion = Conversion(_Folder(Path(path), unique_id, safetensors).entries(), aoa_config)
    kept = [key for key in conversion.entries if key not in conversion.consumed and key.startswith(prefix or "")]
    return {key: conversion.entries[key].read().clone() for key in kept}


def _file_entries(file: Path) -> dict[str, Entry]:
    if file.suffix != ".safetensors":
        return {key: Entry(x.dims, functools.partial(ops.detach, x)) for key, x in load(file).items()}
    try:
        opened = safe_open(file, "paddle")
    except SafetensorError as error:
        raise ValueError(f"can't load {file}: {error}") from None
    shapes = {key: tuple(opened.get_slice(key).get_shape()) for key in opened.offset_keys()}
    return {key: Entry(shape, functools.partial(opened.get_tensor, key)) for key, shape in shapes.items()}


def _box_of(whole: Tensor, place: LocalTensorMetadata) -> Tensor:
    for axis, (start, size) in enumerate(zip(place.global_offset, place.local_shape)):
        whole = ops.narrow(whole, axis, start, size)
    return whole


def _overlap(place: LocalTensorMetadata, other: LocalTensorMetadata) -> Any:
    """The index, within the box of `place`, of what the two boxes share."""
    axes = zip(place.global_offset, place.local_shape, other.global_offset, other.local_shape)
    return (*[slice(max(0, b - a), max(0, min(m, b + n - a))) for a, m, b, n in axes], ...)


def _in_box(place: LocalTensorMetadata, array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A stored shard in the shape of its box, and which of the box's elements it has."""
    if not (place.is_flattened and place.flattened_range):
        return array.reshape(place.local_shape), np.broadcast_to(True, place.local_shape)
    box, has = np.empty(place.local_shape, array.dtype), np.zeros(place.local_shape, bool)
    run = slice(*place.flattened_range)
    box.flat[run], has.flat[run] = array, True
    return box, has


class _Folder:
    """One checkpoint of a folder: the shards that N.metadata lists, or else plain safetensors files."""

    def __init__(self, path: Path, unique_id: int | None, safetensors: bool) -> None:
        self.path, self.opened = path, functools.cache(_file_entries)
        self.shards: dict[str, list[tuple[LocalTensorMetadata, Path]]] = defaultdict(list)
        number = latest_id(path) if unique_id is None else unique_id
        self.plain_files = sorted(path.glob("*.safetensors")) if safetensors and number is None else []
        if number is not None:
            self._list_shards(path / f"{number}.metadata")
        elif not self.plain_files:
            raise FileNotFoundError(f"{path} has no file N.metadata{' or *.safetensors' if safetensors else ''}")

    def _list_shards(self, file: Path) -> None:
        metadata = load(file)
        if not isinstance(metadata, Metadata):
            raise ValueError(f"{file} holds no checkpoint's metadata")
        names = {(x.tensor_key, x.global_offset, x.flattened_range): n for x, n in metadata.storage_metadata.items()}
        exists = functools.cache(Path.is_file)
        for key, places in metadata.state_dict_metadata.items():
            for place in places:
                if (name := names.get((key, place.global_offset, place.flattened_range))) is None:
                    raise ValueError(f"{file} lists a shard of {key} that no file holds")
                if not exists(data := self.path / Path(name).name):
                    raise FileNotFoundError(
                        f"{data} is missing, with the shard of {key} at {list(place.global_offset)}"
                    )
                self.shards[key].append((place, data))

    def open_all(self) -> None:
        for shards in self.shards.values():
            for _, file in shards:
                self.opened(file)

    def entries(self) -> dict[str, Entry]:
        """The whole tensors, each of which is put together when it is read."""
        found = {key: entry for file in self.plain_files for key, entry in self.opened(file).items()}
        for key, shards in self.shards.items():
            first, ends = shards[0][0], [np.add(place.global_offset, place.local_shape) for place, _ in shards]
            shape = tuple(first.global_shape or map(int, np.max(ends, 0)))
            whole = LocalTensorMetadata((0,) * len(shape), shape, first.dtype)
            found[key] = Entry(shape, functools.partial(self._read_one, key, whole))
        return found

    def _read_one(self, key: str, place: LocalTensorMetadata) -> Tensor:
        return self.read({key: place}, self.opened)[key]

    def read(self, wanted: Mapping[str, LocalTensorMetadata], open_file: Callable[[Path], Any]) -> dict[str, Tensor]:
        """These boxes of the whole tensors. Only the files that hold a part of one are opened, one at a time."""
        boxes: dict[str, np.ndarray] = {}
        filled = {key: np.zeros(place.local_shape, bool) for key, place in wanted.items()}
        by_file: dict[Path, list[tuple[str, LocalTensorMetadata]]] = defaultdict(list)
        for key, place in wanted.items():
            for stored, file in self.shards[key]:
                if filled[key][_overlap(place, stored)].size or not filled[key].size:
                    by_file[file].append((key, stored))
        for file, shards in by_file.items():
            entries = open_file(file)
            for key, stored in shards:
                if key not in entries:
                    raise ValueError(f"{file} lacks its shard of {key}")
                array, has = _in_box(stored, entries[key].read().array())
                here, there = _overlap(wanted[key], stored), _overlap(stored, wanted[key])
                if key not in boxes:
                    boxes[key] = np.empty(filled[key].shape, array.dtype)
                np.copyto(boxes[key][here], array[there], where=has[there])
                filled[key][here] |= has[there]
            del entries
        if gaps := [key for key, mask in filled.items() if not mask.all()]:
            raise ValueError(f"the checkpoint's shards leave a part of {gaps[0]} out")
        return {key: Tensor.wrap(box) for key, box in boxes.items()}
