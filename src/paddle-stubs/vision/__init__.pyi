# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.vision import datasets as datasets
from paddle.vision import image as image
from paddle.vision import models as models
from paddle.vision import ops as ops
from paddle.vision import transforms as transforms
import builtins as _b
import typing as _t

def get_image_backend() -> _b.str:
    """What `set_image_backend` chose."""
def image_load(path: _t.Any, backend: _b.str | None = None) -> _t.Any:
    """An image file as a Pillow image; or, for "cv2", as OpenCV reads it, in BGR order."""
def set_image_backend(backend: _b.str) -> None:
    """Choose what datasets give by default: "pil" for Pillow's images, or "cv2" for arrays."""
