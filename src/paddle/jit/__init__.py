"""Turning functions and layers into graphs, and graphs into files."""

from typing import Any as _Any

from paddle.jit import marker
from paddle.jit.api import (
    ProgramTranslator,
    enable_to_static,
    ignore_module,
    not_to_static,
    set_code_level,
    set_verbosity,
    to_static,
)
from paddle.jit.static_function import StaticFunction


def __getattr__(name: str) -> _Any:
    if name in ("load", "TranslatedLayer"):
        from paddle.jit import loading

        return getattr(loading, name)
    if name == "save":
        from paddle.jit.saving import save

        return save
    raise AttributeError(f"Oarlock does not provide paddle.jit.{name}")
