"""`paddle.save` and `paddle.load`."""

from __future__ import annotations

import contextlib
import functools
import io
import os
import sys
import warnings
from collections.abc import Iterator, Mapping
from typing import IO, Any

from oarlock.core.tensor import Tensor
from oarlock.formats.atomic import current, open_current, replacing, replacing_together
from oarlock.formats.checkpoint_background import background
from oarlock.formats.checkpoint_reader import read_checkpoint
from oarlock.formats.checkpoint_safetensors import write_safetensors
from oarlock.formats.checkpoint_types import Recipe
from oarlock.formats.checkpoint_writer import write_checkpoint
from oarlock.formats.tensor_records import write_record
from paddle.base import places
from paddle.base.framework import EagerParamBase
from paddle.tensor.attribute import Size
from paddle.tensor.exchange import DenseTensor
from paddle.tensor.sparsity import Sparse
from paddle.tensor.texts import TextTensor

__all__ = ["EagerParamBase", "async_save", "clear_async_save_task_queue", "load", "save"]

Target = str | os.PathLike[str] | IO[bytes]

_PROGRAM_START = b'{"base_code"'
_SAVE_OPTIONS = ("use_binary_format", "safetensors", "pickle_protocol")
_LOAD_OPTIONS = ("return_numpy", "keep_name_table", "safetensors", "allow", "model_filename", "params_filename")


_PLACE_CLASSES: list[type[Any]] = [places.Place, *places.Place.__subclasses__()]
# A stored place does not open its device, so the checkpoint loads on a machine that lacks it.
_PLACES = {
    f"{places.__name__}.{kind.__name__}": Recipe(build=functools.partial(object.__new__, kind), has_attributes=True)
    for kind in _PLACE_CLASSES
}
# Plain records that resuming from a checkpoint folder reads. A toolkit's is built only if its module is loaded already.
_METADATA = "paddle.distributed.flex_checkpoint.dcp.metadata"
_RECORDS = [f"{_METADATA}.{name}" for name in ("Metadata", "LocalTensorIndex", "LocalTensorMetadata")]
_TOOLKIT_RECORDS = ["paddleformers.trainer.trainer_callback.TrainerState"]


def _recipes() -> dict[str, Recipe]:
    loaded = [name for name in _TOOLKIT_RECORDS if name.rpartition(".")[0] in sys.modules]
    return _PLACES | dict.fromkeys(_RECORDS + loaded, Recipe(has_attributes=True))


def save(obj: Any, path: Target, protocol: int = 4, **configs: Any) -> None:
    """Write a tensor, a state dict, a nest of them or a Program to a path or a binary file object.

    A path is replaced in one step, so a save that fails or is killed leaves the old file whole.
    `use_binary_format=True` writes one tensor as a raw record, and `safetensors=True` a flat dict as safetensors.

    Args:
        obj: What to write.
        path: Missing folders are made.
        protocol: That of pickle, from 2 to 4.

    >>> paddle.save({"step": 3, "weight": paddle.ones([2])}, "state.pdparams")
    >>> paddle.load("state.pdparams")["step"]
    3
    """
    protocol = _checked_save("paddle.save", protocol, configs)
    with _writing(_checked_target(path, "write")) as file:
        _write(obj, file, protocol, configs)


def save_together(contents: Mapping[str, Any]) -> None:
    """Save an object to each path. After a failure or a kill, `load` finds all the old ones or all the new."""
    for path in contents:
        background.wait(path)
    with replacing_together(list(contents)) as files:
        for (path, obj), file in zip(contents.items(), files):
            _write(obj, file, 4, {"safetensors": path.endswith(".safetensors")})


def async_save(obj: Any, path: Target, protocol: int = 4, sync_other_task: bool = False, **configs: Any) -> None:
    """Like `save`, but only copy `obj` now and leave the disk to a background thread.

    Saves finish in order, and before the program ends. One that fails raises from the next `async_save` or
    `clear_async_save_task_queue`. `sync_other_task=True` waits for the earlier ones first.
    """
    protocol = _checked_save("paddle.async_save", protocol, configs)
    target = _checked_target(path, "write")
    if sync_other_task:
        background.wait()
    has_failed = bool(background.failures)  # an earlier save, which must not cost this one
    if isinstance(target, str):
        snapshot = io.BytesIO()
        _write(obj, snapshot, protocol, configs)
        background.write(target, snapshot.getvalue())
    else:
        _write(obj, target, protocol, configs)
    if has_failed:
        background.raise_failure()


def clear_async_save_task_queue() -> None:
    """Wait until every `async_save` is on the disk, and raise the error of one that failed."""
    background.wait()
    background.raise_failure()


def load(path: Target, **configs: Any) -> Any:
    """Read what `save` wrote, or the weights of the export whose prefix is `path`.

    `return_numpy=True` gives arrays for tensors, and `keep_name_table=True` keeps a state dict's table of names.
    A file can't run code: `allow` lists any other classes that it may build, as objects or dotted names.

    Args:
        path: A path, or a binary file object.

    Returns:
        What was saved, with its nesting.

    >>> paddle.save(paddle.nn.Linear(3, 2).state_dict(), "net.pdparams")
    >>> list(paddle.load("net.pdparams"))
    ['weight', 'bias']
    """
    _check_options("paddle.load", configs, _LOAD_OPTIONS)
    source = _checked_target(path, "read")
    as_arrays, allow = bool(configs.get("return_numpy")), configs.get("allow") or ()
    if isinstance(allow, str) or callable(allow):
        allow = [allow]

    def read(file: IO[bytes], label: str) -> Any:
        file = file if file.seekable() else io.BytesIO(file.read())
        start, is_program = file.tell(), file.read(len(_PROGRAM_START)) == _PROGRAM_START
        file.seek(start)
        if is_program:
            from paddle.static.whole_programs import Source, program_from

            return program_from(Source(label, file.read()))
        return read_checkpoint(
            file,
            label,
            as_arrays=as_arrays,
            keep_names=bool(configs.get("keep_name_table")),
            allow=allow,
            recipes=_recipes(),
        )

    if not isinstance(source, str):
        return read(source, str(getattr(source, "name", "the buffer")))
    background.wait(source)
    if os.path.isdir(source) or not (os.path.exists(current(source)) or os.path.exists(source)):
        from paddle.framework.io_exports import exported_weights

        return exported_weights(source, configs.get("model_filename"), configs.get("params_filename"), as_arrays)
    with open_current(source) as file:
        return read(file, source)


def _check_options(function: str, configs: dict[str, Any], known: tuple[str, ...]) -> None:
    for name in configs:
        if name not in known:
            raise ValueError(f"{function} has no option {name!r}; it has {', '.join(known)}")


def _checked_save(function: str, protocol: Any, configs: dict[str, Any]) -> int:
    _check_options(function, configs, _SAVE_OPTIONS)
    if configs.get("pickle_protocol") is not None:
        warnings.warn("pickle_protocol is the old name of protocol", stacklevel=3)
        protocol = configs["pickle_protocol"]
    if not isinstance(protocol, int) or protocol not in (2, 3, 4):
        raise ValueError(f"protocol must be 2, 3 or 4, not {protocol!r}")
    if not isinstance(configs.get("use_binary_format", False), bool):
        raise TypeError(f"use_binary_format must be True or False, not {configs['use_binary_format']!r}")
    return protocol


def _checked_target(path: Any, method: str) -> str | IO[bytes]:
    if isinstance(path, (str, os.PathLike)):
        path = os.fsdecode(path)
        if method == "write" and not os.path.basename(path):
            raise ValueError(f"the path {path!r} has no file name")
    elif not hasattr(path, method) or isinstance(path, io.TextIOBase):
        raise ValueError(f"path must be a path or a binary file object such as BytesIO, not a {type(path).__name__}")
    return path


@contextlib.contextmanager
def _writing(target: str | IO[bytes]) -> Iterator[IO[bytes]]:
    if isinstance(target, str):
        background.wait(target)  # or an older content would land on top of this one
        with replacing(target) as file:
            yield file
    elif isinstance(target, io.RawIOBase):  # its `write` may take only a part
        buffered = io.BufferedWriter(target)
        try:
            yield buffered
        finally:
            buffered.detach()
    else:
        yield target


def _is_program(item: Any) -> bool:
    return isinstance(item, getattr(sys.modules.get("paddle.static.program"), "Program", ()))


def _write(obj: Any, file: IO[bytes], protocol: int, configs: dict[str, Any]) -> None:
    if configs.get("use_binary_format"):
        if not isinstance(obj, Tensor):
            raise NotImplementedError(f"use_binary_format=True saves one tensor, not a {type(obj).__name__}")
        write_record(file, obj.array())
    elif configs.get("safetensors"):
        write_safetensors(file, obj)
    elif _is_program(obj):
        from paddle.static.whole_programs import program_bytes

        file.write(program_bytes(obj))
    else:
        if isinstance(obj, dict) and any(isinstance(x, TextTensor) for x in obj.values()):
            obj = {key: x.content if isinstance(x, TextTensor) else x for key, x in obj.items()}
        write_checkpoint(file, obj, protocol, _reduce)


def _reduce(item: Any) -> Any:
    if isinstance(item, Size):
        return list, (tuple(item),)
    if isinstance(item, DenseTensor):  # as a Program's state_dict holds
        return item.tensor.array().__reduce__()
    if _is_program(item):
        raise ValueError("a Program can't be saved inside another object: give it a file of its own")
    if isinstance(item, Sparse):
        raise ValueError("a sparse tensor can't be saved: save its indices, its values and its shape")
    layers = sys.modules.get("paddle.nn")  # without it there are no layers
    if layers is not None and isinstance(item, layers.Layer):
        raise ValueError(
            f"a Layer ({type(item).__name__}) can't be saved: save its state_dict(), or use paddle.jit.save"
        )
    return NotImplemented
