"""Finds the backends of devices, and loads each when it is first asked for."""

from __future__ import annotations

import functools
import importlib.metadata
import importlib.util
import os
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from oarlock.backends.device import DeviceBackend
from oarlock.core.devices import DeviceError

ENTRY_POINTS = "oarlock.devices"
_RESERVED = ("cpu", "gpu", "cuda")
_loaded: dict[str, type[DeviceBackend]] = {}


def _from_file(kind: str, path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(f"oarlock_device_{kind}", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Backend


@functools.cache
def _installed(search_path: tuple[str, ...]) -> importlib.metadata.EntryPoints:
    return importlib.metadata.entry_points(group=ENTRY_POINTS)


def discover() -> dict[str, tuple[str, Callable[[], Any]]]:
    """For each kind of device, where its plug-in is and what loads it. Nothing is loaded here."""
    found: dict[str, tuple[str, Callable[[], Any]]] = {
        entry.name.lower(): (entry.value, entry.load) for entry in _installed(tuple(sys.path))
    }
    if root := os.environ.get("CUSTOM_DEVICE_ROOT"):
        for path in sorted([*Path(root).glob("*.py"), *Path(root).glob("*/__init__.py")]):
            kind = path.relative_to(root).parts[0].removesuffix(".py").lower()
            if kind.isidentifier() and not kind.startswith("_"):
                found[kind] = str(path), functools.partial(_from_file, kind, path)
    return {kind: plugin for kind, plugin in found.items() if kind not in _RESERVED}


def has_cuda() -> bool:
    """Whether the packages of the `cuda` extra are installed."""
    return "cupy" in sys.modules or _is_installed("cupy")


@functools.cache
def _is_installed(package: str) -> bool:
    """Toolkits ask for the device in each layer, and a search of the path is slow."""
    return importlib.util.find_spec(package) is not None


def _load_cuda() -> Any:
    from oarlock.backends.cuda.backend import CudaBackend

    return CudaBackend


def backend_class(kind: str) -> type[DeviceBackend]:
    if kind in _loaded:
        return _loaded[kind]
    if kind == "gpu" and not has_cuda():
        remedy = "pip install '.[cuda]' in the checkout of Oarlock adds it, or '.[cuda12]' for a driver below 580"
        raise DeviceError(f"the device gpu is not available: CuPy is not installed; {remedy}")
    plugins = discover()
    if kind != "gpu" and kind not in plugins:
        raise DeviceError(
            f"the device {kind} is not available: the plug-in {kind!r} is missing (the plug-ins that are installed "
            f"or under CUSTOM_DEVICE_ROOT are: {', '.join(plugins) or 'none'})"
        )
    source, load = plugins.get(kind, ("the cuda extra", _load_cuda))
    try:
        found = load()
        if not (isinstance(found, type) and issubclass(found, DeviceBackend)):
            raise TypeError(f"it gives {found!r}, which is no subclass of DeviceBackend")
    except (Exception, SystemExit) as error:
        raise DeviceError(f"the plug-in for the device {kind}, from {source}, is broken: {error!r}") from error
    _loaded[kind] = found
    return found


def _asking(kind: str, question: Callable[[], Any]) -> Any:
    try:
        return question()
    except DeviceError:
        raise
    except Exception as error:
        raise DeviceError(f"the device {kind} is not available: its backend failed with {error!r}") from error


def start(kind: str, index: int) -> DeviceBackend:
    found = backend_class(kind)
    count = _asking(kind, found.count)
    if not 0 <= index < count:
        raise DeviceError(f"there is no device {kind}:{index}; the number of {kind} devices is {count}")
    return _asking(kind, lambda: found(kind, index))  # type: ignore[no-any-return]


def device_count(kind: str) -> int:
    """How many devices of a kind can be used. A broken plug-in has none, and is named in a warning."""
    try:
        return int(_asking(kind, backend_class(kind).count))
    except DeviceError as error:
        if kind in discover():
            warnings.warn(str(error), stacklevel=3)
        return 0
