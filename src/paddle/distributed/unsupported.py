"""The kinds of parallelism that Oarlock does not have."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class UnsupportedError(NotImplementedError, AttributeError):
    """For a name of Paddle's. `hasattr` takes it for an absent one."""


def refusal(name: str, feature: str) -> str:
    return f"{name} belongs to {feature}, which Oarlock does not support; it has data parallelism and pipelines"


def refusing(package: str, features: dict[str, str], otherwise: Callable[[str], Any]) -> Callable[[str], Any]:
    """A module's `__getattr__` that refuses the names listed for each feature."""

    def find(name: str) -> Any:
        for feature, names in features.items():
            if name in names.split():
                raise UnsupportedError(refusal(f"{package}.{name}", feature))
        return otherwise(name)

    return find
