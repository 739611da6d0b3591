"""Reading image files."""

from __future__ import annotations

from typing import Any

_backend = "pil"


def checked_backend(backend: str | None, choices: tuple[str, ...] = ("pil", "cv2", "tensor")) -> str:
    backend = _backend if backend is None else backend
    if backend not in choices:
        raise ValueError(f"the image backend is one of {', '.join(choices)}, not {backend!r}")
    return backend


def set_image_backend(backend: str) -> None:
    """Choose what datasets give by default: "pil" for Pillow's images, or "cv2" for arrays."""
    global _backend
    _backend = checked_backend(backend)


def get_image_backend() -> str:
    """What `set_image_backend` chose."""
    return _backend


def image_load(path: Any, backend: str | None = None) -> Any:
    """An image file as a Pillow image; or, for "cv2", as OpenCV reads it, in BGR order."""
    from paddle.utils import try_import

    if checked_backend(backend, ("pil", "cv2")) == "cv2":
        return try_import("cv2").imread(str(path))
    return try_import("PIL.Image").open(path)
