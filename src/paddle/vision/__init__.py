"""Images: transforms, datasets, networks and detection operators."""

import importlib
from typing import Any

from paddle._lazy import lazy_names

_find = lazy_names(__name__, {"vision.image": "get_image_backend image_load set_image_backend"})


def __getattr__(name: str) -> Any:
    try:
        return _find(name)
    except AttributeError:
        for part in () if name.startswith("_") else ("transforms", "datasets", "models"):
            module = importlib.import_module(f"{__name__}.{part}")
            if hasattr(module, name):
                return getattr(module, name)
        raise
