"""Packages whose names are loaded on first use, which keeps `import paddle` quick and free of cycles."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Callable
from typing import Any


def lazy_names(package: str, homes: dict[str, str]) -> Callable[[str], Any]:
    """A module's `__getattr__`. `homes` maps a module under `paddle` to its names, each `name` or `alias=name`."""
    places = {
        entry.partition("=")[0]: (f"paddle.{home}", entry.rpartition("=")[2])
        for home, names in homes.items()
        for entry in names.split()
    }

    def find(name: str) -> Any:
        module = sys.modules[package]
        if name in places:
            home, original = places[name]
            value = getattr(importlib.import_module(home), original)
            setattr(module, name, value)
            return value
        may_be_module = "__path__" in vars(module) and name.isidentifier() and not name.startswith("__")
        if may_be_module and importlib.util.find_spec(f"{package}.{name}") is not None:
            return importlib.import_module(f"{package}.{name}")
        raise AttributeError(f"Oarlock does not provide {package}.{name}")

    own = vars(sys.modules[package])
    own.update(_lazy_names=list(places), __dir__=lambda: sorted({*own, *places, *modules_in(package)}))
    return find


def modules_in(package: str) -> list[str]:
    """The names of a package's public modules, whether or not they have been imported."""
    import pkgutil  # slow, and only `dir` needs it

    found = pkgutil.iter_modules(vars(sys.modules[package]).get("__path__", ()))
    return [each.name for each in found if not each.name.startswith("_")]
