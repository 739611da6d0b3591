"""Lets code that was written for PyTorch run unchanged: its `import torch` statements give Paddle's modules."""

from __future__ import annotations

import builtins
import contextlib
import functools
import importlib
import types
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from paddle._arguments import checked_choice

_WITH_OWN_FORMS = ("", ".nn", ".nn.functional")  # the modules for which `paddle.compat` comes first
_ELSEWHERE = {".utils.data": ".io", ".optim": ".optimizer"}


@functools.cache
def _proxy(path: str) -> types.ModuleType:
    """The module that stands for "torch" + `path`."""
    module = types.ModuleType(f"torch{path}")
    home = importlib.import_module(f"paddle{_ELSEWHERE.get(path, path)}")
    own = importlib.import_module(f"paddle.compat{path}") if path in _WITH_OWN_FORMS else None

    def find(name: str) -> Any:
        if f"{path}.{name}" in (*_WITH_OWN_FORMS, *_ELSEWHERE, ".utils"):
            return _proxy(f"{path}.{name}")
        return getattr(own if name in getattr(own, "__all__", ()) else home, name)

    vars(module).update(__getattr__=find)
    return module


def _names(modules: str | Iterable[str] | None) -> set[str]:
    return {modules} if isinstance(modules, str) else set(modules or ())


def _is_inside(module: str, packages: set[str]) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


class _Importer:
    """Stands in for `__import__`, which knows who imports. `sys.modules` keeps the real PyTorch, if there is one."""

    def __init__(self) -> None:
        self.plain = builtins.__import__
        self.scope: set[str] | None = set()  # the packages that get the proxy, or None for all
        self.blocked = {"torch"}

    def __call__(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if not level and name.partition(".")[0] == "torch":
            importer = (globals or {}).get("__name__", "")
            if (self.scope is None or _is_inside(importer, self.scope)) and not _is_inside(importer, self.blocked):
                module = _proxy(name.removeprefix("torch"))
                return module if fromlist else _proxy("")
        return self.plain(name, globals, locals, fromlist, level)

    def serve(self, scope: set[str] | None) -> None:
        was_on, is_on = self.scope != set(), scope != set()
        if is_on and not was_on:
            self.plain, builtins.__import__ = builtins.__import__, self
        elif was_on and not is_on:
            builtins.__import__ = self.plain
        self.scope = scope


_importer = _Importer()


def enable_compat(
    *,
    scope: str | Iterable[str] | None = None,
    blocked_modules: str | Iterable[str] | None = None,
    backend: str = "torch",
    silent: bool = False,
) -> None:
    """From now on, `import torch` gives Paddle: in the packages of `scope`, or in all but the `blocked_modules`."""
    checked_choice("enable_compat", "backend", backend, ("torch",))
    extend_torch_proxy_blocked_modules(_names(blocked_modules))
    if scope is not None and _importer.scope is None and not silent:
        warnings.warn("enable_compat is on for all packages already, so a scope changes nothing", stacklevel=2)
    _importer.serve(None if scope is None or _importer.scope is None else _importer.scope | _names(scope))


def disable_compat() -> None:
    """From now on, `import torch` gives PyTorch again. What was imported meanwhile stays as it is."""
    _importer.serve(set())


@contextlib.contextmanager
def use_compat_guard(
    *, enable: bool = True, scope: str | Iterable[str] | None = None, silent: bool = False
) -> Iterator[None]:
    """`enable_compat`, or `disable_compat`, inside the block."""
    before = _importer.scope
    if enable:
        enable_compat(scope=scope, silent=silent)
    else:
        disable_compat()
    try:
        yield
    finally:
        _importer.serve(before)


def extend_torch_proxy_blocked_modules(modules: Iterable[str]) -> None:
    """Names packages that always get the real PyTorch."""
    _importer.blocked |= _names(modules)
