"""Reading and setting flags by their FLAGS_ names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from oarlock.core import flags as table


def _bare(name: Any) -> str:
    if not isinstance(name, str) or not name.startswith("FLAGS_"):
        raise ValueError(f"there is no flag {name!r}; their names begin with FLAGS_")
    return name.removeprefix("FLAGS_")


def set_flags(flags: dict[str, Any]) -> None:
    """Set flags from a dict such as {"FLAGS_check_nan_inf": True}."""
    if not isinstance(flags, dict):
        raise TypeError(f"set_flags takes a dict, not a {type(flags).__name__}")
    table.update({_bare(name): value for name, value in flags.items()})


def get_flags(flags: Any) -> dict[str, Any]:
    """The values of one flag, or of a list of them, by name."""
    if not isinstance(flags, str | list | tuple):
        raise TypeError(f"get_flags takes a name or a list of names, not a {type(flags).__name__}")
    return {name: table.get(_bare(name)) for name in ([flags] if isinstance(flags, str) else flags)}


class GlobalFlags(Mapping[str, Any]):
    """All the flags, as a mapping that can be assigned to."""

    def __getitem__(self, name: str) -> Any:
        return table.get(_bare(name))

    def __setitem__(self, name: str, value: Any) -> None:
        set_flags({name: value})

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __iter__(self) -> Iterator[str]:
        return (f"FLAGS_{name}" for name in table.DEFAULTS)

    def __len__(self) -> int:
        return len(table.DEFAULTS)

    def get(self, name: str, default: Any = None) -> Any:
        return dict(self).get(name, default)

    is_public = __contains__
